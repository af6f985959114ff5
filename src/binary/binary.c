#include "binary/binary.h"

#include "binary/cxx_names.h"
#include "binary/elf/elf_symbols.h"
#include "binary/pe/pe.h"
#include "gpu/library_names.h"
#include "gpu/toolkits.h"
#include "os/path.h"

const char *binary_kind_name(BinaryKind kind)
{
    static const char *const names[] = {
        [BINARY_EXECUTABLE] = "executable",
        [BINARY_SHARED] = "shared library",
        [BINARY_OBJECT] = "object file",
    };
    return names[kind];
}

static Binary *new_binary(Arena *arena, const char *path)
{
    static const Elf empty = {0};
    Binary *binary = ARENA_NEW(arena, Binary);
    binary->arena = arena;
    binary->path = path;
    binary->elf = &empty;
    return binary;
}

Binary *binary_unreadable(Arena *arena, const char *path, const Error *cause)
{
    Binary *binary = new_binary(arena, path);
    binary->fault = str_copy(arena, str_from(cause->message));
    binary->fault_kind = cause->kind;
    return binary;
}

static void read_pe(Binary *binary, Blob *blob)
{
    Pe *pe = ARENA_NEW(binary->arena, Pe);
    Error error;
    if (!pe_read(binary->arena, blob, pe, &error)) {
        binary->fault = str_copy(binary->arena, str_from(error.message));
        return;
    }
    binary->pe = pe;
    binary->cpu = pe->cpu;
    binary->machine = pe->machine;
    binary->kind = pe->is_dll ? BINARY_SHARED : BINARY_EXECUTABLE;
    VEC_EACH (import, pe->imports) {
        if (!import->is_delayed)
            VEC_PUSH(binary->arena, &binary->needed, import->library);
    }
}

static void read_elf(Binary *binary, Blob *blob)
{
    static const BinaryKind kinds[] = {[ELF_EXECUTABLE] = BINARY_EXECUTABLE,
                                       [ELF_SHARED] = BINARY_SHARED,
                                       [ELF_OBJECT] = BINARY_OBJECT};
    Elf *elf = ARENA_NEW(binary->arena, Elf);
    Error error;
    if (!elf_read(binary->arena, blob, elf, &error)) {
        binary->fault = str_copy(binary->arena, str_from(error.message));
        return;
    }
    binary->elf = elf;
    binary->cpu = elf->cpu;
    binary->machine = elf->machine;
    binary->kind = kinds[elf->kind];
    binary->name = elf->soname;
    binary->needed = elf->needed;
    binary->search_path = elf->runpath ? elf->runpath : elf->rpath;
}

static void read_format(Binary *binary, Blob *blob)
{
    char magic[4] = {0};
    blob_read(blob, 0, magic, SMALLER(blob->size, sizeof magic), NULL);
    Str start = {magic, sizeof magic};
    binary->size = blob->size;
    binary->has_magic = elf_has_magic(start) || pe_has_magic(start);
    if (!binary->has_magic && is_dll_name(binary->path))
        binary->fault = "not a PE file";
    else
        (pe_has_magic(start) ? read_pe : read_elf)(binary, blob);
}

Binary *binary_open(Arena *arena, const char *path)
{
    OpenFile *file = NULL;
    const char *mapping = NULL;
    Error error;
    if (!open_file(arena, path, &file, &error))
        return binary_unreadable(arena, path, &error);
    bool mapped = open_file_map(arena, file, &mapping, &error);
    open_file_close(file);
    if (!mapped)
        return binary_unreadable(arena, path, &error);
    Binary *binary = new_binary(arena, path);
    binary->identity = file->identity;
    read_format(binary, blob_from_memory(arena, (Str){mapping, file->size}));
    return binary;
}

Binary *binary_read(Arena *arena, Blob *blob, const char *name)
{
    Binary *binary = new_binary(arena, name);
    /* First, since its pass over a compressed member makes every later read cheap. */
    const DeviceInventory *inventory = device_inventory_read(arena, blob);
    read_format(binary, blob);
    bool understood = binary->cpu != CPU_UNKNOWN;
    binary->inventory = understood ? inventory : ARENA_NEW(arena, DeviceInventory);
    return binary;
}

bool is_library_name(const char *path)
{
    Str name = str_from(path_name(path));
    size_t at = str_find(name, STR(".so."));
    if (at == STR_NOT_FOUND)
        return str_ends_with(name, ".so") || is_dll_name(path);
    /* "libfoo.so.1.2", but not "libfoo.so.1-gdb.py". */
    for (size_t i = at + 4; i < name.len; i++)
        if (!is_digit(name.ptr[i]) && name.ptr[i] != '.')
            return false;
    return true;
}

