/* Completes a fetch, in an order that leaves the host untouched if it is refused.
 *
 *   Reach    walk the gathered bytes, to learn what comes back (returned.c)
 *   Unlink   what kernels have cut off. It comes back once more, and stays in the mirror
 *   Gather   whatever of all that the first transfer did not bring
 *   Check    the slots in it that the walk has not met
 *   Write    the pointers that have changed, and then their tags and the bytes around them */
#include "fetch.h"

#include "audit/audit.h"
#include "base/copy.h"
#include "transfer/pack.h"

/* Bytes that come back, and where they are now. */
typedef struct {
    dci_range addresses;
    const char *view;
    bool if_changed;
} delivery;

typedef struct {
    dci_returning r;
    DCI_ARRAY_OF(delivery) deliveries;
    dci_scattered more;
} deliverer;

/* A segment that was read through a pointer lies where the gathered pointer leads. Those come last,
 * so that the pointer is at hand by then. */
static bool add_views(dci_snapshot *snapshot, const dci_scattered *transfer, size_t first)
{
    uintptr_t base = snapshot->site->placement.base;
    for (const dci_segment *s = transfer->segments.data + first;
         first < transfer->segments.count && s <= DCI_LAST(&transfer->segments); s++) {
        uint64_t known = 0;
        const char *pointer =
            s->pointer ? dci_view_from(snapshot, s->pointer - base, &known) : NULL;
        if (s->pointer && known < sizeof(void *))
            continue;
        uintptr_t at = pointer ? dci_load_address(pointer) + (s->device - s->expected) : s->device;
        if (at < transfer->arena.from || at >= transfer->arena.to)
            continue;
        /* The kernel passes over whole stripes, so bytes near the arena's end can't be trusted. */
        if (s->run <= transfer->arena.to - at &&
            !dci_add_view(snapshot, (dci_range){at - base, at - base + s->run},
                          transfer->gathered + s->position))
            return false;
    }
    return true;
}

/* Lists where the bytes of a stretch are, or that they are missing. */
static bool find_bytes(deliverer *d, dci_range addresses, uint64_t offset, bool if_changed)
{
    const dci_site *site = &d->r.fetching->site;
    for (uint64_t bytes; addresses.from < addresses.to; addresses.from += bytes, offset += bytes) {
        const char *view = dci_view_from(&d->r.snapshot, offset, &bytes);
        if (!view)
            return dci_add_segment(&d->more.segments, site->placement.base + offset, addresses);
        bytes = dci_min(bytes, addresses.to - addresses.from);
        if (!DCI_PUSH(&d->deliveries,
                      (delivery){{addresses.from, addresses.from + bytes}, view, if_changed}))
            return false;
    }
    return true;
}

static bool list_deliveries(deliverer *d, const dci_ranges *if_changed)
{
    const dci_site *site = &d->r.fetching->site;
    const dci_ranges *sets[] = {&d->r.returning.always, if_changed};
    dci_segments segments = {0};
    bool done = true;
    d->deliveries.count = 0;
    for (size_t i = 0; i < 2; i++) {
        segments.count = 0;
        DCI_EACH (range, sets[i])
            done = done && dci_add_held_segments(&segments, site, *range);
        DCI_EACH (s, &segments)
            done = done && find_bytes(d, (dci_range){s->host, s->host + s->run},
                                      s->device - site->placement.base, i);
    }
    DCI_FREE(&segments);
    return done;
}

static dc_status gather_the_rest(deliverer *d, dci_ranges *if_changed)
{
    dci_returning *r = &d->r;
    const dci_site *site = &r->fetching->site;
    bool done = dci_join_travellers(&r->returning, site->host.options);
    DCI_EACH (range, &r->returning.if_changed)
        done = done && dci_add_uncovered(if_changed, *range, &r->returning.always);
    if (!done || !list_deliveries(d, if_changed))
        return DCI_NO_MEMORY();
    r->snapshot.was_refused |= d->more.segments.count && r->snapshot.is_closed;
    if (!d->more.segments.count || r->snapshot.is_closed)
        return DC_OK;
    DCI_TRY(dci_gather_segments(&d->more));
    DCI_TRY(dci_device_wait(site->device));
    return add_views(&r->snapshot, &d->more, 0) && list_deliveries(d, if_changed) ? DC_OK
                                                                                  : DCI_NO_MEMORY();
}

