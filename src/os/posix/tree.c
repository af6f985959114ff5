#include "os/tree.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "os/file_change.h"
#include "os/path.h"
#include "os/posix/kernel.h"
#include "os/stream.h"

#ifndef RENAME_EXCHANGE
#define RENAME_EXCHANGE 2
#endif

static bool list_below(Arena *arena, const char *top, const char *inner, TreeEntries *entries,
                       Error *error)
{
    Strings names = {0};
    if (!folder_list(arena, path_join(arena, top, inner), &names, error))
        return false;
    VEC_EACH (name, names) {
        const char *path = path_join(arena, inner, *name);
        FileStatus status = link_status(path_join(arena, top, path));
        VEC_PUSH(arena, entries, (TreeEntry){path, status});
        if (status.kind == FILE_FOLDER && !list_below(arena, top, path, entries, error))
            return false;
    }
    return true;
}

bool tree_list(Arena *arena, const char *folder, TreeEntries *entries, Error *error)
{
    *entries = (TreeEntries){0};
    return list_below(arena, folder, ".", entries, error);
}

static bool pour(int from, int to)
{
    char buffer[128 * KIB];
    for (ssize_t got; (got = read(from, buffer, sizeof buffer)) != 0;) {
        if (got < 0 ? errno != EINTR : !stream_write(to, (Str){buffer, (size_t)got}))
            return false;
    }
    return true;
}

static int create_like(const char *path, const struct stat *model)
{
    return open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, model->st_mode & 0777);
}

static bool close_written(int file, bool was_written, const char *path, Error *error)
{
    int failure = was_written ? 0 : errno;
    if (file >= 0 && close(file) != 0 && !failure)
        failure = errno;
    return !failure || error_from_errno(error, path, failure);
}

/* Python trusts a compiled module only if its source has kept its time. */
static bool copy_bytes(const char *from, const char *to, Error *error)
{
    int source = open(from, O_RDONLY | O_CLOEXEC);
    if (source < 0)
        return error_from_errno(error, from, errno);
    struct stat status;
    int copy = fstat(source, &status) == 0 ? create_like(to, &status) : -1;
    bool was_written = copy >= 0 && pour(source, copy) &&
                       futimens(copy, (struct timespec[]){status.st_atim, status.st_mtim}) == 0;
    bool succeeded = close_written(copy, was_written, to, error);
    close(source);
    return succeeded;
}

static bool copy_entry(Arena *arena, const char *from, const char *to, CopyManner manner,
                       Error *error)
{
    const char *target;
    FileKind kind = file_kind_or_link(arena, from, &target);
    if (kind == FILE_FOLDER)
        return folder_create(arena, to, error);
    if (target)
        return link_create(target, to, error);
    if (kind != FILE_REGULAR)
        return error_set(error, "%s is no file, directory or link", from);
    unlink(to);
    return (manner == COPY_AS_HARD_LINK && link(from, to) == 0) || copy_bytes(from, to, error);
}

bool tree_copy(Arena *arena, const char *from, const char *to, CopyManner manner, Error *error)
{
    Arena *scratch = arena_child(arena);
    TreeEntries entries = {0};
    bool succeeded = tree_list(scratch, from, &entries, error) && folder_create(scratch, to, error);
    for (size_t i = 0; succeeded && i < entries.count; i++) {
        const char *path = entries.items[i].path;
        succeeded = copy_entry(scratch, path_join(scratch, from, path),
                               path_join(scratch, to, path), manner, error);
    }
    arena_release(scratch);
    return succeeded;
}

bool file_rewrite(const char *path, Str contents, Error *error)
{
    struct stat status;
    int file = stat(path, &status) == 0 && unlink(path) == 0 ? create_like(path, &status) : -1;
    return close_written(file, file >= 0 && stream_write(file, contents), path, error);
}

bool folder_copy_access(const char *from, const char *to, Error *error)
{
    struct stat model;
    struct stat own;
    if (stat(from, &model) != 0 || stat(to, &own) != 0)
        return true;
    if (own.st_gid != model.st_gid && chown(to, (uid_t)-1, model.st_gid) != 0)
        return error_set(error, "%s cannot be given the group of %s", to, from);
    return own.st_mode == model.st_mode || chmod(to, model.st_mode & 07777) == 0 ||
           error_from_errno(error, to, errno);
}

static bool replace_in_two_steps(const char *fresh, const char *path, const char *retired,
                                 Error *error)
{
    if (rename(path, retired) != 0 && errno != ENOENT)
        return error_from_errno(error, path, errno);
    if (file_move(fresh, path, error))
        return true;
    (void)rename(retired, path);
    return false;
}

bool folder_replace(const char *fresh, const char *path, const char *retired, Error *error)
{
    if (kernel_exchange_names(fresh, path)) {
        (void)rename(fresh, retired);
        return true;
    }
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &before);
    bool replaced = replace_in_two_steps(fresh, path, retired, error);
    sigprocmask(SIG_SETMASK, &before, NULL);
    return replaced;
}

const char *folder_replace_obstacle(Arena *arena, const char *path)
{
    const char *parent = path_parent(arena, path);
    struct stat own;
    struct stat above;
    if (access(parent, W_OK) != 0)
        return string_format(arena, "%s cannot be written", parent);
    if (stat(path, &own) != 0 || stat(parent, &above) != 0)
        return NULL;
    if (own.st_dev != above.st_dev || own.st_ino == above.st_ino)
        return "it is a mount point";
    return access(path, W_OK) == 0 ? NULL : "it cannot be written";
}
