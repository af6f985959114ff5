#include "os/stream.h"

#include <errno.h>
#include <fcntl.h>
#include <io.h>
#include <stdlib.h>

#include "base/damage.h"
#include "os/file.h"
#include "os/windows/api.h"

static HANDLE handle_of(int descriptor)
{
    return (HANDLE)_get_osfhandle(descriptor);
}

/* A console's own code page is seldom UTF-8, so it gets wide characters. */
static bool write_to_console(HANDLE console, Str data)
{
    WCHAR wide[4 * KIB];
    while (data.len > 0) {
        size_t size = SMALLER(data.len, COUNT_OF(wide));
        while (size > 1 && size < data.len && (data.ptr[size] & 0xC0) == 0x80)
            size--;
        int count = MultiByteToWideChar(CP_UTF8, 0, data.ptr, (int)size, wide, COUNT_OF(wide));
        if (!WriteConsoleW(console, wide, (DWORD)count, &(DWORD){0}, NULL))
            return false;
        data = str_skip(data, size);
    }
    return true;
}

bool stream_write(int descriptor, Str data)
{
    HANDLE handle = handle_of(descriptor);
    errno = EIO;
    if (GetConsoleMode(handle, &(DWORD){0}))
        return write_to_console(handle, data);
    for (DWORD written = 0; data.len > 0; data = str_skip(data, written)) {
        if (!WriteFile(handle, data.ptr, (DWORD)SMALLER(data.len, MIB), &written, NULL)) {
            errno = GetLastError() == ERROR_DISK_FULL ? ENOSPC : EPIPE;
            return false;
        }
    }
    return true;
}

bool stream_read_input(Text *text, size_t limit)
{
    char buffer[16 * KIB];
    /* A console ends its input with Ctrl-Z, which only text mode knows. */
    _setmode(STREAM_INPUT, _isatty(STREAM_INPUT) ? _O_TEXT : _O_BINARY);
    for (int got; (got = _read(STREAM_INPUT, buffer, sizeof buffer)) != 0;) {
        text_add_str(text, (Str){buffer, got > 0 ? (size_t)got : 0});
        if (got < 0 || text->len > limit)
            return false;
    }
    return true;
}

char stream_read_answer(void)
{
    char line[256];
    return (char)(_read(STREAM_INPUT, line, sizeof line) > 0 ? line[0] : 0);
}

bool stream_is_terminal(int descriptor)
{
    DWORD mode;
    HANDLE handle = handle_of(descriptor);
    return GetConsoleMode(handle, &mode) &&
           (descriptor == STREAM_INPUT ||
            SetConsoleMode(handle, mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING));
}

int stream_reserve_output(void)
{
    int reserved = _dup(STREAM_OUTPUT);
    _dup2(STREAM_ERROR, STREAM_OUTPUT);
    return reserved;
}

void stream_restore_output(int reserved)
{
    _dup2(reserved, STREAM_OUTPUT);
    _close(reserved);
}

bool text_convert(Arena *arena, const char *from, const char *to, Str *text, Error *error)
{
    bool is_encoding = string_equal(from, "UTF-8");
    bool is_big_endian = string_equal(is_encoding ? to : from, "UTF-16BE");
    int length = (int)text->len;
    char *out = arena_alloc(arena, 2 * text->len + 2, 1);
    char *wide = is_encoding ? out : str_copy(arena, *text);
    int units = is_encoding
                    ? MultiByteToWideChar(CP_UTF8, 0, text->ptr, length, (WCHAR *)out, length)
                    : length / 2;
    if (is_big_endian)
        _swab(wide, wide, 2 * units);
    int size = is_encoding ? 2 * units
                           : WideCharToMultiByte(CP_UTF8, WC_ERR_INVALID_CHARS, (WCHAR *)wide,
                                                 units, out, 2 * length, NULL, NULL);
    if (!is_encoding && (length % 2 || (length && !size)))
        return error_set(error, "it is cut short, or " MIXED_ENCODINGS);
    *text = (Str){out, (size_t)size};
    return true;
}
