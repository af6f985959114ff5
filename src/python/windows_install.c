#include "python/windows_install.h"

#include "binary/loader/tree_files.h"
#include "os/path.h"

static const char *find(Arena *arena, FileTree *files, const char *folder, const char *name)
{
    return file_tree_resolve(files, path_join(arena, folder, name), NULL);
}

const char *windows_prefix_at(Arena *arena, FileTree *files, const char *path)
{
    files = file_tree_ignoring_case(files);
    if (str_in_list(str_from(str_lower(arena, str_from(path_name(path)))), "python.exe pythonw.exe",
                    ' ')) {
        path = path_parent(arena, path);
        path = str_is_ignoring_case(str_from(path_name(path)), "Scripts") ? path_parent(arena, path)
                                                                          : path;
    }
    return find(arena, files, path, "python.exe") ||
                   find(arena, files, path, "Scripts/python.exe") ||
                   (find(arena, files, path, "Lib/site-packages") &&
                    !find(arena, files, path, "bin/python"))
               ? path
               : NULL;
}

/* The tag of the first wheel that was built for one platform, such as "cp312-cp312-win_amd64". */
static Str platform_tag(Arena *arena, FileTree *files, const char *folder, const char *wanted)
{
    Strings names = tree_names(arena, files, folder);
    VEC_EACH (name, names) {
        Str tag = str_ends_with(str_from(*name), ".dist-info")
                      ? text_setting(tree_text(arena, files,
                                               string_format(arena, "%s/%s/WHEEL", folder, *name)),
                                     "Tag", ':')
                      : STR("");
        if (tag.len && !str_ends_with(tag, "-any") && str_contains(tag, wanted))
            return tag;
    }
    return STR("");
}

bool windows_packages_in(Arena *arena, FileTree *files, const char *folder)
{
    return str_contains(platform_tag(arena, files, folder, "-"), "-win");
}

const char *windows_path(Arena *arena, const char *folder, Str written)
{
    return path_normalize(arena,
                          path_join(arena, folder, string_replace(arena, written, "\\", "/")));
}

/* From the "312" of python312.dll and of cp312. */
static void take_version(Str digits, PythonInstall *python)
{
    uint64_t minor;
    if (!dotted_known(python->version) && str_take_prefix(&digits, "3") &&
        str_take_number(&digits, &minor)) {
        python->version = DOTTED(3, (uint16_t)minor);
        python->free_threaded = str_starts_with(digits, "t");
    }
}

static void read_base(Arena *arena, FileTree *files, PythonInstall *python)
{
    Strings names = tree_names(arena, files, python->base_prefix);
    VEC_EACH (name, names) {
        Str stem = str_from(str_lower(arena, str_from(*name)));
        if (!str_take_prefix(&stem, "python"))
            continue;
        if (str_ends_with(stem, "._pth") && python->kind != PREFIX_VENV)
            python->path_file = path_join(arena, python->base_prefix, *name);
        if (str_ends_with(stem, "._pth") || str_ends_with(stem, ".dll"))
            take_version(stem, python);
    }
}

void windows_install_read(Arena *arena, FileTree *files, PythonInstall *python)
{
    const char *prefix = python->prefix;
    files = file_tree_ignoring_case(files);
    python->is_windows = true;
    python->executable = find(arena, files, prefix, "python.exe");
    python->base_prefix = python->executable ? prefix : NULL;
    if (find(arena, files, prefix, "pyvenv.cfg")) {
        Str home = python_install_read_venv(arena, files, python, &python->version);
        python->executable = find(arena, files, prefix, "Scripts/python.exe");
        python->base_prefix =
            home.len ? file_tree_resolve(files, windows_path(arena, prefix, home), NULL) : NULL;
    } else if (find(arena, files, prefix, "conda-meta")) {
        python->kind = PREFIX_CONDA;
    }
    if (python->base_prefix)
        read_base(arena, files, python);
    if (dotted_known(python->version))
        return;
    const char *site = python->kind == PREFIX_PACKAGES_ONLY
                           ? prefix
                           : path_join(arena, prefix, "Lib/site-packages");
    Str tag = platform_tag(arena, files, site, "-cp3");
    take_version(str_skip(str_skip(tag, str_find(tag, STR("-cp3"))), strlen("-cp")), python);
}
