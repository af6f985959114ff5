#include "machine/slurm/client.h"

#include "os/env.h"
#include "os/file_status.h"
#include "os/process.h"
#include "os/system.h"

bool slurm_find_program(Arena *arena, const char *name, const char **path, Error *error)
{
    if (system_os() != OS_LINUX)
        return error_set(error, "--slurm needs Linux");
    *path = program_find(arena, name);
    return *path || error_set(error, "--slurm needs Slurm's `%s`, which is not on PATH", name);
}

Strings slurm_stale_variables(Arena *arena)
{
    static const char of_the_site[] = "SLURM_CONF SLURM_CONF_SERVER SLURM_CLUSTERS SLURM_JWT "
                                      "SLURM_ACCOUNT SLURM_QOS SLURM_RESERVATION";
    Strings names = {0};
    strings_add_words(arena, &names,
                      "CUDA_VISIBLE_DEVICES ROCR_VISIBLE_DEVICES HIP_VISIBLE_DEVICES "
                      "GPU_DEVICE_ORDINAL");
    if (!env_get("SLURM_JOB_ID") && !env_get("SLURM_JOBID"))
        return names;
    Strings settings = env_all(arena);
    VEC_EACH (setting, settings) {
        Str name;
        Str value;
        str_cut(str_from(*setting), '=', &name, &value);
        if (str_starts_with(name, "SLURM_") && !str_in_list(name, of_the_site, ' '))
            VEC_PUSH(arena, &names, str_copy(arena, name));
    }
    return names;
}

const char *slurm_complaint(Arena *arena, Str lines)
{
    enum { MOST_ERRORS = 3, LONGEST = 200 };
    Strings errors = {0};
    Str last = STR("");
    for (Str line; str_split(&lines, '\n', &line);) {
        line = str_slice(str_trim(line), 0, LONGEST);
        size_t mark = str_find(line, STR(": error: "));
        if (mark != STR_NOT_FOUND && errors.count < MOST_ERRORS)
            strings_add_new(arena, &errors,
                            str_copy(arena, str_skip(line, mark + strlen(": error: "))));
        /* A bad option is named on the line before this advice. */
        last = line.len > 0 && !str_starts_with(line, "Try \"") ? line : last;
    }
    return errors.count > 0 ? strings_join(arena, errors, "; ") : str_copy(arena, last);
}

bool slurm_ask(Arena *arena, Strings command, Str input, Str *output, Error *error)
{
    enum { TIME_LIMIT_MS = 120000 };
    const char *name = command.items[0];
    const char *path;
    ProcessSpec spec = {command, slurm_stale_variables(arena), TIME_LIMIT_MS, input};
    ProcessResult result;
    /* People set these to shape their own listings. */
    strings_add_words(arena, &spec.environment,
                      "SQUEUE_PARTITION SQUEUE_ACCOUNT SQUEUE_NAMES SQUEUE_QOS SQUEUE_USERS "
                      "SQUEUE_FORMAT2 SINFO_PARTITION SCANCEL_INTERACTIVE SBATCH_WAIT");
    if (!slurm_find_program(arena, name, &path, error) ||
        !process_run(arena, &spec, &result, error))
        return false;
    *output = result.output;
    if (process_succeeded(&result))
        return true;
    const char *complaint = slurm_complaint(arena, result.errors);
    if (!*complaint)
        return error_set(error, "%s %s", name, process_describe_end(arena, &spec, &result));
    return error_set(error, "%s: %s", name, complaint);
}
