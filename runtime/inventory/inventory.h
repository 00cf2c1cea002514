/* The inventory: a mirror's record in a form that changes at a cost that follows the change.
 *
 * It lists every extent, slot and count by its address on the host, in ordered maps. Each slot
 * knows the extents that it leads to, and each extent how many slots lead to it. One that has none
 * is unlinked. An extent lies in a *cell*: the offsets that the arena has set aside for one block.
 *
 * The first call that needs it takes it from the record (take.c). Parts then work on it alone, and
 * the next call that needs the record has it written back (settle.c).
 *
 * All changes go through a journal, so that a call that is refused or fails can undo them. Until
 * the journal is closed, what has gone stays in the maps, beside what is new. */
#ifndef DCI_INVENTORY_H
#define DCI_INVENTORY_H

#include "base/error.h"
#include "base/ordered.h"
#include "record/record.h"

typedef struct dci_cell {
    dci_range offsets;
    uintptr_t source; /* the host address that its first offset stands for */
    size_t extents;
    size_t leaving; /* of those, while new ones are placed */
    /* If `travel` is not 0: all these addresses are plain bytes that travel so. */
    dci_range uniform;
    unsigned travel;
    struct dci_cell *rival; /* overlaps it, until the journal says which of the two stays */
} dci_cell;

typedef struct {
    uintptr_t start;
    uint64_t bytes, used; /* as in dci_edge */
    uint64_t offset;
    dci_cell *cell; /* NULL until a new extent has been placed */
    const dci_form *form;
    dci_context context; /* with host addresses */
    uint64_t identity;   /* a hash of its size, form and context */
    size_t links;
    uint64_t visit;    /* the latest walk that went through all its elements */
    uint64_t opened;   /* and the latest that started in them */
    uint64_t measured; /* if it is terminated: `returns` plus one, when its length was known */
    unsigned travel;
    bool is_new, is_gone;
    bool keeps_contents; /* it is new, but stands for bytes that the device has already */
    bool has_grown;      /* at its address, so it gets room to do that again */
    bool has_slots, is_marked;
} dci_held_extent;
typedef DCI_ARRAY_OF(dci_held_extent *) dci_held_extents;

typedef struct {
    uintptr_t at;
    uintptr_t value; /* the host's, as it last travelled; it may be 0 if that was as NULL */
    int64_t shift;
    uint64_t tag_mask; /* neither `value` nor `word` has those bits */
    dci_slot word;
    uint64_t need;          /* of a scratch pointer: a hash of the sizes that its counts ask for */
    uint64_t need_bytes;    /* and their sum */
    const dci_field *field; /* NULL if no walk has met it */
    uint64_t visit;         /* the latest walk that met it */
    uint64_t opened;        /* and the latest that named it */
    dci_vector_word vector_word;
    bool is_new, is_gone, is_ref;
    bool says_resident; /* its member says DC_RESIDENT of this very pointer */
    bool is_locked;     /* see dci_is_locked */
    bool stays;         /* the send under way leaves the device's value alone */
    bool awaits_count;  /* it was named and not NULL, but lay past its count */
    bool has_need;      /* that send has found it to need scratch */
    unsigned sure;      /* the first so many targets were found by that walk */
    unsigned target_count;
    dci_held_extent *targets[]; /* more than one if the slot is read in several ways */
} dci_held_slot;
typedef DCI_ARRAY_OF(dci_held_slot *) dci_held_slots;

/* The need of a scratch pointer that has a buffer, but whose counts no walk has read. Every hash is
 * odd, and 0 would say that the buffer is one which a kernel has moved there. */
enum { DCI_UNKNOWN_NEED = 2 };

/* A pointer within scratch. */
typedef struct {
    uint64_t offset;
    dci_slot word;
} dci_row;
typedef DCI_ARRAY_OF(dci_row) dci_rows;

/* The arena: cells and the room between them, then scratch and the room behind it. */
typedef struct {
    dci_ordered cells;                 /* by offset */
    dci_ordered free_at, free_by_size; /* the room; each entry's tie is the other number */
    uint64_t scratch_start, scratch_end, bytes, align;
    dci_scratches scratch; /* by offset. Only a new layout drops those that are out of use */
    dci_rows rows;
    uint64_t largest_scratch_shift;
} dci_space;

/* Extents of one class differ less than fourfold in size, so a search needs to look back only a few
 * entries for those that reach an address. */
enum { DCI_SIZE_CLASSES = 24 };

