#include "installed/installed_builds.h"

#include "catalog/builds.h"
#include "catalog/companions.h"
#include "catalog/conda_names.h"
#include "catalog/package_traits.h"
#include "gpu/library_names.h"
#include "installed/device_libraries.h"
#include "installed/numpy_use.h"
#include "installed/torch_import.h"
#include "installed/version_file.h"
#include "os/env.h"
#include "os/path.h"
#include "project/predict/identify.h"

static VersionFile version_module(const Survey *survey, const InstalledPackage *member,
                                  const char *folder)
{
    const char *path = path_join(survey->arena, folder, "version.py");
    return version_file_read(
        distribution_source(survey->arena, survey->environment->files, member->distribution, path));
}

Flavor installed_torch_flavor(Arena *arena, FileTree *files, const Distribution *torch)
{
    const char *path = path_join(arena, torch->entry->folder, "torch/version.py");
    return version_file_read(distribution_source(arena, files, torch, path)).flavor;
}

/* For a torch whose version.py says nothing. */
static Flavor flavor_of_torch_libraries(const Survey *survey)
{
    static const struct {
        const char *name;
        Backend backend;
    } marks[] = {{"libtorch_cuda", BACKEND_CUDA},
                 {"libtorch_hip", BACKEND_ROCM},
                 {"libtorch_xpu", BACKEND_XPU},
                 {"libtorch_cpu", BACKEND_CPU}};
    Flavor labeled = survey->torch->package->sheet.flavor;
    for (size_t i = 0; i < COUNT_OF(marks); i++) {
        const LibraryFile *file =
            survey_library_named(survey, library_file_name(survey->arena, str_from(marks[i].name),
                                                           0, survey_os(survey)));
        Binary *binary = file ? file_tree_binary(survey->environment->files, file->path) : NULL;
        if (binary && labeled.backend != marks[i].backend)
            return (Flavor){marks[i].backend, binary_cuda_version(binary)};
        if (binary)
            break;
    }
    return labeled;
}

/* Only PyTorch's own builds have a flavor's label in version.py, and the WHEEL files of some of
 * them say plain "linux", as a local build's does. */
static void mark_as_pytorchs_build(const InstalledPackage *member)
{
    member->package->is_own_build =
        member->distribution->conda_name || member->distribution->editable;
}

static void identify_torch(const Survey *survey)
{
    Package *torch = survey->torch->package;
    Sheet *sheet = &torch->sheet;
    VersionFile file = version_module(survey, survey->torch, torch_folder(survey));
    Version *version = ARENA_NEW(survey->arena, Version);
    if (!torch->version && version_parse(survey->arena, file.version, version))
        torch->version = version;
    Flavor flavor = file.flavor;
    if (flavor.backend == BACKEND_UNKNOWN)
        flavor = flavor_of_torch_libraries(survey);
    if (survey_os(survey) == OS_MACOS && flavor.backend <= BACKEND_CPU)
        return; /* version.py does not tell whether it uses Apple's GPUs, and the tables do. */
    if (flavor.backend == BACKEND_UNKNOWN)
        return;
    /* Until its libraries say better, the table's device code stands, if it is for this flavor. */
    const TorchBuild *row =
        torch_build_find(package_release(torch), flavor, survey_os(survey), survey->machine->cpu);
    bool official = row && !survey->torch->distribution->conda_name;
    *sheet = (Sheet){.flavor = flavor, .evidence = EVIDENCE_BINARY};
    if (official) {
        sheet->code = row->code;
        sheet->machine_code_firm = row->machine_code_firm;
        sheet->ptx_firm = row->ptx_firm;
    }
    if (official && file.labeled.backend != BACKEND_UNKNOWN)
        mark_as_pytorchs_build(survey->torch);
}

/* PyPI's torchvision and torchaudio have no tag in their metadata, but do in version.py. */
static void identify_companion(const Survey *survey, const InstalledPackage *member)
{
    Package *package = member->package;
    const Distribution *distribution = member->distribution;
    if (!distribution->entry || !package->version ||
        !companion_next(survey->arena, NULL, package->name, package->version))
        return;
    const char *folder = path_join(survey->arena, distribution->entry->folder, package->name);
    Flavor flavor = version_module(survey, member, folder).labeled;
    if (flavor.backend != BACKEND_UNKNOWN) {
        package->sheet.flavor = flavor;
        package->sheet.evidence = EVIDENCE_BINARY;
        mark_as_pytorchs_build(member);
    }
}

void survey_flavors(Survey *survey)
{
    stack_derive_sheets(survey->arena, survey->stack, survey->machine);
    VEC_EACH (member, survey->members) {
        const char *conda_build = member->distribution->conda_build;
        if (conda_build) /* Neither PyPI's builds nor its way of naming them apply. */
            member->package->sheet =
                (Sheet){.flavor = conda_build_flavor(conda_build), .evidence = EVIDENCE_LOCK};
        if (member == survey->torch)
            identify_torch(survey);
        else
            identify_companion(survey, member);
    }
}

/* One with kernels of its own; else CUDA's runtime, which stands for all of NVIDIA's libraries. */
static const Package *find_gpu_package(const Survey *survey)
{
    const Package *runtime = NULL;
    VEC_EACH (member, survey->members) {
        const Package *package = member->package;
        if (package->sheet.libraries.count)
            return package;
        if (library_comes_in(library_name_find("libcudart"), package->name) ||
            (!runtime && is_cuda_library(package->name) && member->distribution->libraries.count &&
             package->sheet.flavor.backend == BACKEND_CUDA))
            runtime = package;
    }
    return runtime;
}

void survey_binaries(Survey *survey)
{
    VEC_EACH (member, survey->members) {
        OwnLibraries parts = member_parts(survey, member);
        device_libraries_find(survey, member, parts);
        Package *package = member->package;
        LibraryByCuda choice;
        /* The variable is a setting of the job, so it counts for any target. */
        if (package_chooses_by_cuda(survey->arena, package->name, package->version, &choice) &&
            !env_get_nonempty(str_copy(survey->arena, choice.variable)))
            package->sheet.library_files = member->distribution->libraries;
        if (survey_judges(survey, member))
            numpy_abi_find(survey, member, parts);
    }
    const Package *stand_in = survey->torch ? NULL : find_gpu_package(survey);
    if (stand_in)
        stack_add_framework(survey->arena, survey->stack, stand_in);
}
