#include "machine/slurm/survey.h"

#include <inttypes.h>

#include "machine/node_groups.h"
#include "machine/slurm/client.h"
#include "machine/slurm/survey_answer.h"
#include "os/clock.h"
#include "os/env.h"
#include "os/file_change.h"
#include "os/workers.h"

enum {
    DEFAULT_JOBS = 64,
    DEFAULT_WAIT_MS = 60000,
    LAUNCH_ALLOWANCE_MS = 60000, /* For prologs, and the usual probe. */
    GRACE_MS = 5000,
    PAUSE_MS = 200,
};

typedef struct {
    const SlurmNode *node;
    size_t partitions_tried;
    const Worker *srun; /* NULL unless it is running. */
    const char *log;
    uint64_t started;
    bool is_done;
    Probe probe;
} NodeVisit;

typedef struct {
    Arena *arena;
    Arena *scratch;
    SurveyOptions options;
    const char *srun;
    const char *folder;
    Strings environment;
    Workers *workers;
    VEC(NodeVisit) visits;
} Surveyor;

static Strings job_environment(Arena *arena)
{
    Strings stale = slurm_stale_variables(arena);
    Strings all = env_all(arena);
    Strings kept = {0};
    strings_add_words(arena, &stale, "SLURM_LABELIO SLURM_STDOUTMODE SRUN_OUTPUT");
    VEC_EACH (setting, all) {
        Str text = str_from(*setting);
        if (!strings_contain(stale, str_copy(arena, str_slice(text, 0, str_find_char(text, '=')))))
            VEC_PUSH(arena, &kept, *setting);
    }
    return kept;
}

static uint64_t wait_seconds(const Surveyor *surveyor)
{
    return (surveyor->options.wait_ms + 999) / 1000;
}

static uint64_t run_ms(const Surveyor *surveyor)
{
    return LAUNCH_ALLOWANCE_MS + surveyor->options.probe_ms;
}

/* A short time limit lets the scheduler fit the job into a gap. */
static bool start(Surveyor *surveyor, NodeVisit *visit, Error *error)
{
    Arena *arena = surveyor->arena;
    const SlurmNode *node = visit->node;
    const char *partition = node->partitions.items[visit->partitions_tried++];
    Strings command = {0};
    VEC_PUSH(arena, &command, surveyor->srun);
    strings_add_words(arena, &command,
                      "--job-name=torchready-probe --nodes=1 --ntasks=1 --mpi=none");
    VEC_PUSH(arena, &command, string_format(arena, "--nodelist=%s", node->name));
    VEC_PUSH(arena, &command, string_format(arena, "--partition=%s", partition));
    VEC_PUSH(arena, &command, string_format(arena, "--immediate=%" PRIu64, wait_seconds(surveyor)));
    VEC_PUSH(arena, &command,
             string_format(arena, "--time=%" PRIu64, (run_ms(surveyor) + 59999) / 60000));
    if (node->gpus > 0)
        VEC_PUSH(arena, &command, string_format(arena, "--gres=gpu:%zu", node->gpus));
    strings_add_all(arena, &command, surveyor->options.arguments);
    strings_add_all(arena, &command, surveyor->options.command);

    visit->log =
        string_format(arena, "%s/%s.%zu", surveyor->folder, node->name, visit->partitions_tried);
    visit->started = clock_milliseconds();
    WorkerSpec spec = {command, surveyor->environment, NULL, visit->log};
    return worker_start(surveyor->workers, &spec, &visit->srun, error);
}

static void give_up(Surveyor *surveyor, NodeVisit *visit, const char *reason)
{
    visit->probe = survey_unreached(surveyor->arena, visit->node, reason);
    visit->is_done = true;
}

static Str read_log(Surveyor *surveyor, const NodeVisit *visit)
{
    Str log;
    arena_release(surveyor->scratch);
    return file_read(surveyor->scratch, visit->log, MIB, &log, NULL) ? log : STR("");
}

/* A partition that refuses the job says so at once, and the node may be in another. */
static void conclude(Surveyor *surveyor, NodeVisit *visit)
{
    Arena *arena = surveyor->arena;
    Str log = read_log(surveyor, visit);
    bool has_ended = visit->srun->has_ended;
    bool is_busy = str_contains(log, "Requested nodes are busy") ||
                   str_contains(log, "Immediate execution impossible");
    bool was_refused = str_contains(log, "Unable to allocate resources");
    bool waited = clock_milliseconds() - visit->started >= surveyor->options.wait_ms;
    visit->srun = NULL;
    if (survey_read_answer(arena, visit->node, log, &visit->probe))
        visit->is_done = true;
    else if (!has_ended)
        give_up(surveyor, visit, "its job gave no answer in time");
    else if (is_busy || (was_refused && waited && str_contains(log, "queued")))
        give_up(surveyor, visit,
                string_format(arena, "its job did not start within %" PRIu64 " s",
                              wait_seconds(surveyor)));
    else if (!was_refused || visit->partitions_tried == visit->node->partitions.count)
        give_up(surveyor, visit, survey_failure(arena, visit->node, log));
}

