#include "bundle/fetch/checkout.h"

#include "os/path.h"
#include "os/process.h"

/* Recipes hold the checksums of archives that Python's tarfile wrote, so it writes ours too: in
 * order, with no owners or times, and with the owner's permissions for all. */
#define ARCHIVER \
    "import os, pathlib, sys, tarfile\n" \
    "archive, top, whole = sys.argv[1:]\n" \
    "os.chdir(os.path.dirname(archive))\n" \
    "def plain(item):\n" \
    "    own = item.mode & 0o500\n" \
    "    item.mode = item.mode & ~0o77 | own >> 3 | own >> 6\n" \
    "    item.mtime, item.uid, item.gid, item.uname, item.gname = 0, 0, 0, '', ''\n" \
    "    return item\n" \
    "kind = {'gz': 'gz', 'z2': 'bz2', 'xz': 'xz'}.get(archive[-2:], '')\n" \
    "with tarfile.open(archive, 'w:' + kind, format=tarfile.GNU_FORMAT, encoding='utf-8') as tar:\n" \
    "    for name in sorted([top, *map(str, pathlib.Path(top).rglob('*'))]):\n" \
    "        if whole or '.git' not in name.split('/'):\n" \
    "            tar.add(name, recursive=False, filter=plain)\n"

static bool run(Arena *arena, Strings command, Error *error)
{
    ProcessSpec spec = {command};
    VEC_PUSH(arena, &spec.environment, "GIT_TERMINAL_PROMPT=0");
    ProcessResult result;
    return process_run(arena, &spec, &result, error) &&
           (process_succeeded(&result) || error_set(error, "%s %s: %s", path_name(command.items[0]),
                                                    process_describe_end(arena, &spec, &result),
                                                    process_last_words(arena, &result)));
}

bool checkout_archive(Arena *arena, const RecipeCheckout *checkout, const char *python,
                      const char *path, Error *error)
{
    const char *folder = path_join(arena, path_parent(arena, path), checkout->folder);
    Strings clone = {0};
    Strings choose = {0};
    Strings update = {0};
    Strings archive = {0};
    STRINGS_ADD(arena, &clone, "git", "clone", "--quiet", "--no-checkout", "--", checkout->url,
                folder);
    STRINGS_ADD(arena, &choose, "git", "-C", folder, "checkout", "--quiet", checkout->ref, "--");
    STRINGS_ADD(arena, &update, "git", "-C", folder, "submodule", "update", "--init",
                checkout->is_recursive ? "--recursive" : "--quiet", "--");
    VEC_EACH (submodule, checkout->submodules)
        VEC_PUSH(arena, &update, string_format(arena, ":%s", *submodule));
    STRINGS_ADD(arena, &archive, python ? python : "python3", "-I", "-c", ARCHIVER, path,
                checkout->folder, checkout->keeps_git_folder ? "whole" : "");
    bool has_submodules = checkout->is_recursive || checkout->submodules.count > 0;
    return run(arena, clone, error) && run(arena, choose, error) &&
           (!has_submodules || run(arena, update, error)) && run(arena, archive, error);
}
