/* The public calls on parts. */
#include "pinned.h"
#include "source/check.h"

typedef struct {
    const dc_part *part;
    bool sends;
    dci_timing timing;
} part_call;

/* Of a part that is one run of bytes; else 0. */
static uint64_t bytes_of(const dc_part *part)
{
    uint64_t bytes;
    bool is_run = part->named_by == DC_NAMED_BY_PART || part->named_by == DC_NAMED_BY_SLICE;
    return is_run && part->count == 1 &&
                   !__builtin_mul_overflow(part->run_length, part->size, &bytes)
               ? bytes
               : 0;
}

/* Bytes that are no pointer and no count travel as a range while there is no inventory, since
 * taking one costs a walk of the whole mirror. Only the root's type is known without it. */
static bool is_plain_range(const dc_mirror *mirror, const dc_part *part)
{
    const dci_layout *layout = &mirror->record.layout;
    uintptr_t first = (uintptr_t)part->first;
    uint64_t bytes = mirror->inventory || mirror->catalog.has_remote_counts ? 0 : bytes_of(part);
    const dci_piece *piece = bytes ? dci_piece_of(layout, first, NULL) : NULL;
    if (!piece || bytes > piece->source + dci_piece_bytes(piece) - first ||
        mirror->device.options.flags & DC_CHECK)
        return false;
    if (!(dci_piece_flags(piece) & DCI_HOLDS_SLOTS))
        return !mirror->catalog.has_flexible;
    const dci_form *form = mirror->catalog.root_forms[0];
    uint64_t from = first - (uintptr_t)mirror->roots->first, root_bytes = dci_root_bytes(mirror);
    return from < root_bytes && bytes <= root_bytes - from && mirror->root_count == 1 &&
           !layout->root_shared && !form->flexible &&
           !dci_needs_visit(form, (dci_range){from % form->size, from % form->size + bytes});
}

static bool has_unlinked_slots(const dci_held_extent *extent)
{
    return dci_is_unlinked(extent) && extent->has_slots;
}

/* A count that has travelled alone may have linked such pointers in again. */
static bool names_unlinked_slots(const dci_inventory *inventory, const dci_spans *spans)
{
    DCI_EACH (span, spans) {
        const uintptr_t end = span->first + (span->count - 1) * span->stride + span->run;
        if (dci_extent_over(inventory, has_unlinked_slots, (dci_range){span->first, end}))
            return true;
    }
    return false;
}

static dc_status renew_inventory(dc_mirror *mirror)
{
    DCI_TRY(dci_put_off_refusal(mirror, dci_finish_fetches(mirror)));
    return dci_renew_inventory(mirror);
}

static dc_status move_spans(dc_mirror *mirror, const part_call *call, dci_spans *spans)
{
    DCI_TRY(dci_need_host(mirror));
    bool joins_others = !call->sends && call->timing == DCI_ASYNC &&
                        !dci_is_returning_whole(mirror) && !mirror->device.is_capturing &&
                        !dci_has_launched(mirror);
    if (!joins_others)
        DCI_TRY(dci_finish_pending(mirror));
    if (call->timing == DCI_WAIT && is_plain_range(mirror, call->part))
        return dci_move_plain_range(mirror, call->part->first, bytes_of(call->part), call->sends);
    /* The host may have freed the structs that a count has cut off. */
    if (mirror->inventory && mirror->inventory->has_lone_counts && dci_names_every(call->part))
        DCI_TRY(renew_inventory(mirror));
    dci_site site;
    DCI_TRY(dci_open_site(mirror, &site));
    DCI_TRY(dci_list_spans(spans, site.inventory, call->part));
    if (site.inventory->has_lone_counts && !mirror->device.is_capturing &&
        names_unlinked_slots(site.inventory, spans)) {
        DCI_TRY(renew_inventory(mirror));
        DCI_TRY(dci_open_site(mirror, &site));
    }
    if (mirror->device.options.is_audited && !dci_names_every(call->part))
        DCI_EACH (span, spans)
            DCI_TRY(dci_check_not_freed(mirror, span->first, span->text));
    if (call->sends)
        return dci_send_spans(mirror, &site, spans, call->timing);
    dc_status status =
        (call->timing == DCI_WAIT ? dci_fetch_spans : dci_queue_fetch)(mirror, &site, spans);
    if (status != DC_ERR_SHAPE || !mirror->fetches.count || mirror->device.is_capturing)
        return status;
    /* It was judged by the host's counts, which the pending fetches may be about to change. */
    DCI_TRY(dci_put_off_refusal(mirror, dci_finish_fetches(mirror)));
    spans->count = 0;
    return move_spans(mirror, call, spans);
}

