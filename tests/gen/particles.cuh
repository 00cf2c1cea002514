// CUDA among the structs.
#pragma once

#include <deepcopy/annotate.h>

#include <cooperative_groups.h>
#include <cuda_fp16.h>

namespace cg = cooperative_groups;

struct __align__(16) Particles
{
    int count;
    float4 *positions DC_COUNT(padded());
    int2 *pairs DC_COUNT(grid.x * grid.y);
    __half2 *masses DC_COUNT(count);
    dim3 grid;
    cudaStream_t stream DC_RAW;
    __host__ __device__ int padded() const
    {
        return (count + 3) / 4 * 4;
    }
    __device__ __forceinline__ float4 &mine()
    {
        __syncthreads();
        return positions[blockIdx.x * blockDim.x + threadIdx.x];
    }
};

static __global__ void __launch_bounds__(256) shift(Particles *particles)
{
    atomicAdd(&particles->mine().x, 1.0f);
}

inline void launch_shift(Particles *particles)
{
    shift<<<1, 256>>>(particles);
}
