#include "advice/root_causes.h"

#include "base/map.h"
#include "rules/rules.h"

/* The first firm finding of each kind, by a package's name. */
typedef struct {
    Map mismatches; /* That it is for another torch. */
    Map failures;   /* That it fails, or is broken by a failure. */
    Map missing;    /* That an import fails for lack of it. */
    Findings all;
} Causes;

Findings in_rule_order(Arena *arena, Findings findings)
{
    Findings sorted = {0};
    for (const Rule *const *rule = all_rules; *rule; rule++) {
        VEC_EACH (finding, findings) {
            if ((*finding)->rule == *rule)
                VEC_PUSH(arena, &sorted, *finding);
        }
    }
    return sorted;
}

static void note_cause(Arena *arena, Map *causes, const char *package, Finding *finding)
{
    void **slot = map_slot(arena, causes, str_from(package));
    *slot = *slot ? *slot : finding;
}

/* A package for another torch fails to load in many ways, all of which have one cure. */
static Finding *shared_mismatch(const Causes *causes, Strings broken)
{
    if (VEC_ANY(package, broken, !map_get(&causes->mismatches, str_from(*package))))
        return NULL;
    return broken.count ? map_get(&causes->mismatches, str_from(broken.items[0])) : NULL;
}

/* An advisory that names the same symbol or library has the better advice. */
static Finding *advisory_for(const Causes *causes, const Finding *finding)
{
    return VEC_FIRST(cause, causes->all,
                     (*cause)->rule == &rule_known_break &&
                         finding_verdict(*cause) == VERDICT_FAILS &&
                         string_equal((*cause)->package, finding->package) &&
                         VEC_ANY(line, (*cause)->causes,
                                 str_contains(str_from(*line), finding->unlinked.items[0])));
}

static Finding *cause_of_message(const Causes *causes, const Finding *finding)
{
    return VEC_FIRST(
        cause, causes->all,
        finding->explained_by && (*cause)->harm < HARM_MINOR &&
            (finding->symptom == SYMPTOM_MESSAGE || finding_verdict(*cause) == VERDICT_FAILS) &&
            str_in_list(str_from((*cause)->rule->name), finding->explained_by, ' '));
}

static Finding *root_cause(const Causes *causes, const Finding *finding)
{
    Str package = str_from(finding->package);
    switch (finding->symptom) {
    case SYMPTOM_LINK:
        return shared_mismatch(causes, finding->breaks) ? shared_mismatch(causes, finding->breaks)
                                                        : advisory_for(causes, finding);
    case SYMPTOM_RUN:
        return map_get(&causes->failures, package) ? map_get(&causes->failures, package)
                                                   : cause_of_message(causes, finding);
    case SYMPTOM_MESSAGE:
        return cause_of_message(causes, finding);
    case SYMPTOM_REQUIREMENT:
        return string_equal(finding->lacks.items[0], "torch")
                   ? map_get(&causes->mismatches, package)
                   : map_get(&causes->missing, str_from(finding->lacks.items[0]));
    default:
        return NULL;
    }
}

static void note_effects(Arena *arena, Causes *causes, const Finding *finding, Finding *root)
{
    if (!finding_is_firm(finding) || finding->symptom == SYMPTOM_REQUIREMENT ||
        finding->symptom == SYMPTOM_RUN)
        return;
    if (finding->remedy == REMEDY_MATCH_TORCH)
        note_cause(arena, &causes->mismatches, finding->package, root);
    if (finding_verdict(finding) == VERDICT_FAILS)
        note_cause(arena, &causes->failures, finding->package, root);
    VEC_EACH (package, finding->breaks)
        note_cause(arena, &causes->failures, *package, root);
    VEC_EACH (package, finding->lacks)
        note_cause(arena, &causes->missing, *package, root);
}

Findings group_by_root_cause(Arena *arena, Findings findings)
{
    Findings sorted = in_rule_order(arena, findings);
    Findings kept = {0};
    Causes causes = {.all = sorted};
    VEC_EACH (item, sorted) {
        Finding *finding = *item;
        Finding *root = root_cause(&causes, finding);
        note_effects(arena, &causes, finding, root ? root : finding);
        if (root && finding->as_effect) {
            VEC_PUSH(arena, &root->causes, finding->as_effect);
            continue;
        }
        if (root) {
            finding->harm = HARM_NONE;
            finding->help = NULL;
        }
        VEC_PUSH(arena, &kept, finding);
    }
    return kept;
}
