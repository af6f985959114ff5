#include "installed/packages/python_source.h"

#include "base/map.h"

/* Python itself allows no deeper indentation. */
enum { MAX_BLOCKS = 100 };

typedef enum {
    BLOCK_PLAIN,
    BLOCK_BRANCH,   /* Packages keep their usual imports in these, as in `if not SETUP:`. */
    BLOCK_DEFERRED, /* A plain import does not run it. */
    BLOCK_TRY,
    BLOCK_HANDLER,
} BlockKind;

typedef struct {
    BlockKind kind;
    size_t indent;
    size_t first_import; /* Of the `try` that it is, or belongs to. */
    bool raises;
} Block;

typedef struct {
    Arena *arena;
    ImportStatements imports;
    Block blocks[MAX_BLOCKS];
    size_t depth;
    Str function;         /* The top-level one being read, until it may have returned. */
    Map function_imports; /* The ImportStatements that every call runs, by function. */
    Str library;          /* The last that a string named. */
    bool loads_libraries;
} ImportScanner;

static bool is_name_char(char c)
{
    return is_alphanumeric(c) || c == '_' || c == '.';
}

static Str take_word(Str *text)
{
    *text = str_trim(*text);
    return str_take_while(text, is_name_char);
}

bool python_next_name(Str *list, Str *name)
{
    for (bool is_alias = false; list->len;) {
        *name = take_word(list);
        if (name->len && !is_alias && !str_is(*name, "as"))
            return true;
        is_alias = str_is(*name, "as");
        if (!name->len)
            *list = str_skip(*list, str_starts_with(*list, "#") ? str_find_char(*list, '\n') : 1);
    }
    return false;
}

/* The offset after the string literal that starts at `start`. */
static size_t string_end(Str source, size_t start)
{
    char quote = source.ptr[start];
    const char triple[] = {quote, quote, quote, '\0'};
    bool is_long = str_starts_with(str_skip(source, start), triple);
    for (size_t i = start + (is_long ? 3 : 1); i < source.len; i++) {
        char c = source.ptr[i];
        if (c == '\\')
            i++;
        else if (!is_long && (c == quote || c == '\n'))
            return c == quote ? i + 1 : i;
        else if (c == quote && str_starts_with(str_skip(source, i), triple))
            return i + 3;
    }
    return source.len;
}

typedef enum {
    MARK_NONE,
    MARK_QUOTE,
    MARK_COMMENT,
    MARK_OPEN,
    MARK_CLOSE,
    MARK_ESCAPE,
    MARK_END
} Mark;

static const uint8_t marks[UINT8_MAX + 1] = {
    ['"'] = MARK_QUOTE, ['\''] = MARK_QUOTE, ['#'] = MARK_COMMENT, ['\\'] = MARK_ESCAPE,
    ['('] = MARK_OPEN,  ['['] = MARK_OPEN,   ['{'] = MARK_OPEN,    ['\n'] = MARK_END,
    [')'] = MARK_CLOSE, [']'] = MARK_CLOSE,  ['}'] = MARK_CLOSE,
};

/* Most of a check's time on a large package goes here, so four characters are tried at once. */
static size_t skip_plain(Str source, size_t i)
{
    const uint8_t *c = (const uint8_t *)source.ptr;
    while (i + 4 <= source.len &&
           !(marks[c[i]] | marks[c[i + 1]] | marks[c[i + 2]] | marks[c[i + 3]]))
        i += 4;
    while (i < source.len && !marks[c[i]])
        i++;
    return i;
}

/* Takes a line, with the further lines that its brackets and strings span. */
static Str take_statement(Str *source)
{
    size_t i = 0;
    for (size_t brackets = 0; i < source->len;) {
        Mark mark = marks[(uint8_t)source->ptr[i]];
        if (mark == MARK_NONE) {
            i = skip_plain(*source, i + 1);
        } else if (mark == MARK_END && !brackets) {
            break;
        } else if (mark == MARK_QUOTE) {
            i = string_end(*source, i);
        } else if (mark == MARK_COMMENT) {
            size_t length = str_find_char(str_skip(*source, i), '\n');
            i = length == STR_NOT_FOUND ? source->len : i + length;
        } else {
            brackets += mark == MARK_OPEN;
            brackets -= brackets && mark == MARK_CLOSE;
            i += mark != MARK_ESCAPE ? 1 : str_starts_with(str_skip(*source, i), "\\\r\n") ? 3 : 2;
        }
    }
    Str statement = str_slice(*source, 0, i);
    *source = str_skip(*source, i + 1);
    return statement;
}

