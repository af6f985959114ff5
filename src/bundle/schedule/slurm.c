#include "bundle/run/store.h"
#include "bundle/schedule/schedule.h"
#include "bundle/steps/step.h"
#include "machine/slurm/client.h"
#include "machine/slurm/jobs.h"
#include "os/clock.h"
#include "os/file_change.h"
#include "os/path.h"
#include "os/workers.h"

#define JOB_NAME_START "torchready-"

enum { REDRAW_MS = 500, SILENCE_LIMIT_MS = 10 * 60 * 1000, CANCEL_WAIT_MS = 10 * 1000 };

typedef struct {
    SlurmJob *job;
    size_t index;
    bool is_settled; /* Its end has been recorded. */
} Submitted;

typedef struct {
    Arena *arena;
    RunProgress *progress;
    Bundle *bundle;
    const BundleOptions *options;
    Workers *signals;
    SlurmJobs jobs;
    VEC(Submitted) submitted;
    Error *error;
} Queue;

/* It is there for as long as jobs may be. */
static const char *jobs_mark(const Bundle *bundle)
{
    return path_join(bundle->arena, bundle->work, "jobs-submitted");
}

/* They are known by their folder and name, since a job's number may be used again. */
void schedule_cancel_stale_jobs(const Bundle *bundle)
{
    Arena *arena = bundle->arena;
    Strings command = {0};
    Str listing;
    Error ignored;
    strings_add_words(arena, &command, "squeue --noheader --format=%i|%Z|%j");
    if (file_kind(jobs_mark(bundle)) == FILE_MISSING ||
        !slurm_ask(arena, command, STR(""), &listing, &ignored))
        return;
    const char *ours = string_format(arena, "%s|" JOB_NAME_START, bundle->work);
    SlurmJobs stale = {0};
    for (Str line; str_split(&listing, '\n', &line);) {
        Str id;
        if (!str_cut(line, '|', &id, &line) || !str_starts_with(line, ours))
            continue;
        SlurmJob *job = ARENA_NEW(arena, SlurmJob);
        job->id = str_copy(arena, id);
        VEC_PUSH(arena, &stale, job);
    }
    if (slurm_cancel(arena, stale, &ignored))
        tree_remove(jobs_mark(bundle));
}

typedef struct {
    StepKind kind;
    size_t index;
    const char *purpose; /* For its name. */
    bool needs_test_node;
    SlurmJob *after[2]; /* Either may be NULL. */
} JobOrder;

static bool submit(Queue *queue, JobOrder order, SlurmJob **job)
{
    Arena *arena = queue->arena;
    const Bundle *bundle = queue->bundle;
    const SlurmChoice *choice = &queue->options->slurm;
    SlurmJobSpec spec = {
        .name = string_format(arena, JOB_NAME_START "%s-%s", bundle_label(bundle, order.index),
                              order.purpose),
        .command = step_command(bundle, (StepOrder){order.kind, order.index}),
        .log = bundle_log(bundle, order.index),
        .folder = bundle->work,
        .partition = order.needs_test_node && choice->test_partition ? choice->test_partition
                                                                     : choice->partition,
        .cpus = queue->options->jobs,
    };
    for (size_t i = 0; i < COUNT_OF(order.after); i++) {
        if (order.after[i])
            VEC_PUSH(arena, &spec.after, order.after[i]);
    }
    strings_add_all(arena, &spec.arguments, choice->arguments);
    if (order.needs_test_node)
        strings_add_all(arena, &spec.arguments, choice->test_arguments);
    if (!slurm_submit(arena, &spec, &queue->jobs, job, queue->error))
        return false;
    VEC_PUSH(arena, &queue->submitted, (Submitted){*job, order.index});
    return true;
}

/* `last` is the job after which all earlier members are finished, and then this one too. */
static bool submit_member(Queue *queue, size_t index, SlurmJob **last)
{
    const SlurmChoice *choice = &queue->options->slurm;
    bool is_built = queue->bundle->members.items[index].is_built;
    bool has_tests = store_tests_are_due(queue->bundle, index);
    bool tests_elsewhere = has_tests && (choice->test_partition || choice->test_arguments.count);
    SlurmJob *built = NULL;
    if (!is_built && !submit(queue, (JobOrder){STEP_BUILD, index, "build"}, &built))
        return false;
    /* The finishing job would build what had to wait, but a test node's time is dear. */
    if (built && *last && tests_elsewhere &&
        !submit(queue, (JobOrder){STEP_BUILD, index, "retry", false, {built, *last}}, &built))
        return false;
    JobOrder finish = {
        STEP_FINISH, index, has_tests ? "test" : "install", has_tests, {built, *last}};
    return submit(queue, finish, last);
}

static bool submit_from(Queue *queue, size_t first)
{
    size_t count = queue->bundle->members.count;
    SlurmJob *last = NULL;
    if (!file_write_scratch(jobs_mark(queue->bundle), STR(""), queue->error))
        return false;
    for (size_t i = first; i < count; i++) {
        workers_wait(queue->signals, 0);
        if (workers_stop_signal(queue->signals))
            return true;
        if (!submit_member(queue, i, &last))
            return false;
    }
    return submit(queue, (JobOrder){STEP_SEAL, count, "check", true, {last}}, &last);
}

