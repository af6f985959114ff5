#include "check/pick.h"

#include "advice/instructions.h"
#include "base/suggest.h"
#include "catalog/companions.h"
#include "catalog/package_traits.h"
#include "catalog/versions.h"
#include "check/session.h"
#include "inputs/project_files.h"
#include "os/path.h"
#include "packaging/name.h"
#include "project/python_choice.h"
#include "rules/coverage.h"

/* What the project around the working folder says. A zeroed one says nothing. */
typedef struct {
    Config config;
    Specifiers pythons;
    Python pinned;
} Surroundings;

/* The lock is left unread: it is what a pick is going to replace. */
static bool read_surroundings(Arena *arena, Surroundings *around, Mirror *mirror, Error *error)
{
    const char *folder = project_find(arena, ".");
    Manifest *own = NULL;
    Manifest *root = NULL;
    if (folder && !project_load_manifest(arena, folder, &own, error))
        return false;
    if (!own)
        return python_read_pin(arena, ".", ".", &around->pinned, error);
    const char *above =
        own->workspace_place.source
            ? NULL
            : project_find(arena, path_normalize(arena, path_join(arena, folder, "..")));
    Error unrelated;
    if (!above || !project_load_manifest(arena, above, &root, &unrelated) || !root ||
        !root->workspace_place.source) {
        root = own;
        above = folder;
    }
    mirror_add_manifest(arena, mirror, own);
    mirror_add_manifest(arena, mirror, root);
    around->pythons = own->requires_python;
    return config_read(arena, own->settings ? own : root, root, &around->config, error) &&
           python_read_pin(arena, folder, above, &around->pinned, error);
}

static bool read_targets(Arena *arena, const PickRequest *request, const Surroundings *around,
                         PickTargets *targets, Error *error)
{
    Check check = {
        arena, &(CheckRequest){.targets = request->targets}, error, {arena, request->warnings}};
    Targets named;
    if (!check_targets(&check, &(Subject){.config = &around->config}, &named))
        return false;
    VEC_EACH (target, named) {
        const Machine *machine = target->machine;
        Python python = dotted_known(machine->python)
                            ? (Python){machine->python, machine->free_threaded}
                            : around->pinned;
        VEC_PUSH(arena, targets,
                 (PickTarget){machine, python.version, python.free_threaded, around->pythons,
                              target->source});
    }
    return true;
}

static void note_target(Arena *arena, const PickTarget *target, const BuildPick *pick,
                        Strings *notes)
{
    const Machine *machine = target->machine;
    Sheet sheet = {.flavor = pick->build->flavor, .code = pick->build->code};
    const Gpu *gpu = gpu_with_fit(&sheet, machine, FIT_PTX);
    if (gpu)
        strings_add_new(arena, notes,
                        string_format(arena, "%s runs on %s only by compiling PTX at start",
                                      pick_title(arena, pick), gpu_title(arena, gpu)));
    if (!machine->gpus_known && sheet.flavor.backend == BACKEND_CPU)
        strings_add_new(arena, notes,
                        string_format(arena, "%s gets a CPU-only build, since no other fits",
                                      platform_name(machine->os, machine->cpu)));
}

static void note_python_floor(Arena *arena, const BuildPick *pick, Specifiers pythons,
                              Strings *notes)
{
    Dotted below = DOTTED(pick->first_python.part[0], (uint16_t)(pick->first_python.part[1] - 1));
    if (pythons.count && python_is_allowed(pythons, python_newest_patch(below)))
        strings_add_new(arena, notes,
                        string_format(arena, "raise requires-python to `>=%s`, or it will not lock",
                                      dotted_format(arena, pick->first_python)));
}

