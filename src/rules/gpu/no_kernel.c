#include "catalog/compiled_packages.h"
#include "catalog/package_traits.h"
#include "inputs/easybuild/recipe_plan.h"
#include "rules/coverage.h"
#include "rules/rules.h"
#include "rules/wording.h"

/* The smaller Radeons of RDNA 2 and 3 run the code of their generation's largest chip. */
static void add_amd_override(Judgement *judgement, Finding *finding, const Sheet *sheet,
                             const Gpu *gpu)
{
    static const struct {
        const char *arch;
        const char *version;
    } stand_ins[] = {{"gfx1030", "10.3.0"}, {"gfx1100", "11.0.0"}};
    Str name = str_from(arch_format(judgement->arena, gpu->arch));
    for (size_t i = 0; i < sizeof stand_ins / sizeof *stand_ins; i++) {
        Str other = str_from(stand_ins[i].arch);
        Arch arch;
        if (name.len == other.len &&
            str_equal(str_slice(name, 0, name.len - 1), str_slice(other, 0, other.len - 1)) &&
            arch_parse(other, &arch) && sheet_coverage(sheet, arch).fit != FIT_NONE)
            add_cause(
                judgement, finding,
                "such a card usually runs the code for %s with HSA_OVERRIDE_GFX_VERSION=%s, which AMD does not support",
                stand_ins[i].arch, stand_ins[i].version);
    }
}

/* NULL if it has code for every GPU. */
static Finding *check_package(Judgement *judgement, const Package *package)
{
    Arena *arena = judgement->arena;
    const Sheet *sheet = &package->sheet;
    const Gpu *gpu = gpu_with_fit(sheet, judgement->machine, FIT_NONE);
    if (!gpu)
        gpu = gpu_with_fit(sheet, judgement->machine, FIT_DOUBTFUL);
    if (!gpu)
        gpu = gpu_beyond_old_torch(package, judgement->machine);
    if (!gpu)
        return NULL;
    Coverage coverage = sheet_coverage(sheet, gpu->arch);
    coverage.firm &= coverage.fit != FIT_PTX;
    Finding *finding = flag_package(judgement, package, "%s %s no kernels for %s",
                                    package_build_title(arena, package),
                                    coverage.firm ? "has" : "may have", gpu_title(arena, gpu));
    if (sheet->code.count)
        add_code_held(judgement, finding, sheet, coverage);
    else
        add_cause(judgement, finding, "CUDA %s %s for this GPU",
                  dotted_format(arena, sheet->flavor.version),
                  coverage.firm ? "no longer compiles" : "is too old to make machine code");
    if (coverage.fit == FIT_PTX)
        add_cause(judgement, finding,
                  "its PTX may compile, but its CUDA libraries predate this GPU");
    if (coverage.fit == FIT_DOUBTFUL)
        add_cause(judgement, finding, "reports disagree on whether such code runs on a Jetson");
    add_amd_override(judgement, finding, sheet, gpu);
    add_route(judgement, finding, package);
    if (!coverage.firm)
        finding->is_doubtful = true;
    if (package == stack_torch(judgement->stack))
        finding->remedy = REMEDY_OTHER_TORCH;
    if (judgement->recipe)
        finding->help = string_format(
            arena, "add %s to the architectures in %s", arch_format(arena, gpu->arch),
            judgement->recipe->archs_origin ? judgement->recipe->archs_origin : "--arch");
    if (coverage.library && !finding->remedy) {
        finding->help = string_format(
            arena, "install a build of %s for this GPU, or compile it with TORCH_CUDA_ARCH_LIST=%s",
            package->name, arch_format(arena, gpu->arch));
        if (gpu->arch.vendor != VENDOR_NVIDIA || !stack_torch(judgement->stack) ||
            stack_has_framework(judgement->stack, package))
            finding->help = string_format(arena, "install or compile a build of %s for %s",
                                          package->name, arch_format(arena, gpu->arch));
    }
    return finding;
}

