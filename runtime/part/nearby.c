/* A kernel may have pointed any slot at an extent that a send moves or drops. Reading them all
 * would make each such send cost as much as the mirror. So only the likely ones are read: each
 * DC_REF in the named structs and in a small root, and if resident bytes go, the resident pointers
 * there. */
#include "send.h"

enum { SMALL_ROOT = 4096 };

typedef struct {
    dci_sending *sending;
    bool drops_any, drops_resident;
    dci_held_slots slots;
    dci_scattered transfer;
} checker;

static bool is_reference(const dci_field *field)
{
    const dci_member *member = field->member;
    return member->levels[member->level_count - 1].word == DC_WORD_REF;
}

static bool list_slots(checker *c, dci_range addresses)
{
    const dci_inventory *inventory = c->sending->site->inventory;
    dci_ordered_cursor cursor = dci_slots_touching(inventory, addresses);
    for (dci_held_slot *slot; (slot = dci_next_held_slot(&cursor, addresses.to));) {
        bool is_sent = slot->visit == inventory->visit && !slot->stays;
        bool is_likely =
            slot->says_resident ? c->drops_resident : slot->field && is_reference(slot->field);
        if (is_likely && !is_sent && !(slot->word & (DCI_SLOT_KIND | DCI_SLOT_IN_UNION)) &&
            dci_extent_at(inventory, dci_remains, slot->at) && !DCI_PUSH(&c->slots, slot))
            return false;
    }
    return true;
}

static bool list_nearby(checker *c)
{
    const dci_sending *s = c->sending;
    dci_range root = dci_root_addresses(s->site);
    dci_ranges structs = {0};
    bool done = root.to - root.from > SMALL_ROOT || dci_add_range(&structs, root.from, root.to);
    DCI_EACH (opening, &s->named.openings)
        if (opening->form->size <= SMALL_ROOT)
            done = done && dci_add_range(&structs, opening->at,
                                         opening->at + opening->count * opening->form->size);
    done = done && dci_join_ranges(&structs, s->site->inventory->options);
    DCI_EACH (range, &structs)
        done = done && list_slots(c, *range);
    DCI_FREE(&structs);
    return done;
}

static dc_status check(checker *c)
{
    dci_sending *s = c->sending;
    const dci_inventory *inventory = s->site->inventory;
    DCI_EACH (gone, &inventory->gone_extents) {
        bool is_held = dci_room_at(inventory, dci_is_current, (*gone)->start, 1);
        c->drops_any |= !(*gone)->is_new;
        c->drops_resident |= !(*gone)->is_new && (*gone)->form->residence && !is_held;
    }
    if (c->drops_any && !list_nearby(c))
        return DCI_NO_MEMORY();
    if (!c->slots.count)
        return DC_OK;
    DCI_TRY(dci_gather_slots(&c->transfer, s->site, &c->slots));
    for (size_t i = 0; i < c->slots.count; i++) {
        const dci_held_slot *slot = c->slots.data[i];
        uintptr_t value = dci_gathered_slot(&c->transfer, i) & ~slot->tag_mask,
                  base = s->site->placement.base;
        /* The send itself looks after a pointer that is as it last travelled. */
        if (value == dci_slot_value(slot->word, base))
            continue;
        uint64_t offset = value - base;
        uintptr_t address = dci_held_address(inventory, dci_is_old, offset, false);
        const dci_held_extent *extent = address ? dci_extent_for(inventory, address, true) : NULL;
        if (address && !extent)
            return dci_refuse_fault(s->site, DC_ERR_SHAPE,
                                    (dci_fault){"a kernel has pointed it into an extent that the "
                                                "send would drop. Fetch it first, or send it too",
                                                slot->at, slot->field, 0});
        s->needs_layout |= extent && dci_held_offset(extent, address) != offset;
    }
    return DC_OK;
}

dc_status dci_check_nearby_pointers(dci_sending *sending)
{
    checker c = {.sending = sending};
    dc_status status = check(&c);
    DCI_FREE(&c.slots);
    dci_scattered_free(&c.transfer);
    return status;
}
