/* DC_ONE, DC_COUNT and DC_BYTES, at any depth, and flexible arrays. */
#include "counts.dc.h"
#include "routes.h"

#include <complex.h>

IDIOM(one_element)
{
    Boxed *copy = COPY(Boxed, ONE(Boxed, LIST(int, 7), LIST(int *, LIST(int, 8))));
    ck_assert_int_eq(*copy->value, 7);
    ck_assert_int_eq(**copy->indirect, 8);
}

IDIOM(rows_of_their_own)
{
    assert_matrix(COPY(Matrix, new_matrix(5, 3)), 5, 3);
}

IDIOM(three_levels)
{
    Motif *motif = ONE(Motif, 10, 4, 5, NEW(float **, 10), source_string("TATA box"));
    for (int i = 0; i < 10; i++) {
        motif->theta[i] = NEW(float *, 4);
        for (int j = 0; j < 4; j++)
            motif->theta[i][j] = LIST(float, i, j, 2, 3, i + j);
    }
    Motif *copy = COPY(Motif, motif);
    ck_assert_str_eq(copy->name, "TATA box");
    for (int i = 0; i < 10; i++)
        for (int j = 0; j < 4; j++) {
            const float expected[] = {i, j, 2, 3, i + j};
            ck_assert_mem_eq(copy->theta[i][j], expected, sizeof expected);
        }
}

IDIOM(structs_that_hold_arrays)
{
    assert_net(COPY(Net, new_net(6, 9)), 6, 9);
}

IDIOM(several_root_elements)
{
    Vector *vectors = LIST(Vector, {1, source_ints(1, 10)}, {0, NULL}, {3, source_ints(3, 30)});
    Vector *copy = copy_of(DC_ROOT(Vector, vectors, 3), NULL);
    ASSERT_INTS(copy[0].values, 1, 10);
    ck_assert_ptr_null(copy[1].values);
    ASSERT_INTS(copy[2].values, 3, 30);
}

IDIOM(plain_array_as_root)
{
    int *values = source_ints(1000, 5);
    ASSERT_INTS(copy_of(DC_ARRAY(values, 1000), NULL), 1000, 5);
}

IDIOM(bare_pointer_as_root)
{
    Rows *copy = COPY(Rows, LIST(Rows, LIST(int *, source_ints(3, 0), source_ints(3, 3))));
    ASSERT_INTS((*copy)[0], 3, 0);
    ASSERT_INTS((*copy)[1], 3, 3);
}

IDIOM(row_lengths_in_a_later_member)
{
    int **cells = LIST(int *, source_ints(4, 0), wild_pointer(), source_ints(1, 20));
    Jagged *copy = COPY(Jagged, ONE(Jagged, 3, cells, LIST(int, 4, 0, 1)));
    ASSERT_INTS(copy->cells[0], 4, 0);
    ck_assert_ptr_null(copy->cells[1]);
    ASSERT_INTS(copy->cells[2], 1, 20);
}

static int **two_rows(int length)
{
    return LIST(int *, source_ints(length, length), source_ints(length + 1, length + 1));
}

IDIOM(four_indices_count_arrays_and_pointers_alike)
{
    FourIndices *source = NEW(FourIndices, 1);
    for (int i = 0; i < 2; i++) {
        source->cells[i] = NEW(int ***, 2);
        for (int j = 0; j < 2; j++)
            source->cells[i][j] =
                LIST(int **, two_rows(1 + 8 * i + 4 * j), two_rows(3 + 8 * i + 4 * j));
    }
    FourIndices *copy = COPY(FourIndices, source);
    for (int n = 0; n < 16; n++)
        ASSERT_INTS(copy->cells[n / 8][n / 4 % 2][n / 2 % 2][n % 2], n + 1, n + 1);
}

