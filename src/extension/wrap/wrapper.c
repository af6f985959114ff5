#include "extension/wrap/wrapper.h"

#include "extension/cache/cache_prune.h"
#include "extension/compile/jobs.h"
#include "extension/compile/task.h"
#include "extension/plan/plan_gpu.h"
#include "extension/wrap/foreign.h"
#include "formats/shell_words.h"
#include "os/env.h"
#include "os/file_change.h"
#include "os/file_status.h"
#include "os/library.h"
#include "os/path.h"

typedef struct {
    Arena *arena;
    Builder *builder;
    Wrapper *wrapper;
    Strings facts;
} Setup;

static void set(Setup *setup, const char *name, const char *value)
{
    VEC_PUSH(setup->arena, &setup->wrapper->settings,
             string_format(setup->arena, "%s=%s", name, value));
}

static void append_to(Setup *setup, const char *name, Strings folders)
{
    const char *present = env_get_nonempty(name);
    if (folders.count > 0)
        set(setup, name,
            string_format(setup->arena, "%s%s%s", present ? present : "", present ? ":" : "",
                          strings_join(setup->arena, folders, ":")));
}

typedef struct {
    const char *name; /* Its path in a folder of its own. */
    const char *setting;
    const char *compiler;
    const char *arguments;
    const char *alone; /* What it runs outside a wrapped build. */
} Script;

/* CMake remembers the path of its compiler, so the script stays, and works alone too. */
static bool write_script(Setup *setup, Script script, const char **path, Error *error)
{
    Arena *arena = setup->arena;
    Cache *cache = &setup->builder->cache;
    Str text = str_from(
        string_format(arena,
                      "#!/bin/sh\n[ -z \"$" FOREIGN_VARIABLE
                      "\" ] || { %s exec %s build --compile %s -- %s \"$@\"; }\nexec %s \"$@\"\n",
                      script.setting, word_quote(arena, path_settle(arena, own_program_path())),
                      word_quote(arena, script.compiler), script.arguments, script.alone));
    const char *draft = path_join(arena, cache->work, path_name(script.name));
    *path = string_format(arena, "%s/compilers/%s/%s", cache->folder, digest_of_text(arena, text),
                          script.name);
    return folder_create(arena, path_parent(arena, *path), error) &&
           file_write_scratch(draft, text, error) && file_install(arena, draft, *path, error);
}

/* What is there already stays, since another build may be using it. */
static bool link_entries(Arena *arena, const char *from, const char *to, Error *error)
{
    Strings names = {0};
    if (!folder_list(arena, from, &names, error))
        return false;
    VEC_EACH (name, names) {
        const char *link = path_join(arena, to, *name);
        if (link_status(link).kind == FILE_MISSING &&
            !link_create(path_join(arena, from, *name), link, error))
            return false;
    }
    return true;
}

static bool wrap_cxx(Setup *setup, Error *error)
{
    Arena *arena = setup->arena;
    const Compiler *compiler;
    const char *script;
    if (!builder_compiler(setup->builder, true, &compiler, error))
        return false;
    const char *command = words_join(arena, compiler->command);
    if (!write_script(setup, (Script){path_name(compiler->program), "", command, "", command},
                      &script, error))
        return false;
    /* Builders split this variable, or paste it into a shell's command, each in its own way. */
    if (!string_equal(word_quote(arena, script), script))
        return error_set(
            error,
            "other builders cannot run a compiler in %s; set TORCHREADY_CACHE_DIR to a "
            "directory with a plain name",
            setup->builder->cache.root);
    set(setup, "CXX", script);
    return true;
}