typedef struct {
    const dci_catalog *catalog;
    const dci_options *options;
    dci_ordered extents[DCI_SIZE_CLASSES]; /* by start and identity */
    uint32_t classes;                      /* a bit for each that has been used */
    dci_ordered structs;                   /* the extents of structs, by form and start */
    dci_ordered slots;                     /* by address */
    dci_ordered refs;                      /* the DC_REF slots, by value */
    dci_ordered counts;                    /* see counts.c */
    dci_space space;
    uint64_t payload, scratch_payload, pointers;
    uint64_t peak; /* the most payload and scratch that was live at once */
    uint64_t visit;
    uint64_t returns;        /* whole ways back so far, each of which may have shortened a string */
    uint64_t revisions;      /* the record's, when the counts were taken */
    bool has_unlinked;       /* or has had */
    dci_ranges strays;       /* where unlinked extents may lie that the next update is to drop */
    bool has_lone_counts;    /* some extents have other sizes than the counts that travelled give */
    bool has_empty_pointers; /* or has had: translated ones, whose count of 0 gives no link */
    bool has_risen_counts;   /* one may have left 0 without its pointer */
    bool has_guessed_counts; /* see the contents' `has_guessed_reads` */
    bool has_stale_links;    /* see links.c */
    bool is_ahead;           /* of the record */

    DCI_ARRAY_OF(struct dci_journal_entry) journal;
    dci_held_extents new_extents, gone_extents;
    dci_held_extents weakened; /* those that have lost a link */
    dci_held_slots doubtful;   /* those with targets that the walk has not found */
    bool has_new_space;
} dci_inventory;

static inline dci_range dci_addresses_of(const dci_held_extent *extent)
{
    return (dci_range){extent->start, extent->start + extent->bytes};
}

static inline uint64_t dci_held_offset(const dci_held_extent *extent, uintptr_t address)
{
    return extent->offset + (address - extent->start);
}

static inline dci_range dci_slot_addresses(uintptr_t at)
{
    return (dci_range){at, at + sizeof(void *)};
}

static inline dci_range dci_held_addresses(const dci_held_slot *slot)
{
    return (dci_range){slot->at, slot->at + dci_slot_bytes(slot->word)};
}

/* What the host has in the slot now, without its tag. */
static inline uintptr_t dci_host_pointer(const dci_held_slot *slot)
{
    return dci_load_address((const void *)slot->at) & ~slot->tag_mask;
}

static inline bool dci_is_followed(const dci_edge *edge)
{
    return edge->form && edge->form->role >= DCI_ROLE_EXTENT;
}

/* Whether an extent has elements past its count, whose pointers are not followed. */
static inline bool dci_has_spare_elements(const dci_form *form, uint64_t used, uint64_t bytes)
{
    return used < bytes && dci_is_walked(form) && !form->flexible && !form->terminated;
}

/* Whether no extent has shrunk or been cut off, as far as the call under way has found. */
static inline bool dci_has_first_sizes(const dci_inventory *inventory)
{
    return !inventory->has_unlinked && !inventory->has_lone_counts && !inventory->new_extents.count;
}

/* A pointer that travelled with a count of 0 has no link, even if its count has risen since. This
 * says whether the call under way may have dropped an extent that such a pointer still needs. */
static inline bool dci_may_drop_too_much(const dci_inventory *inventory)
{
    return inventory->gone_extents.count && inventory->has_empty_pointers &&
           inventory->has_risen_counts;
}

/* ---- search.c ---- */

typedef bool dci_filter(const dci_held_extent *extent);
dci_filter dci_is_any, dci_is_current, dci_is_old, dci_is_linked, dci_is_unlinked;
/* Both old and current. */
dci_filter dci_remains;
/* Linked, and with slots in it. */
dci_filter dci_has_linked_slots;

typedef struct {
    const dci_inventory *inventory;
    dci_filter *filter;
    dci_range addresses;
    uint32_t classes; /* those still to come */
    dci_ordered_cursor at;
} dci_extent_cursor;

/* Goes through the extents that overlap these addresses, in no order. */
dci_extent_cursor dci_extents_over(const dci_inventory *inventory, dci_filter *filter,
                                   dci_range addresses);
dci_held_extent *dci_next_extent(dci_extent_cursor *cursor);
/* Any that overlaps the addresses, or NULL. */
dci_held_extent *dci_extent_over(const dci_inventory *inventory, dci_filter *filter,
                                 dci_range addresses);
/* Any current one that holds this address or, if `or_end`, ends at it; else NULL. */
dci_held_extent *dci_extent_for(const dci_inventory *inventory, uintptr_t address, bool or_end);
/* Of those that hold this address, the one that reaches furthest; or NULL. */
dci_held_extent *dci_extent_at(const dci_inventory *inventory, dci_filter *filter,
                               uintptr_t address);
/* Takes from `rest` all up to the end of its first bytes that lie in one extent, which it gives.
 * NULL if there are none. */
dci_held_extent *dci_next_stretch(const dci_inventory *inventory, dci_filter *filter,
                                  dci_range *rest, dci_range *stretch);
