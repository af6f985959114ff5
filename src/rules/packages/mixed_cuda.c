#include "base/map.h"
#include "catalog/package_traits.h"
#include "inputs/easybuild/recipe_plan.h"
#include "rules/companion_fit.h"
#include "rules/coverage.h"
#include "rules/rules.h"
#include "rules/wording.h"

static uint16_t cuda_major(const Package *package)
{
    const Flavor *flavor = &package->sheet.flavor;
    bool counts = flavor->backend == BACKEND_CUDA && package->artifact != ARTIFACT_NONE;
    return counts ? flavor->version.part[0] : 0;
}

/* A package such as nixl installs a variant for each major, and loads the one that fits. */
static bool has_variant_for(Arena *arena, const Map *names, const Package *package, uint16_t major)
{
    Str stem = str_from(package->name);
    return !is_cuda_library(package->name) &&
           str_take_suffix(&stem, string_format(arena, "-cu%u", cuda_major(package))) &&
           map_get(names, str_from(string_format(arena, "%.*s-cu%u", STR_ARG(stem), major)));
}

/* The packages that are for some CUDA, less those that are sure not to go with torch anyway. */
static Map cuda_packages(Arena *arena, const Stack *stack)
{
    Map names = {0};
    VEC_EACH (package, stack->packages) {
        if (!cuda_major(*package))
            continue;
        CompanionMisfit misfit = companion_misfit(arena, *package, stack_torch(stack));
        if (!misfit.kind || misfit.harm != HARM_USUAL || misfit.is_doubtful)
            map_put(arena, &names, str_from((*package)->name), *package);
    }
    return names;
}

static void check_majors(Judgement *judgement)
{
    Arena *arena = judgement->arena;
    const Package *reference = stack_torch(judgement->stack);
    const Package *first = NULL;
    Strings names = {0};
    Map candidates = cuda_packages(arena, judgement->stack);
    if (reference && !cuda_major(reference))
        reference = NULL;
    VEC_EACH (item, judgement->stack->packages) {
        const Package *package = *item;
        if (!cuda_major(package) || !map_get(&candidates, str_from(package->name)))
            continue;
        reference = reference ? reference : package;
        if (cuda_major(package) == cuda_major(reference) ||
            has_variant_for(arena, &candidates, package, cuda_major(reference)))
            continue;
        first = first ? first : package;
        if (cuda_major(package) == cuda_major(first))
            VEC_PUSH(arena, &names, package->name);
    }
    if (!first)
        return;
    Finding *finding = flag_package(judgement, first, "%s is built for CUDA %u, and %s for CUDA %u",
                                    package_title(arena, first), cuda_major(first),
                                    package_title(arena, reference), cuda_major(reference));
    if (names.count > 1)
        add_cause(judgement, finding, "%s are for CUDA %u", strings_prose(arena, names, "and"),
                  cuda_major(first));
    add_route(judgement, finding, first);
    finding->help =
        string_format(arena, "take the CUDA %u variant of %s, or move %s to CUDA %u",
                      cuda_major(reference), first->name, reference->name, cuda_major(first));
}

/* Within one major it is only nvJitLink that must not be older than the libraries that use it. */
static void check_jit_linker(Judgement *judgement)
{
    Arena *arena = judgement->arena;
    const Package *torch = stack_torch(judgement->stack);
    if (!torch || !cuda_major(torch))
        return;
    Dotted cuda = torch->sheet.flavor.version;
    VEC_EACH (item, judgement->stack->packages) {
        const Package *linker = *item;
        if (!is_cuda_library(linker->name) ||
            !package_trait_find(arena, TRAIT_JIT_LINKER, linker->name, NULL, OS_UNKNOWN))
            continue;
        Dotted release = package_release(linker);
        if (release.part[0] != cuda.part[0] || dotted_compare(release, cuda) >= 0)
            continue;
        Finding *finding =
            flag_package(judgement, linker, "%s is older than the CUDA of %s",
                         package_title(arena, linker), package_build_title(arena, torch));
        add_cause(judgement, finding,
                  "cuSPARSE needs symbols that its own CUDA release added to nvJitLink");
        finding->help =
            string_format(arena, "upgrade it: `%s`",
                          install_command(judgement, string_format(arena, "%s>=%s", linker->name,
                                                                   dotted_format(arena, cuda))));
    }
}

static void check(Judgement *judgement)
{
    check_majors(judgement);
    check_jit_linker(judgement);
}

static void check_recipe(Judgement *judgement)
{
    const RecipePlan *plan = judgement->recipe;
    Flavor torch = plan->torch_flavor;
    if (!plan->uses_cuda || torch.backend != BACKEND_CUDA ||
        dotted_compare(dotted_truncate(torch.version, 1), plan->cuda) == 0)
        return;
    Arena *arena = judgement->arena;
    Finding *finding =
        flag_place(judgement, plan->cuda_prerequisite->dependency->place, NULL,
                   "torch is built for CUDA %s, and the bundle would be compiled with %s",
                   dotted_format(arena, torch.version), dotted_format(arena, plan->cuda));
    add_cause(judgement, finding, "torch refuses to build a CUDA extension with another major");
    finding->help = "load torch's CUDA, or name its directory with `--map CUDA=PREFIX`";
}

const Rule rule_mixed_cuda = {
    .name = "mixed-cuda",
    .severity = SEVERITY_WARNING,
    .summary = "Packages are built for different CUDA majors",
    .details =
        "Each needs the runtime of its own major. A package that counts on torch to bring\n"
        "it fails with \"libcudart.so.13: cannot open shared object file\". If both runtimes\n"
        "are installed, the download doubles and the newer one sets the driver's floor.\n"
        "An nvJitLink from an older minor than torch's is reported too.",
    .bad = "dependencies = [\"torch==2.9.1\", \"cupy-cuda13x\"]  # torch is for CUDA 12.8",
    .good = "dependencies = [\"torch==2.9.1\", \"cupy-cuda12x\"]",
    .check_stack = check,
    .check_recipe = check_recipe,
};
