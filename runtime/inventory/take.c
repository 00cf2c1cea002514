/* Takes the inventory from the record, by one walk of the copy as it last travelled.
 *
 * The record's blocks become cells, and the walk's edges become extents and slots. What the walk
 * does not reach is unlinked: each such group becomes one extent without a type. */
#include "edges.h"
#include "record/revision.h"

typedef struct {
    dci_edge_reader reader;
    dci_inventory *inventory;
    const dci_record *record;
    uintptr_t base;
    bool has_returned;
} taker;

static bool move_to_host(dci_mover *mover, uintptr_t *address, const dci_shape *shape,
                         const char **view)
{
    (void)shape;
    (void)view;
    const taker *t = DCI_OWNER(mover, taker, reader.mover);
    *address = dci_source_at(&t->record->layout, *address - t->base);
    return true;
}

static bool open_space(dci_space *space, const dci_record *record)
{
    const dci_layout *layout = &record->layout;
    for (dci_slot_cursor at = dci_slots_from(&record->slots, layout->scratch_start, layout->bytes);
         dci_next_slot(&at);)
        if (!DCI_PUSH(&space->rows, (dci_row){at.offset, *at.slot & ~(dci_slot)DCI_SLOT_POSITION}))
            return false;
    return dci_open_space(space, layout);
}

/* The host may have changed or freed a string, so its length comes from the layout: it reaches to
 * the end of its group, as far as that travels its way. */
static bool spares(dci_guide *guide, const dci_edge *edge)
{
    (void)guide;
    return !dci_is_walked(edge->form);
}

static uint64_t terminated_bytes(const dci_layout *layout, const dci_piece *piece, uint64_t offset,
                                 const dci_form *form)
{
    uint64_t bytes =
        dci_bytes_in_block(layout, piece, offset, dci_next_seam(layout, offset) - offset);
    while (dci_piece_end(piece++) - offset < bytes)
        if (form->travel & DCI_SEND && !(dci_piece_travel(piece) & DCI_SEND))
            return piece->offset - offset;
    return bytes;
}

static dci_held_extent *hold(taker *t, dci_edge *edge, const dci_piece *piece, uint64_t offset)
{
    const dci_layout *layout = &t->record->layout;
    const dci_form *form = edge->form;
    bool is_spared = form->terminated && !dci_is_walked(form);
    edge->bytes = is_spared ? terminated_bytes(layout, piece, offset, form)
                            : dci_bytes_in_block(layout, piece, offset, edge->bytes);
    /* A count that the host has raised and not sent must not take in the extent's neighbour. */
    if (t->record->stale.counts)
        edge->bytes = dci_min(edge->bytes, dci_next_seam(layout, offset) - offset);
    edge->used = dci_min(edge->used, edge->bytes);
    dci_held_extent *extent = dci_hold_extent(t->inventory, edge);
    if (!extent)
        return NULL;
    extent->offset = offset;
    extent->used = dci_max(extent->used, edge->used);
    extent->measured = is_spared && !t->has_returned;
    if (!(dci_piece_travel(piece) & DCI_BACK))
        extent->travel = dci_travel_if_read_only(extent->travel);
    return extent;
}

static dci_verdict take_edge(dci_edge_reader *reader, dci_edge *edge)
{
    taker *t = (taker *)reader;
    const dci_layout *layout = &t->record->layout;
    const dci_slot *word = NULL;
    if (edge->slot < DCI_ROOT_SLOT) {
        word = dci_slot_at(&t->record->slots, edge->slot - t->base);
        if (!word || edge->kind == DCI_NOTE_UNKNOWN)
            return DCI_PASS;
        edge->slot = dci_source_at(layout, edge->slot - t->base);
    }
    uint64_t offset = edge->start - t->base, lead = edge->start - edge->value;
    const dci_piece *piece = dci_is_followed(edge) ? dci_piece_at(layout, offset) : NULL;
    edge->start = piece        ? dci_source_in(piece, offset)
                  : edge->form ? dci_source_at(layout, offset)
                               : 0;
    edge->value = edge->start ? edge->start - lead : 0;
    dci_held_extent *target = NULL;
    if (piece && edge->bytes &&
        !(dci_move_context(&edge->context, &reader->pool, &reader->mover) &&
          (target = hold(t, edge, piece, offset))))
        return DCI_GIVE_UP;
    dci_held_slot *slot = dci_link_slot(t->inventory, edge, target);
    if (!slot || (word && !dci_set_word(t->inventory, slot, *word & ~(dci_slot)DCI_SLOT_POSITION)))
        return DCI_GIVE_UP;
    return DCI_ENTER;
}

