#include "advice/other_torch.h"

#include "advice/conda_torch.h"
#include "advice/instructions.h"
#include "advice/pick_problems.h"
#include "installed/installed.h"
#include "project/add_command.h"
#include "project/format.h"
#include "rules/coverage.h"

static void give_help(Arena *arena, const Case *judged, Help help)
{
    VEC_EACH (item, judged->findings) {
        Finding *finding = *item;
        if (!finding_wants_other_torch(finding))
            continue;
        /* A newer driver stays an option; a general hint gives way to the specific one. */
        bool keeps_own = finding->remedy == REMEDY_DRIVER_OR_OTHER_TORCH && !help.names_driver;
        finding->help =
            keeps_own ? string_format(arena, "%s, or %s", finding->help, help.text) : help.text;
    }
}

/* The project may have tried already, with a source that uv ignores. */
static const char *help_from_root_cause(const Case *judged)
{
    VEC_EACH (item, judged->findings) {
        const Finding *finding = *item;
        if (finding->remedy == REMEDY_DECLARE_SOURCE && finding_is_firm(finding) &&
            string_equal(finding->package, "torch"))
            return "fix the ineffective source for torch first";
    }
    return NULL;
}

const char *help_from_alternative(Arena *arena, const Project *project, const Case *judged)
{
    Python python = {judged->stack->python, judged->stack->free_threaded};
    PickTarget target = case_target(judged);
    VEC_EACH (alternative, judged->alternatives) {
        Stack stack;
        if (project_stack(arena, project, judged->machine, python, alternative->roots, &stack,
                          NULL) &&
            stack_torch(&stack) && stack_torch(&stack)->artifact != ARTIFACT_NONE &&
            sheet_suits(&stack_torch(&stack)->sheet, &target))
            return string_format(arena, "install with `%s`, which gives %s",
                                 selection_format(arena, alternative->selection),
                                 package_build_title(arena, stack_torch(&stack)));
    }
    return NULL;
}

Help help_without_build(Arena *arena, const Case *judged)
{
    Arena *scratch = arena_child(arena);
    PickTarget target = case_target(judged);
    PackageRequests requests = stack_requests(scratch, judged->stack);
    PickProblems problems = pick_problems(
        scratch, &requests, targets_on_any_python(scratch, judged, (PickTargets){&target, 1, 1}));
    const PickProblem *first = problems.items;
    Help help = {"build torch from source: no build in the tables has machine code for this GPU"};
    if (first)
        help = (Help){string_format(arena, "%s: %s", first->help.items[0], first->reason),
                      first->needs_driver};
    arena_release(scratch);
    return help;
}

static const char *steps_for_uv(Arena *arena, const Project *project, PlatformPicks plan,
                                const PackageRequests *requests, const Mirror *mirror)
{
    const Manifest *manifest = project_root_manifest(project);
    bool has_sources = manifest && manifest_sources(manifest, "torch");
    const char *command =
        project_add_command(arena, project, NULL, "torch",
                            shell_words(arena, plan_requirements(arena, plan, requests)));
    Text text = {.arena = arena};
    VEC_EACH (pick, plan) {
        if (has_sources && !pick->from_index)
            text_printf(&text, "Keep %s out of torch's entry in [tool.uv.sources]. ",
                        platform_name(pick->build->os, pick->build->cpu));
    }
    Str sources = str_from(plan_sources(arena, plan, requests, mirror));
    if (str_take_suffix(&sources, "\n"))
        text_printf(&text, "%s pyproject.toml, then run `%s`:\n%.*s",
                    has_sources ? "Merge this into" : "Put this in", command, STR_ARG(sources));
    else
        text_printf(&text, "Run `%s`", command);
    return text_string(&text);
}

