/* Works out what a fetch will need, so that one transfer brings it.
 *
 * A walk of the host from the named bytes checks that its pointers and sizes are as they last
 * travelled, and lists what they reach. Kernels mostly leave those alone, or swap buffers. So an
 * extent without pointers is gathered from wherever its slot leads when the transfer runs. */
#include "fetch.h"
#include "source/check.h"

/* An extent without pointers, and the slot that leads to it. */
typedef struct {
    uintptr_t start;
    struct leaf_end {
        uintptr_t end;
        const dci_held_slot *slot;
    } * rest;
} leaf;

typedef struct {
    dci_edge_reader reader;
    dci_fetching *fetching;
    dci_ranges expected;
    DCI_ARRAY_OF(leaf) leaves;
    dci_fault fault;
    dc_status failure; /* of a read from the device */
} expecter;

static bool is_needed(const dci_form *form)
{
    return form->travel & DCI_ANY_BACK || (dci_is_walked(form) && !form->input);
}

static bool spares(dci_guide *guide, const dci_edge *edge)
{
    (void)guide;
    return !is_needed(edge->form);
}

static const dci_held_extent *target_for(const dci_held_slot *slot, const dci_edge *edge)
{
    const dci_held_extent *found = NULL;
    for (unsigned i = 0; i < slot->target_count; i++) {
        const dci_held_extent *target = slot->targets[i];
        if (!found || (target->start == edge->start && target->bytes == edge->bytes) ||
            (target->form == edge->form && found->form != edge->form))
            found = target;
    }
    return found;
}

static bool is_as_on_device(expecter *e, dci_range count)
{
    const dci_site *site = &e->fetching->site;
    const dci_held_extent *holder = dci_extent_at(site->inventory, dci_is_current, count.from);
    const size_t bytes = count.to - count.from;
    char value[sizeof(uint64_t)];
    if (e->failure || site->device->is_capturing || bytes > sizeof value || !holder ||
        holder->has_slots || count.to > dci_addresses_of(holder).to)
        return false;
    const uintptr_t at = site->placement.base + dci_held_offset(holder, count.from);
    e->failure = dci_device_copy(site->device, value, (const char *)at, bytes, DCI_TO_HOST);
    if (!e->failure && (e->failure = dci_device_wait(site->device)))
        dci_device_drain(site->device);
    return !e->failure && memcmp(value, (const void *)count.from, bytes) == 0;
}

/* No walk reads the count of a row that is NULL, so that may have travelled unwatched. Only the
 * device can then show that the host has not changed it, which is asked as a last resort. */
static bool may_have_changed_counts(expecter *e)
{
    const dci_inventory *inventory = e->fetching->site.inventory;
    for (size_t i = e->reader.own_reads.from; i < e->reader.own_reads.to; i++) {
        const dci_range read = e->reader.reads.data[i];
        if (dci_count_differs(inventory, read) &&
            (dci_has_changed_counts(inventory, read) || !is_as_on_device(e, read)))
            return true;
    }
    return false;
}

/* A count that travelled without its pointer changes no extent, so another size is the host's doing
 * only if the host has changed a count. */
static bool has_changed(expecter *e, const dci_edge *edge, const dci_held_slot *slot)
{
    const dci_inventory *inventory = e->fetching->site.inventory;
    const dci_held_extent *target = slot ? target_for(slot, edge) : NULL;
    bool is_followed = dci_is_followed(edge) && edge->bytes;
    if (!target && !is_followed)
        return false;
    if (!slot || slot->value != edge->value)
        return true;
    if (!is_followed || !target)
        return dci_edge_counts_changed(&e->reader, inventory);
    if ((target->start == edge->start && target->bytes == edge->bytes) ||
        ((edge->form->terminated || edge->form->flexible) && !is_needed(edge->form)))
        return false;
    if (!edge->form->terminated)
        return may_have_changed_counts(e);
    return edge->bytes > dci_room_at(inventory, dci_is_current, edge->start, edge->bytes) ||
           target->measured == inventory->returns + 1;
}

static dci_verdict foresee(dci_edge_reader *reader, const dci_edge *edge)
{
    const expecter *e = (const expecter *)reader;
    const dci_held_slot *slot = dci_held_slot_at(e->fetching->site.inventory, edge->slot);
    return slot && slot->value == edge->value ? DCI_ENTER : DCI_PASS;
}

