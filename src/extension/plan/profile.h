/* Optimization and debugging: the flags that a profile stands for. */
#pragma once

#include "extension/plan/plan.h"

void profile_add_compile_flags(CompileUnit *unit);
void profile_add_link_flags(ExtensionPlan *plan);

/* Whether the product is built with sanitizers, whose runtime must be loaded first. */
bool profile_has_sanitizers(const ExtensionPlan *plan);

/* Says how to run Python with them. */
void profile_add_sanitizer_note(ExtensionPlan *plan);
