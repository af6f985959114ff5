#include "installed/absences.h"

#include "binary/loader/tree_files.h"
#include "gpu/library_names.h"
#include "installed/diagnosis.h"
#include "installed/fault_list.h"
#include "os/path.h"

/* Another build of the module, or its Python source, serves as well. */
static bool has_stand_in(const Survey *survey, const char *path)
{
    const char *name = path_name(path);
    Str stem = str_slice(str_from(name), 0, str_find_char(str_from(name), '.') + 1);
    Strings siblings =
        tree_names(survey->arena, survey->environment->files, path_parent(survey->arena, path));
    return VEC_ANY(sibling, siblings,
                   !string_equal(*sibling, name) &&
                       str_starts_with(str_from(*sibling), str_copy(survey->arena, stem)) &&
                       (is_library_name(*sibling) || str_ends_with(str_from(*sibling), ".py")));
}

LoadFaults absent_modules(const Survey *survey, const InstalledPackage *member)
{
    LoadFaults faults = {0};
    VEC_EACH (path, member->distribution->libraries) {
        if (member == survey->torch ||
            !str_ends_with(str_from(*path), survey_is_windows(survey) ? ".pyd" : ".so") ||
            file_tree_binary(survey->environment->files, *path) ||
            imports_reach(survey_sure_imports(survey, member), *path) != REACH_CERTAIN ||
            has_stand_in(survey, *path))
            continue;
        LoadFault fault =
            survey_fault(survey, FAULT_MISSING_LIBRARY, *path, path_name(*path)).items[0];
        fault.intended = fault.file;
        faults_add(survey->arena, &faults, fault);
    }
    return faults;
}

LoadFaults absent_driver(const Survey *survey, const InstalledPackage *member,
                         const OwnLibrary *part, const Load *load)
{
    const Environment *environment = survey->environment;
    const Machine *machine = survey->machine;
    if (!machine->is_host || !machine_has_no_gpu(machine) || dotted_known(machine->driver) ||
        environment->is_image || environment->added)
        return (LoadFaults){0};
    VEC_EACH (each, load->assumed) {
        const NeededLibrary *need = *each;
        if (library_kind(need->name) == LIBRARY_DRIVER &&
            part_is_sure_to_load(survey, member, part))
            return survey_fault(survey, FAULT_MISSING_LIBRARY, need->needed_by->path, need->name);
    }
    return (LoadFaults){0};
}
