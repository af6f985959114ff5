#include "installed/windows_loads.h"

#include "gpu/library_names.h"
#include "installed/diagnosis.h"
#include "installed/fault_list.h"
#include "os/path.h"

const Process *windows_prepare_import(const Survey *survey, const InstalledPackage *member,
                                      const Process *process)
{
    VEC_EACH (path, member->distribution->libraries) {
        const char *folder = path_parent(survey->arena, *path);
        if (str_ends_with(str_from(folder), ".libs"))
            process = process_with_folder(survey->arena, process, folder);
    }
    return process;
}

LoadFaults windows_preload_torch(Survey *survey, const char *folder)
{
    Arena *arena = survey->arena;
    const char *prefix = survey->environment->python.prefix;
    const char *own = path_join(arena, folder, "lib");
    const char *const added[] = {own, path_join(arena, prefix, "Library/bin"),
                                 path_join(arena, prefix, "bin")};
    for (size_t i = 0; i < COUNT_OF(added); i++)
        survey->process = process_with_folder(arena, survey->process, added[i]);
    LoadFaults faults = {0};
    VEC_EACH (path, survey->torch->distribution->libraries) {
        if (!is_dll_name(*path) || !string_equal(path_parent(arena, *path), own) ||
            !file_tree_binary(survey->environment->files, *path))
            continue;
        const Load *load = survey_load(survey, survey->process, *path, false);
        faults_blame(arena, &faults, load_diagnose(survey, load), NULL, true);
        survey->process = load->process;
    }
    return faults;
}

void survey_openmp_copies(Survey *survey)
{
    VEC_EACH (member, survey->members) {
        const char *copy = VEC_FIRST(path, member->distribution->libraries,
                                     library_kind(path_name(*path)) == LIBRARY_OPENMP &&
                                         file_tree_binary(survey->environment->files, *path));
        FoundLibrary found = copy ? survey_library(survey, copy) : (FoundLibrary){0};
        if (copy && !VEC_ANY(other, survey->installed->openmp_copies,
                             string_equal(other->name, found.name)))
            VEC_PUSH(survey->arena, &survey->installed->openmp_copies, found);
    }
}
