#include "base/map.h"
#include "catalog/package_traits.h"
#include "installed/installed.h"
#include "rules/rules.h"
#include "rules/wording.h"

/* The folder that a package is known to share with its variants, or NULL. NVIDIA's wheels with a
 * major in their name all use the same one: nvidia-nccl-cu12 and -cu13 both own nvidia/nccl. */
static const char *shared_folder(Arena *arena, const Package *package)
{
    Str name = str_from(package->name);
    Str suffix = str_skip(name, str_find_last_char(name, '-') + 1);
    Flavor flavor;
    if (is_cuda_library(package->name) && flavor_parse(suffix, &flavor)) {
        Str library = str_slice(name, strlen("nvidia-"), name.len - suffix.len - 1);
        char *folder = (char *)string_format(arena, "nvidia/%.*s", STR_ARG(library));
        for (char *dash; (dash = strchr(folder, '-'));)
            *dash = '_';
        return folder;
    }
    const PackageTrait *trait =
        package_trait_find(arena, TRAIT_SAME_FILES, package->name, NULL, OS_UNKNOWN);
    return trait ? trait->value : NULL;
}

/* Most conflicts go unnoticed, but a CPU build over a GPU build takes the GPU away. */
static void weigh(Judgement *judgement, Finding *finding, const Package *winner,
                  const Package *loser)
{
    const PackageTrait *row = package_trait_find(judgement->arena, TRAIT_CPU_BUILD, winner->name,
                                                 winner->version, judgement->machine->os);
    if (!row || !string_equal(row->value, loser->name) || machine_has_no_gpu(judgement->machine))
        return;
    add_cause(judgement, finding, "%s is for the CPU, and over %s it takes the GPU away",
              winner->name, loser->name);
    finding->harm = machine_has_gpu(judgement->machine) ? HARM_USUAL : HARM_IF_GPU;
    finding->remedy = REMEDY_SETTING;
    VEC_PUSH(judgement->arena, &finding->breaks, loser->name);
}

static void check_installed(Judgement *judgement, const Installed *installed)
{
    Arena *arena = judgement->arena;
    bool after_library = false;
    VEC_EACH (conflict, installed->file_conflicts) {
        const Package *owner = conflict->owner;
        Finding *finding = flag_package(
            judgement, owner ? owner : conflict->second, "%s and %s install different files at %s",
            package_title(arena, conflict->first), package_title(arena, conflict->second),
            conflict->paths.items[0]);
        if (owner)
            add_cause(judgement, finding, "the one on disk is that of %s",
                      package_title(arena, owner));
        if (conflict->paths.count > 1)
            add_cause(judgement, finding, "%zu paths differ in all", conflict->paths.count);
        finding->harm = HARM_MINOR;
        if (!owner || owner != conflict->second)
            weigh(judgement, finding, conflict->first, conflict->second);
        if (!owner || owner != conflict->first)
            weigh(judgement, finding, conflict->second, conflict->first);
        advise_keeping_one(judgement, finding, conflict->first, conflict->second);
        finding->follows = after_library && is_cuda_library(conflict->first->name);
        after_library = is_cuda_library(conflict->first->name);
    }
}

static void check_known_pairs(Judgement *judgement)
{
    Arena *arena = judgement->arena;
    Map owners = {0};
    bool after_library = false;
    VEC_EACH (item, judgement->stack->packages) {
        const Package *package = *item;
        const char *folder =
            package->artifact == ARTIFACT_WHEEL ? shared_folder(arena, package) : NULL;
        if (!folder)
            continue;
        const Package *other = map_get(&owners, str_from(folder));
        map_put(arena, &owners, str_from(folder), package);
        if (!other)
            continue;
        Finding *finding =
            flag_package(judgement, package, "%s and %s install different files into %s/",
                         other->name, package->name, folder);
        add_route(judgement, finding, other);
        add_route(judgement, finding, package);
        finding->harm = HARM_MINOR;
        weigh(judgement, finding, other, package);
        weigh(judgement, finding, package, other);
        const char *spare =
            strlen(other->name) < strlen(package->name) ? other->name : package->name;
        finding->help = advice_text(arena, judgement->manager->leave_out,
                                    "whichever is installed last wins; leave one out, such as {1}",
                                    spare, NULL);
        finding->follows = after_library && is_cuda_library(package->name);
        after_library = is_cuda_library(package->name);
    }
}

static void check(Judgement *judgement)
{
    if (judgement->stack->installed)
        check_installed(judgement, judgement->stack->installed);
    else
        check_known_pairs(judgement);
}

const Rule rule_file_conflict = {
    .name = "file-conflict",
    .severity = SEVERITY_ERROR,
    .verdict = VERDICT_CPU,
    .summary = "Two packages install different contents at one path",
    .details = "Installers do not look for this, and the last writer wins. nvidia-nccl-cu12 and\n"
               "-cu13 both own libnccl.so.2, so the metadata can name one release while the file\n"
               "is the other. onnxruntime overwrites onnxruntime-gpu, and the GPU providers go.\n"
               "Only such a CPU build over a GPU build is an error; the rest are warnings.",
    .bad = "dependencies = [\"onnxruntime-gpu\", \"faster-whisper\"]  # which needs onnxruntime",
    .good = "[tool.uv]\n"
            "exclude-dependencies = [\"onnxruntime\"]",
    .check_stack = check,
};
