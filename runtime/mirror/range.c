/* The two calls that move only the bytes that the caller names. */
#include "mirror.h"
#include "record/revision.h"
#include "source/check.h"

typedef struct {
    uintptr_t host;
    size_t bytes;
    bool is_plain; /* their type shows that they hold no count */
} named_bytes;

dc_status dci_locate_range(const dc_mirror *mirror, uintptr_t host, size_t bytes, dci_range *range)
{
    const dci_record *record = &mirror->record;
    *range = (dci_range){0};
    if (!bytes)
        return DC_OK;
    const dci_piece *piece = dci_piece_of(&record->layout, host, NULL);
    if (!piece)
        return DCI_FAIL(DC_ERR_ARGUMENT, "the range at %p is outside the mirror", (void *)host);
    uint64_t from = dci_offset_in(piece, host);
    if (dci_bytes_in_block(&record->layout, piece, from, bytes) < bytes)
        return DCI_FAIL(DC_ERR_ARGUMENT,
                        "the %zu bytes at %p run past the end of their block in the mirror", bytes,
                        (void *)host);
    *range = (dci_range){from, from + bytes};
    const uint64_t edges[] = {range->from, range->to};
    for (size_t i = 0; i < 2; i++) {
        dci_slot_cursor cut = dci_slots_over(&record->slots, edges[i], edges[i]);
        if (!dci_next_slot(&cut))
            continue;
        char name[DCI_NAME_BYTES] = "a pointer";
        dci_find_host_name(dci_host_request(mirror), dci_is_slot, dci_source_in(piece, cut.offset),
                           name);
        return DCI_FAIL(DC_ERR_ARGUMENT, "the %zu bytes at %p cut %s in two", bytes, (void *)host,
                        name);
    }
    return DC_OK;
}

/* Plain bytes go as a part while the record is behind, so that a range between sends does not pay
 * for all of the mirror. Otherwise this gives their offsets. */
static dc_status begin(dc_mirror *mirror, named_bytes named, unsigned way, dci_range *range,
                       bool *is_done)
{
    DCI_TRY(dci_need_host(mirror));
    DCI_TRY(dci_finish_pending(mirror));
    if (named.bytes)
        DCI_TRY(dci_check_not_freed(mirror, named.host, "the range"));
    dci_span span = {.first = named.host, .run = named.bytes, .count = 1, .text = "the range"};
    *is_done = dci_is_record_behind(mirror) && named.bytes && named.bytes < DCI_MAX_BYTES &&
               !mirror->inventory->has_stale_links &&
               dci_is_plain_span(mirror->inventory, &span, way);
    if (!*is_done) {
        DCI_TRY(dci_need_record(mirror));
        return dci_locate_range(mirror, named.host, named.bytes, range);
    }
    dci_site site;
    DCI_TRY(dci_open_site(mirror, &site));
    const dci_spans spans = {&span, 1, 1};
    return way == DCI_SEND ? dci_send_spans(mirror, &site, &spans, DCI_WAIT)
                           : dci_fetch_spans(mirror, &site, &spans);
}

/* Bytes that seem unlinked may have been linked in again, or moved below a DC_IN, and then have
 * another direction than they last had. */
static bool may_be_linked_again(const dci_record *record, dci_range range)
{
    return (record->stale.reach || record->stale.inputs) &&
           dci_flags_in(&record->layout, range) >> DCI_UNLINKED_SHIFT;
}

static dc_status receive_range(dc_mirror *mirror, const void *argument)
{
    dci_record *record = &mirror->record;
    dci_range range;
    bool is_done;
    DCI_TRY(begin(mirror, *(const named_bytes *)argument, DCI_BACK, &range, &is_done));
    if (is_done)
        return DC_OK;
    if (record->stale.directions && mirror->catalog.has_one_way)
        DCI_TRY(dci_refresh(record, dci_host_request(mirror), false, DCI_CHEAP_RUNS));
    if (mirror->catalog.has_one_way && may_be_linked_again(record, range))
        DCI_TRY(dci_refresh(record, dci_host_request(mirror), true, DCI_CHEAP_RUNS));
    bool returns = dci_flags_in(&record->layout, range) & DCI_NAMED_RETURNS;
    return returns ? dci_receive_range(mirror, range) : dci_finish_call(mirror);
}

dc_status dc_to_host_range(dc_mirror *mirror, void *host, size_t bytes)
{
    return dci_on_device(mirror, __func__, receive_range,
                         &(named_bytes){(uintptr_t)host, bytes, false});
}

/* Compares the range's counts with the record's, or keeps them. */
static bool match_counts(const dci_record *record, dci_range range, int action)
{
    dci_counts counts = dci_counts_of(record, DCI_NAMED_SENDS, action);
    return dci_match_counts(&counts, range,
                            (const char *)dci_source_at(&record->layout, range.from));
}

/* A resident pointer that the host has not changed keeps the device's value. */
static dc_status list_staying(dc_mirror *mirror, dci_range range, dci_ranges *staying)
{
    const dci_layout *layout = &mirror->record.layout;
    if (!mirror->catalog.has_resident || !(dci_flags_in(layout, range) & DCI_HOLDS_SLOTS))
        return DC_OK;
    dci_site site;
    DCI_TRY(dci_open_site(mirror, &site));
    uintptr_t from = dci_source_at(layout, range.from), to = from + (range.to - range.from);
    dci_ordered_cursor cursor = dci_slots_touching(site.inventory, (dci_range){from, to});
    for (const dci_held_slot *slot; (slot = dci_next_held_slot(&cursor, to));)
        if (slot->says_resident && slot->value == dci_host_pointer(slot) &&
            !dci_has_changed_tag(site.inventory, slot) &&
            !DCI_PUSH(staying, dci_slot_addresses(range.from + (slot->at - from))))
            return DCI_NO_MEMORY();
    return DC_OK;
}

