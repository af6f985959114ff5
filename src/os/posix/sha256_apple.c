#include "os/sha256.h"

/* From CommonCrypto, which is a part of libSystem. Only Apple's own kit has its header. */
typedef struct {
    uint32_t count[2], hash[8], buffer[16];
} CommonSha256;

int CC_SHA256_Init(CommonSha256 *state);
int CC_SHA256_Update(CommonSha256 *state, const void *data, uint32_t size);
int CC_SHA256_Final(unsigned char *digest, CommonSha256 *state);

void system_sha256(PieceReader *next_piece, void *context, uint8_t digest[SHA256_SIZE])
{
    CommonSha256 state;
    CC_SHA256_Init(&state);
    for (Str piece; (piece = next_piece(context)).len;)
        CC_SHA256_Update(&state, piece.ptr, (uint32_t)piece.len);
    CC_SHA256_Final(digest, &state);
}
