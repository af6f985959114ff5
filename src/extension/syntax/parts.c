#include "extension/syntax/parts.h"

#include "extension/syntax/launchers.h"

typedef struct {
    bool is_type;
    bool is_nested;         /* Some class has a type of this name. */
    NamespaceSet *types;    /* Where it is a type; or NULL. */
    NamespaceSet *aliases;  /* Where it is an alias instead; or NULL. */
    NamespaceSet *declared; /* Where a function or class has been declared so; or NULL. */
} Name;

typedef struct {
    Arena *arena;
    const Tokens *tokens;
    const Namespaces *namespaces;
    Launchers launchers;
    Name *names; /* By id. */
    Parts parts;
} Finder;

static Name *name_at(const Finder *finder, uint32_t at)
{
    return &finder->names[token_id(finder->tokens, at)];
}

static bool is_namespace(const Finder *finder, uint32_t at)
{
    return finder->namespaces->is_name[token_id(finder->tokens, at)];
}

/* Adds the namespace of the token, and says whether it was new. */
static bool add_place(Finder *finder, NamespaceSet **set, uint32_t at)
{
    *set = *set ? *set : ARENA_NEW(finder->arena, NamespaceSet);
    bool is_new = !namespace_set_has(*set, finder->namespaces->of_token[at]);
    namespace_set_add(*set, finder->namespaces->of_token[at]);
    return is_new;
}

static void wait_for(Finder *finder, Part *part, uint32_t condition, uint32_t name, uint16_t place)
{
    Waiter **first = &finder->parts.waiters[token_id(finder->tokens, name)];
    Waiter *waiter = ARENA_NEW(finder->arena, Waiter);
    *waiter = (Waiter){part, condition, place, condition == IS_NAMED, *first};
    *first = waiter;
    part->unmet |= condition;
}

static void wait_for_name(Finder *finder, Part *part, uint32_t condition, uint32_t name)
{
    bool is_qualified = token_id(finder->tokens, name - 1) == TOKEN_SCOPE;
    wait_for(finder, part, condition, name,
             is_qualified ? IN_ANY_NAMESPACE : finder->namespaces->of_token[name]);
}

/* The next name from `at` on that may be declared there, or `end`. */
static uint32_t next_declarator(const Tokens *tokens, uint32_t at, uint32_t end)
{
    for (; at < end; at++) {
        uint32_t next = token_id(tokens, at + 1);
        uint32_t close = token_id(tokens, at) == '<' ? angles_end(tokens, at) : 0;
        if (close && token_is_name(tokens, at - 1) && !tokens_have(tokens, at, close, '='))
            at = close - 1;
        else if (token_is_name(tokens, at) &&
                 (token_is_in(tokens, at + 1, ",;=[{}():") || next == WORD_ATTRIBUTE ||
                  next == WORD_WITH_BRACKETS))
            return at;
    }
    return end;
}

static void wait_for_declarators(Finder *finder, Part *part, uint32_t at)
{
    for (; (at = next_declarator(finder->tokens, at, part->end)) < part->end; at++)
        wait_for(finder, part, IS_NAMED, at, finder->namespaces->of_token[at]);
}

enum { IN_NO_NAMESPACE = UINT16_MAX };

/* The only one of `places` in which the name at `at` is looked for; else IN_ANY_NAMESPACE for
 * several. */
static uint16_t found_in(const Finder *finder, const NamespaceSet *places, uint32_t at)
{
    if (!places)
        return IN_NO_NAMESPACE;
    NamespaceSet searched = namespaces_searched(finder->namespaces, at, NULL);
    uint16_t found = IN_NO_NAMESPACE;
    for (uint16_t i = 0; i < (uint16_t)finder->namespaces->all.count; i++) {
        if (namespace_set_has(places, i) && namespace_set_has(&searched, i))
            found = found == IN_NO_NAMESPACE ? i : IN_ANY_NAMESPACE;
    }
    return found;
}

static uint16_t place_of_type(const Finder *finder, uint32_t at)
{
    const Name *name = name_at(finder, at);
    bool is_qualified = token_id(finder->tokens, at - 1) == TOKEN_SCOPE;
    uint16_t place = found_in(finder, name->types, at);
    return place == IN_NO_NAMESPACE || (name->is_nested && !is_qualified) ? IN_ANY_NAMESPACE
                                                                          : place;
}

