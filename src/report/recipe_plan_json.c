#include "gpu/arch_flags.h"
#include "report/check_json.h"
#include "report/merged_findings.h"
#include "report/recipe_plan.h"

typedef struct {
    JsonWriter json;
    Locator locator;
    RecipeValues values;
} PlanWriter;

static void put_late(PlanWriter *writer, const char *key, const char *text)
{
    json_put_string(&writer->json, key,
                    recipe_expand(writer->json.out->arena, text, &writer->values));
}

static void put_file(JsonWriter *json, const RecipeFile *file)
{
    Strings sums = file->sha256;
    json_put_string(json, "filename", file->filename);
    json_put_strings(json, "urls", file->urls);
    json_put_string(json, "sha256", sums.count ? sums.items[0] : NULL);
    json_put_strings(json, "other_sha256",
                     sums.count ? (Strings){sums.items + 1, sums.count - 1, 0} : sums);
}

static void put_files(JsonWriter *json, const RecipePackage *package)
{
    json_begin_array(json, "sources");
    VEC_EACH (source, package->sources) {
        json_begin_object(json, NULL);
        put_file(json, &source->file);
        json_put_string(json, "download_filename", source->file.download_filename);
        if (source->checkout) {
            json_put_string(json, "git_url", source->checkout->url);
            json_put_string(json, "git_ref", source->checkout->ref);
        }
        json_end_object(json);
    }
    json_end_array(json);
    json_begin_array(json, "patches");
    VEC_EACH (patch, package->patches) {
        json_begin_object(json, NULL);
        put_file(json, &patch->file);
        if (patch->level < 0)
            json_put_null(json, "level");
        else
            json_put_number(json, "level", (uint64_t)patch->level);
        json_put_string(json, "folder", patch->subfolder);
        json_put_bool(json, "copy", patch->is_copy);
        if (patch->time != PATCH_SOURCE)
            json_put_string(json, "after_install_of",
                            patch->time == PATCH_AFTER_ALL ? "all" : "package");
        json_end_object(json);
    }
    json_end_array(json);
}

static void put_package(PlanWriter *writer, const RecipePackage *package)
{
    JsonWriter *json = &writer->json;
    json_begin_object(json, NULL);
    json_put_string(json, "name", package->name);
    json_put_string(json, "version", package->version);
    put_files(json, package);
    if (package->is_dummy)
        json_put_bool(json, "dummy", true);
    json_put_bool(json, "use_pip", package->use_pip);
    put_late(writer, "preinstallopts", package->preinstallopts);
    put_late(writer, "installopts", package->installopts);
    json_put_strings(json, "imports", package->modulenames);
    put_late(writer, "test", package->test);
    json_put_bool(json, "testinstall", package->testinstall);
    json_end_object(json);
}

static void put_prerequisite(JsonWriter *json, const Prerequisite *prerequisite)
{
    static const char *const needs[] = {
        [NEED_TOOLCHAIN] = "toolchain", [NEED_BUILD] = "build", [NEED_RUN] = "run"};
    const RecipeDependency *dependency = prerequisite->dependency;
    json_begin_object(json, NULL);
    json_put_string(json, "name", dependency->name);
    json_put_string(json, "version", dependency->version);
    json_put_string(json, "versionsuffix", dependency->versionsuffix);
    json_put_string(json, "need", needs[dependency->need]);
    json_put_string(json, "state", prerequisite_state_name(prerequisite->state));
    json_put_string(json, "found_version", prerequisite->version);
    json_put_string(json, "root", prerequisite->root);
    json_put_string(json, "module", prerequisite->module);
    json_end_object(json);
}

static void put_unsupported(PlanWriter *writer, const RecipeUnsupported *item)
{
    JsonWriter *json = &writer->json;
    json_begin_object(json, NULL);
    json_put_string(json, "parameter", item->parameter);
    json_put_string(json, "package", item->package);
    json_put_string(json, "reason", item->reason);
    json_put_number(json, "line", locate(&writer->locator, item->place).line);
    json_end_object(json);
}

/* Those that several targets share are given once. */
static void put_findings(PlanWriter *writer, CheckResults results)
{
    Arena *arena = writer->json.out->arena;
    MergedFindings merged = merge_findings(arena, results);
    Findings findings = {0};
    VEC_EACH (item, merged) {
        Finding *finding = ARENA_NEW(arena, Finding);
        *finding = *(*item)->finding;
        VEC_PUSH(arena, &findings, finding);
    }
    json_put_findings(&writer->json, &writer->locator, findings);
}

void recipe_plan_write_json(Text *out, const CheckedRecipe *checked)
{
    const RecipePlan *plan = &checked->plan;
    const Recipe *recipe = &plan->recipe;
    PlanWriter writer = {{.out = out}, {out->arena}, recipe_plan_values(plan)};
    JsonWriter *json = &writer.json;
    json_begin_document(json);
    json_put_string(json, "name", recipe->name);
    json_put_string(json, "version", recipe->version);
    json_put_string(json, "versionsuffix", recipe->versionsuffix);
    json_put_string(json, "full_version", recipe->full_version);
    json_put_string(json, "python", plan->python_path);
    json_put_strings(json, "archs", arch_list_strings(out->arena, plan->archs));
    json_begin_array(json, "packages");
    VEC_EACH (package, recipe->packages)
        put_package(&writer, package);
    json_end_array(json);
    json_begin_array(json, "prerequisites");
    VEC_EACH (prerequisite, plan->prerequisites)
        put_prerequisite(json, prerequisite);
    json_end_array(json);
    json_begin_array(json, "unsupported");
    VEC_EACH (item, recipe->unsupported)
        put_unsupported(&writer, item);
    json_end_array(json);
    put_findings(&writer, checked->results);
    json_end_object(json);
}
