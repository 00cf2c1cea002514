/* What dc_send refuses. A refused call changes nothing on either side. */
#include "scenes.h"

RESHAPING_TEST(a_reference_may_not_be_left_dangling)
{
    Model *model = new_model();
    model->cursor = model->inbox + 3;
    dc_mirror *mirror = running_mirror(PART_MODE, model);
    model->events = 2;
    ASSERT_REFUSES(send_part, mirror, DC_PART(model->inbox), DC_ERR_SHAPE, "cursor");
    model->inbox = source_ints(5000, 0);
    model->events = 5000;
    ASSERT_REFUSES(send_part, mirror, DC_PART(model->inbox), DC_ERR_SHAPE, "cursor");
    /* The copy's reference would still dangle, since this one is not sent. */
    model->cursor = model->inbox + 5000;
    ASSERT_REFUSES(send_part, mirror, DC_PART(model->inbox), DC_ERR_SHAPE, "cursor");
    ASSERT_REFUSES(send_part, mirror, DC_PART(model->cursor), DC_ERR_SHAPE, "cursor");
    ck_assert_uint_eq(dc_get_stats(mirror).layouts, 1);
    SEND(mirror, ALL_OF(DC_PART(model->cursor), DC_PART(model->inbox)));
    ck_assert_ptr_eq(ON_DEVICE(mirror, model->cursor), TWIN(mirror, model->inbox) + 5000);
    assert_results_stand(mirror, model);
}

RESHAPING_TEST(a_count_may_not_exceed_the_extent_of_another_pointer)
{
    Flip *flip = ONE(Flip, 4, source_ints(4, 0), source_ints(4, 10), {0});
    dc_mirror *mirror = PARTED(Flip, flip);
    *flip = (Flip){9, source_ints(9, 20), source_ints(9, 30), {0}};
    ASSERT_REFUSES(send_part, mirror, DC_PART(flip->front), DC_ERR_SHAPE, "back");
    ASSERT_REFUSES(send_part, mirror, DC_PART(flip->n), DC_ERR_SHAPE, "Flip.");
    ASSERT_REFUSES(send_part, mirror, DC_EVERY(Flip, n), DC_ERR_SHAPE, "Flip.");
    SEND(mirror, ALL_OF(DC_PART(flip->front), DC_PART(flip->back)));
    ASSERT_DEVICE_INTS(ON_DEVICE(mirror, flip->back), 9, 30);
}

RESHAPING_TEST(a_count_alone_may_fall_and_rise_within_its_extent)
{
    Vector *vector = ONE(Vector, 6, source_ints(7, 0));
    dc_mirror *mirror = PARTED(Vector, vector);
    poke_ints(TWIN(mirror, vector->values), 6, 50);
    for (vector->n = 2; vector->n <= 6; vector->n += 4) {
        SEND(mirror, DC_PART(vector->n));
        ck_assert_int_eq(ON_DEVICE(mirror, vector->n), vector->n);
    }
    ASSERT_DEVICE_INTS(ON_DEVICE(mirror, vector->values), 6, 50);
    vector->n = 7;
    ASSERT_REFUSES(send_part, mirror, DC_PART(vector->n), DC_ERR_SHAPE, "values");
}

RESHAPING_TEST(counts_alone_may_not_exceed_rows_products_or_scratch)
{
    Matrix *matrix = ONE(Matrix, 1, 2, LIST(int *, source_ints(9, 0)));
    dc_mirror *mirror = PARTED(Matrix, matrix);
    matrix->cols = 3;
    ASSERT_REFUSES(send_part, mirror, DC_PART(matrix->cols), DC_ERR_SHAPE, "cells");

    Sheet *sheet = ONE(Sheet, 2, 3, source_ints(9, 0));
    mirror = PARTED(Sheet, sheet);
    sheet->rows = 3;
    ASSERT_REFUSES(send_part, mirror, DC_PART(sheet->rows), DC_ERR_SHAPE, "cells");

    Bench *bench = ONE(Bench, .n = 2);
    mirror = PARTED(Bench, bench);
    bench->n = 3;
    ASSERT_REFUSES(send_part, mirror, DC_PART(bench->n), DC_ERR_SHAPE, "Bench.");
}

