/* A send changes the inventory step by step, and the device only at the very end.
 *
 *   Reach   walk the host from the named bytes, and link each slot as it is now
 *   Check   the counts that travel without their pointers
 *   Drop    what is no longer linked, unless that loses resident contents
 *   Place   the new extents
 *   Aim     each slot, and list the bytes that travel (aim.c) */
#include "send.h"

#include <inttypes.h>

static void free_findings(dci_sending *s)
{
    dci_close_edge_reader(&s->reader);
    dci_named_free(&s->named);
    DCI_FREE(&s->sent);
    DCI_FREE(&s->reached);
    DCI_FREE(&s->joining);
    DCI_FREE(&s->visited);
    DCI_FREE(&s->spare);
    DCI_FREE(&s->unaimed);
    DCI_FREE(&s->replaced);
    DCI_FREE(&s->rooms);
    dci_table_free(&s->unfollowed);
    s->new_buffers = 0;
}

/* ---- Reach and check ---- */

static dc_status reach(dci_sending *s, const dci_spans *spans, dci_timing timing)
{
    const dci_inventory *inventory = s->site->inventory;
    if (spans)
        DCI_TRY(dci_resolve_spans(&s->named, s->site, spans, DCI_SEND));
    dci_travellers *named = &s->named.others;
    if (!s->spans || s->named.openings.count) {
        DCI_TRY(dci_reach_on_host(s));
        DCI_TRY(dci_resize_scratch(s, timing));
    } else {
        dci_begin_visit(s->site->inventory, &s->named.openings);
    }
    if (!DCI_APPEND(&s->sent, s->reader.counts.data, s->reader.counts.count) ||
        !DCI_APPEND(&s->sent, named->always.data, named->always.count) ||
        !dci_join_ranges(&s->sent, inventory->options))
        return DCI_NO_MEMORY();
    return s->named.openings.count ? dci_check_beside(s) : DC_OK;
}

/* Walks again, by the counts that the part sends, and from the awaited pointers too. */
static dc_status reach_again(dci_sending *s, dci_timing timing)
{
    dci_inventory *inventory = s->site->inventory;
    dci_undo_changes(inventory);
    free_findings(s);
    DCI_EACH (r, &s->recounted)
        if (!dci_set_number(inventory, &r->extent->used, r->used))
            return DCI_NO_MEMORY();
    dci_spans all = {0};
    dc_status status = DCI_APPEND(&all, s->spans->data, s->spans->count) &&
                               DCI_APPEND(&all, s->awaited.data, s->awaited.count)
                           ? reach(s, &all, timing)
                           : DCI_NO_MEMORY();
    DCI_FREE(&all);
    return status;
}

/* The part may name both a count and elements that it makes counted, whose pointers are then
 * followed, as are those that an earlier part named too soon. That shows only after the walk, which
 * is then made again. */
static dc_status reach_by_new_counts(dci_sending *s, dci_timing timing)
{
    DCI_TRY(reach(s, s->spans, timing));
    return s->recounted.count ? reach_again(s, timing) : DC_OK;
}

/* Awaits the pointers at these addresses that the extent counts, if the send changes them or a
 * count in their element. */
static bool await_changed(dci_sending *s, const dci_held_extent *extent, dci_range addresses)
{
    const dci_inventory *inventory = s->site->inventory;
    const uint64_t size = extent->form->size;
    addresses = (dci_range){dci_max(addresses.from, extent->start),
                            dci_min(addresses.to, extent->start + extent->used)};
    dci_ordered_cursor cursor = dci_slots_touching(inventory, addresses);
    for (const dci_held_slot *slot; (slot = dci_next_held_slot(&cursor, addresses.to));) {
        const uintptr_t element = slot->at - (slot->at - extent->start) % size;
        if (slot->opened != inventory->visit &&
            (slot->is_new ||
             dci_has_changed_counts(inventory, (dci_range){element, element + size})) &&
            !DCI_PUSH(&s->awaited, (dci_span){.first = slot->at,
                                              .run = sizeof(void *),
                                              .count = 1,
                                              .text = s->spans->data->text}))
            return false;
    }
    return true;
}

/* Elements that lie past the count of the owner in the part may lie below that of another. */
static bool await_counted_by_others(dci_sending *s)
{
    const dci_inventory *inventory = s->site->inventory;
    DCI_EACH (range, &s->spare) {
        dci_extent_cursor cursor = dci_extents_over(inventory, dci_remains, *range);
        for (const dci_held_extent *other; (other = dci_next_extent(&cursor));)
            if (other->links && other->visit != inventory->visit && dci_is_walked(other->form) &&
                !other->form->flexible && !await_changed(s, other, *range))
                return false;
    }
    return true;
}

/* ---- Drop ---- */

