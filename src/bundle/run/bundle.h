/* One run of `bundle build`: all that was settled before the first step. It is saved, so that each
 * step can be a process of its own, on any machine that sees the same files. */
#pragma once

#include "inputs/easybuild/recipe.h"

/* What a package's source shows of its build. */
typedef struct {
    const char *root;  /* Where it starts, in the folder into which it is unpacked. */
    Strings names;     /* Normalised: what it declares or imports in order to build. */
    size_t compiled;   /* Source files for a compiler, */
    size_t kernels;    /* and those among them for nvcc. */
    bool failed_early; /* It did not build with only what it names. */
} SourceNeeds;

typedef struct {
    const RecipePackage *recipe;
    const char *label; /* For its files; no other member has it. */
    bool names_prefix; /* In the commands for its build, which so may use all that is there. */
    const char *key;   /* Of all that goes into its build, but for other Python packages. */
    Strings sources;   /* Verified files, one for each of the recipe's. */
    Strings patches;

    /* store_refresh() sets these. */
    const SourceNeeds *needs; /* NULL until its source has been surveyed. */
    size_t horizon;           /* Its build sees so many of the first members. */
    const char *entry;        /* Its folder in the store; NULL until all that it sees is built. */
    bool is_built;
} BundleMember;

typedef struct {
    Arena *arena;
    Recipe recipe;
    VEC(BundleMember) members;

    const char *prefix;
    const char *work;  /* Beside the prefix: logs, and the stage that will replace the prefix. */
    const char *store; /* Built packages, by key. */
    const char *run;   /* This run's own folder. */

    const char *python;
    const char *python_folder; /* "python3.12" */
    Dotted python_version;
    Strings distributions;  /* "NAME=VERSION" for each package that the Python has. */
    const char *test_key;   /* Of what tests depend on outside the bundle. */
    Strings settings;       /* "NAME=value", for every package. */
    Strings mapped_roots;   /* Of prerequisites that no module has put in the search paths. */
    Strings kept_variables; /* Names that the user lets through. */
    Strings check_options;
    Strings accepted; /* Packages whose version or device code only gets a warning. */
    ArchList archs;
    bool uses_cuda;
    bool in_order;
    bool skip_tests;
    uint64_t test_limit_s;
} Bundle;

/* Into and out of the folder `run`. */
bool bundle_save(const Bundle *bundle, Error *error);
bool bundle_load(Arena *arena, const char *run, Bundle *bundle, Error *error);

/* Adds a member, with only what the recipe settles, for each of the recipe's packages. */
void bundle_add_members(Bundle *bundle);

/* Steps that concern the whole bundle have the index after the last member's. */
const char *bundle_label(const Bundle *bundle, size_t index);
const char *bundle_title(const Bundle *bundle, size_t index);
const char *bundle_log(const Bundle *bundle, size_t index);

const char *bundle_stage(const Bundle *bundle);

/* Where packages go in a prefix: TREE/lib/python3.12/site-packages. */
const char *bundle_site(const Bundle *bundle, const char *tree);

/* Steps hold a shared lock on LOCK_STEPS, so that a new run can wait out those of a killed one. */
enum { LOCK_RUN, LOCK_STEPS };
const char *bundle_lock(const Bundle *bundle);

/* The value of `name` in a list of "NAME=value", or NULL. */
const char *setting_find(Strings settings, const char *name);

/* Whether something is done to the prefix after its files are there. */
bool member_changes_install(const BundleMember *member);

/* Whether its build may write the prefix's name into files. pip's builds are never told it. */
bool member_sees_prefix(const BundleMember *member);
