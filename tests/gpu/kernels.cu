/* Mirrors under real kernels and streams. */
#include "launch.cuh"
#include "watch.h"

#include <initializer_list>
#include <pthread.h>
#include <sys/mman.h>

/* Long enough that a call which failed to wait would be seen to. No result depends on it. */
static const long long A_WHILE = 50 * 1000 * 1000;

static __global__ void add(Matrix *matrix, int amount)
{
    add_to_cells(matrix, amount);
}

static __global__ void linger()
{
    wait_for(nullptr, A_WHILE);
}

TEST(kernel_reads_and_writes_through_every_level)
{
    Matrix *matrix = new_matrix(1000, 37);
    dc_mirror *mirror = mirror_of(DC_ROOT(Matrix, matrix, 1), NULL);
    add<<<64, 32>>>(device_root<Matrix>(mirror), 5);
    ASSERT_OK(dc_to_host(mirror));
    assert_cells_rose(matrix, 5);
}

static __global__ void run_job(Job job)
{
    int i = threadIdx.x;
    job.work[i] += job.input[i];
    job.output[i] += job.work[i] + 1;
    job.state[i] += 2;
}

TEST(root_passed_by_value)
{
    Job *job = new_job(64), value;
    dc_mirror *mirror = mirror_of(DC_ROOT(Job, job, 1), NULL);
    ASSERT_OK(dc_device_value(mirror, &value, sizeof value));
    run_job<<<1, 64>>>(value);
    ASSERT_OK(dc_to_host(mirror));
    ASSERT_INTS(job->output, 64, 101);
    ASSERT_INTS(job->state, 64, 202);
}

static __global__ void use_wide_loads(Vectors *vectors)
{
    int4 quad = vectors->quads[threadIdx.x];
    vectors->wide[threadIdx.x] = make_double2(quad.x + quad.w, vectors->name[1]);
}

TEST(vector_types_are_aligned_for_wide_loads)
{
    Vectors vectors = {source_string("ab"), 3, NEW(double2, 3), NEW(int4, 3)};
    vectors.quads[2] = make_int4(1, 2, 3, 4);
    dc_mirror *mirror = mirror_of(DC_ROOT(Vectors, &vectors, 1), NULL);
    use_wide_loads<<<1, 3>>>(device_root<Vectors>(mirror));
    ASSERT_OK(dc_to_host(mirror));
    ck_assert_double_eq(vectors.wide[2].x, 5);
    ck_assert_double_eq(vectors.wide[2].y, 'b');
}

static __global__ void reverse(List *list)
{
    Node *previous = nullptr;
    for (Node *node = list->head, *next; node; previous = node, node = next) {
        next = node->next;
        node->next = previous;
        node->value = 999 - node->value;
    }
    list->head = previous;
}

TEST(kernel_reverses_a_list)
{
    List *list = new_list(1000);
    Node *first = list->head;
    dc_mirror *mirror = mirror_of(DC_ROOT(List, list, 1), NULL);
    reverse<<<1, 1>>>(device_root<List>(mirror));
    ASSERT_OK(dc_to_host(mirror));
    assert_list(list, 1000);
    ck_assert_int_eq(first->value, 999);
}

static __global__ void push(Stack *stack)
{
    int place = atomicAdd(&stack->count, 1);
    stack->items[place] = &stack->pool[stack->room - 1 - place];
}

TEST(threads_append_within_capacity)
{
    Stack *stack = new_stack(0, 100);
    dc_mirror *mirror = mirror_of(DC_ROOT(Stack, stack, 1), NULL);
    push<<<2, 32>>>(device_root<Stack>(mirror));
    ASSERT_OK(dc_to_host(mirror));
    ck_assert_int_eq(stack->count, 64);
    for (int i = 0; i < 64; i++)
        ck_assert_ptr_eq(stack->items[i], &stack->pool[99 - i]);
}

static const size_t BULK_BYTES = (size_t)17 << 28, MARK_STEP = 1000003;

static __global__ void step_marks(Bulk *bulk)
{
    for (size_t i = threadIdx.x * MARK_STEP; i < bulk->size; i += blockDim.x * MARK_STEP)
        bulk->bytes[bulk->size - 1 - i]++;
    if (threadIdx.x == 0)
        bulk->after->values++;
}

static void unmap_bulk(void *pages)
{
    munmap(pages, BULK_BYTES + 4096);
}

