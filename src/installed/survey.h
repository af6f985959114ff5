/* What the steps that build an environment's Stack share. */
#pragma once

#include "binary/loader/process.h"
#include "installed/installed.h"
#include "installed/packages/environment.h"
#include "installed/packages/imports.h"

/* A package that Python can import, or conda's libraries link to. */
typedef struct InstalledPackage InstalledPackage;
struct InstalledPackage {
    Distribution *distribution;
    Package *package;
    VEC(const InstalledPackage *) dependents;
    const Process *process; /* After its import; NULL if that was not tried. */
};

typedef VEC(InstalledPackage) InstalledPackages;

/* A file that a member lists as a library. It may have been deleted. */
typedef struct LibraryFile LibraryFile;
struct LibraryFile {
    const char *path;
    const InstalledPackage *member;
    const LibraryFile *next; /* Of the same file name. */
};

typedef struct {
    Arena *arena;
    const Environment *environment;
    const Machine *machine;
    Stack *stack;
    Installed *installed;
    InstalledPackages members;
    InstalledPackages
        leftovers; /* Older entries for the same packages, which an upgrade failed to remove. */
    const InstalledPackage *torch; /* NULL without it. */
    const Package *numpy;          /* The same. */
    bool brings_cuda;              /* A package holds CUDA's runtime. */
    Strings absent_cuda; /* The packages of known libraries that are required, and not installed. */
    Map libraries;       /* The first LibraryFile of each file name. */
    Map *answers; /* To questions that take a walk over all packages, which each package may ask. */
    bool is_for_any_stack; /* A sheet is being made, so nothing can be skipped. */
    LoaderSetup setup;
    bool sees_python;       /* The interpreter's own symbols are known. */
    const Process *process; /* After `import torch`, or without torch after Python's start. */
    Map loaded; /* The libraries that some import loads, by real path and by file name. */
} Survey;

static inline bool survey_is_windows(const Survey *survey)
{
    return survey->environment->python.is_windows;
}

/* The one that the environment was made for. */
static inline Os survey_os(const Survey *survey)
{
    return survey_is_windows(survey)              ? OS_WINDOWS
           : survey->environment->python.is_macos ? OS_MACOS
                                                  : OS_LINUX;
}

void survey_index_libraries(Survey *survey);

/* Where the answer to a question is kept; it holds NULL until that is first worked out. */
const void **survey_answer(const Survey *survey, const char *question, const char *name);

/* The first installed file with this name, or NULL. */
const LibraryFile *survey_library_named(const Survey *survey, const char *name);

/* The member whose file `path` is, or NULL. */
const InstalledPackage *survey_owner(const Survey *survey, const char *path);

FoundLibrary survey_library(const Survey *survey, const char *path);

/* Whether it is checked: with an added package, the packages that were there already are not. */
bool survey_judges(const Survey *survey, const InstalledPackage *member);

/* Read once for all machines. */
NEVER_NULL const Imports *survey_imports(const Survey *survey, const InstalledPackage *member);
/* Quicker, and complete only about what is sure to be imported. */
const Imports *survey_sure_imports(const Survey *survey, const InstalledPackage *member);
