/* Whether the versions and symbols that newly loaded objects need are there. */
#include "binary/cxx_names.h"
#include "binary/loader/internal.h"
#include "gpu/system_libraries.h"

typedef struct {
    Arena *arena;
    Load *load;
    LoadedObjects scope;
    bool lazy;
    Strings assumed;         /* The libraries in scope that cannot be seen. */
    const Elf **by_last_use; /* Those of the scope. */
} Linker;

static bool is_assumed(const Linker *linker, const char *library)
{
    return strings_contain(linker->assumed, library) &&
           !process_find(linker->load->process, library);
}

/* False if something in scope lacks a library, which would explain any symbol. */
static bool survey_scope(Linker *linker)
{
    bool complete = true;
    VEC_EACH (object, linker->scope) {
        VEC_EACH (need, (*object)->needs) {
            if ((*need)->state == NEED_ASSUMED)
                strings_add_new(linker->arena, &linker->assumed, (*need)->name);
            else if ((*need)->state != NEED_MET)
                complete = false;
        }
    }
    return complete;
}

static void check_versions(Linker *linker, const LoadedObject *object)
{
    Load *load = linker->load;
    VEC_EACH (need, object->binary->elf->version_needs) {
        if (need->weak)
            continue;
        VersionGap gap = {object, need, process_find(load->process, need->library)};
        if (gap.provider && !elf_satisfies_version(gap.provider->binary->elf, need->version))
            VEC_PUSH(linker->arena, &load->missing_versions, gap);
        else if (is_assumed(linker, need->library))
            VEC_PUSH(linker->arena, &load->assumed_versions, gap);
    }
}

/* Only whether a definition exists matters, so the search starts where the last ones were. */
static bool is_defined(Linker *linker, const ElfImport *import)
{
    SymbolKey key = symbol_key(import->name, import->version ? import->version->version : NULL);
    const Elf **order = linker->by_last_use;
    for (size_t i = 0; i < linker->scope.count; i++) {
        const Elf *elf = order[i];
        if (!elf_defines(elf, &key))
            continue;
        for (; i > 0; i--)
            order[i] = order[i - 1];
        order[0] = elf;
        return true;
    }
    return false;
}

static bool version_is_missing(const Load *load, const ElfVersionNeed *version)
{
    VEC_EACH (gap, load->missing_versions)
        if (gap->version == version)
            return true;
    return false;
}

static bool system_might_define(const Linker *linker, const ElfImport *import)
{
    if (import->version)
        return is_assumed(linker, import->version->library);
    VEC_EACH (library, linker->assumed) {
        const LibraryGroup *group = library_group_find(*library);
        if (!group || (!symbol_is_third_party_cxx(import->name) &&
                       library_group_might_define(group, import->name)))
            return true;
    }
    return false;
}

static void check_symbols(Linker *linker, const LoadedObject *object)
{
    const Elf *elf = object->binary->elf;
    const uint8_t *bindings = NULL;
    for (ElfImport import = {0}; elf_next_import(elf, &import);) {
        if (import.weak || (import.version && system_might_define(linker, &import)) ||
            is_defined(linker, &import) || version_is_missing(linker->load, import.version))
            continue;
        UnresolvedSymbol symbol = {object, import.name, import.version};
        if (system_might_define(linker, &import)) {
            VEC_PUSH(linker->arena, &linker->load->unjudged, symbol);
            continue;
        }
        bindings = bindings ? bindings : elf_bindings(linker->arena, elf);
        symbol.lazy = linker->lazy && bindings[import.index] == BINDING_LAZY;
        if (bindings[import.index] != BINDING_NEVER)
            VEC_PUSH(linker->arena, &linker->load->unresolved, symbol);
    }
}

static void look_under_other_abi(Linker *linker)
{
    Load *load = linker->load;
    OtherAbiSearch search = {.arena = arena_child(linker->arena)};
    const void **providers = ARENA_ARRAY(search.arena, const void *, load->unresolved.count);
    for (size_t i = 0; i < load->unresolved.count; i++)
        other_abi_want(&search, load->unresolved.items[i].name, &providers[i]);
    VEC_EACH (object, linker->scope)
        other_abi_search(&search, (*object)->binary, *object);
    for (size_t i = 0; i < load->unresolved.count; i++)
        load->unresolved.items[i].other_abi_provider = providers[i];
    arena_release(search.arena);
}

void load_link(Arena *arena, Load *load, LoadedObjects scope, bool lazy)
{
    Linker linker = {arena, load, scope, lazy};
    linker.by_last_use = ARENA_ARRAY(arena, const Elf *, scope.count + 1);
    for (size_t i = 0; i < scope.count; i++)
        linker.by_last_use[i] = scope.items[i]->binary->elf;
    bool complete = survey_scope(&linker);
    VEC_EACH (object, load->added)
        check_versions(&linker, *object);
    VEC_EACH (object, load->added)
        if (complete && objects_contain(scope, *object))
            check_symbols(&linker, *object);
    if (load->unresolved.count > 0)
        look_under_other_abi(&linker);
}
