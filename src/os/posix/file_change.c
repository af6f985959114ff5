#include "os/file_change.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "os/open_file.h"
#include "os/path.h"
#include "os/stream.h"
#include "os/system.h"

bool folder_create(Arena *arena, const char *path, Error *error)
{
    if (file_kind(path) == FILE_FOLDER)
        return true;
    const char *parent = path_parent(arena, path);
    if (!string_equal(parent, path) && !folder_create(arena, parent, error))
        return false;
    if (mkdir(path, 0777) == 0)
        return true;
    int failure = errno == EEXIST ? ENOTDIR : errno;
    return file_kind(path) == FILE_FOLDER || error_from_errno(error, path, failure);
}

static void remove_scratch(void *path)
{
    tree_remove(path);
}

bool folder_create_scratch(Arena *arena, const char *parent, const char **path, Error *error)
{
    char *name = str_copy(arena, str_from(path_join(arena, parent, "XXXXXX")));
    if (!folder_create(arena, parent, error))
        return false;
    if (!mkdtemp(name))
        return error_from_errno(error, parent, errno);
    arena_defer(arena, remove_scratch, name);
    *path = name;
    return true;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk)
{
    (void)status, (void)kind, (void)walk;
    (void)remove(path);
    return 0;
}

static int make_writable(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)place;
    if (kind == FTW_D || kind == FTW_DNR)
        (void)chmod(path, (status->st_mode & 07777) | S_IRWXU);
    return 0;
}

void tree_remove(const char *path)
{
    enum { OPEN_FOLDERS = 16 };
    struct stat left;
    nftw(path, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
    if (lstat(path, &left) != 0)
        return;
    /* Archives and builds leave read-only folders, which only root can empty as they are. */
    nftw(path, make_writable, OPEN_FOLDERS, FTW_PHYS);
    nftw(path, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
}

bool file_move(const char *from, const char *to, Error *error)
{
    return rename(from, to) == 0 || error_from_errno(error, to, errno);
}

static bool links_to(const char *target, const char *path)
{
    char buffer[PATH_MAX];
    ssize_t length = readlink(path, buffer, sizeof buffer);
    return length > 0 && str_equal((Str){buffer, (size_t)length}, str_from(target));
}

bool link_create(const char *target, const char *path, Error *error)
{
    if (symlink(target, path) == 0 || links_to(target, path))
        return true;
    unlink(path);
    return symlink(target, path) == 0 || error_from_errno(error, path, errno);
}

static bool write_with_mode(const char *path, Str contents, int flag, mode_t mode, Error *error)
{
    int descriptor = open(path, O_WRONLY | O_CREAT | flag | O_CLOEXEC | O_NOFOLLOW, mode);
    if (descriptor < 0)
        return error_from_errno(error, path, errno);
    int failure = stream_write(descriptor, contents) ? 0 : errno;
    if (close(descriptor) != 0 && !failure)
        failure = errno;
    return !failure || error_from_errno(error, path, failure);
}

bool file_write_scratch(const char *path, Str contents, Error *error)
{
    return write_with_mode(path, contents, O_TRUNC, 0666, error);
}

bool file_write_script(const char *path, Str contents, Error *error)
{
    return write_with_mode(path, contents, O_TRUNC, 0777, error);
}

bool file_append(const char *path, Str contents, Error *error)
{
    return write_with_mode(path, contents, O_APPEND, 0666, error);
}

static bool copy_with_mode(Arena *arena, const char *from, const char *to, mode_t mode,
                           Error *error)
{
    OpenFile *file;
    const char *bytes;
    if (!open_file(arena, from, &file, error) || !open_file_map(arena, file, &bytes, error))
        return error_wrap(error, "%s", from);
    open_file_close(file);
    const char *temporary =
        string_format(arena, "%s.%s-%ld.tmp", to, system_name(arena), (long)getpid());
    bool installed = folder_create(arena, path_parent(arena, to), error) &&
                     write_with_mode(temporary, (Str){bytes, file->size}, O_TRUNC, mode, error) &&
                     file_move(temporary, to, error);
    if (!installed)
        unlink(temporary);
    return installed;
}

bool file_copy(Arena *arena, const char *from, const char *to, Error *error)
{
    struct stat status;
    if (stat(from, &status) != 0)
        return error_from_errno(error, from, errno);
    return copy_with_mode(arena, from, to, (status.st_mode & 0777) | S_IWUSR, error);
}

bool file_install(Arena *arena, const char *from, const char *to, Error *error)
{
    return copy_with_mode(arena, from, to, 0777, error);
}
