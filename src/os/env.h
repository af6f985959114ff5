/* The process's environment variables. Nothing here changes them. */
#pragma once

#include "base/text.h"

/* NULL if the variable is unset. */
const char *env_get(const char *name);

/* NULL if the variable is unset or empty. */
const char *env_get_nonempty(const char *name);

/* Each as "NAME=value". */
Strings env_all(Arena *arena);

/* Whether a variable such as FORCE_CUDA is set to 1, true, yes or on. */
bool env_is_on(const char *variable);

typedef enum { USER_HOME, USER_CACHE, USER_CONFIG, USER_DATA, USER_TEMPORARY } UserFolder;

/* Where this system keeps such files of the user's. Only USER_TEMPORARY is never NULL. */
const char *env_user_folder(Arena *arena, UserFolder which);
