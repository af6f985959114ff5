#include "inputs/easybuild/recipe_plan.h"
#include "rules/rules.h"

static Finding *flag_parameter(Judgement *judgement, const RecipeUnsupported *item,
                               const char *state)
{
    Finding *finding =
        flag_place(judgement, item->place, item->package, "`%s`%s%s is %s", item->parameter,
                   item->package ? " of " : "", item->package ? item->package : "", state);
    add_cause(judgement, finding, "%s", item->reason);
    return finding;
}

static void check(Judgement *judgement)
{
    VEC_EACH (item, judgement->recipe->recipe.unsupported)
        flag_parameter(judgement, item, "not supported")->help =
            "take it out if the build can do without it; else build with EasyBuild";
    VEC_EACH (item, judgement->recipe->recipe.ignored)
        flag_parameter(judgement, item, "ignored")->harm = HARM_MINOR;
}

const Rule rule_unsupported_parameter = {
    .name = "unsupported-parameter",
    .severity = SEVERITY_ERROR,
    .verdict = VERDICT_UNKNOWN,
    .summary = "A recipe has a parameter that would change the build, and is not implemented",
    .details =
        "Building without it would give something other than what the recipe describes,\n"
        "so `bundle build` refuses. One that cannot change the result, such as a misspelled\n"
        "name, is a warning. Start a variable's name with `local_`.",
    .bad = "('torchdata', '0.7.1', {'pre_installopts': 'USE_SYSTEM_LIBS=1'})",
    .good = "('torchdata', '0.7.1', {'preinstallopts': 'USE_SYSTEM_LIBS=1'})",
    .check_recipe = check,
};
