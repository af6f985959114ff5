/* Which environment is meant when none is named. A path is one in the tree, or NULL. */
#pragma once

#include "binary/loader/file_tree.h"

/* The one that uv would use for the project in `folder`, if it has been made. */
const char *discover_project_environment(Arena *arena, FileTree *files, const char *folder);

typedef enum {
    PYTHON_END,
    PYTHON_VIRTUAL_ENV,
    PYTHON_PROJECT_VENV, /* .venv in the search's folder. */
    PYTHON_MODULE,       /* EasyBuild's, if one is loaded. */
    PYTHON_CONDA_PREFIX,
    PYTHON_ON_PATH,
} PythonPlace;

typedef struct {
    const PythonPlace *order;
    const char *folder; /* The working folder, or the project's. */
    /* For a Python that is only read, which is then seen through pyenv's shim. NULL for one that
     * will be run, so that an environment with no Python to run is skipped. */
    FileTree *files;
} PythonSearch;

typedef struct {
    const char *path;   /* An environment or a Python; NULL if there is none. */
    const char *origin; /* "VIRTUAL_ENV", "PATH" and so on. */
} FoundPython;

FoundPython discover_python(Arena *arena, PythonSearch search);

/* The program that `path` stands for: itself, or in an environment bin/`name`, else bin/python.
 * NULL if there is none. */
const char *python_program(Arena *arena, const char *path, const char *name);

/* The activated venv or conda prefix, else python3 on PATH, seen through pyenv's shim. */
const char *discover_active_environment(Arena *arena, FileTree *files, const char *working_folder);

/* The likeliest one in an unpacked image, whose own PATH is not among its files. */
const char *discover_image_environment(Arena *arena, FileTree *files);

/* The Python that a portable application for Windows brings along, or NULL. */
const char *discover_portable_environment(Arena *arena, FileTree *files, const char *folder);
