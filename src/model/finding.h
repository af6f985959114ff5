/* What a rule found, as data. */
#pragma once

#include "model/stack.h"

typedef enum { SEVERITY_NOTE, SEVERITY_WARNING, SEVERITY_ERROR } Severity;

/* In order of precedence: the last one that applies is the result. */
typedef enum { VERDICT_NONE, VERDICT_GPU, VERDICT_CPU, VERDICT_UNKNOWN, VERDICT_FAILS } Verdict;

/* How much harm this case does, beside what is usual for its rule. */
typedef enum {
    HARM_USUAL,
    HARM_IF_GPU, /* The usual, but the target may have no GPU to lose. */
    HARM_MINOR,  /* It runs, so the verdict stays. */
    HARM_NONE,
} Harm;

/* What would fix it, where code must know. The finding's `help` says it to people. */
typedef enum {
    REMEDY_UNTYPED,
    REMEDY_OTHER_TORCH, /* advice/ says which build. */
    REMEDY_DRIVER_OR_OTHER_TORCH,
    REMEDY_MATCH_TORCH,    /* A build of the package for the torch that is there. */
    REMEDY_DECLARE_SOURCE, /* The project already names an index, to no effect. */
    REMEDY_SETTING,        /* No other release helps: a variable, a tool or an exclusion does. */
} Remedy;

/* How a failure shows, if some other finding may be its cause. */
typedef enum {
    SYMPTOM_NONE,
    SYMPTOM_LINK,        /* A library or a symbol is not found. */
    SYMPTOM_REQUIREMENT, /* The package's requirement is not met. */
    SYMPTOM_RUN,         /* It was run, and failed. */
    SYMPTOM_MESSAGE,     /* Its message was pasted. */
} Symptom;

/* A value in the marker at a finding's place, and what a platform has instead. */
typedef struct {
    const char *variable;
    Str written;
    Str meant;
    bool is_never_right; /* Otherwise other platforms do have the written one. */
} Misspelling;

typedef struct Rule Rule;

/* The texts leave out the target's name, so that targets can share a finding. */
typedef struct {
    const Rule *rule;
    const char *package;    /* May be NULL. */
    const Package *subject; /* The same, if the stack has it. Its sheet is the evidence. */
    const Package *against; /* The package that it does not go with, or NULL. */
    Strings breaks;         /* The packages that will not import. */
    Strings lacks;          /* The packages that are missing, or are in the wrong version. */
    Strings unlinked;       /* The libraries or symbols that are not found. */
    Place place;
    Harm harm;
    bool is_doubtful; /* The evidence is not firm. */
    Symptom symptom;
    const char *explained_by; /* For a message: the rules that can find its cause, or NULL. */
    Remedy remedy;
    /* Where these are all that it takes. */
    Strings installs; /* Requirements. */
    PackageList removes;
    PackageList reinstalls;
    const Misspelling *misspelling; /* NULL unless that is the fault. */

    const char *message;   /* One line. */
    Strings causes;        /* One line each. */
    const char *help;      /* Lines after the first can be pasted as they are. May be NULL. */
    const char *as_effect; /* With a symptom, the line that stands for it under its root cause. */
    /* One more case of the finding before it. Text for people just lists its package. */
    bool follows;

    const char *other_help; /* A way that changes no package, such as a newer driver; or NULL. */
    bool is_repaired;       /* The result's repair takes it away. */

    Severity severity; /* Set last, and only by check/severity.c. */
} Finding;

typedef VEC(Finding *) Findings;

/* It is sure, and does all the harm that its rule describes. */
static inline bool finding_is_firm(const Finding *finding)
{
    return finding->harm == HARM_USUAL && !finding->is_doubtful;
}

static inline bool finding_wants_other_torch(const Finding *finding)
{
    return finding->remedy == REMEDY_OTHER_TORCH || finding->remedy == REMEDY_DRIVER_OR_OTHER_TORCH;
}

const char *severity_name(Severity severity);
const char *verdict_name(Verdict verdict);