/* Adds the addresses that lie in no extent. False if there is no memory. */
bool dci_add_unheld(dci_ranges *unheld, const dci_inventory *inventory, dci_filter *filter,
                    dci_range addresses);
/* How many of `bytes` from this address lie in extents that overlap one another. */
uint64_t dci_room_at(const dci_inventory *inventory, dci_filter *filter, uintptr_t address,
                     uint64_t bytes);
/* How long the string at this address can be: as long as it or another string there ever was. */
uint64_t dci_room_for_string(const dci_inventory *inventory, uintptr_t address);
/* The host address for an offset in an extent or, if `or_end`, one past it; else 0. */
uintptr_t dci_held_address(const dci_inventory *inventory, dci_filter *filter, uint64_t offset,
                           bool or_end);

/* The current slot at this address, or NULL. */
dci_held_slot *dci_held_slot_at(const dci_inventory *inventory, uintptr_t at);
/* The slots that overlap these addresses. */
dci_ordered_cursor dci_slots_touching(const dci_inventory *inventory, dci_range addresses);
/* The next current one, if it starts before `end`; else NULL. */
dci_held_slot *dci_next_held_slot(dci_ordered_cursor *cursor, uintptr_t end);
/* Writes each slot at these addresses as the device got it, into the bytes at `out`. Tags stay. */
void dci_write_held_slots(const dci_inventory *inventory, uintptr_t base, dci_range addresses,
                          char *out);

/* ---- journal.c. Those that give a bool or a pointer give false if there is no memory. ---- */

/* Finds the extent that a followed edge leads to, or adds it. The edge has host addresses. */
dci_held_extent *dci_hold_extent(dci_inventory *inventory, const dci_edge *edge);
/* Removes an unlinked extent, and the slots that only it held. */
bool dci_drop_extent(dci_inventory *inventory, dci_held_extent *extent);
/* The slot is from dci_allocate, and is freed after a failure. It gets its links. */
bool dci_add_slot(dci_inventory *inventory, dci_held_slot *slot);
bool dci_drop_slot(dci_inventory *inventory, dci_held_slot *slot);
/* Leaves the slot its first `count` targets. */
bool dci_cut_targets(dci_inventory *inventory, dci_held_slot *slot, unsigned count);
/* Sets a number in the inventory, or in one of its extents or slots. */
bool dci_set_number(dci_inventory *inventory, uint64_t *number, uint64_t value);
bool dci_set_word(dci_inventory *inventory, dci_held_slot *slot, dci_slot word);
bool dci_set_need(dci_inventory *inventory, dci_held_slot *slot, uint64_t need, uint64_t bytes);
/* `cell` may be NULL. */
bool dci_set_cell(dci_inventory *inventory, dci_held_extent *extent, dci_cell *cell);
/* Starts on an empty space. Gives the old one, which is good until the journal is closed. */
const dci_space *dci_replace_space(dci_inventory *inventory);

/* Both close the journal, and can't fail. */
void dci_keep_changes(dci_inventory *inventory);
void dci_undo_changes(dci_inventory *inventory);
/* NULL is fine. */
void dci_inventory_free(dci_inventory *inventory);

/* ---- links.c ---- */

/* Makes the edge's slot lead to `target`, which may be NULL. A slot that is new keeps the word of
 * the one that it replaces, but for its kind. NULL if there is no memory. */
dci_held_slot *dci_link_slot(dci_inventory *inventory, const dci_edge *edge,
                             dci_held_extent *target);
/* Gives the extent the edge's count. The edge's slot has its host address. False if there is no
 * memory. */
bool dci_set_used(dci_inventory *inventory, dci_held_extent *extent, const dci_edge *edge);
/* After a walk: unlinks all that its changes have cut off, and lists that. `unmet` are slots in
 * what it visited that it did not meet. False if there is no memory. */
bool dci_unlink_lost(dci_inventory *inventory, const dci_held_slots *unmet,
                     dci_held_extents *unlinked);

/* For an unlinked extent that stays in the mirror. False if there is no memory. */
bool dci_note_unlinked(dci_inventory *inventory, const dci_held_extent *extent);
/* The same, unless another holds its bytes too: then it says nothing, and goes. */
bool dci_leave_unlinked(dci_inventory *inventory, dci_held_extent *extent);

/* ---- counts.c ---- */

/* Whether the host has other bytes there than last travelled, or they are not known. */
bool dci_count_differs(const dci_inventory *inventory, dci_range addresses);
/* Whether they are known, and the host has other bytes there. Of a pointer, only the tag counts. */
bool dci_is_changed_count(const dci_inventory *inventory, dci_range addresses);
/* Whether the host has changed the slot's tag. That is known only of a tag that an expression reads
 * and of a resident pointer's, which are kept as counts. Any other is taken to be unchanged. */
