/* The releases and builds that are worth a trial. */
#include "advice/instructions.h"
#include "advice/stack_search.h"
#include "catalog/package_traits.h"
#include "rules/coverage.h"
#include "sheet/library_choice.h"

enum { MOST_BUILD_OPTIONS = 24 };

typedef struct {
    Arena *arena;
    const Wish *wish;
    Specifiers allowed;
    ChosenReleases options;
} OptionList;

static bool release_has_version(const ChosenRelease *release, const Version *version)
{
    Version public = version_public(version);
    return version_compare(release->version, &public) == 0;
}

static void add_option(OptionList *list, const Requirement *spelling, const Version *version)
{
    Version *release = ARENA_NEW(list->arena, Version);
    if (!version || !specifiers_allow(list->wish->bounds, version) ||
        !specifiers_allow(list->allowed, version))
        return;
    *release = version_public(version);
    if (!VEC_ANY(other, list->options,
                 string_equal(other->name, spelling->name) &&
                     strings_same_set(other->extras, spelling->extras) &&
                     version_compare(other->version, release) == 0))
        VEC_PUSH(list->arena, &list->options,
                 (ChosenRelease){list->wish->name, spelling->name, spelling->extras, release,
                                 .is_respelled =
                                     !strings_same_set(spelling->extras, list->wish->extras) ||
                                     !string_equal(spelling->name, list->wish->name)});
}

/* An installer skips an extra that the release lacks, and leaves a build for the CPU. */
static bool has_gpu_extras(Arena *arena, const WheelSheet *wheel, const Requirement *spelling)
{
    return VEC_ALL(
        extra, spelling->extras,
        !str_contains(str_from(*extra), "cuda") ||
            VEC_ANY(line, wheel->requirements,
                    str_contains(str_from(*line), string_format(arena, "\"%s\"", *extra)) ||
                        str_contains(str_from(*line), string_format(arena, "'%s'", *extra))));
}

/* An earlier target of its platform has a driver at least as old. */
static bool has_newer_driver(PickTargets targets, const PickTarget *target)
{
    const Machine *machine = target->machine;
    return VEC_ANY(other, targets,
                   other < target && target_is_on(other, machine->os, machine->cpu) &&
                       machine_has_gpu(other->machine) && dotted_known(other->machine->driver) &&
                       dotted_compare(other->machine->driver, machine->driver) <= 0);
}

/* By its own sheet alone, which is far quicker than a trial. A release without one proves nothing.
 */
static bool may_run(Arena *arena, const StackQuery *query, const Requirement *spelling,
                    const Version *version, PlatformPicks builds)
{
    VEC_EACH (target, query->targets) {
        const Machine *machine = target->machine;
        const WheelSheet *wheel =
            catalog_sheet(query->catalog, spelling->name, version, machine->os, machine->cpu);
        Sheet sheet = {0};
        if (target == query->targets.items && !(wheel && has_gpu_extras(arena, wheel, spelling)))
            return false;
        if (!wheel || !machine_has_gpu(machine) || has_newer_driver(query->targets, target) ||
            package_has_trait(spelling->name, TRAIT_OPTIONAL_CODE))
            continue;
        const BuildPick *torch = plan_pick(builds, machine);
        sheet_adopt_wheel(arena, &sheet, wheel, torch ? torch->build->flavor : (Flavor){0},
                          machine_archs(arena, machine));
        if (driver_is_below_floor(&sheet, machine))
            return false;
    }
    return true;
}

