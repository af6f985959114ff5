#include "os/background.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/compiler.h"
#include "os/posix/kernel.h"
#include "os/posix/spawn.h"
#include "os/stream.h"

enum { LOWEST_PRIORITY = 19, MOST_DESCRIPTORS = 1 << 16 };

/* The parent waits for the end of a pipe, which the copy holds as its standard output. */
bool background_start(void)
{
    int ends[2];
    if (!kernel_pipe(ends, 0))
        return false;
    if (fork() != 0) {
        char byte;
        close(ends[1]);
        while (read(ends[0], &byte, 1) < 0 && errno == EINTR) {
        }
        close(ends[0]);
        return false;
    }
    /* A session of its own would also get its own share of the CPU, whatever its priority. */
    setpgid(0, 0);
    setpriority(PRIO_PROCESS, 0, LOWEST_PRIORITY);
    int nothing = open("/dev/null", O_RDWR | O_CLOEXEC);
    if (dup2(nothing, STREAM_INPUT) < 0 || dup2(nothing, STREAM_ERROR) < 0 ||
        dup2(ends[1], STREAM_OUTPUT) < 0 || chdir("/") != 0)
        _exit(1);
    long limit = SMALLER(sysconf(_SC_OPEN_MAX), MOST_DESCRIPTORS);
    for (int descriptor = STANDARD_STREAMS; descriptor < limit; descriptor++)
        close(descriptor);
    return true;
}

void background_release_parent(void)
{
    dup2(STREAM_ERROR, STREAM_OUTPUT);
}
