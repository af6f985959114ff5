#include "python/discover.h"

#include "binary/loader/tree_files.h"
#include "os/env.h"
#include "os/file_status.h"
#include "os/path.h"
#include "os/system.h"
#include "python/python_install.h"

const char *discover_project_environment(Arena *arena, FileTree *files, const char *folder)
{
    const char *name = env_get_nonempty("UV_PROJECT_ENVIRONMENT");
    const char *path = path_normalize(arena, path_join(arena, folder, name ? name : ".venv"));
    return python_install_is_at(arena, files, path)
               ? path
               : discover_portable_environment(arena, files, folder);
}

const char *discover_portable_environment(Arena *arena, FileTree *files, const char *folder)
{
    /* ComfyUI's spelling, from its top or from the application's directory; and Forge's. */
    for (Str rest = STR("python_embeded python_embedded ../python_embeded system/python"), name;
         str_split(&rest, ' ', &name);) {
        const char *path = path_normalize(arena, path_join(arena, folder, str_copy(arena, name)));
        if (tree_kind(files, path_join(arena, path, "python.exe")) == FILE_REGULAR)
            return path;
    }
    return NULL;
}

/* The versions that pyenv would try, divided by colons or white space. */
static Str pyenv_selection(Arena *arena, FileTree *files, const char *pyenv, const char *folder)
{
    Str selection = str_from(env_get("PYENV_VERSION"));
    for (bool above = true; above && !selection.len; folder = path_parent(arena, folder)) {
        selection = tree_text(arena, files, path_join(arena, folder, ".python-version"));
        above = strlen(folder) > 1 && !path_is_root(folder);
    }
    return selection.len ? selection : tree_text(arena, files, path_join(arena, pyenv, "version"));
}

/* pyenv takes "3.12" for its newest installed patch release. */
static const char *pyenv_python(Arena *arena, FileTree *files, const char *pyenv, Str wanted)
{
    const char *folder = path_join(arena, pyenv, "versions");
    Strings installed = tree_names(arena, files, folder);
    const char *best = NULL;
    Dotted series;
    Dotted version;
    Dotted newest = {0};
    VEC_EACH (name, installed) {
        if (str_is(wanted, *name))
            return string_format(arena, "%s/%s/bin/python3", folder, *name);
        if (dotted_parse(wanted, &series) && dotted_parse(str_from(*name), &version) &&
            dotted_compare(series, version) == 0 && dotted_compare(version, newest) >= 0) {
            best = *name;
            newest = version;
        }
    }
    return best ? string_format(arena, "%s/%s/bin/python3", folder, best) : NULL;
}

/* NULL where pyenv would go on along PATH. */
static const char *behind_pyenv_shim(Arena *arena, FileTree *files, const char *shims,
                                     const char *working_folder)
{
    const char *pyenv = path_parent(arena, shims);
    Str lines = pyenv_selection(arena, files, pyenv, working_folder);
    for (Str line, wanted; str_split(&lines, '\n', &line);) {
        while (str_split(&line, ':', &wanted)) {
            const char *python = pyenv_python(arena, files, pyenv, str_trim(wanted));
            if (python && tree_kind(files, python) == FILE_REGULAR)
                return python;
        }
    }
    return NULL;
}

static const char *python_on_path(Arena *arena, FileTree *files, const char *working_folder)
{
    if (system_os() == OS_WINDOWS)
        return program_find(arena, "python");
    if (!files) {
        const char *python3 = program_find(arena, "python3");
        return python3 ? python3 : program_find(arena, "python");
    }
    Str rest = str_from(env_get("PATH"));
    for (Str entry; str_split(&rest, ':', &entry);) {
        const char *folder = path_join(arena, working_folder, str_copy(arena, entry));
        const char *python = tree_search(arena, files, path_normalize(arena, folder), "python3");
        if (python && string_equal(path_name(path_parent(arena, python)), "shims"))
            python = behind_pyenv_shim(arena, files, path_parent(arena, python), working_folder);
        if (python)
            return python;
    }
    return NULL;
}

static const char *const origins[] = {
    [PYTHON_VIRTUAL_ENV] = "VIRTUAL_ENV",
    [PYTHON_PROJECT_VENV] = "the project",
    [PYTHON_MODULE] = "EBROOTPYTHON",
    [PYTHON_CONDA_PREFIX] = "CONDA_PREFIX",
    [PYTHON_ON_PATH] = "PATH",
};

