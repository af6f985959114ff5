#include "project/predict/sheet_faults.h"

#include "binary/cxx_names.h"
#include "catalog/cuda_wheels.h"
#include "catalog/package_traits.h"
#include "catalog/versions.h"
#include "packaging/requirement.h"
#include "sheet/library_choice.h"

typedef struct {
    Arena *arena;
    Catalog *catalog;
    const Machine *machine;
    const Stack *stack;
    const Package *torch; /* NULL without one that installs. */
    Packages cuda_wheels;
    bool has_conda; /* Its CUDA is not laid out in wheels. */
} Linker;

static bool torch_has_cuda(const Linker *linker)
{
    return linker->torch && linker->torch->sheet.flavor.backend == BACKEND_CUDA;
}

/* Only a lock names the wheels that torch brings, and some builds hold the libraries themselves. */
static bool torch_supplies(const Linker *linker, const char *library, Dotted cuda)
{
    const Package *torch = linker->torch;
    if (!torch || !torch_has_cuda(linker) || !library_name_find(library)->comes_with_torch ||
        dotted_compare(dotted_truncate(cuda, 1), torch->sheet.flavor.version) != 0)
        return false;
    if (!str_contains(str_from(library), "cudnn") || !library_major(library))
        return true;
    bool has_nine = dotted_compare(package_release(torch), known_versions.torch_cudnn_9) >= 0;
    return has_nine == (library_major(library) >= 9);
}

static bool is_supplied(const Linker *linker, const Package *user, const char *library, Dotted cuda)
{
    VEC_EACH (wheel, linker->cuda_wheels) {
        if (cuda_wheel_has((*wheel)->name, (*wheel)->version, library, cuda))
            return true;
    }
    VEC_EACH (own, user->sheet.wheel->bundled) {
        if (str_equal(library_stem(*own), library_stem(library)) && !library_major(library))
            return true;
    }
    return linker->has_conda || torch_supplies(linker, library, cuda);
}

static bool torch_lacks(const Linker *linker, const char *library)
{
    Backend backend = linker->torch ? linker->torch->sheet.flavor.backend : BACKEND_UNKNOWN;
    Str name = str_from(library);
    Backend needed = str_contains(name, "_cuda")  ? BACKEND_CUDA
                     : str_contains(name, "_hip") ? BACKEND_ROCM
                                                  : backend;
    return backend != BACKEND_UNKNOWN && needed != backend;
}

static LoadFault fault_of(const Linker *linker, FaultKind kind, const Package *package,
                          const char *file)
{
    LoadFault fault = {kind, .certain = true, .file = {file, NULL, package}};
    VEC_PUSH(linker->arena, &fault.broken, package);
    return fault;
}

static LoadFault missing_cuda(const Linker *linker, const Package *package, const char *file,
                              Dotted cuda)
{
    LoadFault fault = fault_of(linker, FAULT_MISSING_LIBRARY, package, file);
    fault.cuda = cuda;
    fault.certain = false; /* The target's system may have it. */
    fault.is_systems = !torch_has_cuda(linker) && linker->cuda_wheels.count == 0;
    return fault;
}

