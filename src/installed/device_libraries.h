/* Which of a package's libraries hold the GPU code that it would run. */
#pragma once

#include "installed/parts.h"

/* Sets the package's `sheet.libraries`, and from the largest of them its flavor and code. */
void device_libraries_find(const Survey *survey, const InstalledPackage *member,
                           OwnLibraries parts);

/* All but its `reach`. */
CodeLibrary code_library_of(const Survey *survey, const OwnLibrary *part);
