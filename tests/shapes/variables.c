/* dc_bind_pointer, dc_bind_value, dc_read and dc_write. Any device range serves as a variable. */
#include "routes.h"

#define VARIABLE(pointer, count)                                                                   \
    ((dc_var){.address = (pointer), .bytes = (count) * sizeof *(pointer)})

MIRROR_TEST(bound_pointers_follow_the_mirror)
{
    Matrix **first = DEVICE_NEW(Matrix *, 1), **second = DEVICE_NEW(Matrix *, 1);
    Matrix *matrix = new_matrix(2, 2);
    dc_mirror *mirror = MIRROR(Matrix, matrix);
    ASSERT_OK(dc_bind_pointer(mirror, VARIABLE(first, 1)));
    ASSERT_OK(dc_bind_pointer(mirror, VARIABLE(second, 1)));
    ck_assert_ptr_eq(PEEK(*first), dc_device_ptr(mirror));

    *matrix = *new_matrix(30, 400);
    ASSERT_OK(dc_update_device(mirror));
    ck_assert_ptr_eq(PEEK(*first), dc_device_ptr(mirror));
    assert_device_matrix(PEEK(*second), 30, 400);

    release_now(mirror);
    ck_assert_ptr_null(PEEK(*first));
    ck_assert_ptr_null(PEEK(*second));
}

TEST(release_leaves_a_variable_that_holds_something_else)
{
    int **variable = DEVICE_NEW(int *, 1);
    int *values = source_ints(5, 0);
    dc_mirror *old = mirror_of(DC_ARRAY(values, 5), NULL);
    dc_mirror *new = mirror_of(DC_ARRAY(values, 5), NULL);
    ASSERT_OK(dc_bind_pointer(old, VARIABLE(variable, 1)));
    ASSERT_OK(dc_bind_pointer(new, VARIABLE(variable, 1)));
    release_now(old);
    ck_assert_ptr_eq(PEEK(*variable), dc_device_ptr(new));
}

TEST(root_that_is_one_pointer_wants_a_bound_value)
{
    Rows *variable = DEVICE_NEW(Rows, 1);
    Rows rows = new_matrix(2, 3)->cells;
    dc_mirror *mirror = mirror_of(DC_ROOT(Rows, &rows, 1), NULL);
    ASSERT_FAILS(dc_bind_pointer(mirror, VARIABLE(variable, 1)), DC_ERR_ARGUMENT, "dc_bind_value");
    ASSERT_OK(dc_bind_value(mirror, VARIABLE(variable, 1)));
    ASSERT_DEVICE_INTS(PEEK(PEEK(*variable)[1]), 3, 3);
}

MIRROR_TEST(bound_root_lives_in_the_variable)
{
    Vector *variable = DEVICE_NEW(Vector, 1);
    Vector *vector = new_vector(4, 0);
    int *values = vector->values;
    dc_mirror *mirror = MIRROR(Vector, vector);
    ASSERT_OK(dc_bind_value(mirror, VARIABLE(variable, 1)));
    ck_assert_ptr_eq(dc_device_ptr(mirror), variable);
    ck_assert_ptr_eq(dc_device_address(mirror, &vector->values), &variable->values);
    ck_assert_ptr_eq(dc_host_address(mirror, &variable->values), &vector->values);
    ASSERT_DEVICE_INTS(PEEK(variable->values), 4, 0);

    poke_ints(PEEK(variable->values), 4, 10);
    POKE(*variable, ((Vector){3, PEEK(variable->values) + 1}));
    ASSERT_OK(dc_to_host(mirror));
    ck_assert_int_eq(vector->n, 3);
    ck_assert_ptr_eq(vector->values, values + 1);
    ASSERT_INTS(values, 4, 10);

    POKE(variable->values, wild_pointer());
    assert_to_host_fails(mirror, DC_ERR_SHAPE, "Vector.values");
}

MIRROR_TEST(updates_reach_a_bound_root)
{
    Matrix *variable = DEVICE_NEW(Matrix, 1);
    Matrix *matrix = new_matrix(2, 2);
    dc_mirror *mirror = MIRROR(Matrix, matrix);
    ASSERT_OK(dc_bind_value(mirror, VARIABLE(variable, 1)));
    device_fill(variable, 0xEE, sizeof *variable);
    ASSERT_OK(dc_update_device(mirror));
    assert_device_matrix(variable, 2, 2);

    *matrix = *new_matrix(9, 500);
    ASSERT_OK(dc_update_device(mirror));
    ck_assert_ptr_eq(dc_device_ptr(mirror), variable);
    assert_device_matrix(variable, 9, 500);
}

