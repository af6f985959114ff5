#include "forkcheck/watcher/forks.h"

#include <sched.h>
#include <stdatomic.h>
#include <string.h>
#include <unistd.h>

#include "forkcheck/watcher/native.h"
#include "forkcheck/watcher/python.h"
#include "forkcheck/watcher/torch.h"
#include "machine/helper.h"

/* What pthread_atfork calls. Neither vfork nor posix_spawn runs the handlers. */
static int (*register_fork_handlers)(Function before, Function in_parent, Function in_child,
                                     void *library);

static _Atomic(pid_t) initializer;   /* 0 until CUDA is initialized; children inherit it. */
static _Atomic(pid_t) settled_child; /* The process whose later calls can tell nothing new. */
static atomic_flag forking = ATOMIC_FLAG_INIT;
static Event *coming_fork; /* Belongs to the thread that set `forking`. */

/* torchready's probe asks the driver in a program of its own, which is not worth a report. */
static bool is_probe_helper;

__attribute__((constructor)) static void recognize_probe_helper(int argc, char **argv)
{
    is_probe_helper = argc > 1 && strcmp(argv[1], HELPER_FLAG) == 0;
}

void forks_attach(const Symbols *libc)
{
    (void)SYMBOLS_BIND(libc, register_fork_handlers, "__register_atfork");
}

static Event *event_with_stack(RecordKind kind, const char *name)
{
    Event *event = event_new(kind, (uint64_t)initializer, name);
    python_add_stack(event);
    if (!event_innermost_file(event))
        native_add_stack(event);
    return event;
}

/* The stack is read in the parent: in the child, the interpreter is not yet fit to run. */
static void before_fork(void)
{
    Event *event = event_with_stack(RECORD_FORKED, "");
    torch_prepare_for_fork();
    while (atomic_flag_test_and_set(&forking))
        sched_yield();
    coming_fork = event;
}

static void after_fork_in_parent(void)
{
    event_free(coming_fork);
    atomic_flag_clear(&forking);
}

static void after_fork_in_child(void)
{
    event_send(coming_fork);
    atomic_flag_clear(&forking);
    torch_watch_in_child(forks_note_call);
}

void forks_note_initialization(void)
{
    pid_t nobody = 0;
    if (is_probe_helper || !atomic_compare_exchange_strong(&initializer, &nobody, getpid()))
        return;
    event_send(event_with_stack(RECORD_INITIALIZED, ""));
    if (register_fork_handlers)
        register_fork_handlers(before_fork, after_fork_in_parent, after_fork_in_child, NULL);
}

/* torchready.in_bad_fork() finds its answer by making a query fail, which harms nobody. */
static bool is_own_query(const Event *event)
{
    const char *file = event_innermost_file(event);
    return file && strstr(file, "torchready/_fork.py");
}

/* Comparing process ids also finds children that were made without the fork handlers. */
static bool is_unsettled_child(pid_t process)
{
    return initializer && process != initializer && process != settled_child;
}

void forks_note_exec(void)
{
    if (is_unsettled_child(getpid()))
        event_announce(RECORD_EXEC);
}

void forks_note_call(const char *name)
{
    pid_t self = getpid();
    if (!is_unsettled_child(self))
        return;
    /* The runtime's exit handlers tidy up through the driver, and ignore that it fails. */
    if (native_is_exiting()) {
        settled_child = self;
        return;
    }
    Event *event = event_with_stack(RECORD_CALLED, name);
    if (is_own_query(event)) {
        event_free(event);
        return;
    }
    settled_child = self;
    event_send(event);
}
