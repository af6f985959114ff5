/* The forms of `torchready build` that concern another project's build. */
#pragma once

#include "cli/command.h"
#include "extension/toolchain/builder.h"

/* `build -- COMMAND...` */
ExitStatus build_run_wrapped(Invocation *invocation, BuildOptions options, GpuUse gpu);

/* `build --compile COMPILER -- ARGUMENT...`, which the compilers of such a command run. */
ExitStatus build_run_compiler(Invocation *invocation, BuildOptions options);
