#include "extension/plan/plan_gpu.h"

#include "formats/shell_words.h"
#include "os/env.h"
#include "os/file.h"
#include "os/path.h"

bool is_gpu_source(const char *path)
{
    return str_ends_with(str_from(path), ".cu") || str_ends_with(str_from(path), ".hip");
}

static const char *first_gpu_source(Strings sources)
{
    return VEC_FIRST(source, sources, is_gpu_source(*source));
}

/* Without torch to say, the sources do. */
static Flavor wanted_flavor(const ExtensionPlan *plan)
{
    if (plan->torch)
        return plan->torch->flavor;
    const char *source = first_gpu_source(plan->extension.sources);
    source = source ? source : first_gpu_source(plan->extension.gpu_sources);
    return (Flavor){str_ends_with(str_from(source), ".hip") ? BACKEND_ROCM : BACKEND_CUDA};
}

/* Sets `obstacle` where there is no toolchain to be had. */
static bool find_toolchain(ExtensionPlan *plan, const char **obstacle, Error *error)
{
    Builder *builder = plan->builder;
    Flavor flavor = wanted_flavor(plan);
    if (plan->extension.gpu == GPU_NEVER)
        *obstacle = "GPU code is turned off";
    else if (builder->os == OS_MACOS)
        *obstacle = "macOS has neither CUDA nor ROCm";
    else if (plan->torch && flavor.backend == BACKEND_CPU)
        *obstacle = string_format(builder->arena, "torch %s is built for neither CUDA nor ROCm",
                                  plan->torch->version_text);
    else if (!gpu_toolchain_find(&builder->cache, plan->python, flavor, &plan->gpu, error))
        return false;
    else if (!plan->gpu)
        *obstacle = flavor.backend == BACKEND_ROCM
                        ? "hipcc was not found (install ROCm, or set ROCM_HOME)"
                        : "nvcc was not found (install the CUDA toolkit, or set CUDA_HOME)";
    return true;
}

static bool check_against_torch(ExtensionPlan *plan, Error *error)
{
    Arena *arena = plan->builder->arena;
    if (!plan->torch || plan->gpu->backend != BACKEND_CUDA)
        return true;
    Dotted ours = plan->gpu->version;
    Dotted theirs = plan->torch->flavor.version;
    if (dotted_compare(ours, theirs) == 0)
        return true;
    const char *difference = string_format(
        arena, "%s is CUDA %s, but torch %s was built with CUDA %s", plan->gpu->compiler,
        dotted_format(arena, ours), plan->torch->version_text, dotted_format(arena, theirs));
    if (ours.part[0] != theirs.part[0])
        return error_set(error,
                         "%s; set CUDA_HOME to a CUDA %d toolkit, or install a torch for CUDA %d",
                         difference, theirs.part[0], ours.part[0]);
    VEC_PUSH(arena, &plan->result->warnings,
             string_format(arena, "%s; within one major release that usually works", difference));
    return true;
}

bool plan_find_gpu(ExtensionPlan *plan, const char **obstacle, Error *error)
{
    return find_toolchain(plan, obstacle, error) &&
           (!plan->gpu || check_against_torch(plan, error));
}

bool plan_choose_gpu(ExtensionPlan *plan, Error *error)
{
    Arena *arena = plan->builder->arena;
    const Extension *extension = &plan->extension;
    bool has_optional = extension->gpu_sources.count > 0;
    bool is_forced = extension->gpu == GPU_AUTO && has_optional && env_is_on("FORCE_CUDA");
    bool is_required =
        extension->gpu == GPU_ALWAYS || is_forced || first_gpu_source(extension->sources);
    const char *obstacle = NULL;
    if (!is_required && !has_optional)
        return true;
    if (!plan_find_gpu(plan, &obstacle, error))
        return false;
    if (plan->gpu) {
        plan->result->gpu = plan->gpu->backend == BACKEND_ROCM ? "rocm" : "cuda";
        return true;
    }
    if (is_required)
        return error_set(error, "it needs a GPU toolchain%s, but %s",
                         is_forced ? " under FORCE_CUDA" : "", obstacle);
    Strings names = {0};
    VEC_EACH (source, extension->gpu_sources)
        VEC_PUSH(arena, &names, path_name(*source));
    VEC_PUSH(arena, &plan->result->notes,
             string_format(arena, "left out %s: %s", strings_prose(arena, names, "and"), obstacle));
    return true;
}

/* Whole options are compared, so that a path or a define with "arch" in it is not taken for one. */
static bool has_option(Strings flags, const char *options)
{
    VEC_EACH (flag, flags) {
        Str name = str_from(*flag);
        if (str_in_list(str_slice(name, 0, str_find_char(name, '=')), options, ' '))
            return true;
    }
    return false;
}

#define ARCH_OPTIONS \
    "-gencode --generate-code -arch --gpu-architecture --offload-arch --amdgpu-target"

