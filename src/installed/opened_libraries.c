#include "installed/opened_libraries.h"

#include "catalog/cuda_wheels.h"
#include "catalog/package_traits.h"
#include "installed/fault_list.h"
#include "installed/late_libraries.h"
#include "os/path.h"

/* What one package will not find, by what would help. */
typedef struct {
    Survey *survey;
    const InstalledPackage *member;
    LoadFault lacking;
    LoadFault out_of_sight;
    LoadFault after_torch;
    LoadFault from_system;
} Opener;

static const LoadedObject *find_from(const Opener *opener, LoadedObjects callers, const char *name)
{
    const Process *process = opener->member->process;
    const LoadedObject *found = process_find(process, name);
    for (size_t i = 0; !found && i < callers.count; i++)
        found = process_load(opener->survey->arena, process,
                             (LoadRequest){name, callers.items[i], .lazy = true})
                    ->request->object;
    return found;
}

/* NULL if all is well. The parts of one cuDNN are meant for each other, so for them the system's
 * copy is second best. */
static LoadFault *fault_for(Opener *opener, const LoadedObject *found, const LibraryFile *copy,
                            const char *name)
{
    const Survey *survey = opener->survey;
    if (copy && package_has_trait(opener->member->package->name, TRAIT_FINDS_WHEELS))
        return NULL;
    if (found) {
        if (!copy || survey_owner(survey, found->path) ||
            !str_starts_with(str_from(name), "libcudnn_"))
            return NULL;
        opener->from_system.provider = survey_library(survey, found->path);
        return &opener->from_system;
    }
    if (!survey->torch || !process_find(survey->process, name))
        return copy ? &opener->out_of_sight : &opener->lacking;
    return copy && !survey_imports(survey, opener->member)->imports_torch ? &opener->after_torch
                                                                          : NULL;
}

static void open_by_name(Opener *opener, LoadedObjects callers, const char *name)
{
    const Survey *survey = opener->survey;
    const LibraryFile *copy = survey_library_named(survey, name);
    LoadFault *fault =
        callers.count ? fault_for(opener, find_from(opener, callers, name), copy, name) : NULL;
    if (!fault)
        return;
    const LoadedObject *largest = callers.items[0];
    VEC_EACH (caller, callers)
        largest = (*caller)->binary->size > largest->binary->size ? *caller : largest;
    if (!fault->names.count)
        fault->file = survey_library(survey, largest->path);
    if (!fault->names.count && copy)
        fault->intended = survey_library(survey, copy->path);
    VEC_PUSH(survey->arena, &fault->names, name);
    if (copy)
        strings_add_new(survey->arena, &fault->folders, path_parent(survey->arena, copy->path));
}

/* auditwheel copies libcudnn into a wheel without the parts that do the work. */
static void open_cudnn_parts(Opener *opener, const LoadedObject **cudnn)
{
    Strings parts = cudnn_part_names(opener->survey, *cudnn);
    VEC_EACH (part, parts) {
        Str name = str_from(*part);
        if ((str_starts_with(name, "libcudnn_ops") || str_starts_with(name, "libcudnn_cnn")) &&
            !str_contains(name, "_train"))
            open_by_name(opener, (LoadedObjects){cudnn, 1}, *part);
    }
}

static void report(const Opener *opener, LoadFault fault, bool is_minor)
{
    Survey *survey = opener->survey;
    const Package *package = opener->member->package;
    if (!fault.names.count)
        return;
    fault.kind = FAULT_MISSING_LIBRARY;
    fault.is_opened = true;
    fault.is_minor = is_minor;
    /* On Windows such a load also searches PATH, which the model leaves out. */
    fault.certain = !survey->setup.system_unknown && !survey_is_windows(survey);
    VEC_PUSH(survey->arena, &fault.broken, package);
    VEC_PUSH(survey->arena, &survey->installed->faults, fault);
}

static void check_member(Survey *survey, const InstalledPackage *member)
{
    Arena *arena = survey->arena;
    const Package *package = member->package;
    Opener opener = {survey, member, .after_torch.needs_torch_first = true};
    LoadedObjects own = VEC_FILTER(arena, object, process_objects(member->process),
                                   survey_owner(survey, (*object)->path) == member);
    const PackageTrait *row =
        package_trait_find(arena, TRAIT_OPENS, package->name, package->version, survey_os(survey));
    Flavor flavor = package->sheet.flavor;
    Str stems = row && flavor.backend == BACKEND_CUDA ? str_from(row->value) : (Str){0};
    for (Str stem; str_split(&stems, ' ', &stem);) {
        /* cuDNN has releases of its own. */
        Dotted release = str_is(stem, "libcudnn") ? package->sheet.cudnn : flavor.version;
        if (dotted_known(release))
            open_by_name(&opener, own,
                         library_file_name(arena, stem, release.part[0], survey_os(survey)));
    }
    VEC_EACH (object, own) {
        if (str_is(library_stem(path_name((*object)->path)), "libcudnn"))
            open_cudnn_parts(&opener, object);
    }
    /* As for a lock, a stack with no CUDA of its own is taken to count on the system's. */
    bool is_elsewhere = survey->setup.system_unknown || survey_is_windows(survey);
    bool has_cuda = survey->brings_cuda ||
                    (survey->torch && survey->torch->package->sheet.flavor.backend == BACKEND_CUDA);
    report(&opener, opener.lacking, is_elsewhere && !has_cuda);
    report(&opener, opener.out_of_sight, is_elsewhere);
    report(&opener, opener.after_torch, true);
    report(&opener, opener.from_system, true);
}

void survey_opened_libraries(Survey *survey)
{
    if (machine_has_no_gpu(survey->machine) || survey->environment->is_absent)
        return;
    VEC_EACH (member, survey->members) {
        const Package *package = member->package;
        if (member->process && member != survey->torch &&
            package->sheet.flavor.backend == BACKEND_CUDA &&
            !package_has_trait(package->name, TRAIT_VENDOR) &&
            !VEC_ANY(fault, survey->installed->faults, fault_breaks(fault, package)))
            check_member(survey, member);
    }
}
