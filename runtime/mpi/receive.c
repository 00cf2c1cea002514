/* dc_mpi_recv: the receiver's side of the protocol in channel.h. */
#include "channel.h"
#include "graph/graph.h"

#include <limits.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    dci_channel channel;
    dci_payload payload;
    bool saw_stray; /* a message of the program's came between ours */
} receiver;

static dc_status refuse_stray(const receiver *r)
{
    return DCI_FAIL(DC_ERR_FORMAT,
                    "a message from rank %d with tag %d is not from dc_mpi_send, and was dropped",
                    r->channel.peer, r->channel.tag);
}

/* A message of another size is not ours. It is received and dropped, so that its sender goes on,
 * and `*message` becomes MPI_MESSAGE_NULL. */
static dc_status expect_size(MPI_Message *message, const MPI_Status *status, int64_t expected)
{
    MPI_Count bytes;
    DCI_TRY_MPI(MPI_Get_elements_x(status, MPI_BYTE, &bytes));
    if (bytes == expected)
        return DC_OK;
    void *buffer = bytes >= 0 && bytes <= INT_MAX ? dci_mpi_malloc((size_t)bytes + 1) : NULL;
    int code =
        buffer ? MPI_Mrecv(buffer, (int)bytes, MPI_BYTE, message, MPI_STATUS_IGNORE) : MPI_SUCCESS;
    free(buffer);
    *message = MPI_MESSAGE_NULL;
    return dci_mpi_check(code);
}

/* Holds the transfer's next message, if it has come. */
static dc_status try_hold_next(receiver *r, int64_t bytes, MPI_Message *message)
{
    MPI_Status status;
    DCI_TRY(dci_try_hold(&r->channel, r->channel.tag, message, &status));
    if (*message == MPI_MESSAGE_NULL)
        return DC_OK;
    DCI_TRY(expect_size(message, &status, bytes));
    r->saw_stray |= *message == MPI_MESSAGE_NULL;
    return DC_OK;
}

static dc_status hold_next(receiver *r, int64_t bytes, MPI_Message *message)
{
    for (;; (void)sched_yield()) {
        DCI_TRY(try_hold_next(r, bytes, message));
        if (*message != MPI_MESSAGE_NULL)
            return DC_OK;
    }
}

static dc_status receive_empty(MPI_Message *message)
{
    char bytes[DCI_SIGNAL_BYTES];
    return dci_mpi_check(MPI_Mrecv(bytes, sizeof bytes, MPI_BYTE, message, MPI_STATUS_IGNORE));
}

/* Returns when the sender holds the refusal, whose request is then still pending. */
static dc_status send_refusal(receiver *r, const dci_refusal *refusal, MPI_Request *request)
{
    enum { MOST_TRIES = 1000 };
    const dci_channel *c = &r->channel;
    for (int tries = 0, is_gone = 1;; (void)sched_yield()) {
        if (is_gone && tries++ == MOST_TRIES)
            return DCI_FAIL(DC_ERR_MPI,
                            "rank %d can't be told of a failure, since its wildcard receives take "
                            "every message: %s",
                            c->peer, dc_last_error());
        if (is_gone)
            DCI_TRY_MPI(MPI_Issend(refusal, DCI_REFUSAL_BYTES, MPI_BYTE, c->peer, c->refusal_tag,
                                   c->group.comm, request));
        MPI_Message acknowledgement;
        DCI_TRY(try_hold_next(r, DCI_SIGNAL_BYTES, &acknowledgement));
        if (acknowledgement != MPI_MESSAGE_NULL)
            return receive_empty(&acknowledgement);
        DCI_TRY_MPI(MPI_Test(request, &is_gone, MPI_STATUS_IGNORE));
    }
}

/* Tells the sender how a step went. Gives that status, unless there is a further failure. */
static dc_status answer(receiver *r, dc_status status)
{
    MPI_Message signal;
    DCI_TRY(hold_next(r, DCI_SIGNAL_BYTES, &signal));
    if (!status && !r->saw_stray)
        return receive_empty(&signal);
    status = r->saw_stray ? refuse_stray(r) : status;
    dci_refusal refusal = {.report = dci_mpi_report(&r->channel.group, status)};
    memcpy(refusal.magic, DCI_MAGIC, sizeof refusal.magic);
    MPI_Request request = MPI_REQUEST_NULL;
    dc_status told = send_refusal(r, &refusal, &request);
    if (!told)
        told = receive_empty(&signal);
    if (told && request != MPI_REQUEST_NULL)
        (void)MPI_Cancel(&request);
    for (int done = 0; !done; (void)sched_yield())
        DCI_TRY_MPI(MPI_Test(&request, &done, MPI_STATUS_IGNORE));
    return told ? told : status;
}

static dc_status receive_offer(receiver *r, MPI_Status *status)
{
    MPI_Message message;
    for (;; (void)sched_yield()) {
        DCI_TRY(dci_try_match_channel(&r->channel, &message, status));
        if (message != MPI_MESSAGE_NULL)
            break;
    }
    dci_offer offer = {0};
    DCI_TRY(expect_size(&message, status, sizeof offer));
    if (message != MPI_MESSAGE_NULL)
        DCI_TRY_MPI(MPI_Mrecv(&offer, sizeof offer, MPI_BYTE, &message, MPI_STATUS_IGNORE));
    if (memcmp(offer.magic, DCI_MAGIC, sizeof offer.magic) != 0)
        return refuse_stray(r);
    r->payload.sizes = offer.sizes;
    r->channel.refusal_tag = (int)offer.refusal_tag;
    (void)MPI_Status_set_elements_x(status, MPI_BYTE, offer.sizes.image_bytes);
    return dci_mpi_fail_as(&offer.report);
}

static dc_status receive_image(receiver *r, const dc_type *type, const dc_options *options,
                               dc_graph **graph)
{
    dci_payload *payload = &r->payload;
    DCI_TRY(answer(r, graph ? dci_mpi_allocate(payload, options)
                            : DCI_FAIL(DC_ERR_ARGUMENT, "the place for the new graph is NULL")));
    MPI_Message image;
    DCI_TRY(hold_next(r, payload->sizes.image_bytes, &image));
    DCI_TRY_MPI(MPI_Mrecv(payload->image, 1, payload->type, &image, MPI_STATUS_IGNORE));
    return answer(r, dc_deserialize(payload->image, (size_t)payload->sizes.image_bytes, type,
                                    options, graph));
}

dc_status dc_mpi_recv(const dc_type *type, int from, int tag, MPI_Comm comm, MPI_Status *status,
                      const dc_options *options, dc_graph **graph)
{
    dc_log_begin(__func__, type, "MPI");
    if (graph)
        *graph = NULL;
    MPI_Status ignored;
    if (status == MPI_STATUS_IGNORE || !status)
        status = &ignored;
    receiver r = {0};
    dc_status result = dci_open_channel(&r.channel, DCI_INCOMING, comm, from, tag);
    if (!result && from == MPI_PROC_NULL)
        result = dci_mpi_check(MPI_Recv(NULL, 0, MPI_BYTE, from, tag, comm, status));
    if (result || from == MPI_PROC_NULL)
        return dc_log_end(result, 0);
    result = receive_offer(&r, status);
    if (!result)
        result = receive_image(&r, type, options, graph);
    dci_unlock_channel(&r.channel);
    dci_mpi_free(&r.payload);
    if (result && graph) {
        dci_discard_graph(*graph);
        *graph = NULL;
    }
    return dci_mpi_log_end(result, &r.payload);
}
