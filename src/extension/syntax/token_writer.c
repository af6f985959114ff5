#include "extension/syntax/token_writer.h"

#include <inttypes.h>

enum { MOST_BLANK_LINES = 8, WIDEST_INDENT = 200 };

TokenWriter token_writer_start(Arena *arena, const Tokens *tokens)
{
    TokenWriter writer = {tokens, {arena}};
    /* The first marker names the source. */
    if (str_starts_with(tokens->text, "# ") && tokens->files.count > 2)
        text_printf(&writer.text, "# 1 %.*s", STR_ARG(tokens->files.items[2].name));
    return writer;
}

static size_t column_of(const Tokens *tokens, const Token *token)
{
    size_t column = 0;
    while (column < SMALLER(token->start, WIDEST_INDENT) &&
           tokens->text.ptr[token->start - column - 1] != '\n')
        column++;
    return column;
}

void token_writer_add(TokenWriter *writer, uint32_t at)
{
    const Tokens *tokens = writer->tokens;
    const Token *token = &tokens->all.items[at];
    const Token *previous = &tokens->all.items[writer->previous];
    uint32_t lines = token->line - previous->line;
    bool is_directive = token->id == TOKEN_DIRECTIVE;
    if (!writer->previous || token->file != previous->file || lines > MOST_BLANK_LINES ||
        (is_directive && lines == 0)) {
        const TokenFile *file = token_file(tokens, at);
        text_printf(&writer->text, "\n# %" PRIu32 " %.*s%s", LARGER(token->line, 1),
                    STR_ARG(file->name), file->is_quiet ? " 3" : "");
        lines = 1;
    }
    size_t gap = token->start - previous->start - previous->length;
    if (lines > 0) {
        text_repeat(&writer->text, '\n', lines);
        gap = is_directive ? 0 : column_of(tokens, token);
    }
    text_repeat(&writer->text, ' ', gap <= WIDEST_INDENT ? gap : 1);
    Str text = token_text(tokens, at);
    text_add_str(&writer->text, text);
    bool has_lines = token->id == TOKEN_LITERAL && str_find_char(text, '\n') != STR_NOT_FOUND;
    writer->previous = is_directive || has_lines ? 0 : at;
}

void token_writer_add_text(TokenWriter *writer, const char *text)
{
    text_printf(&writer->text, "%c%s", writer->previous ? ' ' : '\n', text);
}

Str token_writer_end(TokenWriter *writer)
{
    text_add_char(&writer->text, '\n');
    return text_str(&writer->text);
}
