/* The host frees memory, or lengthens an array where it lies. */
#include "scenes.h"

#include <sys/mman.h>

RESHAPING_TEST(a_node_becomes_numbers_before_its_cut_is_sent)
{
    Estate *estate = ONE(Estate, .list = {ONE(Node, 1, NULL)});
    dc_mirror *mirror = PARTED(Estate, estate);
    estate->extra = (Vector){sizeof(Node) / sizeof(int), (int *)estate->list.head};
    estate->list.head = NULL;
    fill_ints(estate->extra.values, (size_t)estate->extra.n, 50);
    SEND(mirror, DC_PART(estate->extra));
    SEND(mirror, DC_PART(estate->list));
    ASSERT_DEVICE_INTS(ON_DEVICE(mirror, estate->extra.values), (size_t)estate->extra.n, 50);
}

RESHAPING_TEST(every_leaves_out_what_a_count_alone_has_cut_off)
{
    Layer *layers = (Layer *)source_pages(1);
    layers[0] = (Layer){2, source_ints(2, 0)};
    Net *net = ONE(Net, 1, layers);
    dc_mirror *mirror = PARTED(Net, net);
    net->depth = 0;
    SEND(mirror, DC_PART(net->depth));
    protect_page(layers, PROT_NONE);
    FETCH(mirror, DC_EVERY(Layer, n));
    protect_page(layers, PROT_READ | PROT_WRITE);

    net->depth = 1;
    SEND(mirror, DC_PART(net->depth));
    SET_ON_DEVICE(mirror, layers->n, 1);
    FETCH(mirror, DC_EVERY(Layer, n));
    ck_assert_int_eq(layers->n, 1);
}

RESHAPING_TEST(an_array_that_grows_under_a_reference_seldom_moves)
{
    Model *model = new_model();
    model->inbox = source_ints(4000, 0);
    model->cursor = model->inbox + 1;
    dc_mirror *mirror = running_mirror(PART_MODE, model);
    for (model->events = 20; model->events <= 4000; model->events += 20)
        SEND(mirror, DC_PART(model->inbox));
    ck_assert_uint_le(dc_get_stats(mirror).layouts, 10);
    ck_assert_ptr_eq(ON_DEVICE(mirror, model->cursor), ON_DEVICE(mirror, model->inbox) + 1);
    ASSERT_DEVICE_INTS(ON_DEVICE(mirror, model->inbox), 4000, 0);
    ASSERT_REFUSES(send_part, mirror, DC_SLICE(model->inbox, 4001), DC_ERR_ARGUMENT, "outside");
}

RESHAPING_TEST(a_reference_that_a_kernel_has_set_follows_a_growing_array_and_keeps_it)
{
    Model *model = new_model();
    model->cursor = NULL;
    model->inbox = source_ints(4000, 0);
    dc_mirror *mirror = running_mirror(PART_MODE, model);
    SET_ON_DEVICE(mirror, model->cursor, TWIN(mirror, model->inbox + 3));
    for (model->events = 8; model->events <= 4000; model->events *= 3) {
        SEND(mirror, DC_PART(model->inbox));
        ck_assert_ptr_eq(ON_DEVICE(mirror, model->cursor), ON_DEVICE(mirror, model->inbox) + 3);
    }
    model->events = 4;
    model->inbox = source_ints(4, 0);
    ASSERT_REFUSES(send_part, mirror, DC_PART(model->inbox), DC_ERR_SHAPE, "Model.cursor");
}

RESHAPING_TEST(a_struct_that_is_linked_again_loses_the_scratch_that_it_no_longer_needs)
{
    Bench *bench = ONE(Bench, .n = 2);
    Booth *booth = ONE(Booth, bench, *new_vector(2, 0));
    dc_mirror *mirror = PARTED(Booth, booth);
    SET_ON_DEVICE(mirror, booth->bench, NULL);
    ASSERT_OK(dc_to_host(mirror));
    *bench = (Bench){.n = 0};
    booth->bench = bench;
    SEND(mirror, DC_PART(booth->bench));
    ck_assert_ptr_null(ON_DEVICE(mirror, bench->work));
}
