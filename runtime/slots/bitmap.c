/* Each batch of the layout has a writer, which ors the masks of its extents into the bitmap a word
 * at a time. Long arrays are set aside, and shared among all writers at the end. A misaligned slot
 * can have no bit, and gets a note instead. */
#include "bitmap.h"

#include "base/error.h"
#include "types/form_slots.h"

enum { LONG_ARRAY = 4096, GROUP_TILES = 32, PARALLEL_TILES = 256, RECENT_FORMS = 16 };

/* Elements of one form. `delta` leads from their offsets to their source addresses. */
typedef struct {
    const dci_form *form;
    uint64_t offset, count, delta;
} elements;

/* Bits that are not stored yet: an atomic store for each would be slow. */
typedef struct {
    uint64_t word, bits, ends;
} pending_bits;

/* The lowest bit of each stands for the same word of the copy. */
typedef struct {
    uint64_t slots, hosts, ends;
} masks;

/* One batch's way to the bitmap. */
typedef struct dci_bit_writer {
    const dci_slot_bitmap *bitmap;
    pending_bits pending;
    uint64_t delta; /* of the elements at hand */
    struct {
        const dci_form *form;
        uintptr_t end;
    } recent[RECENT_FORMS]; /* how far the bits of some forms are set */
    dci_notes misaligned;
    DCI_ARRAY_OF(elements) long_arrays; /* left for all threads to share */
    bool failed;
} writer;

typedef struct {
    dci_range tiles;
    void (*job)(void *state, dci_range tiles);
    void *state;
} sweep;

static void sweep_group(void *state, size_t group, int thread)
{
    (void)thread;
    const sweep *s = state;
    size_t from = s->tiles.from + group * GROUP_TILES;
    s->job(s->state, (dci_range){from, dci_min(from + GROUP_TILES, s->tiles.to)});
}

void dci_over_bitmap(const dci_slot_bitmap *bitmap, void (*job)(void *state, dci_range tiles),
                     void *state)
{
    for (const dci_range *r = bitmap->tiles; r < bitmap->tiles + bitmap->range_count; r++)
        dci_parallel(
            dci_threads_for(bitmap->request->options->threads, r->to - r->from, PARALLEL_TILES),
            dci_divide_up(r->to - r->from, GROUP_TILES), sweep_group, &(sweep){*r, job, state});
}

static void clear_tiles(void *state, dci_range tiles)
{
    const dci_slot_bitmap *bitmap = state;
    size_t first = tiles.from * DCI_TILE_WORDS;
    size_t bytes = (tiles.to - tiles.from) * DCI_TILE_WORDS * sizeof(uint64_t);
    memset((void *)(bitmap->followed + first), 0, bytes);
    if (bitmap->host)
        memset((void *)(bitmap->host + first), 0, bytes);
    if (bitmap->ends)
        memset((void *)(bitmap->ends + first), 0, bytes);
}

static dc_status start(dci_listener *listener, const dci_range *ranges, size_t count,
                       size_t batches)
{
    dci_slot_bitmap *b = (dci_slot_bitmap *)listener;
    uint64_t end = 0;
    for (size_t i = 0; i < count; i++) {
        uint64_t first = ranges[i].from / DCI_TILE_BYTES;
        if (!i || first > end)
            b->tiles[b->range_count++].from = first;
        b->tiles[b->range_count - 1].to = end = dci_divide_up(ranges[i].to, DCI_TILE_BYTES);
    }
    size_t words = end * DCI_TILE_WORDS;
    const bool has_host = b->request->catalog->has_host,
               has_ends = b->request->catalog->has_vectors;
    b->followed = dci_allocate((1u + has_host + has_ends) * words * sizeof(uint64_t));
    b->writers = dci_allocate_zeroed(batches * sizeof *b->writers);
    if (!b->followed || !b->writers)
        return DCI_NO_MEMORY();
    b->host = has_host ? b->followed + words : NULL;
    b->ends = has_ends ? b->followed + (1u + has_host) * words : NULL;
    while (b->writer_count < batches)
        b->writers[b->writer_count++].bitmap = b;
    dci_over_bitmap(b, clear_tiles, b);
    return DC_OK;
}

