#include "extension/plan/plan.h"

#include "extension/plan/flags.h"
#include "extension/plan/hipify.h"
#include "extension/plan/plan_gpu.h"
#include "formats/shell_words.h"
#include "os/file.h"
#include "os/path.h"

static bool language_of(const ExtensionPlan *plan, const char *path, Language *language,
                        Error *error)
{
    Str ending = str_from(strrchr(path_name(path), '.'));
    /* torch's own builder gives every host source to the C++ compiler. */
    bool c_is_cxx = plan->torch && plan->extension.convention != CONVENTION_OP;
    if (str_in_list(ending, ".c .S", ' '))
        *language = c_is_cxx && str_is(ending, ".c") ? LANGUAGE_CXX : LANGUAGE_C;
    else if (str_in_list(ending, ".cpp .cc .cxx .c++ .C", ' '))
        *language = LANGUAGE_CXX;
    else if (is_gpu_source(path))
        *language = LANGUAGE_GPU;
    else
        return error_set(error, "%s: a source must end in .c, .cpp, .cc, .cxx, .cu, .hip or .S",
                         path);
    return true;
}

static bool split_each(Arena *arena, Strings *flags, Error *error)
{
    Strings words = {0};
    VEC_EACH (flag, *flags) {
        if (!words_split(arena, str_from(*flag), &words))
            return error_set(error, "a quote is left open in the flag `%s`", *flag);
    }
    *flags = words;
    return true;
}

/* torch's load() pastes flags into a shell command. */
static bool split_flags(Arena *arena, Extension *extension, Error *error)
{
    return extension->convention != CONVENTION_LOAD ||
           (split_each(arena, &extension->c_flags, error) &&
            split_each(arena, &extension->cxx_flags, error) &&
            split_each(arena, &extension->nvcc_flags, error) &&
            split_each(arena, &extension->link_flags, error));
}

static bool check_name(const Extension *extension, Error *error)
{
    Str rest = str_from(extension->name);
    for (Str part; str_split(&rest, '.', &part);) {
        if (part.len == 0 || str_find_char(part, '/') != STR_NOT_FOUND)
            return error_set(error, "the name must be like that of a module, such as `sim._C`");
    }
    return true;
}

/* Folders lose their links, so that two spellings of one place compare equal. A source keeps its
 * own name, since its quoted includes start beside that name. */
static bool settle_sources(Arena *arena, Strings *sources, Error *error)
{
    Strings settled = {0};
    Map seen = {0};
    VEC_EACH (source, *sources) {
        const char *folder = path_resolve(arena, path_parent(arena, *source));
        if (!folder || file_kind(*source) != FILE_REGULAR)
            return error_set(error, "%s: no such source file", *source);
        const char *path = path_join(arena, folder, path_name(*source));
        if (map_add_new(arena, &seen, str_from(path)))
            VEC_PUSH(arena, &settled, path);
    }
    *sources = settled;
    return true;
}

static const char *common_folder(Arena *arena, const char *folder, const char *path)
{
    while (!path_below(folder, path))
        folder = path_parent(arena, folder);
    return folder;
}

/* The folder that holds the sources, and any headers that plainly belong with them. */
static const char *choose_root(Arena *arena, const Extension *extension)
{
    enum { MOST_LEVELS_UP = 3 };
    if (extension->folder)
        return path_settle(arena, extension->folder);
    const char *root = path_parent(arena, extension->sources.items[0]);
    VEC_EACH (source, extension->sources)
        root = common_folder(arena, root, *source);
    const char *highest = root;
    for (int i = 0; i < MOST_LEVELS_UP && strchr(path_parent(arena, highest) + 1, '/'); i++)
        highest = path_parent(arena, highest);
    VEC_EACH (folder, extension->include_dirs) {
        const char *settled = path_settle(arena, *folder);
        if (path_below(highest, settled))
            root = common_folder(arena, root, settled);
    }
    return root;
}

const char *plan_path(const ExtensionPlan *plan, const char *path)
{
    Arena *arena = plan->builder->arena;
    const char *settled = path_settle(arena, path_join(arena, plan_link_folder(plan), path));
    const char *below = path_below(plan->root, settled);
    return below ? below : settled;
}

const char *plan_link_folder(const ExtensionPlan *plan)
{
    if (plan->extension.folder)
        return plan->root;
    const char *named = plan->extension.flags_folder;
    return named && file_kind(named) == FILE_FOLDER ? named
                                                    : path_absolute(plan->builder->arena, ".");
}

static bool gather_sources(ExtensionPlan *plan, Error *error)
{
    Arena *arena = plan->builder->arena;
    Extension *extension = &plan->extension;
    Strings sources = {0};
    strings_add_all(arena, &sources, extension->sources);
    const char *folder = NULL;
    if (extension->inline_sources.count > 0 &&
        !cache_store_texts(&plan->builder->cache, extension->inline_sources, &folder, error))
        return false;
    VEC_EACH (file, extension->inline_sources)
        VEC_PUSH(arena, &sources, path_join(arena, folder, file->name));
    extension->sources = sources;
    if (!plan_choose_gpu(plan, error))
        return false;
    if (plan->gpu)
        strings_add_all(arena, &extension->sources, extension->gpu_sources);
    if (!settle_sources(arena, &extension->sources, error))
        return false;
    if (extension->sources.count == 0)
        return error_set(error, "it has no sources%s",
                         extension->gpu_sources.count > 0 ? " but those for a GPU" : "");
    plan->root = choose_root(arena, extension);
    return !plan->gpu || plan->gpu->backend != BACKEND_ROCM || hipify_sources(plan, error);
}

