/* The receiver's half of the protocol in channel.h. No step waits for the sender, except that it
 * receives an image which the sender has posted. */
#ifndef DCI_MPI_RECEIVE_H
#define DCI_MPI_RECEIVE_H

#include "channel.h"

/* Starts as zeros, but for an open channel and the call's arguments. */
typedef struct {
    dci_channel channel;
    const dc_type *type;
    const dc_options *options;
    MPI_Status *status;
    dc_graph **graph;

    dci_payload payload;
    dci_failure failure;
    bool is_running;

    enum {
        DCI_WAITING_FOR_OFFER,
        DCI_WAITING_FOR_SIGNAL,
        DCI_WAITING_FOR_IMAGE,
        DCI_REFUSING,
        DCI_REFUSED
    } stage;
    bool has_image;
    MPI_Message signal; /* held while it refuses */
    dci_refusal refusal;
    MPI_Request request; /* of the refusal */
    int refusals_sent;
} dci_receiver;

void dci_start_receiver(dci_receiver *receiver);
/* Takes the next step if it can be taken now, and stops after the last. It gives only MPI's own
 * failures; the transfer's go to `failure`. Either kind may leave a graph for the caller to free.
 */
dc_status dci_advance_receiver(dci_receiver *receiver);
/* Does nothing unless it is running. */
void dci_stop_receiver(dci_receiver *receiver);

#endif
