/* Scratch has no source address to know it by. A buffer belongs to whichever pointer leads to it,
 * and kernels may swap those pointers, or move them along with the structs that hold them. So every
 * question here starts from a slot, and looks up the buffer at its target. */
#include "scratch.h"

#include "base/error.h"
#include "source/check.h"

bool dci_list_scratch_slots(dci_record *record, dci_range range, dci_ranges *view)
{
    dci_ranges *all = &record->scratch_slots;
    /* A short range is listed by itself, so that it costs no pass over all slots. */
    bool is_short = range.to - range.from <= DCI_TILE_BYTES;
    if (!record->has_scratch_slots) {
        all->count = 0;
        dci_slot_cursor at = dci_slots_from(&record->slots, is_short ? range.from : 0,
                                            is_short ? range.to : UINT64_MAX);
        while (dci_next_slot(&at))
            if (dci_is_scratch_slot(*at.slot) &&
                !DCI_PUSH(all, (dci_range){at.offset, at.offset + sizeof(void *)}))
                return false;
        record->has_scratch_slots = !is_short;
    }
    size_t first = DCI_LOWER_BOUND(all, range.from);
    *view = (dci_ranges){all->count ? all->data + first : NULL,
                         DCI_LOWER_BOUND(all, range.to) - first, 0};
    return true;
}

/* The buffer that a scratch slot points into, if it is `shift` bytes before its elements; or NULL.
 */
static const dci_scratch *buffer_of(const dci_layout *layout, const dci_slot *slot, int64_t shift)
{
    bool points = slot && dci_is_scratch_slot(*slot) && *slot & DCI_SLOT_POINTS;
    return points ? dci_buffer_at(&layout->scratch, (uint64_t)(dci_slot_target(*slot) + shift))
                  : NULL;
}

bool dci_are_moves_harmless(const dci_record *record, const dci_slot_changes *changes)
{
    const dci_layout *layout = &record->layout;
    DCI_EACH (change, changes) {
        if (!change->is_slot || !dci_is_scratch_slot(change->slot))
            continue;
        const dci_scratch *before =
            buffer_of(layout, dci_slot_at(&record->slots, change->offset), 0);
        const dci_scratch *after = buffer_of(layout, &change->slot, 0);
        if (!before || !after || layout->largest_scratch_shift || before->bytes != after->bytes ||
            before->total != after->total)
            return false;
    }
    return true;
}

/* The slot that is to point to `need`, or NULL if there is none or it does not matter. */
static const dci_slot *slot_for(const dci_record *record, const dci_scratch_needs *n,
                                const dci_scratch *need)
{
    uint64_t offset;
    if (need->parent == SIZE_MAX) {
        bool matters = dci_locate(n->side, need->slot, NULL, &offset) && offset >= n->range.from &&
                       offset < n->range.to;
        return matters ? dci_slot_at(&record->slots, offset) : NULL;
    }
    const dci_scratch *parent = &n->needs->data[need->parent];
    const dci_scratch *table =
        n->knows_rows ? buffer_of(&record->layout, slot_for(record, n, parent), parent->shift)
                      : NULL;
    return table && need->slot < table->bytes
               ? dci_slot_at(&record->slots, table->offset + need->slot)
               : NULL;
}

/* If the rows below a buffer are not known, kernels may have exchanged them, so their sum stands
 * in. */
static bool fits(const dci_record *record, const dci_scratch_needs *n, const dci_slot *slot,
                 const dci_scratch *need)
{
    const dci_scratch *buffer = buffer_of(&record->layout, slot, need->shift);
    return buffer && buffer->bytes >= need->bytes &&
           (n->knows_rows || buffer->total >= need->total);
}

static const dci_scratch *top_of(const dci_scratches *all, const dci_scratch *s)
{
    while (s->parent != SIZE_MAX)
        s = &all->data[s->parent];
    return s;
}

static dc_status refuse(const dci_scratch_needs *n, const dci_scratch *need, const char *cause)
{
    uint64_t offset;
    need = top_of(n->needs, need);
    const dci_piece *piece = dci_locate(n->side, need->slot, NULL, &offset);
    char name[DCI_NAME_BYTES] = "a DC_SCRATCH member";
    dci_find_host_name(*n->host, dci_is_slot, dci_source_in(piece, offset), name);
    return DCI_FAIL(DC_ERR_SHAPE, "%s: its count needs %zu bytes of scratch, %s", name,
                    (size_t)need->total, cause);
}

