#include "extension/syntax/declarations.h"

uint32_t angles_end(const Tokens *tokens, uint32_t at)
{
    for (size_t depth = 0;; at = token_after(tokens, at)) {
        uint32_t id = token_id(tokens, at);
        if (id == TOKEN_END || token_is_in(tokens, at, ";})]") ||
            (id == '{' && token_id(tokens, at + 1) != '}'))
            return 0;
        if (id == '<' && (depth == 0 || token_id(tokens, at - 1) >= WORD_ATTRIBUTE))
            depth++;
        if (id == '>' && --depth == 0)
            return at + 1;
    }
}

static uint32_t skip_attributes(const Tokens *tokens, uint32_t at)
{
    for (;;) {
        if (token_id(tokens, at) == WORD_ATTRIBUTE)
            at = token_after(tokens, at + 1);
        else if (token_id(tokens, at) == '[' && token_id(tokens, at + 1) == '[')
            at = token_after(tokens, at);
        else
            return at;
    }
}

/* Reads A::B<T>::name<U>, and gives the token after it, or 0. */
static uint32_t read_name(const Tokens *tokens, uint32_t at, Declaration *found)
{
    found->qualifier = found->name = found->arguments = 0;
    at += token_id(tokens, at) == TOKEN_SCOPE;
    for (;; at++) {
        at += token_id(tokens, at) == WORD_TEMPLATE || token_id(tokens, at) == '~';
        if (!token_is_name(tokens, at) && token_id(tokens, at) != WORD_OPERATOR)
            return at;
        found->qualifier = found->name;
        found->name = at++;
        if (token_id(tokens, found->name) == WORD_OPERATOR)
            return at;
        found->arguments = token_id(tokens, at) == '<' ? at : 0;
        at = found->arguments ? angles_end(tokens, at) : at;
        if (token_id(tokens, at) != TOKEN_SCOPE)
            return at;
    }
}

/* What follows `requires`: terms that && and || join. */
static uint32_t skip_constraint(const Tokens *tokens, uint32_t at)
{
    for (;; at += 2) {
        if (token_id(tokens, at) == WORD_REQUIRES) {
            at = token_id(tokens, at + 1) == '(' ? token_after(tokens, at + 1) : at + 1;
            at = token_after(tokens, at);
        } else if (token_id(tokens, at) == '(') {
            at = token_after(tokens, at);
        } else {
            at = read_name(tokens, at, &(Declaration){0});
        }
        if (!token_is_in(tokens, at, "&|"))
            return at;
    }
}

static uint32_t skip_template_heads(const Tokens *tokens, uint32_t at)
{
    while (token_id(tokens, at) == WORD_TEMPLATE && token_id(tokens, at + 1) == '<') {
        at = angles_end(tokens, at + 1);
        if (token_id(tokens, at) == WORD_REQUIRES)
            at = skip_constraint(tokens, at + 1);
    }
    return at;
}

/* Sets the end: after a semicolon or, if `may_have_body`, after braces that nothing continues. */
static void find_end(const Tokens *tokens, uint32_t at, bool may_have_body, Declaration *found)
{
    for (; token_id(tokens, at) != TOKEN_END && !token_is_in(tokens, at, ";}");
         at = token_after(tokens, at)) {
        uint32_t id = token_id(tokens, at);
        uint32_t next = token_after(tokens, at);
        if (id == ':' && !found->initializers)
            found->initializers = at;
        if (id == '{' && may_have_body && !token_is_in(tokens, next, ",>)&|.{=") &&
            token_id(tokens, next) != WORD_CATCH && token_id(tokens, next) != TOKEN_ELLIPSIS) {
            found->body = at;
            found->end = next;
            return;
        }
    }
    found->end = at + (token_id(tokens, at) == ';');
}

/* False if the class or enum at `at` is only named, as in `struct X *field;`. */
static bool read_type(const Tokens *tokens, uint32_t at, Declaration *found)
{
    bool is_enum = token_id(tokens, at++) == WORD_ENUM;
    at += is_enum && token_id(tokens, at) == WORD_CLASS;
    at = read_name(tokens, skip_attributes(tokens, at), found);
    at += token_id(tokens, at) == WORD_FINAL;
    if (!token_is_in(tokens, at, ":{;"))
        return false;
    while (token_id(tokens, at) != TOKEN_END && !token_is_in(tokens, at, "{;}"))
        at = token_id(tokens, at) == '<' ? angles_end(tokens, at) : token_after(tokens, at);
    if (at) {
        found->kind = is_enum ? DECLARATION_ENUM : DECLARATION_CLASS;
        found->body = token_id(tokens, at) == '{' ? at : 0;
    }
    return true;
}

