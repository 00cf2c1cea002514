/* Finds a place for each block of new extents, without moving any other. In order of preference:
 *
 *   1. Where its addresses lie already, and in free room behind that. It must, if it overlaps an
 *      extent that remains.
 *   2. In free room.
 *   3. In the room of a cell that the same call empties. This comes last, since a kernel may have
 *      kept a pointer to it, which is better found dangling than leading to other data.
 *
 * If none will do, the mirror needs a new layout. An array that grows at its address gets twice the
 * room where there is that, so that it seldom moves. */
#include "inventory.h"
#include "layout/blocks.h"

typedef struct {
    uintptr_t start;
    dci_held_extent *extent;
} newcomer;

typedef struct {
    dci_inventory *inventory;
    DCI_ARRAY_OF(newcomer) newcomers;
    dci_extents extents; /* the same, for the block reader */
    bool has_counted_cells;
    size_t next_gone;
    bool fits, is_in_place;
} placer;

bool dci_list_for_layout(dci_extents *list, const dci_held_extent *extent)
{
    /* A struct with a flexible array lies as an array does, but only its own form has a DC_ALIGN.
     */
    const dci_form *form = extent->form;
    form = form->flexible && !form->forced_align ? form->shape->whole : form;
    return DCI_PUSH(list, dci_make_extent(extent->start, extent->bytes, form->id));
}

uint64_t dci_room_to_grow(const dci_inventory *inventory, uintptr_t end, uint64_t bytes)
{
    dci_range rest = {end, end + bytes + 1}, next;
    return dci_next_stretch(inventory, dci_is_current, &rest, &next)
               ? dci_max(next.from - end, 1) - 1
               : bytes;
}

static uint64_t spare_for(const placer *p, const dci_block *block)
{
    for (size_t i = block->from; i < block->to; i++)
        if (p->newcomers.data[i].extent->has_grown)
            return dci_room_to_grow(p->inventory, block->end, p->newcomers.data[i].extent->bytes);
    return 0;
}

/* The cells that a block's addresses have already. */
typedef struct {
    dci_cell *cell;
    bool is_bound, is_split; /* it must lie there; and in another too */
} neighbours;

static void bind(neighbours *n, dci_cell *cell)
{
    n->is_split |= n->is_bound && n->cell != cell;
    n->is_bound = true;
    n->cell = cell;
}

/* A string is a new extent whenever its length is found to differ, even if the inventory had only
 * guessed it. This says whether the same string already touched the address `next`, from outside
 * the cell that holds it. The layout has parted the two then, and they may stay apart. */
static bool was_parted(const dci_inventory *inventory, const dci_held_extent *row, uintptr_t next,
                       const dci_cell *cell)
{
    if (!row->form->terminated)
        return false;
    dci_extent_cursor cursor =
        dci_extents_over(inventory, dci_is_old, (dci_range){row->start, row->start + 1});
    for (const dci_held_extent *old; (old = dci_next_extent(&cursor));)
        if (old->form == row->form && old->start == row->start &&
            next <= dci_addresses_of(old).to && old->cell != cell)
            return true;
    return false;
}

/* Programs cut rows from one allocation, and kernels rely on that. So a new row stays beside one of
 * the same table that the send has reached too. */
static void bind_to_row(const placer *p, neighbours *n, const dci_held_extent *row, uintptr_t next)
{
    const dci_form *form = row->form;
    if (!form->field || !form->level || !form->plain)
        return;
    dci_extent_cursor cursor =
        dci_extents_over(p->inventory, dci_remains, (dci_range){next, next + 1});
    for (const dci_held_extent *other; (other = dci_next_extent(&cursor));)
        if (other->form == form && other->visit == p->inventory->visit &&
            !was_parted(p->inventory, row, next, other->cell))
            bind(n, other->cell);
}

/* A struct that becomes an array of one needs room for a pointer past its end. If its cell has
 * none, only a new layout may move it. */
static void bind_to_twin(const placer *p, neighbours *n, const dci_held_extent *extent)
{
    dci_extent_cursor cursor =
        dci_extents_over(p->inventory, dci_is_old, (dci_range){extent->start, extent->start + 1});
    for (const dci_held_extent *old; (old = dci_next_extent(&cursor));)
        if (old->start == extent->start && old->bytes == extent->bytes &&
            old->form->type == extent->form->type && old->form->size == old->bytes)
            bind(n, old->cell);
}