static const DeviceInventory *read_device_code(const Binary *binary)
{
    DeviceInventory *none = ARENA_NEW(binary->arena, DeviceInventory);
    if (binary->cpu == CPU_UNKNOWN)
        return none;
    OpenFile *file = NULL;
    Error error;
    if (!open_file(binary->arena, binary->path, &file, &error)) {
        none->fault = str_copy(binary->arena, str_from(error.message));
        return none;
    }
    const DeviceInventory *inventory =
        device_inventory_read(binary->arena, blob_from_file(binary->arena, file));
    open_file_close(file);
    return inventory;
}

const DeviceInventory *binary_device_code(Binary *binary)
{
    if (!binary->inventory)
        binary->inventory = read_device_code(binary);
    return binary->inventory;
}

/* The cursor holds the library's number above the symbol's. */
static bool next_pe_import(const Pe *pe, uint32_t *cursor, const char **name)
{
    enum { SYMBOL_BITS = 20, LAST_SYMBOL = (1 << SYMBOL_BITS) - 1 };
    for (*name = NULL; !*name; ++*cursor) {
        size_t library = *cursor >> SYMBOL_BITS;
        size_t symbol = *cursor & LAST_SYMBOL;
        if (library >= SMALLER(pe->imports.count, PE_MOST_LIBRARIES - 1))
            return false;
        if (symbol < pe->imports.items[library].symbols.count)
            *name = pe->imports.items[library].symbols.items[symbol].name;
        else
            *cursor |= LAST_SYMBOL;
    }
    return true;
}

bool binary_next_import(const Binary *binary, uint32_t *cursor, const char **name)
{
    if (binary->pe)
        return next_pe_import(binary->pe, cursor, name);
    ElfImport import = {.index = *cursor};
    bool found = elf_next_import(binary->elf, &import);
    while (found && import.weak)
        found = elf_next_import(binary->elf, &import);
    *cursor = import.index;
    *name = import.name;
    return found;
}

bool binary_next_export(const Binary *binary, uint32_t *cursor, const char **name)
{
    if (!binary->pe)
        return elf_next_export(binary->elf, cursor, name);
    *name =
        *cursor < binary->pe->exports.count ? binary->pe->exports.items[(*cursor)++].name : NULL;
    return *name != NULL;
}

bool binary_defines(const Binary *binary, const char *symbol)
{
    SymbolKey key = symbol_key(symbol, NULL);
    return binary->pe ? pe_find_export(binary->pe, symbol) != NULL : elf_defines(binary->elf, &key);
}

/* A majority decides, since a static libstdc++ brings in a few names of either kind. */
StringAbi binary_string_abi(const Binary *binary)
{
    size_t votes[STRING_ABI_CXX11 + 1] = {0};
    const char *name = NULL;
    for (uint32_t cursor = 0; binary_next_import(binary, &cursor, &name);)
        votes[symbol_string_abi(name)]++;
    /* A libstdc++ that is linked in, as manylinux does with part of it, has both ABIs. */
    for (uint32_t cursor = 0; binary_next_export(binary, &cursor, &name);) {
        if (symbol_is_third_party_cxx(name))
            votes[symbol_string_abi(name)]++;
    }
    if (votes[STRING_ABI_OLD] == votes[STRING_ABI_CXX11])
        return STRING_ABI_UNKNOWN;
    return votes[STRING_ABI_OLD] > votes[STRING_ABI_CXX11] ? STRING_ABI_OLD : STRING_ABI_CXX11;
}

Dotted binary_cuda_runtime(const Binary *binary)
{
    /* On Windows the runtime is mostly linked in, and cuBLAS has its major. */
    VEC_EACH (needed, binary->needed) {
        Str name = str_from(*needed);
        uint64_t major = str_starts_with(name, "libcudart") || str_starts_with(name, "cudart64_") ||
                                 str_starts_with(name, "cublas64_")
                             ? library_major(*needed)
                             : 0;
        if (major)
            return (Dotted){.part = {(uint16_t)major}, .count = 1};
    }
    return (Dotted){0};
}

Dotted binary_cuda_version(Binary *binary)
{
    Dotted major = binary_cuda_runtime(binary);
    Dotted by_ptx = cuda_of_ptx_version(binary_device_code(binary)->ptx_version);
    return dotted_known(by_ptx) && dotted_compare(by_ptx, major) == 0 ? by_ptx : major;
}

Dotted binary_needed_version(const Binary *binary, const char *prefix)
{
    Dotted highest = {0};
    VEC_EACH (need, binary->elf->version_needs) {
        Str name = str_from(need->version);
        Dotted version;
        if (!need->weak && str_take_prefix(&name, prefix) && dotted_parse(name, &version))
            highest = dotted_newer(highest, version);
    }
    return highest;
}