/* A string may grow back into the room that it had. */
static bool add_foreseen(dci_fetching *f, const dci_edge *edge, const dci_held_extent *target,
                         uint64_t bytes)
{
    const dci_inventory *inventory = f->site.inventory;
    const dci_form *form = edge->form;
    const bool is_alike = target && target->form == form && target->start == edge->start &&
                          target->bytes == edge->bytes && target->used == edge->used;
    f->has_strings |= form->terminated;
    f->has_other_sizes |= !is_alike && !form->terminated;
    if (!(form->travel & DCI_ANY_BACK))
        return true;
    if (is_alike && !form->terminated)
        return dci_add_range(target->travel & DCI_BACK ? &f->foreseen.always
                                                       : &f->foreseen.if_changed,
                             edge->start, edge->start + bytes);
    if (form->terminated)
        bytes = dci_room_for_string(inventory, edge->start);
    return dci_add_travellers(&f->foreseen, inventory,
                              (dci_range){edge->start, edge->start + bytes}, DCI_BACK);
}

static dci_verdict take(dci_edge_reader *reader, dci_edge *edge)
{
    expecter *e = (expecter *)reader;
    const dci_inventory *inventory = e->fetching->site.inventory;
    const bool host_has_resized =
        edge->size_view &&
        dci_has_changed_counts(inventory, (dci_range){edge->slot, edge->slot + edge->bytes});
    if (host_has_resized)
        dci_note_fault(&e->fault, (dci_fault){DCI_HOST_LOCK_REASON, edge->slot, edge->field, 0});
    if (edge->kind != DCI_NOTE_FOLLOWED && edge->kind != DCI_NOTE_UNFOLLOWED)
        return DCI_PASS;
    const dci_held_slot *slot = dci_held_slot_at(inventory, edge->slot);
    if (has_changed(e, edge, slot)) {
        dci_note_fault(&e->fault, (dci_fault){DCI_HOST_CHANGE_REASON, edge->slot, edge->field, 0});
        return DCI_PASS;
    }
    const dci_form *form = edge->form;
    dci_ranges *unchanged = &e->fetching->unchanged;
    if (!dci_add_range(unchanged, edge->slot, edge->slot + sizeof(void *)))
        return DCI_GIVE_UP;
    if (!dci_is_followed(edge) || !is_needed(form) || !slot || !(slot->word & DCI_SLOT_POINTS))
        return DCI_PASS;
    const dci_held_extent *target = target_for(slot, edge);
    if (e->fetching->site.device->is_capturing && dci_count_of_reserve(reader, edge).to && target &&
        target->start == edge->start && target->bytes == edge->bytes)
        return dci_add_room(&e->fetching->rooms, reader, edge) ? DCI_PASS : DCI_GIVE_UP;
    e->fetching->has_reserve |= form->reserved;
    uint64_t bytes =
        target && target->start == edge->start && (form->terminated || target->bytes == edge->bytes)
            ? target->bytes
            : dci_room_at(inventory, dci_is_current, edge->start, edge->bytes);
    if (form->reserved || !bytes)
        return DCI_PASS;
    if (!dci_add_range(unchanged, edge->start, edge->start + bytes) ||
        !add_foreseen(e->fetching, edge, target, bytes))
        return DCI_GIVE_UP;
    if (dci_is_walked(form))
        return !dci_add_range(&e->expected, edge->start, edge->start + bytes) ? DCI_GIVE_UP
               : bytes < edge->bytes                                          ? DCI_PASS
                                                                              : DCI_ENTER;
    leaf found = {edge->start,
                  dci_pool_copy(&reader->pool, &(struct leaf_end){edge->start + bytes, slot},
                                sizeof *found.rest)};
    return found.rest && DCI_PUSH(&e->leaves, found) ? DCI_PASS : DCI_GIVE_UP;
}

/* The walk needs the counts beside the named pointers too, whether they come back or not. */
static bool expect_openings(expecter *e)
{
    dci_fetching *f = e->fetching;
    DCI_EACH (opening, &f->named.openings) {
        const dci_form *form = opening->form;
        dci_range elements = {opening->at, opening->at + opening->count * form->size};
        if (!dci_add_visited_bytes(&e->expected, form->shape, elements) ||
            !dci_move_context(&opening->context, &f->pool, NULL))
            return false;
        const dci_path *path = opening->context.path;
        for (const dci_frame *frame = path ? path->frame : NULL; frame; frame = dci_outer(frame)) {
            uintptr_t at = (uintptr_t)frame->base.address;
            if (!dci_add_visited_bytes(&e->expected, frame->shape,
                                       (dci_range){at, at + frame->shape->type->head_bytes}))
                return false;
        }
        const dci_held_extent *whole =
            form->flexible && !form->plain
                ? dci_extent_at(f->site.inventory, dci_is_linked, opening->at)
                : NULL;
        if (whole && !DCI_PUSH(&e->expected, dci_addresses_of(whole)))
            return false;
    }
    return true;
}

