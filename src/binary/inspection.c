#include "binary/inspection.h"

#include "base/map.h"
#include "binary/elf/elf.h"
#include "binary/pe/pe.h"
#include "binary/wheel_file.h"
#include "gpu/library_names.h"
#include "os/path.h"

static Strings newest_versions(Arena *arena, Binaries binaries)
{
    static const char *const prefixes[] = {"GLIBC_", "GLIBCXX_", "CXXABI_"};
    Strings versions = {0};
    for (size_t i = 0; i < COUNT_OF(prefixes); i++) {
        Dotted newest = {0};
        VEC_EACH (binary, binaries)
            newest = dotted_newer(newest, binary_needed_version(*binary, prefixes[i]));
        if (dotted_known(newest))
            VEC_PUSH(arena, &versions,
                     string_format(arena, "%s%s", prefixes[i], dotted_format(arena, newest)));
    }
    return versions;
}

static Strings outside_needs(Arena *arena, Binaries binaries)
{
    Map seen = {0};
    VEC_EACH (binary, binaries) {
        map_add_new(arena, &seen, library_key(arena, path_name((*binary)->path)));
        map_add_new(arena, &seen, str_from((*binary)->name));
    }
    Strings needs = {0};
    VEC_EACH (binary, binaries)
        VEC_EACH (name, (*binary)->needed)
            if (map_add_new(arena, &seen, library_key(arena, *name)))
                VEC_PUSH(arena, &needs, *name);
    strings_sort(&needs);
    return needs;
}

static InspectedBinary inspect_binary(Arena *arena, Binary *binary)
{
    const DeviceInventory *inventory = binary_device_code(binary);
    Strings delayed = {0};
    for (size_t i = 0; binary->pe && i < binary->pe->imports.count; i++) {
        if (binary->pe->imports.items[i].is_delayed)
            VEC_PUSH(arena, &delayed, binary->pe->imports.items[i].library);
    }
    return (InspectedBinary){
        .delayed = delayed,
        .binary = binary,
        .inventory = inventory,
        .string_abi = binary_string_abi(binary),
        .cuda = binary_cuda_version(binary),
        .requires = newest_versions(arena, (Binaries){&binary, 1, 1}),
        .fault = binary->fault ? binary->fault : inventory->fault,
        .interpreter = binary->elf->interpreter,
        .rpath = binary->elf->rpath,
        .runpath = binary->elf->runpath,
        .executable_stack = binary->elf->executable_stack,
    };
}

bool inspection_read(Arena *arena, const char *path, Inspection *inspection, Error *error)
{
    *inspection = (Inspection){path, is_wheel_file(arena, path)};
    Binaries binaries = {0};
    if (inspection->is_wheel) {
        WheelFile wheel;
        if (!wheel_file_read(arena, path, &wheel, error))
            return false;
        binaries = wheel.binaries;
    } else {
        Binary *binary = binary_open(arena, path);
        if (binary->fault)
            return error_set(error, "%s: %s", path, binary->fault);
        VEC_PUSH(arena, &binaries, binary);
    }
    VEC_EACH (binary, binaries)
        VEC_PUSH(arena, &inspection->binaries, inspect_binary(arena, *binary));
    inspection->outside_needs = outside_needs(arena, binaries);
    inspection->requires = newest_versions(arena, binaries);
    return true;
}
