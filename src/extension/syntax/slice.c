#include "extension/syntax/slice.h"

#include "extension/syntax/parts.h"
#include "extension/syntax/token_writer.h"

/* The language uses these without their being spelled. */
#define IMPLICIT_TYPES \
    "initializer_list type_info tuple_size tuple_element align_val_t nothrow_t " \
    "destroying_delete_t strong_ordering weak_ordering partial_ordering source_location"
#define IMPLICIT_CALLS "get begin end"

/* Unlike the others, these are not about the next declaration or loop, so they stay without it. */
static const char *const lasting_pragmas[] = {"pack", "visibility", "diag", "_options"};

typedef struct {
    Arena *arena;
    const Tokens *tokens;
    Namespaces namespaces;
    Parts parts;
    bool *is_in_class;  /* By token: a bare name there may be a member's. */
    bool *is_declared;  /* By token. */
    bool *is_called;    /* By id: its arguments' namespaces are searched for it too. */
    Map methods;        /* By the ids of a class and of a function in it. */
    NamespaceSet typed; /* Those that have a class or an enum which stays. */
    VEC(Part *) unread; /* They stay, and have yet to be read for names. */
} Slicer;

static void meet(Slicer *slicer, Part *part, uint32_t condition)
{
    if (part->unmet == condition)
        VEC_PUSH(slicer->arena, &slicer->unread, part);
    part->unmet &= ~condition;
}

/* What one spelling of a name can find. */
typedef struct {
    NamespaceSet searched;
    bool finds_members;
    bool finds_only_members;
    bool finds_only_functions;
    bool finds_only_introductions;
    bool is_suffix;
} Lookup;

static bool is_found(const Waiter *waiter, const Lookup *lookup)
{
    if (waiter->place == AS_SUFFIX || lookup->is_suffix)
        return waiter->place == AS_SUFFIX && lookup->is_suffix;
    if (waiter->place == AS_MEMBER || lookup->finds_only_members)
        return waiter->place == AS_MEMBER && lookup->finds_members;
    const Declaration *declaration = waiter->part->declaration;
    /* A using-declaration may bring in a function. */
    bool may_be_function = declaration->kind == DECLARATION_FUNCTION ||
                           (declaration->kind == DECLARATION_OTHER && declaration->qualifier);
    return (may_be_function || !lookup->finds_only_functions) &&
           (waiter->is_introduction || !lookup->finds_only_introductions) &&
           (waiter->place == IN_ANY_NAMESPACE ||
            namespace_set_has(&lookup->searched, waiter->place));
}

static void look_up(Slicer *slicer, uint32_t id, const Lookup *lookup)
{
    for (Waiter **link = &slicer->parts.waiters[id]; *link;) {
        if (!is_found(*link, lookup)) {
            link = &(*link)->next;
            continue;
        }
        meet(slicer, (*link)->part, (*link)->condition);
        *link = (*link)->next;
    }
}

/* In the definition of a::b::name, a bare name is also looked for in a and in a::b. */
static NamespaceSet searched_by_qualifiers(const Slicer *slicer, const Declaration *declaration)
{
    const Tokens *tokens = slicer->tokens;
    NamespaceSet set = {0};
    for (uint32_t at = declaration ? declaration->head : 0;
         at && declaration->qualifier && at <= declaration->name; at = token_after(tokens, at)) {
        if (token_id(tokens, at - 1) == TOKEN_SCOPE) {
            NamespaceSet more = namespaces_searched(&slicer->namespaces, at, NULL);
            namespace_set_add_all(&set, &more);
        }
    }
    return set;
}

static Str method_key(Arena *arena, uint32_t class_id, uint32_t id)
{
    uint32_t *key = ARENA_ARRAY(arena, uint32_t, 2);
    key[0] = class_id;
    key[1] = id;
    return (Str){(const char *)key, 2 * sizeof *key};
}