static bool drop_unlinked_in(dci_inventory *inventory, dci_range addresses, dci_filter *filter)
{
    dci_extent_cursor cursor = dci_extents_over(inventory, filter, addresses);
    for (dci_held_extent *extent; (extent = dci_next_extent(&cursor));)
        if (!dci_drop_extent(inventory, extent))
            return false;
    return true;
}

static bool is_stray(const dci_held_extent *extent)
{
    return dci_is_unlinked(extent) && !extent->form->residence;
}

/* A pointer past the count of the part's owner travels too, and another owner may follow it. */
static bool add_spare_targets(dci_ranges *addresses, const dci_sending *s)
{
    DCI_EACH (spare, &s->spare) {
        dci_ordered_cursor cursor = dci_slots_touching(s->site->inventory, *spare);
        for (const dci_held_slot *slot; (slot = dci_next_held_slot(&cursor, spare->to));)
            for (unsigned i = 0; i < slot->target_count && !slot->stays; i++)
                if (!DCI_PUSH(addresses, dci_addresses_of(slot->targets[i])))
                    return false;
    }
    return true;
}

/* What kernels have unlinked stays until the host is seen to have other uses for its addresses. */
static bool drop_earlier_unlinked(dci_sending *s)
{
    dci_inventory *inventory = s->site->inventory;
    dci_ranges lost = {0};
    bool done = true;
    DCI_EACH (gone, &inventory->gone_extents)
        done = done && dci_add_unheld(&lost, inventory, dci_is_linked, dci_addresses_of(*gone));
    done = done && DCI_APPEND(&lost, s->reached.data, s->reached.count) &&
           add_spare_targets(&lost, s) && dci_join_ranges(&lost, inventory->options);
    DCI_EACH (range, &lost)
        done = done && drop_unlinked_in(inventory, *range, dci_is_unlinked);
    DCI_FREE(&lost);
    DCI_EACH (range, &inventory->strays)
        done = done && (s->spans || drop_unlinked_in(inventory, *range, is_stray));
    return done;
}

static bool unlink_lost(dci_sending *s, const dci_held_slots *unmet, dci_held_extents *unlinked)
{
    dci_inventory *inventory = s->site->inventory;
    do {
        const size_t first = unlinked->count;
        if (!dci_unlink_lost(inventory, unmet, unlinked) ||
            dci_ask_other_owners(s, unlinked, first) != DC_OK)
            return false;
    } while (inventory->weakened.count);
    return true;
}

static bool drop(dci_sending *s)
{
    dci_inventory *inventory = s->site->inventory;
    dci_held_slots unmet = {0};
    dci_held_extents unlinked = {0};
    bool done = true;
    /* Beside an opening's own members, a window may hold slots that are none of its business. */
    DCI_EACH (opening, &s->named.openings)
        done = done && dci_add_unmet(&unmet, inventory, opening->window);
    DCI_EACH (slot, &unmet)
        done = done && ((*slot)->is_gone || !((*slot)->word & DCI_SLOT_IN_UNION) ||
                        dci_drop_slot(inventory, *slot));
    unmet.count = 0;
    done = done && dci_join_ranges(&s->visited, inventory->options);
    DCI_EACH (range, &s->visited)
        done = done && dci_add_unmet(&unmet, inventory, *range);
    done = done && unlink_lost(s, &unmet, &unlinked);
    /* With a fixed shape only kernels unlink, and they may link the same bytes in again. */
    bool is_fixed = inventory->options->flags & DC_FIXED_SHAPE;
    DCI_EACH (extent, &unlinked)
        done = done && (is_fixed ? dci_leave_unlinked : dci_drop_extent)(inventory, *extent);
    DCI_FREE(&unmet);
    DCI_FREE(&unlinked);
    return done && (is_fixed || !inventory->has_unlinked || drop_earlier_unlinked(s));
}

/* Only the drop shows which other owners are left. */
static dc_status drop_and_follow_others(dci_sending *s, dci_timing timing)
{
    for (;;) {
        const size_t awaited = s->awaited.count;
        if (!drop(s) || (s->spans && !await_counted_by_others(s)))
            return DCI_NO_MEMORY();
        if (s->awaited.count == awaited)
            return DC_OK;
        DCI_TRY(reach_again(s, timing));
    }
}

static bool is_still_resident(const dci_held_extent *extent)
{
    return extent->links && extent->form->residence && (!extent->is_new || extent->keeps_contents);
}

/* For a resident extent whose pointer has moved along with its struct, and so has no old value. */
static bool is_resized_unnamed(const dci_sending *s, const dci_held_extent *gone)
{
    const dci_range first = {gone->start, gone->start + 1};
    if (gone->form->residence != DCI_SAID_RESIDENT || !(gone->travel & DCI_ANY_BACK) ||
        gone->is_new || !dci_set_overlaps(&s->joining, first))
        return false;
    dci_extent_cursor cursor = dci_extents_over(s->site->inventory, dci_is_linked, first);
    for (const dci_held_extent *heir; (heir = dci_next_extent(&cursor));)
        if (heir->is_new && heir->form == gone->form && heir->start == gone->start)
            return true;
    return false;
}

