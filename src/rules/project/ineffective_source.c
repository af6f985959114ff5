#include "base/url.h"
#include "project/add_command.h"
#include "project/predict/predict.h"
#include "project/unlocked.h"
#include "rules/rules.h"

static bool lists_have_edge_to(EdgeLists lists, const char *name)
{
    return VEC_ANY(list, lists, edge_list_leads_to(*list, name));
}

static bool is_in_lock_record(const LockedPackage *locked, const char *name, bool in_extras_only)
{
    if (!locked->declared)
        return (!in_extras_only && edge_list_leads_to(&locked->dependencies, name)) ||
               lists_have_edge_to(locked->extras, name) || lists_have_edge_to(locked->groups, name);
    const Declared *declared = declarations_of(locked->declared, name);
    while (declared && in_extras_only && !marker_uses(declared->requirement.marker, MARKER_EXTRA))
        declared = declared->next_of_name;
    return declared != NULL;
}

/* The lock speaks for a manifest that is missing, and for what is dynamic in one. */
static bool declares(const LocalProject *local, const char *name)
{
    const Manifest *manifest = local->manifest;
    for (const Declared *declared = manifest ? declarations_of(&manifest->declared, name) : NULL;
         declared; declared = declared->next_of_name) {
        if (declared->section != SECTION_BUILD)
            return true;
    }
    bool all_unknown = !manifest || manifest->has_dynamic_dependencies;
    return local->locked && (all_unknown || manifest->has_dynamic_extras) &&
           is_in_lock_record(local->locked, name, !all_unknown);
}

/* A source also serves what is needed to build, though it then does nothing for what is run. */
static bool is_needed_to_build(const Project *project, const char *name)
{
    return VEC_ANY(local, project->locals,
                   local->manifest &&
                       (declarations_of(&local->manifest->declared, name) ||
                        map_get(&local->manifest->build_dependency_names, str_from(name))) &&
                       !declares(local, name));
}

/* The root's sources serve every member, and a member's serve that member. */
static bool is_declared(const Project *project, const LocalProject *owner, const char *name)
{
    VEC_EACH (local, project->locals) {
        bool served = local == owner || (owner == project->locals.items && local->is_member);
        if (served && declares(local, name))
            return true;
    }
    return false;
}

static bool entry_leads_to(const SourceEntry *entry, const LockedPackage *locked)
{
    if (entry->pin.origin == ORIGIN_INDEX)
        return entry->pin.location &&
               url_same(str_from(entry->pin.location), str_from(locked->source));
    return pin_origin(entry->pin.origin) == pin_origin(locked->origin);
}

/* Whether the lock has the package from there for some other reason, and will keep it so. */
static bool is_harmless(const Project *project, const SourceEntry *first)
{
    VEC_EACH (local, project->locals) {
        bool was_declared =
            local->locked && is_in_lock_record(local->locked, first->package, false);
        if (was_declared && !declares(local, first->package))
            return false;
    }
    for (const SourceEntry *entry = first; entry; entry = entry->next_of_package) {
        const LockedPackage *locked = lock_find(project->lock, entry->package);
        while (locked && !entry_leads_to(entry, locked))
            locked = locked->next_of_name;
        if (!locked)
            return false;
    }
    return true;
}

static const char *dependent_names(Judgement *judgement, const char *name)
{
    enum { ENOUGH = 50 };
    const Lock *lock = judgement->project->lock;
    Strings names = {0};
    for (size_t i = 0; i < lock->package_count && names.count < ENOUGH; i++) {
        const LockedPackage *package = &lock->packages[i];
        if (package->origin != ORIGIN_FOLDER && (edge_list_leads_to(&package->dependencies, name) ||
                                                 lists_have_edge_to(package->extras, name)))
            strings_add_new(judgement->arena, &names, package->name);
    }
    return names.count ? strings_prose(judgement->arena, names, "and") : NULL;
}

static Finding *flag_source(Judgement *judgement, Place place, const char *name)
{
    Finding *finding = flag_place(judgement, place, name, "the source for %s does nothing", name);
    finding->remedy = REMEDY_DECLARE_SOURCE;
    return finding;
}

