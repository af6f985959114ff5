#include <errno.h>
#include <io.h>

#include "os/env.h"
#include "os/file.h"
#include "os/file_status.h"
#include "os/foreground.h"
#include "os/path.h"
#include "os/windows/api.h"

/* Only an .exe counts: a .bat would have its arguments read again by cmd. */
static const char *if_program(Arena *arena, const char *path)
{
    Str name = str_from(path);
    bool has_suffix = name.len > 4 && str_is_ignoring_case(str_skip(name, name.len - 4), ".exe");
    path = has_suffix ? path : string_format(arena, "%s.exe", path);
    return file_kind(path) == FILE_REGULAR ? path_resolve(arena, path) : NULL;
}

/* Unlike Windows itself, it does not look in the working directory. */
const char *program_find(Arena *arena, const char *name)
{
    if (path_name(name) != name)
        return if_program(arena, name);
    for (Str rest = str_from(env_get("PATH")), folder; str_split(&rest, ';', &folder);) {
        const char *found =
            folder.len ? if_program(arena, path_join(arena, str_copy(arena, folder), name)) : NULL;
        if (found)
            return found;
    }
    return NULL;
}

/* As the C runtime splits it again: backslashes count double only before a quote. */
static void add_argument(Text *line, const char *argument)
{
    size_t backslashes = 0;
    text_add(line, line->len ? " \"" : "\"");
    for (; *argument; argument++) {
        if (*argument == '"')
            text_repeat(line, '\\', backslashes + 1);
        backslashes = *argument == '\\' ? backslashes + 1 : 0;
        text_add_char(line, *argument);
    }
    text_repeat(line, '\\', backslashes);
    text_add_char(line, '"');
}

static bool names_same_variable(Arena *arena, Str a, Str b)
{
    return str_is_ignoring_case(str_take_until(&a, "="), str_copy(arena, str_take_until(&b, "=")));
}

static Str environment_block(Arena *arena, Strings changes)
{
    Strings ours = env_all(arena);
    Strings settings =
        VEC_FILTER(arena, setting, ours,
                   !VEC_ANY(change, changes,
                            names_same_variable(arena, str_from(*change), str_from(*setting))));
    VEC_EACH (change, changes) {
        if (strchr(*change, '='))
            VEC_PUSH(arena, &settings, *change);
    }
    Text block = {arena};
    VEC_EACH (setting, settings)
        text_add_str(&block, (Str){*setting, strlen(*setting) + 1});
    text_add_str(&block, (Str){"\0", 2});
    return text_str(&block);
}

bool spawn_start(Arena *arena, Strings arguments, Strings changes, HANDLE streams[3], HANDLE job,
                 HANDLE *process, Error *error)
{
    const char *program = program_find(arena, arguments.items[0]);
    if (!program)
        return error_from_errno(error, arguments.items[0], ENOENT);
    Text line = {arena};
    add_argument(&line, string_replace(arena, str_from(program), "/", "\\"));
    for (size_t i = 1; i < arguments.count; i++)
        add_argument(&line, arguments.items[i]);
    Str environment = environment_block(arena, changes);
    text_convert(arena, "UTF-8", "UTF-16LE", &environment, NULL);
    for (int i = 0; i < 3; i++)
        SetHandleInformation(streams[i], HANDLE_FLAG_INHERIT, HANDLE_FLAG_INHERIT);
    STARTUPINFOA start = {.cb = sizeof start,
                          .dwFlags = STARTF_USESTDHANDLES,
                          .hStdInput = streams[0],
                          .hStdOutput = streams[1],
                          .hStdError = streams[2]};
    PROCESS_INFORMATION started;
    if (!CreateProcessA(NULL, (char *)text_string(&line), NULL, NULL, TRUE,
                        CREATE_SUSPENDED | CREATE_UNICODE_ENVIRONMENT, (void *)environment.ptr,
                        NULL, &start, &started))
        return error_from_windows(error, arguments.items[0]);
    if (job)
        AssignProcessToJobObject(job, started.hProcess);
    ResumeThread(started.hThread);
    CloseHandle(started.hThread);
    *process = started.hProcess;
    return true;
}

bool foreground_run(Arena *arena, Strings command, Strings settings, CommandEnd *end, Error *error)
{
    HANDLE streams[3];
    HANDLE process = NULL;
    DWORD status = 0;
    for (int i = 0; i < 3; i++)
        streams[i] = (HANDLE)_get_osfhandle(i);
    if (!spawn_start(arena, command, settings, streams, NULL, &process, error))
        return false;
    WaitForSingleObject(process, INFINITE);
    GetExitCodeProcess(process, &status);
    handle_close(&process);
    *end = (CommandEnd){(int)status};
    return true;
}
