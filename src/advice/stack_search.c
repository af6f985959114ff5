/* Depth first, one package at a time. Each trial is a prediction that the real rules judge. */
#include "advice/stack_search.h"

#include "advice/indexes.h"
#include "advice/root_causes.h"
#include "catalog/package_traits.h"
#include "project/predict/from_catalog.h"
#include "project/predict/gpu_packages.h"
#include "project/predict/predict.h"
#include "rules/rules.h"

enum { MOST_TRIALS = 200 };

typedef struct {
    Arena *arena;
    const StackQuery *query;
    bool *is_judged; /* For each target: whether the trials judge it. */
    StackPlan plan;
    size_t trials;
    bool involves_torch; /* Some failure of the package in hand had to do with torch. */
} Search;

/* What an installer makes of the choices so far. */
typedef struct {
    Packages packages; /* The catalog's, from all targets. */
    Findings faults;
    Strings additions;
    size_t first_unsuited; /* The first target with a fault or an addition. */
} Trial;

/* What a failure sends the search back to: a package's name, or one of these. */
#define SOLVED NULL
#define HOPELESS ""

bool finding_calls_for_change(const Finding *finding)
{
    const Rule *rule = finding->rule;
    if (rule == &rule_companion_mismatch || rule == &rule_cpu_only_framework ||
        rule == &rule_requirement_conflict)
        return finding->harm < HARM_NONE;
    if (finding->remedy == REMEDY_SETTING)
        return false;
    return finding->package && finding->symptom != SYMPTOM_MESSAGE &&
           finding_verdict(finding) > VERDICT_GPU;
}

static const ChosenRelease *chosen(const Search *search, const char *name)
{
    return VEC_FIND(release, search->plan.releases,
                    string_equal(release->wished, name) || string_equal(release->name, name));
}

static void add_want(Arena *arena, const char *text, WantKind kind, Demand *demand)
{
    Want want = {.kind = kind};
    if (requirement_parse(arena, str_from(text), &want.requirement, NULL))
        VEC_PUSH(arena, &demand->wants, want);
}

static Demand demand_for(Arena *arena, const Search *search, size_t target)
{
    const StackQuery *query = search->query;
    const Stack *present = query->stacks.items[target];
    const BuildPick *pick = plan_pick(search->plan.builds, query->targets.items[target].machine);
    Demand demand = {INSTALLER_PIP};
    VEC_PUSH(arena, &demand.repositories, (Repository){.is_default = true});
    VEC_EACH (wish, query->wishes) {
        const ChosenRelease *release = chosen(search, wish->name);
        if (present && !stack_find(present, wish->name))
            continue;
        if (release)
            add_want(arena, release_requirement(arena, release), WANT_INSTALLED, &demand);
        else
            VEC_PUSH(arena, &demand.wants, (Want){{wish->name, wish->extras, wish->bounds}});
    }
    VEC_EACH (release, search->plan.releases)
        add_want(arena, release_requirement(arena, release), WANT_CONSTRAINT, &demand);
    VEC_EACH (addition, search->plan.additions)
        add_want(arena, *addition, WANT_INSTALLED, &demand);
    VEC_ADD_ALL(arena, &demand.wants, query->limits);
    if (!pick || !pick->from_index)
        return demand;
    Repository *index = ARENA_NEW(arena, Repository);
    index->url = index->written = mirror_url(arena, &(Mirror){0}, pick->build->flavor);
    Strings family = tabled_package_names(arena);
    VEC_EACH (name, family) {
        if (package_has_flavors(*name))
            VEC_PUSH(arena, &demand.wants, (Want){{*name}, WANT_CONSTRAINT, .repository = index});
    }
    return demand;
}

static void judge_stack(Arena *arena, const Search *search, const Machine *machine,
                        const Stack *present, Stack stack, Trial *trial)
{
    Catalog *catalog = search->query->catalog;
    stack_apply_catalog(arena, catalog, machine, &stack);
    stack_find_gpu_packages(arena, catalog, machine, &stack);
    Findings findings = in_rule_order(
        arena,
        judge(arena, &(Facts){&manager_pip_in_environment, NULL, &stack, machine}, all_rules));
    VEC_EACH (finding, findings) {
        if ((*finding)->installs.count)
            strings_add_all_new(arena, &trial->additions, (*finding)->installs);
        else if (finding_calls_for_change(*finding))
            VEC_PUSH(arena, &trial->faults, *finding);
    }
    if (stack.is_unresolved) {
        VEC_PUSH(arena, &trial->faults, ARENA_NEW(arena, Finding));
        trial->faults.items[trial->faults.count - 1]->rule = &rule_requirement_conflict;
    }
    /* A change may not trade a known fault for a package that nothing is known of. */
    VEC_EACH (package, stack.unjudged) {
        const Package *before = present ? stack_find(present, (*package)->name) : NULL;
        if (machine->os != OS_LINUX || (before && package_same_build(before, *package)))
            continue;
        VEC_PUSH(arena, &trial->faults, ARENA_NEW(arena, Finding));
        trial->faults.items[trial->faults.count - 1]->package = (*package)->name;
    }
    VEC_EACH (package, stack.packages) {
        if (catalog_has(catalog, (*package)->name) &&
            !VEC_ANY(other, trial->packages, string_equal((*other)->name, (*package)->name)))
            VEC_PUSH(arena, &trial->packages, *package);
    }
}

