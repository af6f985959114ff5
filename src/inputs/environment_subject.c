#include "inputs/environment_subject.h"

#include "binary/loader/tree_files.h"
#include "installed/env_stack.h"
#include "installed/installed.h"
#include "installed/trial.h"
#include "machine/target.h"
#include "os/path.h"
#include "os/system.h"
#include "project/predict/gpu_packages.h"
#include "python/discover.h"

typedef struct {
    Environment environment;
    const Project *locked_by; /* The project whose lock it was made from, or NULL. */
    Map stacks;               /* By the kind of machine. */
} Contents;

/* The lock's stack for the environment's Python. An extra or group that gives the installed torch
 * is taken to be the one that was synced. */
static const Stack *locked_stack(InputContext *context, const Project *project,
                                 const Target *target, const Stack *installed)
{
    Arena *arena = context->arena;
    Python python = {python_newest_patch(installed->python), installed->free_threaded};
    Stack *locked = ARENA_NEW(arena, Stack);
    Roots roots;
    Error ignored;
    if (!dotted_known(installed->python) ||
        !project_roots(arena, project, &target->selection, &roots, &ignored) ||
        !project_stack(arena, project, target->machine, python, roots, locked, &ignored))
        return NULL;
    if (!stack_torch(installed) || *selection_format(arena, target->selection) ||
        (stack_torch(locked) && package_same_build(stack_torch(locked), stack_torch(installed))))
        return locked;
    Alternatives alternatives =
        project_alternatives(arena, project, target->machine, &target->selection, locked);
    VEC_EACH (alternative, alternatives) {
        Stack *other = ARENA_NEW(arena, Stack);
        if (project_stack(arena, project, target->machine, python, alternative->roots, other,
                          &ignored) &&
            stack_torch(other) && package_same_build(stack_torch(other), stack_torch(installed)))
            return other;
    }
    return locked;
}

/* Programs see a cuda-compat library's version in place of the driver's. */
static const Machine *as_programs_see_it(Arena *arena, const Machine *machine, const Stack *stack)
{
    const DriverLibrary *libcuda = &stack->installed->driver_library;
    CompatEffect effect = driver_library_effect(libcuda, machine);
    if (effect != COMPAT_RESCUES && effect != COMPAT_DOUBTFUL)
        return machine;
    Machine *rescued = ARENA_NEW(arena, Machine);
    *rescued = *machine;
    rescued->driver = machine->jetson ? machine->driver : libcuda->version;
    rescued->cuda = libcuda->cuda;
    return rescued;
}

/* A GPU that the target only claims, as in `docker build`, gets no kernel. */
static bool run_trial(InputContext *context, const Environment *environment, const Machine *machine,
                      Stack *stack)
{
    if (!context->run_time_limit_ms || !machine->is_host || environment->added)
        return true;
    bool is_as_probed = target_names_equal(str_from(machine->name), STR("host"));
    TrialRun *trial = ARENA_NEW(context->arena, TrialRun);
    if (!trial_run(context->arena, environment, stack, is_as_probed ? machine->gpus : (Gpus){0},
                   context->run_time_limit_ms, trial, context->error))
        return false;
    stack->trial = trial;
    return true;
}

/* A GPU's name alone stands for Linux, and `host` for the system that this runs on. Neither was
 * meant where the environment is Windows's. */
static const Machine *on_its_system(Arena *arena, const Environment *environment,
                                    const Machine *machine)
{
    Str spec = str_from(machine->name);
    if (!environment->python.is_windows || machine->os == OS_WINDOWS || machine->nodes.count)
        return machine;
    /* Only under WSL are this machine's GPUs those of a Windows. */
    bool is_unrelated = machine->is_host && !machine->wsl && target_names_equal(spec, STR("host"));
    if (!is_unrelated && (machine->jetson || machine->cpu != CPU_X86_64 ||
                          str_contains(spec, "linux") || str_contains(spec, "macos")))
        return machine;
    Machine *own = ARENA_NEW(arena, Machine);
    *own = *machine;
    if (is_unrelated)
        *own = (Machine){platform_name(OS_WINDOWS, CPU_X86_64), .cpu = CPU_X86_64};
    own->os = OS_WINDOWS;
    own->is_host = own->wsl = false;
    own->glibc = (Dotted){0};
    return own;
}

