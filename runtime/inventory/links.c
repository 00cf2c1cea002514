/* Keeps track of which extents are linked.
 *
 * A slot gives each of its targets a link. When an extent has lost its last, the slots in it let go
 * of their own targets, and so on down. That misses a cycle which was cut off as a whole. So if an
 * extent of a type that can lead back to itself has lost a link and kept another, and the walk has
 * not reached it, it is a suspect. Then all extents of such types are marked from the roots, and
 * the suspects without a mark let go of their targets too.
 *
 * A struct that is reached both below a DC_IN and not has two sets of extents below it. A walk of
 * one way can't revise the other's, so a change there has the whole inventory taken anew. So
 * has a change to the count of one of several owners of an array with a capacity. */
#include "inventory.h"

/* ---- Linking ---- */

static bool is_among(const dci_held_extent *extent, dci_held_extent *const *all, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (all[i] == extent)
            return true;
    return false;
}

/* Whether an old target may be that of another way to read the slot, which the walk has not taken.
 * One member has the same size however it is reached, unless it is a row, whose length comes from
 * an owner, or it lies past a count. */
static bool may_be_other_reading(const dci_held_extent *old, const dci_edge *edge)
{
    const dci_field *field = old->form->field;
    if (!field || !edge->field || field->member != edge->field->member)
        return field;
    if ((edge->form && edge->form->role == DCI_ROLE_UNFOLLOWED) ||
        old->form->level > field->member->leading)
        return true;
    return field != edge->field && dci_is_followed(edge) && old->bytes == edge->bytes;
}

static dci_slot kind_of(const dci_edge *edge)
{
    return dci_slot_for_note((dci_note){.kind = edge->kind,
                                        .in_union = edge->in_union,
                                        .section = edge->section,
                                        .shift = edge->shift});
}

/* For a change to what these addresses lead to, or to what leads to them. */
static void doubt_directions(dci_inventory *inventory, dci_range addresses)
{
    if (!inventory->catalog->has_nested_inputs || inventory->has_stale_links)
        return;
    bool is_input[2] = {false, false};
    dci_extent_cursor cursor = dci_extents_over(inventory, dci_has_linked_slots, addresses);
    for (const dci_held_extent *extent; (extent = dci_next_extent(&cursor));)
        is_input[extent->form->input] = true;
    inventory->has_stale_links = is_input[false] && is_input[true];
}

static dci_held_slot *replace(dci_inventory *inventory, const dci_edge *edge, dci_held_slot *old,
                              dci_held_extent *target, unsigned sure)
{
    if (old && target && old->visit != inventory->visit &&
        (old->value != edge->value || !old->target_count ||
         old->targets[0]->bytes != target->bytes))
        doubt_directions(inventory, dci_slot_addresses(edge->slot));
    unsigned most = 1 + (old ? old->target_count : 0);
    dci_held_slot *slot = dci_allocate(sizeof *slot + most * sizeof(dci_held_extent *));
    if (!slot)
        return NULL;
    *slot = (dci_held_slot){
        .at = edge->slot,
        .value = edge->value,
        .shift = edge->shift,
        .tag_mask = edge->tag_mask,
        .word = dci_retarget(kind_of(edge), old && !dci_is_left_behind(old->word) ? old->word : 0),
        .need = old && dci_is_scratch_slot(old->word) ? old->need : 0,
        .need_bytes = old && edge->kind == DCI_NOTE_SCRATCH ? old->need_bytes : 0,
        .field = edge->field,
        .opened = old ? old->opened : 0,
        .is_ref = edge->form && edge->form->role == DCI_ROLE_REF,
        .says_resident = edge->says_resident,
        .is_locked = edge->is_locked,
        .vector_word = edge->vector_word};
    for (; slot->target_count < sure; slot->target_count++)
        slot->targets[slot->target_count] = old->targets[slot->target_count];
    if (target)
        slot->targets[slot->target_count++] = target;
    slot->sure = slot->target_count;
    for (unsigned i = sure; old && old->value == edge->value && i < old->target_count; i++)
        if (old->targets[i] != target && may_be_other_reading(old->targets[i], edge))
            slot->targets[slot->target_count++] = old->targets[i];
    return dci_add_slot(inventory, slot) && (!old || dci_drop_slot(inventory, old)) ? slot : NULL;
}

/* Counts the target among the sure ones, if the slot needs no other change. */
static bool confirm(dci_held_slot *slot, const dci_edge *edge, dci_held_extent *target,
                    unsigned sure)
{
    bool is_ref = edge->form && edge->form->role == DCI_ROLE_REF;
    if (slot->value != edge->value || slot->shift != edge->shift || slot->is_ref != is_ref ||
        !slot->field || slot->tag_mask != edge->tag_mask ||
        dci_retarget(kind_of(edge), slot->word) != slot->word ||
        (target && !is_among(target, slot->targets, slot->target_count)))
        return false;
    for (unsigned i = sure; i < slot->target_count; i++)
        if (slot->targets[i] != target && !may_be_other_reading(slot->targets[i], edge))
            return false;
    slot->sure = sure;
    for (unsigned i = sure; i < slot->target_count; i++) {
        if (slot->targets[i] == target) {
            slot->targets[i] = slot->targets[sure];
            slot->targets[slot->sure++] = target;
        }
    }
    return true;
}

