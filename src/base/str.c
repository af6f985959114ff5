#include "base/str.h"

int hex_digit(char c)
{
    char lower = to_lower(c);
    if (is_digit(c))
        return c - '0';
    return lower >= 'a' && lower <= 'f' ? lower - 'a' + 10 : -1;
}

Str str_trim(Str slice)
{
    size_t start = 0;
    size_t end = slice.len;
    while (start < end && is_space(slice.ptr[start]))
        start++;
    while (end > start && is_space(slice.ptr[end - 1]))
        end--;
    return str_slice(slice, start, end);
}

int str_compare(Str a, Str b)
{
    size_t common = a.len < b.len ? a.len : b.len;
    int order = common ? memcmp(a.ptr, b.ptr, common) : 0;
    return order ? order : (a.len > b.len) - (a.len < b.len);
}

bool str_is_ignoring_case(Str slice, const char *string)
{
    if (slice.len != strlen(string))
        return false;
    for (size_t i = 0; i < slice.len; i++) {
        if (to_lower(slice.ptr[i]) != to_lower(string[i]))
            return false;
    }
    return true;
}

/* Removes and returns the next character that str_equal_loosely() counts; 0 at the end. */
static char take_significant(Str *slice)
{
    while (slice->len > 0) {
        char c = slice->ptr[0];
        *slice = str_skip(*slice, 1);
        if (!is_space(c) && !strchr("-_()", c))
            return to_lower(c);
    }
    return 0;
}

bool str_equal_loosely(Str a, Str b)
{
    for (;;) {
        char next = take_significant(&a);
        if (next != take_significant(&b))
            return false;
        if (next == 0)
            return true;
    }
}

bool str_contains(Str slice, const char *needle)
{
    return str_find(slice, str_from(needle)) != STR_NOT_FOUND;
}

Str str_take_until(Str *slice, const char *stops)
{
    size_t length = 0;
    while (length < slice->len && !(slice->ptr[length] && strchr(stops, slice->ptr[length])))
        length++;
    Str taken = str_slice(*slice, 0, length);
    *slice = str_skip(*slice, length);
    return taken;
}

bool str_take_last(Str *slice, char separator, Str *part)
{
    size_t at = str_find_last_char(*slice, separator);
    if (at == STR_NOT_FOUND)
        return false;
    *part = str_skip(*slice, at + 1);
    slice->len = at;
    return true;
}

bool str_take_number(Str *slice, uint64_t *number)
{
    uint64_t value = 0;
    size_t length = 0;
    for (; length < slice->len && is_digit(slice->ptr[length]); length++) {
        if (__builtin_mul_overflow(value, 10U, &value) ||
            __builtin_add_overflow(value, (unsigned)(slice->ptr[length] - '0'), &value))
            return false;
    }
    if (length == 0)
        return false;
    *slice = str_skip(*slice, length);
    *number = value;
    return true;
}

bool str_to_number(Str slice, uint64_t *number)
{
    return str_take_number(&slice, number) && slice.len == 0;
}

bool str_in_list(Str word, const char *list, char separator)
{
    for (const char *at = list ? list : "";; at++) {
        size_t same = 0;
        for (; *at && *at != separator; at++)
            same = same < word.len && *at == word.ptr[same] ? same + 1 : word.len + 1;
        if (same == word.len || !*at)
            return same == word.len;
    }
}

char *str_copy(Arena *arena, Str slice)
{
    char *copy = arena_bytes(arena, slice.len + 1);
    if (slice.len)
        memcpy(copy, slice.ptr, slice.len);
    copy[slice.len] = '\0';
    return copy;
}

char *str_upper(Arena *arena, Str slice)
{
    char *copy = str_copy(arena, slice);
    for (size_t i = 0; i < slice.len; i++)
        copy[i] = (char)(is_letter(copy[i]) ? to_lower(copy[i]) - 'a' + 'A' : copy[i]);
    return copy;
}

char *str_lower(Arena *arena, Str slice)
{
    char *copy = str_copy(arena, slice);
    for (size_t i = 0; i < slice.len; i++)
        copy[i] = to_lower(copy[i]);
    return copy;
}