bool dci_has_changed_tag(const dci_inventory *inventory, const dci_held_slot *slot);
/* Whether any known count lies there; and whether the host has changed one. */
bool dci_has_counts(const dci_inventory *inventory, dci_range addresses);
bool dci_has_changed_counts(const dci_inventory *inventory, dci_range addresses);
/* Writes the known counts at these addresses into the bytes at `out`. Gives how many bytes. */
uint64_t dci_write_counts(const dci_inventory *inventory, dci_range addresses, char *out);
/* Visits the known counts at these addresses, but for pointers. False if a visit was. */
bool dci_visit_held_counts(const dci_inventory *inventory, dci_range addresses,
                           dci_count_visitor *visit, void *state);
/* Makes room, so that the next call can't fail. False if there is no memory. */
bool dci_expect_count(dci_inventory *inventory, dci_range addresses);
/* These bytes have travelled. If `is_read` they are counts; else only those that were before. */
void dci_keep_counts(dci_inventory *inventory, dci_range addresses, const char *values,
                     bool is_read);
/* The same two, for a walk's reads as far as they lie in a set of addresses that travels. */
bool dci_expect_travelled_counts(dci_inventory *inventory, const dci_ranges *reads,
                                 const dci_ranges *travelled);
void dci_keep_travelled_counts(dci_inventory *inventory, const dci_ranges *reads,
                               const dci_ranges *travelled);
/* The edge is how the device's counts now read a slot. Notes it if the slot's extent differs. */
void dci_note_lone_count(dci_inventory *inventory, const dci_held_slot *slot, const dci_edge *edge);
/* Forgets those that lie in no extent any more. */
void dci_forget_counts(dci_inventory *inventory, dci_range addresses);

/* ---- space.c ---- */

/* Gives an empty space a cell for each of the layout's blocks, and its scratch buffers. False if
 * there is no memory. */
bool dci_open_space(dci_space *space, const dci_layout *layout);
/* Adds a cell whose block has these addresses. NULL if there is no memory. */
dci_cell *dci_add_cell(dci_space *space, dci_range offsets, uintptr_t source, dci_range block);
/* Frees a cell that has no extents. */
void dci_release_cell(dci_space *space, dci_cell *cell);
/* If there is no memory to list them, the offsets lie idle until the next layout. */
void dci_give_room(dci_space *space, dci_range offsets);
/* Finds the smallest free stretch of at least `bytes`. It is empty if there is none. */
dci_range dci_find_room(const dci_space *space, uint64_t bytes);
/* The range, with the free stretches that touch it. */
dci_range dci_widen_by_room(const dci_space *space, dci_range offsets);
/* Takes whatever is free of these offsets. */
void dci_take_room(dci_space *space, dci_range offsets);
void dci_space_free(dci_space *space);

/* ---- place.c ---- */

/* How many bytes to leave behind an extent that ends here: up to `bytes`, as far as the host's
 * addresses are not another's. */
uint64_t dci_room_to_grow(const dci_inventory *inventory, uintptr_t end, uint64_t bytes);
/* Adds the extent as the layout wants it. False if there is no memory. */
bool dci_list_for_layout(dci_extents *list, const dci_held_extent *extent);
/* Gives the new extents cells. `*fits` is false if that takes a new layout, and `*is_in_place` if
 * any got room of its own. False if there is no memory. */
bool dci_place_new_extents(dci_inventory *inventory, bool *fits, bool *is_in_place);

/* ---- scratch.c ---- */

/* A hash of the sizes of the buffer at `*index` and of all below it. Moves `*index` past them. */
uint64_t dci_need_of(const dci_scratches *needs, size_t *index);
/* Whether the buffer that the word leads to, and its rows, have room for one of the needs. */
bool dci_scratch_fits(const dci_space *space, dci_slot word, const dci_scratches *needs,
                      const dci_scratch *need);
/* Puts buffers for these needs behind all others, even if that is beyond the arena. Gives the
 * word that leads to the first. False if there is no memory. */
bool dci_add_scratch(dci_inventory *inventory, const dci_scratches *needs, size_t from, size_t to,
                     dci_slot *word);

/* ---- take.c and settle.c ---- */

/* `host` is the request to walk the mirror's host side. */
dc_status dci_take_inventory(dci_inventory **inventory, dci_record *record, dci_request host,
                             bool has_returned);
/* Takes its counts anew. If there is no memory it gives false, and the inventory must be freed. */
bool dci_take_counts(dci_inventory *inventory, dci_record *record);
/* Makes the record say what the inventory does. After a failure it is as it was. */
dc_status dci_settle(dci_record *record, dci_inventory *inventory, dci_range root);

#endif
