#include "extension/toolchain/builder.h"

#include "os/env.h"
#include "os/file_status.h"
#include "os/path.h"
#include "os/system.h"

/* A target that names only a GPU is taken for x86_64, which says nothing against another CPU. */
static bool has_other_cpu(const Machine *machine)
{
    return machine->cpu != system_cpu() &&
           (machine->cpu != CPU_X86_64 || !machine_has_gpu(machine));
}

static bool read_targets(Builder *builder, Error *error)
{
    Machines machines = {0};
    VEC_EACH (spec, builder->options.targets) {
        if (!target_read(&builder->targets, *spec, ".", &machines, error))
            return false;
    }
    builder->os = system_os();
    VEC_EACH (machine, machines) {
        builder->targets_name_gpus = builder->targets_name_gpus || machine_has_gpu(machine);
        if (machine->os == OS_UNKNOWN || (machine->os == system_os() && !has_other_cpu(machine)))
            continue;
        builder->os = machine->os;
        if (builder->os != OS_WINDOWS && (!builder->options.dry_run || machines.count > 1))
            return error_set(error,
                             "%s is another system (%s); --dry-run with that target alone prints "
                             "the commands for it",
                             machine->name, platform_name(machine->os, machine->cpu));
    }
    return builder->os != OS_WINDOWS ||
           error_set(error, "extensions cannot be built on or for Windows; use WSL, or "
                            "torch.utils.cpp_extension");
}

static bool read_job_limit(BuildOptions *options, Error *error)
{
    const char *text = env_get_nonempty("MAX_JOBS");
    uint64_t number = 0;
    if (options->jobs > 0 || !text)
        return true;
    if (!str_to_number(str_trim(str_from(text)), &number))
        return options->ignores_bad_job_limit ||
               error_set(error, "MAX_JOBS must be a number, not `%s`", text);
    options->jobs = (size_t)number;
    return true;
}

bool builder_open(Arena *arena, const BuildOptions *options, Builder *builder, Error *error)
{
    *builder = (Builder){arena, *options, .targets = {arena, options->warnings},
                         .takes_shortcuts = !env_is_on(NO_SHORTCUTS_VARIABLE)};
    return read_targets(builder, error) && read_job_limit(&builder->options, error) &&
           cache_open(arena, &builder->cache, error);
}

bool builder_python(Builder *builder, bool needs_numpy, const PythonSetup **python, Error *error)
{
    PythonSetup *known = &builder->options.python;
    *python = known;
    bool lacks_facts = !known->ext_suffix || known->include_dirs.count == 0 ||
                       (needs_numpy && !known->numpy_include);
    if (lacks_facts && !python_setup_ask(builder->arena, known, error))
        return false;
    return !needs_numpy || known->numpy_include ||
           error_set(error, "NumPy is not installed for %s", known->executable);
}

bool builder_torch(Builder *builder, const TorchInstall **torch, Error *error)
{
    PythonSetup *python = &builder->options.python;
    TorchInstall *known = &builder->options.torch;
    *torch = known;
    if (known->identity)
        return true;
    if (!python->torch_folder && !python_setup_ask(builder->arena, python, error))
        return false;
    if (!python->torch_folder)
        return error_set(error, "torch is not installed for %s", python->executable);
    known->folder = python->torch_folder;
    return torch_install_read(builder->arena, known, error) &&
           torch_install_complete(&builder->cache, python, known, error);
}

bool builder_compiler(Builder *builder, bool is_cxx, const Compiler **compiler, Error *error)
{
    const Compiler **known = is_cxx ? &builder->cxx_compiler : &builder->c_compiler;
    const char *variable = is_cxx ? "CXX" : "CC";
    const char *setting = env_get_nonempty(variable);
    const char *language = is_cxx ? "c++" : "c";
    Strings usual = {0};
    strings_add_words(builder->arena, &usual, is_cxx ? "c++ g++ clang++" : "cc gcc clang");
    for (size_t i = 0; !setting && i < usual.count; i++)
        setting = program_find(builder->arena, usual.items[i]);
    if (!setting)
        return error_set(error, "there is no %s compiler on PATH; install %s, or set %s",
                         is_cxx ? "C++" : "C", usual.items[1], variable);
    if (!*known && !compiler_find(&builder->cache, setting, language, known, error))
        return error_wrap(error, "%s", variable);
    *compiler = *known;
    return true;
}

const char *builder_ninja(const Builder *builder)
{
    Arena *arena = builder->arena;
    const char *found = program_find(arena, "ninja");
    const char *scripts = path_parent(arena, builder->options.python.executable);
    return found ? found : program_find(arena, path_join(arena, scripts, "ninja"));
}

void builder_say(const Builder *builder, const char *format, ...)
{
    const BuildProgress *progress = &builder->options.progress;
    if (!progress->say)
        return;
    Text text = {builder->arena};
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(&text, format, arguments);
    va_end(arguments);
    progress->say(progress->context, text_string(&text));
}