dc_status dci_check_scratch(const dci_record *record, const dci_scratch_needs *n)
{
    DCI_EACH (need, n->needs) {
        const dci_slot *slot = slot_for(record, n, need);
        if (slot && dci_is_scratch_slot(*slot) && !fits(record, n, slot, need))
            return refuse(n, need,
                          "but its buffer on the device is smaller. To resize it, give the pointer "
                          "to dc_send, on a mirror without DC_FIXED_SHAPE");
    }
    return DC_OK;
}

dc_status dci_check_scratch_moves(dci_record *record, const dci_scratch_needs *n,
                                  dci_slot_changes *changes)
{
    bool *fitted = dci_allocate(n->needs->count);
    if (!fitted)
        return DCI_NO_MEMORY();
    DCI_EACH (need, n->needs)
        fitted[need - n->needs->data] = fits(record, n, slot_for(record, n, need), need);
    /* A kernel may clear a pointer. But if a NULL one has got a buffer, the two changed places. */
    bool moves_null = false;
    DCI_EACH (change, changes) {
        const dci_slot *old = dci_slot_at(&record->slots, change->offset);
        moves_null |= old && dci_is_scratch_slot(*old) && !(*old & DCI_SLOT_POINTS);
    }
    const dci_scratch *misfit = NULL;
    dci_exchange_slots(&record->slots, changes);
    DCI_EACH (need, n->needs) {
        if (misfit || !fitted[need - n->needs->data])
            continue;
        /* A table has no slots for its empty rows. */
        const dci_slot *slot = slot_for(record, n, need);
        const dci_slot *nearest = slot || need->parent == SIZE_MAX
                                      ? slot
                                      : slot_for(record, n, &n->needs->data[need->parent]);
        if (nearest && (*nearest & DCI_SLOT_POINTS || moves_null) && !fits(record, n, slot, need))
            misfit = need;
    }
    dci_exchange_slots(&record->slots, changes);
    dci_free(fitted);
    return misfit ? refuse(n, misfit,
                           "but a kernel has pointed it to a smaller buffer. If kernels move "
                           "scratch along with its counts, bring those back before an update")
                  : DC_OK;
}

typedef struct {
    dci_record *old;
    const dci_layout *layout;
    const dci_scratch *
        *olds;           /* by new buffer: the old one whose start its pointer holds, or NULL */
    bool *taken;         /* by old buffer */
    dci_table by_target; /* the old buffers, if some are shifted */
    size_t pointing;     /* the old slots met so far that are not NULL */
} matcher;

/* The old slot in the place of a new buffer's pointer, or NULL. */
static const dci_slot *old_slot_of(const matcher *m, const dci_scratch *s)
{
    const dci_layout *old = &m->old->layout;
    uint64_t offset;
    if (s->parent == SIZE_MAX) {
        if (!dci_locate((dci_side){old, 0, NULL}, s->slot, NULL, &offset))
            return NULL;
    } else {
        /* Rows are matched by subscript, also if their table has another size now. */
        const dci_scratch *table = m->olds[s->parent];
        uint64_t position =
            table ? s->slot + (uint64_t)(m->layout->scratch.data[s->parent].shift - table->shift)
                  : 0;
        if (!table || position >= table->bytes)
            return NULL;
        offset = table->offset + position;
    }
    const dci_slot *slot = dci_slot_at(&m->old->slots, offset);
    return slot && dci_is_scratch_slot(*slot) ? slot : NULL;
}

static const dci_scratch *buffer_starting_at(const matcher *m, const dci_slot *slot, int64_t shift)
{
    const dci_scratch *b = buffer_of(&m->old->layout, slot, shift);
    if (b && (int64_t)b->offset - b->shift == dci_slot_target(*slot))
        return b;
    bool points = slot && *slot & DCI_SLOT_POINTS;
    return points ? (const dci_scratch *)dci_table_get(&m->by_target,
                                                       DCI_KEY((uint64_t)dci_slot_target(*slot)))
                  : NULL;
}

