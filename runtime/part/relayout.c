/* Grows or compacts a mirror, without losing what only the device has.
 *
 * The inventory's extents are laid out as in a first copy, with spare room behind the blocks and
 * behind the scratch. One kernel moves the old contents into the new arena. A second writes the
 * slots there, with the values that the survey read, translated by way of their host addresses.
 *
 * All this takes time that follows the mirror's size. So the spare room is as large as what is in
 * use, and sends must move that many bytes before it is needed again. */
#include "send.h"
#include "survey.h"

enum { LEAST_SPARE = 256 << 10, FREE_ALLOWANCE = 1 << 20 };

typedef struct {
    dci_site *site;
    dci_survey survey;
    dci_layout layout;       /* with the scratch buffers that stay */
    uint64_t *buffer_places; /* by old buffer: its new offset */
    dci_scattered transfer;
    dci_rows rows;
    dci_ranges spare; /* host addresses behind the extents that have grown, which get room too */
    uintptr_t base;   /* of the new arena */
} mover;

static bool list_extent(mover *m, const dci_held_extent *extent, dci_extents *list)
{
    dci_held_extent padded = *extent;
    uintptr_t end = dci_addresses_of(extent).to;
    uint64_t spare =
        extent->has_grown ? dci_room_to_grow(m->site->inventory, end, extent->bytes) : 0;
    padded.bytes += spare;
    return dci_add_range(&m->spare, end, end + spare) && dci_list_for_layout(list, &padded);
}

static bool list_extents(mover *m, dci_extents *list)
{
    const dci_inventory *inventory = m->site->inventory;
    dci_extent_cursor all = dci_extents_over(inventory, dci_is_current, (dci_range){0, UINT64_MAX});
    for (const dci_held_extent *extent; (extent = dci_next_extent(&all));)
        if (!list_extent(m, extent, list))
            return false;
    dci_ordered_cursor refs = {&inventory->refs, 0, 0};
    for (const dci_held_slot *ref; (ref = dci_next_held_slot(&refs, UINT64_MAX));)
        if (dci_extent_for(inventory, ref->value, true) &&
            !DCI_PUSH(list, dci_make_extent(ref->value, 0, DCI_ROLE_REF)))
            return false;
    return DCI_SORT(list, inventory->options) && dci_join_ranges(&m->spare, inventory->options);
}

/* The promise is four times the most that was live, and 1 MiB. Only blocks of a few bytes, with
 * their padding, come near that. */
static uint64_t choose_size(const dci_inventory *inventory, uint64_t in_use)
{
    uint64_t old = inventory->space.bytes, size = in_use + dci_max(in_use, LEAST_SPARE);
    size = size <= old ? old : dci_max(size, 2 * old);
    uint64_t promised = 4 * inventory->peak + FREE_ALLOWANCE - 2 * DCI_MAX_ALIGN;
    return dci_max(dci_min(size, promised), in_use + in_use / 8);
}

static bool place_scratch(mover *m)
{
    const dci_inventory *inventory = m->site->inventory;
    const dci_scratches *old = &inventory->space.scratch;
    dci_layout *layout = &m->layout;
    uint64_t blocks = layout->bytes, scratch = 0;
    m->buffer_places = dci_allocate(old->count * sizeof *m->buffer_places);
    if (!m->buffer_places)
        return false;
    for (size_t i = 0; i < old->count; i++) {
        dci_scratch buffer = old->data[i];
        if (!m->survey.keeps_buffer[i])
            continue;
        scratch = dci_place_buffer(&buffer, scratch);
        m->buffer_places[i] = buffer.offset;
        layout->align = dci_max(layout->align, buffer.align);
        if (!DCI_PUSH(&layout->scratch, buffer))
            return false;
    }
    uint64_t spare = choose_size(inventory, blocks + scratch) - (blocks + scratch);
    /* Each kind gets its share of the spare room, and at least an eighth. */
    double share = (1 + 6 * (double)scratch / (double)(blocks + scratch)) / 8;
    uint64_t for_scratch = inventory->catalog->has_scratch ? (uint64_t)((double)spare * share) : 0;
    layout->scratch_start = dci_round_up(blocks + spare - for_scratch, layout->align);
    layout->bytes = layout->scratch_start + scratch + for_scratch;
    layout->largest_scratch_shift = inventory->space.largest_scratch_shift;
    for (size_t i = 0; i < old->count; i++)
        m->buffer_places[i] =
            m->survey.keeps_buffer[i] ? m->buffer_places[i] + layout->scratch_start : 0;
    DCI_EACH (buffer, &layout->scratch)
        buffer->offset += layout->scratch_start;
    return true;
}

static dc_status lay_out(mover *m)
{
    dci_findings findings = {0};
    dci_request request = m->site->host;
    /* A failure can then be named only by its member, but no host memory is read for it. */
    request.root_count = 0;
    /* The send has checked the limit, which the spare room is not part of. */
    dci_options options = *request.options;
    options.max_bytes = DCI_MAX_BYTES;
    request.options = &options;
    dc_status status = list_extents(m, &findings.extents)
                           ? dci_lay_out(&m->layout, &request, &findings, NULL)
                           : DCI_NO_MEMORY();
    dci_findings_free(&findings);
    DCI_TRY(status);
    DCI_EACH (spare, &m->spare)
        m->layout.payload -= spare->to - spare->from;
    return place_scratch(m) ? DC_OK : DCI_NO_MEMORY();
}

