/* The outline of C++: where each declaration of a namespace or class lies, and what it names.
 * It looks up no name, so whatever could be read in two ways is DECLARATION_UNKNOWN. */
#pragma once

#include "extension/syntax/tokens.h"

typedef enum {
    DECLARATION_UNKNOWN,
    DECLARATION_NAMESPACE, /* Its head alone, up to the brace. */
    DECLARATION_ASSERTION,
    DECLARATION_CLASS,
    DECLARATION_ENUM,
    DECLARATION_ALIAS, /* typedef, or using with an equals sign. */
    DECLARATION_FUNCTION,
    DECLARATION_OTHER, /* A variable, a concept, or a using-declaration. */
} DeclarationKind;

/* The numbers are those of tokens, and 0 where there is none. */
typedef struct {
    DeclarationKind kind;
    uint32_t start;
    uint32_t head; /* After any `template <...>`. */
    uint32_t end;
    uint32_t qualifier;    /* The B of A::B::name. */
    uint32_t name;         /* 0 also where there may be several. */
    uint32_t arguments;    /* The bracket in name<...>. */
    uint32_t parameters;   /* Of a function. */
    uint32_t initializers; /* A constructor's colon. */
    uint32_t body;
    uint32_t scope;   /* The name of the class or namespace that it stands in. */
    bool is_template; /* It is one, specializes one, or is a member of one. */
    bool is_member;   /* It stands inside a class. */
    bool is_internal; /* It stands in an unnamed namespace. */
} Declaration;

typedef VEC(Declaration) Declarations;

/* In order, with the members of a class after the class. */
Declarations declarations_read(Arena *arena, const Tokens *tokens);

/* By token: whether it is a name that is surely declared there, and so not used. */
bool *declared_names(Arena *arena, const Tokens *tokens, Declarations declarations);

/* Whether a word or an attribute stands before the body. */
bool declaration_has(const Tokens *tokens, const Declaration *declaration, uint32_t id);

/* Whether none of it is in a file of the user's own. */
bool declaration_is_library(const Tokens *tokens, const Declaration *declaration);

/* Whether it is a function with a body that only matters when it runs: no constant and no type can
 * depend on it. */
bool declaration_has_plain_body(const Tokens *tokens, const Declaration *declaration);

/* The token after the angle brackets that open at `at`; 0 if it is unsure where they close. */
uint32_t angles_end(const Tokens *tokens, uint32_t at);
