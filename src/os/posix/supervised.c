#include "os/supervised.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "os/file.h"
#include "os/posix/kernel.h"
#include "os/posix/spawn.h"

typedef struct {
    pid_t pid;
    int output;
} Child;

static void await(Child *child)
{
    while (waitpid(child->pid, NULL, 0) < 0 && errno == EINTR) {
    }
    child->pid = 0;
}

static void dispose(void *resource)
{
    Child *child = resource;
    if (child->output >= 0)
        close(child->output);
    child->output = -1;
    if (child->pid > 0) {
        kill(child->pid, SIGTERM);
        await(child);
    }
}

/* Whether the output came to its end with the reader wanting more. */
static bool follow(Arena *arena, int output, LineReader *read_line, void *context)
{
    Text line = {arena};
    char buffer[4 * KIB];
    for (ssize_t got; (got = read(output, buffer, sizeof buffer)) != 0;) {
        if (got < 0 && errno != EINTR)
            return false;
        for (ssize_t i = 0; i < got; i++) {
            if (buffer[i] != '\n')
                text_add_char(&line, buffer[i]);
            else if (read_line(context, text_str(&line)))
                line = (Text){arena};
            else
                return false;
        }
    }
    return true;
}

bool supervised_run(Arena *arena, Strings arguments, const char *folder, LineReader *read_line,
                    void *context, Error *error)
{
    Child *child = ARENA_NEW(arena, Child);
    child->output = -1;
    arena_defer(arena, dispose, child);

    int ends[2];
    if (!kernel_pipe(ends, 0))
        return error_from_errno(error, arguments.items[0], errno);
    child->output = ends[0];
    Spawn spawn = {arguments, .streams = {SPAWN_OUR_STREAM, ends[1], ends[1]}};
    /* Its last words, written after this process died, must not cut short its tidying up. */
    Tie tie = {.ignored = SIGPIPE, .folder = folder};
    pid_t pid;
    int failure = spawn_start_tied(arena, &spawn, tie, &pid);
    child->pid = failure ? 0 : pid;
    close(ends[1]);
    if (!failure && follow(arena, child->output, read_line, context))
        await(child);
    dispose(child);
    return !failure || error_from_errno(error, arguments.items[0], failure);
}

void process_end_with_parent(void)
{
    kernel_signal_at_parent_death(SIGKILL);
}

void process_survive_size_limit(void)
{
    (void)signal(SIGXFSZ, SIG_IGN);
}
