/* Which build each platform is to get. How that is written is up to the kind of file. */
#include "advice/fix/steps.h"
#include "advice/other_torch.h"
#include "rules/rules.h"

/* A platform whose torch is to change, or whose companions are to follow it. */
typedef struct {
    const Case *judged;
    const Rule *rule;
    bool is_minor; /* Only a note asks for it. */
} BuildChange;

typedef struct {
    Fixer *fixer;
    const BuildEditor *editor;
    unsigned gpu_platforms;
    Installs installs;
    PickTargets targets;
    VEC(BuildChange) changes;
} BuildFix;

static bool is_about_build(Arena *arena, const Finding *finding)
{
    return finding_wants_other_torch(finding) || finding->rule == &rule_source_mismatch ||
           (finding->remedy == REMEDY_MATCH_TORCH &&
            strings_contain(tabled_package_names(arena), finding->package));
}

static const Finding *build_finding(Arena *arena, const Case *judged)
{
    return VEC_FIRST(finding, judged->findings, is_about_build(arena, *finding));
}

static const char *platform_of(const Machine *machine)
{
    return platform_name(machine->os, machine->cpu);
}

static void add_change(BuildFix *fix, BuildChange change)
{
    VEC_EACH (other, fix->changes) {
        if (string_equal(platform_of(other->judged->machine),
                         platform_of(change.judged->machine))) {
            other->is_minor &= change.is_minor;
            return;
        }
    }
    VEC_PUSH(fix->fixer->arena, &fix->changes, change);
}

static void refuse(Fixer *fixer, const Case *judged, const Rule *rule, const char *reason)
{
    attempt_begin(fixer);
    decline(fixer, "%s", reason);
    attempt_end(fixer, rule,
                string_format(fixer->arena, "change torch on %s", platform_of(judged->machine)));
}

static const char *reason_to_leave(const BuildFix *fix, const Case *judged, bool wants_other)
{
    const Fixer *fixer = fix->fixer;
    const Package *torch = stack_torch(judged->stack);
    if (torch->origin != ORIGIN_INDEX || !torch->version)
        return "torch is not taken from an index that the tables know";
    const char *alternative =
        wants_other ? help_from_alternative(fixer->arena, fixer->original, judged) : NULL;
    return alternative ? alternative : fix->editor->reason_to_leave(fixer, &fix->installs, judged);
}

static void take_in_case(BuildFix *fix, const Case *judged)
{
    Fixer *fixer = fix->fixer;
    PickTarget target = case_target(judged);
    const Finding *finding = build_finding(fixer->arena, judged);
    if (finding && finding->rule == &rule_unused_cuda &&
        case_yields_to_gpus(judged, fix->gpu_platforms, &target)) {
        refuse(fixer, judged, finding->rule,
               "other targets there need CUDA; give this one an extra of its own");
        VEC_PUSH(fixer->arena, &fix->targets, target);
        return;
    }
    const Rule *rerouted_by = fix->editor->rerouted(fixer, &fix->installs, judged, &target);
    const char *reason =
        finding && !rerouted_by ? reason_to_leave(fix, judged, !target.is_content) : NULL;
    if (reason) {
        refuse(fixer, judged, finding->rule, reason);
        return;
    }
    if (rerouted_by || finding)
        add_change(fix, (BuildChange){judged, rerouted_by ? rerouted_by : finding->rule,
                                      !rerouted_by && finding->severity == SEVERITY_NOTE});
    if (rerouted_by || finding || sheet_suits(&stack_torch(judged->stack)->sheet, &target))
        VEC_PUSH(fixer->arena, &fix->targets, target);
}

/* An earlier step may have sent platforms that are no target to another index. */
static void take_in_peers(BuildFix *fix, const CaseGroup *group)
{
    Arena *arena = fix->fixer->arena;
    Peers peers = group->cases.items ? group->cases.items[0].peers : (Peers){0};
    VEC_EACH (peer, peers) {
        bool is_target =
            VEC_ANY(judged, group->cases,
                    string_equal(platform_of(judged->machine), platform_of(peer->machine)));
        if (is_target || !stack_torch(peer->stack))
            continue;
        Case *other = ARENA_NEW(arena, Case);
        *other = (Case){peer->machine, peer->stack};
        PickTarget target = case_target(other);
        const Rule *rule = fix->editor->rerouted(fix->fixer, &fix->installs, other, &target);
        if (rule) {
            add_change(fix, (BuildChange){other, rule});
            VEC_PUSH(arena, &fix->targets, target);
        }
    }
}

/* Of a move, the platforms that merely follow are left out. */
static const char *describe(Arena *arena, PlatformPicks whole, const Machine *first)
{
    PlatformPicks plan =
        VEC_FILTER(arena, pick, whole, !pick->keeps_index || pick == plan_pick(whole, first));
    Strings parts = {0};
    VEC_EACH (pick, plan) {
        Strings platforms = {0};
        VEC_EACH (other, plan) {
            if (string_equal(pick_title(arena, pick), pick_title(arena, other)))
                VEC_PUSH(arena, &platforms, platform_name(other->build->os, other->build->cpu));
        }
        strings_add_new(arena, &parts,
                        string_format(arena, "%s on %s", pick_title(arena, pick),
                                      strings_prose(arena, platforms, "and")));
    }
    return string_format(arena, "take %s%s", strings_join(arena, parts, "; "),
                         whole.items[0].companions.count ? ", with its companions" : "");
}

