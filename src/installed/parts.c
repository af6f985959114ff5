#include "installed/parts.h"

#include "binary/loader/tree_files.h"
#include "catalog/package_traits.h"
#include "gpu/library_names.h"
#include "installed/extension_name.h"
#include "os/path.h"
#include "sheet/library_choice.h"

bool library_links_torch(const Binary *binary)
{
    return VEC_ANY(name, binary->needed, library_kind(*name) == LIBRARY_TORCH);
}

static bool is_part(const Survey *survey, const InstalledPackage *member, const char *path)
{
    const Distribution *distribution = member->distribution;
    const char *lone = survey->environment->lone_library;
    if (lone && survey_judges(survey, member))
        return path == lone;
    /* Some wheels hold binaries for every system. */
    if (is_dll_name(path) != survey_is_windows(survey))
        return false;
    if (!distribution->conda_name ||
        (distribution->entry && path_is_within(path, distribution->entry->folder)))
        return true;
    return map_get(&survey->loaded, str_from(path_name(path))) &&
           survey_owner(survey, path) == member;
}

OwnLibraries member_parts(const Survey *survey, const InstalledPackage *member)
{
    Arena *arena = survey->arena;
    const Distribution *distribution = member->distribution;
    OwnLibraries parts = {0};
    Map seen = {0};
    VEC_EACH (path, distribution->libraries) {
        Binary *binary = is_part(survey, member, *path)
                             ? file_tree_binary(survey->environment->files, *path)
                             : NULL;
        if (!binary || !map_add_new(arena, &seen, str_from(binary->path)))
            continue;
        OwnLibrary part = {*path, binary, PART_OTHER, library_links_torch(binary),
                           library_variant_key(arena, *path)};
        part.is_subject = *path == survey->environment->lone_library;
        if (extension_is_module(arena, *path, binary))
            part.kind = PART_MODULE;
        else if (part.links_torch && member != survey->torch)
            part.kind = PART_TORCH_PLUGIN;
        VEC_PUSH(arena, &parts, part);
    }
    return parts;
}

bool part_is_vendors(const InstalledPackage *member, const OwnLibrary *part)
{
    LibraryKind kind = library_kind(path_name(part->path));
    return kind == LIBRARY_TOOLKIT || kind == LIBRARY_VENDOR || kind == LIBRARY_DRIVER ||
           is_cuda_library(member->package->name);
}

bool part_has_variant(const OwnLibrary *part, OwnLibraries parts, bool working)
{
    return VEC_ANY(other, parts,
                   other != part && (other->works || !working) &&
                       string_equal(other->variant_key, part->variant_key));
}

/* jax imports the modules of jaxlib, which imports none of them itself. */
static bool is_imported_by_dependent(const Survey *survey, const InstalledPackage *member,
                                     const OwnLibrary *part)
{
    return VEC_ANY(other, member->dependents,
                   *other != survey->torch &&
                       imports_need_foreign(survey_sure_imports(survey, *other), part->path));
}

static bool is_optional(const Survey *survey, const InstalledPackage *member,
                        const OwnLibrary *part)
{
    return member != survey->torch && part->kind == PART_MODULE &&
           imports_reach(survey_imports(survey, member), part->path) == REACH_OPTIONAL;
}

bool part_is_sure_to_load(const Survey *survey, const InstalledPackage *member,
                          const OwnLibrary *part)
{
    /* What torch is sure to load has been loaded by now, and its source is vast. */
    if (part->is_subject || member == survey->torch)
        return part->is_subject;
    const Imports *imports = survey_sure_imports(survey, member);
    if (map_get(&imports->libraries, str_from(path_name(part->path))))
        return true;
    return part->kind == PART_MODULE &&
           (imports_reach(imports, part->path) == REACH_CERTAIN ||
            (is_imported_by_dependent(survey, member, part) && !is_optional(survey, member, part)));
}

Reach part_reach(const Survey *survey, const InstalledPackage *member, const OwnLibrary *part)
{
    return part_is_sure_to_load(survey, member, part) ? REACH_CERTAIN
           : is_optional(survey, member, part)        ? REACH_OPTIONAL
                                                      : REACH_NONE;
}
