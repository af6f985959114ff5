#include "binary/elf/elf_symbols.h"

#include "binary/elf/elf_layout.h"
#include "formats/bytes.h"

enum { SECTION_UNDEFINED = 0, SECTION_ABSOLUTE = 0xfff1 };
enum { BIND_LOCAL = 0, BIND_WEAK = 2 };
enum { TYPE_THREAD_LOCAL = 6 };
enum { VISIBILITY_MASK = 3, VISIBILITY_INTERNAL = 1, VISIBILITY_HIDDEN = 2 };
enum { JUMP_SLOT_X86_64 = 7, JUMP_SLOT_AARCH64 = 1026 };
/* Indexes 0 and 1 mean no version, and 2 is the oldest. */
enum { OLDEST_VERSION_INDEX = 2 };

static bool symbol_at(const ElfTables *tables, uint32_t index, ElfSymbol *symbol)
{
    return tables && elf_record(tables->symbols, index, symbol, sizeof *symbol);
}

static bool is_local(const ElfSymbol *symbol)
{
    int visibility = symbol->visibility & VISIBILITY_MASK;
    return symbol->binding_and_type >> 4 == BIND_LOCAL || visibility == VISIBILITY_INTERNAL ||
           visibility == VISIBILITY_HIDDEN;
}

static bool is_export(const ElfSymbol *symbol)
{
    bool has_value = symbol->value != 0 || symbol->section == SECTION_ABSOLUTE ||
                     (symbol->binding_and_type & 0xf) == TYPE_THREAD_LOCAL;
    return symbol->section != SECTION_UNDEFINED && has_value && !is_local(symbol);
}

static uint16_t version_word(const ElfTables *tables, uint32_t index)
{
    return tables->symbol_versions.len ? load_u16(tables->symbol_versions.ptr, (size_t)index * 2)
                                       : 0;
}

static ElfVersion version_of(const ElfTables *tables, uint32_t index)
{
    size_t version = version_word(tables, index) & VERSION_INDEX_MASK;
    return version < tables->versions.count ? tables->versions.items[version] : (ElfVersion){0};
}

bool elf_next_import(const Elf *elf, ElfImport *import)
{
    ElfSymbol symbol;
    while (symbol_at(elf->tables, ++import->index, &symbol)) {
        if (symbol.section != SECTION_UNDEFINED || is_local(&symbol))
            continue;
        import->name = elf_string(elf->tables, symbol.name);
        import->version = version_of(elf->tables, import->index).need;
        import->weak = symbol.binding_and_type >> 4 == BIND_WEAK;
        if (import->name)
            return true;
    }
    return false;
}

bool elf_next_export(const Elf *elf, uint32_t *cursor, const char **name)
{
    ElfSymbol symbol;
    while (symbol_at(elf->tables, ++*cursor, &symbol)) {
        *name = elf_string(elf->tables, symbol.name);
        if (*name && is_export(&symbol))
            return true;
    }
    return false;
}

SymbolKey symbol_key(const char *name, const char *version)
{
    const unsigned char *c = (const unsigned char *)name;
    const unsigned char *end = c + strlen(name);
    uint32_t hash = 5381;
    /* Four steps in one, so that they do not wait for each other: C++ names are long. */
    for (; end - c >= 4; c += 4)
        hash = hash * (33U * 33 * 33 * 33) + c[0] * (33U * 33 * 33) + c[1] * (33U * 33) +
               c[2] * 33U + c[3];
    for (; c < end; c++)
        hash = hash * 33 + *c;
    return (SymbolKey){name, version, hash};
}

static uint32_t sysv_hash(const char *name)
{
    uint32_t hash = 0;
    for (const char *c = name; *c; c++) {
        hash = (hash << 4) + (unsigned char)*c;
        hash = (hash ^ ((hash >> 24) & 0xf0)) & 0x0fffffff;
    }
    return hash;
}

/* A definition without a version meets a need for any. A need without one takes the oldest
 * version or the default one, which is the one that is not hidden. */
static bool matches(const ElfTables *tables, uint32_t index, const SymbolKey *key)
{
    ElfSymbol symbol;
    if (!symbol_at(tables, index, &symbol) || !is_export(&symbol) ||
        !string_equal(elf_string(tables, symbol.name), key->name))
        return false;
    uint16_t word = version_word(tables, index);
    bool hidden = word & VERSION_HIDDEN;
    if (!key->version)
        return !hidden || (word & VERSION_INDEX_MASK) <= OLDEST_VERSION_INDEX;
    const char *version = version_of(tables, index).name;
    return version ? string_equal(version, key->version) : !hidden;
}

static uint32_t bucket_of(const ElfHashTable *table, uint32_t hash)
{
    return load_u32(table->buckets.ptr, (size_t)(hash % (uint32_t)(table->buckets.len / 4)) * 4);
}

static bool gnu_lookup(const ElfTables *tables, const SymbolKey *key)
{
    const ElfHashTable *table = &tables->hash;
    size_t word_index = (key->hash / 64) & (table->bloom.len / 8 - 1);
    uint64_t word = load_u64(table->bloom.ptr, word_index * 8);
    if (!((word >> (key->hash % 64)) & (word >> ((key->hash >> table->bloom_shift) % 64)) & 1))
        return false;
    uint32_t index = bucket_of(table, key->hash);
    if (index == 0)
        return false;
    /* A link is its symbol's hash, with the lowest bit marking the end of the chain. */
    for (uint32_t link = 0; !(link & 1); index++) {
        if (!elf_record(table->chains, index - table->first_symbol, &link, sizeof link))
            return false;
        if ((link | 1) == (key->hash | 1) && matches(tables, index, key))
            return true;
    }
    return false;
}

static bool sysv_lookup(const ElfTables *tables, const SymbolKey *key)
{
    uint32_t index = bucket_of(&tables->hash, sysv_hash(key->name));
    /* The count ends a chain that loops. */
    for (uint32_t steps = 0; index != 0 && steps < tables->symbol_count; steps++) {
        if (matches(tables, index, key))
            return true;
        if (!elf_record(tables->hash.chains, index, &index, sizeof index))
            break;
    }
    return false;
}

bool elf_defines(const Elf *elf, const SymbolKey *key)
{
    const ElfTables *tables = elf->tables;
    if (!tables || tables->hash.buckets.len == 0)
        return false;
    return tables->hash.bloom.len ? gnu_lookup(tables, key) : sysv_lookup(tables, key);
}

static void note_bindings(const Elf *elf, Str relocations, bool may_wait, uint8_t *bindings)
{
    uint32_t jump_slot = elf->cpu == CPU_X86_64 ? JUMP_SLOT_X86_64 : JUMP_SLOT_AARCH64;
    ElfRelocation relocation;
    for (size_t i = 0; elf_record(relocations, i, &relocation, sizeof relocation); i++) {
        Binding binding =
            may_wait && relocation.type == jump_slot ? BINDING_LAZY : BINDING_IMMEDIATE;
        if (relocation.symbol < elf->tables->symbol_count && binding > bindings[relocation.symbol])
            bindings[relocation.symbol] = (uint8_t)binding;
    }
}

const uint8_t *elf_bindings(Arena *arena, const Elf *elf)
{
    if (!elf->tables)
        return NULL;
    uint8_t *bindings = ARENA_ARRAY(arena, uint8_t, elf->tables->symbol_count);
    note_bindings(elf, elf->tables->relocations, false, bindings);
    note_bindings(elf, elf->tables->call_relocations, !elf->bind_now, bindings);
    return bindings;
}
