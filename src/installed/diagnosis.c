#include "installed/diagnosis.h"

#include "binary/cxx_names.h"
#include "binary/loader/glibc.h"
#include "catalog/versions.h"
#include "gpu/library_names.h"
#include "installed/fault_list.h"
#include "os/env.h"
#include "os/path.h"

typedef struct {
    const Survey *survey;
    Arena *arena;
    const Load *load;
    LoadFaults faults;
} Diagnosis;

const Load *survey_load(const Survey *survey, const Process *process, const char *path, bool global)
{
    return process_load(survey->arena, process, (LoadRequest){.name = path, .global = global});
}

LoadFaults survey_fault(const Survey *survey, FaultKind kind, const char *path, const char *name)
{
    LoadFault fault = {kind, .certain = true, .file = survey_library(survey, path)};
    VEC_PUSH(survey->arena, &fault.names, name);
    LoadFaults faults = {0};
    VEC_PUSH(survey->arena, &faults, fault);
    return faults;
}

static LoadFault fault_of(const Diagnosis *diagnosis, FaultKind kind, const char *path,
                          const char *name)
{
    LoadFault fault = {kind, .certain = true, .file = survey_library(diagnosis->survey, path)};
    if (name)
        VEC_PUSH(diagnosis->arena, &fault.names, name);
    return fault;
}

static void add_fault(Diagnosis *diagnosis, LoadFault fault)
{
    faults_add(diagnosis->arena, &diagnosis->faults, fault);
}

static void set_provider(const Diagnosis *diagnosis, LoadFault *fault, const LoadedObject *provider)
{
    fault->provider = survey_library(diagnosis->survey, provider->path);
    fault->route = route_name(provider->first_need->found.route);
}

static const char *name_of(const LoadedObject *object)
{
    const char *soname = object->binary->name;
    return soname ? soname : path_name(object->path);
}

/* An installed file that has the object's name, and is not the object. With `symbol` or `version`,
 * one that defines it. */
static const LibraryFile *other_copy(const Survey *survey, const LoadedObject *object,
                                     const char *symbol, const char *version)
{
    const char *question = string_format(survey->arena, "no copy has %s %s", symbol ? symbol : "",
                                         version ? version : "");
    const void **is_in_none = survey_answer(survey, question, name_of(object));
    for (const LibraryFile *file = survey_library_named(survey, name_of(object));
         file && !*is_in_none; file = file->next) {
        const Binary *copy = file_tree_binary(survey->environment->files, file->path);
        if (copy && copy != object->binary && !copy->fault && copy->cpu == survey->setup.cpu &&
            glibc_finds_in(copy, symbol, version))
            return file;
    }
    *is_in_none = symbol || version ? object : NULL;
    return NULL;
}

static void add_shadowing(Diagnosis *diagnosis, const LoadedObject *victim,
                          const LoadedObject *intruder, const LibraryFile *hidden, const char *lack)
{
    LoadFault fault = fault_of(diagnosis, FAULT_SHADOWED_LIBRARY, victim->path, lack);
    set_provider(diagnosis, &fault, intruder);
    fault.intended = survey_library(diagnosis->survey, hidden->path);
    add_fault(diagnosis, fault);
}

/* What goes wrong in or below an outside copy of an installed library is that copy's doing. */
static bool blame_intruder(Diagnosis *diagnosis, const LoadedObject *object)
{
    for (; object && !survey_owner(diagnosis->survey, object->path);
         object = object->first_need->needed_by) {
        const LibraryFile *hidden = other_copy(diagnosis->survey, object, NULL, NULL);
        if (hidden && object->first_need->needed_by) {
            add_shadowing(diagnosis, object->first_need->needed_by, object, hidden, NULL);
            return true;
        }
    }
    return false;
}

static bool is_required_but_absent(const Survey *survey, const LibraryName *library)
{
    return VEC_ANY(name, survey->absent_cuda, library_comes_in(library, *name));
}

static void diagnose_absence(Diagnosis *diagnosis, const NeededLibrary *need)
{
    const Survey *survey = diagnosis->survey;
    const char *needer = need->needed_by && !need->direct ? need->needed_by->path : need->name;
    LoadFault fault = fault_of(diagnosis, FAULT_MISSING_LIBRARY, needer, path_name(need->name));
    const LibraryFile *listed = survey_library_named(survey, path_name(need->name));
    if (listed)
        fault.intended = survey_library(survey, listed->path);
    if (need->state == NEED_ASSUMED) {
        /* The other machine may have anything, but not what only this environment can supply. */
        const LibraryName *known = library_name_find(path_name(need->name));
        bool deleted = listed && !file_tree_resolve(survey->environment->files, listed->path, NULL);
        bool is_own = listed && listed->member->package == fault.file.package;
        fault.certain =
            known->kind != LIBRARY_RUNTIME && (known->kind == LIBRARY_TORCH || deleted || is_own ||
                                               is_required_but_absent(survey, known));
        /* Little is in Windows's own directory beside what the table lists. */
        bool suspect =
            survey_is_windows(survey)
                ? known->kind != LIBRARY_RUNTIME && known->kind != LIBRARY_REDISTRIBUTABLE
                : known->kind == LIBRARY_TOOLKIT && survey->brings_cuda;
        fault.certain &= suspect || !survey_is_windows(survey);
        if (survey->environment->is_absent || (!fault.certain && !suspect))
            return;
    }
    add_fault(diagnosis, fault);
}

