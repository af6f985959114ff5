#include "extension/compile/task.h"

#include "extension/compile/keys.h"
#include "extension/plan/flags.h"
#include "formats/shell_words.h"
#include "os/env.h"
#include "os/file_change.h"
#include "os/path.h"
#include "os/temporary.h"

/* nvcc splits values at commas, and pastes them into shell commands with little care. */
static bool nvcc_misreads(const char *path)
{
    return strpbrk(path, "$'\"`,\\") != NULL;
}

static bool make_alias(CompileTask *task, const char **path, Error *error)
{
    const ExtensionPlan *plan = task->unit->plan;
    Arena *arena = plan->builder->arena;
    const char *folder =
        task->aliases.count > 0 ? path_parent(arena, task->aliases.items->link) : NULL;
    if (!folder && !temporary_folder_for_code(arena, &folder, error))
        return false;
    PathAlias alias = {string_format(arena, "%s/%zu", folder, task->aliases.count), *path};
    VEC_PUSH(arena, &task->aliases, alias);
    *path = alias.link;
    return link_create(path_join(arena, plan->root, alias.path), alias.link, error);
}

static bool make_harmless(CompileTask *task, const char **path, Error *error)
{
    return !nvcc_misreads(*path) || make_alias(task, path, error);
}

static bool make_flags_harmless(CompileTask *task, Strings *flags, Error *error)
{
    Arena *arena = task->unit->plan->builder->arena;
    Strings changed = {0};
    bool is_path = false;
    VEC_EACH (flag, *flags) {
        const char *path = *flag;
        bool takes_path = !is_path && flag_takes_path(*flag, &path);
        int option_length = takes_path ? (int)(path - *flag) : 0;
        path = *flag + option_length;
        if ((is_path || takes_path) && !make_harmless(task, &path, error))
            return false;
        is_path = takes_path && *path == '\0';
        VEC_PUSH(arena, &changed, string_format(arena, "%.*s%s", option_length, *flag, path));
    }
    *flags = changed;
    return true;
}

/* A link of another name would move the start of the source's quoted includes. So nvcc gets a file
 * that includes it. */
static bool wrap_source(const CompileTask *task, CompileUnit *unit, Error *error)
{
    Arena *arena = unit->plan->builder->arena;
    bool has_quote = strchr(unit->source, '"') != NULL;
    const char *text = string_format(arena, "#include %c%s%c\n", has_quote ? '<' : '"',
                                     unit->source, has_quote ? '>' : '"');
    unit->source = string_format(arena, "%s/source%s", task->folder, strrchr(unit->source, '.'));
    return file_write_scratch(unit->source, str_from(text), error);
}

static bool make_unit_harmless(CompileTask *task, CompileUnit *unit, Error *error)
{
    Arena *arena = unit->plan->builder->arena;
    if (!make_harmless(task, &task->folder, error) ||
        !make_flags_harmless(task, &unit->flags, error))
        return false;
    if (!nvcc_misreads(unit->source))
        return true;
    const char *folder = path_parent(arena, unit->source);
    const char *name = path_name(unit->source);
    if (!make_alias(task, &folder, error))
        return false;
    unit->source = path_join(arena, folder, name);
    return !nvcc_misreads(name) || wrap_source(task, unit, error);
}

static const char *lasting_object(const CompileUnit *unit)
{
    const ExtensionPlan *plan = unit->plan;
    Arena *arena = plan->builder->arena;
    const char *source = path_normalize(arena, path_join(arena, "/", unit->source));
    return string_format(arena, "%s/build/torchready/objects/%s%s.o", plan->root,
                         plan->extension.name, source);
}

bool task_start(CompileUnit *unit, CompileTask **task, Error *error)
{
    Builder *builder = unit->plan->builder;
    CompileTask *started = ARENA_NEW(builder->arena, CompileTask);
    started->unit = unit;
    CompileUnit shown = *unit;
    if (!folder_create_scratch(builder->arena, builder->cache.work, &started->folder, error) ||
        (unit->language == LANGUAGE_GPU && !make_unit_harmless(started, &shown, error)))
        return false;
    started->object = path_join(builder->arena, started->folder, "unit.o");
    if (unit_uses_side_files(unit)) {
        unit->must_be_plain = true;
        started->lasting_object = lasting_object(unit);
        if (!folder_create(builder->arena, path_parent(builder->arena, started->lasting_object),
                           error))
            return false;
    }
    started->command =
        unit_command(&shown, started->lasting_object ? started->lasting_object : started->object);
    *task = started;
    return true;
}

