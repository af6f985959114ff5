#include "inputs/easybuild/recipe_plan.h"
#include "rules/rules.h"

static void check(Judgement *judgement)
{
    const RecipePlan *plan = judgement->recipe;
    VEC_EACH (package, plan->recipe.packages) {
        VEC_EACH (patch, package->patches) {
            const RecipeFile *file = &patch->file;
            if (!VEC_ANY(missing, plan->missing_patches, *missing == file))
                continue;
            Finding *finding = flag_place(judgement, file->place, package->name,
                                          "the patch %s was not found", file->filename);
            if (file->urls.count == 0) {
                finding->help =
                    "put it beside the recipe, or name its directory with `--sourcepath`";
                continue;
            }
            finding->help =
                string_format(judgement->arena, "`bundle fetch` will try %s", file->urls.items[0]);
            finding->harm = HARM_NONE;
        }
    }
}

const Rule rule_missing_patch = {
    .name = "missing-patch",
    .severity = SEVERITY_ERROR,
    .verdict = VERDICT_FAILS,
    .summary = "A patch that a recipe names is not there",
    .details = "Patches are looked for beside the recipe, in EASYBUILD_ROBOT_PATHS and in the\n"
               "source directories. One that the recipe gives an address for is only a note.",
    .bad = "cp p/PyTorch-bundle/*.eb .",
    .good = "cp p/PyTorch-bundle/*.eb p/PyTorch-bundle/*.patch .",
    .check_recipe = check,
};
