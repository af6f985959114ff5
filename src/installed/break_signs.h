/* What installed files say of the advisories about their releases. People patch them by hand. */
#pragma once

#include "installed/survey.h"

void survey_break_signs(Survey *survey);
