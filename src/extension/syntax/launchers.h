/* Which host code adds to the device code. Naming a kernel's template instantiates it, even in a
 * function that nothing calls, and so does naming a template that names one. */
#pragma once

#include "extension/syntax/declarations.h"

typedef struct {
    const Tokens *tokens;
    bool *is_kernel; /* By id, as is the next. */
    bool *leads_to_kernel;
} Launchers;

Launchers launchers_find(Arena *arena, const Tokens *tokens, Declarations declarations);

/* For the user's code, this errs toward true. A library's code counts only if it names a kernel
 * itself: with Thrust, most short names lead to one. No edit changes what is missed there. */
bool may_instantiate_kernel(const Launchers *launchers, const Declaration *declaration);
