/* Which of EasyBuild's parameters are implemented, which change nothing, and which are neither. */
#include "base/suggest.h"
#include "inputs/easybuild/reader.h"

#define OF_RECIPE \
    "name version versionprefix versionsuffix homepage description toolchain dependencies " \
    "builddependencies source_deps exts_list exts_default_options cuda_compute_capabilities " \
    "moduleclass modextravars modextrapaths modloadmsg bitbucket_account toolchainopts " \
    "req_py_majver req_py_minver max_py_majver max_py_minver modluafooter modtclfooter"
#define OF_PACKAGE "sources source_tmpl nosource patches modulename start_dir"
#define OF_EITHER \
    "easyblock postinstallcmds sanity_check_paths sanity_check_commands checksums " \
    "postinstallpatches fix_python_shebang_for click_autocomplete_bins"
#define INHERITED \
    "source_urls github_account use_pip prebuildopts buildopts preinstallopts installopts " \
    "install_src use_pip_extras unpack_sources runtest pretestopts testopts testinstall " \
    "sanity_pip_check maxparallel buildcmd dummy_package"

/* Documentation, EasyBuild's own housekeeping, and guards against what cannot happen here. */
#define WITHOUT_EFFECT \
    "accept_eula allow_system_deps build_info_msg buildstats check_ldshared check_readelf_rpath " \
    "citing cleanupoldbuild cleanupoldinstall configopts default_component_specs " \
    "default_easyblock deprecated docpaths docurls download_dep_fail download_instructions " \
    "easybuild_version enhance_sanity_check examples extension_name exts_defaultclass " \
    "exts_download_dep_fail exts_formatter hiddendependencies options osdependencies " \
    "pip_ignore_installed pip_no_index pip_verbose postinstallmsgs preconfigopts " \
    "sanity_check_pip_list site_contacts skip_mod_files_sanity_check software_license " \
    "software_license_urls upstream_contacts usage whatis"
/* EasyBuild discards these at the top of a bundle. */
#define WITHOUT_EFFECT_ON_RECIPE "start_dir exts_filter"
/* Checks that are not made, and messages. */
#define ONLY_WARNED_OF \
    "banned_linked_shared_libs cuda_sanity_ignore_files modunloadmsg " \
    "required_linked_shared_libs sanity_check_all_components sanity_check_components"

/* Not implemented, and harmless while they keep their default. */
#define UNLESS_FALSE \
    "allow_append_abs_path allow_prepend_abs_path altroot altversion amdgcn_capabilities " \
    "bin_lib_subdirs block buildininstalldir components crates data_sources " \
    "dontcreateinstalldir exts_classmap exts_filter fix_bash_shebang_for fix_perl_shebang_for " \
    "group hidden install_target keeppreviousinstall key license_file license_server " \
    "license_server_port modaliases modaltsoftname moddependpaths modextrapaths_append " \
    "module_depends_on module_only module_search_path_headers " \
    "moduleforceunload moduleloadnoconflict multi_deps onlytcmod recursive_module_unload skip " \
    "skipsteps stop tests ulimit unpack_options unversioned_packages unwanted_env_vars " \
    "use_pip_editable use_pip_for_deps use_pip_requirement zipped_egg"
#define UNLESS_TRUE \
    "include_modpath_extensions keepsymlinks multi_deps_load_default pip_no_build_isolation"

#define IMPLEMENTED OF_RECIPE " " OF_PACKAGE " " OF_EITHER " " INHERITED

/* EasyBuild 5's second spellings that differ by more than underscores. */
static const char *const renamed[][2] = {
    {"deps", "dependencies"},
    {"build_deps", "builddependencies"},
    {"hidden_deps", "hiddendependencies"},
    {"os_deps", "osdependencies"},
    {"configure_opts", "configopts"},
    {"pre_configure_opts", "preconfigopts"},
    {"exts_default_opts", "exts_default_options"},
    {"env_mod_category", "moduleclass"},
    {"env_mod_extra_paths", "modextrapaths"},
    {"env_mod_extra_vars", "modextravars"},
    {"env_mod_load_msg", "modloadmsg"},
    {"sanity_check_cmds", "sanity_check_commands"},
    {"skip_fortran_mod_files_sanity_check", "skip_mod_files_sanity_check"},
    {"exts_class_map", "exts_classmap"},
    {"exts_default_class", "exts_defaultclass"},
    {"unpack_opts", "unpack_options"},
    {"parallel", "maxparallel"},
};

/* Those that do not. */
#define WITH_UNDERSCORES \
    "build_in_install_dir build_opts build_stats clean_up_old_build clean_up_old_install " \
    "doc_paths doc_urls install_opts keep_previous_install keep_symlinks max_parallel " \
    "post_install_cmds post_install_msgs post_install_patches pre_build_opts pre_install_opts " \
    "pre_test_opts run_test skip_steps test_opts toolchain_opts version_prefix version_suffix"