static dc_status move_part(dc_mirror *mirror, const void *argument)
{
    dci_log_subject(((const part_call *)argument)->part->source_text);
    dci_spans spans = {0};
    dc_status status = move_spans(mirror, argument, &spans);
    DCI_FREE(&spans);
    return status;
}

dc_status dc_send(dc_mirror *mirror, dc_part part)
{
    return dci_on_device(mirror, __func__, move_part, &(part_call){&part, true, DCI_WAIT});
}

dc_status dc_send_async(dc_mirror *mirror, dc_part part)
{
    return dci_on_device_or_capture(mirror, __func__, move_part,
                                    &(part_call){&part, true, DCI_ASYNC});
}

dc_status dc_fetch(dc_mirror *mirror, dc_part part)
{
    return dci_on_device(mirror, __func__, move_part, &(part_call){&part, false, DCI_WAIT});
}

dc_status dc_fetch_async(dc_mirror *mirror, dc_part part)
{
    return dci_on_device_or_capture(mirror, __func__, move_part,
                                    &(part_call){&part, false, DCI_ASYNC});
}

/* ---- dc_device_value_of. It changes nothing, so it reads whichever view is up to date. ---- */

static dc_status value_by_inventory(const dc_mirror *mirror, const dci_span *span, char *out)
{
    const dci_site site = {.inventory = mirror->inventory, .host = dci_host_request(mirror)};
    DCI_TRY(dci_check_span(&site, span));
    memmove(out, (const void *)span->first, span->run);
    dci_write_held_slots(mirror->inventory, (uintptr_t)mirror->arena.data,
                         (dci_range){span->first, span->first + span->run}, out);
    return DC_OK;
}

static dc_status value_by_record(const dc_mirror *mirror, const dci_span *span, char *out)
{
    dci_range offsets;
    DCI_TRY(dci_locate_range(mirror, span->first, span->run, &offsets));
    memmove(out, (const void *)span->first, span->run);
    const dci_packing packing = dci_packing_of(mirror, &mirror->record, 0);
    dci_write_slots(&packing, offsets, out);
    return DC_OK;
}

static dc_status value_of(const dc_mirror *mirror, const char *call, const void *host, void *out,
                          size_t bytes)
{
    if (!mirror || (bytes && !out))
        return DCI_FAIL(DC_ERR_ARGUMENT, "%s: %s is NULL", call, mirror ? "`out`" : "the mirror");
    DCI_TRY(dci_need_host(mirror));
    if (bytes > DCI_MAX_BYTES || (uintptr_t)host + bytes < bytes)
        return DCI_FAIL(DC_ERR_ARGUMENT, "%s: the %zu bytes at %p are outside the mirror", call,
                        bytes, host);
    const dci_span span = {.first = (uintptr_t)host, .run = bytes, .count = 1, .text = call};
    if (!bytes)
        return DC_OK;
    return (dci_is_record_behind(mirror) ? value_by_inventory : value_by_record)(mirror, &span,
                                                                                 out);
}

dc_status dc_device_value_of(const dc_mirror *mirror, const void *host, void *out, size_t bytes)
{
    const bool is_logged = dci_begin_logged_call(mirror, __func__);
    dc_status status = value_of(mirror, __func__, host, out, bytes);
    return is_logged ? dc_log_end(status, bytes) : status;
}
