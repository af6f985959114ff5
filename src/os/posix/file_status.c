#include "os/file_status.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "os/env.h"
#include "os/path.h"
#include "os/posix/kernel.h"

static uint64_t nanoseconds(struct timespec time)
{
    return (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec;
}

static FileStatus status_from(struct stat status)
{
    FileKind other = S_ISDIR(status.st_mode) ? FILE_FOLDER : FILE_OTHER;
    return (FileStatus){S_ISREG(status.st_mode) ? FILE_REGULAR : other, (uint64_t)status.st_size,
                        status.st_ino, nanoseconds(status.st_mtim), nanoseconds(status.st_ctim)};
}

FileStatus file_status(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 ? status_from(status) : (FileStatus){FILE_MISSING};
}

FileStatus link_status(const char *path)
{
    struct stat status;
    return lstat(path, &status) == 0 ? status_from(status) : (FileStatus){FILE_MISSING};
}

void file_touch(const char *path)
{
    utimensat(AT_FDCWD, path, NULL, 0);
}

static const char *if_executable(Arena *arena, const char *path)
{
    return file_kind(path) == FILE_REGULAR && access(path, X_OK) == 0 ? path_absolute(arena, path)
                                                                      : NULL;
}

const char *program_find(Arena *arena, const char *name)
{
    if (strchr(name, '/'))
        return if_executable(arena, name);
    const char *path = env_get("PATH");
    Str rest = str_from(path ? path : "/usr/bin:/bin");
    for (Str folder; str_split(&rest, ':', &folder);) {
        const char *place = folder.len > 0 ? str_copy(arena, folder) : ".";
        const char *found = if_executable(arena, path_join(arena, place, name));
        if (found)
            return found;
    }
    return NULL;
}