bool flags_name_archs(const Extension *extension)
{
    return has_option(extension->nvcc_flags, ARCH_OPTIONS);
}

ArchRequest arch_request_for(const Builder *builder, const Extension *extension, Backend backend)
{
    return (ArchRequest){
        .list = builder->options.arch_list,
        .targets = builder->targets_name_gpus ? builder->options.targets : (Strings){0},
        .lowest = extension->min_arch,
        .lowest_name = extension->output_stem ? "min-arch" : "min_arch",
        .format = backend == BACKEND_ROCM ? "hip" : "nvcc",
        .jit = extension->jit,
    };
}

bool plan_choose_archs(ExtensionPlan *plan, Error *error)
{
    Builder *builder = plan->builder;
    const Extension *extension = &plan->extension;
    const Toolkit *toolkit = plan->gpu->toolkit;
    if (flags_name_archs(extension))
        return true;
    ArchRequest request = arch_request_for(builder, extension, plan->gpu->backend);
    request.cuda = toolkit ? dotted_format(builder->arena, toolkit->cuda) : NULL;
    ArchChoice choice;
    if (!arch_choose(&builder->targets, &request, &choice, error))
        return false;
    if (extension->convention != CONVENTION_OP && string_equal(choice.source, "probe"))
        arch_list_add_jit(&choice.list);
    plan->archs = choice.list;
    plan->result->archs = arch_list_strings(builder->arena, choice.list);
    strings_add_all(builder->arena, &plan->result->warnings, choice.warnings);
    return true;
}

const char *nvcc_host_named_in(Strings flags)
{
    static const char *const options[] = {"-ccbin", "--compiler-bindir"};
    for (size_t i = 0; i < COUNT_OF(options); i++) {
        const char **value = words_value_of(flags, options[i]);
        if (value)
            return *value;
    }
    const char *joined = words_find_prefixed(flags, "-ccbin= --compiler-bindir=");
    return joined ? strchr(joined, '=') + 1 : NULL;
}

bool plan_choose_host(ExtensionPlan *plan, Error *error)
{
    Builder *builder = plan->builder;
    Arena *arena = builder->arena;
    const Extension *extension = &plan->extension;
    const char *in_flags = nvcc_host_named_in(extension->nvcc_flags);
    const char *named = in_flags ? in_flags : env_get_nonempty("NVCC_CCBIN");
    /* torch gives nvcc the C compiler. */
    if (!named && extension->convention != CONVENTION_OP)
        named = env_get_nonempty("CC");
    if (named && file_kind(named) == FILE_FOLDER)
        named = path_join(arena, named, "g++");
    const Compiler *wanted;
    if (named ? !compiler_find(&builder->cache, named, "c++", &wanted, error)
              : !builder_compiler(builder, true, &wanted, error))
        return false;
    plan->gpu_host = wanted;
    if (in_flags || has_option(extension->nvcc_flags,
                               "-allow-unsupported-compiler --allow-unsupported-compiler"))
        return true;
    if (!gpu_toolchain_choose_host(&builder->cache, plan->gpu, wanted, &plan->gpu_host, error))
        return false;
    if (plan->gpu_host != wanted)
        VEC_PUSH(arena, &plan->result->notes,
                 string_format(arena, "nvcc %s refuses %s, so it gets %s",
                               dotted_format(arena, plan->gpu->version),
                               compiler_describe(arena, wanted), plan->gpu_host->program));
    return true;
}

/* Relocatable device code needs a link of its own, for the archs that it was compiled for. In a
 * setup.py that is asked for with `dlink`. */
static void add_device_link(ExtensionPlan *plan)
{
    Arena *arena = plan->builder->arena;
    Extension *extension = &plan->extension;
    Strings flags = extension->nvcc_flags;
    Strings link = {0};
    bool is_relocatable = false;
    VEC_PUSH(arena, &link, "-dlink");
    for (size_t i = 0; i < flags.count; i++) {
        const char *flag = flags.items[i];
        if (i + 1 < flags.count &&
            str_in_list(str_from(flag),
                        "-rdc --relocatable-device-code -code --gpu-code " ARCH_OPTIONS, ' '))
            flag = string_format(arena, "%s=%s", flag, flags.items[++i]);
        Strings one = {&flag, 1};
        if (has_option(one, "-rdc --relocatable-device-code -dc --device-c"))
            is_relocatable = !str_ends_with(str_from(flag), "=false");
        else if (has_option(one, "-code --gpu-code " ARCH_OPTIONS))
            VEC_PUSH(arena, &link, flag);
    }
    if (is_relocatable && extension->convention == CONVENTION_OP &&
        extension->dlink_flags.count == 0)
        extension->dlink_flags = link;
}

bool plan_prepare_gpu_compiler(ExtensionPlan *plan, Error *error)
{
    add_device_link(plan);
    return plan_choose_archs(plan, error) && plan_choose_host(plan, error);
}
