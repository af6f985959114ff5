/* The simulated libcuda.so.1: initialization, device queries and a context that holds nothing. */
#include "forkcheck/simulated/driver.h"

#include <dlfcn.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/compiler.h"
#include "machine/nvidia_api.h"

static _Atomic(pid_t) initializer;
static atomic_bool has_visible_gpu;
static _Thread_local void *current_context;

static bool uuid_selects_gpu(const char *list)
{
    size_t length = strcspn(list, ",");
    return strncmp(list, GPU_UUID, length) == 0;
}

/* The GPU must come first, and an index that is named twice hides everything. */
static bool indices_select_gpu(const char *list)
{
    bool selected = false;
    for (const char *entry = list; entry; entry = strchr(entry, ',')) {
        char *end;
        entry += selected;
        long index = strtol(entry, &end, 10);
        if (end == entry || index < 0 || (index > 0 && !selected))
            break;
        if (index == 0 && selected)
            return false;
        selected = true;
    }
    return selected;
}

static bool gpu_is_visible(void)
{
    const char *list = getenv("CUDA_VISIBLE_DEVICES");
    if (!list)
        return true;
    return strncmp(list, "GPU-", 4) == 0 ? uuid_selects_gpu(list) : indices_select_gpu(list);
}

int cuInit(unsigned flags)
{
    if (flags)
        return CUDA_INVALID_VALUE;
    if (!initializer) {
        has_visible_gpu = gpu_is_visible();
        initializer = getpid();
    }
    if (initializer != getpid())
        return CUDA_NOT_INITIALIZED;
    return has_visible_gpu ? CUDA_OK : CUDA_NO_DEVICE;
}

int driver_check(int device)
{
    if (initializer != getpid() || !has_visible_gpu)
        return CUDA_NOT_INITIALIZED;
    return device == 0 ? CUDA_OK : CUDA_INVALID_DEVICE;
}

/* Copies `size` bytes to `result`, if this process may ask about `device`. */
static int answer(int device, void *result, const void *value, size_t size)
{
    int status = driver_check(device);
    if (status != CUDA_OK || !result)
        return status != CUDA_OK ? status : CUDA_INVALID_VALUE;
    memcpy(result, value, size);
    return CUDA_OK;
}

#define ANSWER(device, result, value) \
    answer(device, (void *)(result), (const void *)&(__typeof__(*(result))){value}, \
           sizeof *(result))

EXPORT int cuDriverGetVersion(int *version)
{
    if (!version)
        return CUDA_INVALID_VALUE;
    *version = DRIVER_CUDA_VERSION;
    return CUDA_OK;
}

int cuDeviceGetCount(int *count)
{
    return ANSWER(0, count, 1);
}

EXPORT int cuDeviceGet(int *device, int ordinal)
{
    return ANSWER(ordinal, device, ordinal);
}

int cuDeviceGetName(char *name, int size, int device)
{
    int status = size > 0 ? ANSWER(device, name, '\0') : CUDA_INVALID_VALUE;
    if (status == CUDA_OK)
        snprintf(name, (size_t)size, "%s", torchready_simulated_gpu.name);
    return status;
}

EXPORT int cuDeviceGetUuid(char *uuid, int device)
{
    return answer(device, uuid, GPU_UUID_BYTES, GPU_UUID_SIZE);
}

EXPORT int cuDeviceGetUuid_v2(char *uuid, int device)
{
    return cuDeviceGetUuid(uuid, device);
}

EXPORT int cuDeviceTotalMem_v2(size_t *bytes, int device)
{
    return ANSWER(device, bytes, GPU_MEMORY);
}

static int attribute_value(int attribute)
{
    enum { MAX_BLOCK_THREADS = 1, WARP_SIZE = 10, MULTIPROCESSORS = 16 };
    switch (attribute) {
    case MAX_BLOCK_THREADS:
        return 1024;
    case WARP_SIZE:
        return 32;
    case MULTIPROCESSORS:
        return GPU_MULTIPROCESSORS;
    case CUDA_ATTRIBUTE_MAJOR:
        return torchready_simulated_gpu.major;
    case CUDA_ATTRIBUTE_MINOR:
        return torchready_simulated_gpu.minor;
    default:
        return 0;
    }
}

int cuDeviceGetAttribute(int *value, int attribute, int device)
{
    return ANSWER(device, value, attribute_value(attribute));
}

