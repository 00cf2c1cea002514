/* The staged way back, in three steps, so that a call that is refused has written nothing.
 *
 *   Compare  each returning slot and count with the record.
 *   Revise   the record, if any of them differs or if unions may have switched.
 *   Unpack   all other bytes.
 *
 * A transfer in chunks passes over the device's bytes twice: to compare, and to unpack. */
#include "base/parallel.h"
#include "base/phase.h"
#include "mirror.h"
#include "record/locks.h"

enum { PART_BYTES = 16 * DCI_TILE_BYTES, PARALLEL_BYTES = 1 << 20 };

typedef struct {
    dc_mirror *mirror;
    dci_transfer transfer;
    dci_packing packing;
    dci_copy_source copy;
    dci_revision revision;
    dci_scattered counted; /* the elements in use of each DC_RESERVE */
    bool keeps_counts;     /* the record takes them from the bytes that are unpacked */
    /* The bytes being compared, and what has been found to differ. */
    dci_range range;
    const char *bytes;
    atomic_bool pointers_differ, counts_differ, scratch_differs;
} receiving;

/* Moves the cursor past the slots of its tile that hold what they held. `bytes` is where offset 0
 * would be read. */
static inline void skip_unchanged(dci_slot_cursor *at, uintptr_t bytes, uint64_t base)
{
    const uintptr_t tile = bytes + at->tile_start;
    dci_slot *slot = at->next;
    for (; slot < at->end; slot++) {
        const void *word = (const void *)(tile + (*slot & DCI_SLOT_POSITION));
        dci_read_ahead(slot);
        dci_read_ahead(word);
        if (dci_load_address(word) != dci_slot_value(*slot, base))
            break;
    }
    at->next = slot;
}

static void compare_part(void *state, size_t part, int thread)
{
    (void)thread;
    receiving *r = state;
    const dci_record *record = &r->mirror->record;
    const uint64_t from = r->range.from + part * PART_BYTES,
                   to = dci_min(from + PART_BYTES, r->range.to);
    const uint64_t base = r->packing.base,
                   last = r->transfer.range.to - dci_min(r->transfer.range.to, sizeof(void *) - 1);
    const uintptr_t bytes = (uintptr_t)r->bytes - r->range.from;
    if (r->pointers_differ)
        return;
    for (dci_slot_cursor at = dci_slots_from(&record->slots, from, dci_min(to, last));
         dci_next_slot(&at); skip_unchanged(&at, bytes, base)) {
        const uint64_t changed =
            dci_load_address((const void *)(bytes + at.offset)) ^ dci_slot_value(*at.slot, base);
        if (!changed || !(changed & ~dci_tag_mask_at(&record->slots, at.offset)) ||
            !(dci_piece_flags(dci_piece_from(&record->layout, at.offset)) & r->packing.moving))
            continue;
        if (dci_is_scratch_slot(*at.slot)) {
            r->scratch_differs = true;
        } else if (!(*at.slot & DCI_SLOT_STAYS)) {
            r->pointers_differ = true;
            break;
        }
    }
    dci_counts counts = dci_counts_of(record, r->packing.moving, DCI_COMPARE_COUNTS);
    if (!r->counts_differ &&
        dci_match_counts(&counts, (dci_range){from, to}, (const char *)(bytes + from)))
        r->counts_differ = true;
}

static void compare(void *state, dci_range range, const char *bytes)
{
    receiving *r = state;
    r->range = range;
    r->bytes = bytes;
    int threads = dci_threads_for(r->packing.threads, range.to - range.from, PARALLEL_BYTES);
    DCI_IN_PHASE(
        DCI_PHASE_VERIFY,
        dci_parallel(threads, dci_divide_up(range.to - range.from, PART_BYTES), compare_part, r));
}

static uint64_t skip_to_slot_or_count(void *state, uint64_t offset)
{
    const receiving *r = state;
    const dci_record *record = &r->mirror->record;
    uint64_t count = dci_next_read(&record->contents, &record->layout, offset);
    dci_slot_cursor slots =
        dci_slots_from(&record->slots, offset, dci_min(count, r->transfer.range.to));
    return dci_next_slot(&slots) ? slots.offset : count;
}