static neighbours find_neighbours(const placer *p, const dci_block *block)
{
    neighbours n = {0};
    dci_extent_cursor cursor =
        dci_extents_over(p->inventory, dci_is_old, (dci_range){block->start, block->end});
    for (const dci_held_extent *old; (old = dci_next_extent(&cursor));) {
        if (!old->is_gone)
            bind(&n, old->cell);
        else if (!n.cell)
            n.cell = old->cell;
    }
    for (size_t i = block->from; i < block->to; i++) {
        const dci_held_extent *extent = p->newcomers.data[i].extent;
        dci_range rest = dci_addresses_of(extent), stretch;
        for (const dci_held_extent *old;
             extent->keeps_contents &&
             (old = dci_next_stretch(p->inventory, dci_is_old, &rest, &stretch));)
            bind(&n, old->cell);
        if (extent->start == block->start && extent->start + extent->bytes == block->end &&
            block->array)
            bind_to_twin(p, &n, extent);
        if (extent->start == block->start)
            bind_to_row(p, &n, extent, block->start - 1);
        if (extent->start + extent->bytes == block->end)
            bind_to_row(p, &n, extent, block->end);
    }
    return n;
}

static bool lies_well_in(const dci_block *block, const dci_cell *cell, dci_alignment alignment)
{
    uint64_t room = cell->offsets.to - cell->offsets.from;
    return block->start >= cell->source && block->end + block->array - cell->source <= room &&
           ((cell->offsets.from - cell->source) & alignment.mask) == alignment.delta;
}

/* If the call is undone, the cell keeps that room until it is freed. */
static void lengthen(placer *p, const dci_block *block, dci_cell *cell)
{
    dci_space *space = &p->inventory->space;
    uint64_t end = cell->offsets.from + (block->end + 1 - cell->source);
    if (block->start < cell->source || end <= cell->offsets.to)
        return;
    uint64_t limit = dci_widen_by_room(space, cell->offsets).to;
    if (end > limit)
        return;
    end = dci_min(end + spare_for(p, block), limit);
    dci_take_room(space, (dci_range){cell->offsets.to, end});
    cell->offsets.to = end;
}

/* The cell of an extent that has gone, if all others in it have too; else NULL. */
static dci_cell *next_emptied_cell(placer *p)
{
    const dci_held_extents *gone = &p->inventory->gone_extents;
    if (!p->has_counted_cells) {
        DCI_EACH (extent, gone)
            if ((*extent)->cell)
                (*extent)->cell->leaving = 0;
        DCI_EACH (extent, gone)
            if ((*extent)->cell)
                (*extent)->cell->leaving++;
    }
    p->has_counted_cells = true;
    while (p->next_gone < gone->count) {
        dci_cell *cell = gone->data[p->next_gone++]->cell;
        if (cell && !cell->rival && cell->leaving == cell->extents)
            return cell;
    }
    return NULL;
}

/* `*cell` is NULL if there is no room. */
static bool make_cell(placer *p, const dci_block *block, dci_alignment wanted, dci_cell **cell)
{
    dci_space *space = &p->inventory->space;
    uint64_t mask = wanted.mask | (DCI_LEAST_ALIGN - 1), bytes = block->end - block->start + 1;
    uint64_t spare = spare_for(p, block);
    dci_range room = dci_find_room(space, mask + bytes + spare);
    if (room.from == room.to && spare)
        room = dci_find_room(space, mask + bytes);
    dci_cell *rival = NULL;
    while (room.to - room.from < mask + bytes) {
        rival = next_emptied_cell(p);
        if (!rival)
            return true;
        room = dci_widen_by_room(space, rival->offsets);
    }
    uint64_t lead = (block->start + wanted.delta - room.from) & mask;
    room.to = dci_min(room.to, room.from + lead + bytes + spare);
    *cell = dci_add_cell(space, room, block->start - lead, (dci_range){block->start, block->end});
    if (!*cell)
        return false;
    dci_take_room(space, room);
    if (rival && dci_overlap(room, rival->offsets)) {
        rival->rival = *cell;
        (*cell)->rival = rival;
    }
    return true;
}

