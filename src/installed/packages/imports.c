#include "installed/packages/imports.h"

#include "binary/loader/tree_files.h"
#include "installed/packages/python_source.h"
#include "os/path.h"

/* A link to a parent folder would give one file endless names. */
/* A path is made for each part of a dotted name, and for each name imported from it. */
enum { MAX_MODULES = 20000, LONGEST_MODULE_NAME = 255 };

typedef struct {
    const char *path; /* Without a suffix. */
    Reach reach;
    bool was_read;
} Module;

typedef VEC(Module *) Modules;

typedef struct ImportWalk {
    Arena *arena;
    FileTree *files;
    const Distribution *package;
    Imports *imports;
    Modules waiting[REACH_CERTAIN + 1];
    Map holders;  /* The folder that holds each of the package's top-level names. */
    Map listings; /* Each folder that was listed, with a final slash, and each path in those. */
} ImportWalk;

static void reach_module(ImportWalk *walk, const char *path, Reach reach)
{
    Module *module = map_get(&walk->imports->reach, str_from(path));
    if (!module && walk->imports->reach.count < MAX_MODULES) {
        module = ARENA_NEW(walk->arena, Module);
        module->path = path;
        map_put(walk->arena, &walk->imports->reach, str_from(path), module);
    }
    if (module && module->reach < reach) {
        module->reach = reach;
        VEC_PUSH(walk->arena, &walk->waiting[reach], module);
    }
}

static Str without_suffix(const char *path)
{
    const char *dot = strchr(path_name(path), '.');
    return dot ? (Str){path, (size_t)(dot - path)} : str_from(path);
}

/* A module of another package is only noted, as if that were installed beside this one. */
static void note_foreign(ImportWalk *walk, const ImportStatement *statement)
{
    char *module = str_copy(walk->arena, statement->module);
    for (char *dot = module; (dot = strchr(dot, '.'));)
        *dot = '/';
    const char *path = path_join(walk->arena, walk->package->entry->folder, module);
    Map *foreign = &walk->imports->foreign_modules;
    map_add_new(walk->arena, foreign, str_from(path));
    for (Str names = statement->names, name; python_next_name(&names, &name);)
        map_add_new(walk->arena, foreign,
                    str_from(path_join(walk->arena, path, str_copy(walk->arena, name))));
}

static void follow(ImportWalk *walk, const char *folder, const ImportStatement *statement,
                   Reach reach)
{
    Str module = statement->module;
    Str part;
    Str rest;
    if (module.len > LONGEST_MODULE_NAME)
        return;
    if (str_take_prefix(&module, ".")) {
        while (str_take_prefix(&module, "."))
            folder = path_parent(walk->arena, folder);
    } else {
        str_cut(module, '.', &part, &rest);
        walk->imports->imports_torch |= str_is(part, "torch");
        folder = map_get(&walk->holders, part);
        if (!folder && reach == REACH_CERTAIN && walk->package->entry)
            note_foreign(walk, statement);
    }
    while (folder && module.len) {
        str_cut(module, '.', &part, &module);
        folder = path_join(walk->arena, folder, str_copy(walk->arena, part));
        reach_module(walk, folder, reach);
    }
    for (Str names = statement->names; folder && python_next_name(&names, &part);)
        reach_module(walk, path_join(walk->arena, folder, str_copy(walk->arena, part)), reach);
}

/* Most imported names are not modules, and a folder's listing rules them out at one stroke. */
static bool may_exist(ImportWalk *walk, const char *path)
{
    if (walk->package->archive)
        return !str_ends_with(str_from(path), ".py") ||
               map_get(&walk->package->packed_files, str_from(path));
    Map *listings = &walk->listings;
    const char *folder = path_parent(walk->arena, path);
    /* Every package would list the whole of the site folder again. */
    if (walk->package->entry && string_equal(folder, walk->package->entry->folder))
        return tree_kind(walk->files, path) != FILE_MISSING;
    if (map_add_new(walk->arena, listings, str_from(string_format(walk->arena, "%s/", folder)))) {
        Strings names = tree_names(walk->arena, walk->files, folder);
        VEC_EACH (name, names)
            map_add_new(walk->arena, listings, str_from(path_join(walk->arena, folder, *name)));
    }
    return map_get(listings, str_from(path)) != NULL;
}

static void read_module(ImportWalk *walk, const Module *module)
{
    const char *file = string_format(walk->arena, "%s.py", module->path);
    if (!may_exist(walk, file))
        file = may_exist(walk, module->path) ? path_join(walk->arena, module->path, "__init__.py")
                                             : NULL;
    if (!file)
        return;
    Str source = distribution_source(walk->arena, walk->files, walk->package, file);
    bool loads_libraries = python_loads_libraries(source);
    walk->imports->loads_libraries |= loads_libraries;
    walk->imports->shares_symbols |= str_contains(source, "RTLD_GLOBAL");
    ImportStatements statements = python_source_imports(walk->arena, source, loads_libraries);
    VEC_EACH (statement, statements) {
        Reach reach = statement->optional ? REACH_OPTIONAL : module->reach;
        if (!statement->is_library)
            follow(walk, path_parent(walk->arena, file), statement, reach);
        else if (reach == REACH_CERTAIN)
            map_add_new(walk->arena, &walk->imports->libraries,
                        str_from(str_copy(walk->arena, statement->module)));
    }
}

static void read_waiting(ImportWalk *walk, Reach reach)
{
    for (size_t i = 0; i < walk->waiting[reach].count; i++) {
        Module *module = walk->waiting[reach].items[i];
        if (!module->was_read)
            read_module(walk, module);
        module->was_read = true;
    }
    walk->waiting[reach].count = 0;
}

const Imports *imports_read(Arena *arena, FileTree *files, const Distribution *package)
{
    ImportWalk *walk = ARENA_NEW(arena, ImportWalk);
    *walk = (ImportWalk){arena, files, package, ARENA_NEW(arena, Imports)};
    walk->imports->walk = walk;
    VEC_EACH (top, package->top_level) {
        void **holder = map_slot(arena, &walk->holders, without_suffix(path_name(*top)));
        if (!*holder)
            *holder = (void *)path_parent(arena, *top);
        if (!is_library_name(*top))
            reach_module(walk, str_copy(arena, without_suffix(*top)), REACH_CERTAIN);
    }
    read_waiting(walk, REACH_CERTAIN);
    return walk->imports;
}

void imports_complete(const Imports *imports)
{
    read_waiting(imports->walk, REACH_OPTIONAL);
}

Reach imports_reach(const Imports *imports, const char *path)
{
    const Module *module = map_get(&imports->reach, without_suffix(path));
    return module ? module->reach : REACH_NONE;
}

bool imports_need_foreign(const Imports *imports, const char *path)
{
    return map_get(&imports->foreign_modules, without_suffix(path)) != NULL;
}
