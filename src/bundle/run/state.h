/* What a run was asked to do, and what has come of it. */
#pragma once

#include "bundle/run/progress.h"
#include "inputs/easybuild/recipe_plan.h"

typedef enum { TESTS_NONE, TESTS_SKIPPED, TESTS_PASSED } TestsOutcome;

typedef struct {
    const char *key; /* The content key under which it is kept; may be NULL. */
    TestsOutcome tests;
} BuiltPackage;

typedef struct {
    bool enabled;
    const char *partition; /* These two may be NULL. */
    const char *test_partition;
    Strings arguments;      /* For every sbatch, */
    Strings test_arguments; /* and then for those that run tests. */
} SlurmChoice;

/* Every field but `prefix` may be left out. */
typedef struct {
    const char *prefix;
    const char *store;       /* Else in the work folder, which is PREFIX.work. */
    const char *module_path; /* A folder of modules that also gets the module file. */
    bool tcl_module;
    const char *optarch;
    Strings kept_variables;
    Strings accepted;
    Strings check_options; /* More of them, for the check at the end. */
    bool rebuild;
    bool in_order;
    bool skip_tests;
    uint64_t test_limit_s; /* 0 for none. */
    size_t jobs;           /* 0 for a job for each CPU, */
    uint64_t memory;       /* and for all the bytes that are free. */
    SlurmChoice slurm;
    ProgressDisplay display;
} BundleOptions;

typedef enum {
    BUNDLE_FAILED,
    BUNDLE_INTERRUPTED,
    BUNDLE_INSTALLED,
    BUNDLE_UP_TO_DATE,
} BundleOutcome;

typedef struct {
    const RecipePlan *plan;
    const BundleOptions *options;
    Bundle bundle;
    RunProgress progress;
    BundleOutcome outcome;
    uint64_t elapsed_ms;
    BuiltPackage *packages;
} BundleBuild;

static inline bool bundle_is_installed(const BundleBuild *build)
{
    return build->outcome == BUNDLE_INSTALLED || build->outcome == BUNDLE_UP_TO_DATE;
}
