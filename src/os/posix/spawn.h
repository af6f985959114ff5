/* Starting a process. Everything in os/ that runs a program describes it so, and starts it here. */
#pragma once

#include <signal.h>
#include <sys/types.h>

#include "base/text.h"

/* POSIX has it, and leaves it to programs to declare. */
extern char **environ; // NOLINT(readability-redundant-declaration)

enum { STANDARD_STREAMS = 3, SPAWN_OUR_STREAM = -2, SPAWN_NO_INPUT = -1 };

/* How a child that must not outlive this process is held. */
typedef struct {
    /* In the foreground it shares our process group and the signals that we ignore, and dies with
     * us. Otherwise it has a group of its own, and gets SIGTERM so that it can tidy up. */
    bool in_foreground;
    const sigset_t *blocked; /* NULL for none. */
    int ignored;             /* A signal, or 0. */
    const char *folder;      /* NULL for ours. */
} Tie;

typedef struct {
    Strings arguments; /* The first is the program, looked up in PATH if it has no slash. */
    Strings changes;   /* To the environment: "NAME=value" sets, and "NAME" removes. */
    bool starts_empty; /* The changes are all of its environment. */
    int streams[STANDARD_STREAMS];
} Spawn;

/* Each gives 0 or an errno. This one is safe in any host program: it does not fork, and the child
 * inherits neither blocked signals nor ignored ones. */
int spawn_start(Arena *arena, const Spawn *spawn, pid_t *pid);

/* It forks, since posix_spawn cannot make a tie, so it is for the executable only. `*pid` is 0 if
 * no process could be made, and that of one that has ended if the program could not be run. */
int spawn_start_tied(Arena *arena, const Spawn *spawn, Tie tie, pid_t *pid);

/* For those two. A NULL ends each. */
char **spawn_arguments(Arena *arena, const Spawn *spawn);
char **spawn_environment(Arena *arena, const Spawn *spawn);
