#include "bundle/fetch/render.h"
#include "cli/bundle.h"
#include "machine/probe.h"
#include "report/download_progress.h"

static bool read_options(Invocation *invocation, FetchOptions *options)
{
    const char *seconds = option_value(invocation, "timeout");
    *options = (FetchOptions){.offline = option_given(invocation, "offline"),
                              .allow_unverified = option_given(invocation, "allow-unverified")};
    if (seconds && !probe_parse_time_limit(str_from(seconds), &options->downloads.patience_ms,
                                           &invocation->error))
        return error_wrap(&invocation->error, "--timeout");
    return option_count(invocation, "jobs", &options->downloads.jobs) &&
           option_count(invocation, "attempts", &options->downloads.attempts);
}

/* The recipe is not judged: the machine with the network is often not the one that builds. */
static ExitStatus run(Invocation *invocation)
{
    Arena *arena = invocation->arena;
    RecipeRequest request;
    RecipePlan plan;
    FetchOptions options;
    FetchedFiles files;
    if (!bundle_read_request(invocation, &request) || !read_options(invocation, &options) ||
        !recipe_plan_read(arena, &request, &plan, &invocation->error))
        return EXIT_TROUBLE;
    downloads_show_progress(arena, invocation->err.color, &options.downloads);
    if (!fetch_recipe(arena, &plan, &options, &files, &invocation->error))
        return EXIT_TROUBLE;
    say_python(invocation, plan.found_python);
    fetch_print_failures(&invocation->err, files);
    if (output_format_is(invocation, "json"))
        fetch_write_json(&invocation->out.text, &plan, files);
    else
        fetch_print_summary(&invocation->out, &plan, files);
    return fetched_count(files, FETCH_FAILED) > 0 ? EXIT_FINDINGS : EXIT_CLEAN;
}

static const Option options[] = {
    SOURCEPATH_OPTION,
    {"offline", NULL, "Download nothing: only see that the files are here, and right"},
    {"allow-unverified", NULL, "Take files for which the recipe has no SHA-256"},
    {"python", "EXE", "The Python, or environment, whose pip's index is used"},
    {"jobs", "N", "Downloads at a time (default: 8)", .letter = 'j'},
    {"attempts", "N", "Tries at an address whose trouble may pass (default: 4)"},
    {"timeout", "SECONDS", "How long a server may stay silent (default: 60)"},
    {0},
};

const Command bundle_fetch_command = {
    .name = "bundle fetch",
    .summary = "Download and verify a recipe's sources and patches",
    .operands = "RECIPE",
    .details =
        "The files are kept as EasyBuild keeps them, so the two can share a source directory.\n"
        "A download that was cut short goes on from where it stopped.",
    .examples = "torchready bundle fetch bundle.eb --sourcepath sources\n"
                "torchready bundle fetch bundle.eb --sourcepath sources --offline",
    .options = options,
    .formats = "full|json",
    .run = run,
};
