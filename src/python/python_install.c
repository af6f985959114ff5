#include "python/python_install.h"

#include "binary/loader/tree_files.h"
#include "os/path.h"
#include "os/system.h"
#include "python/windows_install.h"

/* Reads "python3.12" and "python3.13t". */
static bool parse_versioned_name(Str name, Dotted *version, bool *free_threaded)
{
    bool threaded = str_take_suffix(&name, "t");
    Dotted parsed;
    if (!str_take_prefix(&name, "python") || !dotted_parse(name, &parsed) || parsed.count != 2)
        return false;
    *version = parsed;
    *free_threaded = threaded;
    return true;
}

static bool is_interpreter_name(const char *name)
{
    Dotted version;
    bool free_threaded;
    return string_equal(name, "python") || string_equal(name, "python3") ||
           parse_versioned_name(str_from(name), &version, &free_threaded);
}

static bool has(Arena *arena, FileTree *files, const char *folder, const char *name)
{
    return tree_kind(files, path_join(arena, folder, name)) != FILE_MISSING;
}

/* conda links python3.1 to the real folder, which is why the newest counts. */
bool python_install_version_from_folders(Arena *arena, FileTree *files, PythonInstall *python)
{
    Strings names = tree_names(arena, files, path_join(arena, python->prefix, "lib"));
    VEC_EACH (name, names) {
        Dotted version;
        bool free_threaded;
        if (parse_versioned_name(str_from(*name), &version, &free_threaded) &&
            (!dotted_known(python->version) || dotted_compare(version, python->version) > 0)) {
            python->version = version;
            python->free_threaded = free_threaded;
        }
    }
    return dotted_known(python->version);
}

static bool holds_packages(Arena *arena, FileTree *files, const char *folder)
{
    Strings names = tree_names(arena, files, folder);
    return VEC_ANY(name, names, str_ends_with(str_from(*name), ".dist-info"));
}

static bool is_prefix(Arena *arena, FileTree *files, const char *folder)
{
    return has(arena, files, folder, "pyvenv.cfg") || has(arena, files, folder, "conda-meta") ||
           python_install_version_from_folders(arena, files, &(PythonInstall){.prefix = folder});
}

bool python_install_is_at(Arena *arena, FileTree *files, const char *path)
{
    if (tree_kind(files, path) == FILE_FOLDER)
        return is_prefix(arena, files, path) || holds_packages(arena, files, path) ||
               windows_prefix_at(arena, files, path);
    return is_interpreter_name(path_name(path)) ||
           (str_ends_with(str_from(path), ".exe") && windows_prefix_at(arena, files, path));
}

/* Takes the first of the usual names in PREFIX/bin. */
static void find_executable(Arena *arena, FileTree *files, PythonInstall *python)
{
    const char *folder = path_join(arena, python->prefix, "bin");
    Strings names = tree_names(arena, files, folder);
    const char *const usual[] = {"python3", "python"};
    for (size_t i = 0; i < COUNT_OF(usual) && !python->executable; i++) {
        const char *path = path_join(arena, folder, usual[i]);
        python->executable = file_tree_resolve(files, path, NULL);
        if (strings_contain(names, usual[i]))
            python->lost_executable = python->executable ? NULL : path;
    }
}

Str python_install_read_venv(Arena *arena, FileTree *files, PythonInstall *python, Dotted *release)
{
    python->kind = PREFIX_VENV;
    Str settings = tree_text(arena, files, path_join(arena, python->prefix, "pyvenv.cfg"));
    Str system_site = text_setting(settings, "include-system-site-packages", '=');
    python->isolated = system_site.len > 0 && !str_is_ignoring_case(system_site, "true");
    python->made_by_uv = text_setting(settings, "uv", '=').len > 0;

    /* virtualenv writes "3.12.3.final.0". */
    Str version = text_setting(settings, "version", '=');
    if (!version.len)
        version = text_setting(settings, "version_info", '=');
    str_take_suffix(&version, ".final.0");
    if (!dotted_parse(version, release))
        *release = (Dotted){0};
    return text_setting(settings, "home", '=');
}

