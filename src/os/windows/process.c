#include "os/process.h"

#include <stdlib.h>

#include "os/clock.h"
#include "os/windows/api.h"

enum { OUTPUTS = 2, PIPE_SIZE = 1 << 20 };

struct Subprocess {
    HANDLE job; /* Closing it kills the process, and all that it started. */
    HANDLE process;
    HANDLE outputs[OUTPUTS];
    HANDLE childs_ends[1 + OUTPUTS];
    Text collected[OUTPUTS];
    uint64_t deadline; /* 0 for none. */
    ProcessResult result;
};

static void dispose(void *resource)
{
    Subprocess *child = resource;
    handle_close(&child->job);
    handle_close(&child->process);
    for (size_t i = 0; i < OUTPUTS; i++)
        handle_close(&child->outputs[i]);
    for (size_t i = 0; i <= OUTPUTS; i++)
        handle_close(&child->childs_ends[i]);
}

static bool open_pipes(Subprocess *child, Str input)
{
    HANDLE ours = NULL;
    bool is_open = CreatePipe(&child->childs_ends[0], &ours, NULL, PIPE_SIZE) &&
                   (!input.len || WriteFile(ours, input.ptr, (DWORD)input.len, &(DWORD){0}, NULL));
    handle_close(&ours);
    for (size_t i = 0; is_open && i < OUTPUTS; i++)
        is_open = CreatePipe(&child->outputs[i], &child->childs_ends[i + 1], NULL, PIPE_SIZE);
    return is_open;
}

bool subprocess_start(Arena *arena, const ProcessSpec *spec, Subprocess **process, Error *error)
{
    Subprocess *child = *process = ARENA_NEW(arena, Subprocess);
    *child = (Subprocess){CreateJobObjectA(NULL, NULL), .collected = {{arena}, {arena}}};
    arena_defer(arena, dispose, child);
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits = {.BasicLimitInformation.LimitFlags =
                                                       JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE |
                                                       JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION};
    SetInformationJobObject(child->job, JobObjectExtendedLimitInformation, &limits, sizeof limits);
    bool has_started =
        (open_pipes(child, spec->input) || error_from_windows(error, spec->arguments.items[0])) &&
        spawn_start(arena, spec->arguments, spec->environment, child->childs_ends, child->job,
                    &child->process, error);
    for (size_t i = 0; i <= OUTPUTS; i++)
        handle_close(&child->childs_ends[i]);
    child->deadline = spec->time_limit_ms ? clock_milliseconds() + spec->time_limit_ms : 0;
    return has_started;
}

static void collect(HANDLE pipe, Text *text)
{
    char buffer[64 * KIB];
    DWORD waiting = 0;
    if (!pipe || !PeekNamedPipe(pipe, NULL, 0, NULL, &waiting, NULL))
        return;
    for (DWORD got; waiting && ReadFile(pipe, buffer, SMALLER(waiting, sizeof buffer), &got, NULL);
         waiting -= got)
        text_add_str(text, str_slice((Str){buffer, got}, 0, PROCESS_OUTPUT_LIMIT - text->len));
}

bool subprocess_poll(Subprocess *process, ProcessResult *result)
{
    const DWORD first_exception = 0xC0000000;
    DWORD status = 0;
    bool ended = !process->process;
    if (!ended && WaitForSingleObject(process->process, 0) == WAIT_OBJECT_0) {
        GetExitCodeProcess(process->process, &status);
        process->result = (ProcessResult){
            status >= first_exception ? PROCESS_SIGNALLED : PROCESS_EXITED, (int)status};
        ended = true;
    } else if (!ended && process->deadline && clock_milliseconds() >= process->deadline) {
        process->result = (ProcessResult){PROCESS_TIMED_OUT};
        ended = true;
    }
    for (size_t i = 0; i < OUTPUTS; i++)
        collect(process->outputs[i], &process->collected[i]);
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

/* Nothing can wait for a plain pipe, so this is only a short pause. */
void subprocesses_wait(Subprocesses processes, unsigned milliseconds)
{
    enum { LONGEST_PAUSE = 5 };
    if (processes.count && processes.items[0]->process)
        WaitForSingleObject(processes.items[0]->process, SMALLER(milliseconds, LONGEST_PAUSE));
    else
        Sleep(processes.count ? SMALLER(milliseconds, LONGEST_PAUSE) : milliseconds);
}

bool process_run(Arena *arena, const ProcessSpec *spec, ProcessResult *result, Error *error)
{
    Subprocess *child;
    if (!subprocess_start(arena, spec, &child, error))
        return false;
    while (!subprocess_poll(child, result))
        subprocesses_wait((Subprocesses){&child, 1}, UINT_MAX);
    return true;
}

/* The job of whoever started this process ends it, even if they are gone. */
void process_limit_own_time(uint64_t milliseconds)
{
    (void)milliseconds;
}

void process_exit_now(int status)
{
    TerminateProcess(GetCurrentProcess(), (UINT)status);
    abort();
}
