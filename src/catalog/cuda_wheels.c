#include "catalog/cuda_wheels.h"

#include "base/text.h"
#include "catalog/versions.h"
#include "sheet/labels.h"

const char *cuda_wheel_of(Arena *arena, const char *library, Dotted cuda)
{
    const LibraryName *known = library_name_find(library);
    bool has_suffix =
        dotted_known(cuda) &&
        (known->always_has_suffix || dotted_compare(cuda, known_versions.cuda_plain_names) < 0);
    return known->wheel && has_suffix ? string_format(arena, "%s-cu%u", known->wheel, cuda.part[0])
                                      : known->wheel;
}

bool cuda_wheel_has(const char *package, const Version *version, const char *library, Dotted cuda)
{
    /* The first digit of a few small libraries' names has never changed. */
    enum { FIRST_MAJOR_OF_A_RELEASE = 4 };
    if (!library_comes_in(library_name_find(library), package))
        return false;
    uint64_t major = library_major(library);
    if (version && major >= FIRST_MAJOR_OF_A_RELEASE)
        return version_part(version, 0) == major;
    Dotted own = label_flavor(str_from(package)).version;
    return dotted_known(own) ? dotted_compare(own, cuda) == 0
                             : dotted_compare(cuda, known_versions.cuda_plain_names) >= 0;
}
