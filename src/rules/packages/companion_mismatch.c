#include "rules/companion_fit.h"
#include "rules/rules.h"
#include "rules/wording.h"

static Finding *flag_build(Judgement *judgement, const Package *package, const Package *torch,
                           const char *built_for)
{
    Finding *finding = flag_package(judgement, package, "%s is built for %s, not for %s",
                                    package_title(judgement->arena, package), built_for,
                                    package_build_title(judgement->arena, torch));
    add_route(judgement, finding, package);
    return finding;
}

/* Names torch without its flavor, so that platforms share the finding. */
static Finding *flag_release(Judgement *judgement, const Package *package, const Package *torch,
                             const char *release)
{
    Version present = version_public(torch->version);
    Finding *finding = flag_package(judgement, package, "%s is %s for torch %s, not for %s",
                                    package_title(judgement->arena, package),
                                    judgement->recipe ? "written" : "built", release,
                                    version_format(judgement->arena, &present));
    add_route(judgement, finding, package);
    return finding;
}

static Finding *flag_labeled(Judgement *judgement, const Package *package, const Package *torch)
{
    Arena *arena = judgement->arena;
    Dotted release = package_release(torch);
    Finding *finding =
        flag_release(judgement, package, torch, dotted_format(arena, package->sheet.torch[0]));
    finding->help =
        string_format(arena, "take a wheel of %s for torch %u.%u, or build it from source",
                      package->name, release.part[0], release.part[1]);
    return finding;
}

static Finding *flag_listed(Judgement *judgement, const Package *package, const Package *torch,
                            const Companion *row)
{
    Arena *arena = judgement->arena;
    Version release = version_base(torch->version);
    Str wanted = companion_torch_release(row);
    Finding *finding =
        flag_release(judgement, package, torch,
                     string_format(arena, "%.*s%s", STR_ARG(wanted),
                                   row->binding == BINDING_FLOOR ? " or newer" : ""));
    const Companion *right = companion_for_torch(arena, row->package, &release);
    if (right && judgement->recipe)
        finding->help = string_format(arena, "build the release that goes with this torch: %s %s",
                                      row->package, right->version);
    else if (right)
        finding->help =
            string_format(arena, "install the release that goes with this torch: `%s`",
                          install_command(judgement, string_format(arena, "%s==%s", row->package,
                                                                   right->version)));
    else
        finding->help =
            string_format(arena, "no known release of %s goes with this torch", row->package);
    if (package->prediction && package->prediction->obstacle)
        add_cause(judgement, finding, "%s", package->prediction->obstacle);
    return finding;
}

static Finding *flag_flavor(Judgement *judgement, const Package *package, const Package *torch)
{
    Arena *arena = judgement->arena;
    Flavor own = package->sheet.flavor;
    const char *sources = judgement->manager->sources;
    Finding *finding =
        flag_build(judgement, package, torch,
                   own.backend == BACKEND_CPU ? "the CPU" : flavor_format(arena, own));
    add_source(judgement, finding, package);
    if (own.backend == BACKEND_CPU)
        add_cause(judgement, finding, "it imports, but its own operators fail on GPU tensors");
    if (package->conda_name || torch->conda_name)
        finding->help = string_format(
            arena, "take %s and torch from one channel or index, in builds of the same flavor",
            package->name);
    else
        finding->help =
            string_format(arena, "take %s from the same index as torch%s%s", package->name,
                          sources ? ": as a direct dependency, give it torch's entry in " : "",
                          sources ? sources : "");
    return finding;
}

static Finding *flag_string_abi(Judgement *judgement, const Package *package, const Package *torch)
{
    bool is_old = torch->sheet.string_abi == STRING_ABI_CXX11;
    Finding *finding =
        flag_build(judgement, package, torch,
                   is_old ? "a torch with the old C++ ABI" : "a torch with the C++11 ABI");
    finding->help =
        string_format(judgement->arena, "take the wheel of %s whose name has `cxx11abi%s`",
                      package->name, is_old ? "TRUE" : "FALSE");
    /* Only some makers publish a wheel for each ABI. */
    if (!package->sheet.string_abi)
        finding->help = string_format(
            judgement->arena,
            "take PyTorch's own build of torch, or compile %s against this one: "
            "`pip install --no-binary %s --no-build-isolation --force-reinstall --no-deps %s`",
            package->name, package->name, package->name);
    return finding;
}

static void check(Judgement *judgement)
{
    const Package *torch = stack_torch(judgement->stack);
    VEC_EACH (item, judgement->stack->packages) {
        const Package *package = *item;
        CompanionMisfit misfit = (judgement->recipe ? companion_source_misfit : companion_misfit)(
            judgement->arena, package, torch);
        Finding *finding = NULL;
        switch (misfit.kind) {
        case MISFIT_NONE:
            continue;
        case MISFIT_LABELED_RELEASE:
            finding = flag_labeled(judgement, package, torch);
            break;
        case MISFIT_LISTED_RELEASE:
            finding = flag_listed(judgement, package, torch, misfit.row);
            break;
        case MISFIT_FLAVOR:
            finding = flag_flavor(judgement, package, torch);
            break;
        default:
            finding = flag_string_abi(judgement, package, torch);
        }
        finding->against = torch;
        finding->harm = misfit.harm;
        finding->is_doubtful = misfit.is_doubtful;
        finding->remedy = REMEDY_MATCH_TORCH;
    }
}

const Rule rule_companion_mismatch = {
    .name = "companion-mismatch",
    .severity = SEVERITY_ERROR,
    .verdict = VERDICT_FAILS,
    .summary = "A compiled companion is for another torch release or flavor",
    .details =
        "torchvision, torchaudio, torchcodec, xformers, flash-attn and the like are\n"
        "compiled against one torch. Beside another they fail at import, with an undefined\n"
        "symbol or \"operator torchvision::nms does not exist\". Resolvers cannot see this:\n"
        "the metadata never names a flavor, and often names no torch at all.\n"
        "\n"
        "It is a warning where the companion imports and only loses its GPU operators.",
    .bad = "dependencies = [\"torch==2.8.0\", \"torchaudio\"]  # locks torchaudio 2.11.0",
    .good = "dependencies = [\"torch==2.8.0\", \"torchaudio==2.8.0\"]",
    .check_stack = check,
    .check_recipe = check,
};
