/* The programs and headers with which packages compile code at its first use. */
#pragma once

#include "installed/survey.h"

void survey_jit_tools(Survey *survey);
