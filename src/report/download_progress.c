#include "report/download_progress.h"

#include "report/live_lines.h"

/* A bar fits 80 columns, since a wrapped line would not be erased. */
enum { NAME_WIDTH = 34, BAR_WIDTH = 20, MOST_BARS = 12 };

static void print_bar(Printer *printer, const Fetched *file)
{
    Arena *arena = printer->text.arena;
    print_cell(printer, STYLE_PLAIN, file->name, NAME_WIDTH);
    if (file->expected_size < LARGER(file->size, 1)) {
        print_line(printer, STYLE_DIM, "%s",
                   file->size ? string_from_size(arena, file->size) : "waiting");
        return;
    }
    int done = (int)(file->size * BAR_WIDTH / file->expected_size);
    print(printer, STYLE_GOOD, "%.*s", done, "====================");
    print(printer, STYLE_DIM, "%.*s", BAR_WIDTH - done, "--------------------");
    print_line(printer, STYLE_PLAIN, " %s of %s", string_from_size(arena, file->size),
               string_from_size(arena, file->expected_size));
}

static void print_arrival(Printer *printer, const Fetched *file)
{
    print(printer, STYLE_GOOD, "Downloaded ");
    print(printer, STYLE_PLAIN, "%s", file->name);
    print_line(printer, STYLE_DIM, " (%s)", string_from_size(printer->text.arena, file->size));
    VEC_EACH (problem, file->problems)
        print_line(printer, STYLE_WARNING, "  skipped %s", *problem);
}

static void show(void *context, Downloads downloads, const Fetched *finished)
{
    LiveLines *lines = context;
    Printer printer = live_lines_begin(lines);
    size_t bars = 0;
    if (finished && finished->state == FETCH_DOWNLOADED)
        print_arrival(&printer, finished);
    VEC_EACH (download, downloads) {
        const Fetched *file = download->result;
        if (lines->is_live && file->state == FETCH_RUNNING && bars < MOST_BARS) {
            print_bar(&printer, file);
            bars++;
        }
    }
    live_lines_end(lines, &printer, bars);
}

static void announce(void *context, const char *line)
{
    Printer printer = live_lines_begin(context);
    print_line(&printer, STYLE_PLAIN, "%s", line);
    live_lines_end(context, &printer, 0);
}

void downloads_show_progress(Arena *arena, bool color, DownloadOptions *options)
{
    LiveLines *lines = ARENA_NEW(arena, LiveLines);
    *lines = live_lines_open(arena, color);
    options->announce = announce;
    options->progress = show;
    options->context = lines;
}
