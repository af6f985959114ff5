#include "standin.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#ifdef _WIN32
#include "windows/missing.h"
#else
#include <sys/resource.h>
#endif

const char *standin_setting(const char *variable, const char *otherwise)
{
    const char *value = getenv(variable);
    return value ? value : otherwise;
}

int standin_cuda_version(void)
{
    return (int)strtol(standin_setting("STANDIN_CUDA", "13000"), NULL, 10);
}

static void set_field(StandinGpu *gpu, const char *key, const char *value)
{
    const struct {
        const char *key;
        uint64_t *field;
    } numbers[] = {{"arch", &gpu->arch}, {"memory", &gpu->memory}, {"domain", &gpu->domain},
                   {"bus", &gpu->bus},   {"speed", &gpu->speed},   {"status", &gpu->status},
                   {"mig", &gpu->mig},   {"slices", &gpu->slices}};
    if (strcmp(key, "name") == 0)
        snprintf(gpu->name, sizeof gpu->name, "%s", value);
    if (strcmp(key, "uuid") == 0)
        snprintf(gpu->uuid, sizeof gpu->uuid, "%s", value);
    for (size_t i = 0; i < sizeof numbers / sizeof numbers[0]; i++) {
        if (strcmp(key, numbers[i].key) == 0)
            *numbers[i].field = strtoull(value, NULL, 10);
    }
}

unsigned standin_gpus(StandinGpu gpus[STANDIN_MOST_GPUS])
{
    char text[16384];
    snprintf(text, sizeof text, "%s", standin_setting("STANDIN_GPUS", "arch=90"));
    unsigned count = 0;
    char *rest = text;
    for (char *fields; count < STANDIN_MOST_GPUS && (fields = strsep(&rest, ";")) && *fields;) {
        StandinGpu *gpu = &gpus[count];
        *gpu = (StandinGpu){"NVIDIA H100 80GB HBM3", .arch = 90, .memory = 85520809984,
                            .bus = count + 1};
        snprintf(gpu->uuid, sizeof gpu->uuid, "GPU-%08x-1111-2222-3333-444444444444", count++);
        for (char *value; (value = strsep(&fields, ","));) {
            const char *key = strsep(&value, "=");
            set_field(gpu, key, value ? value : "");
        }
    }
    return count;
}

static void crash(void)
{
    setrlimit(RLIMIT_CORE, &(struct rlimit){0});
    signal(SIGSEGV, SIG_DFL);
    raise(SIGSEGV);
}

void standin_load(const char *variable)
{
    if (strcmp(standin_setting(variable, ""), "crash-on-load") == 0)
        crash();
}

int standin_initialize(const char *function, const char *variable)
{
    FILE *log = fopen(standin_setting("STANDIN_LOG", "/dev/null"), "ae");
    if (log) {
        fprintf(log, "%ld %s\n", (long)getpid(), function);
        fclose(log);
    }
    const char *action = standin_setting(variable, "0");
    while (strcmp(action, "hang") == 0)
        pause();
    if (strcmp(action, "crash") == 0)
        crash();
    if (strcmp(action, "exit") == 0)
        _exit(0);
    if (strcmp(action, "noisy") == 0)
        dprintf(STDOUT_FILENO, "gpu\nname Noise\nand no line end");
    return (int)strtol(action, NULL, 10);
}
