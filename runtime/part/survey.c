/* The inventory knows where the slots are, unless kernels can switch a union or move a DC_SECTION.
 * Then a walk of the arena adds what it finds, and rules out the members that are not active. All
 * of them are read in one gather.
 *
 * Unlinked extents and scratch buffers stay only if a pointer leads to them from something that
 * stays. So they are marked, from the slots in the linked extents on. */
#include "survey.h"

#include "snapshot.h"

typedef struct {
    dci_edge_reader reader;
    dci_survey *survey;
    const dci_snapshot *snapshot;
} scout;

static bool note_entered(scout *s, const dci_edge *edge)
{
    bool has_slots = dci_is_followed(edge) && !edge->form->plain;
    uint64_t offset = has_slots ? dci_offset_of(s->survey->site, edge->start) : 0;
    return !has_slots || dci_add_range(&s->survey->entered, offset, offset + edge->used);
}

/* A 0 takes no entry, since that is what a missing one reads as. False if there is no memory. */
static bool remember(dci_table *table, uint64_t offset, uint64_t number)
{
    if (!number)
        return true;
    uint64_t *entry = dci_table_place(table, DCI_KEY(offset));
    if (entry)
        *entry = number;
    return entry;
}

static dci_verdict take(dci_edge_reader *reader, dci_edge *edge)
{
    scout *s = (scout *)reader;
    dci_survey *survey = s->survey;
    uintptr_t at = edge->slot < DCI_ROOT_SLOT ? dci_on_host(s->snapshot, edge->slot, false) : 0;
    uint64_t offset = dci_offset_of(survey->site, edge->slot);
    if (!note_entered(s, edge) ||
        (at && edge->in_union && !dci_add_range(&survey->active, offset, offset + sizeof(void *))))
        return DCI_GIVE_UP;
    if (!at || edge->kind == DCI_NOTE_HOST || edge->kind == DCI_NOTE_UNKNOWN)
        return DCI_ENTER;
    if (!remember(&survey->shifts, offset, (uint64_t)edge->shift) ||
        !remember(&survey->tag_masks, offset, edge->tag_mask))
        return DCI_GIVE_UP;
    return dci_held_slot_at(survey->site->inventory, at) ||
                   DCI_PUSH(&survey->slots, (dci_surveyed_slot){offset, NULL})
               ? DCI_ENTER
               : DCI_GIVE_UP;
}

static dc_status walk_arena(dci_survey *survey)
{
    const dci_site *site = survey->site;
    dci_snapshot snapshot;
    dci_open_snapshot(&snapshot, site, dci_is_old);
    scout s = {{.take = take, .is_deaf = true}, survey, &snapshot};
    dci_request request = site->host;
    dc_root *roots =
        dci_pool_copy(&s.reader.pool, request.roots, request.root_count * sizeof *roots);
    for (size_t i = 0; roots && i < request.root_count; i++) {
        uintptr_t address = (uintptr_t)roots[i].first;
        (void)snapshot.to_device.move(&snapshot.to_device, &address, NULL, NULL);
        roots[i].first = (void *)address;
    }
    request.roots = roots;
    request.source = &snapshot.source;
    request.goal = DCI_FIND_SLOTS;
    request.scratch_limit = 0;
    dc_status status = roots ? dci_read_edges(&s.reader, request) : DCI_NO_MEMORY();
    dci_close_edge_reader(&s.reader);
    dci_close_snapshot(&snapshot);
    DCI_TRY(status);
    return dci_join_ranges(&survey->entered, request.options) &&
                   dci_join_ranges(&survey->active, request.options)
               ? DC_OK
               : DCI_NO_MEMORY();
}

/* Whether a kernel has switched the slot's union to a member that has data there. */
static bool is_data_now(const dci_survey *survey, const dci_held_slot *slot, uint64_t offset)
{
    const dci_range offsets = dci_slot_addresses(offset);
    return slot->word & DCI_SLOT_IN_UNION && dci_set_covers(&survey->entered, offsets) &&
           !dci_set_covers(&survey->active, offsets);
}

