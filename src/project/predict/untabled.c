/* The cases in which the tables cannot name the torch, or show that there is none. */
#include "catalog/versions.h"
#include "project/predict/family.h"

#define OLDEST_BUILD (&torch_builds[0])
#define NEWEST_BUILD (&torch_builds[torch_build_count - 1])

/* Whether the tables have a build for the host's platform. An unknown backend or release is any. */
static bool platform_has_builds(const WheelHost *host, Backend backend, Dotted release)
{
    BuildQuery query = {.flavor = {backend}, .release = release, .host = {host->os, host->cpu}};
    return build_next(&query, NULL) != NULL;
}

void planned_give_up(PlannedPackage *torch, const char *doubt)
{
    torch->candidate = NULL;
    torch->is_untabled = true;
    torch->package->source = NULL;
    torch->prediction->doubt = doubt;
}

static bool allows(Arena *arena, Specifiers specifiers, const char *text)
{
    Version version;
    return version_parse(arena, str_from(text), &version) && specifiers_allow(specifiers, &version);
}

static bool allows_older(Arena *arena, Specifiers specifiers)
{
    Version older = release_version(arena, known_versions.torch_before_tables);
    return specifiers_allow(specifiers, &older);
}

/* A nightly is a pre-release of some later series, and loses to the releases of its own. */
static bool nightly_can_win(const Resolution *resolution, const PlannedPackage *torch)
{
    const Version *best = &torch->candidate->version;
    bool takes_prereleases =
        resolution->demand->takes_prereleases ||
        VEC_ANY(specifier, torch->need->specifiers, version_is_prerelease(&specifier->version));
    return takes_prereleases &&
           allows(resolution->arena, torch->need->specifiers,
                  string_format(resolution->arena, "%llu.%llu.0.dev99999999",
                                (unsigned long long)version_part(best, 0),
                                (unsigned long long)version_part(best, 1) + 1));
}

static bool can_win(const Resolution *resolution, const PlannedPackage *torch,
                    const SearchedIndex *index)
{
    const Candidate *candidate =
        torch->candidate && resolution_can_take(resolution, torch->candidate) ? torch->candidate
                                                                              : NULL;
    const Version *pin = need_pin(torch->need);
    unsigned rank = index->repository->rank;
    bool captures = resolution->demand->stops_at_first_index && !index->repository->is_links;
    if (index->role <= INDEX_FOLDER || (candidate && rank > candidate->index->repository->rank) ||
        (torch->candidate && pin && pin->local))
        return false;
    if (index->role == INDEX_UNKNOWN) {
        bool has_pypi = VEC_ANY(other, torch->search.indexes, other->role == INDEX_PYPI);
        bool comes_first = candidate && candidate->index->role != INDEX_PYPI &&
                           rank < candidate->index->repository->rank;
        return (captures && comes_first) || (!has_pypi && !captures && !(candidate && pin)) ||
               (!candidate && !has_pypi);
    }
    if (candidate &&
        !platform_has_builds(&resolution->interpreter->wheels, index->flavor.backend, (Dotted){0}))
        return false;
    return index->role == INDEX_CUSTOM || !torch->candidate || nightly_can_win(resolution, torch);
}

/* Whether nothing else that the installer reaches has a torch that it could take. */
static bool is_only_supplier(const Resolution *resolution, const PlannedPackage *torch,
                             const SearchedIndex *index)
{
    if (VEC_ANY(other, torch->search.indexes,
                other != index && (other->role == INDEX_NIGHTLY || other->role == INDEX_CUSTOM)))
        return false;
    /* PyTorch goes on making nightlies of the flavors of its newest release. */
    const WheelHost *host = &resolution->interpreter->wheels;
    if (index->role == INDEX_NIGHTLY && torch->candidate)
        return torch_build_find(newest_indexed_release(), index->flavor, host->os, host->cpu) !=
               NULL;
    const Version *pin = need_pin(torch->need);
    if (index->role == INDEX_NIGHTLY)
        return !pin || version_is_prerelease(pin);
    return torch->search.indexes.count == 1;
}

