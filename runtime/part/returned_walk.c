/* The walk of a fetch, over the gathered bytes. It starts at the named ones, and returned.c takes
 * each pointer. A second, shallow walk looks at the pointers whose counts come back without them.
 */
#include "fetch.h"

#include <inttypes.h>

/* Nothing below a DC_IN comes back. It is entered only if kernels have just made it an input, since
 * all below it then becomes one too. */
static bool is_old_input(dci_guide *guide, const dci_edge *edge)
{
    const dci_returning *r = (const dci_returning *)guide;
    uintptr_t start = edge->form->input ? dci_on_host(&r->snapshot, edge->start, false) : 0;
    dci_extent_cursor cursor = dci_extents_over(r->fetching->site.inventory, dci_remains,
                                                (dci_range){start, start + (start != 0)});
    for (const dci_held_extent *extent; (extent = dci_next_extent(&cursor));)
        if (extent->start == start && extent->form == edge->form)
            return true;
    return false;
}

static dci_verdict foresee(dci_edge_reader *reader, const dci_edge *edge)
{
    return is_old_input(&reader->guide, edge) ? DCI_PASS : DCI_ENTER;
}

/* A string is measured in longer and longer stretches, none of which must cause a read. */
static dci_answer admit(dci_source *source, uintptr_t at, size_t bytes)
{
    const dci_snapshot *snapshot = (const dci_snapshot *)source;
    uint64_t known;
    return !dci_view_from(snapshot, dci_offset_of(snapshot->site, at), &known) || known >= bytes
               ? DCI_YES
               : DCI_NO;
}

static bool follow_scratch_needs(dci_returning *r)
{
    dci_inventory *inventory = r->fetching->site.inventory;
    const dci_scratches *needs = &r->reader.scratch;
    for (size_t i = 0; i < needs->count;) {
        const dci_scratch *top = &needs->data[i];
        uint64_t need = dci_need_of(needs, &i);
        dci_held_slot *slot =
            dci_held_slot_at(inventory, dci_on_host(&r->snapshot, top->slot, false));
        if (!slot || !dci_is_scratch_slot(slot->word))
            continue;
        bool fits = dci_scratch_fits(&inventory->space, slot->word, needs, top);
        if (!fits && !slot->stays && slot->word & DCI_SLOT_POINTS)
            dci_note_fault(&r->fault,
                           (dci_fault){"its count needs %" PRIu64 " bytes of scratch, but a "
                                       "kernel has pointed it to a smaller buffer",
                                       slot->at, slot->field, top->total});
        if ((fits || !slot->stays) && !dci_set_need(inventory, slot, need, top->total))
            return false;
    }
    return true;
}

static bool to_host(const dci_returning *r, const dci_ranges *device, dci_ranges *host)
{
    DCI_EACH (range, device) {
        uintptr_t at = dci_on_host(&r->snapshot, range->from, false);
        if (at && !dci_add_range(host, at, at + (range->to - range->from)))
            return false;
    }
    return true;
}

/* The openings at the device's addresses. */
static dc_status move_openings(dci_returning *r, dci_openings *openings)
{
    dci_mover *mover = &r->snapshot.to_device;
    DCI_EACH (given, &r->fetching->named.openings) {
        dci_opening opening = *given;
        (void)mover->move(mover, &opening.at, NULL, NULL);
        opening.window.from += opening.at - given->at;
        opening.window.to += opening.at - given->at;
        if (!dci_move_context(&opening.context, &r->snapshot.pool, mover))
            return r->snapshot.was_refused ? DC_OK : DCI_NO_MEMORY();
        if (!DCI_PUSH(openings, opening) || !DCI_PUSH(&r->visited, given->window))
            return DCI_NO_MEMORY();
    }
    return DC_OK;
}

