#include "installed/sheet_reader.h"

#include "binary/cxx_names.h"
#include "binary/loader/glibc.h"
#include "gpu/library_names.h"
#include "installed/added_package.h"
#include "installed/device_libraries.h"
#include "installed/env_stack.h"
#include "installed/numpy_use.h"
#include "installed/version_file.h"
#include "os/file_status.h"
#include "os/path.h"

typedef struct {
    Arena *arena;
    const Survey *survey;
    const InstalledPackage *member;
    OwnLibraries parts;
    Map by_name; /* Its libraries, by their files' names and their own. */
    Map named_symbols;
    WheelSheet *sheet;
} SheetMaker;

static void add_needs(SheetMaker *maker, const Binary *binary, SheetLibrary *library)
{
    Strings *needed = &library->needed;
    Map seen = {0};
    VEC(const Binary *) waiting = {0};
    VEC_PUSH(maker->arena, &waiting, binary);
    for (size_t i = 0; i < waiting.count; i++) {
        library->executable_stack |= glibc_gives_executable_stack(waiting.items[i]);
        VEC_EACH (name, waiting.items[i]->needed) {
            if (!map_add_new(maker->arena, &seen, str_from(*name)))
                continue;
            const OwnLibrary *own = map_get(&maker->by_name, library_key(maker->arena, *name));
            if (own)
                VEC_PUSH(maker->arena, &waiting, own->binary);
            else if (library_kind(*name) != LIBRARY_RUNTIME &&
                     library_kind(*name) != LIBRARY_REDISTRIBUTABLE)
                VEC_PUSH(maker->arena, needed, *name);
        }
    }
    strings_sort(needed);
}

static bool is_own_symbol(const SheetMaker *maker, const char *name)
{
    VEC_EACH (part, maker->parts) {
        if (binary_defines(part->binary, name))
            return true;
    }
    return false;
}

static void add_imports(SheetMaker *maker, const Binary *binary, SymbolHashes *imports)
{
    const char *name = NULL;
    for (uint32_t cursor = 0; binary_next_import(binary, &cursor, &name);) {
        if (!symbol_is_torchs(name) || is_own_symbol(maker, name))
            continue;
        VEC_PUSH(maker->arena, imports, symbol_hash(name));
        if (map_add_new(maker->arena, &maker->named_symbols, str_from(name)))
            VEC_PUSH(maker->arena, &maker->sheet->names, (SymbolName){symbol_hash(name), name});
    }
    symbol_hashes_sort(imports);
}

static void add_exports(SheetMaker *maker, const Binary *binary)
{
    const char *name = NULL;
    for (uint32_t cursor = 0; binary_next_export(binary, &cursor, &name);) {
        if (symbol_is_torchs(name))
            VEC_PUSH(maker->arena, &maker->sheet->exports, symbol_hash(name));
    }
}

static void add_library(SheetMaker *maker, const OwnLibrary *part)
{
    WheelSheet *sheet = maker->sheet;
    const char *file = path_name(part->path);
    bool is_torch = maker->member == maker->survey->torch;
    if (part_is_vendors(maker->member, part)) {
        strings_add_new(maker->arena, &sheet->bundled,
                        part->binary->name ? part->binary->name : file);
        return;
    }
    SheetLibrary library = {code_library_of(maker->survey, part), part->kind == PART_MODULE};
    library.code.host_path = NULL;
    add_needs(maker, part->binary, &library);
    /* Windows's torch with CUDA is not on PyPI, so nothing could be compared there. */
    if (is_torch && !part->binary->pe)
        add_exports(maker, part->binary);
    else if (!part->binary->pe)
        add_imports(maker, part->binary, &library.imports);
    if (sheet->string_abi == STRING_ABI_UNKNOWN &&
        (is_torch ? string_equal(file, "libc10.so") : part->links_torch))
        sheet->string_abi = binary_string_abi(part->binary);
    const DeviceInventory *code = library.code.inventory;
    bool has_code = code->containers || !device_inventory_is_complete(code);
    /* Of torch's many libraries, all are loaded that matter. A plain one may be another's variant.
     */
    bool is_variant = part->kind == PART_OTHER && part_has_variant(part, maker->parts, false);
    bool has_needs = library.needed.count || library.imports.count || library.executable_stack;
    if (!has_code && (is_torch || !(has_needs || is_variant)))
        return;
    library.code.reach = part_reach(maker->survey, maker->member, part);
    VEC_PUSH(maker->arena, &sheet->libraries, library);
}

static Flavor recorded_flavor(const SheetMaker *maker)
{
    const Distribution *wheel = maker->member->distribution;
    const char *path =
        string_format(maker->arena, "%s/%s/version.py", wheel->entry->folder, wheel->name);
    VersionFile file = version_file_read(
        distribution_source(maker->arena, maker->survey->environment->files, wheel, path));
    return maker->member == maker->survey->torch ? file.flavor : file.labeled;
}

static bool fill_sheet(SheetMaker *maker, const char *path, Error *error)
{
    Arena *arena = maker->arena;
    WheelSheet *sheet = maker->sheet;
    Str text;
    for (Str rest = maker->member->distribution->metadata;
         metadata_next(&rest, "Requires-Dist", &text);)
        VEC_PUSH(arena, &sheet->requirements, str_copy(arena, text));
    VEC_EACH (part, maker->parts) {
        if (part->binary->fault && part->binary->has_magic)
            return error_set(error, "%s: %s: %s", path, part->binary->path, part->binary->fault);
        map_put(arena, &maker->by_name, library_key(arena, path_name(part->path)), part);
        if (part->binary->name)
            map_put(arena, &maker->by_name, str_from(part->binary->name), part);
    }
    VEC_EACH (part, maker->parts) {
        if (!part->binary->fault)
            add_library(maker, part);
    }
    symbol_hashes_sort(&sheet->exports);
    sheet->flavor = recorded_flavor(maker);
    numpy_abi_find(maker->survey, maker->member, maker->parts);
    sheet->numpy = maker->member->package->sheet.numpy;
    return true;
}

bool wheel_sheet_read(Arena *arena, const char *path, WheelSheet *sheet, Error *error)
{
    if (!wheel_sheet_start(arena, str_from(path_name(path)), sheet))
        return error_set(error, "%s: this is not named as a wheel is: NAME-VERSION-TAGS.whl", path);
    if (sheet->os == OS_MACOS)
        return error_set(error, "%s: only binaries for Linux and Windows can be read", path);
    FileSystem system;
    Environment environment;
    if (!file_system_open(arena, NULL, &system, error))
        return false;
    Environment empty = environment_empty(arena, &system);
    if (!environment_with_wheel(arena, &empty, path, &environment, error))
        return false;
    sheet->size = file_status(path).size;
    Machine machine = {"", sheet->os ? sheet->os : OS_LINUX, sheet->cpu};
    Survey survey = survey_begin(arena, &environment, &machine);
    survey.is_for_any_stack = true;
    const InstalledPackage *member = survey.members.items;

    SheetMaker maker = {arena, &survey, member, member_parts(&survey, member), .sheet = sheet};
    return fill_sheet(&maker, path, error);
}
