#include "online/online.h"

#include "base/url.h"
#include "formats/sha256.h"
#include "installed/sheet_reader.h"
#include "net/remote_blob.h"
#include "online/torch_sheet.h"
#include "os/cache_root.h"
#include "os/file.h"
#include "os/file_change.h"
#include "os/lock.h"
#include "os/path.h"
#include "sheet/stored.h"

typedef struct {
    const Package *package;
    const char *url;    /* NULL if only an index's page can tell. */
    const char *cached; /* Where its sheet is kept. */
    Fetched file;
} WantedWheel;

typedef VEC(WantedWheel) WantedWheels;

static bool is_torch(const Package *package)
{
    return string_equal(package->name, "torch");
}

static bool needs_reading(const Package *package, const Stack *stack, const Machine *machine)
{
    const Sheet *sheet = &package->sheet;
    if (!package->wheel || !package->version || package->artifact != ARTIFACT_WHEEL ||
        (sheet->wheel && !sheet->estimate && !sheet->is_derived) || machine->os == OS_MACOS)
        return false;
    if (is_torch(package))
        return sheet->flavor.backend != BACKEND_CPU &&
               !(sheet->machine_code_firm && sheet->ptx_firm);
    bool is_unjudged = false;
    VEC_EACH (other, stack->unjudged)
        is_unjudged |= *other == package;
    return machine->os != OS_MACOS && (is_unjudged || sheet->estimate || sheet->is_derived);
}

/* Every kind of lock writes a file's address as one word, and its hash soon after. A check that is
 * offline, as most are, need not keep either. */
static void find_in_lock(Arena *arena, Str lock, WantedWheel *wanted)
{
    enum { NEAR = 400, HASH_DIGITS = 64 };
    const char *name = wanted->package->wheel;
    size_t at = str_find(lock, str_from(string_replace(arena, str_from(name), "+", "%2B")));
    at = at == STR_NOT_FOUND ? str_find(lock, str_from(name)) : at;
    if (at == STR_NOT_FOUND)
        return;
    size_t start = at;
    size_t end = at;
    while (start && !strchr("\"' \n", lock.ptr[start - 1]))
        start--;
    while (end < lock.len && !strchr("\"' \r\n#", lock.ptr[end]))
        end++;
    Str word = str_slice(lock, start, end);
    wanted->url = str_contains(word, "://") ? str_copy(arena, word) : NULL;
    Str after = str_slice(lock, end, end + NEAR);
    after = str_skip(after, str_find(after, STR("sha256")));
    /* What follows the end of its entry is another file's. */
    if (!after.len || memchr(lock.ptr + end, '}', (size_t)(after.ptr - (lock.ptr + end))) ||
        str_contains(str_slice(lock, end, (size_t)(after.ptr - lock.ptr)), "[["))
        return;
    after = str_skip(after, strlen("sha256"));
    while (after.len && hex_digit(after.ptr[0]) < 0)
        after = str_skip(after, 1);
    size_t digits = 0;
    while (digits < after.len && hex_digit(after.ptr[digits]) >= 0)
        digits++;
    if (digits == HASH_DIGITS)
        VEC_PUSH(arena, &wanted->file.checksums, str_lower(arena, str_slice(after, 0, digits)));
}

static WantedWheel want(Arena *arena, const Package *package, const char *folder)
{
    WantedWheel wanted = {package,
                          .file = {package->wheel, package->wheel, .authority = "the lock"}};
    const Source *lock = package->locked ? package->locked->place.source : package->place.source;
    if (lock)
        find_in_lock(arena, lock->text, &wanted);
    if (!wanted.url && package->origin == ORIGIN_URL)
        wanted.url = package->source;
    const char *where = wanted.url ? wanted.url : package->source;
    const char *key =
        wanted.file.checksums.count
            ? wanted.file.checksums.items[0]
            : sha256_of_text(arena, str_from(string_format(arena, "%s %s", where ? where : "",
                                                           package->wheel)));
    wanted.cached = string_format(arena, "%s/%s" SHEETS_SUFFIX, folder, key);
    return wanted;
}

/* NULL for a damaged one too, which is then made again. */
static WheelSheet *read_cached(Arena *arena, const WantedWheel *wanted)
{
    const Source *source = NULL;
    WheelSheets sheets = {0};
    Error unread;
    bool is_whole = file_read_source(arena, wanted->cached, &source, &unread) &&
                    sheets_read(arena, source, &sheets, &(ListedReleases){0}, &unread) &&
                    sheets.count == 1;
    return is_whole ? (WheelSheet *)sheets.items[0] : NULL;
}

static bool adopt_cached(Arena *arena, Catalog *catalog, const WantedWheel *wanted)
{
    const Package *package = wanted->package;
    WheelSheet *sheet = read_cached(arena, wanted);
    if (!sheet)
        return false;
    /* A wheel's name can have a local tag that its metadata lacks. */
    sheet->name = package->name;
    sheet->version = *package->version;
    sheet->read_from = package->source ? package->source : "";
    catalog_add(catalog, sheet);
    return true;
}

/* The sheet goes through its file, so that a large wheel's tables need not stay in memory. */
static bool keep(Arena *arena, const WantedWheel *wanted, const WheelSheet *sheet, Error *error)
{
    Text text = {.arena = arena};
    sheet_write(&text, sheet);
    return file_write_atomically(arena, wanted->cached, text_str(&text), error);
}

