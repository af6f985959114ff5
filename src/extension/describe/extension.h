/* What to build, whichever way it was asked for, and what came of it. protocol.h explains the
 * fields. Paths are absolute, but for those inside flags. */
#pragma once

#include "extension/cache/cache.h"

/* The names are in the order of the values. */
#define PROFILE_NAMES "release|debug|profile"
typedef enum { PROFILE_RELEASE, PROFILE_DEBUG, PROFILE_PROFILE } Profile;

#define GPU_USE_NAMES "auto|always|never"
typedef enum { GPU_AUTO, GPU_ALWAYS, GPU_NEVER } GpuUse;

#define PRODUCT_KIND_NAMES "module|library|executable"
typedef enum { KIND_MODULE, KIND_LIBRARY, KIND_EXECUTABLE } ProductKind;

#define CONVENTION_NAMES "op|load|setup"
typedef enum { CONVENTION_OP, CONVENTION_LOAD, CONVENTION_SETUP } Convention;

/* The position of `name` among `names`, which '|' divides; or -1. */
int choice_index(const char *names, const char *name);

typedef struct {
    const char *name;
    const char *folder; /* Its project's, where the compilers run; NULL to work one out. */
    Strings sources;
    Strings gpu_sources;
    TextFiles inline_sources;
    GpuUse gpu;
    ProductKind kind;
    Convention convention;
    bool torch;
    bool numpy;
    bool jit;
    bool limited_api;
    bool lean_headers;
    bool precompile;
    bool reproducible_float;
    bool skipped;
    const char *min_arch;
    Strings include_dirs;
    Strings library_dirs;
    Strings runtime_library_dirs;
    Strings libraries;
    Strings extra_objects;
    Strings defines;
    Strings undefines;
    Strings c_flags;
    Strings cxx_flags;
    Strings nvcc_flags;
    Strings link_flags;
    Strings dlink_flags;
    const char *flags_folder; /* Where paths in flags start, if it has no `folder`; or NULL. */
    /* At most one of these three is set. The stem is a path without Python's ending. */
    const char *output;
    const char *output_stem;
    const char *output_folder;
    const char *prebuilt;
} Extension;

typedef VEC(Extension) Extensions;

/* The last part of a dotted name. */
const char *extension_short_name(const Extension *extension);

typedef enum { BUILD_FAILED, BUILD_BUILT, BUILD_CACHED, BUILD_SKIPPED, BUILD_PLANNED } BuildStatus;

const char *build_status_name(BuildStatus status);

typedef struct {
    const char *name;
    BuildStatus status;
    const char *path;
    const char *gpu; /* "cuda", "rocm" or NULL. */
    Strings archs;
    size_t compiled;        /* How many sources were. */
    Strings compiled_archs; /* Those whose device code was. */
    Strings reasons;
    Strings shortcuts; /* Which were taken, and why others were not. */
    Strings hints;     /* Notes that are given once, and so must reach the user. */
    Strings notes;
    Strings warnings;
    Strings commands; /* Of a dry run. */
} BuildResult;

typedef struct {
    VEC(BuildResult *) extensions;
    const char *failure; /* The compilers' messages, in many lines; NULL if all went well. */
} BuildReport;
