#include "binary/pe/msvc_names.h"

enum { MOST_DEPTH = 32, MOST_PARTS = 64 };

typedef struct {
    Arena *arena;
    Str rest;
    int depth;
} NameReader;

static bool take_scopes(NameReader *reader, Strings *parts);

static bool take_one_of(NameReader *reader, const char *letters)
{
    bool is_there = reader->rest.len && strchr(letters, reader->rest.ptr[0]);
    reader->rest = str_skip(reader->rest, is_there);
    return is_there;
}

/* A digit, or hexadecimal in the letters A to P with a final @. */
static bool skip_number(NameReader *reader)
{
    take_one_of(reader, "?");
    return take_one_of(reader, "0123456789") ||
           str_cut(reader->rest, '@', &(Str){0}, &reader->rest);
}

// NOLINTNEXTLINE(misc-no-recursion): take_scopes() bounds the depth.
static bool skip_type(NameReader *reader)
{
    /* Pointers and references, each with the qualifiers of what it points to. */
    while (str_take_prefix(&reader->rest, "$$Q") || str_take_prefix(&reader->rest, "$$C") ||
           take_one_of(reader, "APQ")) {
        take_one_of(reader, "E");
        if (!take_one_of(reader, "ABCD"))
            return false;
    }
    if (str_take_prefix(&reader->rest, "$0"))
        return skip_number(reader);
    if (str_take_prefix(&reader->rest, "W4") || take_one_of(reader, "TUV"))
        return take_scopes(reader, &(Strings){0});
    if (take_one_of(reader, "_"))
        return take_one_of(reader, "JKNQSUW");
    return str_take_prefix(&reader->rest, "$$V") || str_take_prefix(&reader->rest, "$$Z") ||
           take_one_of(reader, "CDEFGHIJKMNOX0123456789");
}

/* Innermost first, up to an @. A digit stands for an earlier name. */
// NOLINTNEXTLINE(misc-no-recursion): the depth is bounded.
static bool take_scopes(NameReader *reader, Strings *parts)
{
    Strings earlier = {0};
    bool is_sound = ++reader->depth < MOST_DEPTH;
    while (is_sound && !take_one_of(reader, "@")) {
        size_t number = reader->rest.len ? (size_t)(reader->rest.ptr[0] - '0') : SIZE_MAX;
        if (take_one_of(reader, "0123456789")) {
            VEC_PUSH(reader->arena, parts,
                     earlier.items && number < earlier.count ? earlier.items[number] : "...");
            continue;
        }
        Str name;
        bool is_template = str_take_prefix(&reader->rest, "?$");
        is_sound = str_cut(reader->rest, '@', &name, &reader->rest) &&
                   str_is_all(name, is_word_character) && earlier.count < MOST_PARTS;
        while (is_sound && is_template && !take_one_of(reader, "@"))
            is_sound = skip_type(reader);
        VEC_PUSH(reader->arena, &earlier,
                 string_format(reader->arena, "%.*s%s", STR_ARG(name), is_template ? "<...>" : ""));
        VEC_PUSH(reader->arena, parts, earlier.items[earlier.count - 1]);
    }
    reader->depth--;
    return is_sound && parts->count;
}

const char *msvc_qualified_name(Arena *arena, const char *symbol)
{
    /* A constructor's and a destructor's name ends in that of the class. */
    static const char *const specials[][2] = {
        {"?0", ""},           {"?1", "~"},          {"?4", "operator="},
        {"?6", "operator<<"}, {"?8", "operator=="}, {"?9", "operator!="},
        {"?A", "operator[]"}, {"?R", "operator()"}, {"?_7", "vftable"},
    };
    NameReader reader = {arena, str_from(symbol)};
    Strings parts = {0};
    const char *special = NULL;
    if (!str_take_prefix(&reader.rest, "?"))
        return NULL;
    for (size_t i = 0; !special && i < COUNT_OF(specials); i++)
        special = str_take_prefix(&reader.rest, specials[i][0]) ? specials[i][1] : NULL;
    if (!take_scopes(&reader, &parts) || !parts.items)
        return NULL;
    Text name = {arena};
    for (size_t i = parts.count; i-- > 0;)
        text_printf(&name, "%s%s", parts.items[i], i || special ? "::" : "");
    if (special)
        text_printf(&name, "%s%s", special, strlen(special) < 2 ? parts.items[0] : "");
    return text_string(&name);
}