/* The first pass places the blocks that can stay, since a cell that gets one is not emptied. */
static bool place_block(placer *p, const dci_block *block, bool gives_room)
{
    dci_alignment wanted = dci_wanted_alignment(block);
    dci_cell *cell = NULL;
    if (p->newcomers.data[block->from].extent->cell)
        return true;
    p->fits = !block->conflict && wanted.mask < p->inventory->space.align;
    if (p->fits && gives_room) {
        if (!make_cell(p, block, wanted, &cell))
            return false;
        p->fits = cell;
        p->is_in_place = false;
    } else if (p->fits) {
        neighbours n = find_neighbours(p, block);
        if (n.cell && !n.is_split)
            lengthen(p, block, n.cell);
        if (n.cell && !n.is_split &&
            lies_well_in(block, n.cell, n.is_bound ? block->alignment : wanted))
            cell = n.cell;
        p->fits = cell || !n.is_bound;
    }
    for (size_t i = block->from; cell && i < block->to; i++)
        if (!dci_set_cell(p->inventory, p->newcomers.data[i].extent, cell))
            return false;
    if (cell && !gives_room)
        cell->travel = 0;
    return true;
}

/* The cell of an old extent with the same addresses, unless a new one with others overlaps it. */
static dci_cell *cell_of_twin(const dci_inventory *inventory, const dci_held_extent *extent)
{
    dci_cell *cell = NULL;
    dci_extent_cursor cursor = dci_extents_over(inventory, dci_is_any, dci_addresses_of(extent));
    for (const dci_held_extent *other; (other = dci_next_extent(&cursor));) {
        bool is_alike = other->start == extent->start && other->bytes == extent->bytes;
        if (other->is_new && !(is_alike && other->form->align == extent->form->align &&
                               other->form->forced_align == extent->form->forced_align))
            return NULL;
        cell = is_alike && !other->is_new ? other->cell : cell;
    }
    return cell;
}

static bool has_grown(const dci_inventory *inventory, const dci_held_extent *extent)
{
    dci_extent_cursor cursor =
        dci_extents_over(inventory, dci_is_old, (dci_range){extent->start, extent->start + 1});
    for (const dci_held_extent *old; (old = dci_next_extent(&cursor));)
        if (old->is_gone && old->start == extent->start && old->form == extent->form)
            return old->has_grown || old->bytes < extent->bytes;
    return false;
}

/* Bytes that only have a new owner stay where they are, whatever they touch. */
static bool stay_or_list(placer *p, dci_held_extent *extent)
{
    dci_cell *cell = cell_of_twin(p->inventory, extent);
    extent->has_grown = !cell && has_grown(p->inventory, extent);
    p->extents.count = 0;
    if (cell && !dci_list_for_layout(&p->extents, extent))
        return false;
    const dci_block_reader reader = {p->extents.data, 1, p->inventory->catalog->forms.data, 0};
    const dci_block block = cell ? dci_read_block(&reader, 0) : (dci_block){0};
    if (!cell || block.alignment.mask >= p->inventory->space.align ||
        !lies_well_in(&block, cell, block.alignment))
        return DCI_PUSH(&p->newcomers, (newcomer){extent->start, extent});
    bool done = dci_set_cell(p->inventory, extent, cell);
    cell->travel = 0;
    return done;
}

static bool place_all(placer *p)
{
    dci_inventory *inventory = p->inventory;
    DCI_EACH (extent, &inventory->new_extents)
        if (!(*extent)->is_gone && !stay_or_list(p, *extent))
            return false;
    p->extents.count = 0;
    if (!DCI_SORT(&p->newcomers, inventory->options))
        return false;
    DCI_EACH (n, &p->newcomers)
        if (!dci_list_for_layout(&p->extents, n->extent))
            return false;
    const dci_block_reader reader = {p->extents.data, p->extents.count,
                                     inventory->catalog->forms.data, 0};
    for (int pass = 0; pass < 2; pass++) {
        for (size_t i = 0; p->fits && i < reader.count;) {
            dci_block block = dci_read_block(&reader, i);
            if (!place_block(p, &block, pass))
                return false;
            i = block.to;
        }
    }
    return true;
}

bool dci_place_new_extents(dci_inventory *inventory, bool *fits, bool *is_in_place)
{
    placer p = {.inventory = inventory, .fits = true, .is_in_place = true};
    bool done = place_all(&p);
    *fits = p.fits;
    *is_in_place = p.fits && p.is_in_place;
    DCI_FREE(&p.newcomers);
    DCI_FREE(&p.extents);
    return done;
}
