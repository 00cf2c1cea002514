/* A shadow keeps a value for some bytes of the host's memory, by their address. */
#ifndef DCI_SHADOW_H
#define DCI_SHADOW_H

#include "base/ranges.h"
#include "base/table.h"

/* Starts as zeros. If memory runs out it forgets all, and keeps nothing until it is freed. */
typedef struct {
    dci_table pages; /* by number */
    dci_pool pool;
    bool has_failed;
} dci_shadow;

void dci_shadow_set(dci_shadow *shadow, dci_range addresses, const void *values);
/* Leaves the values alone that it does not have. */
void dci_shadow_get(const dci_shadow *shadow, dci_range addresses, void *values);
/* The first stretch of these addresses that the shadow has, and with other bytes than `values`. It
 * is empty if there is none, and may end before the difference does. */
dci_range dci_shadow_difference(const dci_shadow *shadow, dci_range addresses, const void *values);
void dci_shadow_free(dci_shadow *shadow);

#endif
