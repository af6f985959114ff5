/* Where the loader looks for a library. */
#include "binary/elf/ld_cache.h"
#include "binary/loader/internal.h"
#include "os/path.h"

#define LARGEST_CACHE (16 * MIB)

const char *route_name(LoadRoute route)
{
    static const char *const names[] = {
        [ROUTE_PATH] = "its path",
        [ROUTE_LOADED] = "the libraries already loaded",
        [ROUTE_RPATH] = "RPATH",
        [ROUTE_LIBRARY_PATH] = "LD_LIBRARY_PATH",
        [ROUTE_RUNPATH] = "RUNPATH",
        [ROUTE_CACHE] = "ld.so.cache",
        [ROUTE_DEFAULT] = "the default directories",
        [ROUTE_BESIDE] = "the module's own directory",
        [ROUTE_ADDED] = "os.add_dll_directory()",
    };
    return names[route];
}

/* They are compiled into the loader: Debian's family names them by CPU, and the others lib64. */
static void find_default_folders(Arena *arena, System *system)
{
    const char *cpu = cpu_name(system->setup.cpu);
    const char *by_cpu = string_format(arena, "lib/%s-linux-gnu", cpu ? cpu : "");
    FileTree *files = system->setup.files;
    bool debian = file_tree_resolve(files, string_format(arena, "/%s/libc.so.6", by_cpu), NULL) ||
                  file_tree_resolve(files, string_format(arena, "/usr/%s/libc.so.6", by_cpu), NULL);
    system->lib = debian ? by_cpu : "lib64";
    VEC_PUSH(arena, &system->default_folders, string_format(arena, "/%s", system->lib));
    VEC_PUSH(arena, &system->default_folders, string_format(arena, "/usr/%s", system->lib));
    if (debian) {
        VEC_PUSH(arena, &system->default_folders, "/lib");
        VEC_PUSH(arena, &system->default_folders, "/usr/lib");
    }
}

const System *system_read(Arena *arena, const LoaderSetup *setup)
{
    System *system = ARENA_NEW(arena, System);
    system->setup = *setup;
    if (setup->is_windows)
        return system;
    if (setup->system_unknown) {
        system->setup.own_folders = (Strings){0};
        VEC_EACH (folder, setup->own_folders) {
            const char *real = file_tree_resolve(setup->files, *folder, NULL);
            if (real)
                VEC_PUSH(arena, &system->setup.own_folders, real);
        }
        return system;
    }
    find_default_folders(arena, system);
    const char *cache_path = file_tree_host_path(setup->files, "/etc/ld.so.cache");
    Str cache;
    if (cache_path && file_read(arena, cache_path, LARGEST_CACHE, &cache, NULL))
        system->cache = ld_cache_parse(arena, cache, setup->cpu);
    return system;
}

static bool lies_in_any(const char *path, Strings folders)
{
    VEC_EACH (folder, folders) {
        Str rest = str_from(path);
        if (str_take_prefix(&rest, *folder) && (rest.len == 0 || rest.ptr[0] == '/'))
            return true;
    }
    return false;
}

bool search_is_hidden(const System *system, Str written, const char *path)
{
    if (!system->setup.system_unknown || !str_starts_with(written, "/"))
        return false;
    const char *real = file_tree_resolve(system->setup.files, path, NULL);
    return !lies_in_any(real ? real : path, system->setup.own_folders);
}

/* Takes "NAME" or "{NAME}" from the text after a dollar sign. */
static bool take_token(Str *rest, const char *name)
{
    Str after = *rest;
    bool braced = str_take_prefix(&after, "{");
    if (!str_take_prefix(&after, name) || (braced && !str_take_prefix(&after, "}")))
        return false;
    if (!braced && after.len > 0 && (is_alphanumeric(after.ptr[0]) || after.ptr[0] == '_'))
        return false;
    *rest = after;
    return true;
}

static const char *take_token_value(Arena *arena, const System *system, const LoadedObject *owner,
                                    Str *rest)
{
    if (take_token(rest, "ORIGIN"))
        return owner ? path_parent(arena, owner->path) : NULL;
    if (take_token(rest, "LIB"))
        return system->lib;
    return take_token(rest, "PLATFORM") ? cpu_name(system->setup.cpu) : "$";
}

