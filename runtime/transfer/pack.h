/* Moves bytes between the source and a copy, as its layout says, on all cores. */
#ifndef DCI_PACK_H
#define DCI_PACK_H

#include "base/copy.h"
#include "layout/layout.h"
#include "slots/table.h"

typedef enum {
    DCI_SLOTS_LATER,     /* anything, for a relocation to overwrite */
    DCI_SLOTS_RELOCATED, /* for a copy at `base` */
    DCI_SLOTS_CLONED,    /* the same, but a DC_HOST pointer keeps its value */
    DCI_SLOTS_ZEROED,
} dci_slot_filling;

typedef struct {
    const dci_layout *layout;
    const dci_slot_table *table;
    unsigned moving; /* the flags of the pieces that travel; all others pack as zeros */
    int threads;
    dci_slot_filling filling;
    uintptr_t base;
} dci_packing;

/* Writes the copy's bytes at these offsets, at `out`. */
void dci_pack(const dci_packing *packing, dci_range range, char *out);
/* The same on this thread alone, as a part of a larger job. The caller finishes streaming. */
void dci_pack_part(const dci_packing *packing, dci_copiers copiers, dci_range range, char *out);
/* Fills only the slots, in bytes that are as in the source. Tags stay, whatever the filling. */
void dci_write_slots(const dci_packing *packing, dci_range range, char *out);
/* Puts the bytes at `in` back where they came from. Slots are left out, except for their tags. */
void dci_unpack(const dci_packing *packing, dci_range range, const char *in);
/* Copies to memory that may be read-only where nothing differs. */
void dci_write_changes(char *to, const char *from, size_t bytes);

#endif
