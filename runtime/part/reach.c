/* The walk of a send. Each edge gets its extent in the inventory, and the extent's bytes are listed
 * to be sent.
 *
 * The walk stops at a resident extent that the mirror has, unless the part names exactly its
 * pointer. A new one is entered last, when all that is reached without DC_RESIDENT has been. From
 * then on the walk stops at every extent that is resident already. */
#include "send.h"
#include "source/check.h"

static bool is_fixed(const dci_sending *s)
{
    return s->site->host.options->flags & DC_FIXED_SHAPE;
}

static bool holds_back(const dci_sending *s, const dci_edge *edge, bool names_pointer)
{
    return edge->says_resident ? !names_pointer : s->reader.guide.is_last;
}

static bool is_resident(const dci_held_extent *extent)
{
    return dci_remains(extent) && extent->form->residence;
}

static bool has_like_elements(const dci_held_extent *extent, const dci_form *form)
{
    const dci_form *held = extent->form;
    return form->plain ? !extent->has_slots
                       : held->type == form->type && held->leads_on == form->leads_on &&
                             held->size == form->size;
}

/* The resident extent with the edge's address and size. One whose size only its contents tell is
 * known by its address alone. */
static const dci_held_extent *resident_at(const dci_inventory *inventory, const dci_edge *edge)
{
    const dci_held_extent *found = NULL;
    bool has_size = !edge->form->terminated && !edge->form->flexible;
    dci_extent_cursor cursor =
        dci_extents_over(inventory, is_resident, (dci_range){edge->start, edge->start + 1});
    for (const dci_held_extent *extent; (extent = dci_next_extent(&cursor));) {
        if (extent->start == edge->start && (!has_size || extent->bytes == edge->bytes) &&
            has_like_elements(extent, edge->form) && (has_size || !extent->form->is_untyped) &&
            (!found || extent->links))
            found = extent;
    }
    return found;
}

static dci_held_extent *resident_target(const dci_held_slot *slot)
{
    for (unsigned i = 0; slot && i < slot->target_count; i++)
        if (slot->targets[i]->form->residence && !slot->targets[i]->is_new)
            return slot->targets[i];
    return NULL;
}

static bool spares(dci_guide *guide, const dci_edge *edge)
{
    const dci_sending *s = (const dci_sending *)guide;
    return holds_back(s, edge, dci_names_pointer(guide)) && resident_at(s->site->inventory, edge);
}

static dci_verdict foresee(dci_edge_reader *reader, const dci_edge *edge)
{
    const dci_sending *s = (const dci_sending *)reader;
    if (!holds_back(s, edge, reader->names_pointer))
        return DCI_ENTER;
    return resident_at(s->site->inventory, edge) ? DCI_PASS : DCI_ENTER_LAST;
}

/* The host may change the count of a DC_RESERVE at will, but not its room. */
static bool has_changed_size(const dci_sending *s, const dci_edge *edge)
{
    const dci_edge_reader *reader = &s->reader;
    const uintptr_t free_count = dci_count_of_reserve(reader, edge).from;
    for (size_t i = reader->own_reads.from; i < reader->own_reads.to; i++)
        if (reader->reads.data[i].from != free_count &&
            dci_is_changed_count(s->site->inventory, reader->reads.data[i]))
            return true;
    return false;
}

/* Kernels and counts that travelled alone may have changed a size, so a new one is the host's doing
 * only if the host has changed a count. */
static bool changes_shape(const dci_sending *s, const dci_edge *edge, const dci_held_slot *old)
{
    const dci_held_extent *before = old && old->target_count ? old->targets[0] : NULL;
    if (!before && !dci_is_followed(edge))
        return old && old->is_ref && old->word & DCI_SLOT_POINTS && old->value != edge->value;
    if (!old || old->value != edge->value)
        return true;
    bool is_alike = before && dci_is_followed(edge) && before->start == edge->start &&
                    before->bytes == edge->bytes &&
                    (before->used == edge->used || edge->form->reserved);
    return !is_alike && has_changed_size(s, edge);
}

static bool has_output(const dci_inventory *inventory, const dci_edge *edge)
{
    dci_extent_cursor cursor =
        dci_extents_over(inventory, dci_is_old, (dci_range){edge->start, edge->start + 1});
    for (const dci_held_extent *old; (old = dci_next_extent(&cursor));)
        if (old->start == edge->start && old->bytes == edge->bytes && !(old->travel & DCI_SEND))
            return true;
    return false;
}

static dci_held_extent *hold_to_send(dci_sending *s, const dci_edge *edge, bool joins)
{
    dci_inventory *inventory = s->site->inventory;
    const dci_form *form = edge->form;
    dci_held_extent *extent = dci_hold_extent(inventory, edge);
    if (!extent || !dci_set_used(inventory, extent, edge))
        return NULL;
    if (extent->visit == inventory->visit && !form->reserved)
        return extent;
    extent->visit = inventory->visit;
    extent->measured = form->terminated ? inventory->returns + 1 : 0;
    if (extent->is_new && !(form->travel & DCI_SEND))
        extent->keeps_contents = has_output(inventory, edge);
    uintptr_t end = edge->start + edge->bytes;
    if (dci_has_spare_elements(form, edge->used, edge->bytes) &&
        !dci_add_range(&s->spare, edge->start + edge->used, end))
        return NULL;
    uintptr_t sent_end = !(form->travel & DCI_SEND) ? 0
                         : form->reserved           ? edge->start + edge->used
                                                    : end;
    /* By the time of a launch, the host may have a longer string there, or another count. */
    if (sent_end && s->site->device->is_capturing && dci_count_of_reserve(&s->reader, edge).to) {
        sent_end = 0;
        if (!dci_add_room(&s->rooms, &s->reader, edge))
            return NULL;
    }
    s->has_fixed_reserve |= sent_end && form->reserved;
    if (sent_end && form->terminated && form->plain && s->site->device->is_capturing)
        sent_end = edge->start + dci_room_for_string(inventory, edge->start);
    return dci_add_range(&s->reached, edge->start, end) &&
                   dci_add_range(joins ? &s->joining : &s->sent, edge->start, sent_end) &&
                   (form->plain || dci_add_range(&s->visited, edge->start, end))
               ? extent
               : NULL;
}

