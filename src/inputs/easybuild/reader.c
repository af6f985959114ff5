/* From values to the plain types of a Recipe. */
#include "inputs/easybuild/reader.h"

#include "os/system.h"

void recipe_fail(RecipeReader *reader, const PyValue *value, const char *format, ...)
{
    /* What is inside a constant has no place of its own. */
    if (value && value->span.end > 0)
        reader->evaluator.at = value->span;
    va_list arguments;
    va_start(arguments, format);
    evaluator_vrefuse(&reader->evaluator, format, arguments);
    va_end(arguments);
}

Place reader_place(const RecipeReader *reader, const PyValue *value)
{
    return (Place){reader->recipe->source, value->span};
}

static void add_once(RecipeReader *reader, RecipeUnsupporteds *list, const char *parameter,
                     Span span, const char *reason)
{
    if (!spend_steps(&reader->evaluator, list->count))
        return;
    if (VEC_ANY(known, *list,
                known->place.span.start == span.start && string_equal(known->parameter, parameter)))
        return;
    VEC_PUSH(
        reader->arena, list,
        (RecipeUnsupported){parameter, reader->package, reason, {reader->recipe->source, span}});
}

void reader_unsupported(RecipeReader *reader, const char *parameter, Span span, const char *reason)
{
    add_once(reader, &reader->recipe->unsupported, parameter, span, reason);
}

void reader_ignore(RecipeReader *reader, const char *parameter, Span span, const char *reason)
{
    add_once(reader, &reader->recipe->ignored, parameter, span, reason);
}

Str without_underscores(Arena *arena, Str name)
{
    Text joined = {.arena = arena};
    for (Str word; str_split(&name, '_', &word);)
        text_add_str(&joined, word);
    return text_str(&joined);
}

/* Whether there is something to read. */
static bool has_kind(RecipeReader *reader, const PyValue *value, const char *what, bool fits,
                     const char *wanted)
{
    if (!fits)
        recipe_fail(reader, value, "`%s` takes %s, not %s", what, wanted, py_kind_name(value));
    return spend_steps(&reader->evaluator, 1 + value->items.count);
}

bool reader_flag(RecipeReader *reader, const PyValue *value, const char *what, bool usual)
{
    /* EasyBuild would take 'False' for true as well. */
    bool fits =
        value && has_kind(reader, value, what, value->kind <= PY_INT || str_is(value->text, "True"),
                          "True or False");
    return fits ? py_is_true(value) : usual;
}

PyValues reader_list(RecipeReader *reader, const PyValue *value, const char *what)
{
    bool fits =
        py_is_given(value) && has_kind(reader, value, what, py_is_sequence(value), "a list");
    return fits ? value->items : (PyValues){0};
}

PyValues reader_one_or_more(RecipeReader *reader, const PyValue *value, const char *what)
{
    if (!py_is_given(value) || py_is_sequence(value))
        return reader_list(reader, value, what);
    PyValue *copy = make_value(&reader->evaluator, value->kind);
    *copy = *value;
    return make_collection(&reader->evaluator, PY_LIST, (PyValues){&copy, 1, 1})->items;
}

const PyValue *reader_dict(RecipeReader *reader, const PyValue *value, const char *what)
{
    static const PyValue empty = {PY_DICT};
    if (!py_is_given(value) || !has_kind(reader, value, what, value->kind == PY_DICT, "a dict"))
        return &empty;
    if (!VEC_ALL(key, value->keys,
                 has_kind(reader, *key, what, (*key)->kind == PY_STRING, "strings as keys")))
        return &empty;
    return value;
}

const PyValue *reader_for_this_cpu(RecipeReader *reader, const PyValue *value, const char *what)
{
    if (!value || value->kind != PY_DICT)
        return value;
    const PyValue *choices = reader_dict(reader, value, what);
    const PyValue *own =
        py_get(choices, system_cpu() == CPU_AARCH64 ? "arch=AArch64" : "arch=x86_64");
    return own ? own : py_get(choices, "arch=*");
}