static bool add_leaf_segment(const dci_site *site, dci_segments *segments, const leaf *l)
{
    const dci_held_slot *slot = l->rest->slot;
    const dci_held_extent *holder = dci_extent_for(site->inventory, slot->at, false);
    uintptr_t base = site->placement.base, expected = dci_slot_value(slot->word, base);
    uintptr_t pointer = base + dci_held_offset(holder, slot->at);
    /* The gathering kernel reads only aligned pointers, and takes no tag off. */
    bool is_followable = pointer % sizeof(void *) == 0 && !slot->tag_mask;
    return DCI_PUSH(segments, (dci_segment){.device = expected + (l->start - slot->value),
                                            .host = slot->at,
                                            .run = l->rest->end - l->start,
                                            .count = 1,
                                            .pointer = is_followable ? pointer : 0,
                                            .expected = is_followable ? expected : 0});
}

/* Leaves that overlap are gathered as one stretch from their old place, so that no byte travels
 * twice. The others are left in the list. */
static bool join_overlapping_leaves(expecter *e)
{
    const dci_options *options = e->fetching->site.host.options;
    if (!DCI_SORT(&e->leaves, options) || !dci_join_ranges(&e->expected, options))
        return false;
    dci_ranges joined = {0};
    size_t kept = 0;
    bool done = true;
    for (size_t first = 0, next; done && first < e->leaves.count; first = next) {
        const leaf *l = &e->leaves.data[first];
        dci_range range = {l->start, l->rest->end};
        for (next = first + 1; next < e->leaves.count && e->leaves.data[next].start < range.to;
             next++)
            range.to = dci_max(range.to, e->leaves.data[next].rest->end);
        if (next == first + 1 && !dci_set_overlaps(&e->expected, range))
            e->leaves.data[kept++] = *l;
        else
            done = DCI_PUSH(&joined, range);
    }
    e->leaves.count = kept;
    done = done && DCI_APPEND(&e->expected, joined.data, joined.count) &&
           dci_join_ranges(&e->expected, options);
    DCI_FREE(&joined);
    return done;
}

static bool list_transfer(expecter *e)
{
    dci_fetching *f = e->fetching;
    const dci_travellers *named = &f->named.others;
    dci_segments *segments = &f->transfer.segments;
    bool done = DCI_APPEND(&e->expected, named->always.data, named->always.count) &&
                DCI_APPEND(&e->expected, named->if_changed.data, named->if_changed.count) &&
                expect_openings(e) && join_overlapping_leaves(e) &&
                dci_join_ranges(&f->unchanged, f->site.host.options);
    DCI_EACH (count, &e->reader.counts)
        done = done && dci_add_travellers(&f->foreseen, f->site.inventory, *count, DCI_BACK);
    DCI_EACH (span, &f->named.plain)
        done = done && dci_add_span(segments, &f->site, span, DCI_BACK, &(bool){0});
    DCI_EACH (range, &e->expected)
        done = done && dci_add_held_segments(segments, &f->site, *range);
    DCI_EACH (l, &e->leaves)
        done = done && add_leaf_segment(&f->site, segments, l);
    return done;
}

static dc_status expect(expecter *e)
{
    dci_fetching *f = e->fetching;
    DCI_TRY(dci_resolve_spans(&f->named, &f->site, &f->spans, DCI_BACK));
    if (f->named.openings.count) {
        dci_request request = f->site.host;
        request.root_count = request.scratch_limit = 0;
        request.skip_inputs = request.shows_sizes = true;
        dci_checked_host host;
        dci_check_host(&request, &host);
        dc_status status = dci_read_edges(&e->reader, request);
        DCI_TRY(e->failure);
        DCI_TRY(dci_blame_change(status));
        DCI_TRY(dci_refuse_fault(&f->site, DC_ERR_SHAPE, e->fault));
    }
    return list_transfer(e) ? DC_OK : DCI_NO_MEMORY();
}

dc_status dci_plan_fetch(dci_fetching *f)
{
    f->transfer = dci_scattered_at(&f->site);
    expecter e = {.reader = {.guide = {.spares = spares, .openings = &f->named.openings},
                             .take = take,
                             .foresee = foresee},
                  .fetching = f};
    dc_status status = expect(&e);
    f->reads = e.reader.reads;
    e.reader.reads = (dci_ranges){0};
    dci_close_edge_reader(&e.reader);
    DCI_FREE(&e.expected);
    DCI_FREE(&e.leaves);
    return status;
}

void dci_close_fetching(dci_fetching *f)
{
    dci_named_free(&f->named);
    dci_pool_free(&f->pool);
    DCI_FREE(&f->unchanged);
    dci_scattered_free(&f->transfer);
    DCI_FREE(&f->foreseen.always);
    DCI_FREE(&f->foreseen.if_changed);
    DCI_FREE(&f->reads);
    DCI_FREE(&f->rooms);
    f->has_reserve = f->has_strings = f->has_other_sizes = false;
}