static bool match(matcher *m, dci_inheritance *result, size_t index)
{
    const dci_scratch *s = &m->layout->scratch.data[index];
    const dci_slot *slot = old_slot_of(m, s);
    const dci_scratch *old = m->olds[index] = buffer_starting_at(m, slot, s->shift);
    bool points = slot && *slot & DCI_SLOT_POINTS;
    m->pointing += points ? dci_slots_to(s) : 0;
    if (!old) {
        /* A pointer that a kernel has cleared or advanced can only stay where it is. */
        result->fits_in_place &= slot && s->leaf;
        result->stray = points ? top_of(&m->layout->scratch, s)->slot : result->stray;
        return true;
    }
    bool *taken = &m->taken[old - m->old->layout.scratch.data];
    bool same = old->bytes == s->bytes && old->leaf == s->leaf;
    result->fits_in_place &=
        same && old->shift == s->shift && old->offset % s->align == 0 && (s->leaf || !*taken);
    result->stray = *taken ? top_of(&m->layout->scratch, s)->slot : result->stray;
    *taken = true;
    return !same || !s->leaf ||
           DCI_PUSH(&result->moves, (dci_move){old->offset, s->offset, s->bytes});
}

/* Whether no buffer has been added, resized or dropped behind a pointer that is NULL or advanced.
 */
static bool is_all_matched(matcher *m, bool *matched)
{
    dci_ranges slots;
    if (!dci_list_scratch_slots(m->old, (dci_range){0, UINT64_MAX}, &slots))
        return false;
    uint64_t bytes = 0;
    DCI_EACH (slot, &slots)
        m->pointing -= (*dci_slot_at(&m->old->slots, slot->from) & DCI_SLOT_POINTS) != 0;
    DCI_EACH (s, &m->layout->scratch)
        bytes += s->bytes;
    DCI_EACH (s, &m->old->layout.scratch)
        bytes -= s->bytes;
    *matched = !m->pointing && !bytes;
    return true;
}

static bool match_all(matcher *m, dci_inheritance *result)
{
    const dci_layout *old = &m->old->layout;
    for (size_t i = 0; old->largest_scratch_shift && i < old->scratch.count; i++) {
        const dci_scratch *s = &old->scratch.data[i];
        uint64_t *entry = dci_table_place(&m->by_target, DCI_KEY(s->offset - (uint64_t)s->shift));
        if (!entry)
            return false;
        *entry = (uintptr_t)s;
    }
    for (size_t i = 0; i < m->layout->scratch.count; i++)
        if (!match(m, result, i))
            return false;
    return !result->fits_in_place || is_all_matched(m, &result->fits_in_place);
}

bool dci_inherit_scratch(dci_inheritance *result, dci_record *old, dci_layout *layout,
                         bool same_blocks)
{
    size_t count = layout->scratch.count, old_count = old->layout.scratch.count;
    result->fits_in_place = same_blocks && count == old_count && layout->align <= old->layout.align;
    result->moves.count = result->stray = 0;
    if (!count)
        return true;
    matcher m = {old, layout, dci_allocate(count * sizeof *m.olds), dci_allocate_zeroed(old_count),
                 {0}, 0};
    bool matched = m.olds && m.taken && match_all(&m, result);
    if (matched && result->fits_in_place) {
        layout->bytes = old->layout.bytes;
        layout->align = old->layout.align;
        for (size_t i = 0; i < count; i++)
            layout->scratch.data[i].offset = m.olds[i] ? m.olds[i]->offset : layout->scratch_start;
    }
    dci_free((void *)m.olds);
    dci_free(m.taken);
    dci_table_free(&m.by_target);
    return matched;
}

bool dci_adopt_scratch(dci_record *record, dci_record *old)
{
    dci_ranges slots;
    if (!record->layout.scratch.count)
        return true;
    if (!dci_list_scratch_slots(old, (dci_range){0, UINT64_MAX}, &slots))
        return false;
    DCI_EACH (at, &slots) {
        dci_slot *slot = dci_slot_at(&record->slots, at->from),
                 before = *dci_slot_at(&old->slots, at->from);
        if (!slot || !dci_is_scratch_slot(*slot))
            continue;
        record->slots.pointers +=
            (uint64_t)((before & DCI_SLOT_POINTS) != 0) - ((*slot & DCI_SLOT_POINTS) != 0);
        *slot = dci_retarget(*slot, before);
    }
    /* The old list is in order of offset, as dci_buffer_at needs it. */
    DCI_EACH (s, &record->layout.scratch) {
        dci_scratch *same = (dci_scratch *)dci_buffer_at(&old->layout.scratch, s->offset);
        if (same && !same->leaf)
            same->total = s->total;
    }
    record->layout.scratch.count = 0;
    return DCI_APPEND(&record->layout.scratch, old->layout.scratch.data, old->layout.scratch.count);
}
