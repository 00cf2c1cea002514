/* A send, from its named bytes to the segments that travel. */
#ifndef DCI_PART_SEND_H
#define DCI_PART_SEND_H

#include "names.h"

/* A slot whose word is set once all extents have their places. */
typedef struct {
    dci_held_slot *slot;
    dci_role role;
} dci_unaimed;

/* A resident extent whose pointer now leads to another. */
typedef struct {
    const dci_held_extent *extent;
    dci_fault fault;
} dci_replaced;

/* An extent with named elements, whose count the part changes. */
typedef struct {
    dci_held_extent *extent;
    uint64_t used;
} dci_recounted;

typedef struct {
    dci_edge_reader reader;
    /* The caller sets these two, and leaves the rest zeros. */
    dci_site *site;
    const dci_spans *spans; /* NULL for an update, which starts from the roots */

    dci_named named;
    dci_ranges sent;
    dci_ranges reached; /* the extents that are not left to the device, also outputs */
    dci_ranges joining; /* resident ones that are new, as far as they would travel */
    dci_ranges visited; /* those whose slots the walk has been through */
    dci_ranges spare;   /* their elements past the count */
    DCI_ARRAY_OF(dci_unaimed) unaimed;
    DCI_ARRAY_OF(dci_replaced) replaced;
    DCI_ARRAY_OF(dci_recounted) recounted;
    dci_spans awaited;    /* pointers that are followed, though the first walk has not done so */
    dci_table unfollowed; /* the values of such pointers, which a DC_REF may equal */
    dci_rooms rooms;
    dci_fault fault;

    size_t new_buffers;     /* of scratch: the last so many in the inventory */
    bool has_fixed_reserve; /* which is sent as far as its count says now, and not as a room */
    bool needs_layout;
    bool reshapes; /* the mirror's blocks change */
    dci_scattered transfer;
} dci_sending;

#define DCI_FIXED_SHAPE_REASON                                                                     \
    "the host has changed this pointer or its count, which DC_FIXED_SHAPE rules out"

#define DCI_REPLACED_REASON                                                                        \
    "the host has replaced or resized this DC_RESIDENT extent, and what the device has in it "     \
    "would be lost. To send the host's contents, name exactly this pointer in dc_send"

/* ---- reach.c ---- */

/* Walks the host, and links the inventory's slots as the host has them now. */
dc_status dci_reach_on_host(dci_sending *sending);

/* ---- beside.c ---- */

/* Checks the pointers whose counts will differ on the device from what that walk saw. */
dc_status dci_check_beside(dci_sending *sending);

/* ---- owners.c ---- */

/* Cuts the links to rows that none of a shared table's owners will read after the send. The extents
 * from `first` on are those that have been unlinked since the last call. */
dc_status dci_ask_other_owners(dci_sending *sending, const dci_held_extents *unlinked,
                               size_t first);

/* ---- send_scratch.c ---- */

/* Gives new buffers to the scratch pointers that the walk found to need others. */
dc_status dci_resize_scratch(dci_sending *sending, dci_timing timing);
/* Adds what fills those buffers. False if there is no memory. */
bool dci_fill_new_scratch(dci_sending *sending);

/* ---- nearby.c ---- */

/* After placing: refuses to strand a pointer that a kernel has set beside the part, or asks for the
 * new layout that moves it. */
dc_status dci_check_nearby_pointers(dci_sending *sending);

/* ---- aim.c ---- */

dci_fault dci_dangling(const dci_held_slot *ref);
/* Lists the transfer, after any new layout. */
dc_status dci_list_transfer(dci_sending *sending);

/* ---- send.c ---- */

/* Makes the send's changes to the inventory, whose journal stays open. */
dc_status dci_plan_send(dci_sending *sending, dci_timing timing);
/* Keeps the changes, after the transfer. */
void dci_commit_send(dci_sending *sending);
/* Undoes what was not committed. */
void dci_close_sending(dci_sending *sending);

/* ---- relayout.c ---- */

/* Lays all extents out anew, with room to spare, in a new arena that gets the device's contents.
 * The caller frees the arena if this or anything later fails. */
dc_status dci_lay_out_anew(dci_site *site, size_t new_buffers, bool has_variants, dci_arena *arena);

#endif
