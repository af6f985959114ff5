/* data/package_traits.tsv: what a lock cannot show about a package. */
#pragma once

#include "base/platform.h"
#include "packaging/version.h"

/* data/README.md says what each means. In alphabetical order, as the table is sorted. */
typedef enum {
    TRAIT_COMPILES_KERNELS,
    TRAIT_CONDA_CUDA,
    TRAIT_CONDA_CUDNN,
    TRAIT_CONDA_NAME,
    TRAIT_CPU_BUILD,
    TRAIT_CUDA,
    TRAIT_CUDA_LIBRARY,
    TRAIT_CUDA_RUNTIME,
    TRAIT_FINDS_WHEELS,
    TRAIT_FRAMEWORK,
    TRAIT_HOLDS_BACK,
    TRAIT_JIT_LINKER,
    TRAIT_LAST_PYTHON,
    TRAIT_LIBRARY_BY_CUDA,
    TRAIT_LINUX_ONLY,
    TRAIT_LOOSE_TORCH,
    TRAIT_NEEDS_TORCH,
    TRAIT_NUMPY_1,
    TRAIT_OPENS,
    TRAIT_OPTIONAL_CODE,
    TRAIT_OTHER_BUILDS,
    TRAIT_OWN_ARCHS,
    TRAIT_PINS_TORCH,
    TRAIT_RUNS_NVCC,
    TRAIT_SAME_FILES,
    TRAIT_TORCH_DEPENDENCY,
    TRAIT_TORCH_EXTENSION,
    TRAIT_TORCH_FREE,
    TRAIT_TORCH_INDEX,
    TRAIT_UNREAD_CODE,
    TRAIT_UNTAGGED_ON_ARM,
    TRAIT_VENDOR,
    TRAIT_WHEELS,
} Trait;

typedef struct {
    const char *package;  /* A name, or a prefix and `*`. */
    const char *versions; /* Specifiers; NULL for all. */
    const char *value;
    Os os; /* Unknown for all. */
    Trait trait;
    bool firm;
} PackageTrait;

/* Sorted by trait, and then by the first letter of the package. */
extern const PackageTrait package_traits[];
extern const size_t package_trait_count;
/* For each trait, bit `letter % 32` is set for the first letter of each of its packages. */
extern const uint32_t trait_initials[];

/* Whether a table's range holds the release. NULL is the range of all, and an unknown release. */
bool table_covers_version(Arena *arena, const char *versions, const Version *version);

/* The row that gives this release the trait, or NULL. `version` may be NULL, and then
 * `arena` may. */
const PackageTrait *package_trait_find(Arena *arena, Trait trait, const char *name,
                                       const Version *version, Os os);

/* Whether every release has it, on every system. */
static inline bool package_has_trait(const char *name, Trait trait)
{
    return package_trait_find(NULL, trait, name, NULL, OS_UNKNOWN) != NULL;
}

/* Whether it is one of NVIDIA's wheels of CUDA itself, such as nvidia-cublas-cu12. */
static inline bool is_cuda_library(const char *name)
{
    return package_has_trait(name, TRAIT_CUDA_LIBRARY);
}

/* The words of a `library-by-cuda` row. */
typedef struct {
    Str prefix; /* The library's name up to "128". */
    bool needs_minor;
    Str variable; /* What overrides the choice. */
} LibraryByCuda;

bool package_chooses_by_cuda(Arena *arena, const char *name, const Version *version,
                             LibraryByCuda *choice);

/* The first row of the trait with this value, or NULL. */
const PackageTrait *package_trait_with_value(Trait trait, const char *value);
