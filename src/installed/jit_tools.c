#include "installed/jit_tools.h"

#include "binary/loader/glibc.h"
#include "binary/loader/tree_files.h"
#include "catalog/package_traits.h"
#include "gpu/toolkits.h"
#include "installed/diagnosis.h"
#include "os/env.h"
#include "os/path.h"

#define IMAGE_PATH "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"

/* It has several names on the indexes, such as pytorch-triton, and one folder. */
static const InstalledPackage *find_triton(const Survey *survey, const char **folder)
{
    VEC_EACH (member, survey->members) {
        VEC_EACH (top, member->distribution->top_level) {
            if (string_equal(path_name(*top), "triton") && survey_judges(survey, member)) {
                *folder = *top;
                return member;
            }
        }
    }
    return NULL;
}

/* As with the environment activated. */
static const char *find_program(const Survey *survey, const char *name)
{
    const Environment *environment = survey->environment;
    const char *system = environment->is_image ? IMAGE_PATH : env_get("PATH");
    const char *folders = string_format(survey->arena, "%s/bin:%s", environment->python.prefix,
                                        system && !survey->setup.system_unknown ? system : "");
    return tree_search(survey->arena, environment->files, folders, name);
}

static bool has_compiler(const Survey *survey)
{
    const char *chosen = survey->environment->is_image ? NULL : env_get_nonempty("CC");
    if (chosen)
        return (strchr(chosen, '/') && chosen[0] != '/') || find_program(survey, chosen);
    /* conda's compiler sets CC when its environment is activated. */
    const char *conda =
        string_format(survey->arena, "%s-conda-linux-gnu-cc", cpu_name(survey->machine->cpu));
    return find_program(survey, "gcc") || find_program(survey, "clang") ||
           find_program(survey, conda);
}

static const char *missing_header(const Survey *survey)
{
    const PythonInstall *python = &survey->environment->python;
    if (!python->executable || !python->base_prefix || survey->setup.system_unknown)
        return NULL;
    const char *header = string_format(survey->arena, "%s/include/%s/Python.h", python->base_prefix,
                                       python_install_folder_name(survey->arena, python));
    return tree_kind(survey->environment->files, header) == FILE_REGULAR ? NULL : header;
}

/* From the text that `--version` prints, which lies in the last third of ptxas and of nvcc. */
static Dotted tool_release(const Survey *survey, const char *path)
{
    static const char banner[] = "Cuda compilation tools, release ";
    enum { STEP = 1 << 20, OVERLAP = 64 };
    Arena *scratch = arena_child(survey->arena);
    Str bytes = tree_mapping(scratch, survey->environment->files, path);
    Dotted release = {0};
    for (size_t end = bytes.len; end > 0 && !dotted_known(release);
         end -= end < STEP ? end : STEP) {
        Str rest = str_slice(bytes, end < STEP ? 0 : end - STEP, end + OVERLAP);
        for (Str number, after; !dotted_known(release) &&
                                (rest = str_skip(rest, str_find(rest, str_from(banner)))).len;) {
            rest = str_skip(rest, strlen(banner));
            if (!str_cut(str_slice(rest, 0, 8), ',', &number, &after) ||
                !dotted_parse(number, &release))
                release = (Dotted){0};
        }
    }
    arena_release(scratch);
    return release;
}

/* The first release whose ptxas knows the GPU; unknown if every release in the table does. */
static Dotted first_toolkit_for(Arch gpu)
{
    for (size_t i = 0; i < toolkit_count; i++)
        for (size_t k = 0; k < toolkits[i].arch_count; k++)
            if (arch_equal(toolkits[i].archs[k], gpu))
                return i ? toolkits[i].cuda : (Dotted){0};
    return (Dotted){0};
}

static void check_ptxas(const Survey *survey, const char *folder, const Gpu *gpu, JitTools *jit)
{
    enum { FIRST_BLACKWELL = 100 };
    static const struct {
        const char *path, *variable;
        uint16_t first_arch;
    } bundled[] = {
        {"backends/nvidia/bin/ptxas-blackwell", "TRITON_PTXAS_BLACKWELL_PATH", FIRST_BLACKWELL},
        {"backends/nvidia/bin/ptxas", "TRITON_PTXAS_PATH"},
        {"third_party/cuda/bin/ptxas", "TRITON_PTXAS_PATH"},
    };
    FileTree *files = survey->environment->files;
    const char *ptxas = NULL;
    const char *variable = "TRITON_PTXAS_PATH";
    for (size_t i = 0; i < COUNT_OF(bundled) && !ptxas; i++) {
        const char *path = path_join(survey->arena, folder, bundled[i].path);
        if (gpu->arch.number >= bundled[i].first_arch && tree_kind(files, path) == FILE_REGULAR) {
            ptxas = path;
            variable = bundled[i].variable;
        }
    }
    /* The variable is a setting of the job, so it counts for any target. */
    const char *chosen = env_get_nonempty(variable);
    ptxas = chosen ? chosen : (ptxas ? ptxas : find_program(survey, "ptxas"));
    Dotted needed = first_toolkit_for(gpu->arch);
    Dotted release = ptxas && dotted_known(needed) ? tool_release(survey, ptxas) : (Dotted){0};
    if (!dotted_known(release) || dotted_compare(release, needed) >= 0)
        return;
    jit->ptxas = ptxas;
    jit->ptxas_variable = variable;
    jit->ptxas_release = release;
    jit->needed_release = needed;
    jit->gpu = gpu;
}

