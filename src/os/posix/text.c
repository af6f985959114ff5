#include "os/file.h"

#include <errno.h>
#include <iconv.h>

#include "base/damage.h"

bool text_convert(Arena *arena, const char *from, const char *to, Str *text, Error *error)
{
    size_t room = 2 * text->len; /* Enough in either direction. */
    char *start = arena_bytes(arena, room + 1);
    iconv_t converter = iconv_open(to, from);
    if ((intptr_t)converter == -1 && errno == ENOMEM)
        arena_exhausted(arena);
    if ((intptr_t)converter == -1)
        return error_set(
            error, "this system's iconv cannot turn %s into %s; save the file as UTF-8", from, to);
    char *in = (char *)text->ptr;
    char *out = start;
    size_t left = text->len;
    size_t result = iconv(converter, &in, &left, &out, &room);
    iconv_close(converter);
    if (result == (size_t)-1)
        return error_set(error, "it is cut short, or " MIXED_ENCODINGS);
    *out = '\0';
    *text = (Str){start, (size_t)(out - start)};
    return true;
}
