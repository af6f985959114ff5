#include "inputs/easybuild/reader.h"
#include "os/file.h"
#include "os/system.h"

#define SUPPORTED_EASYBLOCKS \
    "PythonBundle, PythonPackage, EB_torchvision and EB_netcdf4_minus_python"

static const char *text_or(RecipeReader *reader, const char *name, const char *usual)
{
    const char *text = reader_text(reader, reader_parameter(reader, name), name);
    return text ? text : usual;
}

/* Its value is resolved when the template is used, by when all that it needs is there. */
static void define_template(RecipeReader *reader, const char *name, const char *usual)
{
    const PyValue *value = reader_parameter(reader, name);
    bool is_text = value && value->kind == PY_STRING;
    templates_set(reader, &reader->recipe_templates, name, is_text ? value->text.ptr : usual);
}

static void read_identity(RecipeReader *reader)
{
    Recipe *recipe = reader->recipe;
    Templates *templates = &reader->recipe_templates;
    define_template(reader, "name", NULL);
    define_template(reader, "version", NULL);
    define_template(reader, "versionprefix", "");
    define_template(reader, "versionsuffix", "");
    define_template(reader, "github_account", "%(namelower)s");
    define_template(reader, "bitbucket_account", "%(namelower)s");
    templates_set(reader, templates, "arch", cpu_name(system_cpu()));
    templates_set(reader, templates, "sysroot", "");
    templates_set(reader, templates, "software_commit", "");
    templates_set(reader, templates, "rpath_enabled", "false");
    recipe->name = reader_name(reader, reader_parameter(reader, "name"), "name");
    recipe->version = reader_name(reader, reader_parameter(reader, "version"), "version");
    templates_set_identity(reader, templates, recipe->name, recipe->version);

    const char *toolchain = reader_toolchain(reader);
    reader_dependencies(reader, toolchain);
    recipe->versionsuffix = text_or(reader, "versionsuffix", "");
    const char *prefix = text_or(reader, "versionprefix", "");
    if (strpbrk(recipe->versionsuffix, "/\n") || strpbrk(prefix, "/\n"))
        recipe_fail(reader, NULL, "the version's prefix and suffix must be fit for a file's name");
    recipe->full_version = string_format(reader->arena, "%s%s%s%s", prefix, recipe->version,
                                         toolchain, recipe->versionsuffix);
    templates_set(reader, templates, "module_name",
                  string_format(reader->arena, "%s/%s", recipe->name, recipe->full_version));
}

static void read_easyblock(RecipeReader *reader)
{
    const PyValue *value = reader_parameter(reader, "easyblock");
    const char *easyblock = reader_text(reader, value, "easyblock");
    const PyValue *name = reader_parameter(reader, "name");
    Easyblock own = easyblock_of(name ? name->text.ptr : NULL, easyblock);
    if (reader->is_one_package && !easyblock &&
        (own == EASYBLOCK_OTHER || own == EASYBLOCK_PYTHON_PACKAGE))
        recipe_fail(reader, NULL,
                    "only the easyblocks " SUPPORTED_EASYBLOCKS
                    " are supported, and this has no easyblock");
    else if (reader->is_one_package && own == EASYBLOCK_OTHER)
        recipe_fail(reader, value,
                    "only the easyblocks " SUPPORTED_EASYBLOCKS " are supported, not %s",
                    easyblock);
    else if (!reader->is_one_package && !string_equal(easyblock, "PythonBundle"))
        reader_unsupported(
            reader, "easyblock", value->span,
            string_format(reader->arena, "the easyblock %s is not implemented", easyblock));
}

static void read_archs(RecipeReader *reader)
{
    const char *what = "cuda_compute_capabilities";
    const PyValue *value = reader_parameter(reader, what);
    PyValues items = reader_one_or_more(reader, value, what);
    VEC_EACH (item, items) {
        Error error;
        bool native = false;
        if (!arch_list_parse(reader->arena, str_from(reader_text(reader, *item, what)),
                             &reader->recipe->archs, &native, &error))
            recipe_fail(reader, *item, "%s", error.message);
        reader->recipe->archs_place = reader_place(reader, value);
    }
}

bool variable_name_is_valid(Str name)
{
    return name.len > 0 && !is_digit(name.ptr[0]) && str_is_all(name, is_word_character);
}

static Strings read_variable_values(RecipeReader *reader, const PyValue *value, const char *what)
{
    Strings values = {0};
    bool is_path = string_equal(what, "modextrapaths");
    if (is_path && value->items.count == 1 && py_get(value, "paths"))
        value = py_get(value, "paths");
    if (value->kind == PY_DICT)
        reader_unsupported(reader, what, value->span, "options for a variable are not implemented");
    else if (!is_path && value->kind == PY_INT)
        VEC_PUSH(reader->arena, &values,
                 string_format(reader->arena, "%lld", (long long)value->number));
    else if (!is_path && py_is_given(value))
        VEC_PUSH(reader->arena, &values, reader_late(reader, value, what));
    else
        values = reader_late_list(reader, value, what);
    return values;
}

