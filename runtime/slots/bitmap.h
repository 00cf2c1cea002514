/* The fast path for finding slots: a bitmap with a bit for each word of the copy.
 *
 * Most slots follow from the form of the extent that holds them, so the walk leaves no note for
 * them. Their bits are set while the extents are laid out, which also puts them in order, once
 * each, however the extents overlap. */
#ifndef DCI_BITMAP_H
#define DCI_BITMAP_H

#include "base/parallel.h"
#include "layout/layout.h"

enum { DCI_BITMAP_WORD_BYTES = 64 * 8, DCI_TILE_WORDS = DCI_TILE_BYTES / DCI_BITMAP_WORD_BYTES };

typedef struct {
    dci_listener listener;
    const dci_request *request;
    _Atomic uint64_t *followed;
    _Atomic uint64_t *host;         /* the DC_HOST slots, or NULL */
    _Atomic uint64_t *ends;         /* those of `followed` that are a vector's ends, or NULL */
    dci_range tiles[DCI_ZONES / 2]; /* the only ones whose bits are defined */
    size_t range_count;
    struct dci_bit_writer *writers;
    size_t writer_count;
} dci_slot_bitmap;

/* An empty one, whose listener is for dci_lay_out. */
void dci_open_bitmap(dci_slot_bitmap *bitmap, const dci_request *request);
/* Completes it after the layout. A misaligned slot has no bit, and gets a note instead. */
dc_status dci_finish_bitmap(dci_slot_bitmap *bitmap, dci_notes *notes);
void dci_close_bitmap(dci_slot_bitmap *bitmap);
/* Calls `job` on all cores, for groups of the tiles that have bits. */
void dci_over_bitmap(const dci_slot_bitmap *bitmap, void (*job)(void *state, dci_range tiles),
                     void *state);

#endif
