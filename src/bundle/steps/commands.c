/* Running a step's commands: in a clean environment, into the log, and within a time limit. */
#include "base/url.h"
#include "bundle/run/store.h"
#include "bundle/steps/needs.h"
#include "bundle/steps/variables.h"
#include "bundle/steps/work.h"
#include "formats/shell_words.h"
#include "os/clock.h"
#include "os/env.h"
#include "os/file_change.h"
#include "os/file_status.h"
#include "os/path.h"
#include "os/resources.h"
#include "os/workers.h"

enum { GRACE_MS = 1000, LONGEST_WAIT_MS = 1000 };

static unsigned parallel_of(const BundleStep *step, const BundleMember *member)
{
    uint64_t cpus = step->cpus;
    if (cpus == 0 && !str_to_number(str_from(env_get("SLURM_CPUS_ON_NODE")), &cpus))
        cpus = resources_cpus(step->arena, "/");
    if (member && member->needs && member->needs->compiled > 0)
        cpus = needs_compilers(step->bundle, member, cpus, resources_memory(step->arena, "/"));
    unsigned most = step->bundle->recipe.max_parallel;
    return (unsigned)(most > 0 ? SMALLER(cpus, most) : cpus);
}

CommandSetting step_setting(const BundleStep *step, const BundleMember *member,
                            const char *builddir, const char *installdir)
{
    Arena *arena = step->arena;
    const Bundle *bundle = step->bundle;
    CommandSetting setting = {
        .member = member,
        .folder = builddir,
        .values = {.installdir = installdir,
                   .builddir = builddir,
                   .parallel = parallel_of(step, member),
                   .python = bundle->python_version,
                   .archs = bundle->archs},
    };
    if (member && member->needs && member->needs->root)
        setting.folder = path_join(arena, builddir, member->needs->root);
    if (member && member->recipe->start_dir)
        setting.folder =
            path_join(arena, setting.folder,
                      recipe_expand(arena, member->recipe->start_dir, &setting.values));
    setting.values.start_dir = setting.folder;
    return setting;
}

CommandSetting step_staged_setting(const BundleStep *step, const BundleMember *member)
{
    const char *stage = bundle_stage(step->bundle);
    const char *folder = member ? store_source(step->bundle, member) : stage;
    return step_setting(step, member, folder, stage);
}

void step_restart_log(const BundleStep *step)
{
    (void)file_write_scratch(bundle_log(step->bundle, step->index), STR(""), NULL);
}

void step_log(const BundleStep *step, const char *format, ...)
{
    Text line = {step->arena};
    text_add(&line, LOG_NOTE);
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(&line, format, arguments);
    va_end(arguments);
    text_add_char(&line, '\n');
    (void)file_append(bundle_log(step->bundle, step->index), text_str(&line), NULL);
}

/* What may be a secret, such as a proxy's password, is taken from whoever runs the script. */
static const char *setting_for_script(const Bundle *bundle, const char *setting)
{
    Arena *arena = bundle->arena;
    Str name;
    Str value;
    str_cut(str_from(setting), '=', &name, &value);
    bool is_secret = !str_equal(url_hide_credentials(arena, value), value) ||
                     strings_contain(bundle->kept_variables, str_copy(arena, name));
    if (!is_secret || !variable_name_is_valid(name))
        return word_quote(arena, setting);
    return string_format(arena, "%.*s=\"$%.*s\"", STR_ARG(name), STR_ARG(name));
}

static void write_reproduction(BundleStep *step, const WorkerSpec *spec)
{
    Arena *arena = step->arena;
    Text script = {arena};
    text_add(&script, "#!/bin/sh\n"
                      "# Runs the command again, in its directory and with its environment.\n"
                      "# Give another command, such as `bash`, to run that there instead.\n");
    text_printf(&script, "[ $# -gt 0 ] || set -- %s\n", words_join(arena, spec->arguments));
    text_printf(&script, "cd %s || exit\nexec env -i", word_quote(arena, spec->folder));
    VEC_EACH (setting, spec->environment)
        text_printf(&script, " \\\n    %s", setting_for_script(step->bundle, *setting));
    text_add(&script, " \\\n    TERM=\"${TERM:-dumb}\" \"$@\"\n");
    const char *path = string_format(arena, "%s/logs/%s.sh", step->bundle->work,
                                     bundle_label(step->bundle, step->index));
    if (file_write_script(path, text_str(&script), NULL))
        step->status.reproduce = path;
}