/* One for each build, since pip would take the highest tag of all the indexes that it is given. */
static const char *pip_commands(Arena *arena, PlatformPicks plan, const PackageRequests *requests,
                                const Mirror *mirror, const char *install)
{
    Strings commands = {0};
    VEC_EACH (pick, plan) {
        const char *platform = platform_name(pick->build->os, pick->build->cpu);
        VEC_PUSH(arena, &commands,
                 string_format(arena, "`%s`%s%s",
                               pick_pip_command(arena, pick, requests, mirror, install),
                               plan.count > 1 ? " on " : "", plan.count > 1 ? platform : ""));
    }
    return string_format(arena, "Run %s", strings_prose(arena, commands, "and"));
}

const char *plan_steps(Arena *arena, const Project *project, PlatformPicks plan,
                       const PackageRequests *requests, const Mirror *mirror)
{
    const PackageManager *tool = project->manager;
    if (!tool->index_steps)
        return pip_commands(arena, plan, requests, mirror, tool->add);
    Strings requirements = pick_requirements(arena, plan.items, requests, true);
    IndexUses uses = {0};
    VEC_EACH (pick, plan) {
        if (!pick->from_index)
            continue;
        bool is_new = false;
        const char *url = mirror_url(arena, mirror, pick->build->flavor);
        Scope scope = {scope_platform(pick->build->os, pick->build->cpu)};
        VEC_PUSH(arena, &uses,
                 (IndexUse){mirror_index_name(arena, mirror, url, &is_new), url,
                            scope_marker(arena, scope, true)});
    }
    return tool->index_steps(arena, project, requirements, uses);
}

static const char *instructions(Arena *arena, const Project *project, const Stack *stack,
                                PlatformPicks plan)
{
    PackageRequests requests = stack_requests(arena, stack);
    Mirror mirror = project_mirror(arena, project, stack);
    const char *steps = NULL;
    const char *own_pip = stack->installed ? stack->installed->own_pip : NULL;
    if (!project)
        steps = pip_commands(
            arena, plan, &requests, &mirror,
            string_format(arena, "%s --force-reinstall", own_pip ? own_pip : "pip install"));
    else if (project->manager->index_syntax == INDEXES_IN_SOURCES)
        steps = steps_for_uv(arena, project, plan, &requests, &mirror);
    else
        steps = plan_steps(arena, project, plan, &requests, &mirror);
    bool stays = package_is_release(arena, stack_torch(stack), plan.items[0].build->torch);
    return string_format(arena, "use %s%s. %s", plan_title(arena, plan),
                         stays ? "" : ", if what depends on torch allows that release", steps);
}

/* Leaves out the platforms that a move to another release takes along on the index they have. */
static PlatformPicks worth_telling(Arena *arena, PlatformPicks plan, Cases needy)
{
    PlatformPicks told = {0};
    VEC_EACH (pick, plan) {
        bool is_news =
            !pick->keeps_index || VEC_ANY(judged, needy, plan_pick(plan, judged->machine) == pick);
        if (is_news)
            VEC_PUSH(arena, &told, *pick);
    }
    return told;
}

/* The release that is there if every platform in need has a build of it; else the nearest. */
static PlatformPicks make_plan(Arena *arena, Cases needy, PickTargets targets)
{
    PlatformPicks plan = {0};
    VEC_EACH (judged, needy) {
        if (plan_pick(plan, judged->machine))
            continue;
        PlatformPicks own = plan_in_place(arena, judged, targets);
        if (own.count == 0 || !package_is_release(arena, stack_torch(needy.items[0].stack),
                                                  own.items[0].build->torch))
            return worth_telling(arena, plan_of_move(arena, judged, targets), needy);
        VEC_PUSH(arena, &plan, own.items[0]);
    }
    return plan;
}

PlatformPicks torch_plan_of(Arena *arena, Cases cases, PickTargets targets)
{
    Cases needy = VEC_FILTER(arena, judged, cases,
                             stack_torch(judged->stack) && case_wants_other_torch(judged));
    PlatformPicks plan = {0};
    if (needy.count && VEC_ALL(target, targets, target->has_torch))
        plan = make_plan(arena, needy, targets);
    return plan;
}