/* NVIDIA's wheels have the runtime only under its full name, and some headers apart from nvcc. */
static bool complete_toolkit(Setup *setup, const ExtensionPlan *plan, Error *error)
{
    Arena *arena = setup->arena;
    Str runtime = str_from(gpu_toolchain_runtime_flag(arena, plan->gpu));
    if (plan->torch)
        append_to(setup, "CPLUS_INCLUDE_PATH",
                  gpu_toolchain_borrowed_includes(arena, plan->gpu, plan->torch));
    if (!str_take_prefix(&runtime, "-l:"))
        return true;
    /* The list is part of each key, so the folder is the same in every run. */
    const char *folder = string_format(arena, "%s/compilers/%s", setup->builder->cache.folder,
                                       digest_of_text(arena, str_from(plan->gpu->home)));
    append_to(setup, "LIBRARY_PATH", (Strings){&folder, 1});
    VEC_EACH (libraries, plan->gpu->library_dirs) {
        const char *library = path_join(arena, *libraries, runtime.ptr);
        if (file_kind(library) == FILE_REGULAR)
            return folder_create(arena, folder, error) &&
                   link_create(library, path_join(arena, folder, "libcudart.so"), error);
    }
    return true;
}

/* Without ninja, torch runs $CUDA_HOME/bin/nvcc whatever else is set. So that becomes a script,
 * among links to the rest of the toolkit. */
static bool wrap_nvcc(Setup *setup, const ExtensionPlan *plan, Error *error)
{
    Arena *arena = setup->arena;
    const char *home = path_settle(arena, plan->gpu->home);
    const char *setting = string_format(arena, "export CUDA_HOME=%s;", word_quote(arena, home));
    const char *nvcc = word_quote(arena, path_join(arena, home, "bin/nvcc"));
    const char *launcher;
    const char *script;
    if (!write_script(setup, (Script){"launch-nvcc", setting, "nvcc", "", ""}, &launcher, error) ||
        !write_script(setup, (Script){"bin/nvcc", setting, "nvcc", nvcc, nvcc}, &script, error))
        return false;
    const char *programs = path_parent(arena, script);
    if (!link_entries(arena, path_join(arena, home, "bin"), programs, error) ||
        !link_entries(arena, home, path_parent(arena, programs), error))
        return false;
    set(setup, "CUDA_HOME", path_parent(arena, programs));
    set(setup, "NVCC_CCBIN", plan->gpu_host->program);
    set(setup, "CMAKE_CUDA_COMPILER_LAUNCHER", launcher);
    if (!env_get_nonempty("CUDACXX"))
        set(setup, "CUDACXX", plan->gpu->compiler);
    VEC_PUSH(arena, &setup->facts,
             string_format(arena, "nvcc %s", dotted_format(arena, plan->gpu->version)));
    return complete_toolkit(setup, plan, error);
}

static bool set_archs(Setup *setup, ExtensionPlan *plan, Error *error)
{
    Builder *builder = setup->builder;
    bool is_rocm = plan->gpu->backend == BACKEND_ROCM;
    const char *variable = is_rocm ? "PYTORCH_ROCM_ARCH" : "TORCH_CUDA_ARCH_LIST";
    bool was_named =
        builder->options.arch_list || builder->targets_name_gpus || env_get_nonempty(variable);
    if (!was_named && plan->extension.gpu != GPU_ALWAYS &&
        !target_host_with_gpu(&builder->targets)) {
        warn_user(
            builder->options.warnings,
            "no GPU is visible here, so a package may leave out its GPU code; name one with --target");
        return true;
    }
    if (!plan_choose_archs(plan, error))
        return false;
    const char *list = strings_join(setup->arena, plan->result->archs, ";");
    set(setup, variable, list);
    /* Many packages build for a GPU only if they see one, or this. */
    if (!env_get("FORCE_CUDA"))
        set(setup, "FORCE_CUDA", "1");
    VEC_PUSH(setup->arena, &setup->facts,
             string_format(setup->arena, "GPU architectures %s", list));
    return true;
}

