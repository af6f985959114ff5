/* Other builds for a requirements file. Its indexes serve every platform, so the lines say by local
 * tags and markers who gets what. The result is read back, and kept only if it does as meant. */
#include "advice/fix/pins.h"
#include "advice/fix/steps.h"
#include "advice/instructions.h"
#include "base/url.h"
#include "catalog/indexes.h"
#include "catalog/package_traits.h"
#include "machine/target.h"
#include "project/unlocked.h"

static const RequirementsFile *file_of(const Project *project)
{
    return project_unlocked(project)->file;
}

static bool is_index(const RequirementsLine *line)
{
    return line->kind == LINE_INDEX_URL || line->kind == LINE_EXTRA_INDEX_URL;
}

static const Rule *rerouted(const Fixer *fixer, const Installs *installs, const Case *judged,
                            PickTarget *target)
{
    (void)fixer, (void)installs, (void)judged, (void)target;
    return NULL;
}

static const char *reason_to_leave(const Fixer *fixer, const Installs *installs, const Case *judged)
{
    (void)installs, (void)judged;
    const Project *project = fixer->project;
    if (project_unlocked(project)->demand.is_generated)
        return "a tool wrote this file; edit its input, and compile it again";
    VEC_EACH (line, file_of(project)->lines) {
        const char *name = line->kind == LINE_REQUIREMENT ? line->requirement.name : NULL;
        if (line->is_ignored && is_index(line))
            return "an index follows a requirement on its line; give it a line of its own first";
        if (!name)
            continue;
        if (line->has_hashes)
            return "the file has hashes, so it is a lock; edit its input, and compile it again";
        if (is_cuda_library(name) && line->requirement.specifiers.count)
            return string_format(fixer->arena,
                                 "the file pins %s, which goes with the present build", name);
        if (line->place.source != project->source && !line->is_constraint &&
            package_has_flavors(name))
            return string_format(fixer->arena, "%s is required in %s; run --fix on that file", name,
                                 line->place.source->path);
    }
    return NULL;
}

/* After the other indexes, since --index-url starts their list afresh. */
static void ensure_index(Fixer *fixer, const char *url)
{
    const Source *source = fixer->project->source;
    const RequirementsLine *last = NULL;
    const RequirementsLine *first = NULL;
    if (VEC_ANY(repository, project_unlocked(fixer->project)->demand.repositories,
                repository->url && url_same(str_from(repository->url), str_from(url))))
        return;
    VEC_EACH (line, file_of(fixer->project)->lines) {
        if (line->place.source != source)
            continue;
        first = first ? first : line;
        last = is_index(line) || line->kind == LINE_INCLUDE ? line : last;
    }
    uint32_t at = last ? last->line.end : first ? first->line.start : 0;
    fixer_take_text(
        fixer, source_replace(
                   fixer->arena, source, (Span){at, at},
                   string_format(fixer->arena,
                                 last ? "\n--extra-index-url %s" : "--extra-index-url %s\n", url)));
}

static unsigned platforms_of_line(const Project *project, const RequirementsLine *line)
{
    unsigned platforms = 0;
    VEC_EACH (sample, project->samples) {
        if (marker_holds(line->requirement.marker, &sample->interpreter->markers))
            platforms |= scope_platform(sample->machine->os, sample->machine->cpu);
    }
    return platforms;
}

/* Keeps the line for the other platforms, and puts one for the scope after it. */
static const Source *split_line(Arena *arena, const Source *source, const RequirementsLine *line,
                                Scope scope, const char *specifier)
{
    Str marker = line->requirement.marker_text;
    Str name = str_slice(source->text, line->name.start, line->specifiers.start);
    source =
        source_replace(arena, source, (Span){line->line.end, line->line.end},
                       string_format(arena, "\n%.*s%s; %s", STR_ARG(name), specifier,
                                     marker_both(arena, marker, scope_marker(arena, scope, true))));
    return source_replace(
        arena, source, line->marker,
        string_format(arena, marker.len ? "%s" : "; %s", marker_without(arena, marker, scope)));
}

static const Source *append_line(Arena *arena, const Source *source, const char *line)
{
    uint32_t end = (uint32_t)source->text.len;
    return source_replace(
        arena, source, (Span){end, end},
        string_format(arena, str_ends_with(source->text, "\n") ? "%s\n" : "\n%s", line));
}

