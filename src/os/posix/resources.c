#include "os/resources.h"

#include "os/file.h"
#include "os/path.h"
#include "os/posix/kernel.h"

/* The files of a control group's memory accounts, in the second version and then the first. */
static const struct {
    const char *limit;
    const char *usage;
    const char *reclaimable;
} memory_files[] = {
    {"memory.max", "memory.current", "inactive_file "},
    {"memory.limit_in_bytes", "memory.usage_in_bytes", "total_inactive_file "},
};

static Str read_in(Arena *arena, const char *folder, const char *name)
{
    return file_read_attribute(arena, path_join(arena, folder, name));
}

static bool number_after(Str text, const char *label, uint64_t *number)
{
    for (Str line; str_split(&text, '\n', &line);) {
        if (str_take_prefix(&line, label)) {
            line = str_trim(line);
            return str_take_number(&line, number);
        }
    }
    return false;
}

/* The folders of this process's groups for one controller, and of all the groups above them. */
static Strings group_folders(Arena *arena, const char *root, const char *controller)
{
    Strings folders = {0};
    Str rest = read_in(arena, root, "proc/self/cgroup");
    for (Str line; str_split(&rest, '\n', &line);) {
        Str id;
        Str controllers;
        Str group;
        if (!str_cut(line, ':', &id, &line) || !str_cut(line, ':', &controllers, &group) ||
            (controllers.len > 0 &&
             !str_in_list(str_from(controller), str_copy(arena, controllers), ',')))
            continue;
        const char *mount =
            path_join(arena, path_join(arena, root, "sys/fs/cgroup"), str_copy(arena, controllers));
        for (size_t end = group.len; end != STR_NOT_FOUND; end = str_find_last_char(group, '/')) {
            group = str_slice(group, 0, end);
            VEC_PUSH(arena, &folders, string_format(arena, "%s%.*s", mount, STR_ARG(group)));
        }
    }
    return folders;
}

size_t resources_cpus(Arena *arena, const char *root)
{
    uint64_t count = kernel_cpu_count();
    Strings folders = group_folders(arena, root, "cpu");
    VEC_EACH (folder, folders) {
        Str quota_text;
        Str period_text;
        if (!str_cut(read_in(arena, *folder, "cpu.max"), ' ', &quota_text, &period_text)) {
            quota_text = read_in(arena, *folder, "cpu.cfs_quota_us");
            period_text = read_in(arena, *folder, "cpu.cfs_period_us");
        }
        uint64_t quota;
        uint64_t period;
        if (str_to_number(quota_text, &quota) && str_to_number(period_text, &period) && period > 0)
            count = SMALLER(count, (quota + period - 1) / period);
    }
    return (size_t)LARGER(count, 1);
}

uint64_t resources_memory(Arena *arena, const char *root)
{
    uint64_t available;
    bool known = number_after(read_in(arena, root, "proc/meminfo"), "MemAvailable:", &available);
    available = known ? available * KIB : UINT64_MAX;
    Strings folders = group_folders(arena, root, "memory");
    VEC_EACH (folder, folders) {
        for (size_t i = 0; i < COUNT_OF(memory_files); i++) {
            uint64_t limit;
            uint64_t usage = 0;
            uint64_t reclaimable = 0;
            if (!str_to_number(read_in(arena, *folder, memory_files[i].limit), &limit))
                continue;
            str_to_number(read_in(arena, *folder, memory_files[i].usage), &usage);
            number_after(read_in(arena, *folder, "memory.stat"), memory_files[i].reclaimable,
                         &reclaimable);
            usage -= SMALLER(usage, reclaimable);
            available = SMALLER(available, limit - SMALLER(limit, usage));
        }
    }
    return available;
}
