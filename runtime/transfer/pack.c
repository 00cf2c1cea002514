/* A range of the copy is cut into parts, which threads take in turn. Each finds its first piece by
 * binary search, and goes on from there in order.
 *
 * Packing streams past the cache, since the host won't read those bytes again. A cache line that is
 * streamed in bits is written once for each, so a tile with small pieces or slots is first put
 * together in the cache. Unpacking copies the stretches between the slots. */
#include "pack.h"

#include "base/parallel.h"
#include "base/phase.h"

enum {
    PARALLEL_BYTES = 1 << 20,
    PART_BYTES = 8 * DCI_TILE_BYTES,
    LARGE_PIECE = 1024,
    PIECES_AHEAD = 48
};

static const char zeros[DCI_TILE_BYTES];

/* A range of a copy, in parts that start on multiples of PART_BYTES. */
typedef struct {
    const dci_packing *packing;
    uint64_t from, to;
    char *bytes; /* those at `from` */
    dci_copiers copy;
} job;

static uint64_t part_start(const job *j, size_t part)
{
    uint64_t start = (j->from / PART_BYTES + part) * PART_BYTES;
    return dci_min(dci_max(start, j->from), j->to);
}

static void run(job *j, dci_job *do_part)
{
    size_t parts = j->from < j->to ? dci_divide_up(j->to, PART_BYTES) - j->from / PART_BYTES : 0;
    j->copy = dci_copiers_for(j->to - j->from);
    dci_parallel(dci_threads_for(j->packing->threads, j->to - j->from, PARALLEL_BYTES), parts,
                 do_part, j);
}

static void write_slots(const dci_packing *packing, dci_slot_cursor slots, dci_range range,
                        char *out)
{
    /* For all that the compiler knows, each write may change `*packing`. */
    const __auto_type filling = packing->filling;
    const uintptr_t base = packing->base;
    const bool has_tags = packing->table->tag_masks.count || packing->table->has_bare_tags;
    while (dci_next_slot(&slots)) {
        const dci_slot slot = *slots.slot;
        const bool is_host = (slot & DCI_SLOT_KIND) == DCI_SLOT_HOST;
        if (is_host && filling == DCI_SLOTS_CLONED && !dci_is_left_behind(slot))
            continue;
        uint64_t value = filling == DCI_SLOTS_ZEROED ? 0 : dci_slot_value(slot, base);
        const dci_range word = {slots.offset,
                                is_host ? dci_slot_end(&slots) : slots.offset + sizeof value};
        if (!has_tags && word.from >= range.from && word.to <= range.to &&
            word.to - word.from == sizeof value) {
            memcpy(out + (word.from - range.from), &value, sizeof value);
            continue;
        }
        /* The slot has a tag, is short, or lies partly outside the range. */
        uint64_t tag = 0;
        dci_copy_overlap(&tag, word, out, range);
        value |= tag & dci_tag_mask_at(packing->table, word.from);
        dci_copy_overlap(out, range, &value, word);
    }
}

void dci_write_slots(const dci_packing *packing, dci_range range, char *out)
{
    write_slots(packing, dci_slots_over(packing->table, range.from, range.to), range, out);
}

/* Copies pieces as long as they end by `to`, and stops at `last` at the latest. `base` is where
 * offset 0 would go. This loop is most of the time of a copy of short rows. */
static __attribute__((noinline)) const dci_piece *copy_whole(const dci_piece *piece,
                                                             const dci_piece *last, uint64_t to,
                                                             uintptr_t base, unsigned moving,
                                                             dci_copier *copy)
{
    enum { LINE = 64 };
    for (; piece < last && dci_piece_end(piece) <= to; piece++) {
        dci_read_ahead(piece);
        __builtin_prefetch((const void *)piece[PIECES_AHEAD].source);
        __builtin_prefetch((const void *)(piece[PIECES_AHEAD].source + LINE));
        if (dci_piece_flags(piece) & moving)
            copy((void *)(base + piece->offset), (const void *)piece->source,
                 dci_piece_bytes(piece));
    }
    return piece;
}

