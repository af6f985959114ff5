#include "bundle/build.h"

#include "base/suggest.h"
#include "bundle/install/prefix.h"
#include "bundle/install/stamp.h"
#include "bundle/keys.h"
#include "bundle/run/commands.h"
#include "bundle/run/store.h"
#include "bundle/schedule/schedule.h"
#include "bundle/steps/variables.h"
#include "machine/slurm/client.h"
#include "os/clock.h"
#include "os/file_change.h"
#include "os/lock.h"
#include "os/path.h"
#include "os/tree.h"
#include "packaging/name.h"

/* With links resolved as far as it exists, so that it has the same name once it does. */
static const char *lasting_path(Arena *arena, const char *path)
{
    const char *resolved = path_resolve(arena, path);
    if (resolved)
        return resolved;
    path = path_normalize(arena, path_absolute(arena, path));
    const char *parent = path_parent(arena, path);
    return string_equal(parent, path)
               ? path
               : path_join(arena, lasting_path(arena, parent), path_name(path));
}

static bool read_names(Bundle *bundle, const BundleOptions *options, Error *error)
{
    Arena *arena = bundle->arena;
    VEC_EACH (name, options->kept_variables) {
        if (!variable_name_is_valid(str_from(*name)))
            return error_set(error, "--keep-env takes the name of a variable, not `%s`", *name);
    }
    Strings known = {0};
    VEC_EACH (package, bundle->recipe.packages)
        VEC_PUSH(arena, &known, name_normalize(arena, str_from(package->name)));
    VEC_EACH (name, options->accepted) {
        const char *normal = name_normalize(arena, str_from(*name));
        if (!strings_contain(known, normal))
            return error_set(error, "--accept: the recipe has no package `%s`%s", *name,
                             suggest_names(arena, str_from(normal), known));
        VEC_PUSH(arena, &bundle->accepted, normal);
    }
    return true;
}

static bool python_is_wanted(const RecipePlan *plan, Arena *arena, Error *error)
{
    Dotted version = plan->python->python.version;
    Dotted oldest = plan->recipe.oldest_python;
    Dotted newest = plan->recipe.newest_python;
    bool is_too_old = dotted_compare(version, oldest) < 0;
    bool is_too_new =
        (oldest.count && version.part[0] > oldest.part[0]) ||
        (newest.count && dotted_compare(dotted_truncate(version, newest.count), newest) > 0);
    return !(is_too_old || is_too_new) ||
           error_set(error,
                     "the recipe is for Python %s%s, and %s is %s; name another with --python",
                     is_too_old     ? "from "
                     : newest.count ? "up to "
                                    : "",
                     dotted_format(arena, is_too_new && newest.count ? newest : oldest),
                     plan->python_path, dotted_format(arena, version));
}

bool bundle_build_open(Arena *arena, const RecipePlan *plan, const BundleOptions *options,
                       BundleBuild *build, Error *error)
{
    if (!plan->python || !dotted_known(plan->python->python.version))
        return error_set(error, "there is no Python to build with; name one with --python");
    const char *sbatch;
    if (options->slurm.enabled && !slurm_find_program(arena, "sbatch", &sbatch, error))
        return false;
    const char *prefix = lasting_path(arena, options->prefix);
    const char *work = string_format(arena, "%s.work", prefix);
    *build = (BundleBuild){.plan = plan, .options = options};
    Bundle *bundle = &build->bundle;
    *bundle = (Bundle){
        .arena = arena,
        .recipe = plan->recipe,
        .prefix = prefix,
        .work = work,
        .store = options->store ? lasting_path(arena, options->store)
                                : path_join(arena, work, "packages"),
        .python = path_absolute(arena, plan->python_path),
        .python_folder = python_install_folder_name(arena, &plan->python->python),
        .python_version = plan->python->python.version,
        .kept_variables = options->kept_variables,
        .check_options = options->check_options,
        .archs = plan->archs,
        .uses_cuda = plan->uses_cuda,
        .in_order = options->in_order,
        .skip_tests = options->skip_tests,
        .test_limit_s = options->test_limit_s,
    };
    bundle_add_members(bundle);
    build->progress = progress_open(bundle, options->display);
    build->packages = ARENA_ARRAY(arena, BuiltPackage, build->progress.count);
    return python_is_wanted(plan, arena, error) && read_names(bundle, options, error) &&
           prefix_is_usable(build, error) && commands_can_be_filled_in(bundle, error);
}