/* Nothing that the command started is left when this returns. */
static bool await_command(BundleStep *step, Arena *arena, const WorkerSpec *spec, const char *what,
                          uint64_t limit_s)
{
    Workers *workers = workers_open(arena);
    const Worker *worker;
    if (!worker_start(workers, spec, &worker, step->error))
        return false;
    uint64_t end = limit_s ? clock_milliseconds() + limit_s * 1000 : UINT64_MAX;
    for (uint64_t now;
         !worker->has_ended && !workers_stop_signal(workers) && (now = clock_milliseconds()) < end;)
        workers_wait(workers, SMALLER(end - now, LONGEST_WAIT_MS));
    Worker ending = *worker;
    workers_stop(workers, GRACE_MS);
    step->was_stopped = workers_stop_signal(workers) != 0;
    if (step->was_stopped)
        return error_set(step->error, "%s was stopped from outside", what);
    if (!ending.has_ended)
        return error_set(step->error, "%s was stopped after %llu s; --test-timeout allows more",
                         what, (unsigned long long)limit_s);
    return (ending.status == 0 && ending.signal == 0) ||
           error_set(step->error, "%s %s", what, worker_describe_end(step->arena, &ending));
}

static bool run_shown_as(BundleStep *step, const CommandSetting *setting, const char *what,
                         Strings arguments, const char *shown, uint64_t limit_s)
{
    WorkerSpec spec = {
        .arguments = arguments,
        .environment = variables_for(step->bundle, setting->member, &setting->values),
        .folder = setting->folder,
        .log = setting->output ? setting->output : bundle_log(step->bundle, step->index),
    };
    step_log(step, "%s, in %s\n$ %s", step->status.stage, spec.folder, shown);
    step->status.log_offset = file_status(bundle_log(step->bundle, step->index)).size;
    write_reproduction(step, &spec);
    Arena *lifetime = arena_child(step->arena);
    bool succeeded = await_command(step, lifetime, &spec, what, limit_s);
    arena_release(lifetime);
    return succeeded;
}

bool step_run_program(BundleStep *step, const CommandSetting *setting, const char *what,
                      Strings arguments, uint64_t limit_s)
{
    return run_shown_as(step, setting, what, arguments, words_join(step->arena, arguments),
                        limit_s);
}

bool step_run_shell(BundleStep *step, const CommandSetting *setting, const char *what,
                    const char *text, uint64_t limit_s)
{
    const char *arguments[] = {program_find(step->arena, "bash"), "-c", "--", text};
    if (!arguments[0])
        return error_set(step->error, "there is no bash on PATH, and recipes are written for it");
    return run_shown_as(step, setting, what, (Strings){arguments, COUNT_OF(arguments)}, text,
                        limit_s);
}

bool step_trial_setting(BundleStep *step, const BundleMember *member, CommandSetting *setting)
{
    *setting = step_staged_setting(step, member);
    setting->folder = path_join(step->arena, step->bundle->work, "empty");
    tree_remove(setting->folder);
    return folder_create(step->arena, setting->folder, step->error);
}

bool step_run_python(BundleStep *step, const BundleMember *member, const char *what,
                     const char *program)
{
    CommandSetting setting;
    const char *arguments[] = {step->bundle->python, "-c", program};
    return step_trial_setting(step, member, &setting) &&
           step_run_program(step, &setting, what, (Strings){arguments, COUNT_OF(arguments)},
                            LARGER(step->bundle->test_limit_s, SHORTEST_CHECK_LIMIT_S));
}

bool step_run_commands(BundleStep *step, const CommandSetting *setting, const char *what,
                       Strings commands, uint64_t limit_s)
{
    VEC_EACH (command, commands) {
        const char *text = recipe_expand(step->arena, *command, &setting->values);
        if (!step_run_shell(step, setting, what, text, limit_s))
            return false;
    }
    return true;
}
