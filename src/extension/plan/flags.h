/* The compilers' and the linker's flags. */
#pragma once

#include "extension/plan/plan.h"

/* An option comes before any shorter one that it starts with. */
#define INCLUDE_FOLDER_OPTIONS \
    "-I -isystem= -isystem -iquote -idirafter -cxx-isystem --include-directory-after= " \
    "--include-directory-after --include-directory= --include-directory --include-path= " \
    "--include-path --system-include= --system-include"

/* Sets each unit's program, flags and header search, and the plan's link flags. */
bool flags_fill(ExtensionPlan *plan, Error *error);

/* Adds flags that someone wrote, with their paths as seen from the root. */
void flags_add_written(CompileUnit *unit, Strings flags);

/* Whether `flag` is an option that takes a path, such as -I. `path` is then what follows the
 * option in the same word, which is empty if the path is the next word. */
bool flag_takes_path(const char *flag, const char **path);

/* The values of the options among `options`, whether joined to them or in the next word. */
Strings flags_values(Arena *arena, Strings flags, const char *options);
