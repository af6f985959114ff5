/* What Windows's loader reads of a DLL or a program. Only 64-bit files are read in full. */
#pragma once

#include "base/platform.h"
#include "formats/blob.h"

enum { PE_MOST_SECTIONS = 96, PE_MOST_LIBRARIES = 4096, PE_MOST_SYMBOLS = 1000000 };

typedef struct {
    const char *name; /* NULL for an import by ordinal. */
    uint16_t ordinal;
} PeSymbol;

typedef struct {
    const char *library;
    bool is_delayed; /* It is loaded at the first call, and not with the file. */
    VEC(PeSymbol) symbols;
} PeImport;

typedef struct {
    const char *name;
    const char *forwarder; /* "OTHER.name" if another DLL has it; else NULL. */
} PeExport;

typedef struct {
    char name[9];
    uint32_t address;
    uint32_t offset;
    uint32_t size; /* Of its bytes in the file. */
} PeSection;

typedef VEC(PeSection) PeSections;

typedef struct Pe {
    Cpu cpu;             /* CPU_UNKNOWN for any other, of which only `machine` is read. */
    const char *machine; /* "x86_64", "i386" and so on. */
    bool is_dll;
    VEC(PeImport) imports;
    VEC(PeExport) exports; /* Those with names, which a linker sorts. */
    uint32_t first_ordinal;
    Str addresses; /* Of the exports, by ordinal. */
} Pe;

bool pe_has_magic(Str start);

bool pe_read(Arena *arena, Blob *blob, Pe *pe, Error *error);

/* False for any other kind of file. */
bool pe_read_sections(Arena *arena, Blob *blob, PeSections *sections);

/* By a binary search, as the loader's is. NULL if there is none. */
const PeExport *pe_find_export(const Pe *pe, const char *name);

bool pe_exports_ordinal(const Pe *pe, uint16_t ordinal);
