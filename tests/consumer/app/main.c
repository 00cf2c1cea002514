/* A user's program, valid as C, C++ and CUDA. It doubles a matrix through its copy, on the GPU if
 * there is one, checks what comes back, and prints how many pointers were followed. */
#include "motif.dc.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LETTERS = 4, WIDTH = 5 };

static void require(int holds, const char *what)
{
    if (holds)
        return;
    fprintf(stderr, "%s failed: %s\n", what, dc_last_error());
    exit(EXIT_FAILURE);
}

#ifdef __CUDACC__
__global__ void double_on_gpu(Motif *motif)
{
    motif->theta[blockIdx.x][threadIdx.x] *= 2;
}
#endif

static void double_on_host(Motif *motif)
{
    for (int i = 0; i < motif->letters; i++)
        for (int j = 0; j < motif->width; j++)
            motif->theta[i][j] *= 2;
}

/* Returns the factor that the copy's weights now have: without nvcc there is no kernel. */
static int change_copy(Motif *copy, dc_backend backend)
{
    if (backend == DC_BACKEND_HOST) {
        double_on_host(copy);
        return 2;
    }
#ifdef __CUDACC__
    double_on_gpu<<<LETTERS, WIDTH>>>(copy);
    return 2;
#else
    return 1;
#endif
}

int main(void)
{
    static dc_options options;
    static Motif motif;
    static WEIGHT weights[LETTERS][2 * WIDTH], *rows[LETTERS];
    for (int i = 0; i < LETTERS; i++) {
        rows[i] = weights[i];
        for (int j = 0; j < WIDTH; j++)
            rows[i][j] = (WEIGHT)(i * WIDTH + j);
    }
    motif.letters = LETTERS;
    motif.width = WIDTH;
    motif.theta = rows;
    /* Sets every member of Notes, however many the build gave it. */
    const char *note = "a note";
    for (size_t at = 0; at < sizeof motif.notes; at += sizeof note)
        memcpy((char *)&motif.notes + at, &note, sizeof note);

    dc_mirror *mirror;
    options.backend = DC_BACKEND_CUDA;
    dc_status status = dc_to_device(DC_ROOT(Motif, &motif, 1), &options, &mirror);
    if (status == DC_ERR_NO_DEVICE) {
        options.backend = DC_BACKEND_HOST;
        status = dc_to_device(DC_ROOT(Motif, &motif, 1), &options, &mirror);
    }
    require(status == DC_OK, "dc_to_device");

    memset(weights, 0, sizeof weights);
    int factor = change_copy((Motif *)dc_device_ptr(mirror), options.backend);
    require(dc_to_host(mirror) == DC_OK, "dc_to_host");
    for (int i = 0; i < LETTERS; i++)
        for (int j = 0; j < WIDTH; j++)
            require(motif.theta[i][j] == (WEIGHT)(factor * (i * WIDTH + j)), "the round trip");

    printf("%d pointers\n", (int)dc_get_stats(mirror).pointers);
    dc_release(mirror);
    return 0;
}
