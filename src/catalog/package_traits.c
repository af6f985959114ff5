#include "catalog/package_traits.h"

#include "base/text.h"
#include "packaging/specifier.h"

static bool names_package(const char *pattern, const char *name)
{
    while (*pattern && *pattern == *name) {
        pattern++;
        name++;
    }
    return *pattern == '*' || *pattern == *name;
}

bool table_covers_version(Arena *arena, const char *versions, const Version *version)
{
    Specifiers specifiers;
    if (!versions || !version)
        return !versions;
    Version base = version_base(version);
    return specifiers_parse(arena, str_from(versions), &specifiers, NULL) &&
           specifiers_allow(specifiers, &base);
}

/* Every package is looked up several times, so the rows are searched and not scanned. */
static const PackageTrait *first_row(Trait trait, char initial)
{
    size_t low = 0;
    for (size_t high = package_trait_count; low < high;) {
        size_t middle = low + (high - low) / 2;
        const PackageTrait *row = &package_traits[middle];
        if (row->trait < trait || (row->trait == trait && row->package[0] < initial))
            low = middle + 1;
        else
            high = middle;
    }
    return package_traits + low;
}

const PackageTrait *package_trait_find(Arena *arena, Trait trait, const char *name,
                                       const Version *version, Os os)
{
    if (!(trait_initials[trait] >> (unsigned char)name[0] % 32 & 1))
        return NULL;
    const PackageTrait *end = package_traits + package_trait_count;
    for (const PackageTrait *row = first_row(trait, name[0]);
         row < end && row->trait == trait && row->package[0] == name[0]; row++) {
        if (names_package(row->package, name) && (row->os == OS_UNKNOWN || row->os == os) &&
            table_covers_version(arena, row->versions, version))
            return string_equal(row->value, "no") ? NULL : row;
    }
    return NULL;
}

const PackageTrait *package_trait_with_value(Trait trait, const char *value)
{
    const PackageTrait *end = package_traits + package_trait_count;
    for (const PackageTrait *row = first_row(trait, '\0'); row < end && row->trait == trait;
         row++) {
        if (string_equal(row->value, value))
            return row;
    }
    return NULL;
}

bool package_chooses_by_cuda(Arena *arena, const char *name, const Version *version,
                             LibraryByCuda *choice)
{
    const PackageTrait *row =
        package_trait_find(arena, TRAIT_LIBRARY_BY_CUDA, name, version, OS_UNKNOWN);
    Str match;
    if (!row || !str_cut(str_from(row->value), ' ', &choice->prefix, &match))
        return false;
    str_cut(match, ' ', &match, &choice->variable);
    choice->needs_minor = str_is(match, "minor");
    return true;
}
