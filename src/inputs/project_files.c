#include "inputs/project_files.h"

#include "inputs/input.h"
#include "os/file.h"
#include "os/glob.h"
#include "os/path.h"

static bool has_file(Arena *arena, const char *folder, const char *name)
{
    return file_kind(path_join(arena, folder, name)) != FILE_MISSING;
}

/* NULL at the top. The result is relative if `folder` is, so that messages stay short. */
static const char *folder_above(Arena *arena, const char *folder)
{
    const char *resolved = path_resolve(arena, folder);
    if (!resolved || path_is_root(resolved))
        return NULL;
    const char *above = path_normalize(arena, path_join(arena, folder, ".."));
    const char *really_above = path_parent(arena, resolved);
    return string_equal(path_resolve(arena, above), really_above) ? above : really_above;
}

/* The folder's files of the first format that has any. With a `manifest`, it must be theirs. */
static Strings first_files(Arena *arena, const char *folder, bool locks, const char *manifest)
{
    Strings names = folder_names(arena, folder);
    Strings paths = {0};
    for (const Input *const *row = all_inputs; *row && !paths.count; row++) {
        const Input *input = *row;
        if (!input->format || !input->has_name || input->format->is_lock != locks ||
            (manifest &&
             !(input->manifests && str_in_list(str_from(manifest), input->manifests, ' '))))
            continue;
        VEC_EACH (name, names) {
            const char *path = input->has_name(*name) ? path_join(arena, folder, *name) : NULL;
            if (path && (!input->speaks_for_folder || input->speaks_for_folder(arena, path)))
                VEC_PUSH(arena, &paths, path);
        }
    }
    return paths;
}

/* Failing the usual names, the text files of a folder `requirements`: this one, or one inside. */
static Strings unlocked_files(Arena *arena, const char *folder)
{
    Strings paths = first_files(arena, folder, false, NULL);
    if (paths.count)
        return paths;
    bool is_it = string_equal(path_name(path_settle(arena, folder)), "requirements");
    return glob_files(arena, folder, is_it ? "*.txt" : "requirements/*.txt");
}

static const char *workspace_lock(Arena *arena, const char *folder)
{
    if (!has_file(arena, folder, "pyproject.toml"))
        return NULL;
    while (folder && !has_file(arena, folder, "uv.lock"))
        folder = folder_above(arena, folder);
    return folder ? path_join(arena, folder, "uv.lock") : NULL;
}

const char *project_find(Arena *arena, const char *folder)
{
    while (folder && !has_file(arena, folder, "pyproject.toml") &&
           first_files(arena, folder, true, NULL).count == 0)
        folder = folder_above(arena, folder);
    return folder;
}

bool folder_is_locked(Arena *arena, const char *folder)
{
    return workspace_lock(arena, folder) || first_files(arena, folder, true, NULL).count;
}

bool folder_has_project_files(Arena *arena, const char *folder)
{
    return first_files(arena, folder, true, NULL).count || unlocked_files(arena, folder).count;
}

const char *project_around(Arena *arena)
{
    return folder_has_project_files(arena, ".") ? "." : project_find(arena, ".");
}

/* What an install command names. */
static bool load_nested(Arena *arena, const char *path, const char *text, const Project **project,
                        Error *error)
{
    Projects projects = {0};
    ProjectOptions options = {.is_nested = true};
    Source *written = ARENA_NEW(arena, Source);
    *written = (Source){path, str_from(text)};
    if (!(text ? projects_of_source(arena, &input_conda_environment, written,
                                    path_parent(arena, path), options, &projects, error)
               : projects_load(arena, path, options, &projects, error)))
        return false;
    *project = projects.count ? projects.items[0] : NULL;
    return *project || projects_refuse(arena, path, error);
}

/* A file in docs/, docker/ or scripts/ is written for the directory above. */
static const char *checkout_of(Arena *arena, const char *folder)
{
    enum { MOST_LEVELS = 4 };
    const char *at = folder;
    for (int level = 0; at && level < MOST_LEVELS; level++, at = folder_above(arena, at)) {
        if (has_file(arena, at, ".git") || has_file(arena, at, "pyproject.toml") ||
            has_file(arena, at, "setup.py"))
            return at;
    }
    bool is_inside =
        str_in_list(str_from(path_name(path_settle(arena, folder))), "docker docs scripts", ' ');
    return is_inside ? folder_above(arena, folder) : folder;
}

static void add_project(Arena *arena, const Project *project, ProjectOptions options,
                        Projects *projects)
{
    if (!project)
        return;
    if (options.catalog)
        ((Project *)project)->catalog = options.catalog;
    VEC_PUSH(arena, projects, project);
}