ChosenReleases release_options(Arena *arena, const StackQuery *query, const Wish *wish,
                               const Package *resolved, PlatformPicks builds)
{
    bool is_implied = resolved && resolved->prediction && resolved->prediction->needed_by;
    OptionList list = {arena, wish, is_implied ? resolved->prediction->allowed : (Specifiers){0}};
    list.allowed.capacity = list.allowed.count;
    VEC_EACH (limit, query->limits) {
        if (string_equal(limit->requirement.name, wish->name))
            VEC_ADD_ALL(arena, &list.allowed, limit->requirement.specifiers);
    }
    VEC(Requirement) spellings = {0};
    VEC_PUSH(arena, &spellings, (Requirement){wish->name, wish->extras});
    const PackageTrait *others =
        is_implied ? NULL
                   : package_trait_find(arena, TRAIT_OTHER_BUILDS, wish->name, NULL, OS_UNKNOWN);
    Str rest = others ? str_from(others->value) : (Str){0};
    for (Str text; str_split(&rest, ' ', &text);) {
        Requirement spelling;
        if (requirement_parse(arena, text, &spelling, NULL))
            VEC_PUSH(arena, &spellings, spelling);
    }
    /* Someone who asks for plain `jax` where there may be a GPU wants the extra for it. */
    const Machine *first = query->targets.items[0].machine;
    if (spellings.count > 1 && !wish->present && !wish->extras.count &&
        spellings.items[1].extras.count && string_equal(spellings.items[1].name, wish->name) &&
        first->os == OS_LINUX && !machine_has_no_gpu(first))
        spellings = (__typeof__(spellings)){spellings.items + 1, spellings.count - 1};
    const Version *present = wish->present ? wish->present->version : NULL;
    VEC_EACH (spelling, spellings) {
        if (present &&
            (spelling == spellings.items || may_run(arena, query, spelling, present, builds)))
            add_option(&list, spelling, present);
    }
    if (package_has_flavors(wish->name) && builds.count) {
        PackageRequest request = {wish->name, wish->extras, wish->bounds};
        CompanionPins pins =
            companion_pins(arena, &request, builds.items[0].build, builds.items[0].from_index);
        VEC_EACH (pin, pins) {
            Version version;
            if (version_parse(arena, str_from(pin->version), &version))
                add_option(&list, spellings.items, &version);
        }
        return list.options;
    }
    VEC_EACH (spelling, spellings) {
        ListedReleases releases = catalog_releases(query->catalog, spelling->name);
        VEC_EACH (release, releases) {
            if (specifiers_allow(list.allowed, &release->version) &&
                may_run(arena, query, spelling, &release->version, builds))
                add_option(&list, spelling, &release->version);
        }
    }
    /* What another package pins is taken even if it was never read. */
    if (is_implied)
        add_option(&list, spellings.items, resolved->version);
    /* Of the spellings, that with the newest release comes first; what is there stays ahead. */
    for (size_t i = 1; i < list.options.count; i++) {
        ChosenRelease *at = &list.options.items[i];
        for (; at > list.options.items && version_compare(at->version, at[-1].version) > 0 &&
               !(present && release_has_version(at - 1, present));
             at--) {
            ChosenRelease moved = *at;
            *at = at[-1];
            at[-1] = moved;
        }
    }
    return list.options;
}

/* The flavor that is there, then the default index's, then the newest. */
static PlatformPicks platform_builds(Arena *arena, Dotted release, PickTargets targets)
{
    const PickTarget *first = targets.items;
    BuildQuery query = {.release = release, .host = {first->machine->os, first->machine->cpu}};
    PlatformPicks picks = {0};
    for (int pass = 0; pass < 3; pass++) {
        for (const TorchBuild *row = NULL; (row = build_next(&query, row));) {
            bool is_present = first->has_torch && flavor_matches(row->flavor, first->present);
            if (pass != (is_present ? 0 : row->on_pypi ? 1 : 2))
                continue;
            BuildPick pick = pick_try(arena, row, &(PackageRequests){0}, targets);
            if (!pick.obstacles && !pick.warnings)
                VEC_PUSH(arena, &picks, pick);
        }
    }
    return picks;
}

