/* Makes the slot table of a new copy. A first pass counts each tile's slots. A second fills the
 * tiles on all cores: it reads the pointers that the bitmap has, translates them together, and
 * merges in the slots that have notes. */
#include "slots.h"

#include <assert.h>

enum { PARALLEL_SLOTS = 16384, GROUP_TILES = 8, AHEAD = 32 };

typedef struct {
    dci_slot_table *table;
    const dci_layout *layout;
    const dci_slot_bitmap *bitmap;
    dci_notes *notes;
    const char *packed;
    uint64_t *counts; /* by tile */
    _Atomic uint64_t pointers;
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

static uint64_t load_word(const _Atomic uint64_t *words, size_t word)
{
    return words ? atomic_load_explicit(&words[word], memory_order_relaxed) : 0;
}

static void count_bits(void *state, dci_range tiles)
{
    const lister *l = state;
    const _Atomic uint64_t *followed = l->bitmap->followed, *host = l->bitmap->host;
    for (size_t tile = tiles.from; tile < tiles.to; tile++) {
        uint64_t count = 0;
        for (size_t word = tile * DCI_TILE_WORDS; word < (tile + 1) * DCI_TILE_WORDS; word++)
            count += dci_count_bits(load_word(followed, word) | load_word(host, word));
        l->counts[tile] += count;
    }
}

/* Where the bytes at this offset can be read. */
static const char *view_at(const lister *l, uint64_t offset)
{
    return l->packed ? l->packed + offset : (const char *)dci_source_at(l->layout, offset);
}

static dci_slot translate_end(const lister *l, uint64_t offset, dci_vector_word word)
{
    const char *vector = view_at(l, offset - dci_vector_offset(word));
    return dci_vector_end(l->layout, dci_translate(l->layout, dci_load_address(vector), 0),
                          dci_vector_bytes(vector));
}

static bool is_vector_end(const lister *l, uint64_t offset)
{
    return load_word(l->bitmap->ends, offset / DCI_BITMAP_WORD_BYTES) >> offset / 8 % 64 & 1;
}

/* Each end follows from the slot before it, unless that lies in another tile. */
static void translate_ends(const lister *l, size_t tile, dci_slot *slots, size_t count,
                           const uint64_t *sizes)
{
    const dci_slot position = DCI_SLOT_POSITION;
    for (size_t i = 0; i < count; i++) {
        if ((slots[i] & DCI_SLOT_KIND) != DCI_SLOT_SECTION)
            continue;
        const uint64_t offset = (uint64_t)tile << DCI_TILE_BITS | (slots[i] & position);
        if (!i || (slots[i - 1] & position) + sizeof(void *) != (slots[i] & position))
            slots[i] |= translate_end(
                l, offset,
                is_vector_end(l, offset - sizeof(void *)) ? DCI_VECTOR_CAPACITY : DCI_VECTOR_END);
        else if ((slots[i - 1] & DCI_SLOT_KIND) == DCI_SLOT_SECTION)
            slots[i] = slots[i - 1] + sizeof(void *);
        else
            slots[i] |= dci_vector_end(l->layout, slots[i - 1], sizes[i]);
    }
}

/* Writes the slots that the bitmap has in this tile, and gives their number. */
static size_t translate_bits(const lister *l, size_t tile, dci_slot *slots)
{
    const _Atomic uint64_t *followed_words = l->bitmap->followed, *host_words = l->bitmap->host;
    const dci_piece *piece = dci_piece_from(l->layout, (uint64_t)tile << DCI_TILE_BITS);
    const dci_piece *last = dci_pieces_end(l->layout);
    const uintptr_t packed = (uintptr_t)l->packed;
    uintptr_t values[DCI_TILE_BYTES / 8], base = 0;
    uint64_t piece_end = 0, sizes[DCI_TILE_BYTES / 8];
    size_t count = 0;
    for (size_t word = tile * DCI_TILE_WORDS; word < (tile + 1) * DCI_TILE_WORDS; word++) {
        const uint64_t followed = load_word(followed_words, word),
                       ends = load_word(l->bitmap->ends, word);
        for (uint64_t bits = followed | load_word(host_words, word); bits; bits &= bits - 1) {
            uint64_t offset = word * DCI_BITMAP_WORD_BYTES + (uint64_t)__builtin_ctzll(bits) * 8;
            for (; piece_end <= offset; piece++) {
                piece_end = dci_piece_end(piece);
                base = packed ? packed : dci_source_in(piece, 0);
                if (!packed && piece + AHEAD < last)
                    __builtin_prefetch((const void *)piece[AHEAD].source);
            }
            if (piece_end - offset > DCI_BITMAP_WORD_BYTES)
                dci_read_ahead((const void *)(base + offset));
            if (ends & bits & -bits) {
                sizes[count] = dci_vector_bytes((const void *)(base + offset - sizeof(void *)));
                values[count] = 0;
                slots[count++] = (offset & DCI_SLOT_POSITION) | DCI_SLOT_SECTION;
                continue;
            }
            bool host = host_words && !(followed & bits & -bits);
            values[count] = host ? 0 : dci_load_address((const void *)(base + offset));
            slots[count++] = (offset & DCI_SLOT_POSITION) | (host ? DCI_SLOT_HOST : 0);
        }
    }
    dci_translate_all(l->layout, values, count, slots);
    if (l->bitmap->ends)
        translate_ends(l, tile, slots, count, sizes);
    return count;
}

static dci_slot translate_note(const lister *l, dci_note note)
{
    dci_slot slot = dci_slot_for_note(note) | (note.at & DCI_SLOT_POSITION);
    if (slot & DCI_SLOT_STAYS)
        return slot;
    if (note.vector_word > DCI_VECTOR_DATA)
        return slot | translate_end(l, note.at, note.vector_word);
    const uint64_t tag_mask = dci_noted_tag_mask(l->bitmap->request->catalog, &note);
    return slot |
           dci_translate(l->layout, dci_load_address(view_at(l, note.at)) & ~tag_mask, note.shift);
}

/* The first `from_bits` of the `count` slots are in order. Merges the notes in, from the back. */
static void merge_notes(const lister *l, dci_slot *slots, size_t from_bits, size_t count,
                        size_t first_note)
{
    while (from_bits < count) {
        dci_note note = l->notes->data[first_note + (count - from_bits) - 1];
        bool bit_is_later =
            from_bits && (slots[from_bits - 1] & DCI_SLOT_POSITION) > (note.at & DCI_SLOT_POSITION);
        slots[--count] = bit_is_later ? slots[--from_bits] : translate_note(l, note);
    }
}

static void fill_group(void *state, size_t group, int thread)
{
    (void)thread;
    lister *l = state;
    const dci_slot_table *table = l->table;
    size_t from = group * GROUP_TILES, to = dci_min(table->tile_count, from + GROUP_TILES);
    size_t note = DCI_LOWER_BOUND(l->notes, (uint64_t)from << DCI_TILE_BITS);
    uint64_t pointers = 0;
    for (size_t tile = from; tile < to; tile++) {
        dci_slot *slots = table->slots + table->tiles[tile];
        size_t count = table->tiles[tile + 1] - table->tiles[tile], first_note = note;
        while (note < l->notes->count && l->notes->data[note].at >> DCI_TILE_BITS == tile)
            note++;
        size_t from_bits = note - first_note < count ? translate_bits(l, tile, slots) : 0;
        assert(from_bits + (note - first_note) == count);
        merge_notes(l, slots, from_bits, count, first_note);
        for (size_t i = 0; i < count; i++)
            pointers += (slots[i] & DCI_SLOT_POINTS) != 0;
    }
    if (pointers)
        l->pointers += pointers;
}

static bool list(lister *l, size_t tile_count)
{
    dci_slot_table *table = l->table;
    if (!count_notes(l))
        return false;
    dci_over_bitmap(l->bitmap, count_bits, l);
    size_t count = 0;
    for (size_t tile = 0; tile < tile_count; tile++)
        count += l->counts[tile];
    if (!dci_slot_table_init(table, l->layout->bytes, count))
        return false;
    table->tiles[0] = 0;
    for (size_t tile = 0; tile < tile_count; tile++)
        table->tiles[tile + 1] = table->tiles[tile] + l->counts[tile];
    dci_parallel(dci_threads_for(l->bitmap->request->options->threads, count, PARALLEL_SLOTS),
                 dci_divide_up(tile_count, GROUP_TILES), fill_group, l);
    table->pointers = l->pointers;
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
    lister l = {table, layout, bitmap,
                notes, packed, dci_allocate_zeroed(tile_count * sizeof *l.counts),
                0};
    bool listed = l.counts && list(&l, tile_count);
    dci_free(l.counts);
    return listed;
}
