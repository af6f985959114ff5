/* The part of a preprocessed CUDA source that its device code can depend on.
 *
 * A library's declaration, and the user's own host function or variable, stays if kept text can
 * name it. A function that only the host runs loses its body, unless that may instantiate a kernel.
 * No class loses a data member or a virtual function, and what is not understood stays. All this
 * goes by spelling, so it can be wrong, and the caller must compare the result. */
#pragma once

#include "extension/syntax/tokens.h"

Str slice_for_device(Arena *arena, const Tokens *tokens);
