/* Which process initialized CUDA, the forks made since, and what those children do. */
#pragma once

#include "forkcheck/watcher/symbols.h"

/* Takes what is needed from the program's libc. */
void forks_attach(const Symbols *libc);

/* The process is about to call cuInit. */
void forks_note_initialization(void);

/* The process is about to call the CUDA function `name`. */
void forks_note_call(const char *name);

/* The process is about to call one of the exec functions. */
void forks_note_exec(void);
