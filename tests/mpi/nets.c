/* The data that the cases send. */
#include "ranks.h"

const dc_options small = {.max_bytes = 100};

static dc_root make_model(model *m, int seed)
{
    m->net = (Net){DEPTH, m->layers};
    for (int i = 0; i < DEPTH; i++) {
        m->layers[i] = (Layer){WIDTH, m->weights[i]};
        for (int j = 0; j < WIDTH; j++)
            m->weights[i][j] = seed + i * WIDTH + j;
    }
    return DC_ROOT(Net, &m->net, 1);
}

dc_root net_of(int seed)
{
    static _Thread_local model m;
    return make_model(&m, seed);
}

dc_root bad_net(void)
{
    dc_root root = net_of(0);
    ((Net *)root.first)->layers[3].n = -5;
    return root;
}

dc_root net_from(int from, int seed)
{
    return rank == from ? net_of(seed) : DC_ROOT(Net, NULL, 0);
}

void use_up(dc_graph *graph, int seed)
{
    const Net *net = dc_graph_root(graph);
    REQUIRE(net && net->depth == DEPTH);
    for (int i = 0; i < DEPTH * WIDTH; i++)
        REQUIRE(net->layers[i / WIDTH].weights[i % WIDTH] == seed + i);
    dc_graph_free(graph);
}

void free_net(Net *net, void (*release)(void *))
{
    for (int i = 0; i < net->depth; i++)
        release(net->layers[i].weights);
    release(net->layers);
    release(net);
}

void succeed_and_fail(int tag)
{
    dc_graph *graph;
    if (rank == 0) {
        REQUIRE(!dc_mpi_send(net_of(5), 1, tag, WORLD, NULL));
        FAILS(dc_mpi_send(net_of(5), 1, tag, WORLD, NULL), DC_ERR_LIMIT, "max_bytes");
        return;
    }
    REQUIRE(!dc_mpi_recv(DC_TYPE(Net), 0, tag, WORLD, NULL, NULL, &graph));
    use_up(graph, 5);
    FAILS(dc_mpi_recv(DC_TYPE(Net), 0, tag, WORLD, NULL, &small, &graph), DC_ERR_LIMIT,
          "max_bytes");
}
