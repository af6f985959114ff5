#include "binary/loader/file_tree.h"

#include "base/map.h"
#include "base/text.h"
#include "os/path.h"

/* Linux's own limits. */
enum { LONGEST_PATH = 4096, MOST_LINKS = 40 };

/* What is at a path whose folders are all real. */
typedef struct {
    const char *path; /* Empty for the top folder, so that "/NAME" can be added to any. */
    FileKind kind;
    const char *link_target;
    Binary *binary;
    bool placed; /* It is in an overlay, and not on the disk. */
} FileNode;

struct FileTree {
    Arena *arena;
    const char *root;
    FileTree *base; /* NULL unless this is an overlay. */
    Map nodes;
    bool ignores_case;
    Map spellings; /* The true path by its lower case, and a key with a final slash for each listed
                      folder. */
};

FileTree *file_tree_new(Arena *arena, const char *root)
{
    FileTree *tree = ARENA_NEW(arena, FileTree);
    *tree = (FileTree){arena, root ? root : ""};
    FileNode *top = ARENA_NEW(arena, FileNode);
    *top = (FileNode){"", FILE_FOLDER};
    map_put(arena, &tree->nodes, STR(""), top);
    return tree;
}

FileTree *file_tree_overlay(FileTree *base)
{
    FileTree *tree = ARENA_NEW(base->arena, FileTree);
    *tree = (FileTree){base->arena, base->root, base, .ignores_case = base->ignores_case};
    return tree;
}

FileTree *file_tree_ignoring_case(FileTree *base)
{
    FileTree *tree = file_tree_overlay(base);
    tree->ignores_case = true;
    return tree;
}

static const char *path_of(const FileTree *tree, const FileNode *node)
{
    return strchr(node->path, '/') ? node->path : string_format(tree->arena, "%s/", node->path);
}

static const char *host_path_of(const FileTree *tree, const FileNode *node)
{
    return tree->root[0] ? string_format(tree->arena, "%s%s", tree->root, node->path)
                         : path_of(tree, node);
}

static FileNode *add_node(FileTree *tree, Str path)
{
    FileNode *node = ARENA_NEW(tree->arena, FileNode);
    node->path = str_copy(tree->arena, path);
    map_put(tree->arena, &tree->nodes, (Str){node->path, path.len}, node);
    return node;
}

static FileNode *node_at(FileTree *tree, Str path)
{
    FileNode *node = map_get(&tree->nodes, path);
    if (node)
        return node;
    if (tree->base)
        return node_at(tree->base, path);
    node = add_node(tree, path);
    node->kind = file_kind_or_link(tree->arena, host_path_of(tree, node), &node->link_target);
    return node;
}

static void note_spelling(FileTree *tree, const char *path)
{
    if (tree->ignores_case)
        map_put(tree->arena, &tree->spellings, str_from(str_lower(tree->arena, str_from(path))),
                path);
}

/* For a name that is not there as it is written. */
static FileNode *other_spelling(FileTree *tree, const FileNode *folder, FileNode *missing)
{
    Arena *arena = tree->arena;
    if (map_add_new(arena, &tree->spellings, str_from(string_format(arena, "%s/", folder->path)))) {
        Strings names = folder_names(arena, host_path_of(tree, folder));
        VEC_EACH (name, names)
            note_spelling(tree, string_format(arena, "%s/%s", folder->path, *name));
    }
    const char *path =
        map_get(&tree->spellings, str_from(str_lower(arena, str_from(missing->path))));
    return path ? node_at(tree, str_from(path)) : missing;
}

static FileNode *place_node(FileTree *overlay, const FileNode *hidden, FileKind kind)
{
    FileNode *node = add_node(overlay, str_from(hidden->path));
    node->kind = kind;
    node->placed = true;
    note_spelling(overlay, node->path);
    return node;
}

static FileNode *child_of(FileTree *tree, FileNode *folder, Str name)
{
    Str path = str_from(folder->path);
    if (name.len == 0 || str_is(name, "."))
        return folder;
    if (str_is(name, ".."))
        return node_at(tree, str_slice(path, 0, str_find_last_char(path, '/')));
    char buffer[LONGEST_PATH];
    if (path.len + 1 + name.len >= sizeof buffer)
        return NULL;
    memcpy(buffer, path.ptr, path.len);
    buffer[path.len] = '/';
    memcpy(buffer + path.len + 1, name.ptr, name.len);
    FileNode *node = node_at(tree, (Str){buffer, path.len + 1 + name.len});
    return node->kind == FILE_MISSING && tree->ignores_case ? other_spelling(tree, folder, node)
                                                            : node;
}

typedef struct {
    FileTree *tree;
    bool make_folders;
    size_t links_followed;
} PathWalk;

static FileNode *walk_from(PathWalk *walk, FileNode *node, Str path)
{
    /* The path always ends in a NUL, if later than the slice. */
    size_t root = SMALLER(path_root_length(path.ptr), path.len);
    if (root)
        node =
            node_at(walk->tree, str_slice(path, 0, root - path_is_separator(path.ptr[root - 1])));
    path = str_skip(path, root);
    for (Str name; node && str_split(&path, '/', &name);) {
        FileNode *folder = node;
        node = folder->kind == FILE_FOLDER ? child_of(walk->tree, folder, name) : NULL;
        if (node && node->link_target)
            node = ++walk->links_followed > MOST_LINKS
                       ? NULL
                       : walk_from(walk, folder, str_from(node->link_target));
        else if (node && node->kind == FILE_MISSING)
            node = walk->make_folders ? place_node(walk->tree, node, FILE_FOLDER) : NULL;
    }
    return node;
}

static FileNode *find_node(FileTree *tree, const char *path)
{
    return walk_from(&(PathWalk){.tree = tree}, node_at(tree, STR("")), str_from(path));
}

void file_tree_place(FileTree *overlay, const char *path, Binary *binary)
{
    Str whole = str_from(path);
    size_t slash = str_find_last_char(whole, '/');
    PathWalk walk = {overlay, .make_folders = binary != NULL};
    FileNode *folder = walk_from(&walk, node_at(overlay, STR("")), str_slice(whole, 0, slash));
    FileNode *hidden = folder ? child_of(overlay, folder, str_skip(whole, slash + 1)) : NULL;
    if (hidden && hidden->kind != FILE_FOLDER)
        place_node(overlay, hidden, binary ? FILE_REGULAR : FILE_MISSING)->binary = binary;
}

const char *file_tree_resolve(FileTree *tree, const char *path, FileKind *kind)
{
    const FileNode *node = find_node(tree, path);
    if (kind)
        *kind = node ? node->kind : FILE_MISSING;
    return node ? path_of(tree, node) : NULL;
}

const char *file_tree_host_path(FileTree *tree, const char *path)
{
    const FileNode *node = find_node(tree, path);
    return node && !node->placed ? host_path_of(tree, node) : NULL;
}

Binary *file_tree_binary(FileTree *tree, const char *path)
{
    FileNode *node = find_node(tree, path);
    if (!node || node->kind != FILE_REGULAR)
        return NULL;
    if (!node->binary)
        node->binary = binary_open(tree->arena, host_path_of(tree, node));
    return node->binary;
}
