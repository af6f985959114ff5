#include "installed/numpy_use.h"

#include "binary/elf/elf.h"
#include "binary/loader/tree_files.h"
#include "catalog/versions.h"
#include "os/path.h"

static bool imports_symbol(const Binary *binary, const char *name)
{
    const char *import = NULL;
    for (uint32_t cursor = 0; binary_next_import(binary, &cursor, &import);)
        if (string_equal(import, name))
            return true;
    return false;
}

/* A fraction of the file; all of it if it has no such section. */
static Str constants_of(Arena *arena, Str file)
{
    ElfSections sections;
    const ElfSection *found = elf_read_sections(arena, blob_from_memory(arena, file), &sections)
                                  ? VEC_FIND(each, sections, string_equal(each->name, ".rodata"))
                                  : NULL;
    return found ? str_slice(str_skip(file, found->offset), 0, found->size) : file;
}

/* NumPy's header compiles in the name of the module that holds its C interface. Version 2's tries
 * the new name first. */
static NumpyAbi numpy_abi_of(const Survey *survey, const Distribution *distribution,
                             const OwnLibrary *part)
{
    enum { LARGEST_SEARCHED = 128 * MIB };
    if (part->binary->size > LARGEST_SEARCHED ||
        !imports_symbol(part->binary, "PyImport_ImportModule") ||
        !imports_symbol(part->binary, "PyCapsule_GetPointer"))
        return NUMPY_ABI_UNKNOWN;
    Arena *scratch = arena_child(survey->arena);
    FileTree *files = survey->environment->files;
    Str bytes = distribution->archive
                    ? distribution_source(scratch, files, distribution, part->path)
                    : tree_mapping(scratch, files, part->path);
    bytes = constants_of(scratch, bytes);
    NumpyAbi abi = NUMPY_ABI_UNKNOWN;
    if (str_contains(bytes, "numpy._core._multiarray_umath"))
        abi = NUMPY_ABI_2;
    else if (str_contains(bytes, "numpy.core._multiarray_umath"))
        abi = NUMPY_ABI_1;
    arena_release(scratch);
    return abi;
}

/* A package's modules are built together, so the smallest that uses NumPy speaks for all. */
static int compare_sizes(const void *left, const void *right)
{
    uint64_t a = ((const OwnLibrary *)left)->binary->size;
    uint64_t b = ((const OwnLibrary *)right)->binary->size;
    return (a > b) - (a < b);
}

void numpy_abi_find(const Survey *survey, const InstalledPackage *member, OwnLibraries parts)
{
    enum { MOST_SEARCHED = 64 * MIB };
    Package *package = member->package;
    const Package *numpy = survey->numpy;
    if (package == numpy ||
        !(survey->is_for_any_stack || (numpy && package_release(numpy).part[0] >= 2)))
        return;
    /* torch's is a large file, and every release since 2.3 has been built for both. */
    if (member == survey->torch &&
        dotted_compare(package_release(package), known_versions.torch_numpy_2) >= 0)
        return;
    bool uses_numpy = survey->is_for_any_stack || member == survey->torch ||
                      package_depends_on(package, "numpy") || !package->version;
    VEC_EACH (part, parts)
        uses_numpy |= part->kind == PART_MODULE && part->binary->size < MIB;
    VEC_SORT(&parts, compare_sizes);
    uint64_t searched = 0;
    VEC_EACH (part, parts) {
        if (!uses_numpy || package->sheet.numpy != NUMPY_ABI_UNKNOWN || searched > MOST_SEARCHED)
            break;
        if (part->kind == PART_MODULE || str_in_list(str_from(path_name(part->path)),
                                                     "libtorch_python.so torch_python.dll", ' ')) {
            package->sheet.numpy = numpy_abi_of(survey, member->distribution, part);
            searched += part->binary->size;
        }
    }
}
