/* __device__ and __constant__ variables. Linked with the static and with the shared library,
 * which has a CUDA runtime of its own. */
#include "launch.cuh"

static __device__ Matrix *bound_matrix;
static __device__ Rows bound_rows;
static __constant__ Matrix constant_matrix;
static __device__ int numbers[10];
static __constant__ int factors[4];

static __global__ void add_through_pointer(int amount)
{
    add_to_cells(bound_matrix, amount);
}

TEST(pointer_bound_to_a_device_variable)
{
    Matrix *matrix = new_matrix(4, 6);
    dc_mirror *mirror = mirror_of(DC_ROOT(Matrix, matrix, 1), NULL);
    ASSERT_OK(dc_bind_pointer(mirror, DC_SYMBOL(bound_matrix)));
    *matrix = *new_matrix(40, 600);
    ASSERT_OK(dc_update_device(mirror));
    add_through_pointer<<<4, 64>>>(2);
    ASSERT_OK(dc_to_host(mirror));
    assert_cells_rose(matrix, 2);

    release_now(mirror);
    ck_assert_ptr_null(PEEK(*static_cast<Matrix **>(DC_SYMBOL(bound_matrix).address)));
}

static __global__ void swap_rows()
{
    int *first = bound_rows[0];
    bound_rows[0] = bound_rows[1];
    bound_rows[1] = first;
}

TEST(bare_pointer_bound_by_value)
{
    Rows rows = new_matrix(2, 3)->cells;
    dc_mirror *mirror = mirror_of(DC_ROOT(Rows, &rows, 1), NULL);
    ASSERT_OK(dc_bind_value(mirror, DC_SYMBOL(bound_rows)));
    swap_rows<<<1, 1>>>();
    ASSERT_OK(dc_to_host(mirror));
    ASSERT_INTS(rows[0], 3, 3);
    ASSERT_INTS(rows[1], 3, 0);
}

static __global__ void add_through_constant(int amount)
{
    Matrix matrix = constant_matrix;
    add_to_cells(&matrix, amount);
}

TEST(root_bound_to_a_constant_variable)
{
    Matrix *matrix = new_matrix(4, 6);
    dc_mirror *mirror = mirror_of(DC_ROOT(Matrix, matrix, 1), NULL);
    ASSERT_OK(dc_bind_value(mirror, DC_SYMBOL(constant_matrix)));
    for (int round = 1; round <= 2; round++) {
        add_through_constant<<<4, 64>>>(round);
        ASSERT_OK(dc_to_host(mirror));
        assert_cells_rose(matrix, round);
        *matrix = *new_matrix(30, 70);
        ASSERT_OK(dc_update_device(mirror));
    }

    dc_graph *graph;
    ASSERT_OK(dc_from_device(DC_SYMBOL_ROOT(Matrix, constant_matrix), NULL, &graph));
    assert_matrix(static_cast<Matrix *>(keep_graph(graph)), 30, 70);
}

static __global__ void fill_numbers()
{
    numbers[threadIdx.x] = factors[3] * threadIdx.x;
}

TEST(elements_of_variables)
{
    int value = 7;
    ASSERT_OK(dc_write(DC_SYMBOL(factors), 3, DC_ARRAY(&value, 1), NULL));
    fill_numbers<<<1, 10>>>();
    ASSERT_OK(dc_read(DC_ARRAY(&value, 1), DC_SYMBOL(numbers), 3, NULL));
    ck_assert_int_eq(value, 21);
    ASSERT_FAILS(dc_read(DC_ARRAY(&value, 1), DC_SYMBOL(numbers), 10, NULL), DC_ERR_ARGUMENT, "10");
    ck_assert_int_eq(value, 21);
}

TEST(variable_of_the_wrong_size)
{
    dc_mirror *mirror = mirror_of(DC_ROOT(Matrix, new_matrix(1, 1), 1), NULL);
    ASSERT_FAILS(dc_bind_pointer(mirror, DC_SYMBOL(numbers)), DC_ERR_ARGUMENT, "40");
    ASSERT_FAILS(dc_bind_value(mirror, DC_SYMBOL(numbers)), DC_ERR_ARGUMENT, "40");
}

TEST(host_variable_is_no_symbol)
{
    static int on_the_host[10];
    int value;
    ASSERT_FAILS(dc_read(DC_ARRAY(&value, 1), DC_SYMBOL(on_the_host), 0, NULL), DC_ERR_ARGUMENT,
                 "__device__");
    ASSERT_CUDA(cudaGetLastError());
}
