/* What direct sends and fetches share. A part is planned on the host as always, with all its
 * checks. The result is then listed again, with the slots and counts that the inventory has there.
 */
#ifndef DCI_MIRROR_DIRECT_PARTS_H
#define DCI_MIRROR_DIRECT_PARTS_H

#include "pinned.h"
#include "transfer/route.h"

typedef struct {
    const dci_site *site;
    dci_direct *direct;
    dci_ranges free_counts; /* a set: those that only rooms go by, so that any value will do */
} dci_part_lister;

/* Where the arena has this host address, which is in some extent. */
uintptr_t dci_held_on_device(const dci_site *site, uintptr_t address);
dci_listed_slot dci_list_held_slot(const dci_site *site, const dci_held_slot *slot);

/* ---- Guards. Those that add to a list return false if there is no memory. ---- */

/* `at` is where the guard looks for the first of the count's bytes. */
bool dci_guard_count_at(const dci_part_lister *l, dci_range addresses, const char *values,
                        uintptr_t at, unsigned side);
/* A graph is right only as long as the host has the shape that it had at the capture. */
bool dci_guard_host(dci_part_lister *l, const dci_ranges *set);
/* A kernel goes by the arena's count, and must not meet a pointer in the room. */
bool dci_can_move_rooms(const dci_site *site, const dci_rooms *rooms, const dci_ranges *sent);
/* The count is checked on the side that it comes from. `reads` are those of all else, as a set. */
bool dci_list_rooms(dci_part_lister *l, const dci_rooms *rooms, const dci_ranges *reads);
/* Adds the reads to the set. */
bool dci_join_reads(dci_ranges *set, const dci_ranges *reads, const dci_options *options);

/* ---- The transfer ---- */

uint64_t dci_segment_bytes(const dci_segments *segments);
dci_table_use dci_part_table_use(const dc_mirror *mirror, dci_timing timing);
/* Leaves `*direct` NULL if none of the segments is pinned. */
dc_status dci_start_direct_part(dc_mirror *mirror, dci_way way, const dci_segments *segments,
                                dci_direct **direct);

#endif
