/* One compiler command of another build system, answered from the cache where that is safe. */
#pragma once

#include "extension/toolchain/builder.h"

/* The folder of the wrapper that this runs under. */
#define FOREIGN_VARIABLE "TORCHREADY_WRAPPER"

typedef enum { FOREIGN_DONE, FOREIGN_FAILED, FOREIGN_NOT_TAKEN } ForeignOutcome;

/* `words` are the whole of it, and the first `program_words` name the compiler. With
 * FOREIGN_FAILED, `failure` has the compiler's messages. With FOREIGN_NOT_TAKEN, which is for all
 * but the compiling of one source, the caller must run it as it is. */
ForeignOutcome foreign_compile(Builder *builder, Strings words, size_t program_words,
                               Text *failure);

typedef struct {
    size_t compiled;
    size_t cached;
    size_t retried;
    Strings archs;
} ForeignTally;

/* Of the commands that have run under a wrapper. */
ForeignTally foreign_tally(Arena *arena, const char *folder);