static void check_triton(Survey *survey)
{
    const char *folder = NULL;
    const InstalledPackage *triton = find_triton(survey, &folder);
    JitTools *jit = &survey->installed->jit;
    if (!triton)
        return;
    jit->triton = triton->package;
    jit->lacks_compiler = !survey->setup.system_unknown && !has_compiler(survey);
    jit->missing_header = missing_header(survey);
    VEC_EACH (gpu, survey->machine->gpus) {
        if (gpu->arch.vendor == VENDOR_NVIDIA && arch_known(gpu->arch) && !jit->ptxas)
            check_ptxas(survey, folder, gpu, jit);
    }
}

/* Where torch.utils.cpp_extension looks. */
static NvccUse find_nvcc(const Survey *survey, const Package *package)
{
    static const char *const variables[] = {"CUDA_HOME", "CUDA_PATH"};
    NvccUse use = {package, find_program(survey, "nvcc"), "PATH"};
    for (size_t i = COUNT_OF(variables); !survey->environment->is_image && i-- > 0;) {
        const char *home = env_get_nonempty(variables[i]);
        if (home)
            use = (NvccUse){
                package, path_join(survey->arena, path_absolute(survey->arena, home), "bin/nvcc"),
                variables[i]};
    }
    if (!use.nvcc)
        use = (NvccUse){package, "/usr/local/cuda/bin/nvcc"};
    use.exists = tree_kind(survey->environment->files, use.nvcc) == FILE_REGULAR;
    use.release = tool_release(survey, use.nvcc);
    return use;
}

static const char *find_cxx_compiler(const Survey *survey)
{
    const char *chosen = survey->environment->is_image ? NULL : env_get_nonempty("CXX");
    const char *conda =
        string_format(survey->arena, "%s-conda-linux-gnu-c++", cpu_name(survey->machine->cpu));
    const char *own = chosen ? NULL : find_program(survey, conda);
    return own ? own : find_program(survey, chosen ? chosen : "c++");
}

/* What is compiled on the spot links to the compiler's libstdc++, and loads with Python's. */
static void check_libstdcxx(Survey *survey)
{
    Arena *arena = survey->arena;
    FileTree *files = survey->environment->files;
    const LoadedObject *loaded =
        survey_load(survey, survey->process, "libstdc++.so.6", false)->request->object;
    const char *compiler = loaded ? find_cxx_compiler(survey) : NULL;
    const char *program = compiler ? file_tree_resolve(files, compiler, NULL) : NULL;
    if (!program)
        return;
    const char *const folders[] = {
        "lib64", string_format(arena, "lib/%s-linux-gnu", cpu_name(survey->machine->cpu)), "lib"};
    const char *prefix = path_parent(arena, path_parent(arena, program));
    const Binary *linked = NULL;
    for (size_t i = 0; !linked && i < COUNT_OF(folders); i++)
        linked = file_tree_binary(
            files, path_join(arena, path_join(arena, prefix, folders[i]), "libstdc++.so.6"));
    Dotted own = glibc_newest_version(loaded->binary, "GLIBCXX_");
    Dotted newest = linked ? glibc_newest_version(linked, "GLIBCXX_") : own;
    if (dotted_compare(own, newest) < 0)
        survey->installed->old_libstdcxx =
            (OldLibstdcxx){survey_library(survey, loaded->path), compiler, own, newest};
}

void survey_jit_tools(Survey *survey)
{
    bool sees_system = !survey->setup.system_unknown;
    if (sees_system && survey->torch && survey_judges(survey, survey->torch))
        check_libstdcxx(survey);
    if (machine_has_no_gpu(survey->machine))
        return;
    check_triton(survey);
    VEC_EACH (member, survey->members) {
        const Package *package = member->package;
        /* With libraries of its own, it was compiled ahead of time. */
        if (package_trait_find(survey->arena, TRAIT_RUNS_NVCC, package->name, package->version,
                               survey->machine->os) &&
            survey_judges(survey, member) && !package->sheet.libraries.count)
            VEC_PUSH(survey->arena, &survey->installed->nvcc_uses,
                     sees_system ? find_nvcc(survey, package) : (NvccUse){package});
    }
}
