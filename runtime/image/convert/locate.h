/* Where something that lies inside stored elements lies once they are converted. Positions count
 * from the first of those elements. */
#ifndef DCI_CONVERT_LOCATE_H
#define DCI_CONVERT_LOCATE_H

#include "plan.h"

/* Stored elements. */
typedef struct {
    const dci_plan *plan;
    uint64_t bytes;
} dci_stored_run;

typedef enum {
    DCI_LOCATED,
    DCI_DROPPED,  /* it is in no member that the new elements have */
    DCI_CLASHING, /* the two would need the same bytes in different forms */
} dci_whereabouts;

typedef struct {
    dci_whereabouts whereabouts;
    uint64_t at;
    const dci_plan *plan; /* by which the host converts those very elements; NULL if by none */
} dci_location;

/* How well an address is known to mean what was found for it. */
typedef enum {
    DCI_GONE,
    DCI_GUESSED,   /* something starts there, but has another size */
    DCI_AT_AN_END, /* an array ends there */
    DCI_SURE,
} dci_certainty;

/* For an extent that lies wholly in another, as when a pointer leads to a member. */
dci_location dci_locate_extent(dci_stored_run host, uint64_t at, dci_stored_run guest);
/* For a pointer that has no extent, such as a DC_REF. `at` may be one past the host. */
dci_certainty dci_locate_address(dci_stored_run host, uint64_t at, dci_pointee pointee,
                                 uint64_t *new_at);
/* Whether some member of one element moves from this offset to that. */
bool dci_moves_member(const dci_plan *plan, uint64_t old_at, uint64_t new_at);

#endif
