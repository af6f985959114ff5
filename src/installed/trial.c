#include "installed/trial.h"

#include "binary/loader/tree_files.h"
#include "catalog/package_traits.h"
#include "installed/trial_script.h"
#include "os/path.h"
#include "os/process.h"

/* A venv is known to Python by the path that it is started with, so links stay as they are. */
static const char *interpreter(Arena *arena, const Environment *environment)
{
    const PythonInstall *python = &environment->python;
    const char *const names[] = {"bin/python3", "bin/python"};
    for (size_t i = 0; python->kind == PREFIX_VENV && i < COUNT_OF(names); i++) {
        const char *path = path_join(arena, python->prefix, names[i]);
        if (tree_kind(environment->files, path) != FILE_MISSING)
            return path;
    }
    return python->executable;
}

static bool holds_library(const Distribution *distribution, const char *path)
{
    return VEC_ANY(library, distribution->libraries, path_is_within(*library, path));
}

/* The name that imports one of a package's top-level paths, or NULL if it is of no interest. */
static const char *module_at(Arena *arena, const Distribution *distribution, const char *path)
{
    Str name;
    Str ending;
    if (str_cut(str_from(path_name(path)), '.', &name, &ending) &&
        !str_starts_with(ending, "cpython-") && !str_is(ending, "abi3.so") &&
        !str_ends_with(ending, "pyd"))
        return NULL;
    if (!str_is_all(name, is_word_character))
        return NULL;
    bool is_namesake = str_equal_loosely(name, str_from(distribution->name));
    return name.len && (is_namesake || holds_library(distribution, path)) ? str_copy(arena, name)
                                                                          : NULL;
}

/* For a package whose name is no module's: its directories, and for one in a namespace, as
 * pyannote-audio is, the part that its name tells. */
static Strings plain_modules(Arena *arena, const Environment *environment,
                             const Distribution *distribution)
{
    Strings modules = {0};
    const char *nested = string_replace(arena, str_from(distribution->name), "-", "/");
    VEC_EACH (path, distribution->top_level) {
        const char *inner = path_join(arena, path_parent(arena, *path), nested);
        const char *name = path_name(*path);
        if (path_is_within(inner, *path) && tree_kind(environment->files, inner) == FILE_FOLDER)
            VEC_PUSH(arena, &modules, string_replace(arena, str_from(nested), "/", "."));
        else if (str_is_all(str_from(name), is_word_character) &&
                 !str_in_list(str_from(name), NOT_IMPORTED_DIRECTORIES, ' ') &&
                 tree_kind(environment->files, path_join(arena, *path, "__init__.py")) ==
                     FILE_REGULAR)
            VEC_PUSH(arena, &modules, name);
    }
    return modules;
}

static void plan_imports(Arena *arena, const Environment *environment, const Package *package,
                         TrialRun *trial)
{
    const Distribution *distribution = environment_find(environment, package->name);
    Strings modules = {0};
    for (size_t i = 0; distribution && i < distribution->top_level.count; i++) {
        const char *module = module_at(arena, distribution, distribution->top_level.items[i]);
        if (module)
            strings_add_new(arena, &modules, module);
    }
    if (!modules.count && distribution)
        modules = plain_modules(arena, environment, distribution);
    VEC_EACH (module, modules)
        VEC_PUSH(arena, &trial->steps, (TrialStep){package, *module});
}

static bool is_tried(const Stack *stack, const Package *package)
{
    const Sheet *sheet = &package->sheet;
    return !is_cuda_library(package->name) && !stack_has_framework(stack, package) &&
           (sheet->libraries.count || sheet->flavor.backend != BACKEND_UNKNOWN ||
            VEC_ANY(other, package->dependencies,
                    package_has_trait((*other)->name, TRAIT_FRAMEWORK)));
}

/* One operation on each kind of GPU that it can use, or else one on the CPU. */
static void plan_operations(Arena *arena, const Package *package, Gpus gpus, TrialRun *trial)
{
    Backend backend = package->sheet.flavor.backend;
    size_t before = trial->steps.count;
    for (size_t i = 0; backend != BACKEND_CPU && backend != BACKEND_XPU && i < gpus.count; i++) {
        size_t first = 0;
        while (first < i && !string_equal(gpus.items[first].name, gpus.items[i].name))
            first++;
        Vendor vendor = flavor_vendor(package->sheet.flavor);
        if (first == i && (vendor == VENDOR_UNKNOWN || vendor == gpus.items[i].arch.vendor))
            VEC_PUSH(arena, &trial->steps, (TrialStep){package, NULL, &gpus.items[i]});
    }
    if (trial->steps.count == before)
        VEC_PUSH(arena, &trial->steps, (TrialStep){package});
}

