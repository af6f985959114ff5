#include "installed/env_stack.h"

#include "formats/shell_words.h"
#include "gpu/library_names.h"
#include "installed/break_signs.h"
#include "installed/file_conflicts.h"
#include "installed/installed_builds.h"
#include "installed/jit_tools.h"
#include "installed/late_libraries.h"
#include "installed/lost_files.h"
#include "installed/opened_libraries.h"
#include "installed/package_loads.h"
#include "installed/requirement_gaps.h"
#include "installed/windows_loads.h"
#include "os/file.h"
#include "os/path.h"

static Package *package_of(Arena *arena, const Distribution *distribution)
{
    Package *package = ARENA_NEW(arena, Package);
    *package = (Package){
        .name = distribution->name,
        .origin = distribution->editable ? ORIGIN_FOLDER : ORIGIN_UNKNOWN,
        .source = distribution->editable,
        .artifact = ARTIFACT_INSTALLED,
        .place = distribution->place,
        .conda_name = distribution->conda_name,
        .is_own_build =
            distribution->conda_name || distribution->editable || distribution->for_plain_linux,
    };
    Version *version = ARENA_NEW(arena, Version);
    if (distribution->version && version_parse(arena, str_from(distribution->version), version))
        package->version = version;
    return package;
}

static void add_members(Survey *survey)
{
    Arena *arena = survey->arena;
    VEC_EACH (each, survey->environment->distributions) {
        Distribution *distribution = *each;
        InstalledPackage member = {distribution, package_of(arena, distribution)};
        if (!distribution->hidden_by) {
            VEC_PUSH(arena, &survey->members, member);
            VEC_PUSH(arena, &survey->stack->packages, member.package);
        } else if (distribution->hidden_by->entry == distribution->entry) {
            VEC_PUSH(arena, &survey->leftovers, member);
        }
    }
    const LibraryName *runtime = library_name_find("libcudart");
    VEC_EACH (member, survey->members) {
        survey->brings_cuda |= library_comes_in(runtime, member->package->name) ||
                               string_equal(member->package->name, "cuda-cudart");
        if (!survey->torch && string_equal(member->package->name, "torch"))
            survey->torch = member;
    }
    if (survey->torch)
        stack_add_framework(arena, survey->stack, survey->torch->package);
}

/* A venv is meant to hide its base's packages, so only the environment's own count as hidden. */
static void find_hidden_torch(Survey *survey)
{
    const Distribution *taken = survey->torch ? survey->torch->distribution : NULL;
    VEC_EACH (each, survey->environment->distributions) {
        const Distribution *hidden = *each;
        if (!taken || !taken->entry || !hidden->hidden_by || !string_equal(hidden->name, "torch") ||
            hidden->entry == taken->entry || hidden->entry->origin != PATH_OWN_SITE ||
            !hidden->entry->is_site || taken->entry->origin == PATH_OWN_SITE)
            continue;
        const char *title = package_title(survey->arena, package_of(survey->arena, hidden));
        survey->installed->hidden_torch =
            (HiddenPackage){title, hidden->entry->folder, taken->entry};
    }
}

Survey survey_begin(Arena *arena, const Environment *environment, const Machine *machine)
{
    const PythonInstall *python = &environment->python;
    Survey survey = {arena, environment, machine, ARENA_NEW(arena, Stack),
                     ARENA_NEW(arena, Installed)};
    *survey.stack = (Stack){
        .python = dotted_known(python->version) ? python->version : machine->python,
        .free_threaded =
            dotted_known(python->version) ? python->free_threaded : machine->free_threaded,
        .installed = survey.installed,
    };
    survey.answers = ARENA_NEW(arena, Map);
    add_members(&survey);
    const char *own = python->prefix ? path_join(arena, python->prefix, "bin/python") : NULL;
    if (!environment->is_image && !environment->added)
        survey.installed->python = own && file_kind(own) == FILE_REGULAR ? own : python->executable;
    /* Such a path is long, and means nothing to Windows if it was read from another system. */
    const char *below = python->is_windows && survey.installed->python
                            ? path_below(environment->working_folder, python->executable)
                            : NULL;
    survey.installed->python =
        below ? (strchr(below, '/') ? below : "./python.exe") : survey.installed->python;
    survey.installed->prefix = python->prefix;
    Strings pip = {0};
    STRINGS_ADD(arena, &pip, survey.installed->python, "-m", "pip", "install");
    if (python->path_file && survey.installed->python)
        survey.installed->own_pip = shell_words(arena, pip);
    survey.installed->has_pip = stack_find(survey.stack, "pip");
    survey.installed->made_by_uv = python->made_by_uv;
    survey.numpy = stack_find(survey.stack, "numpy");
    survey_index_libraries(&survey);
    return survey;
}

Stack *environment_stack(Arena *arena, const Environment *environment, const Machine *machine)
{
    Survey survey = survey_begin(arena, environment, machine);
    find_hidden_torch(&survey);
    survey_requirements(&survey);
    survey_file_conflicts(&survey);
    survey_lost_files(&survey);
    survey_break_signs(&survey);
    survey_flavors(&survey);
    bool starts = survey_loads(&survey);
    survey_binaries(&survey);
    if (starts) {
        survey_opened_libraries(&survey);
        if (survey_is_windows(&survey)) {
            survey_openmp_copies(&survey);
        } else {
            survey_late_libraries(&survey);
            survey_jit_tools(&survey);
        }
    }
    if (!survey.setup.system_unknown)
        survey.installed->lost_executable = environment->python.lost_executable;
    survey.stack->faults = survey.installed->faults;
    survey.stack->glibc = survey.installed->glibc;
    return survey.stack;
}
