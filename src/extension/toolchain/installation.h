/* The Python that an extension is for, and the torch that is installed for it. */
#pragma once

#include "base/platform.h"
#include "catalog/torch_conventions.h"
#include "extension/cache/cache.h"
#include "gpu/flavor.h"

typedef struct {
    const char *executable;
    const char *ext_suffix; /* NULL while only the executable is known. */
    Strings include_dirs;
    const char *site_folder;   /* Known only once it has been run. */
    const char *numpy_include; /* These two are NULL where the package is missing. */
    const char *torch_folder;
} PythonSetup;

/* Runs it to fill in what is missing. The executable may be given as its environment's folder. */
bool python_setup_ask(Arena *arena, PythonSetup *python, Error *error);

typedef struct {
    const char *folder;
    const char *version_text; /* "2.14.1+cu130" */
    Dotted version;
    Flavor flavor;
    const TorchConvention *convention;
    const char *identity; /* The same for every installed copy of one build. */
    bool is_sealed;       /* It came from a wheel, so `identity` stands for its headers too. */
    StringAbi abi;        /* These two are known only where the convention needs them. */
    Strings pybind11_defines;
    bool knows_pybind11;
} TorchInstall;

/* Reads the files in `torch->folder`, without importing it. */
bool torch_install_read(Arena *arena, TorchInstall *torch, Error *error);

/* Imports an older torch, once for each build of it, if flags that it needs are still unknown. */
bool torch_install_complete(Cache *cache, const PythonSetup *python, TorchInstall *torch,
                            Error *error);

/* The folders of its headers. */
Strings torch_include_dirs(Arena *arena, const TorchInstall *torch);

/* NULL ends them. */
extern const char *const pybind11_value_names[];

/* The define for one of the values that torch keeps as torch._C._PYBIND11_NAME. */
const char *pybind11_define(Arena *arena, const char *name, const char *value);
