/* Writing some of a text's tokens, each at the file, line and column where it was. */
#pragma once

#include "extension/syntax/tokens.h"

typedef struct {
    const Tokens *tokens;
    Text text;
    uint32_t previous; /* The token that was written last; 0 if the next needs a line marker. */
} TokenWriter;

TokenWriter token_writer_start(Arena *arena, const Tokens *tokens);
void token_writer_add(TokenWriter *writer, uint32_t at);
/* Text of one line, which has no place. */
void token_writer_add_text(TokenWriter *writer, const char *text);
Str token_writer_end(TokenWriter *writer);
