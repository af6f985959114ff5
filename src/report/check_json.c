#include "report/check_json.h"
#include "formats/hostlist.h"

#include "advice/repair.h"
#include "installed/trial.h"
#include "project/python_choice.h"
#include "report/check_report.h"
#include "report/cluster.h"
#include "report/fixes.h"

static const char *version_or_null(Arena *arena, const Version *version)
{
    return version ? version_format(arena, version) : NULL;
}

static void put_evidence(JsonWriter *json, const Stack *stack, const Package *package)
{
    json_put_string(
        json, "evidence",
        evidence_name(trial_tried(stack->trial, package) ? EVIDENCE_RAN : package->sheet.evidence));
}

static void put_torch(JsonWriter *json, const Stack *stack)
{
    Arena *arena = json->out->arena;
    const Package *torch = stack_torch(stack);
    if (!torch) {
        json_put_null(json, "torch");
        return;
    }
    json_begin_object(json, "torch");
    json_put_string(json, "version", version_or_null(arena, torch->version));
    json_put_string(json, "flavor", flavor_format(arena, torch->sheet.flavor));
    json_put_string(json, "source", torch->source);
    json_put_string(json, "wheel", torch->wheel);
    put_evidence(json, stack, torch);
    json_end_object(json);
}

static void put_needs(JsonWriter *json, MachineNeeds needs)
{
    Arena *arena = json->out->arena;
    json_begin_object(json, "requires");
    json_put_string(json, "driver", dotted_format(arena, needs.driver));
    if (needs.archs_known)
        json_put_strings(json, "archs", device_codes_as_arch_list(arena, needs.code));
    else
        json_put_null(json, "archs");
    json_end_object(json);
}

static void put_finding(JsonWriter *json, Locator *locator, const Finding *finding)
{
    Position position = locate(locator, finding->place);
    json_begin_object(json, NULL);
    json_put_string(json, "rule", finding->rule->name);
    json_put_string(json, "severity", severity_name(finding->severity));
    json_put_string(json, "message", finding->message);
    json_put_strings(json, "causes", finding->causes);
    json_put_string(json, "help", finding->help);
    json_put_string(json, "package", finding->package);
    json_put_string(json, "file", finding->place.source ? finding->place.source->path : NULL);
    json_put_known_number(json, "line", position.line, position.line > 0);
    json_put_known_number(json, "column", position.column, position.line > 0);
    json_end_object(json);
}

static void put_alternatives(JsonWriter *json, Alternatives alternatives)
{
    Arena *arena = json->out->arena;
    json_begin_array(json, "alternatives");
    VEC_EACH (alternative, alternatives) {
        json_begin_object(json, NULL);
        json_put_string(json, "selection", selection_format(arena, alternative->selection));
        json_put_string(json, "version", version_or_null(arena, alternative->torch->version));
        json_put_string(json, "source", alternative->torch->source);
        json_end_object(json);
    }
    json_end_array(json);
}

static void put_trial(JsonWriter *json, const TrialRun *trial)
{
    static const char *const outcomes[] = {
        [STEP_NOT_TRIED] = "not-tried",
        [STEP_PASSED] = "passed",
        [STEP_FAILED] = "failed",
        [STEP_TIMED_OUT] = "timed-out",
    };
    json_begin_array(json, "ran");
    VEC_EACH (step, trial->steps) {
        json_begin_object(json, NULL);
        json_put_string(json, "package", step->package->name);
        json_put_string(json, "import", step->module);
        json_put_string(json, "launch", step->gpu ? step->gpu->name : step->module ? NULL : "CPU");
        json_put_string(json, "outcome", outcomes[step->outcome]);
        json_put_string(json, "error", step->complaint);
        json_end_object(json);
    }
    json_end_array(json);
}

