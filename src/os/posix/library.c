#include "os/library.h"

#include <dlfcn.h>

bool library_load(const char *name, SharedLibrary **library, Error *error)
{
    *library = dlopen(name, RTLD_LAZY | RTLD_LOCAL);
    return *library || error_set(error, "%s", dlerror());
}

LibraryFunction library_function(SharedLibrary *library, const char *name)
{
    /* POSIX promises this conversion, but C has no cast for it. */
    union {
        void *object;
        LibraryFunction function;
    } address = {dlsym(library, name)};
    return address.function;
}
