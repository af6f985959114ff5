/* What the parts of the reader share. As in the evaluator, whose limits also hold here, a failure
 * sticks, and what would have been read is then empty. */
#pragma once

#include "formats/easyconfig/evaluator.h"
#include "inputs/easybuild/recipe.h"

#define MPI_LAUNCHER "mpirun -n 1"
#define FILE_NAME_LIMIT 255 /* As in Linux. */

/* What templates stand for. A value may hold templates of its own. */
typedef struct Templates {
    Map values;
    const struct Templates *outer;
} Templates;

typedef struct {
    Evaluator evaluator;
    Arena *arena;
    Recipe *recipe;
    Map parameters; /* PyValues of the whole recipe, by their usual names. */
    Templates recipe_templates;
    bool is_one_package; /* The recipe's parameters are also that package's options. */
    size_t patch_count;
    Strings fallback_urls; /* The recipe's own `source_urls`, which are tried for every file. */

    /* These change with the package that is being read. */
    const Templates *templates;
    const char *package; /* NULL outside one. */
} RecipeReader;

/* reader.c. NULL and None read as nothing. `what` names the parameter, for errors. */

PRINTF_LIKE(3, 4)
void recipe_fail(RecipeReader *reader, const PyValue *value, const char *format, ...);
Place reader_place(const RecipeReader *reader, const PyValue *value);
void reader_unsupported(RecipeReader *reader, const char *parameter, Span span, const char *reason);
void reader_ignore(RecipeReader *reader, const char *parameter, Span span, const char *reason);

Str without_underscores(Arena *arena, Str name);

static inline bool py_is_given(const PyValue *value)
{
    return value && value->kind != PY_NONE;
}

bool reader_flag(RecipeReader *reader, const PyValue *value, const char *what, bool usual);
/* The items of a list or a tuple. */
PyValues reader_list(RecipeReader *reader, const PyValue *value, const char *what);
/* The same, with anything else as a list of one. */
PyValues reader_one_or_more(RecipeReader *reader, const PyValue *value, const char *what);
/* Its keys are all strings. Nothing gives an empty one. */
NEVER_NULL const PyValue *reader_dict(RecipeReader *reader, const PyValue *value, const char *what);
/* For {'arch=x86_64': ...}, this CPU's value or NULL; anything else as it is. */
const PyValue *reader_for_this_cpu(RecipeReader *reader, const PyValue *value, const char *what);

/* With every template resolved. */
const char *reader_text(RecipeReader *reader, const PyValue *value, const char *what);
/* The same for what must be there, and becomes part of a file's name. */
NEVER_NULL const char *reader_name(RecipeReader *reader, const PyValue *value, const char *what);
/* With the late templates left in. */
const char *reader_late(RecipeReader *reader, const PyValue *value, const char *what);
Strings reader_late_list(RecipeReader *reader, const PyValue *value, const char *what);
RecipeSanity reader_sanity(RecipeReader *reader, const PyValue *paths, const PyValue *commands,
                           const char *name);

/* templates.c */

void templates_set(RecipeReader *reader, Templates *templates, const char *name, const char *value);
void templates_set_identity(RecipeReader *reader, Templates *templates, const char *name,
                            const char *version);
/* %(cudaver)s and the like, if `name` is software that has them. */
void templates_set_dependency(RecipeReader *reader, const char *name, const char *version);
NEVER_NULL const char *templates_resolve(RecipeReader *reader, Str text, const char *what,
                                         bool keeps_late);

/* constants.c */

EasyconfigConstant easybuild_constant;

/* parameters.c */

/* Each keeps by its usual name what is implemented, and lists what is not. */
void parameters_take_variables(RecipeReader *reader, EasyconfigVariables variables);
void parameters_take_options(RecipeReader *reader, const PyValue *dict, Map *options);
/* Adds those that a package takes from the top of the recipe. */
void parameters_inherit(RecipeReader *reader, Map *options);
const PyValue *reader_parameter(const RecipeReader *reader, const char *name);

/* checksums.c */

/* `index` counts the package's source, then its patches. */
void reader_checksum(RecipeReader *reader, const PyValue *checksums, size_t index,
                     RecipeFile *file);

/* files.c */

Strings reader_urls(RecipeReader *reader, const PyValue *value);
void reader_source(RecipeReader *reader, const PyValue *spec, const PyValue *urls,
                   const PyValue *checksums, RecipePackage *package);
/* `first_checksum` is the index of the first one's. */
void reader_patches(RecipeReader *reader, const PyValue *specs, PatchTime time,
                    const PyValue *checksums, size_t first_checksum, RecipePackage *package);

/* compilers.c */

void reader_compilers(RecipeReader *reader);

/* dependencies.c and packages.c */

void reader_dependencies(RecipeReader *reader, const char *toolchain_suffix);
/* "-foss-2023a", or "" for SYSTEM. */
const char *reader_toolchain(RecipeReader *reader);
void reader_packages(RecipeReader *reader);
/* For a package of this name and `easyblock`, which may be NULL. */
Easyblock easyblock_of(const char *name, const char *easyblock);
/* Lowers the recipe's limit to `value`, if that is one. */
void reader_parallel(RecipeReader *reader, const PyValue *value);
