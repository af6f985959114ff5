/* data/libraries.tsv: shared libraries whose name alone says where they come from. */
#pragma once

#include "base/dotted.h"

typedef enum {
    LIBRARY_OTHER,
    LIBRARY_TORCH,
    LIBRARY_TOOLKIT, /* CUDA's, such as cuBLAS. */
    LIBRARY_VENDOR,  /* NVIDIA's and AMD's others. */
    LIBRARY_DRIVER,
    LIBRARY_RUNTIME, /* glibc's and GCC's. */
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

/* "libcudart" for "libcudart.so.13" and for a wheel's own "libcudart-9335f6a2.so.12". */
Str library_stem(const char *file_name);

/* The 580.95.05 of libcuda.so.580.95.05; unknown for a name with its major alone. */
Dotted library_file_version(const char *file_name);

/* Of kind LIBRARY_OTHER if the table lacks it. */
NEVER_NULL const LibraryName *library_name_find(const char *file_name);

static inline LibraryKind library_kind(const char *file_name)
{
    return library_name_find(file_name)->kind;
}

/* Whether the normalised `package` is the wheel of this library, for any CUDA major. */
bool library_comes_in(const LibraryName *library, const char *package);
