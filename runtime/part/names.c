/* Most spans are plain: they lie in one extent, and its type shows that they hold no pointer and no
 * count. Such a span becomes one segment, however many runs it has. Any other is looked at run by
 * run, for its directions and for the elements in it that need a visit. */
#include "names.h"

static dci_range hull_of(const dci_span *span)
{
    return (dci_range){span->first, span->first + (span->count - 1) * span->stride + span->run};
}

static bool may_need_visit(const dci_held_extent *extent)
{
    return !extent->is_gone && (extent->has_slots || dci_is_walked(extent->form));
}

static bool needs_visit(const dci_held_extent *extent, const dci_span *span)
{
    const dci_form *form = extent->form;
    dci_range hull = hull_of(span);
    if (!dci_is_walked(form) || hull.from < extent->start)
        return true;
    uint64_t from = hull.from - extent->start;
    from = form->flexible ? from : from % form->size;
    bool repeats = !form->flexible && span->stride % form->size == 0;
    return dci_needs_visit(form,
                           (dci_range){from, from + (repeats ? span->run : hull.to - hull.from)});
}

/* An extent that gives the span its offsets, if the span is plain; else NULL. */
static const dci_held_extent *holder_of_plain(const dci_inventory *inventory, const dci_span *span,
                                              unsigned way)
{
    dci_range hull = hull_of(span);
    const dci_held_extent *holder = dci_extent_at(inventory, dci_is_linked, hull.from);
    if (!holder || !(holder->travel & way) ||
        (inventory->catalog->has_remote_counts && dci_has_counts(inventory, hull)))
        return NULL;
    if (holder->cell->travel && hull.to <= holder->cell->uniform.to)
        return holder;
    if (hull.to > dci_addresses_of(holder).to)
        return NULL;
    dci_extent_cursor cursor = dci_extents_over(inventory, may_need_visit, hull);
    for (const dci_held_extent *extent; (extent = dci_next_extent(&cursor));)
        if (needs_visit(extent, span))
            return NULL;
    return holder;
}

bool dci_is_plain_span(const dci_inventory *inventory, const dci_span *span, unsigned way)
{
    return holder_of_plain(inventory, span, way);
}

bool dci_add_span(dci_segments *segments, const dci_site *site, const dci_span *span, unsigned way,
                  bool *is_whole)
{
    const dci_inventory *inventory = site->inventory;
    bool has_changed = inventory->gone_extents.count || inventory->new_extents.count;
    uint64_t offset = span->offset;
    if (has_changed || inventory->has_new_space) {
        const dci_held_extent *holder = holder_of_plain(inventory, span, way);
        if (!(*is_whole = holder))
            return true;
        offset = dci_held_offset(holder, span->first);
    }
    *is_whole = true;
    return DCI_PUSH(segments, (dci_segment){.device = site->placement.base + offset,
                                            .host = span->first,
                                            .run = span->run,
                                            .count = span->count,
                                            .stride = span->stride,
                                            .is_plain = true});
}

static bool add_overlap(dci_travellers *travellers, const dci_held_extent *extent,
                        dci_range addresses, unsigned way)
{
    bool if_changed = way == DCI_BACK && extent->travel & DCI_BACK_IF_CHANGED;
    return !(extent->travel & way || if_changed) ||
           dci_add_range(extent->travel & way ? &travellers->always : &travellers->if_changed,
                         dci_max(addresses.from, extent->start),
                         dci_min(addresses.to, dci_addresses_of(extent).to));
}

/* An unlinked extent has a say only where no linked one lies. */
bool dci_add_travellers(dci_travellers *travellers, const dci_inventory *inventory,
                        dci_range addresses, unsigned way)
{
    dci_ranges bare = {0};
    bool done = true;
    dci_extent_cursor cursor = dci_extents_over(inventory, dci_is_current, addresses);
    for (const dci_held_extent *extent; done && (extent = dci_next_extent(&cursor));) {
        if (extent->links) {
            done = add_overlap(travellers, extent, addresses, way);
            continue;
        }
        bare.count = 0;
        done = dci_add_unheld(&bare, inventory, dci_is_linked,
                              (dci_range){dci_max(addresses.from, extent->start),
                                          dci_min(addresses.to, dci_addresses_of(extent).to)});
        DCI_EACH (range, &bare)
            done = done && add_overlap(travellers, extent, *range, way);
    }
    DCI_FREE(&bare);
    return done;
}

bool dci_join_travellers(dci_travellers *travellers, const dci_options *options)
{
    return dci_join_ranges(&travellers->always, options) &&
           dci_join_ranges(&travellers->if_changed, options);
}

static bool is_walked(const dci_held_extent *extent)
{
    return extent->links && dci_is_walked(extent->form);
}

static bool open_elements(dci_openings *openings, const dci_held_extent *extent, dci_opening model,
                          uint64_t from, uint64_t to)
{
    model.at = extent->start + from * extent->form->size;
    model.count = to - from;
    model.context.index += (int64_t)from;
    return from >= to || DCI_PUSH(openings, model);
}

