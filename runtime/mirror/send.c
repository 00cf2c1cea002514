/* The way to the device: pack into staging, copy, relocate.
 *
 * A new arena gets its slot table too, and a kernel relocates it, so that packing need not wait for
 * the allocation. An update knows the arena's address, and writes the slots as it packs.
 * Either goes direct instead if enough of the source is pinned. */
#include "base/phase.h"
#include "pinned.h"

/* Up to this many moves on the device are plain copies; more are worth a kernel and its table. */
enum { FEW_MOVES = 16 };

/* What goes over the wire is the slot table, if any, and then the copy. */
typedef struct {
    dci_transfer transfer;
    dci_packing packing;
    dci_copiers copiers;
    uint64_t table_room;
    /* For a new arena. */
    dci_arena *arena;
    uint64_t spare_room; /* before the table: for the moves' own table, or the gates of DC_PIN */
} sending;

static void fill(const dci_transfer *transfer, dci_range range, char *out)
{
    const sending *s = (const sending *)transfer;
    const dci_slot_table *table = s->packing.table;
    const dci_copiers copiers = {transfer->fills_cache ? memcpy : s->copiers.stream,
                                 s->copiers.small};
    uint64_t data = dci_max(range.from, dci_min(s->table_room, range.to));
    uint64_t padding = dci_max(range.from, dci_min(dci_table_bytes(table), data));
    if (range.from < padding)
        copiers.stream(out, (const char *)table->tiles + range.from, padding - range.from);
    memset(out + (padding - range.from), 0, data - padding);
    if (data < range.to)
        dci_pack_part(&s->packing, copiers,
                      (dci_range){data - s->table_room, range.to - s->table_room},
                      out + (data - range.from));
    dci_finish_streaming();
}

static dc_status transmit(sending *s, dci_timing timing)
{
    dci_range range = s->transfer.range;
    s->transfer.fill = fill;
    s->copiers = dci_copiers_for(range.to - dci_min(range.from, range.to));
    return dci_send(&s->transfer, timing);
}

static void keep_root_value(dc_mirror *mirror, const dci_record *record, dci_range range)
{
    if (!mirror->root_value || !mirror->arena.root || mirror->catalog.root_forms[0]->flexible)
        return;
    dci_range root = dci_root_range(mirror);
    range = (dci_range){dci_max(range.from, root.from), dci_min(range.to, root.to)};
    dci_packing packing = dci_packing_of(mirror, record, DCI_NAMED_SENDS);
    packing.threads = 1;
    if (range.from < range.to)
        dci_pack(&packing, range, mirror->root_value + (range.from - root.from));
}

/* The slots that must keep the device's value: the given ones and, if the caller could not wait to
 * read them, the scratch pointers. */
static bool list_staying(dc_mirror *mirror, const dci_selection *s, dci_timing timing,
                         const dci_ranges *given, dci_ranges *staying)
{
    const dci_layout *layout = &s->record->layout;
    dci_ranges slots = {0};
    if (timing == DCI_ASYNC && layout->scratch.count &&
        !dci_list_scratch_slots(s->record, s->range, &slots))
        return false;
    DCI_EACH (slot, &slots) {
        const dci_slot *old = dci_slot_at(&mirror->record.slots, slot->from);
        bool is_sent = dci_piece_flags(dci_piece_from(layout, slot->from)) & s->moving;
        if (is_sent && old && dci_is_scratch_slot(*old) && !DCI_PUSH(staying, *slot))
            return false;
    }
    return !given || !given->count ||
           (DCI_APPEND(staying, given->data, given->count) &&
            DCI_SORT(staying, &mirror->device.options));
}

/* The bytes that must keep what the device has: those slots, and pieces that are not sent. */
static bool list_holes(const dci_selection *s, const dci_options *options, dci_ranges *holes)
{
    const dci_layout *layout = &s->record->layout;
    const dci_piece *end = dci_pieces_end(layout);
    bool may_have_holes = layout->has_holes || s->range.to > layout->send_end;
    for (const dci_piece *p = may_have_holes ? dci_piece_from(layout, s->range.from) : end;
         p < end && p->offset < s->range.to; p++) {
        if (dci_piece_flags(p) & s->moving)
            continue;
        /* The padding between two such pieces is no reason for a segment. */
        if (holes->count && DCI_LAST(holes)->to == dci_piece_end(p - 1))
            DCI_LAST(holes)->to = dci_piece_end(p);
        else if (!DCI_PUSH(holes, (dci_range){p->offset, dci_piece_end(p)}))
            return false;
    }
    return !s->staying->count ||
           (DCI_APPEND(holes, s->staying->data, s->staying->count) && DCI_SORT(holes, options));
}

