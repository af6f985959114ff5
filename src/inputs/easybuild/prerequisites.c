#include "inputs/easybuild/prerequisites.h"

#include "base/suggest.h"
#include "inputs/easybuild/software.h"
#include "os/env.h"
#include "os/path.h"

typedef struct {
    Arena *arena;
    const Recipe *recipe;
    const Environment *python;
    FileTree *files;
    Prerequisites all;
    Error *error;
} PrerequisiteSearch;

const char *easybuild_variable(Arena *arena, const char *prefix, const char *name)
{
    Text text = {.arena = arena};
    text_add(&text, prefix);
    for (const char *c = name; *c; c++) {
        if (*c == '+' || *c == '-')
            text_add(&text, *c == '+' ? "PLUS" : "MIN");
        else if (is_alphanumeric(*c) || *c == '_')
            text_add_char(&text, *c);
    }
    return str_upper(arena, text_str(&text));
}

/* "NAME", "NAME/VERSION", or either below a folder such as a module class. */
static const char *loaded_module(Arena *arena, const char *name)
{
    const char *part = string_format(arena, "/%s/", name);
    for (Str rest = str_from(env_get("LOADEDMODULES")), module; str_split(&rest, ':', &module);) {
        if (str_contains(str_from(string_format(arena, "/%.*s/", STR_ARG(module))), part))
            return str_copy(arena, module);
    }
    return NULL;
}

static bool find_module(Arena *arena, Prerequisite *wanted)
{
    const char *name = wanted->dependency->name;
    const char *root = env_get_nonempty(easybuild_variable(arena, "EBROOT", name));
    if (!root &&
        !(wanted->dependency->is_external && loaded_module(arena, wanted->dependency->module)))
        return false;
    wanted->state = PREREQUISITE_MODULE;
    wanted->root = root;
    wanted->version = env_get_nonempty(easybuild_variable(arena, "EBVERSION", name));
    wanted->module = loaded_module(arena, name);
    return true;
}

static void find(const PrerequisiteSearch *search, Prerequisite *wanted)
{
    Arena *arena = search->arena;
    const Environment *python = search->python;
    if (find_module(arena, wanted)) {
        /* The build runs the chosen Python, whichever module is loaded. */
        const char *base = python ? python->python.base_prefix : NULL;
        if (!base || !wanted->root || !string_equal(wanted->dependency->name, "Python") ||
            string_equal(path_resolve(arena, wanted->root), path_resolve(arena, base)))
            return;
    }
    if (!software_find_in_python(arena, python, wanted))
        software_find_on_system(arena, search->files, python, wanted);
}

static bool is_named(const Prerequisite *prerequisite, Str name)
{
    return str_is_ignoring_case(name, prerequisite->dependency->name);
}

static bool check_name(const PrerequisiteSearch *search, const char *option, Str name)
{
    Strings names = {0};
    VEC_EACH (prerequisite, search->all) {
        if (is_named(prerequisite, name))
            return true;
        VEC_PUSH(search->arena, &names, prerequisite->dependency->name);
    }
    return error_set(search->error, "%s: %s does not depend on `%.*s`%s", option,
                     search->recipe->source->path, STR_ARG(name),
                     suggest_names(search->arena, name, names));
}

static bool map_to(const PrerequisiteSearch *search, Prerequisite *wanted, const char *where)
{
    Arena *arena = search->arena;
    const char *name = wanted->dependency->name;
    if (strchr(where, '/') ||
        !software_find_as_package(arena, search->python, str_from(where), wanted)) {
        if (file_kind(where) != FILE_FOLDER)
            return error_set(search->error,
                             "--map %s: `%s` is neither a directory nor a package of the Python",
                             name, where);
        wanted->root = path_normalize(arena, path_absolute(arena, where));
        wanted->version = software_version_at(arena, search->files, name, wanted->root);
    }
    wanted->state = PREREQUISITE_MAPPED;
    return true;
}

static bool apply_map(const PrerequisiteSearch *search, const char *map)
{
    Str name;
    Str where;
    if (!str_cut(str_from(map), '=', &name, &where) || where.len == 0)
        return error_set(search->error, "--map takes NAME=PREFIX or NAME=PACKAGE, not `%s`", map);
    if (!check_name(search, "--map", name))
        return false;
    return !VEC_ANY(prerequisite, search->all,
                    is_named(prerequisite, name) && !map_to(search, prerequisite, where.ptr));
}

static bool apply_waivers(const PrerequisiteSearch *search, const char *names)
{
    for (Str rest = str_from(names), name; str_split(&rest, ',', &name);) {
        if (!check_name(search, "--waive", str_trim(name)))
            return false;
        VEC_EACH (prerequisite, search->all) {
            if (is_named(prerequisite, str_trim(name)))
                *prerequisite = (Prerequisite){prerequisite->dependency, PREREQUISITE_WAIVED};
        }
    }
    return true;
}

bool prerequisites_find(Arena *arena, const Recipe *recipe, const Environment *python,
                        PrerequisiteChoices choices, Prerequisites *prerequisites, Error *error)
{
    PrerequisiteSearch search = {
        arena, recipe, python, python ? python->files : file_tree_new(arena, NULL), .error = error};
    VEC_EACH (dependency, recipe->dependencies)
        VEC_PUSH(arena, &search.all, (Prerequisite){dependency});
    VEC_EACH (map, choices.maps) {
        if (!apply_map(&search, *map))
            return false;
    }
    VEC_EACH (names, choices.waivers) {
        if (!apply_waivers(&search, *names))
            return false;
    }
    VEC_EACH (prerequisite, search.all) {
        if (prerequisite->state == PREREQUISITE_MISSING)
            find(&search, prerequisite);
    }
    *prerequisites = search.all;
    return true;
}

const Prerequisite *prerequisite_named(Prerequisites prerequisites, const char *name)
{
    return VEC_FIND(prerequisite, prerequisites, is_named(prerequisite, str_from(name)));
}

RecipeVariables prerequisites_variables(Arena *arena, Prerequisites prerequisites)
{
    RecipeVariables variables = {0};
    VEC_EACH (item, prerequisites) {
        const char *name = item->dependency->name;
        if (!item->root)
            continue;
        VEC_PUSH(arena, &variables,
                 (RecipeVariable){easybuild_variable(arena, "EBROOT", name), item->root});
        VEC_PUSH(arena, &variables,
                 (RecipeVariable){easybuild_variable(arena, "EBVERSION", name),
                                  item->version ? item->version : item->dependency->version});
    }
    return variables;
}

const char *prerequisite_state_name(PrerequisiteState state)
{
    static const char *const names[] = {
        [PREREQUISITE_MISSING] = "missing", [PREREQUISITE_MODULE] = "module",
        [PREREQUISITE_PYTHON] = "python",   [PREREQUISITE_SYSTEM] = "system",
        [PREREQUISITE_MAPPED] = "mapped",   [PREREQUISITE_WAIVED] = "waived",
    };
    return names[state];
}
