#include "catalog/cuda_wheels.h"
#include "catalog/indexes.h"
#include "catalog/package_traits.h"
#include "catalog/versions.h"
#include "formats/shell_words.h"
#include "gpu/library_names.h"
#include "rules/coverage.h"
#include "rules/loader/load_fault.h"
#include "rules/rules.h"
#include "rules/wording.h"

/* An extra that only names another extra can get torch, and not the libraries that the lock tied
 * to the inner extra's name. */
static void check_lost_dependencies(Judgement *judgement)
{
    Arena *arena = judgement->arena;
    const Package *torch = stack_torch(judgement->stack);
    if (!torch || torch->artifact != ARTIFACT_WHEEL || torch->sheet.flavor.backend != BACKEND_CUDA)
        return;
    Strings lost = {0};
    VEC_EACH (name, torch->lost_dependencies) {
        Flavor named = label_flavor(str_from(*name));
        if (is_cuda_library(*name) &&
            (named.backend == BACKEND_UNKNOWN || flavor_matches(named, torch->sheet.flavor)))
            strings_add_new(arena, &lost, *name);
    }
    if (lost.count == 0)
        return;
    Finding *finding =
        flag_package(judgement, torch, "%s would be installed without %s",
                     package_build_title(arena, torch), strings_prose(arena, lost, "and"));
    add_cause(judgement, finding,
              "the lock installs that only with an extra or group that is not selected");
    add_route(judgement, finding, torch);
    finding->help =
        "list torch in the selected extra itself, with a source of its own, rather than "
        "naming another extra; then run `uv lock`";
}

/* Poetry and PDM take a release's dependencies from one of its wheels, and only some of torch's
 * wheels have named NVIDIA's. People also leave them out on purpose, for an image that has CUDA. */
static void check_unlocked_libraries(Judgement *judgement)
{
    const Package *torch = stack_torch(judgement->stack);
    if (judgement->manager->locks_each_wheel || !torch || !torch->locked ||
        torch->sheet.flavor.backend != BACKEND_CUDA || torch->version->local ||
        !str_contains(str_from(torch->wheel), "manylinux") ||
        !str_contains(str_from(torch->wheel), "x86_64") ||
        index_flavor(torch->source).backend != BACKEND_UNKNOWN ||
        dotted_compare(package_release(torch), known_versions.torch_cuda_wheels) < 0)
        return;
    VEC_EACH (package, judgement->stack->packages) {
        if (is_cuda_library((*package)->name))
            return;
    }
    Finding *finding =
        flag_package(judgement, torch, "%s would be installed without NVIDIA's libraries",
                     package_build_title(judgement->arena, torch));
    add_cause(
        judgement, finding,
        "the lock has none of them, so torch imports only where CUDA and cuDNN are installed already");
    finding->help =
        "list the nvidia-* packages that this wheel requires as dependencies, or lock another release of torch";
    finding->harm = HARM_MINOR;
}

static const char *search_variable(const Judgement *judgement)
{
    return judgement->machine->os == OS_WINDOWS ? "PATH" : "LD_LIBRARY_PATH";
}

static bool explain_by_requirement(Judgement *judgement, Finding *finding, const LoadFault *fault)
{
    Arena *arena = judgement->arena;
    Strings wanted = {0};
    const Installed *installed = judgement->stack->installed;
    for (size_t i = 0; installed && i < installed->requirement_gaps.count; i++) {
        const RequirementGap *gap = &installed->requirement_gaps.items[i];
        VEC_EACH (name, fault->names) {
            if (!library_comes_in(library_name_find(*name), gap->name))
                continue;
            strings_add_new(arena, &finding->lacks, gap->name);
            strings_add_new(arena, &finding->installs,
                            string_format(arena, "%s%s", gap->name, gap->specifiers));
            if (!gap->found &&
                strings_add_new(arena, &wanted,
                                shell_requirement(arena, string_format(arena, "%s%s", gap->name,
                                                                       gap->specifiers))))
                add_cause(judgement, finding, "%s requires %s, which is not installed",
                          gap->package->name, gap->name);
        }
    }
    if (wanted.count)
        finding->help = string_format(arena, "install what is missing: `%s %s`",
                                      judgement->manager->add, strings_join(arena, wanted, " "));
    return wanted.count > 0;
}

static void explain_by_copy(Judgement *judgement, Finding *finding, FoundLibrary copy)
{
    const char *owner = library_source(judgement->arena, copy);
    if (!copy.host_path) {
        add_cause(judgement, finding, "%s installed %s, but the file has gone", owner, copy.name);
        advise_reinstall(judgement, finding, copy.package);
        return;
    }
    add_cause(judgement, finding, "%s has it as %s, where the loader does not look", owner,
              copy.name);
    finding->help = judgement->machine->os == OS_WINDOWS
                        ? "pass that directory to os.add_dll_directory() before the import"
                        : "add that directory to the library's RUNPATH or to LD_LIBRARY_PATH";
}

