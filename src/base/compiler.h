/* Attributes and small macros that every folder uses. */
#pragma once

/* For mingw, plain `printf` is Microsoft's, which lacks %zu. */
#ifdef __clang__
#define PRINTF_STYLE printf
#else
#define PRINTF_STYLE gnu_printf
#endif
#define PRINTF_LIKE(format_index, first_index) \
    __attribute__((format(PRINTF_STYLE, format_index, first_index)))
#define NEVER_NULL __attribute__((returns_nonnull))

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
/* These evaluate their arguments twice. */
#define SMALLER(a, b) ((a) < (b) ? (a) : (b))
#define LARGER(a, b) ((a) > (b) ? (a) : (b))
#define KIB ((size_t)1024)
#define MIB (KIB * KIB)