/* Copies the pieces from `piece` on into zeros at `out`. Gives the first that ends after `to`. */
static const dci_piece *assemble(const dci_packing *packing, dci_copier *copy,
                                 const dci_piece *piece, uint64_t from, uint64_t to, char *out)
{
    const dci_piece *last = dci_pieces_end(packing->layout);
    const unsigned moving = packing->moving;
    while (piece < last && piece->offset < to) {
        uint64_t start = dci_max(piece->offset, from), end = dci_min(dci_piece_end(piece), to);
        if (dci_piece_flags(piece) & moving)
            copy(out + (start - from), (const void *)dci_source_in(piece, start), end - start);
        if (dci_piece_end(piece) > to)
            break;
        if (last - ++piece > PIECES_AHEAD)
            piece = copy_whole(piece, last - PIECES_AHEAD, to, (uintptr_t)out - from, moving, copy);
    }
    return piece;
}

/* The same, gaps and all, for pieces that are large enough to stream one by one. */
static const dci_piece *stream_pieces(const dci_packing *packing, dci_copier *copy,
                                      const dci_piece *piece, uint64_t from, uint64_t to, char *out)
{
    const dci_piece *last = dci_pieces_end(packing->layout);
    for (uint64_t at = from, end; at < to; at = end) {
        bool inside = piece < last && piece->offset <= at;
        end = piece == last ? to : dci_min(inside ? dci_piece_end(piece) : piece->offset, to);
        bool sent = inside && dci_piece_flags(piece) & packing->moving;
        copy(out + (at - from), sent ? (const char *)dci_source_in(piece, at) : zeros, end - at);
        piece += inside && end == dci_piece_end(piece);
    }
    return piece;
}

void dci_pack_part(const dci_packing *packing, dci_copiers copiers, dci_range range, char *out)
{
    enum { FEW = DCI_TILE_BYTES / LARGE_PIECE };
    uint64_t from = range.from, to = range.to;
    _Alignas(64) char tile[DCI_TILE_BYTES];
    const dci_piece *piece = dci_piece_from(packing->layout, from),
                    *last = dci_pieces_end(packing->layout);
    for (uint64_t end; from < to; out += end - from, from = end) {
        end = dci_min(dci_round_up(from + 1, DCI_TILE_BYTES), to);
        /* Bytes that a relocation will overwrite need not be read. */
        if (packing->filling == DCI_SLOTS_LATER && dci_is_all_slots(packing->table, from)) {
            copiers.stream(out, zeros, end - from);
            piece = dci_piece_from(packing->layout, end);
            continue;
        }
        dci_slot_cursor slots = {0};
        if (packing->filling != DCI_SLOTS_LATER)
            slots = dci_slots_over(packing->table, from, end);
        if (!dci_has_next_slot(&slots) && (last - piece <= FEW || piece[FEW].offset >= end)) {
            piece = stream_pieces(packing, copiers.stream, piece, from, end, out);
            continue;
        }
        char *work = copiers.stream == memcpy ? out : tile;
        memset(work, 0, end - from);
        piece = assemble(packing, copiers.small, piece, from, end, work);
        write_slots(packing, slots, (dci_range){from, end}, work);
        if (work == tile)
            copiers.stream(out, tile, end - from);
    }
}

static void pack_part(void *state, size_t part, int thread)
{
    (void)thread;
    const job *j = state;
    uint64_t from = part_start(j, part);
    dci_pack_part(j->packing, j->copy, (dci_range){from, part_start(j, part + 1)},
                  j->bytes + (from - j->from));
    dci_finish_streaming();
}

void dci_pack(const dci_packing *packing, dci_range range, char *out)
{
    DCI_IN_PHASE(DCI_PHASE_PACK, run(&(job){packing, range.from, range.to, out, {0}}, pack_part));
}

