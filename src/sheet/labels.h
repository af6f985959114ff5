/* What a local tag says about a build. */
#pragma once

#include "sheet/sheet.h"

/* Fills in the flavor, torch release and string ABI of "cu12torch2.6cxx11abiFALSE". */
void label_describe(Str label, Sheet *sheet);
