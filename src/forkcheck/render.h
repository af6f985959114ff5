/* The report of a forkcheck. */
#pragma once

#include "forkcheck/forkcheck.h"
#include "report/printer.h"

/* Leaves out the result's `trouble`, which the caller gives as its error. */
void forkcheck_render_text(Printer *printer, const ForkcheckResult *result);

void forkcheck_render_json(Text *out, const ForkcheckResult *result);

/* "error", "warning" or "note". */
const char *initialization_severity(InitializationEffect effect);

/* One sentence on what an initialization did. */
const char *initialization_message(Arena *arena, const ForkcheckResult *result,
                                   const Initialization *initialization);