static dc_status keep_resident_contents(dci_sending *s)
{
    const dci_inventory *inventory = s->site->inventory;
    if (!dci_join_ranges(&s->joining, inventory->options))
        return DCI_NO_MEMORY();
    DCI_EACH (r, &s->replaced) {
        const dci_held_extent *heir = r->extent;
        dci_extent_cursor cursor =
            dci_extents_over(inventory, dci_is_linked, dci_addresses_of(heir));
        while (heir && (heir->is_gone || heir->start != r->extent->start ||
                        heir->bytes != r->extent->bytes))
            heir = dci_next_extent(&cursor);
        if (!heir)
            return dci_refuse_fault(s->site, DC_ERR_SHAPE, r->fault);
    }
    DCI_EACH (gone, &inventory->gone_extents)
        if (is_resized_unnamed(s, *gone))
            return dci_refuse_fault(s->site, DC_ERR_SHAPE,
                                    (dci_fault){DCI_REPLACED_REASON, 0, (*gone)->form->field, 0});
    /* A new view of resident bytes is no reason to send them. */
    DCI_EACH (range, &s->joining)
        if (!dci_add_unheld(&s->sent, inventory, is_still_resident, *range))
            return DCI_NO_MEMORY();
    return !s->joining.count || dci_join_ranges(&s->sent, inventory->options) ? DC_OK
                                                                              : DCI_NO_MEMORY();
}

/* The bytes of these extents that lie in none which passes the filter, each counted once. */
static bool count_unheld(const dci_inventory *inventory, const dci_held_extents *extents,
                         dci_filter *filter, uint64_t *bytes)
{
    dci_ranges all = {0}, unheld = {0};
    bool done = true;
    DCI_EACH (extent, extents)
        done = done && (((*extent)->is_new && (*extent)->is_gone) ||
                        DCI_PUSH(&all, dci_addresses_of(*extent)));
    done = done && dci_join_ranges(&all, inventory->options);
    DCI_EACH (range, &all)
        done = done && dci_add_unheld(&unheld, inventory, filter, *range);
    *bytes = 0;
    DCI_EACH (range, &unheld)
        *bytes += range->to - range->from;
    DCI_FREE(&all);
    DCI_FREE(&unheld);
    return done;
}

static dc_status count_payload(dci_sending *s)
{
    dci_inventory *inventory = s->site->inventory;
    uint64_t gained, lost;
    if (!count_unheld(inventory, &inventory->new_extents, dci_is_old, &gained) ||
        !count_unheld(inventory, &inventory->gone_extents, dci_is_current, &lost) ||
        !dci_set_number(inventory, &inventory->payload, inventory->payload + gained - lost))
        return DCI_NO_MEMORY();
    s->reshapes |= gained || lost;
    uint64_t live = inventory->payload + inventory->scratch_payload;
    if (live > inventory->options->max_bytes)
        return DCI_FAIL(DC_ERR_LIMIT,
                        "%s: the mirror would hold %" PRIu64 " bytes, which exceeds max_bytes, %zu",
                        s->spans ? s->spans->data->text : dci_root_name(s->site->host.roots), live,
                        inventory->options->max_bytes);
    return dci_set_number(inventory, &inventory->peak, dci_max(inventory->peak, live))
               ? DC_OK
               : DCI_NO_MEMORY();
}

/* ---- Place ---- */

/* A DC_REF must still find its bytes. If they move and it is not sent, so must its value on the
 * device, which only a new layout reads. */
static dc_status check_references(dci_sending *s, dci_range addresses)
{
    const dci_inventory *inventory = s->site->inventory;
    dci_ordered_cursor cursor = dci_ordered_from(&inventory->refs, addresses.from, 0);
    for (const dci_held_slot *ref; (ref = dci_next_held_slot(&cursor, addresses.to + 1));) {
        if (!(ref->word & DCI_SLOT_POINTS) ||
            !dci_extent_over(inventory, dci_is_linked, dci_slot_addresses(ref->at)))
            continue;
        bool is_sent = ref->visit == inventory->visit && !ref->stays;
        const dci_held_extent *extent = dci_extent_for(inventory, ref->value, true);
        if (!extent && !(is_sent && dci_table_get(&s->unfollowed, DCI_KEY(ref->value))))
            return dci_refuse_fault(s->site, DC_ERR_SHAPE, dci_dangling(ref));
        s->needs_layout |=
            !is_sent && dci_held_offset(extent, ref->value) != (uint64_t)dci_slot_target(ref->word);
    }
    return DC_OK;
}

