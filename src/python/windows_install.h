/* Python as it is laid out on Windows. */
#pragma once

#include "python/python_install.h"

/* The prefix that `path` is, or is the python.exe of; NULL for anything else. */
const char *windows_prefix_at(Arena *arena, FileTree *files, const char *path);

/* Whether the packages in a directory were installed from wheels for Windows. */
bool windows_packages_in(Arena *arena, FileTree *files, const char *folder);

/* `python->prefix` is set, and so is the kind if it is PREFIX_PACKAGES_ONLY. */
void windows_install_read(Arena *arena, FileTree *files, PythonInstall *python);

/* As the tree names a path that a file on Windows holds. It may be of another machine. */
const char *windows_path(Arena *arena, const char *folder, Str written);
