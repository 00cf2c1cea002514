/* The last step of a send on the host. Each slot that the walk has met learns the offset that it
 * points to. Then the bytes that travel become segments, without the slots that are to keep the
 * device's value. The others are written while the bytes are packed. */
#include "send.h"

#include <inttypes.h>

dci_fault dci_dangling(const dci_held_slot *ref)
{
    return (dci_fault){"this DC_REF would be left dangling: it points to 0x%" PRIx64
                       ", which nothing else reaches",
                       ref->at, ref->field, ref->value};
}

static bool is_plain(const dci_held_extent *extent)
{
    return extent->links && !extent->has_slots;
}

static bool points_into_root(const dci_site *site, const dci_held_slot *slot,
                             const dci_held_extent *extent)
{
    dci_range root = dci_root_addresses(site);
    return slot->target_count ? dci_overlap(dci_addresses_of(extent), root)
                              : slot->value - root.from < root.to - root.from;
}

static dc_status aim(dci_sending *s, dci_held_slot *slot, dci_role role)
{
    dci_inventory *inventory = s->site->inventory;
    const dci_held_extent *extent = slot->target_count ? slot->targets[0] : NULL;
    if (!extent && slot->value) {
        /* Those bytes are some other extent's data, which a NULL must not overwrite. */
        if (!slot->is_ref && dci_extent_over(inventory, is_plain, dci_held_addresses(slot)))
            return dci_drop_slot(inventory, slot) ? DC_OK : DCI_NO_MEMORY();
        extent = dci_extent_for(inventory, slot->value + (uint64_t)slot->shift,
                                role != DCI_ROLE_UNFOLLOWED);
        bool was_null = !slot->is_new && !(slot->word & DCI_SLOT_POINTS);
        if (!extent && slot->is_ref && !was_null &&
            !dci_table_get(&s->unfollowed, DCI_KEY(slot->value)))
            return dci_refuse_fault(s->site, DC_ERR_SHAPE, dci_dangling(slot));
    }
    if (extent && s->site->placement.variable && points_into_root(s->site, slot, extent))
        return dci_refuse_fault(s->site, DC_ERR_ARGUMENT,
                                (dci_fault){"it points to the root, so that can't live in a "
                                            "variable: use dc_bind_pointer",
                                            slot->at, slot->field, 0});
    dci_slot word = dci_retarget(
        slot->word, extent ? dci_slot_to((int64_t)dci_held_offset(extent, slot->value)) : 0);
    if (dci_collides(word, slot->tag_mask))
        return dci_refuse_fault(s->site, DC_ERR_DATA,
                                (dci_fault){DCI_COLLISION_REASON, slot->at, slot->field, 0});
    slot->stays &= word == slot->word;
    return dci_set_word(inventory, slot, word) ? DC_OK : DCI_NO_MEMORY();
}

/* A slot that no walk has met is sent as it last travelled, which the host must agree with. */
static bool is_as_recorded(const dci_inventory *inventory, const dci_held_slot *slot)
{
    if (slot->word & DCI_SLOT_STAYS)
        return true;
    uintptr_t value = dci_host_pointer(slot);
    return value == slot->value ||
           (!(slot->word & DCI_SLOT_POINTS) && !dci_extent_for(inventory, value, false));
}

/* The host may have freed the slot's struct, and got its memory back for numbers. */
static bool is_now_data(const dci_inventory *inventory, const dci_held_slot *slot)
{
    dci_extent_cursor cursor = dci_extents_over(inventory, is_plain, dci_held_addresses(slot));
    for (const dci_held_extent *extent; (extent = dci_next_extent(&cursor));)
        if (extent->visit == inventory->visit)
            return true;
    return false;
}

static bool is_new_and_plain(const dci_held_extent *extent)
{
    return extent->is_new && is_plain(extent);
}

