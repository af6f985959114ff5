/* CUDA's libraries that a package opens by name, so that no link shows the need. */
#pragma once

#include "installed/survey.h"

/* It comes after the loads, and after the packages' flavors are known. */
void survey_opened_libraries(Survey *survey);
