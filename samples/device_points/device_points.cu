/* "My kernel called malloc, and cudaMemcpy gives me zeros." cudaMemcpy can't read the device heap.
 * dc_from_device can.
 *
 * Usage: device_points [BLOCKS] */
#include "points.dc.h"
#include "sample.h"
#include <deepcopy/cuda.h>

enum { BLOCKS = 1024 };

__device__ Point *pnt[BLOCKS];

__global__ void make_points()
{
    if (threadIdx.x == 0)
        pnt[blockIdx.x] = (Point *)malloc(POINTS_PER_BLOCK * sizeof(Point));
    __syncthreads();
    if (pnt[blockIdx.x] != NULL)
        pnt[blockIdx.x][threadIdx.x].pt = make_int2(threadIdx.x, threadIdx.x);
}

__global__ void free_points()
{
    free(pnt[blockIdx.x]);
}

int main(int argc, char **argv)
{
    char *end = NULL;
    long blocks = argc > 1 ? strtol(argv[1], &end, 10) : 1;
    if (argc > 2 || (end && *end) || blocks < 1 || blocks > BLOCKS) {
        fprintf(stderr, "usage: %s [BLOCKS], with 1 to %d blocks\n", argv[0], BLOCKS);
        return 2;
    }

    make_points<<<blocks, POINTS_PER_BLOCK>>>();
    CHECK_CUDA(cudaGetLastError());
    dc_graph *graph;
    CHECK_DC(dc_from_device(DC_SYMBOL_ROOT(BlockPoints, pnt), NULL, &graph));
    free_points<<<blocks, 1>>>();
    CHECK_CUDA(cudaDeviceSynchronize());

    Point **points = (Point **)dc_graph_root(graph);
    EXPECT(dc_graph_count(graph) == BLOCKS);
    for (int block = 0; block < BLOCKS; block++) {
        EXPECT((points[block] != NULL) == (block < blocks));
        for (int i = 0; points[block] && i < POINTS_PER_BLOCK; i++)
            EXPECT(points[block][i].pt.x == i && points[block][i].pt.y == i);
    }
    printf("block %ld of %ld:", blocks, blocks);
    for (int i = 0; i < POINTS_PER_BLOCK; i++)
        printf(" %d", points[blocks - 1][i].pt.x);
    printf("\n");
    dc_graph_free(graph);
    return 0;
}
