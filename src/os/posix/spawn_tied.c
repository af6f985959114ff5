/* Apart from spawn.c, so that fork() is not linked into the library. */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "os/posix/kernel.h"
#include "os/posix/spawn.h"
#include "os/stream.h"

/* In the child. False with errno set. */
static bool prepare(const Spawn *spawn, Tie tie, pid_t parent)
{
    if (!tie.in_foreground) {
        setpgid(0, 0);
        for (int number = 1; number <= SIGTERM; number++)
            (void)signal(number, SIG_DFL);
    }
    (void)signal(SIGCHLD, SIG_DFL);
    if (tie.ignored)
        (void)signal(tie.ignored, SIG_IGN);
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, tie.blocked ? tie.blocked : &none, NULL);
    kernel_signal_at_parent_death(tie.in_foreground ? SIGKILL : SIGTERM);
    if (getppid() != parent)
        _exit(EXIT_FAILURE);
    for (int i = 0; i < STANDARD_STREAMS; i++) {
        int stream = spawn->streams[i];
        if (stream == SPAWN_NO_INPUT)
            stream = open("/dev/null", O_RDONLY | O_CLOEXEC);
        if (stream != SPAWN_OUR_STREAM && (stream < 0 || dup2(stream, i) < 0))
            return false;
    }
    return !tie.folder || chdir(tie.folder) == 0;
}

int spawn_start_tied(Arena *arena, const Spawn *spawn, Tie tie, pid_t *pid)
{
    char **arguments = spawn_arguments(arena, spawn);
    char **environment = spawn_environment(arena, spawn);
    int report[2];
    *pid = 0;
    if (!kernel_pipe(report, 0))
        return errno;
    pid_t parent = getpid();
    pid_t child = fork();
    int failure = child < 0 ? errno : 0;
    if (child == 0) {
        environ = environment;
        if (prepare(spawn, tie, parent))
            execvp(arguments[0], arguments);
        failure = errno;
        stream_write(report[1], (Str){(const char *)&failure, sizeof failure});
        _exit(EXIT_FAILURE);
    }
    close(report[1]);
    if (read(report[0], &failure, sizeof failure) > 0)
        waitpid(child, NULL, 0);
    close(report[0]);
    *pid = LARGER(child, 0);
    return failure;
}
