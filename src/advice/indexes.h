/* The addresses and names of PyTorch's indexes. */
#pragma once

#include "gpu/flavor.h"
#include "project/manifest/manifest.h"

/* Where the indexes are, and what a project calls them. A zeroed one is PyTorch's own site. */
typedef struct {
    Str base; /* An index's address, up to its flavor. */
    VEC(Index) defined;
} Mirror;

/* A project that already uses a mirror keeps using it. `manifest` may be NULL. */
void mirror_add_manifest(Arena *arena, Mirror *mirror, const Manifest *manifest);

/* The same for an index that torch was taken from. `url` may be NULL. */
void mirror_add_torch_source(Mirror *mirror, const char *url);

const char *mirror_url(Arena *arena, const Mirror *mirror, Flavor flavor);

/* The project's name for the index at `url`; else, with `*is_new`, a name that is still free. */
const char *mirror_index_name(Arena *arena, const Mirror *mirror, const char *url, bool *is_new);