/* Leaves the blocks that a statement at `indent` is outside of, and gives the outermost. */
static Block close_blocks(ImportScanner *scanner, size_t indent)
{
    Block closed = {0};
    while (scanner->depth && scanner->blocks[scanner->depth - 1].indent >= indent) {
        closed = scanner->blocks[--scanner->depth];
        /* The next handler of the same `try` goes on from where this one ends. */
        if (closed.kind == BLOCK_HANDLER && !closed.raises)
            while (closed.first_import < scanner->imports.count)
                scanner->imports.items[closed.first_import++].optional = true;
    }
    return closed;
}

static bool is_inside(const ImportScanner *scanner, BlockKind kind)
{
    for (size_t i = 0; i < scanner->depth; i++)
        if (scanner->blocks[i].kind == kind)
            return true;
    return false;
}

static bool may_not_run(const ImportScanner *scanner)
{
    return is_inside(scanner, BLOCK_DEFERRED) || is_inside(scanner, BLOCK_HANDLER);
}

static void add_import(ImportScanner *scanner, ImportStatement statement)
{
    if (scanner->function.len && scanner->depth == 1) {
        void **list = map_slot(scanner->arena, &scanner->function_imports, scanner->function);
        *list = *list ? *list : ARENA_NEW(scanner->arena, ImportStatements);
        VEC_PUSH(scanner->arena, (ImportStatements *)*list, statement);
    }
    statement.optional =
        may_not_run(scanner) || (statement.is_library && is_inside(scanner, BLOCK_BRANCH));
    VEC_PUSH(scanner->arena, &scanner->imports, statement);
}

static void add_imports(ImportScanner *scanner, Str keyword, Str rest)
{
    ImportStatement statement = {0};
    if (str_is(keyword, "import")) {
        while (python_next_name(&rest, &statement.module))
            add_import(scanner, statement);
        return;
    }
    statement.module = take_word(&rest);
    if (str_is(take_word(&rest), "import")) {
        statement.names = rest;
        add_import(scanner, statement);
    }
}

/* For `name(...)` or `value = name(...)`. */
static void add_imports_of_call(ImportScanner *scanner, Str name, Str rest)
{
    if (scanner->function_imports.count == 0 || may_not_run(scanner) ||
        is_inside(scanner, BLOCK_BRANCH))
        return;
    rest = str_trim(rest);
    if (str_take_prefix(&rest, "="))
        name = take_word(&rest);
    ImportStatements *called =
        str_starts_with(rest, "(") ? map_get(&scanner->function_imports, name) : NULL;
    if (!called)
        return;
    VEC_ADD_ALL(scanner->arena, &scanner->imports, *called);
    called->count = 0; /* Each is taken once, or many calls would multiply them. */
}

/* One pass, since a package can have megabytes of source. */
bool python_loads_libraries(Str source)
{
    for (size_t at; (at = str_find_char(source, '(')) != STR_NOT_FOUND;
         source = str_skip(source, at + 1)) {
        Str before = str_slice(source, 0, at);
        if (str_ends_with(before, "CDLL") || str_ends_with(before, "WinDLL") ||
            str_ends_with(before, "LoadLibrary") || str_ends_with(before, "load_library") ||
            str_ends_with(before, "dlopen") || str_ends_with(before, "load_nvidia_dynamic_lib") ||
            str_ends_with(before, "add_dll_directory"))
            return true;
    }
    return false;
}

/* "libops.so.1" for the first string that ends as "lib/libops.so.1" does; else empty. */
static Str library_named_in(Str statement)
{
    size_t start = str_find(statement, STR(".so"));
    if (start == STR_NOT_FOUND)
        return (Str){0};
    while (start > 0 && (is_name_char(statement.ptr[start - 1]) || statement.ptr[start - 1] == '-'))
        start--;
    size_t end = start;
    while (end < statement.len && (is_name_char(statement.ptr[end]) || statement.ptr[end] == '-'))
        end++;
    bool is_quoted = end < statement.len && marks[(uint8_t)statement.ptr[end]] == MARK_QUOTE;
    return is_quoted ? str_slice(statement, start, end) : (Str){0};
}