enum { STEPS_PER_PARAMETER = 16 };

static Str usual_name(Arena *arena, Str name)
{
    for (size_t i = 0; i < COUNT_OF(renamed); i++) {
        if (str_is(name, renamed[i][0]))
            return str_from(renamed[i][1]);
    }
    return str_in_list(name, WITH_UNDERSCORES, ' ') ? without_underscores(arena, name) : name;
}

static bool asks_for_the_usual(Str name, const PyValue *value)
{
    if (str_in_list(name, UNLESS_TRUE, ' '))
        return py_is_true(value);
    if (str_is(name, "install_target"))
        return str_is(value->text, "install");
    return !py_is_true(value);
}

typedef struct {
    const char *name;
    Span span;
    const PyValue *value;
    bool may_be_local; /* A variable that the recipe reads, rather than a parameter. */
} ParameterSetting;

static const char *objection(ParameterSetting setting, Str name, bool of_package)
{
    if (str_in_list(name, WITHOUT_EFFECT, ' ') ||
        (!of_package && str_in_list(name, WITHOUT_EFFECT_ON_RECIPE, ' ')))
        return NULL;
    if (str_in_list(name, UNLESS_FALSE " " UNLESS_TRUE, ' '))
        return asks_for_the_usual(name, setting.value) ? NULL : "it is not implemented";
    if (of_package && str_in_list(name, OF_RECIPE, ' '))
        return "it is implemented only for the whole recipe";
    if (!of_package && str_in_list(name, "sources patches", ' '))
        return py_is_true(setting.value) ? "a bundle has these only in `exts_list`" : NULL;
    return !setting.may_be_local && str_in_list(name, OF_PACKAGE, ' ')
               ? "it belongs to a package, or in `exts_default_options`"
               : NULL;
}

static const char *reason_to_ignore(Arena *arena, ParameterSetting setting, Str name)
{
    if (str_in_list(name, ONLY_WARNED_OF, ' '))
        return py_is_true(setting.value) ? "it is not implemented, and changes no package" : NULL;
    if (setting.may_be_local ||
        str_in_list(name,
                    WITHOUT_EFFECT " " WITHOUT_EFFECT_ON_RECIPE " " UNLESS_FALSE " " UNLESS_TRUE
                                   " " IMPLEMENTED,
                    ' '))
        return NULL;
    return string_format(arena, "it is not a parameter here, so EasyBuild ignores it too%s",
                         suggest_from_list(arena, name, IMPLEMENTED, ' '));
}

static void take(RecipeReader *reader, ParameterSetting setting, Map *kept)
{
    bool of_package = kept != &reader->parameters;
    const char *implemented = of_package               ? OF_PACKAGE " " OF_EITHER " " INHERITED
                              : reader->is_one_package ? IMPLEMENTED " options"
                                                       : OF_RECIPE " " OF_EITHER " " INHERITED;
    Str name = str_from(setting.name);
    if (!spend_steps(&reader->evaluator,
                     STEPS_PER_PARAMETER + name.len + setting.value->items.count))
        return;
    if (!str_in_list(name, implemented, ' '))
        name = usual_name(reader->arena, name);
    if (str_in_list(name, implemented, ' ')) {
        map_put(reader->arena, kept, name, setting.value);
        return;
    }
    const char *reason = objection(setting, name, of_package);
    if (reason)
        reader_unsupported(reader, setting.name, setting.span, reason);
    else if ((reason = reason_to_ignore(reader->arena, setting, name)))
        reader_ignore(reader, setting.name, setting.span, reason);
}

void parameters_take_variables(RecipeReader *reader, EasyconfigVariables variables)
{
    reader->is_one_package = !VEC_ANY(variable, variables,
                                      string_equal(variable->name, "easyblock") &&
                                          str_ends_with(variable->value->text, "PythonBundle"));
    VEC_EACH (variable, variables) {
        Str name = str_from(variable->name);
        if (name.len > 1 && name.ptr[0] != '_' && !str_starts_with(name, "local_"))
            take(reader,
                 (ParameterSetting){variable->name, variable->span, variable->value,
                                    variable->is_used},
                 &reader->parameters);
    }
}

void parameters_take_options(RecipeReader *reader, const PyValue *dict, Map *options)
{
    for (size_t i = 0; i < dict->keys.count; i++) {
        const PyValue *key = dict->keys.items[i];
        take(reader, (ParameterSetting){key->text.ptr, key->span, dict->items.items[i]}, options);
    }
}

void parameters_inherit(RecipeReader *reader, Map *options)
{
    for (Str names = STR(INHERITED), name; str_split(&names, ' ', &name);) {
        const PyValue *value = map_get(&reader->parameters, name);
        if (value)
            map_put(reader->arena, options, name, value);
    }
}

const PyValue *reader_parameter(const RecipeReader *reader, const char *name)
{
    return map_get(&reader->parameters, str_from(name));
}
