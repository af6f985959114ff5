#include "bundle/steps/easyblocks.h"

#include "inputs/easybuild/prerequisites.h"
#include "os/path.h"

/* Variables that point at prerequisites. */
static const struct {
    Easyblock easyblock;
    const char *variable;
    const char *prerequisites;
    const char *below;
} roots[] = {
    {EASYBLOCK_TORCHVISION, "TORCHVISION_INCLUDE", "libjpeg-turbo libwebp", "include"},
    {EASYBLOCK_TORCHVISION, "TORCHVISION_LIBRARY", "libjpeg-turbo libwebp", "lib"},
    {EASYBLOCK_TORCHAUDIO, "FFMPEG_ROOT", "FFmpeg"},
    {EASYBLOCK_NETCDF4, "HDF5_DIR", "HDF5"},
    {EASYBLOCK_NETCDF4, "SZIP_DIR", "Szip"},
    {EASYBLOCK_NETCDF4, "NETCDF4_DIR", "netCDF"},
    {EASYBLOCK_NETCDF4, "JPEG_DIR", "libjpeg-turbo"},
    {EASYBLOCK_NETCDF4, "CURL_DIR", "cURL"},
};

/* A trial is made if the recipe has the prerequisite, and does not turn the feature off. torchaudio
 * dropped its own FFmpeg and SoX code in 2.9. */
static const struct {
    Easyblock easyblock;
    const char *prerequisite;
    const char *off_switch;
    FeatureTrial trial;
} trials[] = {
    {EASYBLOCK_TORCHVISION,
     "CUDA",
     "FORCE_CUDA=0",
     {"CUDA", "import torch, torchvision\n"
              "for gpu in range(min(torch.cuda.device_count(), 1)):\n"
              "    one = torch.ones(1, device=gpu)\n"
              "    torchvision.ops.nms(torch.ones(1, 4, device=gpu), one, 0.5).cpu()"}},
    {EASYBLOCK_TORCHVISION,
     "libjpeg-turbo",
     "TORCHVISION_USE_JPEG=0",
     {"JPEG", "import torch, torchvision\n"
              "torchvision.io.encode_jpeg(torch.zeros(3, 8, 8, dtype=torch.uint8))"}},
    {EASYBLOCK_TORCHAUDIO,
     "FFmpeg",
     "USE_FFMPEG=0",
     {"FFmpeg", "import torchaudio.utils as utils\n"
                "assert not hasattr(utils, 'ffmpeg_utils') or utils.ffmpeg_utils.get_versions()"}},
    {EASYBLOCK_TORCHAUDIO,
     "SoX",
     "BUILD_SOX=0",
     {"SoX", "import torchaudio.utils as utils\n"
             "assert not hasattr(utils, 'sox_utils') or utils.sox_utils.list_effects()"}},
    {EASYBLOCK_TORCHTEXT, NULL, NULL, {"C++", "import torchtext._torchtext"}},
};

static const char *root_of(const Bundle *bundle, const char *prerequisite)
{
    return setting_find(bundle->settings,
                        easybuild_variable(bundle->arena, "EBROOT", prerequisite));
}

static void add_roots(const Bundle *bundle, const RecipePackage *package, Strings *settings)
{
    Arena *arena = bundle->arena;
    for (size_t i = 0; i < COUNT_OF(roots); i++) {
        if (roots[i].easyblock != package->easyblock ||
            strstr(package->preinstallopts, roots[i].variable))
            continue;
        Strings folders = {0};
        for (Str names = str_from(roots[i].prerequisites), name; str_split(&names, ' ', &name);) {
            const char *root = root_of(bundle, str_copy(arena, name));
            if (root)
                strings_add_new(arena, &folders,
                                roots[i].below ? path_join(arena, root, roots[i].below) : root);
        }
        if (folders.count > 0)
            VEC_PUSH(arena, settings,
                     string_format(arena, "%s=%s", roots[i].variable,
                                   strings_join(arena, folders, ":")));
    }
}

Strings easyblock_settings(const Bundle *bundle, const RecipePackage *package)
{
    Arena *arena = bundle->arena;
    Strings settings = {0};
    add_roots(bundle, package, &settings);
    bool is_vision = package->easyblock == EASYBLOCK_TORCHVISION;
    bool is_audio = package->easyblock == EASYBLOCK_TORCHAUDIO;
    if (!is_vision && !is_audio && package->easyblock != EASYBLOCK_TORCHTEXT)
        return settings;
    /* Without these two it calls itself an alpha release, and accepts any torch. */
    VEC_PUSH(arena, &settings, string_format(arena, "BUILD_VERSION=%s", package->version));
    const char *torch = setting_find(bundle->distributions, "torch");
    if (!torch)
        torch = setting_find(bundle->settings, "EBVERSIONPYTORCH");
    if (torch)
        VEC_PUSH(arena, &settings,
                 string_format(arena, "PYTORCH_VERSION=%.*s", (int)strcspn(torch, "+"), torch));
    /* Otherwise it leaves CUDA out on a node that has no GPU. */
    if (bundle->uses_cuda && (is_vision || is_audio))
        VEC_PUSH(arena, &settings, is_vision ? "FORCE_CUDA=1" : "USE_CUDA=1");
    /* Its tests then skip the downloads that need an account. */
    if (package->test && is_vision)
        VEC_PUSH(arena, &settings, "CIRCLECI=true");
    return settings;
}

FeatureTrials easyblock_trials(const Bundle *bundle, const RecipePackage *package)
{
    FeatureTrials found = {0};
    for (size_t i = 0; i < COUNT_OF(trials); i++) {
        const char *needed = trials[i].prerequisite;
        bool is_wanted =
            !needed ||
            ((string_equal(needed, "CUDA") ? bundle->uses_cuda : root_of(bundle, needed) != NULL) &&
             !strstr(package->preinstallopts, trials[i].off_switch));
        if (trials[i].easyblock == package->easyblock && is_wanted)
            VEC_PUSH(bundle->arena, &found, trials[i].trial);
    }
    return found;
}