/* The path is often made in one statement and loaded in a later one. */
static void add_library_load(ImportScanner *scanner, Str statement)
{
    Str named = library_named_in(statement);
    if (named.len)
        scanner->library = named;
    if (scanner->library.len && python_loads_libraries(statement)) {
        add_import(scanner, (ImportStatement){.module = scanner->library, .is_library = true});
        scanner->library = (Str){0};
    }
}

static bool is_skipped_by_default(Str condition)
{
    bool is_opt_in = (str_contains(condition, "environ") || str_contains(condition, "getenv(")) &&
                     !str_contains(condition, "not ") && !str_contains(condition, "!=") &&
                     !str_contains(condition, "is None");
    return is_opt_in || str_contains(condition, "TYPE_CHECKING") ||
           str_contains(condition, "__main__");
}

static void open_block(ImportScanner *scanner, Str keyword, Str rest, size_t indent, Block previous)
{
    Block block = {BLOCK_PLAIN, indent, scanner->imports.count};
    if (str_is(keyword, "def") || str_is(keyword, "async")) {
        block.kind = BLOCK_DEFERRED;
        if (indent == 0 && str_is(keyword, "def"))
            scanner->function = take_word(&rest);
    } else if (str_is(keyword, "try")) {
        block.kind = BLOCK_TRY;
    } else if (str_is(keyword, "except")) {
        block.kind = BLOCK_HANDLER;
        block.first_import =
            previous.kind >= BLOCK_TRY ? previous.first_import : block.first_import;
        block.raises = str_contains(rest, ": raise");
    } else if (str_is(keyword, "if") || str_is(keyword, "elif") || str_is(keyword, "else")) {
        block.kind = is_skipped_by_default(rest) ? BLOCK_DEFERRED : BLOCK_BRANCH;
    } else if (str_is(keyword, "with")) {
        block.kind = str_contains(rest, "suppress(") ? BLOCK_DEFERRED : BLOCK_PLAIN;
    } else {
        return;
    }
    if (scanner->depth < MAX_BLOCKS)
        scanner->blocks[scanner->depth++] = block;
}

/* Gives what follows on its line, as in `try: import a` and `import a; import b`. */
static Str read_statement(ImportScanner *scanner, Str statement, size_t indent, Block previous)
{
    Str rest = statement;
    Str keyword = take_word(&rest);
    Str next = {0};
    if (str_is(keyword, "import") || str_is(keyword, "from")) {
        size_t end = str_find_char(rest, ';');
        if (end != STR_NOT_FOUND && !str_contains(str_slice(rest, 0, end), "#"))
            str_cut(rest, ';', &rest, &next);
        add_imports(scanner, keyword, rest);
        return next;
    }
    open_block(scanner, keyword, rest, indent, previous);
    if (str_is(keyword, "try"))
        return str_skip(str_trim(rest), strlen(":"));
    for (size_t i = 0; str_is(keyword, "raise") && i < scanner->depth; i++)
        scanner->blocks[i].raises = true;
    add_imports_of_call(scanner, keyword, rest);
    if (scanner->loads_libraries && keyword.len)
        add_library_load(scanner, statement);
    if (str_is(keyword, "return"))
        scanner->function = (Str){0};
    return next;
}

ImportStatements python_source_imports(Arena *arena, Str source, bool with_libraries)
{
    ImportScanner scanner = {.arena = arena, .loads_libraries = with_libraries};
    Str next_import = str_skip(source, str_find(source, STR("import")));
    while (source.len) {
        Str line = take_statement(&source);
        Str rest = str_trim(line);
        if (!rest.len || rest.ptr[0] == '#')
            continue;
        size_t indent = (size_t)(rest.ptr - line.ptr);
        Block previous = close_blocks(&scanner, indent);
        if (indent == 0)
            scanner.function = (Str){0};
        if (next_import.len && next_import.ptr < line.ptr) {
            Str unread = {line.ptr, (size_t)(next_import.ptr + next_import.len - line.ptr)};
            next_import = str_skip(unread, str_find(unread, STR("import")));
        }
        /* Most files have all their imports at the top. */
        if (!next_import.len && !scanner.depth && previous.kind < BLOCK_TRY &&
            !scanner.function_imports.count && !with_libraries)
            break;
        while (rest.len)
            rest = read_statement(&scanner, rest, indent, previous);
    }
    close_blocks(&scanner, 0);
    return scanner.imports;
}