static dc_status walk(taker *t, dci_record *record, dci_request host)
{
    dci_copy_source travelled;
    dci_open_travelled(&travelled, record, host.catalog);
    t->base = travelled.base;
    dci_request request;
    dci_side side = {&record->layout, t->base, &travelled.source};
    dc_status status = DC_OK;
    if (!dci_request_for(&(dci_revision){.record = record, .host = host}, side, &t->reader.pool,
                         &request))
        status = DCI_NO_MEMORY();
    request.goal = DCI_FIND_REACH;
    request.scratch_limit = dci_max(record->layout.bytes - record->layout.scratch_start, 1);
    if (!status)
        status = dci_read_edges(&t->reader, request);
    dci_close_copy_source(&travelled);
    DCI_TRY(status);
    const dci_scratches *needs = &t->reader.scratch;
    for (size_t i = 0; i < needs->count;) {
        uintptr_t at = dci_source_at(&record->layout, needs->data[i].slot - t->base);
        dci_held_slot *slot = dci_held_slot_at(t->inventory, at);
        const dci_scratch *top = &needs->data[i];
        uint64_t need = dci_need_of(needs, &i);
        /* A count that the record lacks is the host's, which may have risen since it travelled. */
        bool is_met = slot && (!(slot->word & DCI_SLOT_POINTS) ||
                               dci_scratch_fits(&t->inventory->space, slot->word, needs, top));
        if (is_met && !dci_set_need(t->inventory, slot, need, top->total))
            return DCI_NO_MEMORY();
    }
    return DC_OK;
}

static bool add_unlinked_slots(const taker *t)
{
    const dci_layout *layout = &t->record->layout;
    const dci_piece *piece = layout->pieces;
    for (dci_slot_cursor at = dci_slots_from(&t->record->slots, 0, layout->scratch_start);
         dci_next_slot(&at);) {
        while (dci_piece_end(piece) <= at.offset)
            piece++;
        dci_held_slot model = {.at = dci_source_in(piece, at.offset),
                               .tag_mask = dci_tag_mask_at(&t->record->slots, at.offset),
                               .word = *at.slot & ~(dci_slot)DCI_SLOT_POSITION};
        if (dci_held_slot_at(t->inventory, model.at))
            continue;
        if (model.word & DCI_SLOT_POINTS && !(model.word & DCI_SLOT_STAYS))
            model.value = dci_source_at(layout, (uint64_t)dci_slot_target(model.word));
        if (model.word & DCI_SLOT_POINTS && dci_is_scratch_slot(model.word))
            model.need = DCI_UNKNOWN_NEED;
        dci_held_slot *slot = dci_allocate(sizeof *slot);
        if (!slot || !dci_add_slot(t->inventory, memcpy(slot, &model, sizeof model)))
            return false;
    }
    return true;
}

static bool add_unlinked_group(const taker *t, const dci_piece *piece, dci_range offsets)
{
    dci_edge edge = {.start = dci_source_in(piece, offsets.from),
                     .bytes = offsets.to - offsets.from,
                     .form = t->inventory->catalog->untyped};
    if (dci_room_at(t->inventory, dci_is_current, edge.start, edge.bytes) == edge.bytes)
        return true;
    dci_held_extent *extent = dci_hold_extent(t->inventory, &edge);
    if (!extent)
        return false;
    unsigned flags = dci_flags_in(&t->record->layout, offsets);
    extent->offset = offsets.from;
    extent->travel = (flags | flags >> DCI_UNLINKED_SHIFT) & DCI_TRAVEL;
    extent->has_slots = flags & DCI_HOLDS_SLOTS;
    return dci_note_unlinked(t->inventory, extent);
}