/* ---- From old offsets to new ones ---- */

static bool move_in_scratch(const mover *m, const dci_scratch *buffer, int64_t *offset)
{
    uint64_t place = buffer ? m->buffer_places[buffer - m->site->inventory->space.scratch.data] : 0;
    *offset += place ? (int64_t)(place - buffer->offset) : 0;
    return place;
}

static bool move_in_blocks(const mover *m, int64_t *offset, int64_t shift, bool or_end)
{
    for (int64_t back = 0; back <= or_end; back++) {
        uintptr_t address = dci_held_address(m->site->inventory, dci_is_old,
                                             (uint64_t)(*offset + shift - back), false);
        bool stays = address && dci_extent_for(m->site->inventory, address, false);
        const dci_piece *piece = stays ? dci_piece_of(&m->layout, address, NULL) : NULL;
        if (piece) {
            *offset = (int64_t)dci_offset_in(piece, address) + back - shift;
            return true;
        }
    }
    return false;
}

/* The word for a pointer to this old offset, or 0 if what it led to is gone. */
static dci_slot translate(const mover *m, const dci_held_slot *slot, int64_t target, int64_t shift)
{
    bool is_scratch = slot && dci_is_scratch_slot(slot->word);
    /* A kernel may point other slots into scratch too. A shifted one's target says nothing of that.
     */
    bool may_be_in_scratch =
        is_scratch ||
        (!shift && (!slot || (uint64_t)target > m->site->inventory->space.scratch_start));
    bool moved =
        (may_be_in_scratch && move_in_scratch(m, dci_buffer_for(&m->survey, target), &target)) ||
        move_in_blocks(m, &target, shift, true);
    return moved ? dci_slot_to(target) : 0;
}

static bool add_move(mover *m, uint64_t from, uint64_t to, uint64_t bytes)
{
    dci_move move = {m->site->placement.base + from, m->base + to, bytes};
    dci_move *last = m->transfer.moves.count ? DCI_LAST(&m->transfer.moves) : NULL;
    /* Blocks that keep their distance go as one, with the padding between them. */
    if (!last || last->to - last->from != move.to - move.from ||
        move.to - (last->to + last->bytes) > DCI_MAX_ALIGN)
        return DCI_PUSH(&m->transfer.moves, move);
    last->bytes = move.to + bytes - last->to;
    return true;
}

static bool list_moves(mover *m, size_t new_buffers)
{
    const dci_inventory *inventory = m->site->inventory;
    for (const dci_piece *piece = m->layout.pieces; piece < dci_pieces_end(&m->layout); piece++) {
        dci_range rest = {piece->source, piece->source + dci_piece_bytes(piece)}, stretch;
        for (const dci_held_extent *old;
             (old = dci_next_stretch(inventory, dci_is_old, &rest, &stretch));)
            if (!add_move(m, dci_held_offset(old, stretch.from), dci_offset_in(piece, stretch.from),
                          stretch.to - stretch.from))
                return false;
    }
    const dci_scratches *old = &inventory->space.scratch;
    for (size_t i = 0; i < old->count - new_buffers; i++)
        if (m->buffer_places[i] &&
            !add_move(m, old->data[i].offset, m->buffer_places[i], old->data[i].bytes))
            return false;
    return true;
}

/* A value that leads nowhere stays as it is, so that the way back reports it. But one that the host
 * sent is not followed, and becomes NULL as it would have in a first copy. */
static bool list_slot(mover *m, size_t index)
{
    const dci_inventory *inventory = m->site->inventory;
    const dci_surveyed_slot *surveyed = &m->survey.slots.data[index];
    uint64_t *value = &m->survey.values[index], base = m->site->placement.base;
    int64_t offset = (int64_t)surveyed->offset;
    bool is_row = surveyed->offset >= inventory->space.scratch_start;
    if (!m->survey.is_needed[index] ||
        !(is_row ? move_in_scratch(m, dci_buffer_at(&inventory->space.scratch, surveyed->offset),
                                   &offset)
                 : move_in_blocks(m, &offset, 0, false)))
        return true;
    dci_slot word = *value ? translate(m, surveyed->slot, (int64_t)(*value - base),
                                       dci_surveyed_shift(&m->survey, index))
                           : 0;
    if (is_row && !DCI_PUSH(&m->rows, (dci_row){(uint64_t)offset, DCI_SLOT_SCRATCH | word}))
        return false;
    if (!*value ||
        (!word && !(surveyed->slot && *value == dci_slot_value(surveyed->slot->word, base))))
        return true;
    *value = dci_slot_value(word, m->base) | m->survey.tags[index];
    return dci_add_segment(&m->transfer.segments, m->base + (uint64_t)offset,
                           dci_slot_addresses((uintptr_t)value));
}

