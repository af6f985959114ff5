#include "os/cache_root.h"

#include "os/env.h"
#include "os/path.h"

bool cache_find_root(Arena *arena, const char **root, Error *error)
{
    const char *own = env_get_nonempty("TORCHREADY_CACHE_DIR");
    const char *shared = env_get_nonempty("TORCH_EXTENSIONS_DIR");
    shared = shared ? shared : env_user_folder(arena, USER_CACHE);
    if (!own && !shared)
        return error_set(error,
                         "there is no home directory for the cache; set TORCHREADY_CACHE_DIR");
    *root = path_absolute(arena, own ? own : path_join(arena, shared, "torchready"));
    return true;
}
