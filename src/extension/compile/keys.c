#include "extension/compile/keys.h"

#include "extension/plan/flags.h"
#include "extension/plan/options.h"
#include "formats/shell_words.h"
#include "os/env.h"
#include "os/file_status.h"
#include "os/path.h"

const char *unit_title(const CompileUnit *unit)
{
    return string_format(unit->plan->builder->arena, "compiling %s", unit->source);
}

CachedStep unit_step(const CompileUnit *unit)
{
    return (CachedStep){key_digest(&unit->key), unit->object_name, unit->plan->root};
}

bool unit_records_its_folder(const CompileUnit *unit)
{
    /* pip's temporary folder will be gone, so one name of it is as good as another. */
    if (unit->plan->is_foreign)
        return false;
    Strings options = options_expand(unit->plan->builder->arena, unit->plan->root, unit->flags);
    VEC_EACH (option, options) {
        Str text = str_from(*option);
        if ((str_starts_with(text, "-g") && !str_is(text, "-g0") &&
             !str_starts_with(text, "-gencode")) ||
            str_in_list(text, "-G --device-debug --debug -lineinfo --generate-line-info", ' '))
            return true;
    }
    return false;
}

bool unit_uses_side_files(const CompileUnit *unit)
{
    Strings options = options_expand(unit->plan->builder->arena, unit->plan->root, unit->flags);
    return words_find_prefixed(options, "--coverage -coverage -ftest-coverage -fprofile-arcs "
                                        "-fprofile-generate -fprofile-use -fauto-profile "
                                        "-fbranch-probabilities -gsplit-dwarf") != NULL;
}

/* Two environments with one build of torch can share results. */
static const char *without_torch_folder(const ExtensionPlan *plan, const char *word)
{
    if (!plan->torch || !plan->torch->is_sealed || plan->extension.kind == KIND_EXECUTABLE)
        return word;
    const char *at = strstr(word, plan->torch->folder);
    const char *below = at ? path_below(plan->torch->folder, at) : NULL;
    return below ? string_format(plan->builder->arena, "%.*s<torch>/%s", (int)(at - word), word,
                                 below)
                 : word;
}

const char *cpu_features(Arena *arena)
{
    Str text;
    if (!file_read(arena, "/proc/cpuinfo", TEXT_FILE_LIMIT, &text, NULL))
        return NULL;
    CacheKey features = {arena};
    for (Str line; str_split(&text, '\n', &line) && line.len > 0;) {
        if (str_starts_with(line, "flags") || str_starts_with(line, "Features") ||
            str_starts_with(line, "model") || str_starts_with(line, "CPU part"))
            text_add_str(&features, line);
    }
    return key_digest(&features);
}

/* A flag can name a file, as "--version-script=exports" and "extra.o" do. */
static void add_named_files(CacheKey *key, const ExtensionPlan *plan, const char *folder,
                            const char *flag)
{
    Arena *arena = key->arena;
    if (str_in_list(str_slice(str_from(flag), 0, 2), "-D -I -L -l", ' '))
        return;
    for (const char *piece = flag; piece; piece = strpbrk(piece, "=,@")) {
        piece += strspn(piece, "=,@");
        const char *names[] = {piece, str_copy(arena, (Str){piece, strcspn(piece, ",")})};
        for (size_t i = 0; *piece != '-' && i < COUNT_OF(names); i++) {
            const char *path = path_join(arena, folder, names[i]);
            if (file_kind(path) == FILE_REGULAR)
                key_add(key, path_name(path), input_digest(&plan->builder->cache, path));
        }
    }
}

static void add_flags(CacheKey *key, const ExtensionPlan *plan, const char *folder, Strings flags)
{
    VEC_EACH (flag, flags)
        key_add(key, "the flags", without_torch_folder(plan, *flag));
    Strings options = options_expand(key->arena, folder, flags);
    const char *previous = NULL;
    VEC_EACH (option, options) {
        if (!string_equal(previous, "-ccbin"))
            add_named_files(key, plan, folder, *option);
        if (str_contains(str_from(*option), "=native"))
            key_add(key, "the CPU", cpu_features(key->arena));
        previous = *option;
    }
}

/* Any word of a command such as "env ./cc" may be a script that runs the tool. `known` is the
 * program whose identity is in the key already. */
static void add_command(CacheKey *key, const char *label, const ExtensionPlan *plan,
                        Strings command, const char *known)
{
    Arena *arena = key->arena;
    key_add(key, label, words_join(arena, command));
    Strings words = options_expand(arena, plan->root, command);
    VEC_EACH (word, words) {
        if (string_equal(*word, known))
            continue;
        add_named_files(key, plan, plan->root, *word);
        const char *program = program_find(arena, *word);
        if (program && !string_equal(program, known))
            key_add(key, label, input_digest(&plan->builder->cache, program));
    }
}

