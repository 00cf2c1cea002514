/* The four MPI calls, on three ranks. With the argument `large`, an image beyond 2 GiB instead. */
#include "specimens.dc.h"

#include <deepcopy/mpi.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define WORLD MPI_COMM_WORLD
#define REQUIRE(condition) ((condition) ? (void)0 : give_up(#condition, __LINE__))
#define FAILS(call, status, text) REQUIRE((call) == (status) && strstr(dc_last_error(), text))

enum { RANKS = 3, DEPTH = 4, WIDTH = 5000, SKIPPED = 77 };

static int rank;

static _Noreturn void give_up(const char *condition, int line)
{
    (void)fprintf(stderr, "rank %d, line %d: %s (%s)\n", rank, line, condition, dc_last_error());
    MPI_Abort(WORLD, EXIT_FAILURE);
    abort();
}

/* Too large for MPI to send without waiting for the receiver. */
typedef struct {
    Net net;
    Layer layers[DEPTH];
    int weights[DEPTH][WIDTH];
} model;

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

static dc_root net_of(int seed)
{
    static _Thread_local model m;
    return make_model(&m, seed);
}

static dc_root bad_net(void)
{
    dc_root root = net_of(0);
    ((Net *)root.first)->layers[3].n = -5;
    return root;
}

static dc_root net_from(int from, int seed)
{
    return rank == from ? net_of(seed) : DC_ROOT(Net, NULL, 0);
}

static void use_up(dc_graph *graph, int seed)
{
    const Net *net = dc_graph_root(graph);
    REQUIRE(net && net->depth == DEPTH);
    for (int i = 0; i < DEPTH * WIDTH; i++)
        REQUIRE(net->layers[i / WIDTH].weights[i % WIDTH] == seed + i);
    dc_graph_free(graph);
}

static void receive_any(int count)
{
    for (int i = 0; i < count; i++) {
        MPI_Status status;
        dc_graph *graph;
        REQUIRE(
            !dc_mpi_recv(DC_TYPE(Net), MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, &status, NULL, &graph));
        use_up(graph, 100 * status.MPI_SOURCE + status.MPI_TAG);
    }
}

enum { ROUNDS = 20 };

static void *send_or_receive_many(void *unused)
{
    if (rank == 0)
        receive_any((RANKS - 1) * ROUNDS);
    for (int i = 0; rank && i < ROUNDS; i++)
        REQUIRE(!dc_mpi_send(net_of(100 * rank + i % 3), 0, i % 3, WORLD, NULL));
    return unused;
}

static void wildcards(void)
{
    (void)send_or_receive_many(NULL);
}

static void wildcards_on_threads(void)
{
    int level;
    MPI_Query_thread(&level);
    pthread_t thread;
    if (level != MPI_THREAD_MULTIPLE)
        return;
    /* Both receivers are then waiting when the first offer comes, and one still is for its image.
     */
    if (rank)
        nanosleep(&(struct timespec){.tv_nsec = 200000000L * rank}, NULL);
    REQUIRE(pthread_create(&thread, NULL, send_or_receive_many, NULL) == 0);
    if (rank)
        nanosleep(&(struct timespec){.tv_nsec = 100000000L}, NULL);
    wildcards();
    REQUIRE(pthread_join(thread, NULL) == 0);
}

static void beside_other_messages(void)
{
    int note = 42;
    dc_graph *graph;
    MPI_Request request;
    if (rank == 0) {
        REQUIRE(!dc_mpi_send(net_of(7), 1, 0, WORLD, NULL));
        note = 0;
        MPI_Recv(&note, 1, MPI_INT, 1, 0, WORLD, MPI_STATUS_IGNORE);
        REQUIRE(note == 42);
        MPI_Send(net_of(0).first, sizeof(model), MPI_BYTE, 1, 5, WORLD);
    } else if (rank == 1) {
        MPI_Isend(&note, 1, MPI_INT, 0, 0, WORLD, &request);
        REQUIRE(!dc_mpi_recv(DC_TYPE(Net), 0, 0, WORLD, MPI_STATUS_IGNORE, NULL, &graph));
        use_up(graph, 7);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
        FAILS(dc_mpi_recv(DC_TYPE(Net), 0, 5, WORLD, MPI_STATUS_IGNORE, NULL, &graph),
              DC_ERR_FORMAT, "not from dc_mpi_send");
    }
}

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

static const dc_options small = {.max_bytes = 100};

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

static void broadcasts(void)
{
    for (int from = 0; from < RANKS; from++) {
        dc_graph *graph;
        dc_mirror *mirror;
        REQUIRE(!dc_mpi_bcast(net_from(from, from), from, WORLD, NULL, &graph));
        use_up(graph, from);
        REQUIRE(!dc_mpi_bcast_to_device(net_from(from, 9), from, WORLD, NULL, &mirror));
        REQUIRE(dc_get_stats(mirror).copies_to_device == 1);
        REQUIRE(!dc_from_device(DC_ROOT(Net, dc_device_ptr(mirror), 1), NULL, &graph));
        use_up(graph, 9);
        dc_release(mirror);
    }
}

