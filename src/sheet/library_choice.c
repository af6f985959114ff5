#include "sheet/library_choice.h"

#include "base/map.h"
#include "os/path.h"
#include "sheet/cudnn.h"

const char *library_variant_key(Arena *arena, const char *path)
{
    static const char backends[] =
        "cpu cuda cu gpu rocm hip xpu sm avx sse nocublaslt mpich openmpi";
    Str rest = str_slice(
        str_from(path), 0,
        SMALLER(str_find(str_from(path), STR(".cpython-")), str_find(str_from(path), STR(".cp3"))));
    Text key = {.arena = arena};
    while (rest.len) {
        size_t length = 0;
        while (length < rest.len && is_letter(rest.ptr[length]))
            length++;
        Str word = str_slice(rest, 0, length);
        if (length && !str_in_list(word, backends, ' ')) {
            text_add_str(&key, word);
            text_add_char(&key, ' ');
        }
        rest = str_skip(rest, length ? length : 1);
    }
    return text_string(&key);
}

/* The best that any container does, on the worst of the GPUs. */
static Fit worst_fit(const CodeLibrary *candidate, Archs gpus)
{
    DeviceLibrary library = {.inventory = candidate->inventory, .cuda = candidate->cuda};
    Fit worst = FIT_NATIVE;
    VEC_EACH (gpu, gpus) {
        LibraryFit counts = device_library_fit(&library, *gpu);
        while (arch_known(*gpu) && worst > FIT_NONE &&
               counts.by_fit[FIT_NATIVE] + counts.by_fit[worst] == 0)
            worst--;
    }
    return worst;
}

bool code_library_works(const CodeLibrary *library, Archs gpus)
{
    return worst_fit(library, gpus) != FIT_NONE;
}

/* Of several builds, a package takes the one for torch's CUDA, and then one for the GPU. */
static int preference(Arena *arena, const CodeLibrary *library, Flavor torch, Archs gpus)
{
    bool is_cuda = torch.backend == BACKEND_CUDA && dotted_known(torch.version);
    bool named = is_cuda && str_contains(str_from(path_name(library->name)),
                                         string_format(arena, "cuda%s",
                                                       flavor_format(arena, torch) + strlen("cu")));
    bool same_major =
        !is_cuda || !dotted_known(library->cuda) || library->cuda.part[0] == torch.version.part[0];
    return (named * 2 + same_major) * (FIT_NATIVE + 1) + (int)worst_fit(library, gpus);
}

static CodeLibraries best_variants(Arena *arena, CodeLibraries candidates, Flavor torch, Archs gpus)
{
    Map best = {0};
    Strings keys = {0};
    VEC_EACH (library, candidates) {
        VEC_PUSH(arena, &keys, library_variant_key(arena, library->name));
        void **slot = map_slot(arena, &best, str_from(keys.items[keys.count - 1]));
        if (!*slot ||
            preference(arena, library, torch, gpus) > preference(arena, *slot, torch, gpus))
            *slot = library;
    }
    CodeLibraries chosen = {0};
    VEC_EACH (library, candidates) {
        if (map_get(&best, str_from(keys.items[library - candidates.items])) == library ||
            (library->reach == REACH_CERTAIN && !code_library_works(library, gpus)))
            VEC_PUSH(arena, &chosen, *library);
    }
    return chosen;
}

/* Its code is all for targets such as sm_90a, so it is for those GPUs alone. */
static bool is_fast_path(const CodeLibrary *library)
{
    return VEC_ALL(count, library->inventory->counts, count->code.arch.suffix);
}

static bool says_more(const CodeLibrary *library, const CodeLibrary *other)
{
    if (is_fast_path(library) != is_fast_path(other))
        return is_fast_path(other);
    return library->inventory->containers > other->inventory->containers;
}

/* Whether the package needs a library that has nothing for the GPU, given others that do. */
static Reach need_of(const CodeLibrary *library)
{
    if (library->reach != REACH_NONE)
        return library->reach == REACH_CERTAIN ? REACH_CERTAIN : REACH_NONE;
    return is_fast_path(library) ? REACH_NONE : REACH_OPTIONAL;
}

