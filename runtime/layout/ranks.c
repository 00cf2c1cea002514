#include "ranks.h"

#include "base/parallel.h"

enum { STRETCH_BYTES = 64 * DCI_LEAST_ALIGN, GROUP_STRETCHES = 1024, STEP_BITS = 16 };
/* Fewer pieces stay in the cache themselves, and sparser ones would need too many stretches. */
enum { LEAST_PIECES = 16384, MOST_BYTES_EACH = 512 };

typedef struct dci_stretch {
    uint64_t starts;
    uint64_t offset_and_step; /* of the first piece, and from each to the next */
} stretch;

typedef struct {
    const dci_ranks *ranks;
    const dci_zone *zone;
} ranking;

static inline uint64_t bit_of(uintptr_t address)
{
    return (uint64_t)1 << address / DCI_LEAST_ALIGN % 64;
}

/* Takes the pieces from `piece` on that start before `end`, as far as they are evenly spaced. Gives
 * the first that starts later. */
static const dci_piece *fill_stretch(stretch *s, const dci_piece *piece, const dci_piece *last,
                                     uintptr_t end)
{
    *s = (stretch){0};
    if (piece == last || piece->source >= end)
        return piece;
    const uint64_t step = piece + 1 < last ? (uint16_t)(piece[1].offset - piece->offset) : 0;
    uint64_t starts = 0, expected = piece->offset;
    s->offset_and_step = expected << STEP_BITS | step;
    for (; piece < last && piece->source < end; piece++) {
        dci_read_ahead(piece);
        if (piece->offset == expected && piece->source % DCI_LEAST_ALIGN == 0) {
            starts |= bit_of(piece->source);
            expected += step;
        }
    }
    s->starts = starts;
    return piece;
}

static void fill_group(void *state, size_t group, int thread)
{
    (void)thread;
    const dci_ranks *ranks = ((const ranking *)state)->ranks;
    const dci_zone *zone = ((const ranking *)state)->zone;
    const size_t first = group * GROUP_STRETCHES;
    const uintptr_t start = ranks->start + first * STRETCH_BYTES;
    const dci_piece *piece = dci_search_zone(zone, start);
    piece += piece->source < start;
    for (size_t i = first; i < dci_min(first + GROUP_STRETCHES, ranks->count); i++)
        piece = fill_stretch(&ranks->stretches[i], piece, zone->pieces + zone->count,
                             ranks->start + (i + 1) * STRETCH_BYTES);
}

/* Blocks without slots are rows, which differ in size. */
bool dci_suits_ranks(const dci_zone *zone)
{
    return zone->count >= LEAST_PIECES && dci_piece_flags(zone->pieces) & DCI_HOLDS_SLOTS &&
           (zone->pieces[zone->count - 1].source - zone->pieces->source) / MOST_BYTES_EACH <=
               zone->count;
}

bool dci_make_ranks(dci_ranks *ranks, const dci_zone *zone, int threads)
{
    const uintptr_t start = zone->pieces->source / STRETCH_BYTES * STRETCH_BYTES;
    const size_t count = (zone->pieces[zone->count - 1].source - start) / STRETCH_BYTES + 1;
    stretch *stretches = dci_allocate(count * sizeof *stretches);
    if (!stretches)
        return false;
    *ranks = (dci_ranks){start, stretches, count};
    dci_parallel(threads, dci_divide_up(count, GROUP_STRETCHES), fill_group,
                 &(ranking){ranks, zone});
    return true;
}

void dci_ranks_free(dci_ranks *ranks)
{
    dci_free(ranks->stretches);
    *ranks = (dci_ranks){0};
}

bool dci_translate_by_rank(const dci_ranks *ranks, uintptr_t *values, size_t count, dci_slot *slots)
{
    enum { BATCH = 128 };
    const dci_ranks r = *ranks;
    uintptr_t remaining = 0;
    for (size_t from = 0; from < count; from += BATCH) {
        /* No branch here depends on a value, since NULLs may come in any order. */
        size_t places[BATCH], found = 0;
        for (size_t i = from; i < dci_min(from + BATCH, count); i++) {
            places[found] = i;
            found += values[i] != 0;
        }
        for (size_t k = 0; k < found; k++)
            __builtin_prefetch(
                &r.stretches[dci_min((values[places[k]] - r.start) / STRETCH_BYTES, r.count)]);
        for (size_t k = 0; k < found; k++) {
            const uintptr_t value = values[places[k]];
            const size_t index = (value - r.start) / STRETCH_BYTES;
            if (index >= r.count || value % DCI_LEAST_ALIGN ||
                !(r.stretches[index].starts & bit_of(value))) {
                remaining |= value;
                continue;
            }
            const stretch s = r.stretches[index];
            const uint64_t rank = dci_count_bits(s.starts & (bit_of(value) - 1));
            slots[places[k]] |= dci_slot_to(
                (int64_t)((s.offset_and_step >> STEP_BITS) + rank * (uint16_t)s.offset_and_step));
            values[places[k]] = 0;
        }
    }
    return !remaining;
}