bool environment_facts(InputContext *context, const Subject *subject, const Target *target,
                       Facts *facts)
{
    Arena *arena = context->arena;
    Contents *contents = subject->contents;
    const Environment *environment = &contents->environment;
    Target own = *target;
    own.machine = on_its_system(arena, environment, target->machine);
    target = &own;
    void **known =
        map_slot(arena, &contents->stacks, str_from(machine_kind(arena, target->machine, true)));
    if (!*known) {
        Stack *read = *known = environment_stack(arena, environment, target->machine);
        stack_find_gpu_packages(arena, NULL, target->machine, read);
        if (contents->locked_by)
            read->locked = locked_stack(context, contents->locked_by, target, read);
    }
    Stack *stack = ARENA_NEW(arena, Stack);
    *stack = *(const Stack *)*known;
    *facts = (Facts){
        .manager = environment->python.made_by_uv ? &manager_uv_in_environment
                                                  : &manager_pip_in_environment,
        .stack = stack,
        .machine = as_programs_see_it(arena, target->machine, stack),
    };
    if (stack->installed->own_pip) {
        PackageManager *manager = ARENA_NEW(arena, PackageManager);
        *manager = manager_pip_in_environment;
        manager->add = stack->installed->own_pip;
        facts->manager = manager;
    }
    return run_trial(context, environment, target->machine, stack) ||
           error_wrap(context->error, "%s", subject->name);
}

Subject environment_subject(Arena *arena, const char *name, Environment environment)
{
    Contents *contents = ARENA_NEW(arena, Contents);
    contents->environment = environment;
    return (Subject){name, .defaults = TARGETS_HOST, .facts = environment_facts,
                     .contents = contents};
}

bool environment_subject_read(InputContext *context, const char *name, const char *path,
                              Subject *subject)
{
    Environment environment;
    if (!environment_read(context->arena, &context->system, path, &environment, context->error))
        return error_wrap(context->error, "%s", name);
    *subject = environment_subject(context->arena, name, environment);
    return true;
}

static const char *project_environment_path(InputContext *context, const char *folder)
{
    const FileSystem *system = &context->system;
    const char *absolute = file_system_path(context->arena, system, folder);
    return discover_project_environment(context->arena, system->files, absolute);
}

static const char *installed_project_path(InputContext *context, const Project *project)
{
    Arena *arena = context->arena;
    if (!project->format->environment_folder)
        return project_environment_path(context, project->folder);
    const char *inside = project->format->environment_folder(arena, project, &context->selection);
    const char *path = inside ? file_system_path(arena, &context->system,
                                                 path_join(arena, project->folder, inside))
                              : NULL;
    return path && python_install_is_at(arena, context->system.files, path)
               ? path_normalize(arena, path)
               : NULL;
}

static const char *path_for_people(const InputContext *context, const char *path)
{
    const char *here = context->system.working_folder;
    return strlen(here) > 1 && path_is_within(path, here) && path[strlen(here)]
               ? path + strlen(here) + 1
               : path;
}

void add_project_environment(InputContext *context, const Project *project, Subjects *subjects)
{
    const char *path = installed_project_path(context, project);
    Subject subject;
    /* One that cannot be read leaves the lock's results. */
    if (!path || !environment_subject_read(context, path_for_people(context, path), path, &subject))
        return;
    Contents *contents = subject.contents;
    contents->locked_by = project->format->is_lock ? project : NULL;
    subject.config = &project->config;
    subject.is_local = !contents->environment.python.is_windows || system_os() == OS_WINDOWS;
    VEC_PUSH(context->arena, subjects, subject);
}

bool add_folder_environment(InputContext *context, const char *folder, Subjects *subjects)
{
    Arena *arena = context->arena;
    const char *path = project_environment_path(context, folder);
    if (!path)
        return true;
    Manifest *manifest = NULL;
    Config *config = ARENA_NEW(arena, Config);
    Subject subject;
    if (!project_load_manifest(arena, folder, &manifest, context->error) ||
        (manifest && !config_read(arena, manifest, manifest, config, context->error)) ||
        !environment_subject_read(context, path_for_people(context, path), path, &subject))
        return false;
    subject.config = config;
    VEC_PUSH(arena, subjects, subject);
    return true;
}
