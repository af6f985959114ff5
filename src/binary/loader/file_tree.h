/* The files that a process sees, each looked at and opened once, however many targets ask.
 *
 * Paths are absolute and as the process would write them: under a root, they leave the root out. */
#pragma once

#include "binary/binary.h"
#include "os/file.h"

typedef struct FileTree FileTree;

/* `root` is an unpacked image, which no link or ".." leaves; NULL for this machine's own files. */
NEVER_NULL FileTree *file_tree_new(Arena *arena, const char *root);

/* A tree that starts out the same and shares what was read, to which files can be added. */
NEVER_NULL FileTree *file_tree_overlay(FileTree *base);

/* An overlay in which names compare as they do on Windows. */
NEVER_NULL FileTree *file_tree_ignoring_case(FileTree *base);

/* Makes `binary` appear at `path` in an overlay, with its folders. NULL hides the file there. */
void file_tree_place(FileTree *overlay, const char *path, Binary *binary);

/* With links resolved; NULL if it does not exist or the links loop. `kind` may be NULL. */
const char *file_tree_resolve(FileTree *tree, const char *path, FileKind *kind);

/* The path by which this machine opens it, for file_read() and folder_list(); NULL as above. */
const char *file_tree_host_path(FileTree *tree, const char *path);

/* The same Binary for every path that resolves alike; NULL if no regular file is there. */
Binary *file_tree_binary(FileTree *tree, const char *path);