bool torch_yields_to_unknown_index(const Resolution *resolution, PlannedPackage *torch)
{
    VEC_EACH (index, torch->search.indexes) {
        if (!can_win(resolution, torch, index))
            continue;
        const char *title = repository_title(index->repository);
        bool is_sure = index->role != INDEX_UNKNOWN && is_only_supplier(resolution, torch, index) &&
                       platform_has_builds(&resolution->interpreter->wheels, index->flavor.backend,
                                           (Dotted){0});
        planned_give_up(torch,
                        string_format(resolution->arena,
                                      "torch %s from %s, and the tables do not say what that "
                                      "holds; check a lock, or the installed environment",
                                      is_sure ? "comes" : "may come", title));
        if (is_sure) {
            torch->package->source = title;
            torch->package->origin = ORIGIN_INDEX;
            torch->flavor = resolution->interpreter->wheels.os == OS_MACOS ? (Flavor){BACKEND_MPS}
                                                                           : index->flavor;
        }
        return true;
    }
    return false;
}

/* Whether the lack of a row proves anything. The newest rows for PyTorch's own indexes are
 * inferred, and the newest series can still get a patch release. */
static bool is_firmly_listed(const PlannedPackage *torch, Dotted release)
{
    bool has_index = VEC_ANY(index, torch->search.indexes, index->role == INDEX_PYTORCH);
    for (const TorchBuild *row = NULL; (row = build_next(&(BuildQuery){0}, row));) {
        if (row->exists_firm && row->on_pypi != has_index &&
            dotted_compare(row->torch, release) >= 0)
            return true;
    }
    return false;
}

static const char *indexes_title(Arena *arena, SearchedIndexes indexes)
{
    Strings titles = {0};
    VEC_EACH (index, indexes) {
        const char *title = repository_title(index->repository);
        if (index->role <= INDEX_FOLDER)
            VEC_PUSH(arena, &titles, title ? title : "PyTorch's index of that flavor");
    }
    return titles.count ? strings_prose(arena, titles, "or") : "the places that are named";
}

static void block(PlannedPackage *torch, const char *obstacle)
{
    torch->package->artifact = ARTIFACT_NONE;
    torch->prediction->obstacle = obstacle;
    torch->is_untabled = !torch->candidate;
}

/* Whether the specifiers reach before or beyond the tables. */
static bool reaches_outside(Arena *arena, const MergedWant *need, bool *is_older)
{
    *is_older = allows_older(arena, need->specifiers);
    bool is_newer = allows(arena, need->specifiers, "99");
    VEC_EACH (specifier, need->specifiers) {
        Dotted named = package_release(&(Package){.version = &specifier->version});
        bool is_allowed = specifiers_allow(need->specifiers, &specifier->version);
        *is_older |= is_allowed && dotted_compare(named, OLDEST_BUILD->torch) < 0;
        is_newer |= dotted_compare(named, NEWEST_BUILD->torch) > 0 ||
                    (is_allowed && version_is_prerelease(&specifier->version));
    }
    return *is_older || is_newer;
}

/* No release before the tables has a wheel for more than the first in them has. */
static bool old_release_cannot_fit(const Resolution *resolution, PlannedPackage *torch,
                                   Flavor tagged)
{
    const WheelHost *host = &resolution->interpreter->wheels;
    Arena *arena = resolution->arena;
    if (dotted_compare(host->python, OLDEST_BUILD->last_python) > 0)
        block(torch, string_format(arena, "no torch before %s has wheels for a Python after %s",
                                   dotted_format(arena, OLDEST_BUILD->torch),
                                   dotted_format(arena, OLDEST_BUILD->last_python)));
    else if (flavor_vendor(tagged) != VENDOR_UNKNOWN &&
             !platform_has_builds(host, tagged.backend, OLDEST_BUILD->torch))
        block(torch, string_format(arena, "PyTorch made no %s wheels for this platform",
                                   flavor_format(arena, tagged)));
    return torch->prediction->obstacle != NULL;
}

