/* Which objects a load brings in, and in what order. */
#include "binary/loader/internal.h"
#include "gpu/library_names.h"
#include "os/path.h"

typedef struct {
    Arena *arena;
    Process *process;
    Load *load;
    VEC(LoadedObject *) added;
    size_t completed; /* How many of them have had their own needs met. */
} Loading;

bool objects_contain(LoadedObjects objects, const LoadedObject *object)
{
    VEC_EACH (each, objects)
        if (*each == object)
            return true;
    return false;
}

static void objects_add_new(Arena *arena, LoadedObjects *objects, const LoadedObject *object)
{
    if (object && !objects_contain(*objects, object))
        VEC_PUSH(arena, objects, object);
}

LoadedObjects process_objects(const Process *process)
{
    return process->objects;
}

const LoadedObject *process_find(const Process *process, const char *name)
{
    VEC_EACH (alias, process->aliases)
        if (process->system->setup.is_windows ? str_is_ignoring_case(str_from(alias->name), name)
                                              : string_equal(alias->name, name))
            return alias->object;
    return NULL;
}

static void add_alias(Loading *loading, const char *name, const LoadedObject *object)
{
    if (name && !process_find(loading->process, name))
        VEC_PUSH(loading->arena, &loading->process->aliases, (Alias){name, object});
}

/* A list with no room to spare is copied by its first push, so the old process keeps its own. */
static Loading begin_loading(Arena *arena, const Process *before)
{
    Loading loading = {arena, ARENA_NEW(arena, Process), ARENA_NEW(arena, Load)};
    Process *process = loading.process;
    *process = *before;
    process->objects.capacity = process->objects.count;
    process->global_scope.capacity = process->global_scope.count;
    process->aliases.capacity = process->aliases.count;
    loading.load->process = process;
    return loading;
}

static const LoadedObject *find_same_file(const Process *process, const Binary *binary)
{
    FileIdentity identity = binary->identity;
    VEC_EACH (object, process->objects) {
        const Binary *other = (*object)->binary;
        if (other == binary || (identity.inode != 0 && identity.inode == other->identity.inode &&
                                identity.device == other->identity.device))
            return *object;
    }
    return NULL;
}

static void take_file(Loading *loading, NeededLibrary *need, Binary *binary, const char *path,
                      const char *real_path)
{
    need->state = NEED_MET;
    need->object = find_same_file(loading->process, binary);
    if (!need->object) {
        LoadedObject *object = ARENA_NEW(loading->arena, LoadedObject);
        *object = (LoadedObject){binary, path, real_path, need};
        VEC_PUSH(loading->arena, &loading->added, object);
        VEC_PUSH(loading->arena, &loading->load->added, object);
        VEC_PUSH(loading->arena, &loading->process->objects, object);
        add_alias(loading, binary->pe ? path_name(path) : binary->name, object);
        need->object = object;
    }
    /* One spelling with $ORIGIN means another file to each object. */
    if (!strchr(need->name, '$'))
        add_alias(loading, need->name, need->object);
}

static const char *why_not_loadable(const LoaderSetup *setup, const Binary *binary, bool as_program)
{
    if (!binary)
        return "not a regular file";
    if (binary->fault)
        return binary->fault;
    if (setup->is_windows || binary->pe)
        return !binary->pe ? "not a PE file" : setup->is_windows ? NULL : "not an ELF file";
    if (binary->kind == BINARY_EXECUTABLE)
        return as_program ? NULL : "an executable, not a shared library";
    return binary->kind == BINARY_SHARED && binary->elf->dynamic ? NULL : "not a shared library";
}

/* True if the search ends here, for better or worse. */
static bool try_path(Loading *loading, NeededLibrary *need, const char *path, bool as_program)
{
    const LoaderSetup *setup = &loading->process->system->setup;
    const char *real_path = file_tree_resolve(setup->files, path, NULL);
    if (!real_path)
        return false;
    Binary *binary = file_tree_binary(setup->files, real_path);
    if (binary && !binary->fault && binary->cpu != setup->cpu) {
        VEC_PUSH(loading->arena, &need->passed_over, path);
        return false;
    }
    need->refusal = why_not_loadable(setup, binary, as_program);
    if (need->refusal) {
        need->state = NEED_UNLOADABLE;
        need->refused_path = path;
    } else {
        /* The kernel tells a program its real path, so that is where its $ORIGIN is. */
        take_file(loading, need, binary, as_program ? real_path : path, real_path);
    }
    return true;
}

static void find_by_path(Loading *loading, NeededLibrary *need)
{
    const System *system = loading->process->system;
    Str name = str_from(need->name);
    const char *path = search_expand(loading->arena, system, need->needed_by, name);
    if (!need->direct && path && search_is_hidden(system, name, path))
        need->state = NEED_ASSUMED;
    else if (path)
        try_path(loading, need, path, false);
}

static void find_by_name(Loading *loading, NeededLibrary *need, SearchPlaces places)
{
    const System *system = loading->process->system;
    if (system->setup.is_windows && library_kind(need->name) == LIBRARY_RUNTIME) {
        need->state = NEED_ASSUMED;
        return;
    }
    VEC_EACH (place, places) {
        Strings paths = search_candidates(loading->arena, system, *place, need->name);
        VEC_EACH (path, paths) {
            if (try_path(loading, need, *path, false)) {
                need->found = *place;
                return;
            }
        }
        VEC_PUSH(loading->arena, &need->searched, *place);
    }
    if (system->setup.system_unknown ||
        (system->setup.driver_assumed && library_kind(need->name) == LIBRARY_DRIVER))
        need->state = NEED_ASSUMED;
}

