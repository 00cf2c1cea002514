/* Makes a copy's slot table, and revises it when pointers change on either side. */
#ifndef DCI_SLOTS_H
#define DCI_SLOTS_H

#include "bitmap.h"
#include "table.h"

/* ---- notes.c ---- */

/* Gives the notes offsets in place of addresses, and leaves the strongest for each slot, in order.
 * `base` is the address of offset 0, or 0 if they have source addresses. Notes that lie outside the
 * copy go, and those for bytes that are no slot become DCI_NOTE_UNKNOWN. False if out of memory. */
bool dci_settle_notes(dci_notes *notes, const dci_layout *layout, uintptr_t base,
                      const dci_options *options);
/* The slot's kind and flags, without its position or target. */
dci_slot dci_slot_for_note(dci_note note);

/* The slot, without its position, for the end or capacity of a vector whose elements take `bytes`.
 * It is NULL if it would point outside the copy. That happens where the vector's bytes are garbage,
 * as in an optional that is not engaged. */
static inline dci_slot dci_vector_end(const dci_layout *layout, dci_slot data, uint64_t bytes)
{
    const uint64_t start = (uint64_t)dci_slot_target(data);
    const bool is_inside = data & DCI_SLOT_POINTS && bytes <= layout->scratch_start - start;
    return DCI_SLOT_SECTION | (is_inside ? dci_slot_to((int64_t)(start + bytes)) : 0);
}

/* ---- list.c ---- */

/* Lists the slots of the bitmap and the settled notes, and translates the pointers in them. Those
 * are read from `packed`, a copy that is not relocated yet, or else from the source. */
bool dci_list_slots(dci_slot_table *table, const dci_layout *layout, dci_slot_bitmap *bitmap,
                    dci_notes *notes, const char *packed);

/* ---- revise.c ---- */

#define DCI_NO_FAULT UINT64_MAX

#define DCI_FLIPPED_REASON "a kernel has changed the result of its DC_RAW_IF"

/* Whether a DC_RAW_IF has another result than when its bytes last travelled. `old` is the slot that
 * they were then, or NULL if they were raw. */
static inline bool dci_has_flipped(dci_raw_answer answer, const dci_slot *old)
{
    return old ? answer == DCI_SAID_RAW || (answer == DCI_SAID_RAW_IF_SET && *old & DCI_SLOT_POINTS)
               : answer == DCI_SAID_POINTER;
}

/* Where a mirror lies on the device. */
typedef struct {
    uintptr_t base; /* the address of offset 0 */
    /* If the first root lives in a variable: its address, and its place in the arena. */
    uintptr_t variable;
    dci_range root;
} dci_placement;

typedef struct {
    const dci_catalog *catalog;
    const dci_layout *layout;
    const dci_slot_table *table;
    const dci_options *options;
    dci_range range;
    /* A walk's, with settled notes, sorted extents, and sorted unions at offsets; or NULL. */
    const dci_findings *findings;
    /* For the way back. Without `copy`, the pointers are the host's, and about to be sent. */
    dci_source *copy;
    dci_placement placement;
    unsigned returning; /* the flags of the pieces that come back */

    /* The results. */
    dci_slot_changes changes;
    uint64_t fault;   /* the first slot whose pointer the other side has no address for */
    uint64_t flipped; /* the first whose DC_RAW_IF a kernel has changed */
    bool needs_walk;  /* a pointer's value alone does not say what it means */
} dci_slot_revision;

/* The caller frees the changes, whatever the result. */
dc_status dci_revise_slots(dci_slot_revision *revision);
/* Points a scratch slot at the device address `value`. False if that lies outside scratch. */
bool dci_aim_scratch_slot(const dci_layout *layout, uintptr_t base, uintptr_t value,
                          dci_slot *slot);

#endif
