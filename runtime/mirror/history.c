/* Keeps a mirror's history for dccheck's audit. Each transfer says which of the host's bytes it has
 * moved. Before an update the arena is read back, and any byte that differs from what last
 * travelled is a kernel's doing.
 *
 * The launches of a CUDA graph move bytes unseen, so a mirror that was captured gets no warnings
 * about its updates. */
#include "pinned.h"

void dci_note_pieces(dc_mirror *mirror, const dci_layout *layout, dci_range offsets,
                     unsigned moving)
{
    dci_history *history = dci_history_of(mirror);
    if (!history)
        return;
    for (const dci_piece *piece = dci_piece_from(layout, offsets.from);
         piece < dci_pieces_end(layout) && piece->offset < offsets.to; piece++)
        if (dci_piece_flags(piece) & moving)
            dci_note_travel(
                history,
                (dci_range){dci_source_in(piece, dci_max(piece->offset, offsets.from)),
                            dci_source_in(piece, dci_min(dci_piece_end(piece), offsets.to))},
                moving & DCI_SEND);
}

void dci_note_new_arena(dc_mirror *mirror)
{
    dci_history *history = dci_history_of(mirror);
    if (!history)
        return;
    dci_note_pieces(mirror, &mirror->record.layout, DCI_EVERYTHING, DCI_WHOLE_SENDS);
    DCI_EACH (extent, &mirror->record.counted)
        if (mirror->catalog.forms.data[dci_extent_form(*extent)]->travel & DCI_SEND)
            dci_note_travel(history, (dci_range){extent->start, dci_extent_end(*extent)}, true);
}

/* `values` are the device's bytes for these addresses, which hold no slot. */
static void keep_changed_bytes(dci_history *history, dci_range addresses, const char *values)
{
    for (dci_range rest = addresses; rest.from < rest.to;) {
        const dci_range changed =
            dci_shadow_difference(&history->travelled, rest, values + (rest.from - addresses.from));
        if (changed.from == changed.to)
            return;
        dci_shadow_set(&history->on_device, changed, values + (changed.from - addresses.from));
        rest.from = changed.to;
    }
}

/* If a kernel has changed the pointer or its tag, keeps it as the host would have it. An update
 * loses nothing if the host has made the same change. */
static void keep_changed_slot(dc_mirror *mirror, uintptr_t at, const dci_slot_cursor *slot,
                              const char *data)
{
    if (*slot->slot & DCI_SLOT_STAYS)
        return;
    const uintptr_t word = dci_load_address(data + slot->offset);
    const uint64_t tag_mask = dci_tag_mask_at(slot->table, slot->offset);
    const uintptr_t address = word & ~tag_mask, tag = word & tag_mask;
    const dci_range addresses = dci_slot_addresses(at);
    uintptr_t on_host = word;
    if (address != dci_slot_value(*slot->slot, (uintptr_t)mirror->arena.data)) {
        const uintptr_t translated = dci_host_address(mirror, address);
        on_host = translated ? translated : address;
    } else {
        if (tag_mask)
            dci_shadow_get(&mirror->history.travelled, addresses, &on_host);
        if ((on_host & tag_mask) == tag)
            return;
    }
    dci_shadow_set(&mirror->history.on_device, addresses,
                   &(uintptr_t){(on_host & ~tag_mask) | tag});
}

static void keep_changes(dc_mirror *mirror, const dci_piece *piece, const char *data)
{
    uint64_t from = piece->offset;
    const uint64_t end = dci_piece_end(piece);
    dci_slot_cursor cursor = dci_slots_from(&mirror->record.slots, from, end);
    while (from < end) {
        const uint64_t to = dci_next_slot(&cursor) ? cursor.offset : end;
        keep_changed_bytes(&mirror->history,
                           (dci_range){dci_source_in(piece, from), dci_source_in(piece, to)},
                           data + from);
        if (to < end)
            keep_changed_slot(mirror, dci_source_in(piece, to), &cursor, data);
        from = to < end ? dci_slot_end(&cursor) : end;
    }
}

/* The backend is called directly, so that the mirror's totals stay those of the program's calls. */
static dc_status look_at_device(dc_mirror *mirror)
{
    DCI_TRY(dci_need_record(mirror));
    DCI_TRY(dci_root_from_variable(mirror, DCI_EVERYTHING));
    const dci_device *device = &mirror->device;
    const dci_layout *layout = &mirror->record.layout;
    char *data = dci_allocate(layout->scratch_start);
    if (!data)
        return DCI_NO_MEMORY();
    dc_status status =
        device->backend->copy(device, data, mirror->arena.data, layout->scratch_start, DCI_TO_HOST);
    if (!status)
        status = dci_device_wait(device);
    for (const dci_piece *piece = layout->pieces; !status && piece < dci_pieces_end(layout);
         piece++)
        if (dci_piece_travel(piece) & DCI_SEND)
            keep_changes(mirror, piece, data);
    dci_free(data);
    return status;
}

void dci_note_update(dc_mirror *mirror)
{
    if (!dci_history_of(mirror) || mirror->device.is_capturing ||
        (mirror->pin && mirror->pin->captured.count))
        return;
    DCI_QUIETLY(mirror->history.is_update = look_at_device(mirror) == DC_OK);
}

void dci_audit_call(dc_mirror *mirror, dc_status status)
{
    dci_history *history = dci_history_of(mirror);
    if (!history)
        return;
    dci_audit(dci_host_request(mirror), status, history);
    dci_end_history_of_call(history);
}
