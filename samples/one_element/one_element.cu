/* "How do I read one element from the GPU without copying all the rest?" */
#include "cube.dc.h"
#include "sample.h"
#include <deepcopy/cuda.h>

__device__ unsigned d_array[10];

__global__ void fill_array()
{
    d_array[threadIdx.x] = 100 + threadIdx.x;
}

__global__ void fill_cube(Cube cube)
{
    int i = blockIdx.x, j = threadIdx.y, k = threadIdx.x;
    cube[i][j][k] = 100 * i + 10 * j + k;
}

static void read_from_a_variable()
{
    fill_array<<<1, 10>>>();
    CHECK_CUDA(cudaGetLastError());

    unsigned element = 0;
    CHECK_DC(dc_read(DC_ARRAY(&element, 1), DC_SYMBOL(d_array), 3, NULL));
    printf("d_array[3] = %u\n", element);
    EXPECT(element == 103);

    dc_status status = dc_read(DC_ARRAY(&element, 1), DC_SYMBOL(d_array), 10, NULL);
    EXPECT(status == DC_ERR_ARGUMENT && element == 103);
    printf("d_array[10] is refused: %s\n", dc_last_error());
}

static void read_from_a_mirror()
{
    static float cells[PLANES][ROWS][COLUMNS], *rows[PLANES][ROWS], **planes[PLANES];
    for (int i = 0; i < PLANES; i++) {
        planes[i] = rows[i];
        for (int j = 0; j < ROWS; j++)
            rows[i][j] = cells[i][j];
    }
    Cube cube = planes, on_device;

    dc_mirror *mirror;
    CHECK_DC(dc_to_device(DC_ROOT(Cube, &cube, 1), NULL, &mirror));
    CHECK_DC(dc_device_value(mirror, &on_device, sizeof on_device));
    fill_cube<<<PLANES, dim3(COLUMNS, ROWS)>>>(on_device);
    CHECK_CUDA(cudaGetLastError());

    CHECK_DC(dc_to_host_range(mirror, &cube[7][2][3], sizeof(float)));
    size_t moved = dc_get_stats(mirror).bytes_to_host;
    dc_release(mirror);

    printf("cube[7][2][3] = %g, for %zu bytes moved\n", cube[7][2][3], moved);
    EXPECT(cube[7][2][3] == 723 && moved == sizeof(float));
    EXPECT(cube[7][2][2] == 0 && cube[7][2][4] == 0);
}

int main()
{
    read_from_a_variable();
    read_from_a_mirror();
    return 0;
}
