#include "extension/nvcc/steps.h"

#include "extension/nvcc/device.h"
#include "extension/nvcc/fast_edits.h"
#include "extension/nvcc/host.h"
#include "os/clock.h"

struct NvccSteps {
    NvccListing listing;
    NvccHost host;
    uint64_t started_ms;
    bool joins_cached_code;
    bool host_is_put_off;
    const Job *host_job;  /* NULL if the host's code is not compiled. */
    DeviceKeys *compiled; /* One for each pass; zeroed for those that are not to be cached. */
};

bool nvcc_steps_begin(CompileTask *task, Jobs *jobs)
{
    Arena *arena = task->unit->plan->builder->arena;
    NvccSteps *steps = ARENA_NEW(arena, NvccSteps);
    if (!nvcc_listing_read(task, &steps->listing)) {
        unit_explain(task->unit, "nvcc ran as a whole, since these flags hide its steps");
        return false;
    }
    steps->started_ms = clock_milliseconds();
    steps->compiled = ARENA_ARRAY(arena, DeviceKeys, steps->listing.devices.count);
    task->steps = steps;
    VEC_EACH (command, steps->listing.preprocess)
        nvcc_add_job(&steps->listing, jobs, "preprocessor", task_with_depfile(task, *command))
            ->memory = GIB / 2;
    return true;
}

static void add_device_jobs(const NvccListing *listing, Jobs *jobs, const DevicePass *device,
                            bool is_sliced, Jobs *added)
{
    const ExtensionPlan *plan = listing->task->unit->plan;
    Arena *arena = plan->builder->arena;
    Job *compile = nvcc_add_job(
        listing, jobs, string_format(arena, "%s%s", device->name, is_sliced ? ", sliced" : ""),
        device->compile);
    VEC_PUSH(arena, added, compile);
    VEC_EACH (command, device->assemble) {
        const char *title = string_format(arena, "machine code from %s", device->name);
        Job *assemble = nvcc_add_job(listing, jobs, title, *command);
        VEC_PUSH(arena, &assemble->after, compile);
        VEC_PUSH(arena, added, assemble);
    }
    Arch arch;
    Str number = str_from(device->name);
    if (str_take_prefix(&number, "compute_") && arch_parse(number, &arch))
        strings_add_new(arena, &plan->result->compiled_archs, arch_format(arena, arch));
}

static bool add_device_code(CompileTask *task, Jobs *jobs, Jobs *added, Error *error)
{
    CompileUnit *unit = task->unit;
    NvccSteps *steps = task->steps;
    const NvccListing *listing = &steps->listing;
    bool is_forced = unit->plan->builder->options.force;
    bool may_slice = !is_forced && fast_edits_apply(unit);
    for (size_t i = 0; i < listing->devices.count; i++) {
        const DevicePass *device = &listing->devices.items[i];
        DeviceKeys keys;
        if (!nvcc_device_keys(listing, device, &keys, error))
            return false;
        if (!is_forced && (nvcc_device_fetch(listing, device, keys.for_any_list) ||
                           nvcc_device_fetch(listing, device, keys.exact))) {
            steps->joins_cached_code = true;
            continue;
        }
        bool is_sliced = may_slice && fast_edits_slice(listing, device);
        unit->is_sliced = unit->is_sliced || is_sliced;
        steps->compiled[i] = is_sliced ? (DeviceKeys){0} : keys;
        add_device_jobs(listing, jobs, device, is_sliced, added);
    }
    if (unit->is_sliced)
        unit_explain(unit, "device code was compiled from a slice of the headers");
    return true;
}

static Job *add_host_job(NvccSteps *steps, Jobs *jobs, Jobs after)
{
    Job *job = nvcc_add_job(&steps->listing, jobs, "host code", steps->listing.host);
    job->after = after;
    steps->host_job = job;
    return job;
}

static void add_front_end(NvccSteps *steps, Jobs *jobs, Jobs *added)
{
    VEC_PUSH(steps->listing.task->unit->plan->builder->arena, added,
             nvcc_add_job(&steps->listing, jobs, "front end", steps->listing.translate));
    steps->host.is_translated = true;
}

bool nvcc_steps_continue(CompileTask *task, Jobs *jobs, Job **last, Error *error)
{
    NvccSteps *steps = task->steps;
    Jobs device_jobs = {0};
    if (!add_device_code(task, jobs, &device_jobs, error))
        return false;
    steps->host = nvcc_host_read(&steps->listing);
    Jobs before_host = {0};
    if (!steps->host.is_known)
        add_front_end(steps, jobs, &before_host);
    Job *bundle = nvcc_add_job(&steps->listing, jobs, "fat binary", steps->listing.bundle);
    bundle->after = device_jobs;
    VEC_PUSH(task->unit->plan->builder->arena, &before_host, bundle);
    steps->host_is_put_off = steps->joins_cached_code || steps->host.is_known ||
                             (task->unit->was_edited && steps->host.source_digest);
    *last = steps->host_is_put_off ? NULL : add_host_job(steps, jobs, before_host);
    return true;
}

bool nvcc_steps_finish(CompileTask *task, Jobs *jobs, Job **last, Error *error)
{
    NvccSteps *steps = task->steps;
    *last = NULL;
    if (!steps->host_is_put_off)
        return true;
    if (steps->joins_cached_code && !nvcc_device_join(&steps->listing, error))
        return false;
    Strings reuse = nvcc_host_reuse(&steps->listing, &steps->host);
    if (reuse.count > 0) {
        unit_explain(task->unit, "host code is unchanged, so only the device code was replaced");
        if (!steps->host.is_translated)
            fast_edits_suggest(task->unit, clock_milliseconds() - steps->started_ms);
        *last = nvcc_add_job(&steps->listing, jobs, "host code is unchanged", reuse);
        return true;
    }
    if (task->unit->was_edited && steps->host.source_digest)
        unit_explain(task->unit,
                     steps->host.is_known
                         ? "host code was compiled, since the kernels that it launches changed"
                         : "host code was compiled, since the edit reaches outside the "
                           "bodies of kernels and device functions");
    Jobs before_host = {0};
    if (!steps->host.is_translated)
        add_front_end(steps, jobs, &before_host);
    *last = add_host_job(steps, jobs, before_host);
    return true;
}

bool nvcc_steps_retreat(CompileTask *task, const Job *failed)
{
    CompileUnit *unit = task->unit;
    const NvccSteps *steps = task->steps;
    bool reads_table =
        failed == steps->host_job || failed->command.items == steps->listing.translate.items;
    if (unit->is_sliced) {
        unit->is_sliced = false;
        unit->must_be_whole = true;
    } else if (steps->host.line_table && reads_table) {
        unit->must_keep_lines = true;
    } else {
        return false;
    }
    return true;
}

bool nvcc_steps_keep(CompileTask *task, Error *error)
{
    const NvccSteps *steps = task->steps;
    if (task->unit->must_keep_lines)
        nvcc_host_refuse_table(task->unit);
    /* This reads the stubs, which are then moved into the cache. */
    if (!nvcc_host_keep(&steps->listing, &steps->host, error))
        return false;
    for (size_t i = 0; i < steps->listing.devices.count; i++) {
        if (steps->compiled[i].exact &&
            !nvcc_device_keep(&steps->listing, &steps->listing.devices.items[i], steps->compiled[i],
                              error))
            return false;
    }
    return true;
}
