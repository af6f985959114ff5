/* From stacks that were judged to what their owner asked for. */
#include "advice/stack_search.h"
#include "catalog/package_traits.h"
#include "installed/installed.h"
#include "project/commands/route.h"
#include "project/unlocked.h"
#include "rules/known_breaks.h"
#include "rules/rules.h"

typedef VEC(const Requirement *) Asked;

static void add_wants(Arena *arena, Wants wants, const char *name, Asked *asked)
{
    VEC_EACH (want, wants) {
        if (string_equal(want->requirement.name, name))
            VEC_PUSH(arena, asked, &want->requirement);
    }
}

static Asked asked_for(Arena *arena, const Project *project, const char *name)
{
    Asked asked = {0};
    const Route *route = project_route(project);
    if (!project)
        return asked;
    if (project_unlocked(project))
        add_wants(arena, project_unlocked(project)->demand.wants, name, &asked);
    for (size_t i = 0; route && i < route->steps.count; i++)
        add_wants(arena, route->steps.items[i].demand.wants, name, &asked);
    bool has_manifest =
        project->format->is_lock || (project_unlocked(project) && project_unlocked(project)->root);
    for (size_t i = 0; has_manifest && i < project->locals.count; i++) {
        const Manifest *manifest = project->locals.items[i].manifest;
        for (const Declared *declared = manifest ? declarations_of(&manifest->declared, name)
                                                 : NULL;
             declared; declared = declared->next_of_name) {
            if (declared->section != SECTION_BUILD)
                VEC_PUSH(arena, &asked, &declared->requirement);
        }
    }
    return asked;
}

/* A pin is what a repair changes, and so is the floor that `uv add` writes at the locked release.
 */
static bool is_users_bound(const Specifier *clause, const Package *package)
{
    Version present = package->version ? version_public(package->version) : (Version){0};
    bool is_at_present = version_compare(&clause->version, &present) == 0;
    return clause->comparison != OPERATOR_EQUAL && clause->comparison != OPERATOR_IDENTICAL &&
           !(is_at_present && package->locked &&
             (clause->comparison == OPERATOR_GREATER_EQUAL ||
              clause->comparison == OPERATOR_COMPATIBLE));
}

static bool is_brought_in(Catalog *catalog, const Stack *stack, const Package *package)
{
    const CompanionPackage *companion = companion_package_find(package->name);
    if (companion && companion->comes_with_torch && stack_torch(stack))
        return true;
    if (package->prediction)
        return package->prediction->needed_by &&
               catalog_has(catalog, package->prediction->needed_by);
    if (package->locked)
        return package->parent && package->parent->origin != ORIGIN_FOLDER &&
               catalog_has(catalog, package->parent->name);
    return VEC_ANY(other, stack->packages,
                   package_depends_on(*other, package->name) &&
                       catalog_has(catalog, (*other)->name));
}

static void add_limit(Arena *arena, const char *name, Specifiers specifiers, StackQuery *query)
{
    VEC_PUSH(arena, &query->limits, (Want){{name, .specifiers = specifiers}, WANT_CONSTRAINT});
}

/* `release` may be NULL. */
static void limit_to(Arena *arena, const char *name, const char *comparison, const char *release,
                     StackQuery *query)
{
    Specifiers specifiers;
    if (release &&
        specifiers_parse(arena, str_from(string_format(arena, "%s%s", comparison, release)),
                         &specifiers, NULL))
        add_limit(arena, name, specifiers, query);
}

static void hold_torch(Arena *arena, Dotted series, StackQuery *query)
{
    if (series.count > 1)
        limit_to(arena, "torch",
                 "==", string_format(arena, "%u.%u.*", series.part[0], series.part[1]), query);
}

/* The search cannot see a package outside the catalog, so its known breaks become limits. */
static void avoid_known_breaks(Arena *arena, const Case *judged, const Package *package,
                               StackQuery *query)
{
    for (const KnownBreak *row = NULL; (row = known_break_next(row, package->name));) {
        Requirement fix;
        if (!row->fix_is_in_catalog || row->effect == BREAK_SOMETIMES ||
            !known_break_is_about(arena, row, package, judged->stack, judged->machine) ||
            !requirement_parse(arena, str_from(row->fix), &fix, NULL))
            continue;
        add_limit(arena, fix.name, fix.specifiers, query);
        const Specifier *bound = fix.specifiers.items;
        const Companion *first = bound->comparison == OPERATOR_LESS && package_has_flavors(fix.name)
                                     ? companion_next(arena, NULL, fix.name, &bound->version)
                                     : NULL;
        if (first)
            limit_to(arena, "torch", "<", dotted_format(arena, companion_torch_series(first)),
                     query);
    }
}

/* A later release has the library for a later CUDA, and is a smaller change than another torch. */
static void prefer_upgrades(Arena *arena, const Case *judged, StackQuery *query)
{
    VEC_EACH (finding, judged->findings) {
        const Package *package = (*finding)->subject;
        if ((*finding)->rule != &rule_no_library_for_cuda)
            continue;
        ListedReleases releases = catalog_releases(query->catalog, package->name);
        if (VEC_ANY(release, releases, version_compare(&release->version, package->version) > 0))
            limit_to(arena, package->name, ">", version_format(arena, package->version), query);
    }
}

