/* The simulated libnvidia-ml.so.1: the questions that libraries ask instead of initializing CUDA.
 * Like the real one, it ignores CUDA_VISIBLE_DEVICES and works on both sides of a fork. */
#include <string.h>

#include "forkcheck/simulated/gpu.h"
#include "machine/nvidia_api.h"

enum {
    NVML_OK = 0,
    NVML_INVALID_ARGUMENT = 2,
    NVML_NOT_FOUND = 6,
    NVML_INSUFFICIENT_SIZE = 7,
};

#define DEVICE ((void *)&torchready_simulated_gpu)
#define ALIAS(name, target) EXPORT __typeof__(target) name __attribute__((alias(#target)))

static int answer(const void *device, void *result, const void *value, size_t size)
{
    if (device != DEVICE || !result)
        return NVML_INVALID_ARGUMENT;
    memcpy(result, value, size);
    return NVML_OK;
}

#define ANSWER(device, result, ...) \
    answer(device, (void *)(result), (const void *)&(__typeof__(*(result))){__VA_ARGS__}, \
           sizeof *(result))

static int answer_text(const void *device, char *buffer, unsigned size, const char *text)
{
    return strlen(text) < size ? answer(device, buffer, text, strlen(text) + 1)
                               : NVML_INSUFFICIENT_SIZE;
}

EXPORT int nvmlInit_v2(void)
{
    return NVML_OK;
}
ALIAS(nvmlInit, nvmlInit_v2);
ALIAS(nvmlInitWithFlags, nvmlInit_v2);
ALIAS(nvmlShutdown, nvmlInit_v2);

EXPORT const char *nvmlErrorString(int status)
{
    return status == NVML_OK ? "Success" : "The simulated driver cannot answer this";
}

EXPORT int nvmlSystemGetDriverVersion(char *version, unsigned size)
{
    return answer_text(DEVICE, version, size, DRIVER_VERSION);
}

EXPORT int nvmlSystemGetCudaDriverVersion_v2(int *version)
{
    return ANSWER(DEVICE, version, DRIVER_CUDA_VERSION);
}
ALIAS(nvmlSystemGetCudaDriverVersion, nvmlSystemGetCudaDriverVersion_v2);

EXPORT int nvmlDeviceGetCount_v2(unsigned *count)
{
    return ANSWER(DEVICE, count, 1);
}
ALIAS(nvmlDeviceGetCount, nvmlDeviceGetCount_v2);

EXPORT int nvmlDeviceGetHandleByIndex_v2(unsigned index, void **device)
{
    return index == 0 ? ANSWER(DEVICE, device, DEVICE) : NVML_INVALID_ARGUMENT;
}
ALIAS(nvmlDeviceGetHandleByIndex, nvmlDeviceGetHandleByIndex_v2);

EXPORT int nvmlDeviceGetHandleByUUID(const char *uuid, void **device)
{
    return uuid && strcmp(uuid, GPU_UUID) == 0 ? ANSWER(DEVICE, device, DEVICE) : NVML_NOT_FOUND;
}

EXPORT int nvmlDeviceGetIndex(const void *device, unsigned *index)
{
    return ANSWER(device, index, 0);
}

EXPORT int nvmlDeviceGetName(const void *device, char *name, unsigned size)
{
    return answer_text(device, name, size, torchready_simulated_gpu.name);
}

EXPORT int nvmlDeviceGetUUID(const void *device, char *uuid, unsigned size)
{
    return answer_text(device, uuid, size, GPU_UUID);
}

EXPORT int nvmlDeviceGetCudaComputeCapability(const void *device, int *major, int *minor)
{
    int status = ANSWER(device, major, torchready_simulated_gpu.major);
    return status == NVML_OK ? ANSWER(device, minor, torchready_simulated_gpu.minor) : status;
}

EXPORT int nvmlDeviceGetMemoryInfo(const void *device, NvmlMemory *memory)
{
    return ANSWER(device, memory, .total = GPU_MEMORY, .free = GPU_MEMORY);
}

EXPORT int nvmlDeviceGetPciInfo_v3(const void *device, NvmlPci *pci)
{
    return ANSWER(device, pci, .bus = 1, .bus_id = GPU_BUS_ID);
}

EXPORT int nvmlDeviceGetMigMode(void)
{
    return NVML_STATUS_NOT_SUPPORTED;
}
ALIAS(nvmlDeviceGetMaxMigDeviceCount, nvmlDeviceGetMigMode);
ALIAS(nvmlDeviceGetMigDeviceHandleByIndex, nvmlDeviceGetMigMode);
