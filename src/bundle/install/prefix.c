#include "bundle/install/prefix.h"

#include "binary/loader/tree_files.h"
#include "bundle/install/module_file.h"
#include "bundle/install/stamp.h"
#include "os/file_change.h"
#include "os/path.h"
#include "os/tree.h"

static ModuleSpec module_of(const BundleBuild *build, const char *tree)
{
    const Bundle *bundle = &build->bundle;
    RecipeValues values = {
        .installdir = bundle->prefix, .python = bundle->python_version, .archs = bundle->archs};
    return module_from_plan(bundle->arena, build->plan, &values, tree);
}

static bool is_ours_to_replace(const Bundle *bundle, Error *error)
{
    Arena *arena = bundle->arena;
    const char *prefix = bundle->prefix;
    Strings names = {0};
    if (link_status(prefix).kind == FILE_MISSING)
        return true;
    if (!folder_list(arena, prefix, &names, error))
        return false;
    const char *owner = stamp_owner(arena, prefix);
    if (names.count > 0 && !owner)
        return error_set(error,
                         "%s holds files that `bundle build` did not put there, and would be "
                         "replaced whole; name a new or empty directory",
                         prefix);
    if (owner && !string_equal(owner, bundle->recipe.name))
        return error_set(error, "%s holds another bundle, %s; remove it, or name another directory",
                         prefix, owner);
    Strings added = stamp_added_files(arena, prefix);
    return added.count == 0 ||
           error_set(error,
                     "%s%s came into the prefix after the install, and would be lost when it is "
                     "replaced; move or remove %s",
                     path_join(arena, prefix, added.items[0]),
                     added.count > 1 ? string_format(arena, " and %zu more", added.count - 1) : "",
                     added.count > 1 ? "them" : "it");
}

bool prefix_keeps_out(const Bundle *bundle, const char *what, const char *path, Error *error)
{
    return !path || !path_is_within(path_settle(bundle->arena, path), bundle->prefix) ||
           error_set(error, "%s, %s, is inside the prefix, which is replaced whole", what, path);
}

bool prefix_is_usable(const BundleBuild *build, Error *error)
{
    const Bundle *bundle = &build->bundle;
    ModuleSpec module = module_of(build, bundle->prefix);
    if (!module_validate(&module, error))
        return false;
    if (strchr(bundle->store, ':'))
        return error_set(error, "%s has a colon, so it cannot be in a search path", bundle->store);
    VEC_EACH (folder, build->plan->sourcepaths) {
        if (!prefix_keeps_out(bundle, "the source directory", *folder, error))
            return false;
    }
    return is_ours_to_replace(bundle, error) &&
           prefix_keeps_out(bundle, "the recipe", bundle->recipe.source->path, error) &&
           prefix_keeps_out(bundle, "the Python", path_parent(bundle->arena, bundle->python),
                            error) &&
           prefix_keeps_out(bundle, "the build directory", bundle->store, error) &&
           prefix_keeps_out(bundle, "the directory of modules", build->options->module_path, error);
}

static const char *retired_folder(const Bundle *bundle)
{
    return path_join(bundle->arena, bundle->work, "retired");
}

/* Without its stamp, what is left of it after a kill is never taken for an install. */
static void remove_retired(const Bundle *bundle)
{
    stamp_remove(bundle->arena, retired_folder(bundle));
    tree_remove(retired_folder(bundle));
}

bool prefix_recover(const Bundle *bundle, Error *error)
{
    const char *retired = retired_folder(bundle);
    if (file_kind(bundle->prefix) == FILE_MISSING && stamp_owner(bundle->arena, retired) &&
        !file_move(retired, bundle->prefix, error))
        return false;
    remove_retired(bundle);
    const char *obstacle = folder_replace_obstacle(bundle->arena, bundle->prefix);
    return !obstacle ||
           error_set(error, "%s cannot be replaced in one step, as %s; name a directory inside it",
                     bundle->prefix, obstacle);
}

