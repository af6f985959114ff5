/* Preprocessed C++ as tokens, with the place that the line markers give each. */
#pragma once

#include "base/map.h"
#include "base/text.h"

/* A sign of one character is that character, and each other word has a number of its own from
 * TOKEN_FIRST_NAME on. */
enum {
    TOKEN_END = 0,
    TOKEN_NUMBER = 256,
    TOKEN_LITERAL,
    TOKEN_DIRECTIVE, /* A whole line, such as a pragma. */
    TOKEN_SCOPE,
    TOKEN_ARROW,
    TOKEN_ELLIPSIS,
    TOKEN_LAUNCH,   /* <<< */
    TOKEN_OPERATOR, /* One of several characters that only looks like an angle bracket. */
    /* CUDA's attributes. */
    TOKEN_HOST,
    TOKEN_GLOBAL,
    TOKEN_DEVICE, /* Also constant, shared and managed. */

    WORD_ATTRIBUTE,
    WORD_WITH_BRACKETS, /* decltype, noexcept and the like: what follows is no parameter list. */
    WORD_ACCESS,
    WORD_AUTO,
    WORD_BUILT_IN_TYPE,
    WORD_CATCH,
    WORD_CLASS, /* Also struct and union. */
    WORD_CONCEPT,
    WORD_CONSTEXPR,
    WORD_ENUM,
    WORD_EXTERN,
    WORD_FINAL,
    WORD_FRIEND,
    WORD_INLINE,
    WORD_NAMESPACE,
    WORD_OPERATOR,
    WORD_QUALIFIER, /* const, typename and others that say nothing of what is declared. */
    WORD_REQUIRES,
    WORD_STATIC,
    WORD_STATIC_ASSERT,
    WORD_TEMPLATE,
    WORD_TRY,
    WORD_TYPEDEF,
    WORD_USING,
    WORD_VIRTUAL,
    TOKEN_FIRST_NAME,
};

typedef struct {
    uint32_t id;
    uint32_t start;
    uint32_t length;
    uint32_t match; /* Of an opening bracket, the closing one; of any other token, itself. */
    uint32_t line;
    uint32_t file;
} Token;

typedef struct {
    Str name;        /* With its quotes. */
    bool is_library; /* It was found in a system directory. */
    bool is_quiet;   /* Its marker says not to warn, as it does in a library's macro too. */
} TokenFile;

typedef struct {
    Str text;
    /* The first is a TOKEN_END, so that 0 can stand for no token. */
    VEC(Token) all;
    VEC(TokenFile) files;
    Map words;
    uint32_t id_count;
    uint32_t prelude_end; /* The tokens before it come from headers that the command names. */
} Tokens;

#define TOKENS_TEXT_LIMIT (1024 * (size_t)MIB)

/* False if a bracket or a literal is left open. */
bool tokens_read(Arena *arena, Str text, Tokens *tokens);

/* TOKEN_END if the text has no such word. */
uint32_t tokens_id_of(const Tokens *tokens, const char *word);

/* Whether any from `start` up to `end` has this id. */
bool tokens_have(const Tokens *tokens, uint32_t start, uint32_t end, uint32_t id);

/* These three take any number, and see a TOKEN_END outside the text. */
static inline uint32_t token_id(const Tokens *tokens, uint32_t at)
{
    return at < tokens->all.count ? tokens->all.items[at].id : TOKEN_END;
}

/* The token after this one, or after the brackets that it opens. */
static inline uint32_t token_after(const Tokens *tokens, uint32_t at)
{
    return (at < tokens->all.count ? tokens->all.items[at].match : at) + 1;
}

static inline Str token_text(const Tokens *tokens, uint32_t at)
{
    const Token *token = &tokens->all.items[at < tokens->all.count ? at : 0];
    return (Str){tokens->text.ptr + token->start, token->length};
}

static inline bool token_is_name(const Tokens *tokens, uint32_t at)
{
    return token_id(tokens, at) >= TOKEN_FIRST_NAME;
}

/* Whether it is one of these signs. */
static inline bool token_is_in(const Tokens *tokens, uint32_t at, const char *signs)
{
    uint32_t id = token_id(tokens, at);
    return id != TOKEN_END && id < TOKEN_NUMBER && strchr(signs, (int)id);
}

static inline const TokenFile *token_file(const Tokens *tokens, uint32_t at)
{
    return &tokens->files.items[tokens->all.items[at].file];
}
