/* For a C library without memmem() and memrchr(). */
#include "base/str.h"

size_t str_find(Str slice, Str needle)
{
    for (size_t at = 0; needle.len <= slice.len - at; at++) {
        size_t step = needle.len ? str_find_char(str_skip(slice, at), needle.ptr[0]) : 0;
        if (step == STR_NOT_FOUND)
            break;
        at += step;
        if (str_equal(str_slice(slice, at, at + needle.len), needle))
            return at;
    }
    return STR_NOT_FOUND;
}

size_t str_find_last_char(Str slice, char c)
{
    while (slice.len && slice.ptr[slice.len - 1] != c)
        slice.len--;
    return slice.len ? slice.len - 1 : STR_NOT_FOUND;
}
