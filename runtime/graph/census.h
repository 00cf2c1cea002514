/* What a graph with a malloc flag must know besides its record: each extent, where each pointer
 * leads, and which extents are rows of one array of pointers. A census learns this by observing the
 * walk that makes the record. All addresses are the source's. */
#ifndef DCI_CENSUS_H
#define DCI_CENSUS_H

#include "walk/walk.h"

/* A pointer that is followed, or a DC_REF. It moves along with the byte at `target`. */
typedef struct {
    uintptr_t slot, target;
} dci_live_slot;
typedef DCI_ARRAY_OF(dci_live_slot) dci_live_slots;

/* A pointer that becomes NULL, but for the bits of its DC_TAGGED. */
typedef struct {
    uintptr_t slot;
    uint64_t tag_mask;
} dci_null_slot;
typedef DCI_ARRAY_OF(dci_null_slot) dci_null_slots;

/* An extent that hangs from an array of pointers. In a `T ***`, the arrays of the middle level and
 * those of the last all hang from the outermost one. */
typedef struct {
    dci_range addresses;
    uintptr_t array; /* an address in that array */
    unsigned level;
    bool is_flexible;     /* the addresses end where its flexible array starts */
    bool array_is_member; /* it is no extent of its own, and `array` is where it starts */
} dci_row;

typedef struct {
    dci_observer observer;
    bool keeps_host_pointers, lists_rows;

    dci_extents extents;
    DCI_ARRAY_OF(dci_row) rows;
    dci_ranges flexible_structs; /* with `lists_rows`: each with its flexible array */
    /* A slot may be in several of these lists, and then the last one counts. An *end* is a DC_REF
     * from which a count is worked out, as in DC_COUNT(end - begin). It goes wherever `begin` goes,
     * since the count would be lost if it moved with the extent that starts there. */
    dci_null_slots nulls;
    dci_live_slots pointers;
    dci_null_slots null_ends;
    dci_live_slots ends;
} dci_census;

/* Makes the census the request's observer. */
void dci_open_census(dci_census *census, dci_request *request);
void dci_close_census(dci_census *census);

#endif
