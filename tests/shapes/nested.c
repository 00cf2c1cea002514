/* DC_NESTED: arrays of pointers as a root, without dcgen. */
#include "routes.h"

#include <stdlib.h>
#include <string.h>

enum { ROUTES_WITHOUT_IMAGES = ALL_ROUTES & ~(1 << ROUTE_IMAGE | 1 << ROUTE_LOADED) };

/* The innermost elements count up from `first`. */
static int **new_rows(size_t rows, size_t width, int first)
{
    int **table = NEW(int *, rows);
    for (size_t i = 0; i < rows; i++)
        table[i] = source_ints(width, first + (int)(i * width));
    return table;
}

static int ***new_cube(size_t planes, size_t rows, size_t width, int first)
{
    int ***cube = NEW(int **, planes);
    for (size_t i = 0; i < planes; i++)
        cube[i] = new_rows(rows, width, first + (int)(i * rows * width));
    return cube;
}

IDIOM_ON(nested_rows, ROUTES_WITHOUT_IMAGES)
{
    source_place_next(SOURCE_BEFORE_GUARD);
    int **rows = new_rows(4, 5, 0);
    rows[1] = NULL;
    rows[3] = rows[0];
    int **copy = copy_of(DC_NESTED(rows, 4, 5), NULL);
    ASSERT_INTS(copy[0], 5, 0);
    ck_assert_ptr_null(copy[1]);
    ASSERT_INTS(copy[2], 5, 10);
    ck_assert_ptr_eq(copy[3], copy[0]);
}

IDIOM_ON(nested_four_levels, ROUTES_WITHOUT_IMAGES)
{
    int ****cubes = LIST(int ***, new_cube(3, 4, 5, 0), new_cube(3, 4, 5, 60));
    int ****copy = copy_of(DC_NESTED(cubes, 2, 3, 4, 5), NULL);
    for (int row = 0; row < 24; row++)
        ASSERT_INTS(copy[row / 12][row / 4 % 3][row % 4], 5, row * 5);
}

TEST(nested_elements_keep_their_size_and_alignment)
{
    typedef struct {
        _Alignas(64) char bytes[3];
    } Line;
    Line **lines = LIST(Line *, NEW(Line, 2), NEW(Line, 2));
    short(**triples)[3] = (short(**)[3])LIST(short *, LIST(short, 1, 2, 3, 4, 5, 6));
    dc_mirror *mirror = mirror_of(DC_NESTED(lines, 2, 2), NULL);
    ck_assert_uint_eq(dc_get_stats(mirror).payload_bytes, 2 * sizeof *lines + 4 * sizeof(Line));
    ck_assert_uint_eq((uintptr_t)dc_device_address(mirror, lines[1]) % 64, 0);
    short(**device)[3] = dc_device_ptr(mirror_of(DC_NESTED(triples, 1, 2), NULL));
    ck_assert_int_eq(PEEK(PEEK(device[0])[1][2]), 6);
}

MIRROR_TEST(nested_comes_back_and_follows_updates)
{
    int ***cube = new_cube(2, 3, 4, 0);
    dc_mirror *mirror = mirror_of(DC_NESTED(cube, 2, 3, 4), mode_options(_i));
    int ***device = dc_device_ptr(mirror), **plane = PEEK(device[1]);
    int *first = PEEK(plane[0]), *old_first = cube[1][0];
    poke_ints(first, 4, 100);
    POKE(plane[0], PEEK(plane[2]));
    POKE(plane[2], first);
    ASSERT_OK(dc_to_host(mirror));
    ck_assert_ptr_eq(cube[1][2], old_first);
    ASSERT_INTS(cube[1][2], 4, 100);

    cube[0] = new_rows(3, 4, 200);
    ASSERT_OK(dc_update_device(mirror));
    device = dc_device_ptr(mirror);
    ASSERT_DEVICE_INTS(PEEK(PEEK(device[0])[2]), 4, 208);
}

TEST(nested_parts)
{
    int ***cube = new_cube(2, 3, 4, 0);
    dc_mirror *mirror = mirror_of(DC_NESTED(cube, 2, 3, 4), NULL);
    cube[0][0][0] = -1;
    cube[1][1] = source_ints(4, 300);
    ASSERT_OK(dc_send(mirror, DC_PART(cube[1][1])));
    int ***device = dc_device_ptr(mirror);
    ASSERT_DEVICE_INTS(PEEK(PEEK(device[1])[1]), 4, 300);
    ASSERT_DEVICE_INTS(PEEK(PEEK(device[0])[0]), 4, 0);

    poke_ints(PEEK(PEEK(device[1])[2]), 4, 400);
    ASSERT_OK(dc_fetch(mirror, DC_PART(cube[1])));
    ASSERT_INTS(cube[1][2], 4, 400);
    ck_assert_int_eq(cube[0][0][0], -1);
    ASSERT_OK(dc_fetch(mirror, DC_SLICE(cube[0][0], 1)));
    ck_assert_int_eq(cube[0][0][0], 0);
}