TEST(ranges_reach_a_bound_root)
{
    int *variable = DEVICE_NEW(int, 6), *values = source_ints(6, 0);
    dc_mirror *mirror = mirror_of(DC_ARRAY(values, 6), NULL);
    ASSERT_OK(dc_bind_value(mirror, VARIABLE(variable, 6)));
    values[4] = 44;
    ASSERT_OK(dc_update_device_range(mirror, &values[4], sizeof(int)));
    ck_assert_int_eq(PEEK(variable[4]), 44);
    POKE(variable[1], 11);
    ASSERT_OK(dc_to_host_range(mirror, &values[1], sizeof(int)));
    ck_assert_int_eq(values[1], 11);
}

TEST(binding_keeps_what_a_kernel_wrote_to_the_root)
{
    Vector *variable = DEVICE_NEW(Vector, 1);
    dc_mirror *mirror = mirror_of(DC_ROOT(Vector, new_vector(4, 0), 1), NULL);
    POKE(((Vector *)dc_device_ptr(mirror))->n, 2);
    ASSERT_OK(dc_bind_value(mirror, VARIABLE(variable, 1)));
    ck_assert_int_eq(PEEK(variable->n), 2);
}

TEST(bound_pointer_follows_the_root_into_a_variable)
{
    Vector *value = DEVICE_NEW(Vector, 1), **pointer = DEVICE_NEW(Vector *, 1);
    dc_mirror *mirror = mirror_of(DC_ROOT(Vector, new_vector(4, 0), 1), NULL);
    ASSERT_OK(dc_bind_pointer(mirror, VARIABLE(pointer, 1)));
    ASSERT_OK(dc_bind_value(mirror, VARIABLE(value, 1)));
    ck_assert_ptr_eq(PEEK(*pointer), value);
}

TEST(bound_variable_adds_one_copy)
{
    Vector *variable = DEVICE_NEW(Vector, 1);
    dc_mirror *mirror = mirror_of(DC_ROOT(Vector, new_vector(4, 0), 1), NULL);
    ASSERT_OK(dc_bind_value(mirror, VARIABLE(variable, 1)));
    dc_stats before = dc_get_stats(mirror);
    ASSERT_OK(dc_update_device(mirror));
    ASSERT_OK(dc_to_host(mirror));
    ck_assert_uint_le(dc_get_stats(mirror).copies_to_device - before.copies_to_device, 2);
    ck_assert_uint_le(dc_get_stats(mirror).copies_to_host - before.copies_to_host, 2);
}

TEST(copy_that_points_to_its_root_cannot_be_bound)
{
    Node *variable = DEVICE_NEW(Node, 1);
    Node *node = NEW(Node, 1);
    node->next = ONE(Node, 1, node);
    dc_mirror *mirror = mirror_of(DC_ROOT(Node, node, 1), NULL);
    Node *device = dc_device_ptr(mirror);
    ASSERT_FAILS(dc_bind_value(mirror, VARIABLE(variable, 1)), DC_ERR_ARGUMENT, "root");
    ck_assert_ptr_eq(dc_device_ptr(mirror), device);
}

TEST(update_that_points_to_a_bound_root_is_refused)
{
    Node *variable = DEVICE_NEW(Node, 1);
    Node *node = ONE(Node, 0, ONE(Node, 1, NULL));
    dc_mirror *mirror = mirror_of(DC_ROOT(Node, node, 1), NULL);
    ASSERT_OK(dc_bind_value(mirror, VARIABLE(variable, 1)));
    node->next->next = node;
    ck_assert_int_ne(dc_update_device(mirror), DC_OK);
    ck_assert_ptr_null(PEEK(PEEK(variable->next)->next));
}

TEST(variables_of_the_wrong_size_or_without_an_address)
{
    char *bytes = DEVICE_NEW(char, 64);
    dc_mirror *mirror = mirror_of(DC_ROOT(Vector, new_vector(4, 0), 1), NULL);
    device_fill(bytes, 0, 64);
    const dc_var wrong[] = {VARIABLE(bytes, 0),  VARIABLE(bytes, 4), VARIABLE(bytes, 17),
                            VARIABLE(bytes, 32), {.bytes = 8},       {.bytes = sizeof(Vector)}};
    for (size_t i = 0; i < LENGTH(wrong); i++) {
        ASSERT_FAILS(dc_bind_pointer(mirror, wrong[i]), DC_ERR_ARGUMENT, "");
        ASSERT_FAILS(dc_bind_value(mirror, wrong[i]), DC_ERR_ARGUMENT, "");
    }
    ASSERT_DEVICE_ZEROS(bytes, 64);
}

