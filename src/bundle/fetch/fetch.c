#include "bundle/fetch/fetch.h"

#include "base/map.h"
#include "base/url.h"
#include "bundle/fetch/checkout.h"
#include "net/download.h"
#include "os/file_change.h"
#include "os/path.h"

typedef struct {
    Arena *arena;
    const RecipePlan *plan;
    const FetchOptions *options;
    FetchedFiles files;
    RouteFinder finder;
    Downloads downloads;
    Map destinations;
    VEC(FetchedFile *) repeats; /* They share their name with an earlier file. */
} Fetch;

static FetchedFile wanted(const RecipePackage *package, const RecipeFile *file)
{
    return (FetchedFile){
        package, file, {file->filename, file->download_filename, file->sha256, "the recipe"}};
}

static FetchedFiles list_files(Arena *arena, const Recipe *recipe)
{
    FetchedFiles files = {0};
    VEC_EACH (package, recipe->packages) {
        VEC_EACH (source, package->sources)
            VEC_PUSH(arena, &files, wanted(package, &source->file));
        VEC_EACH (patch, package->patches)
            VEC_PUSH(arena, &files, wanted(package, &patch->file));
    }
    return files;
}

static void fail(Arena *arena, FetchedFile *file, const char *problem)
{
    file->got.state = FETCH_FAILED;
    if (problem)
        VEC_PUSH(arena, &file->got.problems, problem);
}

static const RecipeCheckout *checkout_of(const FetchedFile *file)
{
    const RecipeSource *source = VEC_FIND(each, file->package->sources, &each->file == file->file);
    return source ? source->checkout : NULL;
}

static const char *describe_absence(const Fetch *fetch, const FetchedFile *file)
{
    bool could_fetch = fetch->options->offline && (file->file->urls.count > 0 || checkout_of(file));
    return string_format(
        fetch->arena, "it is neither beside the recipe nor in %s%s",
        strings_prose(fetch->arena, fetch->plan->sourcepaths, "or"),
        could_fetch ? "; `torchready bundle fetch` gets it where there is a network" : "");
}

static bool queue_download(Fetch *fetch, FetchedFile *file, const char *destination, Error *error)
{
    Download download = {fetch->arena, &file->got, destination, .pip = &fetch->finder.pip};
    VEC_EACH (url, file->file->urls) {
        Str project = str_from(*url);
        if (!str_take_prefix(&project, RECIPE_PYPI_PREFIX))
            routes_add_url(&fetch->finder, *url, &file->got, &download.routes);
        else if (!routes_add_index(&fetch->finder, NULL, project, &file->got, &download.routes,
                                   error))
            return false;
    }
    VEC_PUSH(fetch->arena, &fetch->downloads, download);
    return true;
}

static bool check_out(Fetch *fetch, FetchedFile *file, const char *destination, Error *error)
{
    Arena *arena = fetch->arena;
    Arena *scratch = arena_child(arena);
    const RecipeCheckout *checkout = checkout_of(file);
    const char *folder;
    Error trouble;
    if (!folder_create_scratch(scratch, path_parent(arena, destination), &folder, error))
        return false;
    const char *draft = path_join(arena, folder, path_name(destination));
    file->got.url = str_copy(arena, url_hide_credentials(arena, str_from(checkout->url)));
    if (!checkout_archive(scratch, checkout, fetch->plan->python_path, draft, &trouble))
        fail(arena, file, string_format(arena, "%s: %s", file->got.url, trouble.message));
    else if (!fetched_verify(arena, &file->got, draft))
        fail(arena, file, NULL);
    else if (!file_move(draft, destination, error))
        return false;
    if (file->got.state != FETCH_FAILED) {
        file->got.state = FETCH_DOWNLOADED;
        file->got.path = destination;
    }
    arena_release(scratch);
    return true;
}

static bool look_for(Fetch *fetch, FetchedFile *file, Error *error)
{
    Arena *arena = fetch->arena;
    if (file->file->sha256.count == 0 && !fetch->options->allow_unverified) {
        fail(arena, file, "the recipe has no SHA-256 for it; --allow-unverified takes it as it is");
        return true;
    }
    const char *found = recipe_file_find(arena, fetch->plan, file->package, file->file);
    const char *destination =
        path_absolute(arena, recipe_file_destination(arena, fetch->plan, file->file));
    bool is_first = map_add_new(arena, &fetch->destinations, str_from(destination));
    if (found && fetched_verify(arena, &file->got, found))
        return true;
    /* A wrong file elsewhere would go on hiding the download. */
    bool is_hidden =
        found && !string_equal(path_settle(arena, found), path_settle(arena, destination));
    if (!is_first)
        VEC_PUSH(arena, &fetch->repeats, file);
    else if (is_hidden || fetch->options->offline ||
             (file->file->urls.count == 0 && !checkout_of(file)))
        fail(arena, file, found ? NULL : describe_absence(fetch, file));
    else
        return (checkout_of(file) ? check_out : queue_download)(fetch, file, destination, error);
    return true;
}

bool fetch_recipe(Arena *arena, const RecipePlan *plan, const FetchOptions *options,
                  FetchedFiles *files, Error *error)
{
    *files = list_files(arena, &plan->recipe);
    Fetch fetch = {arena,
                   plan,
                   options,
                   *files,
                   {arena, plan->python_path, plan->python ? plan->python->python.prefix : NULL}};
    VEC_EACH (file, *files) {
        if (!look_for(&fetch, file, error))
            return false;
    }
    if (!downloads_run(arena, fetch.downloads, &options->downloads, error))
        return false;
    VEC_EACH (repeat, fetch.repeats) {
        FetchedFile *file = *repeat;
        const char *found = recipe_file_find(arena, plan, file->package, file->file);
        if (!found || !fetched_verify(arena, &file->got, found))
            fail(arena, file, found ? NULL : describe_absence(&fetch, file));
    }
    return true;
}

size_t fetched_count(FetchedFiles files, FetchState state)
{
    return VEC_COUNT(file, files, file->got.state == state);
}

const FetchedFile *fetched_file(FetchedFiles files, const RecipeFile *file)
{
    static const FetchedFile absent = {.got.state = FETCH_FAILED};
    const FetchedFile *found = VEC_FIND(fetched, files, fetched->file == file);
    return found ? found : &absent;
}
