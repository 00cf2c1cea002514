/* Makes each allocation of each MPI call fail in turn, on one rank after another. The ranks that
 * share its transfers must fail with it, the others must not, and none may hang or leak.
 *
 * It starts MPI without threads, so it also tries what a rank may then send to itself. */
#include "ranks.h"
#include "watch.h"

typedef struct {
    dc_options options;
    dc_graph *graph;
    dc_mirror *mirror;
} outcome;

static dc_status send_and_receive(outcome *o)
{
    if (rank == 0)
        return dc_mpi_send(net_of(1), 1, 0, WORLD, &o->options);
    return dc_mpi_recv(DC_TYPE(Net), rank == 1 ? 0 : MPI_PROC_NULL, 0, WORLD, MPI_STATUS_IGNORE,
                       &o->options, &o->graph);
}

static dc_status ring(outcome *o)
{
    return dc_mpi_sendrecv(net_of(1), (rank + 1) % RANKS, 0, DC_TYPE(Net), MPI_ANY_SOURCE, 0, WORLD,
                           MPI_STATUS_IGNORE, &o->options, &o->graph);
}

static dc_status with_itself(outcome *o)
{
    return dc_mpi_sendrecv(net_of(1), rank, 0, DC_TYPE(Net), MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD,
                           MPI_STATUS_IGNORE, &o->options, &o->graph);
}

static dc_status broadcast(outcome *o)
{
    return dc_mpi_bcast(net_from(0, 1), 0, WORLD, &o->options, &o->graph);
}

static dc_status broadcast_to_device(outcome *o)
{
    return dc_mpi_bcast_to_device(net_from(0, 1), 0, WORLD, &o->options, &o->mirror);
}

/* Sets of ranks have a bit for each. */
typedef struct {
    dc_status (*call)(outcome *);
    unsigned flags;
    int victim;
    unsigned receivers, failing, or_failing;
} trial;

static const trial trials[] = {
    {send_and_receive, 0, 0, 2, 3, 3},
    {send_and_receive, 0, 1, 2, 3, 3},
    {send_and_receive, DC_MALLOC_BLOCKS, 1, 2, 3, 3},
    {ring, DC_MALLOC_EXTENTS, 1, 7, 3, 6},
    {with_itself, DC_MALLOC_EXTENTS, 0, 7, 1, 1},
    {broadcast, 0, 0, 7, 7, 7},
    {broadcast, DC_MALLOC_EXTENTS, 2, 7, 7, 7},
    {broadcast_to_device, 0, 0, 7, 7, 7},
    {broadcast_to_device, 0, 1, 7, 7, 7},
};

static void use_up_outcome(outcome *o)
{
    if (o->mirror)
        REQUIRE(!dc_from_device(DC_ROOT(Net, dc_device_ptr(o->mirror), 1), NULL, &o->graph));
    dc_release(o->mirror);
    Net *net = dc_graph_root(o->graph);
    use_up(o->graph, 1);
    if (o->options.flags)
        free_net(net, library_free);
}

/* False once the call has too few allocations. Adds to `errors` if it gave one. */
static bool run_once(const trial *t, long spared, int *errors)
{
    enum { INJECTED = 1 << RANKS };
    tally before = tally_now();
    outcome o = {.options = {.flags = t->flags}};
    if (rank == t->victim)
        fail_after(FAULT_MEMORY, spared, false);
    dc_status status = t->call(&o);
    unsigned mine = (stop_failing() ? INJECTED : 0) | (status ? 1u << rank : 0), all;

    REQUIRE(!status || (status == DC_ERR_MEMORY && strstr(dc_last_error(), "memory")));
    if (!status && t->receivers >> rank & 1)
        use_up_outcome(&o);
    else
        REQUIRE(!o.graph && !o.mirror);
    dc_trim();
    REQUIRE(!held_since(&before));

    MPI_Allreduce(&mine, &all, 1, MPI_UNSIGNED, MPI_BOR, WORLD);
    unsigned failed = all & ~(unsigned)INJECTED;
    REQUIRE(!failed || (all & INJECTED && (failed == t->failing || failed == t->or_failing)));
    *errors += failed != 0;
    return all & INJECTED;
}

static void waiting_for_itself_is_refused(void)
{
    dc_graph *graph;
    FAILS(dc_mpi_send(net_of(0), rank, 0, WORLD, NULL), DC_ERR_ARGUMENT, "wait for itself");
    FAILS(dc_mpi_recv(DC_TYPE(Net), rank, 0, WORLD, NULL, NULL, &graph), DC_ERR_ARGUMENT,
          "wait for itself");
    FAILS(dc_mpi_sendrecv(net_of(0), rank, 1, DC_TYPE(Net), rank, 2, WORLD, NULL, NULL, &graph),
          DC_ERR_ARGUMENT, "wait for itself");
}

int main(int argc, char **argv)
{
    start_mpi(&argc, &argv, MPI_THREAD_FUNNELED);
    waiting_for_itself_is_refused();
    for (const trial *t = trials; t < trials + sizeof trials / sizeof *trials; t++) {
        int errors = 0;
        for (long spared = 0; run_once(t, spared, &errors);)
            spared++;
        REQUIRE(errors > 1);
    }
    return MPI_Finalize();
}
