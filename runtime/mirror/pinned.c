/* What DC_PIN adds to a mirror's life, and what all its direct transfers have in common. */
#include "pinned.h"

#include "transfer/route.h"

/* If not even the reports can be pinned, the mirror goes on as one without the flag. */
dc_status dci_pin_source(dc_mirror *mirror, const dci_layout *layout)
{
    dci_device *device = &mirror->device;
    if (!(device->options.flags & DC_PIN) || mirror->has_no_host)
        return DC_OK;
    dci_pin_state *pin = mirror->pin = dci_allocate_zeroed(sizeof *pin);
    if (!pin)
        return DCI_NO_MEMORY();
    dci_buffer *buffer;
    DCI_TRY(dci_take_buffer(&pin->for_reports, device, 2 * sizeof(dci_check_report),
                            DCI_HOST_WRITES, &buffer));
    if (!dci_is_in_kernels_reach(buffer, device)) {
        dci_unpin_source(mirror);
        return DC_OK;
    }
    pin->of_calls = memset(buffer->mapping.memory, 0, 2 * sizeof(dci_check_report));
    pin->of_launches = pin->of_calls + 1;
    return dci_pin_blocks(&pin->pinned, device, layout, UINT64_MAX, 1) ? DC_OK : DCI_NO_MEMORY();
}

void dci_unpin_source(dc_mirror *mirror)
{
    dci_pin_state *pin = mirror->pin;
    if (!pin)
        return;
    for (size_t way = 0; way < 2; way++) {
        dci_direct *kept = pin->kept[way].direct;
        pin->kept[way].direct = NULL;
        dci_drop_direct(mirror, kept);
    }
    DCI_EACH (captured, &pin->captured)
        dci_free_direct(*captured);
    DCI_FREE(&pin->captured);
    dci_unpin(&pin->pinned, &mirror->device);
    dci_free_staging(&pin->for_reports, &mirror->device);
    dci_free(pin);
    mirror->pin = NULL;
}

/* Without DC_PIN, the source is the program's again as soon as an asynchronous call returns. */
bool dci_may_go_direct(const dc_mirror *mirror, dci_timing timing, uint64_t bytes)
{
    if (mirror->device.options.stages_all)
        return false;
    if (mirror->pin)
        return !mirror->pin->pinned.claim.is_lost;
    return bytes >= DCI_WORTH_ASKING && timing == DCI_WAIT && !mirror->has_no_host &&
           mirror->device.backend->pinned_around;
}

/* DC_CHECK and unions ask for a walk of the returning bytes, even if no known slot or count has
 * changed. A graph can't walk, and makes do if every tag is among the guards. */
bool dci_guards_suffice(const dc_mirror *mirror, bool holds_slots)
{
    const bool may_switch = holds_slots && mirror->record.has_variants;
    if (mirror->device.is_capturing)
        return !may_switch || !mirror->catalog.has_remote_tests;
    return !may_switch && !(mirror->device.options.flags & DC_CHECK);
}

/* A send may still be queued when it is freed, so it uses the mirror's buffers. Without a flag,
 * there is to be one copy at most, so kernels move even long runs. */
dci_direct *dci_start_direct(dc_mirror *mirror, dci_way way, uint64_t bytes, bool lasts)
{
    const bool sends = way == DCI_TO_DEVICE;
    return dci_new_direct(
        (dci_direct){.device = &mirror->device,
                     .way = way,
                     .pinned = mirror->pin ? &mirror->pin->pinned : NULL,
                     .tables = sends && !lasts ? &mirror->tables : NULL,
                     .staged.staging = sends ? &mirror->staging : NULL,
                     .may_copy = mirror->device.options.flags & (DC_PIN | DC_PIPELINE),
                     .stripes = dci_stripes_for(bytes)});
}

