/* The dynamic section, and the tables that it points to. */
#include "binary/elf/elf_layout.h"
#include "formats/bytes.h"

enum {
    TAG_END = 0,
    TAG_NEEDED = 1,
    TAG_CALL_RELOCATIONS_SIZE = 2,
    TAG_SYSV_HASH = 4,
    TAG_STRINGS = 5,
    TAG_SYMBOLS = 6,
    TAG_RELOCATIONS = 7,
    TAG_RELOCATIONS_SIZE = 8,
    TAG_STRINGS_SIZE = 10,
    TAG_SONAME = 14,
    TAG_RPATH = 15,
    TAG_CALL_RELOCATIONS = 23,
    TAG_BIND_NOW = 24,
    TAG_RUNPATH = 29,
    TAG_FLAGS = 30,
    TAG_GNU_HASH = 0x6ffffef5,
    TAG_SYMBOL_VERSIONS = 0x6ffffff0,
    TAG_MORE_FLAGS = 0x6ffffffb,
    TAG_VERSION_DEFINITIONS = 0x6ffffffc,
    TAG_VERSION_NEEDS = 0x6ffffffe,
};
enum { FLAG_BIND_NOW = 8 };
enum { MORE_FLAG_NOW = 1, MORE_FLAG_NO_DEFAULT_FOLDERS = 0x800, MORE_FLAG_PIE = 0x8000000 };

/* The loader's work grows with the product of the two. */
enum { MOST_NEEDED = 1024, MOST_SEARCH_FOLDERS = 1024 };
#define LARGEST_DYNAMIC_SECTION (64 * KIB)
#define LARGEST_VERSION_TABLE (1 * MIB)
#define LARGEST_HASH_TABLE (64 * MIB)

typedef struct {
    uint64_t tag;
    uint64_t value;
} Entry;

typedef struct {
    Arena *arena;
    Blob *blob;
    ElfSegments loads;
    VEC(Entry) entries;
    ElfTables *tables;
    Error *error;
} Reader;

/* As in the loader, the last of a kind counts. */
static const Entry *find_entry(const Reader *reader, uint64_t tag)
{
    for (size_t i = reader->entries.count; i-- > 0;)
        if (reader->entries.items[i].tag == tag)
            return &reader->entries.items[i];
    return NULL;
}

static uint64_t value_of(const Reader *reader, uint64_t tag)
{
    const Entry *entry = find_entry(reader, tag);
    return entry ? entry->value : 0;
}

/* The bytes from `address` to the end of its segment; 0 if it is in none. */
static uint64_t locate(const Reader *reader, uint64_t address, uint64_t *offset)
{
    VEC_EACH (load, reader->loads) {
        uint64_t within = address - load->address;
        if (address >= load->address && within < load->file_size) {
            *offset = load->offset + within;
            return load->file_size - within;
        }
    }
    return 0;
}

static bool view_address(Reader *reader, uint64_t address, uint64_t size, const char *part,
                         Str *table)
{
    uint64_t offset = 0;
    if (size > locate(reader, address, &offset))
        return elf_damaged(part, reader->error);
    return blob_view(reader->arena, reader->blob, offset, size, table, reader->error);
}

/* A table that is absent is empty. */
static bool view_table(Reader *reader, uint64_t tag, uint64_t size, const char *part, Str *table)
{
    const Entry *entry = find_entry(reader, tag);
    *table = STR("");
    return !entry || view_address(reader, entry->value, size, part, table);
}

/* Some tables state no size. None reaches into the next one, or out of its segment. */
static bool view_unsized_table(Reader *reader, uint64_t tag, uint64_t limit, const char *part,
                               Str *table)
{
    static const uint64_t table_tags[] = {
        TAG_SYSV_HASH,   TAG_GNU_HASH,         TAG_STRINGS,
        TAG_SYMBOLS,     TAG_SYMBOL_VERSIONS,  TAG_VERSION_NEEDS,
        TAG_RELOCATIONS, TAG_CALL_RELOCATIONS, TAG_VERSION_DEFINITIONS,
    };
    uint64_t address = value_of(reader, tag);
    uint64_t offset = 0;
    uint64_t room = locate(reader, address, &offset);
    uint64_t size = SMALLER(room, limit);
    for (size_t i = 0; i < COUNT_OF(table_tags); i++) {
        uint64_t other = value_of(reader, table_tags[i]);
        if (other > address)
            size = SMALLER(size, other - address);
    }
    return view_table(reader, tag, LARGER(size, 1), part, table);
}

