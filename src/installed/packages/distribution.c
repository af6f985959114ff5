#include "installed/packages/distribution.h"

#include "base/url.h"
#include "binary/loader/tree_files.h"
#include "os/path.h"
#include "packaging/name.h"

bool names_library(Arena *arena, Str path)
{
    char last = (char)(path.len ? to_lower(path.ptr[path.len - 1]) : '\0');
    bool may_be_dll = path.len > 4 && path.ptr[path.len - 4] == '.' && (last == 'l' || last == 'd');
    return (may_be_dll || str_contains(path, ".so")) && is_library_name(str_copy(arena, path));
}

bool metadata_next(Str *metadata, const char *field, Str *value)
{
    for (Str line, name; str_split(metadata, '\n', &line);) {
        if (str_cut(line, ':', &name, value) && str_is_ignoring_case(name, field)) {
            *value = str_trim(*value);
            return true;
        }
    }
    return false;
}

/* Up to the empty line, after which the description comes. */
static Str header_lines(Str text)
{
    Str rest = text;
    for (Str line; str_split(&rest, '\n', &line);)
        if (line.len == 0 || str_is(line, "\r"))
            return str_slice(text, 0, (size_t)(line.ptr - text.ptr));
    return text;
}

bool distribution_set_metadata(Arena *arena, Distribution *distribution, const Source *source)
{
    distribution->metadata = header_lines(source->text);
    Str names = distribution->metadata;
    Str versions = names;
    Str name;
    Str version;
    if (!metadata_next(&names, "Name", &name) || !metadata_next(&versions, "Version", &version) ||
        !name_is_valid(name) || !version.len)
        return false;
    distribution->name = name_normalize(arena, name);
    distribution->version = str_copy(arena, version);
    uint32_t start = (uint32_t)(version.ptr - source->text.ptr);
    distribution->place = (Place){source, {start, start + (uint32_t)version.len}};
    return true;
}

bool record_next(Str *record, RecordLine *line)
{
    for (Str text; str_split(record, '\n', &text);) {
        str_take_suffix(&text, "\r");
        line->size = line->hash = STR("");
        str_take_last(&text, ',', &line->size);
        str_take_last(&text, ',', &line->hash);
        if (str_take_prefix(&text, "\""))
            str_take_suffix(&text, "\"");
        line->path = text;
        if (text.len)
            return true;
    }
    return false;
}

static const char *site_path(Arena *arena, const Distribution *distribution, Str relative)
{
    const char *path = path_join(arena, distribution->entry->folder, str_copy(arena, relative));
    return relative.ptr[0] == '.' ? path_normalize(arena, path) : path;
}

void distribution_set_record(Arena *arena, Distribution *distribution, Str record)
{
    distribution->record = record;
    Map seen = {0};
    Str top;
    Str rest;
    Str previous = {0};
    for (RecordLine line; record_next(&record, &line);) {
        if (names_library(arena, line.path))
            VEC_PUSH(arena, &distribution->libraries, site_path(arena, distribution, line.path));
        str_cut(line.path, '/', &top, &rest);
        if (str_equal(top, previous))
            continue;
        previous = top;
        bool importable = top.len && top.ptr[0] != '.' && !str_ends_with(top, "-info") &&
                          !str_is(top, "__pycache__");
        if (importable && map_add_new(arena, &seen, top))
            VEC_PUSH(arena, &distribution->top_level, site_path(arena, distribution, top));
    }
}

/* The folder in direct_url.json, if that also says `"editable": true`. */
static const char *editable_folder(Arena *arena, Str json)
{
    Str flag = str_skip(json, str_find(json, STR("\"editable\"")));
    Str url = str_skip(json, str_find(json, STR("\"file://")));
    Str before;
    Str after;
    if (!str_cut(flag, ':', &before, &after) || !str_starts_with(str_trim(after), "true") ||
        !str_take_prefix(&url, "\"file://") || !str_cut(url, '"', &before, &after))
        return NULL;
    /* On Windows it is file:///C:/project. */
    const char *path = url_decode(arena, before);
    return path[0] && path[1] != '/' && path_is_absolute(path + 1) ? path + 1 : path;
}

