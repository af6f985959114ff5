#include "installed/late_libraries.h"

#include "binary/loader/glibc.h"
#include "binary/loader/tree_files.h"
#include "formats/json_reader.h"
#include "gpu/library_names.h"
#include "installed/fault_list.h"
#include "os/path.h"

static const LoadedObject *find_loaded(const Survey *survey, const char *stem)
{
    return VEC_FIRST(object, process_objects(survey->process),
                     str_is(library_stem(path_name((*object)->path)), stem));
}

static const LoadedObject *load_by_name(const Survey *survey, const char *name,
                                        const LoadedObject *caller)
{
    LoadRequest request = {name, caller, .lazy = true};
    return process_load(survey->arena, survey->process, request)->request->object;
}

/* A note holds {"CUDA version": "13.2", "driver": [535, 570]}, after the name of its owner. */
static void read_compat_note(Arena *arena, Str file, DriverLibrary *libcuda)
{
    ElfSections sections = {0};
    if (!elf_read_sections(arena, blob_from_memory(arena, file), &sections))
        return;
    const ElfSection *section =
        VEC_FIND(each, sections, string_equal(each->name, ".note.cuda.fwd_compatibility"));
    Str note = section
                   ? str_slice(str_skip(file, section->offset), 0, SMALLER(section->size, 4 * KIB))
                   : STR("");
    note = str_skip(note, str_find(note, STR("{\"")));
    Source source = {libcuda->file.name, str_from(str_copy(arena, note))};
    const Value *root = NULL;
    Error ignored;
    if (!json_read(arena, &source, &root, &ignored))
        return;
    dotted_parse(str_from(json_text(root, "CUDA version")), &libcuda->cuda);
    VALUE_EACH (branch, value_get(root, "driver")) {
        if (branch->kind == VALUE_INTEGER)
            VEC_PUSH(arena, &libcuda->branches,
                     string_format(arena, "%lld", (long long)branch->integer));
    }
}

static void find_driver_library(Survey *survey)
{
    enum { FIRST_BRANCH = 100 };
    Arena *arena = survey->arena;
    const LoadedObject *libcuda =
        load_by_name(survey, "libcuda.so.1", find_loaded(survey, "libcudart"));
    if (!libcuda)
        return;
    const char *folder = path_parent(arena, libcuda->real_path);
    Str above = str_from(path_name(path_parent(arena, folder)));
    Str file = tree_mapping(arena, survey->environment->files, libcuda->real_path);
    /* A copy of the toolkit's stub still names its source file. */
    bool is_stub = string_equal(path_name(folder), "stubs") ||
                   (file.len < MIB && str_find(file, STR("\0stub.c\0")) != STR_NOT_FOUND);
    if (!is_stub && !str_contains(str_from(path_name(folder)), "compat") &&
        !str_is(above, "compat"))
        return;
    DriverLibrary *found = &survey->installed->driver_library;
    Dotted version = library_file_version(path_name(libcuda->real_path));
    *found = (DriverLibrary){
        .file = survey_library(survey, libcuda->real_path),
        .route = route_name(libcuda->first_need->found.route),
        .version = version.part[0] >= FIRST_BRANCH ? version : (Dotted){.count = 0},
        .is_stub = is_stub,
    };
    /* A Jetson's is cuda-12.2/compat/libcuda.so.1.1. */
    if (!dotted_known(found->version) && str_take_prefix(&above, "cuda-"))
        found->cuda = dotted_take(&above, 2);
    read_compat_note(arena, file, found);
}

/* The parts of one cuDNN work only with each other. */
static void check_cudnn_part(Survey *survey, const LoadedObject *cudnn,
                             const InstalledPackage *owner, const char *name)
{
    FileTree *files = survey->environment->files;
    const char *sibling = path_join(survey->arena, path_parent(survey->arena, cudnn->path), name);
    bool has_sibling = tree_kind(files, sibling) == FILE_REGULAR;
    if (has_sibling &&
        !(glibc_lets_environment_override(cudnn->binary) && survey->setup.library_path))
        return;
    const LoadedObject *part = load_by_name(survey, name, cudnn);
    if (!part || survey_owner(survey, part->path))
        return;
    Dotted version = library_file_version(path_name(part->real_path));
    if (dotted_known(version) && dotted_compare(version, package_release(owner->package)) == 0)
        return;
    LoadFault fault = {
        .kind = FAULT_SHADOWED_LIBRARY,
        .certain = dotted_known(version),
        .file = survey_library(survey, cudnn->path),
        .provider = survey_library(survey, part->real_path),
        .intended = has_sibling ? survey_library(survey, sibling) : (FoundLibrary){0},
        .route = route_name(part->first_need->found.route),
    };
    VEC_PUSH(survey->arena, &fault.broken, survey->torch ? survey->torch->package : owner->package);
    faults_add(survey->arena, &survey->installed->faults, fault);
}

/* libcudnn is a small front that names the parts which it may load, as "libcudnn_ops.so". */
Strings cudnn_part_names(const Survey *survey, const LoadedObject *cudnn)
{
    Arena *arena = survey->arena;
    Strings names = {0};
    uint64_t major = cudnn->binary->name ? library_major(cudnn->binary->name) : 0;
    if (!major || cudnn->binary->size > 4 * MIB)
        return names;
    Str bytes = tree_mapping(arena, survey->environment->files, cudnn->path);
    Map seen = {0};
    for (Str text; (bytes = str_skip(bytes, str_find(bytes, STR("libcudnn_")))).len;) {
        str_cut(bytes, '\0', &text, &bytes);
        Str stem = str_take_while(&text, is_word_character);
        if (str_starts_with(text, ".so") && map_add_new(arena, &seen, stem))
            VEC_PUSH(arena, &names,
                     string_format(arena, "%.*s.so.%u", STR_ARG(stem), (unsigned)major));
    }
    return names;
}

static void check_cudnn_parts(Survey *survey)
{
    const LoadedObject *cudnn = find_loaded(survey, "libcudnn");
    const InstalledPackage *owner = cudnn ? survey_owner(survey, cudnn->path) : NULL;
    Strings names = owner ? cudnn_part_names(survey, cudnn) : (Strings){0};
    VEC_EACH (name, names)
        check_cudnn_part(survey, cudnn, owner, *name);
}

void survey_late_libraries(Survey *survey)
{
    if (machine_has_no_gpu(survey->machine))
        return;
    find_driver_library(survey);
    if (!survey->setup.system_unknown && !survey->environment->added)
        check_cudnn_parts(survey);
}
