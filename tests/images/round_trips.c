/* What an image holds, and what loading it gives. */
#include "cases.dc.h"
#include "images.h"

#include <stdlib.h>
#include <string.h>

static const dc_options checked = {.flags = DC_CHECK};

static dc_mirror *mirror_from(image stored, const dc_type *type, const dc_options *options)
{
    dc_mirror *mirror;
    ASSERT_OK(dc_deserialize_to_device(stored.first, stored.bytes, type, options, &mirror));
    return keep_mirror(mirror);
}

HOST_TEST(holds_every_direction_and_no_scratch)
{
    image stored = image_of(DC_ROOT(Job, new_job(5), 1), NULL);
    source_destroy();
    const Job *job = graph_of(stored, DC_TYPE(Job), &checked);
    ASSERT_INTS(job->input, 5, 100);
    ASSERT_INTS(job->state, 5, 200);
    ASSERT_INTS(job->output, 5, 300);
    ck_assert_ptr_null(job->work);
}

HOST_TEST(holds_no_host_address_and_nothing_between_extents)
{
    source_place_next(SOURCE_BEFORE_GUARD);
    int *pool = NEW(int, 16);
    memset(pool, 0x5a, 16 * sizeof *pool);
    memset(pool + 2, 1, 3 * sizeof *pool);
    memset(pool + 8, 2, 3 * sizeof *pool);
    Twins *twins = NEW(Twins, 1);
    twins->n = 3;
    twins->first = twins->cursor = pool + 2;
    twins->second = pool + 8;
    twins->handle = pool;
    image stored = image_of(DC_ROOT(Twins, twins, 1), NULL);
    for (size_t at = start_of(stored.first, DATA); at < start_of(stored.first, SPANS); at++)
        if ((unsigned char)stored.first[at] > 3)
            ck_abort_msg("byte %zu is %#x", at, stored.first[at]);
}

HOST_TEST(is_the_same_from_any_number_of_threads_and_in_a_file)
{
    enter_new_folder();
    dc_root root = DC_ROOT(Matrix, new_matrix(9000, 70), 1);
    image one = image_of(root, &(dc_options){.threads = 1});
    image three = image_of(root, &(dc_options){.threads = 3, .flags = DC_CHECK});
    ck_assert(one.bytes == three.bytes && memcmp(one.first, three.first, one.bytes) == 0);

    ASSERT_OK(dc_save(root, "matrix", NULL));
    FILE *file = fopen("matrix", "rb");
    ck_assert_uint_eq(fread(three.first, 1, three.bytes, file), one.bytes);
    ck_assert(fgetc(file) == EOF && fclose(file) == 0);
    ck_assert(memcmp(one.first, three.first, one.bytes) == 0);
}

HOST_TEST(has_the_documented_checksums)
{
    image stored = image_of(DC_ROOT(Matrix, new_matrix(20000, 9), 1), NULL);
    char *header = source_copy(stored.first, HEADER_BYTES, 1);
    memset(stored.first + AT_FINGERPRINT, 0, HEADER_BYTES - AT_FINGERPRINT);
    seal(stored.first, stored.bytes);
    ck_assert_mem_eq(stored.first, header, HEADER_BYTES);
    ck_assert_uint_eq(start_of(stored.first, END), stored.bytes);
}

TEST(loads_from_any_address)
{
    image stored = image_of(DC_ROOT(Net, new_net(4, 3), 1), NULL);
    image odd = {NEW(char, stored.bytes + 1) + 1, stored.bytes};
    memcpy(odd.first, stored.first, stored.bytes);
    assert_net(graph_of(odd, DC_TYPE(Net), NULL), 4, 3);
    Net *device = dc_device_ptr(mirror_from(odd, DC_TYPE(Net), NULL));
    ASSERT_DEVICE_INTS(PEEK(PEEK(device->layers)[3].weights), 3, 9);
}

