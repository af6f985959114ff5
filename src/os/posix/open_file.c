#include "os/open_file.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "os/file.h"
#include "os/posix/descriptor.h"

void open_file_close(OpenFile *file)
{
    descriptor_close(&file->descriptor);
}

static void close_on_release(void *file)
{
    open_file_close(file);
}

bool open_file(Arena *arena, const char *path, OpenFile **file, Error *error)
{
    OpenFile *opened = ARENA_NEW(arena, OpenFile);
    /* Without O_NONBLOCK, opening a named pipe would wait for a writer. */
    opened->descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (opened->descriptor < 0)
        return error_from_errno(error, NULL, errno);
    arena_defer(arena, close_on_release, opened);

    struct stat status;
    if (fstat(opened->descriptor, &status) != 0 || !S_ISREG(status.st_mode)) {
        open_file_close(opened);
        return error_set(error, "not a regular file");
    }
    opened->size = (uint64_t)status.st_size;
    opened->identity = (FileIdentity){(uint64_t)status.st_dev, status.st_ino};
    *file = opened;
    return true;
}

bool open_file_read(const OpenFile *file, uint64_t offset, void *buffer, size_t size, Error *error)
{
    for (size_t done = 0; done < size;) {
        ssize_t got =
            pread(file->descriptor, (char *)buffer + done, size - done, (off_t)(offset + done));
        if (got == 0)
            return error_set(error, "the file shrank while it was read");
        if (got < 0 && errno != EINTR)
            return error_from_errno(error, NULL, errno);
        done += got > 0 ? (size_t)got : 0;
    }
    return true;
}

typedef struct {
    void *address;
    size_t size;
} Mapping;

static void unmap(void *resource)
{
    Mapping *mapping = resource;
    munmap(mapping->address, mapping->size);
}

bool open_file_map(Arena *arena, const OpenFile *file, const char **mapping, Error *error)
{
    *mapping = "";
    if (file->size == 0)
        return true;
    Mapping *mapped = ARENA_NEW(arena, Mapping);
    mapped->size = file->size;
    mapped->address = mmap(NULL, mapped->size, PROT_READ, MAP_PRIVATE, file->descriptor, 0);
    if (mapped->address == MAP_FAILED && errno == ENOMEM)
        arena_exhausted(arena);
    if (mapped->address == MAP_FAILED)
        return error_from_errno(error, NULL, errno);
    arena_defer(arena, unmap, mapped);
    *mapping = mapped->address;
    return true;
}
