#include "project/predict/family.h"

#include "catalog/package_traits.h"
#include "project/predict/releases.h"

/* A release that a companion could be, in the order of preference. */
typedef struct {
    const Candidate *candidate; /* NULL for one that is taken at its word. */
    Specifiers torch;
} CompanionChoice;

typedef VEC(CompanionChoice) CompanionChoices;

static CompanionChoices options_of(const Resolution *resolution, const PlannedPackage *planned)
{
    Arena *arena = resolution->arena;
    const Package *package = planned->package;
    CompanionChoices options = {0};
    /* Those that cannot be taken come last: they still tell which torch was meant. */
    for (int pass = 0; pass < 2; pass++) {
        VEC_EACH (candidate, planned->search.candidates) {
            if (resolution_can_take(resolution, candidate) == (pass == 0))
                VEC_PUSH(arena, &options,
                         (CompanionChoice){candidate, torch_demanded_by(arena, package->name,
                                                                        &candidate->version)});
        }
    }
    if (options.count == 0 && package->version)
        VEC_PUSH(
            arena, &options,
            (CompanionChoice){NULL, torch_demanded_by(arena, package->name, package->version)});
    return options;
}

static const CompanionChoice *option_for(CompanionChoices options, const Version *torch)
{
    return VEC_FIND(option, options, specifiers_allow(option->torch, torch));
}

/* torch's own pin on triton, which its CUDA builds for Linux have. */
static bool suits_triton(const Resolution *resolution, const Candidate *torch)
{
    const MergedWant *triton = map_get(&resolution->needs_by_name, STR("triton"));
    if (!triton || !torch->row || torch->row->flavor.backend != BACKEND_CUDA ||
        torch->row->os != OS_LINUX || torch->row->cpu != CPU_X86_64)
        return true;
    const Companion *row = companion_for_torch(resolution->arena, "triton", &torch->version);
    Version version;
    Str text = str_from(row ? row->version : NULL);
    str_take_suffix(&text, ".*");
    return !version_parse(resolution->arena, text, &version) ||
           specifiers_allow(triton->specifiers, &version);
}

bool torch_is_preferred(const Resolution *resolution, const MergedWant *need,
                        const Candidate *candidate)
{
    return specifiers_allow(need->preferences, &candidate->version) &&
           suits_triton(resolution, candidate);
}

/* The search for torch asks for less and less, until something is found. */
typedef enum { ASK_ALL, ASK_REQUIRED, ASK_ANY_WHEEL, ASK_NO_COMPANIONS, ASK_NOTHING } Strictness;

static bool will_do(const Resolution *resolution, const PlannedPackage *torch,
                    const Candidate *candidate, const CompanionChoices *options, size_t count,
                    Strictness strictness)
{
    if (strictness == ASK_ALL && !torch_is_preferred(resolution, torch->need, candidate))
        return false;
    if (strictness != ASK_ANY_WHEEL && strictness != ASK_NOTHING &&
        !resolution_can_take(resolution, candidate))
        return false;
    for (size_t i = 0; strictness < ASK_NO_COMPANIONS && i < count; i++) {
        if (options[i].count && !option_for(options[i], &candidate->version))
            return false;
    }
    return true;
}

/* Where a tagged build has no wheel, uv's lock falls back on the same release without the tag. */
static const Candidate *or_untagged(const Resolution *resolution, const PlannedPackage *planned,
                                    const Candidate *candidate)
{
    Version release = version_public(&candidate->version);
    VEC_EACH (other, planned->search.candidates) {
        if (!candidate->fits && other->fits && resolution->demand->installer == INSTALLER_UV &&
            version_compare(&other->version, &release) == 0)
            return other;
    }
    return candidate;
}

static const Candidate *choose_torch(const Resolution *resolution, const PlannedPackage *torch,
                                     const CompanionChoices *options, size_t count)
{
    for (Strictness strictness = ASK_ALL; strictness <= ASK_NOTHING; strictness++) {
        VEC_EACH (candidate, torch->search.candidates) {
            if (will_do(resolution, torch, candidate, options, count, strictness))
                return or_untagged(resolution, torch, candidate);
        }
    }
    return NULL;
}

