#include "extension/request.h"

#include "extension/describe/fields.h"
#include "extension/describe/project_table.h"
#include "formats/json_reader.h"
#include "os/path.h"

static const char *get_path(ValueReader *reader, const Value *object, const char *key)
{
    const char *path = value_string(reader, object, key);
    return path ? path_absolute(reader->arena, path) : NULL;
}

static int get_choice(ValueReader *reader, const Value *object, const char *key, const char *names,
                      int otherwise)
{
    const Value *value = value_optional(reader, object, key, VALUE_STRING);
    int index = value ? choice_index(names, value_text(value)) : otherwise;
    if (index < 0)
        value_fail(reader, value ? value : object, "`%s` must be one of %s", key, names);
    return LARGER(index, 0);
}

static Strings get_list(ValueReader *reader, const Value *object, const char *key, bool are_paths)
{
    Strings list = {0};
    VALUE_EACH (item, value_array(reader, object, key)) {
        const char *text = value_text(item);
        if (text)
            VEC_PUSH(reader->arena, &list, are_paths ? path_absolute(reader->arena, text) : text);
        else
            value_fail(reader, item, "`%s` must hold only strings", key);
    }
    return list;
}

static void read_field(ValueReader *reader, const Value *object, const ExtensionField *field,
                       void *place)
{
    if (field->type == FIELD_TEXT)
        *(const char **)place = value_string(reader, object, field->key);
    else if (field->type == FIELD_PATH)
        *(const char **)place = get_path(reader, object, field->key);
    else if (field->type != FIELD_SWITCH)
        *(Strings *)place = get_list(reader, object, field->key, field->type != FIELD_WORDS);
    else if (value_optional(reader, object, field->key, VALUE_BOOLEAN))
        *(bool *)place = value_flag(reader, object, field->key);
}

static TextFiles read_inline_sources(ValueReader *reader, const Value *object)
{
    TextFiles files = {0};
    VALUE_EACH (item, value_array(reader, object, "inline_sources")) {
        value_refuse_unknown_keys(reader, item, "name text", "an inline source");
        const char *name = value_required_string(reader, item, "name");
        if (strchr(name, '/'))
            value_fail(reader, item, "`inline_sources` must have names without directories");
        VEC_PUSH(reader->arena, &files,
                 (TextFile){name, str_from(value_required_string(reader, item, "text"))});
    }
    return files;
}

static Extension read_extension(ValueReader *reader, const Value *object)
{
    Extension extension = {.torch = true};
    Text keys = {reader->arena};
    text_add(&keys, "inline_sources gpu kind style");
    for (const ExtensionField *field = extension_fields; field->key; field++) {
        text_printf(&keys, " %s", field->key);
        read_field(reader, object, field, field_in(&extension, field));
    }
    value_refuse_unknown_keys(reader, object, text_string(&keys), "an extension");
    extension.name = value_required_string(reader, object, "name");
    extension.inline_sources = read_inline_sources(reader, object);
    extension.gpu = (GpuUse)get_choice(reader, object, "gpu", GPU_USE_NAMES, GPU_AUTO);
    extension.kind =
        (ProductKind)get_choice(reader, object, "kind", PRODUCT_KIND_NAMES, KIND_MODULE);
    extension.convention =
        (Convention)get_choice(reader, object, "style", CONVENTION_NAMES, CONVENTION_OP);
    /* A setup.py names its files from its own folder, in flags too. */
    if (extension.convention == CONVENTION_SETUP)
        extension.folder = path_absolute(reader->arena, ".");
    return extension;
}

static void read_python(ValueReader *reader, const Value *object, PythonSetup *python)
{
    value_refuse_unknown_keys(
        reader, object, "executable version include_dirs ext_suffix numpy_include", "`python`");
    python->executable = value_required_string(reader, object, "executable");
    python->ext_suffix = value_string(reader, object, "ext_suffix");
    python->include_dirs = get_list(reader, object, "include_dirs", true);
    python->numpy_include = get_path(reader, object, "numpy_include");
}

static void read_torch(ValueReader *reader, const Value *object, BuildOptions *options)
{
    value_refuse_unknown_keys(reader, object, "folder cxx11_abi pybind11", "`torch`");
    options->python.torch_folder =
        path_absolute(reader->arena, value_required_string(reader, object, "folder"));
    const Value *abi = value_optional(reader, object, "cxx11_abi", VALUE_BOOLEAN);
    if (abi)
        options->torch.abi = abi->boolean ? STRING_ABI_CXX11 : STRING_ABI_OLD;
    const Value *values = value_table(reader, object, "pybind11");
    options->torch.knows_pybind11 = values != NULL;
    for (const char *const *name = pybind11_value_names; *name; name++) {
        const char *value = value_string(reader, values, *name);
        if (value)
            VEC_PUSH(reader->arena, &options->torch.pybind11_defines,
                     pybind11_define(reader->arena, *name, value));
    }
}

static void read_options(ValueReader *reader, const Value *root, BuildRequest *request)
{
    BuildOptions *options = &request->options;
    const Value *torch = value_table(reader, root, "torch");
    if (!request->list)
        read_python(reader, value_required(reader, root, "python", VALUE_TABLE), &options->python);
    if (torch)
        read_torch(reader, torch, options);
    Profile usual = request->action == ACTION_PROJECT ? project_default_profile() : PROFILE_RELEASE;
    options->profile = (Profile)get_choice(reader, root, "profile", PROFILE_NAMES, (int)usual);
    options->arch_list = value_string(reader, root, "arch_list");
    options->force = value_flag(reader, root, "force");
    const Value *jobs = value_optional(reader, root, "jobs", VALUE_INTEGER);
    options->jobs = jobs && jobs->integer > 0 ? (size_t)jobs->integer : 0;
    options->ignores_bad_job_limit = true;
    options->is_for_backend = request->action == ACTION_PROJECT;
    options->is_in_place = request->inplace;
}

bool request_read(Arena *arena, Str text, BuildRequest *request, Error *error)
{
    const Value *root;
    ValueReader reader = {arena, &(Source){"the request", text}, error};
    if (!json_read(arena, reader.source, &root, error))
        return false;
    value_refuse_unknown_keys(
        &reader, root,
        "action python torch verbose force jobs profile arch_list extensions folder "
        "output_folder inplace isolated runtime_torch list",
        "the request");
    *request =
        (BuildRequest){.action = (Action)get_choice(&reader, root, "action", ACTION_NAMES, -1)};
    request->verbose = value_flag(&reader, root, "verbose");
    request->folder = get_path(&reader, root, "folder");
    request->output_folder = get_path(&reader, root, "output_folder");
    request->inplace = value_flag(&reader, root, "inplace");
    request->isolated = value_flag(&reader, root, "isolated");
    request->runtime_torch = get_path(&reader, root, "runtime_torch");
    request->list = value_flag(&reader, root, "list") && request->action == ACTION_PROJECT;
    read_options(&reader, root, request);
    VALUE_EACH (extension, value_array(&reader, root, "extensions"))
        VEC_PUSH(arena, &request->extensions, read_extension(&reader, extension));
    if (request->action == ACTION_COMPATIBLE && request->extensions.count != 1)
        value_fail(&reader, root, "`extensions` must hold one extension");
    return !reader.failed;
}
