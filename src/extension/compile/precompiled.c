#include "extension/compile/precompiled.h"

#include "extension/compile/keys.h"
#include "extension/compile/preamble.h"
#include "extension/compile/runtime.h"
#include "extension/plan/flags.h"
#include "formats/shell_words.h"
#include "os/env.h"
#include "os/file_change.h"
#include "os/path.h"

/* Without the extension's name and its folders, neither of which torch's headers look at. */
static Strings shared_flags(const CompileUnit *unit)
{
    Arena *arena = unit->plan->builder->arena;
    Strings flags = {0};
    for (size_t i = 0; i < unit->flags.count; i++) {
        const char *flag = unit->flags.items[i];
        const char *path;
        bool takes_path = flag_takes_path(flag, &path);
        bool takes_next = takes_path && !*path && i + 1 < unit->flags.count;
        if (takes_path &&
            strings_contain(unit->search.own_folders, takes_next ? unit->flags.items[i + 1] : path))
            i += takes_next;
        else if (!str_starts_with(str_from(flag), "-DTORCH_EXTENSION_NAME="))
            VEC_PUSH(arena, &flags, flag);
    }
    return flags;
}

static void look_up(Cache *cache, Precompiled *header)
{
    const char *why;
    Str text;
    Product list = record_find_product(cache, &header->list_step, &why);
    if (!list.path || !file_read(cache->arena, list.path, TEXT_FILE_LIMIT, &text, NULL))
        return;
    header->is_unfit = text.len == 0;
    if (header->is_unfit)
        return;
    Str holds;
    Str copies;
    str_cut(text, '\n', &holds, &text);
    str_cut(text, '\n', &copies, &text);
    header->holds = str_copy(cache->arena, holds);
    if (copies.len > 0)
        header->copies = cache_entry(cache, "files", path_name(str_copy(cache->arena, copies)));
    strings_add_split(cache->arena, &header->inputs, text, '\n');
    header->path = record_find_product(cache, &header->step, &why).path;
}

Precompiled *precompiled_find(const CompileUnit *unit, Map *known)
{
    const char *preamble = preamble_of(unit);
    if (!preamble)
        return NULL;
    Cache *cache = &unit->plan->builder->cache;
    Arena *arena = cache->arena;
    Strings flags = shared_flags(unit);
    CacheKey key = {arena};
    key_add_compilation(&key, unit, flags);
    /* Compilers know a header that was read already by its path. */
    key_add(&key, "folder", unit->plan->torch->folder);
    key_add(&key, "cache", cache->folder);
    key_add(&key, "includes", preamble);
    const char *digest = key_digest(&key);
    Precompiled *header = map_get(known, str_from(digest));
    if (header)
        return header;

    header = ARENA_NEW(arena, Precompiled);
    *header = (Precompiled){preamble, flags, .step = {digest, "preamble.pch", "/"}};
    key_add(&key, "product", "list");
    header->list_step = (CachedStep){key_digest(&key), "headers.txt", "/"};
    TextFile file = {PREAMBLE_NAME, str_from(preamble)};
    if (!cache_store_texts(cache, (TextFiles){&file, 1}, &header->header_folder, NULL))
        return NULL;
    look_up(cache, header);
    map_put(arena, known, str_from(digest), header);
    return header;
}

/* It was made without the extension's folders, so none of them may hold one of its headers. */
static bool is_hidden(const Precompiled *header, const CompileUnit *unit)
{
    if (unit->search.own_folders.count == 0)
        return false;
    Arena *scratch = arena_child(unit->plan->builder->arena);
    StepInputs inputs = inputs_survey(scratch, &unit->search, header->inputs);
    bool is_found = false;
    VEC_EACH (path, inputs.bystanders) {
        VEC_EACH (folder, unit->search.own_folders)
            is_found = is_found || (*path)[0] != '/' || path_below(*folder, *path);
    }
    arena_release(scratch);
    return is_found;
}

static void use(CompileTask *task, const Precompiled *header)
{
    Arena *arena = task->unit->plan->builder->arena;
    const char *option = "-include-pch";
    const char *path = header->path;
    if (task->unit->compiler->family == FAMILY_GCC) {
        /* gcc looks beside the header, and reads that instead if it cannot use what it finds. */
        option = "-include";
        path = path_join(arena, task->folder, PREAMBLE_NAME);
        if (!link_create(path_join(arena, header->header_folder, PREAMBLE_NAME), path, NULL) ||
            !link_create(header->path, string_format(arena, "%s.gch", path), NULL))
            return;
    }
    Strings command = {0};
    strings_add_all(arena, &command, task->unit->program);
    if (header->copies)
        STRINGS_ADD(arena, &command, "-isystem", header->copies, RUNTIME_FLAG);
    strings_add_all(arena, &command,
                    (Strings){task->command.items + task->unit->program.count,
                              task->command.count - task->unit->program.count});
    STRINGS_ADD(arena, &command, option, path);
    task->command = command;
    unit_explain(task->unit,
                 string_format(arena, "used torch's precompiled headers, %s", header->holds));
    task->precompiled_inputs = header->inputs;
    task->precompiled_folder = header->header_folder;
    task->precompiled_file = header->path;
    task->took_shortcut = true;
}

static void explain_none(const CompileUnit *unit, const char *cause)
{
    unit_explain(
        unit, string_format(unit->plan->builder->arena, "no precompiled headers, since %s", cause));
}

static void want_one(CompileUnit *unit)
{
    unit->wants_precompiled = !env_is_on("CI") || unit->plan->extension.precompile;
    explain_none(unit, unit->wants_precompiled ? "they are still to be made, in the background"
                                               : "none are made in CI");
}

void precompiled_offer(CompileTask *task, Map *known)
{
    CompileUnit *unit = task->unit;
    if (!unit->plan->torch || unit->language != LANGUAGE_CXX ||
        unit->compiler->family == FAMILY_OTHER || unit->plan->builder->options.force)
        return;
    if (!unit->plan->may_be_edited) {
        explain_none(unit, "this is for a wheel");
        return;
    }
    const char *flag =
        words_find_prefixed(unit->flags, "-include --include -imacros -x -M @ -fmodules -Wp,");
    const Precompiled *header = flag ? NULL : precompiled_find(unit, known);
    if (flag)
        explain_none(unit, string_format(unit->plan->builder->arena, "it has the flag %s", flag));
    else if (!header)
        explain_none(unit, "it does not begin with an include of torch's");
    else if (header->is_unfit)
        explain_none(unit, "its first includes cannot be compiled by themselves");
    else if (!header->path)
        want_one(unit);
    else if (is_hidden(header, unit))
        explain_none(unit, "one of its own directories hides one of them");
    else
        use(task, header);
}
