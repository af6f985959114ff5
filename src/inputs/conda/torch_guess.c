/* The solver takes the first channel that has a release which will do, and the newest one there.
 * Only then does it look at flavors, so a CUDA pin that this release has no build for gets a CPU
 * build without a word. That and the like are left unknown. */
#include "inputs/conda/torch_guess.h"

#include "catalog/builds.h"
#include "catalog/conda_names.h"
#include "catalog/versions.h"
#include "inputs/conda/system_needs.h"
#include "project/predict/conda_identify.h"

typedef struct {
    Arena *arena;
    const Machine *machine;
    CondaWants wants;
    CondaWants of_torch;
    Flavor asked;                      /* By a build string, pytorch-cpu or pytorch-gpu. */
    const char *build;                 /* The pattern, or NULL. */
    bool has_metapackage;              /* Which PyTorch's channel lacks. */
    const char *pythons;               /* NULL for any. */
    const CondaWant *cuda;             /* What narrows the CUDA of conda-forge's builds, or NULL. */
    VEC(const Companion *) companions; /* Those that are pinned. */
} TorchRequest;

bool conda_names_torch(const char *conda_name)
{
    return str_in_list(str_from(conda_name), "pytorch pytorch-cpu pytorch-gpu", ' ');
}

static const Companion *pinned_companion(Arena *arena, CondaWants wants, const char *name)
{
    const CondaWant *want = conda_wants_find(wants, name);
    Dotted pin = conda_versions_pin(want ? want->spec.versions : NULL);
    return pin.count >= 2 ? companion_next(arena, NULL, name, conda_version_of(arena, pin)) : NULL;
}

static TorchRequest request_of(Arena *arena, CondaWants wants, const Machine *machine)
{
    TorchRequest request = {arena, machine, wants};
    VEC_EACH (want, wants) {
        const MatchSpec *spec = &want->spec;
        if (string_equal(spec->name, "python"))
            request.pythons = spec->versions;
        if (!request.cuda && spec->versions &&
            str_in_list(str_from(spec->name),
                        "cuda-version cudatoolkit cuda cuda-toolkit cuda-nvcc", ' '))
            request.cuda = want;
        if (!conda_names_torch(spec->name))
            continue;
        VEC_PUSH(arena, &request.of_torch, *want);
        request.has_metapackage |= !string_equal(spec->name, "pytorch");
        if (conda_build_flavor(spec->build).backend != BACKEND_UNKNOWN) {
            request.asked = conda_build_flavor(spec->build);
            request.build = spec->build;
        } else if (!request.build && !string_equal(spec->name, "pytorch")) {
            request.asked.backend =
                string_equal(spec->name, "pytorch-cpu") ? BACKEND_CPU : BACKEND_CUDA;
        }
    }
    for (size_t i = 0; i < companion_package_count; i++) {
        const Companion *row = pinned_companion(arena, wants, companion_packages[i].name);
        if (row && companion_packages[i].has_flavors)
            VEC_PUSH(arena, &request.companions, row);
    }
    return request;
}

/* A pin of 11.2.2 or 11.2 is one of the minor release 11.2. */
static bool allows_minor(Arena *arena, const char *versions, uint16_t major, uint16_t minor)
{
    Dotted pin = conda_versions_pin(versions);
    return dotted_known(pin) ? dotted_compare(pin, DOTTED(major, minor)) == 0
                             : conda_versions_allow_release(arena, versions, DOTTED(major, minor));
}

static bool allows_some_minor(Arena *arena, const char *versions, Dotted first, uint16_t last)
{
    for (uint16_t minor = first.part[1]; minor <= last; minor++) {
        if (allows_minor(arena, versions, first.part[0], minor))
            return true;
    }
    return false;
}

/* PyTorch's companions each need one release. A pin such as 0.16 leaves its patch open. */
static bool suits_companions(const TorchRequest *request, const TorchBuild *release)
{
    for (size_t i = 0; release->channel == CHANNEL_PYTORCH && i < request->companions.count; i++) {
        const Companion *row = request->companions.items[i];
        Dotted torch = release->torch;
        if (conda_versions_pin(conda_wants_find(request->wants, row->package)->spec.versions)
                .count < 3)
            torch.part[2] = 0;
        if (!companion_accepts(request->arena, row, conda_version_of(request->arena, torch)))
            return false;
    }
    return true;
}

/* A release has a CPU build wherever it has any, and is taken to have one for ARM and Macs. */
static bool release_will_do(const TorchRequest *request, const TorchBuild *release)
{
    Arena *arena = request->arena;
    if (request->machine->os == OS_WINDOWS ? release->os != OS_WINDOWS : release->os != OS_LINUX)
        return false;
    if (!VEC_ALL(want, request->of_torch,
                 conda_versions_allow_release(arena, want->spec.versions, release->torch)))
        return false;
    return allows_some_minor(arena, request->pythons, release->first_python,
                             release->last_python.part[1]);
}