static bool read_entries(Reader *reader, ElfSegment dynamic)
{
    Str table;
    if (!view_address(reader, dynamic.address, SMALLER(dynamic.file_size, LARGEST_DYNAMIC_SECTION),
                      "dynamic section", &table))
        return false;
    Entry entry;
    for (size_t i = 0; elf_record(table, i, &entry, sizeof entry); i++) {
        if (entry.tag == TAG_END)
            return true;
        VEC_PUSH(reader->arena, &reader->entries, entry);
    }
    return elf_damaged("dynamic section", reader->error);
}

static bool read_strings(Reader *reader)
{
    Str *strings = &reader->tables->strings;
    if (!view_table(reader, TAG_STRINGS, value_of(reader, TAG_STRINGS_SIZE), "string table",
                    strings))
        return false;
    /* With a NUL last, every offset inside it starts a C string. */
    while (strings->len > 0 && strings->ptr[strings->len - 1] != '\0')
        strings->len--;
    return true;
}

static size_t count_folders(const char *search_path)
{
    size_t count = 0;
    for (Str rest = str_from(search_path), folder; str_split(&rest, ':', &folder);)
        count++;
    return count;
}

static bool read_names(Reader *reader, Elf *elf)
{
    VEC_EACH (entry, reader->entries) {
        const char *name = elf_string(reader->tables, entry->value);
        if (entry->tag == TAG_NEEDED)
            VEC_PUSH(reader->arena, &elf->needed, name);
        else if (entry->tag == TAG_SONAME)
            elf->soname = name;
        else if (entry->tag == TAG_RPATH)
            elf->rpath = name;
        else if (entry->tag == TAG_RUNPATH)
            elf->runpath = name;
        else
            continue;
        if (!name)
            return elf_damaged("dynamic section", reader->error);
    }
    if (elf->runpath)
        elf->rpath = NULL;
    if (elf->needed.count > MOST_NEEDED)
        return error_set(reader->error, "it needs more than the limit of %d libraries",
                         MOST_NEEDED);
    if (count_folders(elf->runpath ? elf->runpath : elf->rpath) > MOST_SEARCH_FOLDERS)
        return error_set(reader->error, "its search path has more than the limit of %d directories",
                         MOST_SEARCH_FOLDERS);
    return true;
}

static void read_flags(const Reader *reader, Elf *elf)
{
    uint64_t more = value_of(reader, TAG_MORE_FLAGS);
    elf->bind_now = find_entry(reader, TAG_BIND_NOW) ||
                    (value_of(reader, TAG_FLAGS) & FLAG_BIND_NOW) || (more & MORE_FLAG_NOW);
    elf->no_default_folders = more & MORE_FLAG_NO_DEFAULT_FOLDERS;
    if (more & MORE_FLAG_PIE)
        elf->kind = ELF_EXECUTABLE;
}

static bool take_array(Str *rest, uint64_t count, size_t size, Str *array)
{
    if (count > rest->len / size)
        return false;
    *array = str_slice(*rest, 0, count * size);
    *rest = str_skip(*rest, count * size);
    return true;
}

static bool split_sysv_hash(Str table, ElfHashTable *hash, uint32_t *symbol_count)
{
    Str header;
    if (!take_array(&table, 2, 4, &header))
        return false;
    *symbol_count = load_u32(header.ptr, 4);
    return take_array(&table, load_u32(header.ptr, 0), 4, &hash->buckets) &&
           take_array(&table, *symbol_count, 4, &hash->chains);
}

