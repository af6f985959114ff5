#include "extension/build.h"
#include "cli/build.h"
#include "cli/commands.h"
#include "extension/answer.h"
#include "extension/describe/project_table.h"
#include "extension/render.h"
#include "inputs/project_files.h"
#include "os/path.h"
#include "os/stream.h"
#include "os/supervised.h"
#include "os/system.h"

#define OUTPUT_FOLDER "build/torchready"
#define REQUEST_LIMIT (128 * MIB)

/* A build takes long, so its progress cannot wait for the command to end. */
static void say(void *context, const char *lines)
{
    const Invocation *invocation = context;
    Printer printer = {{invocation->arena}, invocation->err.color};
    print_block(&printer, STYLE_PLAIN, lines, 0);
    stream_write(STREAM_ERROR, text_str(&printer.text));
}

static ExitStatus serve_request(Invocation *invocation)
{
    process_end_with_parent();
    Text text = {invocation->arena};
    if (!stream_read_input(&text, REQUEST_LIMIT)) {
        error_format(&invocation->error, "the request is unreadable, or larger than %zu MiB",
                     REQUEST_LIMIT / MIB);
        return EXIT_TROUBLE;
    }
    BuildRequest request;
    if (!request_read(invocation->arena, text_str(&text), &request, &invocation->error))
        return EXIT_TROUBLE;
    if (request.verbose)
        request.options.progress = (BuildProgress){say, invocation};
    bool succeeded;
    if (!request_answer(invocation->arena, &request, &invocation->out.text, &succeeded,
                        &invocation->error))
        return EXIT_TROUBLE;
    return succeeded ? EXIT_CLEAN : EXIT_FINDINGS;
}

static bool read_options(Invocation *invocation, const char *folder, const char *python,
                         BuildOptions *options)
{
    Arena *arena = invocation->arena;
    const char *profile = option_value(invocation, "profile");
    size_t jobs = 0;
    if (!option_count(invocation, "jobs", &jobs))
        return false;
    *options = (BuildOptions){
        .python = {python ? python : "python3"},
        .warnings = &invocation->warnings,
        .profile =
            profile ? (Profile)choice_index(PROFILE_NAMES, profile) : project_default_profile(),
        .arch_list = option_value(invocation, "arch"),
        .targets = option_values(invocation, "target"),
        .jobs = (size_t)jobs,
        .force = option_given(invocation, "force"),
        .dry_run = option_given(invocation, "dry-run"),
        .compile_database = folder ? path_join(arena, folder, "compile_commands.json") : NULL,
        .progress = {say, invocation},
    };
    return true;
}

static void warn_of_idle_options(const Builder *builder, const BuildReport *report)
{
    const BuildOptions *options = &builder->options;
    bool uses_archs =
        report->failure || VEC_ANY(result, report->extensions, (*result)->archs.count);
    const char *no_use = "no extension takes its GPU architectures from it";
    if (options->arch_list && !uses_archs)
        warn_of_idle_option(options->warnings, "--arch", no_use);
    /* A target on another system also chooses the commands. */
    if (options->targets.count && builder->os == system_os() && (options->arch_list || !uses_archs))
        warn_of_idle_option(options->warnings, "--target",
                            uses_archs ? "--arch comes first" : no_use);
}

static FoundPython find_python(Invocation *invocation, const char *folder)
{
    static const PythonPlace order[] = {PYTHON_VIRTUAL_ENV, PYTHON_PROJECT_VENV,
                                        PYTHON_CONDA_PREFIX, PYTHON_ON_PATH, PYTHON_END};
    return option_given(invocation, "python")
               ? (FoundPython){0}
               : discover_python(invocation->arena, (PythonSearch){order, folder ? folder : "."});
}

static GpuUse gpu_use(const Invocation *invocation)
{
    const char *gpu = option_value(invocation, "gpu");
    return gpu ? (GpuUse)choice_index(GPU_USE_NAMES, gpu) : GPU_AUTO;
}

/* `--` may also stand before the names of extensions. */
static bool wraps_command(Invocation *invocation, const char *folder)
{
    Extensions extensions;
    ProjectChoice choice = {folder, system_os(), .names = invocation->operands};
    return invocation->operands_follow_dashes && invocation->operands.count > 0 &&
           (!folder ||
            !project_extensions_read(invocation->arena, &choice, &extensions, &(Error){0}) ||
            extensions.count == 0);
}

