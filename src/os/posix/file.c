#include "os/file.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "os/path.h"
#include "os/posix/descriptor.h"
#include "os/stream.h"

static FileKind kind_of_mode(mode_t mode)
{
    if (S_ISREG(mode))
        return FILE_REGULAR;
    return S_ISDIR(mode) ? FILE_FOLDER : FILE_OTHER;
}

FileKind file_kind(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 ? kind_of_mode(status.st_mode) : FILE_MISSING;
}

FileKind file_kind_or_link(Arena *arena, const char *path, const char **target)
{
    struct stat status;
    *target = NULL;
    if (lstat(path, &status) != 0)
        return FILE_MISSING;
    if (S_ISLNK(status.st_mode)) {
        char buffer[PATH_MAX];
        ssize_t length = readlink(path, buffer, sizeof buffer);
        if (length <= 0)
            return FILE_MISSING;
        *target = str_copy(arena, (Str){buffer, (size_t)length});
    }
    return kind_of_mode(status.st_mode);
}

bool file_is_usable(const char *path)
{
    return access(path, R_OK | W_OK) == 0;
}

void descriptor_close(void *resource)
{
    int *descriptor = resource;
    if (*descriptor >= 0)
        close(*descriptor);
    *descriptor = -1;
}

static bool read_all(Arena *arena, int descriptor, const char *path, size_t limit, Str *contents,
                     Error *error)
{
    struct stat status;
    if (fstat(descriptor, &status) != 0)
        return error_from_errno(error, path, errno);
    if (!S_ISREG(status.st_mode))
        return error_set(error, "%s: not a regular file", path);
    if ((uint64_t)status.st_size > limit)
        return file_refuse_size(path, limit, error);

    /* The size is only a hint: files under /proc report none. */
    size_t capacity = status.st_size ? (size_t)status.st_size + 1 : 4 * KIB;
    char *data = arena_bytes(arena, capacity);
    size_t length = 0;
    for (ssize_t got; (got = read(descriptor, data + length, capacity - length)) != 0;) {
        if (got < 0 && errno != EINTR)
            return error_from_errno(error, path, errno);
        length += got > 0 ? (size_t)got : 0;
        if (length > limit)
            return file_refuse_size(path, limit, error);
        if (length == capacity)
            data = vec_grow(arena, data, length, &capacity, 1);
    }
    data[length] = '\0';
    *contents = (Str){data, length};
    return true;
}

bool file_read(Arena *arena, const char *path, size_t limit, Str *contents, Error *error)
{
    int *descriptor = ARENA_NEW(arena, int);
    /* Without O_NONBLOCK, opening a named pipe would wait for a writer. */
    *descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (*descriptor < 0)
        return error_from_errno(error, path, errno);
    arena_defer(arena, descriptor_close, descriptor);
    bool succeeded = read_all(arena, *descriptor, path, limit, contents, error);
    descriptor_close(descriptor);
    return succeeded;
}

/* Renaming over one of these would destroy it, whatever it is redirected to. */
static bool is_stream(const char *path)
{
    return file_kind(path) == FILE_OTHER || str_starts_with(str_from(path), "/dev/std") ||
           str_starts_with(str_from(path), "/dev/fd/");
}

static bool write_to_stream(const char *path, Str contents, Error *error)
{
    int descriptor = open(path, O_WRONLY | O_APPEND | O_CLOEXEC);
    int failure = descriptor >= 0 && stream_write(descriptor, contents) ? 0 : errno;
    descriptor_close(&descriptor);
    return !failure || error_from_errno(error, path, failure);
}

/* Only root may give a file away, so its owner and group are kept as far as they can be. */
static bool take_on_status(int descriptor, const struct stat *like)
{
    bool is_owned = fchown(descriptor, like->st_uid, like->st_gid) == 0 ||
                    fchown(descriptor, (uid_t)-1, like->st_gid) == 0;
    return fchmod(descriptor, like->st_mode & (is_owned ? 07777 : 0777)) == 0;
}