const char *search_expand(Arena *arena, const System *system, const LoadedObject *owner, Str path)
{
    enum { LONGEST_PATH = 4096 };
    Text text = {.arena = arena};
    if (system->setup.is_windows)
        return str_copy(arena, path);
    for (bool more = true; more;) {
        Str plain;
        more = str_cut(path, '$', &plain, &path);
        const char *value = more ? take_token_value(arena, system, owner, &path) : "";
        if (!value || text.len + plain.len > LONGEST_PATH)
            return NULL;
        text_add_str(&text, plain);
        text_add(&text, value);
    }
    const char *expanded = text_string(&text);
    if (path_is_absolute(expanded))
        return expanded;
    const char *working_folder = system->setup.working_folder;
    return working_folder ? path_join(arena, working_folder, text.len ? expanded : ".") : NULL;
}

typedef struct {
    Arena *arena;
    const Process *process;
    SearchPlaces places;
} Planner;

/* An empty entry is the working folder, but an empty list is no list. */
static void add_folders(Planner *planner, LoadRoute route, const LoadedObject *owner, Str list)
{
    const System *system = planner->process->system;
    bool of_file = route != ROUTE_LIBRARY_PATH;
    if (list.len == 0)
        return;
    for (Str entry; str_split(&list, ':', &entry);) {
        const char *folder = search_expand(planner->arena, system, owner, entry);
        if (folder && !search_is_hidden(system, entry, folder))
            VEC_PUSH(planner->arena, &planner->places,
                     (SearchPlace){route, folder, of_file ? owner : NULL});
    }
}

/* A DT_NEEDED entry inherits the RPATH of the object that has it. dlopen passes none on. */
static const LoadedObject *rpath_parent(const LoadedObject *object)
{
    const NeededLibrary *need = object->first_need;
    return need->direct ? NULL : need->needed_by;
}

static void add_rpaths(Planner *planner, const LoadedObject *requester)
{
    const LoadedObject *executable = planner->process->executable;
    for (const LoadedObject *object = requester; object && object != executable;
         object = rpath_parent(object))
        add_folders(planner, ROUTE_RPATH, object, str_from(object->binary->elf->rpath));
    if (executable)
        add_folders(planner, ROUTE_RPATH, executable, str_from(executable->binary->elf->rpath));
}

SearchPlaces search_places(Arena *arena, const Process *process, const LoadedObject *requester)
{
    Planner planner = {arena, process};
    const System *system = process->system;
    if (system->setup.is_windows)
        return windows_search_places(arena, process, requester);
    const Elf *elf = requester ? requester->binary->elf : &(Elf){0};
    if (!elf->runpath)
        add_rpaths(&planner, requester);

    char *library_path = str_copy(arena, str_from(system->setup.library_path));
    for (char *c = library_path; (c = strchr(c, ';'));)
        *c = ':';
    add_folders(&planner, ROUTE_LIBRARY_PATH, process->executable, str_from(library_path));
    add_folders(&planner, ROUTE_RUNPATH, requester, str_from(elf->runpath));

    if (system->setup.system_unknown)
        return planner.places;
    const LoadedObject *shunning_defaults = elf->no_default_folders ? requester : NULL;
    VEC_PUSH(arena, &planner.places, (SearchPlace){ROUTE_CACHE, .owner = shunning_defaults});
    if (!shunning_defaults)
        VEC_EACH (folder, system->default_folders)
            VEC_PUSH(arena, &planner.places, (SearchPlace){ROUTE_DEFAULT, *folder});
    return planner.places;
}

Strings search_candidates(Arena *arena, const System *system, SearchPlace place, const char *name)
{
    Strings paths = {0};
    if (place.route == ROUTE_CACHE) {
        const char *path = map_get(&system->cache, str_from(name));
        if (path && !(place.owner && lies_in_any(path, system->default_folders)))
            VEC_PUSH(arena, &paths, path);
        return paths;
    }
    /* Any x86 machine that hosts a GPU has these two levels. */
    const char *tuned = path_join(arena, place.folder, "glibc-hwcaps");
    if (system->setup.cpu == CPU_X86_64 && !system->setup.is_windows &&
        file_tree_resolve(system->setup.files, tuned, NULL)) {
        VEC_PUSH(arena, &paths, string_format(arena, "%s/x86-64-v3/%s", tuned, name));
        VEC_PUSH(arena, &paths, string_format(arena, "%s/x86-64-v2/%s", tuned, name));
    }
    VEC_PUSH(arena, &paths, path_join(arena, place.folder, name));
    return paths;
}
