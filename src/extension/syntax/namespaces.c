#include "extension/syntax/namespaces.h"

enum { MOST_QUALIFIERS = 16 };

typedef struct {
    uint32_t id;
    uint16_t number;
} Child;

struct Namespace {
    VEC(Child) children;    /* Aliases too. */
    NamespaceSet qualified; /* Where `this::name` is looked for. */
    NamespaceSet plain;     /* Where a bare name inside it is. */
};

static void add_child(Arena *arena, Namespaces *namespaces, uint16_t parent, Child child)
{
    if (!VEC_ANY(known, namespaces->all.items[parent].children,
                 known->id == child.id && known->number == child.number))
        VEC_PUSH(arena, &namespaces->all.items[parent].children, child);
    namespaces->is_name[child.id] = true;
}

static uint16_t add_namespace(Arena *arena, Namespaces *namespaces, uint16_t parent)
{
    uint16_t number = (uint16_t)namespaces->all.count;
    Namespace added = {0};
    namespace_set_add(&added.qualified, number);
    added.plain = added.qualified;
    if (number != GLOBAL_NAMESPACE)
        namespace_set_add_all(&added.plain, &namespaces->all.items[parent].plain);
    VEC_PUSH(arena, &namespaces->all, added);
    return number;
}

static uint16_t enter(Arena *arena, Namespaces *namespaces, uint16_t outer, const Declaration *head)
{
    const Tokens *tokens = namespaces->tokens;
    bool is_inline = false;
    for (uint32_t at = head->start; at + 1 < head->end; at = token_after(tokens, at)) {
        is_inline = is_inline || token_id(tokens, at) == WORD_INLINE;
        if (!token_is_name(tokens, at))
            continue;
        uint32_t id = token_id(tokens, at);
        const Child *known =
            VEC_FIND(child, namespaces->all.items[outer].children, child->id == id);
        uint16_t number = known ? known->number : outer;
        if (!known && !is_inline && namespaces->all.count < MOST_NAMESPACES)
            number = add_namespace(arena, namespaces, outer);
        add_child(arena, namespaces, outer, (Child){id, number});
        outer = number;
    }
    return outer;
}

/* Where a name is looked for after `id::`, if `id` itself is looked for in `searched`. */
static NamespaceSet inside(const Namespaces *namespaces, const NamespaceSet *searched, uint32_t id)
{
    NamespaceSet found = {0};
    for (uint16_t i = 0; i < (uint16_t)namespaces->all.count; i++) {
        if (!namespace_set_has(searched, i))
            continue;
        VEC_EACH (child, namespaces->all.items[i].children) {
            if (child->id == id)
                namespace_set_add_all(&found, &namespaces->all.items[child->number].qualified);
        }
    }
    return found;
}

NamespaceSet namespaces_searched(const Namespaces *namespaces, uint32_t at,
                                 const NamespaceSet *around)
{
    const Tokens *tokens = namespaces->tokens;
    at -= token_id(tokens, at - 1) == WORD_TEMPLATE;
    uint32_t first = at;
    while (token_id(tokens, first - 1) == TOKEN_SCOPE && at - first < 2 * MOST_QUALIFIERS &&
           namespaces->is_name[token_id(tokens, first - 2)])
        first -= 2;
    /* After a class, `::` leads to no namespace. It is taken for one that starts a name. */
    NamespaceSet set = token_id(tokens, first - 1) == TOKEN_SCOPE
                           ? namespaces->all.items[GLOBAL_NAMESPACE].qualified
                           : namespaces->all.items[namespaces->of_token[at]].plain;
    if (around)
        namespace_set_add_all(&set, around);
    for (; first < at; first += 2)
        set = inside(namespaces, &set, token_id(tokens, first));
    return set;
}

NamespaceSet namespaces_inside(const Namespaces *namespaces, const char *word)
{
    return inside(namespaces, &namespaces->all.items[GLOBAL_NAMESPACE].qualified,
                  tokens_id_of(namespaces->tokens, word));
}

/* What the name that starts at `at` stands for, with all that its using-directives bring in. */
static NamespaceSet named_at(const Namespaces *namespaces, uint32_t at)
{
    const Tokens *tokens = namespaces->tokens;
    at += token_id(tokens, at) == TOKEN_SCOPE;
    while (token_id(tokens, at + 1) == TOKEN_SCOPE && token_is_name(tokens, at + 2))
        at += 2;
    if (!token_is_name(tokens, at))
        return (NamespaceSet){0};
    NamespaceSet searched = namespaces_searched(namespaces, at, NULL);
    return inside(namespaces, &searched, token_id(tokens, at));
}

static void add_directive(Namespaces *namespaces, uint16_t number, NamespaceSet used)
{
    VEC_EACH (other, namespaces->all) {
        if (namespace_set_has(&other->qualified, number))
            namespace_set_add_all(&other->qualified, &used);
        if (namespace_set_has(&other->plain, number))
            namespace_set_add_all(&other->plain, &used);
    }
}

static void read_directives(Arena *arena, Namespaces *namespaces)
{
    const Tokens *tokens = namespaces->tokens;
    for (uint32_t at = 1; at < tokens->all.count; at++) {
        if (token_id(tokens, at) != WORD_NAMESPACE)
            continue;
        uint16_t here = namespaces->of_token[at];
        if (token_id(tokens, at - 1) == WORD_USING)
            add_directive(namespaces, here, named_at(namespaces, at + 1));
        if (!token_is_name(tokens, at + 1) || token_id(tokens, at + 2) != '=')
            continue;
        NamespaceSet named = named_at(namespaces, at + 3);
        for (uint16_t i = 0; i < (uint16_t)namespaces->all.count; i++) {
            if (namespace_set_has(&named, i))
                add_child(arena, namespaces, here, (Child){token_id(tokens, at + 1), i});
        }
    }
}

Namespaces namespaces_read(Arena *arena, const Tokens *tokens, Declarations declarations)
{
    Namespaces namespaces = {tokens, .of_token = ARENA_ARRAY(arena, uint16_t, tokens->all.count),
                             .is_name = ARENA_ARRAY(arena, bool, tokens->id_count)};
    add_namespace(arena, &namespaces, GLOBAL_NAMESPACE);
    Declarations heads = VEC_FILTER(arena, head, declarations, head->kind == DECLARATION_NAMESPACE);
    VEC(uint32_t) open = {0};
    uint16_t here = GLOBAL_NAMESPACE;
    size_t next = 0;
    for (uint32_t at = 1; at < tokens->all.count; at++) {
        namespaces.of_token[at] = here;
        if (next < heads.count && at + 1 == heads.items[next].end) {
            VEC_PUSH(arena, &open, at);
            here = enter(arena, &namespaces, here, &heads.items[next++]);
        } else if (open.count > 0 && at + 1 == token_after(tokens, open.items[open.count - 1])) {
            here = namespaces.of_token[open.items[--open.count]];
        }
    }
    read_directives(arena, &namespaces);
    return namespaces;
}
