#include "bundle/run/bundle.h"

#include "base/map.h"
#include "bundle/run/commands.h"
#include "bundle/run/saved.h"
#include "gpu/arch_flags.h"
#include "os/file_change.h"
#include "os/path.h"

/* What is not saved as it stands in the Bundle. */
typedef struct {
    const char *python_version;
    const char *archs;
    Strings keys;
    Strings files; /* Each member's sources, then its patches. */
} Flattened;

static const SavedField bundle_fields[] = {
    SAVED_FIELD(Bundle, prefix, SAVED_STRING),
    SAVED_FIELD(Bundle, work, SAVED_STRING),
    SAVED_FIELD(Bundle, store, SAVED_STRING),
    SAVED_FIELD(Bundle, python, SAVED_STRING),
    SAVED_FIELD(Bundle, python_folder, SAVED_STRING),
    SAVED_FIELD(Bundle, distributions, SAVED_STRINGS),
    SAVED_FIELD(Bundle, test_key, SAVED_STRING),
    SAVED_FIELD(Bundle, settings, SAVED_STRINGS),
    SAVED_FIELD(Bundle, mapped_roots, SAVED_STRINGS),
    SAVED_FIELD(Bundle, kept_variables, SAVED_STRINGS),
    SAVED_FIELD(Bundle, check_options, SAVED_STRINGS),
    SAVED_FIELD(Bundle, accepted, SAVED_STRINGS),
    SAVED_FIELD(Bundle, uses_cuda, SAVED_BOOL),
    SAVED_FIELD(Bundle, in_order, SAVED_BOOL),
    SAVED_FIELD(Bundle, skip_tests, SAVED_BOOL),
    SAVED_FIELD(Bundle, test_limit_s, SAVED_NUMBER),
    {0},
};

static const SavedField flattened_fields[] = {
    SAVED_FIELD(Flattened, python_version, SAVED_STRING),
    SAVED_FIELD(Flattened, archs, SAVED_STRING),
    SAVED_FIELD(Flattened, keys, SAVED_STRINGS),
    SAVED_FIELD(Flattened, files, SAVED_STRINGS),
    {0},
};

#define SETTINGS_FILE "settings.json"
#define INPUTS_FILE "inputs.json"
#define RECIPE_FILE "recipe.eb"

bool bundle_save(const Bundle *bundle, Error *error)
{
    Arena *arena = bundle->arena;
    const char *run = bundle->run;
    Flattened flat = {
        .python_version = dotted_format(arena, bundle->python_version),
        .archs = strings_join(arena, arch_list_strings(arena, bundle->archs), ";"),
    };
    VEC_EACH (member, bundle->members) {
        VEC_PUSH(arena, &flat.keys, member->key);
        strings_add_all(arena, &flat.files, member->sources);
        strings_add_all(arena, &flat.files, member->patches);
    }
    /* A copy, since the recipe may be edited while jobs wait in a queue. */
    return file_write_scratch(path_join(arena, run, RECIPE_FILE), bundle->recipe.source->text,
                              error) &&
           saved_write(arena, path_join(arena, run, INPUTS_FILE), flattened_fields, &flat, error) &&
           saved_write(arena, path_join(arena, run, SETTINGS_FILE), bundle_fields, bundle, error);
}

static bool take_strings(Strings *from, size_t count, Strings *taken)
{
    if (from->count < count)
        return false;
    *taken = (Strings){from->items, count};
    if (count > 0)
        *from = (Strings){from->items + count, from->count - count};
    return true;
}

