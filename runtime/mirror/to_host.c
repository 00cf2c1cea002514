/* The calls that bring bytes back by the record, and dc_wait. Where the source is pinned, they try
 * a direct transfer first. If a pointer or a count has changed, that is held back, and the bytes
 * are staged (receive.c). */
#include "pinned.h"
#include "record/locks.h"

/* A walk of the arena may read any of the root. */
static dc_status bring_root(dc_mirror *mirror, dci_range range)
{
    bool may_walk = mirror->record.has_variants || mirror->catalog.has_section ||
                    mirror->catalog.has_reserve || mirror->device.options.flags & DC_CHECK;
    return dci_root_from_variable(mirror, may_walk ? DCI_EVERYTHING : range);
}

/* ---- Directly ---- */

/* Only a walk can tell how much of a DC_RESERVE comes back, or what a stale device reaches. */
static dc_status plan_direct(dc_mirror *mirror, dci_range range, bool is_whole, dci_timing timing,
                             dci_direct **direct)
{
    dci_record *record = &mirror->record;
    const dci_selection selection = {record,
                                     mirror->arena.data,
                                     DCI_TO_HOST,
                                     range,
                                     is_whole ? DCI_WHOLE_RETURNS : DCI_NAMED_RETURNS,
                                     NULL};
    *direct = NULL;
    if (is_whole &&
        (mirror->catalog.has_reserve || (record->stale.device && !mirror->device.is_capturing)))
        return DC_OK;
    if (!dci_guards_suffice(mirror, dci_overlap(range, record->layout.with_slots)))
        return DC_OK;
    /* Guards check the device's locks, and the host's are checked here. With DC_PIN that must come
     * first, since the listing reads the host's slots. Without it, the transfer is mostly staged,
     * and then receive.c checks them. */
    const dci_revision host = {
        .record = record, .host = dci_host_request(mirror), .range = range, .is_whole = is_whole};
    if (mirror->pin)
        DCI_TRY(dci_check_locks(&host, false));
    DCI_TRY(dci_plan_direct(mirror, &selection, timing, direct));
    dc_status status = *direct && !mirror->pin ? dci_check_locks(&host, false) : DC_OK;
    if (status) {
        dci_drop_direct(mirror, *direct);
        *direct = NULL;
    }
    return status;
}

static dci_check check_for(dc_mirror *mirror, bool is_whole)
{
    dci_check check = dci_new_check(mirror);
    check.report = mirror->pin && is_whole ? mirror->pin->of_calls : NULL;
    return check;
}

static dc_status finish_direct(dc_mirror *mirror, dci_direct *direct, dci_check check,
                               bool *has_moved)
{
    DCI_TRY(dci_device_wait(&mirror->device));
    if (!(*has_moved = dci_finish_direct(direct, check)))
        return DC_OK;
    dci_idle_staging(&mirror->staging);
    dci_note_return(mirror);
    return DC_OK;
}

/* `direct` may be NULL, and is dropped. */
static dc_status receive_now(dc_mirror *mirror, dci_range range, bool is_whole, dci_direct *direct)
{
    bool has_moved = false;
    dc_status status = bring_root(mirror, range);
    if (!status && direct) {
        const dci_check check = check_for(mirror, is_whole);
        status = dci_queue_direct(direct, check, DCI_WAIT);
        if (!status)
            status = finish_direct(mirror, direct, check, &has_moved);
    }
    if (status && direct)
        dci_device_drain(&mirror->device);
    dci_drop_direct(mirror, direct);
    if (status || has_moved)
        return status;
    dci_transfer transfer = dci_transfer_of(mirror, range);
    DCI_TRY(dci_start_receiving(&transfer));
    return dci_finish_receiving(mirror, &transfer, is_whole);
}

/* Later kernels may change the arena before dc_wait learns that the direct transfer was held back.
 * So a second one stands by, and fills the staging if the gate is closed. */
static dc_status queue_direct(dc_mirror *mirror, dci_range range, dci_direct *direct)
{
    dci_transfer transfer = dci_transfer_of(mirror, range);
    if (direct->guard_count) {
        DCI_TRY(dci_prepare_to_receive(&transfer));
        if (!transfer.whole || !dci_is_in_kernels_reach(transfer.whole, &mirror->device))
            return dci_put_off_refusal(mirror, receive_now(mirror, range, true, direct));
    }
    const dci_check check = check_for(mirror, true);
    DCI_TRY(bring_root(mirror, range));
    DCI_TRY(dci_queue_check(direct, check));
    if (transfer.whole)
        DCI_TRY(dci_queue_standby(&transfer, check.gate, &mirror->tables));
    DCI_TRY(dci_queue_checked(direct, transfer.whole ? check.gate : (dci_gate){0}, DCI_ASYNC));
    mirror->staging.keep = true;
    mirror->pending = transfer;
    mirror->pending_direct = direct;
    mirror->pending_check = check;
    return DC_OK;
}

/* ---- The calls ---- */

dc_status dci_receive_range(dc_mirror *mirror, dci_range range)
{
    dci_direct *direct;
    DCI_TRY(plan_direct(mirror, range, false, DCI_WAIT, &direct));
    return receive_now(mirror, range, false, direct);
}