static void store_bits(_Atomic uint64_t *words, uint64_t word, uint64_t bits)
{
    if (bits)
        atomic_fetch_or_explicit(&words[word], bits, memory_order_relaxed);
}

static inline void store_pending(const dci_slot_bitmap *bitmap, const pending_bits *p)
{
    store_bits(bitmap->followed, p->word, p->bits);
    store_bits(bitmap->ends, p->word, p->ends);
}

static inline void add_bits(const dci_slot_bitmap *bitmap, pending_bits *p, pending_bits more)
{
    if (more.word != p->word) {
        store_pending(bitmap, p);
        *p = (pending_bits){more.word, 0, 0};
    }
    p->bits |= more.bits;
    p->ends |= more.ends;
}

/* The lowest bit of each mask stands for the word at `offset`. */
static inline __attribute__((always_inline)) void
add_masks(const dci_slot_bitmap *bitmap, pending_bits *p, uint64_t offset, masks m)
{
    uint64_t word = offset / DCI_BITMAP_WORD_BYTES;
    unsigned shift = offset / 8 % 64;
    add_bits(bitmap, p, (pending_bits){word, m.slots << shift, m.ends << shift});
    uint64_t upper = m.slots >> 1 >> (63 - shift);
    if (upper)
        add_bits(bitmap, p, (pending_bits){word + 1, upper, m.ends >> 1 >> (63 - shift)});
    if (m.hosts) {
        store_bits(bitmap->host, word, m.hosts << shift);
        store_bits(bitmap->host, word + 1, m.hosts >> 1 >> (63 - shift));
    }
}

static inline masks masks_of(const dci_form *form)
{
    return (masks){form->slot_mask, form->host_mask, form->end_mask};
}

static void add_slot(void *state, uint64_t offset, bool host, dci_vector_word word)
{
    writer *w = state;
    if (offset % 8 == 0)
        add_masks(w->bitmap, &w->pending, offset, (masks){!host, host, word != DCI_NO_VECTOR});
    else
        w->failed |=
            !DCI_PUSH(&w->misaligned, (dci_note){.at = offset + w->delta,
                                                 .kind = host ? DCI_NOTE_HOST : DCI_NOTE_FOLLOWED,
                                                 .vector_word = word});
}

static inline void add_elements(writer *w, elements e)
{
    const dci_form *form = e.form;
    uint64_t end = e.offset + e.count * form->size;
    if (form->masked && e.offset % 8 == 0) {
        const uint64_t size = form->size;
        const masks one = masks_of(form);
        pending_bits p = w->pending;
        uint64_t offset = e.offset;
        /* As many elements as a word of the bitmap holds take one mask together. */
        if (e.count * size >= DCI_BITMAP_WORD_BYTES) {
            const uint64_t step = DCI_BITMAP_WORD_BYTES / size * size;
            const uint64_t used = UINT64_MAX >> (64 - step / 8);
            const masks all = {dci_repeat_bits(one.slots, size / 8) & used,
                               dci_repeat_bits(one.hosts, size / 8) & used,
                               dci_repeat_bits(one.ends, size / 8) & used};
            for (; end - offset >= step; offset += step)
                add_masks(w->bitmap, &p, offset, all);
        }
        for (; offset < end; offset += size)
            add_masks(w->bitmap, &p, offset, one);
        w->pending = p;
        return;
    }
    w->delta = e.delta;
    for (uint64_t offset = e.offset; offset < end; offset += form->size)
        dci_form_slots(form, offset, add_slot, w);
}

/* Extents come in order of source address. So of many that overlap, each needs bits only for the
 * elements past the end of the one before. Gives the address of the first of those. */
