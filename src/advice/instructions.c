#include "advice/instructions.h"

#include "formats/toml_edit.h"

static const char *pinned(Arena *arena, const PackageRequest *wanted, const char *version)
{
    return request_format(arena, wanted, string_format(arena, "==%s", version));
}

const char *pick_tagged_version(Arena *arena, const BuildPick *pick, const char *name,
                                const char *release)
{
    Version version;
    const char *tag = pick->from_index && version_parse(arena, str_from(release), &version)
                          ? build_local_tag(arena, pick->build, name, &version)
                          : NULL;
    return tag ? string_format(arena, "%s+%s", release, tag) : release;
}

Strings pick_requirements(Arena *arena, const BuildPick *pick, const PackageRequests *requests,
                          bool shares_index)
{
    Strings requirements = {0};
    if (shares_index)
        VEC_PUSH(arena, &requirements,
                 pinned(arena, &requests->torch, dotted_format(arena, pick->build->torch)));
    VEC_EACH (pin, pick->companions) {
        if (pin->row->binding != BINDING_TORCH_REQUIRES &&
            package_has_flavors(pin->wanted->name) == shares_index)
            VEC_PUSH(arena, &requirements, pinned(arena, pin->wanted, pin->version));
    }
    if (!shares_index)
        strings_add_all(arena, &requirements, requests->others);
    return requirements;
}

static Strings all_requirements(Arena *arena, const BuildPick *pick,
                                const PackageRequests *requests)
{
    Strings requirements = pick_requirements(arena, pick, requests, true);
    strings_add_all(arena, &requirements, pick_requirements(arena, pick, requests, false));
    return requirements;
}

static unsigned platform_of(const BuildPick *pick)
{
    return scope_platform(pick->build->os, pick->build->cpu);
}

/* The first pick's pins also serve the platforms that the plan leaves out. */
Strings plan_requirements(Arena *arena, PlatformPicks plan, const PackageRequests *requests)
{
    Strings *lists = ARENA_ARRAY(arena, Strings, plan.count);
    for (size_t i = 0; i < plan.count; i++)
        lists[i] = all_requirements(arena, &plan.items[i], requests);
    Strings requirements = {0};
    for (size_t at = 0; at < lists[0].count; at++) {
        for (size_t i = 0; i < plan.count; i++) {
            const char *own = lists[i].items[at];
            bool is_usual = string_equal(own, lists[0].items[at]);
            Scope scope = {0};
            for (size_t other = 0; other < plan.count; other++) {
                if (string_equal(own, lists[other].items[at]) != is_usual)
                    scope.platforms |= platform_of(&plan.items[other]);
            }
            if (scope.platforms)
                own = string_format(arena, "%s; %s", own, scope_marker(arena, scope, !is_usual));
            strings_add_new(arena, &requirements, own);
        }
    }
    return requirements;
}

Scope plan_scope(PlatformPicks plan, const BuildPick *pick)
{
    Scope scope = {0};
    VEC_EACH (other, plan) {
        if (other->from_index == pick->from_index &&
            (!pick->from_index || flavor_matches(other->build->flavor, pick->build->flavor)))
            scope.platforms |= platform_of(other);
    }
    return scope;
}

const char *plan_sources(Arena *arena, PlatformPicks plan, const PackageRequests *requests,
                         const Mirror *mirror)
{
    Text entries = {.arena = arena};
    Text definitions = {.arena = arena};
    unsigned done = 0;
    VEC_EACH (pick, plan) {
        if (!pick->from_index || (done & platform_of(pick)))
            continue;
        Scope scope = plan_scope(plan, pick);
        done |= scope.platforms;
        bool is_new = false;
        const char *url = mirror_url(arena, mirror, pick->build->flavor);
        const char *name = toml_quoted(arena, mirror_index_name(arena, mirror, url, &is_new));
        text_printf(&entries, "  { index = %s, marker = \"%s\" },\n", name,
                    scope_marker(arena, scope, true));
        if (is_new)
            text_printf(&definitions, "\n[[tool.uv.index]]\nname = %s\nurl = %s\nexplicit = true\n",
                        name, toml_quoted(arena, url));
    }
    if (entries.len == 0)
        return "";
    Text block = {.arena = arena};
    text_printf(&block, "[tool.uv.sources]\ntorch = [\n%s]\n", text_string(&entries));
    VEC_EACH (wanted, requests->companions) {
        if (package_has_flavors(wanted->name))
            text_printf(&block, "%s = [\n%s]\n", wanted->name, text_string(&entries));
    }
    text_add_str(&block, text_str(&definitions));
    return text_string(&block);
}

/* Without its tag, pip would be content with another flavor that is installed already. */
static Strings tagged_requirements(Arena *arena, const BuildPick *pick,
                                   const PackageRequests *requests)
{
    const char *torch = dotted_format(arena, pick->build->torch);
    Strings requirements = {0};
    VEC_PUSH(arena, &requirements,
             pinned(arena, &requests->torch, pick_tagged_version(arena, pick, "torch", torch)));
    VEC_EACH (pin, pick->companions) {
        const char *name = pin->wanted->name;
        if (package_has_flavors(name))
            VEC_PUSH(
                arena, &requirements,
                pinned(arena, pin->wanted, pick_tagged_version(arena, pick, name, pin->version)));
    }
    return requirements;
}

const char *pick_pip_command(Arena *arena, const BuildPick *pick, const PackageRequests *requests,
                             const Mirror *mirror, const char *install)
{
    if (!pick->from_index)
        return string_format(arena, "%s %s", install,
                             shell_words(arena, all_requirements(arena, pick, requests)));
    /* With --extra-index-url, pip could take either index's torch. */
    Strings tagged = tagged_requirements(arena, pick, requests);
    const char *command =
        string_format(arena, "%s %s --index-url %s", install, shell_words(arena, tagged),
                      shell_quoted(arena, mirror_url(arena, mirror, pick->build->flavor)));
    Strings rest = pick_requirements(arena, pick, requests, false);
    if (rest.count == 0)
        return command;
    /* Unless torch is named again, pip replaces it for any package that asks for another. */
    return string_format(arena, "%s && %s %s %s", command, install,
                         shell_quoted(arena, tagged.items[0]), shell_words(arena, rest));
}
