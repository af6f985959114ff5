#include "binary/wheel_file.h"

#include "binary/elf/elf.h"
#include "binary/pe/pe.h"
#include "gpu/library_names.h"

bool is_wheel_file(Arena *arena, const char *path)
{
    if (str_ends_with(str_from(path), ".whl"))
        return true;
    OpenFile *file = NULL;
    if (!open_file(arena, path, &file, NULL))
        return false;
    char magic[4];
    bool read = open_file_read(file, 0, magic, sizeof magic, NULL);
    open_file_close(file);
    return read && zip_has_magic((Str){magic, sizeof magic});
}

/* NULL if the member is no binary. */
static Binary *read_member(Arena *arena, Arena *scratch, Zip *zip, const ZipMember *member)
{
    char magic[4] = {0};
    Blob *blob = NULL;
    Error error;
    bool readable = zip_member_open(scratch, zip, member, &blob, &error) &&
                    blob_read(blob, 0, magic, SMALLER(blob->size, sizeof magic), &error);
    /* Two letters are too few to go by alone. */
    bool is_binary =
        readable && (elf_has_magic((Str){magic, sizeof magic}) ||
                     (pe_has_magic((Str){magic, sizeof magic}) && is_dll_name(member->name)));
    if (!is_binary && !is_library_name(member->name))
        return NULL;
    if (readable && !is_binary)
        error_format(&error, is_dll_name(member->name) ? "not a PE file" : "not an ELF file");
    Binary *binary = is_binary && zip_afford(zip, member, &error)
                         ? binary_read(arena, blob, member->name)
                         : binary_unreadable(arena, member->name, &error);
    binary->size = member->size;
    /* A member that cannot be read is damage, where a Mach-O file or a linker script is not. */
    binary->has_magic = is_binary || !readable;
    return binary;
}

bool wheel_file_read(Arena *arena, const char *path, WheelFile *wheel, Error *error)
{
    *wheel = (WheelFile){.path = path, .zip = ARENA_NEW(arena, Zip)};
    OpenFile *file = NULL;
    if (!open_file(arena, path, &file, error) ||
        !zip_open(arena, blob_from_file(arena, file), wheel->zip, error))
        return error_wrap(error, "%s", path);
    Arena *scratch = arena_child(arena);
    VEC_EACH (member, wheel->zip->members) {
        Binary *binary = read_member(arena, scratch, wheel->zip, member);
        if (binary)
            VEC_PUSH(arena, &wheel->binaries, binary);
        arena_release(scratch);
    }
    return true;
}
