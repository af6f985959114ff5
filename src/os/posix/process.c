#include "os/process.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "os/clock.h"
#include "os/file.h"
#include "os/posix/descriptor.h"
#include "os/posix/kernel.h"
#include "os/posix/spawn.h"

enum { OUTPUTS = 2, SHORTEST_PAUSE_NS = 20000, LONGEST_PAUSE_NS = 20000000 };

struct Subprocess {
    pid_t pid; /* 0 once it has been waited for. */
    struct pollfd outputs[OUTPUTS];
    int write_ends[OUTPUTS];
    Text collected[OUTPUTS];
    int input;
    uint64_t deadline; /* 0 for none. */
    ProcessResult result;
};

/* Whether the child has ended. Does not wait. */
static bool reap(Subprocess *child, ProcessResult *result)
{
    int status = 0;
    pid_t reaped = waitpid(child->pid, &status, WNOHANG);
    if (reaped == 0)
        return false;
    child->pid = 0;
    if (reaped < 0)
        *result = (ProcessResult){PROCESS_VANISHED};
    else if (WIFSIGNALED(status))
        *result = (ProcessResult){PROCESS_SIGNALLED, WTERMSIG(status)};
    else
        *result = (ProcessResult){PROCESS_EXITED, WEXITSTATUS(status)};
    return true;
}

static void dispose(void *resource)
{
    /* A process stuck inside a driver cannot even be killed, so the wait for it is short. */
    enum { MOST_MILLISECONDS = 100 };
    Subprocess *child = resource;
    ProcessResult ignored;
    if (child->pid > 0 && !reap(child, &ignored)) {
        kill(child->pid, SIGKILL);
        for (int i = 0; i < MOST_MILLISECONDS && !reap(child, &ignored); i++)
            poll(NULL, 0, 1);
    }
    child->pid = 0;
    descriptor_close(&child->input);
    for (size_t i = 0; i < OUTPUTS; i++) {
        descriptor_close(&child->outputs[i].fd);
        descriptor_close(&child->write_ends[i]);
    }
}

/* Returns an errno, as the next does. */
static int fill_input(Subprocess *child, Str input)
{
    int ends[2];
    if (!kernel_pipe(ends, O_NONBLOCK))
        return errno;
    child->input = fcntl(ends[0], F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    int failure = child->input < 0 ? errno : 0;
    if (!failure && write(ends[1], input.ptr, input.len) != (ssize_t)input.len)
        failure = E2BIG;
    close(ends[0]);
    close(ends[1]);
    return failure;
}

static int open_pipes(Subprocess *child)
{
    for (size_t i = 0; i < OUTPUTS; i++) {
        int ends[2];
        if (!kernel_pipe(ends, 0))
            return errno;
        child->outputs[i].fd = ends[0];
        /* If the host closed a standard stream, the pipe may have taken its number. */
        child->write_ends[i] = fcntl(ends[1], F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
        int failure = child->write_ends[i] < 0 ? errno : 0;
        close(ends[1]);
        if (failure)
            return failure;
    }
    return 0;
}

/* Waits up to `pause_ns` for either output, and says whether anything happened to one. */
static bool has_news(Subprocess *child, long pause_ns)
{
    return kernel_poll(child->outputs, OUTPUTS, pause_ns) > 0;
}

static bool collect(Subprocess *child)
{
    if (!has_news(child, 0))
        return false;
    for (size_t i = 0; i < OUTPUTS; i++) {
        char buffer[16 * KIB];
        if (!child->outputs[i].revents)
            continue;
        ssize_t got = read(child->outputs[i].fd, buffer, sizeof buffer);
        if (got == 0 || (got < 0 && errno != EINTR))
            descriptor_close(&child->outputs[i].fd);
        Str piece = {buffer, got > 0 ? (size_t)got : 0};
        Text *text = &child->collected[i];
        text_add_str(text, str_slice(piece, 0, PROCESS_OUTPUT_LIMIT - text->len));
    }
    return true;
}

/* The end of the outputs proves nothing, and may never come: the child can close them early, and
 * its own children, or a fork made by another of the host's threads, can hold them open. */
bool subprocess_poll(Subprocess *process, ProcessResult *result)
{
    enum { READS_THAT_EMPTY_A_PIPE = 64 };
    bool ended = process->pid == 0 || reap(process, &process->result);
    if (!ended && process->deadline && clock_milliseconds() >= process->deadline) {
        process->result = (ProcessResult){PROCESS_TIMED_OUT};
        ended = true;
    }
    for (int reads = 0; reads < READS_THAT_EMPTY_A_PIPE && collect(process);)
        reads++;
    if (ended)
        dispose(process);
    *result = process->result;
    result->output = text_str(&process->collected[0]);
    result->errors = text_str(&process->collected[1]);
    return ended;
}

void subprocess_drop_output(Subprocess *process)
{
    process->collected[0].len = 0;
}

void subprocesses_wait(Subprocesses processes, unsigned milliseconds)
{
    enum { MOST_WATCHED = 256 };
    struct pollfd watched[MOST_WATCHED];
    nfds_t count = 0;
    VEC_EACH (process, processes) {
        const struct pollfd *outputs = (*process)->outputs;
        /* With both outputs closed it is most likely about to end, and nothing will say when. */
        if (outputs[0].fd < 0 && outputs[1].fd < 0)
            milliseconds = SMALLER(milliseconds, 1);
        for (size_t i = 0; i < OUTPUTS && count < MOST_WATCHED; i++)
            watched[count++] = outputs[i];
    }
    poll(watched, count, (int)milliseconds);
}

bool subprocess_start(Arena *arena, const ProcessSpec *spec, Subprocess **process, Error *error)
{
    Subprocess *child = ARENA_NEW(arena, Subprocess);
    *child = (Subprocess){.outputs = {{-1, POLLIN}, {-1, POLLIN}},
                          .write_ends = {-1, -1},
                          .collected = {{arena}, {arena}},
                          .input = SPAWN_NO_INPUT};
    *process = child;
    arena_defer(arena, dispose, child);
    int failure = open_pipes(child);
    if (!failure && spec->input.len > 0)
        failure = fill_input(child, spec->input);
    Spawn spawn = {spec->arguments, spec->environment,
                   .streams = {child->input, child->write_ends[0], child->write_ends[1]}};
    if (!failure)
        failure = spawn_start(arena, &spawn, &child->pid);
    if (failure) {
        child->pid = 0;
        dispose(child);
        if (failure == ENOMEM)
            arena_exhausted(arena);
        return error_from_errno(error, spec->arguments.items[0], failure);
    }
    for (size_t i = 0; i < OUTPUTS; i++)
        descriptor_close(&child->write_ends[i]);
    child->deadline = spec->time_limit_ms ? clock_milliseconds() + spec->time_limit_ms : 0;
    return true;
}

bool process_run(Arena *arena, const ProcessSpec *spec, ProcessResult *result, Error *error)
{
    Subprocess *child;
    if (!subprocess_start(arena, spec, &child, error))
        return false;
    for (long pause_ns = SHORTEST_PAUSE_NS; !subprocess_poll(child, result);) {
        if (has_news(child, pause_ns))
            pause_ns = SHORTEST_PAUSE_NS;
        else if (pause_ns < LONGEST_PAUSE_NS)
            pause_ns *= 2;
    }
    return true;
}

void process_limit_own_time(uint64_t milliseconds)
{
    alarm((unsigned)(milliseconds / 1000 + 1));
}

void process_exit_now(int status)
{
    _exit(status);
}
