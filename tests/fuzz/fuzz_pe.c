/* A DLL with all that is asked of one; and a name of Visual C++. */
#include "binary/binary.h"
#include "binary/cxx_names.h"
#include "binary/pe/pe.h"
#include "fuzz.h"

static void use_binary(Arena *arena, Blob *blob)
{
    Binary *binary = binary_read(arena, blob, "fuzz.dll");
    const char *name = NULL;
    VEC_EACH (library, binary->needed)
        touch(*library);
    for (uint32_t cursor = 0; binary_next_import(binary, &cursor, &name);)
        touch(symbol_demangle(arena, name));
    for (uint32_t cursor = 0; binary_next_export(binary, &cursor, &name);)
        binary_defines(binary, name);
    for (size_t i = 0; binary->pe && i < binary->pe->exports.count; i++) {
        touch(binary->pe->exports.items[i].forwarder);
        pe_exports_ordinal(binary->pe, (uint16_t)i);
    }
    binary_cuda_version(binary);
}

void fuzz(Arena *arena, Str input)
{
    use_binary(arena, blob_from_memory(arena, input));
    /* A member of a wheel is copied, window by window. */
    Blob *unmapped = blob_from_memory(arena, input);
    unmapped->sequential = true;
    use_binary(arena, unmapped);
    touch(symbol_demangle(arena, str_copy(arena, input)));
}
