/* The audit looks for dccheck's warnings: what a copy does without an error, but was hardly meant.
 * It changes neither the call's result nor its message. */
#ifndef DCI_AUDIT_H
#define DCI_AUDIT_H

#include "shadow.h"
#include "transfer/segments.h"
#include "walk/walk.h"

/* What a mirror remembers under dccheck. Starts as zeros. */
typedef struct dci_history {
    dci_shadow travelled; /* the host's bytes as they last went either way */
    /* These three are for the call under way. */
    dci_ranges sent;
    dci_shadow on_device; /* before an update: the bytes that kernels had changed */
    bool is_update;
} dci_history;

/* These addresses have just travelled. `history` is NULL without dccheck. */
void dci_note_travel(dci_history *history, dci_range addresses, bool was_sent);
void dci_note_segments(dci_history *history, const dci_segment *segments, size_t count,
                       bool were_sent);
/* Forgets what was only for one call. */
void dci_end_history_of_call(dci_history *history);
void dci_history_free(dci_history *history);

/* Audits the host's side of a copy, after a call with this status. With a history it looks only at
 * what the call has sent, since the program may be in the middle of changing the rest. */
void dci_audit(dci_request request, dc_status status, dci_history *history);

#endif
