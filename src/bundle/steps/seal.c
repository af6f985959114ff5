/* The commands and checks that concern the whole bundle, once all of it is in the stage. */
#include "bundle/steps/audit.h"
#include "bundle/steps/easyblocks.h"
#include "bundle/steps/layer.h"
#include "bundle/steps/work.h"
#include "os/file.h"
#include "os/path.h"

static bool import_postponed(BundleStep *step)
{
    const Bundle *bundle = step->bundle;
    for (size_t i = 0; i < bundle->members.count; i++) {
        if (status_read(bundle, i).import_is_postponed &&
            !(step_begin(step, STAGE_IMPORT) && step_import(step, &bundle->members.items[i])))
            return error_wrap(step->error, "%s", bundle_title(bundle, i));
    }
    return true;
}

static bool is_there(Arena *arena, const char *path, FileKind kind)
{
    if (kind == FILE_FOLDER)
        return folder_names(arena, path).count > 0;
    return file_kind(path) != FILE_MISSING && file_kind(path) != FILE_FOLDER;
}

/* As in EasyBuild, lib and lib64 stand in for each other. */
static bool is_in_stage(const BundleStep *step, const char *path, FileKind kind)
{
    Arena *arena = step->arena;
    const char *stage = bundle_stage(step->bundle);
    const char *other = path;
    if (path_below("lib64", path))
        other = path_join(arena, "lib", path_below("lib64", path));
    else if (path_below("lib", path))
        other = path_join(arena, "lib64", path_below("lib", path));
    return is_there(arena, path_join(arena, stage, path), kind) ||
           is_there(arena, path_join(arena, stage, other), kind);
}

static bool check_paths(BundleStep *step, const CommandSetting *setting, RecipePaths paths,
                        FileKind kind)
{
    Arena *arena = step->arena;
    VEC_EACH (alternatives, paths) {
        Strings tried = {0};
        bool is_found = false;
        VEC_EACH (path, *alternatives) {
            VEC_PUSH(arena, &tried, recipe_expand(arena, *path, &setting->values));
            is_found |= is_in_stage(step, tried.items[tried.count - 1], kind);
        }
        if (!is_found)
            return error_set(step->error, "sanity_check_paths: there is no %s %s",
                             kind == FILE_FOLDER ? "directory with files in it at" : "file",
                             strings_prose(arena, tried, "or"));
    }
    return true;
}

static bool check_sanity(BundleStep *step, const BundleMember *member, const RecipeSanity *sanity)
{
    if (sanity->files.count + sanity->dirs.count + sanity->commands.count == 0)
        return true;
    CommandSetting setting;
    return step_begin(step, STAGE_SANITY) && step_trial_setting(step, member, &setting) &&
           check_paths(step, &setting, sanity->files, FILE_REGULAR) &&
           check_paths(step, &setting, sanity->dirs, FILE_FOLDER) &&
           step_run_commands(step, &setting, "one of the sanity_check_commands", sanity->commands,
                             LARGER(step->bundle->test_limit_s, SHORTEST_CHECK_LIMIT_S));
}

static bool check_member(BundleStep *step, const BundleMember *member)
{
    FeatureTrials trials = easyblock_trials(step->bundle, member->recipe);
    VEC_EACH (trial, trials) {
        const char *what =
            string_format(step->arena, "the trial of its %s support", trial->feature);
        if (!step_begin(step, STAGE_SANITY) || !step_run_python(step, member, what, trial->program))
            return false;
    }
    return check_sanity(step, member, &member->recipe->sanity);
}

/* Commands that ran in the stage may have written its name into files. */
static bool relocate(const BundleStep *step)
{
    const Bundle *bundle = step->bundle;
    size_t commands = bundle->recipe.postinstallcmds.count;
    VEC_EACH (member, bundle->members)
        commands += member->recipe->postinstallcmds.count;
    const char *stage = bundle_stage(bundle);
    return commands == 0 || layer_relocate(step->arena, stage, stage, bundle->prefix, step->error);
}

bool step_seal(BundleStep *step)
{
    const Bundle *bundle = step->bundle;
    const Recipe *recipe = &bundle->recipe;
    step_restart_log(step);
    if (!step_begin(step, STAGE_INSTALL) || !step_after_all(step) || !import_postponed(step))
        return false;
    for (size_t i = 0; i < bundle->members.count; i++) {
        if (!bundle->members.items[i].is_built)
            return error_set(step->error, "a package is gone from %s", bundle->store);
        if (!check_member(step, &bundle->members.items[i]))
            return error_wrap(step->error, "%s", bundle_title(bundle, i));
    }
    step->status.is_finished = check_sanity(step, NULL, &recipe->sanity) &&
                               step_begin(step, STAGE_CHECK) && audit_stage(bundle, step->error) &&
                               step_check_stage(step) && relocate(step);
    return step->status.is_finished;
}
