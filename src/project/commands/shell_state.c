/* A script's variables, steps and files. */
#include "base/url.h"
#include "os/file.h"
#include "os/file_status.h"
#include "os/path.h"
#include "project/commands/shell.h"

enum { MOST_VARIABLES = 2000, MOST_MOUNTS = 1000 };

void shell_set(Shell *shell, const char *name, Argument value)
{
    Variable *known = VEC_FIND(variable, shell->variables, string_equal(variable->name, name));
    if (known)
        known->value = value;
    else if (shell->variables.count < MOST_VARIABLES)
        VEC_PUSH(shell->arena, &shell->variables, (Variable){name, value});
}

const Argument *shell_get(const Shell *shell, Str name)
{
    bool ignores_case = shell->script && shell->script->dialect != SHELL_SH;
    const Variable *found =
        VEC_FIND(variable, shell->variables,
                 (ignores_case ? str_is_ignoring_case : str_is)(name, variable->name));
    return found ? &found->value : NULL;
}

void shell_add_step(Shell *shell, InstallStep step)
{
    InstallSteps *steps = &shell->route.steps;
    const Argument *list = shell_get(shell, STR("TORCH_CUDA_ARCH_LIST"));
    step.audience = step.audience.backend ? step.audience : shell->audience;
    step.is_offered = shell->is_in_manual;
    step.build.lacks_nvcc = shell->lacks_nvcc;
    if (list && *list->text) {
        step.build.arch_list = list->is_unknown ? "" : list->text;
        step.build.arch_list_place = list->place;
    }
    if (steps->count == ROUTE_MOST_STEPS)
        step = (InstallStep){INSTALL_UNFOLLOWED, step.place,
                             .obstacle = "there are more than the limit of 500 install commands"};
    if (steps->count <= ROUTE_MOST_STEPS)
        VEC_PUSH(shell->arena, steps, step);
}

void shell_give_up(Shell *shell, Place place, const char *obstacle)
{
    shell_add_step(shell, (InstallStep){INSTALL_UNFOLLOWED, place, .obstacle = obstacle});
}

const char *shell_absolute(const Shell *shell, const char *path)
{
    Arena *arena = shell->arena;
    const char *plain = string_replace(arena, str_from(path), "\\", "/");
    return path_normalize(arena, path_join(arena, shell->directory, plain));
}

static bool is_elsewhere(const Shell *shell, const char *absolute)
{
    return VEC_ANY(mount, shell->mounts, !mount->real && path_below(mount->path, absolute));
}

static const char *existing(Arena *arena, const char *folder, const char *name)
{
    const char *path = path_normalize(arena, path_join(arena, folder, name));
    return file_kind(path) == FILE_MISSING ? NULL : path;
}

const char *shell_find(const Shell *shell, const char *path)
{
    Arena *arena = shell->arena;
    const char *absolute = shell_absolute(shell, path);
    for (size_t i = shell->mounts.count; i > 0; i--) {
        const Mount *mount = &shell->mounts.items[i - 1];
        const char *below = path_below(mount->path, absolute);
        const char *real = below && mount->real ? existing(arena, mount->real, below) : NULL;
        if (real || (below && !mount->real))
            return real;
    }
    if (shell->route.image || is_elsewhere(shell, absolute))
        return NULL;
    const char *real = existing(arena, "/", absolute);
    return real || path_is_absolute(path) ? real : existing(arena, shell->reader->root, path);
}

const Source *shell_read(Shell *shell, const char *path)
{
    const char *real = shell_find(shell, path);
    FileStatus status = real ? file_status(real) : (FileStatus){0};
    if (status.kind != FILE_REGULAR || status.size > ROUTE_LARGEST_SCRIPT)
        return NULL;
    const Source *source = map_get(&shell->reader->files, str_from(real));
    Error unreadable;
    if (!source && file_read_source(shell->arena, real, &source, &unreadable))
        map_put(shell->arena, &shell->reader->files, str_from(real), source);
    return source;
}

void shell_mount(Shell *shell, const char *path, const char *real)
{
    if (shell->mounts.count < MOST_MOUNTS && strlen(path) < ROUTE_LONGEST_WORD)
        VEC_PUSH(shell->arena, &shell->mounts, (Mount){path, real});
}

void shell_change_directory(Shell *shell, Argument path)
{
    const char *absolute = shell_absolute(shell, path.text);
    if (strlen(absolute) > ROUTE_LONGEST_WORD)
        return;
    /* A manual means the checkout by whatever name it has on the reader's disk, and a job script
     * by its place on the cluster. */
    if (!shell->route.image && !is_elsewhere(shell, absolute) && path.text[0] != '.' &&
        !shell_find(shell, absolute)) {
        const char *inside = path.is_unknown ? NULL : shell_find(shell, path.text);
        shell_mount(shell, absolute, inside ? inside : shell->reader->root);
    }
    shell->directory = absolute;
}

void shell_clone(Shell *shell, Arguments arguments)
{
    Arena *arena = shell->arena;
    Strings operands = {0};
    for (size_t i = 0; i < arguments.count; i++) {
        Argument ignored;
        if (!option_take(arena, arguments, &i, "-b --branch --depth -j --jobs -c", &ignored) &&
            arguments.items[i].text[0] != '-')
            VEC_PUSH(arena, &operands, arguments.items[i].text);
    }
    if (!operands.count)
        return;
    Str name = url_file_name(str_from(operands.items[0]));
    str_take_suffix(&name, ".git");
    const char *root = shell->reader->root;
    const char *into = operands.count > 1 ? operands.items[1] : str_copy(arena, name);
    bool is_first = shell->is_in_manual && !shell->has_own_clone &&
                    VEC_ALL(step, shell->route.steps, step->kind == INSTALL_ENVIRONMENT);
    bool is_own =
        is_first || str_equal_loosely(name, str_from(path_name(path_settle(arena, root))));
    const char *absolute = shell_absolute(shell, into);
    shell->has_own_clone |= is_own;
    if (is_own || !shell_find(shell, absolute))
        shell_mount(shell, absolute, is_own ? root : NULL);
}
