/* The text that puts an installed bundle to use: a module file for Lmod or Environment Modules, and
 * a script for sh. Every string stays text in each of them. The caller writes the files. */
#pragma once

#include "inputs/easybuild/recipe_plan.h"

typedef struct {
    const char *name;
    const char *value;
    bool prepend; /* The value is one more entry of a search path. */
} VariableChange;

typedef struct {
    const char *name;
    const char *version;
    const char *prefix;      /* Absolute: where the bundle is when it is used. */
    const char *description; /* This and the next three may be NULL. */
    const char *homepage;
    const char *moduleclass;
    const char *load_message;
    const char *lua_footer; /* These two are code, which is added as it is; or NULL. */
    const char *tcl_footer;
    Strings dependencies;   /* Modules to load first, such as "CUDA/12.1.1". */
    Strings extensions;     /* What it holds, such as "torchvision/0.16.2". */
    Strings click_programs; /* Plain names, whose completion an interactive bash gets. */
    VEC(VariableChange) variables;
} ModuleSpec;

/* The recipe's module. It loads the modules that gave the toolchain and `dependencies`, and sets
 * EBROOT<NAME>, EBVERSION<NAME>, the recipe's own variables, and PATH, PYTHONPATH and the like for
 * the folders that exist in `tree`: the prefix, or the folder that will become it.
 * The prefix is `values->installdir`. */
ModuleSpec module_from_plan(Arena *arena, const RecipePlan *plan, const RecipeValues *values,
                            const char *tree);

/* Refuses what the files cannot say: a variable whose name is not one or whose value has a line end
 * or a tab, or a prefix that would fall apart in a search path. It is worth calling before a long
 * build; the writers need it to hold. */
bool module_validate(const ModuleSpec *module, Error *error);

/* For NAME/VERSION.lua. */
Str module_lua(Arena *arena, const ModuleSpec *module);

/* For NAME/VERSION. */
Str module_tcl(Arena *arena, const ModuleSpec *module);

/* To be read with `.` by any POSIX shell. It sets the variables and loads no module; reading it
 * twice changes nothing more. */
Str module_activate_script(Arena *arena, const ModuleSpec *module);
