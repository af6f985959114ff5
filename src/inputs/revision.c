#include "inputs/revision.h"

#include "inputs/input.h"
#include "os/env.h"
#include "os/file_change.h"
#include "os/path.h"
#include "os/process.h"

typedef struct {
    Arena *arena;
    const char *folder; /* In the work tree, where git is run. */
    const char *tree;
    const char *root;
    Map includable; /* The text files of the revision that are not yet wanted, by path. */
    Strings wanted;
    Error *error;
} Copier;

/* `words` are git's command and options; `operand` may be NULL. */
static bool run_git(Copier *copier, const char *words, const char *operand, Str input, Str *output)
{
    enum { PAUSE_MS = 50 };
    Arena *arena = copier->arena;
    ProcessSpec spec = {.input = input};
    strings_add_words(arena, &spec.arguments, "git -C");
    VEC_PUSH(arena, &spec.arguments, copier->folder);
    strings_add_words(arena, &spec.arguments, words);
    if (operand)
        VEC_PUSH(arena, &spec.arguments, operand);
    /* A hook is given GIT_DIR, which by itself would make git take the folder for the top. */
    strings_add_words(arena, &spec.environment,
                      env_get("GIT_WORK_TREE") ? "LC_ALL=C" : "LC_ALL=C GIT_DIR");

    Subprocess *git = NULL;
    ProcessResult result = {0};
    Text all = {.arena = arena};
    if (!subprocess_start(arena, &spec, &git, copier->error))
        return error_wrap(copier->error, "--base needs git");
    for (bool ended = false; !ended;) {
        subprocesses_wait((Subprocesses){&git, 1}, PAUSE_MS);
        ended = subprocess_poll(git, &result);
        text_add_str(&all, result.output);
        subprocess_drop_output(git);
        if (all.len > TEXT_FILE_LIMIT)
            return error_set(copier->error, "git gives more than the limit of 128 MiB");
    }
    *output = text_str(&all);
    if (result.end == PROCESS_EXITED && result.code == 0)
        return true;
    Str complaint = str_trim(result.errors);
    complaint = str_slice(complaint, 0, str_find_char(complaint, '\n'));
    str_take_prefix(&complaint, "fatal: ");
    return error_set(copier->error, "%s: git: %s", copier->folder,
                     complaint.len ? str_copy(arena, complaint)
                                   : process_describe_end(arena, &spec, &result));
}

static bool is_project_file(const char *name)
{
    for (const Input *const *row = all_inputs; *row; row++) {
        if ((*row)->manifests && str_in_list(str_from(name), (*row)->manifests, ' '))
            return true;
    }
    return (input_of_name(name) && input_of_name(name)->format) ||
           str_in_list(str_from(name), ".python-version uv.toml", ' ');
}

/* A crafted tree can hold names that lead out of the folder. */
static bool is_plain_path(Arena *arena, const char *path)
{
    return *path && *path != '/' && !strchr(path, '\n') &&
           !str_starts_with(str_from(path), "../") && !string_equal(path, "..") &&
           string_equal(path, path_normalize(arena, path));
}

/* Every manifest, since a workspace can lie anywhere; and the project files of the folder and of
 * those above it. */
static void choose_files(Copier *copier, Str listing, const char *folder, const char *file)
{
    Arena *arena = copier->arena;
    Str entry;
    while (str_split(&listing, '\0', &entry)) {
        if (entry.len == 0)
            continue;
        const char *path = entry.ptr; /* It ends in its NUL. */
        const char *name = path_name(path);
        Str parent = str_slice(entry, 0, (size_t)(name - path));
        bool is_requirements =
            str_ends_with(entry, ".txt") && str_take_suffix(&parent, "requirements/");
        bool is_wanted = string_equal(name, "pyproject.toml") || string_equal(path, file) ||
                         (str_starts_with(str_from(folder), str_copy(arena, parent)) &&
                          (is_requirements || is_project_file(name)));
        if (is_wanted && is_plain_path(arena, path))
            VEC_PUSH(arena, &copier->wanted, path);
        else if (str_in_list(str_skip(entry, str_find_last_char(entry, '.')), ".txt .in .pip",
                             ' ') &&
                 is_plain_path(arena, path))
            map_put(arena, &copier->includable, entry, path);
    }
}

