/* Finds the extents and slots at some addresses. */
#include "inventory.h"

bool dci_is_any(const dci_held_extent *extent)
{
    (void)extent;
    return true;
}

bool dci_is_current(const dci_held_extent *extent)
{
    return !extent->is_gone;
}

bool dci_is_old(const dci_held_extent *extent)
{
    return !extent->is_new;
}

bool dci_remains(const dci_held_extent *extent)
{
    return !extent->is_new && !extent->is_gone;
}

bool dci_is_linked(const dci_held_extent *extent)
{
    return extent->links;
}

bool dci_is_unlinked(const dci_held_extent *extent)
{
    return !extent->links && !extent->is_gone;
}

bool dci_has_linked_slots(const dci_held_extent *extent)
{
    return extent->links && extent->has_slots;
}

dci_extent_cursor dci_extents_over(const dci_inventory *inventory, dci_filter *filter,
                                   dci_range addresses)
{
    return (dci_extent_cursor){
        inventory, filter, addresses, addresses.from < addresses.to ? inventory->classes : 0, {0}};
}

static void enter_class(dci_extent_cursor *cursor)
{
    unsigned size_class = (unsigned)__builtin_ctz(cursor->classes);
    uintptr_t from = cursor->addresses.from;
    cursor->classes &= cursor->classes - 1;
    cursor->at = dci_ordered_from(&cursor->inventory->extents[size_class],
                                  from - dci_min(from, (uint64_t)4 << 2 * size_class), 0);
}

static dci_held_extent *next_in_class(dci_extent_cursor *cursor)
{
    for (dci_entry *entry; (entry = dci_ordered_next(&cursor->at, cursor->addresses.to));) {
        dci_held_extent *extent = entry->object;
        if (extent->start + extent->bytes > cursor->addresses.from && cursor->filter(extent))
            return extent;
    }
    return NULL;
}

dci_held_extent *dci_next_extent(dci_extent_cursor *cursor)
{
    dci_held_extent *extent = cursor->at.map ? next_in_class(cursor) : NULL;
    while (!extent && cursor->classes) {
        enter_class(cursor);
        extent = next_in_class(cursor);
    }
    return extent;
}

dci_held_extent *dci_extent_over(const dci_inventory *inventory, dci_filter *filter,
                                 dci_range addresses)
{
    dci_extent_cursor cursor = dci_extents_over(inventory, filter, addresses);
    return dci_next_extent(&cursor);
}

dci_held_extent *dci_extent_for(const dci_inventory *inventory, uintptr_t address, bool or_end)
{
    dci_held_extent *extent =
        dci_extent_over(inventory, dci_is_current, (dci_range){address, address + 1});
    return extent || !or_end
               ? extent
               : dci_extent_over(inventory, dci_is_current, (dci_range){address - 1, address});
}

dci_held_extent *dci_extent_at(const dci_inventory *inventory, dci_filter *filter,
                               uintptr_t address)
{
    dci_extent_cursor cursor =
        dci_extents_over(inventory, filter, (dci_range){address, address + 1});
    dci_held_extent *best = NULL;
    for (dci_held_extent *extent; (extent = dci_next_extent(&cursor));)
        if (!best || dci_addresses_of(extent).to > dci_addresses_of(best).to)
            best = extent;
    return best;
}

/* No extent holds the first of the addresses. Gives the first that one does, or their end. */
static uintptr_t next_start(const dci_inventory *inventory, dci_filter *filter, dci_range addresses)
{
    dci_extent_cursor cursor = dci_extents_over(inventory, filter, addresses);
    while (cursor.classes) {
        enter_class(&cursor);
        const dci_held_extent *first = next_in_class(&cursor);
        cursor.addresses.to = first ? first->start : cursor.addresses.to;
    }
    return cursor.addresses.to;
}

dci_held_extent *dci_next_stretch(const dci_inventory *inventory, dci_filter *filter,
                                  dci_range *rest, dci_range *stretch)
{
    while (rest->from < rest->to) {
        dci_held_extent *extent = dci_extent_at(inventory, filter, rest->from);
        if (extent) {
            *stretch = (dci_range){rest->from, dci_min(dci_addresses_of(extent).to, rest->to)};
            rest->from = stretch->to;
            return extent;
        }
        rest->from = next_start(inventory, filter, *rest);
    }
    return NULL;
}

