#include "installed/survey.h"

#include "binary/loader/tree_files.h"
#include "gpu/library_names.h"
#include "os/path.h"

void survey_index_libraries(Survey *survey)
{
    /* Backwards, so that each list comes out in the order of sys.path. */
    for (size_t i = survey->members.count; i-- > 0;) {
        const InstalledPackage *member = &survey->members.items[i];
        VEC_EACH (path, member->distribution->libraries) {
            if (is_dll_name(*path) != survey_is_windows(survey))
                continue;
            void **first = map_slot(survey->arena, &survey->libraries,
                                    library_key(survey->arena, path_name(*path)));
            LibraryFile *file = ARENA_NEW(survey->arena, LibraryFile);
            *file = (LibraryFile){*path, member, *first};
            *first = file;
        }
    }
}

const LibraryFile *survey_library_named(const Survey *survey, const char *name)
{
    return map_get(&survey->libraries, library_key(survey->arena, name));
}

const void **survey_answer(const Survey *survey, const char *question, const char *name)
{
    Str key = str_from(string_format(survey->arena, "%s\n%s", question, name));
    return (const void **)map_slot(survey->arena, survey->answers, key);
}

static const void **owner_slot(const Survey *survey, const char *path)
{
    const char *real_path = file_tree_resolve(survey->environment->files, path, NULL);
    return survey_answer(survey, real_path ? real_path : path,
                         library_key(survey->arena, path_name(path)).ptr);
}

const InstalledPackage *survey_owner(const Survey *survey, const char *path)
{
    const LibraryFile *first = survey_library_named(survey, path_name(path));
    const void **is_known = survey_answer(survey, "owners", path_name(path));
    const LibraryFile *file = *is_known ? NULL : first;
    for (*is_known = first; file; file = file->next) {
        const void **slot = owner_slot(survey, file->path);
        *slot = *slot ? *slot : file->member;
    }
    const InstalledPackage *owner = first ? *owner_slot(survey, path) : NULL;
    /* conda keeps torch's libraries in a package of their own. */
    bool is_libtorch = owner && string_equal(owner->distribution->conda_name, "libtorch");
    return is_libtorch && survey->torch ? survey->torch : owner;
}

FoundLibrary survey_library(const Survey *survey, const char *path)
{
    const Environment *environment = survey->environment;
    const InstalledPackage *owner = survey_owner(survey, path);
    FoundLibrary library = {
        .name = path_normalize(survey->arena, path),
        .host_path = file_tree_host_path(environment->files, path),
        .package = owner ? owner->package : NULL,
    };
    if (!owner)
        return library;
    const PathEntry *entry = owner->distribution->entry;
    const char *const folders[] = {entry ? entry->folder : NULL, environment->python.prefix};
    for (size_t i = 0; i < COUNT_OF(folders); i++) {
        if (folders[i] && strlen(folders[i]) > 1 && path_is_within(library.name, folders[i])) {
            library.name += strlen(folders[i]) + 1;
            break;
        }
    }
    return library;
}

bool survey_judges(const Survey *survey, const InstalledPackage *member)
{
    const Distribution *added = survey->environment->added;
    return !added || member->distribution == added;
}

const Imports *survey_sure_imports(const Survey *survey, const InstalledPackage *member)
{
    const Environment *environment = survey->environment;
    Distribution *distribution = member->distribution;
    if (!distribution->imports)
        distribution->imports = imports_read(environment->arena, environment->files, distribution);
    return distribution->imports;
}

const Imports *survey_imports(const Survey *survey, const InstalledPackage *member)
{
    const Imports *imports = survey_sure_imports(survey, member);
    imports_complete(imports);
    return imports;
}
