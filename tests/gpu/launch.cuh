/* What the tests with real kernels share. */
#ifndef TESTS_GPU_LAUNCH_CUH
#define TESTS_GPU_LAUNCH_CUH

#include "builders.h"
#include "gpu_structs.dc.h"

#include <deepcopy/cuda.h>

#define ASSERT_CUDA(call) ck_assert_str_eq(cudaGetErrorName(call), "cudaSuccess")

template <typename T> T *device_root(const dc_mirror *mirror)
{
    return static_cast<T *>(dc_device_ptr(mirror));
}

inline void finish_kernels()
{
    ASSERT_CUDA(cudaGetLastError());
    ASSERT_CUDA(cudaDeviceSynchronize());
}

inline dc_options on_a_new_stream(unsigned flags = 0)
{
    dc_options options = {};
    options.flags = flags;
    options.stream = new_stream();
    return options;
}

/* Keeps a stream busy until `*open` is set, or for about this many clock cycles. */
__device__ inline bool wait_for(const volatile int *open, long long cycles)
{
    for (long long start = clock64(); clock64() - start < cycles;)
        if (open && *open)
            return true;
    return false;
}

__device__ inline void add_to_cells(Matrix *matrix, int amount)
{
    for (int i = blockIdx.x; i < matrix->rows; i += gridDim.x)
        for (int j = threadIdx.x; j < matrix->cols; j += blockDim.x)
            matrix->cells[i][j] += amount;
}

inline void assert_cells_rose(const Matrix *matrix, int amount)
{
    for (int i = 0; i < matrix->rows; i++)
        if (!counts_up(matrix->cells[i], matrix->cols, i * matrix->cols + amount))
            ck_abort_msg("row %d did not rise by %d", i, amount);
}

#endif
