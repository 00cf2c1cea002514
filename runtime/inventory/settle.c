/* Writes the inventory back as a record, for the calls that move a whole mirror or a range.
 *
 * Every byte keeps its offset. The extents of a cell that overlap or touch become a block, which is
 * cut into pieces as in a first copy. The record is left stale, so that a walk finds out what the
 * counts that travelled by themselves have unlinked. */
#include "inventory.h"
#include "layout/blocks.h"

typedef struct {
    uint64_t offset;
    const dci_held_extent *extent;
} placed_extent;

/* A piece's flags are those of its extents' forms. An extent here has flags of its own, so there is
 * a stand-in form for each way to travel, with and without slots, linked and not. */
enum { WITH_SLOTS = DCI_TRAVEL + 1, UNLINKED = 2 * WITH_SLOTS, STAND_INS = 2 * UNLINKED };

typedef struct {
    const dci_inventory *inventory;
    dci_record record;
    DCI_ARRAY_OF(placed_extent) placed;
    dci_extents extents;
    DCI_ARRAY_OF(dci_piece) pieces;
    DCI_ARRAY_OF(uint64_t) seams;
} settler;

static bool list_extents(settler *s)
{
    dci_extent_cursor all =
        dci_extents_over(s->inventory, dci_is_current, (dci_range){0, UINT64_MAX});
    for (const dci_held_extent *extent; (extent = dci_next_extent(&all));)
        if (!DCI_PUSH(&s->placed, (placed_extent){extent->offset, extent}))
            return false;
    if (!DCI_SORT(&s->placed, s->inventory->options))
        return false;
    DCI_EACH (placed, &s->placed) {
        const dci_held_extent *e = placed->extent;
        uint32_t stand_in = e->travel | (e->has_slots ? WITH_SLOTS : 0) |
                            (!e->links || e->form->reserved ? UNLINKED : 0);
        if (!DCI_PUSH(&s->extents, dci_make_extent(e->start, e->bytes, stand_in)) ||
            (e->form->travel == DCI_BACK &&
             !DCI_PUSH(&s->record.contents.outputs, dci_addresses_of(e))))
            return false;
    }
    return DCI_SORT(&s->record.contents.outputs, s->inventory->options);
}

static bool add_block(settler *s, const dci_block_reader *reader, size_t *index)
{
    const dci_held_extent *first = s->placed.data[*index].extent;
    dci_block block = {.from = *index, .start = first->start, .end = first->start};
    for (; *index < s->placed.count; ++*index) {
        const dci_held_extent *e = s->placed.data[*index].extent;
        if (e->cell != first->cell || e->start > block.end)
            break;
        if (e != first && e->start == block.end && !DCI_PUSH(&s->seams, e->offset))
            return false;
        block.end = dci_max(block.end, e->start + e->bytes);
    }
    block.to = *index;
    size_t count = dci_cut_pieces(reader, &block, first->offset, NULL);
    if (!DCI_RESERVE(&s->pieces, s->pieces.count + count))
        return false;
    s->pieces.count +=
        dci_cut_pieces(reader, &block, first->offset, s->pieces.data + s->pieces.count);
    if (dci_held_offset(first, block.end) < first->cell->offsets.to)
        DCI_LAST(&s->pieces)->bytes_and_flags |= DCI_END_POINTED;
    return DCI_PUSH(&s->record.layout.block_starts, (dci_block_start){block.start, first->offset});
}

static bool cut_pieces(settler *s)
{
    dci_form stand_ins[STAND_INS];
    const dci_form *forms[STAND_INS];
    for (unsigned i = 0; i < STAND_INS; i++) {
        stand_ins[i] = (dci_form){
            .travel = i & DCI_TRAVEL, .plain = !(i & WITH_SLOTS), .reserved = i & UNLINKED};
        forms[i] = &stand_ins[i];
    }
    const dci_block_reader reader = {s->extents.data, s->extents.count, forms, 0};
    for (size_t i = 0; i < s->placed.count;)
        if (!add_block(s, &reader, &i))
            return false;
    return DCI_SORT(&s->record.layout.block_starts, s->inventory->options);
}

static void widen(dci_range *range, const dci_piece *piece)
{
    *range = (dci_range){range->to ? range->from : piece->offset, dci_piece_end(piece)};
}

