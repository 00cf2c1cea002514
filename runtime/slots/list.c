/* Makes the slot table of a new copy. A first pass counts each tile's slots. A second fills the
 * tiles on all cores: it has the slots of the bitmap translated, and merges in those that have
 * notes. */
#include "translate.h"

enum { PARALLEL_SLOTS = 16384, GROUP_TILES = 8 };

typedef struct {
    dci_slot_table *table;
    const dci_layout *layout;
    const dci_slot_bitmap *bitmap;
    dci_notes *notes;
    dci_translator translator;
    uint64_t *counts; /* by tile */
    _Alignas(64) _Atomic uint64_t pointers;
} lister;

/* Whether the note stands for its slot. If so, the slot leaves the bitmap. */
static bool outranks_bitmap(const dci_slot_bitmap *bitmap, dci_note note)
{
    if (note.kind == DCI_NOTE_UNKNOWN)
        return false;
    if (!bitmap->followed || note.at % 8)
        return true;
    uint64_t word = note.at / DCI_BITMAP_WORD_BYTES, bit = (uint64_t)1 << note.at / 8 % 64;
    if (bitmap->followed[word] & bit && note.kind <= DCI_NOTE_UNFOLLOWED)
        return false;
    bitmap->followed[word] &= ~bit;
    if (bitmap->host)
        bitmap->host[word] &= ~bit;
    return true;
}

/* Where the pointer to a scratch buffer lies in the copy. */
static uint64_t slot_of(const dci_layout *layout, const dci_scratch *s)
{
    return s->parent != SIZE_MAX ? layout->scratch.data[s->parent].offset + s->slot
                                 : dci_offset_in(dci_piece_of(layout, s->slot, NULL), s->slot);
}

/* Leaves the notes that become slots, and adds those for the pointers within scratch. */
static bool count_notes(const lister *l)
{
    dci_notes *notes = l->notes;
    size_t kept = 0;
    DCI_EACH (note, notes)
        if (outranks_bitmap(l->bitmap, *note))
            notes->data[kept++] = *note;
    notes->count = kept;
    DCI_EACH (s, &l->layout->scratch)
        if (s->parent != SIZE_MAX &&
            !DCI_PUSH(notes, (dci_note){.at = slot_of(l->layout, s), .kind = DCI_NOTE_SCRATCH}))
            return false;
    DCI_EACH (note, notes)
        l->counts[note->at >> DCI_TILE_BITS]++;
    return notes->count == kept || DCI_SORT(notes, l->bitmap->request->options);
}

static void count_bits(void *state, dci_range tiles)
{
    const lister *l = state;
    const _Atomic uint64_t *followed = l->bitmap->followed, *host = l->bitmap->host;
    for (size_t tile = tiles.from; tile < tiles.to; tile++) {
        uint64_t count = 0;
        for (size_t word = tile * DCI_TILE_WORDS; word < (tile + 1) * DCI_TILE_WORDS; word++)
            count += dci_count_bits(dci_load_word(followed, word) | dci_load_word(host, word));
        l->counts[tile] += count;
    }
}

/* The first `from_bits` of the `count` slots are in order. Merges the notes in, from the back, and
 * gives how many of those are not NULL. */
static uint64_t merge_notes(const lister *l, dci_slot *slots, size_t from_bits, size_t count,
                            size_t first_note)
{
    uint64_t pointers = 0;
    while (from_bits < count) {
        dci_note note = l->notes->data[first_note + (count - from_bits) - 1];
        bool bit_is_later =
            from_bits && (slots[from_bits - 1] & DCI_SLOT_POSITION) > (note.at & DCI_SLOT_POSITION);
        slots[--count] =
            bit_is_later ? slots[--from_bits] : dci_translate_note(&l->translator, note);
        pointers += bit_is_later ? 0 : (slots[count] & DCI_SLOT_POINTS) != 0;
    }
    return pointers;
}

static void fill_group(void *state, size_t group, int thread)
{
    (void)thread;
    lister *l = state;
    const dci_slot_table *table = l->table;
    size_t from = group * GROUP_TILES, to = dci_min(table->tile_count, from + GROUP_TILES);
    size_t note = DCI_LOWER_BOUND(l->notes, (uint64_t)from << DCI_TILE_BITS);
    uint64_t pointers = 0;
    const dci_piece *next = l->layout->pieces;
    for (size_t tile = from; tile < to; tile++) {
        dci_slot *slots = table->slots + table->tiles[tile];
        size_t count = table->tiles[tile + 1] - table->tiles[tile], first_note = note;
        while (note < l->notes->count && l->notes->data[note].at >> DCI_TILE_BITS == tile)
            note++;
        const size_t from_bits = count - (note - first_note);
        if (from_bits)
            pointers += dci_translate_tile(&l->translator, tile, slots, &next);
        pointers += merge_notes(l, slots, from_bits, count, first_note);
    }
    if (pointers)
        l->pointers += pointers;
}

static bool list(lister *l, size_t tile_count)
{
    dci_slot_table *table = l->table;
    if (!count_notes(l) || !dci_prepare_translator(&l->translator))
        return false;
    dci_over_bitmap(l->bitmap, count_bits, l);
    size_t count = 0, used = 0; /* the tiles from there on have no slots */
    for (size_t tile = 0; tile < tile_count; tile++) {
        count += l->counts[tile];
        used = l->counts[tile] ? tile + 1 : used;
    }
    if (!dci_slot_table_init(table, l->layout->bytes, count))
        return false;
    table->tiles[0] = 0;
    for (size_t tile = 0; tile < tile_count; tile++)
        table->tiles[tile + 1] = table->tiles[tile] + l->counts[tile];
    dci_parallel(dci_threads_for(l->bitmap->request->options->threads, count, PARALLEL_SLOTS),
                 dci_divide_up(used, GROUP_TILES), fill_group, l);
    table->pointers = l->pointers;
    table->has_only_words = !l->notes->count;
    DCI_EACH (note, l->notes)
        if (!dci_add_tag_mask(table, note->at,
                              dci_noted_tag_mask(l->bitmap->request->catalog, note)))
            return false;
    DCI_EACH (s, &l->layout->scratch) {
        for (size_t word = 0; word < dci_slots_to(s); word++) {
            dci_slot *slot = dci_slot_at(table, slot_of(l->layout, s) + word * sizeof(void *));
            if (!dci_is_scratch_slot(*slot))
                break;
            *slot |= dci_slot_to((int64_t)(s->offset + (word ? s->bytes : 0)) - s->shift);
            table->pointers++;
        }
    }
    return true;
}

bool dci_list_slots(dci_slot_table *table, const dci_layout *layout, dci_slot_bitmap *bitmap,
                    dci_notes *notes, const char *packed)
{
    size_t tile_count = dci_divide_up(layout->bytes, DCI_TILE_BYTES);
    lister l = {table,
                layout,
                bitmap,
                notes,
                {layout, bitmap, packed, {0}},
                .counts = dci_allocate_zeroed(tile_count * sizeof *l.counts)};
    bool listed = l.counts && list(&l, tile_count);
    dci_ranks_free(&l.translator.ranks);
    dci_free(l.counts);
    return listed;
}
