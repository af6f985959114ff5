#include "installed/older_copies.h"

#include "gpu/library_names.h"
#include "installed/fault_list.h"
#include "os/path.h"

/* The release that a requirement pins or starts from, to its minor. */
static Dotted floor_of(Specifiers specifiers)
{
    Dotted floor = {0};
    VEC_EACH (clause, specifiers) {
        Str text = clause->text;
        if (clause->comparison == OPERATOR_EQUAL || clause->comparison == OPERATOR_COMPATIBLE ||
            clause->comparison == OPERATOR_GREATER_EQUAL)
            floor = dotted_take(&text, 2);
    }
    return floor;
}

static void check_copy(Survey *survey, const InstalledPackage *user, const LoadedObject *copy)
{
    Arena *arena = survey->arena;
    const LibraryName *known = library_name_find(path_name(copy->path));
    if (known->if_older == OLDER_WORKS || !copy->first_need->needed_by)
        return;
    const LibraryFile *hidden = survey_library_named(survey, path_name(copy->path));
    Dotted release = library_file_version(path_name(copy->real_path));
    if (!hidden || !dotted_known(release) || survey_owner(survey, copy->path))
        return;
    /* torch pins some of NVIDIA's wheels through cuda-toolkit. */
    const InstalledLimit *limit = VEC_FIND(
        each, survey->installed->limits,
        string_equal(each->name, hidden->member->package->name) &&
            (each->by == user->package || package_depends_on(user->package, each->by->name)) &&
            dotted_compare(release, floor_of(each->specifiers)) < 0);
    if (!limit)
        return;
    LoadFault fault = {
        .kind = FAULT_SHADOWED_LIBRARY,
        .certain = true,
        .is_only_older = true,
        .is_minor = known->if_older == OLDER_WARNS,
        .file = survey_library(survey, copy->first_need->needed_by->path),
        .provider = survey_library(survey, copy->path),
        .intended = survey_library(survey, hidden->path),
        .route = route_name(copy->first_need->found.route),
    };
    STRINGS_ADD(arena, &fault.names, dotted_format(arena, release),
                dotted_format(arena, floor_of(limit->specifiers)));
    VEC_PUSH(arena, &fault.broken, user->package);
    /* One that also lacks symbols has been reported. */
    if (!VEC_ANY(other, survey->installed->faults,
                 !other->is_only_older && string_equal(other->provider.name, fault.provider.name)))
        faults_add(arena, &survey->installed->faults, fault);
}

void survey_older_copies(Survey *survey)
{
    if (machine_has_no_gpu(survey->machine))
        return;
    LoadedObjects shared = process_objects(survey->process);
    for (size_t i = 0; survey->torch && i < shared.count; i++)
        check_copy(survey, survey->torch, shared.items[i]);
    VEC_EACH (member, survey->members) {
        LoadedObjects own = member->process && member->process != survey->process
                                ? process_objects(member->process)
                                : (LoadedObjects){0};
        for (size_t i = 0; i < own.count; i++) {
            if (i >= shared.count || own.items[i] != shared.items[i])
                check_copy(survey, member, own.items[i]);
        }
    }
}
