#include "installed/requirement_gaps.h"

#include "gpu/library_names.h"
#include "packaging/requirement.h"
#include "project/manifest/interpreter.h"
#include "sheet/cudnn.h"

typedef struct {
    InstalledPackage *member;
    const char *extra; /* NULL for its plain requirements. */
} RequirementList;

typedef struct {
    Survey *survey;
    MarkerEnvironment markers;
    Map members; /* By name. */
    Map extras_seen;
    Map gaps_seen;
    Map edges_seen;
    VEC(RequirementList) tasks;
} RequirementWalk;

/* conda meets a requirement in its own way, so only what pip put over that can break it. */
static bool is_conflict(const InstalledPackage *member, const InstalledPackage *found,
                        const Requirement *requirement)
{
    if (!found)
        return !member->distribution->conda_name;
    if (member->distribution->conda_name && found->distribution->conda_name)
        return false;
    return found->package->version &&
           !specifiers_allow(requirement->specifiers, found->package->version);
}

static void note_gap(RequirementWalk *resolver, const InstalledPackage *member,
                     const InstalledPackage *found, const Requirement *requirement, Str text)
{
    Survey *survey = resolver->survey;
    if (survey->environment->is_absent ||
        !(survey_judges(survey, member) || (found && survey_judges(survey, found))))
        return;
    const char *key =
        string_format(survey->arena, "%td %s", member - survey->members.items, requirement->name);
    if (!map_add_new(survey->arena, &resolver->gaps_seen, str_from(key)))
        return;
    const Source *source = member->distribution->place.source;
    uint32_t start = (uint32_t)(text.ptr - source->text.ptr);
    RequirementGap gap = {
        .package = member->package,
        .name = requirement->name,
        .specifiers = specifiers_format(survey->arena, requirement->specifiers),
        .place = {source, {start, start + (uint32_t)text.len}},
        .found = found ? found->package : NULL,
    };
    VEC_PUSH(survey->arena, &survey->installed->requirement_gaps, gap);
}

static void follow(RequirementWalk *resolver, InstalledPackage *member,
                   const Requirement *requirement, Str text)
{
    Arena *arena = resolver->survey->arena;
    InstalledPackage *found = map_get(&resolver->members, str_from(requirement->name));
    if (is_conflict(member, found, requirement))
        note_gap(resolver, member, found, requirement, text);
    if (!found)
        return;
    if (requirement->specifiers.count)
        VEC_PUSH(arena, &resolver->survey->installed->limits,
                 (InstalledLimit){member->package, requirement->name, requirement->specifiers});
    const char *edge = string_format(arena, "%s %s", member->package->name, requirement->name);
    if (found != member && map_add_new(arena, &resolver->edges_seen, str_from(edge))) {
        VEC_PUSH(arena, &member->package->dependencies, found->package);
        VEC_PUSH(arena, &found->dependents, member);
    }
    VEC_EACH (extra, requirement->extras) {
        const char *key = string_format(arena, "%s[%s]", requirement->name, *extra);
        if (map_add_new(arena, &resolver->extras_seen, str_from(key)))
            VEC_PUSH(arena, &resolver->tasks, (RequirementList){found, *extra});
    }
}

static void resolve(RequirementWalk *resolver, RequirementList task)
{
    Arena *arena = resolver->survey->arena;
    resolver->markers.extras = (Strings){&task.extra, task.extra != NULL};
    Str metadata = task.member->distribution->metadata;
    for (Str text; metadata_next(&metadata, "Requires-Dist", &text);) {
        sheet_note_cudnn(arena, &task.member->package->sheet, text);
        /* Most lines are for extras that nothing asks for. */
        bool for_extra = str_contains(text, "extra ==") || str_contains(text, "extra==");
        Requirement requirement;
        if (for_extra == (task.extra != NULL) &&
            requirement_parse(arena, text, &requirement, NULL) &&
            marker_holds(requirement.marker, &resolver->markers))
            follow(resolver, task.member, &requirement, text);
    }
}

/* The environment was made for its interpreter's platform, whichever machine is asked about. */
static MarkerEnvironment markers_of(const Survey *survey)
{
    const PythonInstall *python = &survey->environment->python;
    const Binary *binary = python->executable
                               ? file_tree_binary(survey->environment->files, python->executable)
                               : NULL;
    Machine machine = *survey->machine;
    machine.os = survey_os(survey);
    machine.cpu = binary && binary->cpu != CPU_UNKNOWN ? binary->cpu : machine.cpu;
    Dotted version = python_newest_patch(survey->stack->python);
    return interpreter_on(survey->arena, &machine, version, python->free_threaded)->markers;
}

void survey_requirements(Survey *survey)
{
    RequirementWalk resolver = {survey, markers_of(survey)};
    VEC_EACH (member, survey->members) {
        if (member->distribution->entry || member == survey->torch)
            map_put(survey->arena, &resolver.members, str_from(member->package->name), member);
        VEC_PUSH(survey->arena, &resolver.tasks, (RequirementList){member});
    }
    for (size_t i = 0; i < resolver.tasks.count; i++)
        resolve(&resolver, resolver.tasks.items[i]);
    /* Without a Python, markers cannot be trusted to say what is required. */
    if (!dotted_known(survey->stack->python))
        survey->installed->requirement_gaps.count = 0;
    VEC_EACH (gap, survey->installed->requirement_gaps) {
        for (size_t i = 0; !gap->found && i < library_name_count; i++) {
            if (library_comes_in(&library_names[i], gap->name))
                strings_add_new(survey->arena, &survey->absent_cuda, gap->name);
        }
    }
}
