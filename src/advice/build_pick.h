/* Trying one of PyTorch's builds against the targets of its platform. */
#pragma once

#include "advice/package_requests.h"
#include "machine/machine.h"
#include "model/stack.h"
#include "project/manifest/config.h"

typedef struct {
    const Machine *machine;
    Dotted python; /* If unknown, any that `pythons` allows will do. */
    bool free_threaded;
    Specifiers pythons;
    const ExpectedSource *source; /* NULL for any. */
    bool spare_cuda;              /* It has no GPU, and complains of the download. */

    /* For a target that has a torch already, and should keep its index if it can. */
    bool has_torch;
    bool is_content; /* Nothing is wrong with that torch: one of its kind will do. */
    Flavor present;  /* Of that torch. */
    Dotted present_release;
    Flavor present_index; /* Unknown for the default index. */
} PickTarget;

typedef VEC(PickTarget) PickTargets;

/* What keeps a build from a target. A set of them is a sum. */
typedef enum {
    OBSTACLE_GPU = 1 << 0,
    OBSTACLE_UNKNOWN_CODE = 1 << 1, /* The tables do not say whether it runs on the GPU. */
    OBSTACLE_DRIVER = 1 << 2,
    OBSTACLE_PYTHON = 1 << 3,
    OBSTACLE_GLIBC = 1 << 4,
    OBSTACLE_SOURCE = 1 << 5,
    OBSTACLE_TORCH_REQUEST = 1 << 6,
    OBSTACLE_COMPANION = 1 << 7,
} Obstacle;

/* A build, where it is taken from, and how it fares on the targets of its platform. */
typedef struct {
    const TorchBuild *build;
    bool from_index;  /* From PyTorch's index of its flavor, rather than the default one. */
    bool keeps_index; /* A target takes its torch from there already. */
    CompanionPins companions;
    const PackageRequest
        *unmet;          /* With OBSTACLE_COMPANION, the first that has no release for it. */
    Dotted first_python; /* The range that it and its companions have wheels for. */
    Dotted last_python;
    Dotted driver; /* The oldest that runs it on these targets; unknown if none is needed. */
    unsigned obstacles;
    size_t warnings; /* Targets that it runs on only by PTX, or without a GPU they may have. */
} BuildPick;

/* The same text for targets that no build can tell apart, as most nodes of a cluster are. */
const char *target_kind(Arena *arena, const PickTarget *target);

/* The first of each kind. */
PickTargets targets_distinct(Arena *arena, PickTargets targets);

bool target_is_on(const PickTarget *target, Os os, Cpu cpu);
BuildHost target_host(const PickTarget *target);

/* Looks only at the machines and at the request for torch, which is quick. Targets of other
 * platforms are passed over. */
BuildPick pick_try(Arena *arena, const TorchBuild *row, const PackageRequests *requests,
                   PickTargets targets);

/* Completes it. */
void pick_add_companions(Arena *arena, BuildPick *pick, const PackageRequests *requests,
                         PickTargets targets);

/* Whether the build would serve the target with no finding, its wheels' tags aside. */
bool sheet_suits(const Sheet *sheet, const PickTarget *target);

/* "torch 2.9.1+cu129", or "PyPI's torch 2.9.1 (cu128)". */
const char *pick_title(Arena *arena, const BuildPick *pick);

/* "Python 3.10 to 3.14". */
const char *pick_pythons(Arena *arena, const BuildPick *pick);
