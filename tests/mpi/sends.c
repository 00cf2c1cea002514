/* Sends that fail, which both ranks must learn of. */
#include "ranks.h"

#include <deepcopy/schema.h>

/* Rank 0 sends to rank 1, and both must fail. */
static void fail_to_send(dc_root root, const dc_type *type, const dc_options *options,
                         dc_graph **graph, dc_status expected, const char *text)
{
    MPI_Status status;
    if (rank == 0)
        FAILS(dc_mpi_send(root, 1, 9, WORLD, NULL), expected, text);
    if (rank != 1)
        return;
    FAILS(dc_mpi_recv(type, MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, &status, options, graph), expected,
          text);
    REQUIRE(status.MPI_SOURCE == 0 && status.MPI_TAG == 9 && (!graph || !*graph));
}

static void failed_sends(void)
{
    dc_graph *graph = (dc_graph *)&rank;
    fail_to_send(bad_net(), DC_TYPE(Net), NULL, &graph, DC_ERR_DATA,
                 rank ? "rank 0: Net.layers[3].weights" : "Net.layers[3].weights");
    fail_to_send(DC_ROOT(Net, NULL, 1), DC_TYPE(Net), NULL, &graph, DC_ERR_ARGUMENT, "NULL");
    fail_to_send(net_of(0), DC_TYPE(List), NULL, &graph, DC_ERR_SCHEMA,
                 rank ? "holds struct Net" : "rank 1: the image holds struct Net");
    fail_to_send(net_of(0), DC_TYPE(Net), &small, &graph, DC_ERR_LIMIT, "max_bytes");
    fail_to_send(net_of(0), DC_TYPE(Net), NULL, NULL, DC_ERR_ARGUMENT, "NULL");
}

/* The receiver's message reaches the sender whole. */
static void failure_arrives_word_for_word(void)
{
    char said[1024], expected[sizeof said + 16];
    dc_graph *graph;
    if (rank == 1) {
        REQUIRE(dc_mpi_recv(DC_TYPE(List), 0, 0, WORLD, NULL, NULL, &graph) == DC_ERR_SCHEMA);
        (void)snprintf(said, sizeof said, "%s", dc_last_error());
        MPI_Send(said, sizeof said, MPI_CHAR, 0, 0, WORLD);
    } else if (rank == 0) {
        REQUIRE(dc_mpi_send(net_of(0), 1, 0, WORLD, NULL) == DC_ERR_SCHEMA);
        MPI_Recv(said, sizeof said, MPI_CHAR, 1, 0, WORLD, MPI_STATUS_IGNORE);
        (void)snprintf(expected, sizeof expected, "rank 1: %s", said);
        REQUIRE(strcmp(dc_last_error(), expected) == 0);
    }
}

static void bad_addresses(void)
{
    dc_graph *graph;
    FAILS(dc_mpi_send(net_of(0), RANKS, 0, WORLD, NULL), DC_ERR_ARGUMENT, "no rank 3");
    FAILS(dc_mpi_send(net_of(0), MPI_ANY_SOURCE, 0, WORLD, NULL), DC_ERR_ARGUMENT, "no rank");
    FAILS(dc_mpi_send(net_of(0), 0, MPI_ANY_TAG, WORLD, NULL), DC_ERR_ARGUMENT, "tag");
    FAILS(dc_mpi_send(net_of(0), 0, 0, MPI_COMM_NULL, NULL), DC_ERR_ARGUMENT, "MPI_COMM_NULL");
    FAILS(dc_mpi_recv(DC_TYPE(Net), 0, -77, WORLD, NULL, NULL, &graph), DC_ERR_ARGUMENT, "tag");
    REQUIRE(!dc_mpi_send(net_of(0), MPI_PROC_NULL, 0, WORLD, NULL));
    REQUIRE(!dc_mpi_recv(DC_TYPE(Net), MPI_PROC_NULL, 0, WORLD, NULL, NULL, &graph) && !graph);
}

/* As when the sender is an earlier build, in which the struct has another name. */
static void receiver_converts(void)
{
    dc_type earlier = *DC_TYPE(Net);
    earlier.name = "EarlierNet";
    dc_root root = net_of(5);
    root.type = &earlier;
    dc_graph *graph;
    fail_to_send(root, DC_TYPE(Net), NULL, &graph, DC_ERR_SCHEMA, "EarlierNet");
    if (rank == 0)
        REQUIRE(!dc_mpi_send(root, 1, 0, WORLD, NULL));
    if (rank != 1)
        return;
    const dc_options options = {.flags = DC_CONVERT};
    REQUIRE(!dc_mpi_recv(DC_TYPE(Net), 0, 0, WORLD, NULL, &options, &graph));
    use_up(graph, 5);
}

void test_sends(void)
{
    run_case(receiver_converts);
    run_case(failed_sends);
    run_case(bad_addresses);
    run_case(failure_arrives_word_for_word);
}
