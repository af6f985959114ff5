/* The small facts: system.h, clock.h, env.h, library.h and sha256.h. */
#include "os/system.h"

#include <stdlib.h>

#include "os/clock.h"
#include "os/env.h"
#include "os/file.h"
#include "os/library.h"
#include "os/path.h"
#include "os/resources.h"
#include "os/sha256.h"
#include "os/windows/api.h"

#include <bcrypt.h>

Os system_os(void)
{
    return OS_WINDOWS;
}

Cpu system_cpu(void)
{
    return CPU_X86_64;
}

Dotted system_glibc(void)
{
    return (Dotted){0};
}

const char *system_name(Arena *arena)
{
    char name[256];
    return GetComputerNameA(name, &(DWORD){sizeof name}) ? str_copy(arena, str_from(name)) : "host";
}

uint64_t clock_milliseconds(void)
{
    return GetTickCount64();
}

Strings env_all(Arena *arena)
{
    Strings all = {0};
    for (char **variable = _environ; variable && *variable; variable++)
        VEC_PUSH(arena, &all, *variable);
    return all;
}

const char *env_user_folder(Arena *arena, UserFolder which)
{
    static const char *const variables[] = {
        [USER_HOME] = "USERPROFILE", [USER_CACHE] = "LOCALAPPDATA", [USER_CONFIG] = "APPDATA",
        [USER_DATA] = "APPDATA",     [USER_TEMPORARY] = "TEMP",
    };
    const char *folder = env_get_nonempty(variables[which]);
    return folder ? path_normalize(arena, folder) : which == USER_TEMPORARY ? "." : NULL;
}

/* Only from the system's directory, where the driver puts them: never from the working one. */
bool library_load(const char *name, SharedLibrary **library, Error *error)
{
    SetErrorMode(SEM_FAILCRITICALERRORS | SEM_NOGPFAULTERRORBOX);
    *library = (SharedLibrary *)LoadLibraryExA(name, NULL, LOAD_LIBRARY_SEARCH_SYSTEM32);
    if (!*library && GetLastError() == ERROR_MOD_NOT_FOUND)
        return error_set(error, "%s: cannot open it", name);
    return *library || error_from_windows(error, name);
}

LibraryFunction library_function(SharedLibrary *library, const char *name)
{
    return (LibraryFunction)GetProcAddress((HMODULE)library, name);
}

bool library_may_exist(Arena *arena, const char *name)
{
    char folder[MAX_PATH];
    return !GetSystemDirectoryA(folder, sizeof folder) ||
           file_kind(path_join(arena, folder, name)) != FILE_MISSING;
}

const char *own_program_path(void)
{
    return _pgmptr;
}

const char *own_code_folder(Arena *arena)
{
    return path_parent(arena, path_normalize(arena, own_program_path()));
}

void resources_lend_huge_pages(Arena *arena)
{
    (void)arena;
}

void system_sha256(PieceReader *next_piece, void *context, uint8_t digest[SHA256_SIZE])
{
    BCRYPT_ALG_HANDLE algorithm = NULL;
    BCRYPT_HASH_HANDLE state = NULL;
    BCryptOpenAlgorithmProvider(&algorithm, BCRYPT_SHA256_ALGORITHM, NULL, 0);
    BCryptCreateHash(algorithm, &state, NULL, 0, NULL, 0, 0);
    for (Str piece; (piece = next_piece(context)).len;)
        BCryptHashData(state, (PUCHAR)piece.ptr, (ULONG)piece.len, 0);
    BCryptFinishHash(state, digest, SHA256_SIZE, 0);
    BCryptDestroyHash(state);
    BCryptCloseAlgorithmProvider(algorithm, 0);
}
