#include "os/posix/kernel.h"

#include <dirent.h>
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/str.h"
#include "os/resources.h"

void kernel_signal_at_parent_death(int number)
{
    prctl(PR_SET_PDEATHSIG, number);
}

void kernel_adopt_orphans(bool adopts)
{
    prctl(PR_SET_CHILD_SUBREAPER, (unsigned long)adopts);
}

static bool is_our_child(uint64_t pid)
{
    char text[512];
    (void)snprintf(text, sizeof text, "/proc/%d/stat", (int)pid);
    int file = open(text, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return false;
    ssize_t size = read(file, text, sizeof text);
    close(file);
    /* "PID (NAME) STATE PARENT ...", where the name may hold anything. */
    Str line = {text, size > 0 ? (size_t)size : 0};
    size_t name_end = str_find_last_char(line, ')');
    Str rest = name_end == STR_NOT_FOUND ? STR("") : str_skip(line, name_end + strlen(") S "));
    uint64_t parent;
    return str_take_number(&rest, &parent) && parent == (uint64_t)getpid();
}

void kernel_kill_children(void)
{
    DIR *processes = opendir("/proc");
    if (!processes)
        return;
    for (const struct dirent *entry; (entry = readdir(processes));) {
        uint64_t pid;
        if (str_to_number(str_from(entry->d_name), &pid) && is_our_child(pid))
            kill((pid_t)pid, SIGKILL);
    }
    closedir(processes);
}

bool kernel_exchange_names(const char *a, const char *b)
{
    return syscall(SYS_renameat2, AT_FDCWD, a, AT_FDCWD, b, RENAME_EXCHANGE) == 0;
}

bool kernel_pipe(int ends[2], int flags)
{
    return pipe2(ends, O_CLOEXEC | flags) == 0;
}

int kernel_poll(struct pollfd *watched, nfds_t count, long nanoseconds)
{
    return ppoll(watched, count, &(struct timespec){.tv_nsec = nanoseconds}, NULL);
}

unsigned kernel_cpu_count(void)
{
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? (unsigned)CPU_COUNT(&allowed) : 1;
}

void resources_lend_huge_pages(Arena *arena)
{
    const size_t page = 2 * MIB;
    const size_t size = 2 * page;
    char *start =
        mmap(NULL, size + page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (start == MAP_FAILED)
        return;
    start += -(uintptr_t)start % page;
    if (madvise(start, size, MADV_HUGEPAGE) == 0)
        arena_lend(arena, start, size);
}

TakenSignal kernel_take_signal(const sigset_t *signals, uint64_t milliseconds)
{
    struct timespec limit = {(time_t)(milliseconds / 1000), (long)(milliseconds % 1000) * 1000000};
    siginfo_t taken;
    return sigtimedwait(signals, &taken, &limit) > 0
               ? (TakenSignal){taken.si_signo, taken.si_code == SI_KERNEL, taken.si_pid}
               : (TakenSignal){0};
}
