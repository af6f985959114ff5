#include "installed/package_loads.h"

#include "binary/loader/tree_files.h"
#include "gpu/library_names.h"
#include "installed/absences.h"
#include "installed/diagnosis.h"
#include "installed/extension_name.h"
#include "installed/fault_list.h"
#include "installed/older_copies.h"
#include "installed/parts.h"
#include "installed/python_start.h"
#include "installed/torch_import.h"
#include "installed/wheel_tags.h"
#include "installed/windows_loads.h"
#include "os/path.h"

/* One package's import. */
typedef struct {
    Survey *survey;
    const InstalledPackage *member;
    OwnLibraries parts;
    const Process *process;
    size_t tried; /* Of its modules and torch plug-ins. */
    size_t failed;
} ImportAttempt;

typedef enum { IMPORT_HARM_NONE, IMPORT_HARM_POSSIBLE, IMPORT_HARM_CERTAIN } ImportHarm;

static bool is_half_broken(const ImportAttempt *attempt)
{
    return attempt->failed * 2 >= attempt->tried;
}

static bool is_nearly_all_broken(const ImportAttempt *attempt)
{
    return attempt->failed * 4 > attempt->tried * 3;
}

static void note_loaded(Survey *survey, LoadedObjects objects)
{
    VEC_EACH (object, objects) {
        map_put(survey->arena, &survey->loaded, str_from((*object)->real_path), *object);
        map_put(survey->arena, &survey->loaded, str_from(path_name((*object)->path)), *object);
    }
}

/* Neither a module nor GPU code: it matters only if the package's Python code loads it. */
static bool is_plain_library(const OwnLibrary *part)
{
    return part->kind == PART_OTHER && binary_device_code(part->binary)->containers == 0;
}

/* On success the attempt's process goes on from this load, as later imports do. */
static LoadFaults try_part(ImportAttempt *attempt, OwnLibrary *part, const Process *process)
{
    Survey *survey = attempt->survey;
    const char *foreign =
        extension_foreign_python(survey->arena, part->path, &survey->environment->python);
    if (foreign)
        return survey_fault(survey, FAULT_WRONG_PYTHON, part->path, foreign);
    Cpu named = extension_named_cpu(part->path);
    if (named != CPU_UNKNOWN && named != survey->machine->cpu)
        return survey_fault(survey, FAULT_WRONG_CPU, part->path,
                            string_format(survey->arena, "linux-%s", cpu_name(named)));
    const Load *load = survey_load(survey, process, part->path, false);
    LoadFaults faults = load_diagnose(survey, load);
    if (faults.count == 0)
        faults = absent_driver(survey, attempt->member, part, load);
    part->works = faults.count == 0;
    if (part->works && !is_plain_library(part)) {
        attempt->process = load->process;
        note_loaded(survey, load->added);
    }
    return faults;
}

/* Whether Python code loads this installed library by its path, ahead of whatever needs it. */
static bool is_preloaded(const ImportAttempt *attempt, const LibraryFile *file)
{
    const Survey *survey = attempt->survey;
    if (!file || !file_tree_binary(survey->environment->files, file->path))
        return false;
    return (attempt->member != survey->torch &&
            survey_imports(survey, attempt->member)->loads_libraries) ||
           (file->member != survey->torch &&
            package_depends_on(attempt->member->package, file->member->package->name) &&
            survey_imports(survey, file->member)->loads_libraries);
}

/* The process with what the package's code would have loaded to mend `faults`. */
static const Process *with_preloads(const ImportAttempt *attempt, const Process *process,
                                    LoadFaults faults, int depth)
{
    enum { MOST_LEVELS = 4 };
    const Survey *survey = attempt->survey;
    VEC_EACH (fault, faults) {
        for (size_t i = 0; fault->kind == FAULT_MISSING_LIBRARY && i < fault->names.count; i++) {
            const LibraryFile *file = survey_library_named(survey, fault->names.items[i]);
            if (depth == MOST_LEVELS || !is_preloaded(attempt, file))
                continue;
            LoadFaults own = load_diagnose(survey, survey_load(survey, process, file->path, false));
            process = with_preloads(attempt, process, own, depth + 1);
            process = survey_load(survey, process, file->path, false)->process;
        }
    }
    return process;
}

static bool may_be_helped_by(const Process *process, LoadFaults faults)
{
    return VEC_ANY(fault, faults,
                   fault->kind != FAULT_MISSING_LIBRARY ||
                       VEC_ANY(name, fault->names, process_find(process, *name)));
}

