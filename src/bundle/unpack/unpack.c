#include "bundle/unpack/unpack.h"

#include <archive.h>
#include <archive_entry.h>
#include <locale.h>
#include <strings.h>

#include "os/file_change.h"
#include "os/path.h"

#define MEMBER_LIMIT 1000000
#define NAME_LIMIT (64 * KIB)
#define SIZE_LIMIT ((uint64_t)64 * KIB * MIB)

typedef struct {
    const char *suffixes;
    int (*support)(struct archive *);
    bool is_one_file;
    /* Names are converted to the locale's encoding. In "C", tar's pass as the bytes that they are,
     * but zip's are lost. */
    const char *locale;
} ArchiveFormat;

/* The compression is told from the contents. Only what is named here is linked in. */
static const ArchiveFormat formats[] = {
    {".tar .tar.gz .tgz .gtgz .tar.bz2 .tb2 .tbz .tbz2 .tar.xz .txz .tar.z .tar.zst",
     archive_read_support_format_tar, false, "C"},
    {".zip", archive_read_support_format_zip_seekable, false, "C.UTF-8"},
    {".gz .bz2 .xz", archive_read_support_format_raw, true, "C"},
};

static const ArchiveFormat *format_of(const char *path)
{
    Str name = str_from(path_name(path));
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        Str suffixes = str_from(formats[i].suffixes);
        for (Str suffix; str_split(&suffixes, ' ', &suffix);) {
            if (name.len > suffix.len &&
                strncasecmp(name.ptr + name.len - suffix.len, suffix.ptr, suffix.len) == 0)
                return &formats[i];
        }
    }
    return NULL;
}

bool unpack_is_archive(const char *path)
{
    return format_of(path) != NULL;
}

bool path_leaves_folder(const char *path)
{
    return path[0] == '/' || str_in_list(STR(".."), path, '/');
}

typedef struct {
    Arena *arena;
    const char *folder; /* With no link in it, since libarchive would refuse to pass one. */
    struct archive *in;
    struct archive *out;
    locale_t locale;
    uint64_t size;
    Error *error;
} Unpacker;

static void close_unpacker(void *resource)
{
    Unpacker *unpacker = resource;
    archive_read_free(unpacker->in);
    archive_write_free(unpacker->out);
    if (unpacker->locale) {
        uselocale(LC_GLOBAL_LOCALE);
        freelocale(unpacker->locale);
    }
}

/* Gives false with libarchive's words for what went wrong. */
static bool fail(const Unpacker *unpacker, struct archive *archive)
{
    const char *words = archive_error_string(archive);
    int number = archive_errno(archive);
    if (archive == unpacker->out && number > 0)
        return error_from_errno(unpacker->error, words, number);
    return error_set(unpacker->error, "%s", words ? words : "it is damaged");
}

static bool check_size(const Unpacker *unpacker, uint64_t more)
{
    return more <= SIZE_LIMIT - unpacker->size ||
           error_set(unpacker->error, "it unpacks to over 64 GiB");
}

static bool check_member(const Unpacker *unpacker, struct archive_entry *entry, const char *name)
{
    Error *error = unpacker->error;
    const char *original = archive_entry_hardlink(entry);
    mode_t type = archive_entry_filetype(entry);
    if (!name)
        return fail(unpacker, unpacker->in);
    if (strlen(name) > NAME_LIMIT)
        return error_set(error, "a member's name is over 64 KiB long");
    if (path_leaves_folder(name))
        return error_set(error, "`%s` would be written outside its directory", name);
    if (original && path_leaves_folder(original))
        return error_set(error, "`%s` is a hard link to `%s`, outside its directory", name,
                         original);
    if (!original && type != AE_IFREG && type != AE_IFDIR && type != AE_IFLNK)
        return error_set(error, "`%s` is a device or another special file", name);
    if (archive_entry_is_encrypted(entry))
        return error_set(error, "`%s` is encrypted", name);
    return check_size(unpacker, (uint64_t)archive_entry_size(entry));
}

static bool copy_contents(Unpacker *unpacker)
{
    const void *block;
    size_t size;
    la_int64_t offset;
    int status;
    while ((status = archive_read_data_block(unpacker->in, &block, &size, &offset)) == ARCHIVE_OK) {
        if (!check_size(unpacker, size))
            return false;
        unpacker->size += size;
        if (archive_write_data_block(unpacker->out, block, size, offset) < ARCHIVE_OK)
            return fail(unpacker, unpacker->out);
    }
    if (status != ARCHIVE_EOF)
        return fail(unpacker, unpacker->in);
    return archive_write_finish_entry(unpacker->out) >= ARCHIVE_WARN ||
           fail(unpacker, unpacker->out);
}

