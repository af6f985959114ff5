/* Making the archive of a source that has a `git_config`. */
#pragma once

#include "inputs/easybuild/recipe.h"

/* `path` is in a scratch folder, which also gets the clone. */
bool checkout_archive(Arena *arena, const RecipeCheckout *checkout, const char *python,
                      const char *path, Error *error);