static void fail_to_broadcast(dc_root root, int from, const dc_options *options, bool has_handle,
                              dc_status expected, const char *text)
{
    dc_graph *graph = (dc_graph *)&rank;
    dc_mirror *mirror = (dc_mirror *)&rank;
    FAILS(dc_mpi_bcast(root, from, WORLD, options, has_handle ? &graph : NULL), expected, text);
    FAILS(dc_mpi_bcast_to_device(root, from, WORLD, options, has_handle ? &mirror : NULL), expected,
          text);
    REQUIRE(!has_handle || (!graph && !mirror));
}

static void failed_broadcasts(void)
{
    static const dc_options wrong = {.threads = -1};
    for (int culprit = 0; culprit < RANKS; culprit++) {
        bool mine = rank == culprit;
        fail_to_broadcast(mine ? bad_net() : DC_ROOT(Net, NULL, 0), culprit, NULL, true,
                          DC_ERR_DATA, "Net.layers[3].weights");
        dc_root root = net_from(1, 0);
        fail_to_broadcast(mine ? DC_ROOT(List, NULL, 0) : root, 1, NULL, true, DC_ERR_SCHEMA,
                          "List");
        fail_to_broadcast(root, 1, mine ? &small : NULL, true, DC_ERR_LIMIT, "max_bytes");
        fail_to_broadcast(root, 1, mine ? &wrong : NULL, true, DC_ERR_ARGUMENT, "threads");
        fail_to_broadcast(root, 1, NULL, !mine, DC_ERR_ARGUMENT, "NULL");
        fail_to_broadcast(root, mine ? -3 : 1, NULL, true, DC_ERR_ARGUMENT, "disagree");
    }
    fail_to_broadcast(net_of(0), RANKS, NULL, true, DC_ERR_ARGUMENT, "no rank 3");
}

static void between_groups(void)
{
    MPI_Comm group, bridge;
    dc_graph *graph;
    MPI_Comm_split(WORLD, rank > 0, rank, &group);
    MPI_Intercomm_create(group, 0, WORLD, rank ? 0 : 1, 1, &bridge);
    REQUIRE(!dc_mpi_bcast(net_of(rank), 0, group, NULL, &graph));
    use_up(graph, rank > 0);
    FAILS(dc_mpi_bcast(net_of(0), 0, bridge, NULL, &graph), DC_ERR_ARGUMENT, "intracommunicator");
    if (rank == 0)
        REQUIRE(!dc_mpi_send(net_of(3), 1, 0, bridge, NULL));
    if (rank == 2) {
        REQUIRE(!dc_mpi_recv(DC_TYPE(Net), 0, 0, bridge, NULL, NULL, &graph));
        use_up(graph, 3);
    }
    MPI_Comm_free(&bridge);
    MPI_Comm_free(&group);
}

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
static void large(void)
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
    REQUIRE(!dc_mpi_bcast(root, 0, pair, NULL, &graph));
    use_up_large(graph);
    free(vector.values);
    MPI_Comm_free(&pair);
}

static void all_cases(void)
{
    void (*const cases[])(void) = {failed_sends,         bad_addresses,         wildcards,
                                   wildcards_on_threads, beside_other_messages, failed_broadcasts,
                                   broadcasts,           between_groups};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        cases[i]();
        MPI_Barrier(WORLD);
    }
    int left_over;
    MPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, &left_over, MPI_STATUS_IGNORE);
    REQUIRE(!left_over);
}

static bool has_device(void)
{
    dc_mirror *mirror;
    dc_status status = dc_to_device(DC_ARRAY(&rank, 1), NULL, &mirror);
    dc_release(mirror);
    return status != DC_ERR_NO_DEVICE;
}

int main(int argc, char **argv)
{
    bool refused_before = dc_mpi_send(net_of(0), 0, 0, WORLD, NULL) == DC_ERR_MPI;
    int level, ranks;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &level);
    MPI_Comm_rank(WORLD, &rank);
    MPI_Comm_size(WORLD, &ranks);
    REQUIRE(refused_before && ranks == RANKS);
    bool runs = has_device();
    if (runs)
        (argc > 1 && strcmp(argv[1], "large") == 0 ? large : all_cases)();
    MPI_Finalize();
    if (dc_mpi_send(net_of(0), 0, 0, WORLD, NULL) != DC_ERR_MPI)
        return EXIT_FAILURE;
    return runs ? EXIT_SUCCESS : SKIPPED;
}
