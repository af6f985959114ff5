/* The toolchain's compiler flags, in EasyBuild's order. */
#include "inputs/easybuild/reader.h"
#include "os/system.h"

#define WITH_GCC_AND_MPI "foss fosscuda gmpflf gmpich gobff goblf gomkl gomklc gompi gompic goolf"
#define WITH_GCC "GCC GCCcore gcccuda gfbf gmkl gmklc golf golfc " WITH_GCC_AND_MPI

#define USUAL_OPTIMIZATION "-O2 -ftree-vectorize"
#define USUAL_PRECISION "-fno-math-errno"
#define PRECISE_ON_ARM \
    "-mno-low-precision-recip-sqrt -mno-low-precision-sqrt -mno-low-precision-div"

typedef enum { OF_OPTIMIZATION, OF_PRECISION, OF_ALL, OF_FORTRAN } FlagKind;

/* Of the first two kinds, only the first that is set counts. */
static const struct {
    const char *option;
    FlagKind kind;
    const char *flags;
    const char *on_arm;
} switches[] = {
    {"noopt", OF_OPTIMIZATION, "-O0"},
    {"lowopt", OF_OPTIMIZATION, "-O1"},
    {"defaultopt", OF_OPTIMIZATION, USUAL_OPTIMIZATION},
    {"opt", OF_OPTIMIZATION, "-O3"},
    {"strict", OF_PRECISION, "-mieee-fp -mno-recip", PRECISE_ON_ARM},
    {"precise", OF_PRECISION, "-mno-recip", PRECISE_ON_ARM},
    {"defaultprec", OF_PRECISION, USUAL_PRECISION},
    {"loose", OF_PRECISION, "-fno-math-errno -mrecip -mno-ieee-fp"},
    {"veryloose", OF_PRECISION, "-fno-math-errno -mrecip=all -mno-ieee-fp"},
    {"debug", OF_ALL, "-g"},
    {"ieee", OF_ALL, "-mieee-fp -fno-trapping-math"},
    {"pic", OF_ALL, "-fPIC"},
    {"shared", OF_ALL, "-shared"},
    {"static", OF_ALL, "-static"},
    {"unroll", OF_ALL, "-funroll-loops"},
    {"verbose", OF_ALL, "-v"},
    {"i8", OF_FORTRAN, "-fdefault-integer-8"},
    {"r8", OF_FORTRAN, "-fdefault-real-8 -fdefault-double-8"},
    {"f2c", OF_FORTRAN, "-ff2c"},
};

#define EXTRAS "extra_cflags extra_cxxflags extra_fflags extra_fcflags extra_f90flags"
#define OTHER_OPTIONS "openmp vectorize optarch cstd usempi " EXTRAS

static bool is_set(const PyValue *options, const char *name)
{
    const PyValue *value = py_get(options, name);
    return value && py_is_true(value);
}

static void read_switches(Arena *arena, const PyValue *options, RecipeCompilers *compilers)
{
    Strings *lists[] = {&compilers->optimization, &compilers->precision, &compilers->common,
                        &compilers->of_fortran};
    for (size_t i = 0; i < COUNT_OF(switches); i++) {
        Strings *list = lists[switches[i].kind];
        bool differs = switches[i].on_arm && system_cpu() == CPU_AARCH64;
        if (is_set(options, switches[i].option) && (switches[i].kind >= OF_ALL || !list->count))
            strings_add_words(arena, list, differs ? switches[i].on_arm : switches[i].flags);
    }
    if (!compilers->optimization.count)
        strings_add_words(arena, &compilers->optimization, USUAL_OPTIMIZATION);
    if (!compilers->precision.count)
        strings_add_words(arena, &compilers->precision, USUAL_PRECISION);
    const PyValue *vectorize = py_get(options, "vectorize");
    if (py_is_given(vectorize))
        compilers->optimization.count = 1;
    if (is_set(options, "openmp"))
        VEC_PUSH(arena, &compilers->optimization, "-fopenmp");
    if (py_is_given(vectorize))
        VEC_PUSH(arena, &compilers->optimization,
                 py_is_true(vectorize) ? "-ftree-vectorize" : "-fno-tree-vectorize");
}

static void read_texts(RecipeReader *reader, const PyValue *options, RecipeCompilers *compilers)
{
    Arena *arena = reader->arena;
    const PyValue *optarch = py_get(options, "optarch");
    compilers->refuses_optarch = optarch && !py_is_true(optarch);
    if (optarch && py_is_true(optarch))
        compilers->optarch = optarch->kind == PY_STRING ? optarch->text.ptr : "native";
    if (is_set(options, "cstd"))
        VEC_PUSH(
            arena, &compilers->of_c,
            string_format(arena, "-std=%s", reader_text(reader, py_get(options, "cstd"), "cstd")));
    for (size_t i = 0; i < options->keys.count; i++) {
        Str name = options->keys.items[i]->text;
        const PyValue *value = options->items.items[i];
        if (str_in_list(name, EXTRAS, ' ') && py_is_true(value))
            VEC_PUSH(arena, &compilers->extras,
                     string_format(arena, "%s=%s",
                                   str_upper(arena, str_skip(name, strlen("extra_"))),
                                   reader_text(reader, value, name.ptr)));
    }
}

