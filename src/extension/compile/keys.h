/* What an object and a linked file depend on, apart from headers. */
#pragma once

#include "extension/cache/record.h"
#include "extension/plan/plan.h"

/* Sets the unit's key, and the digest of its source. */
bool unit_make_key(CompileUnit *unit, Error *error);

CachedStep unit_step(const CompileUnit *unit);

/* The part of that which is about the compiler, its flags, Python and torch. */
void key_add_compilation(CacheKey *key, const CompileUnit *unit, Strings flags);

/* For -march=native: nodes that share a cache may have different CPUs. May be NULL. */
const char *cpu_features(Arena *arena);

/* Needs the digest of every object. */
CacheKey link_key(const ExtensionPlan *plan);

/* Whether the object holds debugging information, which names the folder that it was built in. */
bool unit_records_its_folder(const CompileUnit *unit);

/* Whether the compiler writes or reads files beside the object, as it does for coverage. Such an
 * object is made in the project's folder, and never reused. */
bool unit_uses_side_files(const CompileUnit *unit);

/* "compiling ops.cpp" */
const char *unit_title(const CompileUnit *unit);
