#include "base/url.h"
#include "catalog/indexes.h"
#include "project/format.h"
#include "project/manifest/config.h"
#include "rules/rules.h"

/* PyPI is known by its role, not its host: any mirror passes. */
static bool comes_from(const Package *torch, const ExpectedSource *expected)
{
    if (expected->url)
        return url_same(str_from(torch->source), str_from(expected->url));
    return torch->origin == ORIGIN_INDEX && !(torch->version && torch->version->local) &&
           index_flavor(torch->source).backend == BACKEND_UNKNOWN;
}

static void check(Judgement *judgement)
{
    const ExpectedSource *expected = judgement->expected_source;
    const Package *torch = stack_torch(judgement->stack);
    if (!expected || judgement->stack->exclusion != EXCLUDED_NOTHING ||
        (judgement->stack->doubt && !(torch && torch->source)) ||
        (torch && comes_from(torch, expected)))
        return;
    Finding *finding =
        flag_place(judgement, expected->place, "torch", "torch does not come from %s",
                   expected->url ? expected->name : "PyPI");
    if (!torch) {
        add_cause(judgement, finding, "this target gets no torch at all");
        return;
    }
    add_cause(judgement, finding, "%s %s from %s",
              torch->prediction ? "the installer would take" : "the lock has",
              package_title(judgement->arena, torch),
              torch->source ? torch->source : "the default index");
    add_route(judgement, finding, torch);
    finding->subject = torch;
    finding->help = string_format(
        judgement->arena,
        "correct the markers for torch in %s%s; if the move is meant, change `source`",
        judgement->manager->sources, relock_clause(judgement->arena, judgement->project, " and"));
}

const Rule rule_source_mismatch = {
    .name = "source-mismatch",
    .severity = SEVERITY_ERROR,
    .summary = "torch does not come from the `source` that is configured for the target",
    .details = "A marker that is a little too wide moves other platforms to another index, and\n"
               "they change CUDA release unnoticed. `source` pins down where a target's torch\n"
               "comes from: an index's name, its URL, or \"pypi\". That stands for any index with\n"
               "no flavor in its path, and a torch with no local tag.",
    .bad = "[tool.uv.sources]\n"
           "torch = [{ index = \"pytorch-cu129\", marker = \"sys_platform == 'linux'\" }]\n"
           "\n"
           "[tool.torchready]\n"
           "targets = [{ target = \"a100\", source = \"pypi\" }]",
    .good = "[tool.uv.sources]\n"
            "torch = [{ index = \"pytorch-cu129\", marker = \"platform_machine == 'aarch64'\" }]",
    .check_stack = check,
};