static void explain_by_folders(Judgement *judgement, Finding *finding, const LoadFault *fault)
{
    Arena *arena = judgement->arena;
    add_cause(judgement, finding, "%s has %s, where the loader does not look",
              library_source(arena, fault->intended), fault->intended.name);
    finding->remedy = REMEDY_SETTING;
    if (fault->provider.name)
        add_cause(judgement, finding, "it takes %s, which may be of another release or CUDA",
                  fault->provider.name);
    else if (!fault->certain && !fault->needs_torch_first)
        add_cause(judgement, finding, "it works only if the target's system has its own copy");
    if (judgement->machine->os == OS_WINDOWS) {
        finding->help =
            string_format(arena, "%sadd %s to PATH",
                          fault->needs_torch_first ? "import torch first, which loads it; or " : "",
                          strings_prose(arena, fault->folders, "and"));
        return;
    }
    finding->help = string_format(
        arena,
        "%sbefore Python starts, run:\nexport LD_LIBRARY_PATH=%s${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}",
        fault->needs_torch_first ? "import torch first, which loads it; or " : "",
        shell_quoted(arena, strings_join(arena, fault->folders, ":")));
}

static void explain_by_torch(Judgement *judgement, Finding *finding, const LoadFault *fault)
{
    Arena *arena = judgement->arena;
    const Package *torch = stack_torch(judgement->stack);
    if (!torch) {
        add_cause(judgement, finding, "that is a part of torch, which is not installed");
        finding->help = "install the torch that it was built for";
        return;
    }
    const char *flavor = flavor_format(arena, torch->sheet.flavor);
    add_cause(judgement, finding, "that is a part of another build of torch than %s (%s)",
              package_title(arena, torch), flavor ? flavor : "flavor unknown");
    finding->help = string_format(arena, "install torch and %s in the same flavor",
                                  fault_victims(arena, fault));
}

static void explain_by_wheels(Judgement *judgement, Finding *finding, const LoadFault *fault)
{
    Arena *arena = judgement->arena;
    const Package *torch = stack_torch(judgement->stack);
    const Package *user = fault->file.package;
    Dotted cuda = dotted_known(fault->cuda) || !user ? fault->cuda : user->sheet.flavor.version;
    Strings wheels = {0};
    VEC_EACH (name, fault->names) {
        /* The number of these two is their CUDA's. */
        if (str_in_list(str_from(library_name_find(*name)->stem), "libcudart libcublas*", ' '))
            cuda = (Dotted){.part = {(uint16_t)library_major(*name)},
                            .count = library_major(*name) != 0};
    }
    VEC_EACH (name, fault->names) {
        if (library_kind(*name) == LIBRARY_TOOLKIT)
            strings_add_new(arena, &wheels, cuda_wheel_of(arena, *name, cuda));
    }
    const char *names = strings_prose(arena, wheels, "and");
    /* Beside a torch of another CUDA, the two sets of wheels would write over each other. */
    if (!torch || torch->sheet.flavor.backend != BACKEND_CUDA ||
        dotted_compare(dotted_truncate(cuda, 1), torch->sheet.flavor.version) == 0)
        finding->installs =
            VEC_FILTER(arena, wheel, wheels, *wheel && !stack_find(judgement->stack, *wheel));
    const PackageTrait *whole =
        user && user->version
            ? package_trait_find(arena, TRAIT_OTHER_BUILDS, user->name, NULL, OS_UNKNOWN)
            : NULL;
    if (finding->installs.count && whole &&
        str_starts_with(str_from(whole->value), string_format(arena, "%s[", user->name))) {
        finding->installs = (Strings){0};
        VEC_PUSH(
            arena, &finding->installs,
            string_format(arena, "%s==%s", whole->value, version_format(arena, user->version)));
    } else if (finding->installs.count && !torch) {
        finding->other_help = string_format(
            arena,
            "the `%s` directories of NVIDIA's wheels must also be on %s, unless the package loads them itself",
            judgement->machine->os == OS_WINDOWS ? "bin" : "lib", search_variable(judgement));
    }
    const char *has = wheels.count > 1 ? "have" : "has";
    if (torch && torch->sheet.flavor.backend == BACKEND_CUDA &&
        !string_equal(finding->package, "torch"))
        finding->help = string_format(
            arena, "install a build of %s for %s, as torch is, or %s, which %s what it lacks",
            finding->package, flavor_format(arena, torch->sheet.flavor), names, has);
    else
        finding->help = string_format(arena, "install %s, or add that CUDA toolkit to %s", names,
                                      search_variable(judgement));
}

