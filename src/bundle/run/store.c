#include "bundle/run/store.h"

#include "bundle/run/file_list.h"
#include "bundle/run/saved.h"
#include "formats/digest.h"
#include "os/file_change.h"
#include "os/lock.h"
#include "os/path.h"
#include "os/tree.h"
#include "packaging/name.h"

#define BUILT_MARK "built"

/* Short, since these names end up in compilers' messages and in the paths of sockets. */
enum { KEY_DIGITS = 16 };

static const SavedField needs_fields[] = {
    SAVED_FIELD(SourceNeeds, root, SAVED_STRING),
    SAVED_FIELD(SourceNeeds, names, SAVED_STRINGS),
    SAVED_FIELD(SourceNeeds, compiled, SAVED_NUMBER),
    SAVED_FIELD(SourceNeeds, kernels, SAVED_NUMBER),
    SAVED_FIELD(SourceNeeds, failed_early, SAVED_BOOL),
    {0},
};

const char *store_folder(const Bundle *bundle, const BundleMember *member)
{
    return string_format(bundle->arena, "%s/%s-%.*s", bundle->store, member->label, KEY_DIGITS,
                         member->key);
}

static const char *needs_path(const Bundle *bundle, const BundleMember *member)
{
    return path_join(bundle->arena, store_folder(bundle, member), "needs.json");
}

void store_forget(const Bundle *bundle, const BundleMember *member)
{
    Arena *arena = bundle->arena;
    const char *folder = store_folder(bundle, member);
    /* If this is cut short, no part of an entry may pass for the whole. */
    Strings names = folder_names(arena, folder);
    VEC_EACH (name, names)
        tree_remove(string_format(arena, "%s/%s/" BUILT_MARK, folder, *name));
    tree_remove(folder);
}

/* The mark of a build holds a line that tells it from an older release's empty one, the number of
 * its source's files, and the list of its files. */
#define BUILT_HEAD "files 1\n"

static bool built_mark_text(Arena *arena, const char *entry, Str *mark, Error *error)
{
    Str list;
    Text text = {arena};
    TreeEntries sources = {0};
    if (!file_list_make(arena, path_join(arena, entry, "files"), &list, error))
        return false;
    (void)files_of_tree(arena, path_join(arena, entry, "source"), &sources, NULL);
    text_printf(&text, BUILT_HEAD "%zu %zu\n", sources.count, list.len);
    text_add_str(&text, list);
    *mark = text_str(&text);
    return true;
}

static bool entry_is_intact(Arena *arena, const char *entry, bool with_source)
{
    Str mark;
    uint64_t source_count = 0;
    uint64_t length = 0;
    TreeEntries sources = {0};
    const char *kept = path_join(arena, entry, "source-as-built");
    if (!file_read(arena, path_join(arena, entry, BUILT_MARK), TEXT_FILE_LIMIT, &mark, NULL) ||
        !str_take_prefix(&mark, BUILT_HEAD) || !str_take_number(&mark, &source_count) ||
        !str_take_prefix(&mark, " ") || !str_take_number(&mark, &length) ||
        !str_take_prefix(&mark, "\n") || mark.len != length)
        return false;
    if (with_source)
        (void)files_of_tree(
            arena, file_kind(kept) == FILE_FOLDER ? kept : path_join(arena, entry, "source"),
            &sources, NULL);
    return (!with_source || sources.count >= source_count) &&
           !tree_change_count(file_list_compare(arena, path_join(arena, entry, "files"), mark));
}

void store_drop_damaged(const Bundle *bundle)
{
    VEC_EACH (member, bundle->members) {
        Arena *arena = arena_child(bundle->arena);
        const char *folder = store_folder(bundle, member);
        Strings names = folder_names(arena, folder);
        VEC_EACH (name, names) {
            const char *entry = path_join(arena, folder, *name);
            const char *mark = path_join(arena, entry, BUILT_MARK);
            if (file_kind(mark) == FILE_MISSING || entry_is_intact(arena, entry, true))
                continue;
            tree_remove(mark);
            tree_remove(entry);
        }
        arena_release(arena);
    }
}