static BuildQuery cuda_builds_on(const TorchRequest *request, Channel channel)
{
    Flavor flavor = request->asked.backend == BACKEND_CUDA ? request->asked : (Flavor){0};
    return (BuildQuery){channel, .flavor = flavor,
                        .host = {request->machine->os, request->machine->cpu}};
}

static const TorchBuild *newest_release(const TorchRequest *request, Channel channel)
{
    const TorchBuild *despite_companions = NULL;
    for (const TorchBuild *release = NULL;
         (release = build_next(&(BuildQuery){channel}, release));) {
        if (!release_will_do(request, release))
            continue;
        if (suits_companions(request, release))
            return release;
        despite_companions = despite_companions ? despite_companions : release;
    }
    return despite_companions;
}

static void take_release(const TorchRequest *request, const TorchBuild *release, TorchGuess *guess)
{
    guess->torch.version = conda_version_of(request->arena, release->torch);
    guess->is_tabled = true;
    guess->last_python = release->last_python;
}

/* Only what the file itself says. */
static void take_pin(const TorchRequest *request, TorchGuess *guess)
{
    Dotted pin = {0};
    VEC_EACH (want, request->of_torch)
        pin = dotted_newer(pin, conda_versions_pin(want->spec.versions));
    guess->torch.version = conda_version_of(request->arena, pin);
    guess->is_tabled = false;
}

/* From 11.2 conda-forge's builds take any later CUDA of their major. */
static bool forge_build_will_do(const TorchRequest *request, const TorchBuild *release)
{
    enum { LAST_MINOR = 9 };
    bool takes_later =
        dotted_compare(release->flavor.version, known_versions.forge_later_cuda) >= 0;
    return release_will_do(request, release) &&
           (!request->cuda ||
            allows_some_minor(request->arena, request->cuda->spec.versions, release->flavor.version,
                              takes_later ? LAST_MINOR : release->flavor.version.part[1]));
}

/* The newest build that the driver runs, else the oldest, which comes nearest. */
static void choose_forge_cuda(const TorchRequest *request, TorchGuess *guess)
{
    Machine driver = {.os = request->machine->os,
                      .driver = request->machine->driver,
                      .cuda = request->machine->cuda,
                      .jetson = request->machine->jetson,
                      .wsl = request->machine->wsl};
    const TorchBuild *best = NULL;
    bool runs = false;
    bool has_other_major = false;
    BuildQuery query = cuda_builds_on(request, CHANNEL_CONDA_FORGE);
    for (const TorchBuild *release = NULL; (release = build_next(&query, release));) {
        if (!forge_build_will_do(request, release) ||
            (runs && dotted_compare(release->torch, best->torch) != 0))
            continue;
        if (runs) {
            has_other_major |= release->flavor.version.part[0] != best->flavor.version.part[0];
            continue;
        }
        if (!best || release->flavor.version.part[0] < best->flavor.version.part[0])
            best = release;
        runs = system_shortfall((SystemNeeds){.cuda = dotted_truncate(release->flavor.version, 1)},
                                &driver) == SHORT_OF_NOTHING;
    }
    /* Every release has a CUDA build for linux-64, whether or not the tables know it. */
    bool is_usual_platform = driver.os == OS_LINUX && request->machine->cpu == CPU_X86_64;
    if (!best && !is_usual_platform && !dotted_known(request->asked.version)) {
        guess->torch.sheet.flavor = (Flavor){0};
        guess->doubt =
            "the tables have no such CUDA build of conda-forge's pytorch for this platform";
    }
    if (!best) {
        take_pin(request, guess);
        return;
    }
    take_release(request, best, guess);
    if (string_equal(best->needs, "__cuda"))
        guess->torch.sheet.needs = (SystemNeeds){.gpu = VENDOR_NVIDIA, .is_enforced = true};
    if (!has_other_major || dotted_known(driver.driver))
        guess->torch.sheet.flavor.version = best->flavor.version;
    else if (machine_has_gpu(request->machine))
        guess->doubt =
            "the driver decides which CUDA conda-forge's pytorch is for; pin cuda-version, or give the target a driver";
}

static void choose_on_forge(const TorchRequest *request, TorchGuess *guess)
{
    Flavor *flavor = &guess->torch.sheet.flavor;
    if (flavor->backend == BACKEND_CUDA)
        choose_forge_cuda(request, guess);
    else if (machine_has_no_gpu(request->machine))
        flavor->backend = BACKEND_CPU;
    else if (flavor->backend == BACKEND_UNKNOWN)
        guess->doubt =
            "conda-forge's pytorch is a CUDA build only if the environment is created where there is a driver; ask for pytorch-gpu";
}

