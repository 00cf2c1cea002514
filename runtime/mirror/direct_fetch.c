/* Lists a fetch as a direct transfer. No pointer travels: guards make sure that those on the device
 * are still what the inventory has, and the bytes between them go straight to the host. */
#include "direct_parts.h"

static bool add_between_slots(dci_segments *segments, const dci_site *site, dci_range rest)
{
    dci_ordered_cursor cursor = dci_slots_touching(site->inventory, rest);
    for (const dci_held_slot *slot; (slot = dci_next_held_slot(&cursor, rest.to));
         rest.from = dci_held_addresses(slot).to)
        if (rest.from < slot->at &&
            !dci_add_held_segments(segments, site, (dci_range){rest.from, slot->at}))
            return false;
    return rest.from >= rest.to || dci_add_held_segments(segments, site, rest);
}

/* Afterwards the foreseen bytes include the named ones, and both sets are joined. */
static bool list_returning(dci_fetching *f, dci_segments *segments)
{
    dci_travellers *all = &f->foreseen;
    const dci_travellers *named = &f->named.others;
    dci_segments careful = {0};
    dci_ranges if_changed = {0};
    bool done = DCI_APPEND(&all->always, named->always.data, named->always.count) &&
                DCI_APPEND(&all->if_changed, named->if_changed.data, named->if_changed.count) &&
                dci_join_travellers(all, f->site.host.options) &&
                DCI_APPEND(segments, f->transfer.segments.data, f->named.plain.count);
    DCI_EACH (range, &all->always)
        done = done && add_between_slots(segments, &f->site, *range);
    DCI_EACH (range, &all->if_changed)
        done = done && dci_add_uncovered(&if_changed, *range, &all->always);
    DCI_EACH (range, &if_changed)
        done = done && add_between_slots(&careful, &f->site, *range);
    DCI_EACH (segment, &careful)
        segment->if_changed = true;
    done = done && DCI_APPEND(segments, careful.data, careful.count);
    DCI_FREE(&careful);
    DCI_FREE(&if_changed);
    return done;
}

static bool guard_count(void *state, dci_range addresses, char *values)
{
    const dci_part_lister *l = state;
    return !dci_extent_for(l->site->inventory, addresses.from, false) ||
           dci_guard_count_at(l, addresses, values, dci_held_on_device(l->site, addresses.from), 0);
}

static bool guard_device(dci_part_lister *l, const dci_ranges *set)
{
    const dci_site *site = l->site;
    DCI_EACH (range, set) {
        dci_ordered_cursor cursor = dci_slots_touching(site->inventory, *range);
        for (const dci_held_slot *slot; (slot = dci_next_held_slot(&cursor, range->to));)
            if (!dci_guard_slot(l->direct, dci_list_held_slot(site, slot)))
                return false;
        if (!dci_visit_held_counts(site->inventory, *range, guard_count, l))
            return false;
    }
    return true;
}

static bool return_tags(const dci_part_lister *l, const dci_ranges *set)
{
    DCI_EACH (range, set) {
        dci_ordered_cursor cursor = dci_slots_touching(l->site->inventory, *range);
        for (const dci_held_slot *slot; (slot = dci_next_held_slot(&cursor, range->to));)
            if (slot->tag_mask && !dci_return_tag(l->direct, dci_list_held_slot(l->site, slot)))
                return false;
    }
    return true;
}

/* The guards are on all that comes back, and on all that the way there depends on. */
static bool list_fetch(dci_part_lister *l, const dci_fetching *f, const dci_segments *segments)
{
    const dci_travellers *all = &f->foreseen;
    const dci_options *options = f->site.host.options;
    dci_ranges consulted = {0};
    bool done =
        dci_join_reads(&consulted, &f->reads, options) && dci_list_rooms(l, &f->rooms, &consulted);
    DCI_EACH (segment, segments)
        done = done && dci_route_segment(l->direct, segment);
    if (f->site.inventory->catalog->tag_masks.count)
        done = done && return_tags(l, &all->always) && return_tags(l, &all->if_changed);
    done = done && DCI_APPEND(&consulted, f->unchanged.data, f->unchanged.count) &&
           DCI_APPEND(&consulted, all->always.data, all->always.count) &&
           DCI_APPEND(&consulted, all->if_changed.data, all->if_changed.count) &&
           dci_join_ranges(&consulted, options) && guard_device(l, &consulted) &&
           (!l->direct->device->is_capturing ||
            (dci_guard_host(l, &all->always) && dci_guard_host(l, &all->if_changed)));
    DCI_FREE(&consulted);
    DCI_FREE(&l->free_counts);
    return done;
}

/* The guards compare with the inventory, so they vouch only for a walk that agreed with that. A
 * graph can't stage, and so takes strings with all their room. */
static bool is_foreseeable(const dci_fetching *f)
{
    const dci_inventory *inventory = f->site.inventory;
    const bool is_capturing = f->site.device->is_capturing;
    DCI_EACH (read, &f->reads)
        if (read->from < read->to && !dci_held_slot_at(inventory, read->from) &&
            dci_count_differs(inventory, *read) && dci_extent_for(inventory, read->from, false))
            return false;
    return !f->has_reserve && dci_can_move_rooms(&f->site, &f->rooms, NULL) &&
           (is_capturing || (!f->has_strings && !f->has_other_sizes));
}

/* It costs nothing to know, and spares a fetch of many small extents the listing. */
static uint64_t largest_of(const dci_segments *segments)
{
    uint64_t bytes = 0;
    DCI_EACH (segment, segments)
        bytes = dci_max(bytes, segment->run * segment->count);
    return bytes;
}

dc_status dci_plan_direct_fetch(dc_mirror *mirror, dci_fetching *f, dci_timing timing,
                                dci_direct **direct)
{
    *direct = NULL;
    if (!dci_may_go_direct(mirror, timing, largest_of(&f->transfer.segments)) ||
        !dci_guards_suffice(mirror, f->named.openings.count) || !is_foreseeable(f))
        return DC_OK;
    dci_segments segments = {0};
    dc_status status = list_returning(f, &segments)
                           ? dci_start_direct_part(mirror, DCI_TO_HOST, &segments, direct)
                           : DCI_NO_MEMORY();
    if (*direct)
        status = dci_end_listing(
            direct, list_fetch(&(dci_part_lister){&f->site, *direct, {0}}, f, &segments),
            dci_part_table_use(mirror, timing));
    DCI_FREE(&segments);
    return status;
}
