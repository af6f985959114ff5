#include "extension/nvcc/listing.h"

#include "extension/compile/keys.h"
#include "formats/shell_words.h"
#include "os/file_change.h"
#include "os/path.h"
#include "os/process.h"

#define SOURCE_PATH_OPTION "--orig_src_path_name"

typedef struct {
    Arena *arena;
    NvccListing *listing;
    const char *source_path;
    const char *cicc_folder;
} ListingReader;

static bool take_setting(ListingReader *reader, Str line)
{
    Str name;
    Str value;
    if (!str_cut(line, '=', &name, &value) || str_find_char(name, ' ') != STR_NOT_FOUND)
        return false;
    if (str_is(name, "CICC_PATH"))
        reader->cicc_folder = str_copy(reader->arena, value);
    VEC_PUSH(reader->arena, &reader->listing->environment, str_copy(reader->arena, line));
    return true;
}

/* The source's full path is the one place where the project's folder shows, badly quoted. */
static Str without_source_path(Arena *arena, Str line)
{
    size_t start = str_find(line, STR(SOURCE_PATH_OPTION " \""));
    size_t length = str_find(str_skip(line, start), STR("\" --"));
    if (length == STR_NOT_FOUND)
        return line;
    return str_from(string_format(arena, "%.*s" SOURCE_PATH_OPTION " -%.*s",
                                  STR_ARG(str_slice(line, 0, start)),
                                  STR_ARG(str_skip(line, start + length + 1))));
}

static bool split_command(const ListingReader *reader, Str line, Strings *command)
{
    Arena *arena = reader->arena;
    line = without_source_path(arena, line);
    if (reader->cicc_folder && str_take_prefix(&line, "\"$CICC_PATH/cicc\""))
        VEC_PUSH(arena, command, path_join(arena, reader->cicc_folder, "cicc"));
    Strings words = {0};
    if (strpbrk(str_copy(arena, line), "$`<>|;&") || !words_split(arena, line, &words))
        return false;
    VEC_EACH (word, words) {
        if (!string_equal(*word, "--gen_module_id_file"))
            VEC_PUSH(arena, command, *word);
    }
    const char **path = words_value_of(*command, SOURCE_PATH_OPTION);
    if (path)
        *path = reader->source_path;
    return command->count > 1;
}

static const char *value_of(Strings command, const char *option)
{
    const char **value = words_value_of(command, option);
    return value ? *value : NULL;
}

static const char *preprocessed_input(const NvccListing *listing, Strings command)
{
    VEC_EACH (preprocess, listing->preprocess) {
        if (strings_contain(command, value_of(*preprocess, "-o")))
            return value_of(*preprocess, "-o");
    }
    return NULL;
}

static bool add_device(ListingReader *reader, Strings command)
{
    DevicePass device = {value_of(command, "-arch"), command};
    const char *ptx = value_of(command, "-o");
    const char *stubs = value_of(command, "--stub_file_name");
    device.input = preprocessed_input(reader->listing, command);
    STRINGS_ADD(reader->arena, &device.outputs, ptx, stubs);
    VEC_PUSH(reader->arena, &reader->listing->devices, device);
    /* Link-time optimization has outputs of its own. */
    return device.name && device.input && stubs && str_ends_with(str_from(ptx), ".ptx") &&
           !words_find_prefixed(command, "-olto -lto -gen-lto");
}

static bool add_assembler(ListingReader *reader, Strings command)
{
    const char *cubin = value_of(command, "-o");
    VEC_EACH (device, reader->listing->devices) {
        if (cubin && strings_contain(command, device->outputs.items[OUTPUT_PTX])) {
            VEC_PUSH(reader->arena, &device->assemble, command);
            VEC_PUSH(reader->arena, &device->outputs, cubin);
            return true;
        }
    }
    return false;
}

static bool set_once(Strings *step, Strings command)
{
    bool is_first = step->count == 0;
    *step = command;
    return is_first;
}