static bool add_unlinked_groups(const taker *t)
{
    const dci_layout *layout = &t->record->layout;
    uint64_t at = 0;
    for (const dci_piece *piece = layout->pieces; piece < dci_pieces_end(layout); piece++) {
        for (at = dci_max(at, piece->offset); at < dci_piece_end(piece);) {
            uint64_t end =
                at + dci_bytes_in_block(layout, piece, at, dci_next_seam(layout, at) - at);
            if (!add_unlinked_group(t, piece, (dci_range){at, end}))
                return false;
            at = end;
        }
    }
    return true;
}

/* The length of a string is sure only if nothing else lies in its group. */
static bool is_alone(const dci_inventory *inventory, const dci_held_extent *extent)
{
    dci_extent_cursor cursor =
        dci_extents_over(inventory, dci_is_current, dci_addresses_of(extent));
    for (const dci_held_extent *other; (other = dci_next_extent(&cursor));)
        if (other != extent)
            return false;
    return true;
}

static bool give_cells(dci_inventory *inventory)
{
    DCI_EACH (listed, &inventory->new_extents) {
        dci_held_extent *extent = *listed;
        extent->measured = extent->measured && is_alone(inventory, extent);
        if (!dci_set_cell(inventory, extent,
                          dci_ordered_floor(&inventory->space.cells, extent->offset)->object))
            return false;
    }
    return true;
}

bool dci_take_counts(dci_inventory *inventory, dci_record *record)
{
    dci_ordered_free(&inventory->counts);
    if (!dci_index_reads(&record->contents, &record->layout, inventory->options))
        return false;
    DCI_EACH (placed, &record->contents.placed_reads) {
        const dci_read *read = placed->read;
        uintptr_t at = dci_source_at(&record->layout, placed->offset);
        for (size_t i = 0; i < read->count; i++, at += read->stride) {
            if (!dci_expect_count(inventory, (dci_range){at, at + read->bytes}))
                return false;
            dci_keep_counts(inventory, (dci_range){at, at + read->bytes},
                            read->values + i * read->bytes, true);
        }
    }
    inventory->revisions = record->revisions;
    inventory->has_guessed_counts = record->contents.has_guessed_reads;
    inventory->is_ahead = false;
    return true;
}

static dc_status take(taker *t, dci_record *record, dci_request host)
{
    dci_inventory *inventory = t->inventory;
    if (!dci_index_reads(&record->contents, &record->layout, host.options) ||
        !open_space(&inventory->space, record))
        return DCI_NO_MEMORY();
    DCI_TRY(walk(t, record, host));
    if (!add_unlinked_slots(t) || !add_unlinked_groups(t) || !give_cells(inventory) ||
        !dci_take_counts(inventory, record))
        return DCI_NO_MEMORY();
    dci_keep_changes(inventory);
    inventory->payload = record->layout.payload;
    inventory->peak = inventory->payload + inventory->scratch_payload;
    inventory->pointers = record->slots.pointers;
    inventory->is_ahead = inventory->has_stale_links = false;
    return DC_OK;
}

dc_status dci_take_inventory(dci_inventory **inventory, dci_record *record, dci_request host,
                             bool has_returned)
{
    *inventory = dci_allocate(sizeof **inventory);
    if (!*inventory)
        return DCI_NO_MEMORY();
    **inventory = (dci_inventory){.catalog = host.catalog, .options = host.options, .visit = 1};
    taker t = {.reader = {.guide = {.spares = spares},
                          .mover = {move_to_host},
                          .take = take_edge,
                          .is_deaf = true},
               .inventory = *inventory,
               .record = record,
               .has_returned = has_returned};
    dc_status status = take(&t, record, host);
    dci_close_edge_reader(&t.reader);
    if (status) {
        dci_inventory_free(*inventory);
        *inventory = NULL;
    }
    return status;
}