dci_held_slot *dci_link_slot(dci_inventory *inventory, const dci_edge *edge,
                             dci_held_extent *target)
{
    dci_held_slot *old = dci_held_slot_at(inventory, edge->slot), *slot = old;
    bool is_again = old && old->visit == inventory->visit;
    bool is_scratch = edge->kind == DCI_NOTE_SCRATCH;
    bool stays = old && (!is_again || old->stays) &&
                 (is_scratch ? dci_is_scratch_slot(old->word)
                             : edge->says_resident && old->value == edge->value);
    unsigned sure = is_again ? old->sure : 0;
    /* Of several readings, one that follows the pointer wins, and DC_HOST loses. */
    bool adds_nothing = is_again && (target ? is_among(target, old->targets, sure)
                                            : sure || edge->kind == DCI_NOTE_HOST ||
                                                  (old->word & DCI_SLOT_KIND) != DCI_SLOT_HOST);
    /* A DC_REF wins over one that is not followed, since it holds a seam together. */
    if (is_again && !sure && !old->is_ref && !dci_is_scratch_slot(old->word) && edge->form &&
        edge->form->role == DCI_ROLE_REF)
        adds_nothing = false;
    if (!adds_nothing && !(old && confirm(old, edge, target, sure)))
        slot = replace(inventory, edge, old, target, sure);
    if (!slot || (slot->sure < slot->target_count && !DCI_PUSH(&inventory->doubtful, slot)))
        return NULL;
    slot->visit = inventory->visit;
    slot->stays = stays;
    return slot;
}

/* Owners with equal counts share one extent, which can't say that their counts have parted. */
bool dci_set_used(dci_inventory *inventory, dci_held_extent *extent, const dci_edge *edge)
{
    if (extent->used != edge->used &&
        dci_has_spare_elements(extent->form, dci_min(extent->used, edge->used), extent->bytes)) {
        const dci_held_slot *slot = dci_held_slot_at(inventory, edge->slot);
        const size_t own_links = slot && is_among(extent, slot->targets, slot->target_count);
        inventory->has_stale_links |= extent->links > own_links;
    }
    return dci_set_number(inventory, &extent->used, edge->used);
}

/* ---- Unlinking ---- */

/* Whether the slot also lies in a linked extent that the walk has not been through. With `counted`,
 * it must lie below that extent's count. */
static bool is_held_otherwise(const dci_inventory *inventory, const dci_held_slot *slot,
                              bool counted)
{
    dci_extent_cursor cursor =
        dci_extents_over(inventory, dci_has_linked_slots, dci_held_addresses(slot));
    for (const dci_held_extent *e; (e = dci_next_extent(&cursor));) {
        bool is_spare =
            dci_has_spare_elements(e->form, e->used, e->bytes) && slot->at >= e->start + e->used;
        bool is_visited = e->visit == inventory->visit ||
                          (e->opened == inventory->visit && slot->opened == inventory->visit);
        if (!is_visited && !(counted && is_spare))
            return true;
    }
    return false;
}

static bool cut_slots(dci_inventory *inventory, const dci_held_extent *extent, dci_filter *keeper)
{
    dci_ranges bare = {0};
    bool done = dci_add_unheld(&bare, inventory, keeper, dci_addresses_of(extent));
    DCI_EACH (range, &bare) {
        dci_ordered_cursor cursor = dci_slots_touching(inventory, *range);
        for (dci_held_slot *slot; done && (slot = dci_next_held_slot(&cursor, range->to));)
            done = dci_cut_targets(inventory, slot, 0);
    }
    DCI_FREE(&bare);
    return done;
}

typedef struct {
    dci_inventory *inventory;
    dci_held_extents *unlinked;
    dci_held_extents suspects, marked;
} unlinker;

/* The visit of an extent while it is listed as unlinked. */
#define LISTED UINT64_MAX

/* Another extent keeps the slots that both hold, though these may be all that link it. */
static bool weaken_overlapping(dci_inventory *inventory, const dci_held_extent *unlinked)
{
    dci_extent_cursor cursor =
        dci_extents_over(inventory, dci_has_linked_slots, dci_addresses_of(unlinked));
    for (dci_held_extent *extent; (extent = dci_next_extent(&cursor));) {
        inventory->has_stale_links |=
            extent->form->input != unlinked->form->input && extent->visit != inventory->visit;
        if (!DCI_PUSH(&inventory->weakened, extent))
            return false;
    }
    return true;
}

