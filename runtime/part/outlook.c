#include "outlook.h"

#include "source/check.h"

static bool is_readable(dci_outlook *o, dci_range addresses)
{
    if (dci_set_covers(&o->on_host, addresses))
        return true;
    if (!o->prober)
        o->prober = dci_pool_take_zeroed(&o->pool, sizeof *o->prober);
    return o->prober && dci_host_holds(o->prober, addresses.from, addresses.to - addresses.from);
}

static dci_answer see(dci_source *source, uintptr_t at, size_t bytes, const char **view)
{
    dci_outlook *o = DCI_OWNER(source, dci_outlook, source);
    const dci_inventory *inventory = o->sending->site->inventory;
    const dci_ranges *sent = &o->sending->sent;
    const dci_range addresses = {at, at + bytes};
    char *out = dci_pool_take_zeroed(&o->pool, bytes);
    if (!out)
        return dci_refuse_for_memory(source);
    const bool is_on_host = bytes && is_readable(o, addresses);
    if (is_on_host)
        memcpy(out, (const void *)at, bytes);
    (void)dci_write_counts(inventory, addresses, out);
    for (size_t i = dci_range_from(sent, at); i < sent->count && sent->data[i].from < addresses.to;
         i++)
        dci_copy_overlap(out, addresses, (const void *)sent->data[i].from, sent->data[i]);
    dci_ordered_cursor cursor = dci_slots_touching(inventory, addresses);
    for (const dci_held_slot *slot; (slot = dci_next_held_slot(&cursor, addresses.to));) {
        /* One that travelled as NULL shows as the host has it: a count needs it to be NULL there.
         * One that is overwritten but was not met is of a union's former member. */
        bool is_as_recorded =
            slot->visit == inventory->visit ||
            (slot->word & DCI_SLOT_POINTS && !dci_set_overlaps(sent, dci_held_addresses(slot)));
        if (slot->value && is_as_recorded)
            dci_write_word(out, addresses, dci_held_addresses(slot), slot->value, slot->tag_mask);
        else if (is_on_host && !(slot->word & DCI_SLOT_IN_UNION))
            dci_copy_overlap(out, addresses, (const void *)slot->at, dci_held_addresses(slot));
    }
    *view = out;
    return DCI_YES;
}

static dci_answer pass(dci_source *source, uintptr_t at, const char **view)
{
    (void)source;
    *view = (const char *)at;
    return DCI_YES;
}

static bool show(dci_mover *mover, uintptr_t *address, const dci_shape *shape, const char **view)
{
    dci_outlook *o = DCI_OWNER(mover, dci_outlook, mover);
    return !view || dci_see_for_visit(&o->source, &o->pool, shape,
                                      (dci_range){*address, *address + shape->type->head_bytes},
                                      view) == DCI_YES;
}

void dci_open_outlook(dci_outlook *outlook, const dci_sending *sending)
{
    *outlook =
        (dci_outlook){.source = {.see = see, .pass = pass}, .mover = {show}, .sending = sending};
}

dc_status dci_read_outlook(dci_outlook *outlook, dci_edge_reader *reader, dci_openings *openings)
{
    DCI_EACH (opening, openings)
        if (!dci_move_context(&opening->context, &outlook->pool, &outlook->mover))
            return DCI_NO_MEMORY();
    reader->guide.spares = dci_spares_all;
    reader->guide.openings = openings;
    dci_request request = outlook->sending->site->host;
    request.root_count = 0;
    request.source = &outlook->source;
    return dci_read_edges(reader, request);
}

void dci_close_outlook(dci_outlook *outlook)
{
    DCI_FREE(&outlook->on_host);
    dci_pool_free(&outlook->pool);
}
