#include "extension/render.h"

#include "formats/json_writer.h"
#include "os/path.h"

enum { REMARK_INDENT = 2 };

void build_report_write_json(Text *out, const BuildReport *report)
{
    JsonWriter json = {out};
    json_begin_document(&json);
    json_put_bool(&json, "ok", !report->failure);
    json_put_string(&json, "error", report->failure);
    json_begin_array(&json, "extensions");
    VEC_EACH (item, report->extensions) {
        const BuildResult *result = *item;
        json_begin_object(&json, NULL);
        json_put_string(&json, "name", result->name);
        json_put_string(&json, "path", result->path);
        json_put_string(&json, "status", build_status_name(result->status));
        json_put_string(&json, "gpu", result->gpu);
        json_put_strings(&json, "archs", result->archs);
        json_put_number(&json, "compiled", result->compiled);
        json_put_strings(&json, "compiled_archs", result->compiled_archs);
        json_put_strings(&json, "reasons", result->reasons);
        json_put_strings(&json, "shortcuts", result->shortcuts);
        json_put_strings(&json, "hints", result->hints);
        json_put_strings(&json, "notes", result->notes);
        json_put_strings(&json, "warnings", result->warnings);
        if (result->status == BUILD_PLANNED)
            json_put_strings(&json, "commands", result->commands);
        json_end_object(&json);
    }
    json_end_array(&json);
    json_end_object(&json);
}

static void print_result(Printer *out, const BuildResult *result, bool explain)
{
    Arena *arena = out->text.arena;
    static const Style styles[] = {[BUILD_FAILED] = STYLE_ERROR,
                                   [BUILD_BUILT] = STYLE_GOOD,
                                   [BUILD_CACHED] = STYLE_GOOD,
                                   [BUILD_SKIPPED] = STYLE_DIM};
    print(out, styles[result->status], "%-7s", build_status_name(result->status));
    print(out, STYLE_BOLD, " %s", result->name);
    if (result->path) {
        const char *below = path_below(path_absolute(arena, "."), result->path);
        print(out, STYLE_PLAIN, "  %s", below ? below : result->path);
    }
    if (result->archs.count > 0)
        print(out, STYLE_DIM, "  (%s %s)", result->gpu, strings_join(arena, result->archs, ";"));
    print_newline(out);
    if (!explain)
        return;
    VEC_EACH (reason, result->reasons)
        print_line(out, STYLE_PLAIN, "  %s", *reason);
    VEC_EACH (shortcut, result->shortcuts)
        print_line(out, STYLE_PLAIN, "  %s", *shortcut);
    if (result->compiled_archs.count > 0)
        print_line(out, STYLE_PLAIN, "  device code was compiled for %s",
                   strings_prose(arena, result->compiled_archs, "and"));
    if (result->status == BUILD_CACHED)
        print_line(out, STYLE_PLAIN, "  the cache has it for these sources, headers and flags");
}

void build_report_print(Printer *out, const BuildReport *report, bool explain)
{
    bool is_dry_run = VEC_ANY(result, report->extensions, (*result)->status == BUILD_PLANNED);
    VEC_EACH (result, report->extensions) {
        VEC_EACH (command, (*result)->commands)
            print_line(out, STYLE_PLAIN, "%s", *command);
        if (!is_dry_run)
            print_result(out, *result, explain);
    }
}

static void print_remarks(Printer *err, Style style, const char *label, const char *name,
                          Strings remarks)
{
    VEC_EACH (remark, remarks) {
        print(err, style, "%s", label);
        print(err, STYLE_PLAIN, ": %s: ", name);
        print_block(err, STYLE_PLAIN, *remark, REMARK_INDENT);
    }
}

void build_report_print_remarks(Printer *err, const BuildReport *report)
{
    VEC_EACH (result, report->extensions) {
        print_remarks(err, STYLE_ACCENT, "note", (*result)->name, (*result)->notes);
        print_remarks(err, STYLE_ACCENT, "hint", (*result)->name, (*result)->hints);
        print_remarks(err, STYLE_WARNING, "warning", (*result)->name, (*result)->warnings);
    }
    if (report->failure) {
        print(err, STYLE_ERROR, "error");
        print(err, STYLE_PLAIN, ": ");
        print_block(err, STYLE_PLAIN, report->failure, 0);
    }
}

void cache_usage_write_json(Text *out, const char *root, CacheUsage usage, uint64_t limit)
{
    JsonWriter json = {out};
    json_begin_document(&json);
    json_put_string(&json, "folder", root);
    json_put_string(&json, "format", CACHE_FORMAT);
    json_put_number(&json, "size", usage.size);
    json_put_number(&json, "limit", limit);
    json_put_number(&json, "entries", usage.entries);
    json_put_number(&json, "removed_size", usage.removed_size);
    json_put_number(&json, "removed_entries", usage.removed_entries);
    json_end_object(&json);
}

void cache_usage_print(Printer *out, const char *root, CacheUsage usage, uint64_t limit)
{
    Arena *arena = out->text.arena;
    if (usage.removed_entries > 0)
        print_line(out, STYLE_PLAIN, "Removed %s", string_from_size(arena, usage.removed_size));
    print(out, STYLE_BOLD, "%s", root);
    print_line(out, STYLE_PLAIN, ": %s of %s, in %zu %s", string_from_size(arena, usage.size),
               string_from_size(arena, limit), usage.entries,
               usage.entries == 1 ? "entry" : "entries");
}
