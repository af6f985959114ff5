#include "os/sha256.h"

#include <sha2.h>

void system_sha256(PieceReader *next_piece, void *context, uint8_t digest[SHA256_SIZE])
{
    SHA2_CTX state;
    SHA256Init(&state);
    for (Str piece; (piece = next_piece(context)).len;)
        SHA256Update(&state, (const uint8_t *)piece.ptr, piece.len);
    SHA256Final(digest, &state);
}
