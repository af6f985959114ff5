/* TORCHREADY_FAST_EDITS: the device pass reads a slice of the headers. A slice can be wrong without
 * any error, so a source must first show the same device code with it as without, and each sliced
 * build is compared again in the background. */
#pragma once

#include "extension/cache/record.h"
#include "extension/nvcc/listing.h"

#define FAST_EDITS_VARIABLE "TORCHREADY_FAST_EDITS"

/* Whether they are asked for, and this source has earned them. */
bool fast_edits_apply(const CompileUnit *unit);

/* Where a sliced object is recorded, apart from those that any build may use. */
CachedStep fast_edits_step(const CompileUnit *unit);

/* Replaces the pass's input with its slice. False, with nothing changed, if it cannot be read. */
bool fast_edits_slice(const NvccListing *listing, const DevicePass *device);

/* Says why a source is not sliced, and warns once if its slice was found to be wrong. */
void fast_edits_report(const CompileUnit *unit);

/* Mentions them, the first time that an edit of a kernel has been slow. */
void fast_edits_suggest(const CompileUnit *unit, uint64_t milliseconds);

/* Whether the unit's object has yet to be compared; and for later_start(), that comparison. */
bool fast_edits_need_check(const CompileUnit *unit);
void fast_edits_check(CompileUnit *unit);