static bool write_member(Unpacker *unpacker, struct archive_entry *entry, const char *name)
{
    Arena *arena = unpacker->arena;
    if (!check_member(unpacker, entry, name))
        return false;
    name = str_copy(arena, str_from(name));
    const char *original = archive_entry_hardlink(entry);
    if (original)
        archive_entry_copy_hardlink(entry, path_join(arena, unpacker->folder, original));
    archive_entry_copy_pathname(entry, path_join(arena, unpacker->folder, name));
    bool written = archive_write_header(unpacker->out, entry) >= ARCHIVE_WARN
                       ? copy_contents(unpacker)
                       : fail(unpacker, unpacker->out);
    return written || error_wrap(unpacker->error, "`%s`", name);
}

static bool write_members(Unpacker *unpacker, const char *only_name)
{
    struct archive_entry *entry;
    int status;
    for (size_t count = 0; (status = archive_read_next_header(unpacker->in, &entry)) != ARCHIVE_EOF;
         count++) {
        if (status != ARCHIVE_OK && status != ARCHIVE_WARN)
            return fail(unpacker, unpacker->in);
        if (count == MEMBER_LIMIT)
            return error_set(unpacker->error, "it has over %d members", MEMBER_LIMIT);
        if (!write_member(unpacker, entry, only_name ? only_name : archive_entry_pathname(entry)))
            return false;
    }
    return archive_write_close(unpacker->out) >= ARCHIVE_WARN || fail(unpacker, unpacker->out);
}

static bool unpack(Arena *arena, const char *archive, const char *folder, Error *error)
{
    const ArchiveFormat *format = format_of(archive);
    const char *name = path_name(archive);
    if (!format)
        return file_copy(arena, archive, path_join(arena, folder, name), error);
    Unpacker *unpacker = ARENA_NEW(arena, Unpacker);
    *unpacker = (Unpacker){arena, folder, .error = error};
    arena_defer(arena, close_unpacker, unpacker);
    unpacker->locale = newlocale(LC_CTYPE_MASK, format->locale, (locale_t)0);
    uselocale(unpacker->locale);
    struct archive *in = unpacker->in = archive_read_new();
    unpacker->out = archive_write_disk_new();
    if (!in || !unpacker->out)
        arena_exhausted(arena);
    /* Owners and set-ID bits are dropped, since no flag asks for them. */
    archive_write_disk_set_options(unpacker->out, ARCHIVE_EXTRACT_TIME |
                                                      ARCHIVE_EXTRACT_SECURE_SYMLINKS |
                                                      ARCHIVE_EXTRACT_SECURE_NODOTDOT);
    format->support(in);
    archive_read_support_filter_gzip(in);
    archive_read_support_filter_bzip2(in);
    archive_read_support_filter_xz(in);
    archive_read_support_filter_zstd(in);
    archive_read_support_filter_compress(in);
    if (archive_read_open_filename(in, archive, 64 * KIB) != ARCHIVE_OK)
        return fail(unpacker, in);
    if (!format->is_one_file)
        return write_members(unpacker, NULL);
    if (archive_filter_code(in, 0) == ARCHIVE_FILTER_NONE)
        return error_set(error, "it is not compressed");
    return write_members(unpacker,
                         str_copy(arena, (Str){name, str_find_last_char(str_from(name), '.')}));
}

bool unpack_archive(Arena *arena, const char *archive, const char *folder, Error *error)
{
    Arena *scratch = arena_child(arena);
    bool unpacked = folder_create(scratch, folder, error) &&
                    unpack(scratch, archive, path_settle(scratch, folder), error);
    arena_release(scratch);
    return unpacked || error_wrap(error, "%s", archive);
}

const char *unpack_source_root(Arena *arena, const char *folder)
{
    for (;;) {
        Strings names = folder_names(arena, folder);
        Strings shown = {0};
        const char *target;
        VEC_EACH (name, names) {
            if (**name != '.' && !str_in_list(str_from(*name), "easybuild __MACOSX", ' '))
                VEC_PUSH(arena, &shown, path_join(arena, folder, *name));
        }
        if (shown.count != 1 || file_kind_or_link(arena, shown.items[0], &target) != FILE_FOLDER)
            return folder;
        folder = shown.items[0];
    }
}
