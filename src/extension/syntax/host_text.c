#include "extension/syntax/host_text.h"

#include <inttypes.h>

#include "extension/syntax/declarations.h"
#include "formats/digest.h"

#define LINE_TABLE "__torchready_lines"

typedef struct {
    Arena *arena;
    const Tokens *tokens;
    bool *takes_line;     /* By id: functions that see the line of their call. */
    bool all_lines_count; /* The user has such a function, which might be called unnamed. */
    uint32_t device_end;  /* The tokens up to it may run on the device, which has no table. */
    Text significant;
    VEC(uint32_t) slots;
} HostReader;

static bool asks_for_line(const Tokens *tokens, uint32_t at)
{
    Str word = token_text(tokens, at);
    return token_id(tokens, at + 1) == '(' &&
           (str_is(word, "__builtin_LINE") || str_is(word, "__builtin_COLUMN") ||
            str_is(word, "__builtin_source_location") ||
            (str_is(word, "current") && token_id(tokens, at - 1) == TOKEN_SCOPE &&
             token_id(tokens, at + 2) == ')'));
}

/* A default argument such as std::source_location::current() moves with no token changing. */
static void find_line_takers(HostReader *reader, const Declaration *function)
{
    const Tokens *tokens = reader->tokens;
    for (uint32_t at = function->parameters; at && at < token_after(tokens, function->parameters);
         at++) {
        if (!asks_for_line(tokens, at))
            continue;
        reader->takes_line[token_id(tokens, function->name)] = true;
        reader->all_lines_count = reader->all_lines_count || !token_file(tokens, at)->is_library;
    }
}

static bool is_for_device_alone(const Tokens *tokens, const Declaration *function)
{
    return !token_file(tokens, function->start)->is_library &&
           declaration_has_plain_body(tokens, function) &&
           !declaration_has(tokens, function, TOKEN_HOST) &&
           /* An attribute after the name may be a lambda's, in a default argument. */
           (tokens_have(tokens, function->head, function->name, TOKEN_GLOBAL) ||
            tokens_have(tokens, function->head, function->name, TOKEN_DEVICE));
}

static bool is_file_name(const Tokens *tokens, uint32_t at)
{
    return token_id(tokens, at) == TOKEN_LITERAL &&
           str_equal(token_text(tokens, at), token_file(tokens, at)->name);
}

/* `__FILE__, __LINE__` in either order, or as torch has it: `__FILE__, [__func__,]
 * static_cast<uint32_t>(__LINE__)`. Any other number in such a place is as well off in the table.
 */
static bool is_line_number(const Tokens *tokens, uint32_t at, int32_t *line)
{
    uint64_t number;
    Str text = token_text(tokens, at);
    if (token_id(tokens, at) != TOKEN_NUMBER || text.ptr[0] == '0' ||
        !str_to_number(text, &number) || number > INT32_MAX || !token_is_in(tokens, at - 1, "(,") ||
        !token_is_in(tokens, at + 1, "),}"))
        return false;
    *line = (int32_t)number;
    enum { CAST_LENGTH = 5 };
    if (str_is(token_text(tokens, at - CAST_LENGTH), "static_cast"))
        return is_file_name(tokens, at - CAST_LENGTH - 2) ||
               is_file_name(tokens, at - CAST_LENGTH - 4);
    return is_file_name(tokens, at - 2) || is_file_name(tokens, at + 2);
}

static uint32_t end_of_next_braces(const Tokens *tokens, uint32_t at)
{
    while (token_id(tokens, at) != TOKEN_END && !token_is_in(tokens, at, "{;"))
        at = token_after(tokens, at);
    return token_after(tokens, at);
}

static void add_significant(HostReader *reader, uint32_t at)
{
    const Tokens *tokens = reader->tokens;
    const Token *token = &tokens->all.items[at];
    /* `+ +` is not `++`. */
    if (is_space(tokens->text.ptr[token->start - (token->start > 0)]))
        text_add_char(&reader->significant, ' ');
    text_add_str(&reader->significant, token_text(tokens, at));
    if (token->id == TOKEN_DIRECTIVE)
        text_add_char(&reader->significant, '\n');
    if (reader->all_lines_count || reader->takes_line[token->id] || asks_for_line(tokens, at))
        text_printf(&reader->significant, "\n%.*s:%" PRIu32 "\n",
                    STR_ARG(token_file(tokens, at)->name), token->line);
}

static Str with_table(const HostReader *reader, const HostText *host)
{
    const Tokens *tokens = reader->tokens;
    /* The first line names the source. */
    size_t done = SMALLER(str_find_char(tokens->text, '\n'), tokens->all.items[1].start);
    Str first = str_slice(tokens->text, 0, done);
    Text text = {reader->arena};
    text_printf(&text,
                "%.*s\nstatic volatile int " LINE_TABLE "[] "
                "__attribute__((used, section(\"" LINE_TABLE_SECTION "\"))) = {",
                STR_ARG(first));
    VEC_EACH (line, host->lines)
        text_printf(&text, "%" PRId32 ",", *line);
    text_printf(&text, "};\n%.*s", STR_ARG(first));
    for (size_t i = 0; i < reader->slots.count; i++) {
        const Token *token = &tokens->all.items[reader->slots.items[i]];
        text_add_str(&text, str_slice(tokens->text, done, token->start));
        text_printf(&text, "+" LINE_TABLE "[%zu]", i);
        done = token->start + token->length;
    }
    text_add_str(&text, str_skip(tokens->text, done));
    return text_str(&text);
}

HostText host_text_read(Arena *arena, const Tokens *tokens, bool may_use_table)
{
    HostReader reader = {arena, tokens, ARENA_ARRAY(arena, bool, tokens->id_count),
                         .significant = {arena}};
    Declarations declarations = declarations_read(arena, tokens);
    VEC_EACH (declaration, declarations)
        find_line_takers(&reader, declaration);
    Declarations skipped =
        VEC_FILTER(arena, function, declarations, is_for_device_alone(tokens, function));
    HostText host = {0};
    size_t next = 0;
    for (uint32_t at = 1; at < tokens->all.count; at++) {
        int32_t line;
        bool is_own = !token_file(tokens, at)->is_library;
        if (is_own && token_id(tokens, at) == TOKEN_DEVICE && at >= reader.device_end)
            reader.device_end = end_of_next_braces(tokens, at);
        if (next < skipped.count && at == skipped.items[next].body) {
            at = skipped.items[next++].end - 1;
            text_add(&reader.significant, "\n{}\n");
        } else if (may_use_table && is_own && at >= reader.device_end &&
                   is_line_number(tokens, at, &line)) {
            VEC_PUSH(arena, &reader.slots, at);
            VEC_PUSH(arena, &host.lines, line);
            text_add(&reader.significant, "\nline\n");
        } else {
            add_significant(&reader, at);
        }
    }
    host.digest = digest_of_text(arena, text_str(&reader.significant));
    if (host.lines.count > 0)
        host.text = with_table(&reader, &host);
    return host;
}