static bool add_unit(ExtensionPlan *plan, const char *path, Error *error)
{
    Arena *arena = plan->builder->arena;
    const char *below = path_below(plan->root, path);
    CompileUnit unit = {plan, below ? below : path, string_format(arena, "%s.o", path_name(path))};
    unit.must_be_plain = !plan->builder->takes_shortcuts;
    if (unit.source[0] == '-' || unit.source[0] == '@')
        unit.source = string_format(arena, "./%s", unit.source);
    if (!language_of(plan, path, &unit.language, error))
        return false;
    if (unit.language == LANGUAGE_GPU) {
        if (!plan->gpu_host && !plan_prepare_gpu_compiler(plan, error))
            return false;
        unit.compiler = plan->gpu_host;
    } else if (!builder_compiler(plan->builder, unit.language == LANGUAGE_CXX, &unit.compiler,
                                 error))
        return false;
    VEC_PUSH(arena, &plan->units, unit);
    return true;
}

static bool write_lean_header(ExtensionPlan *plan, Error *error)
{
    TextFile header = {"torch/extension.h", STR("#pragma once\n"
                                                "#include <torch/types.h>\n"
                                                "#include <torch/csrc/utils/pybind.h>\n")};
    return cache_store_texts(&plan->builder->cache, (TextFiles){&header, 1}, &plan->lean_folder,
                             error);
}

static const char *file_ending(const ExtensionPlan *plan)
{
    const Extension *extension = &plan->extension;
    if (extension->kind != KIND_MODULE)
        return extension->kind == KIND_LIBRARY ? ".so" : "";
    if (extension->limited_api)
        return LIMITED_API_ENDING;
    const char *suffix = plan->python->ext_suffix;
    const char *dash = strchr(suffix, '-');
    const char *platform = dash ? strchr(dash + 1, '-') : NULL;
    if (plan->builder->os != OS_MACOS || !platform)
        return suffix;
    return string_format(plan->builder->arena, "%.*s-darwin.so", (int)(platform - suffix), suffix);
}

static bool check_python_headers(const ExtensionPlan *plan, Error *error)
{
    if (VEC_ANY(folder, plan->python->include_dirs,
                file_kind(path_join(plan->builder->arena, *folder, "Python.h")) == FILE_REGULAR))
        return true;
    return plan->extension.kind != KIND_MODULE ||
           error_set(error,
                     "Python.h is not in %s; install Python's headers (python3-dev on Debian)",
                     plan->python->include_dirs.items[0]);
}

static bool fill(ExtensionPlan *plan, Error *error)
{
    Builder *builder = plan->builder;
    Extension *extension = &plan->extension;
    if (!check_name(extension, error) || !split_flags(builder->arena, extension, error) ||
        !builder_python(builder, extension->numpy, &plan->python, error) ||
        !check_python_headers(plan, error) ||
        (extension->torch && !builder_torch(builder, &plan->torch, error)) ||
        (extension->torch && extension->lean_headers && !write_lean_header(plan, error)) ||
        !gather_sources(plan, error))
        return false;
    bool needs_cxx = extension->torch;
    VEC_EACH (source, extension->sources) {
        if (!add_unit(plan, *source, error))
            return false;
        needs_cxx = needs_cxx || plan->units.items[plan->units.count - 1].language != LANGUAGE_C;
    }
    plan->file_name =
        string_format(builder->arena, "%s%s", extension_short_name(extension), file_ending(plan));
    return builder_compiler(builder, needs_cxx, &plan->linker, error) && flags_fill(plan, error);
}

bool plan_make(Builder *builder, const Extension *extension, ExtensionPlan **plan, Error *error)
{
    *plan = ARENA_NEW(builder->arena, ExtensionPlan);
    **plan = (ExtensionPlan){builder, *extension, ARENA_NEW(builder->arena, BuildResult)};
    (*plan)->result->name = extension->name;
    (*plan)->may_be_edited =
        builder->options.is_in_place ||
        (!builder->options.is_for_backend && extension->convention != CONVENTION_SETUP);
    return fill(*plan, error);
}

Strings unit_command(const CompileUnit *unit, const char *object)
{
    Arena *arena = unit->plan->builder->arena;
    Strings command = {0};
    strings_add_all(arena, &command, unit->program);
    strings_add_all(arena, &command, unit->flags);
    STRINGS_ADD(arena, &command, "-c", unit->source, "-o", object);
    return command;
}

bool unit_is_cuda(const CompileUnit *unit)
{
    return unit->language == LANGUAGE_GPU && unit->plan->gpu->backend == BACKEND_CUDA;
}

void unit_explain(const CompileUnit *unit, const char *how)
{
    Arena *arena = unit->plan->builder->arena;
    strings_add_new(arena, &unit->plan->result->shortcuts,
                    string_format(arena, "%s: %s", unit->source, how));
}