static dc_status compare_all(receiving *r)
{
    dci_record *record = &r->mirror->record;
    if (!dci_index_reads(&record->contents, &record->layout, &r->mirror->device.options))
        return DCI_NO_MEMORY();
    __auto_type reads = &record->contents.placed_reads;
    uint64_t end =
        dci_max(record->layout.with_slots.to,
                reads->count ? DCI_LAST(reads)->offset + record->contents.longest_read : 0);
    dci_range range = {r->transfer.range.from, dci_min(r->transfer.range.to, end)};
    return range.from < range.to ? dci_receive(&r->transfer, range,
                                               &(dci_receiver){r, skip_to_slot_or_count, compare})
                                 : DC_OK;
}

static dc_status revise(receiving *r)
{
    dci_revision *revision = &r->revision;
    dci_record *record = revision->record;
    bool reach_differs = r->pointers_differ || r->counts_differ || record->stale.device ||
                         r->mirror->catalog.has_reserve;
    bool may_switch =
        record->has_variants && dci_flags_in(&record->layout, revision->range) & DCI_HOLDS_SLOTS;
    revision->counts_may_differ = r->counts_differ;
    if (!revision->is_whole && r->counts_differ && r->mirror->catalog.has_raw_if)
        DCI_TRY(dci_check_raw_ifs(revision));
    if (revision->is_whole && reach_differs)
        DCI_TRY(dci_revise_reach(revision, false, DCI_CHEAP_RUNS));
    if (revision->is_recut || r->pointers_differ || r->scratch_differs || may_switch)
        DCI_TRY(dci_revise_range(revision));
    /* That may have walked for new contents. */
    if (!dci_index_reads(&record->contents, &record->layout, revision->host.options))
        return DCI_NO_MEMORY();
    if (!revision->is_whole || !r->scratch_differs ||
        dci_are_moves_harmless(record, &revision->changes))
        return DC_OK;
    if (!revision->is_recut) {
        DCI_TRY(dci_revise_reach(revision, false, DCI_CHEAP_RUNS));
        DCI_TRY(dci_revise_range(revision));
    }
    dci_scratch_needs needs = {&revision->needs,
                               {&record->layout, r->copy.base, NULL},
                               DCI_EVERYTHING,
                               &revision->host,
                               false};
    return dci_check_scratch_moves(record, &needs, &revision->changes);
}

static void unpack(void *state, dci_range range, const char *bytes)
{
    const receiving *r = state;
    dci_unpack(&r->packing, range, bytes);
    /* The whole way back has found its counts by a walk, but for those below a DC_IN. */
    dci_counts counts = dci_counts_of(&r->mirror->record, r->packing.moving, DCI_KEEP_COUNTS);
    if (r->keeps_counts)
        (void)dci_match_counts(&counts, range, bytes);
}

