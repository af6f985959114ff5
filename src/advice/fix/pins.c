#include "advice/fix/pins.h"

#include "packaging/name.h"

typedef struct {
    Fixer *fixer;
    const Installs *installs;
    const PinRequest *request;
    Version version; /* As it will be in the scope, with its tag. */
    bool moves;
} Pinning;

bool same_public_version(const Version *a, const Version *b)
{
    if (!a || !b)
        return a == b;
    Version one = version_public(a);
    Version other = version_public(b);
    return version_compare(&one, &other) == 0;
}

const char *public_version(Arena *arena, const Version *version)
{
    Version release = version_public(version);
    return version_format(arena, &release);
}

static bool applies_on(const Declared *declared, const Sample *sample)
{
    return sample->is_supported &&
           marker_holds(declared->requirement.marker, &sample->interpreter->markers);
}

static bool applies_in(const Fixer *fixer, const Declared *declared, Scope scope)
{
    return VEC_ANY(sample, fixer->project->samples,
                   sample_in_scope(sample, scope) && applies_on(declared, sample));
}

static bool is_dependency(const Declared *declared)
{
    return declared->section == SECTION_DEPENDENCIES || declared->section == SECTION_GROUP;
}

Mentions all_mentions(const Fixer *fixer, const char *name)
{
    Mentions mentions = {0};
    for (size_t local = 0; local < fixer->project->locals.count; local++) {
        const Manifest *manifest = fixer_manifest(fixer, local);
        if (!manifest || !fixer->project->locals.items[local].is_member)
            continue;
        VEC_EACH (declared, manifest->declared.all) {
            if ((*declared)->section != SECTION_BUILD &&
                string_equal((*declared)->requirement.name, name))
                VEC_PUSH(fixer->arena, &mentions, (Mention){local, *declared});
        }
    }
    return mentions;
}

Mentions selected_mentions(const Fixer *fixer, const Installs *installs, const char *name,
                           Scope scope)
{
    Mentions all = all_mentions(fixer, name);
    return VEC_FILTER(fixer->arena, mention, all,
                      is_dependency(mention->declared) &&
                          applies_in(fixer, mention->declared, scope) &&
                          is_selected(fixer, installs, mention->local, mention->declared));
}

/* Whether the sample has the version that is being pinned, so that the pin does no harm there. */
static bool takes_pin(const Pinning *pinning, size_t sample)
{
    const Package *package = installed_on(pinning->installs, sample, pinning->request->name);
    return package && same_public_version(package->version, pinning->request->from);
}

static bool is_wanted_on(const Pinning *pinning, size_t sample)
{
    return sample_in_scope(&pinning->fixer->project->samples.items[sample],
                           pinning->request->scope) &&
           takes_pin(pinning, sample);
}

static bool reaches_wanted(const Pinning *pinning, const Declared *declared)
{
    const Project *project = pinning->fixer->project;
    for (size_t i = 0; i < project->samples.count; i++) {
        if (is_wanted_on(pinning, i) && applies_on(declared, &project->samples.items[i]))
            return true;
    }
    return false;
}

/* Whether a requirement with this marker would meet only machines that take the pin. */
static bool is_harmless(const Pinning *pinning, const Marker *marker)
{
    const Project *project = pinning->fixer->project;
    for (size_t i = 0; i < project->samples.count; i++) {
        const Sample *sample = &project->samples.items[i];
        const Package *package = installed_on(pinning->installs, i, pinning->request->name);
        /* uv locks the same release for a platform that the tables lack, such as an Intel Mac. */
        if (package && package->prediction && !package->version)
            continue;
        if (pinning->installs->stacks[i] && marker_holds(marker, &sample->interpreter->markers) &&
            !takes_pin(pinning, i))
            return false;
    }
    return true;
}

/* The requirement as it is written, but for its specifiers. */
static const char *respecified(Arena *arena, Str text, const char *version)
{
    Str head = str_slice(text, 0, str_find_char(text, ';'));
    while (head.len && is_space(head.ptr[head.len - 1]))
        head.len--;
    Str tail = str_skip(text, head.len);
    Str name = str_take_until(&head, "<>=!~(");
    return string_format(arena, "%.*s==%s%.*s", STR_ARG(name), version, STR_ARG(tail));
}

static void rewrite(const Pinning *pinning, Mention mention)
{
    Fixer *fixer = pinning->fixer;
    TomlDocument document = fixer_document(fixer, mention.local);
    const Value *value = toml_at(&document, mention.declared->place.span);
    fixer_edit(fixer, mention.local,
               toml_set_string(&document, value,
                               respecified(fixer->arena, value->string, pinning->request->to)));
}

/* Whether its clauses allow the version but for a local tag that they name. */
static bool allows_release(const Declared *declared, const Version *version)
{
    VEC_EACH (clause, declared->requirement.specifiers) {
        bool names_it = clause->comparison != OPERATOR_NOT_EQUAL && clause->version.local &&
                        same_public_version(&clause->version, version);
        Version release = version_public(version);
        if (!names_it && !specifier_allows(clause, &release))
            return false;
    }
    return true;
}

