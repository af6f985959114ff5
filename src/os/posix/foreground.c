#include "os/foreground.h"

#include <signal.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "os/file.h"
#include "os/posix/kernel.h"
#include "os/posix/spawn.h"

enum { GRACE_MILLISECONDS = 2000, POLL_MILLISECONDS = 5 };

typedef struct {
    sigset_t awaited;
    sigset_t old_mask;
    struct sigaction old_child_action;
} Signals;

static void take_signals(Signals *signals)
{
    static const int numbers[] = {SIGHUP,  SIGINT,  SIGQUIT, SIGTERM,  SIGUSR1,
                                  SIGUSR2, SIGALRM, SIGCONT, SIGWINCH, SIGCHLD};
    sigemptyset(&signals->awaited);
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        sigaddset(&signals->awaited, numbers[i]);
    sigprocmask(SIG_BLOCK, &signals->awaited, &signals->old_mask);
    /* If it were ignored, the command's exit status would be thrown away. */
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, &signals->old_child_action);
}

static void restore_signals(const Signals *signals)
{
    sigaction(SIGCHLD, &signals->old_child_action, NULL);
    sigprocmask(SIG_SETMASK, &signals->old_mask, NULL);
}

/* A terminal signals the whole process group, so the command has had those already; but a
 * hang-up goes to the session's leader alone. */
static bool needs_passing_on(TakenSignal signal, pid_t child)
{
    if (signal.is_from_terminal)
        return signal.number == SIGHUP && getsid(0) == getpid();
    return signal.number && signal.number != SIGCHLD && signal.sender != child;
}

static int wait_for(pid_t child, const Signals *signals)
{
    for (;;) {
        int status;
        for (pid_t ended; (ended = waitpid(-1, &status, WNOHANG)) > 0;) {
            if (ended == child)
                return status;
        }
        TakenSignal signal = kernel_take_signal(&signals->awaited, INT32_MAX);
        if (needs_passing_on(signal, child))
            kill(child, signal.number);
    }
}

/* Whether all the orphans ended in time. Signals that came too late for the command are dropped. */
static bool wait_for_orphans(const Signals *signals)
{
    pid_t ended = 0;
    for (int waited = 0; waited < GRACE_MILLISECONDS; waited += POLL_MILLISECONDS) {
        while ((ended = waitpid(-1, NULL, WNOHANG)) > 0)
            continue;
        if (ended < 0)
            break;
        nanosleep(&(struct timespec){.tv_nsec = POLL_MILLISECONDS * 1000000L}, NULL);
    }
    while (kernel_take_signal(&signals->awaited, 0).number)
        continue;
    return ended < 0;
}

bool foreground_run(Arena *arena, Strings command, Strings settings, CommandEnd *end, Error *error)
{
    Signals signals;
    take_signals(&signals);
    kernel_adopt_orphans(true);
    Spawn spawn = {command, settings,
                   .streams = {SPAWN_OUR_STREAM, SPAWN_OUR_STREAM, SPAWN_OUR_STREAM}};
    Tie tie = {true, &signals.old_mask,
               signals.old_child_action.sa_handler == SIG_IGN ? SIGCHLD : 0};
    pid_t child;
    int failure = spawn_start_tied(arena, &spawn, tie, &child);
    if (!failure) {
        int status = wait_for(child, &signals);
        *end = (CommandEnd){.status = WIFEXITED(status) ? WEXITSTATUS(status) : 0,
                            .signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0,
                            .left_processes = !wait_for_orphans(&signals)};
    }
    kernel_adopt_orphans(false);
    restore_signals(&signals);
    return !failure || error_from_errno(error, command.items[0], failure);
}
