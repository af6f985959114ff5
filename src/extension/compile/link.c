#include "extension/compile/link.h"

#include "extension/cache/record.h"
#include "extension/compile/jobs.h"
#include "extension/compile/keys.h"
#include "extension/compile/link_inputs.h"
#include "extension/compile/verify.h"
#include "gpu/arch_flags.h"
#include "os/file_change.h"
#include "os/path.h"

typedef struct {
    ExtensionPlan *plan;
    const char *key;
    const char *output;
    Text *failure;
    const char *input_list; /* NULL if the linker cannot write one. */
} Link;

static Strings device_link_command(const ExtensionPlan *plan, Strings objects, const char *output)
{
    Arena *arena = plan->builder->arena;
    Strings command = {0};
    STRINGS_ADD(arena, &command, plan->gpu->compiler, "-ccbin", plan->gpu_host->program,
                "-Xcompiler=-fPIC", "-dlink", "-o", output);
    strings_add_all(arena, &command, arch_list_flags(arena, plan->archs));
    strings_add_all(arena, &command, objects);
    VEC_EACH (flag, plan->extension.dlink_flags) {
        if (!string_equal(*flag, "-dlink"))
            VEC_PUSH(arena, &command, *flag);
    }
    return command;
}

LinkCommands link_commands(const ExtensionPlan *plan, Strings objects, const char *output)
{
    Arena *arena = plan->builder->arena;
    LinkCommands commands = {0};
    Strings command = {0};
    strings_add_all(arena, &command, plan->linker->command);
    strings_add_all(arena, &command, objects);
    if (plan->extension.dlink_flags.count > 0 && plan->gpu_host &&
        plan->gpu->backend == BACKEND_CUDA) {
        const char *linked = path_join(arena, path_parent(arena, output), "device-link.o");
        VEC_PUSH(arena, &commands, device_link_command(plan, objects, linked));
        VEC_PUSH(arena, &command, linked);
    }
    strings_add_all(arena, &command, plan->link_flags);
    STRINGS_ADD(arena, &command, "-o", output);
    VEC_PUSH(arena, &commands, command);
    return commands;
}

bool link_find(ExtensionPlan *plan)
{
    CacheKey key = link_key(plan);
    const char *why;
    CachedStep step = {key_digest(&key), plan->file_name, plan_link_folder(plan)};
    plan->product = record_find_product(&plan->builder->cache, &step, &why);
    return plan->product.path != NULL;
}

static bool keep_product(void *context, Error *error)
{
    const Link *link = context;
    ExtensionPlan *plan = link->plan;
    Cache *cache = &plan->builder->cache;
    if (!verify_product(plan, link->output, link->failure))
        return true;
    plan->result->status = BUILD_BUILT;
    if (!cache_store_file(cache, link->output, plan->file_name, &plan->product, error))
        return false;
    /* An archive or a script that the linker read may have changed meanwhile. */
    cache->digests = (Map){0};
    CacheKey key = link_key(plan);
    CachedStep step = {link->key, plan->file_name, plan_link_folder(plan)};
    StepInputs inputs =
        link->input_list ? link_inputs_read(plan, link->input_list) : (StepInputs){0};
    return !string_equal(key_digest(&key), link->key) ||
           record_write(cache, &step, &inputs, plan->product.digest, error);
}

static bool add_jobs(ExtensionPlan *plan, Jobs *jobs, Text *failure, Error *error)
{
    Arena *arena = plan->builder->arena;
    const char *folder;
    if (!folder_create_scratch(arena, plan->builder->cache.work, &folder, error))
        return false;
    CacheKey key = link_key(plan);
    Link *link = ARENA_NEW(arena, Link);
    *link = (Link){plan, key_digest(&key), path_join(arena, folder, plan->file_name), failure};
    Strings objects = {0};
    VEC_EACH (unit, plan->units)
        VEC_PUSH(arena, &objects, unit->object.path);
    VEC_EACH (unit, plan->units) {
        if (unit->runtime)
            strings_add_new(arena, &objects, unit->runtime);
    }

    LinkCommands commands = link_commands(plan, objects, link->output);
    const char *list = path_join(arena, folder, "inputs.d");
    const char *list_flag = link_inputs_flag(plan, list);
    if (list_flag) {
        link->input_list = list;
        VEC_PUSH(arena, &commands.items[commands.count - 1], "-Xlinker");
        VEC_PUSH(arena, &commands.items[commands.count - 1], list_flag);
    }
    Jobs earlier = {0};
    for (size_t i = 0; i < commands.count; i++) {
        bool is_last = i + 1 == commands.count;
        const char *title = string_format(
            arena, "linking %s%s", is_last ? "" : "the device code of ", plan->extension.name);
        Job *job = job_add(arena, jobs,
                           (Job){title, commands.items[i], .folder = plan_link_folder(plan),
                                 .after = earlier, .memory = GIB,
                                 .on_success = is_last ? keep_product : NULL, .context = link});
        /* Its temporary objects are then known for the cache's own. */
        VEC_PUSH(arena, &job->environment, string_format(arena, "TMPDIR=%s", folder));
        VEC_PUSH(arena, &earlier, job);
    }
    if (plan->result->reasons.count == 0)
        VEC_PUSH(arena, &plan->result->reasons,
                 "its objects were in the cache, but not linked this way");
    return true;
}

bool link_plans(Builder *builder, ExtensionPlans plans, Text *failure, Error *error)
{
    Jobs jobs = {0};
    VEC_EACH (plan, plans) {
        if (!builder->options.force && link_find(*plan))
            (*plan)->result->status = (*plan)->result->compiled > 0 ? BUILD_BUILT : BUILD_CACHED;
        else if (!add_jobs(*plan, &jobs, failure, error))
            return false;
    }
    if (!jobs_run(builder, jobs, error))
        return false;
    VEC_EACH (job, jobs) {
        if ((*job)->state == JOB_FAILED)
            job_describe_failure(failure, *job);
    }
    return true;
}
