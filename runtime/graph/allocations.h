/* Decides which extents share an allocation in a graph with a malloc flag. */
#ifndef DCI_ALLOCATIONS_H
#define DCI_ALLOCATIONS_H

#include "census.h"

typedef struct {
    uint32_t align;       /* what its extents need of its start */
    uint32_t first_align; /* of the type that starts there, even if the source misaligns that */
    uint32_t padding; /* bytes behind it, so that a struct with a flexible array has its sizeof */
    bool joined;      /* it is to become a part of the allocation before it */
} dci_allocation_needs;

/* Two arrays with an element for each allocation, in order of source address. */
typedef struct {
    dci_ranges sources;
    DCI_ARRAY_OF(dci_allocation_needs) needs;
} dci_allocations;

/* Sorts the census's extents. The caller frees the allocations, whatever the result. */
dc_status dci_plan_allocations(dci_allocations *allocations, dci_census *census,
                               const dci_request *request);
void dci_allocations_free(dci_allocations *allocations);

/* The index of the allocation that holds this source address, or else of one that ends there.
 * SIZE_MAX if there is neither. */
size_t dci_allocation_of(const dci_allocations *allocations, uintptr_t address);

#endif
