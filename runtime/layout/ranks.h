/* The fast path for translating pointers that lead all over a heap of small, equal blocks, such as
 * the nodes of a tree. It reads no piece, and is small enough to stay in the cache.
 *
 * The source is cut into stretches of 1 KiB. Each has a bit for every 16 bytes, which is set where
 * a piece starts. Those pieces are evenly spaced in the copy, so the *rank* of a pointer's bit, the
 * number of bits below it, gives its offset. Any piece may be left out, and is then looked up in
 * the usual way. */
#ifndef DCI_RANKS_H
#define DCI_RANKS_H

#include "layout.h"

typedef struct {
    uintptr_t start; /* of the first stretch */
    struct dci_stretch *stretches;
    size_t count;
} dci_ranks;

/* Whether the zone has many nodes, and they lie close together. */
bool dci_suits_ranks(const dci_zone *zone);
/* For such a zone. False if there is no memory. */
bool dci_make_ranks(dci_ranks *ranks, const dci_zone *zone, int threads);
void dci_ranks_free(dci_ranks *ranks);
/* As dci_translate_all, for the values that have a bit, which it sets to 0. False if others remain
 * that are not 0. */
bool dci_translate_by_rank(const dci_ranks *ranks, uintptr_t *values, size_t count,
                           dci_slot *slots);

#endif
