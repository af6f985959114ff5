#include <errno.h>

#include "base/suggest.h"
#include "catalog/torch_builds.h"
#include "cli/commands.h"
#include "cli/help.h"
#include "machine/helper.h"
#include "os/env.h"
#include "os/file.h"
#include "os/stream.h"

typedef struct {
    int argc;
    char **argv;
    Invocation invocation;
    ExitStatus status;
} Program;

static bool wants_color(const char *choice, int stream)
{
    if (choice && !string_equal(choice, "auto"))
        return string_equal(choice, "always");
    if (env_get_nonempty("NO_COLOR"))
        return false;
    if (env_get_nonempty("FORCE_COLOR"))
        return true;
    return stream_is_terminal(stream) && !string_equal(env_get("TERM"), "dumb");
}

static void choose_colors(Invocation *invocation)
{
    const char *choice = option_value(invocation, "color");
    invocation->out.color = wants_color(choice, STREAM_OUTPUT);
    invocation->err.color = wants_color(choice, STREAM_ERROR);
}

/* Among the subcommands of the command found so far, if there is one. */
static bool find_command(Invocation *invocation, const char *name)
{
    Arena *arena = invocation->arena;
    const Command *parent = invocation->command;
    Strings names = {0};
    for (const Command *const *command = parent ? parent->subcommands : all_commands; *command;
         command++) {
        if (string_equal(command_word(*command), name)) {
            invocation->command = *command;
            return true;
        }
        VEC_PUSH(arena, &names, command_word(*command));
    }
    const char *suggestion = suggest_names(arena, str_from(name), names);
    if (parent)
        return error_set(&invocation->error, "`%s` is followed by %s, not by `%s`%s", parent->name,
                         strings_prose(arena, names, "or"), name, suggestion);
    return error_set(&invocation->error, "there is no command `%s`%s", name,
                     *suggestion ? suggestion : "; `torchready --help` lists them");
}

/* Users of uv also write `--color never` before the command. Puts the command first. */
static Strings command_first(Arena *arena, int argc, char **argv)
{
    int command = 1;
    while (command + 1 < argc && str_starts_with(str_from(argv[command]), "--color"))
        command += string_equal(argv[command], "--color") ? 2 : 1;
    Strings arguments = {0};
    if (command < argc)
        VEC_PUSH(arena, &arguments, argv[command]);
    for (int i = 1; i < argc; i++) {
        if (i != command)
            VEC_PUSH(arena, &arguments, argv[i]);
    }
    return arguments;
}

static ExitStatus dispatch(Invocation *invocation, Strings arguments)
{
    choose_colors(invocation);
    if (arguments.count == 0) {
        help_print_overview(&invocation->err);
        return EXIT_TROUBLE;
    }
    Str first = str_from(arguments.items[0]);
    if (str_in_list(first, "--version -V", ' ')) {
        print_line(&invocation->out, STYLE_PLAIN, "torchready %s (tables of %s, up to torch %s)",
                   TORCHREADY_VERSION, tables_date,
                   dotted_format(invocation->arena, torch_newest_release()));
        return EXIT_CLEAN;
    }
    bool wants_help = str_in_list(first, "--help -h help", ' ');
    if (wants_help && (arguments.count == 1 || arguments.items[1][0] == '-')) {
        help_print_overview(&invocation->out);
        return EXIT_CLEAN;
    }

    size_t used = wants_help ? 2 : 1;
    if (!find_command(invocation, arguments.items[used - 1]))
        return EXIT_TROUBLE;
    if (invocation->command->needs_linux) {
        error_format(&invocation->error, "`%s` needs Linux", invocation->command->name);
        return EXIT_TROUBLE;
    }
    if (invocation->command->subcommands && used < arguments.count &&
        arguments.items[used][0] != '-' && !find_command(invocation, arguments.items[used++]))
        return EXIT_TROUBLE;
    if (!invocation_parse(invocation, (Strings){arguments.items + used, arguments.count - used, 0}))
        return EXIT_TROUBLE;
    choose_colors(invocation);
    if (wants_help || option_given(invocation, "help")) {
        help_print_command(&invocation->out, invocation->command);
        return EXIT_CLEAN;
    }
    if (invocation->command->subcommands) {
        help_print_command(&invocation->err, invocation->command);
        if (used < arguments.count)
            error_format(&invocation->error, "name a command right after `%s`",
                         invocation->command->name);
        return EXIT_TROUBLE;
    }
    return invocation->command->run(invocation);
}

static bool run(void *context)
{
    Program *program = context;
    Invocation *invocation = &program->invocation;
    program->status =
        dispatch(invocation, command_first(invocation->arena, program->argc, program->argv));
    if (!stream_write(STREAM_OUTPUT, text_str(&invocation->out.text)) && errno != EPIPE) {
        error_format_errno(&invocation->error, "standard output", errno);
        program->status = EXIT_TROUBLE;
    }
    invocation_print_warnings(invocation);
    if (program->status == EXIT_TROUBLE && *invocation->error.message) {
        print(&invocation->err, STYLE_ERROR, "error");
        print_line(&invocation->err, STYLE_PLAIN, ": %s", invocation->error.message);
    }
    stream_write(STREAM_ERROR, text_str(&invocation->err.text));
    return true;
}

bool helper_is_this_program(void)
{
    return true;
}

int main(int argc, char **argv)
{
    helper_serve_if_asked(argc, argv);
    Arena arena = {0};
    Printer empty = {.text = {.arena = &arena}};
    Program program = {
        argc,
        argv,
        {.arena = &arena, .out = empty, .err = empty, .warnings = {&arena}, .shows_progress = true},
        EXIT_TROUBLE};
    if (!arena_guard(&arena, run, &program, &program.invocation.error)) {
        stream_write(STREAM_ERROR, STR("error: out of memory\n"));
        program.status = EXIT_TROUBLE;
    }
    arena_release(&arena);
    return (int)program.status;
}
