/* One package's installed files, laid out as they will be in the prefix. */
#pragma once

#include "base/map.h"
#include "bundle/run/bundle.h"
#include "os/tree.h"

typedef struct {
    const Bundle *bundle;
    const BundleMember *member;
    const char *prefix;  /* The build's own: it holds the packages that the build may see. */
    Map before;          /* The TreeEntry of each of their files. */
    TreeEntries entries; /* The same, in order. */
} Layer;

Layer layer_new(const Bundle *bundle, const BundleMember *member);
bool layer_add(const Layer *layer, const BundleMember *earlier, Error *error);
/* Notes what is there, once all earlier packages are added. */
bool layer_open(Layer *layer, Error *error);

/* Moves what the build added to its prefix, or changed there, into the member's store_files(). */
bool layer_collect(const Layer *layer, Error *error);

/* Rewrites the text files and links in `folder` that name the folder `from`, to name `to`. */
bool layer_relocate(Arena *arena, const char *folder, const char *from, const char *to,
                    Error *error);