static bool write_layout(settler *s)
{
    const dci_space *space = &s->inventory->space;
    dci_layout *layout = &s->record.layout;
    if (!list_extents(s) || !cut_pieces(s) ||
        !DCI_APPEND(&layout->scratch, space->scratch.data, space->scratch.count))
        return false;
    dci_range back = {0};
    DCI_EACH (piece, &s->pieces) {
        unsigned flags = dci_piece_flags(piece);
        if (flags & DCI_ANY_BACK)
            widen(&back, piece);
        if (flags & DCI_HOLDS_SLOTS)
            widen(&layout->with_slots, piece);
        layout->send_end = flags & DCI_NAMED_SENDS ? dci_piece_end(piece) : layout->send_end;
        layout->has_holes |= !(flags & DCI_SEND);
    }
    layout->pieces = s->pieces.data;
    layout->piece_count = s->pieces.count;
    layout->seams = s->seams.data;
    layout->seam_count = s->seams.count;
    s->pieces.data = NULL;
    s->seams.data = NULL;
    layout->back_start = back.from;
    layout->back_end = back.to;
    layout->bytes = space->bytes;
    layout->align = space->align;
    layout->scratch_start = space->scratch_start;
    layout->largest_scratch_shift = space->largest_scratch_shift;
    layout->payload = s->inventory->payload;
    layout->blocks = layout->block_starts.count;
    return true;
}

static bool write_slots(settler *s)
{
    const dci_inventory *inventory = s->inventory;
    dci_slot_table *table = &s->record.slots;
    dci_rows all = {0};
    bool done = DCI_APPEND(&all, inventory->space.rows.data, inventory->space.rows.count);
    dci_ordered_cursor cursor = {&inventory->slots, 0, 0};
    const dci_piece *piece = NULL;
    for (const dci_held_slot *slot; done && (slot = dci_next_held_slot(&cursor, DCI_ROOT_SLOT));) {
        piece = dci_piece_of(&s->record.layout, slot->at, piece);
        done = DCI_PUSH(&all, (dci_row){dci_offset_in(piece, slot->at), slot->word});
    }
    done = done && DCI_SORT(&all, inventory->options) &&
           dci_slot_table_init(table, inventory->space.bytes, all.count);
    for (size_t tile = 0, i = 0; done && tile <= table->tile_count; tile++) {
        table->tiles[tile] = i;
        for (; i < all.count && all.data[i].offset >> DCI_TILE_BITS == tile; i++) {
            table->slots[i] = all.data[i].word | (all.data[i].offset & DCI_SLOT_POSITION);
            table->pointers += (table->slots[i] & DCI_SLOT_POINTS) != 0;
        }
    }
    DCI_FREE(&all);
    return done;
}

static bool write_tag_masks(settler *s)
{
    if (!s->inventory->catalog->tag_masks.count)
        return true;
    dci_ordered_cursor cursor = {&s->inventory->slots, 0, 0};
    const dci_piece *piece = NULL;
    for (const dci_held_slot *slot; (slot = dci_next_held_slot(&cursor, DCI_ROOT_SLOT));) {
        piece = dci_piece_of(&s->record.layout, slot->at, piece);
        if (!dci_add_tag_mask(&s->record.slots, dci_offset_in(piece, slot->at), slot->tag_mask))
            return false;
    }
    return true;
}

/* A read for each stretch of known bytes in a word. */
static bool write_reads(settler *s)
{
    dci_findings *found = &s->record.contents.found;
    dci_ordered_cursor cursor = {&s->inventory->counts, 0, 0};
    for (const dci_entry *word; (word = dci_ordered_next(&cursor, UINT64_MAX));) {
        char *values = dci_pool_copy(&found->values, &word->number, sizeof word->number);
        for (uint64_t bits = word->tie; bits;) {
            unsigned first = (unsigned)__builtin_ctzll(bits);
            uint16_t bytes = (uint16_t)__builtin_ctzll(~(bits >> first));
            if (!values || !DCI_PUSH(&found->reads,
                                     (dci_read){word->key + first, values + first, 0, 1, bytes}))
                return false;
            bits &= UINT64_MAX << (first + bytes);
        }
    }
    return true;
}

static bool is_root_shared(const dci_inventory *inventory, dci_range root)
{
    dci_extent_cursor cursor = dci_extents_over(inventory, dci_is_linked, root);
    size_t links = 0;
    for (const dci_held_extent *extent; (extent = dci_next_extent(&cursor));)
        links += extent->links;
    return links > 1;
}

dc_status dci_settle(dci_record *record, dci_inventory *inventory, dci_range root)
{
    settler s = {.inventory = inventory};
    bool done = write_layout(&s) && write_slots(&s) && write_tag_masks(&s) && write_reads(&s);
    DCI_FREE(&s.placed);
    DCI_FREE(&s.extents);
    DCI_FREE(&s.pieces);
    DCI_FREE(&s.seams);
    if (!done) {
        dci_record_free(&s.record);
        return DCI_NO_MEMORY();
    }
    s.record.layout.root_shared = is_root_shared(inventory, root);
    s.record.layout.counts_can_redirect = record->layout.counts_can_redirect;
    s.record.has_variants = record->has_variants;
    s.record.contents.has_guessed_reads = record->contents.has_guessed_reads;
    s.record.revisions = record->revisions;
    s.record.stale = record->stale;
    s.record.stale.reach = s.record.stale.directions = s.record.stale.contexts = true;
    s.record.stale.scratch = true;
    dci_record_free(record);
    *record = s.record;
    inventory->is_ahead = false;
    return DC_OK;
}
