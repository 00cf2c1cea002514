/* dc_update_device_range and dc_to_host_range. */
#include "ranges.dc.h"
#include "routes.h"

MIRROR_TEST(only_the_range_goes_to_the_device)
{
    Matrix *matrix = new_matrix(3, 8);
    dc_mirror *mirror = MIRROR(Matrix, matrix);
    int *row = matrix->cells[1];
    uint64_t sent = dc_get_stats(mirror).bytes_to_device;
    for (int j = 0; j < 8; j++)
        row[j] = 100 + j;
    ASSERT_OK(dc_update_device_range(mirror, row + 2, 3 * sizeof *row));
    int *device = dc_device_address(mirror, row);
    ASSERT_DEVICE_INTS(device, 2, 8);
    ASSERT_DEVICE_INTS(device + 2, 3, 102);
    ASSERT_DEVICE_INTS(device + 5, 3, 13);
    ck_assert_uint_eq(dc_get_stats(mirror).bytes_to_device - sent, 3 * sizeof *row);
}

MIRROR_TEST(only_the_range_comes_back)
{
    Matrix *matrix = new_matrix(3, 8);
    dc_mirror *mirror = MIRROR(Matrix, matrix);
    int *row = matrix->cells[1];
    poke_ints(dc_device_address(mirror, row), 8, 100);
    ASSERT_OK(dc_to_host_range(mirror, row + 6, sizeof *row));
    ASSERT_INTS(row, 6, 8);
    ck_assert_int_eq(row[6], 106);
    ck_assert_int_eq(row[7], 15);
    ck_assert_uint_eq(dc_get_stats(mirror).bytes_to_host, sizeof *row);
}

TEST(range_across_touching_rows)
{
    int *block = source_ints(8, 0);
    dc_mirror *mirror =
        mirror_of(DC_ROOT(Matrix, ONE(Matrix, 2, 4, LIST(int *, block, block + 4)), 1), NULL);
    poke_ints(dc_device_address(mirror, block), 8, 50);
    ASSERT_OK(dc_to_host_range(mirror, block, 8 * sizeof *block));
    ASSERT_INTS(block, 8, 50);
}

static Reader *new_reader(void)
{
    int *values = source_ints(4, 0);
    return ONE(Reader, 1, wild_pointer(), values, values - 1, wild_pointer(), 2);
}

TEST(slots_in_a_range_are_translated_to_the_device)
{
    Reader *reader = new_reader();
    dc_mirror *mirror = mirror_of(DC_ROOT(Reader, reader, 1), NULL);
    Reader *device = dc_device_ptr(mirror);
    Reader sent = PEEK(*device);
    device_fill(device, 0xEE, sizeof *device);
    reader->cursor += 4;
    reader->after = 3;
    ASSERT_OK(dc_update_device_range(mirror, reader, sizeof *reader));
    Reader now = PEEK(*device);
    ck_assert_ptr_null(now.file);
    ck_assert_ptr_eq(now.cursor, sent.cursor + 4);
    ck_assert_ptr_eq(now.one_based, sent.one_based);
    ck_assert_ptr_eq(now.work, sent.work);
    ck_assert_int_eq(now.after, 3);

    /* The slot has travelled, so going back to its first value is a change. */
    POKE(device->cursor, sent.cursor);
    ASSERT_OK(dc_to_host(mirror));
    ck_assert_ptr_eq(reader->cursor, reader->one_based + 1);
}

TEST(slots_in_a_range_are_translated_to_the_host)
{
    Reader *reader = new_reader();
    int *values = reader->cursor;
    dc_mirror *mirror = mirror_of(DC_ROOT(Reader, reader, 1), NULL);
    Reader *device = dc_device_ptr(mirror);
    POKE(device->cursor, PEEK(device->cursor) + 2);
    POKE(device->after, 9);
    ASSERT_OK(dc_to_host_range(mirror, reader, sizeof *reader));
    ck_assert_ptr_eq(reader->cursor, values + 2);
    ck_assert_ptr_eq(reader->one_based + 1, values);
    ck_assert_ptr_eq(reader->file, wild_pointer());
    ck_assert_ptr_eq(reader->work, wild_pointer());
    ck_assert_int_eq(reader->after, 9);

    reader->cursor = NULL;
    ASSERT_OK(dc_to_host(mirror));
    ck_assert_ptr_null(reader->cursor);
}