/* The sheet whose exports are those of the stack's torch, or NULL. A patch release keeps them. */
static const WheelSheet *torch_exports(const Linker *linker, const Package *user)
{
    const Package *torch = linker->torch;
    if (!torch || linker->machine->os != OS_LINUX || !torch->version || torch->conda_name ||
        torch->is_own_build || torch->artifact != ARTIFACT_WHEEL ||
        version_is_prerelease(torch->version))
        return NULL;
    /* A release that names its torch exactly was built with it. */
    VEC_EACH (text, user->sheet.wheel->requirements) {
        Requirement requirement;
        Error ignored;
        if (str_starts_with(str_from(*text), "torch") && str_contains(str_from(*text), "==") &&
            requirement_parse(linker->arena, str_from(*text), &requirement, &ignored) &&
            string_equal(requirement.name, "torch") && requirement.specifiers.count == 1 &&
            requirement.specifiers.items[0].comparison == OPERATOR_EQUAL &&
            specifiers_allow(requirement.specifiers, torch->version))
            return NULL;
    }
    Version release = version_public(torch->version);
    Cpu cpu = linker->machine->cpu;
    const WheelSheet *sheet = catalog_sheet(linker->catalog, "torch", &release, OS_LINUX, cpu);
    if (!sheet)
        sheet = catalog_neighbors(linker->catalog, "torch", &release, OS_LINUX, cpu).newer;
    bool is_alike = sheet && version_part(&sheet->version, 0) == version_part(&release, 0) &&
                    version_part(&sheet->version, 1) == version_part(&release, 1) &&
                    sheet->flavor.backend == torch->sheet.flavor.backend &&
                    sheet->string_abi == torch->sheet.string_abi;
    return is_alike ? sheet : NULL;
}

static LoadFault missing_symbols(const Linker *linker, const Package *package,
                                 const SheetLibrary *library, const WheelSheet *exports)
{
    const WheelSheet *wheel = package->sheet.wheel;
    bool abi_differs =
        wheel->string_abi && exports->string_abi && wheel->string_abi != exports->string_abi;
    LoadFault fault = fault_of(linker, abi_differs ? FAULT_STRING_ABI : FAULT_UNDEFINED_SYMBOL,
                               package, library->code.name);
    fault.provider = (FoundLibrary){"torch", NULL, linker->torch};
    fault.string_abi = wheel->string_abi;
    SymbolHashes missing = catalog_missing_symbols(linker->catalog, exports, library->imports);
    VEC_EACH (hash, missing) {
        const char *name = catalog_symbol_name(linker->catalog, wheel, *hash);
        VEC_PUSH(linker->arena, &fault.names,
                 name ? symbol_demangle(linker->arena, name) : "an unnamed symbol");
    }
    strings_sort(&fault.names);
    return fault;
}

/* The first thing that stops its load. It has no names if nothing does. */
static LoadFault library_fault(const Linker *linker, const Package *package,
                               const SheetLibrary *library, const WheelSheet *exports)
{
    Arena *arena = linker->arena;
    const char *file = library->code.name;
    Dotted cuda =
        dotted_known(library->code.cuda) ? library->code.cuda : package->sheet.flavor.version;
    LoadFault of_torch = fault_of(linker, FAULT_MISSING_LIBRARY, package, file);
    LoadFault of_cuda = missing_cuda(linker, package, file, cuda);
    for (size_t i = 0; !package->sheet.is_derived && i < library->needed.count; i++) {
        const char *name = library->needed.items[i];
        if (library_kind(name) == LIBRARY_TORCH && torch_lacks(linker, name))
            VEC_PUSH(arena, &of_torch.names, name);
        if (library_kind(name) == LIBRARY_TOOLKIT && !is_supplied(linker, package, name, cuda))
            VEC_PUSH(arena, &of_cuda.names, name);
    }
    if (of_torch.names.count)
        return of_torch;
    LoadFault symbols =
        exports ? missing_symbols(linker, package, library, exports) : (LoadFault){0};
    if (symbols.names.count)
        return symbols;
    if (library->executable_stack && dotted_known(linker->machine->glibc) &&
        dotted_compare(linker->machine->glibc, known_versions.glibc_strict_stack) >= 0) {
        LoadFault fault = fault_of(linker, FAULT_EXECUTABLE_STACK, package, file);
        VEC_PUSH(arena, &fault.names, file);
        return fault;
    }
    return of_cuda;
}

/* A plain library matters only if the package's code loads it, and most modules are add-ons. */
static bool matters(const SheetLibrary *library)
{
    return library->code.reach == REACH_CERTAIN || library->imports.count ||
           (!library->is_module && library->code.inventory->containers);
}

