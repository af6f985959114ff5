#include "check/check.h"
#include "cli/build.h"
#include "extension/wrap/foreign.h"
#include "extension/wrap/wrapper.h"
#include "formats/shell_words.h"
#include "os/file_status.h"
#include "os/foreground.h"
#include "os/glob.h"
#include "os/path.h"
#include "os/stream.h"
#include "report/check_report.h"

enum { SIGNAL_STATUS = 128 };

static ExitStatus run_as_it_is(Invocation *invocation, Strings command, Strings settings)
{
    CommandEnd end;
    if (!foreground_run(invocation->arena, command, settings, &end, &invocation->error))
        return EXIT_TROUBLE;
    return (ExitStatus)(end.signal ? SIGNAL_STATUS + end.signal : end.status);
}

ExitStatus build_run_compiler(Invocation *invocation, BuildOptions options)
{
    Arena *arena = invocation->arena;
    const char *compiler = option_value(invocation, "compile");
    Strings command = {0};
    /* The path of nvcc is the first argument, as CMake gives it to a launcher. */
    if (!string_equal(compiler, "nvcc"))
        words_split(arena, str_from(compiler), &command);
    size_t program_words = LARGER(command.count, 1);
    strings_add_all(arena, &command, invocation->operands);
    if (command.count == 0)
        return EXIT_TROUBLE;
    Builder *builder = ARENA_NEW(arena, Builder);
    Text failure = {arena};
    ForeignOutcome outcome = builder_open(arena, &options, builder, NULL)
                                 ? foreign_compile(builder, command, program_words, &failure)
                                 : FOREIGN_NOT_TAKEN;
    if (outcome == FOREIGN_NOT_TAKEN)
        return run_as_it_is(invocation, command, (Strings){0});
    if (outcome == FOREIGN_FAILED)
        print_block(&invocation->err, STYLE_PLAIN, text_string(&failure), 0);
    return outcome == FOREIGN_DONE ? EXIT_CLEAN : EXIT_FINDINGS;
}

/* The Python that the command is, or that lies beside it, as it does beside pip. */
static const char *python_of(Arena *arena, Strings command)
{
    const char **named = words_value_of(command, "--python");
    const char *program = program_find(arena, command.items[0]);
    Str name = str_from(program ? path_name(program) : NULL);
    if (named || str_starts_with(name, "python"))
        return named ? *named : program;
    const char *beside =
        string_format(arena, "%s/python%s", program ? path_parent(arena, program) : "",
                      str_skip(name, strlen("pip")).ptr);
    return str_starts_with(name, "pip") ? program_find(arena, beside) : NULL;
}

static Strings newer_files(const Builder *builder, const char *folder, const char *pattern)
{
    Strings all = glob_files(builder->arena, folder, pattern);
    return VEC_FILTER(builder->arena, path, all,
                      file_status(*path).changed_ns >= builder->cache.started_ns);
}

/* In `start`, and in the folders that the command names. */
static Strings made_by(const Builder *builder, Strings command, const char *start,
                       const char *pattern)
{
    Arena *arena = builder->arena;
    Strings folders = {0};
    Strings files = {0};
    strings_add_words(arena, &folders, start);
    VEC_EACH (word, command) {
        const char *value = strchr(*word, '=');
        strings_add_new(arena, &folders, value ? value + 1 : *word);
    }
    VEC_EACH (folder, folders) {
        const char *real = file_kind(*folder) == FILE_FOLDER ? path_resolve(arena, *folder) : NULL;
        if (real)
            strings_add_all_new(arena, &files, newer_files(builder, real, pattern));
    }
    return files;
}

/* The wheels that the command wrote; else its environment, if it installed anything there; else the
 * modules that it left elsewhere. */
static ExitStatus check_results(Invocation *invocation, const Builder *builder)
{
    Arena *arena = invocation->arena;
    Strings command = invocation->operands;
    const PythonSetup *python = &builder->options.python;
    CheckRequest request = {made_by(builder, command, ". dist", "*.whl"),
                            .python = python->executable, .targets = builder->options.targets,
                            .warnings = &invocation->warnings};
    if (request.paths.count == 0 && python->site_folder &&
        newer_files(builder, python->site_folder, "*.dist-info/RECORD").count > 0) {
        VEC_PUSH(arena, &request.paths, python->executable);
        request.python = NULL;
    }
    if (request.paths.count == 0)
        request.paths = made_by(builder, command,
                                strings_contain(command, "setup.py") ? "." : "build", "**/*.so");
    if (request.paths.count == 0)
        return EXIT_CLEAN;
    CheckResults results;
    if (!check_run(arena, &request, &results, &invocation->error))
        return EXIT_TROUBLE;
    check_print_full(&invocation->out, results);
    return check_results_fail(results, false) ? EXIT_FINDINGS : EXIT_CLEAN;
}

ExitStatus build_run_wrapped(Invocation *invocation, BuildOptions options, GpuUse gpu)
{
    Arena *arena = invocation->arena;
    Strings command = invocation->operands;
    if (!program_find(arena, command.items[0])) {
        error_format(&invocation->error, "there is no program `%s`", command.items[0]);
        return EXIT_TROUBLE;
    }
    const char *python = option_given(invocation, "python") ? NULL : python_of(arena, command);
    options.python.executable = python ? python : options.python.executable;
    Builder *builder = ARENA_NEW(arena, Builder);
    Wrapper wrapper;
    if (!builder_open(arena, &options, builder, &invocation->error) ||
        !wrapper_prepare(builder, gpu, &wrapper, &invocation->error))
        return EXIT_TROUBLE;
    invocation_print_warnings(invocation);
    stream_write(STREAM_ERROR, text_str(&invocation->err.text));
    invocation->err.text = (Text){arena};
    invocation->warnings = (Warnings){arena};
    builder_say(builder, "%s", wrapper.summary);
    ExitStatus status = run_as_it_is(invocation, command, wrapper.settings);
    builder_say(builder, "%s", wrapper_finish(builder, &wrapper));
    return status == EXIT_CLEAN ? check_results(invocation, builder) : status;
}
