#include "cli/bundle.h"

#include "cli/commands.h"

static void warn_of_idle_options(Invocation *invocation)
{
    static const struct {
        const char *option;
        const char *overruled_by;
    } pairs[] = {
        {"--attempts", "--offline"},          {"--timeout", "--offline"},
        {"--test-timeout", "--skip-tests"},   {"--test-partition", "--skip-tests"},
        {"--test-slurm-arg", "--skip-tests"},
    };
    for (size_t i = 0; i < COUNT_OF(pairs); i++) {
        if (option_given(invocation, pairs[i].option + 2) &&
            option_given(invocation, pairs[i].overruled_by + 2))
            warn_of_idle_option(&invocation->warnings, pairs[i].option,
                                string_format(invocation->arena, "%s leaves it nothing to apply to",
                                              pairs[i].overruled_by));
    }
}

bool bundle_read_request(Invocation *invocation, RecipeRequest *request)
{
    if (invocation->operands.count != 1)
        return error_set(&invocation->error,
                         "`torchready %s` takes one recipe, an EasyBuild .eb file",
                         invocation->command->name);
    warn_of_idle_options(invocation);
    *request = recipe_request_from_options(invocation);
    request->path = invocation->operands.items[0];
    request->warnings = &invocation->warnings;
    request->python = option_value(invocation, "python");
    request->targets = option_values(invocation, "target");
    return true;
}

bool bundle_check_operand(Invocation *invocation, CheckedRecipe *checked)
{
    RecipeCheckRequest request = {.errors = option_values(invocation, "error"),
                                  .ignores = option_values(invocation, "ignore")};
    return bundle_read_request(invocation, &request.request) &&
           check_recipe(invocation->arena, &request, checked, &invocation->error);
}

static const Command *const subcommands[] = {
    &bundle_plan_command,   &bundle_fetch_command, &bundle_build_command,
    &bundle_verify_command, &bundle_clean_command, NULL,
};

const Command bundle_command = {
    .name = "bundle",
    .summary = "Build and test a set of packages from an EasyBuild recipe",
    .operands = "COMMAND RECIPE|PREFIX",
    .details =
        "RECIPE is an easyconfig of Python packages. It is read, never run, and needs no EasyBuild.",
    .subcommands = subcommands,
};
