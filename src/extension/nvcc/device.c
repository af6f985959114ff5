#include "extension/nvcc/device.h"

#include "extension/cache/record.h"
#include "extension/compile/keys.h"
#include "os/file_change.h"
#include "os/path.h"

static void add_arguments(CacheKey *key, const CompileTask *task, Strings command)
{
    const CompileUnit *unit = task->unit;
    const char *full_path = path_join(key->arena, unit->plan->root, unit->source);
    for (size_t i = 1; i < command.count; i++) {
        if (!path_below(task->folder, command.items[i]) &&
            !string_equal(command.items[i], full_path))
            key_add(key, "argument", command.items[i]);
    }
}

bool nvcc_device_keys(const NvccListing *listing, const DevicePass *device, DeviceKeys *keys,
                      Error *error)
{
    const CompileUnit *unit = listing->task->unit;
    Arena *arena = unit->plan->builder->arena;
    CacheKey key = {arena};
    key_add(&key, "toolkit", unit->plan->gpu->identity);
    key_add(&key, "module", listing->module_id);
    key_add(&key, "folder", unit_records_its_folder(unit) ? unit->plan->root : NULL);
    add_arguments(&key, listing->task, device->compile);
    VEC_EACH (command, device->assemble)
        add_arguments(&key, listing->task, *command);

    Arena *scratch = arena_child(arena);
    Str text;
    if (!file_read(scratch, device->input, SIZE_MAX / 2, &text, error))
        return false;
    Str name = str_from(listing->list_name);
    for (size_t at; (at = str_find(text, name)) != STR_NOT_FOUND;
         text = str_skip(text, at + name.len))
        key_add(&key, "text", digest_of_text(scratch, str_slice(text, 0, at)));
    key_add(&key, "text", digest_of_text(scratch, text));
    arena_release(scratch);
    keys->for_any_list = key_digest(&key);
    key_add(&key, "list", name.ptr);
    keys->exact = key_digest(&key);
    return true;
}

static CachedStep output_step(Arena *arena, const char *key, size_t output)
{
    Str text = str_from(string_format(arena, "%s %zu", key, output));
    return (CachedStep){digest_of_text(arena, text), "device-code", "/"};
}

bool nvcc_device_fetch(const NvccListing *listing, const DevicePass *device, const char *key)
{
    Builder *builder = listing->task->unit->plan->builder;
    Strings found = {0};
    for (size_t i = 0; i < device->outputs.count; i++) {
        CachedStep step = output_step(builder->arena, key, i);
        const char *why;
        Product product = record_find_product(&builder->cache, &step, &why);
        if (!product.path)
            return false;
        VEC_PUSH(builder->arena, &found, product.path);
    }
    /* Copies, since a step that ran after all would write through a link. */
    for (size_t i = 0; i < found.count; i++) {
        if (!file_install(builder->arena, found.items[i], device->outputs.items[i], NULL))
            return false;
    }
    return true;
}

/* The PTX declares that variable, and the stubs register it, each in one statement. */
static bool is_about_idle_variable(Str statement)
{
    Str line = str_trim(str_skip(statement, str_find_last_char(statement, '\n') + 1));
    bool declares = str_starts_with(line, ".global ") && str_ends_with(line, "[1]");
    bool registers =
        str_starts_with(line, "__cudaRegisterVariable(") && str_ends_with(line, ", 0, 1UL, 0, 0)");
    return (declares || registers) && str_contains(line, "_INTERNAL_") &&
           str_contains(line, "6thrust") && str_contains(line, "_SM_");
}

static bool uses_list_name(Arena *arena, const char *path, const char *name)
{
    Arena *scratch = arena_child(arena);
    Str text;
    bool uses = !file_read(scratch, path, SIZE_MAX / 2, &text, NULL);
    for (Str statement; !uses && str_split(&text, ';', &statement);)
        uses = str_contains(statement, name) && !is_about_idle_variable(statement);
    arena_release(scratch);
    return uses;
}

bool nvcc_device_keep(const NvccListing *listing, const DevicePass *device, DeviceKeys keys,
                      Error *error)
{
    Cache *cache = &listing->task->unit->plan->builder->cache;
    Strings outputs = device->outputs;
    bool is_tied = uses_list_name(cache->arena, outputs.items[OUTPUT_PTX], listing->list_name) ||
                   uses_list_name(cache->arena, outputs.items[OUTPUT_STUBS], listing->list_name);
    for (size_t i = 0; i < outputs.count; i++) {
        CachedStep step = output_step(cache->arena, is_tied ? keys.exact : keys.for_any_list, i);
        Product product;
        if (!cache_store_file(cache, outputs.items[i], step.name, &product, error) ||
            !record_write(cache, &step, &(StepInputs){0}, product.digest, error))
            return false;
    }
    return true;
}

bool nvcc_device_join(const NvccListing *listing, Error *error)
{
    Arena *arena = listing->task->unit->plan->builder->arena;
    VEC_EACH (device, listing->devices) {
        Str text;
        Text kept = {arena};
        if (!file_read(arena, device->outputs.items[OUTPUT_STUBS], SIZE_MAX / 2, &text, error))
            return false;
        for (Str statement; str_split(&text, ';', &statement);) {
            if (!is_about_idle_variable(statement))
                text_printf(&kept, "%.*s%s", STR_ARG(statement), text.ptr ? ";" : "");
        }
        if (!file_write_scratch(device->outputs.items[OUTPUT_STUBS], text_str(&kept), error))
            return false;
    }
    return true;
}

const char *nvcc_stubs_digest(Arena *arena, const char *path)
{
    Str text;
    if (!file_read(arena, path, SIZE_MAX / 2, &text, NULL))
        return NULL;
    Strings lines = {0};
    for (Str line; str_split(&text, '\n', &line);) {
        Text plain = {arena};
        for (size_t at; (at = str_find(line, STR("__T"))) != STR_NOT_FOUND;) {
            size_t end = at + strlen("__T");
            bool starts_word = at == 0 || !is_word_character(line.ptr[at - 1]);
            text_add_str(&plain, str_slice(line, 0, end));
            line = str_skip(line, end);
            if (starts_word)
                str_take_while(&line, is_digit);
        }
        text_add_str(&plain, line);
        /* These only keep the lines of a kernel where they were. */
        if (plain.len > 0 && !str_starts_with(text_str(&plain), "# "))
            VEC_PUSH(arena, &lines, text_string(&plain));
    }
    strings_sort(&lines);
    return digest_of_text(arena, str_from(strings_join(arena, lines, "\n")));
}
