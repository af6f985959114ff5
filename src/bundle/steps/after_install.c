/* What a recipe does to a prefix once packages are in it. */
#include "binary/loader/tree_files.h"
#include "bundle/steps/work.h"
#include "bundle/unpack/patch.h"
#include "os/file_status.h"
#include "os/glob.h"
#include "os/path.h"
#include "os/tree.h"

bool step_apply_patches(BundleStep *step, const BundleMember *member, PatchTime time,
                        const char *folder, const RecipeValues *values)
{
    for (size_t i = 0; i < member->patches.count; i++) {
        RecipePatch patch = member->recipe->patches.items[i];
        const char *path = member->patches.items[i];
        Text said = {step->arena};
        if (patch.time != time)
            continue;
        if (values)
            patch.subfolder = recipe_expand(step->arena, patch.subfolder, values);
        if (!step_begin(step, STAGE_PATCH))
            return false;
        bool applied = patch_apply(step->arena, &patch, path, folder, &said, step->error);
        step_log(step, "patch %s\n%.*s", path, STR_ARG(str_trim(text_str(&said))));
        if (!applied)
            return false;
    }
    return true;
}

bool step_after_install(BundleStep *step, const BundleMember *member, const CommandSetting *setting)
{
    const char *what =
        member == step->member
            ? "one of its postinstallcmds"
            : string_format(step->arena, "one of %s's postinstallcmds", member->recipe->name);
    return step_run_commands(step, setting, what, member->recipe->postinstallcmds, 0) &&
           step_apply_patches(step, member, PATCH_AFTER_PACKAGE, setting->values.installdir,
                              &setting->values);
}

/* As pip does for its own scripts. A file that names another interpreter is left alone. */
static bool name_the_python(const BundleStep *step, const char *path)
{
    Str text;
    if (link_status(path).kind != FILE_REGULAR ||
        !file_read(step->arena, path, TEXT_FILE_LIMIT, &text, NULL) ||
        str_find_char(text, '\0') != STR_NOT_FOUND)
        return true;
    Str first = {0};
    if (str_starts_with(text, "#!"))
        str_cut(text, '\n', &first, &text);
    if (first.len && (!str_contains(first, "python") || str_contains(first, step->bundle->python)))
        return true;
    const char *script =
        string_format(step->arena, "#!%s\n%.*s", step->bundle->python, STR_ARG(text));
    return file_rewrite(path, str_from(script), step->error);
}

bool step_after_all(BundleStep *step)
{
    const Bundle *bundle = step->bundle;
    const char *stage = bundle_stage(bundle);
    CommandSetting setting = step_staged_setting(step, NULL);
    if (!step_run_commands(step, &setting, "one of the postinstallcmds",
                           bundle->recipe.postinstallcmds, 0) ||
        !VEC_ALL(member, bundle->members,
                 step_apply_patches(step, member, PATCH_AFTER_ALL, stage, &setting.values)))
        return false;
    VEC_EACH (pattern, bundle->recipe.scripts) {
        Strings paths =
            glob_files(step->arena, stage, recipe_expand(step->arena, *pattern, &setting.values));
        VEC_EACH (path, paths) {
            if (path_is_within(path_settle(step->arena, *path), stage) &&
                !name_the_python(step, *path))
                return false;
        }
    }
    return true;
}
