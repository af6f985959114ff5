/* kernel.h with POSIX alone, where children can outlive a parent that is killed. */
#include "os/posix/kernel.h"
#include "os/resources.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

void kernel_signal_at_parent_death(int number)
{
    (void)number;
}

void kernel_adopt_orphans(bool adopts)
{
    (void)adopts;
}

void kernel_kill_children(void)
{
}

bool kernel_exchange_names(const char *a, const char *b)
{
    (void)a, (void)b;
    errno = ENOSYS;
    return false;
}

bool kernel_pipe(int ends[2], int flags)
{
    if (pipe(ends) != 0)
        return false;
    for (int i = 0; i < 2; i++) {
        fcntl(ends[i], F_SETFD, FD_CLOEXEC);
        fcntl(ends[i], F_SETFL, flags);
    }
    return true;
}

int kernel_poll(struct pollfd *watched, nfds_t count, long nanoseconds)
{
    enum { MILLISECOND = 1000000 };
    return poll(watched, count, (int)((nanoseconds + MILLISECOND - 1) / MILLISECOND));
}

unsigned kernel_cpu_count(void)
{
    long count = sysconf(_SC_NPROCESSORS_ONLN);
    return count > 0 ? (unsigned)count : 1;
}

void resources_lend_huge_pages(Arena *arena)
{
    (void)arena;
}

/* macOS has no sigtimedwait(). */
TakenSignal kernel_take_signal(const sigset_t *signals, uint64_t milliseconds)
{
    enum { LONGEST_PAUSE = 5 };
    sigset_t pending;
    sigpending(&pending);
    for (int number = 1; number < NSIG; number++) {
        if (sigismember(signals, number) == 1 && sigismember(&pending, number) == 1 &&
            sigwait(signals, &number) == 0)
            return (TakenSignal){number, number == SIGINT || number == SIGQUIT};
    }
    poll(NULL, 0, (int)SMALLER(milliseconds, LONGEST_PAUSE));
    return (TakenSignal){0};
}
