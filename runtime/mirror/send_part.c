/* The device's half of a send: any new layout, the transfer, and the bound variables. */
#include "pinned.h"

static void keep_root_value(dc_mirror *mirror, const dci_sending *s, dci_range offsets)
{
    const dci_range root = dci_root_addresses(s->site);
    if (!mirror->root_value || mirror->catalog.root_forms[0]->flexible ||
        (offsets.from >= offsets.to && !s->needs_layout))
        return;
    DCI_EACH (segment, &s->transfer.segments) {
        dci_range run = {segment->host, segment->host + segment->run};
        bool is_mirrored = dci_overlap(dci_offsets_of(segment, s->site->placement.base), offsets);
        for (uint64_t i = 0; is_mirrored && i < segment->count; i++) {
            dci_copy_overlap(mirror->root_value, root, (const void *)run.from, run);
            run = (dci_range){run.from + segment->stride, run.to + segment->stride};
        }
    }
    dci_range rewritten = root;
    if (!s->needs_layout)
        rewritten = (dci_range){root.from + (offsets.from - s->site->placement.root.from),
                                root.from + (offsets.to - s->site->placement.root.from)};
    dci_write_held_slots(mirror->inventory, s->site->placement.base, rewritten,
                         mirror->root_value + (rewritten.from - root.from));
}

static dc_status move(dc_mirror *mirror, dci_sending *s, dci_timing timing)
{
    dci_direct *direct;
    DCI_TRY(dci_plan_direct_send(mirror, s, timing, &direct));
    if (mirror->device.is_capturing)
        return dci_capture(mirror, direct,
                           dci_has_first_sizes(mirror->inventory) && !s->has_fixed_reserve);
    dc_status status = direct ? dci_queue_direct(direct, (dci_check){0}, timing)
                              : dci_scatter(&s->transfer, timing);
    dci_free_direct(direct);
    return status;
}

/* The mirror has its new arena by now, if there is one. */
static dc_status transmit(dc_mirror *mirror, dci_sending *s, dci_range in_root, dci_timing timing)
{
    if (!s->needs_layout)
        DCI_TRY(dci_root_from_variable(mirror, in_root));
    DCI_TRY(move(mirror, s, timing));
    DCI_TRY(s->needs_layout ? dci_publish(mirror) : dci_root_to_variable(mirror, in_root));
    return timing == DCI_WAIT || s->needs_layout ? dci_finish_call(mirror) : DC_OK;
}

/* Only a new inventory has the links of pointers whose counts have risen alone. */
static dc_status plan(dc_mirror *mirror, dci_sending *s, dci_timing timing)
{
    DCI_TRY(dci_plan_send(s, timing));
    if (!s->spans || mirror->device.is_capturing || !dci_may_drop_too_much(mirror->inventory))
        return DC_OK;
    dci_close_sending(s);
    *s = (dci_sending){.site = s->site, .spans = s->spans};
    DCI_TRY(dci_renew_inventory(mirror));
    s->site->inventory = NULL;
    DCI_TRY(dci_open_site(mirror, s->site));
    return dci_plan_send(s, timing);
}

/* Afterwards `arena` is the one to free, if any: the old, or after a failure the new. */
static dc_status send(dc_mirror *mirror, dci_sending *s, dci_arena *arena, dci_timing timing)
{
    DCI_TRY(plan(mirror, s, timing));
    if (s->needs_layout) {
        DCI_TRY(dci_root_from_variable(mirror, DCI_EVERYTHING));
        DCI_TRY(dci_lay_out_anew(s->site, s->new_buffers, mirror->record.has_variants, arena));
    }
    DCI_TRY(dci_list_transfer(s));
    const dci_arena old = mirror->arena;
    mirror->arena = s->needs_layout ? *arena : old;
    dci_range in_root = dci_root_offsets_in(mirror, &s->transfer);
    dc_status status = transmit(mirror, s, in_root, timing);
    if (status) {
        mirror->arena = old;
        if (s->needs_layout)
            DCI_QUIETLY((void)dci_publish(mirror));
        return status;
    }
    /* Nothing has travelled yet, and a launch can change no pointer. */
    if (mirror->device.is_capturing)
        return DC_OK;
    if (s->needs_layout)
        *arena = old;
    mirror->device.totals.layouts += s->needs_layout;
    mirror->is_reshaped |= s->reshapes;
    dci_note_segments(dci_history_of(mirror), s->transfer.segments.data, s->transfer.segments.count,
                      true);
    dci_commit_send(s);
    keep_root_value(mirror, s, in_root);
    return DC_OK;
}

dc_status dci_send_spans(dc_mirror *mirror, dci_site *site, const dci_spans *spans,
                         dci_timing timing)
{
    dci_sending sending = {.site = site, .spans = spans};
    dci_arena arena = {0};
    mirror->staging.keep |= timing == DCI_ASYNC;
    dc_status status = send(mirror, &sending, &arena, timing);
    if (status && arena.memory)
        dci_device_drain(&mirror->device);
    dci_close_sending(&sending);
    dci_device_release(&mirror->device, arena.memory, arena.bytes);
    if (!status)
        dci_keep_host_shape(mirror);
    return status;
}
