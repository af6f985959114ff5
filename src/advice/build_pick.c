/* The questions put to a build here are the rules' own, from rules/coverage.h. */
#include "advice/build_pick.h"

#include "catalog/indexes.h"
#include "gpu/toolkits.h"
#include "rules/coverage.h"

typedef struct {
    unsigned obstacles;
    bool warns;
} MachineFit;

bool target_is_on(const PickTarget *target, Os os, Cpu cpu)
{
    return target->machine->os == os && target->machine->cpu == cpu;
}

static void add_dotted(Text *text, Dotted dotted)
{
    text_printf(text, " %u:%u.%u.%u", dotted.count, dotted.part[0], dotted.part[1], dotted.part[2]);
}

const char *target_kind(Arena *arena, const PickTarget *target)
{
    const Machine *machine = target->machine;
    Text kind = {.arena = arena};
    text_printf(&kind, "%d %d %d%d%d%d%d%d %d %d %p", machine->os, machine->cpu,
                machine->gpus_known, machine->jetson, machine->wsl, target->free_threaded,
                target->spare_cuda, target->is_content, target->present.backend,
                target->present_index.backend, (const void *)target->source);
    text_printf(&kind, " %u", driver_rank(machine->driver, machine_driver_os(machine)));
    const Dotted numbers[] = {machine->glibc,          machine->cuda,
                              target->python,          target->present_release,
                              target->present.version, target->present_index.version};
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        add_dotted(&kind, numbers[i]);
    VEC_EACH (gpu, machine->gpus) {
        if (gpu == machine->gpus.items || !arch_equal(gpu->arch, gpu[-1].arch))
            text_printf(&kind, " %d/%u", gpu->arch.vendor, gpu->arch.number);
    }
    return text_string(&kind);
}

PickTargets targets_distinct(Arena *arena, PickTargets targets)
{
    if (targets.count < 2)
        return targets;
    Map kinds = {0};
    return VEC_FILTER(arena, target, targets,
                      map_add_new(arena, &kinds, str_from(target_kind(arena, target))));
}

/* One GPU of the right make is enough, since torch does not see the others. */
static MachineFit try_gpus(const Sheet *sheet, const Machine *machine)
{
    MachineFit fit = {0};
    bool sees_one = false;
    VEC_EACH (gpu, machine->gpus) {
        Vendor vendor = gpu->arch.vendor;
        if (!sheet_uses_gpu(sheet) ||
            (vendor != VENDOR_UNKNOWN && vendor != flavor_vendor(sheet->flavor)))
            continue;
        sees_one = true;
        Coverage coverage = sheet_coverage(sheet, gpu->arch);
        if (!coverage.known || coverage.fit == FIT_DOUBTFUL ||
            (coverage.fit == FIT_NONE && !coverage.firm))
            fit.obstacles |= OBSTACLE_UNKNOWN_CODE;
        else if (coverage.fit == FIT_NONE || rocm_predates_gpu(sheet->flavor.version, gpu->arch) ||
                 (coverage.fit == FIT_PTX && cuda_predates_gpu(sheet->flavor.version, gpu->arch)))
            fit.obstacles |= OBSTACLE_GPU;
        fit.warns |= coverage.fit == FIT_PTX;
    }
    if (!sees_one)
        fit.obstacles |= OBSTACLE_GPU;
    if (fit.warns && driver_is_too_old_for_ptx(sheet, machine))
        fit.obstacles |= OBSTACLE_DRIVER;
    return fit;
}

/* Where nobody named the GPU, it is most likely NVIDIA's. */
static bool suits_unnamed_gpu(Backend backend, const PickTarget *target)
{
    return backend == BACKEND_MPS ||
           backend == (target->is_content ? target->present.backend : BACKEND_CUDA);
}

static MachineFit try_machine(const Sheet *sheet, const PickTarget *target)
{
    const Machine *machine = target->machine;
    Backend backend = sheet->flavor.backend;
    MachineFit fit = {0};
    if (machine_has_gpu(machine))
        fit = try_gpus(sheet, machine);
    else if (!machine->gpus_known)
        fit.warns = !suits_unnamed_gpu(backend, target);
    else if (target->spare_cuda && backend != BACKEND_CPU)
        fit.obstacles |= OBSTACLE_GPU;
    if (driver_is_below_floor(sheet, machine))
        fit.obstacles |= OBSTACLE_DRIVER;
    return fit;
}

bool sheet_suits(const Sheet *sheet, const PickTarget *target)
{
    MachineFit fit = try_machine(sheet, target);
    return !fit.obstacles && !fit.warns;
}

BuildHost target_host(const PickTarget *target)
{
    const Machine *machine = target->machine;
    return (BuildHost){machine->os,           machine->cpu,    target->python,
                       target->free_threaded, target->pythons, machine->glibc};
}

static bool comes_from_source(const BuildPick *pick, const ExpectedSource *source)
{
    Flavor flavor = source && source->url ? index_flavor(source->url) : (Flavor){0};
    if (flavor.backend == BACKEND_UNKNOWN)
        return !source || !pick->from_index;
    return flavor_matches(flavor, pick->build->flavor);
}

/* PyPI's build is on the index of its flavor too, which serves those who ask for that one. */
static bool needs_index(Arena *arena, const TorchBuild *build, const PackageRequests *requests,
                        PickTargets targets)
{
    if (!build->on_pypi)
        return true;
    VEC_EACH (target, targets) {
        Flavor index = target->source && target->source->url ? index_flavor(target->source->url)
                                                             : target->present_index;
        if (target_is_on(target, build->os, build->cpu) && flavor_matches(index, build->flavor))
            return true;
    }
    return !request_allows_build(arena, &requests->torch, build, false) &&
           request_allows_build(arena, &requests->torch, build, true);
}