/* A call that finds a method looks no further, unless the function says `using std::swap`. */
static bool is_own_method(const Slicer *slicer, const Part *kept, uint32_t id)
{
    const Tokens *tokens = slicer->tokens;
    const Declaration *around = kept->declaration;
    if (!around || slicer->is_called[id])
        return false;
    uint32_t class_name = around->kind == DECLARATION_CLASS ? around->name
                          : around->is_member               ? around->scope
                                                            : around->qualifier;
    uint32_t key[] = {token_id(tokens, class_name), id};
    return map_get(&slicer->methods, (Str){(const char *)key, sizeof key}) &&
           id != tokens_id_of(tokens, "swap");
}

static void read_name(Slicer *slicer, const Part *kept, uint32_t at, const NamespaceSet *around)
{
    const Tokens *tokens = slicer->tokens;
    uint32_t id = token_id(tokens, at);
    uint32_t before = token_id(tokens, at - 1);
    if (!slicer->parts.waiters[id] || slicer->is_declared[at])
        return;
    if (before == TOKEN_LITERAL)
        look_up(slicer, id, &(Lookup){.is_suffix = true});
    bool is_bare =
        before != '.' && before != TOKEN_ARROW && before != TOKEN_SCOPE && before != WORD_TEMPLATE;
    Lookup lookup = {
        namespaces_searched(&slicer->namespaces, at, around),
        .finds_members = !is_bare || slicer->is_in_class[at],
        .finds_only_members = before == '.' && token_id(tokens, at + 1) != TOKEN_SCOPE,
        .finds_only_introductions = slicer->parts.is_passed[at],
    };
    look_up(slicer, id, &lookup);
    if (is_bare && token_is_in(tokens, at + 1, "(<") && !is_own_method(slicer, kept, id))
        slicer->is_called[id] = true;
}

/* As in 10ms or 1.5_if. */
static void read_suffix(Slicer *slicer, uint32_t at)
{
    Str text = token_text(slicer->tokens, at);
    size_t start = SMALLER(str_find_char(text, '_'), text.len);
    while (start > 0 && is_letter(text.ptr[start - 1]) && str_find_char(text, '_') == STR_NOT_FOUND)
        start--;
    const uint32_t *id = map_get(&slicer->tokens->words, str_skip(text, start));
    if (id)
        look_up(slicer, *id, &(Lookup){.is_suffix = true});
}

/* The parts inside it are read when they stay themselves. */
static void read_part(Slicer *slicer, const Part *kept)
{
    const Tokens *tokens = slicer->tokens;
    NamespaceSet around = searched_by_qualifiers(slicer, kept->declaration);
    for (uint32_t at = kept->start; at < kept->end; at++) {
        Part *inner = slicer->parts.by_start[at];
        if (inner && inner != kept) {
            if (inner->declaration->is_member && !part_is_body(inner))
                meet(slicer, inner, CLASS_IS_KEPT);
            at = inner->end - 1;
        } else if (token_is_name(tokens, at)) {
            read_name(slicer, kept, at, &around);
        } else if (token_id(tokens, at) == TOKEN_NUMBER) {
            read_suffix(slicer, at);
        } else if (token_id(tokens, at) == WORD_CLASS || token_id(tokens, at) == WORD_ENUM) {
            namespace_set_add(&slicer->typed, slicer->namespaces.of_token[at]);
        }
    }
}

