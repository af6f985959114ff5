#include "os/path.h"

#include <fnmatch.h>
#include <limits.h>
#include <stdlib.h>

const char path_list_separator = ':';

bool path_is_separator(char c)
{
    return c == '/';
}

size_t path_root_length(const char *path)
{
    return path[0] == '/';
}

bool path_name_matches(const char *pattern, const char *name)
{
    return fnmatch(pattern, name, FNM_PERIOD) == 0;
}

const char *path_resolve(Arena *arena, const char *path)
{
    char resolved[PATH_MAX];
    return realpath(path, resolved) ? str_copy(arena, str_from(resolved)) : NULL;
}
