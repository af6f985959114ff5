#include "formats/json_writer.h"
#include "os/path.h"
#include "report/check_report.h"
#include "report/locator.h"
#include "report/merged_findings.h"
#include "rules/rules.h"

static void put_text(JsonWriter *json, const char *key, const char *text)
{
    json_begin_object(json, key);
    json_put_string(json, "text", text);
    json_end_object(json);
}

static void put_tool(JsonWriter *json)
{
    json_begin_object(json, "tool");
    json_begin_object(json, "driver");
    json_put_string(json, "name", "torchready");
    json_put_string(json, "version", TORCHREADY_VERSION);
    json_begin_array(json, "rules");
    for (const Rule *const *rule = all_rules; *rule; rule++) {
        json_begin_object(json, NULL);
        json_put_string(json, "id", (*rule)->name);
        put_text(json, "shortDescription", (*rule)->summary);
        put_text(json, "fullDescription", (*rule)->details);
        json_begin_object(json, "defaultConfiguration");
        json_put_string(json, "level", severity_name((*rule)->severity));
        json_end_object(json);
        json_end_object(json);
    }
    json_end_array(json);
    json_end_object(json);
    json_end_object(json);
}

static const char *path_as_uri(Arena *arena, const char *path)
{
    Text uri = {.arena = arena};
    text_add(&uri, !path_is_absolute(path) ? "" : path[0] == '/' ? "file://" : "file:///");
    for (; *path; path++) {
        if (is_alphanumeric(*path) || strchr("/-._~", *path))
            text_add_char(&uri, *path);
        else
            text_printf(&uri, "%%%02X", (unsigned char)*path);
    }
    return text_string(&uri);
}

static void put_location(JsonWriter *json, Locator *locator, const MergedFinding *merged)
{
    Place place = merged->finding->place;
    Position position = locate(locator, place);
    json_begin_object(json, NULL);
    json_begin_object(json, "physicalLocation");
    json_begin_object(json, "artifactLocation");
    json_put_string(
        json, "uri",
        path_as_uri(locator->arena, place.source ? place.source->path : merged->subject));
    json_end_object(json);
    if (position.line) {
        json_begin_object(json, "region");
        json_put_number(json, "startLine", position.line);
        json_put_number(json, "startColumn", position.column);
        json_end_object(json);
    }
    json_end_object(json);
    json_end_object(json);
}

void check_write_sarif(Text *out, CheckResults results)
{
    JsonWriter json = {.out = out};
    Locator locator = {out->arena};
    json_begin_object(&json, NULL);
    json_put_string(&json, "$schema", "https://json.schemastore.org/sarif-2.1.0.json");
    json_put_string(&json, "version", "2.1.0");
    json_begin_array(&json, "runs");
    json_begin_object(&json, NULL);
    put_tool(&json);
    json_put_string(&json, "columnKind", "unicodeCodePoints");
    json_begin_array(&json, "results");
    MergedFindings findings = merge_findings(out->arena, results);
    VEC_EACH (merged, findings) {
        json_begin_object(&json, NULL);
        json_put_string(&json, "ruleId", (*merged)->finding->rule->name);
        json_put_string(&json, "level", severity_name((*merged)->severity));
        put_text(&json, "message", merged_finding_text(out->arena, *merged));
        json_begin_array(&json, "locations");
        put_location(&json, &locator, *merged);
        json_end_array(&json);
        json_end_object(&json);
    }
    json_end_array(&json);
    json_end_object(&json);
    json_end_array(&json);
    json_end_object(&json);
}
