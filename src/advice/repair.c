#include "advice/repair.h"

#include "advice/instructions.h"
#include "advice/other_torch.h"
#include "catalog/package_traits.h"
#include "formats/shell_words.h"
#include "packaging/name.h"
#include "project/format.h"
#include "project/project.h"
#include "rules/rules.h"

static bool has_steps(const Finding *finding)
{
    return finding->installs.count || finding->removes.count || finding->reinstalls.count;
}

static bool is_repairable(const Finding *finding)
{
    return finding->harm < HARM_NONE && (has_steps(finding) || finding_calls_for_change(finding));
}

static bool is_broken(const Case *judged)
{
    return VEC_ANY(finding, judged->findings, finding_calls_for_change(*finding));
}

/* The four platforms that stand in for targets are not worth a change to what works elsewhere. */
static bool is_in_need(Arena *arena, const Project *project, const Case *judged,
                       bool all_are_broken)
{
    if (!(judged->was_asked_for || all_are_broken) || judged->stack->exclusion ||
        !VEC_ANY(finding, judged->findings, is_repairable(*finding)))
        return false;
    return !VEC_ANY(finding, judged->findings,
                    (*finding)->remedy == REMEDY_DECLARE_SOURCE && finding_is_firm(*finding)) &&
           !(project && stack_torch(judged->stack) && case_wants_other_torch(judged) &&
             help_from_alternative(arena, project, judged));
}

static const char *change_title(Arena *arena, const char *title, const ChosenRelease *release,
                                const Package *before)
{
    Version old = before && before->version ? version_public(before->version) : *release->version;
    return version_compare(release->version, &old) < 0
               ? string_format(arena, "%s (down from %s)", title, version_format(arena, &old))
               : title;
}

static void describe_releases(Arena *arena, const Case *judged, Repair *repair, Strings *used)
{
    const BuildPick *pick = plan_pick(repair->plan.builds, judged->machine);
    VEC_EACH (release, repair->plan.releases) {
        const Package *before = stack_find(judged->stack, release->wished);
        const char *version = version_format(arena, release->version);
        bool is_family = pick && package_has_flavors(release->name);
        bool keeps_flavor =
            !is_family || !before || before->sheet.flavor.backend == BACKEND_UNKNOWN ||
            flavor_matches(before->sheet.flavor, pick->build->flavor) ||
            (before != stack_torch(judged->stack) &&
             !VEC_ANY(finding, judged->findings, string_equal((*finding)->package, before->name)) &&
             flavor_matches(stack_torch(judged->stack)->sheet.flavor, pick->build->flavor));
        if ((release_is_present(release, before) && !release->is_respelled && keeps_flavor &&
             before->artifact != ARTIFACT_NONE) ||
            (!before && release->is_forced))
            continue;
        version = is_family ? pick_tagged_version(arena, pick, release->name, version) : version;
        VEC_PUSH(arena, &repair->packages, (RepairedPackage){release->name, version});
        repair->changes_torch |= is_family;
        repair->changes_others |= !is_family && !release->is_forced;
        if (!string_equal(release->name, release->wished))
            strings_add_new(arena, &repair->removes, release->wished);
        const char *name =
            request_format(arena, &(PackageRequest){release->name, release->extras}, "");
        if (!release->is_forced)
            VEC_PUSH(
                arena, used,
                change_title(arena, string_format(arena, "%s %s", name, version), release, before));
    }
}

static void find_leftovers(Arena *arena, Catalog *catalog, const Case *judged, Repair *repair)
{
    VEC_EACH (finding, judged->findings) {
        const char *name = (*finding)->package;
        if (repair->plan.names.count && finding_calls_for_change(*finding) &&
            catalog_has(catalog, name) && !strings_contain(repair->plan.names, name))
            strings_add_new(arena, &repair->leftovers, name);
    }
}

static bool is_changed(const Repair *repair, const char *name)
{
    return VEC_ANY(package, repair->packages, string_equal(package->name, name));
}

/* NVIDIA's wheels for another CUDA than torch's, once the last package that used them is replaced.
 */
static void find_unused_libraries(Arena *arena, const Stack *stack, Repair *repair)
{
    const Package *torch = stack_torch(stack);
    if (!stack->installed || !torch || torch->sheet.flavor.backend != BACKEND_CUDA ||
        is_changed(repair, "torch"))
        return;
    Flavor own = {BACKEND_CUDA, dotted_truncate(torch->sheet.flavor.version, 1)};
    Packages others = VEC_FILTER(arena, item, stack->packages,
                                 (*item)->sheet.flavor.backend == BACKEND_CUDA &&
                                     dotted_known((*item)->sheet.flavor.version) &&
                                     !flavor_matches((*item)->sheet.flavor, own));
    if (!VEC_ANY(item, others, is_changed(repair, (*item)->name)) ||
        !VEC_ALL(item, others, is_cuda_library((*item)->name) || is_changed(repair, (*item)->name)))
        return;
    Strings unused = {0};
    VEC_EACH (library, others) {
        const char *name = (*library)->name;
        if (VEC_ANY(user, stack->packages,
                    !is_cuda_library((*user)->name) && !is_changed(repair, (*user)->name) &&
                        package_depends_on(*user, name)))
            return;
        if (is_cuda_library(name) && !(*library)->conda_name)
            VEC_PUSH(arena, &unused, name);
    }
    strings_add_all_new(arena, &repair->leftovers, unused);
}

