/* Pasted text: lists of what is installed, a description of the machine, and what went wrong. */
#include "catalog/conda_names.h"
#include "catalog/package_traits.h"
#include "inputs/input.h"
#include "inputs/pasted/package_list.h"
#include "machine/described.h"
#include "packaging/name.h"
#include "project/predict/conda_identify.h"
#include "project/predict/identify.h"
#include "project/requirements/location.h"
#include "python/traceback.h"

typedef struct {
    Package package;
    Channel channel;
} PastedPackage;

typedef struct {
    VEC(PastedPackage) packages;
    Map positions; /* By name. */
    Failures failures;
    bool is_whole; /* It has the header of a list, so what it lacks is not installed. */
} Pasted;

static PastedPackage *find(const Pasted *pasted, const char *name)
{
    const size_t *position = map_get(&pasted->positions, str_from(name));
    return position ? &pasted->packages.items[*position] : NULL;
}

/* conda's own row says more than pip's, and a version with a tag more than one without. */
static void add(Arena *arena, Pasted *pasted, PastedPackage added)
{
    PastedPackage *known = find(pasted, added.package.name);
    const Version *version = added.package.version;
    if (!known) {
        size_t *position = ARENA_NEW(arena, size_t);
        *position = pasted->packages.count;
        map_put(arena, &pasted->positions, str_from(added.package.name), position);
        VEC_PUSH(arena, &pasted->packages, added);
    } else if (version && (!known->package.version || version->local ||
                           (added.package.conda_name && !known->package.version->local))) {
        *known = added;
    }
}

static void add_listed(Arena *arena, const Source *source, const ListedPackage *listed,
                       Pasted *pasted)
{
    Version *version = ARENA_NEW(arena, Version);
    bool is_version = version_parse(arena, listed->version, version);
    PastedPackage added = {{name_normalize(arena, listed->name), is_version ? version : NULL,
                            ORIGIN_INDEX, .artifact = ARTIFACT_WHEEL}};
    if (listed->build.len) {
        const char *build = str_copy(arena, listed->build);
        added.package =
            conda_package(arena, str_lower(arena, listed->name), added.package.version, build);
        added.channel = listed->channel.len ? conda_channel_named(listed->channel)
                                            : conda_channel_of_build(build);
    } else if (listed->url.len) {
        location_describe(arena, str_copy(arena, listed->url), &added.package);
        /* It was built already, by conda or by its user. */
        added.package.is_own_build = added.package.artifact != ARTIFACT_WHEEL;
        added.package.artifact = ARTIFACT_WHEEL;
    } else if (!is_version) {
        return;
    }
    Str last = listed->version.len ? listed->version : listed->name;
    added.package.place = place_of_slice(
        source, (Str){listed->name.ptr, (size_t)(last.ptr + last.len - listed->name.ptr)});
    add(arena, pasted, added);
}

static bool is_list_header(Str line)
{
    line = str_trim(line);
    return ((str_starts_with(line, "Package ") || str_starts_with(line, "# Name ")) &&
            str_contains(line, " Version")) ||
           str_is(line, "@EXPLICIT") || str_ends_with(line, "pip freeze") ||
           str_starts_with(line, "# platform: ");
}

/* Prose has "CUDA 12.1" too, but not in columns, and not in lower case. */
static bool is_row(Str line, ListedPackage *listed)
{
    return listed_package_parse(line, listed) &&
           (listed->is_pin || str_contains(line, "=") || str_contains(line, "://") ||
            str_contains(str_trim(line), "  ") || str_contains(line, "\t") ||
            str_contains(listed->name, "-") || str_starts_with(listed->name, "torch"));
}

/* collect_env has the version with its tag at the top, and vllm's has vllm's. */
static void add_reported(Arena *arena, const Source *source, const char *key, const char *name,
                         Pasted *pasted)
{
    Str value = description_value(source->text, key);
    Version *version = ARENA_NEW(arena, Version);
    value = str_take_until(&value, " \t");
    if (version_parse(arena, value, version))
        add(arena, pasted,
            (PastedPackage){{name, version, ORIGIN_INDEX, .artifact = ARTIFACT_WHEEL,
                             .place = place_of_slice(source, value)}});
}

/* By the paths and prompts in the text, and by packages that only one system gets. */
static Os system_shown(Str text, const Pasted *pasted)
{
    const PastedPackage *torch = find(pasted, "torch");
    if (str_contains(text, ":\\") || str_contains(text, "win-64") || find(pasted, "pywin32") ||
        find(pasted, "vc") || find(pasted, "triton-windows") || find(pasted, "pyreadline3") ||
        find(pasted, "win32-setctime"))
        return OS_WINDOWS;
    if (str_contains(text, "/Users/") || str_contains(text, "osx-") || find(pasted, "appnope"))
        return OS_MACOS;
    bool is_gpu_build = torch && (torch->package.conda_name ||
                                  (torch->package.version && torch->package.version->local));
    return is_gpu_build || !pasted->packages.count || str_contains(text, "/site-packages/") ||
                   str_contains(text, "linux") || find(pasted, "triton") ||
                   VEC_ANY(each, pasted->packages, is_cuda_library(each->package.name))
               ? OS_LINUX
               : OS_UNKNOWN;
}