/* So must a slot that keeps the device's value, if the struct that holds it moves. */
static bool leaves_slot_behind(const dci_inventory *inventory, const dci_held_extent *extent)
{
    if (!extent->has_slots || extent->is_gone || extent->visit != inventory->visit)
        return false;
    dci_range addresses = dci_addresses_of(extent);
    dci_ordered_cursor cursor = dci_slots_touching(inventory, addresses);
    for (const dci_held_slot *slot; (slot = dci_next_held_slot(&cursor, addresses.to));) {
        const dci_held_extent *old = slot->stays && slot->visit == inventory->visit
                                         ? dci_extent_at(inventory, dci_is_old, slot->at)
                                         : NULL;
        if (old && dci_held_offset(old, slot->at) != dci_held_offset(extent, slot->at))
            return true;
    }
    return false;
}

/* A DC_REF where two extents touch may mean either, so they must touch on the device too. */
static bool is_parted_at_reference(const dci_inventory *inventory, uintptr_t address)
{
    dci_ordered_cursor refs = dci_ordered_from(&inventory->refs, address, 0);
    if (!dci_next_held_slot(&refs, address + 1))
        return false;
    const dci_held_extent *before = dci_extent_at(inventory, dci_is_linked, address - 1);
    const dci_held_extent *after = dci_extent_at(inventory, dci_is_linked, address);
    return before && after && dci_held_offset(before, address) != dci_held_offset(after, address);
}

static bool parts_a_seam(const dci_sending *s)
{
    const dci_inventory *inventory = s->site->inventory;
    if (!inventory->refs.count)
        return false;
    DCI_EACH (extent, &inventory->new_extents)
        if (is_parted_at_reference(inventory, (*extent)->start) ||
            is_parted_at_reference(inventory, dci_addresses_of(*extent).to))
            return true;
    DCI_EACH (unaimed, &s->unaimed)
        if (unaimed->slot->is_new && unaimed->slot->is_ref &&
            is_parted_at_reference(inventory, unaimed->slot->value))
            return true;
    return false;
}

static dc_status place(dci_sending *s)
{
    dci_inventory *inventory = s->site->inventory;
    bool fits, is_in_place;
    if (!dci_place_new_extents(inventory, &fits, &is_in_place))
        return DCI_NO_MEMORY();
    s->needs_layout =
        !fits || inventory->space.scratch_end > inventory->space.bytes || parts_a_seam(s);
    for (size_t i = 1; i <= s->new_buffers; i++)
        s->needs_layout |= inventory->space.scratch.data[inventory->space.scratch.count - i].align >
                           inventory->space.align;
    DCI_EACH (gone, &inventory->gone_extents)
        DCI_TRY(check_references(s, dci_addresses_of(*gone)));
    DCI_TRY(dci_check_nearby_pointers(s));
    DCI_EACH (extent, &inventory->new_extents)
        s->needs_layout = s->needs_layout || leaves_slot_behind(inventory, *extent);
    s->reshapes |= !is_in_place || s->needs_layout;
    if (!(inventory->options->flags & DC_FIXED_SHAPE) || (is_in_place && !s->needs_layout))
        return DC_OK;
    const dci_held_extents *all = &inventory->new_extents;
    return dci_refuse_fault(s->site, DC_ERR_SHAPE,
                            (dci_fault){DCI_FIXED_SHAPE_REASON, all->count ? 0 : DCI_ROOT_SLOT,
                                        all->count ? all->data[0]->form->field : NULL, 0});
}

dc_status dci_plan_send(dci_sending *s, dci_timing timing)
{
    const dci_inventory *inventory = s->site->inventory;
    DCI_TRY(reach_by_new_counts(s, timing));
    if (s->spans && !s->named.openings.count)
        return DC_OK;
    DCI_TRY(drop_and_follow_others(s, timing));
    DCI_TRY(keep_resident_contents(s));
    if (!inventory->new_extents.count && !inventory->gone_extents.count && !s->new_buffers &&
        !parts_a_seam(s))
        return DC_OK;
    DCI_TRY(count_payload(s));
    return place(s);
}

void dci_commit_send(dci_sending *s)
{
    dci_inventory *inventory = s->site->inventory;
    dci_keep_travelled_counts(inventory, &s->reader.reads, &s->sent);
    dci_keep_changes(inventory);
    if (!s->spans)
        DCI_FREE(&inventory->strays);
}

void dci_close_sending(dci_sending *s)
{
    if (s->site->inventory)
        dci_undo_changes(s->site->inventory);
    free_findings(s);
    DCI_FREE(&s->recounted);
    DCI_FREE(&s->awaited);
    dci_scattered_free(&s->transfer);
}