/* `like` is NULL for a file with the usual mode. */
static bool fill(int descriptor, Str contents, const struct stat *like)
{
    return stream_write(descriptor, contents) && (!like || take_on_status(descriptor, like)) &&
           fsync(descriptor) == 0;
}

/* The file gets a name only once it is whole, so a kill while it is written leaves nothing. False
 * where the file system cannot do that, as with NFS. */
static bool replace_by_unnamed_file(Arena *arena, const char *path, Str contents,
                                    const struct stat *like)
{
#ifdef O_TMPFILE
    const char *temporary = string_format(arena, "%s.%ld.tmp", path, (long)getpid());
    int descriptor =
        open(path_parent(arena, path), O_WRONLY | O_TMPFILE | O_CLOEXEC, like ? 0600 : 0666);
    char link[32];
    (void)snprintf(link, sizeof link, "/proc/self/fd/%d", descriptor);
    bool is_named = descriptor >= 0 && fill(descriptor, contents, like) &&
                    linkat(AT_FDCWD, link, AT_FDCWD, temporary, AT_SYMLINK_FOLLOW) == 0;
    bool is_replaced = is_named && rename(temporary, path) == 0;
    descriptor_close(&descriptor);
    if (is_named && !is_replaced)
        unlink(temporary);
    return is_replaced;
#else
    (void)arena, (void)path, (void)contents, (void)like;
    return false;
#endif
}

static bool replace_file(Arena *arena, const char *path, Str contents, const struct stat *like,
                         Error *error)
{
    enum { ATTEMPTS = 100 };
    if (replace_by_unnamed_file(arena, path, contents, like))
        return true;
    const char *temporary = NULL;
    int descriptor = -1;
    for (int attempt = 0; descriptor < 0; attempt++) {
        temporary = string_format(arena, "%s.%ld-%d.tmp", path, (long)getpid(), attempt);
        descriptor = open(temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, like ? 0600 : 0666);
        if (descriptor < 0 && (errno != EEXIST || attempt == ATTEMPTS))
            return error_from_errno(error, path, errno);
    }
    int failure = fill(descriptor, contents, like) ? 0 : errno;
    if (close(descriptor) != 0 && !failure)
        failure = errno;
    if (!failure && rename(temporary, path) != 0)
        failure = errno;
    if (!failure)
        return true;
    unlink(temporary);
    return error_from_errno(error, path, failure);
}

bool file_write_atomically(Arena *arena, const char *path, Str contents, Error *error)
{
    return is_stream(path) ? write_to_stream(path, contents, error)
                           : replace_file(arena, path, contents, NULL, error);
}

bool file_prepare_edit(Arena *arena, const Source *source, Str text, FileEdit *edit, Error *error)
{
    if (!text_reencode(arena, source, &text, error))
        return false;
    const char *resolved = path_resolve(arena, source->path);
    if (!resolved || access(resolved, W_OK) != 0 || access(path_parent(arena, resolved), W_OK) != 0)
        return error_from_errno(error, source->path, errno);
    *edit = (FileEdit){resolved, text};
    return true;
}

bool file_apply_edit(Arena *arena, const FileEdit *edit, Error *error)
{
    struct stat status;
    if (stat(edit->path, &status) != 0)
        return error_from_errno(error, edit->path, errno);
    return replace_file(arena, edit->path, edit->bytes, &status, error);
}

static void close_folder(void *resource)
{
    DIR **folder = resource;
    if (*folder)
        closedir(*folder);
    *folder = NULL;
}

bool folder_list(Arena *arena, const char *path, Strings *names, Error *error)
{
    DIR **folder = ARENA_NEW(arena, DIR *);
    *names = (Strings){0};
    *folder = opendir(path);
    if (!*folder && errno == ENOMEM)
        arena_exhausted(arena);
    if (!*folder)
        return error_from_errno(error, path, errno);
    arena_defer(arena, close_folder, folder);
    for (const struct dirent *entry; (entry = readdir(*folder));) {
        Str name = str_from(entry->d_name);
        if (!str_is(name, ".") && !str_is(name, ".."))
            VEC_PUSH(arena, names, str_copy(arena, name));
    }
    close_folder(folder);
    strings_sort(names);
    return true;
}
