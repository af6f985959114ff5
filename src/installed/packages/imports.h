/* What `import package` goes on to import, as far as the text of its Python files tells. */
#pragma once

#include "installed/packages/distribution.h"
#include "sheet/device_library.h"

struct Imports {
    Map reach;           /* By a module's path, without any suffix. */
    Map foreign_modules; /* The same paths, for what it is sure to import of other packages. */
    Map libraries;       /* The file names of those that it is sure to load itself. */
    /* Some file on the way calls the loader itself, so it may find libraries that the loader's own
     * search would not. */
    bool loads_libraries;
    bool shares_symbols; /* With RTLD_GLOBAL. */
    bool imports_torch;
    struct ImportWalk *walk;
};

/* Reads megabytes of source for a large package, so it is for when something is wrong. It follows
 * only what is sure to be imported, so only what it says of that is complete. */
NEVER_NULL const Imports *imports_read(Arena *arena, FileTree *files, const Distribution *package);

/* Follows the rest. */
void imports_complete(const Imports *imports);

/* `path` is that of one of the package's extension modules. */
Reach imports_reach(const Imports *imports, const char *path);

/* `path` is that of another package's extension module. */
bool imports_need_foreign(const Imports *imports, const char *path);
