/* Since 3.8, CPython loads a module or a ctypes library without PATH or the working directory. */
#include "binary/loader/internal.h"
#include "binary/pe/pe.h"
#include "os/path.h"

const Process *process_with_folder(Arena *arena, const Process *process, const char *folder)
{
    if (strings_contain(process->added_folders, folder))
        return process;
    Process *copy = ARENA_NEW(arena, Process);
    *copy = *process;
    copy->added_folders.capacity = copy->added_folders.count;
    VEC_PUSH(arena, &copy->added_folders, folder);
    return copy;
}

SearchPlaces windows_search_places(Arena *arena, const Process *process,
                                   const LoadedObject *requester)
{
    SearchPlaces places = {0};
    while (requester && !requester->first_need->direct)
        requester = requester->first_need->needed_by;
    if (requester)
        VEC_PUSH(arena, &places, (SearchPlace){ROUTE_BESIDE, path_parent(arena, requester->path)});
    VEC_EACH (folder, process->added_folders)
        VEC_PUSH(arena, &places, (SearchPlace){ROUTE_ADDED, *folder});
    if (process->system->setup.system_folder)
        VEC_PUSH(arena, &places,
                 (SearchPlace){ROUTE_DEFAULT, process->system->setup.system_folder});
    return places;
}

/* A forwarder to a library that is not in sight is believed. */
static bool exports(Arena *arena, const Process *process, const Pe *pe, const PeSymbol *symbol)
{
    enum { MOST_HOPS = 8 };
    if (!symbol->name)
        return pe_exports_ordinal(pe, symbol->ordinal);
    const PeExport *export = pe_find_export(pe, symbol->name);
    for (int hops = 0; export && export->forwarder && hops < MOST_HOPS; hops++) {
        Str library = str_from(export->forwarder);
        Str name;
        const LoadedObject *other =
            str_take_last(&library, '.', &name) && !str_starts_with(name, "#")
                ? process_find(process, string_format(arena, "%.*s.dll", STR_ARG(library)))
                : NULL;
        if (!other)
            break;
        export = pe_find_export(other->binary->pe, name.ptr);
    }
    return export != NULL;
}

void windows_link(Arena *arena, Load *load)
{
    VEC_EACH (object, load->added) {
        /* Delayed imports come last, and have no needs. */
        for (size_t i = 0; i < (*object)->needs.count; i++) {
            const LoadedObject *provider = (*object)->needs.items[i]->object;
            const PeImport *import = &(*object)->binary->pe->imports.items[i];
            VEC_EACH (symbol, import->symbols) {
                if (provider && !exports(arena, load->process, provider->binary->pe, symbol))
                    VEC_PUSH(arena, &load->unresolved,
                             (UnresolvedSymbol){
                                 *object,
                                 symbol->name ? symbol->name
                                              : string_format(arena, "ordinal %u", symbol->ordinal),
                                 .provider = provider});
            }
        }
    }
}
