/* Why a library would not load, as the loader's model or a sheet shows it. */
#pragma once

#include "base/dotted.h"
#include "base/platform.h"
#include "base/text.h"

typedef struct Package Package;

/* A zeroed one is no file. */
typedef struct {
    const char *name;       /* Its path from the site folder or prefix, where it is in one. */
    const char *host_path;  /* NULL if it is not on this machine's disk. */
    const Package *package; /* NULL for one of the system's. */
} FoundLibrary;

/* Beside each, what LoadFault.names holds. */
typedef enum {
    FAULT_MISSING_LIBRARY,  /* The libraries. */
    FAULT_SHADOWED_LIBRARY, /* The symbols or versions that the wrong copy lacks, if any. */
    FAULT_UNDEFINED_SYMBOL, /* The symbols, demangled. */
    FAULT_PYTHON_SYMBOL,    /* The same, for those that the interpreter should define. */
    FAULT_STRING_ABI,       /* The same, for those that exist under the other ABI. */
    FAULT_SYMBOL_VERSION,   /* The versions, such as GLIBCXX_3.4.32. */
    FAULT_GLIBC,            /* The one release that would do, such as "2.32". */
    FAULT_EXECUTABLE_STACK,
    FAULT_WRONG_CPU,    /* The platform that the file is for. */
    FAULT_WRONG_PYTHON, /* The Python that the file is for. */
    FAULT_CORRUPT,      /* What is wrong with the file. */
} FaultKind;

typedef VEC(const Package *) PackageList;

/* One cause, with everything that it breaks. */
typedef struct {
    FaultKind kind;
    bool certain;          /* Importing one of the broken packages is sure to run into it. */
    bool is_variant;       /* `file` is one of several builds of a library, none of which loads. */
    FoundLibrary file;     /* The first that was found not to load. */
    FoundLibrary provider; /* The library that should have served it, as the loader found it. */
    /* The copy that would serve: hidden by `provider`, out of the loader's sight, or deleted. */
    FoundLibrary intended;
    const char *route;      /* How the loader came by `provider`: "LD_LIBRARY_PATH". */
    StringAbi string_abi;   /* Of `file`, for FAULT_STRING_ABI. */
    Dotted cuda;            /* That of `file`, where a sheet tells it. */
    bool is_opened;         /* The package opens the library by name, and no file links to it. */
    bool is_systems;        /* The stack has no CUDA of its own, so it counts on the system's. */
    bool needs_torch_first; /* It is found only if the program has imported torch. */
    bool
        is_only_older; /* `provider` has every symbol, and `names` are its release and the floor. */
    bool is_minor;     /* It mostly runs all the same. */
    Strings folders;   /* Of the stack's copies of what is opened by name. */
    Strings names;
    PackageList broken; /* Empty where the interpreter itself does not start. */
} LoadFault;

typedef VEC(LoadFault) LoadFaults;
