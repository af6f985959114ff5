#include "extension/syntax/launchers.h"

/* A declaration that spells a name. */
typedef struct Speller {
    const Declaration *declaration;
    struct Speller *next;
} Speller;

typedef struct {
    Arena *arena;
    Launchers found;
    VEC(uint32_t) fresh;
} Search;

static void add_name(Search *search, uint32_t at)
{
    uint32_t id = token_id(search->found.tokens, at);
    if (id < TOKEN_FIRST_NAME || search->found.leads_to_kernel[id])
        return;
    search->found.leads_to_kernel[id] = true;
    VEC_PUSH(search->arena, &search->fresh, id);
}

/* An operator is reached through its class, and a typedef or variable through any of its words. */
static void add_names(Search *search, const Declaration *declaration)
{
    add_name(search, declaration->name);
    add_name(search, declaration->qualifier);
    add_name(search, declaration->is_member ? declaration->scope : 0);
    for (uint32_t at = declaration->head; !declaration->name && at < declaration->end; at++) {
        if (token_is_in(search->found.tokens, at + 1, ",;=[{)"))
            add_name(search, at);
    }
}

/* The end of the text through which it passes a kernel on to whoever names it. A function that is
 * no template has instantiated its kernels itself, and the members of a class speak for themselves.
 */
static uint32_t telling_end(const Declaration *declaration)
{
    bool ends_early = declaration->kind == DECLARATION_CLASS ||
                      (declaration->kind == DECLARATION_FUNCTION && !declaration->is_template);
    return declaration->kind == DECLARATION_NAMESPACE ? 0
           : ends_early && declaration->body          ? declaration->body
                                                      : declaration->end;
}

Launchers launchers_find(Arena *arena, const Tokens *tokens, Declarations declarations)
{
    Search search = {arena,
                     {tokens, ARENA_ARRAY(arena, bool, tokens->id_count),
                      ARENA_ARRAY(arena, bool, tokens->id_count)}};
    Speller **spellers = ARENA_ARRAY(arena, Speller *, tokens->id_count);
    VEC_EACH (declaration, declarations) {
        if (declaration->kind == DECLARATION_FUNCTION &&
            declaration_has(tokens, declaration, TOKEN_GLOBAL)) {
            search.found.is_kernel[token_id(tokens, declaration->name)] = true;
            add_name(&search, declaration->name);
        }
        for (uint32_t at = declaration->start; at < telling_end(declaration); at++) {
            Speller **first = &spellers[token_id(tokens, at)];
            if (!token_is_name(tokens, at) || (*first && (*first)->declaration == declaration))
                continue;
            Speller *speller = ARENA_NEW(arena, Speller);
            *speller = (Speller){declaration, *first};
            *first = speller;
        }
    }
    bool *is_added = ARENA_ARRAY(arena, bool, declarations.count);
    while (search.fresh.count > 0) {
        for (const Speller *speller = spellers[search.fresh.items[--search.fresh.count]]; speller;
             speller = speller->next) {
            bool *added = &is_added[speller->declaration - declarations.items];
            if (!*added)
                add_names(&search, speller->declaration);
            *added = true;
        }
    }
    return search.found;
}

bool may_instantiate_kernel(const Launchers *launchers, const Declaration *declaration)
{
    const Tokens *tokens = launchers->tokens;
    bool is_library = declaration_is_library(tokens, declaration);
    const bool *names = is_library ? launchers->is_kernel : launchers->leads_to_kernel;
    for (uint32_t at = declaration->start; at < declaration->end; at++) {
        uint32_t id = token_id(tokens, at);
        if (names[id] || id == TOKEN_LAUNCH || (id == TOKEN_DEVICE && !is_library))
            return true;
    }
    return false;
}
