/* pybind11's runtime: the inline functions of its headers, which gcc otherwise compiles anew for
 * every source. A precompiled header can leave them to one object, which is linked with each module
 * that was compiled with it. */
#pragma once

#include "extension/compile/task.h"

#define RUNTIME_NAME "pybind11-runtime.o"

/* For that header and each source that uses it. To guess the target of one virtual call, gcc would
 * optimize every function in torch's headers that it could be. */
#define RUNTIME_FLAG "-fno-devirtualize"

typedef struct {
    Strings headers;     /* All of pybind11's; none if the unit cannot do without its runtime. */
    const char *include; /* The folder that holds "pybind11". */
} RuntimeHeaders;

RuntimeHeaders runtime_headers(const CompileUnit *unit);

/* What stands before the includes in the runtime's own source. */
const char *runtime_source_start(Arena *arena, RuntimeHeaders runtime);

/* And in the precompiled header that leaves it out. Each object then names the runtime. */
const char *runtime_header_start(Arena *arena, RuntimeHeaders runtime, const char *digest);

/* Copies of the headers, in which the longer functions say that they are not worth inlining: gcc
 * would optimize each only to drop it. `preprocessed` has the includes that will be precompiled. */
TextFiles runtime_header_copies(Arena *arena, RuntimeHeaders runtime, Str preprocessed);

/* Sets the runtime that the unit's object names, if any. False if the cache has lost it. */
bool runtime_find(CompileUnit *unit);
