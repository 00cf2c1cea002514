#include "receive.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

/* This failure replaces any other, since the program has lost a message. */
static void note_stray(dci_receiver *r)
{
    r->failure.status = DC_OK;
    dci_mpi_note(
        &r->failure,
        DCI_FAIL(DC_ERR_FORMAT,
                 "a message from rank %d with tag %d is not from dc_mpi_send, and was dropped",
                 r->channel.peer, r->channel.tag));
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
static dc_status try_hold_next(dci_receiver *r, int64_t bytes, MPI_Message *message)
{
    MPI_Status status;
    DCI_TRY(dci_try_hold(&r->channel, r->channel.tag, message, &status));
    if (*message == MPI_MESSAGE_NULL)
        return DC_OK;
    DCI_TRY(expect_size(message, &status, bytes));
    /* Once a refusal is on its way, both ranks must end with the failure that it holds. */
    if (*message == MPI_MESSAGE_NULL && r->stage != DCI_REFUSING)
        note_stray(r);
    return DC_OK;
}

static dc_status receive_empty(MPI_Message *message)
{
    char bytes[DCI_SIGNAL_BYTES];
    return dci_mpi_check(MPI_Mrecv(bytes, sizeof bytes, MPI_BYTE, message, MPI_STATUS_IGNORE));
}

static dc_status look_for_offer(dci_receiver *r)
{
    MPI_Message message;
    DCI_TRY(dci_try_match_channel(&r->channel, &message, r->status));
    if (message == MPI_MESSAGE_NULL)
        return DC_OK;
    dci_offer offer = {0};
    DCI_TRY(expect_size(&message, r->status, sizeof offer));
    if (message != MPI_MESSAGE_NULL)
        DCI_TRY_MPI(MPI_Mrecv(&offer, sizeof offer, MPI_BYTE, &message, MPI_STATUS_IGNORE));
    if (memcmp(offer.magic, DCI_MAGIC, sizeof offer.magic) == 0) {
        (void)MPI_Status_set_elements_x(r->status, MPI_BYTE, offer.sizes.image_bytes);
        dci_mpi_note(&r->failure, dci_mpi_fail_as(&offer.report));
    } else {
        note_stray(r);
    }
    /* No signal follows, so there is nothing to answer. */
    if (r->failure.status) {
        dci_stop_receiver(r);
        return DC_OK;
    }
    r->payload.sizes = offer.sizes;
    r->channel.refusal_tag = (int)offer.refusal_tag;
    dci_mpi_note(&r->failure,
                 r->graph ? dci_mpi_allocate(&r->payload, r->options)
                          : DCI_FAIL(DC_ERR_ARGUMENT, "the place for the new graph is NULL"));
    r->stage = DCI_WAITING_FOR_SIGNAL;
    return DC_OK;
}

/* Tells the sender how the step before went. */
static dc_status look_for_signal(dci_receiver *r)
{
    DCI_TRY(try_hold_next(r, DCI_SIGNAL_BYTES, &r->signal));
    if (r->signal == MPI_MESSAGE_NULL)
        return DC_OK;
    if (r->failure.status) {
        r->refusal.report = dci_mpi_report(&r->channel.group, dci_mpi_recall(&r->failure));
        memcpy(r->refusal.magic, DCI_MAGIC, sizeof r->refusal.magic);
        r->stage = DCI_REFUSING;
        return DC_OK;
    }
    DCI_TRY(receive_empty(&r->signal));
    if (r->has_image)
        dci_stop_receiver(r);
    else
        r->stage = DCI_WAITING_FOR_IMAGE;
    return DC_OK;
}

static dc_status look_for_image(dci_receiver *r)
{
    const dci_payload *payload = &r->payload;
    MPI_Message image;
    DCI_TRY(try_hold_next(r, payload->sizes.image_bytes, &image));
    if (image == MPI_MESSAGE_NULL)
        return DC_OK;
    DCI_TRY_MPI(MPI_Mrecv(payload->image, 1, payload->type, &image, MPI_STATUS_IGNORE));
    dci_mpi_note(&r->failure, dc_deserialize(payload->image, (size_t)payload->sizes.image_bytes,
                                             r->type, r->options, r->graph));
    r->has_image = true;
    r->stage = DCI_WAITING_FOR_SIGNAL;
    return DC_OK;
}

/* Sends the refusal, and again whenever it is gone, until the sender says that it holds it. */
static dc_status refuse(dci_receiver *r)
{
    enum { MOST_REFUSALS = 1000 };
    const dci_channel *c = &r->channel;
    if (r->request == MPI_REQUEST_NULL) {
        if (r->refusals_sent++ == MOST_REFUSALS)
            return DCI_FAIL(DC_ERR_MPI,
                            "rank %d can't be told of a failure, since its wildcard receives take "
                            "every message: %s",
                            c->peer, r->failure.message);
        DCI_TRY_MPI(MPI_Issend(&r->refusal, DCI_REFUSAL_BYTES, MPI_BYTE, c->peer, c->refusal_tag,
                               c->group.comm, &r->request));
    }
    MPI_Message acknowledgement;
    DCI_TRY(try_hold_next(r, DCI_SIGNAL_BYTES, &acknowledgement));
    if (acknowledgement == MPI_MESSAGE_NULL)
        return dci_mpi_check(MPI_Test(&r->request, &(int){0}, MPI_STATUS_IGNORE));
    DCI_TRY(receive_empty(&acknowledgement));
    r->stage = DCI_REFUSED;
    return receive_empty(&r->signal);
}

static dc_status close_refusal(dci_receiver *r)
{
    int is_received;
    DCI_TRY_MPI(MPI_Test(&r->request, &is_received, MPI_STATUS_IGNORE));
    if (is_received)
        dci_stop_receiver(r);
    return DC_OK;
}

void dci_start_receiver(dci_receiver *receiver)
{
    receiver->request = MPI_REQUEST_NULL;
    receiver->is_running = true;
}

dc_status dci_advance_receiver(dci_receiver *receiver)
{
    static dc_status (*const steps[])(dci_receiver *) = {[DCI_WAITING_FOR_OFFER] = look_for_offer,
                                                         [DCI_WAITING_FOR_SIGNAL] = look_for_signal,
                                                         [DCI_WAITING_FOR_IMAGE] = look_for_image,
                                                         [DCI_REFUSING] = refuse,
                                                         [DCI_REFUSED] = close_refusal};
    return steps[receiver->stage](receiver);
}

/* A request is left only if MPI has failed. MPI may still read the refusal, which lies in the
 * receiver, so the request is waited for. */
void dci_stop_receiver(dci_receiver *receiver)
{
    if (!receiver->is_running)
        return;
    if (receiver->request != MPI_REQUEST_NULL) {
        (void)MPI_Cancel(&receiver->request);
        (void)MPI_Waitall(1, &receiver->request, &(MPI_Status){0});
    }
    dci_unlock_channel(&receiver->channel);
    dci_mpi_free(&receiver->payload);
    receiver->is_running = false;
}
