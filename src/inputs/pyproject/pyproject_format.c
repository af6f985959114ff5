/* A pyproject.toml that has no lock, and what stands in for one: setup.py, setup.cfg and a script's
 * own metadata. */
#include "inputs/input.h"
#include "os/file.h"
#include "os/glob.h"
#include "os/path.h"
#include "project/manifest/tool_tables.h"
#include "project/unlocked.h"

static Map matching_folders(Arena *arena, const LocalFolder *root, Strings patterns,
                            Strings *folders)
{
    Map seen = {0};
    VEC_EACH (pattern, patterns) {
        Strings found = glob_files(arena, root->path, path_join(arena, *pattern, "pyproject.toml"));
        VEC_EACH (path, found) {
            const char *folder = path_normalize(arena, path_parent(arena, *path));
            if (map_add_new(arena, &seen, str_from(path_settle(arena, folder))) && folders)
                VEC_PUSH(arena, folders, folder);
        }
    }
    return seen;
}

/* Loads the members, and says whether `own` is one. */
static bool load_members(Arena *arena, LocalFolders *folders, const LocalFolder *root,
                         const LocalFolder *own)
{
    Strings paths = {0};
    Map members = matching_folders(arena, root, root->manifest->member_patterns, &paths);
    Map excluded = matching_folders(arena, root, root->manifest->excluded_patterns, NULL);
    Str own_path = str_from(path_settle(arena, own->path));
    if (root != own && (!map_get(&members, own_path) || map_get(&excluded, own_path)))
        return false;
    folders->workspace = root;
    VEC_PUSH(arena, &paths, root->path);
    VEC_EACH (path, paths) {
        Str settled = str_from(path_settle(arena, *path));
        const LocalFolder *member = str_equal(settled, own_path) ? own
                                    : map_get(&excluded, settled)
                                        ? NULL
                                        : local_folders_load(arena, folders, *path);
        if (member && member->manifest->name)
            map_put(arena, &folders->members, str_from(member->manifest->name), member);
    }
    return true;
}

/* The nearest folder above with a pyproject.toml, or NULL. */
static const char *project_above(Arena *arena, const char *folder)
{
    for (const char *at = path_settle(arena, folder); !path_is_root(at);
         at = path_parent(arena, at)) {
        folder = path_normalize(arena, path_join(arena, folder, ".."));
        if (file_kind(path_join(arena, folder, "pyproject.toml")) == FILE_REGULAR)
            return folder;
    }
    return NULL;
}

static void find_workspace(Arena *arena, LocalFolders *folders, const LocalFolder *own)
{
    const char *above =
        own->manifest->workspace_place.source ? NULL : project_above(arena, own->path);
    const LocalFolder *root = above ? local_folders_load(arena, folders, above) : own;
    if (!root || !root->manifest->workspace_place.source ||
        !load_members(arena, folders, root, own) || root == own)
        return;
    /* The member's sources can name the root's indexes. */
    VEC_ADD_ALL(arena, &own->manifest->indexes, root->manifest->indexes);
    own->manifest->index_strategy = root->manifest->index_strategy;
}

static bool is_in_uv_workspace(Arena *arena, const char *folder)
{
    LocalFolders folders = {INSTALLER_UV};
    const LocalFolder *own = local_folders_load(arena, &folders, folder);
    if (own)
        find_workspace(arena, &folders, own);
    return folders.workspace != NULL;
}

static bool is_setup_file(const char *name)
{
    return str_in_list(str_from(name), "setup.py setup.cfg", ' ');
}

static bool has_script_block(Str text)
{
    return text_has_line(text, "# /// script");
}

static bool choose_installer(Arena *arena, const Project *project, Installer *installer,
                             Error *error)
{
    const Value *tree = NULL;
    *installer = project->installer;
    if (*installer == INSTALLER_UNNAMED && is_setup_file(path_name(project->source->path)))
        *installer = INSTALLER_PIP;
    if (*installer == INSTALLER_UNNAMED && project->format == input_inline_script.format)
        *installer = INSTALLER_UV;
    if (*installer != INSTALLER_UNNAMED)
        return true;
    if (!toml_parse(arena, project->source, &tree, error))
        return false;
    *installer = manifest_installer(tree);
    if (*installer == INSTALLER_PIP &&
        (file_kind(path_join(arena, project->folder, "uv.toml")) == FILE_REGULAR ||
         is_in_uv_workspace(arena, project->folder)))
        *installer = INSTALLER_UV;
    return true;
}

/* The root's sources serve its members, so the rules must see what those declare. */
static void add_locals(Arena *arena, Project *project, const Unlocked *unlocked)
{
    VEC_PUSH(arena, &project->locals, (LocalProject){unlocked->root->manifest, NULL, true});
    VEC_EACH (folder, unlocked->folders.all) {
        const Manifest *manifest = (*folder)->manifest;
        if (!manifest->name ||
            map_get(&unlocked->folders.members, str_from(manifest->name)) != *folder)
            continue;
        VEC_PUSH(arena, &project->lock->members, manifest->name);
        if (*folder == unlocked->root || unlocked->folders.workspace != unlocked->root)
            continue;
        LockedPackage *member = ARENA_NEW(arena, LockedPackage);
        *member = (LockedPackage){manifest->name, .origin = ORIGIN_FOLDER,
                                  .source = path_settle(arena, (*folder)->path)};
        VEC_PUSH(arena, &project->locals, (LocalProject){manifest, member, true});
    }
}