static const char *trouble_of(const Queue *queue, const Submitted *submitted)
{
    const SlurmJob *job = submitted->job;
    if (job->state == SLURM_JOB_FAILED)
        return string_format(queue->arena, "its job %s ended as %s", job->id,
                             job->detail ? job->detail : "FAILED");
    if (job->state == SLURM_JOB_CANCELLED &&
        submitted->index < progress_first_failure(queue->progress))
        return string_format(queue->arena, "its job %s was canceled", job->id);
    return NULL;
}

/* Says whether any job has yet to end. */
static bool record_progress(Queue *queue)
{
    RunProgress *progress = queue->progress;
    bool any_left = false;
    VEC_EACH (each, queue->submitted) {
        if (slurm_job_has_ended(each->job) && !each->is_settled) {
            /* Listing a folder makes a network file system look at it again. */
            (void)folder_names(queue->arena, queue->bundle->run);
            const char *earlier = progress->rows[each->index].status.failure;
            progress_end(progress, each->index, earlier ? earlier : trouble_of(queue, each));
            each->is_settled = true;
        }
    }
    for (size_t i = 0; i < progress->count; i++)
        progress->rows[i].queued = NULL;
    VEC_EACH (each, queue->submitted) {
        ProgressRow *row = &progress->rows[each->index];
        any_left |= !each->is_settled;
        if (each->job->state == SLURM_JOB_RUNNING)
            progress_start(progress, each->index);
        else if (!each->is_settled && !row->is_running && !row->queued)
            row->queued = each->job->detail ? each->job->detail : "submitted";
    }
    return any_left;
}

/* A build that is under way goes on, since the next run will want it. */
static void cancel_what_follows_a_failure(Queue *queue)
{
    size_t failure = progress_first_failure(queue->progress);
    SlurmJobs useless = {0};
    VEC_EACH (each, queue->submitted) {
        if (each->index >= failure && each->job->state == SLURM_JOB_PENDING)
            VEC_PUSH(queue->arena, &useless, each->job);
    }
    Error ignored;
    if (useless.count > 0)
        (void)slurm_cancel(queue->arena, useless, &ignored);
}

static bool follow(Queue *queue)
{
    uint64_t start = clock_milliseconds();
    uint64_t answered = start;
    uint64_t next_look = start;
    while (!workers_stop_signal(queue->signals)) {
        uint64_t now = clock_milliseconds();
        if (now >= next_look) {
            if (slurm_refresh(queue->arena, queue->jobs, queue->error))
                answered = now;
            else if (now - answered > SILENCE_LIMIT_MS)
                return false;
            if (!record_progress(queue))
                return true;
            cancel_what_follows_a_failure(queue);
            next_look = now + slurm_pause_ms(now - start);
        }
        progress_update(queue->progress);
        workers_wait(queue->signals, SMALLER(next_look - now, REDRAW_MS));
    }
    return true;
}

static bool any_job_is_left(const Queue *queue)
{
    return VEC_ANY(job, queue->jobs, !slurm_job_has_ended(*job));
}

static bool cancel_the_rest(Queue *queue, Error *error)
{
    if (any_job_is_left(queue) && !slurm_cancel(queue->arena, queue->jobs, error))
        return error_wrap(error, "some jobs could not be canceled");
    uint64_t end = clock_milliseconds() + CANCEL_WAIT_MS;
    Error ignored;
    while (any_job_is_left(queue) && clock_milliseconds() < end) {
        workers_wait(queue->signals, slurm_pause_ms(0));
        (void)slurm_refresh(queue->arena, queue->jobs, &ignored);
    }
    tree_remove(jobs_mark(queue->bundle));
    return true;
}

/* Copying what an earlier run finished is not worth a place in the queue. */
static bool finish_kept_members(RunProgress *progress, size_t *count, Error *error)
{
    Bundle *bundle = progress->bundle;
    bool failed = false;
    for (*count = 0; !failed && *count < bundle->members.count; ++*count) {
        if (!store_has_mark(bundle, *count, MARK_IMPORTED) || store_tests_are_due(bundle, *count) ||
            bundle->members.items[*count].recipe->postinstallcmds.count > 0)
            break;
        if (!step_run(bundle, (StepOrder){STEP_FINISH, *count, 1}, &failed, error))
            return false;
        progress_end(progress, *count, NULL);
    }
    return true;
}

bool schedule_on_slurm(RunProgress *progress, const BundleOptions *options, Error *error)
{
    Arena *arena = progress->bundle->arena;
    size_t first;
    if (!finish_kept_members(progress, &first, error))
        return false;
    Arena *lifetime = arena_child(arena);
    Queue queue = {arena,         progress, progress->bundle, options, workers_open(lifetime),
                   .error = error};
    bool succeeded = progress_first_failure(progress) < progress->count ||
                     (submit_from(&queue, first) && follow(&queue));
    /* Ctrl-C also ends an sbatch or squeue that is running just then. */
    workers_wait(queue.signals, 0);
    succeeded |= workers_stop_signal(queue.signals) != 0;
    Error unheard;
    succeeded &= cancel_the_rest(&queue, succeeded ? error : &unheard);
    progress_close(progress, workers_stop_signal(queue.signals));
    arena_release(lifetime);
    /* Such an sbatch may have made a job whose number never came. */
    if (progress->stop_signal && file_write_scratch(jobs_mark(progress->bundle), STR(""), &unheard))
        schedule_cancel_stale_jobs(progress->bundle);
    return succeeded;
}
