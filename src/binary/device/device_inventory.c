#include "binary/device/device_inventory.h"

#include "base/map.h"
#include "binary/device/fatbin.h"
#include "binary/device/offload_bundle.h"
#include "binary/elf/elf.h"
#include "binary/pe/pe.h"
#include "formats/bytes.h"

#define RELOCATABLE_SECTION "__nv_relfatbin"
#define LINKED_SECTIONS \
    ".nv_fatbin .hip_fatbin .nv_fatb .hip_fat" /* PE cuts a name at 8 letters. */

enum { CONTAINER_ALIGNMENT = 8 };
enum { MOST_CONTAINERS = 100000, MOST_ENTRIES = 1000000, MOST_KINDS = 256, MOST_FAULTS = 256 };
#define SEARCH_BUFFER_SIZE (64 * KIB)

typedef struct {
    uint64_t offset;
    DeviceCodes codes;
    Dotted ptx_version;
    bool zstd;
    Strings other_targets;
    const char *fault; /* It starts like a container, but is none. */
} Container;

typedef struct {
    Arena *arena;
    Arena *scratch; /* For one container. */
    Blob *blob;
    char *buffer;
    VEC(Container) found;
    size_t entry_count;
    size_t fault_count;
    Error error; /* Why a scan ended early. */
} Scanner;

static int compare_codes(const void *left, const void *right)
{
    const DeviceCode *a = left;
    const DeviceCode *b = right;
    return a->ptx != b->ptx ? a->ptx - b->ptx : arch_compare(a->arch, b->arch);
}

static bool add_code(Scanner *scanner, Container *container, DeviceCode code, Error *error)
{
    VEC_EACH (known, container->codes)
        if (compare_codes(known, &code) == 0)
            return true;
    VEC_PUSH(scanner->arena, &container->codes, code);
    return container->codes.count <= MOST_KINDS ||
           error_set(error, "it has more than the limit of %d kinds of device code", MOST_KINDS);
}

static bool read_fatbin(Scanner *scanner, uint64_t end, Container *container, uint64_t *size,
                        Error *error)
{
    Fatbin fatbin;
    bool read =
        fatbin_read(scanner->scratch, scanner->blob, container->offset, end, &fatbin, error);
    scanner->entry_count += fatbin.entries.count + fatbin.skipped;
    if (!read)
        return false;
    *size = fatbin.size;
    container->zstd = fatbin.zstd;
    VEC_EACH (entry, fatbin.entries) {
        DeviceCode code = {{VENDOR_NVIDIA, entry->arch, entry->suffix}, entry->ptx};
        if (!add_code(scanner, container, code, error))
            return false;
        if (entry->ptx)
            container->ptx_version =
                dotted_newer(container->ptx_version, DOTTED(entry->ptx_major, entry->ptx_minor));
    }
    return true;
}

static bool read_bundle(Scanner *scanner, uint64_t end, Container *container, uint64_t *size,
                        Error *error)
{
    OffloadBundle bundle;
    if (!offload_bundle_read(scanner->scratch, scanner->blob, container->offset, end, &bundle,
                             error))
        return false;
    *size = bundle.size;
    scanner->entry_count += bundle.processors.count;
    VEC_EACH (processor, bundle.processors) {
        Arch arch;
        if (!arch_parse(str_from(*processor), &arch) || arch.vendor != VENDOR_AMD)
            VEC_PUSH(scanner->arena, &container->other_targets,
                     str_copy(scanner->arena, str_from(*processor)));
        else if (!add_code(scanner, container, (DeviceCode){.arch = arch}, error))
            return false;
    }
    return true;
}

/* Gives the number of bytes to move on by. */
static uint64_t read_container(Scanner *scanner, uint32_t magic, uint64_t offset, uint64_t end)
{
    Container container = {.offset = offset};
    uint64_t size = 0;
    Error error;
    if (!(magic == FATBIN_MAGIC ? read_fatbin : read_bundle)(scanner, end, &container, &size,
                                                             &error)) {
        container = (Container){offset, .fault = str_copy(scanner->arena, str_from(error.message))};
        scanner->fault_count++;
        size = CONTAINER_ALIGNMENT;
    }
    arena_release(scanner->scratch);
    VEC_SORT(&container.codes, compare_codes);
    VEC_PUSH(scanner->arena, &scanner->found, container);
    return (size + CONTAINER_ALIGNMENT - 1) / CONTAINER_ALIGNMENT * CONTAINER_ALIGNMENT;
}

