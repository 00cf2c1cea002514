/* The slot table, and the relocation of one slot: shared by the kernel and the host. */
#ifndef DCI_SLOT_H
#define DCI_SLOT_H

#include <stddef.h>
#include <stdint.h>

#ifdef __CUDACC__
#define DCI_ANYWHERE __host__ __device__ static inline
#else
#define DCI_ANYWHERE static inline
#endif

/* The arena is cut into tiles, and the slots are listed tile by tile, so that one word holds both
 * where a slot is and where it points:
 *
 *   bits 0-13  its position in its tile     bit 16      it lies in a union
 *   bits 14-15 its kind                     bit 17      it points into the arena, else it is NULL
 *   bits 18-63 the offset it points to, signed, since a DC_SECTION may point before the arena
 *
 * A member that is left behind is covered by slots of the kind DCI_SLOT_HOST. Those have their
 * number of bytes, from 1 to 8, in place of an offset. */
typedef uint64_t dci_slot;

enum { DCI_TILE_BITS = 14, DCI_TILE_BYTES = 1 << DCI_TILE_BITS, DCI_TARGET_SHIFT = 18 };

enum {
    DCI_SLOT_POSITION = DCI_TILE_BYTES - 1,
    DCI_SLOT_PLAIN = 0,
    DCI_SLOT_SECTION = 1 << 14, /* it points outside its extent: a DC_SECTION, or a vector's end */
    DCI_SLOT_HOST = 2 << 14,
    DCI_SLOT_SCRATCH = 3 << 14,
    DCI_SLOT_KIND = 3 << 14,
    DCI_SLOT_STAYS = 2 << 14, /* in HOST and SCRATCH: the host's value is never written */
    DCI_SLOT_IN_UNION = 1 << 16,
    DCI_SLOT_POINTS = 1 << 17
};

DCI_ANYWHERE dci_slot dci_slot_to(int64_t target)
{
    return (uint64_t)target << DCI_TARGET_SHIFT | DCI_SLOT_POINTS;
}

DCI_ANYWHERE int64_t dci_slot_target(dci_slot slot)
{
    return (int64_t)slot >> DCI_TARGET_SHIFT;
}

DCI_ANYWHERE int dci_is_left_behind(dci_slot slot)
{
    return (slot & DCI_SLOT_KIND) == DCI_SLOT_HOST && dci_slot_target(slot);
}

DCI_ANYWHERE unsigned dci_slot_bytes(dci_slot slot)
{
    return dci_is_left_behind(slot) ? (unsigned)dci_slot_target(slot) : (unsigned)sizeof(void *);
}

/* The pointer that the slot holds, in a copy whose first block's offset counts from `base`. */
DCI_ANYWHERE uint64_t dci_slot_value(dci_slot slot, uint64_t base)
{
    return slot & DCI_SLOT_POINTS ? base + (uint64_t)dci_slot_target(slot) : 0;
}

/* All three lie in the same memory, the device's or the host's. */
typedef struct {
    char *data;
    const uint64_t *tiles; /* the index of each tile's first slot, then the number of slots */
    const dci_slot *slots;
    uint64_t tile_count;
    int keeps_tags; /* the slots hold only their DC_TAGGED bits so far, which are to stay */
} dci_relocation;

DCI_ANYWHERE void dci_relocate_slot(const dci_relocation *r, uint64_t tile, dci_slot slot)
{
    char *at = r->data + (tile << DCI_TILE_BITS) + (slot & DCI_SLOT_POSITION);
    const uint64_t value = dci_slot_value(slot, (uint64_t)(uintptr_t)r->data);
    const unsigned bytes = dci_slot_bytes(slot);
    if (bytes == sizeof value && (uintptr_t)at % sizeof value == 0) {
        *(uint64_t *)at = r->keeps_tags ? *(uint64_t *)at | value : value;
        return;
    }
    /* In a packed struct, or at the end of a member that is left behind. */
    for (unsigned i = 0; i < bytes; i++)
        at[i] = (char)((r->keeps_tags ? at[i] : 0) | (char)(value >> 8 * i));
}

#endif
