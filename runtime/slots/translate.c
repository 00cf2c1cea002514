/* A tile's pointers are first all read, and then translated together, so that their cache misses
 * overlap. A vector counts as one pointer, since its two ends follow from its data and its size. */
#include "translate.h"

enum { AHEAD = 32, TILE_SLOTS = DCI_TILE_BYTES / 8 };

/* Where the bytes at this offset can be read. */
static const char *view_at(const dci_translator *t, uint64_t offset)
{
    return t->packed ? t->packed + offset : (const char *)dci_source_at(t->layout, offset);
}

static dci_slot translate_end(const dci_translator *t, uint64_t offset, dci_vector_word word)
{
    const char *vector = view_at(t, offset - dci_vector_offset(word));
    return dci_vector_end(t->layout, dci_translate(t->layout, dci_load_address(vector), 0),
                          dci_vector_bytes(vector));
}

static bool is_vector_end(const dci_translator *t, uint64_t offset)
{
    return dci_load_word(t->bitmap->ends, offset / DCI_BITMAP_WORD_BYTES) >> offset / 8 % 64 & 1;
}

/* The slots that the bitmap has in one tile, on their way to the table. A vector is one entry. */
typedef struct {
    size_t count;
    dci_slot slots[TILE_SLOTS];
    uintptr_t values[TILE_SLOTS];
    uint64_t vector_bytes[TILE_SLOTS]; /* or NO_VECTOR. Only if the bitmap has `ends` */
} entries;

#define NO_VECTOR UINT64_MAX

static uint64_t ends_in(const dci_slot_bitmap *bitmap, size_t word)
{
    return dci_load_word(bitmap->ends, word) & dci_load_word(bitmap->followed, word);
}

/* The bits of the word at which a vector starts that has all three slots in this tile. */
static uint64_t vectors_in(const dci_slot_bitmap *bitmap, size_t word)
{
    const uint64_t ends = ends_in(bitmap, word);
    const uint64_t next = (word + 1) % DCI_TILE_WORDS ? ends_in(bitmap, word + 1) : 0;
    return dci_load_word(bitmap->followed, word) & ~ends & (ends >> 1 | next << 63) &
           (ends >> 2 | next << 62);
}

/* Takes the ends of such vectors off the word's `bits`. `*vectors` comes in as those of the word
 * before, or 0 at the start of a tile, and becomes this word's. */
static inline uint64_t without_ends(const dci_slot_bitmap *bitmap, size_t word, uint64_t bits,
                                    uint64_t *vectors)
{
    const uint64_t before = *vectors, now = *vectors = vectors_in(bitmap, word);
    return bits & ~(before >> 63 | before >> 62 | now << 1 | now << 2);
}

/* For an end that lies apart from its data: in the next tile, or behind a slot with a note. */
static dci_slot translate_lone_end(const dci_translator *t, uint64_t offset)
{
    return translate_end(t, offset,
                         is_vector_end(t, offset - sizeof(void *)) ? DCI_VECTOR_CAPACITY
                                                                   : DCI_VECTOR_END);
}

/* Settles the word's entries whose values say nothing: DC_HOST slots, and lone ends. `listed` has
 * the bits of all its entries, which are the last so far. */
static void settle_unusual(const dci_translator *t, entries *e, size_t word, uint64_t listed)
{
    const uint64_t hosts = listed & ~dci_load_word(t->bitmap->followed, word);
    for (uint64_t bits = hosts | (listed & ends_in(t->bitmap, word)); bits; bits &= bits - 1) {
        const unsigned bit = (unsigned)__builtin_ctzll(bits);
        const uint64_t offset = word * DCI_BITMAP_WORD_BYTES + bit * sizeof(void *);
        const size_t i = e->count - dci_count_bits(listed >> bit);
        e->values[i] = 0;
        e->slots[i] = (offset & DCI_SLOT_POSITION) |
                      (hosts >> bit & 1 ? DCI_SLOT_HOST : translate_lone_end(t, offset));
    }
}

