/* Reads the pointers of a new copy, and works out the slots for them, for list.c. */
#ifndef DCI_TRANSLATE_H
#define DCI_TRANSLATE_H

#include "layout/ranks.h"
#include "slots.h"

typedef struct {
    const dci_layout *layout;
    const dci_slot_bitmap *bitmap;
    const char *packed; /* as in dci_list_slots */
    dci_ranks ranks;
} dci_translator;

/* One of the bitmap's words. A kind of bit that it doesn't have is NULL. */
static inline uint64_t dci_load_word(const _Atomic uint64_t *words, size_t word)
{
    return words ? atomic_load_explicit(&words[word], memory_order_relaxed) : 0;
}

/* Makes the ranks if they will pay. The caller frees them. False if there is no memory. */
bool dci_prepare_translator(dci_translator *t);
/* Writes the slots that the bitmap has in this tile, and gives how many of them are not NULL.
 * `*next` is a guess at the piece that the first leads to, and becomes one for the next tile. It
 * becomes NULL, and stays so, once the pointers turn out to be in no order. */
uint64_t dci_translate_tile(const dci_translator *t, size_t tile, dci_slot *out,
                            const dci_piece **next);
dci_slot dci_translate_note(const dci_translator *t, dci_note note);

#endif