static void read_venv_settings(Arena *arena, FileTree *files, PythonInstall *python,
                               Dotted *release)
{
    const char *home = str_copy(arena, python_install_read_venv(arena, files, python, release));
    bool is_copy = !python->executable || path_is_within(python->executable, python->prefix);
    if (is_copy)
        python->base_prefix = home[0] == '/' && tree_kind(files, home) == FILE_FOLDER
                                  ? path_parent(arena, home)
                                  : NULL;
}

/* The patch release, which only the headers state. */
static Dotted release_from_headers(Arena *arena, FileTree *files, const PythonInstall *python)
{
    const char *path = string_format(arena, "%s/include/%s/patchlevel.h", python->base_prefix,
                                     python_install_folder_name(arena, python));
    Str header = tree_text(arena, files, path);
    Str quoted;
    Str rest;
    Dotted release;
    header = str_skip(header, str_find(header, STR("define PY_VERSION ")));
    str_cut(header, '"', &quoted, &rest);
    str_cut(rest, '"', &quoted, &rest);
    return dotted_parse(quoted, &release) ? release : (Dotted){0};
}

static void find_version(Arena *arena, FileTree *files, PythonInstall *python, Dotted configured)
{
    Str name = str_from(python->executable ? path_name(python->executable) : NULL);
    if (!parse_versioned_name(name, &python->version, &python->free_threaded) &&
        !python_install_version_from_folders(arena, files, python))
        python->version = configured;
    /* conda names its free-threaded interpreter like the usual one. */
    const char *folder_name = python_install_folder_name(arena, python);
    if (python->base_prefix &&
        !has(arena, files, python->base_prefix, string_format(arena, "lib/%s/os.py", folder_name)))
        python->free_threaded |=
            has(arena, files, python->base_prefix, string_format(arena, "lib/%st", folder_name));

    Dotted release = python->base_prefix ? release_from_headers(arena, files, python) : configured;
    if (!dotted_known(release))
        release = configured;
    if (release.count > 2 && dotted_compare(release, python->version) == 0)
        python->version = release;
}

/* A link to an interpreter stands for that interpreter's prefix, unless the link is in a venv. */
static const char *prefix_of_executable(Arena *arena, FileTree *files, const char *path,
                                        const char *resolved)
{
    const char *prefix = path_parent(arena, path_parent(arena, path));
    if (!resolved || has(arena, files, prefix, "pyvenv.cfg"))
        return prefix;
    return path_parent(arena, path_parent(arena, resolved));
}

bool python_install_read(Arena *arena, FileTree *files, const char *path, PythonInstall *python,
                         Error *error)
{
    *python = (PythonInstall){.prefix = windows_prefix_at(arena, files, path)};
    if (python->prefix) {
        windows_install_read(arena, files, python);
        return true;
    }
    python->prefix = path;
    if (tree_kind(files, path) != FILE_FOLDER) {
        python->executable = file_tree_resolve(files, path, NULL);
        python->prefix = prefix_of_executable(arena, files, path, python->executable);
    } else if (!is_prefix(arena, files, path) && holds_packages(arena, files, path)) {
        python->kind = PREFIX_PACKAGES_ONLY;
        python->is_macos = system_os() == OS_MACOS;
        if (windows_packages_in(arena, files, path))
            windows_install_read(arena, files, python);
        return true;
    }
    if (!is_prefix(arena, files, python->prefix))
        return error_set(error, "not a Python environment");

    if (!python->executable)
        find_executable(arena, files, python);
    python->base_prefix = python->executable
                              ? path_parent(arena, path_parent(arena, python->executable))
                              : python->prefix;
    Dotted configured = {0};
    if (has(arena, files, python->prefix, "pyvenv.cfg")) {
        read_venv_settings(arena, files, python, &configured);
    } else if (has(arena, files, python->prefix, "conda-meta")) {
        python->kind = PREFIX_CONDA;
    }
    find_version(arena, files, python, configured);
    /* Mach-O's two magic numbers: for one CPU, and for several. */
    Str start = python->executable ? tree_mapping(arena, files, python->executable) : STR("");
    python->is_macos = system_os() == OS_MACOS || str_starts_with(start, "\xCF\xFA\xED\xFE") ||
                       str_starts_with(start, "\xCA\xFE\xBA\xBE");
    return true;
}

const char *python_install_folder_name(Arena *arena, const PythonInstall *python)
{
    return string_format(arena, "python%d.%d%s", python->version.part[0], python->version.part[1],
                         python->free_threaded ? "t" : "");
}
