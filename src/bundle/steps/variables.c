#include "bundle/steps/variables.h"

#include "binary/loader/tree_files.h"
#include "bundle/steps/easyblocks.h"
#include "formats/shell_words.h"
#include "inputs/easybuild/prerequisites.h"
#include "os/env.h"
#include "os/file_change.h"
#include "os/path.h"

/* A name that ends in `*` stands for all that start so. */
#define BUILD_VARIABLES \
    "CC CXX FC F77 F90 AR LDSHARED CFLAGS CXXFLAGS CPPFLAGS FFLAGS FCFLAGS F90FLAGS LDFLAGS LIBS CPATH " \
    "C_INCLUDE_PATH CPLUS_INCLUDE_PATH LIBRARY_PATH LD_RUN_PATH PKG_CONFIG_PATH " \
    "CMAKE_PREFIX_PATH CMAKE_INCLUDE_PATH CMAKE_LIBRARY_PATH CUDA_HOME CUDA_PATH CUDA_ROOT " \
    "CUDACXX CUDAHOSTCXX NVCC_* ROCM_HOME ROCM_PATH HIP_PATH PYTORCH_ROCM_ARCH SOURCE_DATE_EPOCH"
#define MACHINE_VARIABLES \
    "PATH HOME USER LOGNAME SHELL LANG LC_* TZ TMPDIR XDG_* LD_LIBRARY_PATH PYTHONPATH " \
    "EBPYTHONPREFIXES EBROOT* EBVERSION* CONDA_PREFIX CCACHE_* SCCACHE_* CARGO_HOME RUSTUP_HOME " \
    "CUDA_VISIBLE_DEVICES CUDA_DEVICE_ORDER HIP_VISIBLE_DEVICES ROCR_VISIBLE_DEVICES " \
    "OMP_NUM_THREADS OMPI_* UCX_* NCCL_* TORCH_HOME SSL_CERT_* REQUESTS_CA_BUNDLE " \
    "http_proxy https_proxy no_proxy HTTP_PROXY HTTPS_PROXY NO_PROXY"

/* pip must neither download nor heed the user's settings, and Python must not see ~/.local. */
#define FIXED_SETTINGS \
    "PYTHONNOUSERSITE=1 PYTHONUNBUFFERED=1 PIP_CONFIG_FILE=/dev/null PIP_NO_INDEX=1 " \
    "PIP_NO_CACHE_DIR=1 PIP_NO_INPUT=1 PIP_DISABLE_PIP_VERSION_CHECK=1 PIP_ROOT_USER_ACTION=ignore"

static Str name_of(const char *setting)
{
    return str_slice(str_from(setting), 0, strcspn(setting, "="));
}

static bool is_listed(Str name, const char *list)
{
    Str rest = str_from(list);
    for (Str word; str_split(&rest, ' ', &word);) {
        if (str_take_suffix(&word, "*") ? str_equal(str_slice(name, 0, word.len), word)
                                        : str_equal(name, word))
            return true;
    }
    return false;
}

bool variable_shapes_builds(const Bundle *bundle, const char *setting)
{
    Str name = name_of(setting);
    return is_listed(name, BUILD_VARIABLES) ||
           strings_contain(bundle->kept_variables, str_copy(bundle->arena, name));
}

static Strings module_roots(Arena *arena, Strings all)
{
    Strings roots = {0};
    VEC_EACH (setting, all) {
        const char *root = strchr(*setting, '=');
        if (str_starts_with(str_from(*setting), "EBROOT") && root && strlen(root) > strlen("=/"))
            VEC_PUSH(arena, &roots, root + 1);
    }
    return roots;
}

/* Modules also set variables of their own, such as GDAL_DATA, to folders of theirs. */
static bool points_into(Arena *arena, const char *value, Strings roots)
{
    const char *first = str_copy(arena, str_slice(str_from(value), 0, strcspn(value, ":")));
    return VEC_ANY(root, roots, path_is_within(first, *root));
}

/* NULL if nothing is left. */
static const char *without_prefix(const Bundle *bundle, const char *value)
{
    Arena *arena = bundle->arena;
    Strings kept = {0};
    Str rest = str_from(value);
    for (Str part; str_split(&rest, ':', &part);) {
        const char *text = str_copy(arena, part);
        if (text[0] != '/' || !path_is_within(path_settle(arena, text), bundle->prefix))
            VEC_PUSH(arena, &kept, text);
    }
    return kept.count ? strings_join(arena, kept, ":") : NULL;
}

Strings variables_inherited(const Bundle *bundle)
{
    Arena *arena = bundle->arena;
    Strings all = env_all(arena);
    Strings roots = module_roots(arena, all);
    Strings inherited = {0};
    VEC_EACH (setting, all) {
        Str name = name_of(*setting);
        const char *value = *setting + name.len;
        if (*value++ != '=' || is_listed(name, "PWD OLDPWD _ __*") ||
            !(variable_shapes_builds(bundle, *setting) || is_listed(name, MACHINE_VARIABLES) ||
              points_into(arena, value, roots)))
            continue;
        value = without_prefix(bundle, value);
        if (value)
            VEC_PUSH(arena, &inherited, string_format(arena, "%.*s=%s", STR_ARG(name), value));
    }
    strings_sort(&inherited);
    return inherited;
}

