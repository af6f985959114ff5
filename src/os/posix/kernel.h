/* What POSIX lacks, and each system has in a way of its own. */
#pragma once

#include <poll.h>
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/stat.h>

/* This process gets that signal when the one that started it dies. */
void kernel_signal_at_parent_death(int number);

/* Whether descendants whose parents die become children of this process. */
void kernel_adopt_orphans(bool adopts);

/* Adopted ones too. */
void kernel_kill_children(void);

/* In one step. False with errno set. */
bool kernel_exchange_names(const char *a, const char *b);

/* Its ends are closed by exec. `flags` is 0 or O_NONBLOCK. False with errno set. */
bool kernel_pipe(int ends[2], int flags);

/* poll(), for less than a second. */
int kernel_poll(struct pollfd *watched, nfds_t count, long nanoseconds);

/* Apple's names for the times of a file. */
#ifdef __APPLE__
#define st_mtim st_mtimespec
#define st_ctim st_ctimespec
#define st_atim st_atimespec
#endif

/* Those that this process may run on. */
unsigned kernel_cpu_count(void);

typedef struct {
    int number; /* 0 for none. */
    bool is_from_terminal;
    pid_t sender; /* 0 if that is not known. */
} TakenSignal;

/* Takes one of the blocked `signals`, waiting at most so long. It may give up sooner. */
TakenSignal kernel_take_signal(const sigset_t *signals, uint64_t milliseconds);
