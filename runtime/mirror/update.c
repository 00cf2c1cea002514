/* dc_update_device. It makes a new record from the host, and sends into the old arena if the same
 * blocks and scratch fit there, or else into a new one. With DC_FIXED_SHAPE it keeps the record.
 *
 * Kernels may have moved scratch pointers, which a send must not undo. A call that may wait reads
 * them from the device first. An asynchronous one sends around them instead.
 *
 * All this goes through every extent, and puts the blocks in the places of a first copy. A mirror
 * with resident or reserved extents, or one whose blocks parts have moved, sends its roots as a
 * part instead. */
#include "mirror.h"
#include "record/revision.h"
#include "source/check.h"

typedef struct {
    dc_mirror *mirror;
    dci_timing timing;
    dci_inheritance scratch;
} update;

/* Brings the record's scratch pointers up to date, unless that leaves a count with too little. */
static dc_status follow_scratch_pointers(dc_mirror *mirror, const dci_scratches *needs)
{
    dci_record *record = &mirror->record;
    dci_request host = dci_host_request(mirror);
    dci_scratch_needs check = {needs, {&record->layout, 0, NULL}, DCI_EVERYTHING, &host, true};
    dci_slot_changes changes = {0};
    dc_status status = dci_read_scratch_pointers(mirror, DCI_EVERYTHING, &changes);
    if (!status && changes.count)
        status = dci_check_scratch_moves(record, &check, &changes);
    if (!status && changes.count) {
        dci_outdate_inventory(mirror);
        dci_exchange_slots(&record->slots, &changes);
    }
    DCI_FREE(&changes);
    return status;
}

static dc_status inherit_scratch(void *state, dci_layout *layout, const char **packed)
{
    (void)packed;
    update *u = state;
    dci_record *old = &u->mirror->record;
    bool same_blocks = dci_same_blocks(&old->layout, layout, u->mirror->device.options.threads);
    if (u->timing == DCI_ASYNC) {
        if (!dci_inherit_scratch(&u->scratch, old, layout, same_blocks))
            return DCI_NO_MEMORY();
        /* Otherwise it must allocate, which may wait in any case. */
        if (u->scratch.fits_in_place)
            return DC_OK;
    }
    DCI_TRY(follow_scratch_pointers(u->mirror, &layout->scratch));
    if (!dci_inherit_scratch(&u->scratch, old, layout, same_blocks))
        return DCI_NO_MEMORY();
    if (u->scratch.fits_in_place || !u->scratch.stray)
        return DC_OK;
    char name[DCI_NAME_BYTES] = "a DC_SCRATCH member";
    dci_find_host_name(dci_host_request(u->mirror), dci_is_slot, u->scratch.stray, name);
    return DCI_FAIL(
        DC_ERR_SHAPE,
        "%s: a kernel has pointed it into a scratch buffer, or to one that another pointer has, "
        "and a mirror that is laid out anew can't keep that",
        name);
}

/* Whether it holds for a new record with the same blocks too. Taking it anew would cost the next
 * part many times what this update does. */
static bool keeps_inventory(const dc_mirror *mirror, const dci_record *record)
{
    const dci_inventory *inventory = mirror->inventory;
    const dci_slot_table *old = &mirror->record.slots, *now = &record->slots;
    return inventory && !inventory->has_unlinked && !inventory->has_lone_counts &&
           inventory->revisions == mirror->record.revisions &&
           dci_table_bytes(old) == dci_table_bytes(now) &&
           (!old->count || memcmp(old->tiles, now->tiles, dci_table_bytes(now)) == 0) &&
           !dci_has_changed_counts(inventory, DCI_EVERYTHING);
}

/* Both take the record over. */
static dc_status replace_in_place(update *u, dci_record *record)
{
    dc_mirror *mirror = u->mirror;
    dc_status status = dci_adopt_scratch(record, &mirror->record) ? DC_OK : DCI_NO_MEMORY();
    if (!status && mirror->root_variable)
        status = dci_check_movable_root(mirror, record, DCI_EVERYTHING);
    if (!status)
        status = dci_clear_new_outputs(mirror, record);
    if (!status)
        status =
            dci_send_in_place(mirror, record, DCI_EVERYTHING, DCI_WHOLE_SENDS, NULL, u->timing);
    record->revisions = mirror->record.revisions;
    if (!status && !keeps_inventory(mirror, record))
        dci_outdate_inventory(mirror);
    dci_record_free(status ? record : &mirror->record);
    if (!status)
        mirror->record = *record;
    return status;
}