IDIOM(fixed_array_of_pointers)
{
    ArrayOfPointers *source = NEW(ArrayOfPointers, 1);
    for (int n = 0; n < 6; n++)
        source->cells[n / 3][n % 3] = source_ints(n + 1, 10 * n);
    ArrayOfPointers *copy = COPY(ArrayOfPointers, source);
    for (int n = 0; n < 6; n++)
        ASSERT_INTS(copy->cells[n / 3][n % 3], n + 1, 10 * n);
}

IDIOM(pointers_to_arrays)
{
    PointersToArrays *source =
        ONE(PointersToArrays, 2, (void *)source_ints(6, 0), (void *)NEW(int *, 4));
    for (int n = 0; n < 4; n++)
        source->pairs[n / 2][n % 2] = source_ints(n + 1, 10 * n);
    PointersToArrays *copy = COPY(PointersToArrays, source);
    ASSERT_INTS(copy->points[0], 3, 0);
    ASSERT_INTS(copy->points[1], 3, 3);
    for (int n = 0; n < 4; n++)
        ASSERT_INTS(copy->pairs[n / 2][n % 2], n + 1, 10 * n);
}

IDIOM(structs_held_by_value)
{
    Nested *copy = COPY(
        Nested, ONE(Nested, 'x', *new_vector(1, 10), {*new_vector(2, 20), *new_vector(3, 30)}));
    ck_assert_int_eq(copy->before, 'x');
    ASSERT_INTS(copy->single.values, 1, 10);
    ASSERT_INTS(copy->pair[0].values, 2, 20);
    ASSERT_INTS(copy->pair[1].values, 3, 30);
}

IDIOM(lengths_in_bytes)
{
    /* Eleven bytes are no whole number of ints. */
    int *typed = source_copy("abcdefghij", 11, _Alignof(int));
    Blob *copy = COPY(Blob, ONE(Blob, 11, source_string("0123456789"), typed));
    ck_assert_str_eq(copy->untyped, "0123456789");
    ck_assert_str_eq((char *)copy->typed, "abcdefghij");
    ck_assert_uint_eq((uintptr_t)copy->typed % _Alignof(int), 0);
}

IDIOM(counts_of_every_integer_type)
{
    CountTypes *copy =
        COPY(CountTypes, ONE(CountTypes, 3, 40000, 7, 17, 5, source_ints(3, 1),
                             source_ints(40000, 2), source_ints(17, 3), source_ints(5, 4)));
    ASSERT_INTS(copy->by_tiny, 3, 1);
    ASSERT_INTS(copy->by_small, 40000, 2);
    ASSERT_INTS(copy->by_bits, 17, 3);
    ASSERT_INTS(copy->by_large, 5, 4);
    ck_assert_uint_eq(copy->bits, 7);
}

IDIOM(qualified_pointers)
{
    Qualified *copy =
        COPY(Qualified, ONE(Qualified, 2, source_ints(2, 1), source_ints(2, 3),
                            (_Atomic int *)LIST(int, 5), LIST(double _Complex, 6, 7 * I)));
    ASSERT_INTS(copy->restricted, 2, 1);
    ck_assert_int_eq(copy->shaky[1], 4);
    ck_assert_int_eq(*copy->atomic, 5);
    ck_assert(copy->waves[1] == 7 * I);
}

/* A count, and that many ints after it. */
static void *new_flexible(int n, int first)
{
    int *ints = source_ints(1 + n, first - 1);
    ints[0] = n;
    return ints;
}

IDIOM(flexible_arrays)
{
    FlexibleRows *rows = source_alloc(sizeof *rows + 3 * sizeof(int *), _Alignof(FlexibleRows));
    rows->n = 3;
    for (int i = 0; i < 3; i++)
        rows->rows[i] = source_ints(i + 1, 10 * i);
    Flexibles *copy = COPY(Flexibles, ONE(Flexibles, new_flexible(5, 100), new_flexible(6, 200),
                                          new_flexible(7, 300), rows));
    ASSERT_INTS(copy->standard->values, 5, 100);
    ASSERT_INTS(copy->zero->values, 6, 200);
    ASSERT_INTS(copy->one->values, 7, 300);
    for (int i = 0; i < 3; i++)
        ASSERT_INTS(copy->rows->rows[i], i + 1, 10 * i);
}

