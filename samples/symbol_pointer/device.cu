#include "device.h"
#include "sample.h"
#include <deepcopy/cuda.h>

__device__ unsigned short *d_Ptr;

static dc_mirror *mirror;

__global__ void square()
{
    d_Ptr[threadIdx.x] *= d_Ptr[threadIdx.x];
}

extern "C" void send_values(const unsigned short *values, size_t count)
{
    CHECK_DC(dc_to_device(DC_ARRAY(values, count), NULL, &mirror));
    CHECK_DC(dc_bind_pointer(mirror, DC_SYMBOL(d_Ptr)));
}

extern "C" void square_values(size_t count)
{
    square<<<1, count>>>();
    CHECK_CUDA(cudaGetLastError());
}

extern "C" void fetch_values(unsigned short *values, size_t count)
{
    /* DC_SYMBOL(d_Ptr) would be the 8 bytes of the pointer. We want what it points to. */
    dc_var pointee = {};
    pointee.address = dc_device_ptr(mirror);
    pointee.bytes = dc_get_stats(mirror).payload_bytes;
    CHECK_DC(dc_read(DC_ARRAY(values, count), pointee, 0, NULL));
}

extern "C" void release_values(void)
{
    dc_release(mirror);
    mirror = NULL;
}
