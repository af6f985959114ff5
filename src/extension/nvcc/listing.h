/* The steps of one nvcc command, as `nvcc --dryrun` lists them. */
#pragma once

#include "extension/compile/task.h"

enum { OUTPUT_PTX, OUTPUT_STUBS };

/* The device code of one virtual architecture. */
typedef struct {
    const char *name;      /* "compute_80" */
    Strings compile;       /* cicc: from the preprocessed source to PTX and the launch stubs. */
    VEC(Strings) assemble; /* ptxas: from that PTX to each cubin. */
    const char *input;
    Strings outputs; /* The PTX, the stubs, then the cubins. */
} DevicePass;

typedef struct {
    CompileTask *task;
    Strings environment;
    VEC(Strings) preprocess;
    Strings translate; /* cudafe++: from the source to plain C++ for the host. */
    const char *host_input;
    VEC(DevicePass) devices;
    Strings bundle; /* fatbinary */
    Strings host;
    const char *module_id;
    const char *list_name; /* __CUDA_ARCH_LIST__, as Thrust puts it in a name: "_SM_800_900" */
} NvccListing;

/* False if there is anything in the listing that is not understood. */
bool nvcc_listing_read(CompileTask *task, NvccListing *listing);

/* Adds the job of one of its commands. */
NEVER_NULL Job *nvcc_add_job(const NvccListing *listing, Jobs *jobs, const char *title,
                             Strings command);
