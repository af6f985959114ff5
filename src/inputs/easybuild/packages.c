/* The entries of `exts_list`. */
#include "inputs/easybuild/reader.h"

/* EasyBuild builds a package of one of these names in a way of its own. */
#define WITH_OWN_EASYBLOCK \
    "cryptography dm-reverb jaxlib libxml2 nose numexpr numpy pybind11 PyTorch " \
    "PyZMQ Scipion scipy SEPP sympy TensorFlow tensorflow-compression TensorRT Tkinter wxPython"

/* EasyBuild has no class for torchaudio and torchtext, whose recipes do the same by hand. */
static const struct {
    const char *name;
    const char *class;
    Easyblock easyblock;
} own_ways[] = {
    {"torchvision", "EB_torchvision", EASYBLOCK_TORCHVISION},
    {"torchaudio", "EB_torchaudio", EASYBLOCK_TORCHAUDIO},
    {"torchtext", "EB_torchtext", EASYBLOCK_TORCHTEXT},
    {"netcdf4-python", "EB_netcdf4_minus_python", EASYBLOCK_NETCDF4},
};

Easyblock easyblock_of(const char *name, const char *easyblock)
{
    for (size_t i = 0; i < COUNT_OF(own_ways); i++) {
        if (easyblock ? string_equal(easyblock, own_ways[i].class)
                      : string_equal(name, own_ways[i].name))
            return own_ways[i].easyblock;
    }
    return (easyblock ? string_equal(easyblock, "PythonPackage")
                      : !str_in_list(str_from(name), WITH_OWN_EASYBLOCK, ' '))
               ? EASYBLOCK_PYTHON_PACKAGE
               : EASYBLOCK_OTHER;
}

typedef struct {
    RecipeReader *reader;
    const Map *defaults;
    Map own;
    RecipePackage package;
    bool is_the_recipe; /* Then what follows the install is the recipe's. */
} PackageEntry;

static const PyValue *option(const PackageEntry *entry, const char *name)
{
    const PyValue *own = map_get(&entry->own, str_from(name));
    return own ? own : map_get(entry->defaults, str_from(name));
}

/* EasyBuild resolves a package's options twice, so a doubled `%` keeps no template from it. */
static const char *late_option(const PackageEntry *entry, const char *name)
{
    const char *once = reader_late(entry->reader, option(entry, name), name);
    return once && *once ? templates_resolve(entry->reader, str_from(once), name, true) : NULL;
}

static const char *shell_option(const PackageEntry *entry, const char *name)
{
    const char *text = late_option(entry, name);
    return text ? text : "";
}

static bool flag_option(const PackageEntry *entry, const char *name, bool usual)
{
    return reader_flag(entry->reader, option(entry, name), name, usual);
}

static Easyblock read_easyblock(const PackageEntry *entry)
{
    RecipeReader *reader = entry->reader;
    const PyValue *value = option(entry, "easyblock");
    const char *named = reader_text(reader, value, "easyblock");
    const char *name = entry->package.name;
    if (easyblock_of(name, named) != EASYBLOCK_OTHER)
        return easyblock_of(name, named);
    reader_unsupported(
        reader, "easyblock", named ? value->span : entry->package.place.span,
        named ? string_format(reader->arena, "the easyblock %s is not implemented", named)
              : string_format(reader->arena,
                              "EasyBuild has an easyblock for %s; "
                              "'easyblock': 'PythonPackage' builds it as any other",
                              name));
    return EASYBLOCK_OTHER;
}

/* As if the recipe had it at the package's place. */
static PyValue *implied_text(const PackageEntry *entry, const char *text)
{
    PyValue *value = py_new_string(entry->reader->arena, str_from(text));
    value->span = entry->package.place.span;
    return value;
}

