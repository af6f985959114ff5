/* A package's source and patches, and where they come from. */
#include "base/url.h"
#include "inputs/easybuild/reader.h"

/* Where the file's name goes in an address. No string of a recipe can hold a line end there. */
#define NAME_MARK '\n'

static bool is_url(const char *text)
{
    Str rest = str_from(text);
    return str_starts_with(rest, "https://") || str_starts_with(rest, "http://") ||
           str_starts_with(rest, "ftp://");
}

/* The project of an address laid out as PyPI's "/packages/source/n/NAME"; else empty. */
static Str pypi_project(const char *url)
{
    Str path = url_path(str_from(url));
    Str letter;
    Str project;
    bool fits = str_take_prefix(&path, "/packages/source/") &&
                str_cut(path, '/', &letter, &project) && letter.len == 1 &&
                !str_contains(project, "/");
    return fits ? project : STR("");
}

static void add_url(RecipeReader *reader, const PyValue *spec, Strings *patterns)
{
    Arena *arena = reader->arena;
    bool has_tail = spec->kind == PY_TUPLE && spec->items.count == 2;
    Str base = str_from(reader_text(reader, has_tail ? spec->items.items[0] : spec, "source_urls"));
    Str tail =
        has_tail ? str_from(reader_text(reader, spec->items.items[1], "source_urls")) : STR("");
    if (base.len == 0 || str_find_char(base, NAME_MARK) != STR_NOT_FOUND)
        recipe_fail(reader, spec, "`source_urls` has something that is no address");
    if (str_starts_with(base, RECIPE_PYPI_PREFIX)) {
        str_take_suffix(&base, "/");
        VEC_PUSH(arena, patterns, str_copy(arena, base));
        return;
    }
    bool is_open = !has_tail && (str_ends_with(base, "/") || str_ends_with(base, "="));
    VEC_PUSH(arena, patterns,
             string_format(arena, "%.*s%s%c%s%.*s", STR_ARG(base), is_open ? "" : "/", NAME_MARK,
                           has_tail ? "/" : "", STR_ARG(tail)));
    /* Where only a mirror can be reached, pip's index still has it. */
    Str project = pypi_project(base.ptr);
    if (project.len > 0)
        VEC_PUSH(arena, patterns,
                 string_format(arena, RECIPE_PYPI_PREFIX "%.*s", STR_ARG(project)));
}

Strings reader_urls(RecipeReader *reader, const PyValue *value)
{
    Strings patterns = {0};
    PyValues specs = reader_one_or_more(reader, value, "source_urls");
    for (size_t i = 0; i < specs.count && !reader->evaluator.failed; i++)
        add_url(reader, specs.items[i], &patterns);
    return patterns;
}

static void add_addresses(RecipeReader *reader, RecipeFile *file, Strings patterns, bool with_pypi)
{
    VEC_EACH (pattern, patterns) {
        Str before;
        Str after;
        bool is_pypi = !str_cut(str_from(*pattern), NAME_MARK, &before, &after);
        if (!spend_steps(&reader->evaluator, 1 + file->urls.count) ||
            !spend_bytes(&reader->evaluator,
                         before.len + after.len + strlen(file->download_filename)))
            return;
        if (with_pypi || !is_pypi)
            strings_add_new(reader->arena, &file->urls,
                            is_pypi ? *pattern
                                    : string_format(reader->arena, "%.*s%s%.*s", STR_ARG(before),
                                                    file->download_filename, STR_ARG(after)));
    }
}

static bool stays_inside(const char *filename)
{
    for (Str rest = str_from(filename), part; str_split(&rest, '/', &part);) {
        if (part.len == 0 || part.len > FILE_NAME_LIMIT || str_is(part, ".."))
            return false;
    }
    return true;
}