/* `has_vectors` is a constant, and the compiler makes a loop for each case. */
static inline __attribute__((always_inline)) void read_entries(const dci_translator *t, size_t tile,
                                                               entries *e, bool has_vectors)
{
    const dci_piece *piece = dci_piece_from(t->layout, (uint64_t)tile << DCI_TILE_BITS);
    const dci_piece *last = dci_pieces_end(t->layout);
    uintptr_t base = (uintptr_t)t->packed; /* where offset 0 would be read */
    uint64_t piece_end = t->packed ? UINT64_MAX : 0, vectors = 0;
    size_t count = e->count = 0;
    for (size_t word = tile * DCI_TILE_WORDS; word < (tile + 1) * DCI_TILE_WORDS; word++) {
        const uint64_t start = word * DCI_BITMAP_WORD_BYTES;
        uint64_t listed =
            dci_load_word(t->bitmap->followed, word) | dci_load_word(t->bitmap->host, word);
        if (has_vectors)
            listed = without_ends(t->bitmap, word, listed, &vectors);
        if (listed && piece_end > start + DCI_BITMAP_WORD_BYTES)
            dci_read_all_ahead((const void *)(base + start), DCI_BITMAP_WORD_BYTES);
        for (uint64_t bits = listed; bits; bits &= bits - 1, count++) {
            const uint64_t offset = start + (unsigned)__builtin_ctzll(bits) * sizeof(void *);
            for (; piece_end <= offset; piece++) {
                piece_end = dci_piece_end(piece);
                base = dci_source_in(piece, 0);
                dci_read_ahead(piece);
                if (piece + AHEAD < last)
                    __builtin_prefetch((const void *)piece[AHEAD].source);
            }
            const void *view = (const void *)(base + offset);
            e->slots[count] = offset & DCI_SLOT_POSITION;
            e->values[count] = dci_load_address(view);
            if (has_vectors)
                e->vector_bytes[count] = vectors & bits & -bits
                                             ? dci_min(dci_vector_bytes(view), DCI_MAX_BYTES)
                                             : NO_VECTOR;
        }
        e->count = count;
        if (has_vectors || t->bitmap->host)
            settle_unusual(t, e, word, listed);
    }
}

static inline uint64_t points(dci_slot slot)
{
    return (slot & DCI_SLOT_POINTS) != 0;
}

/* Writes a slot and, if it is a vector's data, `end` twice behind it. Gives where the next goes. */
static inline dci_slot *put_slots(dci_slot *out, dci_slot slot, bool is_vector, dci_slot end)
{
    dci_read_ahead(out);
    *out++ = slot;
    if (is_vector) {
        *out++ = end + (slot & DCI_SLOT_POSITION) + dci_vector_offset(DCI_VECTOR_END);
        *out++ = end + (slot & DCI_SLOT_POSITION) + dci_vector_offset(DCI_VECTOR_CAPACITY);
    }
    return out;
}

/* The general way of dci_translate_tile. */
static inline __attribute__((always_inline)) uint64_t
translate_bits(const dci_translator *t, size_t tile, dci_slot *out, bool has_vectors)
{
    const dci_layout *layout = t->layout;
    entries e;
    read_entries(t, tile, &e, has_vectors);
    if (!t->ranks.count || !dci_translate_by_rank(&t->ranks, e.values, e.count, e.slots))
        dci_translate_all(layout, e.values, e.count, e.slots);
    uint64_t pointers = 0;
    for (size_t i = 0; i < e.count; i++) {
        const bool is_vector = has_vectors && e.vector_bytes[i] != NO_VECTOR;
        const dci_slot end = is_vector ? dci_vector_end(layout, e.slots[i], e.vector_bytes[i]) : 0;
        out = put_slots(out, e.slots[i], is_vector, end);
        pointers += points(e.slots[i]) + 2 * points(end);
    }
    return pointers;
}

/* ---- The fast path, for pointers that lead from piece to piece ---- */

/* Does the work of translate_bits in one short loop, if the tile lies in one piece and its pointers
 * each lead to the start of the next piece, as those of a series do. Otherwise it gives false. */