static const PyValue *source_spec(const PackageEntry *entry)
{
    RecipeReader *reader = entry->reader;
    const PyValue *sources = option(entry, "sources");
    const PyValue *pattern = option(entry, "source_tmpl");
    if (!sources || !py_is_true(sources))
        return py_is_given(pattern) ? pattern : implied_text(entry, "%(name)s-%(version)s.tar.gz");
    if (sources->kind != PY_LIST)
        return sources;
    if (sources->items.count > 1 && sources == reader_parameter(reader, "sources"))
        reader_unsupported(reader, "sources", sources->span, "only one source is implemented");
    else if (sources->items.count > 1)
        recipe_fail(reader, sources, "a package has one source, not %zu", sources->items.count);
    return sources->items.items[0];
}

static void read_files(PackageEntry *entry)
{
    RecipeReader *reader = entry->reader;
    RecipePackage *package = &entry->package;
    const PyValue *checksums = option(entry, "checksums");
    const PyValue *urls = option(entry, "source_urls");
    if (!urls) {
        PyValue *pypi = implied_text(entry, RECIPE_PYPI_PREFIX "%(name)s");
        urls = make_collection(&reader->evaluator, PY_LIST, (PyValues){&pypi, 1, 1});
    }
    package->is_dummy = flag_option(entry, "dummy_package", false);
    if (*package->version && !flag_option(entry, "nosource", false) && !package->is_dummy)
        reader_source(reader, source_spec(entry), urls, checksums, package);
    reader_patches(reader, option(entry, "patches"), PATCH_SOURCE, checksums, 1, package);
    if (!entry->is_the_recipe)
        reader_patches(reader, option(entry, "postinstallpatches"), PATCH_AFTER_PACKAGE, checksums,
                       1 + package->patches.count, package);
    bool is_archive = package->sources.count > 0 &&
                      !str_ends_with(str_from(package->sources.items->file.filename), ".whl");
    package->unpack_sources = py_is_given(option(entry, "unpack_sources"))
                                  ? flag_option(entry, "unpack_sources", true)
                                  : is_archive;
}

/* Only a string is a command, and EasyBuild formats it once more. */
static const char *read_test(const PackageEntry *entry)
{
    Arena *arena = entry->reader->arena;
    const PyValue *runtest = option(entry, "runtest");
    Str rest = str_from(runtest && runtest->kind > PY_INT ? late_option(entry, "runtest") : NULL);
    if (rest.len == 0)
        return NULL;
    const char *before = shell_option(entry, "pretestopts");
    const char *after = shell_option(entry, "testopts");
    Text command = {.arena = arena};
    text_printf(&command, "%s%s", before, *before ? " " : "");
    for (size_t at; (at = str_find(rest, STR("%%"))) != STR_NOT_FOUND;
         rest = str_skip(rest, at + 2))
        text_add_str(&command, str_slice(rest, 0, at + 1));
    text_printf(&command, "%.*s%s%s", STR_ARG(rest), *after ? " " : "", after);
    return text_string(&command);
}

static Strings read_modulenames(const PackageEntry *entry)
{
    RecipeReader *reader = entry->reader;
    const PyValue *value = option(entry, "modulename");
    if (!value && entry->is_the_recipe)
        value = py_get(reader_dict(reader, option(entry, "options"), "options"), "modulename");
    Strings names = {0};
    if (entry->package.is_dummy)
        return names;
    if (!py_is_given(value)) {
        char *name = str_lower(reader->arena, str_from(entry->package.name));
        for (char *hyphen = name; (hyphen = strchr(hyphen, '-'));)
            *hyphen = '_';
        VEC_PUSH(reader->arena, &names, name);
    } else if (value->kind != PY_BOOL || value->number) {
        PyValues items = reader_one_or_more(reader, value, "modulename");
        VEC_EACH (item, items) {
            if (py_is_given(*item))
                VEC_PUSH(reader->arena, &names, reader_text(reader, *item, "modulename"));
        }
    }
    return names;
}

