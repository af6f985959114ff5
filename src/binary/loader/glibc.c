#include "binary/loader/glibc.h"

#include "binary/elf/elf_symbols.h"

bool glibc_finds_in(const Binary *binary, const char *symbol, const char *version)
{
    if (binary->pe)
        return !symbol || binary_defines(binary, symbol);
    if (!symbol)
        return !version || strings_contain(binary->elf->versions, version);
    SymbolKey key = symbol_key(symbol, version);
    return elf_defines(binary->elf, &key);
}

bool glibc_gives_executable_stack(const Binary *binary)
{
    return binary->elf->executable_stack;
}

bool glibc_lets_environment_override(const Binary *binary)
{
    return binary->elf->runpath != NULL;
}

Dotted glibc_newest_version(const Binary *library, const char *prefix)
{
    Dotted newest = {0};
    VEC_EACH (name, library->elf->versions) {
        Str version = str_from(*name);
        Dotted release;
        if (str_take_prefix(&version, prefix) && dotted_parse(version, &release))
            newest = dotted_newer(newest, release);
    }
    return newest;
}
