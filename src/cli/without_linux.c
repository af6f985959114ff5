/* In place of the commands that only Linux has. */
#include "cli/commands.h"

const Command bundle_command = {"bundle", "Build a recipe's packages (needs Linux)",
                                .needs_linux = true};
const Command forkcheck_command = {"forkcheck", "Check a command's forks (needs Linux)",
                                   .needs_linux = true};