static void add_surroundings(CacheKey *key, const ExtensionPlan *plan, const Compiler *compiler)
{
    key_add(key, "the compiler", compiler->identity);
    add_command(key, "the compiler", plan, compiler->command, compiler->program);
    key_add(key, "Python", plan->python->ext_suffix);
    key_add(key, "torch", plan->torch ? plan->torch->identity : NULL);
    key_add_tool_variables(key);
}

void key_add_compilation(CacheKey *key, const CompileUnit *unit, Strings flags)
{
    const ExtensionPlan *plan = unit->plan;
    add_surroundings(key, plan, unit->compiler);
    if (unit->language == LANGUAGE_GPU) {
        key_add(key, "the GPU compiler", plan->gpu->identity);
        add_command(key, "the GPU compiler", plan, unit->program, plan->gpu->compiler);
    }
    add_flags(key, plan, plan->root, flags);
}

bool unit_make_key(CompileUnit *unit, Error *error)
{
    const ExtensionPlan *plan = unit->plan;
    Arena *arena = plan->builder->arena;
    const char *path = path_join(arena, plan->root, unit->source);
    unit->source_digest = input_digest(&plan->builder->cache, path);
    if (!unit->source_digest)
        return error_set(error, "%s cannot be read", path);
    unit->key = (CacheKey){arena};
    key_add_compilation(&unit->key, unit, unit->flags);
    key_add(&unit->key, "the directory", unit_records_its_folder(unit) ? plan->root : NULL);
    key_add(&unit->key, NO_SHORTCUTS_VARIABLE, plan->builder->takes_shortcuts ? NULL : "1");
    key_add(&unit->key, "the output", plan->is_foreign ? plan->extension.name : NULL);
    /* It is last, so that what comes before it can be compared. */
    key_add(&unit->key, unit->source, unit->source_digest);
    return true;
}

/* An archive becomes part of the product. Of a shared library only the full name does. */
static void add_library(CacheKey *key, const ExtensionPlan *plan, Strings folders, const char *name,
                        bool prefers_archives)
{
    Arena *arena = key->arena;
    const char *archive = name[0] == ':' ? name + 1 : string_format(arena, "lib%s.a", name);
    const char *shared = name[0] == ':' ? name + 1 : string_format(arena, "lib%s.so", name);
    VEC_EACH (folder, folders) {
        const char *shared_path = path_join(arena, *folder, shared);
        const char *archive_path = path_join(arena, *folder, archive);
        bool has_shared =
            !str_ends_with(str_from(shared), ".a") && file_kind(shared_path) == FILE_REGULAR;
        const char *real = has_shared ? path_resolve(arena, shared_path) : NULL;
        key_add(key, shared, real ? path_name(real) : NULL);
        bool has_archive = (!real || prefers_archives) && file_kind(archive_path) == FILE_REGULAR;
        key_add(key, archive,
                has_archive ? input_digest(&plan->builder->cache, archive_path) : NULL);
        if (real || has_archive)
            return;
    }
}

/* The linker's list of what it read does not show that a new library would now be found first. */
static void add_libraries(CacheKey *key, const ExtensionPlan *plan)
{
    Arena *arena = key->arena;
    const char *start = plan_link_folder(plan);
    Strings words = {0};
    strings_add_all(arena, &words, plan->linker->command);
    strings_add_all(arena, &words, plan->link_flags);
    strings_add_all(arena, &words, plan->extension.dlink_flags);
    Strings options = options_expand(arena, start, words);

    Strings folders = flags_values(arena, options, "-L --library-path= --library-path");
    strings_add_all(arena, &folders, plan->linker->library_dirs);
    const char *variable = env_get_nonempty("LIBRARY_PATH");
    if (variable)
        strings_add_split(arena, &folders, str_from(variable), ':');
    VEC_EACH (folder, folders)
        *folder = path_join(arena, start, *folder);
    bool prefers_archives = words_find_prefixed(options, "-Bstatic -static") != NULL;
    Strings libraries = flags_values(arena, options, "-l --library=");
    VEC_EACH (name, libraries)
        add_library(key, plan, folders, *name, prefers_archives);
}

CacheKey link_key(const ExtensionPlan *plan)
{
    Arena *arena = plan->builder->arena;
    const char *start = plan_link_folder(plan);
    CacheKey key = {arena};
    add_surroundings(&key, plan, plan->linker);
    key_add(&key, "the name", plan->file_name);
    VEC_EACH (unit, plan->units)
        key_add(&key, "an object", unit->object.digest);
    add_flags(&key, plan, start, plan->link_flags);
    add_flags(&key, plan, start, plan->extension.dlink_flags);
    add_libraries(&key, plan);
    return key;
}