static const char *name_in(Arena *arena, const char *requirement)
{
    Str text = str_from(requirement);
    return name_normalize(arena, name_take(&text));
}

/* A new torch brings its own libraries, and a package that is replaced its own files. */
static void add_steps(Arena *arena, const Finding *finding, Repair *repair)
{
    bool has_new_torch = is_changed(repair, "torch");
    VEC_EACH (requirement, finding->installs) {
        if (!is_changed(repair, finding->package) &&
            !is_changed(repair, name_in(arena, *requirement)) &&
            !(has_new_torch && is_cuda_library(name_in(arena, *requirement))))
            strings_add_new(arena, &repair->requests.others, *requirement);
    }
    /* The first finding about two packages has said which of them stays. */
    if (finding->removes.count &&
        VEC_ANY(kept, finding->reinstalls, strings_contain(repair->removes, (*kept)->name)))
        return;
    VEC_EACH (package, finding->removes)
        strings_add_new(arena, &repair->removes, (*package)->name);
    VEC_EACH (item, finding->reinstalls) {
        const Package *package = *item;
        if (is_changed(repair, package->name) || (has_new_torch && is_cuda_library(package->name)))
            strings_add_new(arena, &repair->removes, package->name);
        else
            strings_add_new(arena, &repair->reinstalls,
                            string_format(arena, "%s==%s", package->name,
                                          version_format(arena, package->version)));
    }
}

static bool is_declared(const Package *package)
{
    return package->locked ? package->parent && package->parent->origin == ORIGIN_FOLDER
                           : package->prediction && !package->prediction->needed_by;
}

/* The search plans for a new install, so it can ask for a package that is there and stays. A
 * project must declare it, whatever else brings it in now. */
static bool is_already_met(const Project *project, const Stack *stack, const Repair *repair,
                           const char *requirement)
{
    const Package *package = stack_find(stack, requirement);
    return package && (!project || project->format->lists_installed || is_declared(package)) &&
           !strings_contain(repair->removes, requirement) &&
           !strings_contain(repair->leftovers, requirement);
}

static void add_clause(Arena *arena, const char *verb, Strings objects, Strings *clauses)
{
    if (objects.count)
        VEC_PUSH(arena, clauses,
                 string_format(arena, "%s %s", verb, strings_prose(arena, objects, "and")));
}

/* NULL if it would change nothing. */
static const Repair *make_repair(Arena *arena, const Project *project, const Case *judged,
                                 Repair repair)
{
    Strings used = {0};
    Strings clauses = {0};
    Strings added = {0};
    Strings others = repair.requests.others;
    repair.requests.others = (Strings){0};
    strings_add_all(arena, &repair.requests.others, others);
    describe_releases(arena, judged, &repair, &used);
    find_unused_libraries(arena, judged->stack, &repair);
    VEC_EACH (finding, judged->findings) {
        if (is_repairable(*finding))
            add_steps(arena, *finding, &repair);
    }
    repair.requests.others =
        VEC_FILTER(arena, requirement, repair.requests.others,
                   !is_already_met(project, judged->stack, &repair, *requirement));
    VEC_EACH (requirement, repair.requests.others) {
        if (is_changed(&repair, name_in(arena, *requirement)))
            continue;
        VEC_PUSH(arena, &added, *requirement);
        VEC_PUSH(arena, &repair.packages, (RepairedPackage){name_in(arena, *requirement), ""});
        repair.changes_others = true;
    }
    Strings gone = VEC_FILTER(arena, name, repair.removes,
                              !is_changed(&repair, *name) && !is_cuda_library(*name));
    VEC_EACH (name, repair.removes) {
        if (!is_changed(&repair, *name))
            VEC_PUSH(arena, &repair.packages, (RepairedPackage){*name, NULL});
    }
    add_clause(arena, "remove", used.count ? gone : repair.removes, &clauses);
    add_clause(arena, "use", used, &clauses);
    add_clause(arena, "add", added, &clauses);
    repair.additions = added;
    add_clause(arena, "reinstall", repair.reinstalls, &clauses);
    if (!clauses.count)
        return NULL;
    Repair *made = ARENA_NEW(arena, Repair);
    *made = repair;
    made->summary = strings_join(arena, clauses, ", and ");
    repair_add_commands(arena, project, judged, made);
    return made;
}

static const char *help_of(Arena *arena, const Repair *repair)
{
    Strings lines = {0};
    VEC_EACH (command, repair->commands)
        VEC_PUSH(arena, &lines, shell_words(arena, *command));
    const char *commands = strings_join(arena, lines, " && ");
    return repair->edits
               ? string_format(arena, "%s. Put this in %s, then run `%s`:\n%s", repair->summary,
                               repair->edits, commands, repair->edit_text)
               : string_format(arena, "%s. Run `%s`", repair->summary, commands);
}

