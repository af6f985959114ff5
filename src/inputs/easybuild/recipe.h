/* An EasyBuild easyconfig of Python packages, read into what is to be fetched, built and tested.
 *
 * Defaults, `exts_default_options` and templates are already applied, except for the templates
 * that only a build knows. Those stay as they were written, such as "%(installdir)s", in the
 * fields marked "late": pass each through recipe_expand() before use.
 *
 * Only fields marked "shell" are shell text. A string is never NULL unless its comment says so. */
#pragma once

#include "base/dotted.h"
#include "base/source.h"
#include "gpu/arch_list.h"

/* Stands for EasyBuild's default source: "pypi:NAME" is that project's page on pip's index. */
#define RECIPE_PYPI_PREFIX "pypi:"

/* The most packages, the most patches and the most dependencies. */
#define RECIPE_LIST_LIMIT 2000

/* A file that is looked for in the source folder or beside the recipe, else downloaded. */
typedef struct {
    const char *filename;          /* As it is kept: relative, and with no ".." in it. */
    const char *download_filename; /* The same, unless the recipe names another. */
    Strings urls; /* To try in turn: whole addresses of the file, or "pypi:NAME". */
    /* In lower case. The file must have one of them; empty if the recipe gives none. */
    Strings sha256;
    const char
        *checksum_fault;  /* Why a checksum that the recipe does give is of no use; or NULL. */
    const char *location; /* `alt_location`: the software whose folder it lies in; or NULL. */
    Place place;
} RecipeFile;

/* `git_config`: the file is an archive of this checkout. */
typedef struct {
    const char *url;
    const char *folder; /* The archive's one folder. */
    const char *ref;
    bool is_recursive;
    Strings submodules;
    bool keeps_git_folder;
} RecipeCheckout;

typedef enum { PATCH_SOURCE, PATCH_AFTER_PACKAGE, PATCH_AFTER_ALL } PatchTime;

typedef struct {
    RecipeFile file;
    const RecipeCheckout *checkout; /* Or NULL. */
    const char *extract_cmd; /* Shell, late; "%s" stands for the archive. NULL to go by the name. */
} RecipeSource;

typedef struct {
    RecipeFile file;
    int level;             /* For `patch -p`; -1 to work it out from the files that it names. */
    const char *subfolder; /* Of the unpacked source, to apply it in or copy it to; or NULL. */
    bool is_copy;          /* It is no patch, but a file to copy to `subfolder`. */
    Strings options;       /* For `patch`. */
    PatchTime time;        /* After an install, `subfolder` is late and of the prefix. */
} RecipePatch;

/* Any one of these must exist. Late; relative to the prefix. */
typedef VEC(Strings) RecipePaths;

typedef struct {
    RecipePaths files;
    RecipePaths dirs; /* They must not be empty. */
    Strings commands; /* Shell, late. */
} RecipeSanity;

typedef enum {
    EASYBLOCK_PYTHON_PACKAGE,
    EASYBLOCK_TORCHVISION,
    EASYBLOCK_OTHER, /* It is then also among the recipe's unsupported parameters. */
    EASYBLOCK_TORCHAUDIO,
    EASYBLOCK_TORCHTEXT,
    EASYBLOCK_NETCDF4,
} Easyblock;

typedef struct {
    const char *name; /* As written. */
    const char *version;
    Place place;
    Easyblock easyblock;

    VEC(RecipeSource) sources; /* EasyBuild allows one; none with `nosource`. */
    VEC(RecipePatch) patches;
    bool unpack_sources;   /* False for a wheel, which is handed to pip as it is. */
    const char *start_dir; /* Late; below the unpacked source. NULL for its top. */

    /* With `use_pip`: "PREINSTALLOPTS python -m pip install ... INSTALLOPTS SRC[EXTRAS]". Without:
     * "PREBUILDOPTS python setup.py build BUILDOPTS", then
     * "PREINSTALLOPTS python setup.py install ... INSTALLOPTS". */
    bool use_pip;
    bool is_dummy;            /* Only its metadata is installed. */
    const char *buildcmd;     /* Shell, late; or NULL. It stands for "build", or runs before pip. */
    const char *prebuildopts; /* These four: shell, late; "" if not given. */
    const char *buildopts;
    const char *preinstallopts;
    const char *installopts;
    const char *install_src;    /* Shell, late; NULL for "." or the wheel. */
    const char *use_pip_extras; /* "a,b", or NULL. */
    Strings postinstallcmds;    /* Shell, late. */

    const char *test;    /* Shell, late: `pretestopts`, `runtest` and `testopts` joined; or NULL. */
    bool testinstall;    /* The tests need the package installed. */
    Strings modulenames; /* Each follows `import`; none for `'modulename': False`. */
    RecipeSanity sanity;
} RecipePackage;

