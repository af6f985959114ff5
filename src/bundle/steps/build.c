/* From a package's verified sources to its installed files in the store. */
#include "bundle/run/store.h"
#include "bundle/steps/audit.h"
#include "bundle/steps/layer.h"
#include "bundle/steps/needs.h"
#include "bundle/steps/work.h"
#include "bundle/unpack/unpack.h"
#include "formats/shell_words.h"
#include "os/clock.h"
#include "os/file_change.h"
#include "os/lock.h"
#include "os/path.h"

#define PIP_INSTALL "-m pip install --no-deps --ignore-installed --no-index --no-build-isolation"

static bool run_extract_command(BundleStep *step, const char *command, const char *archive,
                                const char *folder)
{
    Arena *arena = step->arena;
    CommandSetting setting = step_setting(step, NULL, folder, bundle_stage(step->bundle));
    Str rest = str_from(recipe_expand(arena, command, &setting.values));
    const char *text = string_replace(arena, rest, "%s", word_quote(arena, archive));
    return step_run_shell(step, &setting, "its extract_cmd", text, 0);
}

static bool unpack_sources(BundleStep *step, const char *folder)
{
    const RecipePackage *package = step->member->recipe;
    if (!step_begin(step, STAGE_UNPACK) || !folder_create(step->arena, folder, step->error))
        return false;
    for (size_t i = 0; package->unpack_sources && i < package->sources.count; i++) {
        const char *archive = step->member->sources.items[i];
        const char *command = package->sources.items[i].extract_cmd;
        if (command ? !run_extract_command(step, command, archive, folder)
                    : !unpack_archive(step->arena, archive, folder, step->error))
            return false;
    }
    return true;
}

static bool prepare_source(BundleStep *step, const char *folder, const char **root)
{
    tree_remove(folder);
    if (!unpack_sources(step, folder))
        return false;
    *root = unpack_source_root(step->arena, folder);
    return step_apply_patches(step, step->member, PATCH_SOURCE, *root, NULL);
}

/* Runs that share a store take turns at each package. The lock ends with the step. */
static bool lock_store_folder(BundleStep *step)
{
    const char *folder = store_folder(step->bundle, step->member);
    if (!folder_create(step->arena, folder, step->error))
        return false;
    lock_wait(lock_file_open(step->arena, path_join(step->arena, folder, "lock")), 0,
              LOCK_EXCLUSIVE);
    store_refresh(step->bundle);
    return true;
}

static bool survey(BundleStep *step)
{
    Arena *arena = step->arena;
    BundleMember *member = step->member;
    const char *folder = path_join(arena, store_folder(step->bundle, member), "survey");
    const char *root;
    step_restart_log(step);
    if (!prepare_source(step, folder, &root))
        return false;
    SourceNeeds *needs = ARENA_NEW(arena, SourceNeeds);
    needs->root = path_below(folder, root);
    BundleMember surveyed = *member;
    surveyed.needs = needs;
    const char *start = step_setting(step, &surveyed, folder, folder).folder;
    if (file_kind(start) != FILE_FOLDER)
        return error_set(step->error, "its source has no directory %s, which is its start_dir",
                         member->recipe->start_dir);
    needs_of_source(arena, start, needs);
    tree_remove(folder);
    if (!store_put_needs(step->bundle, member, needs, step->error))
        return false;
    store_refresh(step->bundle);
    return true;
}

bool step_survey(BundleStep *step)
{
    return lock_store_folder(step) && (step->member->needs || survey(step));
}

/* What pip is to install. */
static const char *install_source(const BundleStep *step, const CommandSetting *setting)
{
    Arena *arena = step->arena;
    const RecipePackage *package = step->member->recipe;
    const char *source = ".";
    if (package->install_src)
        source = recipe_expand(arena, package->install_src, &setting->values);
    else if (!package->unpack_sources && step->member->sources.count > 0)
        source = word_quote(arena, step->member->sources.items[0]);
    if (!package->use_pip_extras)
        return source;
    const char *extras = string_format(arena, "[%s]", package->use_pip_extras);
    return string_format(arena, "%s%s", source, word_quote(arena, extras));
}

/* The recipe's own text goes around ours, as in EasyBuild, so that "VAR=1 " and "cd x && " work. */
static bool run_python_between(BundleStep *step, const CommandSetting *setting, const char *what,
                               const char *before, const char *arguments, const char *after,
                               const char *last)
{
    Arena *arena = step->arena;
    const char *parts[] = {recipe_expand(arena, before, &setting->values),
                           word_quote(arena, step->bundle->python), arguments,
                           recipe_expand(arena, after, &setting->values), last};
    Text text = {arena};
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        if (*parts[i])
            text_printf(&text, text.len ? " %s" : "%s", parts[i]);
    }
    return step_run_shell(step, setting, what, text_string(&text), 0);
}