void reader_parallel(RecipeReader *reader, const PyValue *value)
{
    Recipe *recipe = reader->recipe;
    if (!py_is_given(value))
        return;
    uint64_t limit = value->kind == PY_BOOL ? 1 : (uint64_t)value->number;
    if ((value->kind == PY_STRING && !str_to_number(value->text, &limit)) || limit == 0 ||
        limit > UINT16_MAX)
        recipe_fail(reader, value, "`maxparallel` takes a number from 1 to %d", UINT16_MAX);
    if (!(value->kind == PY_BOOL && value->number) &&
        (!recipe->max_parallel || limit < recipe->max_parallel))
        recipe->max_parallel = (unsigned)limit;
}

/* These may stand at the top, and in any package. */
static void read_for_the_prefix(RecipeReader *reader, const PyValue *scripts,
                                const PyValue *programs)
{
    Recipe *recipe = reader->recipe;
    strings_add_all(reader->arena, &recipe->scripts,
                    reader_late_list(reader, scripts, "fix_python_shebang_for"));
    Strings names = reader_late_list(reader, programs, "click_autocomplete_bins");
    VEC_EACH (name, names) {
        if (!variable_name_is_valid(
                str_from(string_replace(reader->arena, str_from(*name), "-", "_"))) ||
            str_starts_with(str_from(*name), "-"))
            recipe_fail(reader, programs, "`%s` is not the name of a program of Click's", *name);
        VEC_PUSH(reader->arena, &recipe->click_programs, *name);
    }
}

static void add_netcdf4s_steps(PackageEntry *entry)
{
    Arena *arena = entry->reader->arena;
    RecipePackage *package = &entry->package;
    const char *launcher = entry->reader->recipe->compilers.uses_mpi ? MPI_LAUNCHER " " : "";
    package->modulenames = (Strings){0};
    VEC_PUSH(arena, &package->modulenames, "netCDF4");
    package->testinstall = true;
    const PyValue *runtest = option(entry, "runtest");
    if (!package->test && (!runtest || py_is_true(runtest)))
        package->test = string_format(arena, "cd test && NO_NET=1 %spython run_all.py", launcher);
    for (Str names = STR("nc3tonc4 nc4tonc3 ncinfo"), name; str_split(&names, ' ', &name);)
        VEC_PUSH(arena, &package->sanity.commands,
                 string_format(arena, "%s%.*s --help", launcher, STR_ARG(name)));
}

static void read_steps(PackageEntry *entry)
{
    RecipeReader *reader = entry->reader;
    RecipePackage *package = &entry->package;
    package->easyblock = read_easyblock(entry);
    package->start_dir = late_option(entry, "start_dir");
    package->use_pip = flag_option(entry, "use_pip", true);
    package->prebuildopts = shell_option(entry, "prebuildopts");
    package->buildopts = shell_option(entry, "buildopts");
    package->preinstallopts = shell_option(entry, "preinstallopts");
    package->installopts = shell_option(entry, "installopts");
    package->install_src = late_option(entry, "install_src");
    package->use_pip_extras = late_option(entry, "use_pip_extras");
    package->buildcmd = late_option(entry, "buildcmd");
    package->test = read_test(entry);
    package->testinstall = flag_option(entry, "testinstall", false);
    package->modulenames = read_modulenames(entry);
    if (!entry->is_the_recipe) {
        package->postinstallcmds =
            reader_late_list(reader, option(entry, "postinstallcmds"), "postinstallcmds");
        package->sanity = reader_sanity(reader, option(entry, "sanity_check_paths"),
                                        option(entry, "sanity_check_commands"), package->name);
        read_for_the_prefix(reader, option(entry, "fix_python_shebang_for"),
                            option(entry, "click_autocomplete_bins"));
    }
    if (package->easyblock == EASYBLOCK_NETCDF4)
        add_netcdf4s_steps(entry);
    reader->recipe->sanity_pip_check |= flag_option(entry, "sanity_pip_check", false);
    reader_parallel(reader, option(entry, "maxparallel"));
}

