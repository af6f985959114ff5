/* NVIDIA's GPUs: from NVML, and from the CUDA driver where NVML fails or cannot tell. */
#include "machine/driver_query.h"
#include "machine/probe_steps.h"
#include "os/clock.h"
#include "os/env.h"

typedef struct {
    Prober *prober;
    Arena *arena;
    const char *setting; /* CUDA_VISIBLE_DEVICES. */
    uint64_t deadline;
    DriverAnswer nvml;
    DriverAnswer cuda;
    bool cuda_asked;
    bool cuda_masked; /* Its answer holds only the visible GPUs. */
} NvidiaFindings;

static bool ask_cuda(NvidiaFindings *survey, bool masked, DriverAnswer *answer, Error *error)
{
    enum { SHORTEST_MS = 100 };
    uint64_t now = clock_milliseconds();
    uint64_t left = survey->deadline > now + SHORTEST_MS ? survey->deadline - now : SHORTEST_MS;
    return driver_query(survey->arena, (DriverQuery){DRIVER_CUDA, left, !masked}, answer, error);
}

/* All the GPUs, to name the hidden ones too. But a GPU may be hidden because it is broken, and MIG
 * devices show only when named: then the driver applies the variable itself. */
static bool list_with_cuda(NvidiaFindings *survey, Error *error)
{
    survey->cuda_asked = true;
    survey->cuda_masked = str_starts_with(str_from(survey->setting), "MIG-");
    if (!ask_cuda(survey, survey->cuda_masked, &survey->cuda, error))
        return false;
    if (survey->cuda.outcome != QUERY_REFUSED || !survey->setting || survey->cuda_masked)
        return true;
    DriverAnswer masked;
    if (!ask_cuda(survey, true, &masked, error))
        return false;
    survey->cuda_masked = masked.devices.count > 0;
    survey->cuda = survey->cuda_masked ? masked : survey->cuda;
    return true;
}

static int compare_pci(const void *left, const void *right)
{
    return strcmp(((const Device *)left)->pci, ((const Device *)right)->pci);
}

static void sort_by_pci(Devices *devices)
{
    for (size_t i = 0; i < devices->count; i++) {
        const char *pci = devices->items[i].pci;
        if (!pci || (i > 0 && string_equal(pci, devices->items[i - 1].pci)))
            return;
    }
    VEC_SORT(devices, compare_pci);
}

static bool are_alike(const Gpu *a, const Gpu *b)
{
    return string_equal(a->name, b->name) && arch_equal(a->arch, b->arch);
}

/* What keeps NVML's list from being CUDA's, or NULL. */
static const char *doubt_about_nvml(const NvidiaFindings *survey)
{
    bool uses_order = visibility_uses_order(survey->setting);
    bool by_bus = string_equal(env_get("CUDA_DEVICE_ORDER"), "PCI_BUS_ID");
    const Devices *devices = &survey->nvml.devices;
    VEC_EACH (device, *devices) {
        if (!arch_known(device->gpu.arch))
            return "NVML gave no compute capability";
        if (uses_order && !by_bus && !are_alike(&device->gpu, &devices->items[0].gpu))
            return "the order of these unlike GPUs is a guess (set CUDA_DEVICE_ORDER=PCI_BUS_ID)";
    }
    if (uses_order && survey->setting && survey->nvml.unreadable.count > 0)
        return "the numbering, which skips unreadable GPUs, is a guess";
    return NULL;
}

/* CUDA gives a partitioned GPU the UUID of a slice, with the prefix of a whole GPU. */
static bool has_uuid(const Device *device, const char *uuid)
{
    Str digits = str_skip(str_from(uuid), strlen("GPU-"));
    if (VEC_ANY(slice, device->slices,
                uuid && str_equal(str_skip(str_from(slice->gpu.uuid), strlen("MIG-")), digits)))
        return true;
    return uuid && string_equal(device->gpu.uuid, uuid);
}

