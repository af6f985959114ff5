/* Running another program to its end, and collecting what it writes.
 *
 * Safe inside any host program: there is no fork(), no signal handler, and no wait for a child
 * other than our own. */
#pragma once

#include "base/text.h"

typedef struct {
    Strings arguments;      /* The first is the program, looked up in PATH if it has no slash. */
    Strings environment;    /* Changes to ours: "NAME=value" sets, and "NAME" removes. */
    uint64_t time_limit_ms; /* 0 for none. */
    Str input;              /* A few KiB at most: for what `ps` must not show. */
} ProcessSpec;

/* The most that is kept of each of the two outputs. The rest is read and dropped. */
#define PROCESS_OUTPUT_LIMIT (16 * MIB)

typedef enum {
    PROCESS_EXITED,
    PROCESS_SIGNALLED,
    PROCESS_TIMED_OUT, /* It was killed. */
    PROCESS_VANISHED,  /* It ended, but the host program took its status or ignores SIGCHLD. */
} ProcessEnd;

typedef struct {
    ProcessEnd end;
    int code; /* The exit status, or the signal or Windows's exception. */
    Str output;
    Str errors;
} ProcessResult;

static inline bool process_succeeded(const ProcessResult *result)
{
    return result->end == PROCESS_EXITED && result->code == 0;
}

/* False only if it could not be started. */
bool process_run(Arena *arena, const ProcessSpec *spec, ProcessResult *result, Error *error);

/* The same in steps, to follow several at once. Releasing the arena kills one that still runs. */
typedef struct Subprocess Subprocess;
typedef VEC(Subprocess *) Subprocesses;

bool subprocess_start(Arena *arena, const ProcessSpec *spec, Subprocess **process, Error *error);

/* Collects what it has written, without waiting, and says whether it has ended. `result` has the
 * outputs so far in either case. */
bool subprocess_poll(Subprocess *process, ProcessResult *result);

/* Forgets the output collected so far, so that any amount can pass through. */
void subprocess_drop_output(Subprocess *process);

/* Sleeps until one of them may have news, or for `milliseconds`. */
void subprocesses_wait(Subprocesses processes, unsigned milliseconds);

/* "exited with status 3", "crashed (signal 11)" and so on. */
const char *process_describe_end(Arena *arena, const ProcessSpec *spec,
                                 const ProcessResult *result);

/* The last line of its errors, which is where most programs give the cause. */
const char *process_last_words(Arena *arena, const ProcessResult *result);

/* Has the system kill this process after so long, even if whoever started it is gone. */
void process_limit_own_time(uint64_t milliseconds);

/* Ends this process without running the exit handlers of the libraries that it loaded. */
_Noreturn void process_exit_now(int status);