/* The name of the class or enum that the text at `at` surely is, or points to; else 0. */
static uint32_t plain_type(const Finder *finder, const Declaration *declaration, uint32_t at)
{
    const Tokens *tokens = finder->tokens;
    while (token_id(tokens, at) == WORD_QUALIFIER || token_id(tokens, at) == TOKEN_SCOPE ||
           (is_namespace(finder, at) && token_id(tokens, at + 1) == TOKEN_SCOPE))
        at++;
    uint32_t next = token_id(tokens, at + 1) == '<' ? angles_end(tokens, at + 1) : at + 1;
    bool is_plain =
        name_at(finder, at)->is_type && next && token_id(tokens, next) != TOKEN_SCOPE &&
        found_in(finder, name_at(finder, at)->aliases, at) == IN_NO_NAMESPACE &&
        !tokens_have(tokens, declaration->start, declaration->head, token_id(tokens, at));
    return is_plain ? at : 0;
}

/* Whether nothing converts to the parameter: it is `Type &`, or `Type<T>` with T to be deduced. */
static bool is_exact(const Tokens *tokens, const Declaration *function, uint32_t start,
                     uint32_t type)
{
    uint32_t open = function->parameters;
    bool is_deduced =
        token_id(tokens, type + 1) == '<' && token_is_name(tokens, type + 2) &&
        tokens_have(tokens, function->start, function->head, token_id(tokens, type + 2));
    bool is_changed = token_id(tokens, start) != WORD_QUALIFIER &&
                      token_id(tokens, type + 1) == '&' && token_id(tokens, type + 2) != '&';
    return (is_deduced || is_changed) && !tokens_have(tokens, open, token_after(tokens, open), '=');
}

/* The argument `enable_if_t<is_base_of_v<Base, T>>` needs Base as much as the argument Base does.
 */
static uint32_t skip_test_for_base(const Finder *finder, uint32_t start)
{
    static const char *const words[] = {"std", "::", "enable_if_t",  "<",
                                        "std", "::", "is_base_of_v", "<"};
    for (uint32_t i = 0; i < COUNT_OF(words); i++) {
        if (!str_is(token_text(finder->tokens, start + i), words[i]))
            return start;
    }
    uint32_t base = start + COUNT_OF(words);
    return token_id(finder->tokens, angles_end(finder->tokens, base - 1)) == '>' ? base : start;
}

typedef enum { ANY_TYPE, EACH_TYPE, EACH_EXACT_TYPE } TypeNeed;

/* Of the types in the list that opens at `open`. */
static void wait_for_types(Finder *finder, Part *part, uint32_t open, TypeNeed need)
{
    const Tokens *tokens = finder->tokens;
    uint32_t end =
        token_id(tokens, open) == '<' ? angles_end(tokens, open) : token_after(tokens, open);
    uint32_t condition = FIRST_TYPE_IS_KEPT;
    for (uint32_t at = open + 1; at && at < end && condition;
         at = token_id(tokens, at) == '<' ? angles_end(tokens, at) : token_after(tokens, at)) {
        bool starts_item = at == open + 1 || token_id(tokens, at - 1) == ',';
        uint32_t type =
            starts_item ? plain_type(finder, part->declaration, skip_test_for_base(finder, at)) : 0;
        if (!type || (need == EACH_EXACT_TYPE && !is_exact(tokens, part->declaration, at, type)))
            continue;
        /* Of shared_ptr<Module>, the second name says more. */
        uint32_t inner =
            token_id(tokens, type + 1) == '<' ? plain_type(finder, part->declaration, type + 2) : 0;
        type = inner ? inner : type;
        wait_for(finder, part, condition, type, place_of_type(finder, type));
        condition <<= need != ANY_TYPE;
    }
}

/* Whether it can be called without its name: an operator, a constructor or a destructor. */
static bool is_called_unnamed(const Finder *finder, const Declaration *member)
{
    uint32_t id = token_id(finder->tokens, member->name);
    return id == WORD_OPERATOR ||
           id == token_id(finder->tokens, member->qualifier ? member->qualifier : member->scope);
}

static void set_function_conditions(Finder *finder, Part *part)
{
    const Declaration *function = part->declaration;
    /* The operator of a literal goes by its suffix. */
    if (token_id(finder->tokens, function->name + 1) == TOKEN_LITERAL) {
        wait_for(finder, part, IS_NAMED, function->name + 2, AS_SUFFIX);
        return;
    }
    if (!token_is_name(finder->tokens, function->name)) {
        wait_for_types(finder, part, function->parameters, EACH_EXACT_TYPE);
        if (!part->unmet)
            wait_for_types(finder, part, function->parameters, ANY_TYPE);
        return;
    }
    wait_for_name(finder, part, IS_NAMED, function->name);
    /* The first of its name stays even if it cannot be called, so that the name is known. */
    if (!add_place(finder, &name_at(finder, function->name)->declared, function->name))
        wait_for_types(finder, part, function->parameters, EACH_EXACT_TYPE);
}

