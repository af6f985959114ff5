#include "extension/syntax/tokens.h"

typedef struct {
    uint32_t id;
    const char *words;
} Spelling;

static const Spelling keywords[] = {
    {WORD_ATTRIBUTE, "__attribute__ __attribute alignas _Alignas __declspec"},
    {WORD_WITH_BRACKETS, "decltype __decltype typeof __typeof __typeof__ __underlying_type sizeof "
                         "noexcept throw explicit asm __asm __asm__"},
    {WORD_ACCESS, "public protected private"},
    {WORD_AUTO, "auto"},
    {WORD_BUILT_IN_TYPE, "void bool char short int long signed unsigned float double wchar_t"},
    {WORD_CATCH, "catch"},
    {WORD_CLASS, "class struct union"},
    {WORD_CONCEPT, "concept"},
    {WORD_CONSTEXPR, "constexpr consteval"},
    {WORD_ENUM, "enum"},
    {WORD_EXTERN, "extern"},
    {WORD_FINAL, "final"},
    {WORD_FRIEND, "friend"},
    {WORD_INLINE, "inline __inline __inline__"},
    {WORD_NAMESPACE, "namespace"},
    {WORD_OPERATOR, "operator"},
    {WORD_QUALIFIER, "const volatile typename __extension__ __restrict __restrict__ mutable"},
    {WORD_REQUIRES, "requires"},
    {WORD_STATIC, "static"},
    {WORD_STATIC_ASSERT, "static_assert _Static_assert"},
    {WORD_TEMPLATE, "template"},
    {WORD_TRY, "try"},
    {WORD_TYPEDEF, "typedef"},
    {WORD_USING, "using"},
    {WORD_VIRTUAL, "virtual"},
};

static const Spelling attributes[] = {
    {TOKEN_HOST, "host"},
    {TOKEN_GLOBAL, "global"},
    {TOKEN_DEVICE, "device constant shared managed"},
};

/* Each comes before any shorter one that it starts with. */
static const Spelling long_signs[] = {
    {TOKEN_SCOPE, "::"},    {TOKEN_ARROW, "->"},     {TOKEN_ELLIPSIS, "..."},
    {TOKEN_LAUNCH, "<<<"},  {TOKEN_OPERATOR, "<=>"}, {TOKEN_OPERATOR, "<<"},
    {TOKEN_OPERATOR, "<="}, {TOKEN_OPERATOR, ">="},
};

typedef struct {
    Arena *arena;
    Tokens *tokens;
    Str rest;
    uint32_t line;
    uint32_t file;
    Map files; /* By name, to the numbers of its loud and its quiet TokenFile. */
    VEC(uint32_t) open;
} Lexer;

static bool is_name_character(char c)
{
    return is_word_character(c) || c == '$' || (unsigned char)c > 127;
}

static uint32_t *word_id(Lexer *lexer, Str word)
{
    void **slot = map_slot(lexer->arena, &lexer->tokens->words, word);
    if (!*slot)
        *slot = ARENA_NEW(lexer->arena, uint32_t);
    return *slot;
}

static void enter_file(Lexer *lexer, Str name, Str flags)
{
    Tokens *tokens = lexer->tokens;
    bool is_quiet = str_find_char(flags, '3') != STR_NOT_FOUND;
    void **slot = map_slot(lexer->arena, &lexer->files, name);
    if (!*slot) {
        uint32_t *number = *slot = ARENA_NEW(lexer->arena, uint32_t);
        *number = (uint32_t)tokens->files.count;
        bool is_library = is_quiet && str_starts_with(flags, " 1");
        VEC_PUSH(lexer->arena, &tokens->files, (TokenFile){name, is_library, false});
        VEC_PUSH(lexer->arena, &tokens->files, (TokenFile){name, is_library, true});
    }
    lexer->file = *(uint32_t *)*slot + is_quiet;
    if (str_is(name, "\"<command-line>\"") || str_is(name, "\"<built-in>\""))
        tokens->prelude_end = (uint32_t)tokens->all.count;
}

/* # 12 "file.h" 1 3 */
static bool read_marker(Lexer *lexer, Str line)
{
    uint64_t number;
    if (!str_take_prefix(&line, "# ") || !str_take_number(&line, &number) ||
        !str_take_prefix(&line, " ") || !str_starts_with(line, "\""))
        return false;
    size_t end = str_find_last_char(line, '"') + 1;
    enter_file(lexer, str_slice(line, 0, end), str_skip(line, end));
    lexer->line = (uint32_t)number - 1;
    return true;
}

/* Each of these gives the length of the token with which the text starts; 0 if it has no end. */

static size_t quoted_length(Str text)
{
    for (size_t i = 1; i < text.len && text.ptr[i] != '\n'; i++) {
        if (text.ptr[i] == text.ptr[0])
            return i + 1;
        i += text.ptr[i] == '\\';
    }
    return 0;
}

static size_t raw_length(Arena *arena, Str text)
{
    enum { LONGEST_START = 18 };
    size_t bracket = str_find_char(str_slice(text, 0, LONGEST_START), '(');
    if (bracket == STR_NOT_FOUND)
        return 0;
    Str end = str_from(string_format(arena, ")%.*s\"", STR_ARG(str_slice(text, 1, bracket))));
    size_t at = str_find(text, end);
    return at == STR_NOT_FOUND ? 0 : at + end.len;
}

