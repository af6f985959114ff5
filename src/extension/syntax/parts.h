/* What a slice can leave out, and on which names it depends whether each part stays. */
#pragma once

#include "extension/syntax/namespaces.h"

/* A declaration, or the body of a function. */
typedef struct {
    const Declaration *declaration;
    uint32_t start;
    uint32_t end;
    uint32_t unmet; /* A bit for each condition on which it stays. */
} Part;

enum { CLASS_IS_KEPT = 1, IS_NAMED = 2, FIRST_TYPE_IS_KEPT = 4 };

/* These stand for a namespace where the name need not be looked for in a certain one. */
enum { IN_ANY_NAMESPACE = MOST_NAMESPACES, AS_MEMBER, AS_SUFFIX };

/* A condition that is met once a name is spelled. Any of several that share one meets it. */
typedef struct Waiter {
    Part *part;
    uint32_t condition;
    uint16_t place;       /* A namespace, or one of those three. */
    bool is_introduction; /* The part is the first to declare the name. */
    struct Waiter *next;
} Waiter;

typedef struct {
    Part **by_start;  /* By token. */
    Waiter **waiters; /* By id. */
    bool *is_passed; /* By token: a type that is only passed by address, and need not be defined. */
} Parts;

Parts parts_find(Arena *arena, const Namespaces *namespaces, Declarations declarations);

static inline bool part_is_body(const Part *part)
{
    return part->start != part->declaration->start;
}
