/* Sheets as text. docs/reference/catalog.md describes the format. */
#pragma once

#include "base/source.h"
#include "sheet/wheel_sheet.h"

#define SHEETS_HEADER "torchready sheets 1"
#define SHEETS_SUFFIX ".sheets"

/* Appends a whole file for one sheet. */
void sheet_write(Text *out, const WheelSheet *sheet);

/* Appends to both lists. Keys that a later release may add are skipped. */
bool sheets_read(Arena *arena, const Source *source, WheelSheets *sheets, ListedReleases *releases,
                 Error *error);