/* An srun that outstays this is left behind, and ended with the rest. */
static bool is_over(const Surveyor *surveyor, const NodeVisit *visit)
{
    return visit->srun->has_ended ||
           clock_milliseconds() - visit->started > surveyor->options.wait_ms + run_ms(surveyor);
}

static bool visit_all(Surveyor *surveyor, Error *error)
{
    const SurveyOptions *options = &surveyor->options;
    for (size_t reported = SIZE_MAX; !workers_stop_signal(surveyor->workers);) {
        size_t done = 0;
        size_t running = 0;
        VEC_EACH (visit, surveyor->visits) {
            if (visit->srun && is_over(surveyor, visit))
                conclude(surveyor, visit);
            done += visit->is_done;
            running += visit->srun != NULL;
        }
        VEC_EACH (visit, surveyor->visits) {
            if (running == options->jobs || visit->is_done || visit->srun)
                continue;
            if (!start(surveyor, visit, error))
                return false;
            running++;
        }
        if (options->progress && done != reported)
            options->progress(options->context, done, surveyor->visits.count);
        reported = done;
        if (running == 0)
            break;
        workers_wait(surveyor->workers, PAUSE_MS);
    }
    return true;
}

static void merge(Surveyor *surveyor, ClusterSurvey *survey)
{
    Arena *arena = surveyor->arena;
    NodeGroups groups = {arena};
    VEC_EACH (visit, surveyor->visits) {
        if (!visit->is_done &&
            !(visit->srun &&
              survey_read_answer(arena, visit->node, read_log(surveyor, visit), &visit->probe)))
            give_up(surveyor, visit, "the survey was interrupted");
        size_t position = node_groups_add(&groups, &visit->probe.machine);
        if (position == survey->groups.count)
            VEC_PUSH(arena, &survey->groups, (Probe){.source = visit->probe.source});
        strings_add_all_new(arena, &survey->groups.items[position].notes, visit->probe.notes);
    }
    Machines machines = node_groups_finish(&groups);
    for (size_t i = 0; i < survey->groups.count; i++)
        survey->groups.items[i].machine = machines.items[i];
}

static bool check_any_reached(Arena *arena, const ClusterSurvey *survey, Error *error)
{
    Strings reasons = {0};
    VEC_EACH (group, survey->groups) {
        if (!group->machine.unreached)
            return true;
        VEC_PUSH(arena, &reasons,
                 string_format(arena, "%s: %s", group->machine.name, group->machine.no_gpu_reason));
    }
    return error_set(error, "no node answered: %s", strings_join(arena, reasons, "; "));
}

bool slurm_survey(Arena *arena, const SurveyOptions *options, ClusterSurvey *survey, Error *error)
{
    Surveyor surveyor = {arena, arena_child(arena), *options,
                         .environment = job_environment(arena)};
    surveyor.options.jobs = options->jobs ? options->jobs : DEFAULT_JOBS;
    surveyor.options.wait_ms = options->wait_ms ? options->wait_ms : DEFAULT_WAIT_MS;
    Arena *meanwhile = arena_child(arena);
    SlurmNodes nodes;
    if (!slurm_find_program(arena, "srun", &surveyor.srun, error) ||
        !slurm_nodes_list(arena, options->partitions, &nodes, error) ||
        !folder_create_scratch(meanwhile, env_user_folder(meanwhile, USER_TEMPORARY),
                               &surveyor.folder, error))
        return false;
    VEC_EACH (node, nodes) {
        NodeVisit visit = {node};
        if (node->obstacle)
            give_up(&surveyor, &visit, node->obstacle);
        else if (node->is_powered_down && !options->wake)
            give_up(&surveyor, &visit, "it is powered down, and --wake was not given");
        VEC_PUSH(arena, &surveyor.visits, visit);
    }
    surveyor.workers = workers_open(meanwhile);
    if (!visit_all(&surveyor, error))
        return false;
    *survey = (ClusterSurvey){.was_interrupted = workers_stop_signal(surveyor.workers) != 0};
    workers_stop(surveyor.workers, GRACE_MS);
    merge(&surveyor, survey);
    arena_release(meanwhile);
    return check_any_reached(arena, survey, error);
}