/* `places` are worked out at the first search, and kept for the same object's other needs. */
static const NeededLibrary *find(Loading *loading, NeededLibrary wanted, SearchPlaces *places)
{
    NeededLibrary *need = ARENA_NEW(loading->arena, NeededLibrary);
    *need = wanted;
    need->object = process_find(loading->process, need->name);
    need->state = need->object ? NEED_MET : NEED_MISSING;
    if (need->object) {
        need->found.route = ROUTE_LOADED;
    } else if (strchr(need->name, '/')) {
        find_by_path(loading, need);
    } else {
        if (places->count == 0)
            *places = search_places(loading->arena, loading->process, need->needed_by);
        find_by_name(loading, need, *places);
    }
    return need;
}

static void note_outcome(Loading *loading, const NeededLibrary *need)
{
    if (need->state == NEED_ASSUMED)
        VEC_PUSH(loading->arena, &loading->load->assumed, need);
    else if (need->state != NEED_MET)
        VEC_PUSH(loading->arena, &loading->load->unmet, need);
}

/* Breadth first, as the loader goes. */
static void meet_needs(Loading *loading)
{
    while (loading->completed < loading->added.count) {
        LoadedObject *object = loading->added.items[loading->completed++];
        SearchPlaces places = {0};
        VEC_EACH (name, object->binary->needed) {
            const NeededLibrary *need = find(loading, (NeededLibrary){*name, object}, &places);
            VEC_PUSH(loading->arena, &object->needs, need);
            note_outcome(loading, need);
        }
    }
}

static LoadedObjects with_dependencies(Arena *arena, LoadedObjects objects)
{
    for (size_t i = 0; i < objects.count; i++) {
        NeededLibraries needs = objects.items[i]->needs;
        VEC_EACH (need, needs)
            objects_add_new(arena, &objects, (*need)->object);
    }
    return objects;
}

/* The new objects see the global scope, and then the roots with all that they need. */
static const Load *finish_loading(Loading *loading, LoadedObjects roots, bool global, bool lazy)
{
    meet_needs(loading);
    LoadedObjects group = with_dependencies(loading->arena, roots);
    LoadedObjects scope = loading->process->global_scope;
    VEC_EACH (object, group)
        objects_add_new(loading->arena, &scope, *object);
    if (global)
        loading->process->global_scope = scope;

    Load *load = loading->load;
    if (loading->process->system->setup.is_windows)
        windows_link(loading->arena, load);
    else
        load_link(loading->arena, load, scope, lazy);
    load->failed = load->unmet.count > 0 || load->missing_versions.count > 0;
    VEC_EACH (symbol, load->unresolved)
        load->failed |= !symbol->lazy;
    return load;
}

/* The executable or its interpreter, which the kernel opens. */
static const NeededLibrary *map_program(Loading *loading, const char *path)
{
    NeededLibrary *need = ARENA_NEW(loading->arena, NeededLibrary);
    *need = (NeededLibrary){path, loading->process->executable, NEED_MISSING, .direct = true};
    try_path(loading, need, path, true);
    note_outcome(loading, need);
    return need;
}

/* The loader only warns of a preload that it cannot load. */
static void add_preloads(Loading *loading, LoadedObjects *roots)
{
    const Process *process = loading->process;
    SearchPlaces places = {0};
    for (Str list = str_from(process->system->setup.preload), names;
         str_split(&list, ':', &names);) {
        for (Str name; str_split(&names, ' ', &name);) {
            NeededLibrary wanted = {str_copy(loading->arena, name), process->executable,
                                    .direct = true};
            if (name.len > 0)
                objects_add_new(loading->arena, roots, find(loading, wanted, &places)->object);
        }
    }
}

const Load *process_start(Arena *arena, const LoaderSetup *setup, const char *executable)
{
    Loading loading = begin_loading(arena, &(Process){.system = system_read(arena, setup)});
    LoadedObjects roots = {0};
    if (executable) {
        loading.load->request = map_program(&loading, executable);
        loading.process->executable = loading.load->request->object;
    }
    const LoadedObject *program = loading.process->executable;
    objects_add_new(arena, &roots, program);
    if (program && program->binary->elf->interpreter && !setup->system_unknown)
        map_program(&loading, program->binary->elf->interpreter);
    add_preloads(&loading, &roots);
    return finish_loading(&loading, roots, true, true);
}

const Load *process_load(Arena *arena, const Process *process, LoadRequest request)
{
    Loading loading = begin_loading(arena, process);
    NeededLibrary wanted = {request.name, request.caller ? request.caller : process->executable,
                            .direct = true};
    const NeededLibrary *need = find(&loading, wanted, &(SearchPlaces){0});
    loading.load->request = need;
    note_outcome(&loading, need);
    LoadedObjects roots = {0};
    objects_add_new(arena, &roots, need->object);
    return finish_loading(&loading, roots, request.global, request.lazy);
}
