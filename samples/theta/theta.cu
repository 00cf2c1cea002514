/* A float *** whose every row is its own malloc goes to the GPU, is normalised there through
 * theta[i][j][k], and comes back. */
#include "sample.h"
#include <deepcopy/annotate.h>
#include <math.h>

typedef struct {
    int models, letters, width;
    float ***theta DC_COUNT(models, letters, width);
} Motif;

#include "theta.dc.h" /* from `dcgen theta.cu` */

/* A block for each model, and a thread for each position: its letters come to sum to 1. */
__global__ void normalise(Motif *motif)
{
    float ***theta = motif->theta;
    int i = blockIdx.x, k = threadIdx.x;
    float sum = 0;
    for (int j = 0; j < motif->letters; j++)
        sum += theta[i][j][k];
    for (int j = 0; j < motif->letters; j++)
        theta[i][j][k] /= sum;
}

static float weight(int i, int j, int k)
{
    return 1 + i + 3 * j + j * k;
}

static Motif make_motif(int models, int letters, int width)
{
    float ***theta = (float ***)allocate(models, sizeof *theta);
    for (int i = 0; i < models; i++) {
        theta[i] = (float **)allocate(letters, sizeof **theta);
        for (int j = 0; j < letters; j++) {
            theta[i][j] = (float *)allocate(width, sizeof ***theta);
            for (int k = 0; k < width; k++)
                theta[i][j][k] = weight(i, j, k);
        }
    }
    return Motif{models, letters, width, theta};
}

static void free_motif(Motif *motif)
{
    for (int i = 0; i < motif->models; i++) {
        for (int j = 0; j < motif->letters; j++)
            free(motif->theta[i][j]);
        free(motif->theta[i]);
    }
    free(motif->theta);
}

static void check_position(const Motif *motif, int i, int k)
{
    float sum = 0;
    for (int j = 0; j < motif->letters; j++)
        sum += weight(i, j, k);
    for (int j = 0; j < motif->letters; j++)
        EXPECT(fabsf(motif->theta[i][j][k] - weight(i, j, k) / sum) < 1e-6f);
}

int main()
{
    Motif motif = make_motif(10, 4, 5);

    dc_mirror *mirror;
    CHECK_DC(dc_to_device(DC_ROOT(Motif, &motif, 1), NULL, &mirror));
    normalise<<<motif.models, motif.width>>>((Motif *)dc_device_ptr(mirror));
    CHECK_CUDA(cudaGetLastError());
    CHECK_DC(dc_to_host(mirror));
    dc_release(mirror);

    for (int i = 0; i < motif.models; i++)
        for (int k = 0; k < motif.width; k++)
            check_position(&motif, i, k);
    printf("normalised on the GPU; theta[0][j][0] =");
    for (int j = 0; j < motif.letters; j++)
        printf(" %.3f", motif.theta[0][j][0]);
    printf("\n");
    free_motif(&motif);
    return 0;
}
