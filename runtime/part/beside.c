/* A count may travel without a pointer that it governs, and a pointer without a count that is no
 * plain member. Either way the device could end up with a count beyond an extent.
 *
 * So the structs that the part covers only in part get a second visit, as the device will have
 * them. It meets only the members whose expressions may read what differs. */
#include "outlook.h"

#include <inttypes.h>

typedef struct {
    dci_edge_reader reader;
    dci_outlook outlook;
    dci_sending *sending;
    dci_openings openings;
    dci_ranges changed;
    bool has_changed_counts;
} checker;

/* ---- The guide ---- */

static bool reads_changed(const checker *c)
{
    for (size_t i = c->reader.own_reads.from; i < c->reader.own_reads.to; i++)
        if (dci_set_overlaps(&c->changed, c->reader.reads.data[i]))
            return true;
    return false;
}

/* A count that is sent as it last travelled makes nothing worse, if that value is sure. */
static bool reads_new_values(const checker *c)
{
    const dci_inventory *inventory = c->sending->site->inventory;
    for (size_t i = c->reader.own_reads.from; i < c->reader.own_reads.to; i++) {
        dci_range read = c->reader.reads.data[i];
        if (dci_set_overlaps(&c->changed, read) &&
            (inventory->has_guessed_counts || !dci_set_covers(&c->sending->sent, read) ||
             dci_count_differs(inventory, read)))
            return true;
    }
    return false;
}

/* The pointer's own tag can't travel without it, so the send's own walk has judged that. */
static bool sends_changed_count(const checker *c, const dci_edge *edge)
{
    for (size_t i = c->reader.own_reads.from; i < c->reader.own_reads.to; i++) {
        const dci_range read = c->reader.reads.data[i];
        if (read.from != edge->slot && dci_set_overlaps(&c->sending->sent, read) &&
            dci_is_changed_count(c->sending->site->inventory, read))
            return true;
    }
    return false;
}

static dci_verdict refuse(checker *c, const dci_edge *edge)
{
    dci_note_fault(&c->sending->fault,
                   (dci_fault){"the counts on the device would give it %" PRIu64 " bytes, which "
                               "is beyond its extent there. Send it together with its counts",
                               edge->slot, edge->field, edge->bytes});
    return DCI_PASS;
}

static bool reads_alike(const dci_held_extent *extent, const dci_form *form)
{
    return form->plain ||
           (extent->has_slots && (!extent->form->type || extent->form->type == form->type));
}

static dci_held_extent *target_around(const dci_held_slot *slot, const dci_edge *edge)
{
    for (unsigned i = 0; i < slot->target_count; i++) {
        dci_held_extent *target = slot->targets[i];
        if (target->start <= edge->start &&
            edge->start + edge->bytes <= dci_addresses_of(target).to &&
            reads_alike(target, edge->form))
            return target;
    }
    return NULL;
}

/* A count that a kernel has lowered may rise again, since the bytes are still there. `*target` is
 * NULL if they are not. False if there is no memory. */
static bool link_again(checker *c, const dci_held_slot *slot, const dci_edge *edge,
                       dci_held_extent **target)
{
    dci_inventory *inventory = c->sending->site->inventory;
    const dci_held_extent *holder =
        dci_extent_at(inventory, slot->target_count ? dci_is_unlinked : dci_remains, edge->start);
    if (slot->visit == inventory->visit || !holder || holder->is_new ||
        edge->start + edge->bytes > dci_addresses_of(holder).to ||
        !reads_alike(holder, edge->form) ||
        (uint64_t)dci_slot_target(slot->word) != dci_held_offset(holder, edge->value))
        return true;
    *target = dci_hold_extent(inventory, edge);
    dci_held_slot *linked = *target ? dci_link_slot(inventory, edge, *target) : NULL;
    if (!linked)
        return false;
    linked->stays = true;
    (*target)->keeps_contents = (*target)->is_new;
    return true;
}

static bool list_awaited(dci_sending *s, dci_range addresses)
{
    dci_ordered_cursor cursor = dci_slots_touching(s->site->inventory, addresses);
    for (const dci_held_slot *slot; (slot = dci_next_held_slot(&cursor, addresses.to));)
        if (slot->awaits_count && !DCI_PUSH(&s->awaited, (dci_span){.first = slot->at,
                                                                    .run = sizeof(void *),
                                                                    .count = 1,
                                                                    .text = s->spans->data->text}))
            return false;
    return true;
}

/* Notes how many of the elements within a capacity are counted now. */
static bool recount(checker *c, dci_held_extent *target, const dci_edge *edge)
{
    dci_inventory *inventory = c->sending->site->inventory;
    if (target->bytes != edge->bytes || edge->form->terminated || target->used == edge->used)
        return true;
    size_t awaited = c->sending->awaited.count;
    if (target->has_slots && target->used < edge->used &&
        !list_awaited(c->sending,
                      (dci_range){target->start + target->used, target->start + edge->used}))
        return false;
    return ((target->opened != inventory->visit && awaited == c->sending->awaited.count) ||
            DCI_PUSH(&c->sending->recounted, (dci_recounted){target, edge->used})) &&
           dci_set_used(inventory, target, edge);
}