/* `at` is the first bracket after the name. */
static void read_function(const Tokens *tokens, uint32_t at, Declaration *found)
{
    if (token_id(tokens, found->name) == WORD_OPERATOR) {
        /* The name goes on up to the parameters, and may be a pair of brackets itself. */
        for (at = token_after(tokens, at); token_id(tokens, at) != '(';
             at = token_after(tokens, at)) {
            if (token_id(tokens, at) == TOKEN_END || token_is_in(tokens, at, ";{}") ||
                token_id(tokens, at) == WORD_WITH_BRACKETS)
                return;
        }
    }
    /* `int (*pointer)(int)`, `int (name)(int)` and `int f(), g()` have their names elsewhere. */
    uint32_t next = skip_attributes(tokens, token_after(tokens, at));
    if (token_is_in(tokens, at + 1, "*&") || token_is_in(tokens, next, "([,"))
        return;
    found->kind = DECLARATION_FUNCTION;
    found->parameters = at;
}

static void read_using(const Tokens *tokens, uint32_t at, Declaration *found)
{
    at = skip_attributes(tokens, read_name(tokens, at, found));
    if (found->name && token_id(tokens, found->name) != WORD_OPERATOR &&
        token_is_in(tokens, at, "=;"))
        found->kind = token_id(tokens, at) == '=' ? DECLARATION_ALIAS : DECLARATION_OTHER;
}

/* Reads what a keyword or a sign at `at` decides alone, and says whether it did. */
static bool read_decisive(const Tokens *tokens, uint32_t at, size_t parts, Declaration *found)
{
    uint32_t id = token_id(tokens, at);
    if (id == WORD_STATIC_ASSERT || id == WORD_TYPEDEF) {
        found->kind = id == WORD_TYPEDEF ? DECLARATION_ALIAS : DECLARATION_ASSERTION;
        found->name = found->qualifier = 0;
    } else if (id == WORD_USING) {
        read_using(tokens, at + 1, found);
    } else if (token_is_in(tokens, at, "=;,[{:")) {
        found->kind = found->name && parts > 1 ? DECLARATION_OTHER : DECLARATION_UNKNOWN;
        found->name = found->is_template || found->qualifier ? found->name : 0;
    } else {
        return (id == WORD_CLASS || id == WORD_ENUM) && read_type(tokens, at, found);
    }
    return true;
}

/* Sets the kind, unless it is unknown. */
static void read_head(const Tokens *tokens, uint32_t at, Declaration *found)
{
    for (size_t parts = 0;
         (at = skip_attributes(tokens, at)) != 0 && !read_decisive(tokens, at, parts, found);
         parts++) {
        uint32_t id = token_id(tokens, at);
        if (id >= TOKEN_FIRST_NAME || id == TOKEN_SCOPE || id == '~' || id == WORD_OPERATOR) {
            at = read_name(tokens, at, found);
            if (at && found->name &&
                (token_id(tokens, at) == '(' || token_id(tokens, found->name) == WORD_OPERATOR)) {
                read_function(tokens, at, found);
                return;
            }
        } else if (id == WORD_WITH_BRACKETS && token_id(tokens, at + 1) == '(') {
            at = token_after(tokens, at + 1);
        } else if ((id > WORD_ATTRIBUTE && id != WORD_NAMESPACE) || id == TOKEN_LITERAL ||
                   id == TOKEN_DIRECTIVE || token_is_in(tokens, at, "*&")) {
            at++;
        } else {
            return;
        }
    }
}

static Declaration read_declaration(const Tokens *tokens, uint32_t start)
{
    Declaration found = {.start = start, .head = skip_template_heads(tokens, start)};
    found.is_template = found.head != start;
    /* `extern template` only saves work, where one without `extern` makes code. */
    if (token_id(tokens, start) == WORD_EXTERN && token_id(tokens, start + 1) == WORD_TEMPLATE) {
        found.head = start + 2;
        found.is_template = true;
    }
    if (token_id(tokens, found.head) != WORD_TEMPLATE)
        read_head(tokens, found.head, &found);
    if (found.kind == DECLARATION_UNKNOWN)
        found = (Declaration){.start = start, .head = start};
    bool is_function = found.kind == DECLARATION_FUNCTION;
    find_end(tokens, is_function ? found.parameters : start,
             is_function || found.kind == DECLARATION_UNKNOWN, &found);
    found.end = LARGER(found.end, start + 1);
    return found;
}

/* The brace of `namespace a::b {` or `extern "C" {`; 0 for anything else. */
static uint32_t namespace_brace(const Tokens *tokens, uint32_t at)
{
    if (token_id(tokens, at) == WORD_EXTERN && token_id(tokens, at + 1) == TOKEN_LITERAL)
        return token_id(tokens, at + 2) == '{' ? at + 2 : 0;
    at += token_id(tokens, at) == WORD_INLINE;
    if (token_id(tokens, at) != WORD_NAMESPACE)
        return 0;
    while (token_id(tokens, at) != TOKEN_END && !token_is_in(tokens, at, "{};="))
        at = token_after(tokens, at);
    return token_id(tokens, at) == '{' ? at : 0;
}

