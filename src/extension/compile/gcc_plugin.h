/* The text of gcc_plugin.cc. */
#pragma once

#include "base/str.h"

extern const Str embedded_gcc_plugin;
