/* In which namespaces a name may be found from where it is spelled. Each answer errs toward more:
 * a using-directive counts for its whole namespace, and no name hides another. */
#pragma once

#include "extension/syntax/declarations.h"

/* Any further namespace counts as its parent, as an inline or unnamed one does. */
enum { MOST_NAMESPACES = 1024, GLOBAL_NAMESPACE = 0 };

typedef struct {
    uint64_t bits[MOST_NAMESPACES / 64];
} NamespaceSet;

typedef struct Namespace Namespace;

typedef struct {
    const Tokens *tokens;
    VEC(Namespace) all;
    uint16_t *of_token;
    bool *is_name; /* By id: some namespace has that name. */
} Namespaces;

Namespaces namespaces_read(Arena *arena, const Tokens *tokens, Declarations declarations);

/* For the name at `at`, with any qualifiers before it. `around` may name more for a bare name. */
NamespaceSet namespaces_searched(const Namespaces *namespaces, uint32_t at,
                                 const NamespaceSet *around);

/* For `word::name` in the global namespace. */
NamespaceSet namespaces_inside(const Namespaces *namespaces, const char *word);

static inline bool namespace_set_has(const NamespaceSet *set, uint16_t number)
{
    return set->bits[number / 64] >> (number % 64) & 1;
}

static inline void namespace_set_add(NamespaceSet *set, uint16_t number)
{
    set->bits[number / 64] |= (uint64_t)1 << (number % 64);
}

static inline void namespace_set_add_all(NamespaceSet *set, const NamespaceSet *more)
{
    for (size_t i = 0; i < COUNT_OF(set->bits); i++)
        set->bits[i] |= more->bits[i];
}