RESHAPING_TEST(a_pointer_may_not_shrink_below_a_count_that_stays)
{
    Sheet *sheet = ONE(Sheet, 4, 5, source_ints(20, 0));
    dc_mirror *mirror = PARTED(Sheet, sheet);
    *sheet = (Sheet){1, 2, source_ints(2, 0)};
    ASSERT_REFUSES(send_part, mirror, DC_PART(sheet->cells), DC_ERR_SHAPE, "cells");
}

RESHAPING_TEST(bad_data_in_one_piece_refuses_them_all)
{
    Net *net = new_net(3, 2);
    dc_mirror *mirror = PARTED(Net, net);
    net->layers[0] = (Layer){4000, source_ints(4000, 0)};
    net->layers[2].n = -1;
    ASSERT_REFUSES(send_part, mirror, DC_EVERY(Layer, weights), DC_ERR_DATA, "weights");
    ASSERT_REFUSES(send_part, mirror, DC_PART(net->layers), DC_ERR_DATA, "layers[2].weights");
    SEND(mirror, DC_PART(net->layers[0]));
    ASSERT_DEVICE_INTS(ON_DEVICE(mirror, net->layers[0].weights), 4000, 0);
}

RESHAPING_TEST(a_send_keeps_to_max_bytes)
{
    Vector *vector = new_vector(4, 0);
    dc_options options = part_options(PART_MODE);
    options.max_bytes = 4096;
    dc_mirror *mirror = mirror_of(DC_ROOT(Vector, vector, 1), &options);
    *vector = *new_vector(2000, 0);
    ASSERT_REFUSES(send_part, mirror, DC_PART(vector->values), DC_ERR_LIMIT, "");
    for (int i = 0; i < 20; i++) {
        *vector = *new_vector(200, i);
        SEND(mirror, DC_PART(vector->values));
    }
    ASSERT_DEVICE_INTS(ON_DEVICE(mirror, vector->values), 200, 19);
}

RESHAPING_TEST(a_fixed_shape_refuses_a_new_one)
{
    Vector *vector = new_vector(4, 0), old = *vector;
    dc_options options = part_options(PART_MODE);
    options.flags |= DC_FIXED_SHAPE;
    dc_mirror *mirror = mirror_of(DC_ROOT(Vector, vector, 1), &options);
    const Vector others[] = {*new_vector(4, 10), {3, old.values}, {0, NULL}};
    for (size_t i = 0; i < LENGTH(others); i++) {
        *vector = others[i];
        ASSERT_REFUSES(send_part, mirror, DC_PART(vector->values), DC_ERR_SHAPE, "values");
    }
    *vector = old;
    SEND(mirror, DC_PART(*vector));
}

/* The library never reads a count beside a NULL. So once a range has sent the pointer, the only
 * value that it can find for the count is the host's. */
RESHAPING_TEST(an_unsent_count_does_not_take_in_the_extent_that_touches_its_own)
{
    int *pool = source_ints(4, 0);
    Duo *duos = LIST(Duo, {{2, NULL}, {2, pool}}, {{2, pool + 2}, {0}});
    dc_mirror *mirror = part_mirror(PART_MODE, DC_ROOT(Duo, duos, 2));
    duos->left.values = pool;
    ASSERT_OK(dc_update_device_range(mirror, &duos->left, sizeof duos->left));
    duos->left.n = 4;
    ASSERT_REFUSES(send_part, mirror, DC_PART(duos->left.n), DC_ERR_SHAPE, "beyond its extent");
}

/* The second range makes the library walk, and so keep that value as the count. DC_CHECK would
 * refuse that range. */
RESHAPING_TEST(an_unsent_count_is_not_taken_for_one_that_has_travelled)
{
    Halves *halves = ONE(Halves, 2, source_ints(4, 0), source_ints(2, 10), NULL, {2, NULL});
    dc_mirror *mirror = PARTED(Halves, halves);
    halves->extra.values = halves->in;
    ASSERT_OK(dc_update_device_range(mirror, &halves->extra, sizeof halves->extra));
    halves->extra.n = 4;
    if (!(PART_MODE->flags & DC_CHECK))
        ASSERT_OK(dc_to_host_range(mirror, halves->out, sizeof(int)));
    ASSERT_REFUSES(send_part, mirror, DC_PART(halves->extra.n), DC_ERR_SHAPE, "beyond its extent");
}