/* Moves `offset` to the next magic number, or leaves `magic` 0. Reads start small, since one
 * container usually follows another at once. */
static bool find_magic(Scanner *scanner, uint64_t *offset, uint64_t end, uint32_t *magic)
{
    *magic = 0;
    for (size_t wanted = 64; *offset < end; wanted = SMALLER(wanted * 8, SEARCH_BUFFER_SIZE)) {
        size_t size = SMALLER(end - *offset, wanted);
        if (!blob_read(scanner->blob, *offset, scanner->buffer, size, &scanner->error))
            return false;
        for (size_t at = 0; at + 4 <= size; at += CONTAINER_ALIGNMENT) {
            uint32_t word = load_u32(scanner->buffer, at);
            if (word == FATBIN_MAGIC || word == OFFLOAD_BUNDLE_MAGIC ||
                word == COMPRESSED_BUNDLE_MAGIC) {
                *magic = word;
                *offset += at;
                return true;
            }
        }
        *offset += size;
    }
    return true;
}

static bool scan(Scanner *scanner, uint64_t offset, uint64_t end)
{
    for (uint32_t magic = 0; find_magic(scanner, &offset, end, &magic);) {
        if (magic == 0)
            return true;
        if (scanner->fault_count == MOST_FAULTS)
            return error_set(&scanner->error, "corrupt: its device code is damaged");
        if (scanner->found.count == MOST_CONTAINERS || scanner->entry_count > MOST_ENTRIES)
            return error_set(&scanner->error,
                             "its device code is over the limit of %d containers or %d entries",
                             MOST_CONTAINERS, MOST_ENTRIES);
        offset += read_container(scanner, magic, offset, end);
    }
    return false;
}

typedef struct {
    Arena *arena;
    Arena *scratch;
    DeviceInventory *inventory;
    Map group_numbers; /* From a container's contents, as text, to its group's index. */
} Tally;

static void note_fault(Tally *tally, const char *fault)
{
    if (!tally->inventory->fault)
        tally->inventory->fault = str_copy(tally->arena, str_from(fault));
}

static ContainerGroup *group_for(Tally *tally, const Container *container)
{
    uint32_t *key = ARENA_ARRAY(tally->scratch, uint32_t, container->codes.count + 1);
    size_t words = 0;
    key[words++] = (uint32_t)container->ptx_version.part[0] << 16 | container->ptx_version.part[1];
    VEC_EACH (code, container->codes)
        key[words++] = (uint32_t)code->arch.number << 16 | (uint32_t)code->arch.suffix << 8 |
                       (uint32_t)code->arch.vendor << 1 | code->ptx;
    DeviceInventory *inventory = tally->inventory;
    size_t **number = (size_t **)map_slot(tally->scratch, &tally->group_numbers,
                                          (Str){(const char *)key, words * sizeof *key});
    if (!*number) {
        *number = ARENA_NEW(tally->scratch, size_t);
        **number = inventory->groups.count;
        ContainerGroup group = {.ptx_version = container->ptx_version};
        VEC_EACH (code, container->codes)
            VEC_PUSH(tally->arena, &group.codes, *code);
        VEC_PUSH(tally->arena, &inventory->groups, group);
    }
    return &inventory->groups.items[**number];
}

static void count_container(Tally *tally, const Container *container)
{
    DeviceInventory *inventory = tally->inventory;
    VEC_EACH (target, container->other_targets)
        if (inventory->other_targets.count < MOST_KINDS &&
            !strings_contain(inventory->other_targets, *target))
            VEC_PUSH(tally->arena, &inventory->other_targets,
                     str_copy(tally->arena, str_from(*target)));
    if (container->codes.count == 0)
        return;
    group_for(tally, container)->count++;
    inventory->containers++;
    inventory->zstd_containers += container->zstd;
    inventory->ptx_version = dotted_newer(inventory->ptx_version, container->ptx_version);
}