/* Files in it are removed freely, so it must not be somebody's own folder of that name. */
static bool claim_work_folder(const Bundle *bundle, LockFile **lock, Error *error)
{
    Arena *arena = bundle->arena;
    Strings names = {0};
    if (!folder_create(arena, bundle->work, error) ||
        !folder_list(arena, bundle->work, &names, error))
        return false;
    /* A purge of old files takes the lock and leaves directories, so one of those is the mark. */
    const char *mark = path_join(arena, bundle->work, "torchready.claimed");
    if (names.count > 0 && file_kind(bundle_lock(bundle)) != FILE_REGULAR &&
        file_kind(mark) == FILE_MISSING)
        return error_set(error, "%s, where the work would be done, holds other files",
                         bundle->work);
    if (!folder_create(arena, mark, error))
        return false;
    *lock = lock_file_open(arena, bundle_lock(bundle));
    return lock_try(*lock, LOCK_RUN, LOCK_EXCLUSIVE) != LOCK_BUSY ||
           error_set(error, "another `bundle build` is at work on %s", bundle->prefix);
}

static bool start_afresh(BundleBuild *build, LockFile *lock, Error *error)
{
    Bundle *bundle = &build->bundle;
    Arena *arena = bundle->arena;
    const char *runs = path_join(arena, bundle->work, "runs");
    const char *stage = bundle_stage(bundle);
    schedule_cancel_stale_jobs(bundle);
    tree_remove(runs);
    lock_wait(lock, LOCK_STEPS, LOCK_EXCLUSIVE);
    lock_release(lock, LOCK_STEPS);
    tree_remove(stage);
    if (file_kind(stage) != FILE_MISSING)
        return error_set(error, "%s is left from an earlier run, and cannot be removed", stage);
    for (size_t i = 0; build->options->rebuild && i < bundle->members.count; i++)
        store_forget(bundle, &bundle->members.items[i]);
    store_drop_damaged(bundle);
    store_refresh(bundle);
    return folder_create(arena, stage, error) && folder_copy_access(bundle->prefix, stage, error) &&
           folder_create(arena, bundle_site(bundle, stage), error) &&
           folder_create(arena, path_parent(arena, bundle_log(bundle, 0)), error) &&
           folder_create_scratch(arena, runs, &bundle->run, error) &&
           variables_write_launchers(bundle, error) && bundle_save(bundle, error);
}

static void note_packages(BundleBuild *build)
{
    const Bundle *bundle = &build->bundle;
    bool is_current = build->outcome == BUNDLE_UP_TO_DATE;
    for (size_t i = 0; i < bundle->members.count; i++) {
        const BundleMember *member = &bundle->members.items[i];
        bool passed = is_current ? !bundle->skip_tests : store_has_mark(bundle, i, MARK_TESTED);
        build->packages[i] = (BuiltPackage){
            .key = member->is_built ? store_key(bundle, member) : NULL,
            .tests = !member->recipe->test ? TESTS_NONE
                     : passed              ? TESTS_PASSED
                                           : TESTS_SKIPPED,
        };
    }
}

static bool assemble(BundleBuild *build, LockFile *lock, Error *error)
{
    const BundleOptions *options = build->options;
    RunProgress *progress = &build->progress;
    if (!start_afresh(build, lock, error) ||
        !(options->slurm.enabled ? schedule_on_slurm : schedule_here)(progress, options, error))
        return false;
    store_refresh(&build->bundle);
    if (progress->stop_signal)
        build->outcome = BUNDLE_INTERRUPTED;
    else if (progress_first_failure(progress) < progress->count)
        build->outcome = BUNDLE_FAILED;
    else if (progress->rows[progress->count - 1].status.is_finished)
        build->outcome = BUNDLE_INSTALLED;
    else
        return error_set(error, "%s was changed during the build", build->bundle.store);
    return true;
}

bool bundle_build_run(BundleBuild *build, FetchedFiles files, Error *error)
{
    uint64_t start = clock_milliseconds();
    LockFile *lock;
    if (!claim_work_folder(&build->bundle, &lock, error) ||
        !prefix_recover(&build->bundle, error) ||
        (build->options->module_path &&
         !folder_create(build->bundle.arena, prefix_module_path(build), error)))
        return false;
    keys_describe_inputs(build, files);
    const char *key = keys_of_whole(build);
    if (!build->options->rebuild &&
        stamp_is_current(build->bundle.arena, build->bundle.prefix, key))
        build->outcome = BUNDLE_UP_TO_DATE;
    else if (!assemble(build, lock, error))
        return false;
    note_packages(build);
    if (build->outcome == BUNDLE_INSTALLED && !prefix_publish(build, files, key, error))
        return false;
    build->elapsed_ms = clock_milliseconds() - start;
    return !bundle_is_installed(build) || prefix_share_module(build, error);
}
