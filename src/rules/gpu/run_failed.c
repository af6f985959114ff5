#include "installed/trial.h"
#include "rules/rules.h"

static void flag_step(Judgement *judgement, const TrialStep *step)
{
    const char *title = trial_step_title(judgement->arena, step);
    bool failed = step->outcome == STEP_FAILED;
    Finding *finding = flag_package(judgement, step->package, "%s %s: %s", title,
                                    failed ? "failed" : "did not finish", step->complaint);
    if (failed) {
        finding->symptom = SYMPTOM_RUN;
        finding->as_effect =
            string_format(judgement->arena, "%s did fail: %s", title, step->complaint);
    }
    const ErrorMessage *known = step->failure ? step->failure->known : NULL;
    if (known) {
        add_cause(judgement, finding, "%s", known->meaning);
        for (const char *const *cause = known->causes; *cause; cause++)
            add_cause(judgement, finding, "usually: %s", *cause);
        finding->explained_by = known->rules;
    }
    if (known && !string_equal(known->next, "torchready check")) {
        finding->help = string_format(judgement->arena, "run this next:\n%s", known->next);
    } else if (!failed) {
        finding->is_doubtful = true;
        finding->help = "if the file system is just slow, allow more time with --timeout";
    } else if (step->gpu) {
        finding->help = "`torchready probe --verify` tells whether the driver itself works";
    } else if (step->module) {
        finding->help = string_format(
            judgement->arena, "for the traceback, run:\npython -c \"import %s\"", step->module);
    }
}

static void check(Judgement *judgement)
{
    const TrialRun *trial = judgement->stack->trial;
    if (!trial)
        return;
    VEC_EACH (step, trial->steps) {
        if (step->outcome == STEP_FAILED || step->outcome == STEP_TIMED_OUT)
            flag_step(judgement, step);
    }
}

const Rule rule_run_failed = {
    .name = "run-failed",
    .severity = SEVERITY_ERROR,
    .verdict = VERDICT_FAILS,
    .summary = "Under --run, a package did not import, or an operation did not run",
    .details =
        "Files cannot show a Python error during an import, or a driver that will not\n"
        "start. `check --run` tries both in child processes. A failure that another rule\n"
        "predicted is added to that finding, and one that only ran out of time is a warning.",
    .bad = "$ python -c \"import torch; torch.ones(1).cuda()\"\n"
           "RuntimeError: CUDA error: system not yet initialized",
    .good = "$ sudo systemctl start nvidia-fabricmanager\n$ torchready check --run",
    .check_stack = check,
};
