#include "extension/compile/jobs.h"

#include "formats/shell_words.h"
#include "os/file_change.h"
#include "os/path.h"
#include "os/resources.h"
#include "os/supervised.h"

/* Each job's script ends by printing this, its number and its status. */
#define END_MARK "torchready-job "

enum { STATUS_KILLED = 128 + 9 };

typedef struct {
    Builder *builder;
    Jobs jobs;
    const char *folder;
    size_t failures;
    const char *last_words; /* Ninja's own. */
    bool in_trouble;
    Error *error;
} Run;

Job *job_add(Arena *arena, Jobs *jobs, Job job)
{
    Job *added = ARENA_NEW(arena, Job);
    *added = job;
    VEC_PUSH(arena, jobs, added);
    return added;
}

static const char *job_file(const Run *run, size_t number, const char *ending)
{
    return string_format(run->builder->arena, "%s/%zu.%s", run->folder, number, ending);
}

/* A script keeps the command's text away from ninja, and from the limit on one argument's size. */
static bool write_script(const Run *run, size_t number, Error *error)
{
    Arena *arena = run->builder->arena;
    const Job *job = run->jobs.items[number];
    const char *script = string_format(
        arena,
        "{ cd %s && env %s %s %s; } </dev/null >%zu.log 2>&1\n"
        "status=$?\necho \"" END_MARK "%zu $status\"\nexit $status\n",
        word_quote(arena, job->folder), words_join(arena, job->environment),
        /* env would take a program whose path has an equals sign for one more variable. */
        strchr(job->command.items[0], '=') ? "/bin/sh -c 'exec \"$@\"' sh" : "",
        words_join(arena, job->command), number, number);
    return file_write_scratch(job_file(run, number, "sh"), str_from(script), error);
}

static bool write_ninja_files(const Run *run, Error *error)
{
    Arena *arena = run->builder->arena;
    Text text = {arena};
    text_add(&text, "rule job\n  command = /bin/sh $out.sh\n");
    for (size_t i = 0; i < run->jobs.count; i++) {
        const Job *job = run->jobs.items[i];
        if (job->state != JOB_WAITING)
            continue;
        if (!write_script(run, i, error))
            return false;
        text_printf(&text, "build %zu: job", i);
        VEC_EACH (earlier, job->after) {
            for (size_t k = 0; (*earlier)->state == JOB_WAITING && k < i; k++) {
                if (run->jobs.items[k] == *earlier)
                    text_printf(&text, " %zu", k);
            }
        }
        text_add_char(&text, '\n');
    }
    return file_write_scratch(path_join(arena, run->folder, "build.ninja"), text_str(&text), error);
}

static bool shows_lack_of_memory(uint64_t status, const char *log)
{
    static const char *const signs[] = {
        "Killed signal terminated program",
        "unable to execute command: Killed",
        "died due to signal 9",
        "terminated with signal 9",
        "virtual memory exhausted",
        "out of memory allocating",
        "LLVM ERROR: out of memory",
        "Catastrophic error: out of memory",
    };
    for (size_t i = 0; i < COUNT_OF(signs); i++) {
        if (strstr(log, signs[i]))
            return true;
    }
    return status == STATUS_KILLED;
}

static bool finish_job(Run *run, size_t number, uint64_t status)
{
    Arena *arena = run->builder->arena;
    Job *job = run->jobs.items[number];
    Str log = STR("");
    file_read(arena, job_file(run, number, "log"), TEXT_FILE_LIMIT, &log, NULL);
    job->log = log.ptr;
    job->state = status == 0 ? JOB_DONE : JOB_FAILED;
    if (status != 0) {
        job->ran_out_of_memory = shows_lack_of_memory(status, job->log);
        job->failure_rank = ++run->failures;
        return true;
    }
    builder_say(run->builder, "[%zu/%zu] %s", ++run->builder->jobs_done, run->builder->jobs_known,
                job->title);
    if (str_trim(log).len > 0)
        builder_say(run->builder, "%.*s", STR_ARG(str_trim(log)));
    if (job->on_success && !job->on_success(job->context, run->error))
        run->in_trouble = true;
    return !run->in_trouble;
}

static bool read_line(void *context, Str line)
{
    Run *run = context;
    uint64_t number;
    uint64_t status;
    if (str_starts_with(line, "ninja: "))
        run->last_words = str_copy(run->builder->arena, line);
    if (str_take_prefix(&line, END_MARK) && str_take_number(&line, &number) &&
        number < run->jobs.count && str_to_number(str_trim(line), &status))
        return finish_job(run, (size_t)number, status);
    return true;
}

