/* No single clue gives torch's flavor. PyPI's wheels and Jetson's have no tag, Windows' CUDA
 * wheels have no nvidia dependencies, and a CPU torch can sit beside jax's. */
#include "project/predict/identify.h"

#include "base/url.h"
#include "catalog/builds.h"
#include "catalog/companions.h"
#include "catalog/compiled_packages.h"
#include "catalog/indexes.h"
#include "catalog/package_traits.h"
#include "catalog/versions.h"
#include "packaging/wheel_tag.h"
#include "project/lock/lock.h"
#include "sheet/labels.h"

/* No build of torch is smaller than the first, and none that bundles CUDA is below the second. */
#define SMALLEST_TORCH (20 * MIB)
#define SMALLEST_BUNDLED_CUDA (500 * MIB)

static Str variant_of(Str file_name)
{
    WheelName name;
    return wheel_name_parse(file_name, &name) ? name.variant : STR("");
}

/* Which of a lock's variants is installed depends on plugins that ask the machine itself. */
static bool has_rival_variants(const Package *package)
{
    const LockedPackage *locked = package->locked;
    Str own = variant_of(str_from(package->wheel));
    for (size_t i = 0; locked && package->wheel && i < locked->wheel_count; i++) {
        Str other = variant_of(locked->wheels[i].file_name);
        if (other.len && !str_equal(other, own))
            return true;
    }
    return false;
}

/* The local tag, or else the variant. A wheel's name can have a tag that its metadata lacks. */
static Str package_label(Arena *arena, const Package *package)
{
    WheelName name;
    Str release;
    Str label;
    if (package->wheel && strchr(package->wheel, '+') &&
        wheel_name_parse(str_from(package->wheel), &name) &&
        str_cut(name.version, '+', &release, &label))
        return str_from(str_lower(arena, label));
    if (package->version && package->version->local)
        return str_from(package->version->local);
    return variant_of(str_from(package->wheel));
}

bool could_be_from_pypi(Arena *arena, const Package *package)
{
    return package->origin != ORIGIN_FOLDER && package->artifact != ARTIFACT_SOURCE &&
           package_label(arena, package).len == 0 &&
           !(package->prediction && package->prediction->may_be_other_build) &&
           !str_contains(str_from(package->wheel), "-linux_");
}

static Flavor flavor_of_source(Arena *arena, const Package *package)
{
    /* A wheel that is named by its URL lies in its index's folder. */
    Str path = url_path(str_from(package->source));
    if (package->origin == ORIGIN_URL && str_ends_with(path, ".whl"))
        return index_flavor(str_copy(arena, str_slice(path, 0, str_find_last_char(path, '/'))));
    return package->origin == ORIGIN_INDEX ? index_flavor(package->source) : (Flavor){0};
}

/* The flavor that torch's dependencies on this machine are for. */
static Flavor flavor_of_dependencies(Arena *arena, const Package *torch, Os os)
{
    Flavor found = {0};
    VEC_EACH (item, torch->dependencies) {
        const Package *dependency = *item;
        /* Old releases ask for NVIDIA's wheels on every Linux, even where there are none. */
        if (dependency->artifact == ARTIFACT_NONE && torch->artifact != ARTIFACT_NONE &&
            !str_contains(str_from(torch->wheel), "x86_64"))
            continue;
        if (package_trait_find(arena, TRAIT_CUDA_RUNTIME, dependency->name, NULL, os))
            return (Flavor){BACKEND_CUDA, dotted_truncate(package_release(dependency), 2)};
        Flavor named = label_flavor(str_from(dependency->name));
        if (named.backend != BACKEND_UNKNOWN)
            found = named;
        else if (found.backend == BACKEND_UNKNOWN && is_cuda_library(dependency->name))
            found.backend = BACKEND_CUDA;
    }
    return found;
}

/* As PyPI's torch does, whichever platform this is. */
static bool needs_cuda_somewhere(const Package *torch)
{
    const EdgeList *list = torch->locked ? &torch->locked->dependencies : NULL;
    for (size_t i = 0; list && i < list->edge_count; i++) {
        if (is_cuda_library(list->edges[i].to->name))
            return true;
    }
    return false;
}

/* Within a quarter, since the wheels for different Pythons differ a little. */
static bool sizes_agree(uint64_t size, uint64_t expected)
{
    return size > expected / 4 * 3 && size < expected / 4 * 5;
}