static void explain_by_system_packages(Judgement *judgement, Finding *finding,
                                       const LoadFault *fault)
{
    Arena *arena = judgement->arena;
    Strings packages = {0};
    VEC_EACH (name, fault->names) {
        if (library_name_find(*name)->apt)
            strings_add_new(arena, &packages, library_name_find(*name)->apt);
    }
    finding->help = string_format(
        arena, "install the system package that has it; on Debian and Ubuntu:\napt-get install %s",
        strings_join(arena, packages, " "));
}

static void explain(Judgement *judgement, Finding *finding, const LoadFault *fault)
{
    const LibraryName *known = library_name_find(fault->names.items[0]);

    if (explain_by_requirement(judgement, finding, fault))
        return;
    if (fault->folders.count) {
        explain_by_folders(judgement, finding, fault);
    } else if (fault->intended.name) {
        explain_by_copy(judgement, finding, fault->intended);
    } else if (known->kind == LIBRARY_TORCH) {
        explain_by_torch(judgement, finding, fault);
    } else if (known->kind == LIBRARY_DRIVER) {
        add_cause(judgement, finding, "that comes with a GPU's driver, and this machine has none");
        finding->help = "check for the machine that it will run on, as in `--target host,gpu=h100`";
    } else if (known->kind == LIBRARY_REDISTRIBUTABLE) {
        finding->remedy = REMEDY_SETTING;
        finding->help =
            "install the Microsoft Visual C++ Redistributable:\nwinget install Microsoft.VCRedist.2015+.x64";
    } else if (judgement->machine->os == OS_WINDOWS && known->kind != LIBRARY_TOOLKIT) {
        finding->help =
            "put it beside the module, or call os.add_dll_directory() before the import; Python does not search PATH";
    } else if (known->apt) {
        explain_by_system_packages(judgement, finding, fault);
    } else if (known->kind != LIBRARY_TOOLKIT) {
        finding->help =
            "install the system package that has it, or add its directory to LD_LIBRARY_PATH";
    } else {
        explain_by_wheels(judgement, finding, fault);
    }
}

static void check_installed(Judgement *judgement)
{
    Arena *arena = judgement->arena;
    const Installed *installed = judgement->stack->installed;
    if (installed && installed->lost_executable) {
        Finding *finding =
            flag_place(judgement, place_of_file(arena, installed->lost_executable), NULL,
                       "the Python that this environment was made from has gone");
        finding->help = "install that Python again, or make the environment anew";
    }
    for (const LoadFault *fault = NULL; next_fault(judgement, FAULT_MISSING_LIBRARY, &fault);) {
        Finding *finding =
            flag_fault(judgement, fault,
                       fault->folders.count && fault->provider.name
                           ? "the loader will not find this stack's %s, needed by %s"
                       : installed ? "the loader will not find %s, needed by %s"
                                   : "no package supplies %s, needed by %s",
                       strings_prose(arena, fault->names, "and"), fault_victims(arena, fault));
        if (dotted_known(fault->cuda))
            add_cause(judgement, finding,
                      "it is built for CUDA %u, which the target's system may or may not have",
                      fault->cuda.part[0]);
        if (fault->is_systems)
            finding->harm = HARM_MINOR;
        if (fault->is_opened && installed)
            add_cause(judgement, finding, "%s opens %s by name, at the first use of the GPU",
                      fault->file.name, fault->names.count > 1 ? "them" : "it");
        if (!fault->is_opened && !string_equal(fault->file.name, fault->intended.name))
            add_cause(judgement, finding, "%s links to %s", fault->file.name,
                      fault->names.items[0]);
        if (finding->subject)
            add_route(judgement, finding, finding->subject);
        explain(judgement, finding, fault);
    }
}

static void check(Judgement *judgement)
{
    check_installed(judgement);
    check_lost_dependencies(judgement);
    check_unlocked_libraries(judgement);
}

const Rule rule_missing_library = {
    .name = "missing-library",
    .severity = SEVERITY_ERROR,
    .verdict = VERDICT_FAILS,
    .summary = "The loader will not find a library that is needed",
    .details = "The import fails with \"cannot open shared object file\", or on Windows with\n"
               "\"DLL load failed\" or WinError 126. Usually one of NVIDIA's\n"
               "wheels was removed, or a package was built for another CUDA major or flavor of\n"
               "torch. For a target other than `host`, the system is assumed to have whatever a\n"
               "system can supply.\n"
               "\n"
               "A lock can show it too, when it ties one of NVIDIA's wheels to an extra that the\n"
               "selected one only refers to. It is a warning if a lock of another tool than uv\n"
               "has PyPI's CUDA build of torch and none of NVIDIA's wheels.",
    .bad = "[project.optional-dependencies]\n"
           "gpu = [\"app[cu130]\"]\n"
           "cu130 = [\"torch\"]",
    .good = "[project.optional-dependencies]\n"
            "gpu = [\"torch\"]",
    .check_stack = check,
};