/* One extent of 4.25 GiB, with a slot and its target behind it. */
TEST(more_than_four_gibibytes)
{
    void *pages =
        mmap(NULL, BULK_BYTES + 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    ck_assert_ptr_ne(pages, MAP_FAILED);
    madvise(defer(unmap_bulk, pages), BULK_BYTES, MADV_HUGEPAGE);
    unsigned char *bytes = static_cast<unsigned char *>(pages);
    Bulk bulk = {BULK_BYTES, bytes, reinterpret_cast<Vector *>(bytes + BULK_BYTES + 256)};
    int *values = reinterpret_cast<int *>(bytes + BULK_BYTES + 1024);
    *bulk.after = {4, values};
    for (size_t i = 0; i < BULK_BYTES; i += MARK_STEP)
        bytes[BULK_BYTES - 1 - i] = i % 251;

    for (unsigned flags : {0u, DC_PIPELINE}) {
        dc_options options = on_a_new_stream(flags);
        dc_mirror *mirror = mirror_of(DC_ROOT(Bulk, &bulk, 1), &options);
        ck_assert_uint_gt(dc_get_stats(mirror).payload_bytes, BULK_BYTES);
        step_marks<<<1, 256, 0, options.stream>>>(device_root<Bulk>(mirror));
        ASSERT_OK(dc_to_host(mirror));
        release_now(mirror);
    }
    dc_trim();
    ck_assert_ptr_eq(bulk.after->values, values + 2);
    for (size_t i = 0; i < BULK_BYTES; i += MARK_STEP)
        if (bytes[BULK_BYTES - 1 - i] != i % 251 + 2)
            ck_abort_msg("the mark %zu bytes from the end is wrong", i);
}

TEST(copy_back_waits_for_the_stream)
{
    for (unsigned flags : {0u, DC_PIPELINE}) {
        Matrix *matrix = new_matrix(10, 10);
        dc_options options = on_a_new_stream(flags);
        dc_mirror *mirror = mirror_of(DC_ROOT(Matrix, matrix, 1), &options);
        linger<<<1, 1, 0, options.stream>>>();
        add<<<4, 32, 0, options.stream>>>(device_root<Matrix>(mirror), 3);
        ASSERT_OK(dc_to_host(mirror));
        assert_cells_rose(matrix, 3);
    }
}

static cudaError_t stream_state_at_release;

static void release_and_look(void *, void *, size_t, cudaStream_t stream)
{
    stream_state_at_release = cudaStreamQuery(stream);
}

static void *hand_over(void *memory, size_t bytes, cudaStream_t)
{
    return bytes <= 1 << 16 ? memory : nullptr;
}

TEST(release_waits_for_the_stream)
{
    dc_allocator allocator = {hand_over, release_and_look, DEVICE_NEW(char, 1 << 16)};
    dc_options options = on_a_new_stream();
    options.allocator = &allocator;
    dc_mirror *mirror = mirror_of(DC_ROOT(Matrix, new_matrix(2, 2), 1), &options);
    stream_state_at_release = cudaErrorUnknown;
    linger<<<1, 1, 0, options.stream>>>();
    release_now(mirror);
    ASSERT_CUDA(stream_state_at_release);
}

static __global__ void note_last(const Vector *vector, int *note)
{
    *note = vector->values[vector->n - 1];
}

TEST(staging_is_not_reused_while_a_copy_reads_it)
{
    enum { N = 100000, UPDATES = 6 };
    Vector *vector = new_vector(N, 0);
    int *notes = DEVICE_NEW(int, UPDATES);
    dc_options slow = on_a_new_stream(), fast = on_a_new_stream();
    dc_mirror *mirror = mirror_of(DC_ROOT(Vector, vector, 1), &slow);
    dc_mirror *other = mirror_of(DC_ROOT(Vector, new_vector(N, -N), 1), &fast);
    for (int i = 0; i < UPDATES; i++) {
        vector->values[N - 1] = i;
        linger<<<1, 1, 0, slow.stream>>>();
        ASSERT_OK(dc_update_device_async(mirror));
        note_last<<<1, 1, 0, slow.stream>>>(device_root<Vector>(mirror), notes + i);
        ASSERT_OK(dc_update_device(other));
    }
    ASSERT_OK(dc_wait(mirror));
    ASSERT_DEVICE_INTS(notes, UPDATES, 0);
}

static bool iterate(dc_mirror *mirror, cudaStream_t stream, int rounds)
{
    for (int round = 0; round < rounds; round++) {
        if (dc_update_device_async(mirror))
            return false;
        add<<<4, 64, 0, stream>>>(device_root<Matrix>(mirror), 1);
        if (dc_to_host_async(mirror) || dc_wait(mirror))
            return false;
    }
    return true;
}

TEST(ten_thousand_rounds_allocate_nothing_after_the_first)
{
    Matrix *matrix = new_matrix(8, 8);
    dc_options options = on_a_new_stream();
    dc_mirror *mirror = mirror_of(DC_ROOT(Matrix, matrix, 1), &options);
    ck_assert_msg(iterate(mirror, options.stream, 1), "%s", dc_last_error());
    tally before = tally_now();
    ck_assert_msg(iterate(mirror, options.stream, 9999), "%s", dc_last_error());
    assert_cells_rose(matrix, 10000);
    ck_assert_int_eq(risen(&before, DEVICE_ALLOCATIONS_MADE), 0);
    ck_assert_int_eq(risen(&before, PINS_MADE), 0);
    ck_assert_int_eq(risen(&before, HOST_MAPPINGS_MADE), 0);
    ck_assert_pstr_eq(held_since(&before), NULL);
}

struct worker {
    pthread_t thread;
    dc_options options;
    Matrix *matrix;
    char error[256];
};

static void *work(void *argument)
{
    worker *self = static_cast<worker *>(argument);
    dc_mirror *mirror;
    if (dc_to_device_async(DC_ROOT(Matrix, self->matrix, 1), &self->options, &mirror) ||
        !iterate(mirror, self->options.stream, 50))
        snprintf(self->error, sizeof self->error, "%s", dc_last_error());
    dc_release(mirror);
    return nullptr;
}

TEST(eight_threads_on_eight_streams)
{
    worker workers[8] = {};
    for (int i = 0; i < 8; i++) {
        workers[i].options = on_a_new_stream(i % 2 ? DC_PIPELINE : 0);
        workers[i].matrix = new_matrix(20 + i, 1 + 100 * i);
    }
    for (worker &each : workers)
        ck_assert_int_eq(pthread_create(&each.thread, NULL, work, &each), 0);
    for (worker &each : workers)
        ck_assert_int_eq(pthread_join(each.thread, NULL), 0);
    for (worker &each : workers) {
        ck_assert_str_eq(each.error, "");
        assert_cells_rose(each.matrix, 50);
    }
}

TEST(capture_on_another_stream_survives_a_mirrors_life)
{
    Matrix *matrix = new_matrix(3, 3);
    dc_options options = on_a_new_stream();
    dc_mirror *mirror = mirror_of(DC_ROOT(Matrix, matrix, 1), &options), *second;
    cudaStream_t capturing = new_stream();
    ASSERT_CUDA(cudaStreamBeginCapture(capturing, cudaStreamCaptureModeGlobal));
    const dc_status statuses[] = {
        dc_to_device(DC_ROOT(Matrix, matrix, 1), &options, &second),
        dc_update_device_async(mirror),
        dc_update_device_async(mirror),
        dc_to_host(mirror),
    };
    dc_release(second);
    cudaGraph_t graph;
    ASSERT_CUDA(cudaStreamEndCapture(capturing, &graph));
    ASSERT_CUDA(cudaGraphDestroy(graph));
    for (dc_status each : statuses)
        ASSERT_OK(each);
}

TEST(capturing_stream_is_refused_and_its_capture_survives)
{
    Matrix *matrix = new_matrix(3, 3);
    dc_options options = on_a_new_stream();
    dc_mirror *mirror = mirror_of(DC_ROOT(Matrix, matrix, 1), &options), *second;
    ASSERT_CUDA(cudaStreamBeginCapture(options.stream, cudaStreamCaptureModeGlobal));
    const bool refused[] = {
        outcome_is(dc_to_device_async(DC_ROOT(Matrix, matrix, 1), &options, &second),
                   DC_ERR_ARGUMENT, "captur"),
        outcome_is(dc_update_device_async(mirror), DC_ERR_ARGUMENT, "captur"),
        outcome_is(dc_to_host_async(mirror), DC_ERR_ARGUMENT, "captur"),
        outcome_is(dc_to_host(mirror), DC_ERR_ARGUMENT, "captur"),
    };
    cudaGraph_t graph;
    ASSERT_CUDA(cudaStreamEndCapture(options.stream, &graph));
    ASSERT_CUDA(cudaGraphDestroy(graph));
    for (bool each : refused)
        ck_assert_msg(each, "%s", outcome_mismatch());
    ck_assert(iterate(mirror, options.stream, 1));
    assert_cells_rose(matrix, 1);
}
