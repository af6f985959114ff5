#include "binary/pe/pe.h"

#include <stdlib.h>

#include "base/map.h"
#include "formats/bytes.h"

enum { DOS_HEADER_SIZE = 64, FILE_HEADER_SIZE = 24, SECTION_SIZE = 40, DIRECTORIES_AT = 112 };
enum { DIRECTORY_EXPORT = 0, DIRECTORY_IMPORT = 1, DIRECTORY_DELAY_IMPORT = 13 };
/* The compiler shortens a longer name to its hash. */
#define LONGEST_NAME (8 * KIB)
#define WINDOW_SIZE (256 * KIB)
#define MOST_BYTES_READ (128 * MIB)

typedef struct {
    Arena *arena;
    Blob *blob;
    Error *error;
    Str header; /* From the signature to the end of the optional header. */
    PeSections sections;
    Map windows; /* Of a blob that is not mapped, by their offsets' bytes. */
    size_t bytes_read;
    size_t symbol_count;
} Reader;

bool pe_has_magic(Str start)
{
    return str_starts_with(start, "MZ");
}

static bool read_headers(Reader *reader)
{
    Str dos;
    Str table;
    if (!blob_view(reader->arena, reader->blob, 0, DOS_HEADER_SIZE, &dos, reader->error))
        return false;
    uint64_t at = load_u32(dos.ptr, 60);
    Str *header = &reader->header;
    if (!pe_has_magic(dos) ||
        !blob_view(reader->arena, reader->blob, at, FILE_HEADER_SIZE, header, NULL) ||
        memcmp(header->ptr, "PE\0\0", 4) != 0)
        return error_set(reader->error, "corrupt: it has no PE header");
    size_t count = load_u16(header->ptr, 6);
    size_t size = FILE_HEADER_SIZE + (size_t)load_u16(header->ptr, 20);
    if (count > PE_MOST_SECTIONS)
        return error_set(reader->error, "it has more than the limit of %d sections",
                         PE_MOST_SECTIONS);
    if (!blob_view(reader->arena, reader->blob, at, size, header, reader->error) ||
        !blob_view(reader->arena, reader->blob, at + size, count * SECTION_SIZE, &table,
                   reader->error))
        return false;
    for (const char *row = table.ptr; count-- > 0; row += SECTION_SIZE) {
        uint32_t in_memory = load_u32(row, 8);
        uint32_t in_file = load_u32(row, 16);
        PeSection section = {"", load_u32(row, 12), load_u32(row, 20),
                             in_memory ? SMALLER(in_memory, in_file) : in_file};
        memcpy(section.name, row, sizeof section.name - 1);
        if (!blob_holds(reader->blob, section.offset, section.size))
            return error_set(reader->error, "truncated: a section lies past the end of the file");
        VEC_PUSH(reader->arena, &reader->sections, section);
    }
    return true;
}

bool pe_read_sections(Arena *arena, Blob *blob, PeSections *sections)
{
    Reader reader = {arena, blob};
    bool was_read = read_headers(&reader);
    *sections = reader.sections;
    return was_read;
}

static bool spend(Reader *reader, size_t bytes)
{
    reader->bytes_read += bytes;
    return reader->bytes_read <= MOST_BYTES_READ ||
           error_set(reader->error, "its tables are over the limit of %zu MiB",
                     MOST_BYTES_READ / MIB);
}

/* A wheel's member is slow to jump about in, so small reads share windows, which overlap. */
static bool view_small(Reader *reader, uint64_t offset, size_t size, Str *view)
{
    uint64_t start = offset - offset % WINDOW_SIZE;
    Str key = {(const char *)&start, sizeof start};
    Str *window = map_get(&reader->windows, key);
    if (!window) {
        window = ARENA_NEW(reader->arena, Str);
        if (!spend(reader, WINDOW_SIZE) ||
            !blob_view(reader->arena, reader->blob, start,
                       SMALLER(reader->blob->size - start, WINDOW_SIZE + LONGEST_NAME), window,
                       reader->error))
            return false;
        map_put(reader->arena, &reader->windows, (Str){str_copy(reader->arena, key), key.len},
                window);
    }
    *view = str_slice(*window, offset - start, offset - start + size);
    return true;
}

