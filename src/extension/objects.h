/* From units to objects in the cache. */
#pragma once

#include "extension/plan/plan.h"

/* Sets the digest of the unit's object, if the cache has a record of it. */
bool unit_find_digest(CompileUnit *unit);

/* Gives every unit of the plans its object, compiling those that the cache lacks. What compilers
 * refuse is described in `failure`, and is no error here. */
bool compile_plans(Builder *builder, ExtensionPlans plans, Text *failure, Error *error);