static void choose_on_pytorchs(const TorchRequest *request, const TorchBuild *newest,
                               TorchGuess *guess)
{
    Arena *arena = request->arena;
    Flavor *flavor = &guess->torch.sheet.flavor;
    const CondaWant *pin = conda_wants_find(request->wants, newest->needs);
    if (flavor->backend == BACKEND_CPU || dotted_known(flavor->version))
        return;
    BuildQuery query = cuda_builds_on(request, CHANNEL_PYTORCH);
    for (const TorchBuild *release = NULL;
         (pin || flavor->backend == BACKEND_CUDA) && (release = build_next(&query, release));) {
        /* A build string that asks for CUDA makes the solver go back to a release that has it. */
        bool is_reached =
            flavor->backend == BACKEND_CUDA
                ? release_will_do(request, release) && suits_companions(request, release)
                : dotted_compare(release->torch, newest->torch) == 0;
        if (is_reached &&
            allows_some_minor(arena, pin ? pin->spec.versions : NULL, release->flavor.version,
                              release->flavor.version.part[1])) {
            take_release(request, release, guess);
            *flavor = release->flavor;
            return;
        }
    }
    if (flavor->backend == BACKEND_CUDA) {
        take_pin(request, guess);
        *flavor = (Flavor){0};
    }
    const char *torch = dotted_format(arena, newest->torch);
    guess->doubt =
        pin ? string_format(
                  arena,
                  "the tables have no pytorch %s for this %s on this platform, so the solver may take a CPU build",
                  torch, newest->needs)
            : string_format(arena,
                            "without %s or cpuonly, the solver may take any build of pytorch %s",
                            newest->needs, torch);
}

/* Sets the channel and the source, and gives the newest release there if the tables have one. */
static const TorchBuild *choose_channel(const TorchRequest *request, Strings channels,
                                        TorchGuess *guess)
{
    const char *named = NULL;
    VEC_EACH (want, request->of_torch)
        named = want->spec.channel ? want->spec.channel : named;
    Channel by_build = request->build ? conda_channel_of_build(request->build) : CHANNEL_OTHER;
    guess->torch.source = named;
    VEC_EACH (name, named ? ((Strings){&named, 1, 1}) : channels) {
        Channel channel = conda_channel_named(str_from(*name));
        if (channel == CHANNEL_WITHOUT_TORCH ||
            (by_build != CHANNEL_OTHER && channel != by_build) ||
            (channel == CHANNEL_PYTORCH && request->has_metapackage))
            continue;
        const TorchBuild *release = newest_release(request, channel);
        if (release || channel != CHANNEL_PYTORCH) {
            guess->channel = channel;
            guess->torch.source = *name;
            return release;
        }
    }
    guess->channel = by_build;
    return NULL;
}

static const char *doubt_without_release(Arena *arena, const TorchGuess *guess)
{
    if (!guess->torch.source)
        return "the tables do not say which of the channels has this pytorch";
    return string_format(
        arena, "the tables do not say which pytorch `%s` would give%s", guess->torch.source,
        guess->channel == CHANNEL_OTHER ? "; name a channel, as in conda-forge::pytorch-gpu" : "");
}

TorchGuess conda_guess_torch(Arena *arena, Strings channels, CondaWants wants,
                             const CondaWant *cause, const Machine *machine)
{
    TorchRequest request = request_of(arena, wants, machine);
    TorchGuess guess = {conda_package(arena, "pytorch", NULL, NULL)};
    Package *torch = &guess.torch;
    torch->place = cause->place;
    torch->sheet = (Sheet){request.asked, EVIDENCE_TABLE};
    take_pin(&request, &guess);
    const TorchBuild *release = choose_channel(&request, channels, &guess);
    if (release)
        take_release(&request, release, &guess);
    if (guess.channel != CHANNEL_CONDA_FORGE && !request.build &&
        conda_wants_find(wants, "cpuonly"))
        torch->sheet.flavor = (Flavor){BACKEND_CPU};

    if (machine->os == OS_MACOS && guess.channel != CHANNEL_OTHER)
        torch->sheet.flavor = conda_mac_flavor(torch, machine->cpu);
    else if (guess.channel == CHANNEL_CONDA_FORGE)
        choose_on_forge(&request, &guess);
    else if (release)
        choose_on_pytorchs(&request, release, &guess);
    else if (torch->sheet.flavor.backend == BACKEND_UNKNOWN)
        guess.doubt = doubt_without_release(arena, &guess);
    conda_adopt_archs(torch, guess.channel, true, machine);
    return guess;
}
