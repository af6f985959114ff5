/* Really importing an environment's GPU packages and the frameworks' users, and running one small
 * operation in each framework. Each package has a child process of its own. */
#pragma once

#include "installed/packages/environment.h"
#include "machine/machine.h"
#include "model/stack.h"
#include "python/traceback.h"

#define TRIAL_TIME_LIMIT_MS 120000

typedef enum {
    STEP_NOT_TRIED,
    STEP_PASSED,
    STEP_FAILED,
    STEP_TIMED_OUT,
} StepOutcome;

typedef struct {
    const Package *package;
    const char *module; /* To import; NULL for an operation. */
    const Gpu *gpu;     /* To launch on; NULL for an import, or for the CPU. */
    StepOutcome outcome;
    const char *complaint;  /* One line, if it failed or timed out. */
    const Failure *failure; /* What its traceback means; NULL if that is not known. */
} TrialStep;

/* The frameworks come first. */
struct TrialRun {
    VEC(TrialStep) steps;
};

/* `gpus` are this machine's visible ones; one of each architecture is tried. False only if the
 * environment's Python could not be started. */
bool trial_run(Arena *arena, const Environment *environment, const Stack *stack, Gpus gpus,
               uint64_t time_limit_ms, TrialRun *trial, Error *error);

/* Whether a step of the package came to an end. `trial` may be NULL. */
bool trial_tried(const TrialRun *trial, const Package *package);

/* Whether a kernel was launched and gave the right result. */
bool trial_launched(const TrialRun *trial);

/* "`import torch`", or "a kernel on the Tesla T4". */
const char *trial_step_title(Arena *arena, const TrialStep *step);