void device_inventory_count_codes(Arena *arena, Arena *scratch, DeviceInventory *inventory)
{
    VEC(DeviceCodeCount) all = {0};
    VEC_EACH (group, inventory->groups)
        VEC_EACH (code, group->codes)
            VEC_PUSH(scratch, &all, (DeviceCodeCount){*code, group->count});
    VEC_SORT(&all, compare_codes);
    VEC_EACH (count, all) {
        if (count > all.items && compare_codes(count, count - 1) == 0)
            inventory->counts.items[inventory->counts.count - 1].containers += count->containers;
        else
            VEC_PUSH(arena, &inventory->counts, *count);
    }
}

/* After a device link the relocatable code is only a leftover: the driver never loads it. */
static ElfSections device_sections(Arena *arena, ElfSections sections, bool *relocatable)
{
    enum { MOST_SECTIONS = 16 };
    ElfSections linked = {0};
    ElfSections unlinked = {0};
    VEC_EACH (section, sections) {
        if (linked.count + unlinked.count == MOST_SECTIONS)
            break;
        if (str_in_list(str_from(section->name), LINKED_SECTIONS, ' '))
            VEC_PUSH(arena, &linked, *section);
        else if (string_equal(section->name, RELOCATABLE_SECTION))
            VEC_PUSH(arena, &unlinked, *section);
    }
    *relocatable = unlinked.count > 0;
    return linked.count ? linked : unlinked;
}

static void count_section(Tally *tally, const Scanner *scanner, const ElfSection *section)
{
    bool any = false;
    VEC_EACH (container, scanner->found) {
        if (container->offset - section->offset >= section->size)
            continue;
        any = true;
        if (container->fault)
            note_fault(tally, container->fault);
        count_container(tally, container);
    }
    if (!any)
        note_fault(tally, "its device code is damaged, or in an unknown format");
}

static bool read_sections(Arena *arena, Blob *blob, ElfSections *sections)
{
    PeSections of_pe;
    if (elf_read_sections(arena, blob, sections))
        return true;
    *sections = (ElfSections){0};
    if (!pe_read_sections(arena, blob, &of_pe))
        return false;
    VEC_EACH (section, of_pe)
        VEC_PUSH(arena, sections, (ElfSection){section->name, section->offset, section->size});
    return true;
}

static void take_stock(Tally *tally, Scanner *scanner)
{
    /* Section headers come last, so a blob that is slow to go back is searched on the way there. */
    Blob *blob = scanner->blob;
    bool scanned = blob->sequential && scan(scanner, 0, blob->size);
    ElfSections sections;
    if (!read_sections(tally->scratch, blob, &sections)) {
        if (!scanned && (blob->sequential || !scan(scanner, 0, blob->size)))
            note_fault(tally, scanner->error.message);
        /* Anywhere else, a magic number that leads to nothing is only chance. */
        VEC_EACH (container, scanner->found)
            count_container(tally, container);
        return;
    }
    if (!scanned)
        scanner->found.count = scanner->entry_count = scanner->fault_count = 0;
    sections = device_sections(tally->scratch, sections, &tally->inventory->relocatable);
    VEC_EACH (section, sections) {
        if (!scanned && !scan(scanner, section->offset, section->offset + section->size))
            note_fault(tally, scanner->error.message);
        count_section(tally, scanner, section);
    }
}

const DeviceInventory *device_inventory_read(Arena *arena, Blob *blob)
{
    Arena *scratch = arena_child(arena);
    Tally tally = {arena, scratch, ARENA_NEW(arena, DeviceInventory)};
    Scanner scanner = {scratch, arena_child(scratch), blob,
                       arena_bytes(scratch, SEARCH_BUFFER_SIZE)};
    take_stock(&tally, &scanner);
    device_inventory_count_codes(tally.arena, tally.scratch, tally.inventory);
    arena_release(scratch);
    return tally.inventory;
}
