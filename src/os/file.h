/* Reading and writing whole files, and looking at folders. */
#pragma once

#include "base/source.h"
#include "base/text.h"

/* The largest text file that is read. */
#define TEXT_FILE_LIMIT (128 * MIB)

typedef enum { FILE_MISSING, FILE_REGULAR, FILE_FOLDER, FILE_OTHER } FileKind;

/* Follows symbolic links. */
FileKind file_kind(const char *path);

/* Does not follow a link: that is FILE_OTHER, with what it says in `target`, else NULL. */
FileKind file_kind_or_link(Arena *arena, const char *path, const char **target);

/* Whether this process may read and write it. */
bool file_is_usable(const char *path);

/* The text of a small file, as in /sys, without the space around it; empty if it cannot be read. */
Str file_read_attribute(Arena *arena, const char *path);

/* Reads a regular file of at most `limit` bytes. A NUL follows the contents. */
bool file_read(Arena *arena, const char *path, size_t limit, Str *contents, Error *error);

/* For os/: the error of a file that is larger than `limit`. Gives false. */
bool file_refuse_size(const char *path, size_t limit, Error *error);

/* For os/: from "UTF-8" to "UTF-16LE" or "UTF-16BE", or back. A NUL follows the result. */
bool text_convert(Arena *arena, const char *from, const char *to, Str *text, Error *error);

/* Takes off a byte-order mark, and turns UTF-16 that has one into UTF-8. On failure `text` is as it
 * was, and the error holds the cause alone. */
bool text_decode(Arena *arena, Str *text, Error *error);

/* file_read(), then text_decode(). */
bool file_read_text(Arena *arena, const char *path, size_t limit, Str *text, Error *error);

/* The same for a file that messages point into. */
bool file_read_source(Arena *arena, const char *path, const Source **source, Error *error);

/* The same for standard input, whose path is STANDARD_INPUT_NAME. */
#define STANDARD_INPUT_NAME "<stdin>"
#define STANDARD_INPUT_LIMIT (32 * MIB)
bool file_read_standard_input(Arena *arena, const Source **source, Error *error);

/* Gives `text` the encoding and the mark of the source's file. Fails if that file has changed. */
bool text_reencode(Arena *arena, const Source *source, Str *text, Error *error);

/* Replaces `path` in one step: a reader sees the old contents or the new, never a part.
 * A device, a pipe or /dev/stdout is written to instead. */
bool file_write_atomically(Arena *arena, const char *path, Str contents, Error *error);

typedef struct {
    const char *path; /* Past any symbolic links, which stay as they are. */
    Str bytes;
} FileEdit;

/* New text for a file that file_read_source() read, in that file's encoding. Fails if the file has
 * changed since, or may not be written. */
bool file_prepare_edit(Arena *arena, const Source *source, Str text, FileEdit *edit, Error *error);

/* In one step, keeping the file's mode and owner. */
bool file_apply_edit(Arena *arena, const FileEdit *edit, Error *error);

/* The names in a folder, sorted, without "." and "..". */
bool folder_list(Arena *arena, const char *path, Strings *names, Error *error);
/* The same, with none for a folder that cannot be read. */
Strings folder_names(Arena *arena, const char *path);

/* Sets "PATH: ", unless it is NULL, and the system's words for the errno `number`, and gives false.
 */
void error_format_errno(Error *error, const char *path, int number);
#define error_from_errno(...) (error_format_errno(__VA_ARGS__), error_result())