/* A companion from the default index is no reason to hold back a fix that keeps torch's release. */
static Strings names_to_suit(const BuildFix *fix, const BuildChange *change, PlatformPicks plan)
{
    Arena *arena = fix->fixer->arena;
    const Finding *finding = build_finding(arena, change->judged);
    bool takes_all =
        fix->fixer->allow_unsafe ||
        !package_is_release(arena, stack_torch(change->judged->stack), plan.items[0].build->torch);

    Strings names = {0};
    VEC_PUSH(arena, &names, "torch");
    for (size_t i = companion_package_count; i-- > 0;) {
        const char *name = companion_packages[i].name;
        if (!companion_packages[i].comes_with_torch &&
            (takes_all || companion_packages[i].has_flavors ||
             (finding && string_equal(finding->package, name))))
            VEC_PUSH(arena, &names, name);
    }
    return names;
}

static bool carry_out(BuildFix *fix, const BuildChange *change, PlatformPicks plan)
{
    Fixer *fixer = fix->fixer;
    attempt_begin(fixer);
    if (change->is_minor)
        mark_unsafe(fixer, "it takes the GPU from every other %s machine",
                    platform_of(change->judged->machine));
    const Prediction *prediction = stack_torch(change->judged->stack)->prediction;
    if (prediction && prediction->is_doubtful)
        mark_unsafe(fixer, "nothing is locked, and the release that it pins is a guess");
    fix->editor->apply(fixer, &fix->installs, change->judged->stack, plan,
                       names_to_suit(fix, change, plan));
    if (fixer->project == fixer->original)
        decline(fixer, "the project's own files already ask for that");
    return attempt_end(fixer, change->rule, describe(fixer->arena, plan, change->judged->machine));
}

/* Says whether all platforms have moved to another release, which leaves nothing more to do. */
static bool try_move(BuildFix *fix, const BuildChange *change)
{
    Fixer *fixer = fix->fixer;
    const Case *judged = change->judged;
    PlatformPicks plan = plan_of_move(fixer->arena, judged, fix->targets);
    if (plan.count)
        return carry_out(fix, change, plan);
    PickTarget target = case_target(judged);
    bool has_own = plan_of_move(fixer->arena, judged, (PickTargets){&target, 1, 1}).count > 0;
    refuse(fixer, judged, change->rule,
           has_own ? "no one build supports all the targets; give them extras of their own"
                   : help_without_build(fixer->arena, judged).text);
    return false;
}

/* Platforms that get one build are written together, if they have one torch now. */
static void stay_in_place(BuildFix *fix, PlatformPicks *plans)
{
    Arena *arena = fix->fixer->arena;
    for (size_t i = 0; i < fix->changes.count; i++) {
        const BuildChange *change = &fix->changes.items[i];
        PlatformPicks plan = plans[i];
        for (size_t other = i + 1; plan.count && other < fix->changes.count; other++) {
            const BuildChange *later = &fix->changes.items[other];
            if (plans[other].count && later->is_minor == change->is_minor &&
                string_equal(pick_title(arena, plans[other].items),
                             pick_title(arena, plan.items))) {
                VEC_PUSH(arena, &plan, plans[other].items[0]);
                plans[other].count = 0;
            }
        }
        if (plan.count)
            carry_out(fix, change, plan);
    }
}

void fix_builds(Fixer *fixer, const CaseGroup *group, const BuildEditor *editor)
{
    BuildFix fix = {fixer, editor, platforms_with_gpus(group->cases)};
    bool may_have_work =
        fixer->project != fixer->original || group_build_finding(fixer->arena, group);
    if (!may_have_work || !installs_of(fixer, &group->selection, &fix.installs))
        return;
    Map kinds = {0};
    VEC_EACH (judged, group->cases) {
        if (!stack_torch(judged->stack))
            continue;
        PickTarget target = case_target(judged);
        if (map_add_new(fixer->arena, &kinds, str_from(target_kind(fixer->arena, &target))))
            take_in_case(&fix, judged);
    }
    take_in_peers(&fix, group);

    PlatformPicks *plans = ARENA_ARRAY(fixer->arena, PlatformPicks, fix.changes.count + 1);
    for (size_t i = 0; i < fix.changes.count; i++) {
        const BuildChange *change = &fix.changes.items[i];
        plans[i] = plan_in_place(fixer->arena, change->judged, fix.targets);
        if (plans[i].count)
            continue;
        /* Of a torch that the tables lack, only a finding says that it must go. */
        if (case_wants_other_torch(change->judged) && try_move(&fix, change))
            return;
        if (!case_wants_other_torch(change->judged) && build_finding(fixer->arena, change->judged))
            refuse(fixer, change->judged, change->rule, "the tables have no build that would do");
    }
    stay_in_place(&fix, plans);
}

const Finding *group_build_finding(Arena *arena, const CaseGroup *group)
{
    VEC_EACH (judged, group->cases) {
        const Finding *finding = build_finding(arena, judged);
        if (finding)
            return finding;
    }
    return NULL;
}