static void take(PlannedPackage *planned, const Candidate *candidate)
{
    Package *package = planned->package;
    planned->candidate = candidate;
    package->version = &candidate->version;
    package->source = repository_title(candidate->index->repository);
    package->origin = candidate->wheel ? ORIGIN_FILE : ORIGIN_INDEX;
    package->wheel = candidate->wheel;
}

static bool are_one_series(Candidates candidates)
{
    VEC_EACH (candidate, candidates) {
        const Version *first = &candidates.items[0].version;
        if (version_part(&candidate->version, 0) != version_part(first, 0) ||
            version_part(&candidate->version, 1) != version_part(first, 1))
            return false;
    }
    return true;
}

/* A package that holds torch to a release of which the tables know nothing. */
static const char *hidden_pin(const Resolution *resolution, PlannedPackages others)
{
    Arena *arena = resolution->arena;
    VEC_EACH (planned, others) {
        const Package *package = planned->package;
        bool is_tabled =
            planned->search.candidates.count ||
            (package->version && companion_next(arena, NULL, package->name, package->version));
        if (!is_tabled && (package->version || planned->need->specifiers.count) &&
            package_trait_find(arena, TRAIT_PINS_TORCH, package->name, NULL, OS_UNKNOWN))
            return package_title(arena, package);
    }
    VEC_EACH (item, resolution->needs) {
        const MergedWant *need = *item;
        if (need->is_asked_for && !need->is_removed && !companion_package_find(need->name) &&
            (need->hides_torch_pin || package_has_trait(need->name, TRAIT_PINS_TORCH)))
            return need->name;
    }
    return NULL;
}

static void explain_choice(const Resolution *resolution, PlannedPackage *torch)
{
    Arena *arena = resolution->arena;
    const Package *package = torch->package;
    const char *installer = installer_name(resolution->demand->installer);
    bool has_rivals = VEC_ANY(index, torch->search.indexes,
                              index->role <= INDEX_FOLDER && index != torch->candidate->index);
    const Version *pin = need_pin(torch->need);
    if (torch->search.has_stand_in || torch->prediction->reason ||
        (pin && (pin->local || !has_rivals)))
        return;
    const char *rule = has_rivals && resolution->demand->installer != INSTALLER_UV
                           ? "pools its indexes and takes the highest version"
                           : "takes the newest release that it may";
    torch->prediction->reason =
        string_format(arena, "nothing is locked: %s %s, which by the tables is %s from %s",
                      installer, rule, package_title(arena, package), package->source);
}

static void settle_torch(const Resolution *resolution, PlannedPackage *torch,
                         PlannedPackages others, const CompanionChoices *options)
{
    torch->candidate = choose_torch(resolution, torch, options, others.count);
    if (torch_yields_to_unknown_index(resolution, torch))
        return;
    if (!torch->candidate) {
        torch_explain_no_candidate(resolution, torch);
        return;
    }
    bool is_open = !are_one_series(torch->search.candidates) && !torch->need->is_overridden;
    const char *holder = is_open ? hidden_pin(resolution, others) : NULL;
    if (holder) {
        planned_give_up(torch, string_format(resolution->arena,
                                             "%s decides which torch is installed, and the tables "
                                             "do not say how; pin torch, or check a lock",
                                             holder));
        return;
    }
    take(torch, torch->candidate);
    /* Every release has a CPU build, but other flavors come and go. */
    bool may_be_missing = torch->candidate->is_presumed && torch->search.indexes.count > 1 &&
                          torch->candidate->index->flavor.backend != BACKEND_CPU;
    torch->prediction->is_doubtful |= may_be_missing || (is_open && resolution->demand->unread);
    explain_choice(resolution, torch);
    if (!torch->candidate->fits || torch->candidate->misfits)
        torch_explain_misfit(resolution, torch);
}

