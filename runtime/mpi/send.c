#include "send.h"

#include <string.h>

static dc_status post(dci_sender *s, int request, const void *buffer, int count, MPI_Datatype type)
{
    const dci_channel *c = &s->channel;
    return dci_mpi_check((request == DCI_SIGNAL ? MPI_Issend : MPI_Isend)(
        buffer, count, type, c->peer, c->tag, c->group.comm, &s->requests[request]));
}

static dc_status post_empty(dci_sender *s, int request)
{
    static const char zeros[DCI_SIGNAL_BYTES];
    return post(s, request, zeros, sizeof zeros, MPI_BYTE);
}

static dc_status send_offer(dci_sender *s)
{
    s->offer.refusal_tag = s->channel.refusal_tag;
    DCI_TRY(post(s, DCI_OFFER, &s->offer, sizeof s->offer, MPI_BYTE));
    s->stage = s->offer.report.status ? DCI_CLOSING : DCI_OFFERED;
    return s->stage == DCI_OFFERED ? post_empty(s, DCI_SIGNAL) : DC_OK;
}

static dc_status receive_refusal(dci_sender *s)
{
    dci_refusal refusal = {0};
    DCI_TRY_MPI(MPI_Mrecv(&refusal, DCI_REFUSAL_BYTES, MPI_BYTE, &s->held, MPI_STATUS_IGNORE));
    if (memcmp(refusal.magic, DCI_MAGIC, sizeof refusal.magic) == 0)
        dci_mpi_note(&s->failure, dci_mpi_fail_as(&refusal.report));
    else
        dci_mpi_note(
            &s->failure,
            DCI_FAIL(DC_ERR_FORMAT,
                     "a message from rank %d with tag %d was taken for dc_mpi_recv's, and is lost",
                     s->channel.peer, s->channel.refusal_tag));
    return DC_OK;
}

static dc_status look_for_answer(dci_sender *s)
{
    int signalled;
    DCI_TRY_MPI(MPI_Test(&s->requests[DCI_SIGNAL], &signalled, MPI_STATUS_IGNORE));
    bool refused = s->held != MPI_MESSAGE_NULL;
    if (signalled) {
        s->stage = s->stage == DCI_OFFERED && !refused ? DCI_SENT : DCI_CLOSING;
        if (s->stage == DCI_CLOSING)
            return refused ? receive_refusal(s) : DC_OK;
        DCI_TRY(post(s, DCI_IMAGE, s->payload.image, 1, s->payload.type));
        return post_empty(s, DCI_SIGNAL);
    }
    if (refused)
        return DC_OK;
    DCI_TRY(dci_try_hold_refusal(&s->channel, &s->held));
    return s->held != MPI_MESSAGE_NULL ? post_empty(s, DCI_ACKNOWLEDGEMENT) : DC_OK;
}

dc_status dci_advance_sender(dci_sender *sender)
{
    if (sender->stage == DCI_WAITING_FOR_CHANNEL)
        return dci_try_lock_channel(&sender->channel) ? send_offer(sender) : DC_OK;
    if (sender->stage != DCI_CLOSING)
        return look_for_answer(sender);
    int complete;
    MPI_Status statuses[DCI_SENDER_REQUESTS];
    DCI_TRY_MPI(MPI_Testall(DCI_SENDER_REQUESTS, sender->requests, &complete, statuses));
    if (complete)
        dci_stop_sender(sender);
    return DC_OK;
}

void dci_start_sender(dci_sender *sender, dc_root root, const dc_options *options)
{
    for (int i = 0; i < DCI_SENDER_REQUESTS; i++)
        sender->requests[i] = MPI_REQUEST_NULL;
    sender->held = MPI_MESSAGE_NULL;
    memcpy(sender->offer.magic, DCI_MAGIC, sizeof sender->offer.magic);
    sender->offer.report =
        dci_mpi_report(&sender->channel.group, dci_mpi_serialize(&sender->payload, root, options));
    sender->offer.sizes = sender->payload.sizes;
    dci_mpi_note(&sender->failure, (dc_status)sender->offer.report.status);
    sender->is_running = true;
}

/* Requests are left only if MPI has failed. It may still read the offer and the image, so those
 * two are waited for. */
void dci_stop_sender(dci_sender *sender)
{
    if (!sender->is_running)
        return;
    for (int i = 0; i < DCI_SENDER_REQUESTS; i++) {
        MPI_Status status;
        if (sender->requests[i] == MPI_REQUEST_NULL)
            continue;
        (void)MPI_Cancel(&sender->requests[i]);
        (void)(i == DCI_OFFER || i == DCI_IMAGE ? MPI_Waitall(1, &sender->requests[i], &status)
                                                : MPI_Request_free(&sender->requests[i]));
    }
    dci_unlock_channel(&sender->channel);
    dci_mpi_free(&sender->payload);
    sender->is_running = false;
}
