/* From the description of an extension to the commands that would build it. Everything that can be
 * known to fail is found here, before anything is compiled. */
#pragma once

#include "extension/cache/inputs.h"
#include "extension/toolchain/builder.h"
#include "gpu/arch_list.h"

#define LIMITED_API_ENDING ".abi3.so"

typedef enum { LANGUAGE_C, LANGUAGE_CXX, LANGUAGE_GPU, LANGUAGE_COUNT } Language;

typedef struct ExtensionPlan ExtensionPlan;

/* One source, and its object. */
typedef struct {
    ExtensionPlan *plan;
    const char *source; /* From the plan's root, or absolute if it is outside. */
    const char *object_name;
    Language language;
    const Compiler *compiler; /* For CUDA, the one that nvcc runs. */
    Strings program;
    Strings flags;
    HeaderSearch search;

    /* The build fills these in. */
    const char *source_digest;
    CacheKey key;
    Product object;
    bool was_edited;     /* It was built before, and only its source or headers have changed. */
    bool is_sliced;      /* Its object's device code came from a slice of the headers. */
    const char *runtime; /* An object that its own must be linked with; or NULL. */
    bool wants_precompiled;
    bool ran_out_of_memory;
    /* A shortcut has failed for it: any one, its slice, or its table of lines. */
    bool must_be_plain;
    bool must_be_whole;
    bool must_keep_lines;
} CompileUnit;

struct ExtensionPlan {
    Builder *builder;
    Extension extension; /* With its flags as separate words. */
    BuildResult *result;
    /* Compilers run here and are given relative paths. So an object is the same wherever the
     * project lies, and no odd character of the project's path reaches a tool. */
    const char *root;
    const PythonSetup *python;
    const TorchInstall *torch; /* NULL if it does not use torch. */
    const GpuToolchain *gpu;   /* NULL for a build without a GPU. */
    ArchList archs;            /* Empty where the extension's own flags name them. */
    const Compiler *gpu_host;
    bool may_be_edited;      /* It is not for a wheel, so work for the next edit is worthwhile. */
    bool is_foreign;         /* Another build system asked for its one object, and will link it. */
    const char *lean_folder; /* Holds a torch/extension.h that hides torch's; or NULL. */
    VEC(CompileUnit) units;
    const Compiler *linker;
    Strings link_flags; /* They follow the objects. */
    const char *file_name;
    Product product; /* The build fills this in. */
};

typedef VEC(ExtensionPlan *) ExtensionPlans;

bool plan_make(Builder *builder, const Extension *extension, ExtensionPlan **plan, Error *error);

/* A path as the plan's compilers are given it. */
const char *plan_path(const ExtensionPlan *plan, const char *path);

/* Where the linker runs, and so where the relative paths in its flags start. */
const char *plan_link_folder(const ExtensionPlan *plan);

/* The whole command that compiles the unit plainly. */
Strings unit_command(const CompileUnit *unit, const char *object);

bool unit_is_cuda(const CompileUnit *unit);

/* Adds to what --explain says of the way that was taken. */
void unit_explain(const CompileUnit *unit, const char *how);