static void adopt(Sheet *sheet, const TorchBuild *row, bool is_that_release)
{
    sheet->flavor = row->flavor;
    sheet->code = row->code;
    sheet->machine_code_firm = row->machine_code_firm && is_that_release;
    /* Releases have their PTX stripped as a matter of course; nightlies keep it. */
    sheet->ptx_firm = row->ptx_known && is_that_release;
    sheet->string_abi = row->string_abi;
}

/* Takes the device code of PyTorch's own build of this flavor, if the table has one. */
static bool adopt_official(Package *torch, Flavor flavor, const Machine *machine)
{
    const TorchBuild *row =
        torch_build_find(package_release(torch), flavor, machine->os, machine->cpu);
    if (row)
        adopt(&torch->sheet, row, !version_is_prerelease(torch->version));
    return row != NULL;
}

static void identify_tagged(Package *torch, Str label, const Machine *machine)
{
    Sheet labelled = {0};
    label_describe(label, &labelled);
    torch->sheet.flavor = labelled.flavor;
    /* With anything more in its tag, it is somebody else's build. */
    Flavor flavor;
    if (flavor_parse(label, &flavor))
        adopt_official(torch, flavor, machine);
}

static void identify_as_pypi(Package *torch, Flavor needed, const Machine *machine)
{
    Sheet *sheet = &torch->sheet;
    const TorchBuild *row = torch_build_on_pypi(package_release(torch), machine->os, machine->cpu);
    bool same_size = row && sizes_agree(torch->size, row->pypi_size);
    bool other_size = row && row->pypi_size && torch->size > SMALLEST_TORCH && !same_size;
    if (needed.backend != BACKEND_UNKNOWN) {
        /* An override can move NVIDIA's wheels, within their major, without changing torch. */
        Flavor major = {needed.backend, dotted_truncate(needed.version, 1)};
        bool agrees = row && (flavor_matches(row->flavor, needed) ||
                              (!other_size && flavor_matches(row->flavor, major)));
        sheet->flavor = needed;
        if (row && (same_size || agrees))
            adopt(sheet, row, !version_is_prerelease(torch->version));
        else
            adopt_official(torch, needed, machine);
    } else if (row && (!other_size || needs_cuda_somewhere(torch))) {
        adopt(sheet, row, !version_is_prerelease(torch->version));
        if (row->flavor.backend != BACKEND_CPU || !needs_cuda_somewhere(torch))
            sheet->evidence = EVIDENCE_TABLE;
    } else if (!row && torch->size < SMALLEST_BUNDLED_CUDA &&
               (machine->os == OS_WINDOWS ||
                (needs_cuda_somewhere(torch) && !torch->lost_dependencies.count))) {
        sheet->flavor.backend = BACKEND_CPU;
    }
}

static void identify_torch(Arena *arena, Package *torch, const Machine *machine)
{
    Sheet *sheet = &torch->sheet;
    sheet->evidence = EVIDENCE_LOCK;
    if (!torch->version || (machine->os != OS_MACOS && has_rival_variants(torch)))
        return;
    Str label = package_label(arena, torch);
    if (machine->os == OS_MACOS && (torch->wheel || label.len == 0)) {
        bool has_mps = machine->cpu == CPU_AARCH64 &&
                       dotted_compare(package_release(torch), known_versions.torch_mps) >= 0;
        sheet->flavor.backend = has_mps ? BACKEND_MPS : BACKEND_CPU;
        return;
    }
    identify_tagged(torch, label, machine);
    if (sheet->flavor.backend != BACKEND_UNKNOWN || torch->artifact == ARTIFACT_SOURCE)
        return;

    Flavor needed = flavor_of_dependencies(arena, torch, machine->os);
    Flavor indexed = flavor_of_source(arena, torch);
    bool like_pypi = could_be_from_pypi(arena, torch);
    if (needed.backend == BACKEND_UNKNOWN && indexed.backend != BACKEND_UNKNOWN) {
        /* PyTorch's indexes have untagged builds of their own, and copies of PyPI's wheels. */
        IndexLayout index = index_classify(torch->source);
        bool is_pytorchs = index.base.len && index.is_under_whl;
        bool on_table = torch_build_on_pypi(package_release(torch), machine->os, machine->cpu);
        if (is_pytorchs && adopt_official(torch, indexed, machine))
            return;
        if (!like_pypi || !on_table || (!is_pytorchs && !needs_cuda_somewhere(torch))) {
            sheet->flavor = indexed;
            return;
        }
    }
    if (like_pypi)
        identify_as_pypi(torch, needed, machine);
    else
        sheet->flavor = needed;
}

