#include "catalog/builds.h"
#include "catalog/companions.h"
#include "catalog/package_traits.h"
#include "rules/known_breaks.h"
#include "rules/rules.h"
#include "rules/wording.h"

/* What a row's second half is in this stack. */
typedef struct {
    const char *title; /* NULL if nothing fits. */
    const Package *package;
    bool is_guess;
} Counterpart;

static bool holds_release(Arena *arena, const char *range, const char *release)
{
    Version version;
    return release && version_parse(arena, str_from(release), &version) &&
           table_covers_version(arena, range, &version);
}

static Counterpart find_gpu(const Judgement *judgement, const KnownBreak *row)
{
    Arena *arena = judgement->arena;
    const Gpu *gpu =
        VEC_FIND(each, judgement->machine->gpus,
                 each->arch.vendor == VENDOR_NVIDIA &&
                     holds_release(arena, row->other_versions, arch_format(arena, each->arch)));
    return (Counterpart){gpu ? gpu_title(arena, gpu) : NULL};
}

static bool holds_back(const Judgement *judgement, const Package *package, const KnownBreak *row)
{
    const PackageTrait *limit =
        package_trait_find(judgement->arena, TRAIT_HOLDS_BACK, package->name, package->version,
                           judgement->machine->os);
    return limit && string_equal(limit->value, row->fix);
}

/* A file that is not locked names only some packages, and the installer adds the newest of the
 * rest, or the one that goes with torch. */
static Counterpart find_brought_in(const Judgement *judgement, const KnownBreak *row,
                                   const Package *package)
{
    Arena *arena = judgement->arena;
    const Package *torch = stack_torch(judgement->stack);
    if (!row->brings_other || !package->prediction || package->prediction->is_generated)
        return (Counterpart){0};
    if (VEC_ANY(other, judgement->stack->packages, holds_back(judgement, *other, row)))
        return (Counterpart){0};
    if (torch && torch->version && package_has_flavors(row->other)) {
        const Companion *companion = companion_for_torch(arena, row->other, torch->version);
        Str release = str_from(companion ? companion->version : NULL);
        str_take_suffix(&release, ".*");
        if (!holds_release(arena, row->other_versions, str_copy(arena, release)))
            return (Counterpart){0};
    }
    return (Counterpart){string_format(arena, "the %s that it brings in", row->other), NULL, true};
}

static Counterpart find_counterpart(const Judgement *judgement, const KnownBreak *row,
                                    const Package *package)
{
    Arena *arena = judgement->arena;
    if (!row->other)
        return (Counterpart){"the options that it was built with"};
    if (string_equal(row->other, BREAK_OTHER_GPU))
        return find_gpu(judgement, row);
    const Package *other = stack_find(judgement->stack, row->other);
    if (!other)
        return find_brought_in(judgement, row, package);
    if (!other->version && other->prediction && row->brings_other &&
        (!other->prediction->allowed.count || row->other_versions[0] == '<'))
        return find_brought_in(judgement, row, package);
    if (other->artifact == ARTIFACT_NONE || (row->is_condas && !other->conda_name) ||
        !package_is_in_range(arena, other, row->other_versions))
        return (Counterpart){0};
    return other->version
               ? (Counterpart){package_title(arena, other), other}
               : (Counterpart){string_format(arena, "the newest %s", other->name), other, true};
}

static void advise(Judgement *judgement, Finding *finding, const KnownBreak *row)
{
    Arena *arena = judgement->arena;
    bool is_condas = finding->subject->conda_name;
    if (!row->fix) {
        finding->help = row->advice;
        return;
    }
    finding->help = string_format(arena, "%s: `%s`%s%s",
                                  is_condas               ? "ask conda for"
                                  : strchr(row->fix, '<') ? "go back"
                                                          : "upgrade",
                                  is_condas ? row->fix : install_command(judgement, row->fix),
                                  row->advice ? "; or " : "", row->advice ? row->advice : "");
    finding->other_help = row->advice;
    /* The search chooses the catalog's releases, but a bound is enough for what only comes along.
     */
    const Package *other = finding->against;
    bool bounds_other = other && other->prediction && other->prediction->needed_by &&
                        !package_has_flavors(other->name) &&
                        str_starts_with(str_from(row->fix), other->name);
    if ((bounds_other || !row->fix_is_in_catalog) && !is_condas && row->effect != BREAK_SOMETIMES)
        VEC_PUSH(arena, &finding->installs, row->fix);
}

static void flag_break(Judgement *judgement, const KnownBreak *row, const Package *package,
                       Counterpart other)
{
    static const char *const verbs[] = {"does not import", "does not work", "can fail"};
    Arena *arena = judgement->arena;
    Finding *finding = flag_package(
        judgement, package, "%s %s %s %s", package_title(arena, package), verbs[row->effect],
        string_equal(row->other, BREAK_OTHER_GPU) ? "on" : "with", other.title);
    if (row->note)
        add_cause(judgement, finding, "%s", row->note);
    add_cause(judgement, finding, "the message is: %s", row->message);
    if (row->other_versions)
        add_cause(judgement, finding, "known for %s%s with %s%s (%s)", row->package,
                  row->versions ? row->versions : "", row->other, row->other_versions, row->source);
    add_route(judgement, finding, package);
    finding->against = other.package;
    finding->is_doubtful = other.is_guess || (!package->version && row->versions);
    finding->harm = row->effect == BREAK_SOMETIMES ? HARM_MINOR : HARM_USUAL;
    advise(judgement, finding, row);
}

static void check(Judgement *judgement)
{
    const Stack *stack = judgement->stack;
    VEC_EACH (item, stack->packages) {
        for (const KnownBreak *row = NULL; (row = known_break_next(row, (*item)->name));) {
            Counterpart other =
                known_break_is_about(judgement->arena, row, *item, stack, judgement->machine)
                    ? find_counterpart(judgement, row, *item)
                    : (Counterpart){0};
            if (other.title)
                flag_break(judgement, row, *item, other);
        }
    }
}

const Rule rule_known_break = {
    .name = "known-break",
    .severity = SEVERITY_ERROR,
    .verdict = VERDICT_FAILS,
    .summary = "A release is known to break beside another, though no metadata says so",
    .details = "A package uses something that a later release of another removed, or that an\n"
               "earlier one lacks, and sets no bound. It is an error where the import or the\n"
               "package's main job fails, and a warning where only some uses do, or where the\n"
               "other release is not pinned. An installed file that was patched is believed.",
    .bad = "dependencies = [\"pyannote-audio==3.4.0\", \"torchaudio==2.9.1\"]",
    .good = "dependencies = [\"pyannote-audio==3.4.0\", \"torchaudio==2.8.0\"]",
    .check_stack = check,
};