TEST(garbage_beside_a_zero_count_in_a_range)
{
    Vector *vector = ONE(Vector, 0, wild_pointer());
    dc_mirror *mirror = mirror_of(DC_ROOT(Vector, vector, 1), NULL);
    ASSERT_OK(dc_update_device_range(mirror, vector, sizeof *vector));
    ck_assert_ptr_null(PEEK(((Vector *)dc_device_ptr(mirror))->values));
    ASSERT_OK(dc_to_host_range(mirror, vector, sizeof *vector));
    ck_assert_ptr_eq(vector->values, wild_pointer());
}

TEST(range_with_an_empty_slice)
{
    int *values = source_ints(4, 0), *elsewhere = wild_pointer();
    Slice *slices = LIST(Slice, {values, values + 4}, {elsewhere, elsewhere});
    dc_mirror *mirror = mirror_of(DC_ROOT(Slice, slices, 2), NULL);
    Slice *device = dc_device_ptr(mirror);
    ASSERT_OK(dc_update_device_range(mirror, &slices[1], sizeof *slices));
    ck_assert_ptr_null(PEEK(device[1].begin));
    ck_assert_ptr_null(PEEK(device[1].end));
}

TEST(range_with_a_pointer_moved_to_the_end_of_a_block)
{
    int *values = source_ints(8, 0);
    Vector *vectors = LIST(Vector, {4, values}, {0, NULL});
    dc_mirror *mirror = mirror_of(DC_ROOT(Vector, vectors, 2), NULL);
    Vector *device = dc_device_ptr(mirror);
    vectors[1] = (Vector){4, values + 4};
    ASSERT_FAILS(dc_update_device_range(mirror, &vectors[1], sizeof *vectors), DC_ERR_SHAPE,
                 "[1].values");
    vectors[1].n = 0;
    ASSERT_OK(dc_update_device_range(mirror, &vectors[1], sizeof *vectors));
    ck_assert_ptr_eq(PEEK(device[1].values), PEEK(device[0].values) + 4);
}

TEST(range_with_a_pointer_to_memory_that_is_not_mirrored)
{
    Vector *vector = new_vector(2, 0);
    dc_mirror *mirror = mirror_of(DC_ROOT(Vector, vector, 1), NULL);
    *vector = *new_vector(3, 10);
    ASSERT_FAILS(dc_update_device_range(mirror, vector, sizeof *vector), DC_ERR_SHAPE,
                 "Vector.values");
    Vector device = PEEK(*(Vector *)dc_device_ptr(mirror));
    ck_assert_int_eq(device.n, 2);
    ASSERT_DEVICE_INTS(device.values, 2, 0);
}

TEST(wild_pointer_matters_only_inside_the_range)
{
    Net *net = new_net(3, 2);
    dc_mirror *mirror = mirror_of(DC_ROOT(Net, net, 1), NULL);
    Layer *layers = dc_device_address(mirror, net->layers);
    POKE(layers[0].n, 1);
    POKE(layers[1].weights, wild_pointer());
    ASSERT_FAILS(dc_to_host_range(mirror, net->layers, 2 * sizeof(Layer)), DC_ERR_SHAPE,
                 "Net.layers[1].weights");
    assert_net(net, 3, 2);
    ASSERT_OK(dc_to_host_range(mirror, net->layers, sizeof(Layer)));
    ck_assert_int_eq(net->layers[0].n, 1);
}

