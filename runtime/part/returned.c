/* What a fetch does with each pointer that its walk meets. It is translated to the host's address
 * and linked in the inventory, and the extent that it leads to is listed to come back.
 *
 * A count that has outgrown its extent is data, as in dc_to_host: it comes back, and reaches only
 * as far as the extents there do. */
#include "fetch.h"

#include <inttypes.h>

static dci_inventory *inventory_of(const dci_returning *r)
{
    return r->fetching->site.inventory;
}

static dci_verdict refuse(dci_returning *r, const dci_edge *edge, const char *reason,
                          uint64_t number)
{
    dci_note_fault(&r->fault, (dci_fault){reason, edge->slot, edge->field, number});
    return DCI_PASS;
}

static dci_verdict refuse_value(dci_returning *r, const dci_edge *edge, uintptr_t value)
{
    return refuse(r, edge,
                  "a kernel set it to 0x%" PRIx64 ", outside the mirror's blocks, which the host "
                  "has no address for. To bring home memory that kernels made, call dc_from_device "
                  "on dc_device_ptr",
                  value);
}

static bool comes_back(const dci_held_extent *extent)
{
    return !extent->is_gone && extent->travel & DCI_ANY_BACK;
}

static bool is_linked_to_come_back(const dci_held_extent *extent)
{
    return extent->links && comes_back(extent);
}

static bool is_new_input(const dci_held_extent *extent)
{
    return extent->is_new && extent->form->input;
}

/* What was unlinked, and is now linked as an input, has lost its former direction. */
bool dci_is_returning(const dci_returning *r, uintptr_t slot)
{
    dci_range addresses = dci_slot_addresses(slot);
    bool is_input = inventory_of(r)->catalog->has_nested_inputs &&
                    dci_extent_over(inventory_of(r), is_new_input, addresses);
    return dci_extent_over(inventory_of(r), is_input ? is_linked_to_come_back : comes_back,
                           addresses);
}

static bool is_writable(const dci_held_extent *extent)
{
    return dci_remains(extent) && extent->travel & DCI_BACK;
}

/* The size of an input that only its contents tell is not in the gathered bytes. */
static bool is_unmeasured(const dci_form *form)
{
    return (form->terminated || form->flexible) && !(form->travel & DCI_ANY_BACK) &&
           (!dci_is_walked(form) || form->input);
}

/* Lowers the edge's size to what the mirror has there. False if that must be refused. */
static bool fit(dci_returning *r, dci_edge *edge, const dci_held_slot *old)
{
    const dci_inventory *inventory = inventory_of(r);
    const dci_held_extent *before = old && old->target_count ? old->targets[0] : NULL;
    if (before && before->start != edge->start)
        before = NULL;
    if (is_unmeasured(edge->form)) {
        edge->bytes =
            before ? before->bytes : dci_room_at(inventory, dci_is_old, edge->start, DCI_MAX_BYTES);
        edge->used = before ? before->used : edge->bytes;
        return true;
    }
    uint64_t room = before && before->bytes >= edge->bytes
                        ? edge->bytes
                        : dci_room_at(inventory, dci_is_old, edge->start, edge->bytes);
    bool is_checked = inventory->options->flags & DC_CHECK;
    if (room < (is_checked ? edge->bytes : edge->form->reserved ? edge->used : 0)) {
        (void)refuse(r, edge, "its count has outgrown its extent, which has %" PRIu64 " bytes",
                     room);
        return false;
    }
    edge->bytes = room;
    edge->used = dci_min(edge->used, room);
    return true;
}

