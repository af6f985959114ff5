#include "extension/cache/cache.h"

#include <inttypes.h>

#include "os/file_change.h"
#include "os/file_status.h"
#include "os/path.h"

static bool explain_failure(Error *error)
{
    return error_wrap(error, "cannot write to the cache (TORCHREADY_CACHE_DIR moves it)");
}

bool cache_open(Arena *arena, Cache *cache, Error *error)
{
    *cache = (Cache){arena};
    if (!cache_find_root(arena, &cache->root, error))
        return false;
    cache->folder = path_join(arena, cache->root, CACHE_FORMAT);
    /* Questions can be answered without it, so a failure waits for the first build. */
    folder_create(arena, cache->folder, NULL);
    cache->locks = lock_file_open(arena, path_join(arena, cache->folder, "lock"));
    lock_wait(cache->locks, CACHE_USE_LOCK, LOCK_SHARED);
    return true;
}

static int compare_numbers(const void *a, const void *b)
{
    uint32_t left = *(const uint32_t *)a;
    uint32_t right = *(const uint32_t *)b;
    return (left > right) - (left < right);
}

bool cache_lock(Cache *cache, Strings keys, bool wait)
{
    enum { LOCK_COUNT = 1 << 30 };
    VEC(uint32_t) numbers = {0};
    VEC_EACH (key, keys)
        VEC_PUSH(cache->arena, &numbers, (uint32_t)(hash_str(str_from(*key)) % LOCK_COUNT) + 1);
    /* All builds take them in one order, so no two can wait for each other. */
    VEC_SORT(&numbers, compare_numbers);
    return !VEC_ANY(number, numbers,
                    (wait ? lock_wait : lock_try)(cache->locks, *number, LOCK_EXCLUSIVE) ==
                        LOCK_BUSY);
}

/* Whatever stands where the cache needs a folder is damage, and goes. */
static bool make_folder(Cache *cache, const char *folder, Error *error)
{
    if (folder_create(cache->arena, folder, error))
        return true;
    for (const char *path = folder; strlen(path) > strlen(cache->folder);
         path = path_parent(cache->arena, path)) {
        if (file_kind(path) != FILE_FOLDER && link_status(path).kind != FILE_MISSING)
            tree_remove(path);
    }
    return folder_create(cache->arena, folder, error);
}

static bool make_room_for_file(Cache *cache, const char *path, Error *error)
{
    if (file_kind(path) == FILE_FOLDER)
        tree_remove(path);
    return make_folder(cache, path_parent(cache->arena, path), error);
}

bool cache_begin_work(Cache *cache, Error *error)
{
    const char *parent = path_join(cache->arena, cache->folder, "work");
    if (!make_folder(cache, parent, error) ||
        !folder_create_scratch(cache->arena, parent, &cache->work, error))
        return explain_failure(error);
    cache->started_ns = file_status(cache->work).changed_ns;
    cache->digests = (Map){0};
    cache->stamps = (Map){0};
    return true;
}

const char *cache_entry(Cache *cache, const char *section, const char *key)
{
    const char *entry = string_format(cache->arena, "%s/%s/%s", cache->folder, section, key);
    if (map_add_new(cache->arena, &cache->used, str_from(entry)))
        file_touch(entry);
    return entry;
}

/* Hashing a precompiled header would take a tenth of an edit, so so large a file is hashed again
 * only if it was touched. */
const char *cache_find_file(Cache *cache, const char *digest, const char *name)
{
    const char *path = path_join(cache->arena, cache_entry(cache, "files", digest), name);
    FileStatus status = file_status(path);
    bool is_large = status.size > 256 * MIB;
    CacheKey key = {cache->arena};
    key_add(&key, path,
            string_format(cache->arena, "%" PRIu64 " %" PRIu64 " %" PRIu64, status.size,
                          status.inode, status.changed_ns));
    if (is_large && cache_read_note(cache, &key))
        return path;
    if (!string_equal(digest_of_file(cache->arena, path), digest))
        return NULL;
    if (is_large)
        cache_write_note(cache, &key, "");
    return path;
}

bool cache_store_file(Cache *cache, const char *path, const char *name, Product *product,
                      Error *error)
{
    const char *digest = digest_of_file(cache->arena, path);
    if (!digest)
        return error_set(error, "the compiler did not write %s", name);
    const char *entry = cache_entry(cache, "files", digest);
    const char *stored = path_join(cache->arena, entry, name);
    /* An intact copy stays: on a network file system, a process that has it open would lose it. */
    if (!cache_find_file(cache, digest, name) &&
        (!make_room_for_file(cache, stored, error) || !file_move(path, stored, error)))
        return explain_failure(error);
    *product = (Product){digest, stored};
    return true;
}

bool cache_write_file(Cache *cache, const char *path, Str text, Error *error)
{
    Arena *arena = cache->arena;
    Str present;
    if (file_read(arena, path, text.len, &present, error) && str_equal(present, text))
        return true;
    /* A pipe would be written to, which waits for a reader. */
    if (file_kind(path) == FILE_OTHER)
        tree_remove(path);
    return make_room_for_file(cache, path, error) &&
           file_write_atomically(arena, path, text, error);
}

bool cache_store_texts(Cache *cache, TextFiles files, const char **folder, Error *error)
{
    Arena *arena = cache->arena;
    CacheKey key = {arena};
    VEC_EACH (file, files)
        key_add(&key, file->name, digest_of_text(arena, file->text));
    *folder = cache_entry(cache, "files", key_digest(&key));
    VEC_EACH (file, files) {
        if (!cache_write_file(cache, path_join(arena, *folder, file->name), file->text, error))
            return explain_failure(error);
    }
    return true;
}

static const char *note_path(Cache *cache, const CacheKey *key)
{
    return path_join(cache->arena, cache_entry(cache, "notes", key_digest(key)), "note");
}

/* Its first line is the digest of the rest. */
const char *cache_read_note(Cache *cache, const CacheKey *key)
{
    Str text;
    Str digest;
    bool is_intact = file_read(cache->arena, note_path(cache, key), 16 * MIB, &text, NULL) &&
                     str_cut(text, '\n', &digest, &text) &&
                     str_is(digest, digest_of_text(cache->arena, text));
    return is_intact ? text.ptr : NULL;
}

void cache_write_note(Cache *cache, const CacheKey *key, const char *note)
{
    Arena *arena = cache->arena;
    const char *text = string_format(arena, "%s\n%s", digest_of_text(arena, str_from(note)), note);
    cache_write_file(cache, note_path(cache, key), str_from(text), NULL);
}
