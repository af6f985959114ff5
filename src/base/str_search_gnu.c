/* With glibc's searches, which are several times faster than plain loops. */
#include "base/str.h"

size_t str_find(Str slice, Str needle)
{
    if (needle.len == 0)
        return 0;
    const char *found = slice.len ? memmem(slice.ptr, slice.len, needle.ptr, needle.len) : NULL;
    return found ? (size_t)(found - slice.ptr) : STR_NOT_FOUND;
}

size_t str_find_last_char(Str slice, char c)
{
    const char *found = slice.len ? memrchr(slice.ptr, c, slice.len) : NULL;
    return found ? (size_t)(found - slice.ptr) : STR_NOT_FOUND;
}
