/* Adds and removes extents and slots, and notes each step so that it can be undone.
 *
 * A step is noted before it is made. Something new joins the maps at once, and something that goes
 * leaves them only when the changes are kept. So neither way of closing the journal needs memory.
 */
#include "inventory.h"

#include <assert.h>

typedef struct dci_journal_entry {
    enum { NEW_SLOT, GONE_SLOT, CUT_TARGETS, SET_NUMBER, SET_WORD, SET_CELL, NEW_SPACE } step;
    void *object;
    union {
        uint64_t number;
        dci_cell *cell;
    } before;
} entry;

static bool note(dci_inventory *inventory, entry e)
{
    return DCI_PUSH(&inventory->journal, e);
}

/* ---- Extents ---- */

static uint64_t hash_ancestors(uint64_t hash, const dci_ancestor *ancestor)
{
    for (; ancestor; ancestor = ancestor->next)
        hash = dci_key_hash(DCI_KEY(hash, ancestor->address));
    return hash;
}

static uint64_t identity_of(const dci_edge *edge)
{
    const dci_context *context = &edge->context;
    uint64_t hash = edge->bytes << DCI_FORM_BITS | edge->form->id;
    /* Two owners of one array may follow the pointers in different numbers of its elements. */
    if (dci_has_spare_elements(edge->form, edge->used, edge->bytes))
        hash = dci_key_hash(DCI_KEY(hash, edge->used));
    if (context->path) {
        hash = dci_key_hash(
            DCI_KEY(hash, (uintptr_t)context->path->frame->base.address, (uint64_t)context->index));
        for (unsigned level = 0; level < dci_min(context->path->depth, DCI_INDICES); level++)
            hash = dci_key_hash(DCI_KEY(hash, (uint64_t)context->path->index[level]));
        hash = hash_ancestors(hash, context->path->frame->ancestors);
    }
    return hash_ancestors(hash, context->ancestors);
}

static unsigned class_of(uint64_t bytes)
{
    return dci_log2(bytes) / 2;
}

static bool holds_structs(const dci_form *form)
{
    return form->type && form->type->member_count;
}

static void free_extent(dci_inventory *inventory, dci_held_extent *extent)
{
    dci_ordered_remove(&inventory->extents[class_of(extent->bytes)],
                       (dci_entry){extent->start, extent->identity, {extent}});
    if (holds_structs(extent->form))
        dci_ordered_remove(&inventory->structs,
                           (dci_entry){extent->form->id, extent->start, {extent}});
    if (extent->cell) {
        extent->cell->travel = 0;
        if (!--extent->cell->extents)
            dci_release_cell(&inventory->space, extent->cell);
    }
    dci_free(extent);
}

/* The context lies right behind the extent, so that the two are freed together. */
static dci_held_extent *add_extent(dci_inventory *inventory, const dci_edge *edge,
                                   uint64_t identity)
{
    size_t head = dci_round_up(sizeof(dci_held_extent), 16),
           tail = dci_context_bytes(&edge->context);
    dci_held_extents *all = &inventory->new_extents;
    dci_held_extent *extent = DCI_RESERVE(all, all->count + 1) ? dci_allocate(head + tail) : NULL;
    if (!extent)
        return NULL;
    *extent = (dci_held_extent){.start = edge->start,
                                .bytes = edge->bytes,
                                .used = edge->used,
                                .form = edge->form,
                                .context = edge->context,
                                .identity = identity,
                                .travel = edge->form->travel,
                                .is_new = true,
                                .has_slots = !edge->form->plain};
    all->data[all->count++] = extent;
    dci_pool pool = {.next = (char *)extent + head, .left = tail};
    (void)dci_move_context(&extent->context, &pool, NULL);
    assert(!pool.blocks);
    inventory->classes |= 1u << class_of(edge->bytes);
    bool listed =
        dci_ordered_add(&inventory->extents[class_of(edge->bytes)],
                        (dci_entry){edge->start, identity, {extent}}) &&
        (!holds_structs(edge->form) ||
         dci_ordered_add(&inventory->structs, (dci_entry){edge->form->id, edge->start, {extent}}));
    return listed ? extent : NULL;
}

dci_held_extent *dci_hold_extent(dci_inventory *inventory, const dci_edge *edge)
{
    assert(edge->bytes);
    uint64_t identity = identity_of(edge);
    dci_ordered_cursor cursor =
        dci_ordered_from(&inventory->extents[class_of(edge->bytes)], edge->start, identity);
    for (dci_entry *e; (e = dci_ordered_next(&cursor, edge->start + 1)) && e->tie == identity;)
        if (dci_is_current(e->object))
            return e->object;
    return add_extent(inventory, edge, identity);
}