static void read_package(RecipeReader *reader, const PyValue *spec, const Map *defaults)
{
    PyValues parts = reader_one_or_more(reader, spec, "exts_list");
    if (parts.count == 0 || parts.count > 3) {
        recipe_fail(reader, spec, "a package is (name, version), with perhaps a dict of options");
        return;
    }
    PackageEntry entry = {reader, defaults};
    RecipePackage *package = &entry.package;
    package->name = reader_name(reader, parts.items[0], "exts_list");
    package->version = parts.count > 1 ? reader_name(reader, parts.items[1], "exts_list") : "";
    package->place = reader_place(reader, parts.items[0]);
    if (package->place.span.start < spec->span.start || package->place.span.end > spec->span.end)
        package->place.span = spec->span;

    Templates templates = {.outer = &reader->recipe_templates};
    reader->templates = &templates;
    reader->package = package->name;
    if (parts.count == 1)
        reader_unsupported(reader, "exts_list", spec->span, "a package needs a version");
    parameters_take_options(
        reader, reader_dict(reader, parts.count > 2 ? parts.items[2] : NULL, "exts_list"),
        &entry.own);
    templates_set_identity(reader, &templates, package->name, package->version);
    templates_set(reader, &templates, "python", "python");
    if (option(&entry, "github_account") != reader_parameter(reader, "github_account"))
        templates_set(reader, &templates, "github_account",
                      reader_text(reader, option(&entry, "github_account"), "github_account"));
    read_files(&entry);
    read_steps(&entry);
    VEC_PUSH(reader->arena, &reader->recipe->packages, *package);
    reader->templates = &reader->recipe_templates;
    reader->package = NULL;
}

static void read_the_one_package(RecipeReader *reader)
{
    Recipe *recipe = reader->recipe;
    PackageEntry entry = {reader, &reader->parameters, .package = {recipe->name, recipe->version},
                          .is_the_recipe = true};
    if (reader->evaluator.failed)
        return;
    entry.package.place = reader_place(reader, reader_parameter(reader, "name"));
    templates_set(reader, &reader->recipe_templates, "python", "python");
    read_files(&entry);
    read_steps(&entry);
    VEC_PUSH(reader->arena, &recipe->packages, entry.package);
}

/* They are kept with the last package, so that they are fetched and recorded like any other. */
static void read_last_patches(RecipeReader *reader)
{
    Recipe *recipe = reader->recipe;
    if (recipe->packages.count == 0)
        return;
    size_t earlier = reader->is_one_package ? 1 + recipe->packages.items[0].patches.count : 0;
    reader_patches(reader, reader_parameter(reader, "postinstallpatches"), PATCH_AFTER_ALL,
                   reader_parameter(reader, "checksums"), earlier,
                   &recipe->packages.items[recipe->packages.count - 1]);
}

void reader_packages(RecipeReader *reader)
{
    Map defaults = {0};
    if (reader->is_one_package)
        read_the_one_package(reader);
    parameters_inherit(reader, &defaults);
    parameters_take_options(reader,
                            reader_dict(reader, reader_parameter(reader, "exts_default_options"),
                                        "exts_default_options"),
                            &defaults);
    const PyValue *list = reader_parameter(reader, "exts_list");
    PyValues specs = reader_list(reader, list, "exts_list");
    if (specs.count > RECIPE_LIST_LIMIT)
        recipe_fail(reader, list, "a recipe may have at most %d packages", RECIPE_LIST_LIMIT);
    for (size_t i = 0; i < specs.count && !reader->evaluator.failed; i++)
        read_package(reader, specs.items[i], &defaults);
    read_last_patches(reader);
    read_for_the_prefix(reader, reader_parameter(reader, "fix_python_shebang_for"),
                        reader_parameter(reader, "click_autocomplete_bins"));
}