size_t jobs_affordable(const Builder *builder, uint64_t memory)
{
    if (builder->options.jobs > 0)
        return builder->options.jobs;
    uint64_t affordable = resources_memory(builder->arena, "/") / memory;
    size_t cpus = resources_cpus(builder->arena, "/");
    return (size_t)LARGER(SMALLER(affordable, cpus), 1);
}

/* Whether lack of memory was the only cause of failure. Those jobs are then waiting again. */
static bool revive_starved(Jobs jobs)
{
    bool any = false;
    VEC_EACH (job, jobs) {
        if ((*job)->state != JOB_FAILED)
            continue;
        if (!(*job)->ran_out_of_memory)
            return false;
        any = true;
    }
    VEC_EACH (job, jobs) {
        if (any && (*job)->state == JOB_FAILED)
            (*job)->state = JOB_WAITING;
    }
    return any;
}

static bool check_accounted_for(const Run *run, Error *error)
{
    bool any_waiting = false;
    VEC_EACH (job, run->jobs) {
        if ((*job)->state == JOB_FAILED)
            return true;
        any_waiting = any_waiting || (*job)->state == JOB_WAITING;
    }
    return !any_waiting ||
           error_set(error, "%s", run->last_words ? run->last_words : "ninja ended early");
}

bool jobs_run(Builder *builder, Jobs jobs, Error *error)
{
    Arena *arena = builder->arena;
    Run run = {builder, jobs, .error = error};
    const char *ninja = builder_ninja(builder);
    if (jobs.count == 0)
        return true;
    if (!ninja)
        return error_set(error, NINJA_MISSING);
    if (!folder_create_scratch(arena, builder->cache.work, &run.folder, error))
        return false;
    builder->jobs_known = builder->jobs_done + jobs.count;
    uint64_t largest = 1;
    VEC_EACH (job, jobs)
        largest = LARGER(largest, (*job)->memory);
    size_t width = jobs_affordable(builder, largest);
    for (width = SMALLER(width, jobs.count);; width /= 2) {
        const char *arguments[] = {ninja, string_format(arena, "-j%zu", width)};
        if (!write_ninja_files(&run, error) ||
            !supervised_run(arena, (Strings){arguments, COUNT_OF(arguments)}, run.folder, read_line,
                            &run, error) ||
            run.in_trouble)
            return false;
        if (width == 1 || !revive_starved(jobs))
            return check_accounted_for(&run, error);
        builder_say(builder, "A compiler ran out of memory; trying again with %zu at a time",
                    width / 2);
    }
}

/* The relative path with which a line of a compiler's message begins, if that file exists. gcc and
 * clang write "a.cpp:3:", and nvcc "a.cu(3):". */
static Str relative_path_in(Arena *arena, const char *folder, Str line)
{
    Str rest = str_trim(line);
    if (!str_take_prefix(&rest, "In file included from "))
        str_take_prefix(&rest, "from ");
    size_t colon = str_find_char(rest, ':');
    size_t bracket = str_find_char(rest, '(');
    size_t end = SMALLER(colon, bracket);
    Str path = str_slice(rest, 0, end);
    bool is_file = end != STR_NOT_FOUND && !str_starts_with(path, "/") &&
                   file_kind(path_join(arena, folder, str_copy(arena, path))) == FILE_REGULAR;
    return is_file ? path : (Str){0};
}

void job_describe_failure(Text *text, const Job *job)
{
    Arena *arena = text->arena;
    text_printf(text, "%s failed%s\n", job->title,
                job->ran_out_of_memory ? ": it was killed, most likely for lack of memory" : ":");
    const char *below = path_below(path_absolute(arena, "."), job->folder);
    const char *shown_folder = below ? below : job->folder;
    Str rest = str_trim(str_from(job->log));
    if (rest.len == 0 && !job->ran_out_of_memory)
        text_add(text, "it gave no message, as happens when the cache's disk is full\n");
    for (Str line; rest.len > 0 && str_split(&rest, '\n', &line);) {
        Str path = relative_path_in(arena, job->folder, line);
        if (path.ptr && !string_equal(shown_folder, ".")) {
            size_t start = (size_t)(path.ptr - line.ptr);
            text_printf(text, "%.*s%s/", (int)start, line.ptr, shown_folder);
            line = str_skip(line, start);
        }
        text_printf(text, "%.*s\n", STR_ARG(line));
    }
}

bool job_blames_own_file(Arena *arena, const Job *job)
{
    Str rest = str_from(job->log);
    for (Str line; str_split(&rest, '\n', &line);) {
        if (str_contains(line, "error"))
            return relative_path_in(arena, job->folder, line).ptr != NULL;
    }
    return false;
}