TEST(keeps_plain_and_empty_roots)
{
    image ints = image_of(DC_ARRAY(source_ints(7, 20), 7), NULL);
    image none = image_of(DC_ROOT(Net, NULL, 0), NULL);
    dc_graph *graph;
    ASSERT_OK(dc_deserialize(ints.first, ints.bytes, NULL, &checked, &graph));
    ck_assert_uint_eq(dc_graph_count(graph), 7);
    ASSERT_INTS((int *)keep_graph(graph), 7, 20);
    ASSERT_DEVICE_INTS((int *)dc_device_ptr(mirror_from(ints, NULL, NULL)), 7, 20);

    ASSERT_OK(dc_deserialize(none.first, none.bytes, DC_TYPE(Net), &checked, &graph));
    ck_assert(dc_graph_count(graph) == 0 && !keep_graph(graph));
    ck_assert_ptr_null(dc_device_ptr(mirror_from(none, DC_TYPE(Net), NULL)));
}

TEST(keeps_a_flexible_root_that_is_shorter_than_its_type)
{
    Packet *packet = source_alloc(offsetof(Packet, text) + 2, _Alignof(Packet));
    packet->n = 2;
    memcpy(packet->text, "ok", 2);
    image stored = image_of(DC_ROOT(Packet, packet, 1), NULL);
    ck_assert_mem_eq(((Packet *)graph_of(stored, DC_TYPE(Packet), &checked))->text, "ok", 2);
    Packet *device = dc_device_ptr(mirror_from(stored, DC_TYPE(Packet), NULL));
    ck_assert_int_eq(PEEK(device->text[1]), 'k');
}

TEST(keeps_sections_and_builds_scratch)
{
    for (int from = -100000; from <= 100000; from += 100000) {
        int *cells = (int *)((uintptr_t)source_ints(3, 7) - from * sizeof(int));
        image stored = image_of(DC_ROOT(Window, ONE(Window, from, 3, cells, NULL), 1), NULL);
        const Window *loaded = graph_of(stored, DC_TYPE(Window), &checked);
        ASSERT_INTS(loaded->cells + from, 3, 7);
        ck_assert_ptr_null(loaded->work);

        dc_options pooled = {.allocator = &new_pool()->allocator};
        Window device =
            PEEK(*(Window *)dc_device_ptr(mirror_from(stored, DC_TYPE(Window), &pooled)));
        ASSERT_DEVICE_INTS(device.cells + from, 3, 7);
        for (int i = 0; i < 9; i++) {
            ck_assert_int_eq(PEEK(PEEK(device.work[from + i / 3])[i % 3]), 0);
            POKE(PEEK(device.work[from + i / 3])[i % 3], 1);
        }
    }
}

TEST(reaches_the_device_in_one_allocation_one_copy_and_one_kernel)
{
    enter_new_folder();
    dc_root root = DC_ROOT(Matrix, new_matrix(50, 7), 1);
    dc_stats direct = dc_get_stats(mirror_of(root, NULL));
    ASSERT_OK(dc_save(root, "matrix", NULL));
    dc_mirror *mirror;
    ASSERT_OK(dc_load_to_device("matrix", DC_TYPE(Matrix), NULL, &mirror));
    assert_device_matrix(dc_device_ptr(keep_mirror(mirror)), 50, 7);
    dc_stats stats = dc_get_stats(mirror);
    ck_assert(stats.device_allocations == 1 && stats.copies_to_device == 1 &&
              stats.kernel_launches == 1 && stats.layouts == 1);
    ck_assert(stats.payload_bytes == direct.payload_bytes && stats.blocks == direct.blocks &&
              stats.pointers == direct.pointers);
}

TEST(makes_a_mirror_without_a_host_side)
{
    Vector *vector = new_vector(4, 10), value;
    dc_mirror *mirror =
        mirror_from(image_of(DC_ROOT(Vector, vector, 1), NULL), DC_TYPE(Vector), NULL);
    ASSERT_FAILS(dc_to_host(mirror), DC_ERR_ARGUMENT, "no host side");
    ASSERT_FAILS(dc_to_host_async(mirror), DC_ERR_ARGUMENT, "no host side");
    ASSERT_FAILS(dc_update_device(mirror), DC_ERR_ARGUMENT, "no host side");
    ASSERT_FAILS(dc_to_host_range(mirror, vector, 4), DC_ERR_ARGUMENT, "no host side");
    ck_assert_ptr_null(dc_device_address(mirror, vector));
    ck_assert_ptr_null(dc_host_address(mirror, dc_device_ptr(mirror)));
    ASSERT_OK(dc_wait(mirror));
    ASSERT_OK(dc_device_value(mirror, &value, sizeof value));
    ASSERT_DEVICE_INTS(value.values, 4, 10);
}