/* Targets with the same one get the same packages. */
static Str install_kind(Arena *arena, const PickTarget *target)
{
    return str_from(string_format(arena, "%s %u", machine_kind(arena, target->machine, false),
                                  target->python.part[1]));
}

static Trial run_trial(Arena *arena, const Search *search)
{
    const StackQuery *query = search->query;
    Trial trial = {0};
    Map predicted = {0};
    for (size_t i = 0; i < query->targets.count; i++) {
        const PickTarget *target = &query->targets.items[i];
        const Machine *machine = target->machine;
        if (!search->is_judged[i])
            continue;
        void **stack = map_slot(arena, &predicted, install_kind(arena, target));
        if (!*stack) {
            Demand demand = demand_for(arena, search, i);
            Stack *own = *stack = ARENA_NEW(arena, Stack);
            *own = (Stack){target->python, target->free_threaded};
            predict_stack(arena, query->catalog, &demand, machine,
                          interpreter_on(arena, machine, target->python, target->free_threaded),
                          own);
        }
        if (!trial.faults.count && !trial.additions.count)
            trial.first_unsuited = i;
        judge_stack(arena, search, machine, query->stacks.items[i], *(Stack *)*stack, &trial);
    }
    return trial;
}

static const Package *resolved_in(const Trial *trial, const char *name)
{
    return VEC_FIRST(package, trial->packages, string_equal((*package)->name, name));
}

static bool is_open(const Search *search, const Trial *trial, const char *name)
{
    return resolved_in(trial, name) && !chosen(search, name);
}

static bool involves_torch(const Trial *trial, const Finding *fault)
{
    return resolved_in(trial, "torch") &&
           (fault->symptom == SYMPTOM_LINK || fault->remedy ||
            fault->rule == &rule_requirement_conflict || fault->rule == &rule_cudnn_mismatch ||
            !fault->package || string_equal(fault->package, "torch") ||
            package_has_trait(fault->package, TRAIT_PINS_TORCH));
}

/* No choice that is still open could take it away. */
static bool is_final(const Search *search, const Trial *trial, const Finding *fault)
{
    bool is_own = fault->remedy == REMEDY_UNTYPED && fault->symptom != SYMPTOM_LINK &&
                  fault->rule != &rule_cudnn_mismatch;
    return !is_open(search, trial, fault->package) &&
           !(fault->against && is_open(search, trial, fault->against->name)) &&
           (is_own || !is_open(search, trial, "torch"));
}

static bool leads_torch(const Search *search, const char *name)
{
    return !companion_package_find(name) &&
           is_known_to_limit_torch(search->arena, search->query->catalog, name);
}

/* It pins torch, and is no mere companion of it. */
static bool decides_torch(const Search *search, const char *name)
{
    if (!leads_torch(search, name))
        return false;
    Catalog *catalog = search->query->catalog;
    ListedReleases releases = catalog_releases(catalog, name);
    VEC_EACH (release, releases) {
        const WheelSheet *wheel =
            catalog_sheet(catalog, name, &release->version, OS_LINUX, CPU_X86_64);
        if (wheel)
            return VEC_ANY(line, wheel->requirements, str_starts_with(str_from(*line), "torch=="));
    }
    return false;
}

static Wish wish_for(const Search *search, const char *name)
{
    const StackQuery *query = search->query;
    const Wish *wish = VEC_FIND(each, query->wishes, string_equal(each->name, name));
    const Stack *present = query->stacks.items[0];
    return wish ? *wish
                : (Wish){str_copy(search->arena, str_from(name)),
                         .present = present ? stack_find(present, name) : NULL};
}

/* Those that pin torch, torch, the other wishes, and then what they bring in and should not change
 * or is at fault. NULL if there is none. */
