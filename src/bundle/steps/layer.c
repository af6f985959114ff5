#include "bundle/steps/layer.h"

#include "bundle/run/store.h"
#include "os/file_change.h"
#include "os/open_file.h"
#include "os/path.h"
#include "os/tree.h"

Layer layer_new(const Bundle *bundle, const BundleMember *member)
{
    return (Layer){bundle, member, path_join(bundle->arena, member->entry, "prefix")};
}

bool layer_add(const Layer *layer, const BundleMember *earlier, Error *error)
{
    const Bundle *bundle = layer->bundle;
    /* A command that knows the prefix may write into a file there, and so through a hard link. */
    bool may_be_written =
        member_sees_prefix(layer->member) ||
        VEC_ANY(other, bundle->members,
                other >= earlier && other < bundle->members.items + layer->member->horizon &&
                    member_changes_install(other));
    return tree_copy(bundle->arena, store_files(bundle, earlier), layer->prefix,
                     may_be_written ? COPY_BYTES : COPY_AS_HARD_LINK, error);
}

bool layer_open(Layer *layer, Error *error)
{
    const Bundle *bundle = layer->bundle;
    Arena *arena = bundle->arena;
    if (!folder_create(arena, bundle_site(bundle, layer->prefix), error) ||
        !tree_list(arena, layer->prefix, &layer->entries, error))
        return false;
    VEC_EACH (entry, layer->entries)
        map_put(arena, &layer->before, str_from(entry->path), entry);
    return true;
}

static bool is_unchanged(const Layer *layer, const TreeEntry *entry)
{
    const TreeEntry *old = map_get(&layer->before, str_from(entry->path));
    return old && old->status.inode == entry->status.inode &&
           old->status.size == entry->status.size &&
           old->status.modified_ns == entry->status.modified_ns;
}

/* Debian's Python installs below local/ and into dist-packages, and Red Hat's into lib64. */
static const char *usual_place(const Layer *layer, const char *path, bool is_under_local)
{
    Arena *arena = layer->bundle->arena;
    const char *python = layer->bundle->python_folder;
    const char *files = store_files(layer->bundle, layer->member);
    if (is_under_local && path_below("local", path))
        path = path_below("local", path);
    const char *sites[] = {string_format(arena, "lib/%s/dist-packages", python),
                           string_format(arena, "lib64/%s/site-packages", python),
                           "lib/python3/dist-packages"};
    for (size_t i = 0; i < COUNT_OF(sites); i++) {
        if (path_below(sites[i], path))
            return path_join(arena, bundle_site(layer->bundle, files), path_below(sites[i], path));
    }
    return path_join(arena, files, path);
}

/* Only what a build adds or changes is kept, so the file would come back in the stage. */
static bool has_lost_nothing(const Layer *layer, Error *error)
{
    VEC_EACH (entry, layer->entries) {
        const char *path = path_join(layer->bundle->arena, layer->prefix, entry->path);
        if (entry->status.kind != FILE_FOLDER && !strstr(entry->path, "__pycache__/") &&
            link_status(path).kind == FILE_MISSING)
            return error_set(error,
                             "its build removed %s, of an earlier package; only "
                             "postinstallcmds can do that",
                             entry->path);
    }
    return true;
}

bool layer_collect(const Layer *layer, Error *error)
{
    const Bundle *bundle = layer->bundle;
    Arena *arena = bundle->arena;
    const char *files = store_files(bundle, layer->member);
    bool is_under_local =
        file_kind(string_format(arena, "%s/local/lib/%s/dist-packages", layer->prefix,
                                bundle->python_folder)) == FILE_FOLDER;
    TreeEntries entries;
    if (!has_lost_nothing(layer, error) || !tree_list(arena, layer->prefix, &entries, error) ||
        !folder_create(arena, files, error))
        return false;
    VEC_EACH (entry, entries) {
        if (entry->status.kind == FILE_FOLDER || is_unchanged(layer, entry))
            continue;
        const char *place = usual_place(layer, entry->path, is_under_local);
        if (!folder_create(arena, path_parent(arena, place), error) ||
            !file_move(path_join(arena, layer->prefix, entry->path), place, error))
            return false;
    }
    return !member_sees_prefix(layer->member) ||
           layer_relocate(arena, files, layer->prefix, bundle->prefix, error);
}

static bool relocate_file(Arena *arena, const char *path, const char *from, const char *to,
                          Error *error)
{
    const char *target;
    FileKind kind = file_kind_or_link(arena, path, &target);
    if (target && strstr(target, from))
        return link_create(string_replace(arena, str_from(target), from, to), path, error);
    if (kind != FILE_REGULAR || link_status(path).size == 0)
        return true;
    OpenFile *file;
    const char *bytes;
    if (!open_file(arena, path, &file, error) || !open_file_map(arena, file, &bytes, error))
        return error_wrap(error, "%s", path);
    Str contents = {bytes, file->size};
    if (str_find_char(contents, '\0') != STR_NOT_FOUND || !str_contains(contents, from))
        return true;
    return file_rewrite(path, str_from(string_replace(arena, contents, from, to)), error);
}

bool layer_relocate(Arena *arena, const char *folder, const char *from, const char *to,
                    Error *error)
{
    TreeEntries entries;
    bool succeeded = tree_list(arena, folder, &entries, error);
    Arena *scratch = arena_child(arena);
    for (size_t i = 0; succeeded && i < entries.count; i++) {
        const char *path = path_join(scratch, folder, entries.items[i].path);
        succeeded = relocate_file(scratch, path, from, to, error);
        arena_release(scratch);
    }
    return succeeded;
}
