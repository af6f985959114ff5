/* Work that goes on after this program has ended. It forks, so it is for the executable only. */
#pragma once

#include <stdbool.h>

/* Gives true in a copy of this process that has the lowest priority, no terminal and none of its
 * open files. That copy must end with process_exit_now(). This process gets false, once the copy
 * has called background_release_parent() or ended. */
bool background_start(void);
void background_release_parent(void);