static bool unflatten(Bundle *bundle, Flattened flat)
{
    bool native;
    if (flat.keys.count != bundle->members.count || !flat.archs ||
        !dotted_parse(str_from(flat.python_version), &bundle->python_version) ||
        (*flat.archs &&
         !arch_list_parse(bundle->arena, str_from(flat.archs), &bundle->archs, &native, NULL)))
        return false;
    for (size_t i = 0; i < flat.keys.count; i++) {
        BundleMember *member = &bundle->members.items[i];
        member->key = flat.keys.items[i];
        if (!take_strings(&flat.files, member->recipe->sources.count, &member->sources) ||
            !take_strings(&flat.files, member->recipe->patches.count, &member->patches))
            return false;
    }
    return bundle->prefix && bundle->work && bundle->store && bundle->python &&
           bundle->python_folder;
}

bool bundle_load(Arena *arena, const char *run, Bundle *bundle, Error *error)
{
    *bundle = (Bundle){.arena = arena, .run = run};
    Flattened flat = {0};
    if (!saved_read(arena, path_join(arena, run, SETTINGS_FILE), bundle_fields, bundle, error) ||
        !saved_read(arena, path_join(arena, run, INPUTS_FILE), flattened_fields, &flat, error) ||
        !recipe_load(arena, path_join(arena, run, RECIPE_FILE), &bundle->recipe, error))
        return false;
    bundle_add_members(bundle);
    return unflatten(bundle, flat) || error_set(error, "%s: the saved run is damaged", run);
}

#define WHOLE_LABEL "_bundle"

static const char *fit_for_a_file_name(Arena *arena, const char *name)
{
    enum { LONGEST = 64 };
    char *label = str_lower(arena, str_slice(str_from(name), 0, LONGEST));
    for (char *c = label; *c; c++) {
        if (!is_alphanumeric(*c))
            *c = '-';
    }
    return is_alphanumeric(label[0]) ? label : string_format(arena, "package%s", label);
}

void bundle_add_members(Bundle *bundle)
{
    Arena *arena = bundle->arena;
    Map taken = {0};
    VEC_EACH (package, bundle->recipe.packages) {
        const char *label = fit_for_a_file_name(arena, package->name);
        if (!map_add_new(arena, &taken, str_from(label)))
            label = string_format(arena, "%s.%zu", label, bundle->members.count + 1);
        VEC_PUSH(
            arena, &bundle->members,
            (BundleMember){package, label, commands_name_prefix(arena, &bundle->recipe, package)});
    }
}

const char *bundle_label(const Bundle *bundle, size_t index)
{
    return index < bundle->members.count ? bundle->members.items[index].label : WHOLE_LABEL;
}

const char *bundle_title(const Bundle *bundle, size_t index)
{
    if (index >= bundle->members.count)
        return string_format(bundle->arena, "%s %s", bundle->recipe.name,
                             bundle->recipe.full_version);
    const RecipePackage *package = bundle->members.items[index].recipe;
    return string_format(bundle->arena, "%s %s", package->name, package->version);
}

const char *bundle_log(const Bundle *bundle, size_t index)
{
    return string_format(bundle->arena, "%s/logs/%s.log", bundle->work,
                         bundle_label(bundle, index));
}

const char *bundle_stage(const Bundle *bundle)
{
    return path_join(bundle->arena, bundle->work, "stage");
}

const char *bundle_site(const Bundle *bundle, const char *tree)
{
    return string_format(bundle->arena, "%s/lib/%s/site-packages", tree, bundle->python_folder);
}

const char *bundle_lock(const Bundle *bundle)
{
    return path_join(bundle->arena, bundle->work, "torchready.lock");
}

const char *setting_find(Strings settings, const char *name)
{
    VEC_EACH (setting, settings) {
        Str rest = str_from(*setting);
        if (str_take_prefix(&rest, name) && str_take_prefix(&rest, "="))
            return rest.ptr;
    }
    return NULL;
}

bool member_changes_install(const BundleMember *member)
{
    return member->recipe->postinstallcmds.count > 0 ||
           VEC_ANY(patch, member->recipe->patches, patch->time == PATCH_AFTER_PACKAGE);
}

bool member_sees_prefix(const BundleMember *member)
{
    return member->names_prefix || !member->recipe->use_pip;
}