static void put_gpu_packages(JsonWriter *json, const CheckResult *result)
{
    Arena *arena = json->out->arena;
    json_begin_array(json, "gpu_packages");
    VEC_EACH (each, result->outcome.packages) {
        json_begin_object(json, NULL);
        json_put_string(json, "name", each->package->name);
        json_put_string(json, "version", version_or_null(arena, each->package->version));
        json_put_string(json, "verdict", verdict_name(each->verdict));
        put_evidence(json, result->stack, each->package);
        put_needs(json, each->needs);
        json_end_object(json);
    }
    json_end_array(json);
    Strings unjudged = {0};
    VEC_EACH (package, result->stack->unjudged)
        VEC_PUSH(arena, &unjudged, (*package)->name);
    json_put_strings(json, "unjudged", unjudged);
}

void json_put_outcome(JsonWriter *json, const CheckResult *result)
{
    const Stack *stack = result->stack;
    json_put_string(json, "python",
                    python_format(json->out->arena, stack->python, stack->free_threaded));
    json_put_string(json, "verdict", verdict_name(result->outcome.verdict));
    json_put_string(json, "doubt", result->outcome.doubt);
    json_put_known_number(json, "packages", stack_third_party_count(stack),
                          stack->exclusion == EXCLUDED_NOTHING);
    put_torch(json, stack);
    put_needs(json, result->outcome.needs);
    put_gpu_packages(json, result);
}

void json_put_findings(JsonWriter *json, Locator *locator, Findings findings)
{
    json_begin_array(json, "findings");
    VEC_EACH (finding, findings)
        put_finding(json, locator, *finding);
    json_end_array(json);
}

static void put_repair(JsonWriter *json, const Repair *repair)
{
    if (!repair) {
        json_put_null(json, "repair");
        return;
    }
    json_begin_object(json, "repair");
    json_put_string(json, "summary", repair->summary);
    json_begin_object(json, "packages");
    VEC_EACH (package, repair->packages)
        json_put_string(json, package->name, package->version);
    json_end_object(json);
    json_begin_array(json, "commands");
    VEC_EACH (command, repair->commands)
        json_put_strings(json, NULL, *command);
    json_end_array(json);
    json_put_string(json, "edits", repair->edits);
    json_put_string(json, "verified", repair->is_resolved ? "resolver" : "catalog");
    json_end_object(json);
}

static void put_route(JsonWriter *json, const RouteNote *route)
{
    Place command = route->command;
    json_begin_object(json, "route");
    json_put_string(json, "file", command.source ? command.source->path : NULL);
    json_put_known_number(json, "line", command.source ? place_position(command).line : 0,
                          command.source);
    json_put_string(json, "command",
                    command.source ? route_command_text(json->out->arena, command) : NULL);
    json_put_string(json, "reason", route->why);
    json_put_strings(json, "others", route->others);
    json_end_object(json);
}

static void put_result(JsonWriter *json, Locator *locator, const CheckResult *result)
{
    const Stack *stack = result->stack;
    json_begin_object(json, NULL);
    json_put_string(json, "subject", result->subject);
    json_put_string(json, "target", result->machine->name);
    if (result->machine->nodes.count > 0)
        json_put_string(json, "nodes", hostlist_format(json->out->arena, result->machine->nodes));
    json_put_string(json, "selection", result->selection);
    json_put_string(json, "installer", stack->installer);
    if (result->route.count || result->route.why || result->route.others.count)
        put_route(json, &result->route);
    json_put_outcome(json, result);
    put_alternatives(json, result->facts.alternatives);
    if (stack->trial)
        put_trial(json, stack->trial);
    json_put_findings(json, locator, result->findings);
    put_repair(json, result->repair);
    json_end_object(json);
}

void check_write_json(Text *out, CheckResults results)
{
    check_write_json_with_fixes(out, results, NULL);
}

void check_write_json_with_fixes(Text *out, CheckResults results, const Fixes *fixes)
{
    JsonWriter json = {.out = out};
    Locator locator = {out->arena};
    json_begin_document(&json);
    json_begin_array(&json, "results");
    VEC_EACH (result, results)
        put_result(&json, &locator, result);
    json_end_array(&json);
    cluster_write_json(&json, results);
    if (fixes)
        fixes_put_json(&json, fixes);
    json_end_object(&json);
}