/* Memory is read-only page by page, so a page in which something differs may be written whole. */
void dci_write_changes(char *to, const char *from, size_t bytes)
{
    enum { PAGE = 4096 };
    for (size_t at = 0, count; at < bytes; at += count) {
        count = dci_min(bytes - at, PAGE - (uintptr_t)(to + at) % PAGE);
        if (memcmp(to + at, from + at, count) != 0)
            memcpy(to + at, from + at, count);
    }
}

static inline void put_back(const job *j, const dci_piece *piece, uint64_t from, uint64_t to)
{
    if (from >= to)
        return;
    char *host = (char *)dci_source_in(piece, from);
    const char *in = j->bytes + (from - j->from);
    if (!(dci_piece_travel(piece) & DCI_BACK))
        dci_write_changes(host, in, to - from);
    else if (to - from >= LARGE_PIECE)
        j->copy.stream(host, in, to - from);
    else
        j->copy.small(host, in, to - from);
}

/* The tags of the slots at these offsets, as far as those lie in the piece. */
static void put_back_tags(const job *j, const dci_piece *piece, dci_range range)
{
    const dci_ordered *masks = &j->packing->table->tag_masks;
    dci_ordered_cursor cursor =
        dci_ordered_from(masks, range.from - dci_min(range.from, sizeof(void *) - 1), 0);
    for (const dci_entry *tagged; (tagged = dci_ordered_next(&cursor, range.to));) {
        const dci_range word = {tagged->key, tagged->key + sizeof(void *)};
        uint64_t value = 0;
        dci_copy_overlap(&value, word, j->bytes + (range.from - j->from), range);
        dci_write_word((char *)dci_source_in(piece, range.from), range, word, value,
                       ~tagged->number);
    }
}

static void unpack_range(const job *j, uint64_t from, uint64_t to)
{
    enum { AHEAD = 16 };
    const dci_layout *layout = j->packing->layout;
    const unsigned moving = j->packing->moving;
    const bool has_tags = j->packing->table->tag_masks.count;
    uint64_t at = from;
    const dci_piece *last = dci_pieces_end(layout);
    dci_slot_cursor slots = dci_slots_over(j->packing->table, at, to);
    bool slot_ahead = dci_next_slot(&slots);
    for (const dci_piece *piece = dci_piece_from(layout, at); piece < last && piece->offset < to;
         piece++) {
        if (!(dci_piece_flags(piece) & moving))
            continue;
        if (piece + AHEAD < last && dci_piece_bytes(piece) < LARGE_PIECE)
            dci_prefetch_to_write((const void *)piece[AHEAD].source);
        uint64_t end = dci_min(dci_piece_end(piece), to);
        at = dci_max(at, piece->offset);
        if (has_tags)
            put_back_tags(j, piece, (dci_range){dci_max(piece->offset, from), end});
        for (; slot_ahead && slots.offset < end; slot_ahead = dci_next_slot(&slots)) {
            put_back(j, piece, at, slots.offset);
            at = dci_max(at, dci_slot_end(&slots));
        }
        put_back(j, piece, at, end);
    }
}

static void unpack_part(void *state, size_t part, int thread)
{
    (void)thread;
    const job *j = state;
    uint64_t from = part_start(j, part);
    const uint64_t to = part_start(j, part + 1);
    while (from < to && dci_is_all_slots(j->packing->table, from))
        from = dci_round_up(from + 1, DCI_TILE_BYTES);
    if (from < to)
        unpack_range(j, from, to);
    dci_finish_streaming();
}

void dci_unpack(const dci_packing *packing, dci_range range, const char *in)
{
    DCI_IN_PHASE(DCI_PHASE_UNPACK,
                 run(&(job){packing, range.from, range.to, (char *)in, {0}}, unpack_part));
}
