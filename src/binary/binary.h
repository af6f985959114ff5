/* The facts of one library or executable: what it needs, provides and holds as device code. */
#pragma once

#include "base/platform.h"
#include "binary/device/device_inventory.h"
#include "formats/blob.h"

typedef enum { BINARY_OTHER, BINARY_EXECUTABLE, BINARY_SHARED, BINARY_OBJECT } BinaryKind;

/* "shared library" and so on; NULL for BINARY_OTHER. */
const char *binary_kind_name(BinaryKind kind);

typedef struct Elf Elf;
typedef struct Pe Pe;

typedef struct {
    const char *path; /* To open it on this machine; for a member of a wheel, its name there. */
    uint64_t size;
    FileIdentity identity; /* Zero for a member of a wheel. */
    bool has_magic;        /* It starts as a binary does, so a fault is damage. */
    const char *fault;     /* Why it cannot be read, without the path. The rest is then empty. */
    ErrorKind fault_kind;
    Cpu cpu;             /* CPU_UNKNOWN for any other, of which only `machine` is read. */
    const char *machine; /* "x86_64", "i386", "ppc64le" and so on. */
    BinaryKind kind;
    const char *name; /* The one by which others need it, if it states one. */
    Strings needed;
    const char *search_path; /* The folders in which it asks for those to be looked for, or NULL. */
    const Elf *elf;          /* The format's own facts, for its loader's model. Never NULL. */
    const Pe *pe;            /* NULL unless it is for Windows; `elf` is then empty. */
    const DeviceInventory *inventory; /* Use binary_device_code(). */
    Arena *arena;
} Binary;

typedef VEC(Binary *) Binaries;

/* Any trouble, a missing file too, is left in `fault`. The file stays mapped, not open. */
NEVER_NULL Binary *binary_open(Arena *arena, const char *path);

/* The same for a member of a wheel. The blob is not needed afterwards. */
NEVER_NULL Binary *binary_read(Arena *arena, Blob *blob, const char *name);

NEVER_NULL Binary *binary_unreadable(Arena *arena, const char *path, const Error *cause);

/* Whether the file is named like a shared library: "_C.so", "libfoo.so.1.2" or "c10.dll". */
bool is_library_name(const char *path);

/* Read on the first call: some milliseconds for the largest libraries, so skip those not judged. */
NEVER_NULL const DeviceInventory *binary_device_code(Binary *binary);

/* Each yields the name of a symbol in turn, starting from a `cursor` of 0. */
bool binary_next_import(const Binary *binary, uint32_t *cursor, const char **name);
bool binary_next_export(const Binary *binary, uint32_t *cursor, const char **name);

bool binary_defines(const Binary *binary, const char *symbol);

/* By the names of its imports and exports. */
StringAbi binary_string_abi(const Binary *binary);

/* The CUDA release that built it: "12.8" where the bytes tell, else the major alone, or unknown. */
Dotted binary_cuda_version(Binary *binary);

/* The major of the libcudart that it needs; unknown if it needs none. */
Dotted binary_cuda_runtime(const Binary *binary);

/* The highest needed version with this prefix: "GLIBC_" gives 2.28. Unknown if there is none. */
Dotted binary_needed_version(const Binary *binary, const char *prefix);