static Strings notes_of(Arena *arena, const PickResult *result, Strings unknown)
{
    Strings notes = {0};
    VEC_EACH (target, result->targets) {
        const BuildPick *pick = plan_pick(result->plan, target->machine);
        if (!pick)
            continue;
        note_target(arena, target, pick, &notes);
        note_python_floor(arena, pick, target->pythons, &notes);
        if (dotted_compare(pick->build->torch, result->plan.items[0].build->torch) != 0)
            strings_add_new(arena, &notes, "no one release of torch suits all the platforms");
    }
    CompanionPins pins = result->plan.count ? result->plan.items[0].companions : (CompanionPins){0};
    VEC_EACH (pin, pins) {
        const char *name = pin->wanted->name;
        if (pin->row->binding == BINDING_TORCH_REQUIRES)
            VEC_PUSH(arena, &notes,
                     string_format(arena, "torch brings its own %s, where there is one", name));
        else if (!package_has_flavors(name))
            VEC_PUSH(arena, &notes,
                     string_format(arena, "the tables do not say which platforms %s has wheels for",
                                   name));
    }
    VEC_EACH (other, unknown) {
        Str rest = str_from(*other);
        Str name = name_take(&rest);
        VEC_PUSH(arena, &notes,
                 string_format(arena, "the tables know nothing of %.*s, so it is left as it is%s",
                               STR_ARG(name),
                               suggest_names(arena, name, tabled_package_names(arena))));
    }
    return notes;
}

/* Adds a note for each platform: what uv makes of the requirements there. */
static void confirm(Online *online, PickResult *result)
{
    Arena *arena = online->arena;
    Strings done = {0};
    VEC_EACH (target, result->targets) {
        const Machine *machine = target->machine;
        const char *platform = platform_name(machine->os, machine->cpu);
        const BuildPick *pick = plan_pick(result->plan, machine);
        if (!strings_add_new(arena, &done, platform))
            continue;
        Python python = {dotted_known(target->python) || !pick ? target->python
                                                               : pick->last_python};
        Strings lines = pick ? pick_lines(arena, pick, &result->requests, &result->mirror)
                             : result->requests.others;
        Error refusal;
        bool resolves =
            uv_resolves(online, lines, &(Machine){"", machine->os, machine->cpu}, python, &refusal);
        VEC_PUSH(arena, &result->notes,
                 string_format(arena, "on %s, %s", platform,
                               resolves ? "uv confirms that this resolves" : refusal.message));
    }
}

static Dotted python_for_search(const PickTarget *target)
{
    Dotted python = dotted_known(target->python) ? target->python : known_versions.python_in_use;
    for (int step = 1; step < LAST_MINOR && !dotted_known(target->python) &&
                       !python_is_allowed(target->pythons, python_newest_patch(python));
         step++)
        python.part[1] = (uint16_t)(python.part[1] + (step % 2 ? step : -step));
    return python.count == 3 ? python : python_newest_patch(python);
}

/* The wishes of the catalog's packages. `unknown` gets the other requirements. */
static StackQuery query_of(Arena *arena, const PickRequest *request, Strings *unknown)
{
    StackQuery query = {catalog_open(arena, request->warnings)};
    VEC_EACH (text, request->requirements) {
        Requirement wanted;
        if (requirement_parse(arena, str_from(*text), &wanted, NULL) &&
            catalog_has(query.catalog, wanted.name))
            VEC_PUSH(arena, &query.wishes, (Wish){wanted.name, wanted.extras, wanted.specifiers});
        else
            VEC_PUSH(arena, unknown, *text);
    }
    return query;
}

static void pick_stack(Arena *arena, StackQuery query, Strings unknown, bool has_own_targets,
                       PickResult *result)
{
    /* The catalog has read Linux's wheels, so with no target named it answers for that. */
    if (!has_own_targets)
        result->targets =
            VEC_FILTER(arena, target, result->targets,
                       target->machine->gpus_known || target_is_on(target, OS_LINUX, CPU_X86_64));
    VEC_EACH (target, result->targets)
        target->python = python_for_search(target);
    query.targets = targets_distinct(arena, result->targets);
    VEC_EACH (target, query.targets)
        VEC_PUSH(arena, &query.stacks, NULL);
    StackPlan plan;
    if (!stack_search(arena, &query, &plan)) {
        PickProblem problem = {0};
        Str reason = str_from(stack_search_failure(
            arena, &query, plan.blocker ? plan.blocker : query.wishes.items[0].name));
        VEC_EACH (target, result->targets)
            VEC_PUSH(arena, &problem.targets, target->machine->name);
        problem.reason = str_copy(arena, str_take_until(&reason, ";"));
        VEC_PUSH(arena, &problem.help, str_skip(reason, strlen("; ")).ptr);
        VEC_PUSH(arena, &result->problems, problem);
        return;
    }
    result->requests = plan_requests(arena, &plan, query.targets, NULL);
    strings_add_all(arena, &result->requests.others, unknown);
    result->plan = plan.builds;
    result->others = VEC_FILTER(arena, release, plan.releases, !package_has_flavors(release->name));
    result->notes = notes_of(arena, result, unknown);
    VEC_PUSH(arena, &result->notes,
             string_format(arena, "these releases were chosen for Python %s",
                           python_format(arena, query.targets.items[0].python, false)));
}

