/* Makes the slot table of a new copy. A first pass counts each tile's slots. A second fills the
 * tiles on all cores: it reads the pointers that the bitmap has, translates them together, and
 * merges in the slots that have notes. */
#include "layout/ranks.h"
#include "slots.h"

enum { PARALLEL_SLOTS = 16384, GROUP_TILES = 8, AHEAD = 32, TILE_SLOTS = DCI_TILE_BYTES / 8 };

typedef struct {
    dci_slot_table *table;
    const dci_layout *layout;
    const dci_slot_bitmap *bitmap;
    dci_notes *notes;
    const char *packed;
    uint64_t *counts; /* by tile */
    dci_ranks ranks;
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

/* The slots that the bitmap has in one tile, on their way to the table. A vector is one entry,
 * since its two ends follow from its data and its size. */
typedef struct {
    size_t count;
    dci_slot slots[TILE_SLOTS];
    uintptr_t values[TILE_SLOTS];
    uint64_t vector_bytes[TILE_SLOTS]; /* or NO_VECTOR. Only if the bitmap has `ends` */
} entries;

#define NO_VECTOR UINT64_MAX

static uint64_t ends_in(const dci_slot_bitmap *bitmap, size_t word)
{
    return load_word(bitmap->ends, word) & load_word(bitmap->followed, word);
}

/* The bits of the word at which a vector starts that has all three slots in this tile. */
static uint64_t vectors_in(const dci_slot_bitmap *bitmap, size_t word)
{
    const uint64_t ends = ends_in(bitmap, word);
    const uint64_t next = (word + 1) % DCI_TILE_WORDS ? ends_in(bitmap, word + 1) : 0;
    return load_word(bitmap->followed, word) & ~ends & (ends >> 1 | next << 63) &
           (ends >> 2 | next << 62);
}

/* Takes the ends of such vectors off the word's `bits`. `*vectors` comes in as those of the word
 * before, or 0 at the start of a tile, and becomes this word's. */
static inline uint64_t without_ends(const dci_slot_bitmap *bitmap, size_t word, uint64_t bits, uint64_t *vectors)
{
    const uint64_t before = *vectors, now = *vectors = vectors_in(bitmap, word);
    return bits & ~(before >> 63 | before >> 62 | now << 1 | now << 2);
}

/* For an end that lies apart from its data: in the next tile, or behind a slot with a note. */
static dci_slot translate_lone_end(const lister *l, uint64_t offset)
{
    return translate_end(l, offset, is_vector_end(l, offset - sizeof(void *)) ? DCI_VECTOR_CAPACITY : DCI_VECTOR_END);
}

/* Settles the word's entries whose values say nothing: DC_HOST slots, and lone ends. `listed` has the bits of all its entries, which are the last so far. */
static void settle_unusual(const lister *l, entries *e, size_t word, uint64_t listed)
{
    const uint64_t hosts = listed & ~load_word(l->bitmap->followed, word);
    for (uint64_t bits = hosts | (listed & ends_in(l->bitmap, word)); bits; bits &= bits - 1) {
        const unsigned bit = (unsigned)__builtin_ctzll(bits);
        const uint64_t offset = word * DCI_BITMAP_WORD_BYTES + bit * sizeof(void *);
        const size_t i = e->count - dci_count_bits(listed >> bit);
        e->values[i] = 0;
        e->slots[i] |= hosts >> bit & 1 ? DCI_SLOT_HOST : translate_lone_end(l, offset);
    }
}

/* `has_vectors` is a constant, and the compiler makes a loop for each case. */
static inline __attribute__((always_inline)) void read_entries(const lister *l, size_t tile,
                                                               entries *e, bool has_vectors)
{
    const dci_piece *piece = dci_piece_from(l->layout, (uint64_t)tile << DCI_TILE_BITS);
    const dci_piece *last = dci_pieces_end(l->layout);
    uintptr_t base = (uintptr_t)l->packed; /* where offset 0 would be read */
    uint64_t piece_end = l->packed ? UINT64_MAX : 0, vectors = 0;
    size_t count = 0;
    for (size_t word = tile * DCI_TILE_WORDS; word < (tile + 1) * DCI_TILE_WORDS; word++) {
        const uint64_t start = word * DCI_BITMAP_WORD_BYTES;
        uint64_t listed = load_word(l->bitmap->followed, word) | load_word(l->bitmap->host, word);
        if (has_vectors)
            listed = without_ends(l->bitmap, word, listed, &vectors);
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
        if (has_vectors || l->bitmap->host)
            settle_unusual(l, e, word, listed);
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

/* Writes the slots that the bitmap has in this tile, and gives how many of them are not NULL. */
static inline __attribute__((always_inline)) uint64_t
translate_bits(const lister *l, size_t tile, dci_slot *out, bool has_vectors)
{
    const dci_layout *layout = l->layout;
    entries e;
    read_entries(l, tile, &e, has_vectors);
    if (!l->ranks.count || !dci_translate_by_rank(&l->ranks, e.values, e.count, e.slots))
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

/* Where a thread has got to. */
typedef struct {
    const dci_piece *next; /* that the next pointer should lead to */
    uint64_t pointers;     /* that were not NULL */
} order;

/* Does the work of translate_bits in one short loop, if the tile lies in one piece and its pointers
 * each lead to the start of the next piece, as those of a series do. Otherwise it gives false. */
static inline __attribute__((always_inline)) bool translate_in_order(const lister *l, size_t tile, dci_slot *out, order *o, bool has_vectors)
{
    enum { MOST_LEAPS = 2 };
    const dci_layout *layout = l->layout;
    const uint64_t from = (uint64_t)tile << DCI_TILE_BITS;
    const dci_piece *holder = dci_piece_at(layout, from), *next = o->next;
    if (!holder || dci_piece_end(holder) < from + DCI_TILE_BYTES)
        return false;
    const char *const view = view_at(l, from);
    const dci_piece *const last = dci_pieces_end(layout);
    const dci_slot *const first = out;
    uint64_t vectors = 0, nulls = 0, leaps = 0;
    for (uint64_t start = 0; start < DCI_TILE_BYTES; start += DCI_BITMAP_WORD_BYTES) {
        const size_t word = (from + start) / DCI_BITMAP_WORD_BYTES;
        uint64_t bits = load_word(l->bitmap->followed, word);
        if (has_vectors)
            bits = without_ends(l->bitmap, word, bits, &vectors);
        dci_read_all_ahead(view + start, DCI_BITMAP_WORD_BYTES);
        for (; bits; bits &= bits - 1) {
            const unsigned bit = (unsigned)__builtin_ctzll(bits);
            const uint64_t position = start + bit * sizeof(void *);
            const uintptr_t value = dci_load_address(view + position);
            const bool is_vector = has_vectors && vectors >> bit & 1;
            if (has_vectors && !is_vector && is_vector_end(l, from + position)) {
                *out = position | translate_lone_end(l, from + position);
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
    *o = (order){next, o->pointers + (uint64_t)(out - first) - nulls};
    return true;
}

/* ---- The table ---- */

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
        slots[--count] = bit_is_later ? slots[--from_bits] : translate_note(l, note);
        pointers += bit_is_later ? 0 : points(slots[count]);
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
    order o = {l->layout->pieces, 0};
    bool in_order = l->bitmap->request->options->fast_paths & DCI_FAST_ORDER && !l->bitmap->host;
    for (size_t tile = from; tile < to; tile++) {
        dci_slot *slots = table->slots + table->tiles[tile];
        size_t count = table->tiles[tile + 1] - table->tiles[tile], first_note = note;
        while (note < l->notes->count && l->notes->data[note].at >> DCI_TILE_BITS == tile)
            note++;
        const size_t from_bits = count - (note - first_note);
        if (from_bits && in_order)
            in_order = l->bitmap->ends ? translate_in_order(l, tile, slots, &o, true) : translate_in_order(l, tile, slots, &o, false);
        if (from_bits && !in_order)
            pointers += l->bitmap->ends ? translate_bits(l, tile, slots, true)
                                        : translate_bits(l, tile, slots, false);
        pointers += merge_notes(l, slots, from_bits, count, first_note);
    }
    if (pointers + o.pointers)
        l->pointers += pointers + o.pointers;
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
    lister l = {table, layout, bitmap,
                notes, packed, .counts = dci_allocate_zeroed(tile_count * sizeof *l.counts)};
    bool listed = l.counts && dci_make_ranks(&l.ranks, layout, bitmap->request->options) &&
                  list(&l, tile_count);
    dci_ranks_free(&l.ranks);
    dci_free(l.counts);
    return listed;
}
