#include "direct_parts.h"

uintptr_t dci_held_on_device(const dci_site *site, uintptr_t address)
{
    return site->placement.base +
           dci_held_offset(dci_extent_for(site->inventory, address, false), address);
}

dci_listed_slot dci_list_held_slot(const dci_site *site, const dci_held_slot *slot)
{
    return (dci_listed_slot){
        .host = slot->at,
        .device = dci_held_on_device(site, slot->at),
        .word = slot->word,
        .value = dci_slot_value(slot->word, site->placement.base),
        .tag_mask = slot->tag_mask,
        .tag_is_read = slot->tag_mask && dci_has_counts(site->inventory, dci_held_addresses(slot))};
}

bool dci_guard_count_at(const dci_part_lister *l, dci_range addresses, const char *values,
                        uintptr_t at, unsigned side)
{
    const dci_ranges *free_counts = &l->free_counts;
    size_t next = dci_range_from(free_counts, addresses.from);
    for (uint64_t from = addresses.from; from < addresses.to; next++) {
        const dci_range skipped = next < free_counts->count ? free_counts->data[next]
                                                            : (dci_range){UINT64_MAX, UINT64_MAX};
        const uint64_t to = dci_min(skipped.from, addresses.to), done = from - addresses.from;
        if (from < to && !dci_add_words(&l->direct->guards, at + done, values + done, to - from,
                                        DCI_WORD_COUNT | side))
            return false;
        from = skipped.to;
    }
    return true;
}

static bool guard_count_on_host(void *state, dci_range addresses, char *values)
{
    return dci_guard_count_at(state, addresses, values, addresses.from, DCI_WORD_ON_HOST);
}

bool dci_guard_host(dci_part_lister *l, const dci_ranges *set)
{
    const dci_inventory *inventory = l->site->inventory;
    DCI_EACH (range, set) {
        dci_ordered_cursor cursor = dci_slots_touching(inventory, *range);
        for (const dci_held_slot *slot; (slot = dci_next_held_slot(&cursor, range->to));)
            if (!dci_guard_host_slot(l->direct, dci_list_held_slot(l->site, slot)))
                return false;
        if (!dci_visit_held_counts(inventory, *range, guard_count_on_host, l))
            return false;
    }
    return true;
}

bool dci_can_move_rooms(const dci_site *site, const dci_rooms *rooms, const dci_ranges *sent)
{
    DCI_EACH (room, rooms) {
        dci_ordered_cursor slots = dci_slots_touching(site->inventory, room->addresses);
        if (dci_next_held_slot(&slots, room->addresses.to) ||
            (sent && !dci_set_covers(sent, room->count)))
            return false;
    }
    return true;
}

bool dci_list_rooms(dci_part_lister *l, const dci_rooms *rooms, const dci_ranges *reads)
{
    dci_direct *d = l->direct;
    DCI_EACH (room, rooms) {
        const uint32_t width = (uint32_t)(room->count.to - room->count.from);
        const uintptr_t count_at = dci_held_on_device(l->site, room->count.from);
        const dci_segment all = {.device = dci_held_on_device(l->site, room->addresses.from),
                                 .host = room->addresses.from,
                                 .run = room->addresses.to - room->addresses.from,
                                 .count = 1};
        const uint64_t widest = UINT64_MAX >> (64 - 8 * width + room->is_signed);
        const bool sends = d->way == DCI_TO_DEVICE;
        const dci_word guard = {.at = sends ? room->count.from : count_at,
                                .value = dci_min(all.run / room->size, widest),
                                .bytes = width,
                                .kind = DCI_WORD_AT_MOST | (sends ? DCI_WORD_ON_HOST : 0)};
        if (!dci_route_room(d, &all, (dci_limit){count_at, 0, room->size, width}) ||
            !DCI_PUSH(&d->guards, guard) ||
            (!dci_set_overlaps(reads, room->count) && !DCI_PUSH(&l->free_counts, room->count)))
            return false;
    }
    return dci_join_ranges(&l->free_counts, &d->device->options);
}

bool dci_join_reads(dci_ranges *set, const dci_ranges *reads, const dci_options *options)
{
    DCI_EACH (read, reads)
        if (!dci_add_range(set, read->from, read->to))
            return false;
    return dci_join_ranges(set, options);
}

uint64_t dci_segment_bytes(const dci_segments *segments)
{
    uint64_t bytes = 0;
    DCI_EACH (segment, segments)
        bytes += segment->run * segment->count;
    return bytes;
}

/* Without DC_PIN: finds the large segments that the program has pinned. */
static bool find_pinned(dci_direct *d, const dci_segments *segments)
{
    DCI_EACH (s, segments)
        if (s->run * s->count >= DCI_WORTH_ASKING &&
            !dci_add_if_pinned(&d->own_pinned, d->device,
                               (dci_range){s->host, s->host + (s->count - 1) * s->stride + s->run}))
            return false;
    return dci_join_ranges(&d->own_pinned.addresses, &d->device->options);
}

dci_table_use dci_part_table_use(const dc_mirror *mirror, dci_timing timing)
{
    return mirror->device.is_capturing ? DCI_USED_OFTEN
           : timing == DCI_ASYNC       ? DCI_USED_LATER
                                       : DCI_USED_NOW;
}

dc_status dci_start_direct_part(dc_mirror *mirror, dci_way way, const dci_segments *segments,
                                dci_direct **direct)
{
    dci_direct *d =
        dci_start_direct(mirror, way, dci_segment_bytes(segments), mirror->device.is_capturing);
    const bool found = d && (mirror->pin || find_pinned(d, segments));
    *direct = found && (mirror->pin || d->own_pinned.addresses.count) ? d : NULL;
    if (!*direct)
        dci_free_direct(d);
    return found ? DC_OK : DCI_NO_MEMORY();
}
