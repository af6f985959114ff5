#include "extension/build.h"

#include "extension/cache/cache_prune.h"
#include "extension/compile/compile_database.h"
#include "extension/compile/keys.h"
#include "extension/compile/later.h"
#include "extension/compile/link.h"
#include "extension/compile/precompiling.h"
#include "extension/nvcc/fast_edits.h"
#include "extension/objects.h"
#include "formats/shell_words.h"
#include "os/file_change.h"
#include "os/path.h"

static bool make_plans(Builder *builder, Extensions extensions, ExtensionPlans *plans,
                       BuildReport *report, Error *error)
{
    VEC_EACH (extension, extensions) {
        ExtensionPlan *plan;
        if (extension->skipped) {
            BuildResult *result = ARENA_NEW(builder->arena, BuildResult);
            *result = (BuildResult){extension->name, BUILD_SKIPPED};
            VEC_PUSH(builder->arena, &report->extensions, result);
            continue;
        }
        if (!plan_make(builder, extension, &plan, error))
            return error_wrap(error, "%s", extension->name);
        VEC_PUSH(builder->arena, plans, plan);
        VEC_PUSH(builder->arena, &report->extensions, plan->result);
    }
    return true;
}

/* NULL if it stays in the cache. */
static const char *destination(const ExtensionPlan *plan)
{
    Arena *arena = plan->builder->arena;
    const Extension *extension = &plan->extension;
    if (extension->output_stem)
        return path_join(arena, path_parent(arena, extension->output_stem), plan->file_name);
    if (!extension->output_folder || !plan->product.digest)
        return extension->output;
    /* A process loads a path only once, so new contents need a new name. */
    const char *name = extension_short_name(extension);
    return string_format(arena, "%s/%s-%.8s%s", extension->output_folder, name,
                         plan->product.digest, plan->file_name + strlen(name));
}

static void list_commands(ExtensionPlan *plan)
{
    Arena *arena = plan->builder->arena;
    Strings objects = {0};
    VEC_EACH (unit, plan->units) {
        const char *object = string_format(arena, "%s.o", unit->source);
        VEC_PUSH(arena, &objects, object);
        VEC_PUSH(arena, &plan->result->commands, words_join(arena, unit_command(unit, object)));
    }
    plan->result->path = destination(plan);
    LinkCommands commands =
        link_commands(plan, objects, plan->result->path ? plan->result->path : plan->file_name);
    VEC_EACH (command, commands)
        VEC_PUSH(arena, &plan->result->commands, words_join(arena, *command));
    plan->result->status = BUILD_PLANNED;
}

/* The quick way: it takes no lock, and reads no object. */
static bool is_in_cache(ExtensionPlan *plan)
{
    /* Only an object itself shows whether it is fit for a wheel. */
    return (plan->may_be_edited || !plan->torch) &&
           VEC_ALL(unit, plan->units, unit_find_digest(unit)) && link_find(plan);
}

static bool find_pending(Builder *builder, ExtensionPlans plans, ExtensionPlans *pending,
                         Error *error)
{
    VEC_EACH (plan, plans) {
        VEC_EACH (unit, (*plan)->units) {
            if (!unit_make_key(unit, error))
                return false;
            fast_edits_report(unit);
        }
        if (!builder->options.force && is_in_cache(*plan))
            (*plan)->result->status = BUILD_CACHED;
        else
            VEC_PUSH(builder->arena, pending, *plan);
    }
    return true;
}

/* Whoever gets here second waits, and then finds the results in the cache. */
static void wait_for_others(Builder *builder, ExtensionPlans plans)
{
    Strings keys = {0};
    VEC_EACH (plan, plans) {
        VEC_EACH (unit, (*plan)->units)
            VEC_PUSH(builder->arena, &keys, key_digest(&unit->key));
    }
    if (cache_lock(&builder->cache, keys, false))
        return;
    builder_say(builder, "Waiting for another build of the same sources");
    cache_lock(&builder->cache, keys, true);
}