/* The flavor of the torch that PyPI had when this release of a companion was made. */
static Flavor companion_flavor_on_pypi(Arena *arena, const Companion *companion,
                                       const Machine *machine)
{
    Specifiers specifiers;
    Error error;
    if (!specifiers_parse(arena, str_from(companion->torch), &specifiers, &error))
        return (Flavor){0};
    Dotted oldest = package_release(&(Package){.version = &specifiers.items[0].version});
    const TorchBuild *row = torch_build_on_pypi(oldest, machine->os, machine->cpu);
    if (!row)
        return (Flavor){0};
    /* Only the major matters to these, and a later patch release may be for a later minor. */
    bool major_only =
        companion->cuda_match == CUDA_MATCH_MAJOR && companion->binding == BINDING_FLOOR;
    return (Flavor){row->flavor.backend, dotted_truncate(row->flavor.version, major_only ? 1 : 2)};
}

static void identify_untagged(Arena *arena, Package *package, const Machine *machine)
{
    Sheet *sheet = &package->sheet;
    const Companion *companion = package_has_flavors(package->name)
                                     ? companion_next(arena, NULL, package->name, package->version)
                                     : NULL;
    if (companion && companion->cuda_match != CUDA_MATCH_UNCHECKED) {
        sheet->flavor = flavor_of_source(arena, package);
        /* Untagged wheels on a PyTorch index are its own builds or copies of PyPI's. */
        Flavor on_pypi = companion_flavor_on_pypi(arena, companion, machine);
        if (sheet->flavor.backend == BACKEND_UNKNOWN && could_be_from_pypi(arena, package)) {
            sheet->flavor = on_pypi;
            sheet->evidence = EVIDENCE_TABLE;
        }
        return;
    }
    const PackageTrait *trait =
        package_trait_find(arena, TRAIT_CUDA, package->name, package->version, machine->os);
    if (trait && could_be_from_pypi(arena, package) &&
        flavor_of_source(arena, package).backend == BACKEND_UNKNOWN) {
        sheet->flavor.backend = BACKEND_CUDA;
        sheet->evidence = EVIDENCE_TABLE;
        if (trait->value)
            dotted_parse(str_from(trait->value), &sheet->flavor.version);
    }
}

/* Where its makers keep a page for each torch and CUDA, the address does a local tag's work. */
static Str label_or_page(Arena *arena, const Package *package)
{
    Str label = package_label(arena, package);
    if (label.len ||
        !compiled_package_is_at(compiled_package_find(arena, package->name, package->version),
                                package->source))
        return label;
    Str path = str_from(url_decode(arena, url_path(str_from(package->source))));
    return str_from(string_replace(arena, path, "torch-", "torch"));
}

static void identify_other(Arena *arena, Package *package, const Machine *machine)
{
    Sheet *sheet = &package->sheet;
    sheet->evidence = EVIDENCE_LOCK;
    if (!package->version || package->origin == ORIGIN_FOLDER)
        return;
    if (package->artifact >= ARTIFACT_WHEEL)
        label_describe(label_or_page(arena, package), sheet);
    if (sheet->flavor.backend == BACKEND_UNKNOWN) {
        Flavor named = label_flavor(str_from(package->name));
        sheet->flavor = named.backend == BACKEND_CUDA ? named : (Flavor){0};
    }
    if (is_cuda_library(package->name) &&
        package_trait_find(arena, TRAIT_CUDA_RUNTIME, package->name, NULL, machine->os))
        sheet->flavor = (Flavor){BACKEND_CUDA, dotted_truncate(package_release(package), 2)};
    if (sheet->flavor.backend == BACKEND_UNKNOWN && package->artifact == ARTIFACT_WHEEL &&
        machine->os != OS_MACOS)
        identify_untagged(arena, package, machine);
}

void stack_derive_sheets(Arena *arena, Stack *stack, const Machine *machine)
{
    VEC_EACH (package, stack->packages) {
        if (*package == stack_torch(stack))
            identify_torch(arena, *package, machine);
        else
            identify_other(arena, *package, machine);
    }
}