/* A name may be the file's whole address. */
static RecipeFile read_file(RecipeReader *reader, const PyValue *spec, const PyValue *name,
                            const char *what)
{
    const char *written = reader_text(reader, name, what);
    RecipeFile file = {written ? written : "", .place = reader_place(reader, name ? name : spec)};
    if (is_url(file.filename)) {
        VEC_PUSH(reader->arena, &file.urls, file.filename);
        file.filename = strrchr(file.filename, '/') + 1;
    }
    if (!*file.filename)
        recipe_fail(reader, spec, "this entry of `%s` names no file", what);
    else if (!stays_inside(file.filename))
        recipe_fail(reader, name, "`%s` is not a path inside the source directory", file.filename);
    file.download_filename = file.filename;
    if (py_is_given(py_get(spec, "alt_location")))
        file.location = reader_name(reader, py_get(spec, "alt_location"), "alt_location");
    return file;
}

static void check_keys(RecipeReader *reader, const PyValue *dict, const char *what,
                       const char *implemented, const char *others)
{
    for (size_t i = 0; i < dict->keys.count; i++) {
        const PyValue *key = dict->keys.items[i];
        if (str_in_list(key->text, implemented, ' '))
            continue;
        if (!str_in_list(key->text, others, ' '))
            recipe_fail(reader, key, "an entry of `%s` has no key '%s'", what, key->text.ptr);
        else if (py_is_true(dict->items.items[i]))
            reader_unsupported(reader, key->text.ptr, key->span, "it is not implemented");
    }
}

static const RecipeCheckout *read_checkout(RecipeReader *reader, const PyValue *spec)
{
    const char *what = "git_config";
    const PyValue *dict = reader_dict(reader, spec, what);
    check_keys(reader, dict, what,
               "url repo_name tag commit recursive recurse_submodules keep_git_dir clone_into",
               "extra_config_params");
    const PyValue *folder =
        py_get(dict, py_is_given(py_get(dict, "clone_into")) ? "clone_into" : "repo_name");
    const char *tag = reader_text(reader, py_get(dict, "tag"), what);
    const char *commit = reader_text(reader, py_get(dict, "commit"), what);
    const char *repository = reader_text(reader, py_get(dict, "repo_name"), what);
    Str base = str_from(reader_text(reader, py_get(dict, "url"), what));
    if (!base.len || !repository || !tag == !commit || (commit && commit[0] == '-'))
        recipe_fail(reader, spec,
                    "`git_config` needs 'url', 'repo_name', and either 'tag' or 'commit'");
    if (reader->evaluator.failed)
        return NULL;
    str_take_suffix(&base, "/");
    RecipeCheckout *checkout = ARENA_NEW(reader->arena, RecipeCheckout);
    *checkout = (RecipeCheckout){
        string_format(reader->arena, "%.*s/%s.git", STR_ARG(base), repository),
        reader_name(reader, folder, what),
        commit ? commit : string_format(reader->arena, "refs/tags/%s", tag),
        reader_flag(reader, py_get(dict, "recursive"), what, false),
        reader_late_list(reader, py_get(dict, "recurse_submodules"), what),
        reader_flag(reader, py_get(dict, "keep_git_dir"), what, false),
    };
    return checkout;
}

void reader_source(RecipeReader *reader, const PyValue *spec, const PyValue *urls,
                   const PyValue *checksums, RecipePackage *package)
{
    bool is_dict = spec->kind == PY_DICT;
    const PyValue *dict = reader_dict(reader, is_dict ? spec : NULL, "sources");
    check_keys(reader, dict, "sources",
               "filename download_filename extract_cmd source_urls alt_location git_config", "");
    RecipeSource source = {
        read_file(reader, spec, is_dict ? py_get(dict, "filename") : spec, "sources")};
    source.extract_cmd = reader_late(reader, py_get(dict, "extract_cmd"), "extract_cmd");
    RecipeFile *file = &source.file;
    const PyValue *own_urls = py_get(dict, "source_urls");
    const PyValue *repository = py_get(dict, "git_config");
    if (repository && py_is_true(repository)) {
        source.checkout = read_checkout(reader, repository);
    } else if (file->urls.count == 0) {
        const char *other_name =
            reader_text(reader, py_get(dict, "download_filename"), "download_filename");
        file->download_filename = other_name && *other_name ? other_name : file->filename;
        add_addresses(reader, file, reader_urls(reader, own_urls ? own_urls : urls), true);
        add_addresses(reader, file, reader->fallback_urls, true);
    }
    reader_checksum(reader, checksums, 0, file);
    VEC_PUSH(reader->arena, &package->sources, source);
}

