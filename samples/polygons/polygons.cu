/* An array of structs, each holding an array of its own length, is moved by a kernel. */
#include "polygon.dc.h"
#include "sample.h"

enum { POLYGONS = 1000, THREADS = 128 };

__global__ void move(Polygon *polygons, int count, int2 by)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= count)
        return;
    for (int j = 0; j < polygons[i].corners; j++) {
        polygons[i].points[j].pt.x += by.x;
        polygons[i].points[j].pt.y += by.y;
    }
}

int main()
{
    static Polygon polygons[POLYGONS];
    for (int i = 0; i < POLYGONS; i++) {
        polygons[i].corners = 3 + i % 10;
        polygons[i].points = (Point *)allocate(polygons[i].corners, sizeof(Point));
        for (int j = 0; j < polygons[i].corners; j++)
            polygons[i].points[j].pt = make_int2(i + j, j * j);
    }
    const int2 by = make_int2(100, -7);

    dc_mirror *mirror;
    CHECK_DC(dc_to_device(DC_ROOT(Polygon, polygons, POLYGONS), NULL, &mirror));
    move<<<(POLYGONS + THREADS - 1) / THREADS, THREADS>>>((Polygon *)dc_device_ptr(mirror),
                                                          POLYGONS, by);
    CHECK_CUDA(cudaGetLastError());
    CHECK_DC(dc_to_host(mirror));
    dc_stats stats = dc_get_stats(mirror);
    dc_release(mirror);

    for (int i = 0; i < POLYGONS; i++) {
        EXPECT(polygons[i].corners == 3 + i % 10);
        for (int j = 0; j < polygons[i].corners; j++) {
            int2 pt = polygons[i].points[j].pt;
            EXPECT(pt.x == i + j + by.x && pt.y == j * j + by.y);
        }
        free(polygons[i].points);
    }
    printf("moved %d polygons with %d allocation, %d copy there and %d back\n", POLYGONS,
           (int)stats.device_allocations, (int)stats.copies_to_device, (int)stats.copies_to_host);
    return 0;
}
