/* data/libraries.tsv: shared libraries whose name alone says where they come from. */
#pragma once

#include "base/dotted.h"
#include "base/platform.h"

typedef enum {
    LIBRARY_OTHER,
    LIBRARY_TORCH,
    LIBRARY_TOOLKIT, /* CUDA's, such as cuBLAS. */
    LIBRARY_VENDOR,  /* NVIDIA's and AMD's others. */
    LIBRARY_DRIVER,
    LIBRARY_RUNTIME,         /* glibc's and GCC's; Windows's own, and Python's DLL. */
    LIBRARY_REDISTRIBUTABLE, /* Of Visual C++, which people install. */
    LIBRARY_OPENMP,          /* A runtime for Windows that refuses to run beside another. */
} LibraryKind;

/* What comes of a copy of an older minor release than its user was built for. */
typedef enum { OLDER_WORKS, OLDER_WARNS, OLDER_FAILS } OlderCopy;

typedef struct {
    const char *stem; /* A final `*` stands for any ending. */
    LibraryKind kind;
    const char *wheel;      /* Without a suffix such as "-cu12"; may be NULL. */
    bool always_has_suffix; /* The others lost it with CUDA 13. */
    bool comes_with_torch;  /* Every CUDA build of torch brings it. */
    OlderCopy if_older;
    const char *apt; /* Debian's and Ubuntu's package; may be NULL. */
} LibraryName;

/* Sorted by the fourth letter, since nearly all start with "lib". */
extern const LibraryName library_names[];
extern const size_t library_name_count;

/* data/windows_libraries.tsv. The names are in lower case, and without ".dll". */
extern const LibraryName dll_names[];
extern const size_t dll_name_count;

/* Whether it ends in ".dll" or ".pyd", in any letter case. */
bool is_dll_name(const char *path);

/* What its loader compares: a DLL's name in lower case, and any other as it is. */
Str library_key(Arena *arena, const char *file_name);

/* The 12 of libcublas.so.12 and of cublas64_12.dll; 0 if it has none. */
uint64_t library_major(const char *file_name);

/* The reverse, for a stem such as "libcublas". With a `major` of 0, the name has none. */
const char *library_file_name(Arena *arena, Str stem, unsigned major, Os os);

/* "libcudart" for "libcudart.so.13" and for a wheel's own "libcudart-9335f6a2.so.12". */
Str library_stem(const char *file_name);

/* The 580.95.05 of libcuda.so.580.95.05; unknown for a name with its major alone. */
Dotted library_file_version(const char *file_name);

/* cublas64_12.dll has the row of libcublas. Of kind LIBRARY_OTHER if the table lacks it. */
NEVER_NULL const LibraryName *library_name_find(const char *file_name);

static inline LibraryKind library_kind(const char *file_name)
{
    return library_name_find(file_name)->kind;
}

/* Whether the normalised `package` is the wheel of this library, for any CUDA major. */
bool library_comes_in(const LibraryName *library, const char *package);
