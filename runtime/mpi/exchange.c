/* dc_mpi_send, dc_mpi_recv and dc_mpi_sendrecv. Each runs a sender, a receiver or both, a step at a
 * time and in turn. Since neither half waits for its peer, neither can hold up the other. */
#include "graph/graph.h"
#include "receive.h"
#include "send.h"

#include <sched.h>

typedef struct {
    dc_root root;
    int to, send_tag, from, receive_tag;
    MPI_Comm comm;
    dci_sender sender;
    dci_receiver receiver; /* it has the other arguments */
} exchange;

static bool is_self(const dci_channel *channel)
{
    return channel->peer == channel->group.rank && !channel->group.inter;
}

/* Without threads, what a rank sends to itself can only go to this same call. */
static dc_status pair_with_self(const dci_channel *out, dci_channel *in)
{
    int threads;
    DCI_TRY_MPI(MPI_Query_thread(&threads));
    if (threads == MPI_THREAD_MULTIPLE || !(is_self(out) || is_self(in)))
        return DC_OK;
    if (in->peer == MPI_ANY_SOURCE)
        in->peer = out->peer;
    if (in->peer == out->peer && (in->tag == out->tag || in->tag == MPI_ANY_TAG))
        return DC_OK;
    return DCI_FAIL(DC_ERR_ARGUMENT,
                    "rank %d would wait for itself: use dc_clone, or dc_mpi_sendrecv with itself "
                    "and one tag at both ends",
                    out->group.rank);
}

static dc_status start(exchange *x)
{
    dci_channel *out = &x->sender.channel, *in = &x->receiver.channel;
    DCI_TRY(dci_open_channel(out, DCI_OUTGOING, x->comm, x->to, x->send_tag));
    DCI_TRY(dci_open_channel(in, DCI_INCOMING, x->comm, x->from, x->receive_tag));
    DCI_TRY(pair_with_self(out, in));
    out->busy_tag = x->receive_tag;
    if (x->from == MPI_PROC_NULL)
        DCI_TRY_MPI(MPI_Recv(NULL, 0, MPI_BYTE, x->from, in->tag, x->comm, x->receiver.status));
    else
        dci_start_receiver(&x->receiver);
    if (x->to != MPI_PROC_NULL)
        dci_start_sender(&x->sender, x->root, x->receiver.options);
    return DC_OK;
}

/* A half that fails leaves the other running, so that only its own two ranks fail. */
static dc_status run(exchange *x)
{
    DCI_TRY(start(x));
    for (;; (void)sched_yield()) {
        if (x->sender.is_running)
            DCI_TRY(dci_advance_sender(&x->sender));
        if (x->receiver.is_running)
            DCI_TRY(dci_advance_receiver(&x->receiver));
        if (!x->sender.is_running && !x->receiver.is_running)
            break;
    }
    DCI_TRY(dci_mpi_recall(&x->sender.failure));
    return dci_mpi_recall(&x->receiver.failure);
}

/* Runs the exchange, frees what it used, and ends the log's line that the caller has begun. */
static dc_status complete(exchange *x)
{
    dci_receiver *receiver = &x->receiver;
    if (receiver->graph)
        *receiver->graph = NULL;
    MPI_Status ignored;
    if (receiver->status == MPI_STATUS_IGNORE || !receiver->status)
        receiver->status = &ignored;
    dc_status status = run(x);
    dci_stop_sender(&x->sender);
    dci_stop_receiver(receiver);
    receiver->status = NULL;
    if (status && receiver->graph) {
        dci_discard_graph(*receiver->graph);
        *receiver->graph = NULL;
    }
    int64_t bytes = x->sender.payload.sizes.image_bytes + receiver->payload.sizes.image_bytes;
    return dc_log_end(status, (uint64_t)bytes);
}

dc_status dc_mpi_send(dc_root root, int to, int tag, MPI_Comm comm, const dc_options *options)
{
    dc_log_begin(__func__, root.type, "MPI");
    return complete(&(exchange){root, to, tag, MPI_PROC_NULL, MPI_ANY_TAG, comm,
                                .receiver = {.options = options}});
}

dc_status dc_mpi_recv(const dc_type *type, int from, int tag, MPI_Comm comm, MPI_Status *status,
                      const dc_options *options, dc_graph **graph)
{
    dc_log_begin(__func__, type, "MPI");
    return complete(&(exchange){
        .to = MPI_PROC_NULL,
        .from = from,
        .receive_tag = tag,
        .comm = comm,
        .receiver = {.type = type, .options = options, .status = status, .graph = graph}});
}

dc_status dc_mpi_sendrecv(dc_root root, int to, int send_tag, const dc_type *type, int from,
                          int receive_tag, MPI_Comm comm, MPI_Status *status,
                          const dc_options *options, dc_graph **graph)
{
    dc_log_begin(__func__, to == MPI_PROC_NULL ? type : root.type, "MPI");
    return complete(&(exchange){
        root, to, send_tag, from, receive_tag, comm,
        .receiver = {.type = type, .options = options, .status = status, .graph = graph}});
}
