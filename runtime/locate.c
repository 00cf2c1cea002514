/* Finds pieces, by source address or by offset. */
#include "plan.h"

enum { FENCE_PIECES = 64, FENCED_ZONE = 4096, BATCH = 32 };

static inline bool holds(const dci_piece *piece, uintptr_t address)
{
    return address - piece->source < dci_piece_bytes(piece);
}

/* Pointers mostly lead on from where the last one led. */
static inline const dci_piece *near(const dci_plan *plan, const dci_piece *hint, uintptr_t address)
{
    if (hint + 1 < plan->pieces + plan->piece_count && holds(hint + 1, address))
        return hint + 1;
    return holds(hint, address) ? hint : NULL;
}

static const dci_piece *search(const dci_piece *pieces, size_t count, uintptr_t address)
{
    while (count > 1) {
        size_t half = count / 2;
        pieces += half & -(size_t)(pieces[half].source <= address);
        count -= half;
    }
    return holds(pieces, address) ? pieces : NULL;
}

static const dci_piece *search_zones(const dci_plan *plan, size_t first_zone, uintptr_t address)
{
    for (const dci_zone *z = plan->zones + first_zone; z < plan->zones + plan->zone_count; z++) {
        const dci_piece *piece =
            address >= z->pieces->source ? search(z->pieces, z->count, address) : NULL;
        if (piece)
            return piece;
    }
    return NULL;
}

const dci_piece *dci_piece_of(const dci_plan *plan, uintptr_t address, const dci_piece *hint)
{
    const dci_piece *piece = hint ? near(plan, hint, address) : NULL;
    return piece ? piece : search_zones(plan, 0, address);
}

/* Finds each address's two fences, all in step, and guesses its piece from where it lies between
 * them. The guesses are asked of memory together. */
static void guess(const dci_plan *plan, const uintptr_t *addresses, size_t count, size_t *guesses)
{
    const dci_zone *zone = plan->zones;
    size_t fence[BATCH] = {0};
    for (size_t left = dci_divide_up(zone->count, FENCE_PIECES); left > 1; left -= left / 2) {
        size_t half = left / 2;
        for (size_t i = 0; i < count; i++)
            fence[i] += half & -(size_t)(plan->fences[fence[i] + half] <= addresses[i]);
    }
    for (size_t i = 0; i < count; i++) {
        uintptr_t low = plan->fences[fence[i]], width = plan->fences[fence[i] + 1] - low;
        int64_t within = (int64_t)dci_min(addresses[i] - low, width - 1);
        size_t step = (size_t)(int)((float)within * FENCE_PIECES / (float)(int64_t)width + 0.01f);
        guesses[i] =
            dci_min(fence[i] * FENCE_PIECES + dci_min(step, FENCE_PIECES - 1), zone->count - 1);
        __builtin_prefetch(&zone->pieces[guesses[i]]);
        __builtin_prefetch(&zone->pieces[guesses[i]].bytes_and_flags);
    }
}

static const dci_piece *from_guess(const dci_plan *plan, size_t guessed, uintptr_t address)
{
    const dci_zone *zone = plan->zones;
    const dci_piece *piece = &zone->pieces[guessed], *last = &zone->pieces[zone->count - 1];
    if (holds(piece, address))
        return piece;
    /* The fences bound both scans. */
    while (piece > zone->pieces && piece->source > address)
        piece--;
    while (piece < last && piece[1].source <= address)
        piece++;
    return holds(piece, address) ? piece : search_zones(plan, 1, address);
}

/* Gives the piece of the last of them, or NULL. */
static const dci_piece *translate_batch(const dci_plan *plan, const uintptr_t *values,
                                        const size_t *places, size_t count, dci_slot *slots)
{
    size_t guesses[BATCH];
    const dci_piece *piece = NULL;
    if (plan->fences)
        guess(plan, values, count, guesses);
    for (size_t i = 0; i < count; i++) {
        piece = plan->fences ? from_guess(plan, guesses[i], values[i])
                             : search_zones(plan, 0, values[i]);
        slots[places[i]] |= piece ? dci_slot_to((int64_t)dci_offset_in(piece, values[i]))
                                  : dci_translate(plan, values[i], 0);
    }
    return piece;
}

