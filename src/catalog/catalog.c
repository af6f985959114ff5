#include "catalog/catalog.h"

#include <stdlib.h>
#include <zlib.h>

#include "base/map.h"
#include "catalog/built_in.h"
#include "os/env.h"
#include "os/file.h"
#include "os/path.h"
#include "packaging/name.h"
#include "sheet/stored.h"

typedef struct {
    Version version;
    Os os;
    Cpu cpu;
    const PackedSheet *packed; /* NULL unless it is built in. */
    const WheelSheet *sheet;   /* NULL until it is unpacked. */
} Entry;

typedef struct {
    const PackedPackage *packed; /* May be NULL. */
    Strings unread_files;
    bool is_listed; /* `entries` has those that are packed and those of the files. */
    VEC(Entry) entries;
    ListedReleases releases;
} CatalogPackage;

struct Catalog {
    Arena *arena;
    Warnings *warnings;
    bool has_looked; /* At the directories. */
    Map packages;
    Strings own_names; /* Of the packages in those directories. */
    Str symbol_names;
};

Catalog *catalog_open(Arena *arena, Warnings *warnings)
{
    Catalog *catalog = ARENA_NEW(arena, Catalog);
    *catalog = (Catalog){arena, warnings};
    return catalog;
}

const char *catalog_user_folder(Arena *arena)
{
    const char *data = env_user_folder(arena, USER_DATA);
    return data ? path_join(arena, data, "torchready/catalog") : NULL;
}

static int compare_name(const void *name, const void *package)
{
    return strcmp(name, ((const PackedPackage *)package)->name);
}

/* NULL if there is none and `makes_it` is false. */
static CatalogPackage *package_named(Catalog *catalog, const char *name, bool makes_it)
{
    CatalogPackage *package = map_get(&catalog->packages, str_from(name));
    const PackedPackage *packed = package ? NULL
                                          : bsearch(name, packed_packages, packed_package_count,
                                                    sizeof *packed, compare_name);
    if (package || (!packed && !makes_it))
        return package;
    package = ARENA_NEW(catalog->arena, CatalogPackage);
    package->packed = packed;
    map_put(catalog->arena, &catalog->packages, str_from(str_copy(catalog->arena, str_from(name))),
            package);
    return package;
}

/* A file is named for its package, as a wheel is. */
static void look_in(Catalog *catalog, const char *folder, Warnings *warnings)
{
    Arena *arena = catalog->arena;
    Strings files = {0};
    Error error;
    if (!folder_list(arena, folder, &files, &error))
        warn_user(warnings, CATALOG_VARIABLE ": %s", error.message);
    VEC_EACH (file, files) {
        Str stem = str_from(*file);
        if (!str_take_suffix(&stem, SHEETS_SUFFIX))
            continue;
        const char *name = name_normalize(arena, str_slice(stem, 0, str_find_char(stem, '-')));
        CatalogPackage *package = package_named(catalog, name, true);
        if (!package->packed && package->unread_files.count == 0)
            VEC_PUSH(arena, &catalog->own_names, name);
        VEC_PUSH(arena, &package->unread_files, path_join(arena, folder, *file));
    }
}

static void look(Catalog *catalog)
{
    if (catalog->has_looked)
        return;
    catalog->has_looked = true;
    const char *own = catalog_user_folder(catalog->arena);
    if (own)
        look_in(catalog, own, NULL);
    for (Str rest = str_from(env_get(CATALOG_VARIABLE)), folder;
         str_split(&rest, path_list_separator, &folder);) {
        if (folder.len)
            look_in(catalog, str_copy(catalog->arena, folder), catalog->warnings);
    }
}

static Str unpack(Arena *arena, PackedText packed)
{
    uLongf size = packed.unpacked_size;
    char *text = arena_bytes(arena, size + 1);
    /* The bytes are our own, so only memory can fail. */
    if (uncompress((Bytef *)text, &size, (const Bytef *)catalog_words + packed.offset,
                   packed.size) != Z_OK)
        arena_exhausted(arena);
    return (Str){text, size};
}