/* Works off the extents that have lost a link. */
static bool cascade(unlinker *u)
{
    dci_inventory *inventory = u->inventory;
    while (inventory->weakened.count) {
        dci_held_extent *extent = inventory->weakened.data[--inventory->weakened.count];
        if (dci_has_linked_slots(extent))
            doubt_directions(inventory, dci_addresses_of(extent));
        bool is_reached = extent->visit == inventory->visit && extent->opened != inventory->visit;
        if (extent->links && extent->form->may_cycle && (!is_reached || u->suspects.count) &&
            !DCI_PUSH(&u->suspects, extent))
            return false;
        if (!dci_is_unlinked(extent) || extent->visit == LISTED)
            continue;
        if (!DCI_PUSH(u->unlinked, extent))
            return false;
        extent->visit = LISTED;
        if (extent->has_slots && !(cut_slots(inventory, extent, dci_has_linked_slots) &&
                                   weaken_overlapping(inventory, extent)))
            return false;
    }
    return true;
}

static bool mark_targets(dci_inventory *inventory, dci_range addresses, dci_held_extents *marked)
{
    dci_ordered_cursor cursor = dci_ordered_from(&inventory->slots, addresses.from, 0);
    for (dci_held_slot *slot; (slot = dci_next_held_slot(&cursor, addresses.to));) {
        for (unsigned i = 0; i < slot->target_count; i++) {
            dci_held_extent *target = slot->targets[i];
            if (target->form->may_cycle && !target->is_marked && !DCI_PUSH(marked, target))
                return false;
            target->is_marked = target->form->may_cycle;
        }
    }
    return true;
}

static bool has_live_slots(const dci_held_extent *extent)
{
    return extent->is_marked || (dci_has_linked_slots(extent) && !extent->form->may_cycle);
}

static bool cut_cycles(unlinker *u)
{
    dci_inventory *inventory = u->inventory;
    bool done = mark_targets(inventory, (dci_range){DCI_ROOT_SLOT, UINT64_MAX}, &u->marked);
    for (size_t i = 0; done && i < u->marked.count; i++)
        done = mark_targets(inventory, dci_addresses_of(u->marked.data[i]), &u->marked);
    for (size_t i = 0; done && i < u->suspects.count; i++)
        done = u->suspects.data[i]->is_marked ||
               (cut_slots(inventory, u->suspects.data[i], has_live_slots) && cascade(u));
    DCI_EACH (extent, &u->marked)
        (*extent)->is_marked = false;
    u->marked.count = u->suspects.count = 0;
    return done;
}

/* What the walk has not found in a slot stands only if another extent reads the slot too. */
static bool resolve_doubts(dci_inventory *inventory, const dci_held_slots *unmet)
{
    DCI_EACH (slot, &inventory->doubtful)
        if (!is_held_otherwise(inventory, *slot, true) &&
            !dci_cut_targets(inventory, *slot, (*slot)->sure))
            return false;
    DCI_EACH (slot, unmet) {
        bool goes = !(*slot)->is_gone && ((*slot)->word & DCI_SLOT_IN_UNION ||
                                          !is_held_otherwise(inventory, *slot, false));
        if (goes && !dci_drop_slot(inventory, *slot))
            return false;
    }
    return true;
}

bool dci_unlink_lost(dci_inventory *inventory, const dci_held_slots *unmet,
                     dci_held_extents *unlinked)
{
    unlinker u = {.inventory = inventory, .unlinked = unlinked};
    bool done;
    /* Each extent that is unlinked may be the last other one to read some slot. */
    do
        done = cascade(&u) && (!u.suspects.count || cut_cycles(&u)) &&
               resolve_doubts(inventory, unmet);
    while (done && inventory->weakened.count);
    DCI_FREE(&u.suspects);
    DCI_FREE(&u.marked);
    DCI_EACH (extent, unlinked) {
        (*extent)->visit = 0;
        if ((*extent)->cell)
            (*extent)->cell->travel = 0;
    }
    return done;
}

bool dci_note_unlinked(dci_inventory *inventory, const dci_held_extent *extent)
{
    dci_ranges *strays = &inventory->strays;
    inventory->has_unlinked = true;
    /* The same buffers may be unlinked again and again, with no update ever to clear the list. */
    if (strays->count == strays->capacity &&
        !(dci_join_ranges(strays, inventory->options) && DCI_RESERVE(strays, 2 * strays->count)))
        return false;
    return extent->form->residence || DCI_PUSH(strays, dci_addresses_of(extent));
}

static bool is_covered(const dci_inventory *inventory, const dci_held_extent *extent)
{
    dci_range addresses = dci_addresses_of(extent);
    dci_extent_cursor cursor =
        dci_extents_over(inventory, dci_is_current, (dci_range){extent->start, extent->start + 1});
    for (const dci_held_extent *other; (other = dci_next_extent(&cursor));)
        if (other != extent && dci_addresses_of(other).to >= addresses.to &&
            (other->has_slots || !extent->has_slots) &&
            (other->form->residence || !extent->form->residence || other->links))
            return true;
    return false;
}

bool dci_leave_unlinked(dci_inventory *inventory, dci_held_extent *extent)
{
    return is_covered(inventory, extent) ? dci_drop_extent(inventory, extent)
                                         : dci_note_unlinked(inventory, extent);
}
