/* dc_mpi_send: the sender's side of the protocol in channel.h. It goes from stage to stage as the
 * receiver's answers come, and no step waits for the receiver. */
#include "channel.h"

#include <sched.h>
#include <string.h>

enum { SIGNAL, OFFER, IMAGE, ACKNOWLEDGEMENT, REQUESTS };

typedef struct {
    dci_channel channel;
    dci_payload payload;
    dci_offer offer;
    enum { WAITING_FOR_CHANNEL, OFFERED, SENT, CLOSING, DONE } stage;
    MPI_Request requests[REQUESTS];
    MPI_Message held;
    dci_refusal refusal; /* its status is DC_OK unless one came */
} sender;

static dc_status post(sender *s, int request, const void *buffer, int count, MPI_Datatype type)
{
    const dci_channel *c = &s->channel;
    return dci_mpi_check((request == SIGNAL ? MPI_Issend : MPI_Isend)(
        buffer, count, type, c->peer, c->tag, c->group.comm, &s->requests[request]));
}

static dc_status post_empty(sender *s, int request)
{
    static const char zeros[DCI_SIGNAL_BYTES];
    return post(s, request, zeros, sizeof zeros, MPI_BYTE);
}

static dc_status send_offer(sender *s)
{
    s->offer.refusal_tag = s->channel.refusal_tag;
    DCI_TRY(post(s, OFFER, &s->offer, sizeof s->offer, MPI_BYTE));
    s->stage = s->offer.report.status ? CLOSING : OFFERED;
    return s->stage == OFFERED ? post_empty(s, SIGNAL) : DC_OK;
}

static dc_status receive_refusal(sender *s)
{
    DCI_TRY_MPI(MPI_Mrecv(&s->refusal, DCI_REFUSAL_BYTES, MPI_BYTE, &s->held, MPI_STATUS_IGNORE));
    if (memcmp(s->refusal.magic, DCI_MAGIC, sizeof s->refusal.magic) != 0)
        return DCI_FAIL(
            DC_ERR_FORMAT,
            "a message from rank %d with tag %d was taken for dc_mpi_recv's, and is lost",
            s->channel.peer, s->channel.refusal_tag);
    return DC_OK;
}

static dc_status look_for_answer(sender *s)
{
    int signalled;
    DCI_TRY_MPI(MPI_Test(&s->requests[SIGNAL], &signalled, MPI_STATUS_IGNORE));
    bool refused = s->held != MPI_MESSAGE_NULL;
    if (signalled) {
        s->stage = s->stage == OFFERED && !refused ? SENT : CLOSING;
        if (s->stage == CLOSING)
            return refused ? receive_refusal(s) : DC_OK;
        DCI_TRY(post(s, IMAGE, s->payload.image, 1, s->payload.type));
        return post_empty(s, SIGNAL);
    }
    if (refused)
        return DC_OK;
    DCI_TRY(dci_try_hold_refusal(&s->channel, &s->held));
    return s->held != MPI_MESSAGE_NULL ? post_empty(s, ACKNOWLEDGEMENT) : DC_OK;
}

/* Takes the next step if it can be taken now. */
static dc_status advance(sender *s)
{
    if (s->stage == WAITING_FOR_CHANNEL)
        return dci_try_lock_channel(&s->channel) ? send_offer(s) : DC_OK;
    if (s->stage != CLOSING)
        return look_for_answer(s);
    int complete;
    MPI_Status statuses[REQUESTS];
    DCI_TRY_MPI(MPI_Testall(REQUESTS, s->requests, &complete, statuses));
    s->stage = complete ? DONE : CLOSING;
    return DC_OK;
}

static void start(sender *s, dc_root root, const dc_options *options)
{
    for (int i = 0; i < REQUESTS; i++)
        s->requests[i] = MPI_REQUEST_NULL;
    s->held = MPI_MESSAGE_NULL;
    memcpy(s->offer.magic, DCI_MAGIC, sizeof s->offer.magic);
    s->offer.report =
        dci_mpi_report(&s->channel.group, dci_mpi_serialize(&s->payload, root, options));
    s->offer.sizes = s->payload.sizes;
}

/* Requests are left only if a step has failed. MPI may still read the offer and the image, so those
 * two are waited for. */
static void finish(sender *s)
{
    for (int i = 0; i < REQUESTS; i++) {
        MPI_Status status;
        if (s->requests[i] == MPI_REQUEST_NULL)
            continue;
        (void)MPI_Cancel(&s->requests[i]);
        (void)(i == OFFER || i == IMAGE ? MPI_Waitall(1, &s->requests[i], &status)
                                        : MPI_Request_free(&s->requests[i]));
    }
    dci_unlock_channel(&s->channel);
    dci_mpi_free(&s->payload);
}

static dc_status send_root(sender *s, dc_root root, int to, int tag, MPI_Comm comm,
                           const dc_options *options)
{
    DCI_TRY(dci_open_channel(&s->channel, DCI_OUTGOING, comm, to, tag));
    if (to == MPI_PROC_NULL)
        return DC_OK;
    start(s, root, options);
    dc_status status;
    while (!(status = advance(s)) && s->stage != DONE)
        (void)sched_yield();
    finish(s);
    DCI_TRY(status);
    DCI_TRY((dc_status)s->offer.report.status);
    return dci_mpi_fail_as(&s->refusal.report);
}

dc_status dc_mpi_send(dc_root root, int to, int tag, MPI_Comm comm, const dc_options *options)
{
    dc_log_begin(__func__, root.type, "MPI");
    sender s = {.stage = WAITING_FOR_CHANNEL};
    return dci_mpi_log_end(send_root(&s, root, to, tag, comm, options), &s.payload);
}
