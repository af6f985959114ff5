#include "installed/installed.h"
#include "rules/coverage.h"
#include "rules/rules.h"

static void check_libstdcxx(Judgement *judgement, const OldLibstdcxx *old)
{
    Arena *arena = judgement->arena;
    const Package *owner = old->file.package;
    Finding *finding = flag_place(
        judgement, place_of_file(arena, old->file.host_path), owner ? owner->name : NULL,
        "Python's libstdc++ is older than the compiler's, so C++ that is compiled here may not load");
    add_cause(judgement, finding, "%s ends at GLIBCXX_%s", old->file.name,
              dotted_format(arena, old->own));
    add_cause(judgement, finding, "%s links to one with GLIBCXX_%s", old->compiler,
              dotted_format(arena, old->compilers));
    add_cause(judgement, finding, "torch.compile and torch.utils.cpp_extension.load() use both");
    finding->help =
        owner && owner->conda_name
            ? string_format(arena, "update it:\nconda update -c conda-forge %s", owner->conda_name)
            : "set CXX to an older compiler, or put the compiler's libstdc++ on LD_LIBRARY_PATH";
}

static void check_triton(Judgement *judgement)
{
    Arena *arena = judgement->arena;
    const Stack *stack = judgement->stack;
    const JitTools *jit = stack->installed ? &stack->installed->jit : NULL;
    if (!jit || !jit->triton)
        return;
    const char *triton = package_title(arena, jit->triton);
    if (jit->lacks_compiler) {
        Finding *finding =
            flag_package(judgement, jit->triton, "%s will find no C compiler", triton);
        finding->help = "install gcc, or set CC to a compiler";
    }
    if (jit->missing_header) {
        Finding *finding =
            flag_package(judgement, jit->triton, "%s will not find Python.h", triton);
        add_cause(judgement, finding, "%s does not exist", jit->missing_header);
        finding->help = string_format(
            arena, "install Python's headers; on Debian and Ubuntu:\napt-get install python%s-dev",
            dotted_format(arena, dotted_truncate(stack->python, 2)));
    }
    if (jit->ptxas && !torch_lacks_kernels(stack, judgement->machine)) {
        Finding *finding = flag_package(
            judgement, jit->triton,
            "%s has the ptxas of CUDA %s, which does not know compute capability %s", triton,
            dotted_format(arena, jit->ptxas_release), arch_format(arena, jit->gpu->arch));
        add_cause(judgement, finding, "it would run %s", jit->ptxas);
        finding->help =
            string_format(arena, "upgrade Triton, or set %s to the ptxas of CUDA %s or newer",
                          jit->ptxas_variable, dotted_format(arena, jit->needed_release));
    }
}

static void check(Judgement *judgement)
{
    const Installed *installed = judgement->stack->installed;
    if (installed && installed->old_libstdcxx.file.name)
        check_libstdcxx(judgement, &installed->old_libstdcxx);
    check_triton(judgement);
}

const Rule rule_jit_prerequisite = {
    .name = "jit-prerequisite",
    .severity = SEVERITY_WARNING,
    .summary = "What is compiled at run time will fail: a tool or header is missing or too old",
    .details =
        "torch.compile and every Triton kernel build a small C module at first use, and\n"
        "run the ptxas that came with Triton. Slim images have neither a compiler nor\n"
        "Python's headers, and a GPU can be newer than that ptxas. C++ that is built on\n"
        "the spot fails with \"GLIBCXX_3.4.32 not found\" if Python loads an older libstdc++\n"
        "than the compiler's, as in old conda environments. Eager torch still runs.",
    .bad = "RUN apt-get install python3",
    .good = "RUN apt-get install python3 python3-dev gcc",
    .check_stack = check,
};