static bool add_step(ListingReader *reader, Strings command)
{
    NvccListing *listing = reader->listing;
    const char *program = path_name(command.items[0]);
    if (string_equal(program, "cicc"))
        return add_device(reader, command);
    if (string_equal(program, "ptxas"))
        return add_assembler(reader, command);
    if (string_equal(program, "cudafe++"))
        return set_once(&listing->translate, command);
    if (string_equal(program, "fatbinary"))
        return set_once(&listing->bundle, command);
    if (strings_contain(command, "-c"))
        return set_once(&listing->host, command);
    VEC_PUSH(reader->arena, &listing->preprocess, command);
    return strings_contain(command, "-E") && value_of(command, "-o");
}

static bool run_dry(const CompileTask *task, Str *text)
{
    const ExtensionPlan *plan = task->unit->plan;
    Arena *arena = plan->builder->arena;
    const char *scratch = string_format(arena, "TMPDIR=%s", task->folder);
    ProcessSpec spec = {.environment = {&scratch, 1}};
    STRINGS_ADD(arena, &spec.arguments, "/bin/sh", "-c", "cd \"$0\" && exec \"$@\"", plan->root);
    strings_add_all(arena, &spec.arguments, task->command);
    STRINGS_ADD(arena, &spec.arguments, "--dryrun", "--keep", "--keep-dir", task->folder);
    ProcessResult result;
    if (!process_run(arena, &spec, &result, NULL))
        return false;
    *text = result.errors;
    return process_succeeded(&result);
}

/* It tells one source's internal names from another's. nvcc has one step derive it from the
 * source's full path while the others wait. */
static const char *module_id(const CompileUnit *unit)
{
    Arena *arena = unit->plan->builder->arena;
    CacheKey key = {arena};
    key_add(&key, unit->plan->extension.name, unit->source);
    const char *digest = key_digest(&key);
    return string_format(arena, "_%.8s_2_cu_%.8s", digest, digest + 8);
}

bool nvcc_listing_read(CompileTask *task, NvccListing *listing)
{
    *listing = (NvccListing){task};
    const CompileUnit *unit = task->unit;
    Arena *arena = unit->plan->builder->arena;
    ListingReader reader = {arena, listing, path_join(arena, unit->plan->root, unit->source)};
    Str text;
    /* These ask for files or behavior that only nvcc itself gives. */
    if (unit->program.count > 1 ||
        words_find_prefixed(unit->flags, "-keep --keep -save-temps --save-temps -M -time --time "
                                         "-optf --options-file") ||
        !run_dry(task, &text))
        return false;
    for (Str line; str_split(&text, '\n', &line);) {
        Strings command = {0};
        if (str_take_prefix(&line, "#$ ") && !take_setting(&reader, line) &&
            !(split_command(&reader, line, &command) && add_step(&reader, command)))
            return false;
    }
    const char *define = words_find_prefixed(listing->host, "-D__CUDA_ARCH_LIST__=");
    Str archs = str_from(define ? strchr(define, '=') + 1 : "");
    listing->list_name = string_format(arena, "_SM_%s", string_replace(arena, archs, ",", "_"));
    listing->host_input = preprocessed_input(listing, listing->translate);
    listing->module_id = module_id(unit);
    const char *id_file = value_of(listing->translate, "--module_id_file_name");
    return id_file && listing->devices.count > 0 && listing->bundle.count > 0 &&
           listing->host.count > 0 &&
           file_write_scratch(id_file, str_from(listing->module_id), NULL);
}

Job *nvcc_add_job(const NvccListing *listing, Jobs *jobs, const char *title, Strings command)
{
    CompileTask *task = listing->task;
    Arena *arena = task->unit->plan->builder->arena;
    Job *job = task_add_job(
        task, jobs, string_format(arena, "%s (%s)", unit_title(task->unit), title), command);
    strings_add_all(arena, &job->environment, listing->environment);
    return job;
}
