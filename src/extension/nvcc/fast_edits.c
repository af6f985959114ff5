#include "extension/nvcc/fast_edits.h"

#include "extension/compile/keys.h"
#include "extension/compile/later.h"
#include "extension/nvcc/device.h"
#include "extension/syntax/slice.h"
#include "os/env.h"
#include "os/file_change.h"
#include "os/path.h"

/* What a source's note says. */
#define EARNED "earned"
#define REFUSED "refused"
#define WAS_WRONG "was wrong, and the user has yet to hear"

enum { SLOW_MILLISECONDS = 15000 };

static bool could_apply(const CompileUnit *unit)
{
    return unit_is_cuda(unit) && unit->plan->may_be_edited && !unit->must_be_plain;
}

static bool are_asked_for(const CompileUnit *unit)
{
    return could_apply(unit) && env_is_on(FAST_EDITS_VARIABLE);
}

/* It lasts through edits, but not through a change of flags or tools. */
static CacheKey standing_key(const CompileUnit *unit)
{
    const ExtensionPlan *plan = unit->plan;
    CacheKey key = {plan->builder->arena};
    key_add_compilation(&key, unit, unit->flags);
    /* Each edit of an inline source gives it a new folder in the cache. */
    key_add(&key, "slices in",
            path_below(plan->builder->cache.folder, plan->root) ? "" : plan->root);
    key_add(&key, plan->extension.name, unit->source);
    return key;
}

static const char *standing(const CompileUnit *unit)
{
    CacheKey key = standing_key(unit);
    return cache_read_note(&unit->plan->builder->cache, &key);
}

static void set_standing(const CompileUnit *unit, const char *note)
{
    CacheKey key = standing_key(unit);
    cache_write_note(&unit->plan->builder->cache, &key, note);
}

bool fast_edits_apply(const CompileUnit *unit)
{
    return are_asked_for(unit) && !unit->must_be_whole && string_equal(standing(unit), EARNED);
}

CachedStep fast_edits_step(const CompileUnit *unit)
{
    CacheKey key = {unit->plan->builder->arena};
    key_add(&key, "sliced", key_digest(&unit->key));
    return (CachedStep){key_digest(&key), unit->object_name, unit->plan->root};
}

bool fast_edits_slice(const NvccListing *listing, const DevicePass *device)
{
    Arena *scratch = arena_child(listing->task->unit->plan->builder->arena);
    const char *sliced = string_format(scratch, "%s.sliced", device->input);
    Str text;
    Tokens tokens;
    bool is_sliced = file_read(scratch, device->input, TOKENS_TEXT_LIMIT, &text, NULL) &&
                     tokens_read(scratch, text, &tokens) &&
                     file_write_scratch(sliced, slice_for_device(scratch, &tokens), NULL) &&
                     file_move(sliced, device->input, NULL);
    arena_release(scratch);
    return is_sliced;
}

void fast_edits_report(const CompileUnit *unit)
{
    const char *note = could_apply(unit) ? standing(unit) : NULL;
    if (string_equal(note, WAS_WRONG)) {
        Arena *arena = unit->plan->builder->arena;
        VEC_PUSH(arena, &unit->plan->result->warnings,
                 string_format(arena,
                               "an earlier build of %s under " FAST_EDITS_VARIABLE " had other "
                               "device code than a full build, so do not trust its results; it was "
                               "discarded, and this file is compiled in full from now on",
                               unit->source));
        set_standing(unit, REFUSED);
    }
    if (are_asked_for(unit) && !string_equal(note, EARNED))
        unit_explain(unit, note ? "not sliced, since its slice does not give the same device code"
                                : "not sliced until its slice has given the same device code");
}

void fast_edits_suggest(const CompileUnit *unit, uint64_t milliseconds)
{
    Cache *cache = &unit->plan->builder->cache;
    CacheKey key = {cache->arena};
    key_add(&key, "suggested", FAST_EDITS_VARIABLE);
    if (milliseconds < SLOW_MILLISECONDS || !could_apply(unit) || env_get(FAST_EDITS_VARIABLE) ||
        cache_read_note(cache, &key))
        return;
    cache_write_note(cache, &key, "");
    VEC_PUSH(cache->arena, &unit->plan->result->hints,
             "with " FAST_EDITS_VARIABLE
             "=1, an edit of a kernel compiles only the headers that it "
             "uses, and is checked against a full build in the background");
}

