/* torch first loads libtorch_global_deps.so. Depending on its release it then loads NVIDIA's wheels
 * by path, always or only after a failure. Which ones, and when, is read from its __init__.py. */
#include "installed/torch_import.h"

#include "binary/loader/tree_files.h"
#include "gpu/library_names.h"
#include "installed/diagnosis.h"
#include "installed/extension_name.h"
#include "installed/fault_list.h"
#include "installed/windows_loads.h"
#include "os/path.h"

const char *torch_folder(const Survey *survey)
{
    const Distribution *torch = survey->torch->distribution;
    VEC_EACH (path, torch->top_level) {
        if (string_equal(path_name(*path), "torch") &&
            tree_kind(survey->environment->files, *path) == FILE_FOLDER)
            return *path;
    }
    const PathEntry *site = torch->entry ? torch->entry : environment_site(survey->environment);
    return path_join(survey->arena, site ? site->folder : "/", "torch");
}

/* "libcublas.so." for each "libcublas.so.*[0-9]" in the source, in order. */
static Strings preload_patterns(Arena *arena, Str source)
{
    Strings patterns = {0};
    for (size_t end; (end = str_find(source, STR(".so.*[0-9]"))) != STR_NOT_FOUND;) {
        size_t start = end;
        while (start > 0 && source.ptr[start - 1] != '"' && source.ptr[start - 1] != '\'')
            start--;
        end += strlen(".so.");
        VEC_PUSH(arena, &patterns, str_copy(arena, str_slice(source, start, end)));
        source = str_skip(source, end);
    }
    return patterns;
}

/* Whether torch looks there: under nvidia/, but not in the folder of another CUDA major. */
static bool is_in_wheel_folder(const Survey *survey, const InstalledPackage *member,
                               const char *path)
{
    const PathEntry *site = member->distribution->entry;
    Str rest = str_from(path);
    uint64_t major;
    if (!site || !str_take_prefix(&rest, site->folder) || !str_take_prefix(&rest, "/nvidia/"))
        return false;
    return !str_take_prefix(&rest, "cu") || !str_take_number(&rest, &major) ||
           major == survey->torch->package->sheet.flavor.version.part[0];
}

static const char *find_in_wheels(const Survey *survey, const char *pattern)
{
    VEC_EACH (member, survey->members) {
        VEC_EACH (path, member->distribution->libraries) {
            if (str_starts_with(str_from(path_name(*path)), pattern) &&
                is_in_wheel_folder(survey, member, *path) &&
                file_tree_binary(survey->environment->files, *path))
                return *path;
        }
    }
    return NULL;
}

/* Stops at the first that fails to load, and gives its faults. */
static LoadFaults preload(const Survey *survey, const Process **process, Strings patterns)
{
    VEC_EACH (pattern, patterns) {
        const char *path = find_in_wheels(survey, *pattern);
        if (!path)
            continue;
        const Load *load = survey_load(survey, *process, path, false);
        LoadFaults faults = load_diagnose(survey, load);
        if (faults.count)
            return faults;
        *process = load->process;
    }
    return (LoadFaults){0};
}

static bool involves_toolkit(LoadFaults faults)
{
    VEC_EACH (fault, faults) {
        const char *name =
            fault->kind == FAULT_MISSING_LIBRARY ? fault->names.items[0] : fault->file.name;
        if (library_kind(path_name(name)) == LIBRARY_TOOLKIT)
            return true;
    }
    return false;
}

/* Those that the `try` around the loading of that library names, or all if it names none. If the
 * source is not laid out so, it is taken to load all, which can only hide a fault. */
static Strings preloaded_on_success(Arena *arena, Str source, Strings all)
{
    Str function = str_skip(source, str_find(source, STR("def _load_global_deps")));
    function = str_slice(function, 0, str_find(function, STR("\ndef ")));
    size_t start = str_find(function, STR("CDLL("));
    size_t end = str_find(function, STR("except OSError"));
    if (start >= end || end == STR_NOT_FOUND)
        return all;
    Str on_success = str_slice(function, start, end);
    Strings named = preload_patterns(arena, on_success);
    return named.count || !str_contains(on_success, "_preload_cuda_") ? named : all;
}

static LoadFaults load_global_dependencies(Survey *survey, const char *folder, Str source)
{
    Arena *arena = survey->arena;
    FileTree *files = survey->environment->files;
    const char *path = path_join(arena, folder, "lib/libtorch_global_deps.so");
    if (!file_tree_binary(files, path))
        return (LoadFaults){0};
    Strings all = preload_patterns(arena, source);

    const Load *load = survey_load(survey, survey->process, path, true);
    LoadFaults faults = load_diagnose(survey, load);
    if (involves_toolkit(faults) && all.count) {
        const Process *preloaded = survey->process;
        LoadFaults stopped = preload(survey, &preloaded, all);
        load = survey_load(survey, preloaded, path, true);
        faults = load_diagnose(survey, load);
        survey->process = load->process;
        return faults.count ? faults : stopped;
    }
    survey->process = load->process;
    if (!faults.count)
        preload(survey, &survey->process, preloaded_on_success(arena, source, all));
    return faults;
}

/* torch._C; or for a torch without one, the libraries that it would have brought in, and those that
 * its `source` names. */
static Strings entry_points(const Survey *survey, const char *folder, Str source)
{
    Strings modules = {0};
    Strings libraries = {0};
    const char *lib = path_join(survey->arena, folder, "lib");
    VEC_EACH (path, survey->torch->distribution->libraries) {
        const char *parent = path_parent(survey->arena, *path);
        if (string_equal(parent, folder) && str_starts_with(str_from(path_name(*path)), "_C.") &&
            !extension_foreign_python(survey->arena, *path, &survey->environment->python))
            VEC_PUSH(survey->arena, &modules, *path);
        else if (string_equal(parent, lib) && (library_kind(path_name(*path)) == LIBRARY_TORCH ||
                                               str_contains(source, path_name(*path))))
            VEC_PUSH(survey->arena, &libraries, *path);
    }
    return modules.count ? modules : libraries;
}

LoadFaults torch_import(Survey *survey)
{
    const char *folder = torch_folder(survey);
    Str source =
        distribution_source(survey->arena, survey->environment->files, survey->torch->distribution,
                            path_join(survey->arena, folder, "__init__.py"));
    LoadFaults faults = survey_is_windows(survey)
                            ? windows_preload_torch(survey, folder)
                            : load_global_dependencies(survey, folder, source);
    Strings paths = entry_points(survey, folder, source);
    VEC_EACH (path, paths) {
        bool is_global =
            str_contains(source, path_name(*path)) && str_contains(source, "RTLD_GLOBAL");
        const Load *load = survey_load(survey, survey->process, *path, is_global);
        faults_blame(survey->arena, &faults, load_diagnose(survey, load), NULL, true);
        survey->process = load->process;
    }
    return faults;
}