static void specify(Fixer *fixer, const char *name, Scope scope, const char *specifier)
{
    Arena *arena = fixer->arena;
    const Project *project = fixer->project;
    const Source *source = project->source;
    const RequirementsFile *file = file_of(project);
    Scope missing = scope;
    /* From the end, so that the spans of earlier lines hold. */
    for (size_t i = file->lines.count; i-- > 0;) {
        const RequirementsLine *line = &file->lines.items[i];
        if (line->kind != LINE_REQUIREMENT || line->place.source != project->source ||
            line->value || !string_equal(line->requirement.name, name))
            continue;
        unsigned platforms = platforms_of_line(project, line);
        missing.platforms &= ~platforms;
        if (!(platforms & scope.platforms) ||
            string_equal(specifiers_format(arena, line->requirement.specifiers), specifier))
            continue;
        source = platforms & ~scope.platforms
                     ? split_line(arena, source, line, scope, specifier)
                     : source_replace(arena, source, line->specifiers, specifier);
    }
    if (missing.platforms)
        source = append_line(
            arena, source,
            string_format(arena, "%s%s; %s", name, specifier, scope_marker(arena, missing, true)));
    if (source != project->source)
        fixer_take_text(fixer, source);
}

/* One of the four platforms: what it had, and what it is to have. */
typedef struct {
    const Machine *machine;
    const BuildPick *pick; /* NULL to keep what it had. */
    const BuildPick *lead; /* The plan's first. */
    Stack before;
} RequirementsForecast;

typedef VEC(RequirementsForecast) Outlooks;

static Stack foresee(const Fixer *fixer, const Machine *machine, Python python)
{
    Stack stack = {0};
    project_stack(fixer->arena, fixer->project, machine, python, (Roots){0}, &stack, NULL);
    return stack;
}

/* A platform keeps what it has, unless that is a companion for another torch than the plan's and
 * its own: that is no more use there than on the plan's platforms. */
static const char *kept_version(Arena *arena, const RequirementsForecast *forecast,
                                const Package *package)
{
    const Package *torch = stack_torch(&forecast->before);
    const Companion *row = companion_next(arena, NULL, package->name, package->version);
    if (package->artifact == ARTIFACT_NONE)
        return NULL;
    bool is_stray = row && torch &&
                    package_is_release(arena, torch, forecast->lead->build->torch) &&
                    !companion_accepts(arena, row, torch->version);
    const char *release = is_stray ? companion_version(arena, forecast->lead, package) : NULL;
    if (!release)
        return version_format(arena, package->version);
    const char *tag = package->version->local;
    return tag ? string_format(arena, "%s+%s", release, tag) : release;
}

/* With its local tag; NULL where the platform is to have no particular one. */
static const char *wanted_version(Arena *arena, const RequirementsForecast *forecast,
                                  const char *name)
{
    const Package *package = stack_find(&forecast->before, name);
    const BuildPick *pick = forecast->pick;
    if (!package || !package->version || package->origin != ORIGIN_INDEX)
        return NULL;
    if (!pick)
        return kept_version(arena, forecast, package);
    const char *release = string_equal(name, "torch") ? dotted_format(arena, pick->build->torch)
                                                      : companion_version(arena, pick, package);
    return release ? pick_tagged_version(arena, pick, name, release) : NULL;
}

static bool is_met(const Fixer *fixer, const RequirementsForecast *forecast, const char *name)
{
    const char *wanted = wanted_version(fixer->arena, forecast, name);
    if (!wanted)
        return true;
    Stack stack = foresee(fixer, forecast->machine,
                          (Python){forecast->before.python, forecast->before.free_threaded});
    const Package *now = stack_find(&stack, name);
    const Package *before = stack_find(&forecast->before, name);
    Flavor flavor = forecast->pick ? forecast->pick->build->flavor : before->sheet.flavor;
    Str series = str_from(wanted);
    if (!now || !now->version || now->artifact == ARTIFACT_NONE ||
        (now == stack_torch(&stack) && !flavor_matches(now->sheet.flavor, flavor)))
        return false;
    const char *version = version_format(fixer->arena, now->version);
    return str_take_suffix(&series, "*") ? strncmp(version, wanted, series.len) == 0
                                         : string_equal(version, wanted);
}

/* `==2.9.1` also takes 2.9.1+cu128, and pip prefers that. */
static const char *specifier_for(const Fixer *fixer, const RequirementsForecast *forecast,
                                 const char *name)
{
    const char *version = wanted_version(fixer->arena, forecast, name);
    bool has_rival =
        VEC_ANY(line, file_of(fixer->project)->lines,
                is_index(line) && index_flavor(line->value).backend != BACKEND_UNKNOWN);
    if (!version)
        return NULL;
    bool is_strict = has_rival && !strpbrk(version, "+*") && package_has_flavors(name);
    return string_format(fixer->arena, is_strict ? "===%s" : "==%s", version);
}