IDIOM(flexible_array_in_the_root)
{
    ASSERT_INTS(COPY(Flexible, new_flexible(900, 1))->values, 900, 1);
}

IDIOM(empty_flexible_array)
{
    ck_assert_int_eq(COPY(Flexible, new_flexible(0, 0))->n, 0);
}

IDIOM(counted_by_is_a_count)
{
    ASSERT_INTS(COPY(CountedBy, new_flexible(4, 50))->values, 4, 50);
}

TEST(negative_count_names_its_path)
{
    Net *net = new_net(5, 2);
    net->layers[3].n = -5;
    ASSERT_BAD_DATA(Net, net, "Net.layers[3].weights: count -5 is negative");
    ck_assert_str_eq(dc_last_error(), "Net.layers[3].weights: count -5 is negative");
}

TEST(negative_count_of_an_inner_level_names_the_row)
{
    int **cells = LIST(int *, source_ints(1, 0), source_ints(1, 0));
    ASSERT_BAD_DATA(Jagged, ONE(Jagged, 2, cells, LIST(int, 1, -2)), "Jagged.cells[1]");
}

TEST(negative_count_in_a_struct_held_by_value)
{
    ASSERT_BAD_DATA(Nested, ONE(Nested, .pair[1] = {-1, source_ints(1, 0)}),
                    "Nested.pair[1].values");
}

TEST(negative_count_in_a_later_root_element)
{
    Vector *vectors = LIST(Vector, {0, NULL}, {0, NULL}, {-1, source_ints(1, 0)});
    assert_refused(DC_ROOT(Vector, vectors, 3), NULL, DC_ERR_DATA, "[2].values");
}

TEST(negative_count_of_a_small_type)
{
    ASSERT_BAD_DATA(CountTypes, ONE(CountTypes, .tiny = -1, .by_tiny = source_ints(1, 0)),
                    "CountTypes.by_tiny");
}

TEST(negative_length_of_a_flexible_array)
{
    ASSERT_BAD_DATA(Flexibles, ONE(Flexibles, .standard = (Flexible *)LIST(int, -3)), "values");
}

TEST(count_overflows_with_the_element_size)
{
    const unsigned long long counts[] = {1ull << 62, (1ull << 62) + 1, 1ull << 63, ~0ull};
    for (size_t i = 0; i < LENGTH(counts); i++)
        ASSERT_BAD_DATA(CountTypes, ONE(CountTypes, .large = counts[i], .by_large = LIST(int, 0)),
                        "CountTypes.by_large");
}

TEST(extent_wraps_around_the_address_space)
{
    ASSERT_BAD_DATA(Vector, ONE(Vector, 100, (int *)(UINTPTR_MAX - 15)), "Vector.values");
}

TEST(there_is_no_array_of_flexible_structs)
{
    assert_refused(DC_ROOT(Flexible, new_flexible(1, 0), 2), NULL, DC_ERR_DATA, "flexible");
}

TEST(flexible_root_is_no_value)
{
    Flexible value, *source = new_flexible(3, 0);
    dc_mirror *mirror = mirror_of(DC_ROOT(Flexible, source, 1), NULL);
    dc_var variable = {.address = DEVICE_NEW(Flexible, 1), .bytes = sizeof value};
    ASSERT_FAILS(dc_device_value(mirror, &value, sizeof value), DC_ERR_ARGUMENT, "flexible");
    ASSERT_FAILS(dc_bind_value(mirror, variable), DC_ERR_ARGUMENT, "flexible");
    poke_ints(((Flexible *)dc_device_ptr(mirror))->values, 3, 30);
    ASSERT_OK(dc_to_host(mirror));
    ASSERT_INTS(source->values, 3, 30);
}
