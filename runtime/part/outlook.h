/* The mirror as the device will have it after the send under way, as a source for the walk: the
 * host's bytes where they are sent, and elsewhere the pointers and counts that last travelled. It
 * has the host's addresses. */
#ifndef DCI_PART_OUTLOOK_H
#define DCI_PART_OUTLOOK_H

#include "base/probe.h"
#include "send.h"

typedef struct {
    dci_source source;
    dci_mover mover; /* gives a context views of the outlook */
    const dci_sending *sending;
    dci_ranges on_host; /* optional: a set of addresses that the host surely has */
    dci_prober *prober;
    dci_pool pool;
} dci_outlook;

void dci_open_outlook(dci_outlook *outlook, const dci_sending *sending);
/* Shows the reader the edges of these openings. It reads no extent that they lead to, unless the
 * reader enters it. */
dc_status dci_read_outlook(dci_outlook *outlook, dci_edge_reader *reader, dci_openings *openings);
void dci_close_outlook(dci_outlook *outlook);

#endif