static const char *python_at(Arena *arena, PythonSearch search, PythonPlace place)
{
    if (place == PYTHON_ON_PATH)
        return python_on_path(arena, search.files, search.folder);
    const char *path = place == PYTHON_PROJECT_VENV ? path_join(arena, search.folder, ".venv")
                                                    : env_get_nonempty(origins[place]);
    if (!path)
        return NULL;
    if (!search.files)
        return program_find(arena, path_join(arena, path, "bin/python")) ? path : NULL;
    /* An activated environment that is broken is still the one that was meant. */
    path = path_normalize(arena, path_join(arena, search.folder, path));
    bool is_activated = place == PYTHON_VIRTUAL_ENV || place == PYTHON_CONDA_PREFIX;
    return is_activated || python_install_is_at(arena, search.files, path) ? path : NULL;
}

FoundPython discover_python(Arena *arena, PythonSearch search)
{
    for (const PythonPlace *place = search.order; *place; place++) {
        const char *path = python_at(arena, search, *place);
        if (path)
            return (FoundPython){path, origins[*place]};
    }
    return (FoundPython){0};
}

const char *python_program(Arena *arena, const char *path, const char *name)
{
    if (file_kind(path) != FILE_FOLDER)
        return program_find(arena, path);
    if (system_os() == OS_WINDOWS) {
        const char *of_venv = program_find(arena, path_join(arena, path, "Scripts/python"));
        return of_venv ? of_venv : program_find(arena, path_join(arena, path, "python"));
    }
    const char *named = program_find(arena, path_join(arena, path, path_join(arena, "bin", name)));
    return named ? named : program_find(arena, path_join(arena, path, "bin/python"));
}

const char *discover_active_environment(Arena *arena, FileTree *files, const char *working_folder)
{
    static const PythonPlace order[] = {PYTHON_VIRTUAL_ENV, PYTHON_CONDA_PREFIX, PYTHON_ON_PATH,
                                        PYTHON_END};
    return discover_python(arena, (PythonSearch){order, working_folder, files}).path;
}

static bool has_torch(Arena *arena, FileTree *files, const PythonInstall *python)
{
    const char *name = python_install_folder_name(arena, python);
    const char *const layouts[][2] = {{"lib", "site-packages"}, {"local/lib", "dist-packages"}};
    for (size_t i = 0; i < COUNT_OF(layouts); i++) {
        const char *torch = string_format(arena, "%s/%s/%s/%s/torch", python->prefix, layouts[i][0],
                                          name, layouts[i][1]);
        if (tree_kind(files, torch) == FILE_FOLDER)
            return true;
    }
    return false;
}

/* Images keep theirs in such places as /opt/conda, /venv and /app/.venv, else with the system. */
static Strings image_candidates(Arena *arena, FileTree *files)
{
    Strings candidates = {0};
    const char *const parents[] = {"/opt", "/"};
    for (size_t i = 0; i < COUNT_OF(parents); i++) {
        Strings names = tree_names(arena, files, parents[i]);
        VEC_EACH (name, names) {
            const char *folder = path_join(arena, parents[i], *name);
            if (!string_equal(folder, "/usr"))
                VEC_PUSH(arena, &candidates, folder);
            VEC_PUSH(arena, &candidates, path_join(arena, folder, ".venv"));
            VEC_PUSH(arena, &candidates, path_join(arena, folder, "venv"));
        }
    }
    VEC_PUSH(arena, &candidates, "/usr/local/bin/python3");
    VEC_PUSH(arena, &candidates, "/usr/bin/python3");
    VEC_PUSH(arena, &candidates, "/usr/local");
    VEC_PUSH(arena, &candidates, "/usr");
    return candidates;
}

const char *discover_image_environment(Arena *arena, FileTree *files)
{
    const char *first = NULL;
    Strings candidates = image_candidates(arena, files);
    VEC_EACH (path, candidates) {
        PythonInstall python;
        if (tree_kind(files, *path) == FILE_MISSING ||
            !python_install_read(arena, files, *path, &python, NULL))
            continue;
        if (has_torch(arena, files, &python))
            return *path;
        first = first ? first : *path;
    }
    return first;
}
