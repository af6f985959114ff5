#include "installed/break_signs.h"

#include "binary/loader/tree_files.h"
#include "catalog/package_traits.h"
#include "os/path.h"

typedef enum { SIGN_DISPROVED, SIGN_UNKNOWN, SIGN_SHOWN } SignState;

/* A sign is PATH or "PATH: TEXT", with a `!` in front where it is their absence. */
static SignState read_sign(const Survey *survey, const InstalledPackage *member, const char *sign)
{
    const Distribution *distribution = member->distribution;
    Str rest = str_from(sign);
    bool is_absence = str_take_prefix(&rest, "!");
    Str name;
    Str text;
    bool has_text = str_cut(rest, ':', &name, &text);
    /* A library's name tells its system, and a packed wheel is as it was published. */
    if (!sign || !distribution->entry || distribution->archive ||
        (str_ends_with(name, ".so") && survey->machine->os != OS_LINUX))
        return SIGN_UNKNOWN;
    FileTree *files = survey->environment->files;
    Arena *scratch = arena_child(survey->arena);
    const char *path =
        path_join(survey->arena, distribution->entry->folder, str_copy(scratch, name));
    bool exists = tree_kind(files, path) == FILE_REGULAR;
    text = str_skip(text, 1);
    Str bytes = has_text ? tree_mapping(scratch, files, path) : STR("");
    bool is_there = exists && (!has_text || str_find(bytes, text) != STR_NOT_FOUND);
    arena_release(scratch);
    if (!exists && (has_text || (!is_absence && !str_ends_with(name, ".so"))))
        return SIGN_UNKNOWN;
    return is_there != is_absence ? SIGN_SHOWN : SIGN_DISPROVED;
}

static void read_signs(Survey *survey, const InstalledPackage *member, const KnownBreak *row)
{
    Arena *arena = survey->arena;
    const InstalledPackage *other =
        VEC_FIND(each, survey->members, string_equal(each->package->name, row->other));
    if (!table_covers_version(arena, row->versions, member->package->version) ||
        (other && !table_covers_version(arena, row->other_versions, other->package->version)))
        return;
    SignState state = read_sign(survey, member, row->sign);
    if (other && read_sign(survey, other, row->other_sign) == SIGN_DISPROVED)
        state = SIGN_DISPROVED;
    if (state != SIGN_UNKNOWN)
        VEC_PUSH(arena, &survey->installed->break_signs, (BreakSign){row, state == SIGN_SHOWN});
}

void survey_break_signs(Survey *survey)
{
    VEC_EACH (member, survey->members) {
        for (const KnownBreak *row = NULL; (row = known_break_next(row, member->package->name));)
            read_signs(survey, member, row);
    }
}
