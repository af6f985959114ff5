/* A Python installation, worked out from its files. Paths are those of its FileTree. */
#pragma once

#include "base/dotted.h"
#include "binary/loader/file_tree.h"

typedef enum {
    PREFIX_PLAIN, /* A system's Python, or one from pyenv or uv. */
    PREFIX_VENV,
    PREFIX_CONDA,
    PREFIX_PACKAGES_ONLY, /* A folder of installed packages, as from `pip install --target`. */
} PrefixKind;

typedef struct {
    PrefixKind kind;
    const char *prefix;
    const char *base_prefix;     /* Where the standard library is; NULL if that is not known. */
    const char *executable;      /* With links resolved; NULL if there is none. */
    const char *lost_executable; /* A link to an interpreter that has gone, or NULL. */
    Dotted version;              /* May be unknown. */
    bool is_windows;
    bool is_macos;
    const char
        *path_file; /* An embedded Python's python312._pth, which is all of sys.path; or NULL. */
    bool free_threaded;
    bool made_by_uv;
    bool isolated; /* A venv that sees neither the user's nor the system's packages. */
} PythonInstall;

/* Whether `path` is a venv, a conda or other prefix, a folder of packages, or a Python. */
bool python_install_is_at(Arena *arena, FileTree *files, const char *path);

/* The error holds the cause alone. */
bool python_install_read(Arena *arena, FileTree *files, const char *path, PythonInstall *python,
                         Error *error);

/* "python3.12", or "python3.13t": the name of its folders under lib and include. */
const char *python_install_folder_name(Arena *arena, const PythonInstall *python);

/* Sets the version to the newest that has a folder under PREFIX/lib, and says whether one does. */
bool python_install_version_from_folders(Arena *arena, FileTree *files, PythonInstall *python);

/* Takes in what pyvenv.cfg says, and gives its `home`. `release` may be left unknown. */
Str python_install_read_venv(Arena *arena, FileTree *files, PythonInstall *python, Dotted *release);
