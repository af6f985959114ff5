#include "os/system.h"

#include <sys/utsname.h>
#include <unistd.h>

Os system_os(void)
{
#ifdef __APPLE__
    return OS_MACOS;
#else
    return OS_LINUX;
#endif
}

Cpu system_cpu(void)
{
#if defined(__x86_64__)
    return CPU_X86_64;
#elif defined(__aarch64__)
    return CPU_AARCH64;
#else
    return CPU_UNKNOWN;
#endif
}

Dotted system_glibc(void)
{
    Dotted version = {0};
#ifdef _CS_GNU_LIBC_VERSION
    char buffer[64] = "";
    confstr(_CS_GNU_LIBC_VERSION, buffer, sizeof buffer);
    Str text = str_from(buffer);
    if (str_take_prefix(&text, "glibc "))
        dotted_parse(text, &version);
#endif
    return dotted_truncate(version, 2);
}

const char *system_name(Arena *arena)
{
    struct utsname names;
    return uname(&names) == 0 ? str_copy(arena, str_from(names.nodename)) : "host";
}