bool store_check_files(const Bundle *bundle, const BundleMember *member, Error *error)
{
    return entry_is_intact(bundle->arena, member->entry, false) ||
           error_set(error, "%s was changed during the build; run it again",
                     store_files(bundle, member));
}

bool store_put_needs(const Bundle *bundle, const BundleMember *member, const SourceNeeds *needs,
                     Error *error)
{
    return saved_write(bundle->arena, needs_path(bundle, member), needs_fields, needs, error);
}

static bool is_named(Arena *arena, const RecipePackage *package, Strings names)
{
    if (strings_contain(names, name_normalize(arena, str_from(package->name))))
        return true;
    VEC_EACH (module, package->modulenames) {
        Str top;
        Str rest;
        str_cut(str_from(*module), '.', &top, &rest);
        if (strings_contain(names, name_normalize(arena, top)))
            return true;
    }
    return false;
}

/* A build that could not see such a package would quietly use the Python's own copy instead. */
static bool replaces_a_package(const Bundle *bundle, const RecipePackage *package)
{
    const char *name = name_normalize(bundle->arena, str_from(package->name));
    return setting_find(bundle->distributions, name) ||
           str_in_list(str_from(name), "pip setuptools wheel", ' ');
}

/* What a build sees never depends on what happens to be ready, so timing cannot change a result.
 * It sees all that comes before a package that it needs, since that package may need any of it. */
static size_t horizon_of(const Bundle *bundle, size_t index)
{
    const BundleMember *member = &bundle->members.items[index];
    if (bundle->in_order || member->needs->failed_early || member->names_prefix)
        return index;
    for (size_t horizon = index; horizon > 0; horizon--) {
        const RecipePackage *earlier = bundle->members.items[horizon - 1].recipe;
        if (is_named(bundle->arena, earlier, member->needs->names) ||
            replaces_a_package(bundle, earlier))
            return horizon;
    }
    return 0;
}

/* False if one of the first `count` members is not built. */
static bool add_members_to_key(const Bundle *bundle, size_t count, CacheKey *key)
{
    for (size_t i = 0; i < count; i++) {
        const BundleMember *member = &bundle->members.items[i];
        if (!member->is_built)
            return false;
        key_add(key, member->key, path_name(member->entry));
    }
    return true;
}

static const char *entry_of(const Bundle *bundle, const BundleMember *member)
{
    CacheKey key = {bundle->arena};
    if (!add_members_to_key(bundle, member->horizon, &key))
        return NULL;
    for (size_t i = 0; i < member->horizon; i++) {
        VEC_EACH (command, bundle->members.items[i].recipe->postinstallcmds)
            key_add(&key, "after install", *command);
    }
    VEC_EACH (name, member->needs->names)
        key_add(&key, *name, setting_find(bundle->distributions, *name));
    return string_format(bundle->arena, "%s/%.*s", store_folder(bundle, member), KEY_DIGITS,
                         key_digest(&key));
}

static void refresh_member(Bundle *bundle, size_t index)
{
    BundleMember *member = &bundle->members.items[index];
    SourceNeeds *needs = ARENA_NEW(bundle->arena, SourceNeeds);
    if (!saved_read(bundle->arena, needs_path(bundle, member), needs_fields, needs, NULL))
        return;
    bool has_changed = !member->needs || member->needs->failed_early != needs->failed_early;
    member->needs = needs;
    if (has_changed)
        member->horizon = horizon_of(bundle, index);
    member->entry = entry_of(bundle, member);
    member->is_built = store_has_mark(bundle, index, MARK_BUILT) &&
                       file_kind(store_files(bundle, member)) == FILE_FOLDER &&
                       file_kind(store_source(bundle, member)) == FILE_FOLDER;
}

void store_refresh(Bundle *bundle)
{
    for (size_t i = 0; i < bundle->members.count; i++) {
        if (!bundle->members.items[i].is_built)
            refresh_member(bundle, i);
    }
}

