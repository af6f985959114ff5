#include "gpu/library_names.h"

#include "base/text.h"

/* auditwheel adds eight hexadecimal digits to the name of each library that it copies in. */
enum { HASH_DIGITS = 8 };

Str library_stem(const char *file_name)
{
    Str stem;
    Str rest;
    str_cut(str_from(file_name), '.', &stem, &rest);
    size_t hyphen = str_find_last_char(stem, '-');
    if (hyphen == STR_NOT_FOUND || stem.len - hyphen - 1 != HASH_DIGITS)
        return stem;
    for (size_t i = hyphen + 1; i < stem.len; i++)
        if (hex_digit(stem.ptr[i]) < 0)
            return stem;
    return str_slice(stem, 0, hyphen);
}

Dotted library_file_version(const char *file_name)
{
    Str name = str_from(file_name);
    Str rest = str_skip(str_skip(name, str_find(name, STR(".so."))), strlen(".so."));
    Dotted version = dotted_take(&rest, DOTTED_MAX_PARTS);
    return version.count > 1 ? version : (Dotted){0};
}

bool is_dll_name(const char *path)
{
    Str name = str_from(path);
    Str suffix = str_skip(name, name.len - strlen(".dll"));
    return str_is_ignoring_case(suffix, ".dll") || str_is_ignoring_case(suffix, ".pyd");
}

Str library_key(Arena *arena, const char *file_name)
{
    return str_from(is_dll_name(file_name) ? str_lower(arena, str_from(file_name)) : file_name);
}

uint64_t library_major(const char *file_name)
{
    enum { FIRST_WITH_MINOR = 100 }; /* As in cudart64_110.dll. */
    const char *before = is_dll_name(file_name) ? "64_" : ".so.";
    Str rest = str_skip(str_from(file_name), str_find(str_from(file_name), str_from(before)));
    uint64_t major = 0;
    if (!str_take_prefix(&rest, before) || !str_take_number(&rest, &major))
        return 0;
    return major >= FIRST_WITH_MINOR && is_dll_name(file_name) ? major / 10 : major;
}

const char *library_file_name(Arena *arena, Str stem, unsigned major, Os os)
{
    if (os != OS_WINDOWS)
        return string_format(arena, "%.*s.so%s%.0u", STR_ARG(stem), major ? "." : "", major);
    str_take_prefix(&stem, "lib");
    return string_format(arena, "%.*s%s%.0u.dll", STR_ARG(stem), major ? "64_" : "", major);
}

/* `name` is without the first `skipped` letters of the row's. */
static bool row_fits(const LibraryName *row, size_t skipped, Str name, bool ignores_case)
{
    const char *wanted = row->stem + skipped;
    size_t at = 0;
    while (at < name.len &&
           (name.ptr[at] == wanted[at] ||
            (ignores_case && wanted[at] && to_lower(name.ptr[at]) == to_lower(wanted[at]))))
        at++;
    return wanted[at] == '*' || (at == name.len && !wanted[at]);
}

static const LibraryName *find_dll(Str name)
{
    name.len -= strlen(".dll");
    for (const LibraryName *row = dll_names; row < dll_names + dll_name_count; row++) {
        if (row_fits(row, 0, name, true))
            return row;
    }
    name = str_slice(name, 0, SMALLER(str_find(name, STR("64_")), str_find(name, STR("_1"))));
    for (const LibraryName *row = library_names; row < library_names + library_name_count; row++) {
        if (row->kind >= LIBRARY_TORCH && row->kind <= LIBRARY_VENDOR &&
            row_fits(row, strlen("lib"), name, true))
            return row;
    }
    return NULL;
}

const LibraryName *library_name_find(const char *file_name)
{
    static const LibraryName other = {"", LIBRARY_OTHER, NULL};
    if (is_dll_name(file_name)) {
        const LibraryName *row = to_lower(file_name[strlen(file_name) - 1]) == 'l'
                                     ? find_dll(str_from(file_name))
                                     : NULL;
        return row ? row : &other;
    }
    Str stem = library_stem(file_name);
    const LibraryName *end = library_names + library_name_count;
    for (const LibraryName *row = library_names;
         stem.len > 3 && row < end && row->stem[3] <= stem.ptr[3]; row++) {
        if (row->stem[3] == stem.ptr[3] && row_fits(row, 0, stem, false))
            return row;
    }
    return &other;
}

bool library_comes_in(const LibraryName *library, const char *package)
{
    Str rest = str_from(package);
    uint64_t major;
    if (!library->wheel || !str_take_prefix(&rest, library->wheel))
        return false;
    return rest.len == 0 || (str_take_prefix(&rest, "-cu") && str_to_number(rest, &major));
}
