#include "cli/commands.h"
#include "cli/man_page.h"
#include "os/file_change.h"
#include "os/path.h"

static const Option options[] = {
    {"output-dir", "DIR", "Write every page into this directory"},
    {0},
};

static bool write_page(Arena *arena, const char *folder, const Command *command, Error *error)
{
    Text page = {.arena = arena};
    man_page_write(&page, command);
    const char *name = string_format(arena, "%s.1", man_page_name(arena, command));
    return file_write_atomically(arena, path_join(arena, folder, name), text_str(&page), error);
}

static bool write_pages(Arena *arena, const char *folder, Error *error)
{
    if (!folder_create(arena, folder, error) || !write_page(arena, folder, NULL, error))
        return false;
    Commands commands = commands_under(arena, NULL);
    return VEC_ALL(command, commands, write_page(arena, folder, *command, error));
}

static bool print_page(Invocation *invocation)
{
    const char *name = strings_join(invocation->arena, invocation->operands, " ");
    const Command *found = NULL;
    Commands commands = commands_under(invocation->arena, NULL);
    VEC_EACH (command, commands)
        found = string_equal((*command)->name, name) ? *command : found;
    if (!found && invocation->operands.count)
        return error_set(&invocation->error,
                         "there is no command `%s`; `torchready --help` lists them", name);
    man_page_write(&invocation->out.text, found);
    return true;
}

static ExitStatus run(Invocation *invocation)
{
    const char *folder = option_value(invocation, "output-dir");
    if (folder && (!*folder || invocation->operands.count)) {
        error_format(&invocation->error, "--output-dir takes a directory, and no command with it");
        return EXIT_TROUBLE;
    }
    bool done = folder ? write_pages(invocation->arena, folder, &invocation->error)
                       : print_page(invocation);
    return done ? EXIT_CLEAN : EXIT_TROUBLE;
}

const Command man_command = {
    .name = "man",
    .summary = "Print a manual page, or write them all",
    .operands = "[COMMAND]",
    .examples = "torchready man check | man -l -\n"
                "torchready man --output-dir ~/.local/share/man/man1",
    .options = options,
    .run = run,
};
