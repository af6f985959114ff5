#include "net/routes.h"

#include "base/url.h"
#include "net/index_page.h"
#include "os/file.h"
#include "os/path.h"
#include "packaging/name.h"

bool routes_read_pip(RouteFinder *finder, bool needs_index, Error *error)
{
    PipConfig *pip = &finder->pip;
    if (!finder->knows_pip && !pip_config_read(finder->arena, finder->prefix, pip, error))
        return false;
    finder->knows_pip = true;
    return !needs_index || pip->index_url || pip->no_index ||
           pip_default_index(finder->arena, finder->python, &pip->index_url, error);
}

/* NULL for an address that is not on this machine. */
static const char *local_path(Arena *arena, const char *location)
{
    Str text = str_from(location);
    if (str_starts_with(text, "file://"))
        return url_decode(arena, url_path(text));
    return str_contains(text, "://") ? NULL : path_absolute(arena, location);
}

static const char *file_url(Arena *arena, const char *path)
{
    Text url = {arena};
    text_add(&url, "file://");
    for (const char *c = path; *c; c++) {
        if (is_alphanumeric(*c) || strchr("/-_.+", *c))
            text_add_char(&url, *c);
        else
            text_printf(&url, "%%%02X", (unsigned char)*c);
    }
    return text_string(&url);
}

/* A page, or a folder that holds the file or an index.html. */
static void add_listing(Arena *arena, const char *location, const Fetched *file,
                        FetchRoutes *routes)
{
    const char *path = local_path(arena, location);
    FetchRoute route = {location, .is_page = true, .via_pip = true};
    if (path && file_kind(path) == FILE_FOLDER) {
        const char *direct = path_join(arena, path, file->listed_name);
        route.is_page = file_kind(direct) != FILE_REGULAR;
        path = route.is_page ? path_join(arena, path, "index.html") : direct;
    }
    if (path)
        route.url = file_url(arena, path);
    if (!path || file_kind(path) == FILE_REGULAR)
        VEC_PUSH(arena, routes, route);
}

static void add_project_page(Arena *arena, const char *index, Str project, const Fetched *file,
                             FetchRoutes *routes)
{
    const char *page = path_join(arena, index, name_normalize(arena, project));
    add_listing(arena, string_format(arena, "%s/", page), file, routes);
}

bool routes_add_index(RouteFinder *finder, const char *index, Str project, Fetched *file,
                      FetchRoutes *routes, Error *error)
{
    Arena *arena = finder->arena;
    const PipConfig *pip = &finder->pip;
    size_t before = routes->count;
    if (!routes_read_pip(finder, !index, error))
        return false;
    if (index && name_is_valid(project)) {
        add_project_page(arena, index, project, file, routes);
    } else if (name_is_valid(project)) {
        VEC_EACH (location, pip->find_links)
            add_listing(arena, *location, file, routes);
        if (!pip->no_index)
            add_project_page(arena, pip->index_url, project, file, routes);
        for (size_t i = 0; !pip->no_index && i < pip->extra_index_urls.count; i++)
            add_project_page(arena, pip->extra_index_urls.items[i], project, file, routes);
    }
    if (routes->count == before)
        VEC_PUSH(arena, &file->problems,
                 string_format(arena,
                               "pypi:%.*s: pip is set up with no index or directory that has it",
                               STR_ARG(str_slice(project, 0, 200))));
    return true;
}

static bool has_scheme(const char *url, const char *schemes)
{
    Str text = str_from(url);
    size_t end = str_find(text, STR("://"));
    return end != STR_NOT_FOUND && str_in_list(str_slice(text, 0, end), schemes, ' ');
}

static bool is_usable(const char *url, const char *schemes)
{
    return str_from(url).len <= 8 * KIB && has_scheme(url, schemes);
}

void routes_add_url(RouteFinder *finder, const char *url, Fetched *file, FetchRoutes *routes)
{
    Arena *arena = finder->arena;
    if (is_usable(url, "http https ftp ftps file"))
        VEC_PUSH(arena, routes, (FetchRoute){url});
    else
        VEC_PUSH(arena, &file->problems,
                 string_format(arena,
                               "%.200s: not an http, https, ftp or file address of at most 8 KiB",
                               url));
}

/* Indexes have renamed files, such as a-b-1.tar.gz to a_b-1.tar.gz, so a digest counts too. */
static const IndexFile *find_listed(IndexFiles listed, const Fetched *file)
{
    const IndexFile *renamed = NULL;
    VEC_EACH (entry, listed) {
        if (string_equal(entry->filename, file->listed_name))
            return entry;
        if (entry->sha256 && strings_contain(file->checksums, entry->sha256))
            renamed = entry;
    }
    return renamed;
}

bool route_from_page(Arena *arena, const char *url, Str page, const Fetched *file,
                     FetchRoute *route, Error *error)
{
    IndexFiles listed = {0};
    if (!index_page_parse(arena, page, &listed, error))
        return false;
    const IndexFile *entry = find_listed(listed, file);
    if (!entry)
        return error_set(error, "it does not list %s", file->listed_name);
    *route = (FetchRoute){url_resolve(arena, url, entry->url), .via_pip = true};
    /* A server has no business naming a file of this machine. */
    return is_usable(route->url, has_scheme(url, "file") ? "http https file" : "http https") ||
           error_set(error, "its link for %s is not a web address", file->listed_name);
}
