/* A wheel or a library, in the environment that it would join or alone. */
#include "gpu/library_names.h"
#include "inputs/environment_subject.h"
#include "installed/added_package.h"
#include "os/file.h"
#include "os/path.h"
#include "python/discover.h"

/* The prefix of a library under PREFIX/lib/pythonX.Y/site-packages, or NULL. */
static const char *prefix_around(InputContext *context, const char *path)
{
    Arena *arena = context->arena;
    size_t at = str_find(str_from(path), STR("/site-packages/"));
    if (at == STR_NOT_FOUND)
        return NULL;
    const char *prefix = path_parent(arena, str_copy(arena, (Str){path, at}));
    prefix = is_dll_name(path) ? prefix : path_parent(arena, prefix);
    return python_install_is_at(arena, context->system.files, prefix) ? prefix : NULL;
}

/* That of --python, else `around`, else the image's, else none. */
static bool read_base(InputContext *context, const char *around, Environment *base)
{
    Arena *arena = context->arena;
    const char *typed = context->python;
    const char *path = typed ? file_system_path(arena, &context->system, typed) : around;
    if (!path && context->system.root)
        path = discover_image_environment(arena, context->system.files);
    if (!path) {
        *base = environment_empty(arena, &context->system);
        return true;
    }
    if (!environment_read(arena, &context->system, path, base, context->error))
        return error_wrap(context->error, "%s", typed ? typed : path);
    return environment_site(base) ||
           error_set(context->error, "%s: it has no site-packages directory", typed ? typed : path);
}

/* Such a wheel may well work there, but nothing here can tell. */
static bool wheel_facts(InputContext *context, const Subject *subject, const Target *target,
                        Facts *facts)
{
    Str name = str_from(path_name(subject->name));
    Os os = target->machine->os;
    if (os == OS_MACOS && str_contains(name, "-macosx_"))
        return error_set(context->error, "%s: only binaries for Linux and Windows can be checked",
                         subject->name);
    return environment_facts(context, subject, target, facts);
}

static bool read_wheel(InputContext *context, const char *path, Subject *subject)
{
    const char *in_image = NULL;
    if (context->system.root && file_kind(path) == FILE_MISSING)
        in_image = file_tree_host_path(context->system.files,
                                       file_system_path(context->arena, &context->system, path));
    Environment base;
    Environment joined;
    if (!read_base(context, NULL, &base) ||
        !environment_with_wheel(context->arena, &base, in_image ? in_image : path, &joined,
                                context->error))
        return false;
    *subject = environment_subject(context->arena, path, joined);
    subject->facts = wheel_facts;
    return true;
}

static bool read_library(InputContext *context, const char *name, Subject *subject)
{
    Arena *arena = context->arena;
    const char *path = file_system_path(arena, &context->system, name);
    Binary *in_tree = file_tree_binary(context->system.files, path);
    Binary *library = in_tree ? in_tree : binary_open(arena, name);
    if (!library->has_magic) {
        error_format(context->error, "%s: %s", name, library->fault);
        context->error->kind = library->fault_kind;
        return false;
    }
    Environment base;
    if (!read_base(context, prefix_around(context, path), &base))
        return false;
    if (base.is_absent && library->pe) {
        base.python.is_windows = true;
        base.files = file_tree_ignoring_case(base.files);
    }
    /* A plain library waits for no packages, so what it lacks is missing. */
    base.is_absent = base.is_absent && library_needs_python(library);
    if (!in_tree) {
        path = path_join(arena, environment_site(&base)->folder, path_name(name));
        base.files = file_tree_overlay(base.files);
        file_tree_place(base.files, path, library);
    }
    *subject = environment_subject(arena, name, environment_with_library(arena, &base, name, path));
    return true;
}

static bool is_wheel(const InputContext *context, const char *path)
{
    (void)context;
    return str_ends_with(str_from(path), ".whl") && file_kind(path) != FILE_FOLDER;
}

static bool is_library(const InputContext *context, const char *path)
{
    (void)context;
    return is_library_name(path) && file_kind(path) != FILE_FOLDER;
}

const Input input_wheel = {
    .name = "wheel",
    .takes = is_wheel,
    .read = read_wheel,
    .joins_python = true,
    .is_single_file = true,
};

const Input input_library = {
    .name = "library",
    .takes = is_library,
    .read = read_library,
    .joins_python = true,
    .is_single_file = true,
};
