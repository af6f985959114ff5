/* What the kinds of step share. Their functions give false with the cause in the step's error. */
#pragma once

#include "bundle/steps/step.h"

typedef struct {
    Arena *arena;
    Bundle *bundle;
    size_t index;
    BundleMember *member; /* NULL for the whole bundle. */
    size_t cpus;          /* As in its StepOrder. */
    StepStatus status;
    bool was_stopped; /* From outside: that says nothing of the package. */
    Error *error;
} BundleStep;

/* However short the tests' limit is, an import or a sanity command gets this long. */
#define SHORTEST_CHECK_LIMIT_S 600

/* Where a command runs. */
typedef struct {
    const BundleMember *member; /* Whose variables it gets; may be NULL. */
    const char *folder;
    const char *output;  /* A file for what it writes; NULL for the log. */
    RecipeValues values; /* The packages in `installdir` are the ones that it sees. */
} CommandSetting;

/* For a command of the member's, if any, whose source is unpacked in `builddir`. */
CommandSetting step_setting(const BundleStep *step, const BundleMember *member,
                            const char *builddir, const char *installdir);

/* The same for an installed member, or for the bundle, with all of the stage in sight. */
CommandSetting step_staged_setting(const BundleStep *step, const BundleMember *member);

/* The same in an empty folder, where no source can stand in for an installed package. */
bool step_trial_setting(BundleStep *step, const BundleMember *member, CommandSetting *setting);

/* Shows that a STAGE_* has begun. */
bool step_begin(BundleStep *step, const char *stage);

void step_restart_log(const BundleStep *step);
PRINTF_LIKE(2, 3) void step_log(const BundleStep *step, const char *format, ...);

/* `what` names the command in a failure: "its test command". 0 seconds is no limit. */
bool step_run_program(BundleStep *step, const CommandSetting *setting, const char *what,
                      Strings arguments, uint64_t limit_s);
/* The text is for bash, with its templates filled in already. */
bool step_run_shell(BundleStep *step, const CommandSetting *setting, const char *what,
                    const char *text, uint64_t limit_s);
/* In the trial setting. */
bool step_run_python(BundleStep *step, const BundleMember *member, const char *what,
                     const char *program);
/* Runs each of the recipe's commands, after filling in its templates. */
bool step_run_commands(BundleStep *step, const CommandSetting *setting, const char *what,
                       Strings commands, uint64_t limit_s);

/* `values` fills in the folders of those that follow an install, and is NULL for the others. */
bool step_apply_patches(BundleStep *step, const BundleMember *member, PatchTime time,
                        const char *folder, const RecipeValues *values);
/* The member's postinstallcmds and postinstallpatches, in the setting's `installdir`. */
bool step_after_install(BundleStep *step, const BundleMember *member,
                        const CommandSetting *setting);
/* The recipe's own, in the stage. */
bool step_after_all(BundleStep *step);

bool step_survey(BundleStep *step);
bool step_build(BundleStep *step);
bool step_finish(BundleStep *step);
bool step_seal(BundleStep *step);

bool step_import(BundleStep *step, const BundleMember *member);

/* Runs `torchready check` on the stage, and fails for what it finds in the bundle's packages. */
bool step_check_stage(BundleStep *step);
