/* Copies of NVIDIA's libraries that win over the installed ones, link, and are too old. */
#pragma once

#include "installed/survey.h"

/* It follows the imports. */
void survey_older_copies(Survey *survey);