/* Two releases can write the same PTX, so only a libcudart of another major gainsays what
 * version.py records. */
static Dotted cuda_of(const Sheet *sheet, const CodeLibrary *library)
{
    Dotted recorded = sheet->flavor.version;
    bool is_recorded = sheet->evidence == EVIDENCE_BINARY &&
                       sheet->flavor.backend == BACKEND_CUDA && dotted_known(recorded);
    bool agrees = !library->links_runtime ||
                  (recorded.part[0] == library->cuda.part[0] && recorded.count > 1);
    return is_recorded && agrees ? recorded : library->cuda;
}

static void describe_by(Arena *arena, Sheet *sheet, const CodeLibrary *largest)
{
    const DeviceInventory *inventory = largest->inventory;
    Flavor flavor = {BACKEND_CUDA, cuda_of(sheet, largest)};
    if (inventory->counts.count && inventory->counts.items[0].code.arch.vendor == VENDOR_AMD)
        flavor = (Flavor){BACKEND_ROCM};
    /* A label may say more than the bytes do, but cannot gainsay them. */
    if (!flavor_matches(sheet->flavor, flavor) ||
        (sheet->evidence != EVIDENCE_BINARY && flavor.version.count > sheet->flavor.version.count))
        sheet->flavor = flavor;
    sheet->evidence = EVIDENCE_BINARY;
    sheet->code = device_inventory_usual_codes(arena, inventory);
    sheet->machine_code_firm = sheet->ptx_firm = device_inventory_is_complete(inventory);
}

void sheet_choose_libraries(Arena *arena, Sheet *sheet, CodeLibraries candidates, Flavor torch,
                            Archs gpus, bool is_torch)
{
    CodeLibraries chosen = best_variants(arena, candidates, torch, gpus);
    const CodeLibrary *largest = NULL;
    bool any_works = false;
    VEC_EACH (library, chosen) {
        if (!largest || says_more(library, largest))
            largest = library;
        any_works |= code_library_works(library, gpus);
    }
    if (!largest)
        return;
    /* The largest may have no PTX to tell its minor release by. */
    CodeLibrary described = *largest;
    VEC_EACH (library, chosen) {
        if (described.cuda.count == 1 && library->cuda.part[0] == described.cuda.part[0])
            described.cuda = library->cuda;
    }
    describe_by(arena, sheet, &described);
    VEC_EACH (library, chosen) {
        Reach need =
            is_torch ? (library == largest ? REACH_CERTAIN : REACH_NONE) : need_of(library);
        if (!any_works || code_library_works(library, gpus))
            need = REACH_CERTAIN;
        Dotted cuda = cuda_of(sheet, library);
        if (dotted_compare(cuda, sheet->flavor.version) == 0 && cuda.count < 2)
            cuda = sheet->flavor.version;
        if (need != REACH_NONE)
            VEC_PUSH(arena, &sheet->libraries,
                     (DeviceLibrary){library->name, library->host_path, library->inventory, cuda,
                                     need == REACH_CERTAIN});
    }
}

void sheet_adopt_wheel(Arena *arena, Sheet *sheet, const WheelSheet *wheel, Flavor torch,
                       Archs gpus)
{
    CodeLibraries candidates = {0};
    VEC_EACH (library, wheel->libraries) {
        if (library->code.inventory->containers)
            VEC_PUSH(arena, &candidates, library->code);
    }
    if (wheel->flavor.backend != BACKEND_UNKNOWN) {
        sheet->flavor = wheel->flavor;
        sheet->evidence = EVIDENCE_BINARY;
    }
    sheet_choose_libraries(arena, sheet, candidates, torch, gpus,
                           string_equal(wheel->name, "torch"));
    sheet->evidence = EVIDENCE_BINARY;
    sheet->numpy = wheel->numpy;
    sheet->wheel = wheel;
    sheet_adopt_cudnn(arena, sheet, wheel);
}
