#include "extension/nvcc/host.h"

#include "extension/cache/directives.h"
#include "extension/cache/record.h"
#include "extension/compile/keys.h"
#include "extension/nvcc/device.h"
#include "extension/syntax/host_text.h"
#include "formats/shell_words.h"
#include "os/file_change.h"
#include "os/file_status.h"
#include "os/path.h"

#define SECTION ".nv_fatbin"

static const char *joined_value(Strings command, const char *option)
{
    const char *word = words_find_prefixed(command, option);
    return word ? word + strlen(option) : NULL;
}

static bool is_reusable(const NvccListing *listing)
{
    const CompileUnit *unit = listing->task->unit;
    return unit->plan->may_be_edited && listing->host_input && !unit_uses_side_files(unit) &&
           !words_find_prefixed(listing->host, "-flto -g") &&
           !strings_contain(listing->bundle, "--device-c") &&
           joined_value(listing->bundle, "--create=") &&
           program_find(unit->plan->builder->arena, "objcopy");
}

static CacheKey start_key(const CompileUnit *unit, const char *label, const char *value)
{
    CacheKey key = {unit->plan->builder->arena};
    key_add_compilation(&key, unit, unit->flags);
    key_add(&key, unit->plan->extension.name, unit->source);
    key_add(&key, label, value);
    return key;
}

static CacheKey table_key(const CompileUnit *unit)
{
    return start_key(unit, "table of lines", "refused");
}

void nvcc_host_refuse_table(const CompileUnit *unit)
{
    CacheKey key = table_key(unit);
    cache_write_note(&unit->plan->builder->cache, &key, "");
}

static bool read_source(const NvccListing *listing, Arena *scratch, NvccHost *host)
{
    const CompileUnit *unit = listing->task->unit;
    Cache *cache = &unit->plan->builder->cache;
    Str text;
    Tokens tokens;
    if (!file_read(scratch, listing->host_input, TOKENS_TEXT_LIMIT, &text, NULL) ||
        text_has_assembler_includes(text) || !tokens_read(scratch, text, &tokens))
        return false;
    CacheKey refusal = table_key(unit);
    HostText found = host_text_read(scratch, &tokens,
                                    !unit->must_keep_lines && !cache_read_note(cache, &refusal));
    host->source_digest = str_copy(cache->arena, str_from(found.digest));
    if (found.lines.count == 0)
        return true;
    host->line_table = path_join(cache->arena, listing->task->folder, "lines");
    Str table = {(const char *)found.lines.items, found.lines.count * sizeof *found.lines.items};
    const char *fresh = string_format(scratch, "%s.new", listing->host_input);
    return file_write_scratch(host->line_table, table, NULL) &&
           file_write_scratch(fresh, found.text, NULL) &&
           file_move(fresh, listing->host_input, NULL);
}

NvccHost nvcc_host_read(const NvccListing *listing)
{
    const CompileUnit *unit = listing->task->unit;
    Builder *builder = unit->plan->builder;
    Arena *scratch = arena_child(builder->arena);
    NvccHost host = {0};
    bool is_read = is_reusable(listing) && read_source(listing, scratch, &host);
    arena_release(scratch);
    if (!is_read)
        return (NvccHost){0};
    CacheKey key = start_key(unit, "host source", host.source_digest);
    host.is_known = !builder->options.force && cache_read_note(&builder->cache, &key);
    return host;
}

/* nvcc leaves the bodies of kernels in the host's text, between "#if 0" and "#endif". Its own
 * blocks start with a line marker, and hold no other directive. */
static size_t disabled_length(Str text)
{
    Str rest = text;
    if (!str_take_prefix(&rest, "\n#if 0\n# ") || rest.len == 0 || !is_digit(rest.ptr[0]))
        return 0;
    do
        rest = str_skip(rest, str_find(rest, STR("\n#")));
    while (str_take_prefix(&rest, "\n# "));
    return str_starts_with(rest, "\n#endif\n") ? text.len - rest.len : 0;
}