TEST(binds_a_loaded_mirror)
{
    Vector **pointer = DEVICE_NEW(Vector *, 1), *home = DEVICE_NEW(Vector, 1);
    Node *node = NEW(Node, 1);
    node->next = node;
    dc_mirror *mirror =
        mirror_from(image_of(DC_ROOT(Vector, new_vector(4, 10), 1), NULL), DC_TYPE(Vector), NULL);
    dc_mirror *cycle = mirror_from(image_of(DC_ROOT(Node, node, 1), NULL), DC_TYPE(Node), NULL);
    dc_var variable = {.address = home, .bytes = sizeof *home};
    ASSERT_OK(dc_bind_pointer(mirror, (dc_var){.address = pointer, .bytes = sizeof *pointer}));
    ck_assert_ptr_eq(PEEK(*pointer), dc_device_ptr(mirror));
    ASSERT_FAILS(dc_bind_value(cycle, variable), DC_ERR_ARGUMENT, "points to the root");
    ASSERT_OK(dc_bind_value(mirror, variable));
    ck_assert_ptr_eq(PEEK(*pointer), home);
    ASSERT_DEVICE_INTS(PEEK(home->values), 4, 10);
}

/* Each section then has several groups of parts, and threads take them. */
TEST(loads_a_large_file_on_threads)
{
    enum { COUNT = 300000, WIDTH = 3 };
    enter_new_folder();
    Net net = {COUNT, NEW(Layer, COUNT)};
    int *pool = source_ints(COUNT * WIDTH, 0);
    for (int i = 0; i < COUNT; i++)
        net.layers[i] = (Layer){WIDTH, pool + i * WIDTH};
    dc_options options = {.threads = 3, .flags = DC_PIPELINE};
    ASSERT_OK(dc_save(DC_ROOT(Net, &net, 1), "net", &options));
    dc_graph *graph;
    ASSERT_OK(dc_load("net", DC_TYPE(Net), &options, &graph));
    assert_net(keep_graph(graph), COUNT, WIDTH);
    dc_mirror *mirror;
    ASSERT_OK(dc_load_to_device("net", DC_TYPE(Net), &options, &mirror));
    ASSERT_OK(dc_from_device(DC_ROOT(Net, dc_device_ptr(keep_mirror(mirror)), 1), NULL, &graph));
    assert_net(keep_graph(graph), COUNT, WIDTH);
    ck_assert_uint_eq(dc_get_stats(mirror).blocks, 3);
}

TEST(checks_a_count_against_its_extent_even_where_the_next_touches_it)
{
    int *pool = source_ints(8, 0), length = 4;
    dc_options options = {.flags = DC_CHECK, .context = &length};
    image stored = image_of(DC_ROOT(Outside, ONE(Outside, 4, pool, pool + 4), 1),
                            &(dc_options){.context = &length});
    ASSERT_INTS(((Outside *)graph_of(stored, DC_TYPE(Outside), &options))->a, 8, 0);
    length = 5;
    assert_refused(stored, DC_TYPE(Outside), &options, DC_ERR_DATA, "Outside.a: ");
}

HOST_TEST(refuses_what_cannot_be_written)
{
    Net *net = new_net(4, 3);
    dc_root root = DC_ROOT(Net, net, 1);
    void *first = net;
    size_t bytes = 1;
    ASSERT_FAILS(dc_serialize(root, NULL, NULL, &bytes), DC_ERR_ARGUMENT, "NULL");
    ASSERT_FAILS(dc_serialize(root, NULL, &first, NULL), DC_ERR_ARGUMENT, "NULL");
    ASSERT_FAILS(dc_serialize(root, &(dc_options){.max_bytes = 70}, &first, &bytes), DC_ERR_LIMIT,
                 "max_bytes");
    net->layers[3].n = -5;
    ASSERT_FAILS(dc_serialize(root, NULL, &first, &bytes), DC_ERR_DATA, "Net.layers[3].weights");
    ck_assert(!first && !bytes);
}
