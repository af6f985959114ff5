#include "os/library.h"

#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <sys/auxv.h>

#include "os/env.h"
#include "os/file.h"
#include "os/path.h"

#define LOADER_CACHE "/etc/ld.so.cache"
/* Where the loader looks for a library that its cache does not list. */
#define SYSTEM_FOLDERS \
    "/usr/lib/x86_64-linux-gnu:/usr/lib/aarch64-linux-gnu:/usr/lib64:/usr/lib:/lib64:/lib"

static bool may_be_in_folders(Arena *arena, Str folders, const char *name)
{
    Str part;
    Str folder;
    while (str_split(&folders, ':', &part)) {
        while (str_split(&part, ';', &folder)) {
            const char *path = path_join(arena, folder.len ? str_copy(arena, folder) : ".", name);
            if (str_contains(folder, "$") || file_kind(path) != FILE_MISSING)
                return true;
        }
    }
    return false;
}

bool library_may_exist(Arena *arena, const char *name)
{
    const char *search_path = env_get_nonempty("LD_LIBRARY_PATH");
    if (env_get_nonempty("LD_PRELOAD") || env_get_nonempty("LD_AUDIT") ||
        (search_path && may_be_in_folders(arena, str_from(search_path), name)) ||
        may_be_in_folders(arena, STR(SYSTEM_FOLDERS), name))
        return true;

    Arena *scratch = arena_child(arena);
    Str cache;
    bool listed = file_read(scratch, LOADER_CACHE, TEXT_FILE_LIMIT, &cache, NULL)
                      ? str_contains(cache, name)
                      : file_kind(LOADER_CACHE) != FILE_MISSING;
    arena_release(scratch);
    return listed;
}

const char *own_program_path(void)
{
    const char *link = "/proc/self/exe";
    /* With no loader's address, the program was run as an argument of the loader, which the link
     * then names. */
    if (getauxval(AT_BASE) != 0 && file_kind(link) == FILE_REGULAR)
        return link;
    return (const char *)getauxval(AT_EXECFN); /* NOLINT(performance-no-int-to-ptr) */
}

const char *own_code_folder(Arena *arena)
{
    static const char in_this_file = 0;
    Dl_info ignored;
    struct link_map *object = NULL;
    if (dladdr1(&in_this_file, &ignored, (void **)&object, RTLD_DL_LINKMAP) && object->l_name[0]) {
        /* Unlike the library's name, its origin stays right after a change of folder. */
        char *origin = arena_bytes(arena, (size_t)2 * PATH_MAX);
        return dlinfo(object, RTLD_DI_ORIGIN, origin) == 0 ? path_resolve(arena, origin) : NULL;
    }
    const char *program = path_resolve(arena, own_program_path());
    return program ? path_parent(arena, program) : NULL;
}
