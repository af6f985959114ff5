#include "binary/loader/tree_files.h"

#include "os/open_file.h"
#include "os/path.h"

FileKind tree_kind(FileTree *tree, const char *path)
{
    FileKind kind = FILE_MISSING;
    return file_tree_resolve(tree, path, &kind) ? kind : FILE_MISSING;
}

Str tree_text(Arena *arena, FileTree *tree, const char *path)
{
    const char *host_path = file_tree_host_path(tree, path);
    Str text;
    if (host_path && file_read_text(arena, host_path, TEXT_FILE_LIMIT, &text, NULL))
        return text;
    return STR("");
}

Str tree_mapping(Arena *arena, FileTree *tree, const char *path)
{
    const char *host_path = file_tree_host_path(tree, path);
    OpenFile *file;
    const char *mapping;
    if (!host_path || !open_file(arena, host_path, &file, NULL))
        return STR("");
    bool mapped = file->size > 0 && open_file_map(arena, file, &mapping, NULL);
    open_file_close(file);
    return mapped ? (Str){mapping, (size_t)file->size} : STR("");
}

Strings tree_names(Arena *arena, FileTree *tree, const char *folder)
{
    const char *host_path = file_tree_host_path(tree, folder);
    Strings names;
    if (host_path && folder_list(arena, host_path, &names, NULL))
        return names;
    return (Strings){0};
}

const char *tree_search(Arena *arena, FileTree *tree, const char *folders, const char *name)
{
    Str rest = str_from(folders);
    for (Str folder; str_split(&rest, path_list_separator, &folder);) {
        const char *path = path_join(arena, str_copy(arena, folder), name);
        if (path_is_absolute(path) && tree_kind(tree, path) == FILE_REGULAR)
            return path;
    }
    return NULL;
}

bool text_next_line(Str *text, Str *line)
{
    if (text->len == 0)
        return false;
    *line = str_take_until(text, "\r\n");
    *text = str_skip(*text, 1);
    return true;
}

Str text_setting(Str text, const char *key, char separator)
{
    for (Str line, name, value; text_next_line(&text, &line);)
        if (str_cut(line, separator, &name, &value) && str_is_ignoring_case(str_trim(name), key))
            return str_trim(value);
    return STR("");
}

bool path_is_within(const char *path, const char *folder)
{
    Str rest = str_from(path);
    if (!str_take_prefix(&rest, folder))
        return false;
    return rest.len == 0 || rest.ptr[0] == '/' || str_ends_with(str_from(folder), "/");
}
