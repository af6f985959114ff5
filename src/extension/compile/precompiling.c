#include "extension/compile/precompiling.h"

#include "extension/compile/gcc_plugin.h"
#include "extension/compile/later.h"
#include "extension/compile/precompiled.h"
#include "extension/compile/runtime.h"
#include "extension/syntax/tokens.h"
#include "os/file_change.h"
#include "os/path.h"

typedef struct {
    Arena *arena;
    Cache *cache;
    const Precompiled *header;
    CompileTask *task;
    bool was_killed;
    /* Each is NULL if it could not be made. */
    const char *plugin;
    Product runtime;
    const char *copies;
    Strings more_inputs;
} Maker;

static const char *scratch_file(const Maker *maker, const char *name)
{
    return path_join(maker->arena, maker->task->folder, name);
}

/* Runs the compiler on `text`, written as `name`. `options` come after `flags`. */
static bool compile(Maker *maker, Strings flags, const char *options, const char *name, Str text,
                    const char *output)
{
    CompileTask *task = maker->task;
    Strings command = {0};
    strings_add_all(maker->arena, &command, task->unit->program);
    strings_add_all(maker->arena, &command, flags);
    strings_add_words(maker->arena, &command, options);
    STRINGS_ADD(maker->arena, &command, name, "-o", output);
    Jobs jobs = {0};
    const Job *job = task_add_job(task, &jobs, name, command);
    bool ran = (!text.ptr || file_write_scratch(name, text, NULL)) &&
               jobs_run(task->unit->plan->builder, jobs, NULL);
    maker->was_killed = maker->was_killed || !ran || job->ran_out_of_memory;
    return job->state == JOB_DONE;
}

static void make_plugin(Maker *maker)
{
    const char *plugin = scratch_file(maker, "instantiate.so");
    if (compile(maker, (Strings){0}, "-std=c++11 -shared -fPIC", scratch_file(maker, "plugin.cc"),
                embedded_gcc_plugin, plugin))
        maker->plugin = plugin;
}

static void make_runtime(Maker *maker, RuntimeHeaders runtime)
{
    Arena *arena = maker->arena;
    const Precompiled *header = maker->header;
    const char *source = scratch_file(maker, "runtime.cc");
    const char *output = scratch_file(maker, "runtime");
    Str text = str_from(
        string_format(arena, "%s%s", runtime_source_start(arena, runtime), header->preamble));
    Arena *scratch = arena_child(arena);
    Str preprocessed;
    bool has_copies = compile(maker, header->flags, "-E", source, text, output) &&
                      file_read(scratch, output, TOKENS_TEXT_LIMIT, &preprocessed, NULL);
    TextFiles copies =
        has_copies ? runtime_header_copies(scratch, runtime, preprocessed) : (TextFiles){0};
    has_copies = copies.count > 0 && cache_store_texts(maker->cache, copies, &maker->copies, NULL);
    VEC_EACH (copy, copies)
        VEC_PUSH(arena, &maker->more_inputs, path_join(arena, maker->copies, copy->name));
    arena_release(scratch);
    if (has_copies && compile(maker, header->flags, "-c", source, text, output) &&
        cache_store_file(maker->cache, output, RUNTIME_NAME, &maker->runtime, NULL))
        VEC_PUSH(arena, &maker->more_inputs, maker->runtime.path);
    else
        maker->copies = NULL;
}

static bool make_header(Maker *maker, RuntimeHeaders runtime)
{
    Arena *arena = maker->arena;
    const Precompiled *header = maker->header;
    Strings flags = {0};
    Text text = {arena};
    if (maker->copies) {
        STRINGS_ADD(arena, &flags, "-isystem", maker->copies, RUNTIME_FLAG);
        text_add(&text, runtime_header_start(arena, runtime, maker->runtime.digest));
    }
    strings_add_all(arena, &flags, header->flags);
    text_add(&text, header->preamble);
    if (maker->plugin) {
        VEC_PUSH(arena, &flags, string_format(arena, "-fplugin=%s", maker->plugin));
        text_add(&text, "#pragma torchready instantiate\n");
    }
    maker->task->depfiles = (Strings){0};
    flags = task_with_depfile(maker->task, flags);
    /* clang reads the header again when it uses the result. */
    if (maker->task->unit->compiler->family == FAMILY_CLANG)
        return compile(
            maker, flags, "-fpch-instantiate-templates -Xclang -fno-pch-timestamp -x c++-header",
            path_join(arena, header->header_folder, PREAMBLE_NAME), (Str){0}, maker->task->object);
    return compile(maker, flags, "-x c++-header", scratch_file(maker, PREAMBLE_NAME),
                   text_str(&text), maker->task->object);
}

