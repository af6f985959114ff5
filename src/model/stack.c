#include "model/stack.h"

Package *stack_find(const Stack *stack, const char *name)
{
    return VEC_FIRST(package, stack->packages, string_equal((*package)->name, name));
}

void stack_add_framework(Arena *arena, Stack *stack, const Package *package)
{
    /* A new list, since copies of a stack share the old one. */
    Packages frameworks =
        VEC_FILTER(arena, other, stack->frameworks, !string_equal((*other)->name, package->name));
    VEC_PUSH(arena, &frameworks, (Package *)package);
    stack->frameworks = frameworks;
}

const Package *stack_framework(const Stack *stack, const char *name)
{
    return VEC_FIRST(package, stack->frameworks, string_equal((*package)->name, name));
}

size_t stack_third_party_count(const Stack *stack)
{
    /* Of what unlocked packages bring in, too little is known for a count to mean anything. */
    return VEC_COUNT(package, stack->packages,
                     (*package)->origin != ORIGIN_FOLDER && (*package)->origin != ORIGIN_FILE &&
                         (*package == stack_torch(stack) || !(*package)->prediction ||
                          !(*package)->prediction->needed_by));
}

const char *package_title(Arena *arena, const Package *package)
{
    if (!package->version)
        return package->name;
    return string_format(arena, "%s %s", package->name, version_format(arena, package->version));
}

const char *package_route(Arena *arena, const Package *package)
{
    enum { MOST_STEPS = 6 };
    const Package *parent = package->parent;
    if (package->prediction && package->prediction->needed_by)
        return string_format(arena, "%s comes in through %s", package->name,
                             package->prediction->needed_by);
    if (!parent)
        return NULL;
    Text route = {.arena = arena};
    const Package *outermost = package;
    if (parent->parent) {
        text_printf(&route, "%s comes in through %s", package->name, parent->name);
        outermost = parent;
        for (int step = 1; outermost->parent->parent && step < MOST_STEPS; step++) {
            outermost = outermost->parent;
            text_printf(&route, ", needed by %s", outermost->name);
        }
    } else {
        text_printf(&route, "%s is a direct dependency of %s", package->name, parent->name);
    }
    if (outermost->parent_list && !outermost->parent->parent)
        text_printf(&route, " (%s)", outermost->parent_list);
    return text_string(&route);
}

bool package_same_build(const Package *a, const Package *b)
{
    if (!a->version || !b->version)
        return true;
    /* conda's recipes give Python's metadata versions such as 2.5.1.post303 and 0.20.1a0. */
    bool are_condas = a->conda_name && b->conda_name;
    Version one = are_condas ? version_base(a->version) : version_public(a->version);
    Version other = are_condas ? version_base(b->version) : version_public(b->version);
    /* An untagged package's flavor is a guess, except for torch's. */
    bool flavors_count =
        (a->version->local || b->version->local || string_equal(a->name, "torch")) &&
        a->sheet.flavor.backend != BACKEND_UNKNOWN && b->sheet.flavor.backend != BACKEND_UNKNOWN;
    return version_compare(&one, &other) == 0 &&
           (!flavors_count || flavor_matches(a->sheet.flavor, b->sheet.flavor));
}

bool package_depends_on(const Package *package, const char *name)
{
    return VEC_ANY(dependency, package->dependencies, string_equal((*dependency)->name, name));
}

Dotted package_release(const Package *package)
{
    Dotted release = {0};
    for (size_t i = 0; package->version && i < DOTTED_MAX_PARTS; i++) {
        uint64_t part = version_part(package->version, i);
        release.part[release.count++] = part > UINT16_MAX ? UINT16_MAX : (uint16_t)part;
    }
    return release;
}
