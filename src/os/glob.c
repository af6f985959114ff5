#include "os/glob.h"

#include "os/file.h"
#include "os/path.h"

bool glob_is_pattern(const char *text)
{
    return strpbrk(text, "*?[") != NULL;
}

static void collect(Arena *arena, const char *path, Str pattern, Strings *found)
{
    if (pattern.len == 0) {
        if (file_kind(path) == FILE_REGULAR)
            VEC_PUSH(arena, found, path);
        return;
    }
    Str first;
    Str rest = STR("");
    str_cut(pattern, '/', &first, &rest);
    const char *part = first.len > 0 ? str_copy(arena, first) : ".";
    if (!glob_is_pattern(part)) {
        collect(arena, path_join(arena, path, part), rest, found);
        return;
    }
    bool any_depth = string_equal(part, "**");
    if (any_depth)
        collect(arena, path, rest.len > 0 ? rest : STR("*"), found);
    Strings names = folder_names(arena, path);
    VEC_EACH (name, names) {
        const char *link;
        if (!path_name_matches(part, *name))
            continue;
        const char *child = path_join(arena, path, *name);
        /* Links are not followed to any depth, since they can form a loop. */
        if (!any_depth || file_kind_or_link(arena, child, &link) == FILE_FOLDER)
            collect(arena, child, any_depth ? pattern : rest, found);
    }
}

Strings glob_files(Arena *arena, const char *folder, const char *pattern)
{
    Strings found = {0};
    size_t root = path_root_length(pattern);
    collect(arena, root ? str_copy(arena, (Str){pattern, root}) : folder, str_from(pattern + root),
            &found);
    strings_sort(&found);
    return found;
}
