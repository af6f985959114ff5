#include "os/env.h"

#include "os/path.h"
#include "os/posix/spawn.h"

Strings env_all(Arena *arena)
{
    Strings all = {0};
    for (char **variable = environ; variable && *variable; variable++)
        VEC_PUSH(arena, &all, *variable);
    return all;
}

const char *env_user_folder(Arena *arena, UserFolder which)
{
    static const char *const places[][2] = {
        [USER_HOME] = {"HOME", "."},
        [USER_CACHE] = {"XDG_CACHE_HOME", ".cache"},
        [USER_CONFIG] = {"XDG_CONFIG_HOME", ".config"},
        [USER_DATA] = {"XDG_DATA_HOME", ".local/share"},
        [USER_TEMPORARY] = {"TMPDIR", "/tmp"},
    };
    const char *chosen = env_get_nonempty(places[which][0]);
    const char *home = which == USER_TEMPORARY ? "/" : env_get_nonempty("HOME");
    return chosen || !home ? chosen : path_join(arena, home, places[which][1]);
}
