#include "binary/cxx_names.h"

#include "binary/pe/msvc_names.h"

/* Distributions differ on where it goes. */
#if __has_include(<libiberty/demangle.h>)
#include <libiberty/demangle.h>
#else
#include <demangle.h>
#endif

/* Back-references let a short name stand for gigabytes, so the demangler is left when this fills.
 * It keeps everything on the stack, so nothing leaks. */
typedef struct {
    char text[4 * KIB];
    size_t len;
    jmp_buf full;
} Demangled;

static void collect(const char *piece, size_t len, void *context)
{
    Demangled *out = context;
    size_t taken = SMALLER(len, sizeof out->text - out->len);
    memcpy(out->text + out->len, piece, taken);
    out->len += taken;
    if (taken < len)
        longjmp(out->full, 1);
}

/* Empty if the name is not C++. */
static Str demangle(const char *name, Demangled *out)
{
    out->len = 0;
    if (setjmp(out->full) == 0) {
        if (!cplus_demangle_v3_callback(name, DMGL_PARAMS | DMGL_ANSI, collect, out))
            out->len = 0;
    }
    return (Str){out->text, out->len};
}

/* One spelling for both string ABIs. Spaces between closing brackets go first, as they vary. */
static const char *without_abi(Arena *arena, Str demangled)
{
    static const char *const rewrites[][2] = {
        {" >", ">"},
        {"[abi:cxx11]", ""},
        {"std::__cxx11::", "std::"},
        {"std::basic_string<char, std::char_traits<char>, std::allocator<char>>", "std::string"},
    };
    for (size_t i = 0; i < COUNT_OF(rewrites); i++) {
        Str from = str_from(rewrites[i][0]);
        Text text = {.arena = arena};
        for (size_t at; (at = str_find(demangled, from)) != STR_NOT_FOUND;) {
            text_add_str(&text, str_slice(demangled, 0, at));
            text_add(&text, rewrites[i][1]);
            demangled = str_skip(demangled, at + from.len);
        }
        text_add_str(&text, demangled);
        demangled = text_str(&text);
    }
    return str_copy(arena, demangled);
}

const char *symbol_demangle(Arena *arena, const char *name)
{
    const char *qualified = msvc_qualified_name(arena, name);
    if (qualified)
        return qualified;
    Demangled buffer;
    Str demangled = demangle(name, &buffer);
    return demangled.len ? without_abi(arena, demangled) : name;
}

static bool names_cxx11_abi(const char *name)
{
    return strstr(name, "7__cxx11") || strstr(name, "B5cxx11");
}

StringAbi symbol_string_abi(const char *name)
{
    if (name[0] != '_' || name[1] != 'Z')
        return STRING_ABI_UNKNOWN;
    if (names_cxx11_abi(name))
        return STRING_ABI_CXX11;
    /* "Ss" is the old std::string, unless it is part of an identifier. */
    if (!strstr(name, "Ss"))
        return STRING_ABI_UNKNOWN;
    Demangled buffer;
    Str demangled = demangle(name, &buffer);
    bool old =
        str_contains(demangled, "std::string") || str_contains(demangled, "std::basic_string<");
    return old ? STRING_ABI_OLD : STRING_ABI_UNKNOWN;
}

/* The identifiers that a C++ name starts with: "3c105Error" for any c10::Error constructor. Those
 * of the standard library start with an abbreviation, and so have none. */
static Str stem_of(const char *name)
{
    if (name[0] != '_' || name[1] != 'Z')
        return STR("");
    Str rest = str_from(name + 2);
    /* Virtual tables, type information and guard variables, then nesting and qualifiers. */
    if (str_starts_with(rest, "T") || str_starts_with(rest, "GV"))
        rest = str_skip(rest, 2);
    bool nested = str_take_prefix(&rest, "N");
    while (nested && rest.len > 0 && strchr("KVRO", rest.ptr[0]))
        rest = str_skip(rest, 1);
    const char *start = rest.ptr;
    for (uint64_t length = 0; str_take_number(&rest, &length);) {
        rest = str_skip(rest, length);
        if (!nested)
            break;
    }
    return (Str){start, (size_t)(rest.ptr - start)};
}

bool symbol_is_third_party_cxx(const char *name)
{
    Str stem = stem_of(name);
    uint64_t length = 0;
    /* Names such as __gnu_cxx and __cxxabiv1 are reserved for the implementation. */
    return str_take_number(&stem, &length) && !str_starts_with(stem, "__");
}

typedef struct Wanted {
    const char *spelling;
    bool cxx11;
    const void **provider;
    struct Wanted *next; /* With the same stem. */
} Wanted;

void other_abi_want(OtherAbiSearch *search, const char *name, const void **provider)
{
    if (!symbol_is_third_party_cxx(name))
        return;
    Wanted *wanted = ARENA_NEW(search->arena, Wanted);
    *wanted = (Wanted){symbol_demangle(search->arena, name), names_cxx11_abi(name), provider};
    void **first = map_slot(search->arena, &search->by_stem, stem_of(name));
    wanted->next = *first;
    *first = wanted;
    search->open_count++;
}

void other_abi_search(OtherAbiSearch *search, const Binary *binary, const void *owner)
{
    const char *name = NULL;
    for (uint32_t cursor = 0;
         search->open_count > 0 && binary_next_export(binary, &cursor, &name);) {
        const char *spelling = NULL;
        for (Wanted *wanted = map_get(&search->by_stem, stem_of(name)); wanted;
             wanted = wanted->next) {
            if (*wanted->provider || wanted->cxx11 == names_cxx11_abi(name))
                continue;
            spelling = spelling ? spelling : symbol_demangle(search->arena, name);
            if (string_equal(spelling, wanted->spelling)) {
                *wanted->provider = owner;
                search->open_count--;
            }
        }
    }
}

bool symbol_is_torchs(const char *name)
{
    static const char *const marks[] = {"3c10",        "N2at", "K2at",   "5torch", "6caffe2",
                                        "aoti_torch_", "THP",  "@c10@@", "@at@@",  "@torch@@"};
    for (size_t i = 0; i < COUNT_OF(marks); i++)
        if (str_contains(str_from(name), marks[i]))
            return true;
    return str_starts_with(str_from(name), "torch_");
}