uint64_t unit_threads(const CompileUnit *unit)
{
    const char **separate = words_value_of(unit->flags, "--threads");
    separate = separate ? separate : words_value_of(unit->flags, "-t");
    Str joined = str_from(words_find_prefixed(unit->flags, "--threads= -t="));
    Str text = separate ? str_from(*separate) : str_skip(joined, str_find_char(joined, '=') + 1);
    uint64_t threads;
    if (!str_to_number(text, &threads))
        return 1;
    uint64_t archs = LARGER(unit->plan->archs.count, 1);
    return threads == 0 || (threads > archs && unit->plan->archs.count > 0) ? archs : threads;
}

/* Measured with torch's headers: 2.5 GB for gcc, and 3 to 5 GB for nvcc. */
uint64_t unit_memory(const CompileUnit *unit)
{
    if (unit->language == LANGUAGE_GPU)
        return (unit->plan->torch ? 4 * GIB : GIB) * unit_threads(unit);
    return unit->plan->torch && unit->language == LANGUAGE_CXX ? 5 * GIB / 2 : GIB / 2;
}

Job *task_add_job(CompileTask *task, Jobs *jobs, const char *title, Strings command)
{
    const ExtensionPlan *plan = task->unit->plan;
    Arena *arena = plan->builder->arena;
    Job *job =
        job_add(arena, jobs,
                (Job){title, command, .folder = plan->root, .memory = unit_memory(task->unit)});
    /* What a killed compiler leaves behind then goes with the scratch folder. */
    VEC_PUSH(arena, &job->environment, string_format(arena, "TMPDIR=%s", task->folder));
    /* A compiler's heap is gigabytes, which are faster to fault in and to walk as huge pages. */
    if (plan->builder->takes_shortcuts && !env_get("GLIBC_TUNABLES"))
        VEC_PUSH(arena, &job->environment, "GLIBC_TUNABLES=glibc.malloc.hugetlb=1");
    VEC_PUSH(arena, &task->jobs, job);
    return job;
}

Strings task_with_depfile(CompileTask *task, Strings command)
{
    Arena *arena = task->unit->plan->builder->arena;
    const char *depfile = string_format(arena, "%s/%zu.d", task->folder, task->depfiles.count);
    VEC_PUSH(arena, &task->depfiles, depfile);
    Strings extended = {0};
    VEC_EACH (word, command) {
        /* It would leave the system's headers out. */
        if (!string_equal(*word, "-MMD"))
            VEC_PUSH(arena, &extended, *word);
    }
    strings_add_words(arena, &extended, "-MD -MT object -MF");
    VEC_PUSH(arena, &extended, depfile);
    return extended;
}

bool task_read_inputs(Arena *arena, const CompileTask *task, Strings *paths)
{
    const Builder *builder = task->unit->plan->builder;
    Strings reported = {0};
    VEC_EACH (depfile, task->depfiles) {
        Str text;
        size_t count_before = reported.count;
        if (file_read(arena, *depfile, TEXT_FILE_LIMIT, &text, NULL))
            depfile_parse(arena, text, &reported);
        if (reported.count == count_before)
            return false;
    }
    *paths = (Strings){0};
    VEC_EACH (path, reported) {
        VEC_EACH (alias, task->aliases) {
            const char *below = path_below(alias->link, *path);
            *path = below ? path_join(arena, alias->path, below) : *path;
        }
        bool is_preamble =
            (task->precompiled_folder && path_below(task->precompiled_folder, *path)) ||
            string_equal(task->precompiled_file, *path);
        if (!is_preamble && !path_below(builder->cache.work, *path))
            VEC_PUSH(arena, paths, *path);
    }
    strings_add_all(arena, paths, task->precompiled_inputs);
    return true;
}
