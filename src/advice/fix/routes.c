#include "advice/fix/routes.h"

#include "base/url.h"
#include "catalog/indexes.h"

typedef struct {
    Fixer *fixer;
    const char *name;
    Scope scope;
    const char *url;
    size_t local;  /* Whose [tool.uv.sources] counts. */
    Declared list; /* The extra or group that entries are to be for, if any. */
} Routing;

/* A member's entries for a package replace the root's. */
static size_t sources_local(const Project *project, Mention mention)
{
    const char *name = mention.declared->requirement.name;
    const Manifest *root = project_root_manifest(project);
    bool has_own = manifest_sources(project->locals.items[mention.local].manifest, name);
    return has_own || !root ? mention.local : 0;
}

static bool holds_on(const SourceEntry *entry, const Sample *sample)
{
    return marker_holds(entry->condition.marker, &sample->interpreter->markers);
}

const SourceEntry *route_on(const Project *project, Mentions mentions, const Sample *sample)
{
    VEC_EACH (mention, mentions) {
        const Declared *declared = mention->declared;
        const Manifest *manifest = project->locals.items[sources_local(project, *mention)].manifest;
        if (!marker_holds(declared->requirement.marker, &sample->interpreter->markers))
            continue;
        for (const SourceEntry *entry = manifest_sources(manifest, declared->requirement.name);
             entry; entry = entry->next_of_package) {
            if (source_entry_covers(entry, declared) && holds_on(entry, sample))
                return entry;
        }
    }
    return NULL;
}

/* An index with no flavor is taken to be a mirror of the default one. */
static bool leads_to(const SourceEntry *entry, const char *url)
{
    if (entry && (entry->pin.origin != ORIGIN_INDEX || !entry->pin.location))
        return false;
    if (!url)
        return !entry || index_flavor(entry->pin.location).backend == BACKEND_UNKNOWN;
    return entry && url_same(str_from(entry->pin.location), str_from(url));
}

static const SourceEntry *first_entry(const Routing *routing)
{
    return manifest_sources(fixer_manifest(routing->fixer, routing->local), routing->name);
}

/* How many of the samples that the entry holds on are inside the scope, or outside. */
static size_t count_samples(const Routing *routing, const SourceEntry *entry, bool inside)
{
    size_t count = 0;
    VEC_EACH (sample, routing->fixer->project->samples) {
        count += sample->is_supported && sample_in_scope(sample, routing->scope) == inside &&
                 holds_on(entry, sample);
    }
    return count;
}

static const char *pair_of(Arena *arena, const char *key, const char *value)
{
    return string_format(arena, "%s = %s", key, toml_quoted(arena, value));
}

static const char *index_name(const Routing *routing, bool *is_new)
{
    const Fixer *fixer = routing->fixer;
    Mirror mirror = {0};
    mirror_add_manifest(fixer->arena, &mirror, fixer_manifest(fixer, routing->local));
    mirror_add_manifest(fixer->arena, &mirror, fixer_manifest(fixer, 0));
    return mirror_index_name(fixer->arena, &mirror, routing->url, is_new);
}

/* Defines the index if the manifest has no name for it. */
static const char *ensure_index(const Routing *routing)
{
    Fixer *fixer = routing->fixer;
    Arena *arena = fixer->arena;
    bool is_new = false;
    const char *name = index_name(routing, &is_new);
    if (is_new) {
        const char *pairs[] = {pair_of(arena, "name", name), pair_of(arena, "url", routing->url),
                               "explicit = true"};
        TomlDocument document = fixer_document(fixer, routing->local);
        fixer_edit(fixer, routing->local,
                   toml_append_table(&document, document.root, "tool.uv.index",
                                     (Strings){pairs, 3, 3}, true));
    }
    return name;
}

static void set_key(const Routing *routing, const SourceEntry *entry, const char *key,
                    const char *text)
{
    TomlDocument document = fixer_document(routing->fixer, routing->local);
    const Value *table = toml_at(&document, entry->place.span);
    const Value *value = value_get(table, key);
    fixer_edit(routing->fixer, routing->local,
               value ? toml_set_string(&document, value, text)
                     : toml_put(&document, table, key, toml_quoted(document.arena, text)));
}

static const SourceEntry *entry_at(const Routing *routing, size_t position)
{
    const SourceEntry *entry = first_entry(routing);
    while (entry && position-- > 0)
        entry = entry->next_of_package;
    return entry;
}

static bool is_for_list(const SourceEntry *entry, const Declared *list)
{
    return (entry->extra || entry->group) == (list->list != NULL) &&
           source_entry_covers(entry, list);
}

