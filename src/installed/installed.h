/* What an environment's files showed for one machine. The rules turn these facts into findings. */
#pragma once

#include "binary/binary.h"
#include "catalog/known_breaks.h"
#include "machine/machine.h"
#include "model/stack.h"
#include "python/sys_path.h"

typedef struct {
    const Package *package;
    const char *name;       /* Of what it requires. */
    const char *specifiers; /* May be empty. */
    Place place;
    const Package *found; /* NULL if nothing of that name is installed. */
} RequirementGap;

typedef struct {
    const Package *first;
    const Package *second;
    Strings paths;        /* Libraries first. */
    const Package *owner; /* Whose version of the first path is on disk; NULL if unknown. */
} FileConflict;

typedef struct {
    const Package *package;
    const char *entry; /* The `__init__.py` that has gone, from the site directory. */
    size_t listed;     /* Python files in its RECORD. */
    size_t gone;
} LostFiles;

/* A package of the environment's own that Python does not import, since another comes first. */
typedef struct {
    const char *title; /* NULL if there is none. */
    const char *folder;
    const PathEntry *hidden_by;
} HiddenPackage;

/* The libcuda that CUDA's runtime would load, where that is not the driver's own. */
typedef struct {
    FoundLibrary file;
    const char *route;
    Dotted version;   /* Of a cuda-compat library. A Jetson's has none. */
    Dotted cuda;      /* The newest that it supports; may be unknown. */
    Strings branches; /* The drivers that it works over; none if it does not list them. */
    bool is_stub;     /* The toolkit's stand-in for linking. */
} DriverLibrary;

typedef enum {
    COMPAT_NOTHING, /* There is none, it is the driver's own version, or too little is known. */
    COMPAT_RESCUES, /* Programs see its version in place of the driver's. */
    COMPAT_OLDER,
    COMPAT_OTHER_BRANCH,
    COMPAT_UNSUPPORTED, /* A stub, or a GPU that it does not serve. */
    COMPAT_DOUBTFUL,    /* Some workstation cards are served, and the table does not say which. */
} CompatEffect;

CompatEffect driver_library_effect(const DriverLibrary *libcuda, const Machine *machine);

/* What Triton needs to compile a kernel. What could not be looked for is not missing. */
typedef struct {
    const Package *triton; /* NULL without it. */
    bool lacks_compiler;
    const char *missing_header; /* Where Python.h should be. */
    const char *ptxas;          /* The one that it would run for `gpu`, if that is too old. */
    const char *ptxas_variable; /* What names another. */
    Dotted ptxas_release;
    Dotted needed_release;
    const Gpu *gpu;
} JitTools;

/* A package that runs nvcc, and the one that it would find. */
typedef struct {
    const Package *package;
    const char *nvcc;   /* Where it would look; NULL if the system is unknown. */
    const char *origin; /* What points there, such as "CUDA_HOME"; NULL if nothing does. */
    bool exists;
    Dotted release; /* May be unknown. */
} NvccUse;

/* The libstdc++ that Python would load, where the compiler links to a newer one. */
typedef struct {
    FoundLibrary file; /* Zeroed if there is none. */
    const char *compiler;
    Dotted own; /* Their newest GLIBCXX versions. */
    Dotted compilers;
} OldLibstdcxx;

/* What one installed package requires of another's release. */
typedef struct {
    const Package *by;
    const char *name;
    Specifiers specifiers;
} InstalledLimit;

typedef struct {
    const KnownBreak *row;
    bool is_shown; /* Otherwise the files disprove it. */
} BreakSign;

struct Installed {
    const char *python;  /* To run its installer with; NULL if it is not on this machine. */
    const char *own_pip; /* The command that installs, where nothing activates it; else NULL. */
    const char *prefix;
    VEC(FoundLibrary) openmp_copies; /* On Windows, one for each package that has one. */
    bool has_pip;
    bool made_by_uv;
    VEC(InstalledLimit) limits;

    const char *lost_executable;
    Dotted glibc; /* The one that it would run on; may be unknown. */
    LoadFaults faults;
    VEC(RequirementGap) requirement_gaps;
    VEC(FileConflict) file_conflicts;
    VEC(LostFiles) lost_files;
    HiddenPackage hidden_torch;
    DriverLibrary driver_library;
    JitTools jit;
    VEC(NvccUse) nvcc_uses;
    OldLibstdcxx old_libstdcxx;
    VEC(BreakSign) break_signs;
};
