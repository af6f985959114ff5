#include "bundle/build_render.h"
#include "bundle/fetch/render.h"
#include "bundle/install/prefix.h"
#include "bundle/steps/step.h"
#include "cli/bundle.h"
#include "os/file_change.h"
#include "os/file_status.h"
#include "os/path.h"
#include "os/stream.h"
#include "report/check_report.h"
#include "report/download_progress.h"

enum { USUAL_TEST_LIMIT_S = 4 * 3600, LARGEST_NUMBER = 1000 * 1000 * 1000, SIGNAL_STATUS = 128 };

static ExitStatus run_step(Invocation *invocation)
{
    StepOrder order;
    Bundle bundle;
    bool failed;
    if (invocation->operands.count != 1 ||
        !step_order_parse(str_from(option_value(invocation, "step")), &order)) {
        error_format(&invocation->error, "--step is only for the steps that a build starts");
        return EXIT_TROUBLE;
    }
    if (!bundle_load(invocation->arena, invocation->operands.items[0], &bundle,
                     &invocation->error) ||
        !step_run(&bundle, order, &failed, &invocation->error))
        return EXIT_TROUBLE;
    return failed ? EXIT_FINDINGS : EXIT_CLEAN;
}

/* Leaves `number` alone if the option is not given. */
static bool read_number(Invocation *invocation, const char *name, uint64_t least, uint64_t *number)
{
    const char *text = option_value(invocation, name);
    return !text ||
           (str_to_number(str_from(text), number) && *number >= least &&
            *number <= LARGEST_NUMBER) ||
           error_set(&invocation->error, "--%s takes a whole number%s, not `%s`", name,
                     least ? " above 0" : "", text);
}

static bool read_slurm(Invocation *invocation, SlurmChoice *slurm)
{
    static const char *const names[] = {"partition", "test-partition", "slurm-arg",
                                        "test-slurm-arg"};
    *slurm = (SlurmChoice){
        .enabled = option_given(invocation, "slurm"),
        .partition = option_value(invocation, "partition"),
        .test_partition = option_value(invocation, "test-partition"),
        .arguments = option_values(invocation, "slurm-arg"),
        .test_arguments = option_values(invocation, "test-slurm-arg"),
    };
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (!slurm->enabled && option_given(invocation, names[i]))
            return error_set(&invocation->error, "--%s needs --slurm", names[i]);
    }
    return !slurm->enabled || !option_given(invocation, "memory") ||
           error_set(&invocation->error,
                     "--memory is for a build on this machine; a job's is --slurm-arg=--mem=SIZE");
}

static void pass_on(Invocation *invocation, const char *name, Strings *arguments)
{
    Strings values = option_values(invocation, name);
    VEC_EACH (value, values)
        VEC_PUSH(invocation->arena, arguments,
                 string_format(invocation->arena, "--%s=%s", name, *value));
}

static bool read_options(Invocation *invocation, BundleOptions *options)
{
    *options = (BundleOptions){
        .prefix = option_value(invocation, "prefix"),
        .store = option_value(invocation, "buildpath"),
        .module_path = option_value(invocation, "module-path"),
        .tcl_module = string_equal(option_value(invocation, "module-syntax"), "tcl"),
        .optarch = option_value(invocation, "optarch"),
        .kept_variables = option_values(invocation, "keep-env"),
        .accepted = option_values(invocation, "accept"),
        .rebuild = option_given(invocation, "rebuild"),
        .in_order = option_given(invocation, "in-order"),
        .skip_tests = option_given(invocation, "skip-tests"),
        .test_limit_s = USUAL_TEST_LIMIT_S,
        .display = bundle_progress_display(invocation->arena, invocation->err.color),
    };
    pass_on(invocation, "error", &options->check_options);
    pass_on(invocation, "ignore", &options->check_options);
    if (!options->prefix || !*options->prefix)
        return error_set(&invocation->error, "name the directory to install in, with --prefix DIR");
    if (!option_count(invocation, "jobs", &options->jobs) ||
        !read_number(invocation, "memory", 1, &options->memory) ||
        !read_number(invocation, "test-timeout", 0, &options->test_limit_s))
        return false;
    options->memory *= 1024 * MIB;
    return read_slurm(invocation, &options->slurm);
}