static bool list_slots(dci_survey *survey, uint64_t new_scratch)
{
    const dci_inventory *inventory = survey->site->inventory;
    dci_ordered_cursor cursor = {&inventory->slots, 0, 0};
    for (dci_held_slot *slot; (slot = dci_next_held_slot(&cursor, DCI_ROOT_SLOT));) {
        bool is_sent = slot->visit == inventory->visit && !slot->stays;
        const dci_held_extent *holder =
            is_sent || (slot->word & DCI_SLOT_KIND) == DCI_SLOT_HOST
                ? NULL
                : dci_extent_over(inventory, dci_is_old, (dci_range){slot->at, slot->at + 1});
        uint64_t offset = holder ? dci_held_offset(holder, slot->at) : 0;
        if (holder && !is_data_now(survey, slot, offset) &&
            !DCI_PUSH(&survey->slots, (dci_surveyed_slot){offset, slot}))
            return false;
    }
    /* A kernel may also have set a row of scratch that began as NULL. */
    DCI_EACH (table, &inventory->space.scratch)
        for (uint64_t at = 0; !table->leaf && table->offset < new_scratch && at < table->bytes;
             at += sizeof(void *))
            if (!DCI_PUSH(&survey->slots, (dci_surveyed_slot){table->offset + at, NULL}))
                return false;
    return DCI_SORT(&survey->slots, inventory->options);
}

static dc_status read_slots(dci_survey *survey)
{
    const dci_site *site = survey->site;
    size_t count = survey->slots.count;
    dci_ranges words = {0};
    survey->values = dci_allocate(2 * count * sizeof *survey->values);
    if (!survey->values || !DCI_RESERVE(&words, count))
        return DCI_NO_MEMORY();
    survey->tags = survey->values + count;
    DCI_EACH (slot, &survey->slots)
        words.data[words.count++] = dci_slot_addresses(slot->offset);
    dci_transfer transfer = {
        .device = site->device, .staging = site->staging, .start = (char *)site->placement.base};
    dc_status status = count ? dci_read_words(&transfer, words.data, count, survey->values) : DC_OK;
    DCI_FREE(&words);
    for (size_t i = 0; !status && i < count; i++) {
        const dci_surveyed_slot *s = &survey->slots.data[i];
        /* The walk's mask comes first, since a kernel may have switched a union's member. */
        uint64_t tag_mask = dci_table_get(&survey->tag_masks, DCI_KEY(s->offset));
        if (!tag_mask && s->slot)
            tag_mask = s->slot->tag_mask;
        survey->tags[i] = survey->values[i] & tag_mask;
        survey->values[i] ^= survey->tags[i];
    }
    return status;
}

int64_t dci_surveyed_shift(const dci_survey *survey, size_t index)
{
    const dci_surveyed_slot *surveyed = &survey->slots.data[index];
    const dci_held_slot *slot = surveyed->slot;
    int64_t shift = (int64_t)dci_table_get(&survey->shifts, DCI_KEY(surveyed->offset));
    bool is_unchanged =
        slot && survey->values[index] == dci_slot_value(slot->word, survey->site->placement.base);
    return is_unchanged ? slot->shift : shift;
}

const dci_scratch *dci_buffer_for(const dci_survey *survey, int64_t target)
{
    uint64_t shifted = dci_table_get(&survey->shifted_buffers, DCI_KEY((uint64_t)target));
    return shifted ? (const dci_scratch *)shifted
                   : dci_buffer_at(&survey->site->inventory->space.scratch, (uint64_t)target);
}

/* ---- Marking ---- */

typedef DCI_ARRAY_OF(size_t) indices;

static bool need_slots_in(dci_survey *survey, dci_range offsets, indices *pending)
{
    for (size_t i = DCI_LOWER_BOUND(&survey->slots, offsets.from);
         i < survey->slots.count && survey->slots.data[i].offset < offsets.to; i++) {
        if (!survey->is_needed[i] && !DCI_PUSH(pending, i))
            return false;
        survey->is_needed[i] = true;
    }
    return true;
}

static bool is_unmarked(const dci_held_extent *extent)
{
    return dci_is_unlinked(extent) && !extent->is_marked;
}

static bool keep_extent(dci_survey *survey, dci_held_extent *extent, indices *pending)
{
    extent->is_marked = true;
    return need_slots_in(survey, (dci_range){extent->offset, extent->offset + extent->bytes},
                         pending);
}

