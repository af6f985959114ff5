#include "installed/lost_files.h"

#include "binary/loader/tree_files.h"
#include "os/path.h"

static bool has_gone(const Survey *survey, const Distribution *distribution, Str path)
{
    return tree_kind(survey->environment->files,
                     path_join(survey->arena, distribution->entry->folder,
                               str_copy(survey->arena, path))) == FILE_MISSING;
}

/* Images are slimmed of tests, headers and even sources, so a package counts only if it cannot be
 * imported: the `__init__.py` of its main directory has gone, and no bytecode stands in for it. */
static void check_member(Survey *survey, const InstalledPackage *member)
{
    const Distribution *distribution = member->distribution;
    VEC_EACH (top, distribution->top_level) {
        const char *entry = path_join(survey->arena, path_name(*top), "__init__.py");
        if (str_in_list(str_from(path_name(*top)), NOT_IMPORTED_DIRECTORIES, ' ') ||
            strchr(path_name(*top), '.') || !has_gone(survey, distribution, str_from(entry)) ||
            !has_gone(survey, distribution, str_from(string_format(survey->arena, "%sc", entry))))
            continue;
        LostFiles lost = {member->package, entry};
        bool is_listed = false;
        Str record = distribution->record;
        if (!str_contains(record, entry))
            continue;
        for (RecordLine line; record_next(&record, &line);) {
            is_listed |= str_is(line.path, entry);
            lost.listed += str_ends_with(line.path, ".py");
            lost.gone +=
                str_ends_with(line.path, ".py") && has_gone(survey, distribution, line.path);
        }
        /* The `__init__.py` of a shared namespace goes with any package of it, and does no harm. */
        if (is_listed && lost.gone * 2 > lost.listed && !string_equal(path_name(*top), "nvidia")) {
            VEC_PUSH(survey->arena, &survey->installed->lost_files, lost);
            return;
        }
    }
}

void survey_lost_files(Survey *survey)
{
    VEC_EACH (member, survey->members) {
        const Distribution *distribution = member->distribution;
        if (distribution->entry && !distribution->archive && !distribution->conda_name &&
            survey_judges(survey, member))
            check_member(survey, member);
    }
}
