#include "installed/fault_list.h"

#include "os/path.h"

/* Enough to tell one missing function from a different release altogether. */
enum { MOST_NAMES = 500 };

size_t faults_next(size_t at, size_t count)
{
    enum { SEARCHED_AT_EACH_END = 250 };
    return at + 1 == SEARCHED_AT_EACH_END ? LARGER(at + 1, count - SEARCHED_AT_EACH_END) : at + 1;
}

bool fault_breaks(const LoadFault *fault, const Package *package)
{
    for (size_t i = 0; i < fault->broken.count; i = faults_next(i, fault->broken.count)) {
        if (fault->broken.items[i] == package)
            return true;
    }
    return false;
}

static bool same_owner(FoundLibrary a, FoundLibrary b)
{
    return a.package || b.package ? a.package == b.package : string_equal(a.name, b.name);
}

static bool same_cause(Arena *arena, const LoadFault *old, const LoadFault *new)
{
    if (old->kind != new->kind || old->certain != new->certain ||
        old->is_only_older != new->is_only_older || old->is_minor != new->is_minor)
        return false;
    switch (new->kind) {
    case FAULT_MISSING_LIBRARY:
        return strings_contain_all(old->names, new->names) ||
               (new->broken.count ? fault_breaks(old, new->broken.items[0]) : !old->broken.count);
    case FAULT_SHADOWED_LIBRARY:
        return string_equal(path_parent(arena, old->provider.name),
                            path_parent(arena, new->provider.name));
    case FAULT_UNDEFINED_SYMBOL:
    case FAULT_STRING_ABI:
    case FAULT_SYMBOL_VERSION:
        return same_owner(old->provider, new->provider) &&
               (new->provider.name || same_owner(old->file, new->file));
    case FAULT_WRONG_CPU:
    case FAULT_WRONG_PYTHON:
        return strings_contain_all(old->names, new->names);
    case FAULT_CORRUPT:
        return string_equal(old->file.name, new->file.name);
    case FAULT_GLIBC:
        return true;
    case FAULT_PYTHON_SYMBOL:
    case FAULT_EXECUTABLE_STACK:
        break;
    }
    return same_owner(old->file, new->file);
}

static Dotted glibc_of(const LoadFault *fault)
{
    Dotted release = {0};
    dotted_parse(str_from(fault->names.items[0]), &release);
    return release;
}

static void merge(Arena *arena, LoadFault *old, const LoadFault *new)
{
    VEC_EACH (package, new->broken) {
        if (!fault_breaks(old, *package))
            VEC_PUSH(arena, &old->broken, *package);
    }
    if (!old->intended.name)
        old->intended = new->intended;
    if (new->kind != FAULT_GLIBC) {
        VEC_EACH (name, new->names) {
            if (old->names.count < MOST_NAMES)
                strings_add_new(arena, &old->names, *name);
        }
    } else if (dotted_compare(glibc_of(new), glibc_of(old)) > 0) {
        old->names = new->names;
        old->file = new->file;
    }
}

void faults_add(Arena *arena, LoadFaults *faults, LoadFault fault)
{
    for (size_t i = 0; i < faults->count; i = faults_next(i, faults->count)) {
        LoadFault *old = &faults->items[i];
        if (same_cause(arena, old, &fault)) {
            merge(arena, old, &fault);
            return;
        }
    }
    VEC_PUSH(arena, faults, fault);
}

void faults_blame(Arena *arena, LoadFaults *faults, LoadFaults found, const Package *package,
                  bool certain)
{
    VEC_EACH (each, found) {
        LoadFault fault = *each;
        fault.certain = fault.certain && certain;
        if (package)
            VEC_PUSH(arena, &fault.broken, package);
        faults_add(arena, faults, fault);
    }
}