static dc_status check_beside(dci_returning *r, dci_request request, const dci_openings *openings,
                              dci_ranges *changed)
{
    DCI_EACH (opening, openings)
        if (!DCI_PUSH(changed, opening->window))
            return DCI_NO_MEMORY();
    if (!dci_join_ranges(changed, request.options))
        return DCI_NO_MEMORY();
    dci_close_edge_reader(&r->reader);
    r->reader = (dci_edge_reader){
        .guide = {.spares = dci_spares_all, .openings = openings, .changed = changed},
        .take = dci_take_returned_count,
        .is_deaf = true};
    request.scratch_limit = 0;
    return dci_read_edges(&r->reader, request);
}

static dc_status walk(dci_returning *r, dci_openings *openings, dci_ranges *counts)
{
    const dci_site *site = &r->fetching->site;
    const dci_space *space = &site->inventory->space;
    dci_request request = site->host;
    request.root_count = 0;
    request.source = &r->snapshot.source;
    request.goal = DCI_FIND_REACH;
    request.shows_sizes = true;
    request.scratch_limit = dci_max(space->bytes - space->scratch_start, 1);
    r->snapshot.source.admit = admit;
    r->reader = (dci_edge_reader){.guide = {.spares = is_old_input, .openings = openings},
                                  .take = dci_take_returned,
                                  .foresee = foresee};
    DCI_TRY(move_openings(r, openings));
    DCI_TRY(dci_read_edges(&r->reader, request));
    r->reader.own_reads = (dci_range){0};
    if (!follow_scratch_needs(r) || !to_host(r, &r->reader.reads, &r->reads) ||
        !to_host(r, &r->reader.counts, counts))
        return DCI_NO_MEMORY();
    DCI_EACH (count, counts)
        if (!dci_add_travellers(&r->returning, site->inventory, *count, DCI_BACK))
            return DCI_NO_MEMORY();
    counts->count = 0;
    return DCI_APPEND(counts, r->reader.counts.data, r->reader.counts.count)
               ? check_beside(r, request, openings, counts)
               : DCI_NO_MEMORY();
}

static dc_status reach(dci_returning *r)
{
    const dci_named *named = &r->fetching->named;
    const dci_travellers *others = &named->others;
    if (!DCI_APPEND(&r->returning.always, others->always.data, others->always.count) ||
        !DCI_APPEND(&r->returning.if_changed, others->if_changed.data, others->if_changed.count))
        return DCI_NO_MEMORY();
    dci_begin_visit(r->fetching->site.inventory, &named->openings);
    dci_openings openings = {0};
    dci_ranges counts = {0};
    dc_status status = named->openings.count ? walk(r, &openings, &counts) : DC_OK;
    DCI_FREE(&openings);
    DCI_FREE(&counts);
    return status;
}

/* The walk takes counts that were not gathered to be as they last travelled. That is wrong for
 * those that turn out to come back, so this reads them. */
static dc_status read_assumed_counts(dci_returning *r, bool *has_read)
{
    dci_snapshot *snapshot = &r->snapshot;
    *has_read = false;
    if (snapshot->assumed.count &&
        !dci_join_travellers(&r->returning, r->fetching->site.inventory->options))
        return DCI_NO_MEMORY();
    DCI_EACH (count, &snapshot->assumed) {
        if (!dci_set_overlaps(&r->returning.always, *count) &&
            !dci_set_overlaps(&r->returning.if_changed, *count))
            continue;
        DCI_TRY(dci_read_into_snapshot(snapshot, *count));
        *has_read = !snapshot->was_refused;
    }
    snapshot->assumed.count = 0;
    return DC_OK;
}

dc_status dci_reach_on_device(dci_returning *r)
{
    for (bool has_read = true; has_read;) {
        dci_forget_reach(r);
        DCI_TRY(reach(r));
        DCI_TRY(read_assumed_counts(r, &has_read));
    }
    return DC_OK;
}

void dci_forget_reach(dci_returning *r)
{
    dci_undo_changes(r->fetching->site.inventory);
    dci_close_edge_reader(&r->reader);
    DCI_FREE(&r->returning.always);
    DCI_FREE(&r->returning.if_changed);
    DCI_FREE(&r->visited);
    DCI_FREE(&r->reads);
    DCI_FREE(&r->writes);
    r->reader = (dci_edge_reader){0};
    r->fault = (dci_fault){0};
}
