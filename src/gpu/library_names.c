#include "gpu/library_names.h"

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

const LibraryName *library_name_find(const char *file_name)
{
    static const LibraryName other = {"", LIBRARY_OTHER, NULL};
    Str stem = library_stem(file_name);
    for (size_t i = 0; stem.len > 3 && i < library_name_count; i++) {
        const char *row = library_names[i].stem;
        if (row[3] > stem.ptr[3])
            break;
        if (row[3] < stem.ptr[3])
            continue;
        Str wanted = str_from(row);
        bool any_ending = str_take_suffix(&wanted, "*");
        if (str_equal(any_ending ? str_slice(stem, 0, wanted.len) : stem, wanted))
            return &library_names[i];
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