static bool is_exact(const Pinning *pinning, const Declared *declared)
{
    return VEC_ANY(
        clause, declared->requirement.specifiers,
        (clause->comparison == OPERATOR_EQUAL || clause->comparison == OPERATOR_IDENTICAL) &&
            (!clause->wildcard || strchr(pinning->request->to, '*')));
}

/* Rewrites one declaration that would forbid the version, and says whether there was one. */
static bool clear_one_obstacle(const Pinning *pinning)
{
    Fixer *fixer = pinning->fixer;
    const char *name = pinning->request->name;
    Mentions mentions = all_mentions(fixer, name);
    VEC_EACH (mention, mentions) {
        const Declared *declared = mention->declared;
        if (!reaches_wanted(pinning, declared) ||
            (is_set_apart(fixer, mention->local, declared) &&
             !is_selected(fixer, pinning->installs, mention->local, declared)))
            continue;
        /* An override replaces every other requirement, so it must be the pin itself. */
        if (!declared->requirement.url &&
            specifiers_allow(declared->requirement.specifiers, &pinning->version) &&
            (declared->section != SECTION_OVERRIDES || is_exact(pinning, declared)))
            continue;
        if (declared->requirement.url)
            decline(fixer, "%s is required by its URL", name);
        else if (!pinning->moves && !allows_release(declared, &pinning->version))
            decline(fixer, "the lock's %s is not the one that is required; relock first", name);
        else if (!is_harmless(pinning, declared->requirement.marker))
            decline(fixer, "one requirement of %s covers machines with different versions", name);
        else
            rewrite(pinning, *mention);
        return !fixer->refusal;
    }
    return false;
}

/* The first sample that is to have the pin, and has no declaration that gives it. */
static bool find_unpinned(const Pinning *pinning, Mentions mentions, size_t *sample)
{
    const Project *project = pinning->fixer->project;
    for (*sample = 0; *sample < project->samples.count; ++*sample) {
        bool is_done = !is_wanted_on(pinning, *sample);
        VEC_EACH (mention, mentions) {
            is_done |= applies_on(mention->declared, &project->samples.items[*sample]) &&
                       (!pinning->request->to || is_exact(pinning, mention->declared));
        }
        if (!is_done)
            return true;
    }
    return false;
}

/* A list of a member's requirements. */
typedef struct {
    size_t local;
    Section section;
    const char *list;
} Home;

/* Where the package comes in: the nearest member on its route, and that member's list. */
static Home home_by_route(const Fixer *fixer, const Package *package)
{
    const Project *project = fixer->original;
    for (; package->parent; package = package->parent) {
        for (size_t i = 0; i < project->locals.count; i++) {
            const LocalProject *local = &project->locals.items[i];
            const LockedPackage *locked = local->locked ? local->locked : project->lock->loose_root;
            if (!local->is_member || !local->manifest || !locked ||
                locked != package->parent->locked)
                continue;
            Str title = str_from(package->parent_list);
            Str kind;
            Str name;
            if (!str_cut(title, '`', &kind, &name))
                return (Home){i};
            str_take_suffix(&name, "`");
            return (Home){i, str_starts_with(kind, "group") ? SECTION_GROUP : SECTION_DEPENDENCIES,
                          str_copy(fixer->arena, name)};
        }
    }
    return (Home){(size_t)(project->current - project->locals.items)};
}

static const Value *child_named(const Value *table, const char *name)
{
    VALUE_EACH (child, table) {
        if (name_equal(child->key, str_from(name)))
            return child;
    }
    return NULL;
}

static const Value *array_of(const Value *root, Home home)
{
    if (!home.list)
        return toml_find(root, "project.dependencies");
    if (home.section != SECTION_GROUP)
        return child_named(toml_find(root, "project.optional-dependencies"), home.list);
    const Value *group = child_named(value_get(root, "dependency-groups"), home.list);
    return group ? group : toml_find(root, "tool.uv.dev-dependencies");
}

/* With a marker for the scope, unless every machine has that version anyway. */
static const char *new_requirement(const Pinning *pinning)
{
    Fixer *fixer = pinning->fixer;
    const PinRequest *request = pinning->request;
    const char *pin = string_format(fixer->arena, "%s%s%s", request->name, request->to ? "==" : "",
                                    request->to ? request->to : "");
    if (is_harmless(pinning, NULL))
        return pin;
    const char *text = scope_marker(fixer->arena, request->scope, true);
    const Marker *marker = NULL;
    if (!marker_parse(fixer->arena, str_from(text), &marker, NULL) || !is_harmless(pinning, marker))
        decline(fixer, "machines of one platform get different versions of %s", request->name);
    return string_format(fixer->arena, "%s; %s", pin, text);
}