static bool prepare_gpu(Setup *setup, ExtensionPlan *plan, Error *error)
{
    Builder *builder = setup->builder;
    const char *obstacle = NULL;
    if (!plan_find_gpu(plan, &obstacle, error))
        return false;
    bool is_required = plan->extension.gpu == GPU_ALWAYS ||
                       (plan->extension.gpu == GPU_AUTO && env_is_on("FORCE_CUDA"));
    if (!plan->gpu && is_required)
        return error_set(error, "GPU code cannot be built: %s", obstacle);
    if (!plan->gpu && plan->extension.gpu == GPU_AUTO && plan->torch &&
        plan->torch->flavor.backend != BACKEND_CPU)
        warn_user(builder->options.warnings, "%s, so a package will fail or leave out its GPU code",
                  obstacle);
    if (!plan->gpu)
        return true;
    if (!plan_choose_host(plan, error) || !set_archs(setup, plan, error))
        return false;
    strings_add_all(setup->arena, &plan->result->warnings, plan->result->notes);
    VEC_EACH (warning, plan->result->warnings)
        warn_user(builder->options.warnings, "%s", *warning);
    return plan->gpu->backend != BACKEND_CUDA || wrap_nvcc(setup, plan, error);
}

bool wrapper_prepare(Builder *builder, GpuUse gpu, Wrapper *wrapper, Error *error)
{
    Arena *arena = builder->arena;
    Setup setup = {arena, builder, wrapper};
    *wrapper = (Wrapper){0};
    ExtensionPlan plan = {
        builder, {.gpu = gpu, .convention = CONVENTION_SETUP}, ARENA_NEW(arena, BuildResult)};
    if (!builder_python(builder, false, &plan.python, error) ||
        (plan.python->torch_folder && !builder_torch(builder, &plan.torch, error)) ||
        !cache_begin_work(&builder->cache, error))
        return false;
    const char *ninja = builder_ninja(builder);
    if (!ninja)
        return error_set(error, NINJA_MISSING);
    if (!program_find(arena, "ninja"))
        append_to(&setup, "PATH", (Strings){(const char *[]){path_parent(arena, ninja)}, 1});
    if (!wrap_cxx(&setup, error))
        return false;
    if (!prepare_gpu(&setup, &plan, error))
        return gpu == GPU_AUTO
                   ? error_wrap(error, "before compiling (--gpu never skips this check)")
                   : false;
    /* An isolated build has a torch of its own, whose headers take as much. */
    ExtensionPlan heaviest = {.torch = &(TorchInstall){0}};
    CompileUnit unit = {&heaviest, .language = plan.gpu ? LANGUAGE_GPU : LANGUAGE_CXX};
    size_t width = jobs_affordable(builder, unit_memory(&unit));
    const char *jobs = string_format(arena, "%zu", width);
    set(&setup, "MAX_JOBS", jobs);
    if (!env_get_nonempty("CMAKE_BUILD_PARALLEL_LEVEL"))
        set(&setup, "CMAKE_BUILD_PARALLEL_LEVEL", jobs);
    wrapper->folder = builder->cache.work;
    set(&setup, FOREIGN_VARIABLE, wrapper->folder);
    set(&setup, "TORCHREADY_CACHE_DIR", builder->cache.root);
    VEC_PUSH(arena, &setup.facts,
             string_format(arena, "%zu %s", width, width == 1 ? "job" : "jobs"));
    wrapper->summary =
        string_format(arena, "Building with %s", strings_prose(arena, setup.facts, "and"));
    return true;
}

const char *wrapper_finish(Builder *builder, const Wrapper *wrapper)
{
    Arena *arena = builder->arena;
    ForeignTally tally = foreign_tally(arena, wrapper->folder);
    uint64_t limit;
    if (cache_limit(&limit, NULL))
        cache_prune(&builder->cache, limit, false);
    Text text = {arena};
    if (tally.compiled + tally.cached == 0)
        return "No C++ or CUDA source went through the cache";
    text_printf(&text, "Compiled %zu %s, and took %zu from the cache", tally.compiled,
                tally.compiled == 1 ? "source" : "sources", tally.cached);
    if (tally.archs.count > 0)
        text_printf(&text, "; device code was compiled for %s",
                    strings_prose(arena, tally.archs, "and"));
    if (tally.retried > 0)
        text_printf(&text, "; %zu ran out of memory, and ran again alone", tally.retried);
    return text_string(&text);
}