static void give_repair(Arena *arena, Case *judged, const Repair *repair)
{
    judged->repair = repair;
    /* Help about torch's build alone is advise_other_torch()'s, from the same plan. */
    bool is_whole =
        repair->changes_others || (is_changed(repair, "torch") && !case_wants_other_torch(judged));
    const char *help = is_whole && repair->plan.releases.count ? help_of(arena, repair) : NULL;
    VEC_EACH (item, judged->findings) {
        Finding *finding = *item;
        finding->is_repaired = is_repairable(finding);
        if (finding->is_repaired && help && !has_steps(finding))
            finding->help = finding->other_help
                                ? string_format(arena, "%s, or %s", finding->other_help, help)
                                : help;
    }
}

/* False if there is no repair. `cases` has those in need first. */
static bool search(Arena *arena, Catalog *catalog, const Project *project, Cases cases,
                   size_t needy, Repair *repair, const char **failure)
{
    StackQuery query;
    bool is_wanted = false;
    for (size_t i = 0; i < needy; i++)
        is_wanted |= VEC_ANY(finding, cases.items[i].findings,
                             is_repairable(*finding) && (project || !has_steps(*finding)));
    if (!is_wanted)
        return true;
    if (!query_of_cases(arena, catalog, project, cases, &query))
        return false;
    query.first_builds =
        plan_for_all(arena, torch_plan_of(arena, cases, query.targets), query.targets);
    if (!stack_search(arena, &query, &repair->plan)) {
        const char *blocker = repair->plan.blocker;
        /* The findings' own help says what to do about torch, and about other systems. */
        if (blocker && !package_has_flavors(blocker) && cases.items[0].machine->os == OS_LINUX)
            *failure = stack_search_failure(arena, &query, blocker);
        return false;
    }
    repair->overrules = repair->plan.builds.items != query.first_builds.items;
    repair->requests = plan_requests(arena, &repair->plan, query.targets, cases.items[0].stack);
    return true;
}

/* A fault of a package that the search does not know would still be there. */
static bool is_covered(Catalog *catalog, const Repair *repair, const Case *judged)
{
    return VEC_ALL(finding, judged->findings,
                   !finding_calls_for_change(*finding) || !finding_is_firm(*finding) ||
                       has_steps(*finding) ||
                       (repair->plan.releases.count && (catalog_has(catalog, (*finding)->package) ||
                                                        is_cuda_library((*finding)->package))) ||
                       ((*finding)->rule == &rule_known_break && (*finding)->against &&
                        is_changed(repair, (*finding)->against->name)) ||
                       (is_changed(repair, "torch") && (*finding)->remedy == REMEDY_MATCH_TORCH));
}

void advise(Arena *arena, Catalog *catalog, const Project *project, Cases cases)
{
    Cases kinds = {0}; /* The first of each kind of machine: those in need, then those that work. */
    Map positions = {0};
    Cases content = {0};
    bool all_are_broken = VEC_ALL(judged, cases, is_broken(judged) || judged->stack->exclusion);
    const char **keys = (const char **)arena_alloc(arena, cases.count, sizeof(char *));
    VEC_EACH (judged, cases) {
        const char *key = keys[judged - cases.items] = machine_kind(arena, judged->machine, true);
        if (!map_add_new(arena, &positions, str_from(key)))
            continue;
        if (is_in_need(arena, project, judged,
                       all_are_broken && judged->machine->os == OS_LINUX &&
                           judged->machine->cpu == CPU_X86_64))
            VEC_PUSH(arena, &kinds, *judged);
        else if (!is_broken(judged) && !judged->stack->exclusion)
            VEC_PUSH(arena, &content, *judged);
    }
    size_t needy = kinds.count;
    VEC_ADD_ALL(arena, &kinds, content);
    Repair shared = {0};
    const char *failure = NULL;
    bool is_found = needy && search(arena, catalog, project, kinds, needy, &shared, &failure);
    Map repairs = {0};
    for (size_t i = 0; is_found && i < needy; i++) {
        Repair own = shared;
        find_leftovers(arena, catalog, &kinds.items[i], &own);
        const Repair *repair = make_repair(arena, project, &kinds.items[i], own);
        if (repair && is_covered(catalog, repair, &kinds.items[i]))
            map_put(arena, &repairs, str_from(machine_kind(arena, kinds.items[i].machine, true)),
                    repair);
    }
    VEC_EACH (judged, cases)
        judged->settled =
            repairs.count && shared.overrules ? shared.plan.builds : (PlatformPicks){0};
    advise_other_torch(arena, project, cases);
    VEC_EACH (judged, cases) {
        const Repair *repair = map_get(&repairs, str_from(keys[judged - cases.items]));
        if (repair && VEC_ANY(finding, judged->findings, is_repairable(*finding)))
            give_repair(arena, judged, repair);
        judged->no_repair = judged->was_asked_for && is_broken(judged) ? failure : NULL;
    }
}
