#include "rules/loader/load_fault.h"
#include "rules/rules.h"
#include "rules/wording.h"

static const FileConflict *conflict_over(const Installed *installed, FoundLibrary library)
{
    if (!installed)
        return NULL;
    return VEC_FIND(conflict, installed->file_conflicts,
                    library.name && strings_contain(conflict->paths, library.name));
}

static void explain_by_conflict(Judgement *judgement, Finding *finding,
                                const FileConflict *conflict)
{
    const Package *winner = conflict->owner ? conflict->owner : conflict->first;
    const Package *loser = winner == conflict->first ? conflict->second : conflict->first;
    add_cause(judgement, finding, "%s and %s both install that file",
              package_title(judgement->arena, winner), package_title(judgement->arena, loser));
    (conflict->owner ? advise_keeping : advise_keeping_one)(judgement, finding, loser, winner);
}

static void check_fault(Judgement *judgement, const LoadFault *fault)
{
    Arena *arena = judgement->arena;
    const FileConflict *conflict = conflict_over(judgement->stack->installed, fault->provider);
    const char *victims = fault_victims(arena, fault);
    const char *provider = conflict ? fault->provider.name : library_source(arena, fault->provider);
    size_t count = fault->names.count;
    const char *symbols =
        count == 1 ? fault->names.items[0] : string_format(arena, "%zu symbols", count);
    Finding *finding =
        provider
            ? flag_fault(judgement, fault, "%s lacks %s, needed by %s", provider, symbols, victims)
            : flag_fault(judgement, fault, "no library defines %s, needed by %s", symbols, victims);
    add_cause(judgement, finding, "%s will not load", fault->file.name);
    if (count > 1)
        add_symbols(judgement, finding, fault);
    if (conflict)
        explain_by_conflict(judgement, finding, conflict);
    else
        finding->help = provider
                            ? rebuild_help(judgement, fault)
                            : "build it again, linked to the library that defines what is missing";
}

static void check(Judgement *judgement)
{
    for (const LoadFault *fault = NULL; next_fault(judgement, FAULT_UNDEFINED_SYMBOL, &fault);)
        check_fault(judgement, fault);
    for (const LoadFault *fault = NULL; next_fault(judgement, FAULT_PYTHON_SYMBOL, &fault);) {
        Finding *finding = flag_fault(
            judgement, fault, "Python %s lacks %s, needed by %s",
            dotted_format(judgement->arena, dotted_truncate(judgement->stack->python, 2)),
            strings_prose(judgement->arena, fault->names, "and"),
            fault_victims(judgement->arena, fault));
        add_cause(judgement, finding, "%s was built for another Python", fault->file.name);
        finding->help = "install or build it with this environment's Python";
    }
}

const Rule rule_undefined_symbol = {
    .name = "undefined-symbol",
    .severity = SEVERITY_ERROR,
    .verdict = VERDICT_FAILS,
    .summary = "A symbol will not resolve",
    .details = "torch's C++ interface changes with every release, so an extension works only\n"
               "with the torch that it was compiled against. This happens when torch is\n"
               "upgraded under an extension, or when pip builds the extension against another\n"
               "torch in an isolated environment. Everything that one library breaks is listed\n"
               "in one finding. On Windows it is WinError 127, \"the specified procedure could\n"
               "not be found\".",
    .bad = "pip install torch==2.6.0 flash-attn\npip install torch==2.7.0",
    .good = "pip install torch==2.7.0\npip install --no-build-isolation --no-cache-dir flash-attn",
    .check_stack = check,
};