/* Of the two names that a module can have, Python might import the one from an earlier build. */
static void remove_other_ending(const ExtensionPlan *plan)
{
    const Extension *extension = &plan->extension;
    const char *ending = extension->limited_api ? plan->python->ext_suffix : LIMITED_API_ENDING;
    const char *other = string_format(plan->builder->arena, "%s%s", extension->output_stem, ending);
    if (file_kind(other) == FILE_REGULAR)
        tree_remove(other);
}

static bool deliver(ExtensionPlan *plan, Error *error)
{
    Arena *arena = plan->builder->arena;
    const char *path = destination(plan);
    plan->result->path = path ? path : plan->product.path;
    if (plan->extension.output_stem)
        remove_other_ending(plan);
    return !path || string_equal(digest_of_file(arena, path), plan->product.digest) ||
           file_install(arena, plan->product.path, path, error);
}

static bool compile_and_link(Builder *builder, ExtensionPlans pending, Text *failure, Error *error)
{
    if (!compile_plans(builder, pending, failure, error))
        return false;
    ExtensionPlans compiled =
        VEC_FILTER(builder->arena, plan, pending, VEC_ALL(unit, (*plan)->units, unit->object.path));
    return link_plans(builder, compiled, failure, error);
}

/* If the linker missed something of pybind11's, the objects that left that to its runtime go. */
static bool retreat_from_runtime(ExtensionPlans pending, const Text *failure)
{
    bool any = false;
    VEC_EACH (plan, pending) {
        VEC_EACH (unit, (*plan)->units) {
            if (!unit->runtime || (*plan)->product.path ||
                !str_contains(text_str(failure), "pybind11::"))
                continue;
            unit_explain(unit, "the link failed, so the plain command ran");
            unit->object = (Product){0};
            unit->runtime = NULL;
            any = unit->must_be_plain = true;
        }
    }
    return any;
}

static bool build_pending(Builder *builder, ExtensionPlans pending, Text *failure, Error *error)
{
    wait_for_others(builder, pending);
    if (!cache_begin_work(&builder->cache, error) ||
        !compile_and_link(builder, pending, failure, error))
        return false;
    if (!retreat_from_runtime(pending, failure))
        return true;
    *failure = (Text){builder->arena};
    return compile_and_link(builder, pending, failure, error);
}

static void prepare_for_edits(Builder *builder, ExtensionPlans plans)
{
    CompileUnits without_headers = {0};
    CompileUnits unchecked = {0};
    VEC_EACH (plan, plans) {
        VEC_EACH (unit, (*plan)->units) {
            if (unit->wants_precompiled)
                VEC_PUSH(builder->arena, &without_headers, unit);
            if (fast_edits_need_check(unit))
                VEC_PUSH(builder->arena, &unchecked, unit);
        }
    }
    later_start(builder, without_headers, precompile_for);
    later_start(builder, unchecked, fast_edits_check);
}

bool extensions_build(Builder *builder, Extensions extensions, BuildReport *report, Error *error)
{
    *report = (BuildReport){0};
    ExtensionPlans plans = {0};
    uint64_t limit;
    if (!cache_limit(&limit, error) || !make_plans(builder, extensions, &plans, report, error))
        return false;
    if (builder->options.dry_run) {
        VEC_EACH (plan, plans)
            list_commands(*plan);
        return true;
    }
    ExtensionPlans pending = {0};
    Text failure = {builder->arena};
    if (!compile_database_update(builder, plans, error) ||
        !find_pending(builder, plans, &pending, error) ||
        (pending.count > 0 && !build_pending(builder, pending, &failure, error)))
        return false;
    VEC_EACH (plan, plans) {
        if ((*plan)->product.path && !deliver(*plan, error))
            return false;
    }
    if (pending.count > 0)
        cache_prune(&builder->cache, limit, false);
    prepare_for_edits(builder, plans);
    if (failure.len > 0)
        report->failure = str_copy(builder->arena, str_trim(text_str(&failure)));
    return true;
}
