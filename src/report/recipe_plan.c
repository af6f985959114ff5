#include "report/recipe_plan.h"

#include "gpu/arch_flags.h"
#include "report/check_report.h"
#include "report/table.h"

enum { LABEL_WIDTH = 8, SHOWN_DIGITS = 12 };

static void print_label(Printer *out, const char *label)
{
    print(out, STYLE_DIM, "   %-*s ", LABEL_WIDTH, label);
}

static void print_field(Printer *out, const char *label, const char *text)
{
    if (!text || !*text)
        return;
    print_label(out, label);
    print_block(out, STYLE_PLAIN, text, LABEL_WIDTH + 4);
}

static void print_file(Printer *out, const char *label, const RecipeFile *file)
{
    print_label(out, label);
    print(out, STYLE_PLAIN, "%s  ", file->filename);
    if (file->sha256.count > 0)
        print_line(out, STYLE_DIM, "sha256 %.*s", SHOWN_DIGITS, file->sha256.items[0]);
    else
        print_line(out, STYLE_ERROR, "no checksum");
    VEC_EACH (url, file->urls)
        print_field(out, url == file->urls.items ? "from" : "or", *url);
}

static void print_package(Printer *out, const RecipePackage *package, const RecipeValues *values)
{
    Arena *arena = out->text.arena;
    print_newline(out);
    print_line(out, STYLE_ACCENT, " %s %s", package->name, package->version);
    VEC_EACH (source, package->sources) {
        print_file(out, "source", &source->file);
        if (source->checkout)
            print_field(out, "from",
                        string_format(out->text.arena, "%s at %s", source->checkout->url,
                                      source->checkout->ref));
    }
    VEC_EACH (patch, package->patches)
        print_file(out, patch->is_copy ? "copy" : "patch", &patch->file);
    if (*package->preinstallopts || *package->installopts || !package->use_pip) {
        const char *command = string_format(
            arena, "%s %s %s", package->preinstallopts,
            package->use_pip ? "pip install" : "python setup.py install", package->installopts);
        print_field(out, "build",
                    recipe_expand(arena, str_copy(arena, str_trim(str_from(command))), values));
    }
    print_field(out, "import", strings_join(arena, package->modulenames, ", "));
    print_field(out, "test", recipe_expand(arena, package->test, values));
}

static void print_prerequisites(Printer *out, Prerequisites prerequisites)
{
    Table table = {.arena = out->text.arena, .columns = 5, .indent = 1};
    table_add_header(&table, "prerequisite|wanted|from|found|where");
    VEC_EACH (item, prerequisites) {
        table_add(&table, STYLE_PLAIN, item->dependency->name);
        table_add(&table, STYLE_PLAIN, item->dependency->version);
        table_add(&table,
                  item->state == PREREQUISITE_MISSING  ? STYLE_ERROR
                  : item->state == PREREQUISITE_WAIVED ? STYLE_WARNING
                                                       : STYLE_GOOD,
                  prerequisite_state_name(item->state));
        table_add(&table, STYLE_PLAIN, item->version);
        table_add(&table, STYLE_DIM, item->module ? item->module : item->root);
    }
    print_newline(out);
    table_print(out, &table);
}

void recipe_plan_print(Printer *out, const CheckedRecipe *checked)
{
    Arena *arena = out->text.arena;
    const RecipePlan *plan = &checked->plan;
    const Recipe *recipe = &plan->recipe;
    print(out, STYLE_BOLD, "%s %s", recipe->name, recipe->full_version);
    print_line(out, STYLE_PLAIN, ": %zu package%s", recipe->packages.count,
               recipe->packages.count == 1 ? "" : "s");
    print_field(out, "python", plan->python_path);
    if (plan->archs.count > 0)
        print_field(out, "archs",
                    string_format(arena, "%s, from %s",
                                  strings_join(arena, arch_list_strings(arena, plan->archs), ";"),
                                  plan->archs_origin));
    RecipeValues values = recipe_plan_values(plan);
    VEC_EACH (package, recipe->packages)
        print_package(out, package, &values);
    if (plan->prerequisites.count > 0)
        print_prerequisites(out, plan->prerequisites);
    check_print_findings(out, checked->results);
}