/* PyTorch's own copy may exist unknown to the tables, or tie with PyPI's and be preferred. */
static bool may_come_with_torch(const PlannedPackage *torch, const PlannedPackage *planned)
{
    const SearchedIndex *home = torch->candidate ? torch->candidate->index : NULL;
    if (!home)
        return !torch->is_settled;
    VEC_EACH (index, planned->search.indexes) {
        bool is_home = index->repository == home->repository;
        if (index != planned->candidate->index && planned->candidate->index->role == INDEX_PYPI &&
            ((is_home && home->role != INDEX_PYPI) || index->role == INDEX_CUSTOM))
            return true;
    }
    return false;
}

static bool has_unknown_index(const PlannedPackage *planned)
{
    return VEC_ANY(index, planned->search.indexes,
                   index->role == INDEX_NIGHTLY || index->role == INDEX_CUSTOM);
}

/* A release that takes later torches need not have a wheel wherever those have. */
static bool lacks_wheel(const Resolution *resolution, const PlannedPackage *torch,
                        const PlannedPackage *planned)
{
    const Package *package = planned->package;
    if (!torch->candidate || torch->prediction->obstacle || planned->prediction->obstacle ||
        !package->version || !package_has_flavors(package->name))
        return false;
    if (VEC_ANY(index, planned->search.indexes, index->role >= INDEX_FOLDER))
        return false;
    if (VEC_ANY(candidate, planned->search.candidates, candidate->fits))
        return false;
    const Companion *row = companion_next(resolution->arena, NULL, package->name, package->version);
    return row && dotted_known(row->partner);
}

static void settle_companion(const Resolution *resolution, const PlannedPackage *torch,
                             PlannedPackage *planned, CompanionChoices options)
{
    Package *package = planned->package;
    const Version *version = torch->package->version;
    bool is_pinned = package->version != NULL;
    bool is_guessable = version && !version_is_prerelease(version) &&
                        dotted_compare(package_release(torch->package), torch_builds[0].torch) >= 0;
    const CompanionChoice *option = version ? option_for(options, version) : NULL;
    if (options.count && !option && version && (is_pinned || torch->candidate)) {
        option = &options.items[options.count - 1];
        if (!torch->need->is_overridden && !torch->is_settled)
            planned->prediction->obstacle = string_format(
                resolution->arena, "it requires torch%s, so %s refuses to install the two",
                specifiers_format(resolution->arena, option->torch),
                installer_name(resolution->demand->installer));
        planned->prediction->is_doubtful =
            (!torch->candidate && !torch->is_settled) || has_unknown_index(planned);
    }
    if (planned->is_settled)
        return;
    if (lacks_wheel(resolution, torch, planned)) {
        package->artifact = ARTIFACT_NONE;
        planned->prediction->obstacle =
            "by the tables, it was not published for this flavor and Python";
        planned->prediction->is_doubtful = true;
    }
    if (option && option->candidate && option->candidate->lacks_own_wheel &&
        !planned->prediction->obstacle && !torch->prediction->obstacle) {
        package->artifact = ARTIFACT_NONE;
        planned->prediction->obstacle =
            "its torch has wheels for this platform and Python, but it has none";
    }
    if (option && option->candidate && (is_pinned || is_guessable) && !torch->is_untabled) {
        take(planned, or_untagged(resolution, planned, option->candidate));
        planned->is_untabled = may_come_with_torch(torch, planned);
        planned->prediction->lacks_index =
            planned->search.has_stand_in && !torch->search.has_stand_in;
        if (!is_pinned && !planned->prediction->obstacle && !planned->prediction->reason)
            planned->prediction->reason =
                string_format(resolution->arena,
                              "%s is not pinned, and %s takes the newest that its metadata allows",
                              package->name, installer_name(resolution->demand->installer));
    } else {
        planned->is_untabled = true;
    }
}

void family_choose(const Resolution *resolution, PlannedPackage *torch, PlannedPackages others)
{
    CompanionChoices *options = ARENA_ARRAY(resolution->arena, CompanionChoices, others.count);
    for (size_t i = 0; i < others.count; i++)
        options[i] = options_of(resolution, &others.items[i]);
    if (!torch->is_settled) {
        torch->prediction->lacks_index = torch->search.has_stand_in;
        settle_torch(resolution, torch, others, options);
    }
    for (size_t i = 0; i < others.count; i++)
        settle_companion(resolution, torch, &others.items[i], options[i]);
}
