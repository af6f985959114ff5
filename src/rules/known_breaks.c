#include "rules/known_breaks.h"

#include "catalog/package_traits.h"
#include "installed/installed.h"

static bool allows_from(Specifiers allowed, const Version *floor)
{
    return VEC_ALL(clause, allowed,
                   clause->comparison == OPERATOR_NOT_EQUAL || specifier_allows(clause, floor) ||
                       version_compare(&clause->version, floor) > 0 ||
                       clause->comparison == OPERATOR_GREATER);
}

bool package_is_in_range(Arena *arena, const Package *package, const char *range)
{
    Specifiers ends;
    if (package->version || !package->prediction || !range)
        return table_covers_version(arena, range, package->version);
    return specifiers_parse(arena, str_from(range), &ends, NULL) &&
           VEC_ALL(end, ends,
                   allows_from(package->prediction->allowed, &end->version) ==
                       (end->comparison == OPERATOR_GREATER_EQUAL));
}

bool known_break_is_about(Arena *arena, const KnownBreak *row, const Package *package,
                          const Stack *stack, const Machine *machine)
{
    const Installed *installed = stack->installed;
    const BreakSign *sign =
        installed ? VEC_FIND(each, installed->break_signs, each->row == row) : NULL;
    /* A checkout has what its last release lacks. */
    bool is_release = package->origin != ORIGIN_GIT && package->origin != ORIGIN_FOLDER &&
                      (package->origin != ORIGIN_URL || package->version);
    return (sign ? sign->is_shown : is_release && !row->needs_sign) &&
           package->artifact != ARTIFACT_NONE &&
           (row->os == OS_UNKNOWN || row->os == machine->os) &&
           (!row->is_condas || package->conda_name) &&
           package_is_in_range(arena, package, row->versions);
}
