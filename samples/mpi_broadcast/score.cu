#include "sample.h"
#include "score.h"

enum { THREADS = 256 };

__global__ void add_polynomials(const Model *model, long x, int rank, int ranks,
                                unsigned long long *sum)
{
    for (int i = rank + threadIdx.x * ranks; i < model->count; i += THREADS * ranks) {
        const Polynomial *polynomial = &model->polynomials[i];
        long value = 0;
        for (int power = polynomial->degree; power >= 0; power--)
            value = value * x + polynomial->coefficients[power];
        atomicAdd(sum, (unsigned long long)value);
    }
}

extern "C" int choose_gpu(int local_rank)
{
    int gpus = 0;
    CHECK_CUDA(cudaGetDeviceCount(&gpus));
    CHECK_CUDA(cudaSetDevice(local_rank % gpus));
    return local_rank % gpus;
}

extern "C" long score_share(const Model *model, long x, int rank, int ranks)
{
    unsigned long long sum = 0;
    dc_mirror *mirror;
    CHECK_DC(dc_to_device(DC_ARRAY(&sum, 1), NULL, &mirror));
    add_polynomials<<<1, THREADS>>>(model, x, rank, ranks,
                                    (unsigned long long *)dc_device_ptr(mirror));
    CHECK_CUDA(cudaGetLastError());
    CHECK_DC(dc_to_host(mirror));
    dc_release(mirror);
    return (long)sum;
}