static bool open_extent(dci_openings *openings, const dci_held_extent *extent, const dci_span *run)
{
    const dci_form *form = extent->form;
    dci_opening model = {.form = form,
                         .context = extent->context,
                         .window = hull_of(run),
                         .named_bytes = run->named_bytes};
    if (!needs_visit(extent, run))
        return true;
    if (form->flexible)
        return open_elements(openings, extent, model, 0, 1);
    uint64_t from = (dci_max(run->first, extent->start) - extent->start) / form->size;
    uint64_t to = dci_min(dci_divide_up(model.window.to - extent->start, form->size),
                          extent->bytes / form->size);
    uint64_t used = extent->used / form->size;
    if (!open_elements(openings, extent, model, from, dci_min(to, used)))
        return false;
    model.unfollowed = true;
    return open_elements(openings, extent, model, dci_max(from, used), to);
}

dc_status dci_check_span(const dci_site *site, const dci_span *run)
{
    const dci_inventory *inventory = site->inventory;
    dci_range hull = hull_of(run), rest = hull, stretch;
    for (uintptr_t at = hull.from; at < hull.to; at = stretch.to)
        if (!dci_next_stretch(inventory, dci_is_current, &rest, &stretch) || stretch.from != at)
            return DCI_FAIL(DC_ERR_ARGUMENT, "%s: the bytes from %p on are outside the mirror",
                            run->text, (void *)at);
    const uintptr_t edges[] = {hull.from, hull.to};
    for (size_t i = 0; i < 2; i++) {
        dci_ordered_cursor cursor = dci_slots_touching(inventory, (dci_range){edges[i], edges[i]});
        const dci_held_slot *cut = dci_next_held_slot(&cursor, edges[i]);
        if (cut)
            return dci_refuse_fault(
                site, DC_ERR_ARGUMENT,
                (dci_fault){"the part cuts this pointer in two", cut->at, cut->field, 0});
    }
    return DC_OK;
}

static dc_status resolve_runs(dci_named *named, const dci_site *site, const dci_span *span,
                              unsigned way)
{
    dci_span run = *span;
    run.count = 1;
    run.stride = 0;
    for (uint64_t i = 0; i < span->count; i++, run.first += span->stride) {
        DCI_TRY(dci_check_span(site, &run));
        dci_extent_cursor cursor = dci_extents_over(site->inventory, is_walked, hull_of(&run));
        for (const dci_held_extent *extent; (extent = dci_next_extent(&cursor));)
            if (!open_extent(&named->openings, extent, &run))
                return DCI_NO_MEMORY();
        if (!dci_add_travellers(&named->others, site->inventory, hull_of(&run), way))
            return DCI_NO_MEMORY();
    }
    return DC_OK;
}

/* Naming exactly a resident pointer or container sends its contents. A larger span of the same part
 * may hold it too, so the openings that may be such a one go first, from the smallest up. */
static void put_named_pointers_first(dci_openings *openings)
{
    enum { LARGEST_CONTAINER = 40 }; /* an optional string */
    dci_opening *next = openings->data;
    for (uint64_t bytes = sizeof(void *); bytes <= LARGEST_CONTAINER; bytes += sizeof(void *)) {
        DCI_EACH (opening, openings) {
            if (opening < next || opening->named_bytes != bytes)
                continue;
            dci_opening named = *opening;
            *opening = *next;
            *next++ = named;
        }
    }
}

dc_status dci_resolve_spans(dci_named *named, const dci_site *site, const dci_spans *spans,
                            unsigned way)
{
    *named = (dci_named){0};
    DCI_EACH (given, spans) {
        dci_span span = *given;
        if (span.stride <= span.run) {
            span.run = hull_of(&span).to - span.first;
            span.count = 1;
            span.stride = 0;
        }
        /* Several runs that may overlap go by way of a set, so that no byte travels twice. */
        bool is_apart = span.is_apart || span.count > 1 || spans->count == 1;
        const dci_held_extent *holder =
            is_apart ? holder_of_plain(site->inventory, &span, way) : NULL;
        span.offset = holder ? dci_held_offset(holder, span.first) : 0;
        if (!holder)
            DCI_TRY(resolve_runs(named, site, &span, way));
        else if (!DCI_PUSH(&named->plain, span))
            return DCI_NO_MEMORY();
    }
    if (site->inventory->catalog->has_resident)
        put_named_pointers_first(&named->openings);
    return DC_OK;
}

void dci_named_free(dci_named *named)
{
    DCI_FREE(&named->plain);
    DCI_FREE(&named->others.always);
    DCI_FREE(&named->others.if_changed);
    DCI_FREE(&named->openings);
}

void dci_begin_visit(dci_inventory *inventory, const dci_openings *openings)
{
    inventory->visit++;
    DCI_EACH (opening, openings) {
        dci_extent_cursor cursor = dci_extents_over(inventory, is_walked, opening->window);
        for (dci_held_extent *extent; (extent = dci_next_extent(&cursor));)
            extent->opened = inventory->visit;
        dci_ordered_cursor slots = dci_slots_touching(inventory, opening->window);
        for (dci_held_slot *slot; (slot = dci_next_held_slot(&slots, opening->window.to));)
            slot->opened = inventory->visit;
    }
}

bool dci_add_unmet(dci_held_slots *unmet, const dci_inventory *inventory, dci_range addresses)
{
    dci_ordered_cursor cursor = dci_slots_touching(inventory, addresses);
    for (dci_held_slot *slot; (slot = dci_next_held_slot(&cursor, addresses.to));)
        if (slot->visit != inventory->visit && !DCI_PUSH(unmet, slot))
            return false;
    return true;
}
