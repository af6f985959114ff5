#include "advice/indexes.h"

#include "base/url.h"
#include "catalog/indexes.h"
#include "packaging/name.h"

#define PYTORCH_INDEXES "https://download.pytorch.org/whl/"

/* Other projects lay their indexes out by flavor too, and so do the nightly builds. */
static void consider(Mirror *mirror, const char *url, bool serves_torch)
{
    IndexLayout index = index_classify(url);
    int signs = serves_torch + index.is_under_whl + index.names_torch;
    if (signs >= 2 && index.base.len && !index.is_prerelease &&
        (mirror->base.len == 0 || str_is(mirror->base, PYTORCH_INDEXES)))
        mirror->base = index.base;
}

void mirror_add_torch_source(Mirror *mirror, const char *url)
{
    consider(mirror, url, true);
}

void mirror_add_manifest(Arena *arena, Mirror *mirror, const Manifest *manifest)
{
    if (!manifest)
        return;
    VEC_EACH (index, manifest->indexes) {
        bool serves_torch = str_contains(str_from(index->name), "torch");
        for (const SourceEntry *entry = manifest_sources(manifest, "torch"); entry;
             entry = entry->next_of_package)
            serves_torch |= index->name && string_equal(entry->index_name, index->name);
        consider(mirror, index->url, serves_torch);
        VEC_PUSH(arena, &mirror->defined, *index);
    }
}

const char *mirror_url(Arena *arena, const Mirror *mirror, Flavor flavor)
{
    /* A Mac's wheels are on the index of the CPU builds. */
    if (flavor.backend == BACKEND_MPS)
        flavor.backend = BACKEND_CPU;
    Str base = mirror->base.len ? mirror->base : STR(PYTORCH_INDEXES);
    return string_format(arena, "%.*s%s", STR_ARG(base), flavor_format(arena, flavor));
}

static bool is_taken(const Mirror *mirror, const char *name)
{
    return VEC_ANY(index, mirror->defined,
                   index->name && name_equal(str_from(index->name), str_from(name)));
}

const char *mirror_index_name(Arena *arena, const Mirror *mirror, const char *url, bool *is_new)
{
    *is_new = false;
    VEC_EACH (index, mirror->defined) {
        /* A source cannot name an index of uv.toml. */
        if (index->name && url_same(str_from(index->url), str_from(url)) &&
            !str_ends_with(str_from(index->place.source->path), "uv.toml"))
            return index->name;
    }
    *is_new = true;
    const char *flavor = flavor_format(arena, index_flavor(url));
    const char *plain = flavor ? string_format(arena, "pytorch-%s", flavor) : "pytorch";
    const char *name = plain;
    for (unsigned number = 2; is_taken(mirror, name); number++)
        name = string_format(arena, "%s-%u", plain, number);
    return name;
}