/* Its index in NVML's list, or the count: by UUID, or else the first unused one of its name. */
static size_t find_in_nvml(Devices known, const bool *used, const Gpu *seen)
{
    size_t found = known.count;
    for (size_t i = known.count; i-- > 0;) {
        if (has_uuid(&known.items[i], seen->uuid))
            return i;
        if (!used[i] && string_equal(known.items[i].gpu.name, seen->name))
            found = i;
    }
    return found;
}

/* CUDA's list, with NVML's details. `unlisted` gets the GPUs that only NVML knows. */
static Devices merge_lists(NvidiaFindings *survey, Gpus *unlisted)
{
    Arena *arena = survey->arena;
    Devices known = survey->nvml.devices;
    bool *used = ARENA_ARRAY(arena, bool, known.count);
    Devices merged = {0};
    VEC_EACH (seen, survey->cuda.devices) {
        size_t i = find_in_nvml(known, used, &seen->gpu);
        if (i == known.count) {
            VEC_PUSH(arena, &merged, *seen);
        } else if (!used[i]) {
            Device device = known.items[i];
            device.gpu.arch = arch_known(device.gpu.arch) ? device.gpu.arch : seen->gpu.arch;
            VEC_PUSH(arena, &merged, device);
            used[i] = true;
        }
    }
    for (size_t i = 0; i < known.count; i++) {
        if (!used[i])
            VEC_PUSH(arena, unlisted, known.items[i].gpu);
    }
    return merged;
}

static void set_gpus(NvidiaFindings *survey, ProbeSource source)
{
    Arena *arena = survey->arena;
    Gpus unlisted = {0};
    bool cuda_listed = survey->cuda.devices.count > 0;
    Devices devices = cuda_listed ? merge_lists(survey, &unlisted) : survey->nvml.devices;
    const char *setting = cuda_listed && survey->cuda_masked ? NULL : survey->setting;
    Visibility gpus =
        visibility_cuda(arena, devices, setting, survey->prober->probe->machine.driver);
    VEC_ADD_ALL(arena, &gpus.hidden, unlisted);
    VEC_EACH (device, devices) {
        if (device->partitioned && device->slices.count == 0)
            probe_note(survey->prober, "the %s is in MIG mode with no instance that can be used",
                       device->gpu.name);
    }
    probe_set_gpus(survey->prober, source, gpus, CUDA_VISIBLE_DEVICES);
}

/* The version of the loaded kernel module; unknown if there is none, as under WSL. */
static Dotted kernel_driver(const Prober *prober)
{
    const char *root = prober->options.root;
    Dotted version = {0};
    if (dotted_parse(probe_read(prober->arena, root, "/sys/module/nvidia/version"), &version))
        return version;
    Str banner = probe_read(prober->arena, root, "/proc/driver/nvidia/version");
    banner = str_slice(banner, 0, str_find_char(banner, '\n'));
    for (Str word; str_split(&banner, ' ', &word);) {
        if (dotted_parse(word, &version) && version.count > 1)
            return version;
    }
    return (Dotted){0};
}

static const char *why_none(Arena *arena, const DriverAnswer *answer, DriverApi library)
{
    if (answer->failure)
        return answer->failure;
    if (answer->unreadable.count > 0)
        return strings_join(arena, answer->unreadable, "; ");
    return string_format(arena, "%s lists no GPU", driver_library_name(library));
}

static const char *explain_no_gpu(const NvidiaFindings *survey)
{
    Arena *arena = survey->arena;
    const Machine *machine = &survey->prober->probe->machine;
    const char *driver = dotted_format(arena, machine->driver);
    bool no_library = survey->nvml.outcome == QUERY_ABSENT && survey->cuda.outcome == QUERY_ABSENT;
    if (no_library && driver)
        return string_format(arena,
                             "NVIDIA's kernel driver %s is loaded, but its libraries are not "
                             "installed (a container gets them from --gpus)",
                             driver);
    if (no_library)
        return machine->wsl ? "no NVIDIA driver is installed; under WSL it comes from Windows"
                            : "no GPU driver is installed";
    Text text = {.arena = arena};
    text_add(&text, why_none(arena, &survey->nvml, DRIVER_NVML));
    if (driver && survey->nvml.outcome == QUERY_REFUSED)
        text_printf(&text, " (the kernel driver is %s)", driver);
    if (survey->cuda_asked)
        text_printf(&text, "; %s", why_none(arena, &survey->cuda, DRIVER_CUDA));
    return text_string(&text);
}

