#include "binary/pe/pe.h"
#include "formats/json_writer.h"
#include "report/inspect.h"

static void put_device_code(JsonWriter *json, Arena *arena, const DeviceInventory *inventory)
{
    json_put_number(json, "fatbins", inventory->containers);
    json_begin_object(json, "device_code");
    VEC_EACH (count, inventory->counts)
        json_put_number(json, device_code_name(arena, count->code), count->containers);
    json_end_object(json);
    json_put_strings(json, "other_targets", inventory->other_targets);
    json_put_string(json, "ptx_version", dotted_format(arena, inventory->ptx_version));
    json_put_bool(json, "relocatable_device_code", inventory->relocatable);
}

static void put_symbols(JsonWriter *json, Arena *arena, const Pe *pe)
{
    json_begin_array(json, "imports");
    VEC_EACH (import, pe->imports) {
        json_begin_object(json, NULL);
        json_put_string(json, "library", import->library);
        json_put_bool(json, "delayed", import->is_delayed);
        json_begin_array(json, "symbols");
        VEC_EACH (symbol, import->symbols)
            json_put_string(json, NULL,
                            symbol->name ? symbol->name
                                         : string_format(arena, "#%u", symbol->ordinal));
        json_end_array(json);
        json_end_object(json);
    }
    json_end_array(json);
    json_begin_array(json, "exports");
    VEC_EACH (export, pe->exports)
        json_put_string(json, NULL, export->name);
    json_end_array(json);
    json_begin_object(json, "forwarders");
    VEC_EACH (export, pe->exports) {
        if (export->forwarder)
            json_put_string(json, export->name, export->forwarder);
    }
    json_end_object(json);
}

static void put_binary(JsonWriter *json, Arena *arena, const InspectedBinary *inspected,
                       const char *wheel)
{
    const Binary *binary = inspected->binary;
    json_begin_object(json, NULL);
    json_put_string(json, "path", binary->path);
    json_put_string(json, "wheel", wheel);
    json_put_number(json, "size", binary->size);
    json_put_string(json, "kind", binary_kind_name(binary->kind));
    json_put_string(json, "cpu", binary->machine);
    json_put_string(json, "soname", binary->name);
    json_put_strings(json, "needed", binary->needed);
    json_put_string(json, "rpath", inspected->rpath);
    json_put_string(json, "runpath", inspected->runpath);
    json_put_string(json, "interpreter", inspected->interpreter);
    json_put_strings(json, "requires", inspected->requires);
    json_put_bool(json, "executable_stack", inspected->executable_stack);
    if (inspected->string_abi == STRING_ABI_UNKNOWN)
        json_put_null(json, "cxx11_abi");
    else
        json_put_bool(json, "cxx11_abi", inspected->string_abi == STRING_ABI_CXX11);
    json_put_string(json, "cuda", dotted_format(arena, inspected->cuda));
    if (binary->pe)
        json_put_strings(json, "delay_loaded", inspected->delayed);
    if (binary->pe && !wheel)
        put_symbols(json, arena, binary->pe);
    put_device_code(json, arena, inspected->inventory);
    json_put_string(json, "error", inspected->fault);
    json_end_object(json);
}

void inspections_write_json(Text *out, Inspections inspections)
{
    JsonWriter json = {.out = out};
    json_begin_document(&json);
    json_begin_array(&json, "files");
    VEC_EACH (inspection, inspections)
        VEC_EACH (binary, inspection->binaries)
            put_binary(&json, out->arena, binary, inspection->is_wheel ? inspection->path : NULL);
    json_end_array(&json);
    json_end_object(&json);
}