TEST(failed_lookup_is_reported_by_the_call)
{
    long value = 0;
    dc_mirror *mirror = mirror_of(DC_ARRAY(&value, 1), NULL);
    const dc_status lookups[] = {DC_ERR_NO_DEVICE, DC_ERR_ARGUMENT, DC_ERR_CUDA};
    for (size_t i = 0; i < LENGTH(lookups); i++) {
        dc_var lost = {.bytes = sizeof value, .lookup = lookups[i]};
        ASSERT_FAILS(dc_bind_pointer(mirror, lost), lookups[i], "");
        ASSERT_FAILS(dc_bind_value(mirror, lost), lookups[i], "");
        ASSERT_FAILS(dc_read(DC_ARRAY(&value, 1), lost, 0, NULL), lookups[i], "");
        ASSERT_FAILS(dc_write(lost, 0, DC_ARRAY(&value, 1), NULL), lookups[i], "");
    }
}

TEST(read_and_write_elements)
{
    int *variable = DEVICE_NEW(int, 10), *values = source_ints(3, 70);
    const dc_options options = {.stream = new_stream()};
    poke_ints(variable, 10, 0);
    ASSERT_OK(dc_write(VARIABLE(variable, 10), 7, DC_ARRAY(values, 3), &options));
    ASSERT_DEVICE_INTS(variable, 7, 0);
    ASSERT_DEVICE_INTS(variable + 7, 3, 70);
    ASSERT_OK(dc_read(DC_ARRAY(values, 2), VARIABLE(variable, 10), 3, &options));
    ASSERT_INTS(values, 2, 3);
    ck_assert_int_eq(values[2], 72);
}

TEST(elements_out_of_bounds)
{
    int *variable = DEVICE_NEW(int, 10), *values = source_ints(11, 70);
    poke_ints(variable, 10, 0);
    const size_t spans[][2] = {
        {10, 1}, {8, 3}, {0, 11}, {SIZE_MAX, 2}, {SIZE_MAX / 4 + 1, 1},

    };
    for (size_t i = 0; i < LENGTH(spans); i++) {
        dc_root host = DC_ARRAY(values, spans[i][1]);
        ASSERT_FAILS(dc_read(host, VARIABLE(variable, 10), spans[i][0], NULL), DC_ERR_ARGUMENT, "");
        ASSERT_FAILS(dc_write(VARIABLE(variable, 10), spans[i][0], host, NULL), DC_ERR_ARGUMENT,
                     "");
    }
    ASSERT_INTS(values, 11, 70);
    ASSERT_DEVICE_INTS(variable, 10, 0);
}

TEST(variable_that_is_no_whole_number_of_elements)
{
    int *variable = DEVICE_NEW(int, 3);
    double value = 0;
    ASSERT_FAILS(dc_read(DC_ARRAY(&value, 1), VARIABLE(variable, 3), 0, NULL), DC_ERR_ARGUMENT, "");
}

TEST(elements_with_pointers_are_neither_read_nor_written)
{
    Vector *variable = DEVICE_NEW(Vector, 1);
    dc_root host = DC_ROOT(Vector, new_vector(1, 0), 1);
    ASSERT_FAILS(dc_read(host, VARIABLE(variable, 1), 0, NULL), DC_ERR_ARGUMENT, "Vector");
    ASSERT_FAILS(dc_write(VARIABLE(variable, 1), 0, host, NULL), DC_ERR_ARGUMENT, "Vector");
}

TEST(constants_are_written_but_not_read_into)
{
    static const int constants[] = {4, 5};
    int *variable = DEVICE_NEW(int, 2);
    ASSERT_OK(dc_write(VARIABLE(variable, 2), 0, DC_ARRAY(constants, 2), NULL));
    ASSERT_DEVICE_INTS(variable, 2, 4);
    ASSERT_FAILS(dc_read(DC_ARRAY(constants, 2), VARIABLE(variable, 2), 0, NULL), DC_ERR_ARGUMENT,
                 "");
}
