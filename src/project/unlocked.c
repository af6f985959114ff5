#include "project/unlocked.h"

#include "os/path.h"
#include "project/predict/predict.h"

const Unlocked *project_unlocked(const Project *project)
{
    return project->format->stack == unlocked_stack ? project->contents : NULL;
}

const char *requirements_as_written(Arena *arena, const Project *project, const LocalProject *owner,
                                    const char *name, const char *requirements)
{
    (void)project, (void)owner, (void)name;
    Str text = str_from(requirements);
    if (str_take_prefix(&text, "'"))
        str_take_suffix(&text, "'");
    else if (str_take_prefix(&text, "\""))
        str_take_suffix(&text, "\"");
    return str_copy(arena, text);
}

static bool is_selected(const Manifest *manifest, const Selection *selection, const char *list,
                        bool is_group)
{
    if (is_group)
        return selection_has_group(selection, list,
                                   manifest->all_groups_are_default ||
                                       strings_contain(manifest->default_groups, list));
    return !selection->only_groups.count && (!list || selection_has_extra(selection, list));
}

static void expand_selection(Expansion *expansion, const LocalFolder *folder,
                             const Selection *selection)
{
    const Manifest *manifest = folder->manifest;
    if (is_selected(manifest, selection, NULL, false))
        expand_list(expansion, folder, NULL, false);
    VEC_EACH (extra, manifest->extras) {
        if (is_selected(manifest, selection, *extra, false))
            expand_list(expansion, folder, *extra, false);
    }
    VEC_EACH (group, manifest->groups) {
        if (is_selected(manifest, selection, *group, true))
            expand_list(expansion, folder, *group, true);
    }
}

static bool is_item(Arena *arena, const Manifest *manifest, const ConflictItem *item,
                    const char *list, bool is_group)
{
    return string_equal(item->item, conflict_item_name(arena, manifest->name ? manifest->name : "",
                                                       list, is_group));
}

/* A lock resolves all extras and groups together, unless they are declared to conflict. */
static void add_preferences(Expansion *expansion, const Manifest *manifest)
{
    for (const Declared *declared = declarations_of(&manifest->declared, "torch"); declared;
         declared = declared->next_of_name) {
        bool is_apart = !declared->list;
        VEC_EACH (set, manifest->conflicts) {
            VEC_EACH (item, set->items)
                is_apart = is_apart || is_item(expansion->arena, manifest, item, declared->list,
                                               declared->section == SECTION_GROUP);
        }
        if (!is_apart && !declared->requirement.url)
            VEC_PUSH(expansion->arena, &expansion->demand->wants,
                     (Want){declared->requirement, WANT_PREFERENCE, declared->place});
    }
}

static bool refuse_conflicts(Arena *arena, const Manifest *manifest, const Selection *selection,
                             Error *error)
{
    Map selected = {0};
    for (int is_group = 0; is_group < 2 && manifest->conflicts.count; is_group++) {
        Strings lists = is_group ? manifest->groups : manifest->extras;
        VEC_EACH (list, lists) {
            if (is_selected(manifest, selection, *list, is_group))
                map_add_new(arena, &selected,
                            str_from(conflict_item_name(arena, manifest->name ? manifest->name : "",
                                                        *list, is_group)));
        }
    }
    VEC_EACH (set, manifest->conflicts) {
        const ConflictItem *first = NULL;
        VEC_EACH (item, set->items) {
            if (!map_get(&selected, str_from(item->item)))
                continue;
            if (first)
                return error_at(error, set->place,
                                "%s and %s are declared to conflict, so uv will not install both",
                                first->title, item->title);
            first = item;
        }
    }
    return true;
}

static void expand_project(Expansion *expansion, const Unlocked *unlocked,
                           const Selection *selection)
{
    const LocalFolder *root = unlocked->root;
    const LocalFolder *settings = unlocked->folders.workspace ? unlocked->folders.workspace : root;
    VEC_EACH (extra, root->manifest->extras) {
        if (is_selected(root->manifest, selection, *extra, false))
            VEC_PUSH(expansion->arena, &expansion->markers.extras, *extra);
    }
    /* A workspace whose root is no package installs all of its members. */
    bool is_all = selection->all_packages || (!selection->packages.count && !root->manifest->name);
    if (is_all || !selection->packages.count)
        expand_selection(expansion, root, selection);
    VEC_EACH (folder, unlocked->folders.all) {
        const char *name = (*folder)->manifest->name;
        if (name && map_get(&unlocked->folders.members, str_from(name)) == *folder &&
            (is_all || strings_contain(selection->packages, name)))
            expand_selection(expansion, *folder, selection);
    }
    expand_settings(expansion, settings);
    if (expansion->demand->is_universal)
        add_preferences(expansion, root->manifest);
    /* uv then looks for releases that have a wheel here. */
    Conditions required = settings->manifest->required_platforms;
    if (required.count && conditions_allow(required, &expansion->markers))
        expansion->demand->is_universal = false;
}

bool unlocked_stack(Arena *arena, const Project *project, const Machine *machine,
                    const Selection *selection, Stack *stack, Error *error)
{
    const Unlocked *unlocked = project->contents;
    const Interpreter *interpreter =
        interpreter_on(arena, machine, stack->python, stack->free_threaded);
    Demand demand = unlocked->demand;
    Expansion expansion = {arena, &unlocked->folders, interpreter->markers, stack->python, &demand};
    demand.wants = (Wants){0};
    VEC_EACH (want, unlocked->demand.wants)
        expand_want(&expansion, *want,
                    want->requirement.url ? path_parent(arena, want->place.source->path) : NULL);
    if (unlocked->root) {
        if (!refuse_conflicts(arena, unlocked->root->manifest, selection, error))
            return false;
        expand_project(&expansion, unlocked, selection);
    }
    if (demand.installer == INSTALLER_POETRY || demand.installer == INSTALLER_PDM)
        demand.oldest_python = project->lock->requires_python.count
                                   ? project->pythons.items[project->pythons.count - 1].version
                                   : (Dotted){0};
    predict_stack(arena, project->catalog, &demand, machine, interpreter, stack);
    return true;
}