/* Whether the catalog has the very release that the tables give a package without flavors. */
static bool is_judged(Arena *arena, Catalog *catalog, const CompanionPin *pin)
{
    Version tabled;
    return !package_has_flavors(pin->wanted->name) &&
           version_parse(arena, str_from(pin->version), &tabled) &&
           catalog_sheet(catalog, pin->wanted->name, &tabled, OS_LINUX, CPU_X86_64);
}

/* The tables match xformers and torchcodec to torch by release alone. The catalog knows what their
 * wheels for Linux need, so its choice stands where the two differ. */
static void correct_by_catalog(Arena *arena, StackQuery query, Strings unknown,
                               bool has_own_targets, PickResult *result)
{
    const BuildPick *pick = plan_pick(result->plan, &(Machine){"", OS_LINUX, CPU_X86_64});
    if (!pick ||
        (has_own_targets && !VEC_ALL(target, result->targets,
                                     target_is_on(target, OS_LINUX, CPU_X86_64) &&
                                         machine_has_gpu(target->machine))) ||
        VEC_ALL(wish, query.wishes, package_has_flavors(wish->name)))
        return;
    PickResult searched = *result;
    searched.targets = VEC_FILTER(arena, target, result->targets, true);
    pick_stack(arena, query, unknown, has_own_targets, &searched);
    if (searched.problems.count &&
        VEC_ANY(pin, pick->companions, is_judged(arena, query.catalog, pin)))
        *result = searched;
    if (searched.problems.count || !searched.plan.count)
        return;
    bool differs = searched.plan.items[0].build != pick->build;
    VEC_EACH (pin, pick->companions) {
        const ChosenRelease *release =
            VEC_FIND(each, searched.others, string_equal(each->name, pin->wanted->name));
        if (!release)
            continue;
        Str series = str_from(pin->version);
        const char *chosen = version_format(arena, release->version);
        if (str_take_suffix(&series, "*"))
            differs |= !str_starts_with(str_from(chosen), str_copy(arena, series));
        else if (is_judged(arena, query.catalog, pin))
            differs |= !str_is(series, chosen);
    }
    if (differs)
        *result = searched;
}

bool pick_run(Arena *arena, const PickRequest *request, PickResult *result, Error *error)
{
    *result = (PickResult){0};
    VEC_EACH (requirement, request->requirements) {
        if (!requests_add(arena, &result->requests, *requirement, error))
            return false;
    }
    Surroundings around = {0};
    if (!read_surroundings(arena, &around, &result->mirror, error) ||
        !read_targets(arena, request, &around, &result->targets, error))
        return false;
    if (request->mirror) {
        Str base = str_from(request->mirror);
        if (!str_contains(base, "://"))
            return error_set(error, "--mirror: `%s` is not a URL", request->mirror);
        str_take_suffix(&base, "/");
        result->mirror.base = str_from(string_format(arena, "%.*s/", STR_ARG(base)));
    }
    Strings unknown = {0};
    StackQuery query = query_of(arena, request, &unknown);
    bool has_own_targets = request->targets.count || around.config.targets.count;
    if (VEC_ANY(wish, query.wishes, !strings_contain(tabled_package_names(arena), wish->name))) {
        pick_stack(arena, query, unknown, has_own_targets, result);
    } else {
        result->plan = plan_newest(arena, &result->requests, result->targets);
        if (result->plan.count)
            result->notes = notes_of(arena, result, result->requests.others);
        else
            result->problems = pick_problems(arena, &result->requests, result->targets);
        correct_by_catalog(arena, query, unknown, has_own_targets, result);
    }
    if (request->online && !result->problems.count)
        confirm(request->online, result);
    return true;
}
