/* The sender's half of the protocol in channel.h. No step waits for the receiver. */
#ifndef DCI_MPI_SEND_H
#define DCI_MPI_SEND_H

#include "channel.h"

enum { DCI_SIGNAL, DCI_OFFER, DCI_IMAGE, DCI_ACKNOWLEDGEMENT, DCI_SENDER_REQUESTS };

/* Starts as zeros, but for an open channel. */
typedef struct {
    dci_channel channel;
    dci_payload payload;
    dci_failure failure;
    bool is_running;

    enum { DCI_WAITING_FOR_CHANNEL, DCI_OFFERED, DCI_SENT, DCI_CLOSING } stage;
    dci_offer offer;
    MPI_Request requests[DCI_SENDER_REQUESTS];
    MPI_Message held; /* the receiver's refusal, once it has come */
} dci_sender;

/* Makes the image. If that fails, the sender still runs, to tell the receiver. */
void dci_start_sender(dci_sender *sender, dc_root root, const dc_options *options);
/* Takes the next step if it can be taken now, and stops after the last. It gives only MPI's own
 * failures; the transfer's go to `failure`. */
dc_status dci_advance_sender(dci_sender *sender);
/* Does nothing unless it is running. */
void dci_stop_sender(dci_sender *sender);

#endif
