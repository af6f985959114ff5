#include "report/pick.h"
#include "cli/commands.h"
#include "cli/online.h"

static ExitStatus run(Invocation *invocation)
{
    PickRequest request = {
        .requirements = invocation->operands,
        .targets = option_values(invocation, "target"),
        .mirror = option_value(invocation, "mirror"),
        .online = online_from_options(invocation),
        .warnings = &invocation->warnings,
    };
    if (option_given(invocation, "format") && output_format_is(invocation, "json"))
        warn_of_idle_option(&invocation->warnings, "--format", "the JSON has every form");
    PickResult result;
    if (!pick_run(invocation->arena, &request, &result, &invocation->error))
        return EXIT_TROUBLE;
    if (output_format_is(invocation, "json"))
        pick_write_json(&invocation->out.text, &result);
    else if (result.problems.count)
        pick_print_shortfalls(&invocation->out, &result);
    else if (string_equal(option_value(invocation, "format"), "pip"))
        pick_print_pip(&invocation->out, &result);
    else
        pick_print_pyproject(&invocation->out, &result);
    return result.problems.count ? EXIT_FINDINGS : EXIT_CLEAN;
}

static const Option options[] = {
    {"target", "SPEC", "A machine to support, such as v100,driver=535; repeatable", .letter = 't'},
    {"format", "FORM", "Print a block for pyproject.toml (the default), or pip commands",
     .choices = "pyproject|pip"},
    {"online", NULL, "Have uv confirm that the choice resolves"},
    {"mirror", "URL", "Where PyTorch's indexes are, up to the flavor"},
    {0},
};

const Command pick_command = {
    .name = "pick",
    .summary = "Choose the builds of torch and other GPU packages for all the targets",
    .operands = "[REQUIREMENT...]",
    .details =
        "It takes the newest release that has a build for every target, from the default\n"
        "index where that will do. A REQUIREMENT limits torch, or names another package,\n"
        "such as torchvision, vllm or jax. The targets are found as for `check`. If nothing\n"
        "fits, it says why and what would help, and exits 1.",
    .examples = "torchready pick --target v100,driver=535 --target dgx-spark torchvision\n"
                "torchready pick --target host --format pip \"torch<2.11\" torchaudio\n"
                "torchready pick vllm --target t4,driver=535\n"
                "torchready pick --target cluster.json --output-format json",
    .options = options,
    .formats = "full|json",
    .run = run,
};