static bool is_implemented(Str option)
{
    for (size_t i = 0; i < COUNT_OF(switches); i++) {
        if (str_is(option, switches[i].option))
            return true;
    }
    return str_in_list(option, OTHER_OPTIONS, ' ');
}

void reader_compilers(RecipeReader *reader)
{
    RecipeCompilers *compilers = &reader->recipe->compilers;
    const RecipeDependency *toolchain =
        VEC_FIND(each, reader->recipe->dependencies, each->need == NEED_TOOLCHAIN);
    const PyValue *options =
        reader_dict(reader, reader_parameter(reader, "toolchainopts"), "toolchainopts");
    compilers->is_gcc = toolchain && str_in_list(str_from(toolchain->name), WITH_GCC, ' ');
    /* EasyBuild applies none for SYSTEM, and Python's extensions are always position-independent.
     */
    for (size_t i = 0; i < options->keys.count; i++) {
        const PyValue *key = options->keys.items[i];
        if (str_is(key->text, "pic") || (compilers->is_gcc && is_implemented(key->text)))
            continue;
        (toolchain ? reader_unsupported : reader_ignore)(
            reader, "toolchainopts", key->span,
            !toolchain ? "the SYSTEM toolchain has no options"
            : compilers->is_gcc
                ? string_format(reader->arena, "`%s` is not implemented", key->text.ptr)
                : "they are implemented only for the toolchains of GCC");
    }
    if (!compilers->is_gcc)
        return;
    if (str_in_list(str_from(toolchain->name), WITH_GCC_AND_MPI, ' '))
        templates_set(reader, &reader->recipe_templates, "mpi_cmd_prefix", MPI_LAUNCHER);
    compilers->uses_mpi = is_set(options, "usempi");
    read_switches(reader->arena, options, compilers);
    read_texts(reader, options, compilers);
}

/* EasyBuild tunes for the building CPU unless it is told not to. Here that must be asked for. */
static const char *optarch_flags(Arena *arena, const RecipeCompilers *compilers, const char *users)
{
    bool is_arm = system_cpu() == CPU_AARCH64;
    bool names_flags = compilers->optarch && !string_equal(compilers->optarch, "native");
    const char *choice = users && !names_flags ? users : compilers->optarch;
    if (str_is_ignoring_case(str_from(choice), "GENERIC"))
        return is_arm ? "-mcpu=generic" : "-march=x86-64 -mtune=generic";
    if (!choice || !*choice || compilers->refuses_optarch)
        return "";
    if (string_equal(choice, "native"))
        return is_arm ? "-mcpu=native" : "-march=native";
    return string_format(arena, "%s%s", choice[0] == '-' ? "" : "-", choice);
}

Strings recipe_compiler_settings(Arena *arena, const Recipe *recipe, const char *optarch)
{
    const RecipeCompilers *compilers = &recipe->compilers;
    Strings settings = {0};
    Strings first = {0};
    strings_add_all(arena, &first, compilers->optimization);
    strings_add_words(arena, &first, optarch_flags(arena, compilers, optarch));
    if (!first.count)
        return settings;
    if (compilers->is_gcc)
        strings_add_words(arena, &settings,
                          compilers->uses_mpi
                              ? "CC=mpicc CXX=mpicxx FC=mpifort F77=mpifort F90=mpifort"
                              : "CC=gcc CXX=g++ FC=gfortran F77=gfortran F90=gfortran");
    for (Str names = STR("CFLAGS CXXFLAGS FFLAGS FCFLAGS F90FLAGS"), name;
         str_split(&names, ' ', &name);) {
        const char *start = string_format(arena, "%.*s=", STR_ARG(name));
        Strings flags = {0};
        strings_add_all(arena, &flags, first);
        strings_add_all(arena, &flags, compilers->precision);
        strings_add_all(arena, &flags, compilers->common);
        strings_add_all(arena, &flags,
                        name.ptr[0] == 'C' ? compilers->of_c : compilers->of_fortran);
        VEC_EACH (extra, compilers->extras) {
            if (str_starts_with(str_from(*extra), start))
                VEC_PUSH(arena, &flags, *extra + strlen(start));
        }
        VEC_PUSH(arena, &settings,
                 string_format(arena, "%s%s", start, strings_join(arena, flags, " ")));
    }
    return settings;
}
