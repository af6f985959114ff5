/* How packages prepare the loads of their DLLs on Windows. */
#pragma once

#include "installed/survey.h"

/* The process with the directories that delvewheel has the package add. */
const Process *windows_prepare_import(const Survey *survey, const InstalledPackage *member,
                                      const Process *process);

/* torch adds its directories, and loads each DLL of torch/lib. Advances `survey->process`. */
LoadFaults windows_preload_torch(Survey *survey, const char *folder);

void survey_openmp_copies(Survey *survey);