static bool read_by_ranges(Online *online, const WantedWheel *wanted)
{
    Arena *scratch = arena_child(online->arena);
    TransferRequest request = {wanted->url, 0, download_patience(&online->options),
                               .pip = &online->finder.pip};
    WheelSheet sheet;
    Blob *blob = NULL;
    Error ignored; /* The whole download will say what is wrong, if anything is. */
    bool was_read = wheel_sheet_start(scratch, str_from(wanted->file.name), &sheet) &&
                    remote_blob_open(scratch, request, &blob, &ignored) &&
                    torch_sheet_read(scratch, blob, &sheet, &ignored) &&
                    keep(scratch, wanted, &sheet, &ignored);
    arena_release(scratch);
    return was_read;
}

static bool read_download(Arena *arena, const WantedWheel *wanted, Error *error)
{
    WheelSheet sheet;
    OpenFile *file = NULL;
    const char *path = wanted->file.path;
    bool is_read_whole = wheel_sheet_start(arena, str_from(wanted->file.name), &sheet) &&
                         (sheet.os != OS_WINDOWS || !string_equal(wanted->package->name, "torch"));
    if (is_read_whole ? !wheel_sheet_read(arena, path, &sheet, error)
                      : !open_file(arena, path, &file, error) ||
                            !torch_sheet_read(arena, blob_from_file(arena, file), &sheet, error))
        return false;
    sheet.sha256 = wanted->file.sha256;
    return keep(arena, wanted, &sheet, error);
}

/* One at a time, and each is deleted once it is read, so that the disk holds only the largest. */
static bool download(Online *online, WantedWheel *wanted, Error *error)
{
    Arena *arena = online->arena;
    const Package *package = wanted->package;
    const char *folder = string_format(arena, "%s.download", wanted->cached);
    Download job = {arena, &wanted->file, path_join(arena, folder, path_name(package->wheel)),
                    .pip = &online->finder.pip};
    if (wanted->url) {
        routes_add_url(&online->finder, wanted->url, &wanted->file, &job.routes);
        VEC_EACH (route, job.routes)
            route->via_pip = true;
    } else if (!routes_add_index(&online->finder,
                                 str_contains(str_from(package->source), "://") ? package->source
                                                                                : NULL,
                                 str_from(package->name), &wanted->file, &job.routes, error)) {
        return false;
    }
    /* Whoever else wants the same wheel waits here, and then finds its sheet. */
    Arena *scratch = arena_child(arena);
    lock_wait(lock_file_open(scratch, string_format(arena, "%s.lock", wanted->cached)), 0,
              LOCK_EXCLUSIVE);
    bool was_read = read_cached(scratch, wanted) != NULL;
    if (!was_read && downloads_run(arena, (Downloads){&job, 1, 1}, &online->options, error)) {
        was_read = wanted->file.state == FETCH_FAILED
                       ? error_set(error, "%s", strings_join(arena, wanted->file.problems, "; "))
                       : read_download(scratch, wanted, error);
        if (wanted->file.state != FETCH_FAILED)
            tree_remove(folder);
    }
    arena_release(scratch);
    return was_read;
}

static void announce(const Online *online, WantedWheels wheels)
{
    Arena *arena = online->arena;
    uint64_t total = 0;
    size_t unsized = 0;
    VEC_EACH (wanted, wheels) {
        total += SMALLER(wanted->package->size, UINT64_MAX - total);
        unsized += wanted->package->size == 0;
    }
    const char *size =
        total ? string_format(arena, "%s%s", unsized ? "over " : "", string_from_size(arena, total))
              : "the lock gives no size";
    if (wheels.count && online->options.announce)
        online->options.announce(online->options.context,
                                 string_format(arena,
                                               "Reading %zu wheel%s that the catalog lacks (%s)",
                                               wheels.count, wheels.count == 1 ? "" : "s", size));
}

static const char *fail(Online *online, const Package *package, const Error *error)
{
    Arena *arena = online->arena;
    const char *failure = string_format(arena, "%s could not be read: %s",
                                        package_title(arena, package), error->message);
    map_put(arena, &online->failures, str_from(package->wheel), failure);
    return failure;
}

bool online_add_sheets(Online *online, const Project *project, const Machine *machine,
                       const Stack *stack, const char **failure)
{
    Arena *arena = online->arena;
    WantedWheels wheels = {0};
    bool added = false;
    Error error;
    online->finder.arena = arena;
    VEC_EACH (item, stack->packages) {
        const Package *package = *item;
        if (!needs_reading(package, stack, machine))
            continue;
        const char *earlier = map_get(&online->failures, str_from(package->wheel));
        const char *folder = NULL;
        if (earlier || !cache_find_root(arena, &folder, &error) ||
            !folder_create(arena, folder = path_join(arena, folder, "sheets"), &error) ||
            !routes_read_pip(&online->finder, false, &error)) {
            *failure = earlier ? earlier : fail(online, package, &error);
            continue;
        }
        WantedWheel wanted = want(arena, package, folder);
        if (adopt_cached(arena, project->catalog, &wanted) ||
            (is_torch(package) && wanted.url && read_by_ranges(online, &wanted) &&
             adopt_cached(arena, project->catalog, &wanted))) {
            added = true;
            continue;
        }
        VEC_PUSH(arena, &wheels, wanted);
    }
    announce(online, wheels);
    VEC_EACH (wanted, wheels) {
        if (download(online, wanted, &error))
            added |= adopt_cached(arena, project->catalog, wanted);
        else
            *failure = fail(online, wanted->package, &error);
    }
    return added;
}