/* Any word that is the path of a text file may be an inclusion, as in `-r ../base.txt`. */
static void want_included(Copier *copier, const char *path, Str text)
{
    Arena *arena = copier->arena;
    if (text.len > MIB || str_ends_with(str_from(path), ".lock"))
        return;
    while (text.len) {
        size_t length = 0;
        while (length < text.len && !is_space(text.ptr[length]) &&
               !strchr("\"'=,[]", text.ptr[length]))
            length++;
        Str word = str_slice(text, 0, length);
        text = str_skip(text, length + 1);
        if (!str_take_prefix(&word, "-r"))
            str_take_prefix(&word, "-c");
        str_take_prefix(&word, "file:");
        if (str_find_char(word, '.') == STR_NOT_FOUND)
            continue;
        Str named = str_from(path_normalize(
            arena, path_join(arena, path_parent(arena, path), str_copy(arena, word))));
        const char *included = map_get(&copier->includable, named);
        if (included) {
            map_put(arena, &copier->includable, named, NULL);
            VEC_PUSH(arena, &copier->wanted, included);
        }
    }
}

/* Each answer is a line that ends in a size, then that many bytes; or a line alone. */
static bool write_answer(Copier *copier, const char *path, Str *answers)
{
    Arena *arena = copier->arena;
    Str header;
    uint64_t size = 0;
    str_cut(*answers, '\n', &header, answers);
    if (!str_to_number(str_skip(header, str_find_last_char(header, ' ') + 1), &size))
        return true;
    Str contents = str_slice(*answers, 0, size);
    *answers = str_skip(*answers, contents.len + 1);
    if (!str_contains(header, " blob "))
        return true;
    const char *copy = path_join(arena, copier->root, path);
    Str text = contents;
    /* The check of the copy reports text that cannot be decoded. */
    if (text_decode(arena, &text, NULL))
        want_included(copier, path, text);
    return folder_create(arena, path_parent(arena, copy), copier->error) &&
           file_write_scratch(copy, contents, copier->error);
}

static bool copy_wanted(Copier *copier)
{
    enum { MOST_INPUT = 2048 };
    for (size_t next = 0; next < copier->wanted.count;) {
        Text requests = {.arena = copier->arena};
        size_t end = next;
        while (end < copier->wanted.count && requests.len < MOST_INPUT)
            text_printf(&requests, "%s:%s\n", copier->tree, copier->wanted.items[end++]);
        Str answers;
        if (!run_git(copier, "cat-file --batch --follow-symlinks", NULL, text_str(&requests),
                     &answers))
            return false;
        for (; next < end; next++) {
            if (!write_answer(copier, copier->wanted.items[next], &answers))
                return false;
        }
    }
    return true;
}

bool revision_copy(Arena *arena, const char *revision, const char *path, Revision *copy,
                   Error *error)
{
    bool is_folder = file_kind(path) == FILE_FOLDER;
    Copier copier = {arena, is_folder ? path : path_parent(arena, path), .error = error};
    Str prefix;
    Str tree;
    Str listing;
    if (!run_git(&copier, "rev-parse --show-prefix", NULL, (Str){0}, &prefix))
        return false;
    if (*revision == '-' || !run_git(&copier, "rev-parse --verify --quiet",
                                     string_format(arena, "%s^{tree}", revision), (Str){0}, &tree))
        return error_set(error,
                         "--base: git knows no revision `%s`; in a shallow clone, fetch it first",
                         revision);
    str_take_suffix(&prefix, "\n");
    copier.tree = str_copy(arena, str_trim(tree));
    const char *folder = str_copy(arena, prefix);
    const char *inner = string_format(arena, "%s%s", folder, is_folder ? "." : path_name(path));
    if (!run_git(&copier, "ls-tree -r -z --name-only --full-tree", copier.tree, (Str){0},
                 &listing) ||
        !folder_create_scratch(arena, path_absolute(arena, env_user_folder(arena, USER_TEMPORARY)),
                               &copier.root, error))
        return false;
    copier.root = path_normalize(arena, copier.root);
    choose_files(&copier, listing, folder, inner);
    *copy = (Revision){copier.root, path_normalize(arena, path_join(arena, copier.root, inner))};
    return copy_wanted(&copier);
}
