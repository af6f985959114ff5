#include "extension/plan/flags.h"

#include "extension/plan/floats.h"
#include "extension/plan/header_search.h"
#include "extension/plan/link_flags.h"
#include "extension/plan/profile.h"
#include "formats/shell_words.h"
#include "gpu/arch_flags.h"
#include "os/env.h"
#include "os/file.h"
#include "os/path.h"

#define NVCC_TORCH_FLAGS \
    "-D__CUDA_NO_HALF_OPERATORS__ -D__CUDA_NO_HALF_CONVERSIONS__ " \
    "-D__CUDA_NO_BFLOAT16_CONVERSIONS__ -D__CUDA_NO_HALF2_OPERATORS__ --expt-relaxed-constexpr"
#define ROCM_TORCH_FLAGS "-D__HIP_PLATFORM_AMD__=1 -DUSE_ROCM=1 -DHIPBLAS_V2"
#define HIPCC_TORCH_FLAGS \
    "-DWITH_HIP -DCUDA_HAS_FP16=1 -D__HIP_NO_HALF_OPERATORS__=1 -D__HIP_NO_HALF_CONVERSIONS__=1 " \
    "-DHIP_ENABLE_WARP_SYNC_BUILTINS=1"

static bool take_option(const char *flag, const char *options, const char **value)
{
    Str rest = str_from(options);
    for (Str option; str_split(&rest, ' ', &option);) {
        if (strncmp(flag, option.ptr, option.len) == 0) {
            *value = flag + option.len;
            return true;
        }
    }
    return false;
}

bool flag_takes_path(const char *flag, const char **path)
{
    /* Others start as these do: -include-pch, and nvcc's -isystem=. */
    return take_option(flag, "-I -isystem= -isystem -iquote -idirafter -include -imacros", path) &&
           **path != '-';
}

Strings flags_values(Arena *arena, Strings flags, const char *options)
{
    Strings folders = {0};
    for (size_t i = 0; i < flags.count; i++) {
        const char *value;
        if (take_option(flags.items[i], options, &value) && (*value || i + 1 < flags.count))
            VEC_PUSH(arena, &folders, *value ? value : flags.items[++i]);
    }
    return folders;
}

/* A file for -include that is not at its path is looked for as a header. */
static const char *rebase(const ExtensionPlan *plan, const char *option, const char *path)
{
    const char *rebased = plan_path(plan, path);
    bool is_header = str_starts_with(str_from(option), "-include") ||
                     str_starts_with(str_from(option), "-imacros");
    bool is_there = file_kind(path_join(plan->builder->arena, plan->root, rebased)) != FILE_MISSING;
    return is_header && !is_there ? path : rebased;
}

void flags_add_written(CompileUnit *unit, Strings flags)
{
    Arena *arena = unit->plan->builder->arena;
    for (size_t i = 0; i < flags.count; i++) {
        const char *flag = flags.items[i];
        const char *path;
        /* Builders pad their lists with empty flags, which a compiler would take for files. */
        if (*flag == '\0')
            continue;
        if (flag[0] == '@') {
            flag = string_format(arena, "@%s", plan_path(unit->plan, flag + 1));
        } else if (flag_takes_path(flag, &path) && *path) {
            flag = string_format(arena, "%.*s%s", (int)(path - flag), flag,
                                 rebase(unit->plan, flag, path));
        } else if (flag_takes_path(flag, &path) && i + 1 < flags.count) {
            VEC_PUSH(arena, &unit->flags, flag);
            flag = rebase(unit->plan, flag, flags.items[++i]);
        }
        VEC_PUSH(arena, &unit->flags, flag);
    }
}

static void add_prefixed(CompileUnit *unit, const char *prefix, Strings values)
{
    Arena *arena = unit->plan->builder->arena;
    VEC_EACH (value, values)
        VEC_PUSH(arena, &unit->flags, string_format(arena, "%s%s", prefix, *value));
}

