#include "formats/sha256.h"

#include "os/open_file.h"
#include "os/sha256.h"

static const char *digest_of(Arena *arena, PieceReader *next_piece, void *context)
{
    uint8_t digest[SHA256_SIZE] = {0};
    Text text = {arena};
    system_sha256(next_piece, context, digest);
    for (size_t i = 0; i < sizeof digest; i++)
        text_printf(&text, "%02x", digest[i]);
    return text_string(&text);
}

static Str next_of_text(void *context)
{
    Str *rest = context;
    Str piece = str_slice(*rest, 0, MIB);
    *rest = str_skip(*rest, MIB);
    return piece;
}

const char *sha256_of_text(Arena *arena, Str text)
{
    return digest_of(arena, next_of_text, &text);
}

typedef struct {
    const OpenFile *file;
    Error *error;
    uint64_t at;
    bool has_failed;
    char buffer[64 * KIB];
} FilePieces;

static Str next_of_file(void *context)
{
    FilePieces *pieces = context;
    size_t size = (size_t)SMALLER(pieces->file->size - pieces->at, sizeof pieces->buffer);
    pieces->has_failed =
        !open_file_read(pieces->file, pieces->at, pieces->buffer, size, pieces->error);
    pieces->at += size;
    return (Str){pieces->buffer, pieces->has_failed ? 0 : size};
}

bool sha256_of_file(Arena *arena, const char *path, const char **digest, Error *error)
{
    OpenFile *file;
    if (!open_file(arena, path, &file, error))
        return error_wrap(error, "%s", path);
    FilePieces pieces = {file, error};
    *digest = digest_of(arena, next_of_file, &pieces);
    open_file_close(file);
    return !pieces.has_failed || error_wrap(error, "%s", path);
}
