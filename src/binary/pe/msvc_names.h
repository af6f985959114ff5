/* The names that Visual C++ gives to symbols. */
#pragma once

#include "base/text.h"

/* "c10::Error::Error" for "??0Error@c10@@QEAA@XZ", with "<...>" for a template's arguments. NULL
 * if it is no such name, or one of a rare kind. */
const char *msvc_qualified_name(Arena *arena, const char *symbol);
