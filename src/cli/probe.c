#include "report/probe.h"
#include "cli/commands.h"
#include "machine/slurm/survey.h"
#include "os/file.h"
#include "os/library.h"
#include "os/path.h"
#include "os/stream.h"

static bool read_seconds(Invocation *invocation, const char *option, uint64_t *milliseconds)
{
    const char *seconds = option_value(invocation, option);
    return !seconds ||
           probe_parse_time_limit(str_from(seconds), milliseconds, &invocation->error) ||
           error_wrap(&invocation->error, "--%s", option);
}

static bool check_combination(Invocation *invocation)
{
    static const char *const needing_slurm[] = {"partition", "slurm-arg", "slurm-program",
                                                "wait",      "wake",      "jobs"};
    bool has_slurm = option_given(invocation, "slurm");
    for (size_t i = 0; i < COUNT_OF(needing_slurm); i++) {
        if (!has_slurm && option_given(invocation, needing_slurm[i]))
            return error_set(&invocation->error, "--%s needs --slurm", needing_slurm[i]);
    }
    const char *lone = option_given(invocation, "verify") ? "verify" : "require-gpu";
    if (has_slurm && option_given(invocation, lone))
        return error_set(&invocation->error, "--%s is for one machine, not for --slurm", lone);
    /* A survey takes too long to learn of this at its end. */
    const char *path = option_value(invocation, "output-file");
    if (path && (file_kind(path) == FILE_FOLDER ||
                 file_kind(path_parent(invocation->arena, path)) != FILE_FOLDER))
        return error_set(&invocation->error, "%s: no file can be written there", path);
    return true;
}

static bool report(Invocation *invocation, const Probe *probes, size_t count)
{
    const char *path = option_value(invocation, "output-file");
    Text json = {invocation->arena};
    probes_write_json(&json, probes, count);
    if (output_format_is(invocation, "json"))
        text_add_str(&invocation->out.text, path ? STR("") : text_str(&json));
    else if (option_given(invocation, "slurm"))
        probes_print(&invocation->out, probes, count);
    else
        probe_print(&invocation->out, probes);
    return !path ||
           file_write_atomically(invocation->arena, path, text_str(&json), &invocation->error);
}

static void show_progress(void *context, size_t done, size_t total)
{
    Arena *arena = context;
    const char *line = string_format(arena, "Surveying nodes: %zu of %zu\r", done, total);
    stream_write(STREAM_ERROR, done == total ? STR("\x1b[K") : str_from(line));
}

/* By default the nodes run this very file, which a cluster's shared file system gives them. */
static Strings node_command(const Invocation *invocation)
{
    Arena *arena = invocation->arena;
    const char *program = option_value(invocation, "slurm-program");
    const char *seconds = option_value(invocation, "timeout");
    Strings command = {0};
    VEC_PUSH(arena, &command, program ? program : path_settle(arena, own_program_path()));
    strings_add_words(arena, &command, "probe --output-format=json");
    if (seconds)
        VEC_PUSH(arena, &command, string_format(arena, "--timeout=%s", seconds));
    return command;
}

static ExitStatus survey_cluster(Invocation *invocation, uint64_t probe_ms)
{
    Arena *arena = invocation->arena;
    Strings partitions = option_values(invocation, "partition");
    SurveyOptions options = {
        .command = node_command(invocation),
        .partitions = partitions.count ? strings_join(arena, partitions, ",") : NULL,
        .arguments = option_values(invocation, "slurm-arg"),
        .probe_ms = probe_ms,
        .wake = option_given(invocation, "wake"),
        .progress = stream_is_terminal(STREAM_ERROR) ? show_progress : NULL,
        .context = arena,
    };
    ClusterSurvey survey;
    if (!read_seconds(invocation, "wait", &options.wait_ms) ||
        !option_count(invocation, "jobs", &options.jobs) ||
        !slurm_survey(arena, &options, &survey, &invocation->error) ||
        !report(invocation, survey.groups.items, survey.groups.count))
        return EXIT_TROUBLE;
    /* The table says as much, but JSON is not read by people. */
    VEC_EACH (group, survey.groups) {
        if (!group->machine.gpus_known && output_format_is(invocation, "json")) {
            print(&invocation->err, STYLE_WARNING, "warning");
            print_line(&invocation->err, STYLE_PLAIN, ": %s is unknown: %s", group->machine.name,
                       group->machine.no_gpu_reason);
        }
    }
    return survey.was_interrupted ? EXIT_FINDINGS : EXIT_CLEAN;
}

/* A job's log often keeps only standard error. */
static ExitStatus require_gpu(Invocation *invocation, const Probe *probe)
{
    if (probe_is_available(probe))
        return EXIT_CLEAN;
    const char *reason = machine_has_gpu(&probe->machine)
                             ? strings_join(invocation->arena, probe->notes, "; ")
                             : probe->machine.no_gpu_reason;
    print(&invocation->err, STYLE_ERROR, "error");
    print_line(&invocation->err, STYLE_PLAIN, ": %s has no usable GPU: %s", probe->machine.name,
               reason);
    return EXIT_FINDINGS;
}

static ExitStatus run(Invocation *invocation)
{
    bool is_required = option_given(invocation, "require-gpu");
    ProbeOptions options = {.verify = is_required || option_given(invocation, "verify")};
    Probe probe;
    if (!check_combination(invocation) ||
        !read_seconds(invocation, "timeout", &options.time_limit_ms))
        return EXIT_TROUBLE;
    if (option_given(invocation, "slurm"))
        return survey_cluster(invocation, options.time_limit_ms);
    if (!probe_host(invocation->arena, options, &probe, &invocation->error) ||
        !report(invocation, &probe, 1))
        return EXIT_TROUBLE;
    if (is_required)
        return require_gpu(invocation, &probe);
    return probe.verification == VERIFY_FAILED ? EXIT_FINDINGS : EXIT_CLEAN;
}

static const Option options[] = {
    {"verify", NULL, "Also start CUDA, in a child process; exit 1 if it cannot use the GPUs"},
    {"require-gpu", NULL, "As --verify, and also exit 1 if there is no GPU or the driver is dead"},
    {"timeout", "SECONDS",
     "How long the driver may take (default: " PROBE_TIMEOUT_VARIABLE ", or 10)"},
    {"output-file", "FILE", "Save the JSON here, in one step", .letter = 'o'},
    {"slurm", NULL, "Probe every node, through srun, and merge those that are alike",
     .heading = "A cluster"},
    {"partition", "NAME", "Only this partition's nodes; repeatable"},
    {"slurm-arg", "ARG", "One more argument for srun, such as --account=lab; repeatable"},
    {"slurm-program", "PATH", "Where the nodes have torchready (default: where this one is)"},
    {"wait", "SECONDS", "How long a node's job may take to start (default: 60)"},
    {"wake", NULL, "Also have Slurm start the nodes that it has powered down"},
    {"jobs", "N", "Nodes at a time (default: 64)", .letter = 'j'},
    {0},
};

const Command probe_command = {
    .name = "probe",
    .summary = "Show this machine's driver and GPUs, without initializing CUDA",
    .details = "The GPUs are those that CUDA or ROCm would show to a program started here, in the\n"
               "same order. The JSON output can be saved and given to --target.",
    .examples = "torchready probe\n"
                "torchready probe --output-format json > node.json\n"
                "torchready probe --slurm --partition gpu --output-file cluster.json",
    .options = options,
    .formats = "full|json",
    .run = run,
};
