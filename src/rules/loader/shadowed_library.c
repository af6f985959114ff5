#include "os/path.h"
#include "rules/loader/load_fault.h"
#include "rules/rules.h"

static const char *way_out(Arena *arena, FoundLibrary intruder, const char *route)
{
    const char *folder = path_parent(arena, intruder.name);
    if (string_equal(route, "LD_LIBRARY_PATH"))
        return string_format(
            arena, "take %s out of LD_LIBRARY_PATH, or unload the module that puts it there",
            folder);
    if (intruder.package)
        return string_format(arena, "remove %s, or install a release of it whose copy is as new",
                             intruder.package->name);
    return string_format(
        arena, "remove the copy in %s, or take that directory off the loader's path", folder);
}

static void check_fault(Judgement *judgement, const LoadFault *fault)
{
    Arena *arena = judgement->arena;
    const char *victims = fault_victims(arena, fault);
    const char *owner = library_source(arena, fault->intended.name ? fault->intended : fault->file);
    Finding *finding =
        fault->intended.name
            ? flag_fault(judgement, fault, "%s hides the copy from %s, which %s %s",
                         fault->provider.name, owner, fault->is_minor ? "may break" : "breaks",
                         victims)
            : flag_fault(judgement, fault, "%s would be mixed with %s, which breaks %s",
                         fault->provider.name, owner, victims);
    add_cause(judgement, finding, "%s gets it through %s", fault->file.name, fault->route);
    if (fault->intended.name)
        add_cause(judgement, finding, "it was meant to get %s", fault->intended.name);
    finding->remedy = fault->is_only_older ? REMEDY_SETTING : finding->remedy;
    if (fault->is_only_older)
        add_cause(judgement, finding,
                  "it has the same symbols, but is release %s, where %s is needed",
                  fault->names.items[0], fault->names.items[1]);
    else
        add_symbols(judgement, finding, fault);
    finding->help = way_out(arena, fault->provider, fault->route);
}

static void check_driver_library(Judgement *judgement, const DriverLibrary *libcuda)
{
    Arena *arena = judgement->arena;
    const Machine *machine = judgement->machine;
    CompatEffect effect = driver_library_effect(libcuda, machine);
    if (effect == COMPAT_NOTHING || effect == COMPAT_RESCUES)
        return;
    const char *what = libcuda->is_stub ? "a stub of libcuda"
                                        : string_format(arena, "cuda-compat's libcuda %s",
                                                        dotted_format(arena, libcuda->version));
    Finding *finding = flag_place(judgement, place_of_file(arena, libcuda->file.host_path), NULL,
                                  "%s hides the driver's own", what);
    add_cause(judgement, finding, "the loader finds %s first, through %s", libcuda->file.name,
              libcuda->route);
    if (libcuda->is_stub)
        add_cause(judgement, finding, "it is only for linking, and CUDA stops with error 34");
    else if (effect == COMPAT_OLDER)
        add_cause(judgement, finding, "it is older than driver %s, so CUDA stops with error 803",
                  dotted_format(arena, machine->driver));
    else if (effect == COMPAT_OTHER_BRANCH)
        add_cause(
            judgement, finding, "it works over drivers %s, and over %s CUDA stops with error 803",
            strings_join(arena, libcuda->branches, ", "), dotted_format(arena, machine->driver));
    else
        add_cause(judgement, finding,
                  "it works only on data center GPUs, and elsewhere CUDA stops with error 804");
    finding->help = way_out(arena, libcuda->file, libcuda->route);
    if (effect == COMPAT_DOUBTFUL)
        finding->is_doubtful = true;
}

static void check(Judgement *judgement)
{
    for (const LoadFault *fault = NULL; next_fault(judgement, FAULT_SHADOWED_LIBRARY, &fault);)
        check_fault(judgement, fault);
    if (judgement->stack->installed)
        check_driver_library(judgement, &judgement->stack->installed->driver_library);
}

const Rule rule_shadowed_library = {
    .name = "shadowed-library",
    .severity = SEVERITY_ERROR,
    .verdict = VERDICT_FAILS,
    .summary = "The loader will take another, incompatible copy than the one installed for it",
    .details = "LD_LIBRARY_PATH comes before the RUNPATH by which NVIDIA's wheels find each\n"
               "other, so a cluster's CUDA module can replace one library of the set. The rule\n"
               "fires when the copy that wins lacks something that the installed one has, or\n"
               "is an older cuDNN, NCCL or cuBLAS than its user requires.\n"
               "\n"
               "It also covers a part of cuDNN that comes from another cuDNN, and a stub or\n"
               "cuda-compat libcuda that hides the driver's own.",
    .bad = "export LD_LIBRARY_PATH=/usr/local/cuda-12.0/lib64\npython train.py",
    .good = "unset LD_LIBRARY_PATH\npython train.py",
    .check_stack = check,
};