static void declare(const Pinning *pinning, Home home)
{
    Fixer *fixer = pinning->fixer;
    TomlDocument document = fixer_document(fixer, home.local);
    const Value *array = array_of(document.root, home);
    if (array)
        fixer_edit(fixer, home.local,
                   toml_append_string(&document, array, new_requirement(pinning)));
    else
        decline(fixer, "the dependencies are dynamic, so %s cannot be pinned in %s",
                pinning->request->name, document.source->path);
}

/* Extras that conflict may each have a version of their own, which a shared pin would forbid. */
static bool would_bind_other_lists(const Pinning *pinning, size_t local, const Declared *declared)
{
    const Fixer *fixer = pinning->fixer;
    if (is_set_apart(fixer, local, declared))
        return false;
    Mentions mentions = all_mentions(fixer, pinning->request->name);
    if (VEC_ANY(mention, mentions,
                is_set_apart(fixer, mention->local, mention->declared) &&
                    reaches_wanted(pinning, mention->declared) &&
                    !allows_release(mention->declared, &pinning->version)))
        return true;
    const Lock *lock = fixer->original->lock;
    for (const LockedPackage *locked = lock_find(lock, pinning->request->name);
         locked && lock->conflicts.count; locked = locked->next_of_name) {
        bool is_installed = false;
        for (size_t i = 0; i < fixer->project->samples.count; i++) {
            const Package *package = installed_on(pinning->installs, i, locked->name);
            is_installed |= package && same_public_version(package->version, locked->version);
        }
        if (!is_installed)
            return true;
    }
    return false;
}

/* Pins one more declaration or adds one, and says whether there was need. */
static bool pin_once(const Pinning *pinning)
{
    Fixer *fixer = pinning->fixer;
    const PinRequest *request = pinning->request;
    Mentions mentions = selected_mentions(fixer, pinning->installs, request->name, request->scope);
    size_t kept = 0;
    VEC_EACH (mention, mentions) {
        if (!request->member || mention->local == *request->member)
            mentions.items[kept++] = *mention;
    }
    mentions.count = kept;
    size_t sample = 0;
    if (!find_unpinned(pinning, mentions, &sample))
        return false;
    const Mention *best = NULL;
    VEC_EACH (mention, mentions) {
        if (applies_on(mention->declared, &fixer->project->samples.items[sample]) &&
            (!best || is_set_apart(fixer, mention->local, mention->declared)))
            best = mention;
    }
    Home home = best ? (Home){best->local, best->declared->section, best->declared->list}
                     : home_by_route(fixer, installed_on(pinning->installs, sample, request->name));
    if (request->member && home.local != *request->member)
        home = (Home){*request->member};
    if (request->to &&
        would_bind_other_lists(pinning, home.local,
                               &(Declared){.section = home.section, .list = home.list}))
        decline(fixer, "extras or groups that conflict have other versions of %s", request->name);
    else if (best && is_harmless(pinning, best->declared->requirement.marker))
        rewrite(pinning, *best);
    else
        declare(pinning, home);
    return !fixer->refusal;
}

void pin_package(Fixer *fixer, const Installs *installs, const PinRequest *request)
{
    Pinning pinning = {fixer, installs, request};
    Str number = str_from(request->to);
    str_take_suffix(&number, ".*");
    if (request->to && version_parse(fixer->arena, number, &pinning.version)) {
        pinning.version.local = request->tag;
        pinning.moves = !same_public_version(&pinning.version, request->from);
    }
    if (pinning.moves)
        mark_unsafe(fixer, "it moves %s from %s to %s", request->name,
                    request->from ? public_version(fixer->arena, request->from) : "its version",
                    request->to);
    size_t rounds = 0;
    while (!fixer->refusal &&
           ((request->to && clear_one_obstacle(&pinning)) || pin_once(&pinning))) {
        if (++rounds == MOST_REQUIREMENTS_OF_NAME)
            decline(fixer, "the requirements of %s take an edit by hand", request->name);
    }
}

Scope scope_of_version(const Fixer *fixer, const Installs *installs, const char *name, Scope within,
                       const Version *version)
{
    const Project *project = fixer->project;
    Scope scope = {0};
    Dotted oldest = {0};
    Dotted newest = {0};
    for (size_t i = 0; i < project->samples.count; i++) {
        const Sample *sample = &project->samples.items[i];
        const Package *package = installed_on(installs, i, name);
        if (!package || !sample_in_scope(sample, within) ||
            !same_public_version(package->version, version))
            continue;
        scope.platforms |= scope_platform(sample->machine->os, sample->machine->cpu);
        oldest = dotted_truncate(sample_python(sample), 2); /* Samples come newest first. */
        newest = dotted_known(newest) ? newest : oldest;
    }
    /* A bound is written only where a Python beyond it has another version. */
    for (size_t i = 0; i < project->samples.count; i++) {
        const Sample *sample = &project->samples.items[i];
        if (!installs->stacks[i] || !sample_in_scope(sample, (Scope){scope.platforms}))
            continue;
        if (dotted_compare(sample_python(sample), oldest) < 0)
            scope.first_python = oldest;
        if (dotted_compare(sample_python(sample), newest) > 0)
            scope.last_python = newest;
    }
    return scope;
}