static void find_kept(Slicer *slicer)
{
    const Tokens *tokens = slicer->tokens;
    Lookup standard = {namespaces_inside(&slicer->namespaces, "std")};
    Strings types = {0};
    Strings calls = {0};
    strings_add_words(slicer->arena, &types, IMPLICIT_TYPES);
    strings_add_words(slicer->arena, &calls, IMPLICIT_CALLS);
    VEC_EACH (word, types)
        look_up(slicer, tokens_id_of(tokens, *word), &standard);
    VEC_EACH (word, calls) {
        look_up(slicer, tokens_id_of(tokens, *word),
                &(Lookup){.finds_members = true, .finds_only_members = true});
        slicer->is_called[tokens_id_of(tokens, *word)] = true;
    }
    read_part(slicer, &(Part){.start = 1, .end = (uint32_t)tokens->all.count});
    do {
        while (slicer->unread.count > 0)
            read_part(slicer, slicer->unread.items[--slicer->unread.count]);
        for (uint32_t id = TOKEN_FIRST_NAME; id < tokens->id_count; id++) {
            if (slicer->is_called[id])
                look_up(slicer, id, &(Lookup){slicer->typed, .finds_only_functions = true});
        }
    } while (slicer->unread.count > 0);
}

static bool outlasts_its_place(const Tokens *tokens, uint32_t at)
{
    for (size_t i = 0; token_id(tokens, at) == TOKEN_DIRECTIVE && i < COUNT_OF(lasting_pragmas);
         i++) {
        if (str_contains(token_text(tokens, at), lasting_pragmas[i]))
            return true;
    }
    return false;
}

/* A function that no other file could define must keep a body. */
static const char *instead_of_body(const Tokens *tokens, const Declaration *function)
{
    bool is_internal = function->is_internal ||
                       (!function->is_member && declaration_has(tokens, function, WORD_STATIC));
    return is_internal ? "{for(;;);}" : ";";
}

static Str write_kept(const Slicer *slicer)
{
    const Tokens *tokens = slicer->tokens;
    TokenWriter writer = token_writer_start(slicer->arena, tokens);
    for (uint32_t at = 1; at < tokens->all.count;) {
        uint32_t next = at;
        while (token_id(tokens, next) == TOKEN_DIRECTIVE && next + 1 < tokens->all.count)
            next++;
        const Part *part = slicer->parts.by_start[next];
        bool goes = part && part->unmet;
        if (goes && part_is_body(part))
            token_writer_add_text(&writer, instead_of_body(tokens, part->declaration));
        for (uint32_t end = goes ? part->end : next + 1; at < end; at++) {
            if (!goes || outlasts_its_place(tokens, at))
                token_writer_add(&writer, at);
        }
    }
    return token_writer_end(&writer);
}

static void learn_members(Slicer *slicer, const Declaration *declaration)
{
    const Tokens *tokens = slicer->tokens;
    DeclarationKind kind = declaration->kind;
    if (declaration->is_member && kind == DECLARATION_FUNCTION && declaration->scope &&
        !declaration_has(tokens, declaration, WORD_FRIEND))
        map_add_new(slicer->arena, &slicer->methods,
                    method_key(slicer->arena, token_id(tokens, declaration->scope),
                               token_id(tokens, declaration->name)));
    if (declaration->is_member || kind == DECLARATION_NAMESPACE)
        return;
    /* A function or a typedef may hold a class. */
    bool has_class = kind == DECLARATION_UNKNOWN || declaration->qualifier;
    for (uint32_t at = declaration->head; at < declaration->end; at++) {
        has_class = has_class || token_id(tokens, at) == WORD_CLASS;
        slicer->is_in_class[at] = has_class;
    }
}

Str slice_for_device(Arena *arena, const Tokens *tokens)
{
    Declarations declarations = declarations_read(arena, tokens);
    Slicer slicer = {arena,
                     tokens,
                     namespaces_read(arena, tokens, declarations),
                     .is_in_class = ARENA_ARRAY(arena, bool, tokens->all.count),
                     .is_declared = declared_names(arena, tokens, declarations),
                     .is_called = ARENA_ARRAY(arena, bool, tokens->id_count)};
    slicer.parts = parts_find(arena, &slicer.namespaces, declarations);
    VEC_EACH (declaration, declarations)
        learn_members(&slicer, declaration);
    find_kept(&slicer);
    return write_kept(&slicer);
}
