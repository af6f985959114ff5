/* What conda packages were built for. Neither PyPI's builds nor its way of naming them apply. */
#pragma once

#include "catalog/conda_builds.h"
#include "machine/machine.h"
#include "model/stack.h"

/* A conda package's part of a Stack, with the flavor that its build string names. `version` and
 * `build` may be NULL. */
Package conda_package(Arena *arena, const char *conda_name, const Version *version,
                      const char *build);

/* Gives torch the device code of the channel's recipe, if the table has it. `is_sure` says that the
 * build is known to come from that recipe. */
void conda_adopt_archs(Package *torch, Channel channel, bool is_sure, const Machine *machine);

/* What torch computes on there. conda-forge calls its Mac builds "cpu", and they have MPS. */
Flavor conda_mac_flavor(const Package *torch, Cpu cpu);

/* pip has put another torch over `replaced`, and conda's companions stay behind, built for that. */
void conda_note_replaced_torch(Packages packages, const Package *replaced);

/* Adds conda's packages to a stack that holds pip's. Those overwrite any of the same name. */
void conda_join_stack(Arena *arena, Stack *stack, Packages from_conda);
