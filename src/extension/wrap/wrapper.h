/* `torchready build -- COMMAND`: another project's build, such as pip's of a source package, with
 * compilers that go through the cache. The usual variables lead it to them; see foreign.h. */
#pragma once

#include "extension/toolchain/builder.h"

typedef struct {
    Strings settings; /* NAME=VALUE, for the command. */
    const char *summary;
    const char *folder; /* Where its compilers meet. */
} Wrapper;

/* Fails if a build with nvcc could not work, unless `gpu` says that there is none. */
bool wrapper_prepare(Builder *builder, GpuUse gpu, Wrapper *wrapper, Error *error);

/* Once the command has ended: a line on what was compiled. */
const char *wrapper_finish(Builder *builder, const Wrapper *wrapper);
