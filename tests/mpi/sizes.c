/* An image beyond 2 GiB, and one that is far smaller than its graph. */
#include "ranks.h"
#include "rooms.dc.h"

enum { LARGE_COUNT = (1 << 29) + 12345, LARGE_STRIDE = 1 << 16 };

static void use_up_large(dc_graph *graph)
{
    const Vector *vector = dc_graph_root(graph);
    for (int i = LARGE_COUNT - 1; i >= 0; i -= LARGE_STRIDE)
        REQUIRE(vector->values[i] == i);
    dc_graph_free(graph);
    dc_trim();
}

/* On two of the ranks, to spare memory. */
void test_large(void)
{
    MPI_Comm pair;
    MPI_Comm_split(WORLD, rank < 2 ? 0 : MPI_UNDEFINED, rank, &pair);
    if (rank >= 2)
        return;
    Vector vector = {LARGE_COUNT, rank ? NULL : calloc(LARGE_COUNT, sizeof(int))};
    REQUIRE(rank || vector.values);
    for (int i = LARGE_COUNT - 1; vector.values && i >= 0; i -= LARGE_STRIDE)
        vector.values[i] = i;
    dc_root root = DC_ROOT(Vector, &vector, 1);
    dc_graph *graph;
    if (rank == 0) {
        REQUIRE(!dc_mpi_send(root, 1, 0, pair, NULL));
    } else {
        REQUIRE(!dc_mpi_recv(DC_TYPE(Vector), MPI_ANY_SOURCE, 0, pair, NULL, NULL, &graph));
        use_up_large(graph);
    }
    REQUIRE(!dc_mpi_sendrecv(root, 1 - rank, 0, DC_TYPE(Vector), 1 - rank, 0, pair, NULL, NULL,
                             &graph));
    if (rank == 0)
        dc_graph_free(graph);
    else
        use_up_large(graph);
    REQUIRE(!dc_mpi_bcast(root, 0, pair, NULL, &graph));
    use_up_large(graph);
    free(vector.values);
    MPI_Comm_free(&pair);
}

enum { ROOM = 100000 };

static void use_up_queue(dc_graph *graph)
{
    const Queue *queue = dc_graph_root(graph);
    REQUIRE(queue->count == 2 && queue->room == ROOM);
    for (int i = 0; i < ROOM; i++)
        REQUIRE(queue->items[i] == (i < 2 ? 7 + i : 0));
    dc_graph_free(graph);
}

void test_spare_room(void)
{
    static int items[ROOM] = {7, 8, 9};
    Queue queue = {2, ROOM, items};
    dc_root root = rank ? DC_ROOT(Queue, NULL, 0) : DC_ROOT(Queue, &queue, 1);
    const dc_options checked = {.flags = DC_CHECK}, small = {.max_bytes = ROOM};
    dc_graph *graph;
    if (rank == 0) {
        REQUIRE(!dc_mpi_send(root, 1, 0, WORLD, NULL));
        FAILS(dc_mpi_send(root, 1, 0, WORLD, NULL), DC_ERR_LIMIT, "max_bytes");
    } else if (rank == 1) {
        MPI_Status status;
        int bytes;
        REQUIRE(!dc_mpi_recv(DC_TYPE(Queue), 0, 0, WORLD, &status, &checked, &graph));
        MPI_Get_count(&status, MPI_BYTE, &bytes);
        REQUIRE(bytes > 0 && bytes < 1000);
        use_up_queue(graph);
        FAILS(dc_mpi_recv(DC_TYPE(Queue), 0, 0, WORLD, &status, &small, &graph), DC_ERR_LIMIT,
              "max_bytes");
    }
    REQUIRE(!dc_mpi_bcast(root, 0, WORLD, NULL, &graph));
    use_up_queue(graph);
    dc_mirror *mirror;
    REQUIRE(!dc_mpi_bcast_to_device(root, 0, WORLD, NULL, &mirror));
    REQUIRE(dc_get_stats(mirror).arena_bytes > sizeof items);
    REQUIRE(!dc_from_device(DC_ROOT(Queue, dc_device_ptr(mirror), 1), NULL, &graph));
    use_up_queue(graph);
    dc_release(mirror);
}