static dc_status stage_in_place(dc_mirror *mirror, const dci_selection *selection,
                                dci_timing timing)
{
    dci_ranges holes = {0};
    sending s = {.transfer = dci_transfer_of(mirror, selection->range),
                 .packing = dci_packing_of(mirror, selection->record, selection->moving)};
    s.transfer.holes = &holes;
    dc_status status = list_holes(selection, &mirror->device.options, &holes) ? transmit(&s, timing)
                                                                              : DCI_NO_MEMORY();
    DCI_FREE(&holes);
    return status;
}

static dc_status send_selection(dc_mirror *mirror, const dci_selection *s, dci_timing timing)
{
    const bool is_capturing = mirror->device.is_capturing;
    dci_direct *direct;
    DCI_TRY(dci_plan_direct(mirror, s, timing, &direct));
    /* Some of the root's bytes are to stay, so the arena must have them as the variable does. */
    dc_status status =
        s->staying->count || is_capturing ? dci_root_from_variable(mirror, s->range) : DC_OK;
    if (!status && is_capturing)
        return dci_capture(mirror, direct, dci_is_all_linked(&s->record->layout));
    if (!status)
        status = direct ? dci_queue_direct(direct, (dci_check){0}, timing)
                        : stage_in_place(mirror, s, timing);
    dci_drop_direct(mirror, direct);
    return status;
}

dc_status dci_send_in_place(dc_mirror *mirror, dci_record *record, dci_range range, unsigned moving,
                            const dci_ranges *staying, dci_timing timing)
{
    if (mirror->root_variable)
        DCI_TRY(dci_check_movable_root(mirror, record, range));
    /* A range may also name the room of a DC_RESERVE, which lies further on. */
    if (!mirror->catalog.has_reserve)
        range.to = dci_min(range.to, record->layout.send_end);
    dci_ranges all_staying = {0};
    const dci_selection s = {record, mirror->arena.data, DCI_TO_DEVICE, range,
                             moving, &all_staying};
    dc_status status = list_staying(mirror, &s, timing, staying, &all_staying)
                           ? send_selection(mirror, &s, timing)
                           : DCI_NO_MEMORY();
    DCI_FREE(&all_staying);
    DCI_TRY(status);
    DCI_TRY(dci_root_to_variable(mirror, range));
    if (timing == DCI_WAIT)
        DCI_TRY(dci_finish_call(mirror));
    keep_root_value(mirror, record, range);
    dci_note_pieces(mirror, &record->layout, range, moving);
    return DC_OK;
}

static dc_status allocate_arena(dci_transfer *transfer)
{
    sending *s = (sending *)transfer;
    const dci_layout *layout = s->packing.layout;
    uint64_t lead = s->spare_room + s->table_room;
    size_t bytes =
        dci_max(lead + (layout->align - DCI_ARENA_ALIGN) + layout->bytes, DCI_ARENA_ALIGN);
    char *memory;
    DCI_TRY(dci_device_allocate(transfer->device, bytes, &memory));
    *s->arena = (dci_arena){memory, bytes,
                            (char *)dci_round_up((uintptr_t)memory + lead, layout->align), NULL};
    transfer->start = s->arena->data - s->table_room;
    return DC_OK;
}

static dc_status relocate(const sending *s)
{
    dci_device *device = s->transfer.device;
    const dci_slot_table *table = s->packing.table;
    if (!table->count)
        return DC_OK;
    const uint64_t *tiles = (const uint64_t *)s->transfer.start;
    dci_relocation relocation = {s->arena->data, tiles, tiles + table->tile_count + 1,
                                 table->tile_count, s->packing.filling == DCI_SLOTS_ZEROED};
    dc_status status;
    DCI_IN_PHASE(DCI_PHASE_RELOCATE, status = device->backend->relocate(device, relocation));
    device->totals.kernel_launches += !status;
    return status;
}

static dc_status move_contents(dci_device *device, const dci_moves *moves, const char *from,
                               const dci_arena *arena)
{
    if (moves->count <= FEW_MOVES) {
        DCI_EACH (move, moves)
            DCI_TRY(dci_device_copy(device, arena->data + move->to, from + move->from, move->bytes,
                                    DCI_ON_DEVICE));
        return DC_OK;
    }
    dci_move *table = dci_allocate(dci_gather_room(moves));
    dc_status status = table ? dci_gather(device, moves, (uintptr_t)from, (uintptr_t)arena->data,
                                          table, arena->memory)
                             : DCI_NO_MEMORY();
    /* CUDA does not promise to have read pageable memory before a wait. */
    if (status)
        dci_device_drain(device);
    else
        status = dci_device_wait(device);
    dci_free(table);
    return status;
}

