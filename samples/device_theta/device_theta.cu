/* "How do I allocate a __device__ float ***, when the host has no use for its contents?" */
#include "sample.h"
#include "workspace.dc.h"
#include <deepcopy/cuda.h>

__device__ float ***Theta;
__device__ float Total;

/* Numbers the cells from 1. */
__global__ void fill()
{
    int i = blockIdx.x, j = threadIdx.y, k = threadIdx.x;
    Theta[i][j][k] = (i * LETTERS + j) * WIDTH + k + 1;
}

__global__ void sum()
{
    atomicAdd(&Total, Theta[blockIdx.x][threadIdx.y][threadIdx.x]);
}

int main()
{
    Workspace none = NULL;
    dc_mirror *mirror;
    CHECK_DC(dc_to_device(DC_ROOT(Workspace, &none, 1), NULL, &mirror));
    CHECK_DC(dc_bind_value(mirror, DC_SYMBOL(Theta)));

    fill<<<MODELS, dim3(WIDTH, LETTERS)>>>();
    sum<<<MODELS, dim3(WIDTH, LETTERS)>>>();
    CHECK_CUDA(cudaGetLastError());

    float total = 0;
    CHECK_DC(dc_read(DC_ARRAY(&total, 1), DC_SYMBOL(Total), 0, NULL));
    dc_release(mirror);

    const int cells = MODELS * LETTERS * WIDTH;
    printf("the %d cells of Theta sum to %g\n", cells, total);
    EXPECT(total == cells * (cells + 1) / 2);
    return 0;
}
