/* What every sample does about errors: say where and why, and stop. */
#ifndef SAMPLE_H
#define SAMPLE_H

#include <deepcopy/deepcopy.h>
#include <stdio.h>
#include <stdlib.h>

/* Test runners read this exit status as "skipped". */
#define EXIT_NO_GPU 77

#define CHECK_DC(call) check_dc(call, __FILE__, __LINE__)
#define EXPECT(test) ((test) ? (void)0 : stop(__FILE__, __LINE__, "expected " #test, EXIT_FAILURE))

__attribute__((noreturn)) static inline void stop(const char *file, int line, const char *why,
                                                  int exit_status)
{
    fprintf(stderr, "%s:%d: %s\n", file, line, why);
    exit(exit_status);
}

static inline void check_dc(dc_status status, const char *file, int line)
{
    if (status != DC_OK)
        stop(file, line, dc_last_error(), status == DC_ERR_NO_DEVICE ? EXIT_NO_GPU : EXIT_FAILURE);
}

/* Zeroed host memory, or no return. */
static inline void *allocate(size_t count, size_t size)
{
    void *memory = calloc(count, size);
    EXPECT(memory != NULL);
    return memory;
}

#ifdef __CUDACC__
#define CHECK_CUDA(call) check_cuda(call, __FILE__, __LINE__)

static inline void check_cuda(cudaError_t error, const char *file, int line)
{
    if (error == cudaSuccess)
        return;
    bool no_gpu = error == cudaErrorNoDevice || error == cudaErrorInsufficientDriver ||
                  error == cudaErrorStubLibrary;
    stop(file, line, cudaGetErrorString(error), no_gpu ? EXIT_NO_GPU : EXIT_FAILURE);
}
#endif

#endif