static bool list_slots(mover *m, size_t new_buffers)
{
    dci_inventory *inventory = m->site->inventory;
    const dci_space *space = &inventory->space;
    for (size_t i = 0; i < m->survey.slots.count; i++)
        if (!list_slot(m, i))
            return false;
    uint64_t first_new =
        new_buffers ? space->scratch.data[space->scratch.count - new_buffers].offset : UINT64_MAX;
    for (size_t i = DCI_LOWER_BOUND(&space->rows, first_new); i < space->rows.count; i++) {
        int64_t offset = (int64_t)space->rows.data[i].offset;
        (void)move_in_scratch(m, dci_buffer_at(&space->scratch, (uint64_t)offset), &offset);
        dci_slot word = translate(m, NULL, dci_slot_target(space->rows.data[i].word), 0);
        if (!DCI_PUSH(&m->rows, (dci_row){(uint64_t)offset, DCI_SLOT_SCRATCH | word}))
            return false;
    }
    uint64_t pointers = inventory->pointers;
    DCI_EACH (row, &space->rows)
        pointers -= (row->word & DCI_SLOT_POINTS) != 0;
    DCI_EACH (row, &m->rows)
        pointers += (row->word & DCI_SLOT_POINTS) != 0;
    return dci_set_number(inventory, &inventory->pointers, pointers);
}

/* ---- The inventory follows ---- */

static bool translate_words(mover *m)
{
    dci_inventory *inventory = m->site->inventory;
    dci_ordered_cursor cursor = {&inventory->slots, 0, 0};
    for (dci_held_slot *slot; (slot = dci_next_held_slot(&cursor, DCI_ROOT_SLOT));) {
        if (!(slot->word & DCI_SLOT_POINTS))
            continue;
        dci_slot word = translate(m, slot, dci_slot_target(slot->word), slot->shift);
        if (!dci_set_word(inventory, slot, dci_retarget(slot->word, word)))
            return false;
    }
    return true;
}

static bool adopt(mover *m)
{
    dci_inventory *inventory = m->site->inventory;
    if (!translate_words(m) || !dci_replace_space(inventory) ||
        !dci_open_space(&inventory->space, &m->layout) ||
        !DCI_APPEND(&inventory->space.rows, m->rows.data, m->rows.count) ||
        !dci_set_number(inventory, &inventory->payload, m->layout.payload))
        return false;
    DCI_EACH (gone, &inventory->gone_extents)
        if (!dci_set_cell(inventory, *gone, NULL))
            return false;
    dci_extent_cursor all = dci_extents_over(inventory, dci_is_current, (dci_range){0, UINT64_MAX});
    const dci_piece *piece = NULL;
    for (dci_held_extent *extent; (extent = dci_next_extent(&all));) {
        piece = dci_piece_of(&m->layout, extent->start, piece);
        const dci_entry *cell =
            dci_ordered_floor(&inventory->space.cells, dci_offset_in(piece, extent->start));
        if (!dci_set_cell(inventory, extent, cell->object))
            return false;
    }
    DCI_EACH (spare, &m->spare)
        dci_extent_for(inventory, spare->from, true)->cell->uniform.to = spare->from;
    return true;
}

static dc_status move(mover *m, size_t new_buffers, bool has_variants, dci_arena *arena)
{
    dci_site *site = m->site;
    DCI_TRY(dci_survey_arena(&m->survey, site, new_buffers, has_variants));
    DCI_TRY(lay_out(m));
    arena->bytes = m->layout.bytes + (m->layout.align - DCI_ARENA_ALIGN);
    DCI_TRY(dci_device_allocate(site->device, arena->bytes, &arena->memory));
    m->base = dci_round_up((uintptr_t)arena->memory, m->layout.align);
    arena->data = (char *)m->base;
    dci_range root = dci_root_addresses(site);
    const dci_piece *piece = root.from < root.to ? dci_piece_of(&m->layout, root.from, NULL) : NULL;
    uint64_t offset = piece ? dci_offset_in(piece, root.from) : 0;
    arena->root = piece ? arena->data + offset : NULL;
    if (!list_moves(m, new_buffers))
        return DCI_NO_MEMORY();
    DCI_TRY(dci_scatter(&m->transfer, DCI_WAIT));
    m->transfer.moves.count = 0;
    if (!list_slots(m, new_buffers) || !adopt(m))
        return DCI_NO_MEMORY();
    site->placement.base = m->base;
    site->placement.root = (dci_range){offset, offset + (root.to - root.from)};
    return dci_scatter(&m->transfer, DCI_WAIT);
}

dc_status dci_lay_out_anew(dci_site *site, size_t new_buffers, bool has_variants, dci_arena *arena)
{
    mover m = {.site = site, .transfer = dci_scattered_at(site)};
    *arena = (dci_arena){0};
    dc_status status = move(&m, new_buffers, has_variants, arena);
    dci_close_survey(&m.survey);
    dci_layout_free(&m.layout);
    dci_free(m.buffer_places);
    dci_scattered_free(&m.transfer);
    DCI_FREE(&m.rows);
    DCI_FREE(&m.spare);
    return status;
}