static RecipeVariables read_variables(RecipeReader *reader, const char *what)
{
    RecipeVariables variables = {0};
    const PyValue *dict = reader_dict(reader, reader_parameter(reader, what), what);
    for (size_t i = 0; i < dict->keys.count; i++) {
        const char *name = reader_text(reader, dict->keys.items[i], what);
        if (!variable_name_is_valid(str_from(name)))
            recipe_fail(reader, dict->keys.items[i], "`%s` is not the name of a variable", name);
        name = string_equal(name, "CPP_HEADERS") ? "CPATH" : name;
        Strings values = read_variable_values(reader, dict->items.items[i], what);
        VEC_EACH (value, values)
            VEC_PUSH(reader->arena, &variables, (RecipeVariable){name, *value});
    }
    return variables;
}

static void read_module(RecipeReader *reader)
{
    Recipe *recipe = reader->recipe;
    recipe->homepage = text_or(reader, "homepage", "");
    recipe->description = text_or(reader, "description", "");
    recipe->moduleclass = text_or(reader, "moduleclass", "base");
    recipe->modextravars = read_variables(reader, "modextravars");
    recipe->modextrapaths = read_variables(reader, "modextrapaths");
    recipe->modloadmsg = reader_late(reader, reader_parameter(reader, "modloadmsg"), "modloadmsg");
    recipe->modluafooter =
        reader_late(reader, reader_parameter(reader, "modluafooter"), "modluafooter");
    recipe->modtclfooter =
        reader_late(reader, reader_parameter(reader, "modtclfooter"), "modtclfooter");
}

/* They choose among the system's Pythons, so a dependency on Python overrides them. */
static Dotted read_python_bound(RecipeReader *reader, const char *of_major, const char *of_minor)
{
    const char *names[] = {of_major, of_minor};
    Dotted bound = {0};
    for (size_t i = 0; i < COUNT_OF(names) && !recipe_dependency(reader->recipe, "Python"); i++) {
        const PyValue *value = reader_parameter(reader, names[i]);
        if (!py_is_given(value))
            break;
        uint64_t number = (uint64_t)value->number;
        if ((value->kind != PY_INT && !str_to_number(value->text, &number)) || number > UINT8_MAX)
            recipe_fail(reader, value, "`%s` takes a number", names[i]);
        bound.part[bound.count++] = (uint8_t)number;
    }
    return bound;
}

static int by_place(const void *a, const void *b)
{
    uint32_t first = ((const RecipeUnsupported *)a)->place.span.start;
    uint32_t second = ((const RecipeUnsupported *)b)->place.span.start;
    return (first > second) - (first < second);
}

bool recipe_parse(Arena *arena, const Source *source, Recipe *recipe, Error *error)
{
    *recipe = (Recipe){source};
    EasyconfigVariables variables;
    if (!easyconfig_evaluate(arena, source, easybuild_constant, &variables, error))
        return false;
    RecipeReader reader = {{arena, source, error}, arena, recipe};
    reader.templates = &reader.recipe_templates;
    parameters_take_variables(&reader, variables);
    read_easyblock(&reader);
    reader.evaluator.at = (Span){0};
    read_identity(&reader);
    read_archs(&reader);
    reader_compilers(&reader);
    recipe->oldest_python = read_python_bound(&reader, "req_py_majver", "req_py_minver");
    recipe->newest_python = read_python_bound(&reader, "max_py_majver", "max_py_minver");
    reader_parallel(&reader, reader_parameter(&reader, "maxparallel"));
    reader.fallback_urls = reader_urls(&reader, reader_parameter(&reader, "source_urls"));
    recipe->sanity_pip_check = reader_flag(&reader, reader_parameter(&reader, "sanity_pip_check"),
                                           "sanity_pip_check", true);
    reader_packages(&reader);
    recipe->sanity =
        reader_sanity(&reader, reader_parameter(&reader, "sanity_check_paths"),
                      reader_parameter(&reader, "sanity_check_commands"), recipe->name);
    recipe->postinstallcmds =
        reader_late_list(&reader, reader_parameter(&reader, "postinstallcmds"), "postinstallcmds");
    read_module(&reader);
    VEC_SORT(&recipe->unsupported, by_place);
    VEC_SORT(&recipe->ignored, by_place);
    return !reader.evaluator.failed;
}

bool recipe_load(Arena *arena, const char *path, Recipe *recipe, Error *error)
{
    const Source *source = NULL;
    return file_read_source(arena, path, &source, error) &&
           recipe_parse(arena, source, recipe, error);
}

bool is_recipe(const char *path)
{
    return str_ends_with(str_from(path), ".eb") && file_kind(path) != FILE_FOLDER;
}

const RecipeDependency *recipe_dependency(const Recipe *recipe, const char *name)
{
    return VEC_FIND(dependency, recipe->dependencies,
                    str_is_ignoring_case(str_from(dependency->name), name));
}
