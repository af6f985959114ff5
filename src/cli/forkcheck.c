#include "cli/commands.h"
#include "forkcheck/render.h"
#include "os/file.h"
#include "os/path.h"

static const Option options[] = {
    {"import", "MODULE", "Check that importing MODULE does not initialize CUDA"},
    {"python", "EXE", "The Python, or environment, to import it with [default: the active one]"},
    {"simulate", "GPU", "Simulate the driver with this GPU, even if there is a real one"},
    {"output-file", "FILE", "Write the report to FILE, not to standard error"},
    {0},
};

static bool check_usage(ForkcheckRequest request, Error *error)
{
    if (request.module && request.command.count)
        return error_set(error, "give either --import or a command, not both");
    if (!request.module && !request.command.count)
        return error_set(error, "give a command, as in `torchready forkcheck -- python train.py`, "
                                "or --import MODULE");
    if (request.python && !request.module)
        return error_set(error, "--python goes with --import; a command names its own Python");
    return true;
}

/* The command may run for hours, so a mistyped path is refused before it starts. */
static bool check_output_file(Arena *arena, const char *path, Error *error)
{
    if (path && (!*path || file_kind(path) == FILE_FOLDER ||
                 file_kind(path_parent(arena, path)) != FILE_FOLDER))
        return error_set(error, "--output-file: `%s` is not a file in a directory that exists",
                         path);
    return true;
}

static bool write_report(Invocation *invocation, const ForkcheckResult *result, const char *path)
{
    Printer file = {.text = {.arena = invocation->arena}};
    Printer *printer = path ? &file : &invocation->err;
    if (output_format_is(invocation, "json")) {
        forkcheck_render_json(&printer->text, result);
    } else {
        forkcheck_render_text(printer, result);
        if (path && result->trouble)
            print_line(printer, STYLE_PLAIN, "error: %s", result->trouble);
    }
    return !path ||
           file_write_atomically(invocation->arena, path, text_str(&file.text), &invocation->error);
}

static ExitStatus run(Invocation *invocation)
{
    Error *error = &invocation->error;
    const char *output_file = option_value(invocation, "output-file");
    ForkcheckRequest request = {.command = invocation->operands,
                                .module = option_value(invocation, "import"),
                                .python = option_value(invocation, "python"),
                                .simulate = option_value(invocation, "simulate")};
    ForkcheckResult result;
    if (!check_usage(request, error) || !check_output_file(invocation->arena, output_file, error) ||
        !forkcheck_run(invocation->arena, request, &result, error) ||
        !write_report(invocation, &result, output_file))
        return EXIT_TROUBLE;
    if (result.trouble) {
        error_format(error, "%s", result.trouble);
        return EXIT_TROUBLE;
    }
    return result.verdict == FORK_UNSAFE ? EXIT_FINDINGS : EXIT_CLEAN;
}

const Command forkcheck_command = {
    .name = "forkcheck",
    .summary = "Run a command and name the line that initialized CUDA before a fork",
    .operands = "[-- COMMAND...]",
    .details =
        "A child that is forked after CUDA was initialized cannot use CUDA. The exit status is 1\n"
        "if such a child tries to, or if importing MODULE initializes CUDA. No GPU is needed:\n"
        "where no driver gives one, a driver with an H100 is simulated.",
    .examples = "torchready forkcheck -- python train.py\n"
                "torchready forkcheck --import mylibrary",
    .options = options,
    .formats = "full|json",
    .operands_end_options = true,
    .run = run,
};
