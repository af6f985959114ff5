#include "bundle/steps/audit.h"

#include "bundle/run/store.h"
#include "installed/packages/distribution.h"
#include "os/path.h"
#include "os/tree.h"
#include "packaging/name.h"
#include "packaging/version.h"

Strings audit_installed(const Bundle *bundle, const char *tree)
{
    Arena *arena = bundle->arena;
    PathEntry *site = ARENA_NEW(arena, PathEntry);
    *site = (PathEntry){bundle_site(bundle, tree), PATH_OWN_SITE, true};
    FileTree *files = file_tree_new(arena, NULL);
    Strings names = folder_names(arena, site->folder);
    Strings installed = {0};
    VEC_EACH (name, names) {
        const Distribution *found = distribution_read(arena, files, site, *name);
        if (found && found->version)
            VEC_PUSH(arena, &installed, string_format(arena, "%s=%s", found->name, found->version));
    }
    return installed;
}

/* A build may add a local label, as torchvision adds its commit. */
static bool is_same_version(Arena *arena, const char *wanted, const char *installed)
{
    Version a;
    Version b;
    if (!version_parse(arena, str_from(wanted), &a) ||
        !version_parse(arena, str_from(installed), &b))
        return string_equal(wanted, installed);
    if (!a.local)
        b = version_public(&b);
    return version_compare(&a, &b) == 0;
}

/* A recipe may know a package by another name than its metadata does. */
static const char *own_distribution(const Bundle *bundle, const BundleMember *member, Str *name)
{
    Strings installed = audit_installed(bundle, store_files(bundle, member));
    const char *normal = name_normalize(bundle->arena, str_from(member->recipe->name));
    *name = str_from(normal);
    Str version = str_from(setting_find(installed, normal));
    if (version.len == 0 && installed.count == 1)
        str_cut(str_from(installed.items[0]), '=', name, &version);
    return version.len ? version.ptr : NULL;
}

static bool audit_version(const Bundle *bundle, const BundleMember *member, Strings *warnings,
                          Error *error)
{
    Arena *arena = bundle->arena;
    const char *wanted = member->recipe->version;
    Str name;
    const char *version = own_distribution(bundle, member, &name);
    Version unused;
    if (!version)
        return error_set(error, "the build succeeded, but installed no package named %s",
                         member->recipe->name);
    if (is_same_version(arena, wanted, version))
        return true;
    if (version_parse(arena, str_from(wanted), &unused))
        return error_set(error, "it was installed as %.*s %s, but the recipe says %s",
                         STR_ARG(name), version, wanted);
    /* Such as a commit, which no metadata can have as its version. */
    VEC_PUSH(arena, warnings, string_format(arena, "it was installed as version %s", version));
    return true;
}

/* A wheel from elsewhere need only run on each arch; what was compiled here was told them all. */
static Strings missing_codes(const Bundle *bundle, Binary *binary, bool was_compiled_here)
{
    Arena *arena = bundle->arena;
    const DeviceInventory *inventory = binary_device_code(binary);
    Strings missing = {0};
    VEC_EACH (wanted, bundle->archs) {
        bool is_there = !device_inventory_is_complete(inventory);
        VEC_EACH (count, inventory->counts) {
            DeviceCode code = count->code;
            is_there |= was_compiled_here
                            ? !code.ptx && code.arch.number == wanted->arch.number
                            : device_code_fit(code, arch_plain(wanted->arch),
                                              binary_cuda_version(binary)) != FIT_NONE;
        }
        if (!is_there)
            VEC_PUSH(arena, &missing, arch_format(arena, wanted->arch));
    }
    return missing;
}

typedef struct {
    bool has_device_code;
    bool links_torch;
    bool ships_kernel_sources; /* To compile at run time. */
    bool has_libraries;
} PackageContents;

static bool audit_library(const Bundle *bundle, const BundleMember *member, const char *path,
                          PackageContents *contents, Strings *warnings, Error *error)
{
    Arena *arena = bundle->arena;
    Binary *binary = binary_open(arena, path_join(arena, store_files(bundle, member), path));
    if (binary->fault)
        return true;
    contents->has_libraries = true;
    VEC_EACH (needed, binary->needed)
        contents->links_torch |= str_starts_with(str_from(*needed), "libtorch") ||
                                 str_starts_with(str_from(*needed), "libc10");
    if (binary->search_path && strstr(binary->search_path, member->entry))
        VEC_PUSH(arena, warnings,
                 string_format(arena, "%s looks for libraries in its build directory", path));
    if (binary_device_code(binary)->containers == 0)
        return true;
    contents->has_device_code = true;
    Strings missing = missing_codes(bundle, binary, member->needs->compiled > 0);
    return missing.count == 0 || error_set(error, "%s has no device code for %s", path,
                                           strings_prose(arena, missing, "and"));
}

static bool audit_device_code(const Bundle *bundle, const BundleMember *member, Strings *warnings,
                              Error *error)
{
    Arena *arena = bundle->arena;
    TreeEntries entries;
    PackageContents contents = {0};
    if (!tree_list(arena, store_files(bundle, member), &entries, error))
        return false;
    VEC_EACH (entry, entries) {
        contents.ships_kernel_sources |= str_ends_with(str_from(entry->path), ".cu");
        if (entry->status.kind == FILE_REGULAR && is_library_name(entry->path) &&
            !audit_library(bundle, member, entry->path, &contents, warnings, error))
            return false;
    }
    bool wants_gpus = bundle->uses_cuda || bundle->archs.count > 0;
    if (!wants_gpus || member->needs->kernels == 0 || contents.has_device_code ||
        !contents.has_libraries)
        return true;
    const char *complaint = "its source has CUDA kernels, but it was built without them";
    if (contents.links_torch && !contents.ships_kernel_sources)
        return error_set(error, "%s", complaint);
    VEC_PUSH(arena, warnings, complaint);
    return true;
}

bool audit_package(const Bundle *bundle, const BundleMember *member, Strings *warnings,
                   Error *error)
{
    bool (*const audits[])(const Bundle *, const BundleMember *, Strings *,
                           Error *) = {audit_version, audit_device_code};
    Arena *arena = bundle->arena;
    const char *name = name_normalize(arena, str_from(member->recipe->name));
    for (size_t i = 0; i < COUNT_OF(audits); i++) {
        if (audits[i](bundle, member, warnings, error))
            continue;
        const char *complaint = str_copy(arena, str_from(error->message));
        if (!strings_contain(bundle->accepted, name))
            return error_set(error, "%s (`--accept %s` takes it as it is)", complaint, name);
        VEC_PUSH(arena, warnings, complaint);
    }
    return true;
}

bool audit_stage(const Bundle *bundle, Error *error)
{
    Arena *arena = bundle->arena;
    Strings expected = {0};
    VEC_EACH (member, bundle->members)
        strings_add_all(arena, &expected, audit_installed(bundle, store_files(bundle, member)));
    Strings staged = audit_installed(bundle, bundle_stage(bundle));
    VEC_EACH (package, expected) {
        Str name;
        Str version;
        str_cut(str_from(*package), '=', &name, &version);
        const char *found = setting_find(staged, str_copy(arena, name));
        if (!str_is(version, found))
            return error_set(error, "%.*s %.*s was built, but the prefix has %s", STR_ARG(name),
                             STR_ARG(version), found ? found : "lost it");
    }
    return true;
}