static dc_status finish_pending(dc_mirror *mirror)
{
    if (!dci_is_returning_whole(mirror))
        return dci_finish_fetches(mirror);
    const dci_transfer transfer = mirror->pending;
    dci_direct *direct = mirror->pending_direct;
    mirror->pending.whole = NULL;
    mirror->pending_direct = NULL;
    bool has_moved = false;
    if (direct)
        DCI_TRY(finish_direct(mirror, direct, mirror->pending_check, &has_moved));
    return has_moved ? DC_OK : dci_finish_receiving(mirror, &transfer, true);
}

/* A capture can't wait. But what dc_wait has yet to write would overwrite the results of launches.
 */
static dc_status need_nothing_unwritten(const dc_mirror *mirror)
{
    const bool is_written = dci_is_returning_whole(mirror)
                                ? dci_writes_all(mirror->pending_direct, mirror->pending_check)
                                : dci_are_fetches_written(mirror);
    if (is_written)
        return DC_OK;
    return DCI_FAIL(
        DC_ERR_ARGUMENT,
        "an asynchronous way back or fetch is pending: call dc_wait before the capture");
}

dc_status dci_finish_pending(dc_mirror *mirror)
{
    DCI_TRY(mirror->device.is_capturing ? need_nothing_unwritten(mirror) : finish_pending(mirror));
    return dci_catch_up(mirror);
}

static dc_status capture(dc_mirror *mirror, dci_range range, dci_direct *direct)
{
    DCI_TRY(dci_check_host_shape(mirror));
    DCI_TRY(bring_root(mirror, range));
    return dci_capture(mirror, direct, dci_is_all_linked(&mirror->record.layout));
}

/* The record does not know which count belongs to a DC_RESERVE, but a fetch does. */
static dc_status capture_as_fetch(dc_mirror *mirror)
{
    dci_site site;
    DCI_TRY(dci_check_host_shape(mirror));
    DCI_TRY(dci_open_site(mirror, &site));
    dci_spans roots = {0};
    bool is_listed = true;
    for (const dc_root *root = mirror->roots; root < mirror->roots + mirror->root_count; root++) {
        const uintptr_t first = (uintptr_t)root->first;
        const uint64_t bytes =
            mirror->catalog.root_forms[root - mirror->roots]->flexible && root->count
                ? dci_room_at(site.inventory, dci_is_linked, first, DCI_MAX_BYTES)
                : root->count * dci_root_element_size(root);
        is_listed =
            is_listed &&
            (!bytes || DCI_PUSH(&roots, (dci_span){first, bytes, 1, .text = dci_root_name(root)}));
    }
    dc_status status = is_listed ? dci_queue_fetch(mirror, &site, &roots) : DCI_NO_MEMORY();
    DCI_FREE(&roots);
    return status;
}

/* It brings back all that an earlier, unfinished one asked for. */
static dc_status to_host(dc_mirror *mirror, const void *argument)
{
    dci_timing timing = *(const dci_timing *)argument;
    dci_record *record = &mirror->record;
    DCI_TRY(dci_need_host(mirror));
    if (!mirror->device.is_capturing) {
        mirror->pending.whole = NULL;
        mirror->pending_direct = NULL;
    }
    DCI_TRY(dci_finish_pending(mirror));
    if (mirror->device.is_capturing && mirror->catalog.has_reserve)
        return capture_as_fetch(mirror);
    DCI_TRY(dci_need_record(mirror));
    /* The host may have freed what a range has unlinked. */
    if (record->stale.reach)
        DCI_TRY(dci_refresh(record, dci_host_request(mirror), false, DCI_CHEAP_RUNS));
    const dci_range range = {record->layout.back_start, record->layout.back_end};
    dci_direct *direct;
    DCI_TRY(plan_direct(mirror, range, true, timing, &direct));
    if (mirror->device.is_capturing)
        return capture(mirror, range, direct);
    if (timing == DCI_WAIT)
        return receive_now(mirror, range, true, direct);
    if (direct)
        return queue_direct(mirror, range, direct);
    dci_transfer transfer = dci_transfer_of(mirror, range);
    DCI_TRY(bring_root(mirror, range));
    DCI_TRY(dci_start_receiving(&transfer));
    if (!transfer.whole)
        return dci_finish_receiving(mirror, &transfer, true);
    /* By the time of dc_wait, later kernels may have changed the reserved elements. */
    if (mirror->catalog.has_reserve)
        return dci_put_off_refusal(mirror, dci_finish_receiving(mirror, &transfer, true));
    mirror->staging.keep = true;
    mirror->pending = transfer;
    return DC_OK;
}

dc_status dc_to_host(dc_mirror *mirror)
{
    return dci_on_device(mirror, __func__, to_host, &(dci_timing){DCI_WAIT});
}

dc_status dc_to_host_async(dc_mirror *mirror)
{
    return dci_on_device_or_capture(mirror, __func__, to_host, &(dci_timing){DCI_ASYNC});
}

/* It does not catch up with launches, which a loop of them would pay for at every step. */
static dc_status wait_for_all(dc_mirror *mirror, const void *argument)
{
    (void)argument;
    if (!dci_is_returning_whole(mirror) && !mirror->fetches.count)
        DCI_TRY(dci_finish_call(mirror));
    DCI_TRY(finish_pending(mirror));
    return dci_report_launches(mirror);
}

dc_status dc_wait(dc_mirror *mirror)
{
    return dci_on_device(mirror, __func__, wait_for_all, NULL);
}