static dci_verdict take(dci_edge_reader *reader, dci_edge *edge)
{
    checker *c = (checker *)reader;
    dci_inventory *inventory = c->sending->site->inventory;
    const dci_held_slot *slot = dci_held_slot_at(inventory, edge->slot);
    bool is_followed = dci_is_followed(edge), matters = reads_changed(c);
    bool is_fixed = inventory->options->flags & DC_FIXED_SHAPE;
    if (is_fixed && matters && edge->value && !(is_followed && edge->form->reserved) &&
        sends_changed_count(c, edge))
        dci_note_fault(&c->sending->fault,
                       (dci_fault){DCI_FIXED_SHAPE_REASON, edge->slot, edge->field, 0});
    /* The device would keep an address of the arena, which no way back translates any more. */
    if (matters && slot && slot->visit != inventory->visit && slot->target_count &&
        edge->raw_answer >= DCI_SAID_RAW)
        dci_note_fault(&c->sending->fault,
                       (dci_fault){"the part changes the result of its DC_RAW_IF. Send it too",
                                   edge->slot, edge->field, 0});
    if (matters && slot)
        dci_note_lone_count(inventory, slot, edge);
    if (!is_followed || !edge->bytes)
        return DCI_PASS;
    bool is_held =
        slot && slot->value == edge->value && (slot->target_count || slot->word & DCI_SLOT_POINTS);
    dci_held_extent *target = is_held ? target_around(slot, edge) : NULL;
    if (!target && is_held && matters && !link_again(c, slot, edge, &target))
        return DCI_GIVE_UP;
    if (!target)
        return reads_new_values(c) ? refuse(c, edge) : DCI_PASS;
    if (matters && slot->visit != inventory->visit && !recount(c, target, edge))
        return DCI_GIVE_UP;
    bool enters = edge->form->leads_on && !edge->form->terminated && c->has_changed_counts &&
                  dci_rows_may_read(reader->guide.path, &c->changed);
    return enters ? DCI_ENTER : DCI_PASS;
}

static void open_whole(dci_edge_reader *reader, const dci_edge *whole)
{
    checker *c = (checker *)reader;
    const dci_inventory *inventory = c->sending->site->inventory;
    if (dci_room_at(inventory, dci_is_current, whole->start, whole->bytes) < whole->bytes)
        (void)refuse(c, whole);
}

/* ---- The visit ---- */

static bool list_changes(checker *c)
{
    const dci_sending *s = c->sending;
    const dci_inventory *inventory = s->site->inventory;
    bool done = true, has_unsent = false;
    DCI_EACH (read, &s->reader.reads) {
        if (dci_set_covers(&s->sent, *read) || !dci_is_changed_count(inventory, *read))
            continue;
        has_unsent = true;
        done = done && DCI_PUSH(&c->changed, *read);
    }
    c->has_changed_counts = has_unsent;
    DCI_EACH (opening, &s->named.openings) {
        const dci_form *form = opening->form;
        dci_range elements = {opening->at, opening->at + opening->count * form->size};
        if (opening->unfollowed ||
            (!has_unsent && !form->flexible && dci_set_covers(&s->sent, elements)))
            continue;
        done = done && DCI_PUSH(&c->openings, *opening) &&
               dci_add_range(&c->outlook.on_host, elements.from, elements.to);
        for (size_t i = dci_range_from(&s->sent, elements.from);
             done && i < s->sent.count && s->sent.data[i].from < elements.to; i++) {
            dci_range part = {dci_max(s->sent.data[i].from, elements.from),
                              dci_min(s->sent.data[i].to, elements.to)};
            c->has_changed_counts |= dci_has_changed_counts(inventory, part);
            done = DCI_PUSH(&c->changed, part);
        }
    }
    return done && dci_join_ranges(&c->changed, inventory->options) &&
           dci_join_ranges(&c->outlook.on_host, inventory->options);
}

static dc_status check(checker *c)
{
    dci_sending *s = c->sending;
    dci_inventory *inventory = s->site->inventory;
    if (!list_changes(c))
        return DCI_NO_MEMORY();
    if (!c->openings.count)
        return DC_OK;
    dc_status status = dci_read_outlook(&c->outlook, &c->reader, &c->openings);
    /* The counts that don't suit one another are the device's. Only a DC_RESERVE calls that data.
     */
    DCI_TRY(status == DC_ERR_DATA && !inventory->catalog->has_reserve ? DC_ERR_SHAPE : status);
    DCI_EACH (need, &c->reader.scratch) {
        const dci_held_slot *slot =
            need->parent == SIZE_MAX ? dci_held_slot_at(inventory, need->slot) : NULL;
        size_t index = (size_t)(need - c->reader.scratch.data);
        if (slot && slot->need != dci_need_of(&c->reader.scratch, &index) &&
            !dci_scratch_fits(&inventory->space, slot->word, &c->reader.scratch, need))
            dci_note_fault(&s->fault,
                           (dci_fault){"its counts would need %" PRIu64 " bytes of scratch, which "
                                       "is beyond its buffer. Send it together with its counts",
                                       slot->at, slot->field, need->total});
    }
    /* Those of its reads that travel are counts from now on. */
    if (!DCI_APPEND(&s->reader.reads, c->reader.reads.data, c->reader.reads.count))
        return DCI_NO_MEMORY();
    return dci_refuse_fault(s->site, DC_ERR_SHAPE, s->fault);
}

dc_status dci_check_beside(dci_sending *sending)
{
    checker c = {
        .reader = {.guide = {.changed = &c.changed}, .take = take, .open_whole = open_whole},
        .sending = sending};
    dci_open_outlook(&c.outlook, sending);
    dc_status status = check(&c);
    dci_close_edge_reader(&c.reader);
    DCI_FREE(&c.openings);
    dci_close_outlook(&c.outlook);
    DCI_FREE(&c.changed);
    return status;
}