/* Takes the scope away from an entry that leads elsewhere. Says whether the entry is still there.
 */
static bool clear_entry(const Routing *routing, size_t position)
{
    Fixer *fixer = routing->fixer;
    const SourceEntry *entry = entry_at(routing, position);
    bool serves_scope = count_samples(routing, entry, true) > 0;
    if (serves_scope && entry->pin.origin != ORIGIN_INDEX) {
        decline(fixer, "%s is taken from a URL, a repository or a path", routing->name);
    } else if (!serves_scope || count_samples(routing, entry, false) > 0) {
        set_key(routing, entry, "marker",
                marker_without(fixer->arena, entry->condition.text, routing->scope));
    } else if (routing->url && entry == first_entry(routing) && !entry->next_of_package) {
        const char *index = ensure_index(routing);
        set_key(routing, entry_at(routing, position), "index", index);
    } else {
        TomlDocument document = fixer_document(fixer, routing->local);
        fixer_edit(fixer, routing->local,
                   toml_remove(&document, toml_at(&document, entry->place.span)));
        return false;
    }
    return true;
}

/* uv refuses entries whose markers could hold together, even on a machine that does not exist. */
static void clear_scope(const Routing *routing)
{
    Fixer *fixer = routing->fixer;
    const SourceEntry *entry = NULL;
    for (size_t position = 0; !fixer->refusal && (entry = entry_at(routing, position));) {
        bool applies = count_samples(routing, entry, true) > 0;
        bool is_in_way = routing->url
                             ? scope_may_meet(fixer->arena, routing->scope, entry->condition.marker)
                             : applies;
        if (leads_to(entry, routing->url) || !is_in_way) {
            position++;
        } else if (is_for_list(entry, &routing->list)) {
            position += clear_entry(routing, position);
        } else {
            /* Entries for two lists never meet, but one for every list meets them all. */
            if (applies && (!routing->list.list || source_entry_covers(entry, &routing->list)))
                decline(fixer,
                        "some sources of %s are for an extra or group, and some for all; "
                        "select one with --extra or --group",
                        routing->name);
            position++;
        }
    }
}

static bool covers_every_sample(const Routing *routing)
{
    if (VEC_ANY(sample, routing->fixer->project->samples,
                sample->is_supported && !sample_in_scope(sample, routing->scope)))
        return false;
    return !first_entry(routing);
}

/* Says whether there is an entry for the index, which then holds in the scope too. */
static bool widen_entry(const Routing *routing)
{
    Arena *arena = routing->fixer->arena;
    const SourceEntry *entry = first_entry(routing);
    while (entry && !(is_for_list(entry, &routing->list) && leads_to(entry, routing->url)))
        entry = entry->next_of_package;
    if (!entry)
        return false;
    bool is_wide_enough =
        VEC_ALL(sample, routing->fixer->project->samples,
                !sample_in_scope(sample, routing->scope) || holds_on(entry, sample));
    const char *marker = scope_marker(arena, routing->scope, true);
    bool needs_brackets = strstr(marker, " and ") && !strchr(marker, '(');
    if (!is_wide_enough)
        set_key(routing, entry, "marker",
                string_format(arena, needs_brackets ? "%.*s or (%s)" : "%.*s or %s",
                              STR_ARG(entry->condition.text), marker));
    return true;
}

static void add_entry(const Routing *routing)
{
    Fixer *fixer = routing->fixer;
    Arena *arena = fixer->arena;
    bool is_new = false;
    Strings pairs = {0};
    VEC_PUSH(arena, &pairs, pair_of(arena, "index", index_name(routing, &is_new)));
    if (routing->list.list)
        VEC_PUSH(arena, &pairs,
                 pair_of(arena, routing->list.section == SECTION_GROUP ? "group" : "extra",
                         routing->list.list));
    if (!covers_every_sample(routing))
        VEC_PUSH(arena, &pairs,
                 pair_of(arena, "marker", scope_marker(arena, routing->scope, true)));

    TomlDocument document = fixer_document(fixer, routing->local);
    const SourceEntry *first = first_entry(routing);
    const char *key = routing->name;
    VALUE_EACH (child, first ? toml_find(document.root, "tool.uv.sources") : NULL) {
        if (child->key_start == first->package_place.span.start)
            key = str_copy(arena, child->key);
    }
    fixer_edit(fixer, routing->local,
               toml_append_table(&document, document.root,
                                 string_format(arena, "tool.uv.sources.%s", key), pairs, false));
    ensure_index(routing);
}