static uintptr_t skip_overlap(writer *w, const dci_form *form, uintptr_t start, uint64_t bytes)
{
    __auto_type recent = &w->recent[form->id % RECENT_FORMS];
    uintptr_t done = recent->end;
    if (recent->form != form || done <= start || (done - start) % form->size)
        done = start;
    recent->form = form;
    recent->end = dci_max(done, start + bytes);
    return done;
}

static void add_extent(writer *w, const dci_form *form, const dci_piece *piece)
{
    uintptr_t first = skip_overlap(w, form, piece->source, dci_piece_bytes(piece));
    for (uint64_t offset = dci_offset_in(piece, first); offset < dci_piece_end(piece);) {
        elements e = {form, offset,
                      dci_min((dci_piece_end(piece) - offset) / form->size, LONG_ARRAY),
                      dci_source_in(piece, 0)};
        if (e.count < LONG_ARRAY)
            add_elements(w, e);
        else
            w->failed |= !DCI_PUSH(&w->long_arrays, e);
        offset += e.count * form->size;
    }
}

static void hear(dci_listener *listener, size_t batch, const dci_form *form,
                 const dci_piece *pieces, size_t count)
{
    const dci_slot_bitmap *bitmap = (dci_slot_bitmap *)listener;
    writer *w = &bitmap->writers[batch];
    const uint64_t size = form->masked ? form->size : 0;
    const masks one = masks_of(form);
    pending_bits p = w->pending;
    for (const dci_piece *piece = pieces; piece < pieces + count; piece++) {
        if (dci_piece_bytes(piece) == size && piece->offset % 8 == 0) {
            add_masks(bitmap, &p, piece->offset, one);
            continue;
        }
        w->pending = p;
        add_extent(w, form, piece);
        p = w->pending;
    }
    w->pending = p;
}

void dci_open_bitmap(dci_slot_bitmap *bitmap, const dci_request *request)
{
    *bitmap = (dci_slot_bitmap){.listener = {start, hear}, .request = request};
}

/* Each writer takes an equal share of every writer's long arrays. */
static void finish_writer(void *state, size_t index, int thread)
{
    (void)thread;
    const dci_slot_bitmap *b = state;
    writer *w = &b->writers[index];
    for (size_t i = 0; i < b->writer_count; i++) {
        const writer *owner = &b->writers[i];
        size_t share = (index + i) % b->writer_count, count = owner->long_arrays.count;
        size_t end = count ? dci_part_start(count, b->writer_count, share + 1) : 0;
        for (size_t k = count ? dci_part_start(count, b->writer_count, share) : 0; k < end; k++)
            add_elements(w, owner->long_arrays.data[k]);
    }
    store_pending(b, &w->pending);
}

dc_status dci_finish_bitmap(dci_slot_bitmap *bitmap, dci_notes *notes)
{
    size_t long_arrays = 0;
    for (size_t i = 0; i < bitmap->writer_count; i++)
        long_arrays += bitmap->writers[i].long_arrays.count;
    dci_parallel(dci_threads_for(bitmap->request->options->threads, long_arrays, 4),
                 bitmap->writer_count, finish_writer, bitmap);
    for (const writer *w = bitmap->writers; w && w < bitmap->writers + bitmap->writer_count; w++)
        if (w->failed || !DCI_APPEND(notes, w->misaligned.data, w->misaligned.count))
            return DCI_NO_MEMORY();
    return DC_OK;
}

void dci_close_bitmap(dci_slot_bitmap *bitmap)
{
    for (size_t i = 0; i < bitmap->writer_count; i++) {
        DCI_FREE(&bitmap->writers[i].misaligned);
        DCI_FREE(&bitmap->writers[i].long_arrays);
    }
    dci_free(bitmap->writers);
    dci_free((void *)bitmap->followed);
    dci_open_bitmap(bitmap, bitmap->request);
}