static dc_status commit_and_unpack(receiving *r)
{
    /* Bytes that come back for the first time may lie before or after those that were asked for. */
    dci_range asked = r->transfer.range, all = r->revision.range;
    const dci_range extras[] = {{all.from, asked.from}, {asked.to, all.to}};
    const char *views[2] = {NULL, NULL};
    (void)dci_share_copy_source(&r->copy, (dci_range){0});
    for (size_t i = 0; i < 2 && r->transfer.whole; i++)
        if (extras[i].from < extras[i].to &&
            dci_view_copy(&r->copy, extras[i], &views[i]) != DCI_YES)
            return DCI_FAIL(r->copy.source.refusal, "bytes that a kernel has linked in %s",
                            r->copy.source.reason);
    bool has_cuts = r->revision.is_recut;
    r->keeps_counts = !r->revision.is_whole || (has_cuts && r->revision.skipped_inputs);
    if (r->keeps_counts && has_cuts &&
        !dci_index_reads(&r->revision.contents, &r->revision.layout, r->revision.host.options))
        return DCI_NO_MEMORY();
    if (r->pointers_differ || r->counts_differ || r->revision.changes.count)
        dci_outdate_inventory(r->mirror);
    dci_note_return(r->mirror);
    dci_commit(&r->revision);
    dci_unpack_segments(&r->counted, r->counted.segments.count);
    for (size_t i = 0; i < 2; i++)
        if (views[i])
            unpack(r, extras[i], views[i]);
    if (!r->transfer.whole)
        r->transfer.range = all;
    dc_status status =
        dci_receive(&r->transfer, r->transfer.range, &(dci_receiver){r, NULL, unpack});
    if (!status)
        dci_note_pieces(r->mirror, r->packing.layout, all, r->packing.moving);
    dci_note_segments(dci_history_of(r->mirror), r->counted.segments.data,
                      r->counted.segments.count, false);
    if (has_cuts)
        dci_forget_cuts(&r->mirror->record.layout);
    dci_keep_host_shape(r->mirror);
    return status;
}

/* What the check reads is left out of the mirror's totals, so that DC_CHECK and dccheck don't
 * change what dc_get_stats says. */
static dc_status check_counts(receiving *r)
{
    const __auto_type totals = r->mirror->device.totals;
    dc_status status = dci_check_counts(&r->revision);
    r->mirror->device.totals = totals;
    return status;
}

static dc_status deliver(receiving *r)
{
    DCI_TRY(dci_check_host_shape(r->mirror));
    DCI_TRY(compare_all(r));
    const bool may_have_broken_locks =
        r->pointers_differ || (r->counts_differ && r->mirror->catalog.has_locked_sizes);
    DCI_TRY(dci_check_locks(&r->revision, may_have_broken_locks));
    DCI_TRY(revise(r));
    if (r->mirror->device.options.flags & DC_CHECK)
        DCI_TRY(check_counts(r));
    if (r->revision.counted.count)
        DCI_TRY(
            dci_gather_counted(r->mirror, &r->revision.layout, &r->revision.counted, &r->counted));
    return commit_and_unpack(r);
}

dc_status dci_finish_receiving(dc_mirror *mirror, const dci_transfer *transfer, bool is_whole)
{
    DCI_TRY(dci_device_wait(&mirror->device));
    dci_record *record = &mirror->record;
    dci_range range = transfer->range;
    uintptr_t base = (uintptr_t)mirror->arena.data;
    dci_staging for_counted = {0};
    receiving r = {
        .counted = {.device = &mirror->device, .staging = &for_counted},
        .mirror = mirror,
        .transfer = *transfer,
        .packing = dci_packing_of(mirror, record, is_whole ? DCI_WHOLE_RETURNS : DCI_NAMED_RETURNS),
        .copy = {.layout = &record->layout,
                 .table = &record->slots,
                 .base = base,
                 .known = transfer->whole ? transfer->whole->mapping.memory : NULL,
                 .known_range = {range.from, transfer->whole ? range.to : range.from},
                 .device = &mirror->device,
                 .has_host_slots = mirror->catalog.has_host,
                 .stops_at_seams = mirror->device.options.flags & DC_CHECK,
                 .outside = DC_ERR_SHAPE},
        .revision = {.record = record,
                     .host = dci_host_request(mirror),
                     .copy = &r.copy,
                     .placement = dci_placement_of(mirror),
                     .range = range,
                     .is_whole = is_whole}};
    dci_open_copy_source(&r.copy);
    dc_status status =
        range.from < range.to || (is_whole && mirror->catalog.has_reserve) ? deliver(&r) : DC_OK;
    if (status && (!transfer->whole || r.counted.segments.count))
        dci_device_drain(&mirror->device);
    dci_scattered_free(&r.counted);
    dci_free_staging(&for_counted, &mirror->device);
    dci_close_revision(&r.revision);
    dci_close_copy_source(&r.copy);
    dci_idle_staging(&mirror->staging);
    return status;
}