static void read_packed(Arena *arena, PackedText packed, WheelSheets *sheets,
                        ListedReleases *releases)
{
    Error never; /* A test reads them all. */
    sheets_read(arena, &(Source){"the catalog", unpack(arena, packed)}, sheets, releases, &never);
}

static void add_entry(Arena *arena, CatalogPackage *package, const WheelSheet *sheet)
{
    VEC_PUSH(arena, &package->entries, (Entry){sheet->version, sheet->os, sheet->cpu, NULL, sheet});
}

static void read_file(Catalog *catalog, CatalogPackage *package, const char *name, const char *path)
{
    const Source *source = NULL;
    WheelSheets sheets = {0};
    ListedReleases unused = {0};
    Error error;
    if (!file_read_source(catalog->arena, path, &source, &error) ||
        !sheets_read(catalog->arena, source, &sheets, &unused, &error)) {
        warn_user(catalog->warnings, "%s", error.message);
        return;
    }
    VEC_EACH (sheet, sheets) {
        if (string_equal((*sheet)->name, name))
            add_entry(catalog->arena, package, *sheet);
        else
            warn_user(catalog->warnings,
                      "%s: the sheet of %s is skipped: it needs a file of that name", path,
                      (*sheet)->name);
    }
}

/* With its entries, of which a later one is preferred. */
static CatalogPackage *listed_package(Catalog *catalog, const char *name, bool makes_it)
{
    look(catalog);
    CatalogPackage *package = package_named(catalog, name, makes_it);
    if (!package || package->is_listed)
        return package;
    package->is_listed = true;
    for (uint32_t i = 0; package->packed && i < package->packed->sheet_count; i++) {
        const PackedSheet *packed = &packed_sheets[package->packed->first_sheet + i];
        Entry entry = {.os = packed->os, .cpu = packed->cpu, .packed = packed};
        if (version_parse(catalog->arena, str_from(packed->version), &entry.version))
            VEC_PUSH(catalog->arena, &package->entries, entry);
    }
    for (size_t i = package->unread_files.count; i-- > 0;)
        read_file(catalog, package, name, package->unread_files.items[i]);
    return package;
}

static const WheelSheet *sheet_of(Catalog *catalog, Entry *entry)
{
    if (entry && !entry->sheet) {
        WheelSheets sheets = {0};
        read_packed(catalog->arena, entry->packed->text, &sheets, NULL);
        entry->sheet = sheets.count ? sheets.items[0] : NULL;
    }
    return entry ? entry->sheet : NULL;
}

void catalog_add(Catalog *catalog, const WheelSheet *sheet)
{
    add_entry(catalog->arena, listed_package(catalog, sheet->name, true), sheet);
}

Strings catalog_names(Catalog *catalog)
{
    look(catalog);
    Strings names = {0};
    strings_add_all(catalog->arena, &names, catalog->own_names);
    for (size_t i = 0; i < packed_package_count; i++)
        VEC_PUSH(catalog->arena, &names, packed_packages[i].name);
    strings_sort(&names);
    return names;
}

bool catalog_has(Catalog *catalog, const char *name)
{
    look(catalog);
    return package_named(catalog, name, false) != NULL;
}

ListedReleases catalog_releases(Catalog *catalog, const char *name)
{
    CatalogPackage *package = package_named(catalog, name, false);
    if (package && package->packed && !package->releases.count)
        read_packed(catalog->arena, package->packed->releases, &(WheelSheets){0},
                    &package->releases);
    return package ? package->releases : (ListedReleases){0};
}

static int compare_sheets(const void *left, const void *right)
{
    const WheelSheet *a = *(const WheelSheet *const *)left;
    const WheelSheet *b = *(const WheelSheet *const *)right;
    int order = version_compare(&b->version, &a->version);
    return order ? order : a->os != b->os ? (int)a->os - (int)b->os : (int)a->cpu - (int)b->cpu;
}

