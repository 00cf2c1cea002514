/* A fetch, from its named bytes to the host's memory. */
#ifndef DCI_PART_FETCH_H
#define DCI_PART_FETCH_H

#include "names.h"
#include "record/locks.h"
#include "snapshot.h"

typedef struct {
    /* The caller sets these two, and leaves the rest zeros. */
    dci_site site;
    dci_spans spans;

    dci_named named;
    dci_pool pool;          /* the openings' contexts, which may outlive their extents */
    dci_scattered transfer; /* first the plain spans, then what is expected to be needed */
    dci_ranges unchanged;   /* the slots and extents that the host has as they last travelled */
    bool has_reserve; /* how much comes back is known only when the counts have; but see `rooms` */

    /* For a direct fetch, in no order: what comes back besides the plain spans if no pointer and no
     * count has changed, and what the counts on the way have read. */
    dci_travellers foreseen;
    dci_ranges reads;
    dci_rooms rooms;
    bool has_strings;     /* or other arrays whose contents give their size */
    bool has_other_sizes; /* than the inventory's extents, which the fetch is to set right */
} dci_fetching;

#define DCI_HOST_CHANGE_REASON                                                                     \
    "the host has changed this pointer, or the size of its extent, since it last travelled. Send " \
    "it first, or leave it out of the part"

/* ---- expect.c ---- */

/* Lists the transfer, by the pointers as they last travelled. It changes nothing. */
dc_status dci_plan_fetch(dci_fetching *fetching);
void dci_close_fetching(dci_fetching *fetching);

/* ---- returned.c ---- */

/* A new value for one of the host's pointers. */
typedef struct {
    uintptr_t at, value;
} dci_pointer_write;

/* What a fetch finds in the bytes that it has gathered. */
typedef struct {
    dci_edge_reader reader;
    dci_fetching *fetching;
    dci_snapshot snapshot;
    dci_travellers returning;
    dci_ranges visited; /* the addresses whose slots the walk has been through */
    dci_ranges reads;   /* at host addresses */
    DCI_ARRAY_OF(dci_pointer_write) writes;
    dci_fault fault;
} dci_returning;

/* Links the edge's slot as kernels left it. The reader is a dci_returning's. */
dci_verdict dci_take_returned(dci_edge_reader *reader, dci_edge *edge);
/* The same for an edge whose count comes back without it. The walk itself checks a DC_RESERVE's. */
dci_verdict dci_take_returned_count(dci_edge_reader *reader, dci_edge *edge);
/* Whether the slot at this host address comes back. */
bool dci_is_returning(const dci_returning *returning, uintptr_t slot);
/* Does what the walk does, for a slot that it has not met. False if there is no memory. */
bool dci_return_by_value(dci_returning *returning, const dci_held_slot *slot, uintptr_t value);

/* ---- returned_walk.c ---- */

/* Walks the gathered bytes, and lists what comes back. */
dc_status dci_reach_on_device(dci_returning *returning);
/* Frees what that has found, and undoes the changes to the inventory that were not kept. */
void dci_forget_reach(dci_returning *returning);

/* ---- deliver.c ---- */

/* After the transfer has been waited for: checks all, and then writes the host. If it needs more of
 * the device's bytes and `may_read` is false, it does nothing and sets `*is_done` to false. */
dc_status dci_deliver(dci_fetching *fetching, bool may_read, bool *is_done);

#endif
