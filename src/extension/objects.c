#include "extension/objects.h"

#include "extension/compile/keys.h"
#include "extension/compile/precompiled.h"
#include "extension/compile/runtime.h"
#include "extension/nvcc/fast_edits.h"
#include "extension/nvcc/steps.h"
#include "os/file_change.h"
#include "os/path.h"

typedef VEC(CompileTask *) Tasks;

bool unit_find_digest(CompileUnit *unit)
{
    Cache *cache = &unit->plan->builder->cache;
    CachedStep step = unit_step(unit);
    const char *why;
    unit->object.digest = record_find(cache, &step, &why);
    if (unit->object.digest || !fast_edits_apply(unit))
        return unit->object.digest != NULL;
    step = fast_edits_step(unit);
    unit->object.digest = record_find(cache, &step, &why);
    return unit->is_sliced = unit->object.digest != NULL;
}

/* Under this, the key that the source was last compiled with is kept, wherever it then lay. */
static CacheKey history_key(const CompileUnit *unit)
{
    CacheKey key = {unit->plan->builder->arena};
    key_add(&key, unit->plan->extension.name, unit->source);
    return key;
}

static Str without_last_line(Str text)
{
    str_take_suffix(&text, "\n");
    return str_slice(text, 0, str_find_last_char(text, '\n'));
}

static const char *reason_to_compile(CompileUnit *unit, const char *change)
{
    Builder *builder = unit->plan->builder;
    if (builder->options.force)
        return "a rebuild was forced";
    unit->was_edited = change != NULL;
    if (change)
        return change;
    CacheKey history = history_key(unit);
    Str before = str_from(cache_read_note(&builder->cache, &history));
    Str now = text_str(&unit->key);
    if (before.len == 0 || str_equal(before, now))
        return "it is not in the cache";
    unit->was_edited = str_equal(without_last_line(before), without_last_line(now));
    return key_difference(builder->arena, before, now);
}

static void look_up(CompileUnit *unit)
{
    Builder *builder = unit->plan->builder;
    CachedStep step = unit_step(unit);
    const char *change = NULL;
    unit->object = builder->options.force ? (Product){0}
                                          : record_find_product(&builder->cache, &step, &change);
    unit->is_sliced = false;
    if (!unit->object.path && !builder->options.force && fast_edits_apply(unit)) {
        const char *why;
        step = fast_edits_step(unit);
        unit->object = record_find_product(&builder->cache, &step, &why);
        unit->is_sliced = unit->object.path != NULL;
        change = why ? why : change;
    }
    if (unit->object.path && !runtime_find(unit))
        change = "its result in the cache is damaged or gone";
    else if (unit->runtime && !unit->plan->may_be_edited)
        change = "the cache has it only with precompiled headers, which are not for a wheel";
    else if (unit->object.path)
        return;
    unit->runtime = NULL;
    unit->object = (Product){0};
    VEC_PUSH(
        builder->arena, &unit->plan->result->reasons,
        string_format(builder->arena, "%s: %s", unit->source, reason_to_compile(unit, change)));
    if (!builder->takes_shortcuts)
        unit_explain(unit, "the plain command ran, since " NO_SHORTCUTS_VARIABLE " is set");
}

static bool keep_object(void *context, Error *error)
{
    CompileTask *task = context;
    CompileUnit *unit = task->unit;
    Cache *cache = &unit->plan->builder->cache;
    CachedStep step = unit->is_sliced ? fast_edits_step(unit) : unit_step(unit);
    if (task->lasting_object &&
        !file_install(cache->arena, task->lasting_object, task->object, error))
        return false;
    if (!cache_store_file(cache, task->object, step.name, &unit->object, error) ||
        (task->steps && !nvcc_steps_keep(task, error)))
        return false;
    if (!runtime_find(unit)) {
        unit->object = (Product){0};
        unit->must_be_plain = true;
        return true;
    }
    unit->plan->result->compiled++;
    CacheKey history = history_key(unit);
    cache_write_note(cache, &history, text_string(&unit->key));

    /* The source may have changed since the key was made, while this build waited for another. */
    const char *source = path_join(cache->arena, step.root, unit->source);
    if (!string_equal(input_digest(cache, source), unit->source_digest))
        return true;
    Arena *scratch = arena_child(cache->arena);
    Strings paths;
    bool is_kept = true;
    if (!task->lasting_object && task_read_inputs(scratch, task, &paths)) {
        StepInputs inputs = inputs_survey(scratch, &unit->search, paths);
        is_kept = record_write(cache, &step, &inputs, unit->object.digest, error);
    }
    arena_release(scratch);
    return is_kept;
}

static void end_task_with(CompileTask *task, Job *job)
{
    if (job) {
        job->on_success = keep_object;
        job->context = task;
    }
}

