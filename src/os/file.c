#include "os/file.h"

#include <errno.h>

void error_format_errno(Error *error, const char *path, int number)
{
    if (!error)
        return;
    const char *cause = strerror(number); /* A constant, for any number that the system gives. */
    error_format(error, "%c%s", to_lower(cause[0]), cause + 1);
    error->kind = number == ENOMEM ? ERROR_MEMORY : ERROR_SYSTEM;
    if (path)
        error_prepend(error, "%s", path);
}

bool file_refuse_size(const char *path, size_t limit, Error *error)
{
    bool in_mib = limit >= MIB;
    return error_set(error, "%s: the file is larger than the limit of %zu %s", path,
                     in_mib ? limit / MIB : limit, in_mib ? "MiB" : "bytes");
}

Str file_read_attribute(Arena *arena, const char *path)
{
    Str contents;
    return file_read(arena, path, MIB, &contents, NULL) ? str_trim(contents) : STR("");
}

Strings folder_names(Arena *arena, const char *path)
{
    Strings names;
    return folder_list(arena, path, &names, NULL) ? names : (Strings){0};
}
