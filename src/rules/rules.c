#include "rules/rules.h"

#include "base/suggest.h"
#include "catalog/package_traits.h"

// clang-format off
const Rule *const all_rules[] = {
    &rule_unsupported_parameter,
    &rule_missing_dependency,
    &rule_dependency_version,
    &rule_unsupported_arch,
    &rule_missing_patch,
    &rule_missing_checksum,
    &rule_stale_lock,
    &rule_ineffective_source,
    &rule_unsupported_platform,
    &rule_image_driver,
    &rule_image_lacks_nvcc,
    &rule_image_arch_list,
    &rule_torch_replaced,
    &rule_no_wheel,
    &rule_wrong_platform,
    &rule_shadowed_package,
    &rule_missing_files,
    &rule_cpu_only_torch,
    &rule_cpu_only_framework,
    &rule_wrong_gpu_vendor,
    &rule_driver_too_old,
    &rule_no_kernel,
    &rule_ptx_too_new,
    &rule_ptx_jit,
    &rule_source_mismatch,
    &rule_companion_mismatch,
    &rule_no_library_for_cuda,
    &rule_corrupt_binary,
    &rule_missing_library,
    &rule_shadowed_library,
    &rule_symbol_version,
    &rule_executable_stack,
    &rule_cxx11_abi_mismatch,
    &rule_undefined_symbol,
    &rule_numpy_abi,
    &rule_cudnn_mismatch,
    &rule_known_break,
    &rule_needs_nvcc,
    &rule_run_failed,
    &rule_marker_gap,
    &rule_index_not_explicit,
    &rule_torch_version_split,
    &rule_mixed_cuda,
    &rule_file_conflict,
    &rule_duplicate_openmp,
    &rule_environment_drift,
    &rule_requirement_conflict,
    &rule_jit_prerequisite,
    &rule_build_isolation,
    &rule_newer_than_tables,
    &rule_unused_cuda,
    &rule_unpublished_source,
    &rule_pasted_error,
    NULL,
};
// clang-format on

bool rule_find(Arena *arena, const char *name, const Rule **rule, Error *error)
{
    Strings names = {0};
    for (const Rule *const *candidate = all_rules; *candidate; candidate++) {
        if (string_equal((*candidate)->name, name)) {
            *rule = *candidate;
            return true;
        }
        VEC_PUSH(arena, &names, (*candidate)->name);
    }
    const char *suggestion = suggest_names(arena, str_from(name), names);
    return error_set(error, "there is no rule `%s`%s", name,
                     *suggestion ? suggestion : "; `torchready explain` lists them");
}

/* What is said of a package that has yet to be chosen rests on how it was predicted. */
static void add_prediction(Judgement *judgement, Finding *finding)
{
    const Prediction *own = finding->subject ? finding->subject->prediction : NULL;
    const Prediction *other = finding->against ? finding->against->prediction : NULL;
    if (own && own->reason)
        add_cause(judgement, finding, "%s", own->reason);
    const char *estimate = finding->subject ? finding->subject->sheet.estimate : NULL;
    if (estimate && finding->remedy != REMEDY_MATCH_TORCH) {
        add_cause(judgement, finding, "%s", estimate);
        finding->is_doubtful = true;
    }
    finding->is_doubtful |= (own && own->is_doubtful) || (other && other->is_doubtful);
}

static void run_rule(Judgement *judgement, const Facts *facts)
{
    const Rule *rule = judgement->rule;
    void (*check)(Judgement *) = !facts->stack   ? rule->check_project
                                 : facts->recipe ? rule->check_recipe
                                                 : rule->check_stack;
    if (facts->product && rule->checks_product) {
        judgement->stack = facts->product;
        check = rule->check_stack;
    }
    if (check)
        check(judgement);
}

/* The package goes on without its libraries, and the kernels of each are for a few GPUs only. */
static void spare_optional_code(Finding *finding)
{
    if (!finding->package || !package_has_trait(finding->package, TRAIT_OPTIONAL_CODE))
        return;
    if (finding->rule == &rule_no_kernel)
        finding->harm = HARM_NONE;
    else if (finding->rule->checks_product || finding->rule == &rule_driver_too_old ||
             finding->symptom == SYMPTOM_LINK)
        finding->harm = LARGER(finding->harm, HARM_MINOR);
}

Findings judge(Arena *arena, const Facts *facts, const Rule *const *rules)
{
    Findings findings = {0};
    for (const Rule *const *rule = rules; *rule; rule++) {
        Judgement judgement = {arena,          *rule,         facts->manager,
                               facts->project, facts->stack,  facts->machine,
                               facts->peers,   facts->source, facts->recipe};
        run_rule(&judgement, facts);
        VEC_EACH (finding, judgement.findings) {
            add_prediction(&judgement, *finding);
            spare_optional_code(*finding);
            VEC_PUSH(arena, &findings, *finding);
        }
    }
    return findings;
}
