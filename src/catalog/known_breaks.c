#include "catalog/known_breaks.h"

#include "base/text.h"

const KnownBreak *known_break_next(const KnownBreak *previous, const char *package)
{
    size_t low = previous ? (size_t)(previous - known_breaks) + 1 : 0;
    for (size_t high = previous ? low : known_break_count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (strcmp(known_breaks[middle].package, package) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low < known_break_count && string_equal(known_breaks[low].package, package)
               ? &known_breaks[low]
               : NULL;
}
