#include "os/lock.h"

#include "os/windows/api.h"

struct LockFile {
    HANDLE handle;
};

LockFile *lock_file_open(Arena *arena, const char *path)
{
    LockFile *file = ARENA_NEW(arena, LockFile);
    file->handle = handle_open(path, GENERIC_READ | GENERIC_WRITE, OPEN_ALWAYS);
    arena_defer(arena, handle_close, &file->handle);
    return file;
}

LockOutcome lock_wait(LockFile *file, uint32_t number, LockMode mode)
{
    return file->handle &&
                   LockFileEx(file->handle, mode == LOCK_EXCLUSIVE ? LOCKFILE_EXCLUSIVE_LOCK : 0, 0,
                              1, 0, &(OVERLAPPED){.Offset = number})
               ? LOCK_TAKEN
               : LOCK_UNSUPPORTED;
}