static void add_whole_job(CompileTask *task, Jobs *jobs)
{
    const ExtensionPlan *plan = task->unit->plan;
    Arena *arena = plan->builder->arena;
    const char *title = unit_title(task->unit);
    if (task->took_shortcut)
        title = string_format(arena, "%s (with precompiled headers)", title);
    end_task_with(task, task_add_job(task, jobs, title, task_with_depfile(task, task->command)));
    VEC_EACH (entry, plan->archs) {
        if (task->unit->language == LANGUAGE_GPU)
            strings_add_new(arena, &plan->result->compiled_archs, arch_format(arena, entry->arch));
    }
}

static const Job *first_failure(Jobs jobs)
{
    const Job *first = NULL;
    VEC_EACH (job, jobs) {
        if ((*job)->state == JOB_FAILED && (!first || (*job)->failure_rank < first->failure_rank))
            first = *job;
    }
    return first;
}

/* A round adds the jobs that the results so far allow. */
typedef bool Round(Tasks tasks, Jobs *jobs, Error *error);

static bool preprocess_cuda(Tasks tasks, Jobs *jobs, Error *error)
{
    (void)error;
    VEC_EACH (task, tasks) {
        const CompileUnit *unit = (*task)->unit;
        if (unit_is_cuda(unit) && !unit->must_be_plain)
            (*task)->took_shortcut = nvcc_steps_begin(*task, jobs);
    }
    return true;
}

/* ninja starts jobs in this order, so the longest chains come first. */
static bool compile_all(Tasks tasks, Jobs *jobs, Error *error)
{
    VEC_EACH (task, tasks) {
        Job *last = NULL;
        if ((*task)->steps && !nvcc_steps_continue(*task, jobs, &last, error))
            return false;
        end_task_with(*task, last);
    }
    Map headers = {0};
    VEC_EACH (task, tasks) {
        if ((*task)->steps)
            continue;
        if (!(*task)->unit->must_be_plain)
            precompiled_offer(*task, &headers);
        add_whole_job(*task, jobs);
    }
    return true;
}

static bool finish_cuda(Tasks tasks, Jobs *jobs, Error *error)
{
    VEC_EACH (task, tasks) {
        Job *last = NULL;
        if ((*task)->steps && !nvcc_steps_finish(*task, jobs, &last, error))
            return false;
        end_task_with(*task, last);
    }
    return true;
}

static bool run_tasks(Builder *builder, Tasks tasks, Error *error)
{
    static Round *const rounds[] = {preprocess_cuda, compile_all, finish_cuda};
    for (size_t i = 0; i < COUNT_OF(rounds); i++) {
        Jobs jobs = {0};
        if (!rounds[i](tasks, &jobs, error) || !jobs_run(builder, jobs, error))
            return false;
        if (first_failure(jobs))
            break;
    }
    return true;
}

/* Where a shortcut may be to blame, the unit gets another try without it. */
static void judge_failures(Builder *builder, Tasks tasks, Text *failure)
{
    VEC_EACH (task, tasks) {
        const Job *job = first_failure((*task)->jobs);
        CompileUnit *unit = (*task)->unit;
        if (!job)
            continue;
        unit->ran_out_of_memory = job->ran_out_of_memory;
        if ((*task)->steps && !job->ran_out_of_memory && nvcc_steps_retreat(*task, job)) {
            builder_say(builder,
                        "%s failed; trying again without a shortcut that may be the cause:\n%.*s",
                        job->title, STR_ARG(str_trim(str_from(job->log))));
            unit_explain(unit, string_format(builder->arena,
                                             "%s failed, and was tried again with fewer shortcuts",
                                             job->title));
            continue;
        }
        if (!(*task)->took_shortcut || job->ran_out_of_memory ||
            job_blames_own_file(builder->arena, job)) {
            job_describe_failure(failure, job);
            continue;
        }
        unit->must_be_plain = true;
        unit_explain(unit, "that failed, so the plain command ran");
        builder_say(builder, "%s failed; trying again with the plain command", job->title);
    }
}

static bool start_tasks(Arena *arena, ExtensionPlans plans, Tasks *tasks, Error *error)
{
    VEC_EACH (plan, plans) {
        VEC_EACH (unit, (*plan)->units) {
            CompileTask *task;
            if (unit->object.path)
                continue;
            unit->is_sliced = false;
            if (!task_start(unit, &task, error))
                return false;
            VEC_PUSH(arena, tasks, task);
        }
    }
    return true;
}

bool compile_plans(Builder *builder, ExtensionPlans plans, Text *failure, Error *error)
{
    VEC_EACH (plan, plans) {
        VEC_EACH (unit, (*plan)->units) {
            /* One that is plain only by now is being compiled again. */
            if (!unit->object.path && (!unit->must_be_plain || !builder->takes_shortcuts))
                look_up(unit);
        }
    }
    while (failure->len == 0) {
        Tasks tasks = {0};
        if (!start_tasks(builder->arena, plans, &tasks, error))
            return false;
        if (tasks.count == 0)
            break;
        if (!run_tasks(builder, tasks, error))
            return false;
        judge_failures(builder, tasks, failure);
    }
    return true;
}