/* An ARM wheel from PyPI is compiled with the server toolkit, which is not JetPack's. */
static void check_server_wheel(Judgement *judgement, const Package *package)
{
    bool is_from_pypi = package->artifact == ARTIFACT_INSTALLED
                            ? !package->is_own_build && package->version && !package->version->local
                            : package->sheet.evidence == EVIDENCE_TABLE || package->sheet.wheel;
    if (!judgement->machine->jetson || !is_from_pypi ||
        !package_trait_find(judgement->arena, TRAIT_CUDA, package->name, package->version,
                            OS_LINUX))
        return;
    Finding *finding =
        flag_package(judgement, package, "%s is built for ARM servers, not for Jetson",
                     package_title(judgement->arena, package));
    add_route(judgement, finding, package);
    finding->help = "its kernels may not load; take it from an index for Jetson, or build it there";
    finding->harm = HARM_MINOR;
}

/* For a package whose bytes were not read, its makers say which GPUs it supports. */
static void check_supported_gpus(Judgement *judgement, const Package *package)
{
    Arena *arena = judgement->arena;
    const CompiledPackage *row = compiled_package_find(arena, package->name, package->version);
    if (!row || package->sheet.code.count || package->sheet.flavor.backend == BACKEND_CPU)
        return;
    const Gpu *gpu =
        VEC_FIND(each, judgement->machine->gpus,
                 each->arch.vendor == VENDOR_NVIDIA && arch_known(each->arch) &&
                     (each->arch.number < row->first_gpu.number ||
                      (row->last_gpu.number && each->arch.number > row->last_gpu.number)));
    if (!gpu) {
        /* A wheel's tag tells its CUDA, and that bounds its code. */
        check_package(judgement, package);
        return;
    }
    bool is_older = gpu->arch.number < row->first_gpu.number;
    bool is_firm = is_older ? row->first_gpu_firm : row->last_gpu_firm;
    Finding *finding =
        flag_package(judgement, package, "%s %s no kernels for %s", package_title(arena, package),
                     is_firm ? "has" : "may have", gpu_title(arena, gpu));
    add_cause(judgement, finding, "it supports compute capability %s and %s",
              arch_format(arena, is_older ? row->first_gpu : row->last_gpu),
              is_older ? "newer" : "older");
    add_route(judgement, finding, package);
    finding->help = string_format(arena, "take a release of %s for this GPU, or leave it out there",
                                  package->name);
    finding->is_doubtful = !is_firm;
    /* What is compiled only when it is used costs nothing until then. */
    finding->harm = row->nvcc == NVCC_INSTALL ? HARM_USUAL : HARM_MINOR;
}

static void check(Judgement *judgement)
{
    bool after_torch = false;
    VEC_EACH (item, judgement->stack->packages) {
        const Package *package = *item;
        if (package->artifact != ARTIFACT_NONE && package->origin != ORIGIN_FOLDER)
            check_supported_gpus(judgement, package);
        if (package->artifact == ARTIFACT_NONE || !sheet_uses_gpu(&package->sheet))
            continue;
        /* What is taken to have torch's code has nothing to add to what is said of torch. */
        bool is_judged =
            !package->sheet.is_derived &&
            (package->sheet.code.count || stack_has_framework(judgement->stack, package));
        Finding *finding = is_judged ? check_package(judgement, package) : NULL;
        if (!finding) {
            check_server_wheel(judgement, package);
            continue;
        }
        finding->follows = after_torch && package->sheet.code.count;
        after_torch |= finding->remedy == REMEDY_OTHER_TORCH;
    }
}

const Rule rule_no_kernel = {
    .name = "no-kernel",
    .severity = SEVERITY_ERROR,
    .verdict = VERDICT_FAILS,
    .summary = "A package has no code that the GPU can run",
    .details = "torch.cuda.is_available() is true, and the first kernel fails with \"no kernel\n"
               "image is available\". Machine code runs on GPUs of its own major and an equal or\n"
               "higher minor: 8.6 runs on 8.9, and 12.0 on 12.1. Most wheels carry no PTX for\n"
               "newer GPUs, and CUDA 13 builds start at 7.5. Jetsons need code of their own.",
    .bad = "dependencies = [\"torch==2.11.0\"]  # CUDA 13, checked for v100",
    .good = "[tool.uv.sources]\n"
            "torch = [{ index = \"pytorch-cu126\", marker = \"sys_platform == 'linux'\" }]",
    .check_stack = check,
    .checks_product = true,
};