/* The package's worst fault, among the libraries that have no variant that loads. */
static LoadFault linked_fault(const Linker *linker, const Package *package)
{
    Arena *arena = linker->arena;
    const WheelSheet *wheel = package->sheet.wheel;
    const WheelSheet *exports = package->sheet.estimate ? NULL : torch_exports(linker, package);
    LoadFault *faults = ARENA_ARRAY(arena, LoadFault, wheel->libraries.count + 1);
    bool any_fails = false;
    for (size_t i = 0; i < wheel->libraries.count; i++) {
        faults[i] = library_fault(linker, package, &wheel->libraries.items[i], exports);
        any_fails |= faults[i].names.count > 0;
    }
    Strings keys = {0};
    for (size_t i = 0; any_fails && i < wheel->libraries.count; i++)
        VEC_PUSH(arena, &keys, library_variant_key(arena, wheel->libraries.items[i].code.name));
    LoadFault worst = {0};
    for (size_t i = 0; any_fails && i < wheel->libraries.count; i++) {
        const SheetLibrary *library = &wheel->libraries.items[i];
        if (!faults[i].names.count || !matters(library))
            continue;
        bool has_stand_in = false;
        for (size_t other = 0;
             library->code.reach != REACH_CERTAIN && other < wheel->libraries.count; other++) {
            if (other == i || !string_equal(keys.items[i], keys.items[other]))
                continue;
            has_stand_in |= faults[other].names.count == 0;
            faults[i].is_variant = true;
            faults[i].certain = false;
        }
        if (!has_stand_in && (!worst.names.count || faults[i].certain > worst.certain))
            worst = faults[i];
    }
    return worst;
}

static LoadFault opened_fault(const Linker *linker, const Package *package)
{
    Arena *arena = linker->arena;
    Flavor flavor = package->sheet.flavor;
    LoadFault fault = missing_cuda(linker, package, package->name, flavor.version);
    fault.is_opened = true;
    const PackageTrait *row = package_trait_find(arena, TRAIT_OPENS, package->name,
                                                 package->version, linker->machine->os);
    if (!row || flavor.backend != BACKEND_CUDA || !dotted_known(flavor.version))
        return fault;
    for (Str rest = str_from(row->value), stem; str_split(&rest, ' ', &stem);) {
        /* cuDNN has releases of its own. */
        const char *name =
            library_file_name(arena, stem, str_is(stem, "libcudnn") ? 0 : flavor.version.part[0],
                              linker->machine->os);
        if (!is_supplied(linker, package, name, flavor.version))
            VEC_PUSH(arena, &fault.names, name);
    }
    return fault;
}

LoadFaults sheet_faults(Arena *arena, Catalog *catalog, const Machine *machine, const Stack *stack)
{
    const Package *torch = stack_torch(stack);
    Linker linker = {arena, catalog, machine, stack,
                     torch && torch->artifact != ARTIFACT_NONE ? torch : NULL};
    VEC_EACH (package, stack->packages) {
        if (str_starts_with(str_from((*package)->name), "nvidia-") &&
            (*package)->artifact != ARTIFACT_NONE)
            VEC_PUSH(arena, &linker.cuda_wheels, *package);
        linker.has_conda |=
            (*package)->conda_name && package_has_trait((*package)->conda_name, TRAIT_CONDA_CUDA);
    }
    LoadFaults faults = {0};
    VEC_EACH (item, stack->packages) {
        const Package *package = *item;
        if (!package->sheet.wheel || package == torch || machine->os == OS_MACOS)
            continue;
        LoadFault fault = linked_fault(&linker, package);
        if (!fault.names.count)
            fault = opened_fault(&linker, package);
        /* With no GPU to use, nothing is lost by GPU code that does not load. */
        bool is_for_gpu = fault.kind == FAULT_MISSING_LIBRARY &&
                          (fault.is_opened || fault.is_systems || !fault.certain);
        if (fault.names.count && !(is_for_gpu && machine_has_no_gpu(machine)))
            VEC_PUSH(arena, &faults, fault);
    }
    return faults;
}
