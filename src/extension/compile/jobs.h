/* Running commands through ninja, as many at once as the machine's memory allows. */
#pragma once

#include "extension/toolchain/builder.h"

#define GIB (1024 * (uint64_t)MIB)

typedef enum { JOB_WAITING, JOB_DONE, JOB_FAILED } JobState;

typedef struct Job Job;
typedef VEC(Job *) Jobs;

struct Job {
    const char *title;
    Strings command;
    Strings environment; /* "NAME=value" */
    const char *folder;
    Jobs after;
    uint64_t memory; /* What it may take at its peak. */
    /* Called as soon as it has succeeded, so that an interrupted build keeps what it made. */
    bool (*on_success)(void *context, Error *error);
    void *context;

    JobState state;
    const char *log; /* Both of its outputs. */
    bool ran_out_of_memory;
    size_t failure_rank; /* 1 for the first to fail. */
};

NEVER_NULL Job *job_add(Arena *arena, Jobs *jobs, Job job);

/* How many can run at once if each takes so many bytes, unless the user has said. */
size_t jobs_affordable(const Builder *builder, uint64_t memory);

/* Starts no more once one has failed, which their states then show. A job that was killed for
 * memory runs again with fewer beside it. Needs the cache's scratch folder. */
bool jobs_run(Builder *builder, Jobs jobs, Error *error);

/* The messages of a job that failed, under a line that says so. Relative paths in them are made to
 * hold in the working folder. */
void job_describe_failure(Text *text, const Job *job);

/* Whether the first error is in a file below the job's folder. */
bool job_blames_own_file(Arena *arena, const Job *job);