/* Tries again with all that the package may do first. */
static LoadFaults retry_part(ImportAttempt *attempt, OwnLibrary *part)
{
    const Survey *survey = attempt->survey;
    LoadFaults faults = try_part(attempt, part, attempt->process);
    if (part->works || attempt->member == survey->torch)
        return faults;
    const Process *process = attempt->process;
    if (survey->torch &&
        !process_find(process, survey_is_windows(survey) ? "c10.dll" : "libc10.so") &&
        (survey_is_windows(survey) || may_be_helped_by(survey->process, faults)) &&
        survey_imports(survey, attempt->member)->imports_torch) {
        process = survey->process;
        faults = try_part(attempt, part, process);
    }
    const Process *preloaded = with_preloads(attempt, process, faults, 0);
    return preloaded == process ? faults : try_part(attempt, part, preloaded);
}

/* Whether all that is wrong is the absence of libraries that nothing installed stands for. With
 * `or_toolkit`, CUDA's count as such. */
static bool lacks_only_extras(LoadFaults faults, bool or_toolkit)
{
    VEC_EACH (fault, faults) {
        if (fault->kind != FAULT_MISSING_LIBRARY ||
            (fault->intended.name && !fault->intended.host_path))
            return false;
        VEC_EACH (name, fault->names) {
            LibraryKind kind = library_kind(*name);
            if (kind == LIBRARY_TORCH || (kind == LIBRARY_TOOLKIT && !or_toolkit))
                return false;
        }
    }
    return true;
}

/* Symbols may come from a library that was loaded with RTLD_GLOBAL, or from whatever loads a
 * library that no import statement names. */
static bool may_borrow_symbols(const ImportAttempt *attempt, const OwnLibrary *part,
                               const LoadFault *fault)
{
    const Survey *survey = attempt->survey;
    bool stands_alone = part->is_subject && !attempt->member->distribution->version;
    if (fault->kind != FAULT_UNDEFINED_SYMBOL || stands_alone ||
        (survey->torch && fault->provider.package == survey->torch->package))
        return false;
    if (attempt->member == survey->torch ||
        (part->kind == PART_OTHER &&
         (part->is_subject || !part_is_sure_to_load(survey, attempt->member, part))))
        return true;
    return survey_imports(survey, attempt->member)->shares_symbols ||
           (!fault->provider.name && !part->links_torch && !is_half_broken(attempt) &&
            part_reach(survey, attempt->member, part) == REACH_NONE);
}

static LoadFaults without_borrowed_symbols(const ImportAttempt *attempt, const OwnLibrary *part,
                                           LoadFaults faults)
{
    return VEC_FILTER(attempt->survey->arena, fault, faults,
                      !may_borrow_symbols(attempt, part, fault));
}

/* For a module that no import names: whether the package has a working core without it, one that
 * its import does name or that lies in a folder above. */
static bool is_add_on(const ImportAttempt *attempt, const OwnLibrary *part)
{
    Arena *arena = attempt->survey->arena;
    const char *above = path_parent(arena, path_parent(arena, part->path));
    return VEC_ANY(core, attempt->parts,
                   core->works && core->kind == PART_MODULE &&
                       (path_is_within(above, path_parent(arena, core->path)) ||
                        part_is_sure_to_load(attempt->survey, attempt->member, core)));
}

/* Nobody builds an add-on once for each GPU. */
static bool is_main_module(const ImportAttempt *attempt, const OwnLibrary *part)
{
    return part->kind == PART_MODULE && binary_device_code(part->binary)->containers &&
           part_has_variant(part, attempt->parts, false);
}

/* For a module or torch plug-in that no plain import is sure to reach. */
static ImportHarm harm_of_unreached(const ImportAttempt *attempt, const OwnLibrary *part,
                                    LoadFaults faults)
{
    bool other_python = faults.items[0].kind == FAULT_WRONG_PYTHON;
    /* Packages often catch the failure of their torch operators, only to fail later. */
    if (part->links_torch && !other_python && !lacks_only_extras(faults, false))
        return IMPORT_HARM_CERTAIN;
    /* Audio and video packages come with several operators for codecs that few people have. */
    bool is_core = part->links_torch
                       ? is_nearly_all_broken(attempt) || is_main_module(attempt, part)
                       : is_half_broken(attempt) && !is_add_on(attempt, part);
    if ((!is_core && (other_python || lacks_only_extras(faults, true))) ||
        part_reach(attempt->survey, attempt->member, part) == REACH_OPTIONAL)
        return IMPORT_HARM_NONE;
    return is_core ? IMPORT_HARM_CERTAIN : IMPORT_HARM_POSSIBLE;
}