static void read_level(RecipeReader *reader, const PyValue *level, RecipePatch *patch)
{
    if (!py_is_given(level))
        return;
    if (level->kind != PY_INT || level->number < 0 || level->number > INT16_MAX)
        recipe_fail(reader, level, "a patch's level is a number from 0 up");
    patch->level = (int)(level->number & INT16_MAX);
}

static void read_subfolder(RecipeReader *reader, const PyValue *subfolder, RecipePatch *patch)
{
    if (!py_is_given(subfolder))
        return;
    patch->subfolder = reader_late(reader, subfolder, "patches");
    if ((patch->time == PATCH_SOURCE && str_contains(str_from(patch->subfolder), "%(")) ||
        patch->subfolder[0] == '/')
        reader_unsupported(reader, "patches", subfolder->span,
                           "a patch's directory must be relative to the source");
}

/* Others could make `patch` write outside its folder. */
static void read_patch_options(RecipeReader *reader, const PyValue *options, RecipePatch *patch)
{
    if (!py_is_given(options))
        return;
    strings_add_words(reader->arena, &patch->options, reader_text(reader, options, "opts"));
    if (!VEC_ALL(word, patch->options,
                 str_in_list(str_from(*word), "--binary -l --ignore-whitespace", ' ')))
        reader_unsupported(reader, "opts", options->span,
                           "only --binary and --ignore-whitespace are implemented");
}

/* A name; a name with a level or a folder; or a dict. */
static RecipePatch read_patch(RecipeReader *reader, const PyValue *spec, PatchTime time)
{
    bool is_pair = py_is_sequence(spec) && spec->items.count == 2;
    bool is_dict = spec->kind == PY_DICT;
    const PyValue *dict = reader_dict(reader, is_dict ? spec : NULL, "patches");
    check_keys(reader, dict, "patches", "name level sourcepath copy alt_location opts", "");
    const PyValue *name = is_dict ? py_get(dict, "name") : is_pair ? spec->items.items[0] : spec;
    RecipePatch patch = {read_file(reader, spec, name, "patches"), -1, .time = time};
    read_patch_options(reader, py_get(dict, "opts"), &patch);
    Str filename = str_from(patch.file.filename);
    const PyValue *second = is_pair ? spec->items.items[1] : NULL;
    if (second && second->kind == PY_STRING) {
        patch.is_copy = !str_ends_with(filename, ".patch");
        read_subfolder(reader, second, &patch);
    } else {
        patch.is_copy = py_get(dict, "copy") != NULL;
        read_level(reader, second ? second : py_get(dict, "level"), &patch);
        read_subfolder(reader, py_get(dict, patch.is_copy ? "copy" : "sourcepath"), &patch);
    }
    Str ending = str_skip(filename, str_find_last_char(filename, '.'));
    if (!patch.is_copy && str_in_list(ending, ".gz .bz2 .xz", ' '))
        reader_unsupported(reader, "patches", spec->span, "compressed patches are not implemented");
    return patch;
}

void reader_patches(RecipeReader *reader, const PyValue *specs, PatchTime time,
                    const PyValue *checksums, size_t first_checksum, RecipePackage *package)
{
    PyValues items = reader_list(reader, specs, "patches");
    reader->patch_count += items.count;
    if (reader->patch_count > RECIPE_LIST_LIMIT)
        recipe_fail(reader, specs, "a recipe may have at most %d patches", RECIPE_LIST_LIMIT);
    for (size_t i = 0; i < items.count && !reader->evaluator.failed; i++) {
        RecipePatch patch = read_patch(reader, items.items[i], time);
        if (patch.file.urls.count == 0)
            add_addresses(reader, &patch.file, reader->fallback_urls, false);
        reader_checksum(reader, checksums, first_checksum + i, &patch.file);
        VEC_PUSH(reader->arena, &package->patches, patch);
    }
}