static void flag_undeclared(Judgement *judgement, const LocalProject *owner,
                            const SourceEntry *entry)
{
    Arena *arena = judgement->arena;
    const char *name = entry->package;
    const LockedPackage *locked = lock_find(judgement->project->lock, name);
    bool harmless = is_harmless(judgement->project, entry);
    if ((!locked || harmless) && is_needed_to_build(judgement->project, name))
        return;
    Finding *finding = flag_source(judgement, entry->package_place, name);
    if (!locked) {
        add_cause(judgement, finding, "nothing depends on %s", name);
        finding->help = "remove the entry, or correct its name";
        finding->harm = HARM_NONE;
        return;
    }
    add_cause(judgement, finding,
              "uv applies sources only to direct dependencies, and %s is not one", name);
    const char *dependents = dependent_names(judgement, name);
    if (dependents)
        add_cause(judgement, finding, "%s comes in through %s", name, dependents);

    Text requirement = {.arena = arena};
    text_add(&requirement, name);
    if (locked->version && entry->pin.origin == ORIGIN_INDEX) {
        Version release = version_public(locked->version);
        text_printf(&requirement, "==%s", version_format(arena, &release));
    }
    finding->help = string_format(
        arena, "make it a direct dependency: `%s`",
        project_add_command(arena, judgement->project, owner, name, text_string(&requirement)));
    if (harmless) {
        add_cause(judgement, finding, "the lock has it from that source for another reason");
        finding->harm = HARM_MINOR;
    }
}

/* With no lock, only the tables can show that the package comes in another way. */
static void flag_undeclared_unlocked(Judgement *judgement, const LocalProject *owner,
                                     const SourceEntry *entry)
{
    Arena *arena = judgement->arena;
    const char *name = entry->package;
    const char *dependent = NULL;
    VEC_EACH (local, judgement->project->locals) {
        const Manifest *manifest = local->manifest;
        if (manifest->has_dynamic_dependencies || manifest->has_dynamic_extras)
            return;
        for (size_t i = 0;
             string_equal(name, "torch") && !dependent && i < manifest->declared.all.count; i++) {
            const Declared *declared = manifest->declared.all.items[i];
            if (declared->section <= SECTION_GROUP &&
                is_known_to_need_torch(judgement->arena, judgement->project->catalog,
                                       declared->requirement.name))
                dependent = declared->requirement.name;
        }
    }
    if (!dependent && is_needed_to_build(judgement->project, name))
        return;
    Finding *finding = flag_source(judgement, entry->package_place, name);
    add_cause(judgement, finding,
              "uv applies sources only to direct dependencies, and %s is not one", name);
    finding->help = string_format(
        arena, "%smake it a direct dependency: `%s`", dependent ? "" : "if it is needed, ",
        project_add_command(arena, judgement->project, owner, name, name));
    if (dependent)
        add_cause(judgement, finding, "%s comes in through %s", name, dependent);
    const Index *index =
        entry->pin.location ? project_find_index(judgement->project, entry->pin.location) : NULL;
    if (!dependent || (index && !index->is_explicit))
        finding->harm = str_starts_with(str_from(name), "torch") ? HARM_MINOR : HARM_NONE;
}

static void check_options(Judgement *judgement, const RequirementsFile *file)
{
    VEC_EACH (line, file->lines) {
        if (!line->is_ignored || line->kind < LINE_INDEX_URL || line->kind > LINE_FIND_LINKS)
            continue;
        Finding *finding = flag_place(judgement, line->place, NULL, "this option does nothing");
        add_cause(
            judgement, finding,
            "pip skips an index that follows a requirement on its line, and uv refuses the file");
        finding->help =
            line->kind == LINE_INDEX_URL
                ? "put it on a line of its own as `--extra-index-url`: there it holds for the whole "
                  "file, and `--index-url` would take PyPI from every other package"
                : "put the option on a line of its own, where it holds for the whole file";
    }
}

