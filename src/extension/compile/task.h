/* One attempt to compile a unit. */
#pragma once

#include "extension/compile/jobs.h"
#include "extension/plan/plan.h"

/* A link of a harmless name, for a path that nvcc would misread. */
typedef struct {
    const char *link;
    const char *path;
} PathAlias;

typedef struct NvccSteps NvccSteps;

typedef struct {
    CompileUnit *unit;
    const char *folder; /* For its scratch files. */
    const char *object;
    const char *lasting_object; /* Where the command writes it instead; or NULL. */
    Strings command;  /* The plain one, without the flags that write the list of headers. */
    Strings depfiles; /* Where compilers list what they read. */
    Strings precompiled_inputs;     /* What is in its precompiled header. */
    const char *precompiled_folder; /* Where that was made from; or NULL. */
    const char *precompiled_file;
    VEC(PathAlias) aliases;
    NvccSteps *steps;   /* NULL unless nvcc's steps are run one by one. */
    bool took_shortcut; /* If it fails, the plain command may yet work. */
    Jobs jobs;
} CompileTask;

bool task_start(CompileUnit *unit, CompileTask **task, Error *error);

/* Adds a job that runs in the plan's root, to the task's list and to `jobs`. */
NEVER_NULL Job *task_add_job(CompileTask *task, Jobs *jobs, const char *title, Strings command);

/* `command`, made to list the headers that it reads in a new one of the task's depfiles. */
Strings task_with_depfile(CompileTask *task, Strings command);

/* All that was read, by its real names. False if a compiler left no list. */
bool task_read_inputs(Arena *arena, const CompileTask *task, Strings *paths);

/* How many compilers nvcc's --threads would run at once. */
uint64_t unit_threads(const CompileUnit *unit);

/* The most that a compiler is expected to take for the unit. */
uint64_t unit_memory(const CompileUnit *unit);