/* Then it does not matter which of them the package would choose. */
static bool all_variants_lack(const ImportAttempt *attempt, const OwnLibrary *part,
                              const LoadFault *fault)
{
    return fault->kind == FAULT_MISSING_LIBRARY && part->kind == PART_MODULE &&
           VEC_ALL(other, attempt->parts,
                   !string_equal(other->variant_key, part->variant_key) ||
                       strings_contain(other->binary->needed, fault->names.items[0]));
}

static ImportHarm harm_of(const ImportAttempt *attempt, const OwnLibrary *part, LoadFaults faults)
{
    bool other_python = faults.items[0].kind == FAULT_WRONG_PYTHON;
    bool is_sure = part_is_sure_to_load(attempt->survey, attempt->member, part);
    if (part_has_variant(part, attempt->parts, true) && (!is_sure || other_python))
        return IMPORT_HARM_NONE;
    if (is_sure)
        return IMPORT_HARM_CERTAIN;
    if (is_plain_library(part))
        return IMPORT_HARM_NONE;
    ImportHarm harm = part->kind != PART_OTHER           ? harm_of_unreached(attempt, part, faults)
                      : lacks_only_extras(faults, false) ? IMPORT_HARM_NONE
                                                         : IMPORT_HARM_POSSIBLE;
    if (harm == IMPORT_HARM_NONE || other_python || !part_has_variant(part, attempt->parts, false))
        return harm;
    /* Where no variant loads, the last, which is the newest, speaks for all. */
    OwnLibraries later = {(OwnLibrary *)part,
                          (size_t)(attempt->parts.items + attempt->parts.count - part)};
    VEC_EACH (fault, faults)
        fault->is_variant = true;
    if (part_has_variant(part, later, false))
        return IMPORT_HARM_NONE;
    return harm == IMPORT_HARM_CERTAIN && all_variants_lack(attempt, part, faults.items)
               ? harm
               : IMPORT_HARM_POSSIBLE;
}

/* A library that a module brought in has been tried already. */
static bool is_tried(const ImportAttempt *attempt, const OwnLibrary *part)
{
    if (part->kind != PART_OTHER || part->is_subject)
        return true;
    const char *real_path =
        file_tree_resolve(attempt->survey->environment->files, part->path, NULL);
    return !part->binary->fault && !part_is_vendors(attempt->member, part) &&
           !map_get(&attempt->survey->loaded, str_from(real_path)) &&
           (attempt->member != attempt->survey->torch || !is_plain_library(part));
}

static void report_corrupt_parts(const ImportAttempt *attempt)
{
    Survey *survey = attempt->survey;
    VEC_EACH (part, attempt->parts) {
        if (!part->binary->fault || (!part->binary->has_magic && part->kind != PART_MODULE))
            continue;
        LoadFaults faults = survey_fault(survey, FAULT_CORRUPT, part->path, part->binary->fault);
        bool is_known = false;
        LoadFaults all = survey->installed->faults;
        for (size_t i = 0; i < all.count; i = faults_next(i, all.count))
            is_known |= all.items[i].kind == FAULT_CORRUPT &&
                        string_equal(all.items[i].file.name, faults.items[0].file.name);
        if (!is_known)
            faults_blame(survey->arena, &survey->installed->faults, faults,
                         attempt->member->package, false);
    }
}