static bool load_routes(Arena *arena, const Input *input, const Source *source, const char *folder,
                        ProjectOptions options, Projects *projects, Error *error)
{
    RouteReader reader = {arena,         error,
                          source,        options.root ? options.root : checkout_of(arena, folder),
                          load_nested,   options.build_arguments,
                          options.stage, options.start};
    Routes routes = {0};
    if (source->text.len > ROUTE_LARGEST_SCRIPT && input != &input_notebook)
        return error_set(error, "%s: it is larger than the limit of 4 MiB for install commands",
                         source->path);
    if (!input->routes(&reader, &routes))
        return false;
    VEC_EACH (route, routes) {
        const Project *project = NULL;
        if (!route_project(arena, route, &project, error))
            return false;
        add_project(arena, project, options, projects);
    }
    return routes.count ||
           error_set(error, "%s: there is no command in it that installs Python packages",
                     source->path);
}

bool projects_of_source(Arena *arena, const Input *input, const Source *source, const char *folder,
                        ProjectOptions options, Projects *projects, Error *error)
{
    const Project *project = NULL;
    if (input->routes)
        return options.is_nested ||
               load_routes(arena, input, source, folder, options, projects, error);
    if (!project_read(arena, input->format, source, folder, options.installer, &project, error))
        return false;
    add_project(arena, project, options, projects);
    return true;
}

/* Adds nothing if the file is a workspace's lock, and `folder` is no member of it. */
static bool load_file(Arena *arena, const char *path, const char *folder, ProjectOptions options,
                      Projects *projects, Error *error)
{
    const Source *source = NULL;
    if (!(string_equal(path, "-") ? file_read_standard_input(arena, &source, error)
                                  : file_read_source(arena, path, &source, error)))
        return false;
    const Input *input = input_of_source(source);
    return !input || projects_of_source(arena, input, source, folder, options, projects, error);
}

static bool load_files(Arena *arena, Strings paths, const char *folder, ProjectOptions options,
                       Projects *projects, Error *error)
{
    return VEC_ALL(path, paths, load_file(arena, *path, folder, options, projects, error));
}

bool projects_load(Arena *arena, const char *path, ProjectOptions options, Projects *projects,
                   Error *error)
{
    FileKind kind = file_kind(path);
    const char *folder =
        kind == FILE_FOLDER ? path_normalize(arena, path) : path_parent(arena, path);
    const char *name = kind == FILE_FOLDER ? NULL : path_name(path);
    *projects = (Projects){0};
    if (kind == FILE_FOLDER || kind == FILE_REGULAR) {
        Strings locks = first_files(arena, folder, true, name);
        const char *shared = locks.count == 0 && (!name || string_equal(name, "pyproject.toml"))
                                 ? workspace_lock(arena, folder)
                                 : NULL;
        if (shared)
            VEC_PUSH(arena, &locks, shared);
        if (!load_files(arena, locks, folder, options, projects, error))
            return false;
    }
    if (projects->count)
        return true;
    if (name)
        return load_file(arena, path, folder, options, projects, error);
    Strings paths = unlocked_files(arena, folder);
    return paths.count == 0 ||
           load_files(arena, paths, path_parent(arena, paths.items[0]), options, projects, error);
}

bool projects_refuse(Arena *arena, const char *path, Error *error)
{
    bool is_folder = file_kind(path) == FILE_FOLDER;
    const char *folder = is_folder ? path_normalize(arena, path) : path_parent(arena, path);
    Manifest *manifest = NULL;
    if ((is_folder || string_equal(path_name(path), "pyproject.toml")) &&
        !project_load_manifest(arena, folder, &manifest, error))
        return false;
    if (is_folder ? has_file(arena, folder, "pixi.toml")
                  : string_equal(path_name(path), "pixi.toml"))
        return error_set(error, "%s: there is no pixi.lock beside it; run `pixi lock`",
                         path_join(arena, folder, "pixi.toml"));
    if (manifest)
        return error_set(
            error,
            "%s: this declares no project, and there is no lock or requirements file beside it",
            manifest->source->path);
    if (is_folder)
        return error_set(
            error, "%s: there is no pyproject.toml, lock or requirements file in this directory",
            folder);
    Strings names = {0};
    for (const Input *const *row = all_inputs; *row; row++) {
        if ((*row)->format || (*row)->routes)
            VEC_PUSH(arena, &names, (*row)->name);
    }
    return error_set(error, "%s: this is none of the files that torchready reads: %s",
                     string_equal(path, "-") ? STANDARD_INPUT_NAME : path,
                     strings_join(arena, names, ", "));
}
