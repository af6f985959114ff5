#include "extension/wrap/foreign_plan.h"

#include "extension/compile/keys.h"
#include "extension/plan/flags.h"
#include "extension/plan/header_search.h"
#include "extension/plan/options.h"
#include "extension/plan/plan_gpu.h"
#include "formats/shell_words.h"
#include "os/env.h"
#include "os/file.h"
#include "os/path.h"

/* With these a compiler writes something else, or more. */
#define OTHER_OUTPUTS \
    "-E -S -M -MJ -Wp,-M -save-temps --save-temps -keep --keep -fsyntax-only -fdump- -fmodule " \
    "-fstack-usage -ftime-trace -ptx --ptx -cubin --cubin -fatbin --fatbin -dlink --device-link " \
    "-dryrun --dryrun -### --generate-dependencies --dependency-"

static bool is_source(const char *word)
{
    return word[0] != '-' && word[0] != '@' &&
           str_in_list(str_from(strrchr(word, '.')), ".cpp .cc .cxx .c++ .C .c .cu", ' ');
}

bool foreign_command_read(Arena *arena, Strings words, size_t program_words,
                          ForeignCommand *command)
{
    *command = (ForeignCommand){{words.items, program_words}};
    bool lists_headers = false;
    size_t sources = 0;
    for (size_t i = program_words; i < words.count; i++) {
        Str word = str_from(words.items[i]);
        const char *path;
        const char **value = str_is(word, "-o")                                  ? &command->output
                             : str_in_list(word, "-MF --dependency-output", ' ') ? &command->depfile
                             : str_in_list(word, "-MT -MQ", ' ') ? &command->depfile_target
                                                                 : NULL;
        if (value && i + 1 < words.count) {
            *value = words.items[++i];
        } else if (str_in_list(word, "-MD -MMD --generate-dependencies-with-compile", ' ')) {
            lists_headers = true;
        } else if (flag_takes_path(word.ptr, &path) && !*path && i + 1 < words.count) {
            STRINGS_ADD(arena, &command->flags, word.ptr, words.items[i + 1]);
            i++;
        } else if (is_source(word.ptr)) {
            command->source = word.ptr;
            sources++;
        } else if (!str_in_list(word, "-c -MP", ' ')) {
            VEC_PUSH(arena, &command->flags, word.ptr);
        }
    }
    Strings options = options_expand(arena, ".", command->flags);
    return sources == 1 && command->output && strings_contain(words, "-c") &&
           lists_headers == (command->depfile != NULL) &&
           !words_find_prefixed(options, OTHER_OUTPUTS) && file_kind(command->output) != FILE_OTHER;
}

static const char *package_folder(Arena *arena, const char *source)
{
    for (const char *folder = path_parent(arena, source); !path_is_root(folder);
         folder = path_parent(arena, folder)) {
        if (file_kind(path_join(arena, folder, "setup.py")) == FILE_REGULAR ||
            file_kind(path_join(arena, folder, "pyproject.toml")) == FILE_REGULAR)
            return folder;
    }
    return NULL;
}

/* Whether a flag has a relative path that would not be rewritten for another folder. */
static bool needs_working_folder(Arena *arena, Strings flags)
{
    for (size_t i = 0; i < flags.count; i++) {
        const char *path;
        if (flag_takes_path(flags.items[i], &path)) {
            i += !*path;
            continue;
        }
        for (Str rest = str_from(flags.items[i]); rest.len > 0 && !str_starts_with(rest, "-D");
             rest = str_skip(rest, 1)) {
            Str piece = str_take_until(&rest, "=,@ ");
            str_take_prefix(&piece, "-I");
            if (piece.len > 0 && piece.ptr[0] != '/' &&
                file_kind(str_copy(arena, piece)) != FILE_MISSING)
                return true;
        }
    }
    return false;
}

/* The folders outside the package are the system's, and one of them may be torch's. */
static void read_include_folders(ExtensionPlan *plan, CompileUnit *unit)
{
    Arena *arena = plan->builder->arena;
    Strings folders = flags_values(arena, unit->flags, INCLUDE_FOLDER_OPTIONS);
    VEC_EACH (folder, folders) {
        if (!path_is_absolute(*folder))
            continue;
        strings_add_new(arena, &unit->search.system_folders, *folder);
        if (plan->torch || !str_ends_with(str_from(*folder), "/torch/include"))
            continue;
        TorchInstall *torch = ARENA_NEW(arena, TorchInstall);
        torch->folder = path_parent(arena, *folder);
        plan->torch = torch_install_read(arena, torch, NULL) ? torch : NULL;
    }
}

static bool find_compilers(ExtensionPlan *plan, CompileUnit *unit)
{
    Builder *builder = plan->builder;
    Arena *arena = builder->arena;
    if (unit->language != LANGUAGE_GPU)
        return compiler_find(&builder->cache, words_join(arena, unit->program), "c++",
                             &unit->compiler, NULL);
    /* The keys of device code know only the toolkit that the wrapper named. */
    if (!gpu_toolchain_find(&builder->cache, plan->python, (Flavor){BACKEND_CUDA}, &plan->gpu,
                            NULL) ||
        !plan->gpu ||
        !string_equal(path_resolve(arena, plan->gpu->compiler),
                      path_resolve(arena, unit->program.items[0])))
        return false;
    const char *host = nvcc_host_named_in(unit->flags);
    if (!host && (host = env_get_nonempty("NVCC_CCBIN")))
        STRINGS_ADD(arena, &unit->flags, "-ccbin", host);
    return host && compiler_find(&builder->cache, host, "c++", &unit->compiler, NULL);
}

bool foreign_plan_make(Builder *builder, const ForeignCommand *command, ExtensionPlan **made)
{
    Arena *arena = builder->arena;
    const char *here = path_resolve(arena, ".");
    const char *source = path_join(arena, path_settle(arena, path_parent(arena, command->source)),
                                   path_name(command->source));
    /* nvcc, in a step of ours, may have been given the wrapped compiler. */
    if (!here || path_below(builder->cache.folder, source))
        return false;
    const char *root =
        needs_working_folder(arena, command->flags) ? NULL : package_folder(arena, source);
    ExtensionPlan *plan = *made = ARENA_NEW(arena, ExtensionPlan);
    *plan = (ExtensionPlan){builder,
                            {.flags_folder = here},
                            ARENA_NEW(arena, BuildResult),
                            root ? root : here,
                            &builder->options.python,
                            .is_foreign = true};
    /* It tells one use of a source from another, where the folder of a build may be a fresh one. */
    plan->extension.name = path_name(command->output);
    const char *below = path_below(plan->root, source);
    bool is_nvcc = string_equal(path_name(command->program.items[0]), "nvcc");
    CompileUnit unit = {plan,
                        below && below[0] != '-' && below[0] != '@' ? below : source,
                        "unit.o",
                        is_nvcc ? LANGUAGE_GPU : LANGUAGE_CXX,
                        .program = command->program,
                        .must_be_plain = !builder->takes_shortcuts};
    flags_add_written(&unit, command->flags);
    read_include_folders(plan, &unit);
    if (!find_compilers(plan, &unit) || unit_uses_side_files(&unit))
        return false;
    header_search_fill(&unit);
    VEC_PUSH(arena, &plan->units, unit);
    return true;
}