static bool follow(dci_survey *survey, size_t index, indices *pending)
{
    const dci_inventory *inventory = survey->site->inventory;
    const dci_held_slot *slot = survey->slots.data[index].slot;
    int64_t target = (int64_t)(survey->values[index] - survey->site->placement.base);
    if (!survey->values[index])
        return true;
    bool is_shifted = slot && (slot->word & DCI_SLOT_KIND) == DCI_SLOT_SECTION;
    const dci_scratch *buffer = is_shifted ? NULL : dci_buffer_for(survey, target);
    if (buffer) {
        bool *is_kept = &survey->keeps_buffer[buffer - inventory->space.scratch.data];
        bool was_kept = *is_kept;
        *is_kept = true;
        return was_kept ||
               need_slots_in(survey, (dci_range){buffer->offset, buffer->offset + buffer->bytes},
                             pending);
    }
    uintptr_t address =
        !inventory->has_unlinked
            ? 0
            : dci_held_address(inventory, dci_is_old,
                               (uint64_t)(target + dci_surveyed_shift(survey, index)), true);
    dci_extent_cursor cursor = dci_extents_over(inventory, is_unmarked,
                                                (dci_range){address - (address != 0), address + 1});
    for (dci_held_extent *extent; address && (extent = dci_next_extent(&cursor));)
        if (!keep_extent(survey, extent, pending))
            return false;
    return true;
}

static bool mark(dci_survey *survey, indices *pending)
{
    const dci_inventory *inventory = survey->site->inventory;
    for (size_t i = 0; i < survey->slots.count; i++) {
        const dci_surveyed_slot *surveyed = &survey->slots.data[i];
        uintptr_t at = surveyed->slot
                           ? surveyed->slot->at
                           : dci_held_address(inventory, dci_is_old, surveyed->offset, false);
        survey->is_needed[i] =
            at && dci_extent_over(inventory, dci_is_linked, dci_slot_addresses(at));
        if (survey->is_needed[i] && !DCI_PUSH(pending, i))
            return false;
    }
    /* The rest of an extent whose count was lowered stays with it. */
    dci_extent_cursor all = dci_extents_over(inventory, is_unmarked, (dci_range){0, UINT64_MAX});
    for (dci_held_extent *extent; (extent = dci_next_extent(&all));)
        if (dci_extent_over(inventory, dci_is_linked, dci_addresses_of(extent)) &&
            !keep_extent(survey, extent, pending))
            return false;
    while (pending->count)
        if (!follow(survey, pending->data[--pending->count], pending))
            return false;
    return true;
}

static bool drop_unmarked(dci_inventory *inventory, bool drops)
{
    dci_extent_cursor all =
        dci_extents_over(inventory, dci_is_unlinked, (dci_range){0, UINT64_MAX});
    for (dci_held_extent *extent; (extent = dci_next_extent(&all));) {
        drops = drops && (extent->is_marked || dci_drop_extent(inventory, extent));
        extent->is_marked = false;
    }
    return drops;
}

static bool index_buffers(dci_survey *survey, size_t new_buffers)
{
    const dci_scratches *all = &survey->site->inventory->space.scratch;
    survey->keeps_buffer = dci_allocate_zeroed(all->count);
    for (size_t i = 0; survey->keeps_buffer && i < all->count; i++) {
        const dci_scratch *s = &all->data[i];
        survey->keeps_buffer[i] = i >= all->count - new_buffers;
        uint64_t *entry = s->shift ? dci_table_place(&survey->shifted_buffers,
                                                     DCI_KEY(s->offset - (uint64_t)s->shift))
                                   : &(uint64_t){0};
        if (!entry)
            return false;
        *entry = (uintptr_t)s;
    }
    return survey->keeps_buffer;
}

dc_status dci_survey_arena(dci_survey *survey, const dci_site *site, size_t new_buffers,
                           bool has_variants)
{
    dci_inventory *inventory = site->inventory;
    const dci_scratches *scratch = &inventory->space.scratch;
    *survey = (dci_survey){.site = site};
    if (has_variants || inventory->catalog->has_section)
        DCI_TRY(walk_arena(survey));
    uint64_t new_scratch =
        new_buffers ? scratch->data[scratch->count - new_buffers].offset : UINT64_MAX;
    if (!list_slots(survey, new_scratch) || !index_buffers(survey, new_buffers))
        return DCI_NO_MEMORY();
    DCI_TRY(read_slots(survey));
    indices pending = {0};
    survey->is_needed = dci_allocate_zeroed(survey->slots.count);
    bool done = drop_unmarked(inventory, survey->is_needed && mark(survey, &pending));
    DCI_FREE(&pending);
    return done ? DC_OK : DCI_NO_MEMORY();
}

void dci_close_survey(dci_survey *survey)
{
    DCI_FREE(&survey->slots);
    DCI_FREE(&survey->entered);
    DCI_FREE(&survey->active);
    dci_free(survey->values);
    dci_free(survey->is_needed);
    dci_free(survey->keeps_buffer);
    dci_table_free(&survey->shifts);
    dci_table_free(&survey->tag_masks);
    dci_table_free(&survey->shifted_buffers);
}
