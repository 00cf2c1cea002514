#include "advance.h"
#include "sample.h"

__global__ void step(Domain *domain)
{
    advance(domain, blockIdx.x * blockDim.x + threadIdx.x, gridDim.x * blockDim.x);
}

extern "C" void advance_on_gpu(Domain *domain)
{
    step<<<4, 64>>>(domain);
    CHECK_CUDA(cudaGetLastError());
}