/* A source can also miss its requirement: one is for Windows, say, and the other for Linux. */
static void check_overlap(Judgement *judgement, const Manifest *manifest, const SourceEntry *entry)
{
    const Declared *first = declarations_of(&manifest->declared, entry->package);
    const Marker *marker = entry->condition.marker;
    if (!first || !marker || marker_uses(marker, MARKER_EXTRA))
        return;
    const Sample *missed = NULL;
    VEC_EACH (sample, judgement->project->samples) {
        const MarkerEnvironment *environment = &sample->interpreter->markers;
        if (!sample->is_supported || !marker_holds(marker, environment))
            continue;
        for (const Declared *declared = first; declared; declared = declared->next_of_name) {
            if (source_entry_covers(entry, declared) &&
                marker_holds(declared->requirement.marker, environment))
                return;
        }
        missed = missed ? missed : sample;
    }
    if (!missed)
        return;
    Finding *finding = flag_place(judgement, entry->condition.place, entry->package,
                                  "this source for %s never applies", entry->package);
    add_cause(judgement, finding,
              "it is for machines such as %s, where %s is not a direct dependency",
              missed->machine->name, entry->package);
    finding->help = "widen the requirement's marker, or remove the source";
    finding->harm = HARM_MINOR;
}

static void flag_unusable(Judgement *judgement, const SourceEntry *entry, bool is_disabled)
{
    Finding *finding = flag_source(judgement, entry->place, entry->package);
    if (is_disabled) {
        add_cause(judgement, finding, "`no-sources` or `no-sources-package` turns it off");
        finding->harm = HARM_MINOR;
    } else {
        add_cause(judgement, finding, "no [[tool.uv.index]] is named `%s`, so uv will not lock",
                  entry->index_name);
    }
}

static void check_entry(Judgement *judgement, const LocalProject *owner, const SourceEntry *entry)
{
    const Project *project = judgement->project;
    const Manifest *manifest = owner->manifest;
    const Manifest *root = project_root_manifest(project);
    bool is_first = entry == manifest_sources(manifest, entry->package);
    bool serves_only_owner = owner != project->locals.items || project->lock->members.count < 2;
    /* Workspaces list all their members at the root, needed yet or not. */
    if (!root || (entry->is_workspace && strings_contain(project->lock->members, entry->package)))
        return;
    if (manifest_disables_sources(root, entry->package)) {
        if (is_first && entry->pin.origin == ORIGIN_INDEX)
            flag_unusable(judgement, entry, true);
    } else if (!is_declared(project, owner, entry->package)) {
        if (is_first && project_unlocked(project))
            flag_undeclared_unlocked(judgement, owner, entry);
        else if (is_first)
            flag_undeclared(judgement, owner, entry);
    } else if (entry->index_name && !entry->pin.location) {
        flag_unusable(judgement, entry, false);
    } else if (serves_only_owner && !manifest->has_dynamic_dependencies &&
               !manifest->has_dynamic_extras) {
        check_overlap(judgement, manifest, entry);
    }
}

static void check(Judgement *judgement)
{
    const Unlocked *unlocked = project_unlocked(judgement->project);
    if (unlocked && unlocked->file)
        check_options(judgement, unlocked->file);
    VEC_EACH (local, judgement->project->locals) {
        if (!local->is_member || !local->manifest)
            continue;
        VEC_EACH (entry, local->manifest->sources)
            check_entry(judgement, local, *entry);
    }
}

const Rule rule_ineffective_source = {
    .name = "ineffective-source",
    .severity = SEVERITY_ERROR,
    .summary = "An entry of [tool.uv.sources] does nothing",
    .details = "uv applies a source only to requirements that the project itself declares. If the\n"
               "package arrives through another one, uv ignores the entry without a word. The\n"
               "direct line looks redundant, and is not.\n"
               "\n"
               "It is a note if the package is not locked at all, and a warning if the lock has\n"
               "the package from that source anyway.\n"
               "\n"
               "In a requirements file, an index does nothing on the line of a requirement.",
    .bad = "dependencies = [\"mjlab\"]\n"
           "\n"
           "[tool.uv.sources]\n"
           "torch = { index = \"pytorch-cu129\" }",
    .good = "dependencies = [\"mjlab\", \"torch==2.9.1\"]\n"
            "\n"
            "[tool.uv.sources]\n"
            "torch = { index = \"pytorch-cu129\" }",
    .check_project = check,
};
