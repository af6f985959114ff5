/* The settings of one run, and the tools that it has found so far. */
#pragma once

#include "extension/describe/extension.h"
#include "extension/toolchain/gpu_toolchain.h"
#include "machine/target.h"

#define NO_SHORTCUTS_VARIABLE "TORCHREADY_NO_SHORTCUTS"

/* Takes lines for people as the work goes on. A zeroed one is silent. */
typedef struct {
    void (*say)(void *context, const char *lines);
    void *context;
} BuildProgress;

typedef struct {
    PythonSetup python;
    TorchInstall torch; /* What the caller knows of it. */
    Profile profile;
    const char *arch_list;
    Strings targets;
    size_t jobs;                /* 0 to work it out. */
    bool ignores_bad_job_limit; /* A MAX_JOBS that is no number, as torch does. */
    bool force;
    bool dry_run;
    bool is_for_backend; /* It makes a wheel, unless it is in place; so does a setup.py. */
    bool is_in_place;
    const char *compile_database; /* The path of compile_commands.json, or NULL for none. */
    BuildProgress progress;
    Warnings *warnings; /* May be NULL. */
} BuildOptions;

typedef struct {
    Arena *arena;
    BuildOptions options;
    Cache cache;
    TargetReader targets;
    Os os; /* The one to write flags for. */
    bool targets_name_gpus;
    bool takes_shortcuts;
    const Compiler *c_compiler;
    const Compiler *cxx_compiler;
    size_t jobs_done; /* For showing progress. */
    size_t jobs_known;
} Builder;

bool builder_open(Arena *arena, const BuildOptions *options, Builder *builder, Error *error);

/* Each is looked for when it is first needed. */
bool builder_python(Builder *builder, bool needs_numpy, const PythonSetup **python, Error *error);
bool builder_torch(Builder *builder, const TorchInstall **torch, Error *error);
bool builder_compiler(Builder *builder, bool is_cxx, const Compiler **compiler, Error *error);

/* On PATH, or beside Python, where pip puts it; NULL if it is missing. */
const char *builder_ninja(const Builder *builder);
#define NINJA_MISSING "ninja is not installed; `pip install ninja` brings it"

PRINTF_LIKE(2, 3) void builder_say(const Builder *builder, const char *format, ...);
