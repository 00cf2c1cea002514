/* dc_clone and dc_from_device, beyond what the idioms show. */
#include "routes.h"

static void *from_device(dc_root root)
{
    dc_graph *graph;
    ASSERT_OK(dc_from_device(root, &(dc_options){.stream = new_stream()}, &graph));
    return keep_graph(graph);
}

static int *device_ints(size_t count, int first)
{
    int *ints = DEVICE_NEW(int, count);
    poke_ints(ints, count, first);
    return ints;
}

TEST(clone_holds_every_direction_but_scratch)
{
    Job *job = new_job(4);
    job->work = wild_pointer();
    dc_graph *graph;
    ASSERT_OK(dc_clone(DC_ROOT(Job, job, 1), NULL, &graph));
    Job *copy = keep_graph(graph);
    source_destroy();
    ASSERT_INTS(copy->input, 4, 100);
    ASSERT_INTS(copy->state, 4, 200);
    ASSERT_INTS(copy->output, 4, 300);
    ck_assert_ptr_null(copy->work);
}

TEST(graph_from_a_mirror_holds_every_direction_but_scratch)
{
    Job *job = new_job(4);
    Job *device = dc_device_ptr(mirror_of(DC_ROOT(Job, job, 1), NULL));
    poke_ints(PEEK(device->input), 4, 1);
    poke_ints(PEEK(device->output), 4, 3);
    Job *copy = from_device(DC_ROOT(Job, device, 1));
    ASSERT_INTS(copy->input, 4, 1);
    ASSERT_INTS(copy->state, 4, 200);
    ASSERT_INTS(copy->output, 4, 3);
    ck_assert_ptr_null(copy->work);
    ASSERT_INTS(job->output, 4, 300);
}

TEST(new_memory_hung_on_a_mirror)
{
    dc_mirror *mirror = mirror_of(DC_ROOT(Net, new_net(3, 2), 1), NULL);
    Net *device = dc_device_ptr(mirror);
    POKE(PEEK(device->layers)[1], ((Layer){50, device_ints(50, 1000)}));
    assert_to_host_fails(mirror, DC_ERR_SHAPE, "Net.layers[1].weights");
    assert_to_host_fails(mirror, DC_ERR_SHAPE, "dc_from_device");
    Net *copy = from_device(DC_ROOT(Net, device, 1));
    ASSERT_INTS(copy->layers[1].weights, 50, 1000);
    ASSERT_INTS(copy->layers[2].weights, 2, 4);
}

TEST(graph_goes_straight_back_to_the_device)
{
    int **cells = DEVICE_NEW(int *, 3);
    for (int i = 0; i < 3; i++)
        POKE(cells[i], device_ints(5, 5 * i));
    Matrix *device = DEVICE_NEW(Matrix, 1);
    POKE(*device, ((Matrix){3, 5, cells}));
    Matrix *copy = from_device(DC_ROOT(Matrix, device, 1));
    assert_device_matrix(device, 3, 5);
    ck_assert_ptr_eq(PEEK(device->cells), cells);

    dc_mirror *mirror = mirror_of(DC_ROOT(Matrix, copy, 1), &(dc_options){.flags = DC_CHECK});
    assert_device_matrix(dc_device_ptr(mirror), 3, 5);
    poke_ints(dc_device_address(mirror, copy->cells[2]), 5, 70);
    ASSERT_OK(dc_to_host(mirror));
    ASSERT_INTS(copy->cells[2], 5, 70);
}

TEST(garbage_on_the_device)
{
    Net *device = DEVICE_NEW(Net, 1);
    Layer *layers = DEVICE_NEW(Layer, 1);
    dc_options limited = {.max_bytes = 1 << 20};
    dc_graph *graph = wild_pointer();
    POKE(*device, ((Net){1, layers}));
    POKE(*layers, ((Layer){-5, device_ints(1, 0)}));
    ASSERT_FAILS(dc_from_device(DC_ROOT(Net, device, 1), NULL, &graph), DC_ERR_DATA,
                 "Net.layers[0].weights: count -5 is negative");
    POKE(device->depth, 1 << 30);
    ASSERT_FAILS(dc_from_device(DC_ROOT(Net, device, 1), &limited, &graph), DC_ERR_LIMIT,
                 "Net.layers");
    ck_assert_ptr_null(graph);

    POKE(*device, ((Net){0, wild_pointer()}));
    ck_assert_ptr_null(((Net *)from_device(DC_ROOT(Net, device, 1)))->layers);
}

TEST(empty_graphs)
{
    dc_graph *graphs[2];
    ASSERT_OK(dc_clone(DC_ROOT(Vector, NULL, 0), NULL, &graphs[0]));
    ASSERT_OK(dc_from_device(DC_ROOT(Vector, NULL, 0), NULL, &graphs[1]));
    for (size_t i = 0; i < LENGTH(graphs); i++) {
        ck_assert_uint_eq(dc_graph_count(graphs[i]), 0);
        ck_assert_ptr_null(keep_graph(graphs[i]));
    }
}

TEST(clone_of_read_only_input_is_writable)
{
    Label label = {"in read-only memory"};
    dc_graph *graph;
    ASSERT_OK(dc_clone(DC_ROOT_IN(Label, &label, 1), NULL, &graph));
    Label *copy = keep_graph(graph);
    copy->text[0] = 'I';
    ck_assert_str_eq(copy->text, "In read-only memory");
}

/* On a GPU these ruin the context, so there they have a process of their own. */
HOST_TEST(wild_device_pointers_give_an_error)
{
    void *wild = wild_pointer();
    dc_root roots[] = {DC_ROOT(Vector, ONE(Vector, 4, wild), 1),
                       DC_ROOT(Vector, ONE(Vector, 4, (int *)16), 1),
                       DC_ROOT(Vector, ONE(Vector, 1 << 20, wild), 1),
                       DC_ROOT(Label, ONE(Label, wild), 1),
                       DC_ROOT(Node, ONE(Node, 0, ONE(Node, 1, wild)), 1),
                       DC_ROOT(Net, ONE(Net, 2, wild), 1),
                       DC_ROOT(Net, wild, 1)};
    for (size_t i = 0; i < LENGTH(roots); i++) {
        dc_graph *graph = wild;
        ASSERT_FAILS(dc_from_device(roots[i], NULL, &graph), DC_ERR_DATA, "");
        ck_assert_ptr_null(graph);
    }
}
