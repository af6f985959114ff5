#include "gpu/driver_errors.h"

#include "os/system.h"

#include <inttypes.h>

const char *driver_library_name(DriverApi library)
{
    if (system_os() == OS_WINDOWS)
        return library == DRIVER_NVML ? "nvml.dll" : "nvcuda.dll";
    return library == DRIVER_NVML ? "libnvidia-ml.so.1" : "libcuda.so.1";
}

const char *driver_error_describe(Arena *arena, DriverApi library, uint64_t status)
{
    for (size_t i = 0; i < driver_error_count; i++) {
        if (driver_errors[i].library == library && driver_errors[i].status == status)
            return string_format(arena, "error %" PRIu64 ": %s", status, driver_errors[i].meaning);
    }
    return string_format(arena, "error %" PRIu64, status);
}
