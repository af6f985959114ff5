/* Which advisories are about a package of a stack. */
#pragma once

#include "catalog/known_breaks.h"
#include "machine/machine.h"
#include "model/stack.h"

/* Whether the row's first half holds: the package's release, its system and its installed files. */
bool known_break_is_about(Arena *arena, const KnownBreak *row, const Package *package,
                          const Stack *stack, const Machine *machine);

/* Whether its release is in the range. Where that is open, the newest that is allowed counts. */
bool package_is_in_range(Arena *arena, const Package *package, const char *range);
