#include "os/file.h"

#include <errno.h>
#include <io.h>

#include "os/file_status.h"
#include "os/open_file.h"
#include "os/path.h"
#include "os/windows/api.h"

/* The usual causes get the words that they have on other systems. */
bool error_from_windows(Error *error, const char *path)
{
    static const struct {
        DWORD code;
        int number;
    } usual[] = {{ERROR_FILE_NOT_FOUND, ENOENT}, {ERROR_PATH_NOT_FOUND, ENOENT},
                 {ERROR_ACCESS_DENIED, EACCES},  {ERROR_DISK_FULL, ENOSPC},
                 {ERROR_DIRECTORY, ENOTDIR},     {ERROR_NOT_ENOUGH_MEMORY, ENOMEM}};
    DWORD code = GetLastError();
    for (size_t i = 0; i < COUNT_OF(usual); i++) {
        if (usual[i].code == code)
            return error_from_errno(error, path, usual[i].number);
    }
    char cause[512] = "";
    FormatMessageA(FORMAT_MESSAGE_FROM_SYSTEM | FORMAT_MESSAGE_IGNORE_INSERTS, NULL, code, 0, cause,
                   sizeof cause, NULL);
    error_format(error, "%s%s%.*s (error %lu)", path ? path : "", path ? ": " : "",
                 STR_ARG(str_trim(str_from(cause))), code);
    if (error)
        error->kind = ERROR_SYSTEM;
    return false;
}

void handle_close(void *resource)
{
    HANDLE *handle = resource;
    if (*handle)
        CloseHandle(*handle);
    *handle = NULL;
}

HANDLE handle_open(const char *path, DWORD access, DWORD disposition)
{
    HANDLE handle =
        CreateFileA(path, access, FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, NULL,
                    disposition, FILE_FLAG_BACKUP_SEMANTICS, NULL);
    return handle == INVALID_HANDLE_VALUE ? NULL : handle;
}

FileKind file_kind(const char *path)
{
    DWORD attributes = GetFileAttributesA(path);
    if (attributes == INVALID_FILE_ATTRIBUTES)
        return FILE_MISSING;
    return attributes & FILE_ATTRIBUTE_DIRECTORY ? FILE_FOLDER : FILE_REGULAR;
}

/* Links and junctions are left for the system to follow. */
FileKind file_kind_or_link(Arena *arena, const char *path, const char **target)
{
    (void)arena;
    *target = NULL;
    return file_kind(path);
}

bool file_is_usable(const char *path)
{
    enum { READ_AND_WRITE = 6 };
    return _access(path, READ_AND_WRITE) == 0;
}

FileStatus file_status(const char *path)
{
    BY_HANDLE_FILE_INFORMATION facts;
    HANDLE handle = handle_open(path, 0, OPEN_EXISTING);
    bool is_known = handle && GetFileInformationByHandle(handle, &facts);
    handle_close(&handle);
    if (!is_known)
        return (FileStatus){FILE_MISSING};
    uint64_t ticks =
        (uint64_t)facts.ftLastWriteTime.dwHighDateTime << 32 | facts.ftLastWriteTime.dwLowDateTime;
    uint64_t nanoseconds = (ticks - 116444736000000000) * 100; /* From 1601 to 1970. */
    return (FileStatus){
        facts.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY ? FILE_FOLDER : FILE_REGULAR,
        (uint64_t)facts.nFileSizeHigh << 32 | facts.nFileSizeLow,
        (uint64_t)facts.nFileIndexHigh << 32 | facts.nFileIndexLow, nanoseconds, nanoseconds};
}

bool file_read(Arena *arena, const char *path, size_t limit, Str *contents, Error *error)
{
    OpenFile *file;
    if (!open_file(arena, path, &file, error))
        return error_wrap(error, "%s", path);
    char *data = file->size <= limit ? arena_bytes(arena, file->size + 1) : NULL;
    bool was_read = data && open_file_read(file, 0, data, file->size, error);
    open_file_close(file);
    if (!was_read)
        return data ? error_wrap(error, "%s", path) : file_refuse_size(path, limit, error);
    data[file->size] = '\0';
    *contents = (Str){data, file->size};
    return true;
}

static void end_search(void *resource)
{
    HANDLE *search = resource;
    if (*search != INVALID_HANDLE_VALUE)
        FindClose(*search);
    *search = INVALID_HANDLE_VALUE;
}

bool folder_list(Arena *arena, const char *path, Strings *names, Error *error)
{
    WIN32_FIND_DATAA entry;
    HANDLE *search = ARENA_NEW(arena, HANDLE);
    *names = (Strings){0};
    *search = FindFirstFileExA(path_join(arena, path, "*"), FindExInfoBasic, &entry,
                               FindExSearchNameMatch, NULL, FIND_FIRST_EX_LARGE_FETCH);
    if (*search == INVALID_HANDLE_VALUE)
        return error_from_windows(error, path);
    arena_defer(arena, end_search, search);
    do {
        Str name = str_from(entry.cFileName);
        if (!str_is(name, ".") && !str_is(name, ".."))
            VEC_PUSH(arena, names, str_copy(arena, name));
    } while (FindNextFileA(*search, &entry));
    end_search(search);
    strings_sort(names);
    return true;
}