static bool install_dummy(BundleStep *step, const char *prefix)
{
    Arena *arena = step->arena;
    const RecipePackage *package = step->member->recipe;
    const char *folder =
        string_format(arena, "%s/%s-%s.dist-info", bundle_site(step->bundle, prefix),
                      string_replace(arena, str_from(package->name), "-", "_"), package->version);
    const char *text = string_format(arena, "Metadata-Version: 2.1\nName: %s\nVersion: %s\n",
                                     package->name, package->version);
    return folder_create(arena, folder, step->error) &&
           file_write_scratch(path_join(arena, folder, "METADATA"), str_from(text), step->error);
}

static bool run_installer(BundleStep *step, const CommandSetting *setting)
{
    Arena *arena = step->arena;
    const RecipePackage *package = step->member->recipe;
    const char *prefix = word_quote(arena, setting->values.installdir);
    const char *build =
        recipe_expand(arena, package->buildcmd ? package->buildcmd : "build", &setting->values);
    if (package->is_dummy)
        return install_dummy(step, setting->values.installdir);
    if (package->use_pip && package->buildcmd) {
        const char *text = string_format(arena, "%s %s %s", package->prebuildopts,
                                         package->buildcmd, package->buildopts);
        if (!step_run_shell(step, setting, "its buildcmd",
                            recipe_expand(arena, text, &setting->values), 0))
            return false;
    }
    if (package->use_pip)
        return run_python_between(step, setting, "pip", package->preinstallopts,
                                  string_format(arena, PIP_INSTALL " --prefix=%s", prefix),
                                  package->installopts, install_source(step, setting));
    /* With --root, setuptools installs plain files, and neither an egg nor any dependency. */
    return run_python_between(step, setting, "setup.py build", package->prebuildopts,
                              string_format(arena, "setup.py %s", build), package->buildopts, "") &&
           run_python_between(step, setting, "setup.py install", package->preinstallopts,
                              string_format(arena, "setup.py install --root=/ --prefix=%s", prefix),
                              package->installopts, "");
}

/* The stage may be further on, so what follows an earlier package's install is done again here. */
static bool add_earlier(BundleStep *step, const BundleMember *earlier, Layer *layer)
{
    if (!layer_add(layer, earlier, step->error))
        return false;
    if (!member_changes_install(earlier))
        return true;
    Bundle holder = *step->bundle;
    holder.arena = arena_child(step->arena);
    CommandSetting setting =
        step_setting(step, earlier, store_source(&holder, earlier), layer->prefix);
    bool done = store_take_source(&holder, earlier, step->error) &&
                step_after_install(step, earlier, &setting);
    arena_release(holder.arena);
    return done;
}

static bool open_layer(BundleStep *step, Layer *layer)
{
    *layer = layer_new(step->bundle, step->member);
    for (size_t i = 0; i < step->member->horizon; i++) {
        if (!add_earlier(step, &step->bundle->members.items[i], layer))
            return false;
    }
    return layer_open(layer, step->error) && step_begin(step, STAGE_BUILD);
}

static bool attempt(BundleStep *step)
{
    Bundle *bundle = step->bundle;
    const BundleMember *member = step->member;
    const char *source = store_source(bundle, member);
    const char *root;
    Layer layer;
    step_log(step, "building %s, with %zu of the %zu packages before it",
             bundle_title(bundle, step->index), member->horizon, step->index);
    tree_remove(member->entry);
    if (!prepare_source(step, source, &root) || !step_begin(step, STAGE_BUILD) ||
        !open_layer(step, &layer))
        return false;
    CommandSetting setting = step_setting(step, member, source, layer.prefix);
    if (!run_installer(step, &setting) || !layer_collect(&layer, step->error) ||
        !audit_package(bundle, member, &step->status.warnings, step->error) ||
        !store_put_mark(bundle, step->index, MARK_BUILT, step->error))
        return false;
    tree_remove(layer.prefix);
    step->status.was_built = true;
    return true;
}

/* The next attempt, in this run or a later one, waits for all earlier packages. */
static bool put_off(BundleStep *step)
{
    step_log(step, "%s; it will be tried again after all the packages before it",
             step->error->message);
    SourceNeeds needs = *step->member->needs;
    needs.failed_early = true;
    step->status.was_retried = true;
    step->status.warnings = (Strings){0};
    tree_remove(step->member->entry);
    return store_put_needs(step->bundle, step->member, &needs, step->error);
}

bool step_build(BundleStep *step)
{
    const BundleMember *member = step->member;
    if (member->is_built)
        return true;
    if (!step_survey(step))
        return false;
    if (member->entry && !member->is_built && !step->status.was_retried)
        step_restart_log(step);
    while (member->entry && !member->is_built) {
        uint64_t start = clock_milliseconds();
        bool built = attempt(step);
        step->status.build_ms += clock_milliseconds() - start;
        if (!built && (step->was_stopped || member->horizon == step->index || !put_off(step)))
            return false;
        store_refresh(step->bundle);
    }
    return true;
}