static dci_held_extent *hold(dci_returning *r, dci_edge *edge)
{
    dci_inventory *inventory = inventory_of(r);
    const dci_form *form = edge->form;
    dci_held_extent *extent =
        dci_move_context(&edge->context, &r->reader.pool, &r->snapshot.to_host)
            ? dci_hold_extent(inventory, edge)
            : NULL;
    if (!extent || !dci_set_used(inventory, extent, edge))
        return NULL;
    if (!extent->cell) {
        dci_cell *cell = dci_extent_at(inventory, dci_is_old, edge->start)->cell;
        (void)dci_set_cell(inventory, extent, cell);
        cell->travel = 0;
        if (dci_room_at(inventory, is_writable, edge->start, edge->bytes) < edge->bytes)
            extent->travel = dci_travel_if_read_only(extent->travel);
    }
    if (form->input) {
        extent->visit = extent->is_new ? inventory->visit : extent->visit;
        return extent;
    }
    bool is_known = extent->visit == inventory->visit && !form->reserved;
    extent->visit = inventory->visit;
    if (is_known)
        return extent;
    if (form->terminated && form->travel & DCI_ANY_BACK)
        extent->measured = inventory->returns + 1;
    uintptr_t end = edge->start + (form->reserved ? edge->used : edge->bytes);
    dci_ranges *set = extent->travel & DCI_BACK ? &r->returning.always : &r->returning.if_changed;
    return (!comes_back(extent) || dci_add_range(set, edge->start, end)) &&
                   (form->plain || dci_add_range(&r->visited, edge->start, end))
               ? extent
               : NULL;
}

static bool link_slot(dci_returning *r, const dci_edge *edge, dci_held_extent *target,
                      dci_slot word)
{
    dci_held_slot *slot = dci_link_slot(inventory_of(r), edge, target);
    return slot && dci_set_word(inventory_of(r), slot, dci_retarget(slot->word, word));
}

/* The host's pointer is never written, but the record follows the device's. */
static dci_verdict take_scratch(dci_returning *r, dci_edge *edge, const dci_held_slot *old)
{
    const dci_space *space = &inventory_of(r)->space;
    uint64_t target = edge->value - r->fetching->site.placement.base;
    uint64_t slack = space->largest_scratch_shift;
    bool is_ours =
        target - (space->scratch_start - slack) <= space->bytes - space->scratch_start + 2 * slack;
    dci_slot word = !edge->value ? 0 : is_ours ? dci_slot_to((int64_t)target) : old ? old->word : 0;
    if (old && dci_retarget(old->word, word) != old->word && !dci_is_returning(r, edge->slot))
        word = old->word;
    bool moves = old && dci_retarget(old->word, word) != old->word;
    edge->value = 0;
    if (!link_slot(r, edge, NULL, word))
        return DCI_GIVE_UP;
    dci_held_slot *slot = dci_held_slot_at(inventory_of(r), edge->slot);
    slot->stays = !moves;
    /* If its counts need anything, the end of the walk says so. */
    return !moves || dci_set_need(inventory_of(r), slot, 0, 0) ? DCI_PASS : DCI_GIVE_UP;
}

/* Gives the edge the host's addresses, for a pointer that is as it last travelled. */
static void keep_value(const dci_returning *r, dci_edge *edge, const dci_held_slot *old)
{
    uint64_t lead = edge->start - edge->value;
    uintptr_t start = dci_is_followed(edge) ? dci_on_host(&r->snapshot, edge->start, false) : 0;
    edge->value = old->value || !start ? old->value : start - lead;
    edge->start = start == edge->value + lead ? start : 0;
    if (!dci_is_followed(edge))
        edge->shift = old->shift;
    /* A DC_REF that travelled as NULL is still one. */
    if (old->is_ref)
        edge->form = inventory_of(r)->catalog->forms.data[DCI_ROLE_REF];
}

/* The same for one that a kernel has changed. False if the host has no such address. */
static bool translate_value(const dci_returning *r, dci_edge *edge, dci_slot *word)
{
    uintptr_t aimed = edge->value + (uint64_t)edge->shift;
    uint64_t lead = edge->start - edge->value;
    uintptr_t address = edge->value ? dci_on_host(&r->snapshot, aimed, true) : 0;
    *word =
        address ? dci_slot_to((int64_t)dci_offset_of(&r->fetching->site, aimed) - edge->shift) : 0;
    if (edge->value && !address)
        return false;
    edge->value = address ? address - (uint64_t)edge->shift : 0;
    edge->start = edge->value + lead;
    return true;
}