static const char *next_package(const Search *search, const Trial *trial)
{
    const StackQuery *query = search->query;
    const Wish *wish = VEC_FIND(each, query->wishes,
                                !chosen(search, each->name) && decides_torch(search, each->name));
    /* With one that only bounds torch in between, each of its releases would be tried in vain. */
    if (!wish && !search->plan.releases.count)
        wish = VEC_FIND(each, query->wishes, leads_torch(search, each->name));
    if (!wish && is_open(search, trial, "torch"))
        return "torch";
    wish = wish ? wish : VEC_FIND(each, query->wishes, !chosen(search, each->name));
    if (wish)
        return wish->name;
    VEC_EACH (item, trial->packages) {
        const char *name = (*item)->name;
        const CompanionPackage *companion = companion_package_find(name);
        bool is_kept = query->stacks.items[0] && stack_find(query->stacks.items[0], name) &&
                       !(companion && companion->comes_with_torch);
        if (!chosen(search, name) &&
            (is_kept || package_has_flavors(name) ||
             VEC_ANY(fault, trial->faults, string_equal((*fault)->package, name))))
            return name;
    }
    return NULL;
}

static const char *solve(Search *search);
static const char *go_on(Search *search, const Trial *trial);

/* The package to go back to when `name` has no release left. */
static const char *cause_of_failure(Search *search, const Trial *trial, const char *name)
{
    search->plan.blocker =
        search->plan.blocker && string_equal(name, "torch") ? search->plan.blocker : name;
    if (string_equal(name, "torch"))
        return search->plan.releases.count
                   ? search->plan.releases.items[search->plan.releases.count - 1].wished
                   : HOPELESS;
    if (chosen(search, "torch") && (search->involves_torch || package_has_flavors(name)))
        return "torch";
    const Package *package = resolved_in(trial, name);
    for (size_t hops = 0; package && package->prediction && package->prediction->needed_by &&
                          hops < trial->packages.count;
         hops++) {
        const ChosenRelease *parent = chosen(search, package->prediction->needed_by);
        if (parent)
            return parent->wished;
        package = resolved_in(trial, package->prediction->needed_by);
    }
    const ChosenReleases *earlier = &search->plan.releases;
    return search->involves_torch && earlier->count ? earlier->items[earlier->count - 1].wished
                                                    : HOPELESS;
}

static const char *date_of(const Search *search, const char *name, const Version *version)
{
    ListedReleases releases = catalog_releases(search->query->catalog, name);
    const ListedRelease *listed =
        VEC_FIND(each, releases, version_compare(&each->version, version) == 0);
    return listed ? listed->date : NULL;
}

/* Then it was not built for that torch, however loose its requirement is. */
static bool is_compiled_before(const Search *search, const ChosenRelease *release,
                               const Version *torch)
{
    const char *own = package_has_trait(release->name, TRAIT_TORCH_EXTENSION)
                          ? date_of(search, release->name, release->version)
                          : NULL;
    const char *torchs = own ? date_of(search, "torch", torch) : NULL;
    return torchs && strcmp(own, torchs) < 0;
}

// NOLINTNEXTLINE(misc-no-recursion): each call chooses one more of the catalog's packages.
static const char *choose_torch(Search *search, const Trial *trial)
{
    Arena *arena = search->arena;
    Wish wish = wish_for(search, "torch");
    const Prediction *prediction = resolved_in(trial, "torch")->prediction;
    BuildOptions options =
        build_options(arena, search->query, &wish,
                      search->plan.releases.count ? prediction->allowed : (Specifiers){0});
    VEC_EACH (builds, options) {
        Version *version = ARENA_NEW(arena, Version);
        *version = release_version(arena, builds->items[0].build->torch);
        if (VEC_ANY(other, search->plan.releases, is_compiled_before(search, other, version)))
            continue;
        search->plan.builds = *builds;
        VEC_PUSH(arena, &search->plan.releases,
                 (ChosenRelease){"torch", "torch", wish.extras, version});
        const char *back = solve(search);
        if (back == SOLVED)
            return SOLVED;
        search->plan.releases.count--;
        search->plan.builds = (PlatformPicks){0};
        if (!string_equal(back, "torch"))
            return back;
    }
    return cause_of_failure(search, trial, "torch");
}

// NOLINTNEXTLINE(misc-no-recursion): as above.
static const char *choose_release(Search *search, const Trial *trial, const char *name)
{
    Wish wish = wish_for(search, name);
    const Package *resolved = resolved_in(trial, name);
    ChosenReleases options =
        release_options(search->arena, search->query, &wish, resolved, search->plan.builds);
    bool is_implied = resolved && resolved->prediction && resolved->prediction->needed_by;
    bool saw_torch = false;
    VEC_EACH (option, options) {
        bool is_resolved = !option->is_respelled && release_is_present(option, resolved);
        option->is_forced =
            is_implied && is_resolved &&
            !(wish.present && wish.present->version &&
              specifiers_allow(resolved->prediction->allowed, wish.present->version));
        search->involves_torch = false;
        VEC_PUSH(search->arena, &search->plan.releases, *option);
        const char *back =
            is_resolved && !leads_torch(search, name) ? go_on(search, trial) : solve(search);
        if (back == SOLVED)
            return SOLVED;
        search->plan.releases.count--;
        saw_torch |= search->involves_torch;
        if (!string_equal(back, wish.name))
            return back;
    }
    search->involves_torch = saw_torch;
    return cause_of_failure(search, trial, wish.name);
}

