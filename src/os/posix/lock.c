#include "os/lock.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

struct LockFile {
    int descriptor;
};

static void close_lock_file(void *resource)
{
    const LockFile *file = resource;
    if (file->descriptor >= 0)
        close(file->descriptor);
}

LockFile *lock_file_open(Arena *arena, const char *path)
{
    LockFile *file = ARENA_NEW(arena, LockFile);
    file->descriptor = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    arena_defer(arena, close_lock_file, file);
    return file;
}

static LockOutcome apply(const LockFile *file, int command, uint32_t number, short type)
{
    /* Older network protocols carry an offset as a signed 32-bit number. */
    struct flock range = {
        .l_type = type, .l_whence = SEEK_SET, .l_start = number % INT32_MAX, .l_len = 1};
    while (fcntl(file->descriptor, command, &range) != 0) {
        if (errno != EINTR)
            return errno == EAGAIN || errno == EACCES ? LOCK_BUSY : LOCK_UNSUPPORTED;
    }
    return LOCK_TAKEN;
}

LockOutcome lock_try(LockFile *file, uint32_t number, LockMode mode)
{
    return apply(file, F_OFD_SETLK, number, mode == LOCK_SHARED ? F_RDLCK : F_WRLCK);
}

LockOutcome lock_wait(LockFile *file, uint32_t number, LockMode mode)
{
    return apply(file, F_OFD_SETLKW, number, mode == LOCK_SHARED ? F_RDLCK : F_WRLCK);
}

void lock_release(LockFile *file, uint32_t number)
{
    apply(file, F_OFD_SETLK, number, F_UNLCK);
}
