/* The GPU code in an ELF or PE file. */
#pragma once

#include "formats/blob.h"
#include "gpu/device_code.h"

/* The containers (one for each compiled source file) that hold the same set of codes. */
typedef struct {
    DeviceCodes codes;  /* Sorted, machine code first. */
    Dotted ptx_version; /* The newest PTX ISA version among the codes; unknown without PTX. */
    size_t count;
} ContainerGroup;

typedef struct {
    DeviceCode code;
    size_t containers;
} DeviceCodeCount;

/* A file's CUDA fat binaries and ROCm offload bundles. */
typedef struct {
    size_t containers;      /* Those with code in them: the sum over the groups. */
    size_t zstd_containers; /* Those of them that an old driver cannot decompress. */
    VEC(ContainerGroup) groups;
    VEC(DeviceCodeCount) counts; /* Each code once, in the same order as in a group. */
    Dotted ptx_version;
    /* Code that no Arch names, such as "gfx11-generic". It may serve a GPU that `groups` do not. */
    Strings other_targets;
    bool relocatable;  /* It keeps -rdc code, which is counted only where no linked code is. */
    const char *fault; /* Why the rest could not be read; NULL if all was. */
} DeviceInventory;

/* Whether a GPU that no group serves is sure to find no code. */
static inline bool device_inventory_is_complete(const DeviceInventory *inventory)
{
    return !inventory->fault && inventory->other_targets.count == 0;
}

/* Takes one forward pass over a sequential blob. */
NEVER_NULL const DeviceInventory *device_inventory_read(Arena *arena, Blob *blob);

/* Fills in `counts` from `groups`. */
void device_inventory_count_codes(Arena *arena, Arena *scratch, DeviceInventory *inventory);