// NOLINTNEXTLINE(misc-no-recursion): as above.
static const char *go_on(Search *search, const Trial *trial)
{
    StackPlan *plan = &search->plan;
    const Finding *fault = VEC_FIRST(each, trial->faults, is_final(search, trial, *each));
    const char *name = fault ? NULL : next_package(search, trial);
    if (name)
        return string_equal(name, "torch") ? choose_torch(search, trial)
                                           : choose_release(search, trial, name);
    size_t count = plan->additions.count;
    for (size_t i = 0; !fault && i < trial->additions.count; i++)
        strings_add_new(search->arena, &plan->additions,
                        str_copy(search->arena, str_from(trial->additions.items[i])));
    if (plan->additions.count > count) {
        const char *back = solve(search);
        plan->additions.count = back == SOLVED ? plan->additions.count : count;
        return back;
    }
    if (!trial->faults.count && !trial->additions.count) {
        VEC_EACH (package, trial->packages)
            VEC_PUSH(search->arena, &plan->names,
                     str_copy(search->arena, str_from((*package)->name)));
        return SOLVED;
    }
    /* The choices before the last one passed. */
    search->involves_torch |= fault && involves_torch(trial, fault);
    return plan->releases.count ? plan->releases.items[plan->releases.count - 1].wished : HOPELESS;
}

// NOLINTNEXTLINE(misc-no-recursion): as above.
static const char *solve(Search *search)
{
    if (++search->trials > MOST_TRIALS)
        return HOPELESS;
    Arena *scratch = arena_child(search->arena);
    Trial trial = run_trial(scratch, search);
    const char *back = go_on(search, &trial);
    arena_release(scratch);
    return back;
}

/* The first target that was not judged, and that the plan does not suit; else their count. */
static size_t first_unsuited(const Search *search)
{
    size_t count = search->query->targets.count;
    Search one = *search;
    one.is_judged = ARENA_ARRAY(search->arena, bool, count);
    for (size_t i = 0; i < count; i++)
        one.is_judged[i] = !search->is_judged[i];
    Arena *scratch = arena_child(search->arena);
    Trial trial = run_trial(scratch, &one);
    size_t first = trial.faults.count || trial.additions.count ? trial.first_unsuited : count;
    arena_release(scratch);
    return first;
}

/* Targets of one platform mostly agree. So the search judges one of each, and starts again with
 * one more whenever its result does not suit the rest. */
static bool solve_for_all(Arena *arena, const StackQuery *query, Search *search)
{
    size_t count = query->targets.count;
    bool *is_judged = ARENA_ARRAY(arena, bool, count);
    Map kinds = {0};
    for (size_t i = 0; i < count; i++)
        is_judged[i] = map_add_new(arena, &kinds, install_kind(arena, &query->targets.items[i]));
    for (;;) {
        *search = (Search){arena, query, is_judged};
        if (solve(search) != SOLVED)
            return false;
        size_t next = first_unsuited(search);
        if (next == count)
            return true;
        is_judged[next] = true;
    }
}

static size_t count_changes(const StackPlan *plan, const Stack *present)
{
    return VEC_COUNT(release, plan->releases,
                     !release_is_present(release, stack_find(present, release->name)));
}

bool stack_search(Arena *arena, const StackQuery *query, StackPlan *plan)
{
    Search search;
    bool is_solved = solve_for_all(arena, query, &search);
    const Stack *present = query->stacks.items[0];
    *plan = search.plan;
    if (!is_solved || !present || count_changes(plan, present) < 2)
        return is_solved;
    /* After an upgrade of torch alone, going back is a smaller change than moving all the rest. */
    const Package *companion = stack_find(present, "torchvision");
    const ChosenRelease *moved = chosen(&search, "torchvision");
    const Companion *row = companion && companion->version
                               ? companion_next(arena, NULL, companion->name, companion->version)
                               : NULL;
    if (!row || !moved || release_is_present(moved, companion) ||
        VEC_ANY(release, plan->releases, decides_torch(&search, release->name)))
        return true;
    StackQuery back = *query;
    Demand limits = {0};
    VEC_ADD_ALL(arena, &limits.wants, query->limits);
    add_want(arena, string_format(arena, "torch%s", row->torch), WANT_CONSTRAINT, &limits);
    back.limits = limits.wants;
    if (solve_for_all(arena, &back, &search) &&
        count_changes(&search.plan, present) < count_changes(plan, present))
        *plan = search.plan;
    return true;
}