/* setuptools' import hook has `MAPPING: dict[str, str] = {'name': '/project/name'}`. */
static void add_mapped_packages(Arena *arena, Str hook, Strings *paths)
{
    Str mapping;
    Str piece;
    str_cut(str_skip(hook, str_find(hook, STR("\nMAPPING"))), '}', &mapping, &piece);
    while (str_split(&mapping, '\'', &piece))
        if (str_starts_with(piece, "/"))
            VEC_PUSH(arena, paths, str_copy(arena, piece));
}

static void read_editable(Arena *arena, FileTree *files, Distribution *distribution)
{
    const char *origin = path_join(arena, distribution->info_path, "direct_url.json");
    distribution->editable = editable_folder(arena, tree_text(arena, files, origin));
    for (size_t i = 0, count = distribution->top_level.count; distribution->editable && i < count;
         i++) {
        const char *path = distribution->top_level.items[i];
        if (str_ends_with(str_from(path), "_finder.py"))
            add_mapped_packages(arena, tree_text(arena, files, path), &distribution->top_level);
    }
}

/* Without a RECORD, as with eggs and Debian's packages. */
static void read_top_level(Arena *arena, FileTree *files, Distribution *distribution)
{
    Str names = tree_text(arena, files, path_join(arena, distribution->info_path, "top_level.txt"));
    for (Str name; str_split(&names, '\n', &name);)
        if (str_trim(name).len)
            VEC_PUSH(arena, &distribution->top_level,
                     site_path(arena, distribution, str_trim(name)));
}

Distribution *distribution_read(Arena *arena, FileTree *files, const PathEntry *entry,
                                const char *name)
{
    bool is_wheel = str_ends_with(str_from(name), ".dist-info");
    if (!is_wheel && !str_ends_with(str_from(name), ".egg-info"))
        return NULL;
    Distribution *distribution = ARENA_NEW(arena, Distribution);
    distribution->entry = entry;
    distribution->info_path = path_join(arena, entry->folder, name);

    const char *path = distribution->info_path;
    if (tree_kind(files, path) == FILE_FOLDER)
        path = path_join(arena, path, is_wheel ? "METADATA" : "PKG-INFO");
    Source *source = ARENA_NEW(arena, Source);
    *source = (Source){file_tree_host_path(files, path), tree_text(arena, files, path)};
    if (!distribution_set_metadata(arena, distribution, source))
        return NULL;

    const char *record = path_join(arena, distribution->info_path, "RECORD");
    distribution_set_record(arena, distribution, tree_text(arena, files, record));
    if (!distribution->top_level.count)
        read_top_level(arena, files, distribution);
    read_editable(arena, files, distribution);
    if (distribution->libraries.count) {
        Str wheel = tree_text(arena, files, path_join(arena, distribution->info_path, "WHEEL"));
        distribution->for_plain_linux = str_contains(text_setting(wheel, "Tag", ':'), "-linux_");
    }
    return distribution;
}

Distribution *distribution_glance(Arena *arena, FileTree *files, const PathEntry *entry,
                                  const char *name)
{
    Str stem = str_from(name);
    Str project;
    Str version;
    /* Old installers wrote "_" for the "+" of a version, and left hyphens in names. */
    if (!str_take_suffix(&stem, ".dist-info") || !str_cut(stem, '-', &project, &version) ||
        !name_is_valid(project) || str_contains(version, "_") || str_contains(version, "-"))
        return distribution_read(arena, files, entry, name);
    Distribution *distribution = ARENA_NEW(arena, Distribution);
    distribution->name = name_normalize(arena, project);
    distribution->version = str_copy(arena, version);
    distribution->entry = entry;
    distribution->info_path = path_join(arena, entry->folder, name);
    return distribution;
}

Str distribution_source(Arena *arena, FileTree *files, const Distribution *distribution,
                        const char *path)
{
    if (!distribution->archive)
        return tree_text(arena, files, path);
    const ZipMember *member = map_get(&distribution->packed_files, str_from(path));
    Str text;
    return member &&
                   zip_member_read(arena, distribution->archive, member, TEXT_FILE_LIMIT, &text,
                                   NULL) &&
                   text_decode(arena, &text, NULL)
               ? text
               : STR("");
}
