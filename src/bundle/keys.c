#include "bundle/keys.h"

#include <inttypes.h>

#include "binary/loader/tree_files.h"
#include "bundle/steps/variables.h"
#include "extension/compile/keys.h"
#include "extension/toolchain/installation.h"
#include "formats/digest.h"
#include "gpu/arch_flags.h"
#include "os/env.h"
#include "os/file_status.h"
#include "os/path.h"

/* Raised whenever the same inputs would be built differently. */
#define KEY_VERSION "1"

/* Builds see neither the user's own packages nor an earlier install of the bundle. */
static bool is_seen_by_builds(const Bundle *bundle, const Distribution *distribution)
{
    const PathEntry *entry = distribution->entry;
    return entry && distribution->version && entry->origin != PATH_USER_SITE &&
           !(entry->origin == PATH_FROM_VARIABLE &&
             path_is_within(path_settle(bundle->arena, entry->folder), bundle->prefix));
}

static void describe_python(Bundle *bundle, const Environment *python, CacheKey *key)
{
    Arena *arena = bundle->arena;
    key_add(key, "python", bundle->python);
    key_add(key, "interpreter", python->python.executable);
    key_add(key, "python version", dotted_format(arena, python->python.version));
    VEC_EACH (each, python->distributions) {
        const Distribution *found = *each;
        if (!is_seen_by_builds(bundle, found) || setting_find(bundle->distributions, found->name))
            continue;
        VEC_PUSH(arena, &bundle->distributions,
                 string_format(arena, "%s=%s", found->name, found->version));
        if (!string_equal(found->name, "torch"))
            continue;
        TorchInstall torch = {path_join(arena, found->entry->folder, "torch")};
        key_add(key, "torch",
                torch_install_read(arena, &torch, NULL) ? torch.identity : found->version);
    }
}

/* The user's compiler stays, and the user's flags come last, where they win. */
static void choose_compilers(Bundle *bundle, const char *optarch)
{
    Arena *arena = bundle->arena;
    Strings inherited = variables_inherited(bundle);
    Strings settings = recipe_compiler_settings(arena, &bundle->recipe, optarch);
    VEC_EACH (setting, settings) {
        Str name = {*setting, strcspn(*setting, "=")};
        const char *own = setting_find(inherited, str_copy(arena, name));
        if (!own || str_ends_with(name, "FLAGS"))
            VEC_PUSH(arena, &bundle->settings,
                     own ? string_format(arena, "%s %s", *setting, own) : *setting);
    }
}

static void choose_settings(Bundle *bundle, const RecipePlan *plan)
{
    Arena *arena = bundle->arena;
    Strings *settings = &bundle->settings;
    RecipeVariables variables = prerequisites_variables(arena, plan->prerequisites);
    VEC_EACH (variable, variables)
        VEC_PUSH(arena, settings, string_format(arena, "%s=%s", variable->name, variable->value));
    const Prerequisite *cuda = plan->cuda_prerequisite;
    /* Builds find CUDA by CUDA_HOME, and the other two anyway. */
    VEC_EACH (each, plan->prerequisites) {
        if (each->state == PREREQUISITE_MAPPED && each->root && each != cuda &&
            !string_equal(each->root, "/usr") &&
            !string_equal(each->root, plan->python->python.prefix))
            strings_add_new(arena, &bundle->mapped_roots, each->root);
    }
    if (cuda && cuda->root)
        VEC_PUSH(arena, settings, string_format(arena, "CUDA_HOME=%s", cuda->root));
    if (plan->archs.count == 0)
        return;
    bool is_amd = plan->archs.items[0].arch.vendor == VENDOR_AMD;
    VEC_PUSH(arena, settings,
             string_format(arena, "%s=%s", is_amd ? "PYTORCH_ROCM_ARCH" : "TORCH_CUDA_ARCH_LIST",
                           strings_join(arena, arch_list_strings(arena, plan->archs), ";")));
}

static void add_program(CacheKey *key, const char *command)
{
    Arena *arena = key->arena;
    Str rest = str_from(command);
    for (Str word; str_split(&rest, ' ', &word);) {
        const char *path = word.len ? program_find(arena, str_copy(arena, word)) : NULL;
        if (!path)
            continue;
        FileStatus file = file_status(path);
        key_add(key, "compiler",
                string_format(arena, "%s %" PRIu64 " %" PRIu64, path_settle(arena, path), file.size,
                              file.modified_ns));
    }
}