/* In a visited union, a slot that the walk has not met is of a member that is no longer active. */
static bool drop_former_members(dci_returning *r)
{
    dci_inventory *inventory = r->fetching->site.inventory;
    dci_held_slots unmet = {0};
    bool done = dci_join_ranges(&r->visited, inventory->options);
    DCI_EACH (range, &r->visited)
        done = done && dci_add_unmet(&unmet, inventory, *range);
    DCI_EACH (listed, &unmet) {
        dci_held_slot *slot = *listed;
        if (!slot->is_gone && slot->word & DCI_SLOT_IN_UNION && dci_is_returning(r, slot->at) &&
            dci_set_covers(&r->visited, dci_held_addresses(slot)))
            done = done && dci_drop_slot(inventory, slot);
    }
    DCI_FREE(&unmet);
    return done;
}

static bool check_unmet(deliverer *d)
{
    dci_returning *r = &d->r;
    dci_inventory *inventory = r->fetching->site.inventory;
    dci_held_slots unmet = {0};
    bool done = true;
    DCI_EACH (delivered, &d->deliveries)
        done = done && dci_add_unmet(&unmet, inventory, delivered->addresses);
    DCI_EACH (listed, &unmet) {
        dci_held_slot *slot = *listed;
        if (!done || slot->is_gone || slot->word & DCI_SLOT_STAYS)
            continue;
        const dci_held_extent *holder = dci_extent_for(inventory, slot->at, false);
        uint64_t known;
        const char *view = dci_view_from(&r->snapshot, dci_held_offset(holder, slot->at), &known);
        done = known < sizeof(void *) || dci_return_by_value(r, slot, dci_load_address(view));
    }
    DCI_FREE(&unmet);
    return done;
}

/* Whether a changed pointer now shares a buffer with another. Then kernels have most likely swapped
 * the two, and the other, which lies outside the part, leads to what seems cut off. */
static bool is_half_a_swap(const dci_returning *r)
{
    const dci_inventory *inventory = r->fetching->site.inventory;
    DCI_EACH (write, &r->writes) {
        const dci_held_slot *slot = dci_held_slot_at(inventory, write->at);
        const dci_held_extent *target = slot && slot->target_count ? slot->targets[0] : NULL;
        if (!target || target->form->may_cycle)
            continue;
        size_t links = 0;
        dci_extent_cursor cursor = dci_extents_over(inventory, dci_is_linked,
                                                    (dci_range){target->start, target->start + 1});
        for (const dci_held_extent *extent; (extent = dci_next_extent(&cursor));)
            links += extent->start == target->start ? extent->links : 0;
        if (links > 1)
            return true;
    }
    return false;
}

static bool unlink_lost(dci_returning *r, bool brings_back)
{
    dci_inventory *inventory = r->fetching->site.inventory;
    dci_held_extents unlinked = {0};
    bool done = dci_unlink_lost(inventory, &(dci_held_slots){0}, &unlinked);
    brings_back = brings_back && unlinked.count && !is_half_a_swap(r);
    DCI_EACH (listed, &unlinked) {
        const dci_held_extent *extent = *listed;
        dci_range addresses = dci_addresses_of(extent);
        if (brings_back && extent->travel & DCI_ANY_BACK && !extent->form->reserved &&
            dci_set_covers(&r->fetching->unchanged, addresses) &&
            !dci_extent_over(inventory, dci_is_linked, addresses))
            done = done && DCI_PUSH(extent->travel & DCI_BACK ? &r->returning.always
                                                              : &r->returning.if_changed,
                                    addresses);
        done = done && dci_leave_unlinked(inventory, *listed);
    }
    DCI_FREE(&unlinked);
    return done;
}

