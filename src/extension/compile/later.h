/* Work for later builds, done in the background once this one has returned. */
#pragma once

#include "extension/plan/plan.h"

typedef VEC(CompileUnit *) CompileUnits;

/* Calls `work` for each unit in another process, which runs one compiler at a time. Nobody hears of
 * a failure there, and whatever it leaves unfinished is started again by a later build. */
void later_start(Builder *builder, CompileUnits units, void (*work)(CompileUnit *unit));

/* For `work`: waits until no other background work of this kind runs. False if the machine then has
 * too little memory to spare. */
bool later_take_turn(const CompileUnit *unit, const char *kind);
