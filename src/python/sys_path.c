#include "python/sys_path.h"

#include "base/map.h"
#include "binary/loader/tree_files.h"
#include "os/env.h"
#include "os/path.h"
#include "os/system.h"
#include "python/windows_install.h"

typedef struct {
    Arena *arena;
    FileTree *files;
    const PythonInstall *python;
    const char *folder_name; /* "python3.12". */
    SysPath entries;
    Map seen; /* By resolved path, since lib64 is often a link to lib. */
} PathBuilder;

static bool add_folder(PathBuilder *builder, const char *folder, PathOrigin origin, bool is_site)
{
    folder = path_normalize(builder->arena, folder);
    FileKind kind;
    const char *resolved = file_tree_resolve(builder->files, folder, &kind);
    if (!resolved || kind != FILE_FOLDER)
        return false;
    if (map_add_new(builder->arena, &builder->seen, str_from(resolved))) {
        VEC_PUSH(builder->arena, &builder->entries, (PathEntry){folder, origin, is_site});
        return true;
    }
    /* A site folder that PYTHONPATH names too keeps that place, but is still the site's. */
    VEC_EACH (entry, builder->entries) {
        if (is_site &&
            string_equal(file_tree_resolve(builder->files, entry->folder, NULL), resolved))
            *entry = (PathEntry){entry->folder, entry->is_site ? entry->origin : origin, true};
    }
    return true;
}

static void add_pth_lines(PathBuilder *builder, const char *site, Str text, PathOrigin origin)
{
    for (Str line; text_next_line(&text, &line);) {
        while (line.len && is_space(line.ptr[line.len - 1]))
            line.len--;
        bool is_code = str_starts_with(line, "import ") || str_starts_with(line, "import\t");
        if (line.len && line.ptr[0] != '#' && !is_code) {
            const char *folder =
                builder->python->is_windows
                    ? windows_path(builder->arena, site, line)
                    : path_join(builder->arena, site, str_copy(builder->arena, line));
            add_folder(builder, folder, origin, false);
        }
    }
}

static void add_site(PathBuilder *builder, const char *site, PathOrigin origin)
{
    if (!add_folder(builder, site, origin, true))
        return;
    Arena *arena = builder->arena;
    Strings names = tree_names(arena, builder->files, site);
    VEC_EACH (name, names) {
        if (str_ends_with(str_from(*name), ".pth") && (*name)[0] != '.') {
            Str text = tree_text(arena, builder->files, path_join(arena, site, *name));
            add_pth_lines(builder, site, text, origin);
        }
    }
}

/* Debian and Red Hat patch the `site` module to look in more places. Its text tells which. */
static void add_prefix_sites(PathBuilder *builder, const char *prefix, PathOrigin origin)
{
    Arena *arena = builder->arena;
    const PythonInstall *python = builder->python;
    if (python->is_windows) {
        add_site(builder, path_join(arena, prefix, "Lib/site-packages"), origin);
        return;
    }
    const char *name = builder->folder_name;
    const char *base = python->base_prefix ? python->base_prefix : prefix;
    Str module =
        tree_text(arena, builder->files, string_format(arena, "%s/lib/%s/site.py", base, name));
    if (!module.len)
        module = tree_text(arena, builder->files,
                           string_format(arena, "%s/lib64/%s/site.py", base, name));
    bool debian = !module.len || str_contains(module, "dist-packages");
    bool red_hat = str_contains(module, "RPM_BUILD_ROOT") && string_equal(prefix, "/usr");

    const struct {
        bool applies;
        const char *libraries, *version, *packages;
    } layouts[] = {
        {red_hat, "local/lib64", name, "site-packages"},
        {red_hat, "local/lib", name, "site-packages"},
        {!debian, "lib64", name, "site-packages"},
        {!debian || !module.len || python->kind == PREFIX_VENV, "lib", name, "site-packages"},
        {!module.len, "lib64", name, "site-packages"},
        {debian, "local/lib", name, "dist-packages"},
        {debian, "lib", "python3", "dist-packages"},
        {debian, "lib", name, "dist-packages"},
    };
    for (size_t i = 0; i < COUNT_OF(layouts); i++) {
        const char *site = string_format(arena, "%s/%s/%s/%s", prefix, layouts[i].libraries,
                                         layouts[i].version, layouts[i].packages);
        /* A venv's lib64 is a link to lib, and people know the folder by the latter name. */
        const char *plain = string_format(arena, "%s/lib/%s/site-packages", prefix, name);
        bool same = string_equal(file_tree_resolve(builder->files, site, NULL),
                                 file_tree_resolve(builder->files, plain, NULL));
        if (layouts[i].applies)
            add_site(builder, same ? plain : site, origin);
    }
}

