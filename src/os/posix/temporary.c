#include "os/temporary.h"

#include <dirent.h>
#include <stdlib.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "os/env.h"
#include "os/path.h"

static void remove_folder(void *path)
{
    DIR *folder = opendir(path);
    if (folder) {
        for (const struct dirent *entry; (entry = readdir(folder));)
            unlinkat(dirfd(folder), entry->d_name, 0);
        closedir(folder);
    }
    rmdir(path);
}

#ifndef ST_NOEXEC
#define ST_NOEXEC 0 /* POSIX cannot tell. */
#endif

/* The loader would split the path at a colon, and expand a word after a dollar sign. nvcc
 * misreads the other characters. */
static bool can_hold_code(const char *path)
{
    struct statvfs mount;
    return !strpbrk(path, ":$'\"`,\\") && statvfs(path, &mount) == 0 && !(mount.f_flag & ST_NOEXEC);
}

bool temporary_folder_for_code(Arena *arena, const char **folder, Error *error)
{
    const char *places[] = {
        env_get_nonempty("TMPDIR"),
        "/tmp",
        env_get_nonempty("XDG_RUNTIME_DIR"),
        "/var/tmp",
        "/dev/shm",
        env_get_nonempty("HOME"),
    };
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        const char *place = places[i] ? path_resolve(arena, places[i]) : NULL;
        if (!place || !can_hold_code(place))
            continue;
        char *path = str_copy(arena, str_from(path_join(arena, place, "torchready-XXXXXX")));
        if (mkdtemp(path)) {
            arena_defer(arena, remove_folder, path);
            *folder = path;
            return true;
        }
    }
    return error_set(error,
                     "there is no temporary directory that can hold a library; set TMPDIR to "
                     "a writable one that is not mounted noexec");
}
