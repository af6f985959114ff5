/* What other programs and servers list: an index's page, pip's configuration,
 * curl's headers, sinfo's nodes, hostlists, stored sheets, and the imports of a Python file. */
#include "formats/hostlist.h"
#include "fuzz.h"
#include "installed/packages/python_source.h"
#include "machine/slurm/nodes.h"
#include "net/index_page.h"
#include "net/transfer.h"
#include "sheet/library_choice.h"
#include "sheet/stored.h"

static void try_hostlist(Arena *arena, Str input)
{
    enum { MOST_BRACKETS = 2, MOST_DIGITS = 2 };
    /* A million names are allowed, and too slow to try over and over. */
    size_t brackets = 0;
    size_t digits = 0;
    for (size_t i = 0; i < input.len; i++) {
        brackets += input.ptr[i] == '[';
        digits = is_digit(input.ptr[i]) ? digits + 1 : 0;
        if (input.len > 64 || brackets > MOST_BRACKETS || digits > MOST_DIGITS)
            return;
    }
    Strings names = {0};
    Strings again = {0};
    Error error;
    if (!hostlist_expand(arena, input, &names, &error))
        return;
    const char *list = hostlist_format(arena, names);
    REQUIRE(hostlist_expand(arena, str_from(list), &again, &error));
    REQUIRE(string_equal(list, hostlist_format(arena, again)));
    REQUIRE(names.count > 200 || strings_same_set(names, again));
}

static void try_sheets(Arena *arena, Str input)
{
    WheelSheets sheets = {0};
    if (!sheets_read(arena, &(Source){"a.sheets", input}, &sheets, &(ListedReleases){0},
                     &(Error){0}))
        return;
    VEC_EACH (sheet, sheets) {
        sheet_adopt_wheel(arena, &(Sheet){0}, *sheet, (Flavor){0}, (Archs){0});
        sheet_write(&(Text){arena}, *sheet);
    }
}

void fuzz(Arena *arena, Str input)
{
    const char *base = "https://me:secret@index.example/simple/a/";
    Error error;
    IndexFiles files = {0};
    if (index_page_parse(arena, input, &files, &error)) {
        VEC_EACH (file, files) {
            const char *url = url_resolve(arena, base, file->url);
            REQUIRE(strstr(file->url, "secret") || !strstr(url, "secret") ||
                    str_is(url_server(str_from(url)), "index.example"));
        }
    }
    touch(transfer_response(arena, base, input).url);
    pip_config_parse(arena, &(Source){"pip.conf", input}, &(PipSettings){0}, &error);
    slurm_nodes_parse(arena, input);
    try_sheets(arena, input);
    try_hostlist(arena, input);
    ImportStatements imports = python_source_imports(arena, input, true);
    VEC_EACH (import, imports) {
        for (Str name; python_next_name(&import->names, &name);)
            touch(str_copy(arena, name));
    }
}