static void add_user_site(PathBuilder *builder)
{
    Arena *arena = builder->arena;
    const PythonInstall *python = builder->python;
    const char *base = env_get_nonempty("PYTHONUSERBASE");
    const char *home = env_get_nonempty(python->is_windows ? "APPDATA" : "HOME");
    if (!base && home)
        base = path_join(arena, home, python->is_windows ? "Python" : ".local");
    if (!base || !path_is_absolute(base) || env_get_nonempty("PYTHONNOUSERSITE"))
        return;
    const char *below = python->is_windows
                            ? string_format(arena, "Python3%u", python->version.part[1])
                            : path_join(arena, "lib", builder->folder_name);
    add_site(builder, string_format(arena, "%s/%s/site-packages", base, below), PATH_USER_SITE);
}

/* Its lines are the whole path, without PYTHONPATH, and only `import site` adds the packages. */
static void add_path_file(PathBuilder *builder)
{
    const PythonInstall *python = builder->python;
    Str text = tree_text(builder->arena, builder->files, python->path_file);
    bool imports_site = false;
    for (Str line; text_next_line(&text, &line);) {
        line = str_trim(line);
        imports_site |= str_is(line, "import site");
        const char *folder = windows_path(builder->arena, python->prefix, line);
        /* The rest are the standard library and the application. */
        if (!str_starts_with(line, "#") &&
            str_is_ignoring_case(str_from(path_name(folder)), "site-packages"))
            add_folder(builder, folder, PATH_OWN_SITE, true);
    }
    if (imports_site)
        add_prefix_sites(builder, python->prefix, PATH_OWN_SITE);
}

SysPath sys_path_read(Arena *arena, FileTree *files, const PythonInstall *python,
                      const char *working_folder)
{
    PathBuilder builder = {arena, files, python, python_install_folder_name(arena, python)};
    if (python->kind == PREFIX_PACKAGES_ONLY) {
        add_site(&builder, python->prefix, PATH_OWN_SITE);
        return builder.entries;
    }
    if (python->path_file) {
        add_path_file(&builder);
        return builder.entries;
    }
    /* This shell's setting is for this system's Pythons. */
    const char *variable =
        python->is_windows == (system_os() == OS_WINDOWS) ? env_get_nonempty("PYTHONPATH") : NULL;
    Str rest = str_from(variable);
    for (Str entry; variable && str_split(&rest, path_list_separator, &entry);) {
        const char *folder = path_join(arena, working_folder, str_copy(arena, entry));
        add_folder(&builder, folder, PATH_FROM_VARIABLE, false);
    }
    bool is_venv = python->kind == PREFIX_VENV;
    if (is_venv)
        add_prefix_sites(&builder, python->prefix, PATH_OWN_SITE);
    if (python->isolated)
        return builder.entries;
    add_user_site(&builder);
    if (!is_venv)
        add_prefix_sites(&builder, python->prefix, PATH_OWN_SITE);
    else if (python->base_prefix)
        add_prefix_sites(&builder, python->base_prefix, PATH_BASE_SITE);
    return builder.entries;
}
