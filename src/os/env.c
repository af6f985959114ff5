#include "os/env.h"

#include <stdlib.h>

const char *env_get(const char *name)
{
    return getenv(name);
}

const char *env_get_nonempty(const char *name)
{
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

bool env_is_on(const char *variable)
{
    static const char *const words[] = {"1", "true", "yes", "on"};
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        if (str_is_ignoring_case(str_from(env_get(variable)), words[i]))
            return true;
    }
    return false;
}