static bool has_host_changed(const dci_returning *r, const dci_held_slot *old)
{
    /* A slot that is met again already has the value that the host is yet to get. */
    if (!old->target_count || old->visit == inventory_of(r)->visit ||
        !(comes_back(old->targets[0]) || dci_is_returning(r, old->at)))
        return false;
    if (dci_host_pointer(old) != old->value)
        return true;
    if (dci_set_covers(&r->fetching->unchanged, dci_slot_addresses(old->at)))
        return false;
    /* Kernels have linked its struct into the part, so the walk of the host has not been there. */
    for (size_t i = r->reader.own_reads.from; i < r->reader.own_reads.to; i++) {
        dci_range read = r->reader.reads.data[i];
        uintptr_t at = dci_on_host(&r->snapshot, read.from, false);
        if (at &&
            dci_is_changed_count(inventory_of(r), (dci_range){at, at + (read.to - read.from)}))
            return true;
    }
    return false;
}

/* The edge's slot has its host address, and the rest the device's. */
static dci_verdict take_pointer(dci_returning *r, dci_edge *edge, const dci_held_slot *old)
{
    const uintptr_t value = edge->value;
    bool is_host = edge->kind == DCI_NOTE_HOST;
    if (old && is_host != ((old->word & DCI_SLOT_STAYS) != 0))
        old = NULL;
    dci_slot word = old ? old->word : 0;
    if (old && has_host_changed(r, old))
        return refuse(r, edge, DCI_HOST_CHANGE_REASON, 0);
    if (old && (is_host || value == dci_slot_value(word, r->fetching->site.placement.base))) {
        keep_value(r, edge, old);
    } else if (!dci_is_returning(r, edge->slot)) {
        /* What a kernel writes into const structs stays on the device. */
        if (old)
            ((dci_held_slot *)old)->visit = inventory_of(r)->visit;
        return DCI_PASS;
    } else if (old && edge->is_locked) {
        return refuse(r, edge, DCI_KERNEL_LOCK_REASON, 0);
    } else if (is_host && edge->shift) {
        /* These are bytes of a member that is left behind, and the shift is their number. They are
         * no pointer, and the host keeps what it has. */
    } else if ((is_host && value) || !translate_value(r, edge, &word)) {
        /* A new one that is not followed may be garbage. */
        return old || edge->kind != DCI_NOTE_UNFOLLOWED ? refuse_value(r, edge, value) : DCI_PASS;
    } else if (!DCI_PUSH(&r->writes, (dci_pointer_write){edge->slot, edge->value})) {
        return DCI_GIVE_UP;
    }
    dci_held_extent *target = NULL;
    if (dci_is_followed(edge) && edge->start) {
        if (!fit(r, edge, old))
            return DCI_PASS;
        if (edge->bytes && !(target = hold(r, edge)))
            return DCI_GIVE_UP;
    }
    if (!link_slot(r, edge, target, word))
        return DCI_GIVE_UP;
    return target && (!target->form->input || target->is_new) ? DCI_ENTER : DCI_PASS;
}

/* If no DC_WHEN could be asked, a union's bytes stay a slot as long as they hold a pointer of ours.
 */
static bool is_data(const dci_returning *r, const dci_held_slot *slot, uintptr_t value)
{
    return !(slot->word & DCI_SLOT_KIND) && value &&
           value != dci_slot_value(slot->word, r->fetching->site.placement.base) &&
           !dci_on_host(&r->snapshot, value, true);
}

