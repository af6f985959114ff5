/* Making, moving and removing files and folders. */
#pragma once

#include "os/file.h"

/* With any missing parents. One that exists is fine. */
bool folder_create(Arena *arena, const char *path, Error *error);

/* A folder of a new name in `parent`. It and all that it holds go with the arena. */
bool folder_create_scratch(Arena *arena, const char *parent, const char **path, Error *error);

/* Removes a file, or a folder and all that it holds, as far as it can. Follows no link. */
void tree_remove(const char *path);

/* In one step, within one file system. */
bool file_move(const char *from, const char *to, Error *error);

/* A symbolic link, in place of whatever file was at `path`. One that is already right stays, since
 * another process may be using it. */
bool link_create(const char *target, const char *path, Error *error);

/* For a scratch file, which need not appear in one step or survive a crash. */
bool file_write_scratch(const char *path, Str contents, Error *error);

/* The same for a new file that can be executed. */
bool file_write_script(const char *path, Str contents, Error *error);

/* Makes the file if it is missing. */
bool file_append(const char *path, Str contents, Error *error);

/* Copies a regular file with its permissions. A link at `to` is replaced, not followed. */
bool file_copy(Arena *arena, const char *from, const char *to, Error *error);

/* Puts an executable copy at `to` in one step, so that a process using the old file keeps it. */
bool file_install(Arena *arena, const char *from, const char *to, Error *error);
