/* What the parts of the loader model share. */
#pragma once

#include "base/map.h"
#include "binary/loader/process.h"

/* What stays the same for the life of a process. */
typedef struct {
    LoaderSetup setup;
    Map cache;
    Strings default_folders;
    const char *lib; /* What $LIB stands for. */
} System;

typedef struct {
    const char *name;
    const LoadedObject *object;
} Alias;

struct Process {
    const System *system;
    const LoadedObject *executable; /* May be NULL. */
    LoadedObjects objects;
    LoadedObjects global_scope;
    VEC(Alias) aliases; /* Sonames, and the names that objects were asked for by. */
    Strings added_folders;
};

bool objects_contain(LoadedObjects objects, const LoadedObject *object);

const System *system_read(Arena *arena, const LoaderSetup *setup);

/* Where to look, in order, for a name without a slash that `requester` asks for. */
typedef VEC(SearchPlace) SearchPlaces;
SearchPlaces search_places(Arena *arena, const Process *process, const LoadedObject *requester);

/* The paths that the loader tries for `name` in one place. */
Strings search_candidates(Arena *arena, const System *system, SearchPlace place, const char *name);

/* A name with a slash, as an absolute path; NULL if it cannot be known here. */
const char *search_expand(Arena *arena, const System *system, const LoadedObject *owner, Str path);

/* Whether the file or folder belongs to a system that is not known. `written` is the same path
 * before it was expanded. */
bool search_is_hidden(const System *system, Str written, const char *path);

/* Checks the versions and symbols that the added objects need, against `scope`. */
void load_link(Arena *arena, Load *load, LoadedObjects scope, bool lazy);

/* windows.c: the same two, for a DLL that is loaded as CPython does it. */
SearchPlaces windows_search_places(Arena *arena, const Process *process,
                                   const LoadedObject *requester);
void windows_link(Arena *arena, Load *load);
