/* The packages that one machine gets, whatever kind of file they were read from. */
#pragma once

#include "base/platform.h"
#include "base/source.h"
#include "gpu/device_code.h"
#include "model/load_fault.h"
#include "packaging/specifier.h"
#include "sheet/sheet.h"

typedef enum {
    ORIGIN_UNKNOWN,
    ORIGIN_INDEX,
    ORIGIN_URL,
    ORIGIN_GIT,
    ORIGIN_FILE,   /* A wheel or an archive on disk. */
    ORIGIN_FOLDER, /* The user's own code. */
} Origin;

typedef enum {
    ARTIFACT_NONE, /* Nothing that the machine can install. */
    ARTIFACT_SOURCE,
    ARTIFACT_WHEEL,
    ARTIFACT_INSTALLED,
} Artifact;

/* The source of what an installer takes from its own default index. */
#define DEFAULT_INDEX_TITLE "PyPI"

/* How a package was foreseen, where nothing is locked. The texts may be NULL. */
typedef struct {
    Specifiers allowed;
    const char *reason;      /* Why it is this release. */
    const char *needed_by;   /* If it is not named, the package that brings it in. */
    const char *obstacle;    /* Why the installer would refuse it. */
    const char *conflict;    /* What it requires, and the pin that rules that out. */
    const char *right_name;  /* What this installer calls the package that was meant. */
    const char *doubt;       /* Why its release or its build cannot be told. */
    bool is_doubtful;        /* The installer may well take another. */
    bool may_be_other_build; /* Than the one that PyPI has of that release. */
    bool lacks_index;        /* Its local tag calls for an index that is not named. */
    bool is_generated;       /* The file was written by a tool, which leaves indexes out. */
} Prediction;

typedef struct Installed Installed;
typedef struct LockedPackage LockedPackage;

typedef struct RouteLog RouteLog;
typedef struct TrialRun TrialRun;
typedef VEC(Package *) Packages;

struct Package {
    const char *name;       /* Normalised. */
    const Version *version; /* NULL for a local project whose version is dynamic. */
    Origin origin;
    const char *source;     /* The index, URL or path, as it was written. */
    const char *why_source; /* How it came to that, if the project does not name it; else NULL. */
    Artifact artifact;
    const char *wheel; /* The file name, if it is a wheel. */
    uint64_t size;     /* Of the download; 0 if unknown. */
    Place place;

    /* Why it is there: the first package found to need it, and in which extra or group. */
    const Package *parent;
    const char *parent_list; /* "extra `gpu`"; NULL for a plain dependency. */
    Packages dependencies;   /* From a lock, only torch has them. */
    /* Dependencies for this platform that the lock ties to extras that were not selected. */
    Strings lost_dependencies;

    const LockedPackage *locked;  /* NULL unless it was read from a lock. */
    const char *conda_name;       /* NULL unless it is a conda package. */
    const Prediction *prediction; /* NULL unless an installer has yet to choose it. */
    bool is_own_build; /* Installed, and compiled by conda or its user rather than by its makers. */
    Sheet sheet;
};

typedef enum {
    EXCLUDED_NOTHING,
    EXCLUDED_PLATFORM, /* The lock was not made for it, so there are no packages. */
    EXCLUDED_PYTHON,
} Exclusion;

typedef struct Stack {
    Dotted python; /* The Python that the packages were chosen for. */
    bool free_threaded;
    /* Newer Pythons that the project allows and torch has no wheel for, if `python` was a guess. */
    Strings pythons_without_torch;
    /* What the project allows, if `python` was a guess; else NULL. */
    const Specifiers *open_pythons;
    Exclusion exclusion;
    /* Where no marker of the lock shows why the platform is excluded; else zeroed. */
    const char *exclusion_cause;
    Place exclusion_place;
    Packages packages; /* Those nearest to the project come first. */
    /* The packages that decide whether the GPU is used. */
    Packages frameworks;
    /* Those, and the other packages that hold, load or compile GPU code and could be judged. */
    Packages gpu_packages;
    Packages unjudged;          /* They show signs of GPU code, and nothing tells more. */
    const char *online_failure; /* Why --online could not settle it; else NULL. */
    LoadFaults faults;
    Dotted glibc; /* The one that it would run on; may be unknown. */

    const char *sync;      /* The command that installs it; NULL unless it is a project's. */
    const char *installer; /* Whose choices were foreseen; NULL unless some were. */
    const char *doubt;     /* Why it is not known which torch there is, if any; else NULL. */

    /* NULL unless it comes of install commands; the second says why some were not followed. */
    const RouteLog *log;
    const char *unfollowed;
    bool is_unresolved;              /* No releases meet all that the catalog's packages require. */
    bool toolkit_is_known;           /* An image tells whether there is an nvcc. */
    const struct Failures *failures; /* Those that were pasted beside it, or NULL. */

    const Installed *installed; /* NULL unless it was read from installed files. */
    const struct Stack *locked; /* For a project's environment, what its lock gives; else NULL. */
    const TrialRun *trial;      /* NULL unless it was run. */
} Stack;

/* NULL if it is absent. Linear in the size of the stack. */
Package *stack_find(const Stack *stack, const char *name);

/* It takes the place of any framework of its name. */
void stack_add_framework(Arena *arena, Stack *stack, const Package *package);

/* These are NULL if it is absent. */
const Package *stack_framework(const Stack *stack, const char *name);

static inline const Package *stack_torch(const Stack *stack)
{
    return stack_framework(stack, "torch");
}

static inline bool stack_has_framework(const Stack *stack, const Package *package)
{
    return stack_framework(stack, package->name) == package;
}

/* The framework that a report shows. */
static inline const Package *stack_gpu_package(const Stack *stack)
{
    return stack->frameworks.count ? stack->frameworks.items[0] : NULL;
}

/* The packages that are not the user's own. */
size_t stack_third_party_count(const Stack *stack);

/* "torch 2.9.1+cu128". */
const char *package_title(Arena *arena, const Package *package);

/* "torch comes in through mjlab", or that it is a direct dependency; NULL if that is not known. */
const char *package_route(Arena *arena, const Package *package);

/* The same release, and no sign of another flavor. */
bool package_same_build(const Package *a, const Package *b);

bool package_depends_on(const Package *package, const char *name);

/* Its first three release numbers; unknown if it has no version. */
Dotted package_release(const Package *package);

/* Whether the default index has the very build that is installed. */
static inline bool package_is_reinstallable(const Package *package)
{
    return package->version && !package->version->local && !package->conda_name &&
           package->origin != ORIGIN_FOLDER;
}
