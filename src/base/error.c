#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

/* A cut can fall inside a URL's password, which would then no longer be recognized as one. */
static void drop_cut_word(Error *error)
{
    static const char ellipsis[] = "...";
    size_t end = sizeof error->message - sizeof ellipsis;
    while (end > 0 && error->message[end - 1] != ' ')
        end--;
    memcpy(error->message + end, ellipsis, sizeof ellipsis);
}

void error_format(Error *error, const char *format, ...)
{
    if (!error)
        return;
    Error formatted; /* The arguments may point into `error`. */
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(formatted.message, sizeof formatted.message, format, arguments);
    va_end(arguments);
    if (length >= (int)sizeof formatted.message)
        drop_cut_word(&formatted);
    formatted.kind = ERROR_OTHER;
    *error = formatted;
}

void error_prepend(Error *error, const char *format, ...)
{
    if (!error)
        return;
    Error context;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(context.message, sizeof context.message, format, arguments);
    va_end(arguments);
    ErrorKind kind = error->kind;
    error_format(error, "%s: %s", context.message, error->message);
    error->kind = kind;
}