static Strings system_folders(const ExtensionPlan *plan)
{
    Arena *arena = plan->builder->arena;
    Strings folders = {0};
    if (plan->lean_folder)
        VEC_PUSH(arena, &folders, plan->lean_folder);
    if (plan->torch)
        strings_add_all(arena, &folders, torch_include_dirs(arena, plan->torch));
    if (plan->gpu)
        strings_add_all(arena, &folders, plan->gpu->include_dirs);
    if (plan->gpu && plan->torch)
        strings_add_all(arena, &folders,
                        gpu_toolchain_borrowed_includes(arena, plan->gpu, plan->torch));
    if (plan->extension.numpy)
        VEC_PUSH(arena, &folders, plan->python->numpy_include);
    strings_add_all(arena, &folders, plan->python->include_dirs);
    /* Naming the compiler's own folder would change the order in which it is searched. */
    Strings settled = {0};
    VEC_EACH (folder, folders) {
        if (!string_equal(*folder, "/usr/include"))
            strings_add_new(arena, &settled, path_settle(arena, *folder));
    }
    return settled;
}

static void add_includes(CompileUnit *unit)
{
    const ExtensionPlan *plan = unit->plan;
    Arena *arena = plan->builder->arena;
    unit->search.system_folders = system_folders(plan);
    /* A setup.py often names torch's folders itself. */
    VEC_EACH (folder, plan->extension.include_dirs) {
        if (!strings_contain(unit->search.system_folders, path_settle(arena, *folder)))
            VEC_PUSH(arena, &unit->flags, string_format(arena, "-I%s", plan_path(plan, *folder)));
    }
    VEC_EACH (folder, unit->search.system_folders) {
        STRINGS_ADD(arena, &unit->flags, "-isystem", *folder);
    }
}

static Strings torch_defines(const ExtensionPlan *plan)
{
    Arena *arena = plan->builder->arena;
    const TorchInstall *torch = plan->torch;
    Strings defines = {0};
    if (plan->extension.kind != KIND_EXECUTABLE) {
        STRINGS_ADD(
            arena, &defines,
            string_format(arena, "TORCH_EXTENSION_NAME=%s", extension_short_name(&plan->extension)),
            "TORCH_API_INCLUDE_EXTENSION_H");
    }
    if (torch->convention->abi_define && plan->builder->os == OS_LINUX)
        VEC_PUSH(arena, &defines,
                 string_format(arena, "_GLIBCXX_USE_CXX11_ABI=%d", torch->abi != STRING_ABI_OLD));
    if (torch->convention->pybind11_defines && !plan->extension.limited_api)
        strings_add_all(arena, &defines, torch->pybind11_defines);
    return defines;
}

static void add_defines(CompileUnit *unit)
{
    const ExtensionPlan *plan = unit->plan;
    const Extension *extension = &plan->extension;
    Arena *arena = plan->builder->arena;
    Strings defines = plan->torch ? torch_defines(plan) : (Strings){0};
    if (extension->limited_api && !words_find_prefixed(extension->defines, "Py_LIMITED_API")) {
        const TorchConvention *convention =
            plan->torch ? plan->torch->convention : torch_conventions;
        VEC_PUSH(arena, &defines,
                 string_format(arena, "Py_LIMITED_API=%s", convention->limited_api));
    }
    if (extension->convention == CONVENTION_OP && plan->gpu)
        VEC_PUSH(arena, &defines, "WITH_CUDA");
    if (extension->convention == CONVENTION_OP && plan->archs.count > 0 &&
        arch_list_has_bf16(plan->archs))
        VEC_PUSH(arena, &defines, "BF16_AVAILABLE");
    add_prefixed(unit, "-D", defines);
    add_prefixed(unit, "-D", extension->defines);
    add_prefixed(unit, "-U", extension->undefines);
}

static void add_standard(CompileUnit *unit, Strings written)
{
    const TorchInstall *torch = unit->plan->torch;
    Arena *arena = unit->plan->builder->arena;
    if (torch && unit->language != LANGUAGE_C && !words_find_prefixed(written, "-std --std"))
        VEC_PUSH(arena, &unit->flags, string_format(arena, "-std=%s", torch->convention->standard));
}

/* setuptools has one list for both languages, and each compiler warns of the other's standard. */
static Strings written_for_c(Arena *arena, const Extension *extension)
{
    if (extension->convention == CONVENTION_OP || extension->c_flags.count > 0)
        return extension->c_flags;
    return VEC_FILTER(arena, flag, extension->cxx_flags,
                      !str_starts_with(str_from(*flag), "-std=") || !strstr(*flag, "++"));
}