static bool read_manifest(Arena *arena, const Project *project, Manifest **manifest, Error *error)
{
    if (string_equal(path_name(project->source->path), "pyproject.toml"))
        return project_load_root_manifest(arena, project, manifest, error);
    if (project->format == input_inline_script.format)
        return manifest_read_script(arena, project->source, manifest, error);
    if (is_setup_file(path_name(project->source->path))) {
        *manifest = manifest_without_file(arena, project->source->path);
        return true;
    }
    return (project->manager->settings_file ? manifest_read : manifest_read_without_uv)(
        arena, project->source, manifest, error);
}

static const PackageManager pip = {"pip", "pip install", .sync = "pip install .",
                                   .sources = "pip's options",
                                   .add_command = requirements_as_written};

static const PackageManager script_manager = {"uv", "uv add --script", .sync = "uv run",
                                              .sources = "the script's [tool.uv.sources]",
                                              .add_command = requirements_as_written};

static const PackageManager *const managers[] = {
    [INSTALLER_PIP] = &pip,
    [INSTALLER_UV] = &manager_uv,
    [INSTALLER_POETRY] = &manager_poetry,
    [INSTALLER_PDM] = &manager_pdm,
};

static bool read_pyproject(Arena *arena, Project *project, Error *error)
{
    Unlocked *unlocked = ARENA_NEW(arena, Unlocked);
    Installer installer = INSTALLER_UNNAMED;
    Manifest *manifest = NULL;
    LocalFolder *root = NULL;
    if (!choose_installer(arena, project, &installer, error))
        return false;
    bool is_script = project->format == input_inline_script.format;
    project->manager = is_script ? &script_manager : managers[installer];
    project->installer = installer;
    unlocked->demand.installer = unlocked->folders.installer = installer;
    if (!read_manifest(arena, project, &manifest, error) ||
        !local_folders_add(arena, &unlocked->folders, project->folder, manifest, &root, error))
        return false;
    if (installer == INSTALLER_UV && !is_script)
        find_workspace(arena, &unlocked->folders, root);
    local_folders_follow_paths(arena, &unlocked->folders);
    if (value_get(value_get(manifest->tree, "tool"), "pixi"))
        unlocked->demand.unread = "[tool.pixi] is read only through its lock; run `pixi lock`";
    else if (!manifest->name && !manifest->declared.all.count && !unlocked->folders.workspace)
        unlocked->demand.unread = "the file declares no dependencies at all";
    else if (!manifest->name && !value_get(value_get(manifest->tree, "tool"), "poetry") &&
             !unlocked->folders.workspace)
        unlocked->demand.unread = "the file has no [project] to list the dependencies";
    unlocked->root = root;
    project->contents = unlocked;
    project->extras = manifest->extras;
    project->groups = manifest->groups;
    project->lock->requires_python = manifest->requires_python;
    project->lock->requires_python_place = manifest->requires_python_place;
    project->lock->platforms = manifest->platforms;
    add_locals(arena, project, unlocked);
    return manifest_read_repositories(arena, manifest, &unlocked->demand, error);
}

static bool has_name(const char *name)
{
    return string_equal(name, "pyproject.toml");
}

static bool has_content(Str text)
{
    return text_has_line(text, "[project]") || text_has_line(text, "[tool.poetry");
}

/* Many hold only the settings of linters, and leave the requirements to another file. */
static bool speaks_for_folder(Arena *arena, const char *path)
{
    Manifest *manifest = NULL;
    const char *folder = path_parent(arena, path);
    if (!project_load_manifest(arena, folder, &manifest, NULL) || !manifest ||
        !manifest_add_tool_tables(arena, manifest, INSTALLER_PIP, NULL) ||
        manifest->workspace_place.source)
        return true;
    if (VEC_ANY(declared, manifest->declared.all,
                (*declared)->section == SECTION_DEPENDENCIES && !(*declared)->list))
        return true;
    if (declarations_of(&manifest->declared, "torch") && manifest->name &&
        !manifest->has_dynamic_dependencies)
        return true;
    Strings names = folder_names(arena, folder);
    VEC_EACH (name, names) {
        const Input *other = input_of_name(*name);
        if (other && other != &input_pyproject && other != &input_setup && other->format &&
            !other->format->is_lock)
            return false;
    }
    return manifest->name || manifest->groups.count;
}

static const ProjectFormat format = {.read = read_pyproject, .stack = unlocked_stack};

const Input input_pyproject = {
    .name = "pyproject.toml",
    .has_name = has_name,
    .has_content = has_content,
    .speaks_for_folder = speaks_for_folder,
    .format = &format,
};

/* A setup.cfg is mostly for linters, and otherwise has a setup.py or a pyproject.toml beside it. */
static bool setup_speaks_for_folder(Arena *arena, const char *path)
{
    const Source *source = NULL;
    return string_equal(path_name(path), "setup.py")
               ? file_read_source(arena, path, &source, NULL) &&
                     str_contains(source->text, "setup(")
               : file_kind(path_join(arena, path_parent(arena, path), "setup.py")) ==
                         FILE_MISSING &&
                     file_read_source(arena, path, &source, NULL) &&
                     text_has_line(source->text, "[options]");
}

const Input input_setup = {
    .name = "setup.py",
    .has_name = is_setup_file,
    .speaks_for_folder = setup_speaks_for_folder,
    .format = &format,
};

static const ProjectFormat script_format = {.read = read_pyproject, .stack = unlocked_stack};

const Input input_inline_script = {
    .name = "a script with inline metadata",
    .has_content = has_script_block,
    .format = &script_format,
};
