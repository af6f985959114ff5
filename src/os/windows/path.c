#include "os/path.h"

#include "os/windows/api.h"

const char path_list_separator = ';';

bool path_is_separator(char c)
{
    return c == '/' || c == '\\';
}

size_t path_root_length(const char *path)
{
    if (is_letter(path[0]) && path[1] == ':')
        return path_is_separator(path[2]) ? 3 : 0;
    if (!path_is_separator(path[0]) || !path_is_separator(path[1]))
        return path_is_separator(path[0]);
    size_t length = 2;
    for (int part = 0; part < 2 && path[length]; part++) {
        length += strcspn(path + length, "/\\");
        length += path[length] != '\0';
    }
    return length;
}

/* Moves past one character or class of the pattern, if it takes `c`. */
static bool take_match(const char **pattern, char c)
{
    const char *at = *pattern;
    const char *end = at[0] == '[' && at[1] ? strchr(at + 2, ']') : NULL;
    *pattern = end ? end + 1 : at + 1;
    if (!end)
        return *at == '?' || to_lower(*at) == to_lower(c);
    bool is_negated = at[1] == '!';
    bool is_in = false;
    for (at += 1 + is_negated; at < end; at++) {
        bool is_range = at[1] == '-' && at + 2 < end;
        is_in |= is_range ? c >= at[0] && c <= at[2] : c == *at;
        at += is_range ? 2 : 0;
    }
    return is_in != is_negated;
}

bool path_name_matches(const char *pattern, const char *name)
{
    const char *after_star = NULL;
    const char *star_took = name;
    if (name[0] == '.' && pattern[0] != '.')
        return false;
    while (*name) {
        if (*pattern == '*') {
            after_star = ++pattern;
            star_took = name;
        } else if (*pattern && take_match(&pattern, *name)) {
            name++;
        } else if (after_star) {
            pattern = after_star;
            name = ++star_took;
        } else {
            return false;
        }
    }
    return !pattern[strspn(pattern, "*")];
}

/* Links stay: resolving one would turn a mapped drive into its server's name. */
const char *path_resolve(Arena *arena, const char *path)
{
    char full[4 * KIB];
    DWORD length = GetFullPathNameA(path, sizeof full, full, NULL);
    bool exists =
        length && length < sizeof full && GetFileAttributesA(full) != INVALID_FILE_ATTRIBUTES;
    return exists ? path_normalize(arena, full) : NULL;
}