static void try_parts(ImportAttempt *attempt)
{
    Survey *survey = attempt->survey;
    LoadFaults *found = ARENA_ARRAY(survey->arena, LoadFaults, attempt->parts.count + 1);
    for (OwnLibraryKind kind = PART_MODULE; kind <= PART_OTHER; kind++) {
        for (size_t i = 0; i < attempt->parts.count; i++) {
            OwnLibrary *part = &attempt->parts.items[i];
            if (part->kind == kind && is_tried(attempt, part))
                found[i] = try_part(attempt, part, attempt->process);
        }
    }
    for (size_t i = 0; i < attempt->parts.count; i++) {
        OwnLibrary *part = &attempt->parts.items[i];
        if (found[i].count)
            found[i] = retry_part(attempt, part);
        attempt->tried += part->kind != PART_OTHER;
        attempt->failed += part->kind != PART_OTHER && found[i].count;
    }
    for (size_t i = 0; i < attempt->parts.count; i++) {
        found[i] = without_borrowed_symbols(attempt, &attempt->parts.items[i], found[i]);
        ImportHarm harm = found[i].count ? harm_of(attempt, &attempt->parts.items[i], found[i])
                                         : IMPORT_HARM_NONE;
        if (harm != IMPORT_HARM_NONE)
            faults_blame(survey->arena, &survey->installed->faults, found[i],
                         attempt->member->package, harm == IMPORT_HARM_CERTAIN);
    }
}

static LoadFault *fault_that_stops(const Survey *survey, const InstalledPackage *member)
{
    LoadFaults all = survey->installed->faults;
    for (size_t i = 0; i < all.count; i = faults_next(i, all.count)) {
        LoadFault *fault = &all.items[i];
        if (member && fault->certain && fault_breaks(fault, member->package))
            return fault;
    }
    return NULL;
}

static void import_package(Survey *survey, InstalledPackage *member, const Process *fresh)
{
    ImportAttempt attempt = {survey, member, member_parts(survey, member), fresh};
    bool links_torch = member == survey->torch || VEC_ANY(part, attempt.parts, part->links_torch);
    if (links_torch || package_depends_on(member->package, "torch"))
        attempt.process = survey->process;
    if (survey_is_windows(survey))
        attempt.process = windows_prepare_import(survey, member, attempt.process);

    LoadFault *root_cause = links_torch ? fault_that_stops(survey, survey->torch) : NULL;
    if (!root_cause) {
        try_parts(&attempt);
        member->process = member->process ? member->process : attempt.process;
    } else if (!fault_breaks(root_cause, member->package)) {
        VEC_PUSH(survey->arena, &root_cause->broken, member->package);
    }
    report_corrupt_parts(&attempt);
    faults_blame(survey->arena, &survey->installed->faults, absent_modules(survey, member),
                 member->package, true);
}

static void import_all(Survey *survey)
{
    const Process *fresh = survey->process;
    if (survey->torch) {
        LoadFaults faults = torch_import(survey);
        faults_blame(survey->arena, &survey->installed->faults, faults, survey->torch->package,
                     true);
        note_loaded(survey, process_objects(survey->process));
    }
    VEC_EACH (member, survey->members) {
        if (member->distribution->entry && survey_judges(survey, member))
            import_package(survey, member, fresh);
    }
    survey_older_copies(survey);
}

/* Another machine may never see this shell's LD_LIBRARY_PATH, but a batch job inherits it. So the
 * imports are tried once more with it, only to warn of the installed libraries that it hides. */
static void try_library_path(const Survey *survey)
{
    Arena *arena = survey->arena;
    if (VEC_ANY(fault, survey->installed->faults, fault->kind == FAULT_SHADOWED_LIBRARY))
        return;
    Installed installed = *survey->installed;
    installed.faults = (LoadFaults){0};
    Survey again = *survey;
    again.installed = &installed;
    again.loaded = (Map){0};
    again.setup = python_loader_setup(survey);
    for (Str list = str_from(again.setup.library_path), folder; str_split(&list, ':', &folder);)
        if (str_starts_with(folder, "/"))
            VEC_PUSH(arena, &again.setup.own_folders, str_copy(arena, folder));
    if (again.setup.own_folders.count == survey->setup.own_folders.count || !python_start(&again))
        return;
    import_all(&again);
    VEC_EACH (fault, installed.faults) {
        fault->certain = false;
        if (fault->kind == FAULT_SHADOWED_LIBRARY)
            faults_add(arena, &survey->installed->faults, *fault);
    }
}

bool survey_loads(Survey *survey)
{
    survey->setup = python_loader_setup(survey);
    const Environment *environment = survey->environment;
    /* Pure Python, with no environment to join, suits every platform. */
    bool loads_nothing = environment->is_absent && environment->added->libraries.count == 0;
    if (!survey_wheel_fits(survey) || loads_nothing || !python_start(survey))
        return false;
    import_all(survey);
    if (survey->setup.system_unknown && !environment->is_absent && !survey_is_windows(survey))
        try_library_path(survey);
    survey_wheel_glibc(survey);
    return true;
}
