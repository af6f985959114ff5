#include "report/diff.h"
#include "cli/commands.h"
#include "cli/online.h"
#include "cli/selection.h"

static const Option options[] = {
    {"base", "REV", "Compare with the project as it is in this git revision"},
    {"target", "SPEC", "A machine to compare for, such as h100,driver=550; repeatable",
     .letter = 't'},
    ONLINE_OPTION,
    {"strict", NULL, "Exit 1 for a target in doubt too"},
    SELECTION_OPTIONS,
    {0},
};

static ExitStatus run(Invocation *invocation)
{
    Strings paths = invocation->operands;
    DiffRequest request = {
        .base = option_value(invocation, "base"),
        .new_path = paths.count ? paths.items[paths.count - 1] : NULL,
        .old_path = paths.count > 1 ? paths.items[0] : NULL,
        .targets = option_values(invocation, "target"),
        .selection = read_selection(invocation),
        .online = online_from_options(invocation),
        .warnings = &invocation->warnings,
    };
    if (request.base ? paths.count > 1 : paths.count != 2) {
        error_format(&invocation->error,
                     "diff takes OLD and NEW, or --base REV and at most one path");
        return EXIT_TROUBLE;
    }
    Diff diff;
    if (!diff_run(invocation->arena, &request, &diff, &invocation->error))
        return EXIT_TROUBLE;

    if (output_format_is(invocation, "json"))
        diff_write_json(&invocation->out.text, &diff);
    else if (output_format_is(invocation, "markdown"))
        diff_print_markdown(&invocation->out, &diff);
    else if (output_format_is(invocation, "concise"))
        diff_print_concise(&invocation->out, &diff);
    else
        diff_print_full(&invocation->out, &diff);
    return diff_fails(&diff, option_given(invocation, "strict")) ? EXIT_FINDINGS : EXIT_CLEAN;
}

const Command diff_command = {
    .name = "diff",
    .summary = "Say what a change of lock or environment does to the machines it runs on",
    .operands = "OLD NEW | --base REV [PATH]",
    .details =
        "OLD and NEW are locks of any format, project directories or environments. With --base,\n"
        "the old side is PATH, or the project you are in, as git has it in REV; the work\n"
        "tree is left as it is.\n"
        "\n"
        "Both sides are judged for the targets that `torchready check NEW` would take. The\n"
        "exit status is 1 if a target that worked no longer does.",
    .examples = "torchready diff --base main\n"
                "torchready diff --base origin/main --output-format markdown\n"
                "torchready diff poetry.lock uv.lock --target v100,driver=535\n"
                "torchready diff /envs/yesterday /envs/today",
    .options = options,
    .formats = "full|concise|json|markdown",
    .run = run,
};