EXPORT int cuDeviceComputeCapability(int *major, int *minor, int device)
{
    int status = ANSWER(device, major, torchready_simulated_gpu.major);
    return status == CUDA_OK ? ANSWER(device, minor, torchready_simulated_gpu.minor) : status;
}

EXPORT int cuDevicePrimaryCtxRetain(void **context, int device)
{
    return ANSWER(device, context, &torchready_simulated_gpu);
}

EXPORT int cuDevicePrimaryCtxGetState(int device, unsigned *flags, int *active)
{
    int status = ANSWER(device, flags, 0);
    return status == CUDA_OK ? ANSWER(device, active, current_context != NULL) : status;
}

EXPORT int cuDevicePrimaryCtxRelease_v2(int device)
{
    return driver_check(device);
}

EXPORT int cuCtxSetCurrent(void *context)
{
    current_context = context;
    return driver_check(0);
}

EXPORT int cuCtxGetCurrent(void **context)
{
    return ANSWER(0, context, current_context);
}

EXPORT int cuCtxCreate_v2(void **context, unsigned flags, int device)
{
    (void)flags;
    int status = cuDevicePrimaryCtxRetain(context, device);
    return status == CUDA_OK ? cuCtxSetCurrent(*context) : status;
}

EXPORT int cuCtxCreate_v4(void **context, const void *parameters, unsigned flags, int device)
{
    (void)parameters;
    return cuCtxCreate_v2(context, flags, device);
}

EXPORT int cuCtxDestroy_v2(void *context)
{
    return cuCtxSetCurrent(context == current_context ? NULL : current_context);
}

EXPORT int cuCtxSynchronize(void)
{
    return driver_check(0);
}

static const struct {
    int status;
    const char *name;
    const char *description;
} statuses[] = {
    {CUDA_OK, "CUDA_SUCCESS", "no error"},
    {CUDA_INVALID_VALUE, "CUDA_ERROR_INVALID_VALUE", "invalid argument"},
    {CUDA_NOT_INITIALIZED, "CUDA_ERROR_NOT_INITIALIZED", "initialization error"},
    {CUDA_NO_DEVICE, "CUDA_ERROR_NO_DEVICE", "the simulated GPU is hidden"},
    {CUDA_INVALID_DEVICE, "CUDA_ERROR_INVALID_DEVICE", "the simulated driver has one GPU"},
    {CUDA_NOT_FOUND, "CUDA_ERROR_NOT_FOUND", "the simulated driver has no such function"},
    {CUDA_NOT_SUPPORTED, "CUDA_ERROR_NOT_SUPPORTED", "the simulated driver cannot do this"},
};

static int explain(int status, const char **text, bool by_name)
{
    for (size_t i = 0; text && i < COUNT_OF(statuses); i++) {
        if (statuses[i].status == status) {
            *text = by_name ? statuses[i].name : statuses[i].description;
            return CUDA_OK;
        }
    }
    return CUDA_INVALID_VALUE;
}

EXPORT int cuGetErrorName(int status, const char **name)
{
    return explain(status, name, true);
}

EXPORT int cuGetErrorString(int status, const char **description)
{
    return explain(status, description, false);
}

/* Callers leave the suffix off a name, and mean the form that their version of CUDA has. */
static void *find_function(const char *name, int version)
{
    bool first_form = strcmp(name, "cuGetProcAddress") == 0 && version < 12000;
    bool fourth_form = strcmp(name, "cuCtxCreate") == 0 && version >= 12050;
    char suffixed[128];
    snprintf(suffixed, sizeof suffixed, "%s_v%d", name, fourth_form ? 4 : 2);
    void *self = dlopen(DRIVER_FILE, RTLD_LAZY | RTLD_NOLOAD);
    if (!self)
        return NULL;
    void *function = first_form ? NULL : dlsym(self, suffixed);
    if (!function)
        function = dlsym(self, name);
    dlclose(self);
    return function;
}

EXPORT int cuGetProcAddress_v2(const char *name, void **function, int version, uint64_t flags,
                               int *not_found)
{
    (void)flags;
    if (!name || !function)
        return CUDA_INVALID_VALUE;
    *function = strncmp(name, "cu", 2) == 0 ? find_function(name, version) : NULL;
    if (not_found)
        *not_found = !*function;
    return CUDA_OK;
}

EXPORT int cuGetProcAddress(const char *name, void **function, int version, uint64_t flags)
{
    int status = cuGetProcAddress_v2(name, function, version, flags, NULL);
    return status == CUDA_OK && !*function ? CUDA_NOT_FOUND : status;
}
