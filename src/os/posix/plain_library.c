/* The rest of library.h, without Linux's loader and /proc. */
#include "os/library.h"

#include <dlfcn.h>

#include "os/path.h"

bool library_may_exist(Arena *arena, const char *name)
{
    (void)arena, (void)name;
    return true;
}

const char *own_program_path(void)
{
    static const char in_this_file = 0;
    Dl_info found;
    return dladdr(&in_this_file, &found) ? found.dli_fname : "torchready";
}

const char *own_code_folder(Arena *arena)
{
    const char *program = path_resolve(arena, own_program_path());
    return program ? path_parent(arena, program) : NULL;
}