/* At least `least` bytes at an address in memory, and up to `most` of those in its section. */
static bool view_at(Reader *reader, uint64_t address, uint64_t least, uint64_t most, Str *view)
{
    const PeSection *section =
        VEC_FIND(each, reader->sections, address - each->address < each->size);
    uint64_t left = section ? section->size - (address - section->address) : 0;
    if (!section || left < least)
        return error_set(reader->error, "corrupt: a table points outside the file");
    uint64_t offset = section->offset + (address - section->address);
    uint64_t size = SMALLER(left, most);
    return reader->blob->mapping || size > LONGEST_NAME
               ? blob_view(reader->arena, reader->blob, offset, size, view, reader->error)
               : view_small(reader, offset, size, view);
}

static bool view_table(Reader *reader, uint64_t address, uint64_t size, Str *view)
{
    return view_at(reader, address, size, size, view);
}

static bool read_name(Reader *reader, uint64_t address, const char **name)
{
    Str bytes;
    if (!view_at(reader, address, 1, LONGEST_NAME, &bytes))
        return false;
    size_t length = str_find_char(bytes, '\0');
    *name = bytes.ptr;
    return length == STR_NOT_FOUND ? error_set(reader->error, "corrupt: a name has no end")
                                   : spend(reader, length);
}

/* Gives its address, or 0. */
static uint32_t find_directory(const Reader *reader, size_t number, uint32_t *size)
{
    size_t at = FILE_HEADER_SIZE + DIRECTORIES_AT + 8 * number;
    if (at + 8 > reader->header.len ||
        number >= load_u32(reader->header.ptr, FILE_HEADER_SIZE + DIRECTORIES_AT - 4))
        return 0;
    *size = load_u32(reader->header.ptr, at + 4);
    return load_u32(reader->header.ptr, at);
}

static bool count_symbols(Reader *reader, size_t count)
{
    reader->symbol_count += count;
    return reader->symbol_count <= PE_MOST_SYMBOLS ||
           error_set(reader->error, "it has more than the limit of %d symbols", PE_MOST_SYMBOLS);
}

static bool read_symbols(Reader *reader, uint64_t address, PeImport *import)
{
    for (Str bytes; view_table(reader, address, 8, &bytes); address += 8) {
        uint64_t entry = load_u64(bytes.ptr, 0);
        if (entry == 0)
            return true;
        PeSymbol symbol = {NULL, (uint16_t)entry};
        /* A name follows a hint of two bytes. */
        if (!count_symbols(reader, 1) ||
            (!(entry >> 63) && !read_name(reader, entry + 2, &symbol.name)))
            return false;
        VEC_PUSH(reader->arena, &import->symbols, symbol);
    }
    return false;
}

static bool read_imports(Reader *reader, bool is_delayed, Pe *pe)
{
    const struct {
        size_t directory, size, name_at, symbols_at;
    } plain = {DIRECTORY_IMPORT, 20, 12, 0}, delayed = {DIRECTORY_DELAY_IMPORT, 32, 4, 16},
      *layout = is_delayed ? &delayed : &plain;
    uint64_t address = find_directory(reader, layout->directory, &(uint32_t){0});
    for (Str row; address; address += layout->size) {
        if (!view_table(reader, address, layout->size, &row))
            return false;
        uint32_t name = load_u32(row.ptr, layout->name_at);
        uint32_t symbols = load_u32(row.ptr, layout->symbols_at);
        if (name == 0)
            break;
        if (pe->imports.count == PE_MOST_LIBRARIES)
            return error_set(reader->error, "it needs more than the limit of %d libraries",
                             PE_MOST_LIBRARIES);
        PeImport import = {.is_delayed = is_delayed};
        /* Some linkers write only the table that the loader fills in. */
        if (!read_name(reader, name, &import.library) ||
            !read_symbols(reader, symbols ? symbols : load_u32(row.ptr, 16), &import))
            return false;
        VEC_PUSH(reader->arena, &pe->imports, import);
    }
    return true;
}

