/* Several owners may share a table of rows, and each reads the rows by its own counts. A row's slot
 * then has a target for each reading. The send's walk sees only the owners in the part, so it keeps
 * the other targets as long as any other owner holds the table.
 *
 * That is too long if the owner that read a row so has gone, or if the part changes a count that
 * the owners share. In those two cases the remaining owners are asked, one after another, what they
 * will read after the send. A target goes if none of them needs it. */
#include "outlook.h"

typedef struct {
    dci_edge_reader reader;
    dci_outlook outlook;
    dci_sending *sending;
    dci_inventory *inventory;
    dci_ranges rows;  /* the slots with targets that are in question */
    dci_table needed; /* by slot and target */
    size_t unclaimed; /* the targets in question that are not needed so far */
} inquiry;

/* The targets before this one were found by the send's own walk. */
static unsigned first_unsure(const dci_inventory *inventory, const dci_held_slot *slot)
{
    return slot->visit == inventory->visit ? slot->sure : 0;
}

/* Passes over the slots that have no target in question. */
static dci_held_slot *next_slot(const inquiry *q, dci_ordered_cursor *cursor, uintptr_t end)
{
    dci_held_slot *slot;
    while ((slot = dci_next_held_slot(cursor, end)) &&
           first_unsure(q->inventory, slot) >= slot->target_count)
        continue;
    return slot;
}

/* Notes that some owner needs the target. This and claim_all give false if there is no memory. */
static bool claim(inquiry *q, const dci_held_slot *slot, const dci_held_extent *target)
{
    uint64_t *is_needed = dci_table_place(&q->needed, DCI_KEY(slot->at, (uintptr_t)target));
    if (!is_needed)
        return false;
    q->unclaimed -= !*is_needed;
    return (*is_needed = true);
}

static bool claim_all(inquiry *q, dci_range addresses)
{
    dci_ordered_cursor cursor = dci_slots_touching(q->inventory, addresses);
    for (const dci_held_slot *slot; (slot = next_slot(q, &cursor, addresses.to));)
        for (unsigned i = first_unsure(q->inventory, slot); i < slot->target_count; i++)
            if (!claim(q, slot, slot->targets[i]))
                return false;
    return true;
}

/* Whether the device's value is known for each count of the edge at hand. The outlook shows an
 * unknown one as the host has it, which says nothing about the device. */
static bool knows_counts(const inquiry *q)
{
    for (size_t i = q->reader.own_reads.from; i < q->reader.own_reads.to; i++) {
        dci_range read = q->reader.reads.data[i];
        if (!dci_set_covers(&q->sending->sent, read) &&
            !dci_held_slot_at(q->inventory, read.from) && !dci_has_counts(q->inventory, read))
            return false;
    }
    return true;
}

static dci_verdict take(dci_edge_reader *reader, dci_edge *edge)
{
    inquiry *q = (inquiry *)reader;
    const dci_held_slot *slot = dci_held_slot_at(q->inventory, edge->slot);
    const bool is_known = knows_counts(q);
    if (!slot || (is_known && !dci_is_followed(edge)))
        return DCI_PASS;
    for (unsigned i = 0; is_known && i < slot->target_count; i++) {
        const dci_held_extent *target = slot->targets[i];
        if (target->form == edge->form && target->start == edge->start &&
            target->bytes == edge->bytes && !target->form->leads_on && !target->form->terminated)
            return i < first_unsure(q->inventory, slot) || claim(q, slot, target) ? DCI_PASS
                                                                                  : DCI_GIVE_UP;
    }
    /* None of the targets is exactly what this owner reads, so it may depend on any of them. */
    return claim_all(q, dci_slot_addresses(slot->at)) ? DCI_PASS : DCI_GIVE_UP;
}

