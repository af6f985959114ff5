#include "report/snippet.h"

#include "base/url.h"

/* A lock can have lines of 10,000 characters. */
enum { MOST_BEFORE = 60, MOST_UNDERLINED = 100, MOST_AFTER = 80 };

static size_t character_start(Str line, size_t at)
{
    while (at > 0 && at < line.len && ((unsigned char)line.ptr[at] & 0xC0) == 0x80)
        at--;
    return at < line.len ? at : line.len;
}

static void print_margin(Printer *printer, size_t margin)
{
    print_spaces(printer, margin);
    print(printer, STYLE_ACCENT, " |");
}

size_t snippet_print(Printer *printer, Locator *locator, Place place, Style underline)
{
    Arena *arena = locator->arena;
    Position position = locate(locator, place);
    const char *number = string_format(arena, "%zu", position.line);
    size_t margin = strlen(number);
    if (!place.source)
        return margin;
    print_spaces(printer, margin);
    print(printer, STYLE_ACCENT, "--> ");
    print_line(printer, STYLE_PLAIN, "%s", locate_as_text(locator, place));
    if (position.line_text.len == 0)
        return margin;

    /* Credentials are masked before the line is cut, while their URL can still be recognized. */
    Str line = url_mask_credentials(arena, position.line_text);
    size_t line_offset = (size_t)(position.line_text.ptr - place.source->text.ptr);
    size_t from = place.span.start > line_offset ? place.span.start - line_offset : 0;
    size_t length = place.span.end > place.span.start ? place.span.end - place.span.start : 0;
    size_t to = character_start(line, from + (length < MOST_UNDERLINED ? length : MOST_UNDERLINED));
    size_t left = character_start(line, from > MOST_BEFORE ? from - MOST_BEFORE : 0);
    size_t right = character_start(line, to + MOST_AFTER);
    const char *lead = left > 0 ? "..." : "";

    print_margin(printer, margin);
    print_newline(printer);
    print(printer, STYLE_ACCENT, "%s | ", number);
    print_line(printer, STYLE_PLAIN, "%s%.*s%s", lead, STR_ARG(str_slice(line, left, right)),
               right < line.len ? "..." : "");
    print_margin(printer, margin);
    print_spaces(printer, 1 + strlen(lead) + printed_width(arena, str_slice(line, left, from)));
    size_t width = printed_width(arena, str_slice(line, from, to));
    Text carets = {.arena = arena};
    text_repeat(&carets, '^', width ? width : 1);
    print_line(printer, underline, "%s", text_string(&carets));
    return margin;
}
