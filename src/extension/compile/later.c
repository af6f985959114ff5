#include "extension/compile/later.h"

#include "extension/cache/cache_prune.h"
#include "extension/compile/task.h"
#include "os/background.h"
#include "os/process.h"
#include "os/resources.h"

typedef struct {
    Builder *builder;
    CompileUnits units;
    void (*work)(CompileUnit *unit);
} Later;

static bool run(void *context)
{
    const Later *later = context;
    Builder *builder = later->builder;
    Map used = builder->cache.used;
    uint64_t limit;
    if (!cache_limit(&limit, NULL) || !cache_open(builder->arena, &builder->cache, NULL))
        return false;
    /* Whoever cleans the cache from now on waits for this. */
    background_release_parent();
    builder->cache.used = used;
    builder->options.progress = (BuildProgress){0};
    builder->options.jobs = 1;
    builder->options.force = false;
    if (!cache_begin_work(&builder->cache, NULL))
        return false;
    VEC_EACH (unit, later->units)
        later->work(*unit);
    cache_prune(&builder->cache, limit, false);
    return true;
}

void later_start(Builder *builder, CompileUnits units, void (*work)(CompileUnit *unit))
{
    if (units.count == 0 || !background_start())
        return;
    /* What the build's own arena would tidy up is for the build to tidy. */
    Arena arena = {0};
    builder->arena = &arena;
    arena_guard(&arena, run, &(Later){builder, units, work}, NULL);
    arena_release(&arena);
    process_exit_now(0);
}

bool later_take_turn(const CompileUnit *unit, const char *kind)
{
    Builder *builder = unit->plan->builder;
    cache_lock(&builder->cache, (Strings){&kind, 1}, true);
    return resources_memory(builder->arena, "/") >= 2 * unit_memory(unit);
}