static dc_status ask(inquiry *q, const dci_held_extent *table, dci_range rows)
{
    const dci_form *form = table->form;
    rows =
        (dci_range){dci_max(rows.from, table->start), dci_min(rows.to, dci_addresses_of(table).to)};
    if (!form->leads_on || form->size != sizeof(void *) || table->used < table->bytes)
        return claim_all(q, rows) ? DC_OK : DCI_NO_MEMORY();
    dci_opening opening = {.at = rows.from,
                           .count = (rows.to - rows.from) / form->size,
                           .form = form,
                           .context = table->context,
                           .window = rows};
    opening.context.index += (int64_t)((rows.from - table->start) / form->size);
    q->reader = (dci_edge_reader){.take = take};
    dc_status status = dci_read_outlook(&q->outlook, &q->reader, &(dci_openings){&opening, 1, 1});
    dci_close_edge_reader(&q->reader);
    /* Counts that make no sense are for the checks of the send to refuse, or for kernels to mend.
     */
    if (status && status != DC_ERR_MEMORY)
        return claim_all(q, rows) ? DC_OK : DCI_NO_MEMORY();
    return status;
}

static bool cut_unclaimed(inquiry *q, dci_held_slot *slot)
{
    unsigned kept = first_unsure(q->inventory, slot);
    for (unsigned i = kept; i < slot->target_count; i++) {
        dci_held_extent *target = slot->targets[i];
        if (dci_table_get(&q->needed, DCI_KEY(slot->at, (uintptr_t)target))) {
            slot->targets[i] = slot->targets[kept];
            slot->targets[kept++] = target;
        }
    }
    return dci_cut_targets(q->inventory, slot, kept);
}

static dc_status settle_rows(inquiry *q, dci_range rows)
{
    q->unclaimed = 0;
    dci_ordered_cursor cursor = dci_slots_touching(q->inventory, rows);
    for (const dci_held_slot *slot; (slot = next_slot(q, &cursor, rows.to));)
        q->unclaimed += slot->target_count - first_unsure(q->inventory, slot);
    dci_extent_cursor tables = dci_extents_over(q->inventory, dci_has_linked_slots, rows);
    for (const dci_held_extent *table; q->unclaimed && (table = dci_next_extent(&tables));)
        if (table->visit != q->inventory->visit)
            DCI_TRY(ask(q, table, rows));
    cursor = dci_slots_touching(q->inventory, rows);
    for (dci_held_slot *slot; q->unclaimed && (slot = next_slot(q, &cursor, rows.to));)
        if (!cut_unclaimed(q, slot))
            return DCI_NO_MEMORY();
    return DC_OK;
}

static bool sends_changed_counts(const dci_sending *s)
{
    DCI_EACH (range, &s->sent)
        if (dci_has_changed_counts(s->site->inventory, *range))
            return true;
    return false;
}

/* False if there is no memory. */
static bool list_rows(inquiry *q, const dci_held_extents *unlinked, size_t first)
{
    const dci_inventory *inventory = q->inventory;
    bool done = true;
    for (size_t i = first; i < unlinked->count; i++) {
        const dci_range table = dci_addresses_of(unlinked->data[i]);
        if (unlinked->data[i]->form->leads_on &&
            dci_extent_over(inventory, dci_has_linked_slots, table))
            done = done && DCI_PUSH(&q->rows, table);
    }
    if (inventory->doubtful.count && sends_changed_counts(q->sending))
        DCI_EACH (slot, &inventory->doubtful)
            if (!(*slot)->is_gone && (*slot)->sure < (*slot)->target_count)
                done = done && DCI_PUSH(&q->rows, dci_slot_addresses((*slot)->at));
    return done && dci_join_ranges(&q->rows, inventory->options);
}

dc_status dci_ask_other_owners(dci_sending *sending, const dci_held_extents *unlinked, size_t first)
{
    inquiry q = {.sending = sending, .inventory = sending->site->inventory};
    dci_open_outlook(&q.outlook, sending);
    dc_status status = list_rows(&q, unlinked, first) ? DC_OK : DCI_NO_MEMORY();
    for (size_t i = 0; !status && i < q.rows.count; i++)
        status = settle_rows(&q, q.rows.data[i]);
    dci_close_outlook(&q.outlook);
    DCI_FREE(&q.rows);
    dci_table_free(&q.needed);
    return status;
}
