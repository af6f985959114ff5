/* Windows's own interface. program.manifest makes its `char` functions take UTF-8. */
#pragma once

#define WIN32_LEAN_AND_MEAN
#define NOGDI
/* It has functions with the names of two of our types. */
#define LockFile WindowsLockFile
#define OpenFile WindowsOpenFile
#include <windows.h>
#undef LockFile
#undef OpenFile

#include "base/text.h"

/* As error_from_errno(), for the call that has just failed. */
bool error_from_windows(Error *error, const char *path);

/* Closes the HANDLE that `resource` points to, if it is open, and leaves NULL in it. */
void handle_close(void *resource);

/* Whatever else has it open may go on reading, writing or replacing it. NULL on failure. */
HANDLE handle_open(const char *path, DWORD access, DWORD disposition);

/* Its standard input, output and error are `streams`. `changes` are as in ProcessSpec. With a
 * `job`, it and its descendants end when that is closed. */
bool spawn_start(Arena *arena, Strings arguments, Strings changes, HANDLE streams[3], HANDLE job,
                 HANDLE *process, Error *error);
