/* CUDA fat binaries. Only the headers are read, and they are never compressed. */
#pragma once

#include "formats/blob.h"

#define FATBIN_MAGIC 0xBA55ED50u

/* A cubin or a piece of PTX. */
typedef struct {
    bool ptx;
    uint16_t arch; /* 90 for sm_90. */
    char suffix;   /* 'a', 'f' or 0. */
    uint16_t ptx_major;
    uint16_t ptx_minor;
} FatbinEntry;

typedef struct {
    uint64_t size;
    VEC(FatbinEntry) entries;
    bool zstd;      /* Some entry is compressed with it. */
    size_t skipped; /* Entries of other kinds, such as code for link-time optimization. */
} Fatbin;

/* Reads the container at `offset`, which must lie before `end`. */
bool fatbin_read(Arena *arena, Blob *blob, uint64_t offset, uint64_t end, Fatbin *fatbin,
                 Error *error);