static inline __attribute__((always_inline)) bool
translate_in_order(const dci_translator *t, size_t tile, dci_slot *out, const dci_piece **guess,
                   uint64_t *pointers, bool has_vectors)
{
    enum { MOST_LEAPS = 2 };
    const dci_layout *layout = t->layout;
    const uint64_t from = (uint64_t)tile << DCI_TILE_BITS;
    const dci_piece *holder = dci_piece_at(layout, from), *next = *guess;
    if (!holder || dci_piece_end(holder) < from + DCI_TILE_BYTES)
        return false;
    const char *const view = view_at(t, from);
    const dci_piece *const last = dci_pieces_end(layout);
    const dci_slot *const first = out;
    uint64_t vectors = 0, nulls = 0, leaps = 0;
    for (uint64_t start = 0; start < DCI_TILE_BYTES; start += DCI_BITMAP_WORD_BYTES) {
        const size_t word = (from + start) / DCI_BITMAP_WORD_BYTES;
        uint64_t bits = dci_load_word(t->bitmap->followed, word);
        if (has_vectors)
            bits = without_ends(t->bitmap, word, bits, &vectors);
        dci_read_all_ahead(view + start, DCI_BITMAP_WORD_BYTES);
        for (; bits; bits &= bits - 1) {
            const unsigned bit = (unsigned)__builtin_ctzll(bits);
            const uint64_t position = start + bit * sizeof(void *);
            const uintptr_t value = dci_load_address(view + position);
            const bool is_vector = has_vectors && vectors >> bit & 1;
            if (has_vectors && !is_vector && is_vector_end(t, from + position)) {
                *out = position | translate_lone_end(t, from + position);
                nulls += !points(*out++);
                continue;
            }
            if (__builtin_expect(next == last || next->source != value, 0)) {
                if (!value) {
                    nulls += is_vector ? 3 : 1;
                    out = put_slots(out, position, is_vector, DCI_SLOT_SECTION);
                    continue;
                }
                next = ++leaps <= MOST_LEAPS ? dci_piece_of(layout, value, NULL) : NULL;
                if (!next || next->source != value)
                    return false;
            }
            if (is_vector && dci_vector_bytes(view + position) != dci_piece_bytes(next))
                return false;
            dci_read_ahead(next);
            out = put_slots(out, position | dci_slot_to((int64_t)next->offset), is_vector,
                            DCI_SLOT_SECTION | dci_slot_to((int64_t)dci_piece_end(next)));
            next++;
        }
    }
    *guess = next;
    *pointers = (uint64_t)(out - first) - nulls;
    return true;
}

/* ---- For list.c ---- */

/* Ranks take a pass over the pieces, which pays only if pointers leap about. One tile is asked. */
static bool are_scattered(const dci_translator *t, const dci_zone *zone)
{
    enum { NEAR = 1024 };
    entries e;
    read_entries(t, zone->pieces[zone->count / 2].offset >> DCI_TILE_BITS, &e, false);
    size_t pointers = 0, leaps = 0;
    uintptr_t before = 0;
    for (size_t i = 0; i < e.count; i++) {
        if (!e.values[i])
            continue;
        pointers++;
        leaps += e.values[i] - before > NEAR;
        before = e.values[i];
    }
    return !pointers || 4 * leaps > pointers;
}

bool dci_prepare_translator(dci_translator *t)
{
    const dci_options *options = t->bitmap->request->options;
    const dci_zone *zone = t->layout->zones;
    const bool pays = options->fast_paths & DCI_FAST_RANKS && t->bitmap->followed &&
                      dci_suits_ranks(zone) && are_scattered(t, zone);
    return !pays || dci_make_ranks(&t->ranks, zone, options->threads);
}

uint64_t dci_translate_tile(const dci_translator *t, size_t tile, dci_slot *out,
                            const dci_piece **next)
{
    const dci_slot_bitmap *bitmap = t->bitmap;
    uint64_t pointers;
    if (*next && !bitmap->host && bitmap->request->options->fast_paths & DCI_FAST_ORDER &&
        (bitmap->ends ? translate_in_order(t, tile, out, next, &pointers, true)
                      : translate_in_order(t, tile, out, next, &pointers, false)))
        return pointers;
    *next = NULL;
    return bitmap->ends ? translate_bits(t, tile, out, true) : translate_bits(t, tile, out, false);
}

dci_slot dci_translate_note(const dci_translator *t, dci_note note)
{
    dci_slot slot = dci_slot_for_note(note) | (note.at & DCI_SLOT_POSITION);
    if (slot & DCI_SLOT_STAYS)
        return slot;
    if (note.vector_word > DCI_VECTOR_DATA)
        return slot | translate_end(t, note.at, note.vector_word);
    const uint64_t tag_mask = dci_noted_tag_mask(t->bitmap->request->catalog, &note);
    return slot |
           dci_translate(t->layout, dci_load_address(view_at(t, note.at)) & ~tag_mask, note.shift);
}
