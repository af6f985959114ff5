/* Precompiled headers for the includes of torch's with which a source begins. They hold nothing of
 * any one extension, so all that use the same flags share them. */
#pragma once

#include "extension/cache/record.h"
#include "extension/compile/task.h"

#define PREAMBLE_NAME "preamble.h"

/* The first line of the list says what the header holds, the second names the folder with copies of
 * pybind11's headers or is empty, and the others are the files that it was made from. */
typedef struct {
    const char *preamble;
    Strings flags;
    const char *header_folder;
    CachedStep step;      /* Of the precompiled header. */
    CachedStep list_step; /* Of its list, which is empty for one that cannot be used. */
    bool is_unfit;
    const char *path; /* NULL if the cache has none, and then so are the rest. */
    const char *holds;
    const char *copies;
    Strings inputs;
} Precompiled;

/* NULL if the unit can have none. `known` remembers those seen in this build. */
Precompiled *precompiled_find(const CompileUnit *unit, Map *known);

/* Has the task use one if the cache has one that fits. If not, the unit may want one made. */
void precompiled_offer(CompileTask *task, Map *known);