static dc_status list_range(dci_sending *s, dci_range range)
{
    dci_inventory *inventory = s->site->inventory;
    dci_ordered_cursor cursor = dci_slots_touching(inventory, range);
    for (dci_held_slot *slot; (slot = dci_next_held_slot(&cursor, range.to));) {
        bool is_met = slot->visit == inventory->visit;
        bool is_covered = !is_met && is_now_data(inventory, slot);
        if (is_covered && !(slot->word & DCI_SLOT_POINTS)) {
            if (!dci_drop_slot(inventory, slot))
                return DCI_NO_MEMORY();
            continue;
        }
        bool is_reused_scratch =
            is_covered && dci_is_scratch_slot(slot->word) &&
            dci_extent_over(inventory, is_new_and_plain, dci_held_addresses(slot));
        if (!is_met && (is_reused_scratch || !is_as_recorded(inventory, slot)))
            return dci_refuse_fault(
                s->site, DC_ERR_SHAPE,
                (dci_fault){"the part overwrites this pointer, but does not reach it as one. If "
                            "its memory was freed or is unlinked, first send the pointer to that",
                            slot->at, slot->field, 0});
        if (is_met ? !slot->stays : !slot->says_resident && !dci_is_scratch_slot(slot->word))
            continue;
        if (!dci_add_held_segments(&s->transfer.segments, s->site,
                                   (dci_range){range.from, slot->at}))
            return DCI_NO_MEMORY();
        range.from = dci_held_addresses(slot).to;
    }
    return dci_add_held_segments(&s->transfer.segments, s->site, range) ? DC_OK : DCI_NO_MEMORY();
}

static bool list_plain_spans(dci_sending *s)
{
    size_t before = s->sent.count;
    DCI_EACH (span, &s->named.plain) {
        bool is_whole;
        if (!dci_add_span(&s->transfer.segments, s->site, span, DCI_SEND, &is_whole))
            return false;
        for (uint64_t i = 0; !is_whole && i < span->count; i++)
            if (!dci_add_range(&s->sent, span->first + i * span->stride,
                               span->first + i * span->stride + span->run))
                return false;
    }
    return s->sent.count == before || dci_join_ranges(&s->sent, s->site->inventory->options);
}

static bool keeps_contents(const dci_held_extent *extent)
{
    return dci_remains(extent) || (extent->keeps_contents && !extent->is_gone);
}

/* A new output starts as zeros, where no other extent has bytes. */
static bool list_zeros(dci_sending *s)
{
    const dci_inventory *inventory = s->site->inventory;
    dci_ranges outputs = {0}, zeros = {0};
    dci_segments segments = {0};
    bool done = true;
    DCI_EACH (extent, &inventory->new_extents)
        if (!(*extent)->is_gone && !((*extent)->travel & DCI_SEND))
            done = done &&
                   dci_add_unheld(&outputs, inventory, keeps_contents, dci_addresses_of(*extent));
    done = done && dci_join_ranges(&outputs, inventory->options);
    DCI_EACH (range, &outputs)
        done = done && dci_add_uncovered(&zeros, *range, &s->sent);
    DCI_EACH (range, &zeros)
        done = done && dci_add_held_segments(&segments, s->site, *range);
    DCI_EACH (segment, &segments)
        done = done && DCI_PUSH(&s->transfer.moves, (dci_move){0, segment->device, segment->run});
    DCI_FREE(&outputs);
    DCI_FREE(&zeros);
    DCI_FREE(&segments);
    return done;
}

static void write_slots(const dci_scattered *transfer, dci_range addresses, char *packed)
{
    const dci_site *site = DCI_OWNER(transfer, const dci_sending, transfer)->site;
    dci_write_held_slots(site->inventory, site->placement.base, addresses, packed);
}

dc_status dci_list_transfer(dci_sending *s)
{
    s->transfer = dci_scattered_at(s->site);
    s->transfer.correct = write_slots;
    /* Of several readings of a slot, one that allows it to point past an extent has the last word.
     */
    for (int allows_end = 0; allows_end < 2; allows_end++)
        DCI_EACH (unaimed, &s->unaimed)
            if ((unaimed->role != DCI_ROLE_UNFOLLOWED) == allows_end && !unaimed->slot->is_gone &&
                !dci_is_scratch_slot(unaimed->slot->word))
                DCI_TRY(aim(s, unaimed->slot, unaimed->role));
    if (!list_plain_spans(s))
        return DCI_NO_MEMORY();
    DCI_EACH (range, &s->sent)
        DCI_TRY(list_range(s, *range));
    return list_zeros(s) && dci_fill_new_scratch(s) &&
                   dci_expect_travelled_counts(s->site->inventory, &s->reader.reads, &s->sent)
               ? DC_OK
               : DCI_NO_MEMORY();
}
