/* The import statements of a Python file, found without parsing the rest of it. */
#pragma once

#include "base/text.h"

typedef struct {
    Str module;      /* "a.b", with leading dots if it is relative. */
    Str names;       /* What follows `from MODULE import`; empty for a plain import. */
    bool optional;   /* It may never run, or its failure is caught and not raised again. */
    bool is_library; /* A call such as ctypes.CDLL(), and `module` is the library's file name. */
} ImportStatement;

typedef VEC(ImportStatement) ImportStatements;

/* Whether it calls the loader itself. */
bool python_loads_libraries(Str source);

ImportStatements python_source_imports(Arena *arena, Str source, bool with_libraries);

/* Yields each name of a list such as "(a, b as c)", leaving out aliases and comments. */
bool python_next_name(Str *list, Str *name);