TEST(union_switched_on_the_device_in_a_range)
{
    Value *values = LIST(Value, {VALUE_TEXT, {.text = source_string("text")}}, {VALUE_NUMBER, {7}});
    dc_mirror *mirror = mirror_of(DC_ROOT(Value, values, 2), NULL);
    Value *device = dc_device_ptr(mirror);
    POKE(device[1], PEEK(device[0]));
    dc_status status = dc_to_host_range(mirror, &values[1], sizeof *values);
    ck_assert(status == DC_OK || status == DC_ERR_SHAPE);
    ck_assert_int_eq(values[1].as.number, status == DC_OK ? (long)values[0].as.text : 7);
}

TEST(union_switched_on_the_host_in_a_range)
{
    Value *values = LIST(Value, {VALUE_TEXT, {.text = source_string("text")}}, {VALUE_NUMBER, {7}});
    dc_mirror *mirror = mirror_of(DC_ROOT(Value, values, 2), NULL);
    Value *device = dc_device_ptr(mirror);
    values[1] = values[0];
    dc_status status = dc_update_device_range(mirror, &values[1], sizeof *values);
    ck_assert(status == DC_OK || status == DC_ERR_SHAPE);
    ck_assert_int_eq(PEEK(device[1].as.number), status == DC_OK ? PEEK(device[0].as.number) : 7);
}

TEST(range_of_an_input_is_never_written)
{
    Job *job = new_job(4);
    dc_mirror *mirror = mirror_of(DC_ROOT(Job, job, 1), NULL);
    poke_ints(dc_device_address(mirror, job->input), 4, 1);
    dc_status status = dc_to_host_range(mirror, job->input, 4 * sizeof(int));
    ck_assert(status == DC_OK || status == DC_ERR_ARGUMENT);
    ASSERT_INTS(job->input, 4, 100);
    ASSERT_OK(dc_update_device_range(mirror, job->input, 4 * sizeof(int)));
    ASSERT_DEVICE_INTS(dc_device_address(mirror, job->input), 4, 100);
}

TEST(range_of_an_output_comes_back)
{
    Job *job = new_job(4);
    dc_mirror *mirror = mirror_of(DC_ROOT(Job, job, 1), NULL);
    poke_ints(dc_device_address(mirror, job->output), 4, 1);
    ASSERT_OK(dc_to_host_range(mirror, job->output + 2, 2 * sizeof(int)));
    ASSERT_INTS(job->output, 2, 300);
    ASSERT_INTS(job->output + 2, 2, 3);
}

TEST(range_of_an_unchanged_string_is_not_written)
{
    Label label = {"in read-only memory"};
    dc_mirror *mirror = mirror_of(DC_ROOT(Label, &label, 1), NULL);
    ASSERT_OK(dc_to_host_range(mirror, label.text + 3, 9));
}

TEST(bad_ranges)
{
    int *block = source_ints(12, 0);
    Matrix *matrix = ONE(Matrix, 2, 4, LIST(int *, block + 1, block + 6));
    dc_mirror *mirror = mirror_of(DC_ROOT(Matrix, matrix, 1), NULL);
    char *table = (char *)matrix->cells;
    const struct {
        void *first;
        size_t bytes;
    } ranges[] = {
        {NULL, 4},
        {wild_pointer(), 4},
        {dc_device_ptr(mirror), 4},
        {block, 8},
        {block + 4, 8},
        {block + 5, 4},
        {block + 1, 9 * sizeof(int)},
        {block + 2, SIZE_MAX},
        {table, 12},
        {table + 4, 12},
        {table + 2, 2},
    };
    poke_ints(dc_device_address(mirror, block + 1), 4, 50);
    for (size_t i = 0; i < LENGTH(ranges); i++) {
        ASSERT_FAILS(dc_update_device_range(mirror, ranges[i].first, ranges[i].bytes),
                     DC_ERR_ARGUMENT, "");
        ASSERT_FAILS(dc_to_host_range(mirror, ranges[i].first, ranges[i].bytes), DC_ERR_ARGUMENT,
                     "");
    }
    ASSERT_INTS(block, 12, 0);
    ASSERT_DEVICE_INTS(dc_device_address(mirror, block + 1), 4, 50);
}
