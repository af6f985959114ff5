/* Installing a built package into the stage, and trying it there. */
#include "bundle/run/store.h"
#include "bundle/steps/audit.h"
#include "bundle/steps/work.h"
#include "os/clock.h"
#include "os/file_change.h"
#include "os/path.h"
#include "os/tree.h"

static bool install(BundleStep *step)
{
    const Bundle *bundle = step->bundle;
    const BundleMember *member = step->member;
    CommandSetting setting = step_staged_setting(step, member);
    return step_begin(step, STAGE_INSTALL) &&
           tree_copy(step->arena, store_files(bundle, member), bundle_stage(bundle), COPY_BYTES,
                     step->error) &&
           store_check_files(bundle, member, step->error) &&
           step_after_install(step, member, &setting);
}

bool step_import(BundleStep *step, const BundleMember *member)
{
    VEC_EACH (module, member->recipe->modulenames) {
        const char *program = string_format(step->arena, "import %s", *module);
        if (!step_run_python(step, member, string_format(step->arena, "`%s`", program), program))
            return false;
    }
    return true;
}

/* EasyBuild imports only at the end, so a recipe may list a package before one that it imports. */
static bool may_lack_a_later_package(const BundleStep *step)
{
    const Bundle *bundle = step->bundle;
    const char *said =
        log_tail(step->arena, bundle_log(bundle, step->index), step->status.log_offset);
    return !step->was_stopped && step->index + 1 < bundle->members.count &&
           (strstr(said, "ImportError") || strstr(said, "NotFound"));
}

static bool import_once(BundleStep *step)
{
    if (store_has_mark(step->bundle, step->index, MARK_IMPORTED))
        return true;
    if (!step_begin(step, STAGE_IMPORT))
        return false;
    if (step_import(step, step->member))
        return store_put_mark(step->bundle, step->index, MARK_IMPORTED, step->error);
    step->status.import_is_postponed = may_lack_a_later_package(step);
    if (step->status.import_is_postponed)
        step_log(step, "the import will be tried again once every package is installed");
    return step->status.import_is_postponed;
}

static bool test_once(BundleStep *step)
{
    const Bundle *bundle = step->bundle;
    if (!store_tests_are_due(bundle, step->index))
        return true;
    /* What tests write among the packages must not be published. It stays if they fail. */
    const char *copy = path_join(step->arena, bundle->work, "tested");
    tree_remove(copy);
    if (!step_begin(step, STAGE_TEST) ||
        !tree_copy(step->arena, bundle_stage(bundle), copy, COPY_BYTES, step->error))
        return false;
    CommandSetting setting =
        step_setting(step, step->member, store_source(bundle, step->member), copy);
    const char *command = recipe_expand(step->arena, step->member->recipe->test, &setting.values);
    uint64_t start = clock_milliseconds();
    bool passed = step_run_shell(step, &setting, "its test command", command, bundle->test_limit_s);
    step->status.test_ms = clock_milliseconds() - start;
    step->status.was_tested = true;
    if (passed)
        tree_remove(copy);
    return passed && store_put_mark(bundle, step->index, MARK_TESTED, step->error);
}

bool step_finish(BundleStep *step)
{
    const BundleMember *member = step->member;
    if (!step_build(step))
        return false;
    if (!member->is_built)
        return error_set(step->error, "a package before it is gone from %s", step->bundle->store);
    /* What a kept build was warned of, or was accepted with, is still so. */
    if (!step->status.was_built &&
        !(step_begin(step, STAGE_CHECK) &&
          audit_package(step->bundle, member, &step->status.warnings, step->error)))
        return false;
    bool uses_source =
        member->recipe->postinstallcmds.count > 0 || store_tests_are_due(step->bundle, step->index);
    if (uses_source &&
        !(step_begin(step, STAGE_INSTALL) && store_take_source(step->bundle, member, step->error)))
        return false;
    step->status.is_finished = (member->recipe->testinstall || test_once(step)) && install(step) &&
                               import_once(step) && test_once(step);
    return step->status.is_finished;
}
