#include "formats/shell_words.h"

#include "os/system.h"

/* Consumes one word, or returns false at an open quote. */
static bool take_word(Str *line, Text *word)
{
    char quote = 0;
    size_t at = 0;
    for (; at < line->len && (quote || !is_space(line->ptr[at])); at++) {
        char c = line->ptr[at];
        bool escapes = c == '\\' && at + 1 < line->len && quote != '\'' &&
                       (!quote || strchr("\"\\$`", line->ptr[at + 1]));
        if (escapes)
            text_add_char(word, line->ptr[++at]);
        else if (quote && c == quote)
            quote = 0;
        else if (!quote && (c == '\'' || c == '"'))
            quote = c;
        else
            text_add_char(word, c);
    }
    *line = str_skip(*line, at);
    return !quote;
}

bool words_split(Arena *arena, Str line, Strings *words)
{
    for (;;) {
        str_take_while(&line, is_space);
        if (line.len == 0)
            return true;
        Text word = {arena};
        if (!take_word(&line, &word))
            return false;
        VEC_PUSH(arena, words, text_string(&word));
    }
}

const char *word_quote(Arena *arena, const char *word)
{
    bool is_plain = *word != '\0';
    for (const char *c = word; *c; c++)
        is_plain = is_plain && (is_alphanumeric(*c) || strchr("_-+=/.,:@%", *c));
    if (is_plain)
        return word;
    Text quoted = {arena};
    text_add_char(&quoted, '\'');
    for (const char *c = word; *c; c++)
        text_add_str(&quoted, *c == '\'' ? STR("'\\''") : (Str){c, 1});
    text_add_char(&quoted, '\'');
    return text_string(&quoted);
}

const char *words_join(Arena *arena, Strings words)
{
    Strings quoted = {0};
    VEC_EACH (word, words)
        VEC_PUSH(arena, &quoted, word_quote(arena, *word));
    return strings_join(arena, quoted, " ");
}

const char *words_find_prefixed(Strings words, const char *prefixes)
{
    VEC_EACH (word, words) {
        Str rest = str_from(prefixes);
        for (Str prefix; str_split(&rest, ' ', &prefix);) {
            if (strncmp(*word, prefix.ptr, prefix.len) == 0)
                return *word;
        }
    }
    return NULL;
}

const char **words_value_of(Strings words, const char *option)
{
    for (size_t i = 0; i + 1 < words.count; i++) {
        if (string_equal(words.items[i], option))
            return &words.items[i + 1];
    }
    return NULL;
}

const char *shell_quoted(Arena *arena, const char *word)
{
    const char *quoted = word_quote(arena, word);
    bool is_plain = quoted == word && !strchr(word, ',');
    return is_plain || strpbrk(word, system_os() == OS_WINDOWS ? "\"" : "\"$`\\!")
               ? quoted
               : string_format(arena, "\"%s\"", word);
}

/* PowerShell takes a first word in quotes for a string, so only the parts that need them get any.
 */
static const char *windows_program(Arena *arena, const char *path)
{
    Text text = {arena};
    for (Str rest = str_from(path), part; str_split(&rest, '/', &part);) {
        const char *name = str_copy(arena, part);
        bool is_plain = !part.len || !strpbrk(name, " &()[]{}^=;!'+,`~$@#");
        text_printf(&text, is_plain ? "%s%s%s" : "%s\"%s\"%s", is_plain || text.len ? "" : ".\\",
                    name, rest.ptr ? "\\" : "");
    }
    return text_string(&text);
}

const char *shell_words(Arena *arena, Strings words)
{
    Strings quoted = {0};
    VEC_EACH (word, words) {
        bool is_windows_program =
            word == words.items && str_ends_with((Str){*word, strlen(*word)}, ".exe");
        VEC_PUSH(arena, &quoted,
                 is_windows_program ? windows_program(arena, *word) : shell_quoted(arena, *word));
    }
    return strings_join(arena, quoted, " ");
}