/* The symbols end with the chain that starts last. Without chains the count stays unknown. */
static bool split_gnu_hash(Str table, ElfHashTable *hash, uint32_t *symbol_count)
{
    Str header;
    if (!take_array(&table, 4, 4, &header))
        return false;
    uint32_t bloom_words = load_u32(header.ptr, 8);
    hash->first_symbol = load_u32(header.ptr, 4);
    hash->bloom_shift = load_u32(header.ptr, 12) % 32;
    if (bloom_words == 0 || !take_array(&table, bloom_words, 8, &hash->bloom) ||
        !take_array(&table, load_u32(header.ptr, 0), 4, &hash->buckets))
        return false;
    uint32_t last_start = 0;
    for (size_t at = 0; at < hash->buckets.len; at += 4)
        last_start = LARGER(last_start, load_u32(hash->buckets.ptr, at));
    if (last_start == 0)
        return true;
    uint32_t link = 0;
    for (uint32_t i = last_start - hash->first_symbol; elf_record(table, i, &link, 4); i++) {
        if (link & 1) {
            *symbol_count = hash->first_symbol + i + 1;
            return take_array(&table, (uint64_t)i + 1, 4, &hash->chains);
        }
    }
    return false;
}

static bool read_hash_table(Reader *reader)
{
    bool gnu = find_entry(reader, TAG_GNU_HASH);
    ElfTables *tables = reader->tables;
    Str table;
    if (!view_unsized_table(reader, gnu ? TAG_GNU_HASH : TAG_SYSV_HASH, LARGEST_HASH_TABLE,
                            "hash table", &table))
        return false;
    return table.len == 0 ||
           (gnu ? split_gnu_hash : split_sysv_hash)(table, &tables->hash, &tables->symbol_count) ||
           elf_damaged("hash table", reader->error);
}

static uint32_t symbols_in_use(Str relocations)
{
    uint32_t count = 0;
    ElfRelocation relocation;
    for (size_t i = 0; elf_record(relocations, i, &relocation, sizeof relocation); i++)
        count = LARGER(count, relocation.symbol + 1);
    return count;
}

static bool read_symbols(Reader *reader)
{
    ElfTables *tables = reader->tables;
    if (!read_hash_table(reader) ||
        !view_table(reader, TAG_RELOCATIONS, value_of(reader, TAG_RELOCATIONS_SIZE),
                    "relocation table", &tables->relocations) ||
        !view_table(reader, TAG_CALL_RELOCATIONS, value_of(reader, TAG_CALL_RELOCATIONS_SIZE),
                    "relocation table", &tables->call_relocations))
        return false;
    if (tables->symbol_count == 0) {
        uint32_t for_data = symbols_in_use(tables->relocations);
        uint32_t for_calls = symbols_in_use(tables->call_relocations);
        tables->symbol_count = LARGER(for_data, for_calls);
    }
    uint64_t count = tables->symbol_count;
    return view_table(reader, TAG_SYMBOLS, count * sizeof(ElfSymbol), "symbol table",
                      &tables->symbols) &&
           view_table(reader, TAG_SYMBOL_VERSIONS, count * 2, "version table",
                      &tables->symbol_versions);
}

static bool read_versions(Reader *reader, Elf *elf)
{
    Str needs;
    Str definitions;
    return view_unsized_table(reader, TAG_VERSION_NEEDS, LARGEST_VERSION_TABLE, "version table",
                              &needs) &&
           view_unsized_table(reader, TAG_VERSION_DEFINITIONS, LARGEST_VERSION_TABLE,
                              "version table", &definitions) &&
           elf_read_versions(reader->arena, needs, definitions, reader->tables, elf, reader->error);
}

bool elf_read_dynamic(Arena *arena, Blob *blob, ElfSegments loads, ElfSegment dynamic, Elf *elf,
                      Error *error)
{
    Reader reader = {arena, blob, loads, .tables = ARENA_NEW(arena, ElfTables), .error = error};
    if (!read_entries(&reader, dynamic) || !read_strings(&reader) || !read_names(&reader, elf) ||
        !read_symbols(&reader) || !read_versions(&reader, elf))
        return false;
    read_flags(&reader, elf);
    elf->tables = reader.tables->symbols.len ? reader.tables : NULL;
    return true;
}
