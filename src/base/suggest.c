#include "base/suggest.h"

enum { LONGEST_NAME = 63, MOST_SUGGESTIONS = 3 };

/* Edit distance, ignoring case, in which swapping two neighbors is one edit. */
static size_t distance(Str a, Str b)
{
    size_t rows[3][LONGEST_NAME + 1] = {{0}};
    for (size_t j = 0; j <= b.len; j++)
        rows[0][j] = j;
    for (size_t i = 1; i <= a.len; i++) {
        size_t *row = rows[i % 3];
        const size_t *above = rows[(i + 2) % 3];
        const size_t *two_above = rows[(i + 1) % 3];
        row[0] = i;
        for (size_t j = 1; j <= b.len; j++) {
            size_t changed = to_lower(a.ptr[i - 1]) != to_lower(b.ptr[j - 1]);
            row[j] = SMALLER(above[j - 1] + changed, SMALLER(above[j], row[j - 1]) + 1);
            if (i > 1 && j > 1 && a.ptr[i - 1] == b.ptr[j - 2] && a.ptr[i - 2] == b.ptr[j - 1])
                row[j] = SMALLER(row[j], two_above[j - 2] + 1);
        }
    }
    return rows[a.len % 3][b.len];
}

/* Lower is nearer; SIZE_MAX is too far to suggest. */
static size_t nearness(Str typed, Str candidate)
{
    if (typed.len > LONGEST_NAME || candidate.len > LONGEST_NAME)
        return SIZE_MAX;
    size_t edits = distance(typed, candidate);
    if (edits <= 1 + typed.len / 4)
        return edits;
    bool is_part = typed.len >= 3 && str_find(candidate, typed) != STR_NOT_FOUND;
    return is_part ? LONGEST_NAME : SIZE_MAX;
}

const char *suggest_names(Arena *arena, Str typed, Strings candidates)
{
    Strings nearest = {0};
    size_t best = SIZE_MAX - 1;
    VEC_EACH (candidate, candidates) {
        size_t score = nearness(typed, str_from(*candidate));
        if (score < best) {
            best = score;
            nearest.count = 0;
        }
        if (score == best && nearest.count < MOST_SUGGESTIONS)
            strings_add_new(arena, &nearest, string_format(arena, "`%s`", *candidate));
    }
    if (nearest.count == 0)
        return "";
    return string_format(arena, "; did you mean %s?", strings_prose(arena, nearest, "or"));
}

const char *suggest_from_list(Arena *arena, Str typed, const char *candidates, char separator)
{
    Strings names = {0};
    strings_add_split(arena, &names, str_from(candidates), separator);
    return suggest_names(arena, typed, names);
}