static ExitStatus wrap_command(Invocation *invocation, BuildOptions options)
{
    static const char *const others[] = {"skip",    "profile", "inplace",      "force",
                                         "dry-run", "explain", "output-format"};
    for (size_t i = 0; i < COUNT_OF(others); i++) {
        if (option_given(invocation, others[i])) {
            error_format(&invocation->error,
                         "--%s is for a project's own extensions, not for a command", others[i]);
            return EXIT_TROUBLE;
        }
    }
    return build_run_wrapped(invocation, options, gpu_use(invocation));
}

static bool build_project(Invocation *invocation, const char *folder, FoundPython found,
                          const BuildOptions *options, BuildReport *report)
{
    Arena *arena = invocation->arena;
    Error *error = &invocation->error;
    if (!folder)
        return error_set(error, "there is no pyproject.toml here or in a directory above");
    Builder *builder = ARENA_NEW(arena, Builder);
    if (!builder_open(arena, options, builder, error))
        return false;
    bool in_place = option_given(invocation, "inplace");
    ProjectChoice choice = {
        .folder = folder,
        .os = builder->os,
        .names = invocation->operands,
        .skipped = strings_split_at_commas(arena, option_values(invocation, "skip")),
        .gpu = gpu_use(invocation),
        .output_folder =
            in_place ? NULL : path_join(arena, path_resolve(arena, folder), OUTPUT_FOLDER),
    };
    Extensions extensions;
    if (!project_extensions_read(arena, &choice, &extensions, error))
        return false;
    if (extensions.count == 0)
        return error_set(error, "%s has no [[tool.torchready.extension]]",
                         path_join(arena, folder, "pyproject.toml"));
    say_python(invocation, found);
    if (!extensions_build(builder, extensions, report, error))
        return false;
    warn_of_idle_options(builder, report);
    return true;
}

static ExitStatus run(Invocation *invocation)
{
    process_survive_size_limit();
    if (option_given(invocation, "request"))
        return serve_request(invocation);
    if (option_given(invocation, "compile"))
        return build_run_compiler(invocation, (BuildOptions){{"python3"},
                                                             .ignores_bad_job_limit = true,
                                                             .progress = {say, invocation}});
    const char *folder = project_find(invocation->arena, ".");
    FoundPython found = find_python(invocation, folder);
    BuildOptions options;
    if (!read_options(invocation, folder,
                      found.path ? found.path : option_value(invocation, "python"), &options))
        return EXIT_TROUBLE;
    if (wraps_command(invocation, folder))
        return wrap_command(invocation, options);
    BuildReport report;
    if (!build_project(invocation, folder, found, &options, &report))
        return EXIT_TROUBLE;
    if (output_format_is(invocation, "json"))
        build_report_write_json(&invocation->out.text, &report);
    else
        build_report_print(&invocation->out, &report, option_given(invocation, "explain"));
    build_report_print_remarks(&invocation->err, &report);
    return report.failure ? EXIT_FINDINGS : EXIT_CLEAN;
}

static const Option options[] = {
    {"skip", "NAME", "Leave this extension out; repeatable"},
    {"python", "EXE", "The Python, or environment, to build for"},
    {"profile", "NAME", "How to optimize; DEBUG=1 and PROFILE=1 also choose",
     .choices = PROFILE_NAMES},
    {"arch", "LIST", "The GPU architectures, as in TORCH_CUDA_ARCH_LIST"},
    {"target", "SPEC", "Take the architectures from this target; repeatable", .letter = 't'},
    {"gpu", "WHEN", "Whether to compile `gpu-sources`", .choices = GPU_USE_NAMES},
    {"inplace", NULL, "Write each module into its package, not under " OUTPUT_FOLDER},
    {"force", NULL, "Compile even what the cache has"},
    {"dry-run", NULL, "Print the commands, and run none"},
    {"explain", NULL, "Say why each source was compiled, and with which shortcuts"},
    {"jobs", "N", "Run so many compilers at once, not as many as fit in memory", .letter = 'j'},
    {0},
};

const Command build_command = {
    .name = "build",
    .summary = "Build a project's C, C++ and CUDA extensions",
    .operands = "[NAME... | -- COMMAND...]",
    .details =
        "They are described by [[tool.torchready.extension]] in pyproject.toml. Results are\n"
        "cached by content, and compile_commands.json is kept up to date for editors.\n"
        "After --, it runs another build instead, such as pip's of a source package, with the\n"
        "cache, the GPU architectures and as many jobs as fit in memory, and checks the result.",
    .examples = "torchready build --inplace\n"
                "torchready build sim._C --target h100 --profile debug\n"
                "torchready build --target h100 -- pip install --no-build-isolation torch-scatter",
    .options = options,
    .internal_options = (const Option[]){{"request"}, {"compile", "COMPILER"}, {0}},
    .formats = "full|json",
    .run = run,
};