/* What is staged on the way back takes one buffer, which DC_PIPELINE and memory set limits to. */
static bool is_worthwhile(const dci_direct *d)
{
    enum { ALWAYS_FITS = 8 << 20 };
    /* Both sides may have changed a tag alike, and the record has to learn of that too. */
    if (d->way == DCI_TO_HOST && d->has_read_tags)
        return false;
    const dci_options *options = &d->device->options;
    uint64_t staged = 0;
    DCI_EACH (segment, &d->staged.segments)
        staged += segment->run * segment->count;
    if (d->way == DCI_TO_HOST && staged > ALWAYS_FITS &&
        (options->flags & DC_PIPELINE || staged > dci_memory_left() / 2))
        return false;
    return !staged || dci_is_worth_going_direct(options, d->bytes, d->staged.segments.count);
}

/* A capture keeps even a poor one, to name what is staged. */
dc_status dci_end_listing(dci_direct **direct, bool is_listed, dci_table_use use)
{
    dci_direct *d = *direct;
    bool is_ready = false;
    dc_status status = !is_listed ? DCI_NO_MEMORY()
                       : d->device->is_capturing || is_worthwhile(d)
                           ? dci_write_table(d, use, &is_ready)
                           : DC_OK;
    if (!status && is_ready)
        return DC_OK;
    if (status)
        dci_device_drain(d->device);
    dci_free_direct(d);
    *direct = NULL;
    return status;
}

void dci_drop_direct(const dc_mirror *mirror, dci_direct *direct)
{
    const dci_pin_state *pin = mirror->pin;
    if (!direct || (pin && direct == pin->kept[direct->way].direct))
        return;
    if (!direct->is_captured)
        dci_free_direct(direct);
}

dc_status dci_keep_until_release(dc_mirror *mirror, dci_direct *direct)
{
    if (!direct->is_captured && !DCI_PUSH(&mirror->pin->captured, direct))
        return DCI_NO_MEMORY();
    direct->is_captured = true;
    return DC_OK;
}

/* The bits of the slot that may change under its guards. A tag is guarded with its pointer if the
 * host has to learn of a change, or if no kernel can bring it back. */
static uint64_t data_bits(dci_direct *direct, dci_listed_slot slot)
{
    if (!slot.tag_mask)
        return 0;
    const bool is_guarded =
        slot.tag_is_read ||
        (direct->way == DCI_TO_HOST && !dci_is_pinned(direct, dci_slot_addresses(slot.host)));
    direct->has_tags |= is_guarded;
    direct->has_read_tags |= slot.tag_is_read;
    return is_guarded ? 0 : slot.tag_mask;
}

static bool add_guard(dci_direct *direct, uintptr_t at, uint64_t value, unsigned kind,
                      uint64_t tag_mask)
{
    return DCI_PUSH(&direct->guards,
                    (dci_word){at, value & ~tag_mask, sizeof value, kind, tag_mask});
}

/* What a kernel does to a DC_HOST pointer is of no account. */
bool dci_guard_slot(dci_direct *direct, dci_listed_slot slot)
{
    return (slot.word & DCI_SLOT_KIND) == DCI_SLOT_HOST ||
           add_guard(direct, slot.device, slot.value | dci_tag_at(slot.host, slot.tag_mask),
                     dci_is_scratch_slot(slot.word) ? DCI_WORD_SCRATCH : DCI_WORD_POINTER,
                     data_bits(direct, slot));
}

bool dci_guard_host_slot(dci_direct *direct, dci_listed_slot slot)
{
    return slot.word & DCI_SLOT_STAYS ||
           add_guard(direct, slot.host, dci_load_address((const void *)slot.host),
                     DCI_WORD_POINTER | DCI_WORD_ON_HOST, data_bits(direct, slot));
}

bool dci_return_tag(dci_direct *direct, dci_listed_slot slot)
{
    const dci_word write = {slot.host, slot.device, sizeof(void *), DCI_WORD_TAG,
                            data_bits(direct, slot)};
    return !write.tag_mask || DCI_PUSH(&direct->writes, write);
}

dci_check dci_new_check(dc_mirror *mirror)
{
    dci_pin_state *pin = mirror->pin;
    return (dci_check){
        .gate = {pin ? (uint64_t *)mirror->arena.memory : NULL, pin ? ++pin->mark : 1},
        .ignored = DCI_WORD_ON_HOST};
}
