/* Which of NVIDIA's wheels has a library, and whether a stack has that wheel. */
#pragma once

#include "base/dotted.h"
#include "gpu/library_names.h"
#include "packaging/version.h"

/* "nvidia-cublas-cu12" for libcublas.so.12. `cuda` is that of the library's user, and may be
 * unknown. NULL if no wheel is known. */
const char *cuda_wheel_of(Arena *arena, const char *library, Dotted cuda);

/* Whether that package has this very library. `version` may be NULL. */
bool cuda_wheel_has(const char *package, const Version *version, const char *library, Dotted cuda);