static bool keeps_index(const BuildPick *pick, const PickTarget *target)
{
    if (target->present_index.backend == BACKEND_UNKNOWN)
        return target->has_torch && !pick->from_index;
    return flavor_matches(target->present_index, pick->build->flavor);
}

static Dotted driver_needed(const Sheet *sheet, const Machine *machine)
{
    if (sheet->flavor.backend != BACKEND_CUDA || machine_has_no_gpu(machine))
        return (Dotted){0};
    Os os = machine_driver_os(machine);
    return gpu_with_fit(sheet, machine, FIT_PTX) ? cuda_driver_for_ptx(sheet->flavor.version, os)
                                                 : cuda_driver_floor(sheet->flavor.version, os);
}

static BuildPick try_from(Arena *arena, const TorchBuild *row, bool from_index,
                          const PackageRequests *requests, PickTargets targets)
{
    Sheet sheet = {.flavor = row->flavor,
                   .code = row->code,
                   .machine_code_firm = row->machine_code_firm,
                   .ptx_firm = row->ptx_known};
    BuildPick pick = {row, from_index, .first_python = row->first_python,
                      .last_python = row->last_python};
    if (!request_allows_build(arena, &requests->torch, row, pick.from_index))
        pick.obstacles |= OBSTACLE_TORCH_REQUEST;
    VEC_EACH (target, targets) {
        if (!target_is_on(target, row->os, row->cpu))
            continue;
        MachineFit fit = try_machine(&sheet, target);
        /* Doubt is no reason to leave a build that nothing is wrong with. */
        if (target->is_content && keeps_index(&pick, target) &&
            dotted_compare(target->present_release, row->torch) == 0)
            fit.obstacles &= ~(unsigned)OBSTACLE_UNKNOWN_CODE;
        pick.obstacles |= fit.obstacles;
        pick.warnings += fit.warns;
        pick.keeps_index |= keeps_index(&pick, target);
        pick.driver = dotted_newer(pick.driver, driver_needed(&sheet, target->machine));
        BuildHost host = target_host(target);
        unsigned misfits = build_misfits(row, &host);
        if (misfits & (MISFIT_PYTHON | MISFIT_UNKNOWN_PYTHON))
            pick.obstacles |= OBSTACLE_PYTHON;
        if (misfits & MISFIT_GLIBC)
            pick.obstacles |= OBSTACLE_GLIBC;
        if (!comes_from_source(&pick, target->source))
            pick.obstacles |= OBSTACLE_SOURCE;
    }
    return pick;
}

BuildPick pick_try(Arena *arena, const TorchBuild *row, const PackageRequests *requests,
                   PickTargets targets)
{
    return try_from(arena, row, needs_index(arena, row, requests, targets), requests, targets);
}

/* Takes the pin if the targets have a Python in the range that is left with it. */
static bool take_pin(Arena *arena, BuildPick *pick, const CompanionPin *pin, PickTargets targets)
{
    Dotted first = dotted_newer(pick->first_python, pin->partner->first_python);
    Dotted last = pick->last_python;
    if (dotted_compare(pin->partner->last_python, last) < 0)
        last = pin->partner->last_python;
    VEC_EACH (target, targets) {
        BuildHost host = target_host(target);
        if (!(pick->obstacles & OBSTACLE_PYTHON) &&
            target_is_on(target, pick->build->os, pick->build->cpu) &&
            (!host_has_python(&host, first, last) ||
             (build_misfits(pin->partner, &host) & (MISFIT_PYTHON | MISFIT_UNKNOWN_PYTHON))))
            return false;
    }
    pick->first_python = first;
    pick->last_python = last;
    VEC_PUSH(arena, &pick->companions, *pin);
    return true;
}

static void add_companions(Arena *arena, BuildPick *pick, const PackageRequests *requests,
                           PickTargets targets)
{
    VEC_EACH (wanted, requests->companions) {
        CompanionPins pins = companion_pins(arena, wanted, pick->build, pick->from_index);
        bool taken = VEC_ANY(pin, pins, take_pin(arena, pick, pin, targets));
        if (!taken) {
            pick->obstacles |= OBSTACLE_COMPANION;
            pick->unmet = wanted;
            return;
        }
    }
}

void pick_add_companions(Arena *arena, BuildPick *pick, const PackageRequests *requests,
                         PickTargets targets)
{
    unsigned obstacles = pick->obstacles;
    add_companions(arena, pick, requests, targets);
    if (pick->from_index || !(pick->obstacles & OBSTACLE_COMPANION))
        return;
    /* PyPI has a companion in one flavor, and the index of this one may have it too. */
    BuildPick indexed = try_from(arena, pick->build, true, requests, targets);
    add_companions(arena, &indexed, requests, targets);
    if (indexed.obstacles == obstacles)
        *pick = indexed;
}

const char *pick_title(Arena *arena, const BuildPick *pick)
{
    return string_format(arena, pick->from_index ? "torch %s+%s" : "PyPI's torch %s (%s)",
                         dotted_format(arena, pick->build->torch),
                         flavor_format(arena, pick->build->flavor));
}

const char *pick_pythons(Arena *arena, const BuildPick *pick)
{
    return string_format(arena, "Python %s to %s", dotted_format(arena, pick->first_python),
                         dotted_format(arena, pick->last_python));
}
