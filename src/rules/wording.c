#include "rules/wording.h"

#include "catalog/package_traits.h"
#include "project/add_command.h"

const char *advice_text(Arena *arena, const char *own, const char *general, const char *first,
                        const char *second)
{
    Text text = {.arena = arena};
    for (Str rest = str_from(own ? own : general); rest.len;) {
        if (str_take_prefix(&rest, "{1}")) {
            text_add(&text, first);
        } else if (str_take_prefix(&rest, "{2}")) {
            text_add(&text, second);
        } else {
            text_add_char(&text, rest.ptr[0]);
            rest = str_skip(rest, 1);
        }
    }
    return text_string(&text);
}

const char *shell_requirement(Arena *arena, const char *requirement)
{
    /* Only double quotes work in cmd too. `!=` is left alone by the history of bash and zsh. */
    return strpbrk(requirement, "<>*![") ? string_format(arena, "\"%s\"", requirement)
                                         : requirement;
}

const char *install_command(const Judgement *judgement, const char *requirement)
{
    if (judgement->project) {
        Str name = {requirement, strcspn(requirement, "<>=!~[")};
        return project_add_command(judgement->arena, judgement->project, NULL,
                                   str_copy(judgement->arena, name),
                                   shell_requirement(judgement->arena, requirement));
    }
    return string_format(judgement->arena, "%s %s", judgement->manager->add,
                         shell_requirement(judgement->arena, requirement));
}

const char *newer_driver_help(const Judgement *judgement, Dotted cuda, Dotted branch)
{
    Arena *arena = judgement->arena;
    if (judgement->machine->jetson)
        return string_format(arena, "take a build for this JetPack, or upgrade to one with CUDA %s",
                             dotted_format(arena, cuda));
    if (!dotted_known(branch))
        return string_format(arena, "upgrade to a driver for CUDA %s", dotted_format(arena, cuda));
    return string_format(arena, "upgrade the driver to %s or newer", dotted_format(arena, branch));
}

const char *pinned_requirement(Arena *arena, const Package *package)
{
    if (!package->version)
        return package->name;
    Version release = version_public(package->version);
    return string_format(arena, "%s==%s", package->name, version_format(arena, &release));
}

void add_source(Judgement *judgement, Finding *finding, const Package *package)
{
    if (package->source && package->origin != ORIGIN_FOLDER)
        add_cause(judgement, finding, "%s is taken from %s", package->name, package->source);
}

const char *device_code_list(Arena *arena, DeviceCodes codes)
{
    return strings_join(arena, device_codes_as_arch_list(arena, codes), ", ");
}

void add_code_held(Judgement *judgement, Finding *finding, const Sheet *sheet, Coverage coverage)
{
    Arena *arena = judgement->arena;
    const DeviceLibrary *library = coverage.library;
    if (!library) {
        add_cause(judgement, finding, "it %s code for %s",
                  sheet->machine_code_firm ? "holds" : "is thought to hold",
                  device_code_list(arena, sheet->code));
        return;
    }
    add_cause(judgement, finding, "%s holds code for %s", library->name,
              device_code_list(arena, device_inventory_usual_codes(arena, library->inventory)));
    if (coverage.fit == FIT_NONE && coverage.containers.served)
        add_cause(judgement, finding, "only %zu of its %zu fat binaries can run on this GPU",
                  coverage.containers.served, library->inventory->containers);
}

/* NVIDIA's wheel of torch's major; else the GPU build, whose name is the longer. */
static bool is_the_one_to_keep(const Stack *stack, const Package *package, const Package *other)
{
    if (!is_cuda_library(package->name) || !stack_torch(stack))
        return strlen(package->name) >= strlen(other->name);
    Flavor torch = stack_torch(stack)->sheet.flavor;
    Flavor own = label_flavor(str_from(package->name));
    return own.backend ? flavor_matches(own, torch)
                       : !flavor_matches(label_flavor(str_from(other->name)), torch);
}

void advise_keeping_one(const Judgement *judgement, Finding *finding, const Package *first,
                        const Package *second)
{
    bool keeps_first = is_the_one_to_keep(judgement->stack, first, second);
    advise_keeping(judgement, finding, keeps_first ? first : second, keeps_first ? second : first);
}

void advise_keeping(const Judgement *judgement, Finding *finding, const Package *kept,
                    const Package *spare)
{
    Arena *arena = judgement->arena;
    finding->help = string_format(
        arena,
        "uninstall %s; that takes files of %s too, so then install that again with --force-reinstall",
        spare->name, kept->name);
    if (!package_is_reinstallable(kept) || spare->conda_name)
        return;
    VEC_PUSH(arena, &finding->removes, spare);
    VEC_PUSH(arena, &finding->reinstalls, kept);
}

static const char *reinstall_help(const Judgement *judgement, const Package *package)
{
    Arena *arena = judgement->arena;
    if (!package || !package->version)
        return "restore the file, or build it again";
    if (package->origin == ORIGIN_FOLDER)
        return string_format(arena, "build %s again", package->name);
    if (package->conda_name)
        return string_format(arena, "install %s again with conda's --force-reinstall",
                             package->conda_name);
    const char *pin =
        string_format(arena, "%s==%s", package->name, version_format(arena, package->version));
    return string_format(arena, "install it again: `%s --force-reinstall --no-deps`",
                         install_command(judgement, pin));
}

void advise_reinstall(const Judgement *judgement, Finding *finding, const Package *package)
{
    finding->help = reinstall_help(judgement, package);
    if (package && package_is_reinstallable(package))
        VEC_PUSH(judgement->arena, &finding->reinstalls, package);
}
