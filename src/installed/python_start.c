#include "installed/python_start.h"

#include "binary/loader/glibc.h"
#include "binary/loader/tree_files.h"
#include "installed/diagnosis.h"
#include "installed/fault_list.h"
#include "os/env.h"
#include "os/path.h"
#include "python/windows_install.h"

LoaderSetup python_loader_setup(const Survey *survey)
{
    const Environment *environment = survey->environment;
    bool system_known =
        (survey->machine->is_host || environment->is_image) && !environment->is_absent;
    LoaderSetup setup = {
        .files = environment->files,
        .cpu = survey->machine->cpu,
        .library_path = env_get("LD_LIBRARY_PATH"),
        .preload = system_known && !environment->is_image ? env_get("LD_PRELOAD") : NULL,
        .working_folder = environment->working_folder,
        .system_unknown = !system_known,
        .driver_assumed = true,
    };
    if (survey_is_windows(survey)) {
        const char *root = system_known ? env_get_nonempty("SystemRoot") : NULL;
        setup.is_windows = true;
        setup.system_unknown = !root;
        setup.system_folder = root ? windows_path(survey->arena, root, STR("System32")) : NULL;
        setup.library_path = setup.preload = NULL;
    }
    /* A prefix of /, /usr or /usr/local holds the system's libraries, not the environment's. */
    const char *const prefixes[] = {environment->python.prefix, environment->python.base_prefix};
    for (size_t i = 0; i < COUNT_OF(prefixes); i++)
        if (prefixes[i] && !path_is_within("/usr/local", prefixes[i]))
            VEC_PUSH(survey->arena, &setup.own_folders, prefixes[i]);
    VEC_EACH (entry, environment->path)
        VEC_PUSH(survey->arena, &setup.own_folders, entry->folder);
    return setup;
}

/* An image brings its own glibc. */
static Dotted glibc_of_image(const Survey *survey, const Process *process)
{
    const LoadedObject *libc = survey_load(survey, process, "libc.so.6", false)->request->object;
    return libc ? glibc_newest_version(libc->binary, "GLIBC_") : (Dotted){0};
}

/* Beside the interpreter's own directory, conda's Python adds that of its libraries. */
static bool start_on_windows(Survey *survey)
{
    Arena *arena = survey->arena;
    const PythonInstall *python = &survey->environment->python;
    survey->process = process_start(arena, &survey->setup, NULL)->process;
    if (survey->machine->os != OS_WINDOWS) {
        survey->installed->faults =
            survey_fault(survey, FAULT_WRONG_CPU, python->prefix, "Windows");
        return false;
    }
    for (Str rest = STR(". Library/bin"), name;
         python->base_prefix && str_split(&rest, ' ', &name);)
        survey->process = process_with_folder(
            arena, survey->process, path_join(arena, python->base_prefix, str_copy(arena, name)));
    return true;
}

bool python_start(Survey *survey)
{
    if (survey_is_windows(survey))
        return start_on_windows(survey);
    const Machine *machine = survey->machine;
    const char *executable = survey->environment->python.executable;
    const Binary *binary =
        executable ? file_tree_binary(survey->environment->files, executable) : NULL;
    if (binary && binary->fault)
        binary = NULL;
    const Load *start = process_start(survey->arena, &survey->setup, binary ? executable : NULL);
    survey->process = start->process;
    survey->installed->glibc =
        survey->environment->is_image ? glibc_of_image(survey, start->process) : machine->glibc;
    /* Nothing reads macOS's binaries, so its environments are judged by their metadata. */
    if (machine->os == OS_MACOS && !binary && survey->environment->python.is_macos)
        return false;
    if (machine->os != OS_LINUX || (binary && binary->cpu != machine->cpu)) {
        const char *platform =
            binary ? string_format(survey->arena, "linux-%s", binary->machine) : "Linux";
        const char *path = binary ? executable : survey->environment->python.prefix;
        survey->installed->faults = survey_fault(survey, FAULT_WRONG_CPU, path, platform);
        return false;
    }
    VEC_EACH (object, start->added)
        survey->sees_python |= binary_defines((*object)->binary, "PyImport_ImportModule");
    faults_blame(survey->arena, &survey->installed->faults, load_diagnose(survey, start), NULL,
                 true);
    return true;
}