static size_t number_length(Str text)
{
    size_t i = 1;
    for (; i < text.len; i++) {
        char c = text.ptr[i];
        char before = to_lower(text.ptr[i - 1]);
        bool is_exponent = (c == '+' || c == '-') && (before == 'e' || before == 'p');
        if (!is_word_character(c) && c != '.' && c != '\'' && !is_exponent)
            break;
    }
    return i;
}

static size_t word_length(Lexer *lexer, uint32_t *id)
{
    Str rest = lexer->rest;
    Str word = str_take_while(&rest, is_name_character);
    if (str_starts_with(rest, "\"") && str_in_list(word, "R LR uR UR u8R", ' ')) {
        size_t length = raw_length(lexer->arena, rest);
        *id = TOKEN_LITERAL;
        return length ? word.len + length : 0;
    }
    Tokens *tokens = lexer->tokens;
    uint32_t *known = word_id(lexer, word);
    *id = *known = *known ? *known : tokens->id_count++;
    uint32_t at = (uint32_t)tokens->all.count;
    bool is_attribute = token_id(tokens, at - 1) == '(' && token_id(tokens, at - 2) == '(' &&
                        token_id(tokens, at - 3) == WORD_ATTRIBUTE;
    for (size_t i = 0; is_attribute && i < COUNT_OF(attributes); i++)
        *id = str_in_list(word, attributes[i].words, ' ') ? attributes[i].id : *id;
    return word.len;
}

static size_t token_length(Lexer *lexer, uint32_t *id)
{
    Str text = lexer->rest;
    char c = text.ptr[0];
    *id = TOKEN_NUMBER;
    if (is_digit(c) || (c == '.' && text.len > 1 && is_digit(text.ptr[1])))
        return number_length(text);
    if (is_name_character(c))
        return word_length(lexer, id);
    *id = TOKEN_LITERAL;
    if (c == '"' || c == '\'')
        return quoted_length(text);
    bool may_be_long = c == ':' || c == '-' || c == '.' || c == '<' || c == '>';
    for (size_t i = 0; may_be_long && i < COUNT_OF(long_signs); i++) {
        *id = long_signs[i].id;
        if (str_starts_with(text, long_signs[i].words))
            return strlen(long_signs[i].words);
    }
    *id = (unsigned char)c;
    /* Comments are only there after -C, and then may hold anything. */
    return c == '\0' || str_starts_with(text, "//") || str_starts_with(text, "/*") ? 0 : 1;
}

static bool add_token(Lexer *lexer, uint32_t id, size_t length)
{
    Tokens *tokens = lexer->tokens;
    uint32_t at = (uint32_t)tokens->all.count;
    uint32_t start = (uint32_t)(tokens->text.len - lexer->rest.len);
    VEC_PUSH(lexer->arena, &tokens->all,
             (Token){id, start, (uint32_t)length, at, lexer->line, lexer->file});
    for (size_t i = 0; id == TOKEN_LITERAL && i < length; i++)
        lexer->line += lexer->rest.ptr[i] == '\n';
    lexer->rest = str_skip(lexer->rest, length);
    if (id == '(' || id == '[' || id == '{')
        VEC_PUSH(lexer->arena, &lexer->open, at);
    if (id != ')' && id != ']' && id != '}')
        return length > 0;
    if (lexer->open.count == 0)
        return false;
    Token *opening = &tokens->all.items[lexer->open.items[--lexer->open.count]];
    opening->match = at;
    return opening->id == (id == ')' ? '(' : id == ']' ? '[' : '{');
}

static bool read_next(Lexer *lexer)
{
    char c = lexer->rest.ptr[0];
    if (is_space(c)) {
        lexer->line += c == '\n';
        lexer->rest = str_skip(lexer->rest, 1);
        return true;
    }
    if (c != '#') {
        uint32_t id;
        size_t length = token_length(lexer, &id);
        return add_token(lexer, id, length);
    }
    Str line = str_slice(lexer->rest, 0, str_find_char(lexer->rest, '\n'));
    if (!read_marker(lexer, line))
        return add_token(lexer, TOKEN_DIRECTIVE, line.len);
    lexer->rest = str_skip(lexer->rest, line.len);
    return true;
}

bool tokens_read(Arena *arena, Str text, Tokens *tokens)
{
    enum { USUAL_BYTES_A_TOKEN = 4 };
    *tokens = (Tokens){text, .id_count = TOKEN_FIRST_NAME};
    if (text.len > TOKENS_TEXT_LIMIT)
        return false;
    Lexer lexer = {arena, tokens, text, .line = 1};
    tokens->all.capacity = text.len / USUAL_BYTES_A_TOKEN + 1;
    tokens->all.items = arena_bytes(arena, tokens->all.capacity * sizeof(Token));
    VEC_PUSH(arena, &tokens->all, (Token){0});
    enter_file(&lexer, STR("\"\""), STR(""));
    for (size_t i = 0; i < COUNT_OF(keywords); i++) {
        Str list = str_from(keywords[i].words);
        for (Str word; str_split(&list, ' ', &word);)
            *word_id(&lexer, word) = keywords[i].id;
    }
    while (lexer.rest.len > 0) {
        if (!read_next(&lexer))
            return false;
    }
    return lexer.open.count == 0;
}

uint32_t tokens_id_of(const Tokens *tokens, const char *word)
{
    const uint32_t *id = map_get(&tokens->words, str_from(word));
    return id ? *id : TOKEN_END;
}

bool tokens_have(const Tokens *tokens, uint32_t start, uint32_t end, uint32_t id)
{
    for (uint32_t at = start; at < end; at++) {
        if (token_id(tokens, at) == id)
            return true;
    }
    return false;
}
