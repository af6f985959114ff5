#include "installed/extension_name.h"

#include "os/path.h"

bool extension_is_module(Arena *arena, const char *path, const Binary *binary)
{
    Str stem;
    Str suffix;
    str_cut(str_from(path_name(path)), '.', &stem, &suffix);
    if (str_ends_with(suffix, "abi3.so") || str_contains(suffix, "cpython-") ||
        (str_starts_with(suffix, "cp3") && binary->pe))
        return true;
    return (str_is(suffix, "so") || str_is_ignoring_case(suffix, "pyd")) &&
           binary_defines(binary, string_format(arena, "PyInit_%.*s", STR_ARG(stem)));
}

const char *extension_foreign_python(Arena *arena, const char *path, const PythonInstall *python)
{
    Str name = str_from(path_name(path));
    if (!dotted_known(python->version))
        return NULL;
    if (str_ends_with(name, ".abi3.so"))
        return python->free_threaded && python->version.part[1] < 15 ? "a Python with the GIL"
                                                                     : NULL;
    const char *start = python->is_windows ? ".cp3" : ".cpython-3";
    Str tag = str_skip(name, str_find(name, str_from(start)));
    uint64_t minor;
    if (!str_take_prefix(&tag, start) || !str_take_number(&tag, &minor))
        return NULL;
    bool free_threaded = str_starts_with(tag, "t");
    if (minor == python->version.part[1] && free_threaded == python->free_threaded)
        return NULL;
    return string_format(arena, "Python 3.%u%s", (unsigned)minor, free_threaded ? "t" : "");
}

Cpu extension_named_cpu(const char *path)
{
    Str name = str_from(path_name(path));
    if (!str_contains(name, ".cpython-"))
        return CPU_UNKNOWN;
    return str_contains(name, "-x86_64-linux-")    ? CPU_X86_64
           : str_contains(name, "-aarch64-linux-") ? CPU_AARCH64
                                                   : CPU_UNKNOWN;
}