/* The extent whose contents stand, or NULL if the edge leads to a new one. */
static dci_held_extent *hold_resident(dci_sending *s, dci_edge *edge, const dci_held_slot *old,
                                      bool *failed)
{
    dci_inventory *inventory = s->site->inventory;
    dci_held_extent *before = resident_target(old);
    if (before && old->value == edge->value && !dci_edge_counts_differ(&s->reader, inventory) &&
        !(dci_is_followed(edge) && edge->form->flexible))
        return before;
    const dci_held_extent *held = dci_is_followed(edge) ? resident_at(inventory, edge) : NULL;
    if (!held)
        return NULL;
    if (edge->form->terminated || edge->form->flexible) {
        edge->bytes = held->bytes;
        edge->used = held->used;
    }
    dci_held_extent *extent = dci_hold_extent(inventory, edge);
    *failed = !extent || !dci_set_used(inventory, extent, edge);
    if (extent && extent->is_new && extent->visit != inventory->visit)
        extent->keeps_contents = true;
    return extent;
}

/* The host has the contents of an input, so nothing is lost with that. */
static bool note_replaced(dci_sending *s, const dci_edge *edge, const dci_held_slot *old)
{
    const dci_held_extent *before = resident_target(old);
    if (!before || !edge->says_resident || !edge->value ||
        (!(before->travel & DCI_ANY_BACK) && (before->form->input || before->form->plain)))
        return true;
    dci_fault fault = {DCI_REPLACED_REASON, edge->slot, edge->field, 0};
    return DCI_PUSH(&s->replaced, (dci_replaced){before, fault});
}

static bool link_slot(dci_sending *s, const dci_edge *edge, dci_held_extent *target)
{
    dci_held_slot *slot = dci_link_slot(s->site->inventory, edge, target);
    if (!slot)
        return false;
    slot->stays &= !dci_has_changed_tag(s->site->inventory, slot);
    dci_role role = edge->form ? edge->form->role : DCI_ROLE_UNFOLLOWED;
    if (edge->value && (role == DCI_ROLE_EMPTY || role == DCI_ROLE_UNFOLLOWED)) {
        uint64_t *entry = dci_table_place(&s->unfollowed, DCI_KEY(edge->start));
        if (!entry)
            return false;
        *entry = 1;
    }
    const dci_opening *opening = s->reader.guide.opening;
    slot->awaits_count = opening && opening->unfollowed && edge->value && !slot->target_count;
    bool is_aimed = target && !slot->is_new;
    return is_aimed || edge->slot >= DCI_ROOT_SLOT ||
           DCI_PUSH(&s->unaimed, (dci_unaimed){slot, role});
}

static dci_verdict take(dci_edge_reader *reader, dci_edge *edge)
{
    dci_sending *s = (dci_sending *)reader;
    if (edge->kind == DCI_NOTE_UNKNOWN)
        return DCI_PASS;
    if (edge->kind == DCI_NOTE_HOST || edge->kind == DCI_NOTE_SCRATCH) {
        edge->value = 0;
        return link_slot(s, edge, NULL) ? DCI_PASS : DCI_GIVE_UP;
    }
    if (dci_is_followed(edge) && !edge->bytes)
        edge->form = s->site->inventory->catalog->forms.data[DCI_ROLE_EMPTY];
    bool may_stop = holds_back(s, edge, reader->names_pointer), failed = false;
    const dci_held_slot *old =
        may_stop || is_fixed(s) ? dci_held_slot_at(s->site->inventory, edge->slot) : NULL;
    if (is_fixed(s) && changes_shape(s, edge, old)) {
        dci_note_fault(&s->fault, (dci_fault){DCI_FIXED_SHAPE_REASON, edge->slot, edge->field, 0});
        return DCI_PASS;
    }
    dci_held_extent *target = may_stop ? hold_resident(s, edge, old, &failed) : NULL;
    dci_verdict verdict = target ? DCI_PASS : may_stop ? DCI_ENTER_LAST : DCI_ENTER;
    if (!target && !failed) {
        failed = may_stop && !note_replaced(s, edge, old);
        if (!failed && dci_is_followed(edge))
            failed = !(target = hold_to_send(s, edge, may_stop));
    }
    return !failed && link_slot(s, edge, target) ? verdict : DCI_GIVE_UP;
}

dc_status dci_reach_on_host(dci_sending *s)
{
    dci_request request = s->site->host;
    request.root_count = s->spans ? 0 : request.root_count;
    dci_checked_host host;
    dci_check_host(&request, &host);
    s->reader = (dci_edge_reader){.guide = {.spares = spares, .openings = &s->named.openings},
                                  .take = take,
                                  .foresee = foresee};
    dci_begin_visit(s->site->inventory, &s->named.openings);
    DCI_TRY(dci_read_edges(&s->reader, request));
    return dci_refuse_fault(s->site, DC_ERR_SHAPE, s->fault);
}