/* A compiled extension that the catalog lacks cannot be moved, so torch stays with it. */
static void add_outside_limits(Arena *arena, const Case *judged, StackQuery *query)
{
    const Stack *stack = judged->stack;
    VEC_EACH (item, stack->packages) {
        const Package *package = *item;
        if (catalog_has(query->catalog, package->name))
            continue;
        avoid_known_breaks(arena, judged, package, query);
        if (!stack_torch(stack))
            continue;
        bool is_broken =
            VEC_ANY(finding, judged->findings, strings_contain((*finding)->breaks, package->name));
        if (dotted_known(package->sheet.torch[0]) && !package->sheet.takes_newer_torch &&
            !is_broken)
            hold_torch(arena,
                       package->sheet.torch[dotted_known(package->sheet.torch[1]) &&
                                            package->sheet.torch[0].part[0] > 2],
                       query);
        else if (package->artifact == ARTIFACT_INSTALLED && !is_broken &&
                 package_has_trait(package->name, TRAIT_TORCH_EXTENSION))
            hold_torch(arena, package_release(stack_torch(stack)), query);
    }
    for (size_t i = 0; stack->installed && i < stack->installed->limits.count; i++) {
        const InstalledLimit *limit = &stack->installed->limits.items[i];
        if (!catalog_has(query->catalog, limit->by->name) &&
            (catalog_has(query->catalog, limit->name) || string_equal(limit->name, "numpy")))
            add_limit(arena, limit->name, limit->specifiers, query);
    }
}

static bool has_same_releases(const StackQuery *query, const Stack *stack)
{
    VEC_EACH (wish, query->wishes) {
        const Package *own = stack_find(stack, wish->name);
        if (own && dotted_compare(package_release(own), package_release(wish->present)) != 0)
            return false;
    }
    return true;
}

bool query_of_cases(Arena *arena, Catalog *catalog, const Project *project, Cases cases,
                    StackQuery *query)
{
    const Stack *stack = cases.items[0].stack;
    *query = (StackQuery){catalog};
    VEC_EACH (item, stack->packages) {
        const Package *package = *item;
        if (!catalog_has(catalog, package->name))
            continue;
        /* A release from PyPI would not be the build that these are. */
        if (package->conda_name || package->origin == ORIGIN_GIT ||
            package->origin == ORIGIN_FOLDER ||
            (package->is_own_build && string_equal(package->name, "torch"))) {
            if (package_has_flavors(package->name))
                return false;
            continue;
        }
        Asked asked = asked_for(arena, project, package->name);
        Wish wish = {package->name, .present = package};
        VEC_EACH (requirement, asked) {
            strings_add_all_new(arena, &wish.extras, (*requirement)->extras);
            VEC_EACH (clause, (*requirement)->specifiers) {
                if (is_users_bound(clause, package) &&
                    !VEC_ANY(other, wish.bounds,
                             other->comparison == clause->comparison &&
                                 str_equal(other->text, clause->text)) &&
                    (!package->version || specifier_allows(clause, package->version)))
                    VEC_PUSH(arena, &wish.bounds, *clause);
            }
        }
        if (asked.count || !is_brought_in(catalog, stack, package))
            VEC_PUSH(arena, &query->wishes, wish);
    }
    add_outside_limits(arena, cases.items, query);
    prefer_upgrades(arena, cases.items, query);
    Map kinds = {0};
    VEC_EACH (judged, cases) {
        const Stack *own = judged->stack;
        PickTarget target = stack_torch(own)
                                ? case_target(judged)
                                : (PickTarget){judged->machine, own->python, own->free_threaded};
        /* Another package may be the one that cannot use this flavor. */
        target.is_content &= !machine_has_gpu(judged->machine);
        if (!has_same_releases(query, own) ||
            !map_add_new(arena, &kinds, str_from(target_kind(arena, &target))))
            continue;
        VEC_PUSH(arena, &query->targets, target);
        VEC_PUSH(arena, &query->stacks, own);
    }
    return query->wishes.count;
}

const char *stack_search_failure(Arena *arena, const StackQuery *query, const char *blocker)
{
    const Wish *wish = VEC_FIND(each, query->wishes, string_equal(each->name, blocker));
    const Machine *machine = query->targets.items[0].machine;
    const char *bounds = wish ? specifiers_format(arena, wish->bounds) : "";
    const char *remedy =
        *bounds ? "loosen that bound"
        : VEC_ANY(target, query->targets, target->machine->os != OS_LINUX)
            ? "only its wheels for Linux are known, so keep it to Linux with a marker"
        : query->targets.count > 1
            ? "give each kind of machine an extra or an environment of its own"
        : dotted_known(machine->driver)
            ? "upgrade the driver"
            : string_format(
                  arena,
                  "build it from source, with `pip install --no-binary %s --no-build-isolation %s`",
                  blocker, blocker);
    return string_format(
        arena, "no known release of %s%s works on %s beside the rest of the stack; %s", blocker,
        bounds, query->targets.count > 1 ? "all the targets" : machine->name, remedy);
}
