/* What installed packages were built for, from their own files. */
#pragma once

#include "installed/survey.h"

/* Flavors, from the version.py files that builds write. It comes before the loads, which need
 * torch's. */
void survey_flavors(Survey *survey);

/* Device code and NumPy's ABI, from the libraries. It comes after the loads. */
void survey_binaries(Survey *survey);

/* From its version.py alone, with no survey. */
Flavor installed_torch_flavor(Arena *arena, FileTree *files, const Distribution *torch);
