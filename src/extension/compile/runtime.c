#include "extension/compile/runtime.h"

#include "extension/syntax/declarations.h"
#include "formats/shell_words.h"
#include "os/file.h"
#include "os/glob.h"
#include "os/path.h"

#define MARK "torchready needs the runtime "

enum { DIGEST_LENGTH = 32, MOST_TOKENS_INLINED = 48 };

RuntimeHeaders runtime_headers(const CompileUnit *unit)
{
    Arena *arena = unit->plan->builder->arena;
    if (unit->compiler->family != FAMILY_GCC || words_find_prefixed(unit->flags, "-flto"))
        return (RuntimeHeaders){0};
    VEC_EACH (folder, unit->search.system_folders) {
        /* Its name must be able to stand in a #line. */
        if (file_kind(path_join(arena, *folder, "pybind11/pybind11.h")) == FILE_REGULAR)
            return strpbrk(*folder, "\"\\\n")
                       ? (RuntimeHeaders){0}
                       : (RuntimeHeaders){glob_files(arena, *folder, "pybind11/**/*.h"), *folder};
    }
    return (RuntimeHeaders){0};
}

/* gcc knows an interface by the name of its file, so this makes one of a header that is unchanged.
 * It then writes the inline functions only into the source that says `#pragma implementation`. */
static void add_interfaces(Text *text, RuntimeHeaders runtime)
{
    VEC_EACH (header, runtime.headers)
        text_printf(text, "#line 1 \"%s\"\n#pragma interface \"pybind11\"\n", *header);
    text_add(text, "#line 1 \"preamble.h\"\n");
}

const char *runtime_source_start(Arena *arena, RuntimeHeaders runtime)
{
    Text text = {arena};
    text_add(&text, "#pragma implementation \"pybind11\"\n");
    add_interfaces(&text, runtime);
    return text_string(&text);
}

const char *runtime_header_start(Arena *arena, RuntimeHeaders runtime, const char *digest)
{
    Text text = {arena};
    text_printf(&text,
                "__attribute__((used)) static const char torchready_mark[] = \"" MARK "%s\";\n",
                digest);
    add_interfaces(&text, runtime);
    return text_string(&text);
}

/* Whether an attribute for it can go at the start of its first line. */
static bool is_long_function(const Tokens *tokens, const Declaration *function)
{
    const Token *first = &tokens->all.items[function->start];
    return !function->is_template && declaration_has_plain_body(tokens, function) &&
           function->end - function->body > MOST_TOKENS_INLINED && first[-1].line != first->line &&
           tokens->all.items[function->end - 1].line > first->line && first->id != '[' &&
           first->id != WORD_EXTERN && !declaration_has(tokens, function, WORD_FRIEND) &&
           (function->is_member || declaration_has(tokens, function, WORD_INLINE)) &&
           (function->is_member || !declaration_has(tokens, function, WORD_STATIC));
}

static Str marked_copy(Arena *arena, const char *path, const Tokens *tokens, Declarations functions)
{
    Str name = str_from(string_format(arena, "\"%s\"", path));
    Declarations own = VEC_FILTER(arena, function, functions,
                                  str_equal(token_file(tokens, function->start)->name, name));
    Text copy = {arena};
    text_printf(&copy, "#line 1 %s\n", name.ptr);
    Str text = STR("#error \"This header could not be read\"");
    file_read_text(arena, path, TEXT_FILE_LIMIT, &text, NULL);
    size_t next = 0;
    uint32_t number = 1;
    for (Str line; str_split(&text, '\n', &line); number++) {
        if (next < own.count && tokens->all.items[own.items[next].start].line == number) {
            text_add(&copy, "__attribute__((optimize(0))) ");
            next++;
        }
        text_printf(&copy, "%.*s\n", STR_ARG(line));
    }
    return text_str(&copy);
}

TextFiles runtime_header_copies(Arena *arena, RuntimeHeaders runtime, Str preprocessed)
{
    TextFiles copies = {0};
    Tokens tokens;
    if (!tokens_read(arena, preprocessed, &tokens))
        return copies;
    Declarations all = declarations_read(arena, &tokens);
    Declarations functions = VEC_FILTER(arena, function, all, is_long_function(&tokens, function));
    VEC_EACH (header, runtime.headers)
        VEC_PUSH(arena, &copies,
                 (TextFile){path_below(runtime.include, *header),
                            marked_copy(arena, *header, &tokens, functions)});
    return copies;
}

bool runtime_find(CompileUnit *unit)
{
    Cache *cache = &unit->plan->builder->cache;
    unit->runtime = NULL;
    if (!unit->plan->torch || unit->language != LANGUAGE_CXX)
        return true;
    Arena *scratch = arena_child(cache->arena);
    Str object = {0};
    file_read(scratch, unit->object.path, SIZE_MAX / 2, &object, NULL);
    Str mark = str_skip(object, str_find(object, STR(MARK)));
    bool names_one = str_take_prefix(&mark, MARK);
    if (names_one)
        unit->runtime = cache_find_file(
            cache, str_copy(cache->arena, str_slice(mark, 0, DIGEST_LENGTH)), RUNTIME_NAME);
    arena_release(scratch);
    return !names_one || unit->runtime;
}