/* How much, at the start of `text`, does not decide the object, apart from the section. */
static size_t idle_length(const CompileTask *task, Str text)
{
    Str line = str_slice(text, 0, str_find_char(str_skip(text, 1), '\n'));
    bool is_data = str_starts_with(line, "\n\".quad ") ||
                   str_starts_with(line, "\nextern const unsigned long long fatbinData[");
    bool marks_scratch_file = str_starts_with(line, "\n# ") && str_contains(line, task->folder);
    return is_data || marks_scratch_file ? line.len + 1 : disabled_length(text);
}

/* False if the text is not all that the compiler would read. */
static bool add_text(CacheKey *key, const CompileTask *task, const char *path)
{
    Arena *scratch = arena_child(key->arena);
    Str text;
    if (!path || !file_read(scratch, path, SIZE_MAX / 2, &text, NULL))
        return false;
    Text kept = {scratch};
    while (text.len > 0) {
        size_t idle = idle_length(task, text);
        size_t line_end = str_find_char(str_skip(text, 1), '\n');
        size_t length = idle > 0 ? idle : SMALLER(line_end, text.len - 1) + 1;
        if (idle == 0)
            text_add_str(&kept, str_slice(text, 0, length));
        text = str_skip(text, length);
    }
    key_add(key, "text", digest_of_text(scratch, text_str(&kept)));
    bool is_whole = !text_has_assembler_includes(text_str(&kept));
    arena_release(scratch);
    return is_whole;
}

typedef VEC(CachedStep) CachedSteps;

/* An object is recorded under its source, and under cudafe++'s output. The second also stays the
 * same through most edits of a device lambda. */
static CachedSteps steps_of(const NvccListing *listing, const NvccHost *host)
{
    const CompileTask *task = listing->task;
    const CompileUnit *unit = task->unit;
    Arena *arena = unit->plan->builder->arena;
    const char **translated = words_value_of(listing->translate, "--gen_c_file_name");
    const char **stub_name = words_value_of(listing->translate, "--stub_file_name");
    const char *stubs = host->source_digest && translated && stub_name
                            ? nvcc_stubs_digest(arena, path_join(arena, task->folder, *stub_name))
                            : NULL;
    CachedSteps steps = {0};
    CacheKey shared = start_key(unit, "stubs", stubs);
    if (!stubs || !add_text(&shared, task, joined_value(listing->bundle, "--embedded-fatbin=")))
        return steps;
    CacheKey by_source = {arena};
    key_add(&by_source, key_digest(&shared), host->source_digest);
    VEC_PUSH(arena, &steps, (CachedStep){key_digest(&by_source), unit->object_name, "/"});
    if (host->is_translated && add_text(&shared, task, *translated))
        VEC_PUSH(arena, &steps, (CachedStep){key_digest(&shared), unit->object_name, "/"});
    return steps;
}

Strings nvcc_host_reuse(const NvccListing *listing, const NvccHost *host)
{
    const CompileTask *task = listing->task;
    Cache *cache = &task->unit->plan->builder->cache;
    Arena *arena = cache->arena;
    CachedSteps steps = steps_of(listing, host);
    const char *earlier = NULL;
    const char *why;
    for (size_t i = 0; !earlier && i < steps.count; i++)
        earlier = record_find_product(cache, &steps.items[i], &why).path;
    Strings command = {0};
    if (!earlier || task->unit->plan->builder->options.force)
        return command;
    STRINGS_ADD(arena, &command, "objcopy", "--update-section",
                string_format(arena, SECTION "=%s", joined_value(listing->bundle, "--create=")));
    if (host->line_table)
        STRINGS_ADD(arena, &command, "--update-section",
                    string_format(arena, LINE_TABLE_SECTION "=%s", host->line_table));
    STRINGS_ADD(arena, &command, earlier, task->object);
    return command;
}

bool nvcc_host_keep(const NvccListing *listing, const NvccHost *host, Error *error)
{
    const CompileUnit *unit = listing->task->unit;
    Cache *cache = &unit->plan->builder->cache;
    CachedSteps steps = steps_of(listing, host);
    VEC_EACH (step, steps) {
        if (!record_write(cache, step, &(StepInputs){0}, unit->object.digest, error))
            return false;
    }
    CacheKey key = start_key(unit, "host source", host->source_digest);
    if (steps.count > 0)
        cache_write_note(cache, &key, "");
    return true;
}
