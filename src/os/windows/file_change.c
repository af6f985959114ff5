/* As much of file_change.h and temporary.h as the commands that run on Windows use. */
#include "os/file_change.h"

#include <errno.h>

#include "os/env.h"
#include "os/file.h"
#include "os/path.h"
#include "os/temporary.h"
#include "os/windows/api.h"

bool folder_create(Arena *arena, const char *path, Error *error)
{
    if (file_kind(path) == FILE_FOLDER)
        return true;
    const char *parent = path_parent(arena, path);
    return (string_equal(parent, path) || folder_create(arena, parent, error)) &&
           (CreateDirectoryA(path, NULL) || error_from_windows(error, path) ||
            file_kind(path) == FILE_FOLDER);
}

static bool remove_all(void *context)
{
    Text *path = context;
    DWORD attributes = GetFileAttributesA(path->data);
    SetFileAttributesA(path->data, FILE_ATTRIBUTE_NORMAL);
    if (attributes == INVALID_FILE_ATTRIBUTES || !(attributes & FILE_ATTRIBUTE_DIRECTORY))
        return DeleteFileA(path->data);
    Strings names = attributes & FILE_ATTRIBUTE_REPARSE_POINT
                        ? (Strings){0}
                        : folder_names(path->arena, path->data);
    VEC_EACH (name, names)
        remove_all(&(Text){path->arena, (char *)path_join(path->arena, path->data, *name)});
    return RemoveDirectoryA(path->data);
}

void tree_remove(const char *path)
{
    Arena arena = {0};
    arena_guard(&arena, remove_all, &(Text){&arena, (char *)path}, NULL);
    arena_release(&arena);
}

static void remove_scratch(void *path)
{
    tree_remove(path);
}

bool folder_create_scratch(Arena *arena, const char *parent, const char **path, Error *error)
{
    if (!folder_create(arena, parent, error))
        return false;
    for (unsigned number = 0;; number++) {
        *path = string_format(arena, "%s/torchready-%lu-%u", parent, GetCurrentProcessId(), number);
        if (CreateDirectoryA(*path, NULL))
            break;
        if (GetLastError() != ERROR_ALREADY_EXISTS)
            return error_from_windows(error, parent);
    }
    arena_defer(arena, remove_scratch, (void *)*path);
    return true;
}

bool temporary_folder_for_code(Arena *arena, const char **folder, Error *error)
{
    return folder_create_scratch(arena, env_user_folder(arena, USER_TEMPORARY), folder, error);
}

bool file_move(const char *from, const char *to, Error *error)
{
    return MoveFileExA(from, to, MOVEFILE_REPLACE_EXISTING) || error_from_windows(error, to);
}

static bool write_file(const char *path, Str contents, bool flushes, Error *error)
{
    HANDLE file = handle_open(path, GENERIC_WRITE, CREATE_ALWAYS);
    DWORD written = 0;
    bool is_whole = (file && WriteFile(file, contents.ptr, (DWORD)contents.len, &written, NULL) &&
                     written == contents.len && (!flushes || FlushFileBuffers(file))) ||
                    error_from_windows(error, path);
    handle_close(&file);
    return is_whole;
}

bool file_write_scratch(const char *path, Str contents, Error *error)
{
    return write_file(path, contents, false, error);
}

bool file_write_atomically(Arena *arena, const char *path, Str contents, Error *error)
{
    const char *temporary = string_format(arena, "%s.%lu.tmp", path, GetCurrentProcessId());
    if (write_file(temporary, contents, true, error) && file_move(temporary, path, error))
        return true;
    DeleteFileA(temporary);
    return false;
}

bool file_prepare_edit(Arena *arena, const Source *source, Str text, FileEdit *edit, Error *error)
{
    if (!text_reencode(arena, source, &text, error))
        return false;
    *edit = (FileEdit){source->path, text};
    return file_is_usable(source->path) || error_from_errno(error, source->path, EACCES);
}

bool file_apply_edit(Arena *arena, const FileEdit *edit, Error *error)
{
    return file_write_atomically(arena, edit->path, edit->bytes, error);
}
