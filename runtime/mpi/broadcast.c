/* The two broadcasts. After each step that can fail on one rank, all ranks learn whether it did,
 * so that they take the next step together or not at all. */
#include "graph/graph.h"
#include "payload.h"

typedef struct {
    dci_group group;
    int from;
    dci_payload payload;
} broadcast;

/* Gives this rank's own failure, or else that of the lowest rank that has one. */
static dc_status agree(const dci_group *group, dc_status status)
{
    int mine = status ? group->rank : group->peers, first;
    DCI_TRY_MPI(MPI_Allreduce(&mine, &first, 1, MPI_INT, MPI_MIN, group->comm));
    if (first == group->peers)
        return status;
    dci_report report = dci_mpi_report(group, status);
    DCI_TRY_MPI(MPI_Bcast(&report, sizeof report, MPI_BYTE, first, group->comm));
    return status ? status : dci_mpi_fail_as(&report);
}

/* MPI_Bcast would hang if the ranks named different senders, so they compare `from` first. */
static dc_status check_sender(const broadcast *b)
{
    int64_t mine[] = {b->from, -(int64_t)b->from}, most[2];
    DCI_TRY_MPI(MPI_Allreduce(mine, most, 2, MPI_INT64_T, MPI_MAX, b->group.comm));
    if (most[0] != -most[1])
        return DCI_FAIL(DC_ERR_ARGUMENT, "the ranks disagree on who sends: %d or %d", (int)-most[1],
                        (int)most[0]);
    if (b->from < 0 || b->from >= b->group.peers)
        return DCI_FAIL(DC_ERR_ARGUMENT, "there is no rank %d: the communicator has %d", b->from,
                        b->group.peers);
    return DC_OK;
}

/* Afterwards every rank has the image. */
static dc_status share_image(broadcast *b, dc_root root, MPI_Comm comm, const dc_options *options)
{
    DCI_TRY(dci_mpi_open_group(&b->group, comm));
    if (b->group.inter)
        return DCI_FAIL(DC_ERR_ARGUMENT, "a broadcast needs an intracommunicator");
    DCI_TRY(check_sender(b));
    dci_payload *payload = &b->payload;
    bool sends = b->group.rank == b->from;
    DCI_TRY(agree(&b->group, sends ? dci_mpi_serialize(payload, root, options) : DC_OK));
    DCI_TRY_MPI(MPI_Bcast(&payload->sizes, sizeof payload->sizes, MPI_BYTE, b->from, comm));
    DCI_TRY(agree(&b->group, sends ? DC_OK : dci_mpi_allocate(payload, options)));
    return dci_mpi_check(MPI_Bcast(payload->image, 1, payload->type, b->from, comm));
}

dc_status dc_mpi_bcast(dc_root root, int from, MPI_Comm comm, const dc_options *options,
                       dc_graph **graph)
{
    dc_log_begin(__func__, root.type, "MPI");
    if (graph)
        *graph = NULL;
    broadcast b = {.from = from};
    dc_status status = share_image(&b, root, comm, options);
    if (!status)
        status =
            agree(&b.group, dc_deserialize(b.payload.image, (size_t)b.payload.sizes.image_bytes,
                                           root.type, options, graph));
    dci_mpi_free(&b.payload);
    if (status && graph) {
        dci_discard_graph(*graph);
        *graph = NULL;
    }
    return dc_log_end(status, (uint64_t)b.payload.sizes.image_bytes);
}

dc_status dc_mpi_bcast_to_device(dc_root root, int from, MPI_Comm comm, const dc_options *options,
                                 dc_mirror **mirror)
{
    dc_log_begin(__func__, root.type, "MPI");
    if (mirror)
        *mirror = NULL;
    broadcast b = {.from = from};
    dc_status status = share_image(&b, root, comm, options);
    if (!status)
        status = agree(&b.group, dc_deserialize_to_device(b.payload.image,
                                                          (size_t)b.payload.sizes.image_bytes,
                                                          root.type, options, mirror));
    dci_mpi_free(&b.payload);
    if (status && mirror) {
        dc_release(*mirror);
        *mirror = NULL;
    }
    return dc_log_end(status, (uint64_t)b.payload.sizes.image_bytes);
}
