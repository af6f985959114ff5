#include "inputs/input.h"

#include "inputs/checkout.h"
#include "inputs/environment_subject.h"
#include "inputs/project_files.h"
#include "inputs/route_subject.h"
#include "os/file.h"
#include "os/path.h"
#include "os/system.h"
#include "python/discover.h"

// clang-format off
const Input *const all_inputs[] = {
    &input_wheel,
    &input_library,
    &input_recipe,
    &input_environment,

    /* Locks, and last the one that is mostly exported from another. */
    &input_uv_lock,
    &input_poetry_lock,
    &input_pdm_lock,
    &input_pixi_lock,
    &input_conda_lock,
    &input_pipfile_lock,
    &input_pylock,

    /* What leaves the choice to the installer. A looser `has_content` comes later. */
    &input_inline_script,
    &input_pyproject,
    &input_conda_environment,
    &input_pasted,
    &input_requirements,
    &input_pipfile,
    &input_setup,

    /* Install commands. */
    &input_manual,
    &input_notebook,
    &input_dockerfile,
    &input_apptainer,
    &input_script,
    &input_launcher,
    NULL,
};
// clang-format on

const Input *input_of_path(const InputContext *context, const char *path)
{
    const Input *const *row = all_inputs;
    while (*row && !((*row)->takes && (*row)->takes(context, path)))
        row++;
    return *row;
}

const Input *input_of_name(const char *name)
{
    const Input *const *row = all_inputs;
    while (*row && !((*row)->has_name && (*row)->has_name(name)))
        row++;
    return *row;
}

static bool has_only_pins(Str text)
{
    for (Str line; str_split(&text, '\n', &line);) {
        line = str_trim(line);
        bool is_pin = (str_contains(line, "==") || str_contains(line, " @ ")) &&
                      !str_contains(line, ";") && !str_contains(line, " install ");
        if (line.len && !is_pin && !str_starts_with(line, "#") && !str_starts_with(line, "-e ") &&
            !str_starts_with(line, "```"))
            return false;
    }
    return true;
}

const Input *input_of_source(const Source *source)
{
    const Input *named = input_of_name(path_name(source->path));
    /* Standard input is for pasting, so there a list of pins is a list of what is installed. */
    bool is_pasted = string_equal(source->path, STANDARD_INPUT_NAME);
    if (is_pasted && has_only_pins(source->text))
        return &input_pasted;
    /* A bug report is Markdown too, and a script may hold its own metadata. */
    const Input *first = named == &input_manual ? &input_pasted : &input_inline_script;
    if ((named == &input_launcher ||
         (named == &input_manual && !named->speaks_for_folder(NULL, source->path))) &&
        first->has_content(source->text))
        return first;
    const Input *const *row = all_inputs;
    while (!named && *row && !((*row)->has_content && (*row)->has_content(source->text)))
        row++;
    return named ? named : *row || !is_pasted ? *row : &input_pasted;
}

bool text_has_line(Str text, const char *prefix)
{
    Str line;
    while (str_split(&text, '\n', &line)) {
        if (str_starts_with(line, prefix))
            return true;
    }
    return false;
}

/* A directory also stands for the environment in it, which is enough where there is no project. */
static bool read_folder(InputContext *context, const char *path, Subjects *subjects)
{
    const Project *project = NULL;
    size_t before = subjects->count;
    if (!checkout_read(context, path, subjects, &project))
        return false;
    if (project) {
        if (!context->reads_manifests_only)
            add_project_environment(context, project, subjects);
        return true;
    }
    return add_folder_environment(context, path, subjects) &&
           (subjects->count > before || checkout_refuse(context->arena, path, context->error));
}

/* What the environment of --python holds, for install commands to start from. */
static bool read_start(InputContext *context, ProjectOptions *options)
{
    Subject subject;
    Facts facts = {0};
    *options = context->options;
    if (!context->python)
        return true;
    Machine *machine = ARENA_NEW(context->arena, Machine);
    *machine = (Machine){"", system_os(), system_cpu()};
    if (!input_environment.read(context, NULL, &subject) ||
        !subject.facts(context, &subject, &(Target){machine}, &facts))
        return false;
    options->start = facts.stack;
    return true;
}

static bool read_file(InputContext *context, const char *path, Subjects *subjects)
{
    Projects projects;
    ProjectOptions options;
    if (!read_start(context, &options) ||
        !projects_load(context->arena, path, options, &projects, context->error))
        return false;
    subjects_add_projects(context, projects, subjects);
    return projects.count || projects_refuse(context->arena, path, context->error);
}

bool subjects_read_command(InputContext *context, const char *command, Subjects *subjects)
{
    Source *source = ARENA_NEW(context->arena, Source);
    *source = (Source){"<command>", str_from(command)};
    Projects projects = {0};
    ProjectOptions options;
    if (!read_start(context, &options) ||
        !projects_of_source(context->arena, &input_script, source, ".", options, &projects,
                            context->error))
        return error_blame_arguments(context->error);
    subjects_add_projects(context, projects, subjects);
    return true;
}

/* In a portable application, what is installed matters, and not the files that it came with. */
static const char *default_path(const InputContext *context)
{
    const FileSystem *system = &context->system;
    const char *portable =
        discover_portable_environment(context->arena, system->files, system->working_folder);
    const char *below = portable ? path_below(system->working_folder, portable) : NULL;
    return below ? below : portable ? portable : project_around(context->arena);
}

bool subjects_read(InputContext *context, const char *path, Subjects *subjects)
{
    if (!path && !context->python && !context->system.root)
        path = default_path(context);
    const Input *input = path ? input_of_path(context, path) : &input_environment;
    const Input *named = path && !input ? input_of_name(path_name(path)) : NULL;
    if (path && context->python && !(input && input->joins_python) && !(named && named->routes))
        return error_in_arguments(
            context->error,
            "%s: --python is only for wheels, libraries, recipes and install commands", path);
    if (!input)
        return (file_kind(path) == FILE_FOLDER ? read_folder : read_file)(context, path, subjects);
    Subject subject;
    if (!input->read(context, path, &subject))
        return false;
    VEC_PUSH(context->arena, subjects, subject);
    return true;
}
