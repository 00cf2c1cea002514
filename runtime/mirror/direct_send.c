/* Lists a send as a direct transfer. Its pointers are written as words, already translated. */
#include "direct_parts.h"

static bool list_sent_segment(const dci_part_lister *l, const dci_segment *s)
{
    if (!dci_route_segment(l->direct, s))
        return false;
    const dci_range run = {s->host, s->is_plain ? s->host : s->host + s->run};
    dci_ordered_cursor cursor = dci_slots_touching(l->site->inventory, run);
    for (const dci_held_slot *slot;
         run.from < run.to && (slot = dci_next_held_slot(&cursor, run.to));) {
        const uint64_t value = dci_slot_value(slot->word, l->site->placement.base);
        const uintptr_t from = dci_max(slot->at, run.from),
                        to = dci_min(dci_held_addresses(slot).to, run.to);
        const uint64_t skipped_bits = 8 * (from - slot->at);
        const dci_word write = {s->device + (from - s->host), value >> skipped_bits,
                                (uint32_t)(to - from), DCI_WORD_POINTER,
                                slot->tag_mask >> skipped_bits};
        if (!DCI_PUSH(&l->direct->writes, write))
            return false;
    }
    return true;
}

dc_status dci_plan_direct_send(dc_mirror *mirror, const dci_sending *s, dci_timing timing,
                               dci_direct **direct)
{
    const dci_segments *segments = &s->transfer.segments;
    *direct = NULL;
    if (s->needs_layout || s->transfer.moves.count ||
        !dci_can_move_rooms(s->site, &s->rooms, &s->sent) ||
        !dci_may_go_direct(mirror, timing, dci_segment_bytes(segments)))
        return DC_OK;
    DCI_TRY(dci_start_direct_part(mirror, DCI_TO_DEVICE, segments, direct));
    dci_part_lister l = {s->site, *direct, {0}};
    if (!l.direct)
        return DC_OK;
    dci_ranges reads = {0};
    bool is_listed = !mirror->device.is_capturing ||
                     (dci_join_reads(&reads, &s->reader.reads, &mirror->device.options) &&
                      dci_list_rooms(&l, &s->rooms, &reads) && dci_guard_host(&l, &s->sent));
    DCI_FREE(&reads);
    DCI_FREE(&l.free_counts);
    DCI_EACH (segment, segments)
        is_listed = is_listed && list_sent_segment(&l, segment);
    return dci_end_listing(direct, is_listed, dci_part_table_use(mirror, timing));
}
