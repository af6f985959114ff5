/* `check ENV --fix`: shows the repair, asks, runs it, and checks again. Only the executable has it.
 */
#include "advice/indexes.h"
#include "advice/repair.h"
#include "cli/check.h"
#include "formats/shell_words.h"
#include "installed/installed.h"
#include "os/file.h"
#include "os/foreground.h"
#include "os/path.h"
#include "os/stream.h"
#include "report/check_report.h"

static void say(Invocation *invocation)
{
    stream_write(STREAM_ERROR, text_str(&invocation->err.text));
    invocation->err.text = (Text){invocation->arena};
}

/* Saves what is installed beside the environment's Python, under a name that is still free. */
static bool save_packages(Invocation *invocation, const Stack *stack, const Repair *repair)
{
    Arena *arena = invocation->arena;
    const char *prefix = stack->installed->prefix;
    const Package *torch = stack_torch(stack);
    Text list = {arena};
    if (torch && torch->version && torch->version->local)
        text_printf(&list, "--extra-index-url %s\n",
                    mirror_url(arena, &(Mirror){0}, torch->sheet.flavor));
    VEC_EACH (item, stack->packages) {
        const Package *package = *item;
        bool is_listed =
            package->version && !package->conda_name && package->origin != ORIGIN_FOLDER;
        text_printf(&list, "%s%s==%s\n", is_listed ? "" : "# not from an index: ", package->name,
                    package->version ? version_format(arena, package->version) : "?");
    }
    const char *path = NULL;
    for (int number = 1; !path || file_kind(path) != FILE_MISSING; number++)
        path = path_join(arena, prefix, string_format(arena, "before-repair-%d.txt", number));
    if (!file_write_atomically(arena, path, text_str(&list), &invocation->error))
        return false;
    Strings restore = installer_command(arena, stack, "install");
    STRINGS_ADD(arena, &restore, "--no-deps", "-r", path);
    Strings remove = installer_command(arena, stack, "uninstall");
    size_t bare = remove.count;
    VEC_EACH (package, repair->packages) {
        if (package->version && !stack_find(stack, package->name))
            VEC_PUSH(arena, &remove, package->name);
    }
    print_line(&invocation->err, STYLE_PLAIN, "To undo the repair: %s%s%s",
               remove.count > bare ? shell_words(arena, remove) : "",
               remove.count > bare ? " && " : "", shell_words(arena, restore));
    return true;
}

static bool is_agreed(Invocation *invocation)
{
    if (option_given(invocation, "yes"))
        return true;
    if (!stream_is_terminal(STREAM_INPUT)) {
        print_line(&invocation->err, STYLE_WARNING,
                   "Nothing was run. Pass --yes to run the repair without a terminal.");
        return false;
    }
    print(&invocation->err, STYLE_BOLD, "Run the repair? [y/N] ");
    say(invocation);
    return to_lower(stream_read_answer()) == 'y';
}

static bool run_commands(Invocation *invocation, const Repair *repair)
{
    Arena *arena = invocation->arena;
    VEC_EACH (command, repair->commands) {
        CommandEnd end;
        print_line(&invocation->err, STYLE_BOLD, "$ %s", shell_words(arena, *command));
        say(invocation);
        if (!foreground_run(arena, *command, (Strings){0}, &end, &invocation->error))
            return false;
        if (end.status || end.signal)
            return error_set(&invocation->error, "the repair stopped, since `%s` failed",
                             shell_words(arena, *command));
    }
    return true;
}

bool fix_environment(Invocation *invocation, const CheckRequest *request, CheckResults *results)
{
    const CheckResult *broken =
        VEC_FIND(result, *results,
                 result->repair && result->stack->installed && result->stack->installed->python);
    if (!broken) {
        print_line(&invocation->err, STYLE_PLAIN, "there is nothing that --fix can fix");
        return true;
    }
    if (option_given(invocation, "yes") || stream_is_terminal(STREAM_INPUT))
        check_print_full(&invocation->err, *results);
    if (!is_agreed(invocation))
        return true;
    /* An installer's output must not mix with the report. */
    int output = stream_reserve_output();
    bool is_done = save_packages(invocation, broken->stack, broken->repair) &&
                   run_commands(invocation, broken->repair);
    stream_restore_output(output);
    return is_done && check_run(invocation->arena, request, results, &invocation->error);
}
