/* A model of the dynamic loaders of glibc and Windows: what a process would load, from where, and
 * what would fail.
 *
 * A Process never changes. Each load gives a new one, so a trial load is undone by going on with
 * the old one:
 *
 *     const Load *python = process_start(arena, &setup, "/venv/bin/python");
 *     const Load *torch = process_load(arena, python->process, (LoadRequest){.name = torch_path});
 *     const Load *trial = process_load(arena, torch->process, (LoadRequest){.name = extension});
 */
#pragma once

#include "binary/elf/elf_symbols.h"
#include "binary/loader/file_tree.h"

typedef struct {
    FileTree *files;
    Cpu cpu;                    /* Files for any other are passed over. */
    const char *library_path;   /* LD_LIBRARY_PATH, or NULL. */
    const char *preload;        /* LD_PRELOAD, or NULL. */
    const char *working_folder; /* For relative search paths; NULL skips them. */
    /* The process runs on another machine. Then ld.so.cache and the default folders are not read,
     * nor absolute entries of a search path outside `own_folders`, and what is not found is
     * assumed to be there. */
    bool system_unknown;
    Strings own_folders;
    /* The libraries of a GPU's driver come with the machine that has one, so they are never
     * missing. */
    bool driver_assumed;
    bool is_windows;
    const char *system_folder; /* Windows's System32; NULL if the system is unknown. */
} LoaderSetup;

typedef enum {
    ROUTE_PATH, /* The name has a slash. */
    ROUTE_LOADED,
    ROUTE_RPATH,
    ROUTE_LIBRARY_PATH,
    ROUTE_RUNPATH,
    ROUTE_CACHE,
    ROUTE_DEFAULT,
    ROUTE_BESIDE, /* On Windows, the folder of the file that was asked for. */
    ROUTE_ADDED,  /* os.add_dll_directory(), and the program's own folder. */
} LoadRoute;

/* "RPATH", "LD_LIBRARY_PATH", "ld.so.cache" and so on. */
const char *route_name(LoadRoute route);

typedef struct LoadedObject LoadedObject;

typedef struct {
    LoadRoute route;
    const char *folder;        /* Expanded; NULL for the routes that have none. */
    const LoadedObject *owner; /* Whose RPATH or RUNPATH it is. */
} SearchPlace;

typedef enum {
    NEED_MET,
    NEED_ASSUMED,    /* Only the unknown system could meet it. */
    NEED_MISSING,    /* `passed_over` may hold copies for another CPU. */
    NEED_UNLOADABLE, /* The search stopped at `refused_path`. */
} NeedState;

/* One DT_NEEDED entry, or the name given to dlopen. */
typedef struct {
    const char *name;
    const LoadedObject *needed_by; /* For dlopen, the caller. NULL for the executable. */
    NeedState state;
    const LoadedObject *object; /* NULL unless it is met. */
    SearchPlace found;          /* With ROUTE_LOADED, `object->first_need` says how it came. */
    VEC(SearchPlace) searched;  /* In order, without success. */
    Strings passed_over;
    const char *refused_path;
    const char *refusal; /* Such as "not an ELF file". */
    bool direct; /* Asked for by dlopen, LD_PRELOAD or the kernel, not by a DT_NEEDED entry. */
} NeededLibrary;

typedef VEC(const NeededLibrary *) NeededLibraries;
typedef VEC(const LoadedObject *) LoadedObjects;

struct LoadedObject {
    Binary *binary;
    const char *path;      /* As the loader came by it: its folder is $ORIGIN. */
    const char *real_path; /* With links resolved. */
    const NeededLibrary
        *first_need;       /* Following `needed_by` from here gives the chain that loaded it. */
    NeededLibraries needs; /* One for each of `binary->needed`. */
};

typedef struct {
    const LoadedObject *needed_by;
    const char *name;
    const ElfVersionNeed *version; /* NULL if it has none. */
    bool lazy;                     /* The load succeeds, and the first call fails. */
    /* An object in scope that defines it for the other C++ string ABI, or NULL. */
    const LoadedObject *other_abi_provider;
    const LoadedObject *provider; /* On Windows, the library that it is asked of. */
} UnresolvedSymbol;

typedef struct {
    const LoadedObject *needed_by;
    const ElfVersionNeed *version;
    const LoadedObject *provider; /* The library that lacks it; NULL if that is assumed. */
} VersionGap;

typedef VEC(UnresolvedSymbol) UnresolvedSymbols;
typedef VEC(VersionGap) VersionGaps;

typedef struct Process Process;

/* What one load did. Unlike the real loader it goes on after a failure, to find them all. */
typedef struct {
    const Process *process; /* With everything that was found, even if the load failed. */
    bool failed;
    const NeededLibrary *request;
    LoadedObjects added;   /* In the order of loading. */
    NeededLibraries unmet; /* Missing or unloadable. */
    NeededLibraries assumed;
    VersionGaps missing_versions;
    VersionGaps assumed_versions; /* What the unknown system must have, such as GLIBC_2.28. */
    /* Weak symbols are left out, and so are those that an unmet need or a missing version
     * explains. */
    UnresolvedSymbols unresolved;
    /* Defined nowhere in sight, but an assumed library might. They do not fail the load. */
    UnresolvedSymbols unjudged;
} Load;

/* Starts `executable`. With NULL the process is empty, and the caller sorts out the symbols that
 * an executable would define. */
NEVER_NULL const Load *process_start(Arena *arena, const LoaderSetup *setup,
                                     const char *executable);

typedef struct {
    const char *name;           /* A path if it has a slash; otherwise it is searched for. */
    const LoadedObject *caller; /* Whose search paths apply; NULL for the executable. */
    bool global;                /* RTLD_GLOBAL. */
    bool lazy;                  /* RTLD_LAZY. Python's import and ctypes both use RTLD_NOW. */
} LoadRequest;

/* dlopen. `arena` may be a short-lived one for a trial. */
NEVER_NULL const Load *process_load(Arena *arena, const Process *process, LoadRequest request);

/* On Windows, the same after os.add_dll_directory(). */
NEVER_NULL const Process *process_with_folder(Arena *arena, const Process *process,
                                              const char *folder);

/* In the order of loading. */
LoadedObjects process_objects(const Process *process);

/* The object that answers to a soname, or to a name that it was loaded by; or NULL. */
const LoadedObject *process_find(const Process *process, const char *name);