static void put_back(const delivery *d, dci_range addresses, int threads)
{
    if (addresses.from >= addresses.to)
        return;
    const char *view = d->view + (addresses.from - d->addresses.from);
    size_t bytes = addresses.to - addresses.from;
    if (d->if_changed)
        dci_write_changes((char *)addresses.from, view, bytes);
    else
        dci_copy_in_parallel((char *)addresses.from, view, bytes, threads);
}

static void put_back_tag(const delivery *d, const dci_held_slot *slot)
{
    uint64_t value = 0;
    dci_copy_overlap(&value, dci_held_addresses(slot), d->view, d->addresses);
    dci_write_word((char *)d->addresses.from, d->addresses, dci_held_addresses(slot), value,
                   ~slot->tag_mask);
}

static void write_host(const deliverer *d)
{
    const dci_inventory *inventory = d->r.fetching->site.inventory;
    DCI_EACH (write, &d->r.writes)
        memcpy((void *)write->at, &write->value, sizeof write->value);
    DCI_EACH (delivered, &d->deliveries) {
        dci_range rest = delivered->addresses;
        dci_ordered_cursor cursor = dci_slots_touching(inventory, rest);
        for (const dci_held_slot *slot; (slot = dci_next_held_slot(&cursor, rest.to));) {
            put_back(delivered, (dci_range){rest.from, slot->at}, inventory->options->threads);
            if (slot->tag_mask)
                put_back_tag(delivered, slot);
            rest.from = dci_held_addresses(slot).to;
        }
        put_back(delivered, rest, inventory->options->threads);
    }
}

static dc_status deliver(deliverer *d, dci_ranges *if_changed)
{
    dci_returning *r = &d->r;
    dci_fetching *f = r->fetching;
    dci_inventory *inventory = f->site.inventory;
    if (!add_views(&r->snapshot, &f->transfer, f->named.plain.count))
        return DCI_NO_MEMORY();
    dc_status status = dci_reach_on_device(r);
    if (!status && !r->fault.reason)
        status = drop_former_members(r) && unlink_lost(r, true) ? gather_the_rest(d, if_changed)
                                                                : DCI_NO_MEMORY();
    if (r->snapshot.was_refused)
        return DC_OK;
    DCI_TRY(status);
    if (!r->fault.reason && !check_unmet(d))
        return DCI_NO_MEMORY();
    DCI_TRY(dci_refuse_fault(&f->site, DC_ERR_SHAPE, r->fault));
    dci_ranges *all = &r->returning.always;
    if (!unlink_lost(r, false) || !DCI_APPEND(all, if_changed->data, if_changed->count) ||
        !dci_join_ranges(all, inventory->options) ||
        !dci_expect_travelled_counts(inventory, &r->reads, all))
        return DCI_NO_MEMORY();
    dci_unpack_segments(&f->transfer, f->named.plain.count);
    write_host(d);
    dci_note_segments(f->site.history, f->transfer.segments.data, f->named.plain.count, false);
    DCI_EACH (delivered, &d->deliveries)
        dci_note_travel(f->site.history, delivered->addresses, false);
    dci_keep_travelled_counts(inventory, &r->reads, all);
    dci_keep_changes(inventory);
    return DC_OK;
}

dc_status dci_deliver(dci_fetching *f, bool may_read, bool *is_done)
{
    deliverer d = {.r = {.fetching = f}, .more = dci_scattered_at(&f->site)};
    dci_ranges if_changed = {0};
    dci_open_snapshot(&d.r.snapshot, &f->site, dci_is_old);
    d.r.snapshot.is_closed = !may_read;
    dc_status status = deliver(&d, &if_changed);
    *is_done = !d.r.snapshot.was_refused;
    dci_forget_reach(&d.r);
    dci_close_snapshot(&d.r.snapshot);
    DCI_FREE(&d.deliveries);
    DCI_FREE(&if_changed);
    dci_scattered_free(&d.more);
    return status;
}
