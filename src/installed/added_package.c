#include "installed/added_package.h"

#include "binary/wheel_file.h"
#include "installed/parts.h"
#include "os/path.h"

/* From the site folder, as in RECORD. NULL for what no import or library search would find. */
static const char *installed_name(Arena *arena, const char *member)
{
    Str name = str_from(member);
    Str top;
    Str rest;
    if (str_ends_with(name, "/") || str_starts_with(name, "/") ||
        str_in_list(STR(".."), member, '/'))
        return NULL;
    if (!str_cut(name, '/', &top, &rest) || !str_ends_with(top, ".data"))
        return member;
    if (str_take_prefix(&rest, "purelib/") || str_take_prefix(&rest, "platlib/"))
        return rest.ptr;
    return str_take_prefix(&rest, "data/") ? string_format(arena, "../../../%s", rest.ptr) : NULL;
}

static const char *installed_path(Arena *arena, const PathEntry *site, const char *name)
{
    return path_normalize(arena, path_join(arena, site->folder, name));
}

/* Vendored packages have dist-infos too, but not at the top. */
static const ZipMember *find_info_file(const Zip *zip, const char *name)
{
    VEC_EACH (member, zip->members) {
        Str folder;
        Str file;
        if (str_cut(str_from(member->name), '/', &folder, &file) &&
            str_ends_with(folder, ".dist-info") && str_is(file, name))
            return member;
    }
    return NULL;
}

static bool read_metadata(Arena *arena, const WheelFile *wheel, Distribution *distribution,
                          Error *error)
{
    const ZipMember *member = find_info_file(wheel->zip, "METADATA");
    if (!member)
        return error_set(error, "%s: not a wheel: it has no .dist-info/METADATA", wheel->path);
    Source *source = ARENA_NEW(arena, Source);
    source->path = path_join(arena, wheel->path, member->name);
    if (!zip_member_read(arena, wheel->zip, member, TEXT_FILE_LIMIT, &source->text, error) ||
        !text_decode(arena, &source->text, error))
        return error_wrap(error, "%s", source->path);
    return distribution_set_metadata(arena, distribution, source) ||
           error_set(error, "%s: it states no name and version", source->path);
}

/* Each member's RecordLine by its name. They only serve to tell whether two files differ. */
static Map read_record(Arena *arena, Zip *zip)
{
    Map lines = {0};
    const ZipMember *member = find_info_file(zip, "RECORD");
    Str record;
    Error ignored;
    if (!member || !zip_member_read(arena, zip, member, TEXT_FILE_LIMIT, &record, &ignored))
        return lines;
    for (RecordLine *line; record_next(&record, line = ARENA_NEW(arena, RecordLine));)
        map_put(arena, &lines, line->path, line);
    return lines;
}

/* Writes the RECORD that an installer would. */
static void record_members(Arena *arena, Zip *zip, Distribution *distribution)
{
    Map stated = read_record(arena, zip);
    Text record = {.arena = arena};
    VEC_EACH (member, zip->members) {
        const char *name = installed_name(arena, member->name);
        if (!name)
            continue;
        const RecordLine *line = map_get(&stated, str_from(member->name));
        text_printf(&record, "%s,%.*s,%llu\n", name, STR_ARG(line ? line->hash : STR("")),
                    (unsigned long long)member->size);
        map_put(arena, &distribution->packed_files,
                str_from(installed_path(arena, distribution->entry, name)), member);
    }
    distribution_set_record(arena, distribution, text_str(&record));
}

bool environment_with_wheel(Arena *arena, const Environment *base, const char *path,
                            Environment *environment, Error *error)
{
    WheelFile wheel;
    Distribution *added = ARENA_NEW(arena, Distribution);
    if (!wheel_file_read(arena, path, &wheel, error) || !read_metadata(arena, &wheel, added, error))
        return false;
    /* Alone, a wheel is judged on its own system. */
    Environment own = *base;
    if (base->is_absent && str_contains(str_from(path_name(path)), "-win")) {
        own.python.is_windows = true;
        own.files = file_tree_ignoring_case(base->files);
    }
    base = &own;
    added->entry = environment_site(base);
    added->wheel = path_name(path);
    added->archive = wheel.zip;
    record_members(arena, wheel.zip, added);

    *environment = environment_with(arena, base, added);
    VEC_EACH (binary, wheel.binaries) {
        const char *name = installed_name(arena, (*binary)->path);
        if (name)
            file_tree_place(environment->files, installed_path(arena, added->entry, name), *binary);
    }
    return true;
}

/* A library that is installed already keeps its package, whose code may prepare its load. */
static bool adopt_installed(Environment *environment, const char *path)
{
    const char *real_path = file_tree_resolve(environment->files, path, NULL);
    VEC_EACH (each, environment->distributions) {
        if (!(*each)->entry || (*each)->hidden_by)
            continue;
        VEC_EACH (library, (*each)->libraries) {
            if (string_equal(path_name(*library), path_name(path)) &&
                string_equal(file_tree_resolve(environment->files, *library, NULL), real_path)) {
                environment->added = *each;
                environment->lone_library = *library;
                return true;
            }
        }
    }
    return false;
}

Environment environment_with_library(Arena *arena, const Environment *base, const char *name,
                                     const char *path)
{
    Environment environment = *base;
    if (adopt_installed(&environment, path))
        return environment;
    Distribution *added = ARENA_NEW(arena, Distribution);
    *added = (Distribution){
        .name = path_name(path),
        .place = place_of_file(arena, name),
        .entry = environment_site(base),
    };
    VEC_PUSH(arena, &added->libraries, path);
    environment = environment_with(arena, base, added);
    environment.lone_library = path;
    return environment;
}

bool library_needs_python(const Binary *library)
{
    const char *import = NULL;
    for (uint32_t cursor = 0; binary_next_import(library, &cursor, &import);) {
        if (str_starts_with(str_from(import), "Py"))
            return true;
    }
    return library_links_torch(library);
}
