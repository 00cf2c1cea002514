/* Finds pieces by binary search: among all of them for an offset, and zone by zone for an address.
 */
#include "layout.h"

#include <stdlib.h>

/* Pointers mostly lead on from where the last one led. */
static inline const dci_piece *near(const dci_layout *layout, const dci_piece *hint,
                                    uintptr_t address)
{
    if (hint + 1 < dci_pieces_end(layout) && dci_piece_holds(hint + 1, address))
        return hint + 1;
    return dci_piece_holds(hint, address) ? hint : NULL;
}

const dci_piece *dci_search_zone(const dci_zone *zone, uintptr_t address)
{
    const dci_piece *piece = zone->pieces;
    for (size_t count = zone->count; count > 1; count -= count / 2)
        piece += count / 2 & -(size_t)(piece[count / 2].source <= address);
    return piece;
}

static const dci_piece *search(const dci_zone *zone, uintptr_t address)
{
    const dci_piece *piece = dci_search_zone(zone, address);
    return dci_piece_holds(piece, address) ? piece : NULL;
}

static const dci_piece *search_blocks(const dci_layout *layout, uintptr_t address)
{
    size_t next = DCI_LOWER_BOUND(&layout->block_starts, address + 1);
    const dci_block_start *block = next ? &layout->block_starts.data[next - 1] : NULL;
    const dci_piece *piece =
        block ? dci_piece_at(layout, block->offset + (address - block->source)) : NULL;
    return piece && dci_piece_holds(piece, address) ? piece : NULL;
}

const dci_piece *dci_piece_of(const dci_layout *layout, uintptr_t address, const dci_piece *hint)
{
    const dci_piece *piece = hint ? near(layout, hint, address) : NULL;
    for (const dci_zone *z = layout->zones; !piece && z < layout->zones + layout->zone_count; z++)
        piece = address >= z->pieces->source ? search(z, address) : NULL;
    return piece || !layout->block_starts.count ? piece : search_blocks(layout, address);
}

dci_slot dci_translate(const dci_layout *layout, uintptr_t value, int64_t shift)
{
    if (!value)
        return 0;
    uintptr_t address = value + (uint64_t)shift;
    const dci_piece *piece = dci_piece_of(layout, address, NULL);
    if (!piece) {
        piece = dci_piece_of(layout, address - 1, NULL);
        if (!piece || !(dci_piece_flags(piece) & DCI_END_POINTED))
            return 0;
    }
    return dci_slot_to((int64_t)dci_offset_in(piece, address) - shift);
}

const dci_piece *dci_piece_from(const dci_layout *layout, uint64_t offset)
{
    size_t low = 0, high = layout->piece_count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (dci_piece_end(&layout->pieces[middle]) <= offset)
            low = middle + 1;
        else
            high = middle;
    }
    return layout->pieces + low;
}

const dci_piece *dci_piece_at(const dci_layout *layout, uint64_t offset)
{
    const dci_piece *piece = dci_piece_from(layout, offset);
    return piece < dci_pieces_end(layout) && piece->offset <= offset ? piece : NULL;
}

uint64_t dci_bytes_in_block(const dci_layout *layout, const dci_piece *piece, uint64_t offset,
                            uint64_t bytes)
{
    while (dci_piece_end(piece) - offset < bytes && piece + 1 < dci_pieces_end(layout) &&
           dci_piece_flags(piece + 1) & DCI_JOINED)
        piece++;
    return dci_min(bytes, dci_piece_end(piece) - offset);
}

uint64_t dci_back_in_block(const dci_layout *layout, uint64_t offset, uint64_t bytes)
{
    const dci_piece *piece = dci_piece_at(layout, offset);
    uint64_t earliest = offset - dci_min(offset, bytes);
    while (piece && piece->offset > earliest && dci_piece_flags(piece) & DCI_JOINED)
        piece--;
    return piece ? dci_max(earliest, piece->offset) : offset;
}

unsigned dci_flags_in(const dci_layout *layout, dci_range range)
{
    unsigned flags = 0;
    for (const dci_piece *p = dci_piece_from(layout, range.from);
         range.from < range.to && p < dci_pieces_end(layout) && p->offset < range.to; p++)
        flags |= dci_piece_flags(p);
    return flags;
}

uint64_t dci_next_seam(const dci_layout *layout, uint64_t offset)
{
    size_t low = 0;
    for (size_t high = layout->seam_count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (layout->seams[middle] <= offset)
            low = middle + 1;
        else
            high = middle;
    }
    return low < layout->seam_count ? layout->seams[low] : UINT64_MAX;
}

static int compare_with_scratch(const void *offset, const void *element)
{
    const dci_scratch *s = element;
    return *(const uint64_t *)offset < s->offset ? -1
                                                 : *(const uint64_t *)offset > s->offset + s->bytes;
}

const dci_scratch *dci_buffer_at(const dci_scratches *all, uint64_t offset)
{
    return all->count
               ? bsearch(&offset, all->data, all->count, sizeof *all->data, compare_with_scratch)
               : NULL;
}

uintptr_t dci_source_at(const dci_layout *layout, uint64_t offset)
{
    const dci_piece *piece = dci_piece_from(layout, offset);
    if (piece < dci_pieces_end(layout) && piece->offset <= offset)
        return dci_source_in(piece, offset);
    if (piece > layout->pieces && dci_piece_end(piece - 1) == offset)
        return dci_source_in(piece - 1, offset);
    return 0;
}
