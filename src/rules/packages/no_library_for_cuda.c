#include "catalog/package_traits.h"
#include "os/path.h"
#include "rules/rules.h"
#include "rules/wording.h"
#include "sheet/wheel_sheet.h"

static Strings library_files(Arena *arena, const Sheet *sheet)
{
    Strings files = sheet->library_files;
    for (size_t i = 0; sheet->wheel && !sheet->estimate && !sheet->is_derived &&
                       i < sheet->wheel->libraries.count;
         i++)
        VEC_PUSH(arena, &files, sheet->wheel->libraries.items[i].code.name);
    return files;
}

static void check_package(Judgement *judgement, const Package *package, const Package *torch,
                          LibraryByCuda choice)
{
    Arena *arena = judgement->arena;
    Dotted cuda = dotted_truncate(torch->sheet.flavor.version, 2);
    Dotted wanted = dotted_truncate(cuda, choice.needs_minor ? 2 : 1);
    Strings files = library_files(arena, &package->sheet);
    Strings offered = {0};
    VEC_EACH (file, files) {
        Str name = str_from(path_name(*file));
        uint64_t number;
        if (!str_take_prefix(&name, str_copy(arena, choice.prefix)) ||
            !str_take_number(&name, &number))
            continue;
        Dotted own = DOTTED((uint16_t)(number / 10), (uint16_t)(number % 10));
        if (dotted_compare(own, wanted) == 0)
            return;
        strings_add_new(arena, &offered, dotted_format(arena, own));
    }
    if (!offered.count)
        return;
    strings_sort(&offered);
    Finding *finding = flag_package(judgement, package, "%s has no library for CUDA %s",
                                    package_title(arena, package), dotted_format(arena, cuda));
    add_cause(judgement, finding, "it loads the one that is named for the CUDA of %s",
              package_build_title(arena, torch));
    add_cause(judgement, finding, "it has those for %s", strings_join(arena, offered, ", "));
    add_route(judgement, finding, package);
    finding->against = torch;
    finding->help = string_format(
        arena, "take a release of %s that has one, or a torch for one of those", package->name);
}

static void check(Judgement *judgement)
{
    const Package *torch = stack_torch(judgement->stack);
    if (!torch || torch->sheet.flavor.backend != BACKEND_CUDA ||
        !dotted_known(torch->sheet.flavor.version) || machine_has_no_gpu(judgement->machine))
        return;
    VEC_EACH (item, judgement->stack->packages) {
        LibraryByCuda choice;
        if (package_chooses_by_cuda(judgement->arena, (*item)->name, (*item)->version, &choice))
            check_package(judgement, *item, torch, choice);
    }
}

const Rule rule_no_library_for_cuda = {
    .name = "no-library-for-cuda",
    .severity = SEVERITY_ERROR,
    .verdict = VERDICT_FAILS,
    .summary = "A package picks its library by torch's CUDA version, and has none for it",
    .details = "bitsandbytes ships a library for each CUDA release that existed when it was\n"
               "published, and loads the one whose name matches torch.version.cuda. Without it\n"
               "the import logs \"Configured CUDA binary not found\", and every GPU call fails.",
    .bad = "dependencies = [\"torch==2.8.0+cu129\", \"bitsandbytes==0.46.0\"]",
    .good = "dependencies = [\"torch==2.8.0+cu129\", \"bitsandbytes==0.47.0\"]",
    .check_stack = check,
};
