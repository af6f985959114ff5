/* From another build system's compiler command to a plan with one unit. */
#pragma once

#include "extension/plan/plan.h"

typedef struct {
    Strings program;
    Strings flags; /* Without those that name the next four. */
    const char *source;
    const char *output;
    const char *depfile; /* These two may be NULL. */
    const char *depfile_target;
} ForeignCommand;

/* False unless it compiles one C++ or CUDA source to an object, and writes nothing else. */
bool foreign_command_read(Arena *arena, Strings words, size_t program_words,
                          ForeignCommand *command);

/* Its root is the package's folder, so that a copy of the package elsewhere has the same key. */
bool foreign_plan_make(Builder *builder, const ForeignCommand *command, ExtensionPlan **plan);
