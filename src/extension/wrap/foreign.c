#include "extension/wrap/foreign.h"

#include "extension/compile/keys.h"
#include "extension/compile/task.h"
#include "extension/objects.h"
#include "extension/wrap/foreign_plan.h"
#include "os/env.h"
#include "os/file_change.h"
#include "os/path.h"

#define TALLY_NAME "tally"

/* Each compiler shares the second lock while it runs. One that must run alone holds the first while
 * it waits, so that no more start. */
enum { ENTRY_LOCK, RUNNING_LOCK };

static void add_to_tally(Arena *arena, const char *folder, const char *line)
{
    file_append(path_join(arena, folder, TALLY_NAME), str_from(string_format(arena, "%s\n", line)),
                NULL);
}

ForeignTally foreign_tally(Arena *arena, const char *folder)
{
    ForeignTally tally = {0};
    Str text = {0};
    file_read(arena, path_join(arena, folder, TALLY_NAME), TEXT_FILE_LIMIT, &text, NULL);
    for (Str line; str_split(&text, '\n', &line);) {
        tally.compiled += str_is(line, "compiled");
        tally.cached += str_is(line, "cached");
        tally.retried += str_is(line, "retried");
        if (str_take_prefix(&line, "arch "))
            strings_add_new(arena, &tally.archs, str_copy(arena, line));
    }
    strings_sort(&tally.archs);
    return tally;
}

static bool compile_in_turn(ExtensionPlan *plan, LockFile *locks, LockMode mode, Text *failure)
{
    lock_wait(locks, ENTRY_LOCK, LOCK_EXCLUSIVE);
    lock_wait(locks, RUNNING_LOCK, mode);
    lock_release(locks, ENTRY_LOCK);
    *failure = (Text){failure->arena};
    bool ran = compile_plans(plan->builder, (ExtensionPlans){&plan, 1}, failure, NULL);
    lock_release(locks, RUNNING_LOCK);
    return ran;
}

/* It names a file that never exists, so the build system always asks again, and the cache decides.
 */
static bool write_depfile(Arena *arena, const ForeignCommand *command)
{
    const char *target = command->depfile_target
                             ? command->depfile_target
                             : string_replace(arena, str_from(command->output), " ", "\\ ");
    const char *text =
        string_format(arena, "%s: torchready-decides\ntorchready-decides:\n", target);
    return !command->depfile || file_write_scratch(command->depfile, str_from(text), NULL);
}

ForeignOutcome foreign_compile(Builder *builder, Strings words, size_t program_words, Text *failure)
{
    Arena *arena = builder->arena;
    const char *folder = env_get_nonempty(FOREIGN_VARIABLE);
    ForeignCommand command;
    ExtensionPlan *plan;
    if (!folder || !foreign_command_read(arena, words, program_words, &command) ||
        !foreign_plan_make(builder, &command, &plan) || !cache_begin_work(&builder->cache, NULL) ||
        !unit_make_key(plan->units.items, NULL))
        return FOREIGN_NOT_TAKEN;
    const CompileUnit *unit = plan->units.items;
    builder->options.jobs = (size_t)unit_threads(unit);
    LockFile *locks = lock_file_open(arena, path_join(arena, folder, "lock"));
    if (!compile_in_turn(plan, locks, LOCK_SHARED, failure))
        return FOREIGN_NOT_TAKEN;
    if (!unit->object.path && unit->ran_out_of_memory) {
        add_to_tally(arena, folder, "retried");
        builder->options.jobs = 1;
        if (!compile_in_turn(plan, locks, LOCK_EXCLUSIVE, failure))
            return FOREIGN_NOT_TAKEN;
    }
    if (!unit->object.path)
        return FOREIGN_FAILED;
    if (!file_install(arena, unit->object.path, command.output, NULL) ||
        !write_depfile(arena, &command))
        return FOREIGN_NOT_TAKEN;
    add_to_tally(arena, folder, plan->result->compiled > 0 ? "compiled" : "cached");
    VEC_EACH (arch, plan->result->compiled_archs)
        add_to_tally(arena, folder, string_format(arena, "arch %s", *arch));
    return FOREIGN_DONE;
}
