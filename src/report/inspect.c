#include "report/inspect.h"

#include "report/table.h"

enum { INDENT = 2, WIDEST_VALUE = 80 };

static const char *plural(size_t count, const char *one, const char *many)
{
    return count == 1 ? one : many;
}

static void add_fact(Table *table, const char *label, Style style, const char *value)
{
    if (!value)
        return;
    table_add(table, STYLE_DIM, label);
    table_add(table, style, value);
}

/* As many to a row as fit. */
static void add_list(Table *table, const char *label, Strings values)
{
    Text row = {.arena = table->arena};
    for (size_t i = 0; i < values.count; i++) {
        bool last = i + 1 == values.count;
        text_printf(&row, "%s%s%s", row.len ? " " : "", values.items[i], last ? "" : ",");
        if (last || row.len + strlen(values.items[i + 1]) + 2 > WIDEST_VALUE) {
            add_fact(table, label, STYLE_PLAIN, text_string(&row));
            label = NULL;
            row = (Text){.arena = table->arena};
        }
    }
}

static void add_search_path(Table *table, const char *label, const char *path)
{
    for (Str rest = str_from(path), folder; path && str_split(&rest, ':', &folder); label = NULL)
        add_fact(table, label, STYLE_PLAIN, str_copy(table->arena, folder));
}

static const char *abi_name(StringAbi abi)
{
    if (abi == STRING_ABI_UNKNOWN)
        return NULL;
    return abi == STRING_ABI_CXX11 ? "C++11" : "pre-C++11";
}

static const char *describe_containers(Arena *arena, const DeviceInventory *inventory)
{
    size_t count = inventory->containers;
    if (count == 0)
        return inventory->fault || inventory->other_targets.count ? NULL : "none";
    Text text = {.arena = arena};
    if (inventory->counts.items[0].code.arch.vendor == VENDOR_AMD)
        text_printf(&text, "%zu offload %s", count, plural(count, "bundle", "bundles"));
    else
        text_printf(&text, "%zu fat %s", count, plural(count, "binary", "binaries"));
    if (dotted_known(inventory->ptx_version))
        text_printf(&text, ", PTX ISA %s", dotted_format(arena, inventory->ptx_version));
    if (inventory->relocatable)
        text_add(&text, ", with relocatable code");
    return text_string(&text);
}

static void print_device_code(Printer *printer, const DeviceInventory *inventory)
{
    Arena *arena = printer->text.arena;
    Table table = {.arena = arena, .columns = 3, .indent = INDENT};
    table_add_header(&table, "Code|Kind|Found in");
    VEC_EACH (count, inventory->counts) {
        bool everywhere = count->containers == inventory->containers;
        table_add(&table, STYLE_ACCENT, device_code_name(arena, count->code));
        table_add(&table, STYLE_PLAIN, count->code.ptx ? "PTX" : "machine code");
        table_add(&table, everywhere ? STYLE_GOOD : STYLE_PLAIN,
                  string_format(arena, "%zu of %zu", count->containers, inventory->containers));
    }
    print_newline(printer);
    table_print(printer, &table);
}

static void print_binary(Printer *printer, const InspectedBinary *inspected)
{
    Arena *arena = printer->text.arena;
    const Binary *binary = inspected->binary;
    print_line(printer, STYLE_BOLD, "%s", binary->path);
    Table table = {.arena = arena, .columns = 2, .indent = INDENT};
    add_fact(&table, "Kind", STYLE_PLAIN, binary_kind_name(binary->kind));
    add_fact(&table, "CPU", STYLE_PLAIN, binary->machine);
    add_fact(&table, "Size", STYLE_PLAIN, string_from_size(arena, binary->size));
    add_fact(&table, "Soname", STYLE_PLAIN, binary->name);
    add_fact(&table, "Interpreter", STYLE_PLAIN, inspected->interpreter);
    add_list(&table, "Needs", binary->needed);
    add_list(&table, "Delay-loads", inspected->delayed);
    add_search_path(&table, "RPATH", inspected->rpath);
    add_search_path(&table, "RUNPATH", inspected->runpath);
    add_list(&table, "Requires", inspected->requires);
    add_fact(&table, "Stack", STYLE_WARNING, inspected->executable_stack ? "executable" : NULL);
    add_fact(&table, "C++ ABI", STYLE_PLAIN, abi_name(inspected->string_abi));
    add_fact(&table, "CUDA", STYLE_PLAIN, dotted_format(arena, inspected->cuda));
    if (binary->cpu != CPU_UNKNOWN)
        add_fact(&table, "Device code", STYLE_PLAIN,
                 describe_containers(arena, inspected->inventory));
    add_list(&table, "Other targets", inspected->inventory->other_targets);
    add_fact(&table, "Unreadable", STYLE_ERROR, inspected->fault);
    table_print(printer, &table);
    if (inspected->inventory->containers > 0)
        print_device_code(printer, inspected->inventory);
}

/* "sm_80 sm_90 sm_90a(4/456)": a code that only some containers have says how many. */
static const char *list_device_code(Arena *arena, const DeviceInventory *inventory)
{
    Strings names = {0};
    VEC_EACH (count, inventory->counts) {
        const char *name = device_code_name(arena, count->code);
        if (count->containers < inventory->containers)
            name =
                string_format(arena, "%s(%zu/%zu)", name, count->containers, inventory->containers);
        VEC_PUSH(arena, &names, name);
    }
    VEC_ADD_ALL(arena, &names, inventory->other_targets);
    return strings_join(arena, names, " ");
}

static void print_members(Printer *printer, const Inspection *wheel)
{
    Arena *arena = printer->text.arena;
    Table table = {.arena = arena, .columns = 5, .indent = INDENT};
    table_add_header(&table, "File|Size|CPU|C++ ABI|Device code");
    VEC_EACH (inspected, wheel->binaries) {
        table_add(&table, STYLE_PLAIN, inspected->binary->path);
        table_add(&table, STYLE_PLAIN, string_from_size(arena, inspected->binary->size));
        table_add(&table, STYLE_PLAIN, inspected->binary->machine);
        table_add(&table, STYLE_PLAIN, abi_name(inspected->string_abi));
        if (inspected->fault)
            table_add(&table, inspected->binary->has_magic ? STYLE_ERROR : STYLE_DIM,
                      inspected->fault);
        else
            table_add(&table, STYLE_ACCENT, list_device_code(arena, inspected->inventory));
    }
    print_newline(printer);
    table_print(printer, &table);
}

static void print_wheel(Printer *printer, const Inspection *wheel, bool details)
{
    Arena *arena = printer->text.arena;
    size_t count = wheel->binaries.count;
    print_line(printer, STYLE_BOLD, "%s", wheel->path);
    Table table = {.arena = arena, .columns = 2, .indent = INDENT};
    add_fact(&table, "Holds", STYLE_PLAIN,
             count ? string_format(arena, "%zu %s", count, plural(count, "binary", "binaries"))
                   : "no Linux or Windows binaries");
    add_list(&table, "Needs", wheel->outside_needs);
    add_list(&table, "Requires", wheel->requires);
    table_print(printer, &table);
    if (!details && count > 0)
        print_members(printer, wheel);
    for (size_t i = 0; details && i < count; i++) {
        print_newline(printer);
        print_binary(printer, &wheel->binaries.items[i]);
    }
}

void inspections_print(Printer *printer, Inspections inspections, bool details)
{
    VEC_EACH (inspection, inspections) {
        if (inspection != inspections.items)
            print_newline(printer);
        if (inspection->is_wheel)
            print_wheel(printer, inspection, details);
        else
            print_binary(printer, inspection->binaries.items);
    }
}
