/* "How do I split a sum over several GPUs?" Each plan has a thread and a stream of its own, and
 * its data is in ordinary memory. With fewer GPUs than plans, they share. */
#include "sample.h"
#include <deepcopy/annotate.h>
#include <pthread.h>

enum { MIN_PLANS = 4, ELEMENTS = 1 << 20, PARTIAL_SUMS = 32, THREADS = 256 };

/* One GPU's share of a sum. The data only goes there, and the partial sums only come back. */
typedef struct {
    int device;
    int dataN;
    float *h_Data DC_COUNT(dataN) DC_IN;
    float *h_Sum DC_COUNT(PARTIAL_SUMS) DC_OUT;
} Plan;

#include "multi_gpu.dc.h" /* from `dcgen multi_gpu.cu` */

/* Block b sums the elements whose index is b modulo PARTIAL_SUMS. */
__global__ void reduce(Plan plan)
{
    __shared__ float sums[THREADS];
    float sum = 0;
    for (int i = threadIdx.x * gridDim.x + blockIdx.x; i < plan.dataN; i += THREADS * gridDim.x)
        sum += plan.h_Data[i];
    sums[threadIdx.x] = sum;
    for (unsigned half = THREADS / 2; half > 0; half /= 2) {
        __syncthreads();
        if (threadIdx.x < half)
            sums[threadIdx.x] += sums[threadIdx.x + half];
    }
    if (threadIdx.x == 0)
        plan.h_Sum[blockIdx.x] = sums[0];
}

static void *run_plan(void *argument)
{
    Plan *plan = (Plan *)argument;
    dc_options options = {};
    CHECK_CUDA(cudaSetDevice(plan->device));
    CHECK_CUDA(cudaStreamCreateWithFlags(&options.stream, cudaStreamNonBlocking));

    dc_mirror *mirror;
    Plan on_device;
    CHECK_DC(dc_to_device_async(DC_ROOT(Plan, plan, 1), &options, &mirror));
    CHECK_DC(dc_device_value(mirror, &on_device, sizeof on_device));
    reduce<<<PARTIAL_SUMS, THREADS, 0, options.stream>>>(on_device);
    CHECK_CUDA(cudaGetLastError());
    CHECK_DC(dc_to_host_async(mirror));
    CHECK_DC(dc_wait(mirror));

    dc_release(mirror);
    CHECK_CUDA(cudaStreamDestroy(options.stream));
    return NULL;
}

/* Small whole numbers, so that float sums are exact in any order. */
static Plan make_plan(int number, int device)
{
    Plan plan = {device, ELEMENTS + number, NULL, NULL};
    plan.h_Data = (float *)allocate(plan.dataN, sizeof(float));
    plan.h_Sum = (float *)allocate(PARTIAL_SUMS, sizeof(float));
    for (int i = 0; i < plan.dataN; i++)
        plan.h_Data[i] = (i + number) % 101;
    return plan;
}

static double checked_total(const Plan *plan)
{
    double total = 0;
    for (int part = 0; part < PARTIAL_SUMS; part++) {
        double expected = 0;
        for (int i = part; i < plan->dataN; i += PARTIAL_SUMS)
            expected += plan->h_Data[i];
        EXPECT(plan->h_Sum[part] == expected);
        total += plan->h_Sum[part];
    }
    return total;
}

int main()
{
    int gpus = 0;
    CHECK_CUDA(cudaGetDeviceCount(&gpus));
    int count = gpus > MIN_PLANS ? gpus : (int)MIN_PLANS;
    Plan *plans = (Plan *)allocate(count, sizeof *plans);
    pthread_t *threads = (pthread_t *)allocate(count, sizeof *threads);

    for (int i = 0; i < count; i++) {
        plans[i] = make_plan(i, i % gpus);
        EXPECT(pthread_create(&threads[i], NULL, run_plan, &plans[i]) == 0);
    }
    for (int i = 0; i < count; i++) {
        EXPECT(pthread_join(threads[i], NULL) == 0);
        printf("plan %d on GPU %d: %d elements sum to %.0f, as on the CPU\n", i, plans[i].device,
               plans[i].dataN, checked_total(&plans[i]));
        free(plans[i].h_Data);
        free(plans[i].h_Sum);
    }
    free(threads);
    free(plans);
    return 0;
}