TEST(nested_const_levels_never_come_back)
{
    static const int constants[] = {1, 2};
    static const int *const table[] = {constants};
    int *const *rows = new_rows(1, 2, 5);
    dc_root roots[] = {DC_NESTED(table, 1, 2), DC_NESTED(rows, 1, 2)};
    dc_mirror *mirror;
    ASSERT_OK(dc_to_device_many(roots, 2, NULL, &mirror));
    poke_ints(dc_device_address(keep_mirror(mirror), constants), 2, 30);
    poke_ints(dc_device_address(mirror, rows[0]), 2, 40);
    ASSERT_OK(dc_to_host(mirror));
    ASSERT_INTS(constants, 2, 1);
    ASSERT_INTS(rows[0], 2, 40);
}

TEST(nested_with_one_row_binds_a_pointer)
{
    int **rows = new_rows(1, 3, 7), ***variable = DEVICE_NEW(int **, 1);
    dc_mirror *mirror = mirror_of(DC_NESTED(rows, 1, 3), NULL);
    ASSERT_OK(dc_bind_pointer(mirror, (dc_var){.address = variable, .bytes = sizeof *variable}));
    ASSERT_DEVICE_INTS(PEEK(PEEK(*variable)[0]), 3, 7);
    int *value;
    ASSERT_OK(dc_device_value(mirror, &value, sizeof value));
    ASSERT_DEVICE_INTS(value, 3, 7);
}

TEST(nested_evaluates_each_argument_once_and_may_be_empty)
{
    int ***cube = new_cube(2, 2, 2, 0), ***at = cube, rows = 2, width = 0;
    dc_mirror *mirror = mirror_of(DC_NESTED(*at++, rows++, width++), NULL);
    ck_assert(at == cube + 1 && rows == 3 && width == 1);
    ck_assert_uint_eq(dc_get_stats(mirror).payload_bytes, 2 * sizeof(int *));
    ck_assert_uint_eq(dc_get_stats(mirror_of(DC_NESTED(cube, 0, 2, 2), NULL)).payload_bytes, 0);
}

TEST(nested_dump)
{
    int ***cube = new_cube(2, 3, 4, 0);
    for (dc_dump_format format = DC_DUMP_TEXT; format <= DC_DUMP_DOT; format++) {
        char *text;
        size_t bytes;
        FILE *out = open_memstream(&text, &bytes);
        ASSERT_OK(dc_dump(DC_NESTED(cube, 2, 3, 4), NULL, format, out));
        ck_assert_int_eq(fclose(out), 0);
        ck_assert_msg(strstr(defer(free, text), "DC_NESTED"), "%s", text);
        ck_assert_msg(format == DC_DUMP_DOT || strstr(text, "160 bytes"), "%s", text);
    }
}

TEST(nested_refusals)
{
    int ***cube = new_cube(1, 3, 4, 0), negative = -1;
    assert_refused(DC_NESTED(cube, 1, 3, (size_t)1 << 32), NULL, DC_ERR_ARGUMENT, "count n3");
    assert_refused(DC_NESTED(cube, 1, negative, 4), NULL, DC_ERR_ARGUMENT, "n2 is negative");
    assert_refused(DC_NESTED((int **)NULL, 1, 4), NULL, DC_ERR_ARGUMENT, "the root is NULL");

    dc_mirror *mirror;
    ASSERT_FAILS(
        dc_to_device(DC_NESTED(cube, 1, 3, UINT32_MAX), &(dc_options){.max_bytes = 4096}, &mirror),
        DC_ERR_LIMIT, "17179869180");
    void *image;
    size_t bytes;
    ASSERT_FAILS(dc_serialize(DC_NESTED(cube, 1, 3, 4), NULL, &image, &bytes), DC_ERR_ARGUMENT,
                 "DC_NESTED has no type");
    dc_var variable = {.address = DEVICE_NEW(int, 2), .bytes = 2 * sizeof(int)};
    ASSERT_FAILS(dc_write(variable, 0, DC_NESTED(cube, 1, 3, 4), NULL), DC_ERR_ARGUMENT,
                 "holds pointers");
    cube[0][2] = wild_pointer();
    ASSERT_FAILS(dc_to_device(DC_NESTED(cube, 1, 3, 4), &(dc_options){.flags = DC_CHECK}, &mirror),
                 DC_ERR_DATA, "DC_NESTED[0][2]");
}