static CacheKey checked_key(const CompileUnit *unit)
{
    CacheKey key = standing_key(unit);
    key_add(&key, "checked", unit->object.digest);
    return key;
}

bool fast_edits_need_check(const CompileUnit *unit)
{
    if (!are_asked_for(unit) || !unit->object.digest)
        return false;
    const char *note = standing(unit);
    CacheKey key = checked_key(unit);
    return !note || (string_equal(note, EARNED) && (unit->is_sliced || unit->must_be_whole) &&
                     !cache_read_note(&unit->plan->builder->cache, &key));
}

typedef enum { SAME, DIFFERENT, NO_ANSWER } Comparison;

/* Sets the digest of the PTX and the stubs, which is NULL if the compiler refuses its input. */
static bool compile_for_digest(const NvccListing *listing, const DevicePass *device, bool is_done,
                               const char **digest)
{
    Builder *builder = listing->task->unit->plan->builder;
    Arena *arena = builder->arena;
    Jobs jobs = {0};
    const Job *job = is_done ? NULL : nvcc_add_job(listing, &jobs, device->name, device->compile);
    if (!jobs_run(builder, jobs, NULL) || (job && job->ran_out_of_memory))
        return false;
    const char *ptx = digest_of_file(arena, device->outputs.items[OUTPUT_PTX]);
    const char *stubs = nvcc_stubs_digest(arena, device->outputs.items[OUTPUT_STUBS]);
    bool is_made = ptx && stubs && (!job || job->state == JOB_DONE);
    *digest = is_made ? string_format(arena, "%s %s", ptx, stubs) : NULL;
    return true;
}

static Comparison compare_pass(const NvccListing *listing, const DevicePass *device)
{
    DeviceKeys keys;
    if (!nvcc_device_keys(listing, device, &keys, NULL))
        return NO_ANSWER;
    const char *whole;
    const char *sliced;
    if (!compile_for_digest(listing, device, nvcc_device_fetch(listing, device, keys.exact),
                            &whole))
        return NO_ANSWER;
    if (!fast_edits_slice(listing, device))
        return DIFFERENT;
    if (!compile_for_digest(listing, device, false, &sliced))
        return NO_ANSWER;
    return whole && string_equal(whole, sliced) ? SAME : DIFFERENT;
}

/* A later edit has a check of its own, and an undone one is checked when it is loaded again. */
static bool is_current(const CompileUnit *unit)
{
    Cache *cache = &unit->plan->builder->cache;
    cache->digests = (Map){0};
    cache->stamps = (Map){0};
    CachedStep step = unit->is_sliced ? fast_edits_step(unit) : unit_step(unit);
    const char *why;
    return string_equal(input_digest(cache, path_join(cache->arena, step.root, unit->source)),
                        unit->source_digest) &&
           string_equal(record_find(cache, &step, &why), unit->object.digest);
}

void fast_edits_check(CompileUnit *unit)
{
    Builder *builder = unit->plan->builder;
    CompileTask *task;
    NvccListing listing;
    Jobs jobs = {0};
    if (!later_take_turn(unit, "slices") || !fast_edits_need_check(unit) || !is_current(unit) ||
        !task_start(unit, &task, NULL) || !nvcc_listing_read(task, &listing))
        return;
    VEC_EACH (command, listing.preprocess)
        nvcc_add_job(&listing, &jobs, "preprocessor", *command);
    if (!jobs_run(builder, jobs, NULL) || !VEC_ALL(job, jobs, (*job)->state == JOB_DONE) ||
        !is_current(unit))
        return;
    Comparison found = SAME;
    for (size_t i = 0; found == SAME && i < listing.devices.count; i++)
        found = compare_pass(&listing, &listing.devices.items[i]);
    CacheKey key = checked_key(unit);
    if (found == SAME) {
        set_standing(unit, EARNED);
        cache_write_note(&builder->cache, &key, "");
    } else if (found == DIFFERENT) {
        set_standing(unit, unit->is_sliced ? WAS_WRONG : REFUSED);
        tree_remove(cache_entry(&builder->cache, "records", fast_edits_step(unit).key));
    }
}
