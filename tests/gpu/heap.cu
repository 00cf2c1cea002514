/* dc_from_device on what kernels built with malloc. All of it fits the default heap of 8 MiB. */
#include "launch.cuh"
#include "watch.h"

enum { MOST_BLOCKS = 8192, POINT_ROWS = 1024 };

static __device__ void *taken[MOST_BLOCKS];
static __device__ int taken_count;

template <typename T> static __device__ T *take(size_t count)
{
    return static_cast<T *>(taken[atomicAdd(&taken_count, 1)] = malloc(count * sizeof(T)));
}

static __device__ int *take_ints(int count, int first)
{
    int *ints = take<int>(count);
    for (int i = 0; i < count; i++)
        ints[i] = first + i;
    return ints;
}

static __global__ void free_taken()
{
    for (int i = threadIdx.x; i < taken_count; i += blockDim.x)
        free(taken[i]);
    __syncthreads();
    if (threadIdx.x == 0)
        taken_count = 0;
}

/* Frees the heap before anyone reads the graph. */
template <typename T> static T *bring_home(dc_root root, size_t count = 1)
{
    ASSERT_CUDA(cudaGetLastError());
    dc_graph *graph;
    ASSERT_OK(dc_from_device(root, NULL, &graph));
    free_taken<<<1, 256>>>();
    finish_kernels();
    ck_assert_uint_eq(dc_graph_count(graph), count);
    return static_cast<T *>(keep_graph(graph));
}

static __device__ PointRow points[POINT_ROWS];

static __global__ void make_points()
{
    if (threadIdx.x == 0)
        points[blockIdx.x] = take<Point>(16);
    __syncthreads();
    points[blockIdx.x][threadIdx.x].pt = make_int2(threadIdx.x, blockIdx.x);
}

TEST(rows_in_a_device_variable)
{
    make_points<<<POINT_ROWS, 16>>>();
    PointRow *rows = bring_home<PointRow>(DC_SYMBOL_ROOT(PointRow, points), POINT_ROWS);
    for (int i = 0; i < POINT_ROWS; i++)
        for (int j = 0; j < 16; j++)
            if (rows[i][j].pt.x != j || rows[i][j].pt.y != i)
                ck_abort_msg("point %d of row %d is wrong", j, i);
}

static __global__ void make_matrix(Matrix *matrix, int rows, int cols)
{
    if (threadIdx.x == 0)
        *matrix = {rows, cols, take<int *>(rows)};
    __syncthreads();
    for (int i = threadIdx.x; i < rows; i += blockDim.x)
        matrix->cells[i] = take_ints(cols, i * cols);
}

TEST(many_rows_take_few_copies_and_go_straight_back)
{
    Matrix *device = DEVICE_NEW(Matrix, 1);
    make_matrix<<<1, 256>>>(device, 4096, 16);
    tally before = tally_now();
    Matrix *copy = bring_home<Matrix>(DC_ROOT(Matrix, device, 1));
    ck_assert_int_le(risen(&before, COPIES_TO_HOST), 6);
    assert_matrix(copy, 4096, 16);
    assert_device_matrix(device_root<Matrix>(mirror_of(DC_ROOT(Matrix, copy, 1), NULL)), 4096, 16);
}

static __global__ void make_list(List *list, int length)
{
    list->head = nullptr;
    for (int i = length; i-- > 0;) {
        Node *node = take<Node>(1);
        *node = {i, list->head};
        list->head = node;
    }
}

TEST(list_is_chased_on_the_device)
{
    List *device = DEVICE_NEW(List, 1);
    make_list<<<1, 1>>>(device, 3000);
    tally before = tally_now();
    assert_list(bring_home<List>(DC_ROOT(List, device, 1)), 3000);
    ck_assert_int_lt(risen(&before, COPIES_TO_HOST), 300);
}

/* Node i has the children 2i and 2i + 1, and the leaves lead back to the root. */
static __global__ void make_tree(Tree **nodes, int count)
{
    for (int i = threadIdx.x + 1; i < count; i += blockDim.x)
        nodes[i] = i == 1 ? nodes[0] : take<Tree>(1);
    __syncthreads();
    for (int i = threadIdx.x + 1; i < count; i += blockDim.x)
        *nodes[i] =
            2 * i < count ? Tree{i, nodes[2 * i], nodes[2 * i + 1]} : Tree{i, nodes[1], nullptr};
}