static void apply(Arena *arena, Strings *variables, const char *setting)
{
    VEC_EACH (old, *variables) {
        if (str_equal(name_of(*old), name_of(setting))) {
            *old = setting;
            return;
        }
    }
    VEC_PUSH(arena, variables, setting);
}

static void set(Arena *arena, Strings *variables, const char *name, const char *value)
{
    apply(arena, variables, string_format(arena, "%s=%s", name, value));
}

static void prepend(Arena *arena, Strings *variables, const char *name, const char *folder)
{
    const char *old = setting_find(*variables, name);
    set(arena, variables, name, old && *old ? string_format(arena, "%s:%s", folder, old) : folder);
}

static const char *launcher_folder(const Bundle *bundle)
{
    return path_join(bundle->arena, bundle->work, "bin");
}

static void add_python(const Bundle *bundle, Strings *variables)
{
    Arena *arena = bundle->arena;
    if (!setting_find(*variables, "PATH"))
        set(arena, variables, "PATH", "/usr/bin:/bin");
    /* Moving a folder such as /usr/bin to the front would hide the loaded modules' compilers. */
    const char *scripts = path_parent(arena, bundle->python);
    if (!str_in_list(str_from(scripts), setting_find(*variables, "PATH"), ':'))
        prepend(arena, variables, "PATH", scripts);
    prepend(arena, variables, "PATH", launcher_folder(bundle));
    /* EasyBuild's Python adds these itself, in code that `check` does not run. */
    Str rest = str_from(setting_find(*variables, "EBPYTHONPREFIXES"));
    for (Str tree; rest.len > 0 && str_split(&rest, ':', &tree);) {
        const char *old = setting_find(*variables, "PYTHONPATH");
        const char *site = bundle_site(bundle, str_copy(arena, tree));
        set(arena, variables, "PYTHONPATH", old ? string_format(arena, "%s:%s", old, site) : site);
    }
}

static void add_root(Arena *arena, const char *root, const char *at_run_time, Strings *variables)
{
    prepend(arena, variables, "PATH", path_join(arena, root, "bin"));
    prepend(arena, variables, "CPATH", path_join(arena, root, "include"));
    prepend(arena, variables, "CMAKE_PREFIX_PATH", root);
    prepend(arena, variables, "PKG_CONFIG_PATH", path_join(arena, root, "lib/pkgconfig"));
    prepend(arena, variables, "LIBRARY_PATH", path_join(arena, root, "lib"));
    prepend(arena, variables, at_run_time, path_join(arena, root, "lib"));
}

static void add_installed(const Bundle *bundle, const RecipeValues *values, Strings *variables)
{
    Arena *arena = bundle->arena;
    const Recipe *recipe = &bundle->recipe;
    const char *tree = values->installdir;
    add_root(arena, tree, "LD_LIBRARY_PATH", variables);
    prepend(arena, variables, "PYTHONPATH", bundle_site(bundle, tree));
    set(arena, variables, easybuild_variable(arena, "EBROOT", recipe->name), tree);
    set(arena, variables, easybuild_variable(arena, "EBVERSION", recipe->name), recipe->version);
    VEC_EACH (extra, recipe->modextravars)
        set(arena, variables, extra->name, recipe_expand(arena, extra->value, values));
    VEC_EACH (extra, recipe->modextrapaths)
        prepend(arena, variables, extra->name,
                path_join(arena, tree, recipe_expand(arena, extra->value, values)));
}

Strings variables_for(const Bundle *bundle, const BundleMember *member, const RecipeValues *values)
{
    Arena *arena = bundle->arena;
    Strings settings = {0};
    strings_add_words(arena, &settings, FIXED_SETTINGS);
    STRINGS_ADD(arena, &settings, string_format(arena, "MAX_JOBS=%u", values->parallel),
                string_format(arena, "CMAKE_BUILD_PARALLEL_LEVEL=%u", values->parallel));
    /* A checkout that the work folder lies in must not lend a package its version. */
    VEC_PUSH(arena, &settings, string_format(arena, "GIT_CEILING_DIRECTORIES=%s", bundle->store));
    strings_add_all(arena, &settings, bundle->settings);
    if (member)
        strings_add_all(arena, &settings, easyblock_settings(bundle, member->recipe));

    Strings variables = variables_inherited(bundle);
    VEC_EACH (setting, settings)
        apply(arena, &variables, *setting);
    /* The bundle's module will not name these, so its libraries must remember them. */
    VEC_EACH (root, bundle->mapped_roots)
        add_root(arena, *root, "LD_RUN_PATH", &variables);
    add_python(bundle, &variables);
    add_installed(bundle, values, &variables);
    return variables;
}

/* Scripts, because Python does not find its venv when it is started through a link elsewhere. */
bool variables_write_launchers(const Bundle *bundle, Error *error)
{
    Arena *arena = bundle->arena;
    const char *folder = launcher_folder(bundle);
    Str script = str_from(
        string_format(arena, "#!/bin/sh\nexec %s \"$@\"\n", word_quote(arena, bundle->python)));
    tree_remove(folder);
    return folder_create(arena, folder, error) &&
           file_write_script(path_join(arena, folder, "python"), script, error) &&
           file_write_script(path_join(arena, folder, "python3"), script, error);
}