static bool fill_host(CompileUnit *unit, Error *error)
{
    const ExtensionPlan *plan = unit->plan;
    Arena *arena = plan->builder->arena;
    bool is_c = unit->language == LANGUAGE_C;
    bool has_own = env_get_nonempty("CXXFLAGS") || plan->extension.convention == CONVENTION_OP;
    Strings written = {0};
    if (!flags_from_variable(plan, "CPPFLAGS", &written, error) ||
        !flags_from_variable(plan, !is_c && has_own ? "CXXFLAGS" : "CFLAGS", &written, error))
        return false;
    Strings own = is_c ? written_for_c(arena, &plan->extension) : plan->extension.cxx_flags;
    strings_add_all(arena, &written, own);

    unit->program = unit->compiler->command;
    strings_add_words(arena, &unit->flags,
                      plan->builder->os == OS_MACOS ? "-fPIC -arch arm64" : "-fPIC");
    if (plan->torch && plan->gpu && plan->gpu->backend == BACKEND_ROCM)
        strings_add_words(arena, &unit->flags, ROCM_TORCH_FLAGS);
    /* conda's CXXFLAGS name an older standard than torch needs, so torch's comes after them. */
    flags_add_written(unit, (Strings){written.items, written.count - own.count});
    add_standard(unit, own);
    flags_add_written(unit, own);
    if (!is_c && str_ends_with(str_from(unit->source), ".c"))
        strings_add_words(arena, &unit->flags, "-x c++");
    return true;
}

static bool fill_gpu(CompileUnit *unit, Error *error)
{
    const ExtensionPlan *plan = unit->plan;
    Arena *arena = plan->builder->arena;
    Strings written = plan->extension.nvcc_flags;
    bool is_rocm = plan->gpu->backend == BACKEND_ROCM;
    const char *replacement = env_get_nonempty("PYTORCH_NVCC");
    if (!replacement)
        VEC_PUSH(arena, &unit->program, plan->gpu->compiler);
    else if (!words_split(arena, str_from(replacement), &unit->program) || unit->program.count == 0)
        return error_set(error, "PYTORCH_NVCC is not a command");

    if (!is_rocm && !words_find_prefixed(written, "-ccbin --compiler-bindir")) {
        STRINGS_ADD(arena, &unit->flags, "-ccbin", unit->compiler->program);
    }
    strings_add_words(arena, &unit->flags, is_rocm ? "-fPIC -fno-gpu-rdc" : "-Xcompiler=-fPIC");
    if (plan->torch)
        strings_add_words(arena, &unit->flags,
                          is_rocm ? ROCM_TORCH_FLAGS " " HIPCC_TORCH_FLAGS : NVCC_TORCH_FLAGS);
    strings_add_all(arena, &unit->flags, arch_list_flags(arena, plan->archs));
    add_standard(unit, written);
    flags_add_written(unit, written);
    return true;
}

static bool fill_unit(CompileUnit *unit, Error *error)
{
    profile_add_compile_flags(unit);
    add_defines(unit);
    add_includes(unit);
    if (!(unit->language == LANGUAGE_GPU ? fill_gpu : fill_host)(unit, error) ||
        !floats_settle_unit(unit, error))
        return false;
    header_search_fill(unit);
    return true;
}

bool flags_fill(ExtensionPlan *plan, Error *error)
{
    /* Sources of one language get the same flags, which take some work to find. */
    const CompileUnit *models[LANGUAGE_COUNT] = {0};
    VEC_EACH (unit, plan->units) {
        const CompileUnit *model = models[unit->language];
        bool is_odd = unit->language == LANGUAGE_CXX && str_ends_with(str_from(unit->source), ".c");
        if (model && !is_odd) {
            unit->program = model->program;
            unit->flags = model->flags;
            unit->search = model->search;
        } else if (!fill_unit(unit, error)) {
            return false;
        } else if (!is_odd) {
            models[unit->language] = unit;
        }
    }
    return link_flags_fill(plan, error);
}
