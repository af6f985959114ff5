#include "os/process.h"

const char *process_describe_end(Arena *arena, const ProcessSpec *spec, const ProcessResult *result)
{
    if (result->end == PROCESS_EXITED)
        return string_format(arena, "exited with status %d", result->code);
    if (result->end == PROCESS_SIGNALLED)
        return string_format(arena,
                             result->code < 0 ? "crashed (exception 0x%X)" : "crashed (signal %u)",
                             (unsigned)result->code);
    if (result->end == PROCESS_TIMED_OUT)
        return string_format(arena, "timed out after %.3g seconds",
                             (double)spec->time_limit_ms / 1000);
    return "ended early";
}

const char *process_last_words(Arena *arena, const ProcessResult *result)
{
    Str errors = str_trim(result->errors);
    size_t line_end = str_find_last_char(errors, '\n');
    return str_copy(arena, line_end == STR_NOT_FOUND ? errors : str_skip(errors, line_end + 1));
}
