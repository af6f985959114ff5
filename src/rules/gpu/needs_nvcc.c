#include "catalog/compiled_packages.h"
#include "catalog/package_traits.h"
#include "installed/installed.h"
#include "rules/coverage.h"
#include "rules/rules.h"

static void check_package(Judgement *judgement, const Package *package, const Package *torch)
{
    Arena *arena = judgement->arena;
    const CompiledPackage *row = compiled_package_find(arena, package->name, package->version);
    if (!row || row->nvcc == NVCC_NEVER)
        return;
    Dotted cuda = torch->sheet.flavor.version;
    const char *title = package_title(arena, package);
    Finding *finding = NULL;
    if (dotted_compare(dotted_truncate(cuda, 1), row->first_cuda) < 0) {
        finding = flag_package(judgement, package, "%s needs the nvcc of CUDA %s or newer", title,
                               dotted_format(arena, row->first_cuda));
        add_cause(judgement, finding, "%s is built for CUDA %s, and refuses another major's nvcc",
                  package_title(arena, torch), dotted_format(arena, cuda));
        finding->help = "take a torch for a newer CUDA, or an older release of the package";
        finding->harm = HARM_MINOR;
    } else if (judgement->stack->toolkit_is_known) {
        return; /* image-lacks-nvcc knows whether it is there. */
    } else {
        finding = flag_package(judgement, package, "%s needs the nvcc of torch's CUDA %s", title,
                               row->nvcc == NVCC_USE ? "where it runs" : "where it is installed");
        finding->help =
            "install the CUDA toolkit there, or load its module; no wheel of torch has nvcc";
        finding->harm = HARM_NONE;
    }
    add_route(judgement, finding, package);
}

static void check_installed(Judgement *judgement, const NvccUse *use, const Package *torch)
{
    Arena *arena = judgement->arena;
    const Package *package = use->package;
    const char *title = package_title(arena, package);
    Dotted cuda = torch->sheet.flavor.version;
    const PackageTrait *row = package_trait_find(arena, TRAIT_RUNS_NVCC, package->name,
                                                 package->version, judgement->machine->os);
    bool at_import = string_equal(row->value, "import");
    const char *when = at_import ? "as it is imported" : "at its first use";
    Finding *finding = NULL;
    if (!use->nvcc) {
        finding = flag_package(judgement, package, "%s runs nvcc %s, so the target needs one",
                               title, when);
        finding->harm = HARM_NONE;
    } else if (!use->exists) {
        finding =
            flag_package(judgement, package, "%s runs nvcc %s, and will find none", title, when);
        add_cause(judgement, finding, "%s does not exist, %s %s", use->nvcc,
                  use->origin ? "and is chosen by" : "and there is none on",
                  use->origin ? use->origin : "PATH or in CUDA_HOME");
        finding->harm = at_import ? HARM_USUAL : HARM_MINOR;
    } else if (dotted_compare(dotted_truncate(use->release, 1), cuda) != 0) {
        finding = flag_package(judgement, package,
                               "%s will find the nvcc of CUDA %s, and %s needs one of CUDA %u",
                               title, dotted_format(arena, use->release),
                               package_build_title(arena, torch), cuda.part[0]);
        add_cause(judgement, finding, "it would run %s, and refuse to compile", use->nvcc);
        finding->harm = HARM_MINOR;
    } else {
        return;
    }
    finding->remedy = REMEDY_SETTING;
    finding->help = string_format(
        arena,
        "install CUDA %s's toolkit or load its module, and set CUDA_HOME to it; or remove %s",
        dotted_format(arena, cuda), package->name);
}

static void check(Judgement *judgement)
{
    const Package *torch = stack_torch(judgement->stack);
    if (!torch || torch->sheet.flavor.backend != BACKEND_CUDA || torch->artifact == ARTIFACT_NONE ||
        machine_has_no_gpu(judgement->machine))
        return;
    VEC_EACH (package, judgement->stack->packages) {
        if ((*package)->artifact == ARTIFACT_SOURCE)
            check_package(judgement, *package, torch);
    }
    const Installed *installed = judgement->stack->installed;
    for (size_t i = 0; installed && i < installed->nvcc_uses.count; i++)
        check_installed(judgement, &installed->nvcc_uses.items[i], torch);
}

const Rule rule_needs_nvcc = {
    .name = "needs-nvcc",
    .severity = SEVERITY_ERROR,
    .verdict = VERDICT_FAILS,
    .summary = "A package is compiled on the target, and needs a CUDA toolkit there",
    .details = "flash-attn, mamba-ssm and PyG's extensions are compiled when they are installed,\n"
               "and DeepSpeed's operators at first use. Without nvcc they fail, or are built for\n"
               "the CPU alone. It is a note where the target does not say what it has; a warning\n"
               "where nvcc is missing, too old or of another major than torch's; and an error\n"
               "where the import itself runs an nvcc that is not there.",
    .bad = "dependencies = [\"torch==2.7.1+cu118\", \"flash-attn-3\"]",
    .good = "dependencies = [\"torch==2.7.1+cu128\", \"flash-attn-3\"]",
    .check_stack = check,
};
