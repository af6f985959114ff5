#include "bundle/unpack/patch.h"

#include "bundle/unpack/unpack.h"
#include "os/file_change.h"
#include "os/file_status.h"
#include "os/path.h"
#include "os/process.h"

/* What a patch's headers name. */
typedef struct {
    Strings new_names; /* After "+++". */
    Strings old_names; /* After "---", or "***" in a context diff. */
} PatchedFiles;

/* A name ends at a tab if there is one, since only then can it have spaces. */
static void add_name(Arena *arena, Strings *names, Str header)
{
    Str name;
    Str rest;
    header = str_trim(header);
    if (str_take_prefix(&header, "\""))
        str_cut(header, '"', &name, &rest);
    else if (!str_cut(header, '\t', &name, &rest))
        str_cut(header, ' ', &name, &rest);
    if (name.len > 0 && !str_is(name, "/dev/null"))
        VEC_PUSH(arena, names, str_copy(arena, name));
}

static PatchedFiles read_headers(Arena *arena, Str text)
{
    PatchedFiles files = {0};
    Str previous = STR("");
    for (Str line; str_split(&text, '\n', &line); previous = str_trim(line)) {
        Str old = previous;
        Str new = str_trim(line);
        bool is_unified = str_starts_with(old, "--- ") && str_starts_with(new, "+++ ");
        bool is_context = str_starts_with(old, "*** ") && !str_ends_with(old, "****") &&
                          str_starts_with(new, "--- ");
        if (is_unified || is_context) {
            add_name(arena, &files.old_names, str_skip(old, 4));
            add_name(arena, &files.new_names, str_skip(new, 4));
        }
    }
    return files;
}

/* As `patch -p` does; NULL if the name has too few parts. */
static const char *strip_levels(const char *name, int level)
{
    for (; name && level > 0; level--) {
        name = strchr(name, '/');
        name = name ? name + strspn(name, "/") : NULL;
    }
    return name;
}

/* The lowest level at which the first name that fits at all is a file of the source; or -1. */
static int find_level(Arena *arena, Strings names, const char *folder)
{
    VEC_EACH (name, names) {
        const char *rest = *name;
        for (int level = 0; rest; level++, rest = strip_levels(rest, 1)) {
            if (!path_leaves_folder(rest) &&
                file_kind(path_join(arena, folder, rest)) == FILE_REGULAR)
                return level;
        }
    }
    return -1;
}

/* EasyBuild goes by the new names alone, and gives up on a patch that only adds or deletes. */
static int guess_level(Arena *arena, PatchedFiles files, const char *folder)
{
    int level = find_level(arena, files.new_names, folder);
    if (level < 0)
        level = find_level(arena, files.old_names, folder);
    bool only_adds = files.old_names.count == 0 && files.new_names.count > 0;
    if (level < 0 && only_adds && str_starts_with(str_from(files.new_names.items[0]), "b/"))
        level = 1;
    return level;
}

/* Whether `path`, or as much of it as exists, is in `source` once links are followed. */
static bool stays_inside(Arena *arena, const char *source, const char *path)
{
    while (link_status(path).kind == FILE_MISSING && strlen(path) > 1)
        path = path_parent(arena, path);
    const char *resolved = path_resolve(arena, path);
    return resolved && path_below(source, resolved);
}

/* GNU patch has guards of its own, which also cover links that the patch itself makes. This one
 * comes before anything is changed, and says what is wrong. */
static bool check_names(Arena *arena, Strings names, int level, const char *source,
                        const char *folder, Error *error)
{
    VEC_EACH (name, names) {
        const char *rest = strip_levels(*name, level);
        if (rest &&
            (path_leaves_folder(rest) ||
             !stays_inside(arena, source, path_parent(arena, path_join(arena, folder, rest)))))
            return error_set(error, "`%s` would be written outside its directory", *name);
    }
    return true;
}

static const char *describe_rejection(Arena *arena, Str output)
{
    Str file = STR("");
    for (Str line; str_split(&output, '\n', &line);) {
        if (str_take_prefix(&line, "patching file "))
            file = line;
        else if (str_contains(line, "FAILED") || str_starts_with(line, "Reversed "))
            return string_format(arena, "%.*s: %.*s", STR_ARG(file), STR_ARG(line));
        else if (str_contains(line, "can't find file") || str_contains(line, "-- refusing") ||
                 str_contains(line, "-- skipping") || str_starts_with(line, "Ignoring "))
            return str_copy(arena, line);
    }
    return NULL;
}

