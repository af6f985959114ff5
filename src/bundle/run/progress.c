#include "bundle/run/progress.h"

#include "bundle/run/store.h"
#include "os/clock.h"
#include "os/file_change.h"
#include "os/file_status.h"
#include "os/path.h"

RunProgress progress_open(Bundle *bundle, ProgressDisplay display)
{
    size_t count = bundle->members.count + 1;
    Arena *arena = bundle->arena;
    return (RunProgress){bundle, display, arena_child(arena),
                         ARENA_ARRAY(arena, ProgressRow, count), count};
}

void progress_start(RunProgress *progress, size_t index)
{
    ProgressRow *row = &progress->rows[index];
    if (!row->is_running)
        row->started_ms = clock_milliseconds();
    row->is_running = true;
    row->queued = NULL;
}

/* A step that finds the disk or a quota full cannot write that down, so it is tried from here. */
static const char *with_full_disk(const Bundle *bundle, const char *failure)
{
    enum { PROBE_BYTES = 256 * KIB };
    Arena *arena = bundle->arena;
    const char *folders[] = {bundle->work, bundle->store};
    Str zeros = {ARENA_ARRAY(arena, char, PROBE_BYTES), PROBE_BYTES};
    for (size_t i = 0; i < COUNT_OF(folders); i++) {
        const char *path = path_join(arena, folders[i], ".probe");
        Error error;
        bool is_full =
            file_kind(folders[i]) == FILE_FOLDER && !file_write_scratch(path, zeros, &error);
        tree_remove(path);
        if (is_full)
            return string_format(arena, "cannot write in %s:%s", folders[i],
                                 strrchr(error.message, ':') + 1);
    }
    return failure;
}

void progress_end(RunProgress *progress, size_t index, const char *trouble)
{
    ProgressRow *row = &progress->rows[index];
    row->is_running = false;
    row->queued = NULL;
    row->status = status_read(progress->bundle, index);
    if (!row->status.failure)
        row->status.failure = trouble;
    if (row->status.failure)
        row->status.failure = with_full_disk(progress->bundle, row->status.failure);
    store_refresh_after(progress->bundle, index);
}

static void show(const RunProgress *progress)
{
    if (progress->display.show)
        progress->display.show(progress->display.context, progress);
}

void progress_update(RunProgress *progress)
{
    /* This goes on for hours, so only a status that has changed takes lasting memory. */
    Bundle passing = *progress->bundle;
    passing.arena = progress->scratch;
    for (size_t i = 0; i < progress->count; i++) {
        ProgressRow *row = &progress->rows[i];
        FileStatus file = row->is_running ? file_status(status_path(&passing, i)) : (FileStatus){0};
        uint64_t version = file.inode + file.changed_ns + file.size;
        if (version != 0 && version != row->status_version) {
            row->status = status_read(progress->bundle, i);
            row->status_version = version;
        }
    }
    arena_release(progress->scratch);
    show(progress);
}

void progress_close(RunProgress *progress, int stop_signal)
{
    progress->stop_signal = stop_signal;
    for (size_t i = 0; i < progress->count; i++) {
        ProgressRow *row = &progress->rows[i];
        if (row->is_running)
            row->status.failure = NULL;
        row->is_running = false;
        row->queued = NULL;
    }
    show(progress);
}

size_t progress_first_failure(const RunProgress *progress)
{
    size_t index = 0;
    while (index < progress->count && !progress->rows[index].status.failure)
        index++;
    return index;
}