static dc_status replace_arena(update *u, dci_record *record)
{
    dci_outdate_inventory(u->mirror);
    if (dci_list_kept_outputs(&u->mirror->record, record, &u->scratch.moves))
        return dci_send_anew(u->mirror, record, &u->scratch.moves, u->timing);
    dci_record_free(record);
    return DCI_NO_MEMORY();
}

static dc_status update_any_shape(dc_mirror *mirror, dci_timing timing)
{
    /* What a range has made DC_OUT keeps its contents too. */
    if (mirror->record.stale.directions && mirror->catalog.has_out)
        DCI_TRY(dci_refresh(&mirror->record, dci_host_request(mirror), false, DCI_CHEAP_RUNS));
    update u = {.mirror = mirror, .timing = timing};
    mirror->hints.updates++;
    dci_record record;
    dc_status status = dci_make_record(&record, dci_host_request(mirror), inherit_scratch, &u);
    if (!status)
        status = (u.scratch.fits_in_place ? replace_in_place : replace_arena)(&u, &record);
    DCI_FREE(&u.scratch.moves);
    DCI_TRY(status);
    if (!u.scratch.fits_in_place)
        dci_note_new_arena(mirror);
    mirror->has_returned = false;
    dci_keep_host_shape(mirror);
    return DC_OK;
}

/* The way back may have changed the host's pointers and counts. */
static dc_status revise_fixed_shape(dc_mirror *mirror, dci_slot_changes *moved)
{
    dci_record *record = &mirror->record;
    bool checks_scratch = mirror->catalog.has_scratch &&
                          (record->stale.scratch || !dci_are_moves_harmless(record, moved));
    dci_revision revision = {.record = record, .host = dci_host_request(mirror)};
    dc_status status = DC_OK;
    if (checks_scratch || record->stale.reach || record->stale.inputs)
        status = dci_revise_reach(&revision, true, DCI_CHEAP_RUNS);
    dci_exchange_slots(&record->slots, moved);
    if (!status && checks_scratch)
        status = dci_check_scratch(
            record, &(dci_scratch_needs){&revision.needs,
                                         {&record->layout, revision.needs_base, NULL},
                                         DCI_EVERYTHING,
                                         &revision.host,
                                         false});
    if (status) {
        dci_exchange_slots(&record->slots, moved);
    } else {
        dci_commit(&revision);
        record->stale.scratch = false;
    }
    dci_close_revision(&revision);
    return status;
}

static dc_status update_fixed_shape(dc_mirror *mirror, dci_timing timing)
{
    DCI_TRY(dci_check_host_shape(mirror));
    dci_range sent = {0, mirror->record.layout.scratch_start};
    dci_slot_changes moved = {0};
    dc_status status = timing == DCI_WAIT ? dci_read_scratch_pointers(mirror, sent, &moved) : DC_OK;
    if (moved.count)
        dci_outdate_inventory(mirror);
    if (!status)
        status = revise_fixed_shape(mirror, &moved);
    DCI_FREE(&moved);
    DCI_TRY(status);
    return dci_send_in_place(mirror, &mirror->record, sent, DCI_WHOLE_SENDS, NULL, timing);
}

static dc_status update_device(dc_mirror *mirror, const void *argument)
{
    dci_timing timing = *(const dci_timing *)argument;
    DCI_TRY(dci_need_host(mirror));
    DCI_TRY(dci_finish_pending(mirror));
    dci_note_update(mirror);
    if (mirror->catalog.has_resident || mirror->catalog.has_reserve || mirror->is_reshaped) {
        dci_site site;
        DCI_TRY(dci_open_site(mirror, &site));
        return dci_send_spans(mirror, &site, NULL, timing);
    }
    DCI_TRY(dci_need_record(mirror));
    /* Staging that the cache can't hold would be pinned anew for every update. */
    mirror->staging.keep |=
        timing == DCI_ASYNC || mirror->record.layout.send_end > dci_cache_limit() / 2;
    return (mirror->device.options.flags & DC_FIXED_SHAPE ? update_fixed_shape
                                                          : update_any_shape)(mirror, timing);
}

dc_status dc_update_device(dc_mirror *mirror)
{
    return dci_on_device(mirror, __func__, update_device, &(dci_timing){DCI_WAIT});
}

dc_status dc_update_device_async(dc_mirror *mirror)
{
    return dci_on_device_or_capture(mirror, __func__, update_device, &(dci_timing){DCI_ASYNC});
}
