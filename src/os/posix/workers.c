#include "os/workers.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "os/clock.h"
#include "os/file.h"
#include "os/posix/kernel.h"
#include "os/posix/spawn.h"

enum { CANNOT_RUN = 127, USUAL_GRACE_MS = 3000 };

struct Workers {
    Arena *arena;
    VEC(Worker *) started;
    sigset_t awaited;
    sigset_t mask_before;
    int stop_signal;
};

static void close_workers(void *resource)
{
    Workers *workers = resource;
    workers_stop(workers, USUAL_GRACE_MS);
    /* A second Ctrl-C, pressed meanwhile, has been obeyed already. */
    while (workers->stop_signal && kernel_take_signal(&workers->awaited, 0).number) {
    }
    kernel_adopt_orphans(false);
    sigprocmask(SIG_SETMASK, &workers->mask_before, NULL);
}

Workers *workers_open(Arena *arena)
{
    Workers *workers = ARENA_NEW(arena, Workers);
    workers->arena = arena;
    sigemptyset(&workers->awaited);
    sigaddset(&workers->awaited, SIGCHLD);
    sigaddset(&workers->awaited, SIGINT);
    sigaddset(&workers->awaited, SIGTERM);
    struct sigaction hangup;
    /* Under nohup it is ignored, and must stay so. */
    if (sigaction(SIGHUP, NULL, &hangup) == 0 && hangup.sa_handler != SIG_IGN)
        sigaddset(&workers->awaited, SIGHUP);
    (void)signal(SIGCHLD, SIG_DFL);
    sigprocmask(SIG_BLOCK, &workers->awaited, &workers->mask_before);
    kernel_adopt_orphans(true);
    arena_defer(arena, close_workers, workers);
    return workers;
}

bool worker_start(Workers *workers, const WorkerSpec *spec, const Worker **worker, Error *error)
{
    Arena *arena = workers->arena;
    const char *program = spec->arguments.items[0];
    Worker *started = ARENA_NEW(arena, Worker);
    *started = (Worker){true, CANNOT_RUN};
    *worker = started;
    VEC_PUSH(arena, &workers->started, started);
    int log = open(spec->log, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
    if (log < 0)
        return error_from_errno(error, spec->log, errno);
    Spawn spawn = {spec->arguments,
                   spec->environment,
                   spec->environment.count > 0,
                   {SPAWN_NO_INPUT, log, log}};
    pid_t pid;
    int failure = spawn_start_tied(arena, &spawn, (Tie){.folder = spec->folder}, &pid);
    if (failure) {
        bool lacks_folder = spec->folder && file_kind(spec->folder) != FILE_FOLDER;
        error_format_errno(error, lacks_folder ? spec->folder : program, failure);
        dprintf(log, "%s\n", error->message);
    } else {
        *started = (Worker){.pid = pid};
    }
    close(log);
    return pid > 0;
}

/* Says whether any child is left, adopted ones included. */
static bool reap(Workers *workers)
{
    int status;
    pid_t pid;
    while ((pid = waitpid(-1, &status, WNOHANG)) > 0) {
        VEC_EACH (worker, workers->started) {
            if (!(*worker)->has_ended && (*worker)->pid == pid)
                **worker = (Worker){true, WIFEXITED(status) ? WEXITSTATUS(status) : 0,
                                    WIFSIGNALED(status) ? WTERMSIG(status) : 0, pid};
        }
    }
    return pid == 0;
}

void workers_wait(Workers *workers, uint64_t milliseconds)
{
    int number = kernel_take_signal(&workers->awaited, milliseconds).number;
    if (number > 0 && number != SIGCHLD)
        workers->stop_signal = number;
    reap(workers);
}

int workers_stop_signal(const Workers *workers)
{
    return workers->stop_signal;
}

static bool signal_groups(const Workers *workers, int number)
{
    bool any = false;
    VEC_EACH (worker, workers->started) {
        if (!(*worker)->has_ended)
            any |= kill(-(*worker)->pid, number) == 0;
    }
    return any;
}

void workers_stop(Workers *workers, uint64_t grace_ms)
{
    enum { PAUSE_MS = 20 };
    signal_groups(workers, SIGTERM);
    uint64_t end = clock_milliseconds() + grace_ms;
    while (signal_groups(workers, 0) && clock_milliseconds() < end)
        workers_wait(workers, PAUSE_MS);
    signal_groups(workers, SIGKILL);
    /* One that is stuck in the kernel is given up on. */
    end = clock_milliseconds() + USUAL_GRACE_MS;
    while (reap(workers) && clock_milliseconds() < end) {
        /* Their own children then become ours, for the next round. */
        kernel_kill_children();
        workers_wait(workers, PAUSE_MS);
    }
}

const char *worker_describe_end(Arena *arena, const Worker *worker)
{
    return worker->signal ? string_format(arena, "was killed by signal %d", worker->signal)
                          : string_format(arena, "exited with status %d", worker->status);
}