static TrialRun plan(Arena *arena, const Environment *environment, const Stack *stack, Gpus gpus)
{
    TrialRun trial = {0};
    VEC_EACH (framework, stack->frameworks) {
        if (*framework == stack_torch(stack))
            VEC_PUSH(arena, &trial.steps, (TrialStep){*framework, "torch"});
        else
            plan_imports(arena, environment, *framework, &trial);
        plan_operations(arena, *framework, gpus, &trial);
    }
    VEC_EACH (package, stack->packages) {
        if (is_tried(stack, *package))
            plan_imports(arena, environment, *package, &trial);
    }
    return trial;
}

/* Returns the number of steps that were reported. */
static size_t read_report(Arena *arena, Str report, TrialStep *steps, size_t planned)
{
    size_t count = 0;
    for (Str line; count < planned && str_split(&report, '\n', &line);) {
        if (!str_take_prefix(&line, "torchready-step "))
            continue;
        TrialStep *step = &steps[count++];
        if (str_is(line, "passed")) {
            step->outcome = STEP_PASSED;
        } else if (str_take_prefix(&line, "failed ")) {
            step->outcome = STEP_FAILED;
            step->complaint = str_copy(arena, str_trim(line));
        }
    }
    return count;
}

static void blame_for_end(Arena *arena, const ProcessSpec *spec, const ProcessResult *result,
                          TrialStep *step)
{
    Str errors = str_trim(result->errors);
    Str last_line = str_slice(str_skip(errors, str_find_last_char(errors, '\n') + 1), 0, 400);
    step->outcome = result->end == PROCESS_TIMED_OUT ? STEP_TIMED_OUT : STEP_FAILED;
    step->complaint =
        string_format(arena, "Python %s%s%.*s", process_describe_end(arena, spec, result),
                      last_line.len ? ", after printing: " : "", STR_ARG(last_line));
}

/* The steps of one package, in a child of their own. */
static bool run_steps(Arena *arena, ProcessSpec spec, Gpus gpus, TrialStep *steps, size_t count,
                      Error *error)
{
    spec.arguments.capacity = spec.arguments.count;
    for (const TrialStep *step = steps; step < steps + count; step++)
        VEC_PUSH(arena, &spec.arguments,
                 step->module ? string_format(arena, "import %s", step->module)
                              : string_format(arena, "launch %s %td", step->package->name,
                                              step->gpu ? step->gpu - gpus.items : -1));
    ProcessResult result;
    if (!process_run(arena, &spec, &result, error))
        return false;
    size_t reported = read_report(arena, result.output, steps, count);
    if (reported < count && !(reported && steps[reported - 1].outcome == STEP_FAILED))
        blame_for_end(arena, &spec, &result, &steps[reported]);
    for (TrialStep *step = steps; step < steps + count; step++) {
        Failures failures =
            step->outcome == STEP_FAILED ? traceback_read(arena, result.errors) : (Failures){0};
        if (failures.count && failures.items[0].known &&
            failures.items[0].known->effect <= EFFECT_CPU)
            step->failure = failures.items;
    }
    return true;
}

/* A package fails for the same reason as what it needs. */
static bool needs_failed_import(const TrialRun *trial, const Package *package)
{
    return VEC_ANY(step, trial->steps,
                   step->module && step->outcome >= STEP_FAILED &&
                       (package_depends_on(package, step->package->name) ||
                        (string_equal(step->module, "torch") &&
                         !package_has_trait(package->name, TRAIT_FRAMEWORK))));
}

bool trial_run(Arena *arena, const Environment *environment, const Stack *stack, Gpus gpus,
               uint64_t time_limit_ms, TrialRun *trial, Error *error)
{
    const char *python = interpreter(arena, environment);
    if (!python)
        return error_set(error, "--run needs a Python, and there is none in this environment");
    *trial = plan(arena, environment, stack, gpus);
    ProcessSpec spec = {.time_limit_ms = time_limit_ms};
    STRINGS_ADD(arena, &spec.arguments, python, "-B", "-c", str_copy(arena, embedded_trial));
    for (size_t first = 0, end = 0; first < trial->steps.count; first = end) {
        TrialStep *steps = &trial->steps.items[first];
        while (end < trial->steps.count && trial->steps.items[end].package == steps->package)
            end++;
        if (!needs_failed_import(trial, steps->package) &&
            !run_steps(arena, spec, gpus, steps, end - first, error))
            return false;
    }
    return true;
}

bool trial_tried(const TrialRun *trial, const Package *package)
{
    for (size_t i = 0; trial && i < trial->steps.count; i++) {
        const TrialStep *step = &trial->steps.items[i];
        if (step->package == package &&
            (step->outcome == STEP_PASSED || step->outcome == STEP_FAILED))
            return true;
    }
    return false;
}

bool trial_launched(const TrialRun *trial)
{
    return VEC_ANY(step, trial->steps, step->gpu && step->outcome == STEP_PASSED);
}

const char *trial_step_title(Arena *arena, const TrialStep *step)
{
    if (step->module)
        return string_format(arena, "`import %s`", step->module);
    return step->gpu ? string_format(arena, "a kernel on the %s", step->gpu->name)
                     : string_format(arena, "an operation of %s on the CPU", step->package->name);
}
