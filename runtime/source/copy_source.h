/* A finished copy as a source for the walk: an arena as kernels have left it or as it last
 * travelled, or a loaded graph.
 * Nothing outside its blocks is read, but for what a mirror's expressions find on the host. */
#ifndef DCI_COPY_SOURCE_H
#define DCI_COPY_SOURCE_H

#include "check.h"
#include "layout/layout.h"
#include "slots/table.h"

typedef struct {
    dci_source source;
    const dci_layout *layout;
    const dci_slot_table *table;
    uintptr_t base; /* the address of offset 0, as the copy's own pointers have it */
    /* The bytes that the host has. Others come from the device, if the walk asks for them. */
    const char *known;
    dci_range known_range;
    dci_device *device; /* a mirror's; NULL for a graph */
    /* Optional, in place of the device. The host's bytes are then shown with each pointer as it
     * last travelled, and this function does the same for the counts. */
    void (*restore_counts)(const void *state, dci_range range, char *bytes);
    const void *state;
    bool has_host_slots;
    bool stops_at_seams; /* an extent may not reach into one that it only touched */
    dc_status outside;   /* the status for an extent that lies in no one block */

    char *fetched;
    bool *has_page;
    char *rebased;
    dci_prober prober;
} dci_copy_source;

/* Completes one whose fields from `layout` to `outside` are set, and the others zeros. */
void dci_open_copy_source(dci_copy_source *copy);
/* Lets several threads read the source if the host has all of these offsets, and says whether it
 * has. Until the next call, other offsets are then refused. */
bool dci_share_copy_source(dci_copy_source *copy, dci_range range);
/* Where the bytes at these offsets can be read, blocks and gaps alike. */
dci_answer dci_view_copy(dci_copy_source *copy, dci_range range, const char **view);
/* From now on, the source shows each pointer as it last travelled, whatever a kernel has written
 * there since. False if the copy can't be read. */
bool dci_rewind_copy_source(dci_copy_source *copy);
void dci_close_copy_source(dci_copy_source *copy);

#endif