/* Of a type, an alias or a variable. */
static void set_named_conditions(Finder *finder, Part *part)
{
    const Tokens *tokens = finder->tokens;
    const Declaration *declaration = part->declaration;
    wait_for_name(finder, part, IS_NAMED, declaration->name);
    if (declaration->kind == DECLARATION_CLASS)
        finder->parts.waiters[token_id(tokens, declaration->name)]->is_introduction =
            add_place(finder, &name_at(finder, declaration->name)->declared, declaration->name) &&
            !declaration->qualifier;
    if (declaration->arguments && declaration->is_template)
        wait_for_types(finder, part, declaration->arguments, EACH_TYPE);
    /* The names in a plain enum belong to the namespace. */
    if (declaration->body)
        wait_for_declarators(finder, part,
                             declaration_has(tokens, declaration, WORD_CLASS)
                                 ? token_after(tokens, declaration->body)
                                 : declaration->body);
}

static void set_conditions(Finder *finder, Part *part)
{
    const Tokens *tokens = finder->tokens;
    const Declaration *declaration = part->declaration;
    bool is_function = declaration->kind == DECLARATION_FUNCTION;
    if (declaration->kind == DECLARATION_ASSERTION ||
        (is_function && token_id(tokens, declaration->start + 1) == WORD_TEMPLATE &&
         token_id(tokens, declaration->start) == WORD_EXTERN)) {
        part->unmet = IS_NAMED;
    } else if (declaration->qualifier && !is_namespace(finder, declaration->qualifier) &&
               token_id(tokens, declaration->head) != WORD_USING) {
        /* The definition of a member. A nested class may only ever be named as one. */
        if (token_id(tokens, declaration->qualifier - 1) == TOKEN_SCOPE)
            wait_for(finder, part, CLASS_IS_KEPT, declaration->qualifier, AS_MEMBER);
        else
            wait_for_name(finder, part, CLASS_IS_KEPT, declaration->qualifier);
        if (is_function && !is_called_unnamed(finder, declaration))
            wait_for(finder, part, IS_NAMED, declaration->name, AS_MEMBER);
    } else if (is_function) {
        set_function_conditions(finder, part);
    } else if (!declaration->name) {
        wait_for_declarators(finder, part, declaration->head);
    } else if (token_id(tokens, declaration->head) == WORD_USING) {
        wait_for(finder, part, IS_NAMED, declaration->name,
                 finder->namespaces->of_token[declaration->name]);
    } else {
        set_named_conditions(finder, part);
    }
}

static bool runs_on_device(const Tokens *tokens, const Declaration *declaration)
{
    return declaration_has(tokens, declaration, TOKEN_DEVICE) ||
           declaration_has(tokens, declaration, TOKEN_GLOBAL);
}

/* Whether it puts something into the device code though nothing names it. */
static bool stands_alone(const Finder *finder, const Declaration *declaration)
{
    const Tokens *tokens = finder->tokens;
    if (declaration->is_template)
        return false;
    if (may_instantiate_kernel(&finder->launchers, declaration))
        return true;
    return runs_on_device(tokens, declaration) &&
           (declaration->kind != DECLARATION_FUNCTION ||
            (declaration->body && !declaration->is_member &&
             !declaration_has(tokens, declaration, WORD_INLINE)));
}

static bool is_friend_class(const Tokens *tokens, const Declaration *member)
{
    return member->kind == DECLARATION_CLASS && token_id(tokens, member->head) == WORD_FRIEND;
}

/* Of the user's own code, only what the host alone can run may go. */
static bool may_go(const Finder *finder, const Declaration *declaration)
{
    const Tokens *tokens = finder->tokens;
    /* nvcc uses much of this unasked. */
    bool is_built_in = declaration->start < tokens->prelude_end &&
                       finder->namespaces->of_token[declaration->start] == GLOBAL_NAMESPACE;
    if (is_built_in || declaration->kind == DECLARATION_UNKNOWN ||
        declaration->kind == DECLARATION_NAMESPACE ||
        (declaration->is_member && declaration->kind != DECLARATION_FUNCTION &&
         !is_friend_class(tokens, declaration)))
        return false;
    return declaration_is_library(tokens, declaration) ||
           (!declaration->is_template && !declaration->is_member &&
            (declaration->kind == DECLARATION_FUNCTION || declaration->kind == DECLARATION_OTHER) &&
            !runs_on_device(tokens, declaration));
}

static bool is_for_host(const Finder *finder, const Declaration *function)
{
    return !function->is_template && declaration_has_plain_body(finder->tokens, function) &&
           !runs_on_device(finder->tokens, function) &&
           !(function->is_internal && (function->initializers || function->qualifier)) &&
           !may_instantiate_kernel(&finder->launchers, function);
}

