/* What a recipe's module says, whatever the language that it is written in. */
#include "bundle/install/module_file.h"
#include "os/file_status.h"
#include "os/path.h"

static void add_variable(Arena *arena, ModuleSpec *module, VariableChange change)
{
    if (VEC_ANY(earlier, module->variables,
                string_equal(earlier->name, change.name) &&
                    string_equal(earlier->value, change.value)))
        return;
    VEC_PUSH(arena, &module->variables, change);
}

static void prepend(Arena *arena, ModuleSpec *module, const char *name, const char *folder)
{
    const char *path = *folder ? path_join(arena, module->prefix, folder) : module->prefix;
    add_variable(arena, module, (VariableChange){name, path, true});
}

/* Follows no link, since lib64 is often one to lib. */
static Strings names_in(Arena *arena, const char *tree, const char *name)
{
    const char *path = path_join(arena, tree, name);
    return link_status(path).kind == FILE_FOLDER ? folder_names(arena, path) : (Strings){0};
}

static void add_library_folder(Arena *arena, ModuleSpec *module, const char *tree, const char *lib)
{
    Strings names = names_in(arena, tree, lib);
    VEC_EACH (name, names) {
        Str text = str_from(*name);
        const char *folder = path_join(arena, lib, *name);
        const char *packages = path_join(arena, folder, "site-packages");
        if (str_ends_with(text, ".so") || str_contains(text, ".so."))
            prepend(arena, module, "LD_LIBRARY_PATH", lib);
        if (str_ends_with(text, ".so") || str_ends_with(text, ".a"))
            prepend(arena, module, "LIBRARY_PATH", lib);
        if (str_is(text, "pkgconfig"))
            prepend(arena, module, "PKG_CONFIG_PATH", folder);
        if (str_starts_with(text, "python") &&
            file_kind(path_join(arena, tree, packages)) == FILE_FOLDER)
            prepend(arena, module, "PYTHONPATH", packages);
    }
}

static void add_search_paths(Arena *arena, ModuleSpec *module, const char *tree)
{
    static const struct {
        const char *variable;
        const char *folder;
    } usual[] = {{"PATH", "bin"}, {"CPATH", "include"}};
    for (size_t i = 0; i < COUNT_OF(usual); i++) {
        if (names_in(arena, tree, usual[i].folder).count > 0)
            prepend(arena, module, usual[i].variable, usual[i].folder);
    }
    add_library_folder(arena, module, tree, "lib64");
    add_library_folder(arena, module, tree, "lib");
    prepend(arena, module, "CMAKE_PREFIX_PATH", "");
}

ModuleSpec module_from_plan(Arena *arena, const RecipePlan *plan, const RecipeValues *values,
                            const char *tree)
{
    const Recipe *recipe = &plan->recipe;
    ModuleSpec module = {
        .name = recipe->name,
        .version = recipe->version,
        .prefix = values->installdir,
        .description = recipe->description,
        .homepage = recipe->homepage,
        .moduleclass = recipe->moduleclass,
        .lua_footer = recipe_expand(arena, recipe->modluafooter, values),
        .tcl_footer = recipe_expand(arena, recipe->modtclfooter, values),
        .click_programs = recipe->click_programs,
        .load_message = recipe_expand(arena, recipe->modloadmsg, values),
    };
    VEC_EACH (prerequisite, plan->prerequisites) {
        if (prerequisite->module && prerequisite->dependency->need != NEED_BUILD)
            strings_add_new(arena, &module.dependencies, prerequisite->module);
    }
    VEC_EACH (package, recipe->packages)
        VEC_PUSH(arena, &module.extensions,
                 string_format(arena, "%s/%s", package->name, package->version));

    const char *root = easybuild_variable(arena, "EBROOT", recipe->name);
    const char *version = easybuild_variable(arena, "EBVERSION", recipe->name);
    add_variable(arena, &module, (VariableChange){root, module.prefix});
    add_variable(arena, &module, (VariableChange){version, recipe->version});
    add_search_paths(arena, &module, tree);
    VEC_EACH (path, recipe->modextrapaths)
        prepend(arena, &module, path->name, recipe_expand(arena, path->value, values));
    VEC_EACH (variable, recipe->modextravars)
        add_variable(
            arena, &module,
            (VariableChange){variable->name, recipe_expand(arena, variable->value, values)});
    return module;
}
