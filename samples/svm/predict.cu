#include "predict.h"
#include "sample.h"

enum { THREADS = 64 };

__global__ void predict(const Job *job)
{
    int row = blockIdx.x * blockDim.x + threadIdx.x;
    if (row < job->problem->l)
        predict_row(job, row);
}

extern "C" void predict_on_gpu(const Job *job, int rows)
{
    predict<<<(rows + THREADS - 1) / THREADS, THREADS>>>(job);
    CHECK_CUDA(cudaGetLastError());
}