static void add_surroundings(const Bundle *bundle, CacheKey *key)
{
    Arena *arena = bundle->arena;
    Strings inherited = variables_inherited(bundle);
    VEC_EACH (setting, inherited) {
        if (variable_shapes_builds(bundle, *setting))
            key_add(key, "variable", *setting);
    }
    VEC_EACH (setting, bundle->settings)
        key_add(key, "variable", *setting);
    VEC_EACH (extra, bundle->recipe.modextravars)
        key_add(key, extra->name, extra->value);
    VEC_EACH (extra, bundle->recipe.modextrapaths)
        key_add(key, extra->name, extra->value);
    if (str_contains(str_from(setting_find(bundle->settings, "CFLAGS")), "=native"))
        key_add(key, "cpu", cpu_features(arena));
    add_program(key, env_get_nonempty("CC") ? env_get("CC") : "gcc");
    add_program(key, env_get_nonempty("CXX") ? env_get("CXX") : "g++");
    const char *cuda = setting_find(bundle->settings, "CUDA_HOME");
    add_program(key, cuda ? path_join(arena, cuda, "bin/nvcc") : NULL);
}

static void add_files(BundleMember *member, FetchedFiles files, CacheKey *key)
{
    Arena *arena = key->arena;
    VEC_EACH (source, member->recipe->sources) {
        const FetchedFile *file = fetched_file(files, &source->file);
        VEC_PUSH(arena, &member->sources, file->got.path);
        key_add(key, source->file.filename, file->got.sha256);
        key_add(key, "extract_cmd", source->extract_cmd);
    }
    VEC_EACH (patch, member->recipe->patches) {
        const FetchedFile *file = fetched_file(files, &patch->file);
        VEC_PUSH(arena, &member->patches, file->got.path);
        key_add(key, patch->file.filename, file->got.sha256);
        key_add(key, "manner", string_format(arena, "%d %d", patch->level, patch->is_copy));
        key_add(key, "subfolder", patch->subfolder);
        VEC_EACH (option, patch->options)
            key_add(key, "option", *option);
        if (patch->time != PATCH_SOURCE)
            key_add(key, "after", patch->time == PATCH_AFTER_ALL ? "all" : "package");
    }
}

static void describe_member(const Bundle *bundle, BundleMember *member, FetchedFiles files,
                            const char *shared)
{
    const RecipePackage *package = member->recipe;
    CacheKey key = {bundle->arena};
    key_add(&key, "surroundings", shared);
    key_add(&key, package->name, package->version);
    add_files(member, files, &key);
    key_add(&key, "manner",
            string_format(bundle->arena, "%d %d %d", (int)package->easyblock,
                          package->unpack_sources, package->use_pip));
    if (package->buildcmd || package->is_dummy)
        key_add(&key, "buildcmd", package->buildcmd);
    key_add(&key, "start_dir", package->start_dir);
    key_add(&key, "prebuildopts", package->prebuildopts);
    key_add(&key, "buildopts", package->buildopts);
    key_add(&key, "preinstallopts", package->preinstallopts);
    key_add(&key, "installopts", package->installopts);
    key_add(&key, "install_src", package->install_src);
    key_add(&key, "use_pip_extras", package->use_pip_extras);
    key_add(&key, "prefix", member_sees_prefix(member) ? bundle->prefix : NULL);
    member->key = key_digest(&key);
}

void keys_describe_inputs(BundleBuild *build, FetchedFiles files)
{
    Bundle *bundle = &build->bundle;
    Arena *arena = bundle->arena;
    CacheKey key = {arena};
    key_add(&key, "version", KEY_VERSION);
    describe_python(bundle, build->plan->python, &key);
    choose_settings(bundle, build->plan);
    choose_compilers(bundle, build->options->optarch);
    add_surroundings(bundle, &key);
    const char *shared = key_digest(&key);
    VEC_EACH (member, bundle->members)
        describe_member(bundle, member, files, shared);
    /* Tests that passed with no GPU, skipping those that need one, say little of a GPU's node. */
    CacheKey tests = {arena};
    key_add(&tests, "packages", strings_join(arena, bundle->distributions, "\n"));
    key_add(&tests, "partition", build->options->slurm.test_partition);
    bundle->test_key = key_digest(&tests);
}

const char *keys_of_whole(const BundleBuild *build)
{
    const Bundle *bundle = &build->bundle;
    Arena *arena = bundle->arena;
    CacheKey key = {arena};
    key_add(&key, "torchready", TORCHREADY_VERSION);
    key_add(&key, "recipe", digest_of_text(arena, bundle->recipe.source->text));
    key_add(&key, "prefix", bundle->prefix);
    key_add(&key, "surroundings of tests", bundle->test_key);
    VEC_EACH (member, bundle->members)
        key_add(&key, member->label, member->key);
    VEC_EACH (prerequisite, build->plan->prerequisites)
        key_add(&key, "module", prerequisite->module);
    key_add(&key, "accepted", strings_join(arena, bundle->accepted, " "));
    key_add(&key, "check", strings_join(arena, bundle->check_options, " "));
    key_add(&key, "choices",
            string_format(arena, "%d %d %d", bundle->skip_tests, bundle->in_order,
                          build->options->tcl_module));
    return key_digest(&key);
}
