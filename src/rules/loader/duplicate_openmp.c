#include "installed/installed.h"
#include "rules/loader/load_fault.h"
#include "rules/rules.h"

static void check(Judgement *judgement)
{
    Arena *arena = judgement->arena;
    const Installed *installed = judgement->stack->installed;
    if (!installed || installed->openmp_copies.count < 2)
        return;
    Strings owners = {0};
    VEC_EACH (copy, installed->openmp_copies)
        VEC_PUSH(arena, &owners, library_source(arena, *copy));
    Finding *finding = flag_package(judgement, installed->openmp_copies.items[0].package,
                                    "%s each have an OpenMP runtime of their own",
                                    strings_prose(arena, owners, "and"));
    VEC_EACH (copy, installed->openmp_copies)
        add_cause(judgement, finding, "there is %s", copy->name);
    add_cause(judgement, finding, "a program that uses two of them stops with \"OMP: Error #15\"");
    finding->help = "take them all from one installer, or use them in separate processes; "
                    "KMP_DUPLICATE_LIB_OK=TRUE hides the error, and may give wrong results";
}

const Rule rule_duplicate_openmp = {
    .name = "duplicate-openmp",
    .severity = SEVERITY_WARNING,
    .summary = "A Windows environment has two copies of the OpenMP runtime",
    .details = "torch's wheel has its own libiomp5md.dll, and so do conda's NumPy, through MKL,\n"
               "and some other wheels. The second copy that starts ends the program.",
    .bad = "conda install numpy\npip install torch",
    .good = "pip install numpy torch",
    .check_stack = check,
};
