/* The one place where bytes are decoded. All later code sees UTF-8 without a byte-order mark. */
#include "os/file.h"

#include "base/damage.h"
#include "os/stream.h"

typedef struct {
    const char *mark;
    const char *name; /* NULL for UTF-8, which is not converted: iconv would load a module. */
} Encoding;

static const Encoding *encoding_of(Str bytes)
{
    static const Encoding encodings[] = {
        {"\xFF\xFE", "UTF-16LE"}, {"\xFE\xFF", "UTF-16BE"}, {"\xEF\xBB\xBF"}, {""}};
    const Encoding *encoding = encodings;
    while (!str_starts_with(bytes, encoding->mark))
        encoding++;
    return encoding;
}

bool text_decode(Arena *arena, Str *text, Error *error)
{
    const Encoding *encoding = encoding_of(*text);
    Str decoded = str_skip(*text, strlen(encoding->mark));
    if (!refuse_lfs_pointer(decoded, error) ||
        (encoding->name && !text_convert(arena, encoding->name, "UTF-8", &decoded, error)))
        return false;
    *text = decoded;
    return true;
}

bool file_read_text(Arena *arena, const char *path, size_t limit, Str *text, Error *error)
{
    return file_read(arena, path, limit, text, error) &&
           (text_decode(arena, text, error) || error_wrap(error, "%s", path));
}

bool file_read_source(Arena *arena, const char *path, const Source **source, Error *error)
{
    Source *loaded = ARENA_NEW(arena, Source);
    loaded->path = path;
    if (!file_read(arena, path, TEXT_FILE_LIMIT, &loaded->text, error))
        return false;
    loaded->is_utf16 = encoding_of(loaded->text)->name != NULL;
    if (!text_decode(arena, &loaded->text, error))
        return error_wrap(error, "%s", path);
    *source = loaded;
    return true;
}

bool file_read_standard_input(Arena *arena, const Source **source, Error *error)
{
    Text text = {.arena = arena};
    if (!stream_read_input(&text, STANDARD_INPUT_LIMIT))
        return text.len > STANDARD_INPUT_LIMIT
                   ? error_set(error, "standard input is longer than the limit of %zu MiB",
                               STANDARD_INPUT_LIMIT / MIB)
                   : error_set(error, "standard input cannot be read");
    Source *loaded = ARENA_NEW(arena, Source);
    *loaded = (Source){STANDARD_INPUT_NAME, {text_string(&text), text.len}};
    *source = loaded;
    return text_decode(arena, &loaded->text, error) || error_wrap(error, STANDARD_INPUT_NAME);
}

bool text_reencode(Arena *arena, const Source *source, Str *text, Error *error)
{
    Str before;
    if (!file_read(arena, source->path, TEXT_FILE_LIMIT, &before, error))
        return false;
    const Encoding *encoding = encoding_of(before);
    if (!text_decode(arena, &before, error) || !str_equal(before, source->text))
        return error_set(error, "%s: the file has changed since it was read", source->path);
    if (encoding->name && !text_convert(arena, "UTF-8", encoding->name, text, error))
        return error_wrap(error, "%s", source->path);
    Text bytes = {.arena = arena};
    text_add(&bytes, encoding->mark);
    text_add_str(&bytes, *text);
    *text = text_str(&bytes);
    return true;
}
