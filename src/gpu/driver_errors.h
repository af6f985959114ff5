/* data/driver_errors.tsv: what the statuses of NVIDIA's driver libraries mean. */
#pragma once

#include "base/text.h"

typedef enum { DRIVER_NVML, DRIVER_CUDA } DriverApi;

typedef struct {
    DriverApi library;
    uint64_t status;
    const char *meaning;
} DriverError;

extern const DriverError driver_errors[];
extern const size_t driver_error_count;

/* "libnvidia-ml.so.1" or "libcuda.so.1"; on Windows, "nvml.dll" or "nvcuda.dll". */
const char *driver_library_name(DriverApi library);

/* "error 9: the NVIDIA kernel driver is not loaded". */
const char *driver_error_describe(Arena *arena, DriverApi library, uint64_t status);