static void diagnose_need(Diagnosis *diagnosis, const NeededLibrary *need)
{
    const Survey *survey = diagnosis->survey;
    if (library_kind(need->name) == LIBRARY_DRIVER ||
        (need->state != NEED_ASSUMED && !need->direct &&
         blame_intruder(diagnosis, need->needed_by)))
        return;
    if (need->state == NEED_UNLOADABLE) {
        add_fault(diagnosis, fault_of(diagnosis, FAULT_CORRUPT, need->refused_path, need->refusal));
        return;
    }
    VEC_EACH (path, need->passed_over) {
        if (need->direct || survey_owner(survey, *path)) {
            const char *cpu = file_tree_binary(survey->environment->files, *path)->machine;
            const char *platform =
                string_format(diagnosis->arena, "%s-%s", os_name(survey_os(survey)), cpu);
            add_fault(diagnosis, fault_of(diagnosis, FAULT_WRONG_CPU, *path, platform));
            return;
        }
    }
    diagnose_absence(diagnosis, need);
}

static bool glibc_release_of(const char *version, Dotted *release)
{
    Str rest = str_from(version);
    return str_take_prefix(&rest, "GLIBC_") && dotted_parse(rest, release);
}

static void diagnose_version(Diagnosis *diagnosis, const VersionGap *gap)
{
    const char *version = gap->version->version;
    Dotted release;
    if (blame_intruder(diagnosis, gap->needed_by))
        return;
    if (glibc_release_of(version, &release) &&
        library_kind(gap->version->library) == LIBRARY_RUNTIME &&
        dotted_known(diagnosis->survey->installed->glibc))
        return; /* The release decides, since a target may name another than this machine's. */
    const LibraryFile *hidden = other_copy(diagnosis->survey, gap->provider, NULL, version);
    if (hidden) {
        add_shadowing(diagnosis, gap->needed_by, gap->provider, hidden, version);
        return;
    }
    LoadFault fault = fault_of(diagnosis, FAULT_SYMBOL_VERSION, gap->needed_by->path, version);
    set_provider(diagnosis, &fault, gap->provider);
    add_fault(diagnosis, fault);
}

static bool is_python_symbol(const char *name)
{
    return str_starts_with(str_from(name), "Py") || str_starts_with(str_from(name), "_Py");
}

/* Among the libraries that the object names, the one that should have defined the symbol. */
static const LoadedObject *likely_provider(Arena *arena, const UnresolvedSymbol *symbol)
{
    if (symbol->provider)
        return symbol->provider;
    const LoadedObject *named = NULL;
    const LoadedObject *only = NULL;
    size_t candidates = 0;
    Str lower_name = str_from(str_lower(arena, str_from(symbol->name)));
    VEC_EACH (each, symbol->needed_by->needs) {
        const NeededLibrary *need = *each;
        LibraryKind kind = library_kind(need->name);
        if (symbol->version && string_equal(symbol->version->library, need->name))
            return need->object;
        if (!need->object || kind == LIBRARY_RUNTIME)
            continue;
        if (kind == LIBRARY_TORCH && symbol_is_torchs(symbol->name))
            return need->object;
        Str stem = library_stem(need->name);
        str_take_prefix(&stem, "lib");
        if (!named && str_contains(lower_name, str_lower(arena, stem)))
            named = need->object;
        only = need->object;
        candidates++;
    }
    return named ? named
                 : (candidates == 1 && library_kind(name_of(only)) != LIBRARY_TORCH ? only : NULL);
}

static bool blame_shadowed_provider(Diagnosis *diagnosis, const UnresolvedSymbol *symbol)
{
    const char *version = symbol->version ? symbol->version->version : NULL;
    VEC_EACH (need, symbol->needed_by->needs) {
        const LoadedObject *taken = (*need)->object;
        taken = !symbol->provider || symbol->provider == taken ? taken : NULL;
        const LibraryFile *hidden =
            taken ? other_copy(diagnosis->survey, taken, symbol->name, version) : NULL;
        if (hidden) {
            add_shadowing(diagnosis, symbol->needed_by, taken, hidden,
                          symbol_demangle(diagnosis->arena, symbol->name));
            return true;
        }
    }
    return false;
}

