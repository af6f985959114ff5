/* What standin.c uses and mingw lacks. */
#pragma once

#include <string.h>
#include <unistd.h>

#define setrlimit(...) ((void)0)
#define pause() sleep(1)
#define dprintf(descriptor, text) write(descriptor, text, strlen(text))

static inline char *strsep(char **rest, const char *stops)
{
    char *piece = *rest;
    char *end = piece ? strpbrk(piece, stops) : NULL;
    *rest = end ? end + 1 : NULL;
    if (end)
        *end = '\0';
    return piece;
}
