/* File names. Those that the code makes have forward slashes on every system: "C:/Users/me". */
#pragma once

#include "base/text.h"

/* What divides the directories of a variable such as PATH. */
extern const char path_list_separator;

bool path_is_separator(char c);

/* Of the "/", "C:/" or "//server/share/" that it starts with; 0 for a relative path. */
size_t path_root_length(const char *path);

static inline bool path_is_absolute(const char *path)
{
    return path_root_length(path) > 0;
}

static inline bool path_is_root(const char *path)
{
    return path_is_absolute(path) && !path[path_root_length(path)];
}

/* Whether a name fits a pattern with `*`, `?` and `[...]`, none of which matches a leading dot. */
bool path_name_matches(const char *pattern, const char *name);

/* An absolute `name` stands alone, and "." is left out on either side. */
const char *path_join(Arena *arena, const char *folder, const char *name);

/* "." for a bare name. Looks only at the text. */
const char *path_parent(Arena *arena, const char *path);

/* The last part. */
const char *path_name(const char *path);

/* Without ".", repeated slashes, or any ".." that follows a name. Looks only at the text. */
const char *path_normalize(Arena *arena, const char *path);

/* Absolute, with symbolic links resolved; NULL if it does not exist. */
const char *path_resolve(Arena *arena, const char *path);

/* Taken from the working folder if it is relative. Links are left as they are. */
const char *path_absolute(Arena *arena, const char *path);

/* path_resolve() for what exists, and path_absolute() for what does not. */
const char *path_settle(Arena *arena, const char *path);

/* What follows `folder` in `path`: "." for the folder itself, and NULL for a path outside it.
 * Looks only at the text. */
const char *path_below(const char *folder, const char *path);