static void explain_outside(const Resolution *resolution, PlannedPackage *torch, bool is_older)
{
    const Version *pin = need_pin(torch->need);
    Flavor tagged = label_flavor(str_from(pin ? pin->local : NULL));
    const SearchedIndex *only =
        torch->search.indexes.count == 1 ? torch->search.indexes.items : NULL;
    bool allows_newer = allows(resolution->arena, torch->need->specifiers, "99");
    const char *doubt = string_format(
        resolution->arena, "the tables have torch %s to %s, and none of those would be taken",
        dotted_format(resolution->arena, OLDEST_BUILD->torch),
        dotted_format(resolution->arena, NEWEST_BUILD->torch));
    planned_give_up(torch, doubt);
    VEC_EACH (index, torch->search.indexes) {
        if (index == only || (pin && pin->local && flavor_matches(index->flavor, tagged)))
            torch->package->source = repository_title(index->repository);
    }
    if (is_older && !allows_newer && old_release_cannot_fit(resolution, torch, tagged))
        return;
    /* Its name and index then say as much as they would in a lock. */
    torch->is_untabled = !(pin && (pin->local || only));
}

void torch_explain_no_candidate(const Resolution *resolution, PlannedPackage *torch)
{
    Arena *arena = resolution->arena;
    const MergedWant *need = torch->need;
    const char *wanted =
        string_format(arena, "torch%s", specifiers_format(arena, need->specifiers));
    const Version *pin = need_pin(need);
    bool is_older = false;
    bool has_tabled_index = VEC_ANY(index, torch->search.indexes, index->role < INDEX_FOLDER);
    if (pin && !specifiers_allow(need->specifiers, pin)) {
        block(torch, string_format(arena, "no version is %s", wanted));
    } else if (has_tabled_index && reaches_outside(arena, need, &is_older)) {
        explain_outside(resolution, torch, is_older);
    } else {
        block(torch, string_format(arena, "there is no %s at %s%s", wanted,
                                   indexes_title(arena, torch->search.indexes),
                                   resolution->demand->stops_at_first_index && !need->repository &&
                                           resolution->demand->repositories.count > 1
                                       ? ", and uv looks no further than the first index with torch"
                                       : ""));
        torch->prediction->is_doubtful =
            has_tabled_index && pin && !is_firmly_listed(torch, package_release(torch->package));
    }
}

void torch_explain_misfit(const Resolution *resolution, PlannedPackage *torch)
{
    Arena *arena = resolution->arena;
    const WheelHost *host = &resolution->interpreter->wheels;
    const TorchBuild *row = torch->candidate->row;
    unsigned misfits = torch->candidate->misfits;
    bool is_too_old = row && !(misfits & MISFIT_PLATFORM) &&
                      dotted_compare(host->python, OLDEST_BUILD->first_python) < 0;
    if (row && (!platform_has_builds(host, BACKEND_UNKNOWN, (Dotted){0}) ||
                (is_too_old && allows_older(arena, torch->need->specifiers)))) {
        torch->package->version = need_pin(torch->need);
        planned_give_up(torch, "the tables have no builds of torch for this platform and Python");
        return;
    }
    const char *source = indexes_title(arena, torch->search.indexes);
    if (!row || (misfits & MISFIT_PLATFORM))
        block(torch, string_format(arena, "there is none for this platform%s at %s",
                                   row ? "" : " and Python", source));
    else if (misfits & MISFIT_GLIBC)
        block(torch, string_format(arena, "it needs glibc %s", dotted_format(arena, row->glibc)));
    else if (misfits & MISFIT_UNKNOWN_PYTHON)
        block(torch, "the tables do not say whether it has wheels for a free-threaded Python");
    else if (host->free_threaded && row->free_threaded_known &&
             !dotted_known(row->first_free_threaded))
        block(torch, "it has no wheels for a free-threaded Python");
    else
        block(torch, string_format(arena, "its wheels are for %s",
                                   build_pythons(arena, row, host->free_threaded)));
    torch->prediction->is_doubtful =
        misfits == MISFIT_UNKNOWN_PYTHON ||
        (row && !is_firmly_listed(torch, package_release(torch->package)) &&
         platform_has_builds(host, torch->candidate->index->flavor.backend, (Dotted){0}));
}