static Part *add_part(Finder *finder, const Declaration *declaration, uint32_t start)
{
    Part *part = finder->parts.by_start[start] = ARENA_NEW(finder->arena, Part);
    *part = (Part){declaration, start, declaration->end};
    return part;
}

/* A call could convert to a constant reference, so that counts only where the function may never be
 * called. */
static void mark_passed_types(Finder *finder, const Declaration *function)
{
    const Tokens *tokens = finder->tokens;
    bool is_virtual = declaration_has(tokens, function, WORD_VIRTUAL);
    uint32_t open = function->parameters;
    for (uint32_t at = open + 1; at && at < token_after(tokens, open);
         at = token_id(tokens, at) == '<' ? angles_end(tokens, at) : token_after(tokens, at)) {
        uint32_t type = token_is_in(tokens, at - 1, "(,") ? plain_type(finder, function, at) : 0;
        bool is_reference = token_id(tokens, type + 1) == '&' &&
                            token_id(tokens, type + 2) != '&' &&
                            (is_virtual || token_id(tokens, at) != WORD_QUALIFIER);
        if (type && (token_id(tokens, type + 1) == '*' || is_reference))
            finder->parts.is_passed[type] = true;
    }
}

static void add_parts(Finder *finder, const Declaration *declaration)
{
    const Tokens *tokens = finder->tokens;
    bool loses_body = is_for_host(finder, declaration);
    if (declaration->kind == DECLARATION_FUNCTION && !declaration->is_template &&
        (loses_body ? !declaration->is_internal : !declaration->body))
        mark_passed_types(finder, declaration);
    if (loses_body) {
        /* One with a qualified name was declared before, and may not be declared again. */
        uint32_t body = declaration->initializers ? declaration->initializers : declaration->body;
        add_part(finder, declaration, declaration->qualifier ? declaration->start : body)->unmet =
            IS_NAMED;
        if (declaration->qualifier)
            return;
    }
    if (stands_alone(finder, declaration))
        return;
    if (!declaration->is_member) {
        Part *part = add_part(finder, declaration, declaration->start);
        set_conditions(finder, part);
        finder->parts.by_start[part->start] = part->unmet ? part : NULL;
    } else if (is_friend_class(tokens, declaration)) {
        Part *part = add_part(finder, declaration, declaration->start);
        part->unmet = CLASS_IS_KEPT;
        wait_for(finder, part, FIRST_TYPE_IS_KEPT, declaration->name,
                 place_of_type(finder, declaration->name));
    } else if (!is_called_unnamed(finder, declaration) &&
               !declaration_has(tokens, declaration, WORD_FRIEND) &&
               !declaration_has(tokens, declaration, WORD_VIRTUAL)) {
        /* A virtual function's name counts as used, which keeps those that override it. */
        Part *part = add_part(finder, declaration, declaration->start);
        part->unmet = CLASS_IS_KEPT;
        wait_for(finder, part, IS_NAMED, declaration->name, AS_MEMBER);
    }
}

static void learn_names(Finder *finder, const Declaration *declaration)
{
    const Tokens *tokens = finder->tokens;
    DeclarationKind kind = declaration->kind;
    if ((kind == DECLARATION_CLASS || kind == DECLARATION_ENUM) && declaration->name) {
        Name *name = name_at(finder, declaration->name);
        if (!declaration->is_member && !declaration->qualifier)
            add_place(finder, &name->types, declaration->name);
        else if (!is_friend_class(tokens, declaration))
            name->is_nested = name->is_nested || !is_namespace(finder, declaration->qualifier);
        name->is_type = true;
    }
    if (kind != DECLARATION_ALIAS || declaration->is_member)
        return;
    if (declaration->name)
        add_place(finder, &name_at(finder, declaration->name)->aliases, declaration->name);
    for (uint32_t at = declaration->head; !declaration->name && at < declaration->end;
         at = token_after(tokens, at)) {
        if (token_is_name(tokens, at) && token_is_in(tokens, at + 1, ",;["))
            add_place(finder, &name_at(finder, at)->aliases, at);
    }
}

Parts parts_find(Arena *arena, const Namespaces *namespaces, Declarations declarations)
{
    const Tokens *tokens = namespaces->tokens;
    Finder finder = {
        arena,
        tokens,
        namespaces,
        launchers_find(arena, tokens, declarations),
        ARENA_ARRAY(arena, Name, tokens->id_count),
        {ARENA_ARRAY(arena, Part *, tokens->all.count),
         ARENA_ARRAY(arena, Waiter *, tokens->id_count),
         ARENA_ARRAY(arena, bool, tokens->all.count)},
    };
    VEC_EACH (declaration, declarations)
        learn_names(&finder, declaration);
    VEC_EACH (declaration, declarations) {
        if (may_go(&finder, declaration))
            add_parts(&finder, declaration);
    }
    return finder.parts;
}
