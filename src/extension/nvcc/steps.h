/* Running nvcc's own steps one by one. nvcc runs them in a row and always runs them all; here the
 * host's and each arch's run side by side, and each arch's device code is cached by itself. */
#pragma once

#include "extension/compile/task.h"

/* Adds the jobs that preprocess the source. False, with none added, if nvcc must run as a whole. */
bool nvcc_steps_begin(CompileTask *task, Jobs *jobs);

/* Once those are done, adds the rest. `last` is the one that writes the object; it is NULL where
 * the others' results must show whether the host's code needs compiling. */
bool nvcc_steps_continue(CompileTask *task, Jobs *jobs, Job **last, Error *error);

/* Once those are done, adds the jobs that were put off. `last` is NULL if there are none. */
bool nvcc_steps_finish(CompileTask *task, Jobs *jobs, Job **last, Error *error);

/* After a job has failed: whether the slice or the table of lines may be to blame. The unit's next
 * try then does without it. */
bool nvcc_steps_retreat(CompileTask *task, const Job *failed);

/* Once the object is made, caches the parts that were compiled for it. */
bool nvcc_steps_keep(CompileTask *task, Error *error);