static bool has_fault(const Diagnosis *diagnosis, FaultKind kind, const Package *provider)
{
    return VEC_ANY(fault, diagnosis->faults,
                   fault->kind == kind && fault->provider.package == provider);
}

static void diagnose_symbol(Diagnosis *diagnosis, const UnresolvedSymbol *symbol)
{
    const char *shown = symbol_demangle(diagnosis->arena, symbol->name);
    const LoadedObject *object = symbol->needed_by;
    if (is_python_symbol(symbol->name) && !symbol->provider) {
        if (diagnosis->survey->sees_python)
            add_fault(diagnosis, fault_of(diagnosis, FAULT_PYTHON_SYMBOL, object->path, shown));
        return;
    }
    if (symbol->lazy || diagnosis->survey->environment->is_absent ||
        blame_intruder(diagnosis, object) || blame_shadowed_provider(diagnosis, symbol))
        return;
    const LoadedObject *provider = symbol->other_abi_provider;
    LoadFault fault = fault_of(diagnosis, provider ? FAULT_STRING_ABI : FAULT_UNDEFINED_SYMBOL,
                               object->path, shown);
    fault.string_abi = symbol_string_abi(symbol->name);
    provider = provider ? provider : likely_provider(diagnosis->arena, symbol);
    if (provider)
        set_provider(diagnosis, &fault, provider);
    if (symbol->other_abi_provider || !provider ||
        !has_fault(diagnosis, FAULT_STRING_ABI, fault.provider.package))
        add_fault(diagnosis, fault);
}

static bool stack_may_execute(const Diagnosis *diagnosis)
{
    Dotted glibc = diagnosis->survey->installed->glibc;
    if (!dotted_known(glibc) || dotted_compare(glibc, known_versions.glibc_strict_stack) < 0 ||
        str_contains(str_from(env_get("GLIBC_TUNABLES")), "glibc.rtld.execstack=2"))
        return true;
    /* What loads with the program still gets its way, and then the stack is so for all. */
    VEC_EACH (object, process_objects(diagnosis->load->process)) {
        const LoadedObject *origin = *object;
        while (!origin->first_need->direct)
            origin = origin->first_need->needed_by;
        if (origin->binary->kind == BINARY_EXECUTABLE &&
            glibc_gives_executable_stack((*object)->binary))
            return true;
    }
    return false;
}

/* These two depend on the target's glibc by its number, which need not be this machine's. */
static void diagnose_glibc(Diagnosis *diagnosis, const LoadedObject *object)
{
    const Survey *survey = diagnosis->survey;
    Dotted glibc = survey->installed->glibc;
    Dotted needed = binary_needed_version(object->binary, "GLIBC_");
    bool too_old = dotted_known(glibc) && dotted_known(needed) && dotted_compare(needed, glibc) > 0;
    bool refused = glibc_gives_executable_stack(object->binary) && !stack_may_execute(diagnosis);
    if (!too_old && !refused)
        return;
    /* This machine's own libraries suit its own glibc, and say nothing about another. */
    bool from_user = object->first_need->found.route == ROUTE_LIBRARY_PATH;
    if (!from_user && !survey->environment->is_image && !survey_owner(survey, object->path))
        return;
    if (too_old)
        add_fault(diagnosis, fault_of(diagnosis, FAULT_GLIBC, object->path,
                                      dotted_format(diagnosis->arena, needed)));
    if (refused)
        add_fault(diagnosis, fault_of(diagnosis, FAULT_EXECUTABLE_STACK, object->path, NULL));
}

LoadFaults load_diagnose(const Survey *survey, const Load *load)
{
    /* Past this many, more symbols say nothing new. */
    enum { MOST_SYMBOLS = 2000 };
    Diagnosis diagnosis = {survey, survey->arena, load};
    VEC_EACH (need, load->unmet)
        diagnose_need(&diagnosis, *need);
    VEC_EACH (need, load->assumed)
        diagnose_need(&diagnosis, *need);
    VEC_EACH (gap, load->missing_versions)
        diagnose_version(&diagnosis, gap);
    /* A wrong string ABI accounts for the provider's other symbols, so those come second. */
    for (int abi_pass = 1; abi_pass >= 0; abi_pass--) {
        size_t taken = 0;
        VEC_EACH (symbol, load->unresolved) {
            if ((symbol->other_abi_provider != NULL) == abi_pass && taken++ < MOST_SYMBOLS)
                diagnose_symbol(&diagnosis, symbol);
        }
    }
    /* An unseen system is not what defines a symbol that a hidden copy of a needed library has. */
    VEC_EACH (symbol, load->unjudged)
        blame_shadowed_provider(&diagnosis, symbol);
    VEC_EACH (object, load->added)
        diagnose_glibc(&diagnosis, *object);
    return diagnosis.faults;
}