static bool keeps_slots(const dci_held_extent *extent)
{
    return extent->has_slots && !extent->is_gone;
}

bool dci_drop_extent(dci_inventory *inventory, dci_held_extent *extent)
{
    assert(dci_is_unlinked(extent));
    if (!DCI_PUSH(&inventory->gone_extents, extent))
        return false;
    extent->is_gone = true;
    dci_ranges bare = {0};
    bool done = !extent->has_slots ||
                dci_add_unheld(&bare, inventory, keeps_slots, dci_addresses_of(extent));
    DCI_EACH (range, &bare) {
        dci_ordered_cursor cursor = dci_slots_touching(inventory, *range);
        for (dci_held_slot *slot; done && (slot = dci_next_held_slot(&cursor, range->to));)
            done = dci_drop_slot(inventory, slot);
    }
    DCI_FREE(&bare);
    return done;
}

bool dci_set_cell(dci_inventory *inventory, dci_held_extent *extent, dci_cell *cell)
{
    /* Without a new space it is a new extent's first cell, which it gives up when it is undone. */
    if (inventory->has_new_space &&
        !note(inventory, (entry){SET_CELL, extent, {.cell = extent->cell}}))
        return false;
    extent->cell = cell;
    if (!cell)
        return true;
    extent->offset = cell->offsets.from + (extent->start - cell->source);
    bool is_alike = !cell->extents++ || cell->travel == extent->travel;
    bool is_plain = !dci_is_walked(extent->form) && extent->links && !extent->form->reserved;
    cell->travel = is_alike && is_plain ? extent->travel : 0;
    return true;
}

/* ---- Slots ---- */

static void free_slot(dci_inventory *inventory, dci_held_slot *slot)
{
    dci_ordered_remove(&inventory->slots, (dci_entry){slot->at, 0, {slot}});
    if (slot->is_ref)
        dci_ordered_remove(&inventory->refs, (dci_entry){slot->value, slot->at, {slot}});
    dci_free(slot);
}

static bool points(dci_slot word)
{
    return word & DCI_SLOT_POINTS;
}

bool dci_add_slot(dci_inventory *inventory, dci_held_slot *slot)
{
    if (!note(inventory, (entry){NEW_SLOT, slot, {0}})) {
        dci_free(slot);
        return false;
    }
    slot->is_new = true;
    inventory->scratch_payload += slot->need_bytes;
    inventory->pointers += points(slot->word);
    inventory->has_empty_pointers |= slot->value && !slot->target_count && !slot->is_ref &&
                                     !slot->vector_word && !dci_is_scratch_slot(slot->word);
    for (unsigned i = 0; i < slot->target_count; i++)
        slot->targets[i]->links++;
    return dci_ordered_add(&inventory->slots, (dci_entry){slot->at, 0, {slot}}) &&
           (!slot->is_ref ||
            dci_ordered_add(&inventory->refs, (dci_entry){slot->value, slot->at, {slot}}));
}

bool dci_cut_targets(dci_inventory *inventory, dci_held_slot *slot, unsigned count)
{
    if (count >= slot->target_count)
        return true;
    if (!DCI_APPEND(&inventory->weakened, slot->targets + count, slot->target_count - count) ||
        !note(inventory, (entry){CUT_TARGETS, slot, {slot->target_count}}))
        return false;
    while (slot->target_count > count)
        slot->targets[--slot->target_count]->links--;
    return true;
}

bool dci_drop_slot(dci_inventory *inventory, dci_held_slot *slot)
{
    if (!dci_cut_targets(inventory, slot, 0) || !note(inventory, (entry){GONE_SLOT, slot, {0}}))
        return false;
    slot->is_gone = true;
    inventory->scratch_payload -= slot->need_bytes;
    inventory->pointers -= points(slot->word);
    return true;
}

static void write_word(dci_inventory *inventory, dci_held_slot *slot, dci_slot word)
{
    inventory->pointers += (uint64_t)points(word) - points(slot->word);
    slot->word = word;
}

bool dci_set_word(dci_inventory *inventory, dci_held_slot *slot, dci_slot word)
{
    if (word != slot->word && !note(inventory, (entry){SET_WORD, slot, {slot->word}}))
        return false;
    write_word(inventory, slot, word);
    return true;
}

bool dci_set_need(dci_inventory *inventory, dci_held_slot *slot, uint64_t need, uint64_t bytes)
{
    return dci_set_number(inventory, &inventory->scratch_payload,
                          inventory->scratch_payload - slot->need_bytes + bytes) &&
           dci_set_number(inventory, &slot->need_bytes, bytes) &&
           dci_set_number(inventory, &slot->need, need);
}

