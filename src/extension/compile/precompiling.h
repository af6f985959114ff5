/* Making a precompiled header. */
#pragma once

#include "extension/plan/plan.h"

/* For later_start(). Does nothing if the unit's is made, or being made. */
void precompile_for(CompileUnit *unit);
