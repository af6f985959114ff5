/* Slices of text that lives elsewhere. Parsers work on these; what they keep is a C string.
 * The functions that parsers call in their inner loops are inline. */
#pragma once

#include <stdint.h>
#include <string.h>

#include "base/arena.h"

typedef struct {
    const char *ptr;
    size_t len;
} Str;

#define STR(literal) ((Str){"" literal, sizeof(literal) - 1})
/* The arguments of a "%.*s" conversion. */
#define STR_ARG(slice) (int)(slice).len, ((slice).ptr ? (slice).ptr : "")
#define STR_NOT_FOUND SIZE_MAX

/* These ignore the locale, unlike <ctype.h>. */
static inline bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static inline bool is_letter(char c)
{
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

static inline bool is_alphanumeric(char c)
{
    return is_digit(c) || is_letter(c);
}

/* Part of an identifier of C or Python. */
static inline bool is_word_character(char c)
{
    return is_alphanumeric(c) || c == '_';
}

static inline bool is_space(char c)
{
    return c == ' ' || (c >= '\t' && c <= '\r');
}

static inline char to_lower(char c)
{
    return (char)(c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c);
}

/* The value of a hexadecimal digit, or -1. */
int hex_digit(char c);

static inline bool is_hex_digit(char c)
{
    return hex_digit(c) >= 0;
}

/* NULL gives the empty slice. */
static inline Str str_from(const char *string)
{
    return string ? (Str){string, strlen(string)} : STR("");
}

static inline bool str_equal(Str a, Str b)
{
    return a.len == b.len && (a.len == 0 || memcmp(a.ptr, b.ptr, a.len) == 0);
}

static inline bool str_is(Str slice, const char *string)
{
    return str_equal(slice, str_from(string));
}

/* Bytes `start` up to `end`, both clamped to the slice. */
static inline Str str_slice(Str slice, size_t start, size_t end)
{
    if (end > slice.len)
        end = slice.len;
    if (start > end)
        start = end;
    return slice.ptr ? (Str){slice.ptr + start, end - start} : STR("");
}

static inline Str str_skip(Str slice, size_t count)
{
    return str_slice(slice, count, slice.len);
}

Str str_trim(Str slice);

int str_compare(Str a, Str b);
bool str_is_ignoring_case(Str slice, const char *string);
/* Equal but for letter case, spaces, hyphens, underscores and round brackets. */
bool str_equal_loosely(Str a, Str b);
bool str_contains(Str slice, const char *needle);

/* Offsets, or STR_NOT_FOUND. */
size_t str_find(Str slice, Str needle);

static inline size_t str_find_char(Str slice, char c)
{
    const char *found = slice.len ? memchr(slice.ptr, c, slice.len) : NULL;
    return found ? (size_t)(found - slice.ptr) : STR_NOT_FOUND;
}

size_t str_find_last_char(Str slice, char c);

/* Remove the prefix or suffix if it is there, and say whether it was. */
static inline bool str_take_prefix(Str *slice, const char *prefix)
{
    size_t length = strlen(prefix);
    if (length > slice->len || (length && memcmp(slice->ptr, prefix, length) != 0))
        return false;
    *slice = str_skip(*slice, length);
    return true;
}

static inline bool str_take_suffix(Str *slice, const char *suffix)
{
    size_t length = strlen(suffix);
    if (length > slice->len || !str_is(str_skip(*slice, slice->len - length), suffix))
        return false;
    slice->len -= length;
    return true;
}

static inline bool str_starts_with(Str slice, const char *prefix)
{
    return str_take_prefix(&slice, prefix);
}

static inline bool str_ends_with(Str slice, const char *suffix)
{
    return str_take_suffix(&slice, suffix);
}

/* Removes and returns the leading characters that are `wanted`. */
static inline Str str_take_while(Str *slice, bool (*wanted)(char))
{
    size_t length = 0;
    while (length < slice->len && wanted(slice->ptr[length]))
        length++;
    Str taken = str_slice(*slice, 0, length);
    *slice = str_skip(*slice, length);
    return taken;
}

/* The same for those before the first of `stops`. */
Str str_take_until(Str *slice, const char *stops);
#define STR_SPACES " \t\n\v\f\r"

/* Removes the last `separator` and what follows it, which is `part`. False if there is none. */
bool str_take_last(Str *slice, char separator, Str *part);

/* Whether every character is `wanted`. */
static inline bool str_is_all(Str slice, bool (*wanted)(char))
{
    str_take_while(&slice, wanted);
    return slice.len == 0;
}

/* Removes leading decimal digits. False, leaving the slice alone, if there are none or too many. */
bool str_take_number(Str *slice, uint64_t *number);
/* True if the whole slice is a decimal number. */
bool str_to_number(Str slice, uint64_t *number);

/* Splits at the first `separator`. Without one, `before` is everything and the result is false. */
static inline bool str_cut(Str slice, char separator, Str *before, Str *after)
{
    size_t at = str_find_char(slice, separator);
    *before = str_slice(slice, 0, at);
    *after = str_skip(slice, at == STR_NOT_FOUND ? at : at + 1);
    return at != STR_NOT_FOUND;
}

/* Yields every piece in turn, empty ones too: `while (str_split(&rest, ',', &piece))`. */
static inline bool str_split(Str *rest, char separator, Str *piece)
{
    if (!rest->ptr)
        return false;
    if (!str_cut(*rest, separator, piece, rest))
        *rest = (Str){0};
    return true;
}

/* Whether `word` is among the words of `list`, which single `separator`s divide. */
bool str_in_list(Str word, const char *list, char separator);

NEVER_NULL char *str_copy(Arena *arena, Str slice);
NEVER_NULL char *str_lower(Arena *arena, Str slice);
NEVER_NULL char *str_upper(Arena *arena, Str slice);
