/* Following a program that must not outlive this process. It forks, so it is for the executable
 * only. */
#pragma once

#include "base/text.h"

/* Gives false to have the program stopped. */
typedef bool LineReader(void *context, Str line);

/* Runs the program at `arguments[0]` in `folder`, and hands over each line of its two outputs as
 * it comes. The program gets SIGTERM if this process dies, even together with its process group.
 * Fails only if it cannot be started. */
bool supervised_run(Arena *arena, Strings arguments, const char *folder, LineReader *read_line,
                    void *context, Error *error);

/* Has the system kill this process when the one that started it dies. */
void process_end_with_parent(void);

/* Makes a write past `ulimit -f` fail like any other, where it would end this process. */
void process_survive_size_limit(void);