static bool judge_recipe(Invocation *invocation, CheckedRecipe *checked)
{
    RecipeCheckRequest request = {.errors = option_values(invocation, "error"),
                                  .ignores = option_values(invocation, "ignore")};
    if (option_given(invocation, "allow-unverified"))
        VEC_PUSH(invocation->arena, &request.ignores, "missing-checksum");
    return bundle_read_request(invocation, &request.request) &&
           check_recipe(invocation->arena, &request, checked, &invocation->error);
}

static bool is_supported(const Recipe *recipe, Error *error)
{
    size_t count = recipe->unsupported.count;
    if (count == 0)
        return true;
    const RecipeUnsupported *first = &recipe->unsupported.items[0];
    return error_at(error, first->place, "`%s` is not supported: %s%s", first->parameter,
                    first->reason, count > 1 ? "; `bundle plan` lists the others" : "");
}

/* Errors stop the build. Warnings are shown at once, since the build will take long. */
static bool passes_judgement(Invocation *invocation, CheckResults results)
{
    if (check_results_fail(results, false)) {
        if (output_format_is(invocation, "json"))
            check_write_json(&invocation->out.text, results);
        else
            check_print_full(&invocation->out, results);
        return false;
    }
    Printer printer = {{invocation->arena}, invocation->err.color};
    Strings said = {0};
    VEC_EACH (result, results) {
        VEC_EACH (finding, result->findings) {
            if ((*finding)->severity != SEVERITY_WARNING ||
                !strings_add_new(invocation->arena, &said, (*finding)->message))
                continue;
            print(&printer, STYLE_WARNING, "warning");
            print_line(&printer, STYLE_PLAIN, ": %s [%s]", (*finding)->message,
                       (*finding)->rule->name);
        }
    }
    stream_write(STREAM_ERROR, text_str(&printer.text));
    return true;
}

/* A run that ends before it has results must not leave an earlier run's to be read as its own. */
static bool clear_junit(Invocation *invocation, const BundleBuild *build)
{
    const char *path = option_value(invocation, "junit");
    if (!path)
        return true;
    if (!prefix_keeps_out(&build->bundle, "the JUnit file", path, &invocation->error))
        return false;
    if (file_kind(path) == FILE_FOLDER)
        return error_set(&invocation->error, "--junit takes a file, and %s is a directory", path);
    if (link_status(path).kind == FILE_REGULAR)
        tree_remove(path);
    return folder_create(invocation->arena, path_parent(invocation->arena, path),
                         &invocation->error);
}

static bool write_junit(Invocation *invocation, const BundleBuild *build)
{
    const char *path = option_value(invocation, "junit");
    Text xml = {invocation->arena};
    if (path)
        bundle_write_junit(&xml, build);
    return !path ||
           file_write_atomically(invocation->arena, path, text_str(&xml), &invocation->error);
}

static ExitStatus build_and_report(Invocation *invocation, BundleBuild *build, FetchedFiles files)
{
    if (!bundle_build_run(build, files, &invocation->error))
        return EXIT_TROUBLE;
    if (output_format_is(invocation, "json"))
        bundle_write_json(&invocation->out.text, build);
    else
        bundle_print_summary(&invocation->out, build);
    if (!write_junit(invocation, build))
        return EXIT_TROUBLE;
    if (build->outcome == BUNDLE_INTERRUPTED)
        return (ExitStatus)(SIGNAL_STATUS + build->progress.stop_signal);
    return bundle_is_installed(build) ? EXIT_CLEAN : EXIT_FINDINGS;
}

