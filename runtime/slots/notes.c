/* Turns the walk's notes, which come in no order and may disagree, into one for each slot. */
#include "slots.h"

enum { PARALLEL_NOTES = 16384, GROUP_NOTES = 4096 };
#define OUTSIDE UINT64_MAX

dci_slot dci_slot_for_note(dci_note note)
{
    dci_slot kind = note.kind == DCI_NOTE_HOST      ? DCI_SLOT_HOST
                    : note.kind == DCI_NOTE_SCRATCH ? DCI_SLOT_SCRATCH
                    : note.section                  ? DCI_SLOT_SECTION
                                                    : DCI_SLOT_PLAIN;
    const dci_slot left_behind =
        kind == DCI_SLOT_HOST ? (dci_slot)note.shift << DCI_TARGET_SHIFT : 0;
    return kind | left_behind | (note.in_union ? DCI_SLOT_IN_UNION : 0);
}

typedef struct {
    dci_notes *notes;
    const dci_layout *layout;
    uintptr_t base;
} placing;

/* `piece` holds the slot's first byte. */
static bool is_under_plain_bytes(const dci_layout *layout, const dci_piece *piece, uint64_t offset)
{
    unsigned flags = 0;
    for (; piece < dci_pieces_end(layout) && piece->offset < offset + sizeof(void *); piece++)
        flags |= dci_piece_flags(piece);
    return flags & DCI_HOLDS_PLAIN;
}

static void place_group(void *state, size_t group, int thread)
{
    (void)thread;
    const placing *p = state;
    const dci_piece *piece = NULL;
    for (size_t i = group * GROUP_NOTES; i < dci_min(p->notes->count, (group + 1) * GROUP_NOTES);
         i++) {
        dci_note *note = &p->notes->data[i];
        piece = p->base ? dci_piece_at(p->layout, note->at - p->base)
                        : dci_piece_of(p->layout, note->at, piece);
        note->at = !piece ? OUTSIDE : p->base ? note->at - p->base : dci_offset_in(piece, note->at);
        /* Those bytes are some other extent's data, which a NULL must not overwrite. */
        if (piece && note->kind == DCI_NOTE_UNFOLLOWED &&
            is_under_plain_bytes(p->layout, piece, note->at))
            note->kind = DCI_NOTE_UNKNOWN;
    }
}

/* Ties are broken too, so that the order of the notes makes no difference. */
static bool is_stronger(dci_note a, dci_note b)
{
    if (a.kind != b.kind)
        return a.kind > b.kind;
    return a.shift != b.shift ? a.shift < b.shift : dci_slot_for_note(a) < dci_slot_for_note(b);
}

bool dci_settle_notes(dci_notes *notes, const dci_layout *layout, uintptr_t base,
                      const dci_options *options)
{
    dci_parallel(dci_threads_for(options->threads, notes->count, PARALLEL_NOTES),
                 dci_divide_up(notes->count, GROUP_NOTES), place_group,
                 &(placing){notes, layout, base});
    if (!DCI_SORT(notes, options))
        return false;
    dci_note *note = notes->data;
    size_t kept = 0;
    for (size_t i = 0; i < notes->count && note[i].at != OUTSIDE; i++) {
        if (!kept || note[kept - 1].at != note[i].at)
            note[kept++] = note[i];
        else if (is_stronger(note[i], note[kept - 1]))
            note[kept - 1] = note[i];
    }
    notes->count = kept;
    return true;
}