static void note_troubles(NvidiaFindings *survey, const char *doubt)
{
    Prober *prober = survey->prober;
    const DriverAnswer *nvml = &survey->nvml;
    if (nvml->devices.count == 0) {
        probe_note(prober, "the CUDA driver was asked, since %s",
                   why_none(survey->arena, nvml, DRIVER_NVML));
        return;
    }
    VEC_EACH (sentence, nvml->unreadable)
        probe_note(prober, "%s", *sentence);
    if (nvml->lacks_libcuda && prober->probe->machine.os == OS_LINUX)
        probe_note(prober, "libcuda.so.1 is missing, so CUDA will not start (a container needs "
                           "`compute` in NVIDIA_DRIVER_CAPABILITIES)");
    if (doubt && survey->cuda.devices.count == 0)
        probe_note(prober, "%s, and %s", doubt,
                   why_none(survey->arena, &survey->cuda, DRIVER_CUDA));
}

/* NVML can work where CUDA does not: with a wrong libcuda, or without the fabric manager. */
static bool verify(NvidiaFindings *survey, Error *error)
{
    Probe *probe = survey->prober->probe;
    DriverAnswer answer = survey->cuda;
    bool is_current = survey->cuda_asked &&
                      (!survey->setting || survey->cuda_masked || answer.outcome != QUERY_ANSWERED);
    if (!is_current && !ask_cuda(survey, true, &answer, error))
        return false;
    probe->verification = answer.devices.count > 0 ? VERIFY_PASSED : VERIFY_FAILED;
    if (probe->verification == VERIFY_FAILED)
        probe_note(survey->prober, "CUDA cannot use the GPU: %s",
                   why_none(survey->arena, &answer, DRIVER_CUDA));
    return true;
}

bool probe_nvidia(Prober *prober, Error *error)
{
    Machine *machine = &prober->probe->machine;
    uint64_t limit = prober->options.time_limit_ms;
    NvidiaFindings survey = {prober, prober->arena, env_get(CUDA_VISIBLE_DEVICES),
                             clock_milliseconds() + limit};
    /* If NVML hangs, a quarter of the time is left for CUDA. */
    if (!driver_query(prober->arena, (DriverQuery){DRIVER_NVML, limit - limit / 4}, &survey.nvml,
                      error))
        return false;
    sort_by_pci(&survey.nvml.devices);
    bool nvml_listed = survey.nvml.devices.count > 0;
    const char *doubt = doubt_about_nvml(&survey);
    if ((!nvml_listed || doubt) && !list_with_cuda(&survey, error))
        return false;

    machine->driver = dotted_known(survey.nvml.driver) ? survey.nvml.driver : kernel_driver(prober);
    machine->cuda = survey.cuda.devices.count > 0 && dotted_known(survey.cuda.cuda)
                        ? survey.cuda.cuda
                        : survey.nvml.cuda;
    if (nvml_listed || survey.cuda.devices.count > 0) {
        note_troubles(&survey, doubt);
        set_gpus(&survey, nvml_listed ? SOURCE_NVML : SOURCE_CUDA);
    } else {
        bool cuda_spoke =
            survey.cuda.outcome == QUERY_ANSWERED || survey.cuda.outcome == QUERY_REFUSED;
        machine->gpus_known =
            cuda_spoke || (survey.nvml.outcome != QUERY_DIED && survey.cuda.outcome != QUERY_DIED);
        machine->no_gpu_reason = explain_no_gpu(&survey);
    }
    return !prober->options.verify || !machine_has_gpu(machine) || verify(&survey, error);
}
