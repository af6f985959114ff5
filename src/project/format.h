/* How a kind of project file is read and turned into a Stack. Each is part of a row of inputs/. */
#pragma once

#include "project/lock_drift.h"
#include "project/package_manager.h"
#include "project/project_stack.h"

struct LockReader;

struct ProjectFormat {
    const PackageManager *manager; /* NULL if `read` chooses the project's. */
    /* It fixes every package. A folder is checked by a lock in preference to anything else, and its
     * environment is compared with it. */
    bool is_lock;
    /* It tells what is installed, and installs nothing. */
    bool lists_installed;
    /* What it installs depends on the machine's GPUs and driver, so `stack` is not shared. */
    bool looks_at_gpus;
    /* As with uv: the manifest names the extras and groups and says which are default, the
     * project's own dependencies are in no group, and only a declared conflict lets a selection
     * change a package. */
    bool selects_by_manifest;
    /* `project` comes with its format, source, folder and any installer that was named, and a lock
     * that allows everything and holds nothing. A reader does one of two things. It fills in the
     * lock (see lock_builder.h) and the locals, and the walk does the rest; or it keeps what it
     * read in `contents`, lists its `environments`, `extras` and `groups`, and has a `stack`. If it
     * adds no local, the root is the pyproject.toml beside the file. It may set the lock's
     * `requires_python` and `pinned_python`. */
    bool (*read)(Arena *arena, Project *project, Error *error);

    /* The rest may be NULL. */
    /* For a lock in TOML, whose `read` is lock_reader_run(). */
    void (*read_tree)(struct LockReader *reader, const Value *tree);
    /* Fills in `stack`, which comes with its Python: the packages, `torch`, and their builds (see
     * stack_derive_sheets()); or an exclusion. The selection's names are known to exist. It is
     * kept for other machines of the same platform, glibc and Python. */
    bool (*stack)(Arena *arena, const Project *project, const Machine *machine,
                  const Selection *selection, Stack *stack, Error *error);
    /* The Python that the file itself fixes there; unknown to leave it to the usual choice. The
     * machine's own comes first, and `stack` can exclude that. */
    Python (*python)(Arena *arena, const Project *project, const Machine *machine,
                     const Selection *selection);
    /* Turns uv's flags into the extras and groups of the lock's root that they mean to the tool. */
    Selection (*respell)(Arena *arena, const Project *project, Selection selection);
    /* Where the tool installs the selection, from the project's folder; NULL if that is not there.
     * Without this it is the usual .venv. */
    const char *(*environment_folder)(Arena *arena, const Project *project,
                                      const Selection *selection);
    Drifts (*drifts)(Arena *arena, const Project *project);
};