static bool is_pinned(const RequirementsForecast *forecast, const char *name)
{
    const Prediction *prediction = stack_find(&forecast->before, name)->prediction;
    return prediction && prediction->allowed.count == 1 &&
           prediction->allowed.items[0].comparison == OPERATOR_EQUAL;
}

/* Writes the package's version for the plan's platforms; or for those others that it has moved. */
static void settle(Fixer *fixer, Outlooks outlooks, const char *name, bool planned)
{
    unsigned done = 0;
    VEC_EACH (forecast, outlooks) {
        const char *specifier = specifier_for(fixer, forecast, name);
        bool follows_index = package_has_flavors(name);
        if (fixer->refusal || !specifier || (forecast->pick != NULL) != planned ||
            (done & scope_platform(forecast->machine->os, forecast->machine->cpu)) ||
            (!(planned && follows_index) && is_met(fixer, forecast, name)))
            continue;
        Scope scope = {0};
        VEC_EACH (other, outlooks) {
            if (string_equal(specifier_for(fixer, other, name), specifier) &&
                (other->pick || is_pinned(other, name) || !is_met(fixer, other, name)))
                scope.platforms |= scope_platform(other->machine->os, other->machine->cpu);
        }
        done |= scope.platforms;
        specify(fixer, name, scope, specifier);
    }
}

static void weigh(Fixer *fixer, const RequirementsForecast *forecast, const char *name)
{
    Arena *arena = fixer->arena;
    const char *wanted = wanted_version(arena, forecast, name);
    const Package *before = stack_find(&forecast->before, name);
    if (!wanted)
        return;
    const char *release = str_copy(arena, (Str){wanted, strcspn(wanted, "+")});
    if (!string_equal(release, public_version(arena, before->version)))
        mark_unsafe(fixer, "it moves %s from %s to %s", name,
                    public_version(arena, before->version), release);
    if (!is_met(fixer, forecast, name))
        decline(fixer, "%s would not then take %s %s on %s", fixer->project->manager->name, name,
                wanted, forecast->machine->name);
}

/* The plan may have no wheels for a Python that was only a guess. */
static Python python_for(const Stack *stack, PlatformPicks plan)
{
    Python python = {stack->python, stack->free_threaded};
    VEC_EACH (pick, plan) {
        if (stack->open_pythons && dotted_compare(python.version, pick->last_python) > 0)
            python.version = python_newest_patch(pick->last_python);
    }
    return python;
}

/* Where PyPI is out of reach, its builds are to be had from the index of their flavor. */
static void take_from_reachable(const Project *project, PlatformPicks plan)
{
    if (VEC_ANY(repository, project_unlocked(project)->demand.repositories,
                !repository->url || !pytorch_index_base(repository->url).len))
        return;
    VEC_EACH (pick, plan) {
        if (!pick->from_index && pick->build->os != OS_MACOS) {
            pick->from_index = true;
            pick->keeps_index = false;
        }
    }
}

static void apply(Fixer *fixer, const Installs *installs, const Stack *stack, PlatformPicks plan,
                  Strings names)
{
    (void)installs;
    Arena *arena = fixer->arena;
    Machines platforms = target_platforms(arena);
    Python python = python_for(stack, plan);
    take_from_reachable(fixer->project, plan);
    Outlooks outlooks = {0};
    VEC_EACH (machine, platforms)
        VEC_PUSH(arena, &outlooks,
                 (RequirementsForecast){machine, plan_pick(plan, machine), plan.items,
                                        foresee(fixer, machine, python)});
    Mirror mirror = {0};
    VEC_EACH (line, file_of(fixer->project)->lines) {
        if (is_index(line))
            mirror_add_torch_source(&mirror, line->written);
    }
    VEC_EACH (pick, plan) {
        if (pick->from_index && !pick->keeps_index)
            ensure_index(fixer, mirror_url(arena, &mirror, pick->build->flavor));
    }
    for (int planned = 1; planned >= 0; planned--) {
        VEC_EACH (name, names)
            settle(fixer, outlooks, *name, planned);
    }
    VEC_EACH (name, names) {
        VEC_EACH (forecast, outlooks)
            weigh(fixer, forecast, *name);
    }
}

const BuildEditor requirements_editor = {rerouted, reason_to_leave, apply};