static bool is_tree(const Tree *root, const Tree *node, int i, int count)
{
    if (2 * i >= count)
        return node->value == i && node->left == root && !node->right;
    return node->value == i && is_tree(root, node->left, 2 * i, count) &&
           is_tree(root, node->right, 2 * i + 1, count);
}

TEST(tree_with_cycles)
{
    Tree **nodes = DEVICE_NEW(Tree *, 4096), *root = DEVICE_NEW(Tree, 1);
    poke(nodes, &root, sizeof root);
    make_tree<<<1, 256>>>(nodes, 4096);
    Tree *copy = bring_home<Tree>(DC_ROOT(Tree, root, 1));
    ck_assert(is_tree(copy, copy, 1, 4096));
}

static __global__ void make_labels(Label *labels)
{
    int length = threadIdx.x * threadIdx.x;
    char *text = labels[threadIdx.x].text = take<char>(length + 1);
    memset(text, 'a', length);
    text[length] = 0;
}

TEST(strings)
{
    Label *device = DEVICE_NEW(Label, 100);
    make_labels<<<1, 100>>>(device);
    Label *copy = bring_home<Label>(DC_ROOT(Label, device, 100), 100);
    for (size_t i = 0; i < 100; i++) {
        ck_assert_uint_eq(strspn(copy[i].text, "a"), i * i);
        ck_assert_int_eq(copy[i].text[i * i], 0);
    }
}

static __global__ void make_csr(Csr *csr)
{
    *csr = {3, take_ints(8, 50), take_ints(4, 5)};
}

TEST(length_read_through_a_heap_pointer)
{
    Csr *device = DEVICE_NEW(Csr, 1);
    make_csr<<<1, 1>>>(device);
    ASSERT_INTS(bring_home<Csr>(DC_ROOT(Csr, device, 1))->values, 8, 50);
}

static __device__ int in_a_variable[3] = {3, 4, 5};

static __global__ void mix_layers(Net *net, int *from_cuda_malloc)
{
    net->layers[0].weights = take_ints(3, 0);
    net->layers[1].weights = in_a_variable;
    net->layers[2].weights = from_cuda_malloc;
}

TEST(heap_variable_cuda_malloc_and_arena_in_one_graph)
{
    dc_mirror *mirror = mirror_of(DC_ROOT(Net, new_net(4, 3), 1), NULL);
    int *from_cuda_malloc = DEVICE_NEW(int, 3);
    poke_ints(from_cuda_malloc, 3, 6);
    mix_layers<<<1, 1>>>(device_root<Net>(mirror), from_cuda_malloc);
    assert_to_host_fails(mirror, DC_ERR_SHAPE, "dc_from_device");
    assert_net(bring_home<Net>(DC_ROOT(Net, device_root<Net>(mirror), 1)), 4, 3);
}

static __global__ void make_vector(Vector *vector, int n, size_t allocated)
{
    *vector = {n, take<int>(allocated)};
}

TEST(null_from_an_exhausted_heap_stays_null)
{
    Vector *device = DEVICE_NEW(Vector, 1);
    make_vector<<<1, 1>>>(device, 1 << 28, 1 << 28);
    Vector *copy = bring_home<Vector>(DC_ROOT(Vector, device, 1));
    ck_assert_int_eq(copy->n, 1 << 28);
    ck_assert_ptr_null(copy->values);
}

TEST(garbage_counts)
{
    Vector *device = DEVICE_NEW(Vector, 1);
    dc_options options = {};
    options.max_bytes = 1 << 30;
    dc_graph *graph;
    make_vector<<<1, 1>>>(device, -559038737, 4);
    ASSERT_FAILS(dc_from_device(DC_ROOT(Vector, device, 1), &options, &graph), DC_ERR_DATA,
                 "Vector.values");
    make_vector<<<1, 1>>>(device, 0x7EADBEEF, 4);
    ASSERT_FAILS(dc_from_device(DC_ROOT(Vector, device, 1), &options, &graph), DC_ERR_LIMIT,
                 "Vector.values");
    make_vector<<<1, 1>>>(device, 0, 4);
    ck_assert_ptr_null(bring_home<Vector>(DC_ROOT(Vector, device, 1))->values);
}