/* One for each build that suits the first platform; the others take that flavor if they can. */
static void add_builds(Arena *arena, Dotted release, PickTargets targets, BuildOptions *options)
{
    PlatformPicks leads =
        platform_builds(arena, release, targets_beside(arena, targets, targets.items));
    VEC_EACH (lead, leads) {
        PlatformPicks plan = {0};
        VEC_PUSH(arena, &plan, *lead);
        VEC_EACH (target, targets) {
            if (plan_pick(plan, target->machine))
                continue;
            PlatformPicks own =
                platform_builds(arena, release, targets_beside(arena, targets, target));
            const BuildPick *same =
                target->is_content
                    ? NULL
                    : VEC_FIND(pick, own, flavor_matches(pick->build->flavor, lead->build->flavor));
            if (!own.count)
                return;
            VEC_PUSH(arena, &plan, same ? *same : own.items[0]);
        }
        VEC_PUSH(arena, options, plan);
    }
}

PlatformPicks plan_for_all(Arena *arena, PlatformPicks partial, PickTargets targets)
{
    PlatformPicks plan = {0};
    VEC_ADD_ALL(arena, &plan, partial);
    VEC_EACH (target, targets) {
        if (!plan.count || plan_pick(plan, target->machine))
            continue;
        PlatformPicks own = platform_builds(arena, plan.items[0].build->torch,
                                            targets_beside(arena, targets, target));
        if (!own.count)
            return (PlatformPicks){0};
        VEC_PUSH(arena, &plan, own.items[0]);
    }
    return plan;
}

static bool allows_build(Arena *arena, Specifiers bounds, const BuildPick *pick)
{
    return request_allows_build(arena, &(PackageRequest){.specifiers = bounds}, pick->build,
                                pick->from_index);
}

BuildOptions build_options(Arena *arena, const StackQuery *query, const Wish *torch,
                           Specifiers allowed)
{
    BuildOptions options = {0};
    Dotted present = torch->present ? package_release(torch->present) : (Dotted){0};
    Releases releases =
        dotted_known(present) ? releases_near(arena, present) : releases_newest_first(arena);
    Specifiers bounds = {0};
    VEC_ADD_ALL(arena, &bounds, torch->bounds);
    VEC_ADD_ALL(arena, &bounds, allowed);
    VEC_EACH (limit, query->limits) {
        if (string_equal(limit->requirement.name, "torch"))
            VEC_ADD_ALL(arena, &bounds, limit->requirement.specifiers);
    }
    if (query->first_builds.count && allows_build(arena, bounds, query->first_builds.items))
        VEC_PUSH(arena, &options, query->first_builds);
    for (size_t i = 0; i < releases.count && options.count < MOST_BUILD_OPTIONS; i++) {
        Version release = release_version(arena, releases.items[i]);
        BuildOptions own = {0};
        if (specifiers_allow(allowed, &release))
            add_builds(arena, releases.items[i], query->targets, &own);
        VEC_EACH (option, own) {
            if (allows_build(arena, bounds, option->items))
                VEC_PUSH(arena, &options, *option);
        }
    }
    return options;
}

const char *release_requirement(Arena *arena, const ChosenRelease *release)
{
    return request_format(arena, &(PackageRequest){release->name, release->extras},
                          string_format(arena, "==%s", version_format(arena, release->version)));
}

bool release_is_present(const ChosenRelease *release, const Package *present)
{
    return present && present->version && string_equal(release->name, present->name) &&
           release_has_version(release, present->version);
}

PackageRequests plan_requests(Arena *arena, StackPlan *plan, PickTargets targets,
                              const Stack *before)
{
    PackageRequests requests = {0};
    VEC_EACH (release, plan->releases) {
        const char *requirement = release_requirement(arena, release);
        if (plan->builds.count && package_has_flavors(release->name))
            requests_add(arena, &requests, requirement, NULL);
        else if (!release->is_forced &&
                 !(before && release_is_present(release, stack_find(before, release->name)) &&
                   !release->is_respelled))
            VEC_PUSH(arena, &requests.others, requirement);
    }
    strings_add_all(arena, &requests.others, plan->additions);
    VEC_EACH (pick, plan->builds) {
        pick->companions = (CompanionPins){0};
        pick_add_companions(arena, pick, &requests, targets);
    }
    return requests;
}
