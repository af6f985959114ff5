#include "rules/loader/load_fault.h"

#include "rules/wording.h"

bool next_fault(const Judgement *judgement, FaultKind kind, const LoadFault **fault)
{
    const LoadFaults *faults = &judgement->stack->faults;
    for (size_t i = *fault ? (size_t)(*fault - faults->items) + 1 : 0; i < faults->count; i++) {
        *fault = &faults->items[i];
        if ((*fault)->kind == kind)
            return true;
    }
    return false;
}

static Strings broken_titles(Arena *arena, const LoadFault *fault)
{
    Strings titles = {0};
    VEC_EACH (package, fault->broken)
        VEC_PUSH(arena, &titles, package_title(arena, *package));
    return titles;
}

const char *fault_victims(Arena *arena, const LoadFault *fault)
{
    return fault->broken.count ? strings_prose(arena, broken_titles(arena, fault), "and")
                               : "Python";
}

const char *library_source(Arena *arena, FoundLibrary library)
{
    return library.package ? package_title(arena, library.package) : library.name;
}

Finding *flag_fault(Judgement *judgement, const LoadFault *fault, const char *format, ...)
{
    Arena *arena = judgement->arena;
    Text message = {.arena = arena};
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(&message, format, arguments);
    va_end(arguments);

    const Package *package = fault->broken.count ? fault->broken.items[0] : fault->file.package;
    Place place =
        place_of_file(arena, fault->file.host_path ? fault->file.host_path : fault->file.name);
    Finding *finding =
        flag_place(judgement, place, package ? package->name : NULL, "%s", text_string(&message));
    /* A package that is not installed has no file to point at. */
    if (package && package->artifact != ARTIFACT_INSTALLED) {
        finding->place = package->place;
        finding->subject = package;
        finding->against = fault->provider.package;
    }
    if (fault->is_variant)
        add_cause(judgement, finding,
                  "the package has several builds of this library, and none of them loads");
    finding->is_doubtful = !fault->certain;
    finding->harm = fault->is_minor ? HARM_MINOR : HARM_USUAL;
    VEC_EACH (broken, fault->broken) {
        if (*broken)
            VEC_PUSH(arena, &finding->breaks, (*broken)->name);
    }
    if (fault->kind == FAULT_MISSING_LIBRARY || fault->kind == FAULT_UNDEFINED_SYMBOL ||
        fault->kind == FAULT_STRING_ABI) {
        size_t more = fault->names.count - 1;
        finding->symptom = SYMPTOM_LINK;
        finding->unlinked = fault->names;
        finding->as_effect =
            string_format(arena, "%s will not find %s%s", fault->file.name, fault->names.items[0],
                          more ? string_format(arena, ", nor %zu more", more) : "");
    }
    return finding;
}

void add_symbols(Judgement *judgement, Finding *finding, const LoadFault *fault)
{
    enum { SHOWN = 3 };
    for (size_t i = 0; i < fault->names.count && i < SHOWN; i++)
        add_cause(judgement, finding, "missing: %s", fault->names.items[i]);
    if (fault->names.count > SHOWN)
        add_cause(judgement, finding, "and %zu more", fault->names.count - SHOWN);
}

const char *rebuild_help(const Judgement *judgement, const LoadFault *fault)
{
    Arena *arena = judgement->arena;
    Strings names = {0};
    VEC_EACH (package, fault->broken)
        VEC_PUSH(arena, &names, (*package)->name);
    const char *victims = strings_prose(arena, names, "and");
    const char *provider = library_source(arena, fault->provider);
    if (!fault->provider.package || fault->provider.package != stack_torch(judgement->stack))
        return string_format(
            arena,
            "install the release of %s that %s was built with, or build %s again against this one",
            fault->provider.package ? fault->provider.package->name : provider, victims, victims);
    return string_format(
        arena,
        "install a build of %s for %s, or compile against this torch with --no-build-isolation "
        "--no-cache-dir; or go back to the torch that was there at the build",
        victims, provider);
}
