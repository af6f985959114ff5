/* data/advisories.tsv: breaks between releases that no metadata states. */
#pragma once

#include "base/platform.h"
#include "packaging/version.h"

typedef enum { BREAK_IMPORT, BREAK_ALWAYS, BREAK_SOMETIMES } BreakEffect;

/* Stands in `other` for the target's GPU, whose compute capability is its release. */
#define BREAK_OTHER_GPU "gpu"

/* data/README.md says what each means. A text that a row leaves out is NULL. */
typedef struct {
    const char *package;
    const char *versions;
    const char *other;
    const char *other_versions;
    const char *message;
    const char *fix;
    const char *advice;
    const char *sign;
    const char *other_sign;
    const char *note;
    const char *source;
    Os os;
    BreakEffect effect;
    bool is_condas;
    bool brings_other;
    bool needs_sign; /* No release tells it: only an installed file does. */
    bool fix_is_in_catalog;
} KnownBreak;

/* Sorted by package. */
extern const KnownBreak known_breaks[];
extern const size_t known_break_count;

/* The package's row after `previous`, or its first for NULL; NULL at the end. */
const KnownBreak *known_break_next(const KnownBreak *previous, const char *package);
