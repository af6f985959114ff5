/* Which pytorch conda's solver would take for an environment file, as far as the tables tell. */
#pragma once

#include "catalog/conda_builds.h"
#include "inputs/conda/environment_file.h"
#include "machine/machine.h"
#include "model/stack.h"

typedef struct {
    Package torch;
    Channel channel;
    bool is_tabled;     /* The tables gave its release. */
    Dotted last_python; /* The newest that it has a build for; may be unknown. */
    const char *doubt;  /* Why its flavor cannot be told; else NULL. */
} TorchGuess;

/* Whether the package is pytorch, or stands for one of its flavors. */
bool conda_names_torch(const char *conda_name);

/* `wants` are those for the machine's platform, and `cause` is the one that brings torch in. */
TorchGuess conda_guess_torch(Arena *arena, Strings channels, CondaWants wants,
                             const CondaWant *cause, const Machine *machine);
