/* What glibc's loader makes of one file, for those who explain a load. */
#pragma once

#include "binary/binary.h"

/* Whether it would bind `symbol` to the file, and accept it for `version`. Either may be NULL. */
bool glibc_finds_in(const Binary *binary, const char *symbol, const char *version);

bool glibc_gives_executable_stack(const Binary *binary);

/* Whether LD_LIBRARY_PATH comes before the file's own search path. */
bool glibc_lets_environment_override(const Binary *binary);

/* The newest symbol version with this prefix that it defines. A libc's "GLIBC_" gives its release,
 * or one just before it. */
Dotted glibc_newest_version(const Binary *library, const char *prefix);