static Declaration read_namespace(const Tokens *tokens, uint32_t start, uint32_t brace)
{
    Declaration found = {DECLARATION_NAMESPACE, start, start, brace + 1};
    for (uint32_t at = start; at < brace; at = token_after(tokens, at))
        found.name = token_is_name(tokens, at) ? at : found.name;
    return found;
}

typedef struct {
    uint32_t close;
    uint32_t resume; /* After a class come its variables and its semicolon. */
    Declaration inside;
} Scope;

Declarations declarations_read(Arena *arena, const Tokens *tokens)
{
    Declarations all = {0};
    VEC(Scope) outer = {0};
    Scope scope = {(uint32_t)tokens->all.count};
    for (uint32_t at = 1; at < scope.close || outer.count > 0;) {
        uint32_t id = token_id(tokens, at);
        if (at >= scope.close) {
            at = scope.resume;
            scope = outer.items[--outer.count];
            continue;
        }
        if (id == TOKEN_DIRECTIVE || id == ';' || id == WORD_ACCESS || id == ':') {
            at++;
            continue;
        }
        uint32_t brace = namespace_brace(tokens, at);
        Declaration found =
            brace ? read_namespace(tokens, at, brace) : read_declaration(tokens, at);
        found.is_template = found.is_template || scope.inside.is_template;
        found.is_member = scope.inside.is_member;
        found.is_internal = scope.inside.is_internal;
        found.scope = scope.inside.name;
        VEC_PUSH(arena, &all, found);
        at = found.end;
        brace = found.kind == DECLARATION_CLASS ? found.body : brace;
        if (!brace)
            continue;
        VEC_PUSH(arena, &outer, scope);
        uint32_t after = token_after(tokens, brace);
        scope = (Scope){after - 1, LARGER(after, found.end), found};
        scope.inside.is_member = found.is_member || found.kind == DECLARATION_CLASS;
        scope.inside.is_internal =
            found.is_internal || token_id(tokens, brace - 1) == WORD_NAMESPACE;
        at = brace + 1;
    }
    return all;
}

bool declaration_has(const Tokens *tokens, const Declaration *declaration, uint32_t id)
{
    uint32_t end = declaration->body ? declaration->body : declaration->end;
    return tokens_have(tokens, declaration->head, end, id);
}

bool declaration_has_plain_body(const Tokens *tokens, const Declaration *declaration)
{
    /* After `requires` or `try`, the braces may not be the body, or not all of it. */
    return declaration->kind == DECLARATION_FUNCTION && declaration->body &&
           !declaration_has(tokens, declaration, WORD_CONSTEXPR) &&
           !declaration_has(tokens, declaration, WORD_AUTO) &&
           !declaration_has(tokens, declaration, WORD_REQUIRES) &&
           !declaration_has(tokens, declaration, WORD_TRY);
}

bool declaration_is_library(const Tokens *tokens, const Declaration *declaration)
{
    for (uint32_t at = declaration->start; at < declaration->end; at++) {
        if (!token_file(tokens, at)->is_library)
            return false;
    }
    return true;
}

/* The names of enumerators, or of parameters: each starts an item, or ends one after its type. */
static void mark_list(const Tokens *tokens, uint32_t open, bool *declared)
{
    bool is_enum = token_id(tokens, open) == '{';
    bool in_value = false;
    for (uint32_t at = open + 1; at && at < token_after(tokens, open);
         at = token_id(tokens, at) == '<' ? angles_end(tokens, at) : token_after(tokens, at)) {
        uint32_t before = token_id(tokens, at - 1);
        in_value = before == '=' || (in_value && before != ',');
        bool follows_type = before >= TOKEN_FIRST_NAME || before == WORD_BUILT_IN_TYPE ||
                            token_is_in(tokens, at - 1, ">&*");
        declared[at] =
            !in_value && (is_enum || follows_type) && token_is_in(tokens, at + 1, ",=)}");
    }
}

bool *declared_names(Arena *arena, const Tokens *tokens, Declarations declarations)
{
    bool *declared = ARENA_ARRAY(arena, bool, tokens->all.count);
    VEC_EACH (declaration, declarations) {
        DeclarationKind kind = declaration->kind;
        for (uint32_t at = declaration->start;
             kind == DECLARATION_NAMESPACE && at < declaration->end; at++)
            declared[at] = true;
        if (kind == DECLARATION_FUNCTION || (kind == DECLARATION_ENUM && declaration->body))
            mark_list(tokens,
                      kind == DECLARATION_ENUM ? declaration->body : declaration->parameters,
                      declared);
        bool is_forward = kind == DECLARATION_CLASS && !declaration->body;
        bool is_method = kind == DECLARATION_FUNCTION && declaration->is_member &&
                         !declaration_has(tokens, declaration, WORD_VIRTUAL) &&
                         !declaration_has(tokens, declaration, WORD_FRIEND);
        if ((is_forward || is_method) && !declaration->qualifier && !declaration->arguments)
            declared[declaration->name] = true;
    }
    return declared;
}