/* What would fix a case if it were the only one. The nodes of a cluster share a few of these. */
typedef struct {
    const char *other_way; /* An extra of the project's, or a build of conda's; or NULL. */
    PlatformPicks plan;
} OwnFix;

typedef struct {
    Arena *arena;
    const Project *project;
    Cases kinds; /* The first case of each kind of target. */
    Map fixes;
} Advisor;

static const char *case_kind(Arena *arena, const Case *judged)
{
    PickTarget target = case_target(judged);
    return string_format(arena, "%s %p", target_kind(arena, &target),
                         (const void *)judged->alternatives.items);
}

static const OwnFix *own_fix(Advisor *advisor, const Case *judged)
{
    Arena *arena = advisor->arena;
    void **slot = map_slot(arena, &advisor->fixes, str_from(case_kind(arena, judged)));
    if (*slot)
        return *slot;
    OwnFix *fix = *slot = ARENA_NEW(arena, OwnFix);
    if (advisor->project)
        fix->other_way = help_from_alternative(arena, advisor->project, judged);
    if (!fix->other_way && advisor->project && stack_torch(judged->stack)->conda_name)
        fix->other_way = help_from_conda(arena, advisor->project, judged, advisor->kinds);
    Case alone = *judged;
    alone.peers = (Peers){0};
    PickTarget target = case_target(judged);
    if (!fix->other_way)
        fix->plan = make_plan(arena, (Cases){&alone, 1, 1}, (PickTargets){&target, 1, 1});
    return fix;
}

static Help help_alone(Advisor *advisor, const Case *judged)
{
    Arena *arena = advisor->arena;
    PlatformPicks plan = own_fix(advisor, judged)->plan;
    if (plan.count == 0)
        return help_without_build(arena, judged);
    return (Help){
        string_format(arena,
                      "use %s for this target alone, in an extra or an environment of its own: "
                      "no one build supports all the targets",
                      plan_title(arena, plan))};
}

static void advise_together(Advisor *advisor, Cases needy, PickTargets targets)
{
    Arena *arena = advisor->arena;
    PlatformPicks plan = make_plan(arena, needy, targets_distinct(arena, targets));
    const char *help =
        plan.count ? instructions(arena, advisor->project, needy.items[0].stack, plan) : NULL;
    VEC_EACH (judged, needy)
        give_help(arena, judged, help ? (Help){help} : help_alone(advisor, judged));
}

void advise_other_torch(Arena *arena, const Project *project, Cases cases)
{
    Advisor advisor = {arena, project};
    Map seen = {0};
    VEC_EACH (judged, cases) {
        if (stack_torch(judged->stack) &&
            map_add_new(arena, &seen, str_from(case_kind(arena, judged))))
            VEC_PUSH(arena, &advisor.kinds, *judged);
    }
    Cases needy = {0};
    PickTargets targets = {0}; /* Those that any new build must serve. */
    unsigned gpu_platforms = platforms_with_gpus(advisor.kinds);
    VEC_EACH (judged, cases) {
        if (!stack_torch(judged->stack))
            continue;
        PickTarget target = case_target(judged);
        if (target.is_content) {
            if (sheet_suits(&stack_torch(judged->stack)->sheet, &target))
                VEC_PUSH(arena, &targets, target);
            continue;
        }
        const char *other_way = help_from_root_cause(judged);
        other_way = other_way ? other_way : own_fix(&advisor, judged)->other_way;
        if (other_way) {
            give_help(arena, judged, (Help){other_way});
        } else if (case_yields_to_gpus(judged, gpu_platforms, &target)) {
            give_help(arena, judged, help_alone(&advisor, judged));
            VEC_PUSH(arena, &targets, target);
        } else if (own_fix(&advisor, judged)->plan.count == 0) {
            give_help(arena, judged, help_without_build(arena, judged));
        } else {
            VEC_PUSH(arena, &needy, *judged);
            VEC_PUSH(arena, &targets, target);
        }
    }
    if (needy.count)
        advise_together(&advisor, needy, targets);
}
