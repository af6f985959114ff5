#include "extension/syntax/host_text.h"
#include "extension/syntax/slice.h"
#include "fuzz.h"

void fuzz(Arena *arena, Str input)
{
    Tokens tokens;
    if (!tokens_read(arena, input, &tokens))
        return;
    HostText host = host_text_read(arena, &tokens, true);
    REQUIRE((host.lines.count > 0) == (host.text.len > 0));
    /* Whatever goes, no bracket or literal is left open. */
    Tokens sliced;
    REQUIRE(tokens_read(arena, slice_for_device(arena, &tokens), &sliced));
}