static bool run_patch(Arena *arena, Strings options, const char *path, int level,
                      const char *folder, Text *log, Error *error)
{
    Strings command = {0};
    strings_add_words(arena, &command, "patch --batch --forward --get=0 --no-backup-if-mismatch");
    strings_add_all(arena, &command, options);
    STRINGS_ADD(arena, &command, string_format(arena, "--strip=%d", level),
                string_format(arena, "--directory=%s", folder),
                string_format(arena, "--input=%s", path));
    ProcessSpec spec = {command};
    strings_add_words(
        arena, &spec.environment,
        "PATCH_GET POSIXLY_CORRECT VERSION_CONTROL PATCH_VERSION_CONTROL LANGUAGE LC_MESSAGES=C");
    ProcessResult result;
    if (!process_run(arena, &spec, &result, error))
        return error_wrap(error, "a program is needed that cannot be run");
    text_add_str(log, result.output);
    text_add_str(log, result.errors);
    if (process_succeeded(&result))
        return true;
    const char *rejection = describe_rejection(arena, result.output);
    if (rejection)
        return error_set(error, "it does not apply: %s", rejection);
    if (result.errors.len > 0)
        return error_set(error, "%s", process_last_words(arena, &result));
    return error_set(error, "patch %s", process_describe_end(arena, &spec, &result));
}

static bool decompress(Arena *arena, const char **path, const char *source, Error *error)
{
    const char *folder;
    Strings names = {0};
    if (!folder_create_scratch(arena, source, &folder, error) ||
        !unpack_archive(arena, *path, folder, error) || !folder_list(arena, folder, &names, error))
        return false;
    if (names.count != 1)
        return error_set(error, "it is an archive, not one patch");
    *path = path_join(arena, folder, names.items[0]);
    return true;
}

static bool apply(Arena *arena, const RecipePatch *patch, const char *path, const char *source,
                  const char *place, Text *log, Error *error)
{
    Str text;
    if (file_kind(place) != FILE_FOLDER)
        return error_set(error, "the source has no directory `%s`", path_below(source, place));
    if ((unpack_is_archive(path) && !decompress(arena, &path, source, error)) ||
        !file_read(arena, path, TEXT_FILE_LIMIT, &text, error))
        return false;
    PatchedFiles files = read_headers(arena, text);
    int level = patch->level >= 0 ? patch->level : guess_level(arena, files, place);
    if (!check_names(arena, files.new_names, LARGER(level, 0), source, place, error))
        return false;
    if (level < 0)
        return error_set(error, "it names no file that the source has; if it is for this version, "
                                "give its level as ('NAME.patch', 1)");
    return run_patch(arena, patch->options, path, level, place, log, error);
}

/* As with cp, a place that is no folder is the copy's name. */
static bool copy(Arena *arena, const char *path, const char *place, bool is_folder, Error *error)
{
    if (is_folder || file_kind(place) == FILE_FOLDER)
        place = path_join(arena, place, path_name(path));
    return file_copy(arena, path, place, error);
}

/* EasyBuild lets the subfolder start with the last parts of the source's own path. */
static const char *weld(Arena *arena, const char *source, const char *inner)
{
    inner = path_normalize(arena, inner);
    for (size_t end = strlen(inner); end > 0; end--) {
        if ((inner[end] == '/' || !inner[end]) &&
            str_ends_with(str_from(source), string_format(arena, "/%.*s", (int)end, inner)))
            return string_format(arena, "%s%s", source, inner + end);
    }
    return path_normalize(arena, path_join(arena, source, inner));
}

bool patch_apply(Arena *arena, const RecipePatch *patch, const char *path, const char *source,
                 Text *log, Error *error)
{
    Arena *scratch = arena_child(arena);
    const char *subfolder = patch->subfolder ? patch->subfolder : ".";
    source = path_settle(scratch, source);
    path = path_absolute(scratch, path);
    const char *place = weld(scratch, source, subfolder);
    bool done;
    if (!path_below(source, place) || !stays_inside(scratch, source, place))
        done = error_set(error, "`%s` is outside its directory", subfolder);
    else if (patch->is_copy)
        done = copy(scratch, path, place, str_ends_with(str_from(subfolder), "/"), error);
    else
        done = apply(scratch, patch, path, source, place, log, error);
    arena_release(scratch);
    return done || error_wrap(error, "%s", patch->file.filename);
}