/* One that travelled as NULL is sent after all once the mirror has what it points to, as in a part.
 * Otherwise the way back would take the NULL for a kernel's doing. */
static void leave_out_revised(dci_ranges *staying, const dci_record *record,
                              const dci_slot_changes *old)
{
    DCI_EACH (change, old) {
        const dci_slot *now = dci_slot_at(&record->slots, change->offset);
        const size_t i = DCI_LOWER_BOUND(staying, change->offset);
        if (i < staying->count && staying->data[i].from == change->offset && now &&
            change->is_slot && *now & ~change->slot & DCI_SLOT_POINTS)
            staying->data[i].to = staying->data[i].from;
    }
    size_t kept = 0;
    DCI_EACH (slot, staying)
        if (slot->from < slot->to)
            staying->data[kept++] = *slot;
    staying->count = kept;
}

/* Sends with the revised slots. If that fails, the record gets its old ones back. */
static dc_status send_revised(dc_mirror *mirror, dci_revision *revision, dci_ranges *staying)
{
    dci_record *record = &mirror->record;
    bool has_slots = dci_flags_in(&record->layout, revision->range) & DCI_HOLDS_SLOTS;
    bool is_fixed = mirror->device.options.flags & DC_FIXED_SHAPE;
    bool may_reshape = !is_fixed && (has_slots || revision->sends_counts);
    DCI_TRY(is_fixed      ? dci_check_host_shape(mirror)
            : may_reshape ? dci_check_host_fits(mirror)
                          : DC_OK);
    if (has_slots && (!is_fixed || mirror->catalog.has_scratch))
        DCI_TRY(dci_revise_range(revision));
    /* That may have walked for new contents. */
    if (!dci_index_reads(&record->contents, &record->layout, &mirror->device.options))
        return DCI_NO_MEMORY();
    revision->counts_may_differ =
        may_reshape && (record->stale.reach || record->stale.inputs ||
                        match_counts(record, revision->range, DCI_COMPARE_COUNTS));
    dci_commit(revision);
    leave_out_revised(staying, record, &revision->changes);
    dc_status status =
        dci_send_in_place(mirror, record, revision->range, DCI_NAMED_SENDS, staying, DCI_WAIT);
    if (status) {
        dci_exchange_slots(&record->slots, &revision->changes);
        return status;
    }
    if (match_counts(record, revision->range, DCI_KEEP_COUNTS) || revision->changes.count)
        dci_outdate_inventory(mirror);
    if (may_reshape)
        dci_keep_host_shape(mirror);
    return DC_OK;
}

static dc_status send_range(dc_mirror *mirror, const void *argument)
{
    dci_record *record = &mirror->record;
    dci_revision revision = {.record = record, .host = dci_host_request(mirror)};
    bool is_done;
    DCI_TRY(begin(mirror, *(const named_bytes *)argument, DCI_SEND, &revision.range, &is_done));
    if (is_done)
        return DC_OK;
    /* Only bytes without pointers can be DC_OUT. */
    if ((record->stale.directions || record->stale.inputs ||
         may_be_linked_again(record, revision.range)) &&
        mirror->catalog.has_out && dci_flags_in(&record->layout, revision.range) & DCI_HOLDS_PLAIN)
        DCI_TRY(dci_refresh(record, revision.host, true, DCI_CHEAP_RUNS));
    if (!dci_index_reads(&record->contents, &record->layout, &mirror->device.options))
        return DCI_NO_MEMORY();
    dci_range range = revision.range;
    /* A stale record does not know all the reads. */
    revision.sends_counts = !((const named_bytes *)argument)->is_plain &&
                            (record->stale.reach || record->stale.inputs ||
                             dci_holds_counts(&record->contents, &record->layout, range));
    /* A count must fit the scratch pointers beside it, which may lie anywhere in its struct. */
    uint64_t margin = revision.sends_counts ? mirror->catalog.largest_struct : 0;
    dci_slot_changes moved = {0};
    dc_status status = dci_read_scratch_pointers(
        mirror,
        (dci_range){range.from - dci_min(range.from, margin),
                    dci_min(range.to + margin, record->layout.scratch_start)},
        &moved);
    dci_ranges staying = {0};
    if (!status)
        status = list_staying(mirror, range, &staying);
    if (!status) {
        if (moved.count)
            dci_outdate_inventory(mirror);
        dci_exchange_slots(&record->slots, &moved);
        status = send_revised(mirror, &revision, &staying);
        /* The record keeps only those that have travelled. */
        size_t kept = 0;
        DCI_EACH (change, &moved)
            if (status || change->offset < range.from || change->offset >= range.to)
                moved.data[kept++] = *change;
        moved.count = kept;
        dci_exchange_slots(&record->slots, &moved);
    }
    DCI_FREE(&moved);
    DCI_FREE(&staying);
    dci_close_revision(&revision);
    return status;
}

dc_status dc_update_device_range(dc_mirror *mirror, const void *host, size_t bytes)
{
    return dci_on_device(mirror, __func__, send_range,
                         &(named_bytes){(uintptr_t)host, bytes, false});
}

dc_status dci_move_plain_range(dc_mirror *mirror, const void *host, size_t bytes, bool sends)
{
    return (sends ? send_range : receive_range)(mirror,
                                                &(named_bytes){(uintptr_t)host, bytes, true});
}