bool dci_return_by_value(dci_returning *r, const dci_held_slot *slot, uintptr_t value)
{
    value &= ~slot->tag_mask;
    if (slot->word & DCI_SLOT_STAYS ||
        value == dci_slot_value(slot->word, r->fetching->site.placement.base))
        return true;
    if (slot->word & DCI_SLOT_IN_UNION && is_data(r, slot, value))
        return dci_drop_slot(inventory_of(r), (dci_held_slot *)slot);
    dci_edge edge = {
        .slot = slot->at,
        .value = value,
        .start = value,
        .tag_mask = slot->tag_mask,
        .shift = slot->shift,
        .form = slot->is_ref && value ? inventory_of(r)->catalog->forms.data[DCI_ROLE_REF] : NULL,
        .field = slot->field,
        .kind = DCI_NOTE_UNFOLLOWED,
        .in_union = slot->word & DCI_SLOT_IN_UNION,
        .section = (slot->word & DCI_SLOT_KIND) == DCI_SLOT_SECTION,
        .says_resident = slot->says_resident,
        .is_locked = slot->is_locked,
        .vector_word = slot->vector_word};
    return take_pointer(r, &edge, slot) != DCI_GIVE_UP;
}

static bool has_flipped(const dci_edge *edge, const dci_held_slot *old)
{
    return dci_has_flipped(edge->raw_answer, old ? &old->word : NULL);
}

/* Refuses a container whose size a kernel has changed. The host's size stands in for the one that
 * last travelled: if those two differ, the fetch is refused in any case. */
static dci_verdict take_size(dci_returning *r, const dci_edge *edge)
{
    const dci_range size = {edge->slot, edge->slot + edge->bytes};
    const bool differs = dci_extent_over(inventory_of(r), comes_back, size) &&
                         memcmp(edge->size_view, (const void *)edge->slot, edge->bytes) != 0;
    return differs ? refuse(r, edge, DCI_KERNEL_LOCK_REASON, 0) : DCI_PASS;
}

dci_verdict dci_take_returned(dci_edge_reader *reader, dci_edge *edge)
{
    dci_returning *r = (dci_returning *)reader;
    edge->slot = dci_on_host(&r->snapshot, edge->slot, false);
    dci_held_slot *old = edge->slot ? dci_held_slot_at(inventory_of(r), edge->slot) : NULL;
    if (!edge->slot)
        return DCI_PASS;
    if (edge->size_view)
        return take_size(r, edge);
    if (has_flipped(edge, old) && dci_is_returning(r, edge->slot))
        return refuse(r, edge, DCI_FLIPPED_REASON, 0);
    if (edge->raw_answer >= DCI_SAID_RAW)
        return DCI_PASS;
    if (edge->kind == DCI_NOTE_SCRATCH)
        return take_scratch(r, edge, old && dci_is_scratch_slot(old->word) ? old : NULL);
    if (edge->kind != DCI_NOTE_UNKNOWN)
        return take_pointer(r, edge, old);
    if (old && old->visit != inventory_of(r)->visit) {
        if (!dci_return_by_value(r, old, edge->value))
            return DCI_GIVE_UP;
        old->visit = inventory_of(r)->visit;
    }
    return DCI_PASS;
}

dci_verdict dci_take_returned_count(dci_edge_reader *reader, dci_edge *edge)
{
    dci_returning *r = (dci_returning *)reader;
    dci_inventory *inventory = inventory_of(r);
    edge->slot = dci_on_host(&r->snapshot, edge->slot, false);
    const dci_held_slot *slot = edge->slot ? dci_held_slot_at(inventory, edge->slot) : NULL;
    if (edge->slot && has_flipped(edge, slot) && dci_is_returning(r, edge->slot))
        return refuse(r, edge, DCI_FLIPPED_REASON, 0);
    if (slot)
        dci_note_lone_count(inventory, slot, edge);
    if (!slot || !dci_is_followed(edge) || edge->form->terminated || edge->form->flexible)
        return DCI_PASS;
    edge->start = dci_on_host(&r->snapshot, edge->start, false);
    if (!edge->start || !fit(r, edge, slot))
        return DCI_PASS;
    dci_held_extent *target = slot->target_count ? slot->targets[0] : NULL;
    inventory->has_risen_counts |= !target && edge->bytes && slot->visit != inventory->visit;
    bool is_same = target && target->start == edge->start && target->bytes == edge->bytes;
    return !is_same || dci_set_used(inventory, target, edge) ? DCI_PASS : DCI_GIVE_UP;
}
