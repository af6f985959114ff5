/* What the host's half of a preprocessed CUDA source is made from: all but the bodies of the
 * user's kernels and device functions, and the line numbers that its error messages give. */
#pragma once

#include "extension/syntax/tokens.h"

#define LINE_TABLE_SECTION ".data.torchready_lines"

typedef struct {
    const char *digest;
    /* The source with those numbers read from a table, which has a section to itself; empty if it
     * has none. */
    Str text;
    VEC(int32_t) lines; /* What that section holds. */
} HostText;

/* Without `may_use_table`, a line number counts as any other text does. */
HostText host_text_read(Arena *arena, const Tokens *tokens, bool may_use_table);
