/* Lists this machine's GPUs and nvcc's flags for them. It could still fork afterward.
 *
 *     cc gpus.c $(pkg-config --cflags --libs torchready) -o gpus */
#include <stdio.h>

#include <torchready.h>

static int fail(const torchready_error *error)
{
    fprintf(stderr, "error: %s\n", error->message);
    return 2;
}

int main(void)
{
    torchready_error error;
    torchready_probe *probe = torchready_probe_new(NULL, &error);
    if (!probe)
        return fail(&error);
    size_t count = torchready_probe_gpu_count(probe);
    if (count == 0)
        printf("no GPU: %s\n", torchready_probe_no_gpu_reason(probe));
    for (size_t i = 0; i < count; i++)
        printf("GPU %zu: %s\n", i, torchready_gpu_name(torchready_probe_gpu(probe, i)));
    torchready_probe_free(probe);
    if (count == 0)
        return 0;

    torchready_arch_options options = {.list = "native", .jit = true};
    torchready_archs *archs = torchready_archs_new(&options, &error);
    if (!archs)
        return fail(&error);
    for (size_t i = 0; i < torchready_archs_flag_count(archs); i++)
        puts(torchready_archs_flag(archs, i));
    torchready_archs_free(archs);
    return 0;
}