bool dci_add_unheld(dci_ranges *unheld, const dci_inventory *inventory, dci_filter *filter,
                    dci_range addresses)
{
    uintptr_t at = addresses.from;
    for (dci_range stretch; dci_next_stretch(inventory, filter, &addresses, &stretch);
         at = stretch.to)
        if (!dci_add_range(unheld, at, stretch.from))
            return false;
    return dci_add_range(unheld, at, addresses.to);
}

uint64_t dci_room_at(const dci_inventory *inventory, dci_filter *filter, uintptr_t address,
                     uint64_t bytes)
{
    uintptr_t end = address;
    for (uintptr_t last = address; end - address < bytes; last = end - 1) {
        const dci_held_extent *extent = dci_extent_at(inventory, filter, last);
        if (!extent || dci_addresses_of(extent).to == end)
            break;
        end = dci_addresses_of(extent).to;
    }
    return dci_min(end - address, bytes);
}

/* The cells in the map don't overlap, but for a cell and its rival. */
static uintptr_t address_at(const dci_inventory *inventory, dci_filter *filter, uint64_t offset)
{
    const dci_entry *entry = dci_ordered_floor(&inventory->space.cells, offset);
    const dci_cell *found = entry ? entry->object : NULL;
    const dci_cell *cells[] = {found, found ? found->rival : NULL};
    for (size_t i = 0; i < 2 && cells[i]; i++) {
        uintptr_t address = cells[i]->source + (offset - cells[i]->offsets.from);
        dci_extent_cursor cursor =
            dci_extents_over(inventory, filter, (dci_range){address, address + 1});
        for (const dci_held_extent *extent; (extent = dci_next_extent(&cursor));)
            if (extent->cell == cells[i])
                return address;
    }
    return 0;
}

static bool is_string_or_unlinked(const dci_held_extent *extent)
{
    return !extent->is_gone && (extent->form->terminated || !extent->links);
}

uint64_t dci_room_for_string(const dci_inventory *inventory, uintptr_t address)
{
    return dci_room_at(inventory, is_string_or_unlinked, address, DCI_MAX_BYTES);
}

uintptr_t dci_held_address(const dci_inventory *inventory, dci_filter *filter, uint64_t offset,
                           bool or_end)
{
    if (offset > inventory->space.scratch_start)
        return 0;
    uintptr_t address = address_at(inventory, filter, offset);
    if (address || !or_end || !offset)
        return address;
    address = address_at(inventory, filter, offset - 1);
    return address ? address + 1 : 0;
}

dci_ordered_cursor dci_slots_touching(const dci_inventory *inventory, dci_range addresses)
{
    dci_ordered_cursor cursor = dci_ordered_from(
        &inventory->slots, addresses.from - dci_min(addresses.from, sizeof(void *) - 1), 0);
    /* A short slot may end before the addresses start. */
    dci_ordered_cursor ahead = cursor;
    for (const dci_held_slot *slot; (slot = dci_next_held_slot(&ahead, addresses.from)) &&
                                    dci_held_addresses(slot).to <= addresses.from;)
        cursor = ahead;
    return cursor;
}

dci_held_slot *dci_next_held_slot(dci_ordered_cursor *cursor, uintptr_t end)
{
    for (dci_entry *entry; (entry = dci_ordered_next(cursor, end));)
        if (!((dci_held_slot *)entry->object)->is_gone)
            return entry->object;
    return NULL;
}

dci_held_slot *dci_held_slot_at(const dci_inventory *inventory, uintptr_t at)
{
    dci_ordered_cursor cursor = dci_ordered_from(&inventory->slots, at, 0);
    return dci_next_held_slot(&cursor, at + 1);
}

void dci_write_held_slots(const dci_inventory *inventory, uintptr_t base, dci_range addresses,
                          char *out)
{
    dci_ordered_cursor cursor = dci_slots_touching(inventory, addresses);
    for (const dci_held_slot *slot; (slot = dci_next_held_slot(&cursor, addresses.to));) {
        uint64_t value = dci_slot_value(slot->word, base);
        if (slot->tag_mask)
            dci_write_word(out, addresses, dci_held_addresses(slot), value, slot->tag_mask);
        else
            dci_copy_overlap(out, addresses, &value, dci_held_addresses(slot));
    }
}
