/* Cases that need a process of their own, and no compute-sanitizer: they ruin the CUDA context,
 * use up the device, or need two kernels to run at once. */
#include "launch.cuh"

static __global__ void add_and_trap(Matrix *matrix)
{
    add_to_cells(matrix, 1);
    __threadfence_system();
    __trap();
}

TEST(kernel_that_traps)
{
    Matrix *matrix = new_matrix(4, 4);
    dc_options pipeline = {};
    pipeline.flags = DC_PIPELINE;
    dc_mirror *mirror = mirror_of(DC_ROOT(Matrix, matrix, 1), NULL);
    dc_mirror *bystander = mirror_of(DC_ROOT(Matrix, matrix, 1), &pipeline);
    add_and_trap<<<1, 4>>>(device_root<Matrix>(mirror));
    assert_to_host_fails(mirror, DC_ERR_CUDA, "cudaError");
    assert_to_host_fails(bystander, DC_ERR_CUDA, "cudaError");
    ASSERT_FAILS(dc_update_device(mirror), DC_ERR_CUDA, "cudaError");
    dc_mirror *late;
    ASSERT_FAILS(dc_to_device(DC_ROOT(Matrix, matrix, 1), NULL, &late), DC_ERR_CUDA, "cudaError");
    ck_assert_ptr_null(late);
    release_now(mirror);
    release_now(bystander);
    dc_trim();
    assert_matrix(matrix, 4, 4);
}

TEST(wild_device_pointer)
{
    Vector wild = {100, reinterpret_cast<int *>(0x1000)};
    Vector *device = static_cast<Vector *>(device_alloc(sizeof wild));
    poke(device, &wild, sizeof wild);
    dc_graph *graph = static_cast<dc_graph *>(wild_pointer());
    dc_status status = dc_from_device(DC_ROOT(Vector, device, 1), NULL, &graph);
    ck_assert_msg(status == DC_ERR_CUDA || status == DC_ERR_DATA, "%s", dc_status_name(status));
    ck_assert_str_ne(dc_last_error(), "");
    ck_assert_ptr_null(graph);
}

TEST(out_of_device_memory)
{
    /* 384 GiB of scratch, which needs no source. */
    enum { JOBS = 96 };
    Job *jobs = NEW(Job, JOBS);
    for (int i = 0; i < JOBS; i++)
        jobs[i].n = 1 << 30;
    dc_options options = {};
    options.max_bytes = (size_t)1 << 41;
    dc_mirror *mirror;
    ASSERT_FAILS(dc_to_device(DC_ROOT(Job, jobs, JOBS), &options, &mirror), DC_ERR_MEMORY,
                 "device memory");
    ASSERT_CUDA(cudaGetLastError());
    assert_device_matrix(device_root<Matrix>(mirror_of(DC_ROOT(Matrix, new_matrix(2, 2), 1), NULL)),
                         2, 2);
}

struct gate {
    int open, opened_in_time;
};

/* In clock cycles: a tenth of a second, and several seconds. */
static const long long BRIEF = 200 * 1000 * 1000, PATIENT = 50 * BRIEF;

/* Gives up in the end, so that a call which blocks fails the test and hangs nothing. */
static __global__ void wait_at(volatile gate *gate, long long cycles)
{
    gate->opened_in_time = wait_for(&gate->open, cycles);
}

static void step(dc_mirror *behind_the_gate, dc_mirror *beside_it)
{
    ASSERT_OK(dc_update_device_async(behind_the_gate));
    ASSERT_OK(dc_update_device(beside_it));
    ASSERT_OK(dc_to_host(beside_it));
}

TEST(update_finishes_while_a_kernel_runs_on_another_stream)
{
    gate *memory;
    ASSERT_CUDA(cudaHostAlloc(&memory, sizeof *memory, cudaHostAllocMapped));
    volatile gate *shared = memory;
    Matrix *matrix = new_matrix(50, 50);
    dc_options blocked = on_a_new_stream(), unblocked = on_a_new_stream();
    dc_mirror *behind_the_gate = mirror_of(DC_ROOT(Matrix, new_matrix(50, 50), 1), &blocked);
    dc_mirror *beside_it = mirror_of(DC_ROOT(Matrix, matrix, 1), &unblocked);

    /* The first round loads kernels and pins staging, which may wait for the whole device. */
    for (int round = 0; round < 2; round++) {
        shared->open = 0;
        wait_at<<<1, 1, 0, blocked.stream>>>(shared, round ? PATIENT : BRIEF);
        matrix->cells[49][49] = round;
        step(behind_the_gate, beside_it);
        shared->open = 1;
        ASSERT_OK(dc_wait(behind_the_gate));
    }
    ck_assert(shared->opened_in_time);
    ck_assert_int_eq(
        PEEK(*static_cast<int *>(dc_device_address(beside_it, &matrix->cells[49][49]))), 1);
    ASSERT_CUDA(cudaFreeHost(memory));
}
