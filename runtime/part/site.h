/* What the calls on parts need to know of a mirror. */
#ifndef DCI_SITE_H
#define DCI_SITE_H

#include "inventory/edges.h"
#include "transfer/segments.h"

/* One allocation: the slot table of a first copy, then the copy. */
typedef struct {
    char *memory;
    size_t bytes;
    char *data; /* offset 0 */
    char *root; /* the first root; NULL if it is empty */
} dci_arena;

typedef struct {
    dci_inventory *inventory;
    dci_request host; /* to walk the host's side from the roots */
    dci_device *device;
    dci_staging *staging;
    dci_placement placement;
    struct dci_history *history; /* NULL without dccheck */
} dci_site;

static inline dci_range dci_root_addresses(const dci_site *site)
{
    uintptr_t first = (uintptr_t)site->host.roots->first;
    return (dci_range){first, first + site->host.roots->count * site->host.roots->size};
}

static inline dci_scattered dci_scattered_at(const dci_site *site)
{
    uintptr_t base = site->placement.base;
    return (dci_scattered){.device = site->device,
                           .staging = site->staging,
                           .arena = {base, base + site->inventory->space.scratch_start}};
}

/* Adds segments for those of the host's addresses that the mirror holds. False if out of memory. */
bool dci_add_held_segments(dci_segments *segments, const dci_site *site, dci_range addresses);

/* Reads these slots, which the device has already, and waits. Free the transfer in any case. */
dc_status dci_gather_slots(dci_scattered *transfer, const dci_site *site,
                           const dci_held_slots *slots);

static inline uintptr_t dci_gathered_slot(const dci_scattered *transfer, size_t index)
{
    return dci_load_address(transfer->gathered + transfer->segments.data[index].position);
}

/* The room of a DC_RESERVE in a call that a graph captures, whose count only a launch can know. */
typedef struct {
    dci_range addresses, count; /* the count's own bytes */
    uint64_t size;              /* of what it counts */
    bool is_signed;
} dci_room;
typedef DCI_ARRAY_OF(dci_room) dci_rooms;

/* The addresses of the count of a DC_RESERVE's edge, if that is a plain member. Else empty. */
dci_range dci_count_of_reserve(const dci_edge_reader *reader, const dci_edge *edge);
/* Adds the room of such an edge, and takes its count out of the reader's reads. False if there is
 * no memory. */
bool dci_add_room(dci_rooms *rooms, dci_edge_reader *reader, const dci_edge *edge);

/* The first reason to refuse a call. A walk notes it and goes on, since naming takes another. */
typedef struct {
    const char *reason; /* follows the member's name; NULL if there is none */
    uintptr_t slot;
    const dci_field *field; /* for when the roots don't lead to the slot; may be NULL */
    uint64_t number;        /* for the reason's one conversion, if it has any */
} dci_fault;

static inline void dci_note_fault(dci_fault *fault, dci_fault found)
{
    if (!fault->reason)
        *fault = found;
}

/* Fails with this status, if there is a fault. */
dc_status dci_refuse_fault(const dci_site *site, dc_status status, dci_fault fault);

#endif