WheelSheets catalog_sheets(Catalog *catalog, const char *name)
{
    CatalogPackage *package = listed_package(catalog, name, false);
    WheelSheets sheets = {0};
    for (size_t i = 0; package && i < package->entries.count; i++) {
        const WheelSheet *sheet = sheet_of(catalog, &package->entries.items[i]);
        if (sheet)
            VEC_PUSH(catalog->arena, &sheets, sheet);
    }
    VEC_SORT(&sheets, compare_sheets);
    return sheets;
}

/* The entry that is nearest to `version` on the side that `side` gives: -1, 0 or 1. */
static Entry *nearest(Catalog *catalog, const char *name, const Version *version, Os os, Cpu cpu,
                      int side)
{
    CatalogPackage *package = listed_package(catalog, name, false);
    Entry *best = NULL;
    for (size_t i = 0; package && i < package->entries.count; i++) {
        Entry *entry = &package->entries.items[i];
        int order = version_compare(&entry->version, version);
        if ((order > 0) - (order < 0) != side || (side && entry->version.local) ||
            (entry->os && (entry->os != os || entry->cpu != cpu)))
            continue;
        int lead = best ? version_compare(&entry->version, &best->version) * side : -1;
        /* As for an installer, a wheel for the platform beats one for any. */
        if (lead < 0 || (lead == 0 && (entry->os || !best->os)))
            best = entry;
    }
    return best;
}

const WheelSheet *catalog_sheet(Catalog *catalog, const char *name, const Version *version, Os os,
                                Cpu cpu)
{
    return sheet_of(catalog, nearest(catalog, name, version, os, cpu, 0));
}

SheetNeighbors catalog_neighbors(Catalog *catalog, const char *name, const Version *version, Os os,
                                 Cpu cpu)
{
    return (SheetNeighbors){sheet_of(catalog, nearest(catalog, name, version, os, cpu, -1)),
                            sheet_of(catalog, nearest(catalog, name, version, os, cpu, 1))};
}

static bool is_exported(const PackedSheet *torch, uint32_t hash)
{
    size_t low = 0;
    for (size_t high = export_count; low < high;) {
        size_t middle = (low + high) / 2;
        if (export_hashes[middle] < hash)
            low = middle + 1;
        else
            high = middle;
    }
    if (low == export_count || export_hashes[low] != hash)
        return false;
    uint32_t bit = torch->exports - 1;
    return export_sets[export_set_numbers[low] * export_set_size + bit / 8] >> (bit % 8) & 1;
}

SymbolHashes catalog_missing_symbols(Catalog *catalog, const WheelSheet *torch,
                                     SymbolHashes symbols)
{
    const Entry *entry = nearest(catalog, torch->name, &torch->version, torch->os, torch->cpu, 0);
    const PackedSheet *packed =
        entry && entry->packed && entry->packed->exports ? entry->packed : NULL;
    SymbolHashes missing = {0};
    VEC_EACH (hash, symbols) {
        if (packed ? !is_exported(packed, *hash)
                   : torch->exports.count && !symbol_hashes_contain(torch->exports, *hash))
            VEC_PUSH(catalog->arena, &missing, *hash);
    }
    return missing;
}

const char *catalog_symbol_name(Catalog *catalog, const WheelSheet *sheet, uint32_t hash)
{
    VEC_EACH (symbol, sheet->names) {
        if (symbol->hash == hash)
            return symbol->name;
    }
    if (!catalog->symbol_names.ptr)
        catalog->symbol_names = unpack(catalog->arena, packed_symbol_names);
    Str key = str_from(string_format(catalog->arena, "\n%08x ", hash));
    Str rest = str_skip(catalog->symbol_names, str_find(catalog->symbol_names, key));
    rest = str_skip(rest, key.len);
    return rest.len ? str_copy(catalog->arena, str_slice(rest, 0, str_find_char(rest, '\n')))
                    : NULL;
}
