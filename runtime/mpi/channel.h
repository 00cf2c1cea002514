/* The protocol of dc_mpi_send and dc_mpi_recv, which are also the halves of dc_mpi_sendrecv.
 *
 * The two calls are not collective, so they can't make a communicator of their own, and any tag of
 * the caller's communicator may be in use. All that they own is their channel: the caller's tag,
 * from the sender to the receiver. So while all goes well, every message goes that way. The
 * receiver says yes by receiving a signal, a small synchronous send that the sender then sees
 * complete.
 *
 *   sender    an offer with the image's size, and a signal; or an offer with its failure alone
 *   receiver  makes room, and receives the signal
 *   sender    the image, and a signal
 *   receiver  makes the graph, and receives the signal
 *
 * A receiver that fails holds the signal with MPI_Improbe, which does not complete it, and sends a
 * refusal. That is the only message that goes back. Its tag is named in the offer, and is one that
 * the program is unlikely to use. The sender takes no message there that has another size. It holds
 * the refusal and acknowledges it, and only then do both receive what they hold. So if the refusal
 * completes without an acknowledgement, a wildcard receive has taken it, and it is sent again.
 *
 * The messages of two transfers must not mix, so each side locks the channel for a whole transfer.
 * Both sides poll, since no blocking call of MPI can pass over a locked channel. */
#ifndef DCI_MPI_CHANNEL_H
#define DCI_MPI_CHANNEL_H

#include "payload.h"

#define DCI_MAGIC "DCOFFER2"

typedef struct {
    char magic[8];
    int64_t refusal_tag;
    dci_sizes sizes;
    dci_report report;
} dci_offer;

typedef struct {
    char magic[8];
    dci_report report;
} dci_refusal;

/* These sizes are unusual ones, so that a message of the program's is told from ours. A refusal
 * leaves off its last byte, which could only be the text's zero. An acknowledgement has the size of
 * a signal. */
enum { DCI_SIGNAL_BYTES = 23, DCI_REFUSAL_BYTES = sizeof(dci_refusal) - 1 };

typedef enum { DCI_OUTGOING, DCI_INCOMING } dci_channel_end;

typedef struct dci_channel {
    dci_group group;
    dci_channel_end end;
    int peer, tag, refusal_tag, highest_tag;
    int busy_tag;             /* the same call receives on it, so it is no refusal tag */
    struct dci_channel *next; /* among those that are locked */
} dci_channel;

/* Checks the arguments. An incoming channel may have wildcards. */
dc_status dci_open_channel(dci_channel *channel, dci_channel_end end, MPI_Comm comm, int peer,
                           int tag);
/* Locks an outgoing channel and chooses its refusal tag. False if that has to be tried again. */
bool dci_try_lock_channel(dci_channel *channel);
/* Holds the peer's refusal, if it has come to an outgoing channel. */
dc_status dci_try_hold_refusal(const dci_channel *channel, MPI_Message *message);
/* Holds the first message that matches an incoming channel, unless that is part of another
 * transfer. Then the channel is locked, and has the message's source and tag. If there is no such
 * message, `*message` is MPI_MESSAGE_NULL. */
dc_status dci_try_match_channel(dci_channel *channel, MPI_Message *message, MPI_Status *status);
/* Does nothing unless it is locked. */
void dci_unlock_channel(dci_channel *channel);
/* MPI_Improbe on the channel's peer. `*message` is MPI_MESSAGE_NULL if nothing has come. */
dc_status dci_try_hold(const dci_channel *channel, int tag, MPI_Message *message,
                       MPI_Status *status);

#endif
