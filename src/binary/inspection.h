/* What `inspect` shows of a library or a wheel. */
#pragma once

#include "binary/binary.h"

typedef struct {
    const Binary *binary;
    const DeviceInventory *inventory;
    StringAbi string_abi;
    Dotted cuda;
    Strings requires;  /* The newest needed version of each system library: "GLIBC_2.28". */
    const char *fault; /* Of the file, or else of its device code. */
    Strings delayed;   /* The DLLs that are loaded at the first call. */
    /* Only an ELF file has these. */
    const char *interpreter;
    const char *rpath;
    const char *runpath;
    bool executable_stack;
} InspectedBinary;

typedef struct {
    const char *path;
    bool is_wheel;
    VEC(InspectedBinary) binaries; /* One, unless it is a wheel. */
    Strings outside_needs;         /* The libraries that are needed and not among `binaries`. */
    Strings requires;              /* Of them all. */
} Inspection;

typedef VEC(Inspection) Inspections;

/* Fails if the file cannot be read at all. Damage to a part is left in that part's `fault`. */
bool inspection_read(Arena *arena, const char *path, Inspection *inspection, Error *error);
