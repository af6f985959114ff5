/* What the readers of pylock.toml, poetry.lock and pdm.lock share.
 *
 * Unlike uv's, these locks name a dependency by a requirement, and have no entry for the project.
 * Their newer versions say of each entry where it is installed; the older ones leave that to be
 * worked out from pyproject.toml. */
#pragma once

#include "project/format.h"
#include "project/lock/lock_values.h"

/* A requirement, however it was written. */
typedef struct {
    const char *name;
    Strings extras;
    Constraint versions;
    const char *source; /* The URL of its file or its index, or NULL. */
    const LockMarker *marker;
    Place place;
} LockRequirement;

typedef VEC(LockRequirement) LockRequirements;

typedef struct LockReader {
    ValueReader toml;
    LockBuilder builder;
    Project *project;
    const Manifest *manifest; /* NULL without a pyproject.toml. */
    /* What the manifest says in the table of the lock's own tool, and nothing else. */
    Manifest tool;
    LockedPackage *root;
    LockRequirements *declared; /* What the manifest asks for. It is the project's `contents`. */
    Map choices;                /* For each name, the choice of all its entries. */
} LockReader;

/* Parses the file and the manifest beside it, and gives the tree to the format's `read_tree`. */
bool lock_reader_run(Arena *arena, Project *project, Error *error);

/* Fails unless `value` is a version whose first number is within these. */
Dotted read_lock_version(LockReader *reader, const Value *value, unsigned oldest, unsigned newest);

/* An entry with the table's name and version; NULL, and the reader has failed, without a name. */
LockedPackage *add_entry(LockReader *reader, const Value *table);

/* Room must have been made in `package->wheels`. `location` is a file's name, path or URL. */
void add_file(LockReader *reader, LockedPackage *package, const Value *file, Str location);

/* Tables with a `file` or a `url`. With `of_any_version`, those of other versions are left out. */
void add_files(LockReader *reader, LockedPackage *package, const Value *files, bool of_any_version);

/* Settles what can be installed of an entry that lists no file. */
void finish_files(LockReader *reader, LockedPackage *package);

/* Takes the folder of a file's URL for the entry's index, if it is named for a flavor. */
void guess_index(LockReader *reader, LockedPackage *package, Str url);

/* Call it after the last entry. */
void add_root(LockReader *reader);

/* The root's extra or group of that name, which is made if it is new. */
EdgeList *root_list(LockReader *reader, const char *name, bool is_group);

void add_listing(LockReader *reader, const LockedPackage *package, const LockMarker *marker,
                 const EdgeList *group);

/* For an entry that is not alone of its name, and so is only for these Pythons. */
void limit_to_pythons(LockReader *reader, const LockedPackage *package, const Value *value);

/* A marker that the reader has put together; NULL for NULL. */
const LockMarker *made_marker(LockReader *reader, const char *text, Place place);

/* lock_links.c. */
LockRequirement lock_requirement_of(LockReader *reader, const Requirement *requirement,
                                    Place place);

LockRequirement lock_requirement_declared(LockReader *reader, const Declared *declared);

/* Adds an edge, unless the lock has no entry of that name. */
void link_requirement(LockReader *reader, EdgeList *list, const LockRequirement *wanted);

/* The same for one of the project's own, which the lock is then expected to satisfy. */
void link_declared(LockReader *reader, EdgeList *list, const LockRequirement *wanted);

/* Without a manifest: takes those of `candidates` that none of them needs for the project's. */
typedef VEC(const LockedPackage *) LockEntries;
void link_likely_roots(LockReader *reader, EdgeList *list, LockEntries candidates);

/* The manifest's requirements that no entry satisfies. */
Drifts unsatisfied_needs(Arena *arena, const Project *project);