static bool uses_extension_name(const ExtensionPlan *plan, Strings paths)
{
    bool uses = false;
    for (size_t i = 0; !uses && i < paths.count; i++) {
        if (path_below(plan->torch->folder, paths.items[i]))
            continue;
        Arena *scratch = arena_child(plan->builder->arena);
        Str text;
        uses = !file_read(scratch, path_join(scratch, plan->root, paths.items[i]), TEXT_FILE_LIMIT,
                          &text, NULL) ||
               str_contains(text, "TORCH_EXTENSION_NAME");
        arena_release(scratch);
    }
    return uses;
}

static bool keep_list(const Maker *maker, const StepInputs *inputs, const char *text)
{
    const CachedStep *step = &maker->header->list_step;
    const char *path = scratch_file(maker, step->name);
    Product list;
    return file_write_scratch(path, str_from(text), NULL) &&
           cache_store_file(maker->cache, path, step->name, &list, NULL) &&
           record_write(maker->cache, step, inputs, list.digest, NULL);
}

static const char *what_it_holds(const Maker *maker)
{
    bool has_templates = maker->plugin || maker->task->unit->compiler->family == FAMILY_CLANG;
    return string_format(maker->arena, "%s their templates%s",
                         has_templates ? "with" : "but this compiler could not keep",
                         maker->copies ? ", and pybind11's runtime" : "");
}

static void keep(const Maker *maker, RuntimeHeaders runtime)
{
    Arena *arena = maker->arena;
    const CompileUnit *unit = maker->task->unit;
    Strings reported;
    if (!task_read_inputs(arena, maker->task, &reported))
        return;
    Strings paths = VEC_FILTER(arena, path, reported, !path_below(maker->cache->folder, *path));
    if (maker->copies)
        strings_add_all(arena, &paths, runtime.headers);
    HeaderSearch search = unit->search;
    search.own_folders = (Strings){0};
    StepInputs inputs = inputs_survey(arena, &search, paths);
    if (uses_extension_name(unit->plan, paths)) {
        keep_list(maker, &inputs, "");
        return;
    }
    const char *list =
        string_format(arena, "%s\n%s\n%s", what_it_holds(maker), maker->copies ? maker->copies : "",
                      strings_join(arena, paths, "\n"));
    if (maker->copies)
        strings_add_all(arena, &inputs.files, maker->more_inputs);
    Product product;
    if (cache_store_file(maker->cache, maker->task->object, maker->header->step.name, &product,
                         NULL) &&
        cache_find_file(maker->cache, product.digest, maker->header->step.name) &&
        keep_list(maker, &inputs, list))
        record_write(maker->cache, &maker->header->step, &inputs, product.digest, NULL);
}

void precompile_for(CompileUnit *unit)
{
    Builder *builder = unit->plan->builder;
    Maker maker = {builder->arena, &builder->cache, precompiled_find(unit, &(Map){0})};
    if (!maker.header ||
        !cache_lock(maker.cache, (Strings){(const char *[]){maker.header->step.key}, 1}, false) ||
        !later_take_turn(unit, "precompiling"))
        return;
    /* Another may have finished it just before the lock was taken. */
    maker.header = precompiled_find(unit, &(Map){0});
    if (!maker.header || maker.header->path || maker.header->is_unfit ||
        !task_start(unit, &maker.task, NULL))
        return;
    RuntimeHeaders runtime = runtime_headers(unit);
    if (unit->compiler->family == FAMILY_GCC)
        make_plugin(&maker);
    if (runtime.headers.count > 0)
        make_runtime(&maker, runtime);
    /* Each try does without one more of the extras. */
    while (!maker.was_killed && !make_header(&maker, runtime)) {
        if (!maker.plugin && !maker.copies) {
            if (!maker.was_killed)
                keep_list(&maker, &(StepInputs){0}, "");
            return;
        }
        *(maker.plugin ? &maker.plugin : &maker.copies) = NULL;
    }
    if (!maker.was_killed)
        keep(&maker, runtime);
}
