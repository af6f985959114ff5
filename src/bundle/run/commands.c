#include "bundle/run/commands.h"

#include "inputs/easybuild/prerequisites.h"

static Strings build_commands(Arena *arena, const RecipePackage *package)
{
    Strings commands = {0};
    STRINGS_ADD(arena, &commands, package->prebuildopts, package->buildcmd, package->buildopts,
                package->preinstallopts, package->installopts, package->install_src);
    return commands;
}

/* Some are NULL. */
static Strings all_commands(Arena *arena, const Recipe *recipe)
{
    Strings commands = {0};
    VEC_EACH (package, recipe->packages) {
        VEC_EACH (source, package->sources)
            VEC_PUSH(arena, &commands, source->extract_cmd);
        strings_add_all(arena, &commands, build_commands(arena, package));
        VEC_PUSH(arena, &commands, package->test);
        strings_add_all(arena, &commands, package->postinstallcmds);
        strings_add_all(arena, &commands, package->sanity.commands);
    }
    strings_add_all(arena, &commands, recipe->postinstallcmds);
    strings_add_all(arena, &commands, recipe->sanity.commands);
    return commands;
}

static bool mention(Strings commands, const char *text)
{
    return VEC_ANY(command, commands, str_contains(str_from(*command), text));
}

static bool mention_prefix(Arena *arena, const Recipe *recipe, Strings commands)
{
    return mention(commands, "%(installdir)s") ||
           mention(commands, easybuild_variable(arena, "EBROOT", recipe->name));
}

bool commands_name_prefix(Arena *arena, const Recipe *recipe, const RecipePackage *package)
{
    return mention_prefix(arena, recipe, build_commands(arena, package));
}

/* Quoting would not do: the template may stand in quotes, or in a program for another shell. With
 * a prefix of "/apps/my tools", `rm -r %(installdir)s/tests` would remove /apps/my. */
static bool is_one_word(const char *folder, Error *error)
{
    const char *special = strpbrk(folder, " \t\n'\"\\$`&|;<>()*?[]{}");
    return !special || error_set(error,
                                 "%s has `%c` in its name, and the recipe's commands would give it "
                                 "to a shell unquoted; choose another directory",
                                 folder, *special);
}

bool commands_can_be_filled_in(const Bundle *bundle, Error *error)
{
    Arena *arena = bundle->arena;
    const Recipe *recipe = &bundle->recipe;
    Strings texts = all_commands(arena, recipe);
    bool names_prefix = mention_prefix(arena, recipe, texts);
    bool names_source = mention(texts, "%(builddir)s") || mention(texts, "%(start_dir)s");
    if ((names_prefix && !is_one_word(bundle->prefix, error)) ||
        ((names_prefix || names_source) && !is_one_word(bundle->store, error)))
        return false;
    VEC_EACH (variable, recipe->modextravars)
        VEC_PUSH(arena, &texts, variable->value);
    return bundle->archs.count > 0 || !mention(texts, "%(cuda_") ||
           error_set(error,
                     "%s uses a %%(cuda_...)s template, and no architecture is named; "
                     "pass --arch LIST",
                     recipe->source->path);
}