/* Whether it is required whatever extras and groups are selected. */
static bool is_declared_for_all(const Fixer *fixer, size_t local, const char *name)
{
    Mentions mentions = all_mentions(fixer, name);
    VEC_EACH (mention, mentions) {
        const Declared *declared = mention->declared;
        if (declared->section == SECTION_OVERRIDES ||
            (mention->local == local && declared->section == SECTION_DEPENDENCIES &&
             !declared->list))
            return true;
    }
    return false;
}

/* An extra or group gets entries of its own if it has some, or is resolved apart. */
static Declared list_to_route(const Fixer *fixer, size_t local, Mention mention)
{
    const Declared *declared = mention.declared;
    bool has_own = false;
    bool has_shared = false;
    bool has_any = false;
    for (const SourceEntry *entry =
             manifest_sources(fixer_manifest(fixer, local), declared->requirement.name);
         entry; entry = entry->next_of_package) {
        has_own |= declared->list && is_for_list(entry, declared);
        has_shared |= !entry->extra && !entry->group;
        has_any = true;
    }
    bool is_own =
        has_own ||
        (!has_shared && is_set_apart(fixer, mention.local, declared) &&
         (has_any || !is_declared_for_all(fixer, mention.local, declared->requirement.name)));
    return is_own ? (Declared){.section = declared->section, .list = declared->list}
                  : (Declared){0};
}

/* The mention that sends the sample elsewhere, or NULL. It is enough that one has the index. */
static const Mention *misrouted_on(const Fixer *fixer, Mentions mentions, const Sample *sample,
                                   const char *url)
{
    const Mention *unrouted = NULL;
    bool is_routed = !url;
    VEC_EACH (mention, mentions) {
        if (!marker_holds(mention->declared->requirement.marker, &sample->interpreter->markers))
            continue;
        const SourceEntry *entry = route_on(fixer->project, (Mentions){mention, 1, 1}, sample);
        if (entry && !leads_to(entry, url))
            return mention;
        is_routed |= entry != NULL;
        if (!unrouted || is_set_apart(fixer, mention->local, mention->declared))
            unrouted = mention;
    }
    return is_routed ? NULL : unrouted;
}

static const Mention *misrouted(const Fixer *fixer, Mentions mentions, Scope scope, const char *url)
{
    VEC_EACH (sample, fixer->project->samples) {
        const Mention *mention =
            sample_in_scope(sample, scope) ? misrouted_on(fixer, mentions, sample, url) : NULL;
        if (mention)
            return mention;
    }
    return NULL;
}

/* uv splits by a source's marker only if every requirement of the package goes by that source.
 * Beside one that does not, the index spreads to all platforms, and two indexes do not lock. */
static void require_own_marker(const Routing *routing)
{
    Fixer *fixer = routing->fixer;
    if (!routing->list.list || !is_declared_for_all(fixer, routing->local, routing->name))
        return;
    for (const SourceEntry *entry = first_entry(routing); entry; entry = entry->next_of_package) {
        if (is_for_list(entry, &routing->list) && entry->condition.marker)
            decline(fixer,
                    "uv would not keep to a marker for %s in `%s` while it is also a plain "
                    "dependency or an override",
                    routing->name, routing->list.list);
    }
}

void require_shared_sources(Fixer *fixer, const char *name)
{
    Mentions mentions = all_mentions(fixer, name);
    VEC_EACH (mention, mentions) {
        if (sources_local(fixer->project, *mention) !=
            sources_local(fixer->project, mentions.items[0]))
            decline(fixer, "members have different sources for %s; move them to the root", name);
    }
}

void route_package(Fixer *fixer, const Installs *installs, const char *name, Scope scope,
                   const char *url)
{
    if (manifest_disables_sources(fixer_manifest(fixer, 0), name))
        decline(fixer, "`no-sources` or `no-sources-package` turns sources off");
    require_shared_sources(fixer, name);
    for (size_t rounds = 0; !fixer->refusal; rounds++) {
        const Mention *mention =
            misrouted(fixer, selected_mentions(fixer, installs, name, scope), scope, url);
        if (!mention)
            return;
        const Project *before = fixer->project;
        /* An entry for an extra or a group can only stand beside that list. */
        size_t local = sources_local(fixer->project, *mention);
        Declared list = list_to_route(fixer, local, *mention);
        Routing routing = {fixer, name, scope, url, list.list ? mention->local : local, list};
        clear_scope(&routing);
        if (url && !fixer->refusal && !widen_entry(&routing))
            add_entry(&routing);
        require_own_marker(&routing);
        if (fixer->project == before || rounds == MOST_REQUIREMENTS_OF_NAME)
            decline(fixer, "the sources of %s take an edit by hand", name);
    }
}
