/* In place of the commands that Windows lacks. */
#include "cli/commands.h"

const Command build_command = {"build", "Build extensions (needs Linux)", .needs_linux = true};
const Command cache_command = {"cache", "Manage built extensions (needs Linux)",
                               .needs_linux = true};
