/* dc_mpi_sendrecv. */
#include "ranks.h"
#include "renamed.dc.h"

static int next(void)
{
    return (rank + 1) % RANKS;
}

static int previous(void)
{
    return (rank + RANKS - 1) % RANKS;
}

static dc_status exchange(dc_root root, int to, int from, const dc_options *options,
                          dc_graph **graph)
{
    return dc_mpi_sendrecv(root, to, 4, DC_TYPE(Net), from, 4, WORLD, MPI_STATUS_IGNORE, options,
                           graph);
}

/* With no barrier between the turns, a rank's next offer may arrive during this call. */
static void ring(void)
{
    for (int turn = 0; turn < 10; turn++) {
        dc_graph *graph;
        MPI_Status status;
        REQUIRE(!dc_mpi_sendrecv(net_of(turn + rank), next(), 10 + rank, DC_TYPE(Net),
                                 turn % 2 ? MPI_ANY_SOURCE : previous(), MPI_ANY_TAG, WORLD,
                                 &status, NULL, &graph));
        REQUIRE(status.MPI_SOURCE == previous() && status.MPI_TAG == 10 + previous());
        use_up(graph, turn + previous());
    }
}

/* Ranks 0 and 1 swap, and rank 2 is its own partner. */
static int partner(void)
{
    return rank == 2 ? 2 : 1 - rank;
}

static void swap(void)
{
    dc_graph *graph;
    REQUIRE(!exchange(net_of(rank), partner(), partner(), &(dc_options){.flags = DC_MALLOC_EXTENTS},
                      &graph));
    Net *net = dc_graph_root(graph);
    use_up(graph, partner());
    free_net(net, free);
}

static void swap_with_a_later_build(void)
{
    dc_graph *graph;
    REQUIRE(!dc_mpi_sendrecv(net_of(rank), partner(), 0, DC_TYPE(Network), partner(), 0, WORLD,
                             NULL, &(dc_options){.flags = DC_CONVERT | DC_MALLOC_BLOCKS}, &graph));
    Network *network = dc_graph_root(graph);
    dc_graph_free(graph);
    REQUIRE(network->epoch == 0 && network->depth == DEPTH);
    for (int i = 0; i < DEPTH; i++) {
        const Tier tier = network->layers[i];
        REQUIRE(tier.n == WIDTH && tier.values[WIDTH - 1] == partner() + (i + 1) * WIDTH - 1);
        free(tier.values);
    }
    free(network->layers);
    free(network);
}

static void line_with_open_ends(void)
{
    dc_graph *graph = (dc_graph *)&rank;
    MPI_Status status;
    REQUIRE(!dc_mpi_sendrecv(net_of(rank), next() ? next() : MPI_PROC_NULL, 0, DC_TYPE(Net),
                             rank ? previous() : MPI_PROC_NULL, 0, WORLD, &status, NULL, &graph));
    if (rank)
        use_up(graph, previous());
    else
        REQUIRE(!graph && status.MPI_SOURCE == MPI_PROC_NULL);
    REQUIRE(!exchange(bad_net(), MPI_PROC_NULL, MPI_PROC_NULL, NULL, &graph) && !graph);
}

static void pairs_with_plain_calls_in_either_order(void)
{
    for (int sends_first = 0; sends_first < 2 && rank < 2; sends_first++) {
        dc_graph *graph;
        if (rank == 0) {
            REQUIRE(!exchange(net_of(0), 1, 1, NULL, &graph));
        } else {
            REQUIRE(!sends_first || !dc_mpi_send(net_of(1), 0, 4, WORLD, NULL));
            REQUIRE(!dc_mpi_recv(DC_TYPE(Net), 0, 4, WORLD, MPI_STATUS_IGNORE, NULL, &graph));
            REQUIRE(sends_first || !dc_mpi_send(net_of(1), 0, 4, WORLD, NULL));
        }
        use_up(graph, partner());
    }
}

/* The half from rank 0 to rank 1 has failed. */
static void only_two_ranks_fail(dc_status status, dc_graph *graph, dc_status expected,
                                const char *text)
{
    if (rank == 2) {
        REQUIRE(!status);
        use_up(graph, 1);
    } else {
        FAILS(status, expected, text);
        REQUIRE(!graph);
    }
}

static void failed_half_of_a_ring(void)
{
    dc_graph *graph;
    dc_status status = exchange(rank ? net_of(rank) : bad_net(), next(), previous(), NULL, &graph);
    only_two_ranks_fail(status, graph, DC_ERR_DATA,
                        rank ? "rank 0: Net.layers[3].weights" : "Net.layers[3].weights");
    status = dc_mpi_sendrecv(net_of(rank), next(), 0, rank == 1 ? DC_TYPE(List) : DC_TYPE(Net),
                             MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, NULL, NULL, &graph);
    only_two_ranks_fail(status, graph, DC_ERR_SCHEMA, "holds struct Net");
    graph = NULL;
    status = exchange(net_of(rank), next(), previous(), NULL, rank == 1 ? NULL : &graph);
    only_two_ranks_fail(status, graph, DC_ERR_ARGUMENT, "the place for the new graph");
}

/* The two refusals cross, and each matches the wildcards of the receiver that it passes. */
static void both_halves_of_a_swap_fail(void)
{
    for (int turn = 0; turn < 10; turn++) {
        dc_graph *graph;
        FAILS(dc_mpi_sendrecv(net_of(0), partner(), 0, DC_TYPE(List), partner(), MPI_ANY_TAG, WORLD,
                              NULL, NULL, &graph),
              DC_ERR_SCHEMA, "holds struct Net");
        REQUIRE(!graph);
    }
}

static void bad_addresses(void)
{
    dc_graph *graph;
    FAILS(exchange(net_of(0), RANKS, previous(), NULL, &graph), DC_ERR_ARGUMENT, "no rank 3");
    FAILS(exchange(net_of(0), next(), RANKS, NULL, &graph), DC_ERR_ARGUMENT, "no rank 3");
}

void test_exchanges(void)
{
    run_case(ring);
    run_case(swap);
    run_case(swap_with_a_later_build);
    run_case(line_with_open_ends);
    run_case(pairs_with_plain_calls_in_either_order);
    run_case(failed_half_of_a_ring);
    run_case(both_halves_of_a_swap_fail);
    run_case(bad_addresses);
}