static const char *module_file_in(const BundleBuild *build, const char *folder)
{
    const Recipe *recipe = &build->bundle.recipe;
    return string_format(build->bundle.arena, "%s/%s/%s%s", folder, recipe->name,
                         recipe->full_version, build->options->tcl_module ? "" : ".lua");
}

static bool write_file(Arena *arena, const char *path, Str contents, Error *error)
{
    return folder_create(arena, path_parent(arena, path), error) &&
           file_write_atomically(arena, path, contents, error);
}

static bool write_description(const BundleBuild *build, FetchedFiles files, Error *error)
{
    const Bundle *bundle = &build->bundle;
    Arena *arena = bundle->arena;
    const char *stage = bundle_stage(bundle);
    ModuleSpec module = module_of(build, stage);
    Provenance provenance = {
        .plan = build->plan,
        .files = files,
        .packages = build->packages,
        .prefix = bundle->prefix,
        .python_version = dotted_format(arena, bundle->python_version),
        .torch_version = setting_find(bundle->distributions, "torch"),
    };
    return write_file(arena, module_file_in(build, path_join(arena, stage, PREFIX_MODULES)),
                      (build->options->tcl_module ? module_tcl : module_lua)(arena, &module),
                      error) &&
           write_file(arena, path_join(arena, stage, PREFIX_ACTIVATE),
                      module_activate_script(arena, &module), error) &&
           write_file(arena, path_join(arena, stage, PREFIX_RECORD),
                      provenance_json(arena, &provenance), error);
}

/* The copies of the earlier install's module, which would load the new one under an old name. */
static Strings outdated_modules(const BundleBuild *build)
{
    Arena *arena = build->bundle.arena;
    const char *own = path_parent(
        arena, module_file_in(build, path_join(arena, build->bundle.prefix, PREFIX_MODULES)));
    const char *current = prefix_module_file(build);
    Strings names = build->options->module_path ? folder_names(arena, own) : (Strings){0};
    Strings outdated = {0};
    VEC_EACH (name, names) {
        const char *copy = path_join(arena, path_parent(arena, current), *name);
        Str ours;
        Str theirs;
        if (!string_equal(copy, current) &&
            file_read(arena, path_join(arena, own, *name), TEXT_FILE_LIMIT, &ours, NULL) &&
            file_read(arena, copy, TEXT_FILE_LIMIT, &theirs, NULL) && str_equal(ours, theirs))
            VEC_PUSH(arena, &outdated, copy);
    }
    return outdated;
}

bool prefix_publish(const BundleBuild *build, FetchedFiles files, const char *key, Error *error)
{
    const Bundle *bundle = &build->bundle;
    Arena *arena = bundle->arena;
    const char *stage = bundle_stage(bundle);
    /* Hours have passed, in which somebody may have put files there. */
    if (!is_ours_to_replace(bundle, error) || !write_description(build, files, error))
        return false;
    Strings outdated = outdated_modules(build);
    if (!stamp_write(arena, stage, bundle->recipe.name, key, error) ||
        !folder_replace(stage, bundle->prefix, retired_folder(bundle), error))
        return false;
    VEC_EACH (module, outdated)
        tree_remove(*module);
    remove_retired(bundle);
    return true;
}

const char *prefix_module_path(const BundleBuild *build)
{
    Arena *arena = build->bundle.arena;
    const char *chosen = build->options->module_path;
    return chosen ? path_absolute(arena, chosen)
                  : path_join(arena, build->bundle.prefix, PREFIX_MODULES);
}

const char *prefix_module_file(const BundleBuild *build)
{
    return module_file_in(build, prefix_module_path(build));
}

bool prefix_share_module(const BundleBuild *build, Error *error)
{
    Arena *arena = build->bundle.arena;
    const char *own = module_file_in(build, path_join(arena, build->bundle.prefix, PREFIX_MODULES));
    Str text;
    return !build->options->module_path ||
           (file_read(arena, own, TEXT_FILE_LIMIT, &text, error) &&
            write_file(arena, prefix_module_file(build), text, error));
}
