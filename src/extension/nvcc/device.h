/* The cache of each arch's device code. */
#pragma once

#include "extension/nvcc/listing.h"

/* Thrust and CUB put the whole arch list into the name of a namespace, as "_SM_800_900", so adding
 * one arch changes the text that every other is compiled from. Code that makes no use of that name
 * is kept under a key that leaves it out. */
typedef struct {
    const char *exact;
    const char *for_any_list;
} DeviceKeys;

/* Needs the pass's input. */
bool nvcc_device_keys(const NvccListing *listing, const DevicePass *device, DeviceKeys *keys,
                      Error *error);

/* Writes the pass's outputs, if the cache has them under this key. */
bool nvcc_device_fetch(const NvccListing *listing, const DevicePass *device, const char *key);

/* Moves them into the cache. */
bool nvcc_device_keep(const NvccListing *listing, const DevicePass *device, DeviceKeys keys,
                      Error *error);

/* Code for any list still has Thrust's empty `seq` variable, under a name that then differs from
 * arch to arch. The host has no use for it, so this takes it out of what the stubs register. */
bool nvcc_device_join(const NvccListing *listing, Error *error);

/* Of the launch stubs in this file, whatever their order and the names of their temporaries; NULL
 * if it cannot be read. */
const char *nvcc_stubs_digest(Arena *arena, const char *path);
