#include "os/path.h"

static size_t last_separator(Str path)
{
    while (path.len && !path_is_separator(path.ptr[path.len - 1]))
        path.len--;
    return path.len ? path.len - 1 : STR_NOT_FOUND;
}

const char *path_join(Arena *arena, const char *folder, const char *name)
{
    if (path_is_absolute(name) || folder[0] == '\0' || string_equal(folder, "."))
        return name;
    if (string_equal(name, "."))
        return folder;
    Text path = {.arena = arena};
    text_add(&path, folder);
    text_add(&path, path_is_separator(folder[strlen(folder) - 1]) ? "" : "/");
    text_add(&path, name);
    return text_string(&path);
}

const char *path_parent(Arena *arena, const char *path)
{
    Str text = str_from(path);
    size_t root = path_root_length(path);
    while (text.len > root && path_is_separator(text.ptr[text.len - 1]))
        text.len--;
    size_t slash = last_separator(text);
    return slash == STR_NOT_FOUND ? "." : str_copy(arena, str_slice(text, 0, LARGER(slash, root)));
}

const char *path_name(const char *path)
{
    return path + (last_separator(str_from(path)) + 1);
}

const char *path_normalize(Arena *arena, const char *path)
{
    char *slashed = str_copy(arena, str_from(path));
    for (char *c = slashed; *c; c++)
        *c = (char)(path_is_separator(*c) ? '/' : *c);
    size_t absolute = path_root_length(slashed);
    Strings parts = {0};
    Str rest = str_from(slashed + absolute);
    Str part;
    while (str_split(&rest, '/', &part)) {
        bool goes_up = str_is(part, "..");
        if (goes_up && parts.count && !string_equal(parts.items[parts.count - 1], ".."))
            parts.count--;
        else if (part.len && !str_is(part, ".") && !(goes_up && absolute))
            VEC_PUSH(arena, &parts, str_copy(arena, part));
    }
    const char *joined = strings_join(arena, parts, "/");
    if (absolute)
        return string_format(arena, "%.*s%s", (int)absolute, slashed, joined);
    return parts.count ? joined : ".";
}

const char *path_absolute(Arena *arena, const char *path)
{
    const char *working_folder = path_is_absolute(path) ? NULL : path_resolve(arena, ".");
    return working_folder ? path_join(arena, working_folder, path) : path;
}

const char *path_settle(Arena *arena, const char *path)
{
    const char *resolved = path_resolve(arena, path);
    return resolved ? resolved : path_absolute(arena, path);
}

const char *path_below(const char *folder, const char *path)
{
    Str prefix = str_from(folder);
    str_take_suffix(&prefix, "/");
    if (strncmp(path, folder, prefix.len) != 0 || (path[prefix.len] && path[prefix.len] != '/'))
        return NULL;
    const char *rest = path + prefix.len + strspn(path + prefix.len, "/");
    return *rest ? rest : ".";
}