void dci_translate_all(const dci_plan *plan, const uintptr_t *values, size_t count, dci_slot *slots)
{
    const dci_piece *hint = plan->pieces, *last = plan->pieces + plan->piece_count - 1;
    /* While pointers lead on from where the last one led, a miss is looked up at once, to find
     * the thread again. Otherwise misses wait for each other. */
    size_t patience = 1;
    for (size_t i = 0; i < count;) {
        uintptr_t missed[BATCH];
        size_t places[BATCH], misses = 0, hits = 0;
        for (; i < count && misses < patience; i++) {
            uintptr_t value = values[i];
            if (hint < last && holds(hint + 1, value)) {
                hint++;
            } else if (!holds(hint, value)) {
                missed[misses] = value;
                places[misses] = i;
                misses += value != 0;
                continue;
            }
            slots[i] |= dci_slot_to((int64_t)dci_offset_in(hint, value));
            hits++;
        }
        const dci_piece *found = translate_batch(plan, missed, places, misses, slots);
        hint = found ? found : hint;
        patience = hits ? 1 : dci_min(2 * patience, BATCH);
    }
}

dci_slot dci_translate(const dci_plan *plan, uintptr_t value, int64_t shift)
{
    if (!value)
        return 0;
    uintptr_t address = value + (uint64_t)shift;
    const dci_piece *piece = dci_piece_of(plan, address, NULL);
    if (!piece) {
        piece = dci_piece_of(plan, address - 1, NULL);
        if (!piece || !(dci_piece_flags(piece) & DCI_END_POINTED))
            return 0;
    }
    return dci_slot_to((int64_t)dci_offset_in(piece, address) - shift);
}

const dci_piece *dci_piece_from(const dci_plan *plan, uint64_t offset)
{
    size_t low = 0, high = plan->piece_count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (dci_piece_end(&plan->pieces[middle]) <= offset)
            low = middle + 1;
        else
            high = middle;
    }
    return plan->pieces + low;
}

bool dci_in_one_block(const dci_plan *plan, const dci_piece *piece, uint64_t offset, uint64_t bytes)
{
    const dci_piece *end = plan->pieces + plan->piece_count;
    while (dci_piece_end(piece) - offset < bytes)
        if (++piece == end || !(dci_piece_flags(piece) & DCI_JOINED))
            return false;
    return true;
}

uintptr_t dci_source_at(const dci_plan *plan, uint64_t offset)
{
    const dci_piece *piece = dci_piece_from(plan, offset);
    if (piece < plan->pieces + plan->piece_count && piece->offset <= offset)
        return dci_source_in(piece, offset);
    if (piece > plan->pieces && dci_piece_end(piece - 1) == offset)
        return dci_source_in(piece - 1, offset);
    return 0;
}

bool dci_index_zones(dci_plan *plan)
{
    for (size_t i = 1; i < plan->zone_count; i++)
        for (dci_zone *z = &plan->zones[i]; z > plan->zones && z[-1].count < z->count; z--) {
            dci_zone larger = *z;
            *z = z[-1];
            z[-1] = larger;
        }
    const dci_zone *zone = plan->zones;
    if (zone->count < FENCED_ZONE)
        return true;
    size_t count = dci_divide_up(zone->count, FENCE_PIECES);
    plan->fences = dci_allocate((count + 1) * sizeof *plan->fences);
    if (!plan->fences)
        return false;
    for (size_t i = 0; i < count; i++)
        plan->fences[i] = zone->pieces[i * FENCE_PIECES].source;
    plan->fences[count] = zone->pieces[zone->count - 1].source + 1;
    return true;
}
