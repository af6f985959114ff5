#include "base/url.h"
#include "catalog/indexes.h"
#include "catalog/package_traits.h"
#include "project/unlocked.h"
#include "rules/rules.h"

static bool was_asked_for(Judgement *judgement, const LockedPackage *package)
{
    if (VEC_ANY(local, judgement->project->locals,
                local->manifest && manifest_sources(local->manifest, package->name)))
        return true;
    return (package->version && package->version->local) ||
           package_trait_find(judgement->arena, TRAIT_TORCH_INDEX, package->name, NULL, OS_UNKNOWN);
}

/* Other projects lay their indexes out by flavor too, for their own packages alone. */
static bool belongs_to_torch(const Lock *lock, const LockedPackage *package)
{
    for (const LockedPackage *torch = lock_find(lock, "torch"); torch;
         torch = torch->next_of_name) {
        if (torch == package || edge_list_leads_to(&torch->dependencies, package->name))
            return true;
    }
    return false;
}

static void flag_index(Judgement *judgement, const Index *index, const char *captured)
{
    Finding *finding =
        flag_place(judgement, index->place, NULL, "this PyTorch index also supplies %s", captured);
    add_cause(judgement, finding,
              "uv takes a package from the first index that has its name, and this one has only a "
              "few old wheels of each");
    finding->help =
        "add `explicit = true` to the index, name it for torch in [tool.uv.sources], and "
        "run `uv lock`";
}

/* With no lock to show what it took, it is enough that it is PyTorch's and comes before PyPI. */
static void check_unlocked_index(Judgement *judgement, const Demand *demand, const Index *index)
{
    if (demand->stops_at_first_index && index_classify(index->url).names_torch)
        flag_index(judgement, index, "torch's dependencies, such as jinja2 and markupsafe");
}

static bool comes_with_torch(const char *name)
{
    return package_has_trait(name, TRAIT_TORCH_INDEX) ||
           package_has_trait(name, TRAIT_TORCH_DEPENDENCY);
}

/* PyTorch's own command has --index-url, and people copy that into a file that asks for more. */
static void check_sole_index(Judgement *judgement, const Demand *demand)
{
    Arena *arena = judgement->arena;
    const Repository *sole = NULL;
    VEC_EACH (repository, demand->repositories) {
        IndexLayout layout = index_classify(repository->url);
        if (!layout.base.len || !layout.names_torch)
            return;
        sole = repository->is_default ? repository : sole;
    }
    if (!sole || demand->is_generated)
        return;
    Strings others = {0};
    VEC_EACH (want, demand->wants) {
        const char *name = want->requirement.name;
        if (want->kind == WANT_INSTALLED && name && !want->requirement.url &&
            !comes_with_torch(name))
            VEC_PUSH(arena, &others, name);
    }
    if (others.count == 0)
        return;
    Finding *finding =
        flag_place(judgement, sole->place, NULL, "this PyTorch index must also supply %s",
                   strings_prose(arena, others, "and"));
    add_cause(judgement, finding,
              "it takes PyPI's place, and has little but torch and what torch depends on");
    finding->help = "write `--extra-index-url`, and pin torch with the index's tag, as in `+cu128`";
}

static void check_index(Judgement *judgement, const Index *index)
{
    Arena *arena = judgement->arena;
    const Lock *lock = judgement->project->lock;
    Strings captured = {0};
    bool is_pytorchs = false;
    for (size_t i = 0; i < lock->package_count; i++) {
        const LockedPackage *package = &lock->packages[i];
        if (package->origin != ORIGIN_INDEX ||
            !url_same(str_from(package->source), str_from(index->url)))
            continue;
        is_pytorchs = is_pytorchs || belongs_to_torch(lock, package);
        bool repeats =
            captured.count && string_equal(captured.items[captured.count - 1], package->name);
        if (!repeats && !was_asked_for(judgement, package))
            VEC_PUSH(arena, &captured, package->name);
    }
    if (is_pytorchs && captured.count)
        flag_index(judgement, index, strings_prose(arena, captured, "and"));
}

static void check(Judgement *judgement)
{
    const Unlocked *unlocked = project_unlocked(judgement->project);
    if (unlocked && unlocked->file)
        check_sole_index(judgement, &unlocked->demand);
    VEC_EACH (local, judgement->project->locals) {
        if (!local->is_member || !local->manifest)
            continue;
        VEC_EACH (index, local->manifest->indexes) {
            if (index->is_explicit || !pytorch_index_base(index->url).len)
                continue;
            if (unlocked)
                check_unlocked_index(judgement, &unlocked->demand, index);
            else
                check_index(judgement, index);
        }
    }
}

const Rule rule_index_not_explicit = {
    .name = "index-not-explicit",
    .severity = SEVERITY_WARNING,
    .summary = "A PyTorch index also captures unrelated packages",
    .details = "PyTorch's indexes hold copies of MarkupSafe, NumPy, requests and more. Unless the\n"
               "index is explicit, uv takes those from it too: old releases, often with wheels\n"
               "for one Python only. `index-strategy = \"unsafe-best-match\"` is no cure.\n"
               "\n"
               "In a requirements file, `--index-url` with a PyTorch index leaves no place to\n"
               "find the other packages.",
    .bad = "[[tool.uv.index]]\n"
           "name = \"pytorch-cu128\"\n"
           "url = \"https://download.pytorch.org/whl/cu128\"",
    .good = "[[tool.uv.index]]\n"
            "name = \"pytorch-cu128\"\n"
            "url = \"https://download.pytorch.org/whl/cu128\"\n"
            "explicit = true",
    .check_project = check,
};