static ExitStatus run(Invocation *invocation)
{
    if (option_given(invocation, "step"))
        return run_step(invocation);
    Arena *arena = invocation->arena;
    Error *error = &invocation->error;
    BundleOptions options;
    CheckedRecipe checked;
    BundleBuild build;
    if (!read_options(invocation, &options) || !judge_recipe(invocation, &checked) ||
        !is_supported(&checked.plan.recipe, error) ||
        !bundle_build_open(arena, &checked.plan, &options, &build, error) ||
        !clear_junit(invocation, &build))
        return EXIT_TROUBLE;
    if (!passes_judgement(invocation, checked.results))
        return EXIT_FINDINGS;
    say_python(invocation, checked.plan.found_python);
    FetchOptions fetching = {.offline = option_given(invocation, "offline"),
                             .allow_unverified = option_given(invocation, "allow-unverified")};
    downloads_show_progress(arena, invocation->err.color, &fetching.downloads);
    FetchedFiles files;
    if (!fetch_recipe(arena, &checked.plan, &fetching, &files, error))
        return EXIT_TROUBLE;
    if (fetched_count(files, FETCH_FAILED) == 0)
        return build_and_report(invocation, &build, files);
    if (output_format_is(invocation, "json"))
        fetch_write_json(&invocation->out.text, &checked.plan, files);
    fetch_print_failures(&invocation->err, files);
    return EXIT_FINDINGS;
}

static const Option options[] = {
    {"prefix", "DIR", "Install here, in place of an earlier install; work in DIR.work"},
    {"offline", NULL, "Download nothing"},
    {"allow-unverified", NULL, "Use files for which the recipe has no SHA-256"},
    {"skip-tests", NULL, "Run no test command"},
    {"test-timeout", "SECONDS", "Stop a package's tests after so long (default: 14400; 0: never)"},
    {"junit", "FILE", "Write the results as JUnit XML"},
    {"jobs", "N", "Use so many CPUs, not all", .letter = 'j'},
    {"memory", "GIB", "Plan for so much memory, not all that is free"},
    {"optarch", "FLAGS", "Tune for a CPU: native, GENERIC, or the compiler's flags"},
    {"in-order", NULL, "Let each build wait for, and see, all the packages before it"},
    {"rebuild", NULL, "Build and test even what is kept from an earlier run"},
    {"keep-env", "NAME", "Let this variable through to the packages' commands; repeatable"},
    {"accept", "PACKAGE", "Only warn of its version and device code; repeatable"},
    {"buildpath", "DIR", "Build and keep the packages here"},
    {"module-syntax", "NAME", "The language of the module file", .choices = "lua|tcl"},
    {"module-path", "DIR", "Also put the module file in this directory of modules"},
    RECIPE_OPTIONS,
    {"slurm", NULL, "Run the packages as sbatch jobs", .heading = "On a cluster"},
    {"partition", "NAME", "The partition of the jobs"},
    {"test-partition", "NAME", "The partition of those that run tests"},
    {"slurm-arg", "ARG", "Give this to sbatch, as in --slurm-arg=--time=4:00:00; repeatable"},
    {"test-slurm-arg", "ARG", "The same, for the jobs that run tests"},
    {0},
};

const Command bundle_build_command = {
    .name = "bundle build",
    .summary = "Build, test and install a recipe's packages",
    .operands = "RECIPE",
    .details = "Each finished package is kept, so a second run does only what is left. The prefix\n"
               "is replaced in one step, once every test and check has passed.",
    .examples =
        "torchready bundle build bundle.eb --prefix /opt/bundle --arch \"8.0;9.0\"\n"
        "torchready bundle build bundle.eb --prefix /opt/bundle --slurm --test-partition gpu",
    .options = options,
    .internal_options = (const Option[]){{"step", "ORDER"}, {0}},
    .formats = "full|json",
    .run = run,
};