static bool read_exports(Reader *reader, Pe *pe)
{
    enum { DIRECTORY_SIZE = 40 };
    uint32_t size = 0;
    uint32_t start = find_directory(reader, DIRECTORY_EXPORT, &size);
    Str directory;
    Str names;
    Str slots;
    if (!start || !view_table(reader, start, DIRECTORY_SIZE, &directory))
        return !start;
    uint64_t total = load_u32(directory.ptr, 20);
    uint64_t named = load_u32(directory.ptr, 24);
    pe->first_ordinal = load_u32(directory.ptr, 16);
    if (!count_symbols(reader, LARGER(total, named)) ||
        (total && !view_table(reader, load_u32(directory.ptr, 28), 4 * total, &pe->addresses)))
        return false;
    if (!named || !view_table(reader, load_u32(directory.ptr, 32), 4 * named, &names) ||
        !view_table(reader, load_u32(directory.ptr, 36), 2 * named, &slots))
        return !named;
    VEC_RESERVE(reader->arena, &pe->exports, named);
    for (size_t i = 0; i < named; i++) {
        PeExport *export = &pe->exports.items[pe->exports.count++];
        size_t slot = load_u16(slots.ptr, 2 * i);
        if (slot >= total)
            return error_set(reader->error, "corrupt: an export has no address");
        /* An address inside the directory is that of a forwarder's text. */
        uint32_t address = load_u32(pe->addresses.ptr, 4 * slot);
        if (!read_name(reader, load_u32(names.ptr, 4 * i), &export->name) ||
            (address - start < size && !read_name(reader, address, &export->forwarder)))
            return false;
    }
    return true;
}

bool pe_read(Arena *arena, Blob *blob, Pe *pe, Error *error)
{
    enum { IS_DLL = 0x2000, MAGIC_OF_64_BITS = 0x20B };
    static const struct {
        uint16_t number;
        Cpu cpu;
        const char *name;
    } machines[] = {{0x8664, CPU_X86_64, "x86_64"},
                    {0xAA64, CPU_AARCH64, "aarch64"},
                    {0x14C, CPU_UNKNOWN, "i386"},
                    {0x1C4, CPU_UNKNOWN, "arm"}};
    Reader reader = {arena, blob, error};
    if (!read_headers(&reader))
        return false;
    const char *header = reader.header.ptr;
    *pe = (Pe){.machine = "unknown", .is_dll = load_u16(header, 22) & IS_DLL};
    for (size_t i = 0; i < COUNT_OF(machines); i++) {
        if (machines[i].number == load_u16(header, 4))
            *pe = (Pe){machines[i].cpu, machines[i].name, pe->is_dll};
    }
    if (pe->cpu == CPU_UNKNOWN)
        return true;
    if (reader.header.len < FILE_HEADER_SIZE + DIRECTORIES_AT ||
        load_u16(header, FILE_HEADER_SIZE) != MAGIC_OF_64_BITS)
        return error_set(error, "corrupt: its header is not that of a 64-bit file");
    return read_imports(&reader, false, pe) && read_imports(&reader, true, pe) &&
           read_exports(&reader, pe);
}

static int compare_export(const void *name, const void *export)
{
    return strcmp(name, ((const PeExport *)export)->name);
}

const PeExport *pe_find_export(const Pe *pe, const char *name)
{
    return pe->exports.count ? bsearch(name, pe->exports.items, pe->exports.count, sizeof(PeExport),
                                       compare_export)
                             : NULL;
}

bool pe_exports_ordinal(const Pe *pe, uint16_t ordinal)
{
    size_t slot = ordinal - pe->first_ordinal;
    return slot < pe->addresses.len / 4 && load_u32(pe->addresses.ptr, 4 * slot) != 0;
}
