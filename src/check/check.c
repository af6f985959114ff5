/* The pipeline: inputs, facts, rules, root causes, advice, severities. */
#include "check/check.h"

#include "advice/other_torch.h"
#include "advice/repair.h"
#include "advice/root_causes.h"
#include "check/cluster.h"
#include "check/session.h"
#include "installed/trial.h"
#include "packaging/name.h"
#include "rules/rules.h"

/* `declared` are the findings about the project alone. */
static CheckResult judge_target(Arena *arena, const Subject *subject, const Target *target,
                                Facts facts, Findings declared, Strings trusted)
{
    Findings findings = {0};
    /* Each result gets its own copies, since settings can differ by target. */
    VEC_EACH (finding, declared) {
        VEC_PUSH(arena, &findings, ARENA_NEW(arena, Finding));
        *findings.items[findings.count - 1] = **finding;
    }
    Findings own = group_by_root_cause(arena, judge(arena, &facts, all_rules));
    VEC_EACH (finding, own)
        VEC_PUSH(arena, &findings, *finding);
    return (CheckResult){
        .subject = subject->name,
        /* An environment for Windows is judged on that, whichever system the target has. */
        .machine = facts.machine->os == target->machine->os ? target->machine : facts.machine,
        .selection = subject->project ? selection_format(arena, target->selection) : "",
        .was_asked_for = target->was_asked_for,
        .stack = facts.stack,
        .outcome = facts_outcome(arena, &facts, findings, trusted),
        .findings = findings,
        .selected = target->selection,
        .facts = facts,
        .route = subject->note,
    };
}

CaseGroups check_cases(Arena *arena, CheckResults results, const Project *project)
{
    CaseGroups groups = {0};
    Map positions = {0};
    VEC_RESERVE(arena, &groups, results.count);
    VEC_EACH (result, results) {
        const Facts *facts = &result->facts;
        if (facts->project != project)
            continue;
        void **group = map_slot(arena, &positions, str_from(result->selection));
        if (!*group) {
            VEC_PUSH(arena, &groups, (CaseGroup){result->selected});
            *group = &groups.items[groups.count - 1];
        }
        VEC_PUSH(arena, &((CaseGroup *)*group)->cases,
                 (Case){facts->machine, facts->stack, result->findings, facts->peers,
                        facts->alternatives, facts->source, result->was_asked_for, result->selected,
                        result->repair && result->repair->overrules ? result->repair->plan.builds
                                                                    : (PlatformPicks){0},
                        result->repair});
    }
    return groups;
}

bool check_route(Check *check, const Subject *subject, Targets targets, CheckResults *results)
{
    Arena *arena = check->arena;
    const Project *project = subject->project;
    Findings declared = {0};
    if (project)
        declared = group_by_root_cause(
            arena, judge(arena, &(Facts){project->manager, project}, all_rules));

    Strings trusted = {0};
    VEC_EACH (name, check->request->trusted)
        VEC_PUSH(arena, &trusted, name_normalize(arena, str_from(*name)));
    if (subject->config)
        strings_add_all(arena, &trusted, subject->config->trusted);

    CheckResults own = {0};
    VEC_RESERVE(arena, &own, targets.count);
    VEC_EACH (given, targets) {
        Facts facts;
        Target target = *given;
        if (subject->note.count && !*selection_format(arena, target.selection))
            target.selection = subject->selection;
        if (subject->facts(&check->inputs, subject, &target, &facts))
            VEC_PUSH(arena, &own, judge_target(arena, subject, &target, facts, declared, trusted));
        else if (!check->fixed_targets.count || !*selection_format(arena, target.selection))
            return false;
    }

    CaseGroups groups = check_cases(arena, own, project);
    VEC_EACH (group, groups) {
        bool is_recipe = own.items[0].facts.recipe;
        if (is_recipe || check->fixed_targets.count)
            advise_other_torch(arena, project, group->cases);
        else
            advise(arena, check->inputs.options.catalog, project, group->cases);
        const Case *advised = group->cases.items;
        VEC_EACH (result, own) {
            if (advised == group->cases.items + group->cases.count ||
                result->findings.items != advised->findings.items ||
                result->facts.machine != advised->machine)
                continue;
            result->repair = advised->repair;
            result->no_repair = advised++->no_repair;
        }
    }
    if (!check_set_severities(check, subject->config, own))
        return false;
    if (results->count)
        VEC_ADD_ALL(arena, results, own);
    else
        *results = own;
    check->heeded |= subject->heeds;
    return true;
}

static bool check_subjects(Check *check, Subjects subjects, CheckResults *results)
{
    VEC_EACH (subject, subjects) {
        Targets targets;
        if (!check_targets(check, subject, &targets) ||
            !check_subject(check, subject, targets, results))
            return false;
    }
    return true;
}

bool check_path(Check *check, const char *path, CheckResults *results)
{
    Subjects subjects = {0};
    return subjects_read(&check->inputs, path, &subjects) &&
           check_subjects(check, subjects, results);
}

static bool check_command(Check *check, const char *command, CheckResults *results)
{
    Subjects subjects = {0};
    return subjects_read_command(&check->inputs, command, &subjects) &&
           check_subjects(check, subjects, results);
}

bool check_begin(Arena *arena, const CheckRequest *request, Check *check, Error *error)
{
    uint64_t limit = request->run_time_limit_ms ? request->run_time_limit_ms : TRIAL_TIME_LIMIT_MS;
    *check = (Check){arena, request, error, {arena, request->warnings}};
    check->inputs = (InputContext){
        .arena = arena,
        .error = error,
        .warnings = request->warnings,
        .root = request->root,
        .python = request->python,
        .selection = request->selection,
        .options = {request->installer, request->build_arguments, request->stage,
                    .catalog = catalog_open(arena, request->warnings)},
        .judges_all_routes = request->all_routes,
        .recipe = &request->recipe,
        .online = request->online,
        .run_time_limit_ms = request->run ? limit : 0,
    };
    if (request->run && request->root)
        return error_in_arguments(error,
                                  "--run cannot run an image's programs; use it in the container");
    return file_system_open(arena, request->root, &check->inputs.system, error);
}

bool check_run(Arena *arena, const CheckRequest *request, CheckResults *results, Error *error)
{
    Check check;
    *results = (CheckResults){0};
    if (!check_begin(arena, request, &check, error) ||
        (request->command && !check_command(&check, request->command, results)) ||
        (request->paths.count == 0 && !request->command && !check_path(&check, NULL, results)))
        return false;
    VEC_EACH (path, request->paths) {
        if (!check_path(&check, *path, results))
            return false;
    }
    if (request->online)
        confirm_repairs(&check, *results);
    cluster_doubt_unseen_nodes(arena, *results);
    check_warn_of_idle_options(&check);

    return !request->run || VEC_ANY(result, *results, result->stack->trial) ||
           error_in_arguments(error,
                              "--run needs an installed environment; install first, or name one");
}

bool check_results_fail(CheckResults results, bool strict)
{
    Severity least = strict ? SEVERITY_WARNING : SEVERITY_ERROR;
    VEC_EACH (result, results) {
        if (strict && result->outcome.verdict == VERDICT_UNKNOWN)
            return true;
        VEC_EACH (finding, result->findings) {
            if ((*finding)->severity >= least)
                return true;
        }
    }
    return false;
}