typedef enum { NEED_TOOLCHAIN, NEED_BUILD, NEED_RUN } RecipeNeed;

typedef struct {
    const char *name;    /* As EasyBuild has it: "PyTorch", "libjpeg-turbo". */
    const char *version; /* "" for an external module that does not say. */
    const char *versionsuffix;
    /* Its module under EasyBuild's default naming, as far as the recipe tells: a dependency may
     * well be installed for a part of the toolchain, such as GCCcore, instead. */
    const char *module;
    bool is_external; /* A module that EasyBuild did not make, which sets no EBROOT. */
    RecipeNeed need;
    Place place;
} RecipeDependency;

/* A parameter, or a value of one, that would change the build and is not implemented. */
typedef struct {
    const char *parameter;
    const char *package; /* NULL for one of the whole recipe. */
    const char *reason;
    Place place;
} RecipeUnsupported;

typedef VEC(RecipeUnsupported) RecipeUnsupporteds;

/* What the toolchain and `toolchainopts` ask of compilers. All is empty unless they are GCC's. */
typedef struct {
    bool is_gcc;
    bool uses_mpi;
    Strings optimization;
    bool refuses_optarch;
    const char *optarch; /* "native", "GENERIC" or flags; NULL if the recipe does not ask. */
    Strings precision;
    Strings common;
    Strings of_c; /* And of C++. */
    Strings of_fortran;
    Strings extras; /* "CFLAGS=-fpermissive" */
} RecipeCompilers;

typedef struct {
    const char *name;
    const char *value; /* Late. */
} RecipeVariable;

typedef VEC(RecipeVariable) RecipeVariables;

typedef struct Recipe {
    const Source *source;
    const char *name;
    const char *version;
    const char *versionsuffix;
    const char *full_version; /* As in its module's name: "2.1.2-foss-2023a-CUDA-12.1.1". */
    const char *homepage;
    const char *description;
    const char *moduleclass;

    VEC(RecipePackage) packages;        /* In the recipe's order. */
    VEC(RecipeDependency) dependencies; /* The toolchain, unless it is SYSTEM, comes first. */
    ArchList archs;                     /* `cuda_compute_capabilities`; often empty. */
    Place archs_place;
    unsigned max_parallel; /* `parallel` or `maxparallel`; 0 for no limit. */

    RecipeCompilers compilers;
    Dotted oldest_python; /* Either may be unknown, or a major alone. */
    Dotted newest_python;

    bool sanity_pip_check;
    RecipeSanity sanity;
    Strings postinstallcmds; /* Shell, late; run after the last package. */
    Strings scripts;         /* Late: patterns of files that are to start with the Python. */
    Strings click_programs;  /* The module sets up their completion. */

    RecipeVariables modextravars;
    RecipeVariables
        modextrapaths;        /* To prepend, in turn; relative to the prefix unless absolute. */
    const char *modloadmsg;   /* Late; or NULL. */
    const char *modluafooter; /* These two: code, late; or NULL. */
    const char *modtclfooter;

    RecipeUnsupporteds unsupported;
    RecipeUnsupporteds ignored; /* These cannot change what is installed. */
} Recipe;

/* Whether `path` is named like an easyconfig. */
bool is_recipe(const char *path);

/* Whether it is 64 hexadecimal digits. */
bool recipe_is_sha256(Str text);

/* Whether a shell takes it as the name of a variable. */
bool variable_name_is_valid(Str name);

/* Runs nothing and reads no other file. What it cannot follow is an error with its place. */
bool recipe_parse(Arena *arena, const Source *source, Recipe *recipe, Error *error);

bool recipe_load(Arena *arena, const char *path, Recipe *recipe, Error *error);

/* "NAME=value" for the compilers and their flags. `optarch` is the user's, or NULL. */
Strings recipe_compiler_settings(Arena *arena, const Recipe *recipe, const char *optarch);

/* Whatever its letter case; NULL if the recipe does not depend on it. */
const RecipeDependency *recipe_dependency(const Recipe *recipe, const char *name);

/* What the late templates stand for. The templates of a field that is zero stay as they are. */
typedef struct {
    const char *installdir;
    const char *builddir;
    const char *start_dir;
    unsigned parallel;
    Dotted python; /* %(pyver)s, %(pyshortver)s, %(pymajver)s and %(pyminver)s. */
    ArchList
        archs; /* %(cuda_compute_capabilities)s, %(cuda_cc_*)s, %(cuda_sm_*)s, %(cuda_int_*)s. */
} RecipeValues;

/* PyValues go in as they are, unquoted, as in EasyBuild. NULL gives NULL. */
const char *recipe_expand(Arena *arena, const char *text, const RecipeValues *values);
