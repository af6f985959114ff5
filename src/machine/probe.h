/* Looking at this machine without initializing CUDA in this process. */
#pragma once

#include "machine/machine.h"

#define PROBE_TIMEOUT_VARIABLE "TORCHREADY_PROBE_TIMEOUT"

typedef enum { SOURCE_NONE, SOURCE_NVML, SOURCE_CUDA, SOURCE_KFD, SOURCE_TEGRA } ProbeSource;
typedef enum { VERIFY_NOT_DONE, VERIFY_PASSED, VERIFY_FAILED } Verification;

/* A zeroed one is the usual. */
typedef struct {
    uint64_t time_limit_ms; /* For all the drivers' answers together; 0 for the variable's. */
    bool verify;            /* Also see that the CUDA driver starts and finds a GPU. */
    const char *root;       /* The folder that holds /sys, /proc, /dev and /etc; NULL for "/". */
} ProbeOptions;

typedef struct {
    Machine machine;
    ProbeSource source;
    Gpus hidden;
    Verification verification;
    Strings notes; /* What went wrong on the way, and what a user may not expect. */
} Probe;

/* A missing or broken driver is a result. It fails only if the helper cannot be run, or the
 * variable is invalid. */
bool probe_host(Arena *arena, ProbeOptions options, Probe *probe, Error *error);

/* This machine but for its driver and GPUs, which stay unknown. */
Machine probe_system(Arena *arena, const char *root);

/* Whether there is a visible GPU, and nothing has shown it to be unusable. */
bool probe_is_available(const Probe *probe);

/* "nvml" and so on. */
const char *probe_source_name(ProbeSource source);

/* Reads a time limit in seconds, such as "2.5". The error holds the cause alone. */
bool probe_parse_time_limit(Str seconds, uint64_t *milliseconds, Error *error);