void store_refresh_after(Bundle *bundle, size_t index)
{
    BundleMember *members = bundle->members.items;
    for (size_t i = index; i < bundle->members.count; i++) {
        const BundleMember *member = &members[i];
        bool may_start =
            !member->entry && member->horizon > 0 && members[member->horizon - 1].is_built;
        if (!member->is_built && (i == index || may_start))
            refresh_member(bundle, i);
    }
}

const char *store_source(const Bundle *bundle, const BundleMember *member)
{
    return path_join(bundle->arena, member->entry, "source");
}

const char *store_files(const Bundle *bundle, const BundleMember *member)
{
    return path_join(bundle->arena, member->entry, "files");
}

/* The copy is of hard links, as a build's tree can take gigabytes. */
bool store_take_source(const Bundle *bundle, const BundleMember *member, Error *error)
{
    Arena *arena = bundle->arena;
    const char *source = store_source(bundle, member);
    const char *kept = path_join(arena, member->entry, "source-as-built");
    lock_wait(lock_file_open(arena, path_join(arena, member->entry, "lock")), 0, LOCK_EXCLUSIVE);
    if (file_kind(kept) == FILE_MISSING) {
        const char *draft = string_format(arena, "%s.new", kept);
        tree_remove(draft);
        /* A tree that cannot be copied, for a pipe in it perhaps, is used as it is. */
        return !tree_copy(arena, source, draft, COPY_AS_HARD_LINK, NULL) ||
               file_move(draft, kept, error);
    }
    /* The folder itself stays, or other steps would take the package for unbuilt. */
    Strings names = {0};
    if (!folder_list(arena, source, &names, error))
        return false;
    VEC_EACH (name, names)
        tree_remove(path_join(arena, source, *name));
    return tree_copy(arena, kept, source, COPY_AS_HARD_LINK, error);
}

const char *store_key(const Bundle *bundle, const BundleMember *member)
{
    return string_format(bundle->arena, "%.*s%s", KEY_DIGITS, member->key,
                         path_name(member->entry));
}

/* NULL while the mark's key cannot be known. */
static const char *mark_path(const Bundle *bundle, size_t index, StoreMark mark)
{
    Arena *arena = bundle->arena;
    const BundleMember *member = &bundle->members.items[index];
    if (mark == MARK_BUILT)
        return member->entry ? path_join(arena, member->entry, BUILT_MARK) : NULL;
    CacheKey key = {arena};
    if (!add_members_to_key(bundle, index + 1, &key))
        return NULL;
    key_add(&key, "surroundings", bundle->test_key);
    for (size_t i = 0; i <= index; i++) {
        VEC_EACH (command, bundle->members.items[i].recipe->postinstallcmds)
            key_add(&key, "after install", *command);
    }
    const RecipePackage *package = member->recipe;
    if (mark == MARK_TESTED)
        key_add(&key, package->testinstall ? "installed test" : "test", package->test);
    else
        key_add(&key, "imports", strings_join(arena, package->modulenames, "\n"));
    return string_format(arena, "%s/%s-%s", member->entry,
                         mark == MARK_TESTED ? "tested" : "imported", key_digest(&key));
}

bool store_has_mark(const Bundle *bundle, size_t index, StoreMark mark)
{
    const char *path = mark_path(bundle, index, mark);
    return path && file_kind(path) == FILE_REGULAR;
}

bool store_put_mark(const Bundle *bundle, size_t index, StoreMark mark, Error *error)
{
    const char *path = mark_path(bundle, index, mark);
    if (!path)
        return error_set(error, "%s was changed during the build", bundle->store);
    Str text = STR("");
    return (mark != MARK_BUILT ||
            built_mark_text(bundle->arena, bundle->members.items[index].entry, &text, error)) &&
           file_write_atomically(bundle->arena, path, text, error);
}

bool store_tests_are_due(const Bundle *bundle, size_t index)
{
    return bundle->members.items[index].recipe->test && !bundle->skip_tests &&
           !store_has_mark(bundle, index, MARK_TESTED);
}