/* Packing writes zeros for the pieces that are not sent, and here the device has to. */
static dc_status fill_directly(const sending *s, dci_direct *direct, dci_timing timing)
{
    dci_device *device = s->transfer.device;
    const dci_layout *layout = s->packing.layout;
    if (layout->has_holes)
        DCI_TRY(device->backend->zero(device, s->arena->data, layout->send_end));
    return dci_queue_direct(direct, (dci_check){0}, timing);
}

/* Allocates the arena, and sends the slot table and the blocks. */
static dc_status send_first(dc_mirror *mirror, sending *s, dci_record *record, dci_timing timing)
{
    dci_selection all = {record,          NULL, DCI_TO_DEVICE, {0, record->layout.send_end},
                         DCI_WHOLE_SENDS, NULL};
    dci_direct *direct;
    DCI_TRY(dci_start_first_direct(mirror, &all, timing, &direct));
    s->transfer.prepare = direct ? NULL : allocate_arena;
    dc_status status = direct ? allocate_arena(&s->transfer) : DC_OK;
    all.data = s->arena->data;
    if (!status && direct)
        status = dci_list_first_direct(&direct, &all, s->transfer.start, timing);
    if (!status)
        status = direct ? fill_directly(s, direct, timing) : transmit(s, timing);
    dci_free_direct(direct);
    return status;
}

static dc_status fill_arena(dc_mirror *mirror, dci_record *record, dci_arena *arena,
                            const dci_moves *kept, dci_timing timing)
{
    dci_device *device = &mirror->device;
    const dci_layout *layout = &record->layout;
    sending s = {.packing = dci_packing_of(mirror, record, DCI_WHOLE_SENDS),
                 .table_room = dci_round_up(dci_table_bytes(&record->slots), DCI_ARENA_ALIGN),
                 .arena = arena,
                 .spare_room = mirror->pin ? DCI_GATES * sizeof(uint64_t) : 0};
    if (kept->count > FEW_MOVES)
        s.spare_room = dci_round_up(dci_gather_room(kept), DCI_ARENA_ALIGN);
    /* The slot table does not say which bits are tags. So if there are any, packing leaves only the
     * tag in each slot, and relocation adds the address to that. */
    const bool has_tags = mirror->catalog.tag_masks.count;
    s.packing.filling = has_tags ? DCI_SLOTS_ZEROED : DCI_SLOTS_LATER;
    s.transfer = dci_transfer_of(mirror, (dci_range){0, s.table_room + layout->send_end});
    DCI_TRY(send_first(mirror, &s, record, timing));
    if (mirror->pin)
        DCI_TRY(device->backend->zero(device, arena->memory, s.spare_room));
    if (record->contents.outputs.count || mirror->catalog.has_reserve ||
        layout->bytes > layout->scratch_start)
        DCI_TRY(device->backend->zero(device, arena->data + layout->send_end,
                                      layout->bytes - layout->send_end));
    if (record->counted.count)
        DCI_TRY(dci_send_counted(mirror, record, arena, timing));
    DCI_TRY(relocate(&s));
    uintptr_t root = dci_root_bytes(mirror) ? (uintptr_t)mirror->roots->first : 0;
    const dci_piece *piece = dci_piece_of(layout, root, NULL);
    arena->root = piece ? arena->data + dci_offset_in(piece, root) : NULL;
    return move_contents(device, kept, mirror->arena.data, arena);
}

/* Afterwards `arena` is the one to free: the old, or after a failure the new. */
static dc_status switch_to(dc_mirror *mirror, dci_arena *arena, dci_timing timing)
{
    dci_arena old = mirror->arena;
    mirror->arena = *arena;
    dc_status status = dci_publish(mirror);
    if (!status && (timing == DCI_WAIT || old.memory))
        status = dci_finish_call(mirror);
    if (status) {
        mirror->arena = old;
        DCI_QUIETLY((void)dci_publish(mirror));
    } else {
        *arena = old;
    }
    return status;
}

dc_status dci_send_anew(dc_mirror *mirror, dci_record *record, const dci_moves *kept,
                        dci_timing timing)
{
    dci_arena arena = {0};
    dc_status status =
        mirror->root_variable ? dci_check_movable_root(mirror, record, DCI_EVERYTHING) : DC_OK;
    if (!status)
        status = fill_arena(mirror, record, &arena, kept, timing);
    if (!status)
        status = switch_to(mirror, &arena, timing);
    dci_record_free(status ? record : &mirror->record);
    if (status) {
        dci_device_drain(&mirror->device);
    } else {
        mirror->record = *record;
        mirror->device.totals.layouts++;
        keep_root_value(mirror, &mirror->record, DCI_EVERYTHING);
    }
    dci_device_release(&mirror->device, arena.memory, arena.bytes);
    return status;
}
