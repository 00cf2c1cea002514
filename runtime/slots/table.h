/* The slot table: where the pointers of a copy are, and what each held when it last travelled.
 * kernels/slot.h gives the word that stands for one slot. */
#ifndef DCI_SLOT_TABLE_H
#define DCI_SLOT_TABLE_H

#include "base/ordered.h"
#include "base/ranges.h"
#include "slot.h"

typedef DCI_ARRAY_OF(dci_slot) dci_tile;

typedef struct {
    /* As dci_relocation wants them: one allocation, with the slots behind the tiles. */
    uint64_t *tiles;
    dci_slot *slots;
    size_t tile_count, count;
    /* By tile, or NULL. A tile that gains or loses a slot moves here, so that no other has to. */
    dci_tile *moved;
    uint64_t pointers; /* slots that are not NULL */
    /* The mask of each DC_TAGGED slot, by its offset. The table holds only addresses, and the tags
     * travel as data. */
    dci_ordered tag_masks;
    /* The table comes from an image, which lists no masks. It needs none: an image stores a slot
     * without its address, so whatever bits are set there are its tag. */
    bool has_bare_tags;
    bool has_only_words; /* each slot is known to be one aligned word, with no tag */
} dci_slot_table;

/* Room for `count` slots in a copy of `bytes`; neither array is filled. False if no memory. */
bool dci_slot_table_init(dci_slot_table *table, uint64_t bytes, size_t count);
void dci_slot_table_free(dci_slot_table *table);

/* What the relocation kernel reads of a new table. */
static inline size_t dci_table_bytes(const dci_slot_table *table)
{
    return table->count ? (table->tile_count + 1 + table->count) * sizeof(uint64_t) : 0;
}

/* Goes through the slots that start in a range of offsets, in order. */
typedef struct {
    dci_slot *slot;  /* after dci_next_slot: the slot */
    uint64_t offset; /* and where it is */
    const dci_slot_table *table;
    dci_slot *next, *end; /* in the tile at hand */
    uint64_t tile_start, to;
} dci_slot_cursor;

dci_slot_cursor dci_slots_from(const dci_slot_table *table, uint64_t from, uint64_t to);
/* The slow half of dci_next_slot: moves to the next tile that has slots, if there is one. */
bool dci_next_tile(dci_slot_cursor *cursor);

static inline bool dci_has_next_slot(dci_slot_cursor *cursor)
{
    return cursor->next != cursor->end || dci_next_tile(cursor);
}

/* Also the slot that starts before the range and reaches into it. */
static inline dci_slot_cursor dci_slots_over(const dci_slot_table *table, uint64_t from,
                                             uint64_t to)
{
    dci_slot_cursor cursor = dci_slots_from(table, from - dci_min(from, sizeof(void *) - 1), to);
    while (dci_has_next_slot(&cursor) &&
           cursor.tile_start + (*cursor.next & DCI_SLOT_POSITION) + dci_slot_bytes(*cursor.next) <=
               from)
        cursor.next++;
    return cursor;
}

static inline bool dci_next_slot(dci_slot_cursor *cursor)
{
    if (!dci_has_next_slot(cursor))
        return false;
    cursor->slot = cursor->next++;
    cursor->offset = cursor->tile_start | (*cursor->slot & DCI_SLOT_POSITION);
    return true;
}

/* The offset behind the cursor's slot. */
static inline uint64_t dci_slot_end(const dci_slot_cursor *cursor)
{
    return cursor->offset + dci_slot_bytes(*cursor->slot);
}

/* Whether the tile that holds this offset is known to be nothing but slots, as in an array of
 * pointers or of vectors. */
bool dci_is_all_slots(const dci_slot_table *table, uint64_t offset);

/* The slot that starts at this offset, or NULL. */
dci_slot *dci_slot_at(const dci_slot_table *table, uint64_t offset);

static inline bool dci_is_scratch_slot(dci_slot slot)
{
    return (slot & DCI_SLOT_KIND) == DCI_SLOT_SCRATCH;
}

/* The bits of the slot at this offset that are data. */
static inline uint64_t dci_tag_mask_at(const dci_slot_table *table, uint64_t offset)
{
    const dci_entry *entry =
        table->tag_masks.count ? dci_ordered_find(&table->tag_masks, offset) : NULL;
    return entry ? entry->number : table->has_bare_tags ? UINT64_MAX : 0;
}

#define DCI_COLLISION_REASON                                                                       \
    "in the copy, its address would have bits of its DC_TAGGED set. Align its target"

/* Whether the slot's target in the copy has low bits set that belong to its tag. A mask's high bits
 * are never part of an address, and are left out since a DC_SECTION's target may be negative. */
static inline bool dci_collides(dci_slot slot, uint64_t tag_mask)
{
    return slot & DCI_SLOT_POINTS && (uint16_t)((uint64_t)dci_slot_target(slot) & tag_mask);
}

/* The tag of the host's pointer at this address. */
static inline uint64_t dci_tag_at(uintptr_t host, uint64_t tag_mask)
{
    return tag_mask ? dci_load_address((const void *)host) & tag_mask : 0;
}

/* For a slot that has no mask yet. False if there is no memory. */
static inline bool dci_add_tag_mask(dci_slot_table *table, uint64_t offset, uint64_t tag_mask)
{
    return !tag_mask ||
           dci_ordered_add(&table->tag_masks, (dci_entry){offset, 0, {.number = tag_mask}});
}

/* Writes `value` at the offsets `word`, except for the bits in `kept`. `out` holds only the offsets
 * `range`, and the rest of the word is left out. A byte that would not change is not written, since
 * its memory may be read-only. */
void dci_write_word(char *out, dci_range range, dci_range word, uint64_t value, uint64_t kept);

/* The slot, pointing where `target` does. */
static inline dci_slot dci_retarget(dci_slot slot, dci_slot target)
{
    if (dci_is_left_behind(slot))
        return slot;
    return (slot & (DCI_SLOT_POINTS - 1)) | (target & ~(dci_slot)(DCI_SLOT_POINTS - 1));
}

/* What the bytes at one offset are to be. */
typedef struct {
    uint64_t offset;
    dci_slot slot;
    bool is_slot;    /* else they are plain bytes */
    uintptr_t host;  /* on the way back: the address of the host's pointer, or 0 to leave it */
    uintptr_t value; /* and its new value */
    uint64_t tag_mask;
} dci_slot_change;
typedef DCI_ARRAY_OF(dci_slot_change) dci_slot_changes;

/* Makes room for the changes, so that exchanging them can't fail. False if there is no memory. */
bool dci_reserve_slots(dci_slot_table *table, const dci_slot_changes *changes);
/* Makes the changes, and leaves in each what it replaced. So a second call undoes the first. */
void dci_exchange_slots(dci_slot_table *table, dci_slot_changes *changes);

#endif
