#include "installed/packages/environment.h"

#include "binary/loader/tree_files.h"
#include "installed/packages/conda_meta.h"
#include "installed/packages/unrecorded.h"
#include "os/path.h"

bool file_system_open(Arena *arena, const char *root, FileSystem *system, Error *error)
{
    if (root && file_kind(root) != FILE_FOLDER)
        return error_in_arguments(error, "%s: --root takes the directory of an unpacked image",
                                  root);
    const char *here = path_resolve(arena, ".");
    system->root = root ? path_resolve(arena, root) : NULL;
    system->files = file_tree_new(arena, system->root);
    system->working_folder = root || !here ? "/" : here;
    return true;
}

const char *file_system_path(Arena *arena, const FileSystem *system, const char *typed)
{
    const char *inside = path_normalize(arena, path_join(arena, system->working_folder, typed));
    if (!system->root || string_equal(system->root, "/"))
        return inside;
    /* The path's own links may be absolute, so only its start can be resolved on this machine. */
    for (size_t length = 1; length <= strlen(typed); length++) {
        const char *start = str_copy(arena, (Str){typed, length});
        bool whole = typed[length] == '/' || typed[length] == '\0';
        if (whole && string_equal(path_resolve(arena, start), system->root))
            return path_normalize(arena, string_format(arena, "/%s", typed + length));
    }
    return inside;
}

/* An upgrade that was cut short leaves two dist-infos. The files tell which came last. */
static bool files_are_its_own(Arena *arena, FileTree *files, const Distribution *distribution)
{
    Str record = distribution->record;
    uint64_t size;
    for (RecordLine line; record_next(&record, &line);) {
        if (!names_library(arena, line.path) || !str_to_number(line.size, &size))
            continue;
        const char *path =
            path_join(arena, distribution->entry->folder, str_copy(arena, line.path));
        const Binary *binary = file_tree_binary(files, path);
        if (!binary || binary->size != size)
            return false;
    }
    return true;
}

static void mark_hidden(Arena *arena, Environment *environment)
{
    Map first = {0};
    VEC_EACH (each, environment->distributions) {
        Distribution *later = *each;
        if (!later->entry)
            continue;
        Distribution **earlier = (Distribution **)map_slot(arena, &first, str_from(later->name));
        bool comes_first = !*earlier || later->entry < (*earlier)->entry ||
                           (later->entry == (*earlier)->entry &&
                            !files_are_its_own(arena, environment->files, *earlier));
        if (!comes_first) {
            later->hidden_by = *earlier;
            continue;
        }
        if (*earlier)
            (*earlier)->hidden_by = later;
        *earlier = later;
    }
}

/* A venv whose base Python moved on to another release keeps its packages in the old folder. */
static SysPath read_path(Arena *arena, const Environment *environment)
{
    PythonInstall python = environment->python;
    PythonInstall made_for = {.prefix = python.prefix};
    const char *own = string_format(arena, "%s/lib/%s", python.prefix,
                                    python_install_folder_name(arena, &python));
    if (python.kind == PREFIX_VENV && !python.is_windows &&
        tree_kind(environment->files, own) == FILE_MISSING &&
        python_install_version_from_folders(arena, environment->files, &made_for)) {
        python.version = made_for.version;
        python.free_threaded = made_for.free_threaded;
    }
    return sys_path_read(arena, environment->files, &python, environment->working_folder);
}

static Environment environment_on(Arena *arena, const FileSystem *system)
{
    return (Environment){.arena = arena,
                         .files = system->files,
                         .is_image = system->root != NULL,
                         .working_folder = system->working_folder};
}

typedef Distribution *DistributionReader(Arena *, FileTree *, const PathEntry *, const char *name);

static bool read_with(Arena *arena, const FileSystem *system, const char *path,
                      DistributionReader *read, Environment *environment, Error *error)
{
    FileTree *files = system->files;
    *environment = environment_on(arena, system);
    if (!python_install_read(arena, files, path, &environment->python, error))
        return false;
    if (environment->python.is_windows)
        environment->files = files = file_tree_ignoring_case(files);
    environment->path = read_path(arena, environment);
    VEC_EACH (entry, environment->path) {
        Strings names = tree_names(arena, files, entry->folder);
        VEC_EACH (name, names) {
            Distribution *distribution = read(arena, files, entry, *name);
            if (distribution)
                VEC_PUSH(arena, &environment->distributions, distribution);
        }
    }
    return true;
}

bool environment_list(Arena *arena, const FileSystem *system, const char *path,
                      Environment *environment, Error *error)
{
    if (!read_with(arena, system, path, distribution_glance, environment, error))
        return false;
    mark_hidden(arena, environment);
    return true;
}

bool environment_read(Arena *arena, const FileSystem *system, const char *path,
                      Environment *environment, Error *error)
{
    if (!read_with(arena, system, path, distribution_read, environment, error))
        return false;
    FileTree *files = environment->files;
    const PythonInstall *python = &environment->python;
    const char *conda =
        python->kind == PREFIX_VENV && !python->isolated ? python->base_prefix : python->prefix;
    if (conda)
        conda_meta_read(arena, files, conda, &environment->distributions);
    unrecorded_libraries_find(arena, files, &environment->path, &environment->distributions);
    mark_hidden(arena, environment);
    return true;
}

Environment environment_empty(Arena *arena, const FileSystem *system)
{
    Environment environment = environment_on(arena, system);
    environment.is_absent = true;
    environment.python = (PythonInstall){.kind = PREFIX_PACKAGES_ONLY, .prefix = "/site-packages"};
    VEC_PUSH(arena, &environment.path, (PathEntry){environment.python.prefix, PATH_OWN_SITE, true});
    return environment;
}

const PathEntry *environment_site(const Environment *environment)
{
    return VEC_FIND(entry, environment->path, entry->is_site && entry->origin == PATH_OWN_SITE);
}

Environment environment_with(Arena *arena, const Environment *environment, Distribution *added)
{
    Environment copy = *environment;
    copy.files = file_tree_overlay(environment->files);
    copy.added = added;
    copy.distributions = (Distributions){0};
    VEC_EACH (each, environment->distributions) {
        if (!string_equal((*each)->name, added->name)) {
            VEC_PUSH(arena, &copy.distributions, *each);
            continue;
        }
        VEC_EACH (library, (*each)->libraries)
            file_tree_place(copy.files, *library, NULL);
    }
    VEC_PUSH(arena, &copy.distributions, added);
    return copy;
}

const Distribution *environment_find(const Environment *environment, const char *name)
{
    return VEC_FIRST(each, environment->distributions,
                     !(*each)->hidden_by && string_equal((*each)->name, name));
}