static const char *read_resolved(RecipeReader *reader, const PyValue *value, const char *what,
                                 bool keeps_late)
{
    if (!py_is_given(value))
        return NULL;
    if (!has_kind(reader, value, what, value->kind == PY_STRING, "a string"))
        return "";
    if (value->span.end > 0)
        reader->evaluator.at = value->span;
    return templates_resolve(reader, value->text, what, keeps_late);
}

const char *reader_text(RecipeReader *reader, const PyValue *value, const char *what)
{
    return read_resolved(reader, value, what, false);
}

const char *reader_late(RecipeReader *reader, const PyValue *value, const char *what)
{
    return read_resolved(reader, value, what, true);
}

const char *reader_name(RecipeReader *reader, const PyValue *value, const char *what)
{
    const char *name = reader_text(reader, value, what);
    if (!name || !*name)
        recipe_fail(reader, value, "`%s` is missing", what);
    else if (strpbrk(name, "/\n") || name[0] == '.' || name[0] == '-' ||
             strlen(name) > FILE_NAME_LIMIT)
        recipe_fail(reader, value, "`%s` must be fit for a file's name, and `%s` is not", what,
                    name);
    return name ? name : "";
}

Strings reader_late_list(RecipeReader *reader, const PyValue *value, const char *what)
{
    Strings texts = {0};
    PyValues items = reader_one_or_more(reader, value, what);
    VEC_EACH (item, items) {
        if (has_kind(reader, *item, what, (*item)->kind == PY_STRING, "strings"))
            VEC_PUSH(reader->arena, &texts, reader_late(reader, *item, what));
    }
    return texts;
}

static RecipePaths read_sanity_paths(RecipeReader *reader, const PyValue *list)
{
    const char *what = "sanity_check_paths";
    RecipePaths paths = {0};
    PyValues items = reader_list(reader, list, what);
    VEC_EACH (item, items) {
        Strings choices = reader_late_list(reader, reader_for_this_cpu(reader, *item, what), what);
        if (choices.count > 0)
            VEC_PUSH(reader->arena, &paths, choices);
    }
    return paths;
}

/* A pair is a program and its options; EasyBuild fills in "NAME -h" for whatever is left out. */
static const char *read_sanity_command(RecipeReader *reader, const PyValue *spec, const char *name)
{
    const char *what = "sanity_check_commands";
    if (spec->kind == PY_STRING)
        return reader_late(reader, spec, what);
    bool is_pair = spec->kind == PY_TUPLE && spec->items.count == 2;
    has_kind(reader, spec, what, is_pair || spec->kind <= PY_BOOL, "strings or pairs");
    const char *program = is_pair ? reader_late(reader, spec->items.items[0], what) : NULL;
    const char *options = is_pair ? reader_late(reader, spec->items.items[1], what) : NULL;
    if (!spend_bytes(&reader->evaluator, strlen(name)))
        return "";
    return string_format(reader->arena, "%s %s",
                         program ? program : str_lower(reader->arena, str_from(name)),
                         options ? options : "-h");
}

RecipeSanity reader_sanity(RecipeReader *reader, const PyValue *paths, const PyValue *commands,
                           const char *name)
{
    paths = reader_dict(reader, paths, "sanity_check_paths");
    VEC_EACH (key, paths->keys) {
        if (!str_in_list((*key)->text, "files dirs", ' '))
            recipe_fail(reader, *key, "`sanity_check_paths` has only 'files' and 'dirs'");
    }
    RecipeSanity sanity = {0};
    sanity.files = read_sanity_paths(reader, py_get(paths, "files"));
    sanity.dirs = read_sanity_paths(reader, py_get(paths, "dirs"));
    PyValues specs = reader_list(reader, commands, "sanity_check_commands");
    VEC_EACH (spec, specs)
        VEC_PUSH(reader->arena, &sanity.commands, read_sanity_command(reader, *spec, name));
    return sanity;
}
