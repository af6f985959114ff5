/* The system's SHA-256. */
#pragma once

#include "base/str.h"

enum { SHA256_SIZE = 32 };

/* Gives the bytes in pieces, and then an empty one. */
typedef Str PieceReader(void *context);

void system_sha256(PieceReader *next_piece, void *context, uint8_t digest[SHA256_SIZE]);