/* ---- The rest ---- */

bool dci_set_number(dci_inventory *inventory, uint64_t *number, uint64_t value)
{
    if (value != *number && !note(inventory, (entry){SET_NUMBER, number, {*number}}))
        return false;
    *number = value;
    return true;
}

const dci_space *dci_replace_space(dci_inventory *inventory)
{
    dci_space *old = dci_allocate(sizeof *old);
    if (!old || !note(inventory, (entry){NEW_SPACE, old, {0}})) {
        dci_free(old);
        return NULL;
    }
    *old = inventory->space;
    inventory->space = (dci_space){0};
    inventory->has_new_space = true;
    return old;
}

static void close_journal(dci_inventory *inventory)
{
    DCI_FREE(&inventory->journal);
    DCI_FREE(&inventory->new_extents);
    DCI_FREE(&inventory->gone_extents);
    DCI_FREE(&inventory->weakened);
    DCI_FREE(&inventory->doubtful);
    inventory->has_new_space = false;
}

void dci_keep_changes(dci_inventory *inventory)
{
    inventory->is_ahead |= inventory->journal.count || inventory->gone_extents.count;
    DCI_EACH (e, &inventory->journal) {
        if (e->step == NEW_SLOT) {
            ((dci_held_slot *)e->object)->is_new = false;
        } else if (e->step == GONE_SLOT) {
            free_slot(inventory, e->object);
        } else if (e->step == NEW_SPACE) {
            dci_space_free(e->object);
            dci_free(e->object);
        }
    }
    DCI_EACH (extent, &inventory->new_extents)
        (*extent)->is_new = (*extent)->keeps_contents = false;
    DCI_EACH (extent, &inventory->gone_extents) {
        dci_range addresses = dci_addresses_of(*extent);
        free_extent(inventory, *extent);
        dci_forget_counts(inventory, addresses);
    }
    close_journal(inventory);
}

static void undo(dci_inventory *inventory, const entry *e)
{
    dci_held_slot *slot = e->object;
    dci_held_extent *extent = e->object;
    switch (e->step) {
    case NEW_SLOT:
        while (slot->target_count)
            slot->targets[--slot->target_count]->links--;
        write_word(inventory, slot, 0);
        inventory->scratch_payload -= slot->need_bytes;
        free_slot(inventory, slot);
        break;
    case GONE_SLOT:
        slot->is_gone = false;
        inventory->scratch_payload += slot->need_bytes;
        inventory->pointers += points(slot->word);
        break;
    case CUT_TARGETS:
        while (slot->target_count < e->before.number)
            slot->targets[slot->target_count++]->links++;
        break;
    case SET_NUMBER:
        *(uint64_t *)e->object = e->before.number;
        break;
    case SET_WORD:
        write_word(inventory, slot, e->before.number);
        break;
    case SET_CELL:
        extent->cell = e->before.cell;
        if (extent->cell)
            extent->offset = extent->cell->offsets.from + (extent->start - extent->cell->source);
        break;
    case NEW_SPACE:
        dci_space_free(&inventory->space);
        inventory->space = *(dci_space *)e->object;
        dci_free(e->object);
        break;
    }
}

void dci_undo_changes(dci_inventory *inventory)
{
    for (size_t i = inventory->journal.count; i > 0; i--)
        undo(inventory, &inventory->journal.data[i - 1]);
    DCI_EACH (extent, &inventory->gone_extents)
        (*extent)->is_gone = false;
    DCI_EACH (extent, &inventory->new_extents)
        free_extent(inventory, *extent);
    close_journal(inventory);
}

static void free_objects(dci_ordered *map)
{
    dci_ordered_cursor cursor = {map, 0, 0};
    for (dci_entry *e; (e = dci_ordered_next(&cursor, UINT64_MAX));)
        dci_free(e->object);
    dci_ordered_free(map);
}

void dci_inventory_free(dci_inventory *inventory)
{
    if (!inventory)
        return;
    dci_undo_changes(inventory);
    for (size_t size_class = 0; size_class < DCI_SIZE_CLASSES; size_class++)
        free_objects(&inventory->extents[size_class]);
    free_objects(&inventory->slots);
    dci_ordered_free(&inventory->structs);
    dci_ordered_free(&inventory->refs);
    dci_ordered_free(&inventory->counts);
    dci_space_free(&inventory->space);
    DCI_FREE(&inventory->strays);
    dci_free(inventory);
}