static void read_machine(Arena *arena, const Pasted *pasted, Project *project)
{
    Str text = project->source->text;
    Machine machine = {0};
    bool is_described = machine_read_description(arena, text, &machine);
    const PastedPackage *python = find(pasted, "python");
    Str path = str_skip(str_skip(text, str_find(text, STR("lib/python3."))), strlen("lib/"));
    project->pinned_python = dotted_known(machine.python) ? (Python){machine.python}
                             : python ? (Python){package_release(&python->package)}
                                      : python_of_text(str_take_until(&path, "/"));
    machine.os = machine.os ? machine.os : system_shown(text, pasted);
    if (!is_described && !machine.os)
        return;
    machine.os = machine.os ? machine.os : OS_LINUX;
    if (!machine.cpu)
        machine.cpu = machine.os == OS_MACOS || str_contains(text, "linux-aarch64") ? CPU_AARCH64
                                                                                    : CPU_X86_64;
    machine.name = platform_name(machine.os, machine.cpu);
    if (machine.gpus.count)
        machine.name = machine.gpus.items[0].model ? machine.gpus.items[0].model->name
                                                   : machine.gpus.items[0].name;
    if (dotted_known(machine.driver))
        machine.name = string_format(arena, "%s,driver=%s", machine.name,
                                     dotted_format(arena, machine.driver));
    VEC_PUSH(arena, &project->machines, machine);
}

static bool read_pasted(Arena *arena, Project *project, Error *error)
{
    const Source *source = project->source;
    Pasted *pasted = ARENA_NEW(arena, Pasted);
    Str rest = source->text;
    for (Str line; str_split(&rest, '\n', &line);) {
        ListedPackage listed;
        pasted->is_whole |= is_list_header(line);
        if (is_row(line, &listed))
            add_listed(arena, source, &listed, pasted);
        if (pasted->packages.count > LISTED_MOST_PACKAGES)
            return error_at(error, place_of_slice(source, line),
                            "there are more than the limit of %d packages", LISTED_MOST_PACKAGES);
    }
    add_reported(arena, source, "PyTorch version", "torch", pasted);
    add_reported(arena, source, "vLLM Version", "vllm", pasted);
    pasted->failures = traceback_read(arena, source->text);
    read_machine(arena, pasted, project);
    project->contents = pasted;
    /* A pyproject.toml beside the file has nothing to do with it. */
    VEC_PUSH(arena, &project->locals, (LocalProject){NULL, NULL, true});
    return pasted->packages.count || pasted->failures.count || pasted->is_whole ||
           error_set(error, "%s: this %s; paste the output of `pip list` with it%s", source->path,
                     project->machines.count ? "describes a machine, and no packages"
                                             : "lists no packages",
                     project->machines.count ? ", or give the file to --target" : "");
}

static bool pasted_stack(Arena *arena, const Project *project, const Machine *machine,
                         const Selection *selection, Stack *stack, Error *error)
{
    (void)selection, (void)error;
    const Pasted *pasted = project->contents;
    Packages from_conda = {0};
    VEC_EACH (each, pasted->packages) {
        Package *package = ARENA_NEW(arena, Package);
        *package = each->package;
        bool is_torch = string_equal(package->name, "torch");
        VEC_PUSH(arena, package->conda_name ? &from_conda : &stack->packages, package);
        if (is_torch && !package->conda_name)
            stack_add_framework(arena, stack, package);
        else if (is_torch && machine->os == OS_MACOS)
            package->sheet.flavor = conda_mac_flavor(package, machine->cpu);
        else if (is_torch)
            conda_adopt_archs(package, each->channel, true, machine);
    }
    stack_derive_sheets(arena, stack, machine);
    conda_join_stack(arena, stack, from_conda);
    stack->failures = &pasted->failures;
    if (!pasted->is_whole && !stack_torch(stack))
        stack->doubt =
            "the text may not list all that is installed; paste the whole output of `pip list`";
    return true;
}

static bool has_content(Str text)
{
    bool has_gpu_row = false;
    for (Str line; str_split(&text, '\n', &line);) {
        ListedPackage listed;
        if (is_list_header(line) || str_contains(line, "PyTorch version") ||
            str_contains(line, "NVIDIA-SMI") ||
            str_contains(line, "Traceback (most recent call last)") ||
            str_contains(line, "(UUID: GPU-") ||
            (!str_starts_with(str_trim(line), "#") &&
             (str_contains(line, "Error: ") || str_contains(line, "Warning: "))))
            return true;
        has_gpu_row |=
            is_row(line, &listed) && !listed.is_pin &&
            str_in_list(listed.name,
                        "torch pytorch torchvision jax jaxlib tensorflow vllm onnxruntime-gpu",
                        ' ');
    }
    return has_gpu_row;
}

static const PackageManager pip = {"pip", "pip install"};
static const ProjectFormat format = {&pip, .lists_installed = true, .read = read_pasted,
                                     .stack = pasted_stack};

const Input input_pasted = {"pasted text", &format, .has_content = has_content};
