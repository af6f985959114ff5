#include "report/fixes.h"

#include "report/unified_diff.h"

void fixes_print(Printer *out, const Fixes *fixes, bool were_written)
{
    VEC_EACH (fix, fixes->fixes) {
        if (fix->status == FIX_MADE)
            print(out, STYLE_GOOD, "%s", were_written ? "fixed" : "would fix");
        else
            print(out, STYLE_WARNING, "not fixed");
        print_line(out, STYLE_PLAIN, "[%s] %s: %s", fix->rule, fix->file, fix->description);
        if (fix->reason)
            print_line(out, STYLE_PLAIN, "  %s%s", fix->reason,
                       fix->status == FIX_UNSAFE ? "; --unsafe-fixes allows that" : "");
    }
    if (fixes->fixes.count == 0)
        print_line(out, STYLE_PLAIN, "there is nothing that --fix can fix");
    VEC_EACH (command, fixes->commands) {
        if (were_written)
            print_line(out, STYLE_BOLD, "the lock is not edited: run `%s`, then check again",
                       *command);
    }
}

void fixes_print_diff(Printer *out, const Fixes *fixes)
{
    VEC_EACH (change, fixes->changes)
        unified_diff_print(out, change->before, change->after);
}

void fixes_put_json(JsonWriter *json, const Fixes *fixes)
{
    static const char *const statuses[] = {"fixed", "unsafe", "declined"};
    json_begin_array(json, "fixes");
    VEC_EACH (fix, fixes->fixes) {
        json_begin_object(json, NULL);
        json_put_string(json, "status", statuses[fix->status]);
        json_put_string(json, "rule", fix->rule);
        json_put_string(json, "file", fix->file);
        json_put_string(json, "description", fix->description);
        json_put_string(json, "reason", fix->reason);
        json_end_object(json);
    }
    json_end_array(json);
    json_begin_array(json, "changes");
    VEC_EACH (change, fixes->changes) {
        Printer diff = {.text = {.arena = json->out->arena}};
        unified_diff_print(&diff, change->before, change->after);
        json_begin_object(json, NULL);
        json_put_string(json, "file", change->before->path);
        json_put_string(json, "diff", text_string(&diff.text));
        json_end_object(json);
    }
    json_end_array(json);
}
