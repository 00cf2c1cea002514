/* The slots lie in one array, tile after tile, and each tile's are in order, so a lookup is a
 * binary search within one tile. A tile that gains or loses a slot first moves to an array of its
 * own, so that a change costs no more than its tile. */
#include "table.h"

#include <assert.h>

bool dci_slot_table_init(dci_slot_table *table, uint64_t bytes, size_t count)
{
    size_t tile_count = dci_divide_up(bytes, DCI_TILE_BYTES);
    uint64_t *words = dci_allocate((tile_count + 1 + count) * sizeof *words);
    *table = (dci_slot_table){0};
    if (words)
        *table = (dci_slot_table){words, words + tile_count + 1, tile_count, count, .moved = NULL};
    return words;
}

void dci_slot_table_free(dci_slot_table *table)
{
    for (size_t tile = 0; table->moved && tile < table->tile_count; tile++)
        DCI_FREE(&table->moved[tile]);
    dci_free(table->moved);
    dci_free(table->tiles);
    dci_ordered_free(&table->tag_masks);
    *table = (dci_slot_table){0};
}

/* The slots of the tile that holds this offset. */
static dci_tile tile_of(const dci_slot_table *table, uint64_t offset)
{
    size_t tile = offset >> DCI_TILE_BITS;
    if (table->moved && table->moved[tile].data)
        return table->moved[tile];
    return (dci_tile){table->slots + table->tiles[tile],
                      table->tiles[tile + 1] - table->tiles[tile], 0};
}

/* The tile's first slot at this offset or later. */
static dci_slot *search(dci_tile tile, uint64_t offset)
{
    size_t low = 0;
    for (size_t high = tile.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if ((tile.data[middle] & DCI_SLOT_POSITION) < (offset & DCI_SLOT_POSITION))
            low = middle + 1;
        else
            high = middle;
    }
    return tile.data + low;
}

static void enter_tile(dci_slot_cursor *cursor, uint64_t from)
{
    dci_tile tile = tile_of(cursor->table, from);
    cursor->tile_start = from & ~(uint64_t)DCI_SLOT_POSITION;
    cursor->next = from == cursor->tile_start ? tile.data : search(tile, from);
    cursor->end = cursor->to - cursor->tile_start < DCI_TILE_BYTES ? search(tile, cursor->to)
                                                                   : tile.data + tile.count;
}

dci_slot_cursor dci_slots_from(const dci_slot_table *table, uint64_t from, uint64_t to)
{
    dci_slot_cursor cursor = {.table = table};
    to = dci_min(to, (uint64_t)table->tile_count << DCI_TILE_BITS);
    if (from < to) {
        cursor.to = to;
        enter_tile(&cursor, from);
    }
    return cursor;
}

bool dci_next_tile(dci_slot_cursor *cursor)
{
    while (cursor->next == cursor->end && cursor->tile_start + DCI_TILE_BYTES < cursor->to)
        enter_tile(cursor, cursor->tile_start + DCI_TILE_BYTES);
    return cursor->next != cursor->end;
}

bool dci_is_all_slots(const dci_slot_table *table, uint64_t offset)
{
    return table->has_only_words && offset >> DCI_TILE_BITS < table->tile_count &&
           tile_of(table, offset).count == DCI_TILE_BYTES / sizeof(void *);
}

dci_slot *dci_slot_at(const dci_slot_table *table, uint64_t offset)
{
    if (offset >> DCI_TILE_BITS >= table->tile_count)
        return NULL;
    dci_tile tile = tile_of(table, offset);
    dci_slot *slot = search(tile, offset);
    return slot < tile.data + tile.count && !((*slot ^ offset) & DCI_SLOT_POSITION) ? slot : NULL;
}

void dci_write_word(char *out, dci_range range, dci_range word, uint64_t value, uint64_t kept)
{
    for (uint64_t at = dci_max(word.from, range.from); at < dci_min(word.to, range.to); at++) {
        const unsigned shift = 8 * (unsigned)(at - word.from);
        unsigned char *byte = (unsigned char *)out + (at - range.from);
        const unsigned char wanted =
            (unsigned char)((value & ~kept) >> shift | (*byte & kept >> shift));
        if (*byte != wanted)
            *byte = wanted;
    }
}

static bool move_tile(dci_slot_table *table, uint64_t offset, size_t more)
{
    if (!table->moved &&
        !(table->moved = dci_allocate_zeroed(table->tile_count * sizeof *table->moved)))
        return false;
    dci_tile old = tile_of(table, offset), *tile = &table->moved[offset >> DCI_TILE_BITS];
    bool has_moved = tile->data;
    return DCI_RESERVE(tile, old.count + more) &&
           (has_moved || DCI_APPEND(tile, old.data, old.count));
}

/* The changes to one tile stand together. */
bool dci_reserve_slots(dci_slot_table *table, const dci_slot_changes *changes)
{
    DCI_EACH (change, changes)
        if (change->tag_mask && !dci_ordered_find(&table->tag_masks, change->offset) &&
            !dci_ordered_add(&table->tag_masks, (dci_entry){.key = change->offset}))
            return false;
    for (size_t first = 0, end; first < changes->count; first = end) {
        uint64_t offset = changes->data[first].offset;
        bool resizes = false;
        for (end = first;
             end < changes->count && (changes->data[end].offset ^ offset) < DCI_TILE_BYTES; end++)
            resizes |= changes->data[end].is_slot !=
                       (dci_slot_at(table, changes->data[end].offset) != NULL);
        if (resizes && !move_tile(table, offset, end - first))
            return false;
    }
    return true;
}

static void exchange(dci_slot_table *table, dci_slot_change *change)
{
    dci_slot *old = dci_slot_at(table, change->offset), before = old ? *old : 0;
    dci_slot slot =
        (change->slot & ~(dci_slot)DCI_SLOT_POSITION) | (change->offset & DCI_SLOT_POSITION);
    if (old && change->is_slot) {
        *old = slot;
    } else if (old) {
        dci_tile *tile = &table->moved[change->offset >> DCI_TILE_BITS];
        memmove(old, old + 1, (size_t)(tile->data + --tile->count - old) * sizeof *old);
    } else if (change->is_slot) {
        dci_tile *tile = &table->moved[change->offset >> DCI_TILE_BITS];
        assert(tile->count < tile->capacity);
        dci_slot *at = search(*tile, change->offset);
        memmove(at + 1, at, (size_t)(tile->data + tile->count++ - at) * sizeof *at);
        *at = slot;
    }
    table->has_only_words &= old && !dci_is_left_behind(slot) && !change->tag_mask;
    table->pointers += change->is_slot && slot & DCI_SLOT_POINTS;
    table->pointers -= (before & DCI_SLOT_POINTS) != 0;
    change->slot = before;
    change->is_slot = old;
    dci_entry *entry = dci_ordered_find(&table->tag_masks, change->offset);
    if (entry) {
        const uint64_t tag_mask = entry->number;
        entry->number = change->tag_mask;
        change->tag_mask = tag_mask;
    }
}

void dci_exchange_slots(dci_slot_table *table, dci_slot_changes *changes)
{
    DCI_EACH (change, changes)
        exchange(table, change);
}
