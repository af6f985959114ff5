#include "os/open_file.h"

#include <errno.h>
#include <io.h>
#include <stdio.h>

#include "os/file.h"
#include "os/file_change.h"
#include "os/partial_file.h"
#include "os/stream.h"
#include "os/windows/api.h"

static HANDLE handle_of(int descriptor)
{
    return (HANDLE)_get_osfhandle(descriptor);
}

static void descriptor_close(void *resource)
{
    int *descriptor = resource;
    if (*descriptor >= 0)
        _close(*descriptor);
    *descriptor = -1;
}

void open_file_close(OpenFile *file)
{
    descriptor_close(&file->descriptor);
}

bool open_file(Arena *arena, const char *path, OpenFile **file, Error *error)
{
    OpenFile *opened = ARENA_NEW(arena, OpenFile);
    BY_HANDLE_FILE_INFORMATION facts;
    HANDLE handle = handle_open(path, GENERIC_READ, OPEN_EXISTING);
    if (!handle)
        return error_from_windows(error, NULL);
    opened->descriptor = _open_osfhandle((intptr_t)handle, 0);
    arena_defer(arena, descriptor_close, &opened->descriptor);
    if (GetFileType(handle) != FILE_TYPE_DISK || !GetFileInformationByHandle(handle, &facts) ||
        facts.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY) {
        open_file_close(opened);
        return error_set(error, "not a regular file");
    }
    opened->size = (uint64_t)facts.nFileSizeHigh << 32 | facts.nFileSizeLow;
    opened->identity = (FileIdentity){facts.dwVolumeSerialNumber,
                                      (uint64_t)facts.nFileIndexHigh << 32 | facts.nFileIndexLow};
    *file = opened;
    return true;
}

bool open_file_read(const OpenFile *file, uint64_t offset, void *buffer, size_t size, Error *error)
{
    for (DWORD got = 0; size > 0; offset += got, size -= got, buffer = (char *)buffer + got) {
        OVERLAPPED at = {.Offset = (DWORD)offset, .OffsetHigh = (DWORD)(offset >> 32)};
        if (!ReadFile(handle_of(file->descriptor), buffer, (DWORD)SMALLER(size, 64 * MIB), &got,
                      &at))
            return error_from_windows(error, NULL);
        if (got == 0)
            return error_set(error, "the file shrank while it was read");
    }
    return true;
}

static void unmap(void *view)
{
    UnmapViewOfFile(view);
}

bool open_file_map(Arena *arena, const OpenFile *file, const char **mapping, Error *error)
{
    *mapping = "";
    if (file->size == 0)
        return true;
    HANDLE section =
        CreateFileMappingA(handle_of(file->descriptor), NULL, PAGE_READONLY, 0, 0, NULL);
    void *view = section ? MapViewOfFile(section, FILE_MAP_READ, 0, 0, 0) : NULL;
    bool is_mapped = view || error_from_windows(error, NULL);
    handle_close(&section);
    if (is_mapped) {
        arena_defer(arena, unmap, view);
        *mapping = view;
    }
    return is_mapped;
}

static void dispose_partial(void *resource)
{
    PartialFile *file = resource;
    if (file->descriptor >= 0 && file->size == 0)
        DeleteFileA(file->path);
    descriptor_close(&file->descriptor);
}

/* Its writer lets others read and rename it, and not write. */
bool partial_file_open(Arena *arena, const char *path, PartialFile **file, Error *error)
{
    *file = NULL;
    PartialFile *opened = ARENA_NEW(arena, PartialFile);
    HANDLE handle = CreateFileA(path, GENERIC_READ | GENERIC_WRITE,
                                FILE_SHARE_READ | FILE_SHARE_DELETE, NULL, OPEN_ALWAYS, 0, NULL);
    if (handle == INVALID_HANDLE_VALUE)
        return GetLastError() == ERROR_SHARING_VIOLATION || error_from_windows(error, path);
    *opened = (PartialFile){path, _open_osfhandle((intptr_t)handle, 0)};
    opened->size = (uint64_t)_lseeki64(opened->descriptor, 0, SEEK_END);
    arena_defer(arena, dispose_partial, opened);
    *file = opened;
    return true;
}

bool partial_file_append(PartialFile *file, Str bytes, Error *error)
{
    file->size += bytes.len;
    return stream_write(file->descriptor, bytes) || error_from_errno(error, file->path, errno);
}

bool partial_file_clear(PartialFile *file, Error *error)
{
    file->size = (uint64_t)_lseeki64(file->descriptor, 0, SEEK_SET);
    return SetEndOfFile(handle_of(file->descriptor)) || error_from_windows(error, file->path);
}

bool partial_file_finish(PartialFile *file, const char *path, Error *error)
{
    FlushFileBuffers(handle_of(file->descriptor));
    descriptor_close(&file->descriptor);
    return file_move(file->path, path, error);
}
