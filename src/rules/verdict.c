#include "rules/verdict.h"

#include "catalog/package_traits.h"
#include "gpu/toolkits.h"
#include "installed/trial.h"
#include "rules/coverage.h"

static MachineNeeds needs_of(const Sheet *sheet, const Machine *machine)
{
    MachineNeeds needs = {.archs_known = sheet->code.count > 0, .code = sheet->code};
    if (sheet->flavor.backend == BACKEND_CPU || sheet->flavor.backend == BACKEND_MPS)
        needs.archs_known = true;
    if (sheet->flavor.backend != BACKEND_CUDA)
        return needs;

    Dotted driver =
        gpu_with_fit(sheet, machine, FIT_PTX)
            ? cuda_driver_for_ptx(cuda_of_ptx(sheet, machine), machine_driver_os(machine))
            : sheet_driver_floor(sheet, machine_driver_os(machine));
    needs.driver = dotted_truncate(driver, 1);
    return needs;
}

static bool has_gpu_of_unknown_fit(const Sheet *sheet, const Machine *machine)
{
    VEC_EACH (gpu, machine->gpus) {
        Vendor vendor = gpu->arch.vendor;
        if ((vendor == VENDOR_UNKNOWN || vendor == flavor_vendor(sheet->flavor)) &&
            !sheet_coverage(sheet, gpu->arch).known)
            return true;
    }
    return false;
}

/* False where its bytes show that it only calls others' kernels, or where torch speaks for it. */
static bool has_own_code(const Package *package)
{
    const Sheet *sheet = &package->sheet;
    bool was_read = sheet->wheel || (package->artifact == ARTIFACT_INSTALLED &&
                                     !string_equal(package->name, "torch"));
    return !is_cuda_library(package->name) && !sheet->is_derived &&
           (sheet->code.count || !was_read);
}

static Outcome outcome_of(Arena *arena, const Package *package, const Machine *machine)
{
    const Sheet *sheet = &package->sheet;
    Outcome outcome = {VERDICT_GPU, NULL, needs_of(sheet, machine)};
    if (machine_has_no_gpu(machine) || sheet->flavor.backend == BACKEND_CPU)
        outcome.verdict = VERDICT_CPU;
    else if (package_has_trait(package->name, TRAIT_COMPILES_KERNELS) && !sheet->code.count)
        return outcome;
    else if (sheet->flavor.backend == BACKEND_UNKNOWN)
        outcome.doubt = string_format(arena, "nothing shows what %s is built for",
                                      package_title(arena, package));
    else if (!machine->gpus_known && machine->no_gpu_reason)
        outcome.doubt = machine->no_gpu_reason;
    else if (has_own_code(package) && has_gpu_of_unknown_fit(sheet, machine))
        outcome.doubt =
            sheet->code.count
                ? "a GPU's architecture is not known"
                : string_format(arena, "the tables do not say which GPUs %s has code for",
                                package_build_title(arena, package));
    if (outcome.doubt)
        outcome.verdict = VERDICT_UNKNOWN;
    return outcome;
}

static bool is_about(const Finding *finding, const Package *package)
{
    return string_equal(finding->package, package->name) ||
           strings_contain(finding->breaks, package->name);
}

static Verdict with_findings(Verdict verdict, Findings findings, const Package *package)
{
    VEC_EACH (finding, findings) {
        if (!package || is_about(*finding, package))
            verdict = LARGER(verdict, finding_verdict(*finding));
    }
    return verdict;
}

static const char *unjudged_doubt(Arena *arena, const Facts *facts, Strings trusted)
{
    Strings titles = {0};
    const Package *first = NULL;
    VEC_EACH (package, facts->stack->unjudged) {
        if (strings_contain(trusted, (*package)->name))
            continue;
        first = first ? first : *package;
        VEC_PUSH(arena, &titles, package_title(arena, *package));
    }
    if (!first || machine_has_no_gpu(facts->machine))
        return NULL;
    return string_format(
        arena, "%s may hold GPU code that torchready has not read; %s`--trust %s`",
        strings_prose(arena, titles, "and"),
        facts->machine->os == OS_MACOS ? "to go on without knowing, pass "
        : first->conda_name
            ? "settle it by checking the installed environment, or with "
            : "settle it with `--online`, by checking the installed environment, or with ",
        first->name);
}

/* The first finding in doubt speaks for an unknown verdict that nothing else explains. */
static const char *doubt_of_findings(Arena *arena, Findings findings)
{
    VEC_EACH (finding, findings) {
        if (finding_verdict(*finding) == VERDICT_UNKNOWN)
            return string_format(arena, "it depends on what %s found: %s", (*finding)->rule->name,
                                 (*finding)->message);
    }
    return NULL;
}

Outcome facts_outcome(Arena *arena, const Facts *facts, Findings findings, Strings trusted)
{
    const Stack *stack = facts->product ? facts->product : facts->stack;
    bool launched = stack->trial && trial_launched(stack->trial);
    Outcome outcome = {.needs.archs_known = true};
    VEC_EACH (package, stack->gpu_packages) {
        Outcome own = outcome_of(arena, *package, facts->machine);
        if (*package == stack_gpu_package(stack)) {
            outcome.needs = own.needs;
            own.verdict = launched ? VERDICT_GPU : own.verdict;
        }
        if (own.verdict > outcome.verdict) {
            outcome.verdict = own.verdict;
            outcome.doubt = own.doubt;
        }
        VEC_PUSH(
            arena, &outcome.packages,
            (PackageOutcome){*package, with_findings(own.verdict, findings, *package), own.needs});
    }
    if (stack->doubt && (outcome.verdict == VERDICT_NONE || outcome.verdict == VERDICT_UNKNOWN)) {
        outcome.verdict = VERDICT_UNKNOWN;
        outcome.doubt = stack->doubt;
        outcome.needs = (MachineNeeds){.driver = outcome.needs.driver};
    }
    const char *unjudged = unjudged_doubt(arena, facts, trusted);
    /* A stack that is sure to miss the GPU stays so, whatever else it holds. */
    if (unjudged && outcome.verdict != VERDICT_CPU &&
        !VEC_ANY(finding, findings,
                 finding_verdict(*finding) == VERDICT_CPU && (*finding)->breaks.count) &&
        (outcome.verdict != VERDICT_UNKNOWN || !stack->frameworks.count)) {
        outcome.verdict = VERDICT_UNKNOWN;
        outcome.doubt = unjudged;
    }
    if (outcome.verdict == VERDICT_NONE && stack->unjudged.count)
        outcome.verdict = machine_has_no_gpu(facts->machine) ? VERDICT_CPU : VERDICT_GPU;
    if (stack->online_failure || stack->unfollowed) {
        outcome.verdict = VERDICT_UNKNOWN;
        outcome.doubt = stack->online_failure ? stack->online_failure : stack->unfollowed;
    }
    outcome.verdict = with_findings(outcome.verdict, findings, NULL);
    if (outcome.verdict != VERDICT_UNKNOWN)
        outcome.doubt = NULL;
    else if ((outcome.doubt_is_finding = !outcome.doubt))
        outcome.doubt = doubt_of_findings(arena, findings);
    return outcome;
}
