/* Finds how the slots in a range have changed, without changing anything yet.
 *
 * One pass goes over the old slots and a walk's notes together, in order of offset. At each offset
 * it first decides whether the bytes are a slot now: a note says so, and an old slot stays one
 * unless its union has switched to another member. Then it translates the pointer there: from the
 * host's address to an offset for a send, and from the device's to the host's for the way back. */
#include "base/error.h"
#include "slots.h"

enum { PART_BYTES = 16 * DCI_TILE_BYTES, PARALLEL_BYTES = 4 * PART_BYTES };

/* What one thread finds. */
typedef struct {
    _Alignas(64) const dci_slot_revision *r;
    dci_slot_changes changes;
    uint64_t fault, flipped;
    bool needs_walk;
    dc_status status;
} reviser;

/* The bytes at one offset. */
typedef struct {
    uint64_t offset;
    const dci_slot *old;  /* NULL if they were no slot */
    const dci_note *note; /* NULL if no walk met a pointer there */
    uintptr_t host;       /* their source address */
    uintptr_t value;      /* without the bits of the mask */
    uint64_t tag_mask;
} site;

static void change_to(reviser *v, const site *s, dci_slot_change change)
{
    change.offset = s->offset;
    change.tag_mask = change.is_slot ? s->tag_mask : 0;
    bool same = s->old ? change.is_slot && !((*s->old ^ change.slot) >> DCI_TILE_BITS) &&
                             change.tag_mask == dci_tag_mask_at(v->r->table, s->offset)
                       : !change.is_slot;
    if (!same && !DCI_PUSH(&v->changes, change))
        v->status = DC_ERR_MEMORY;
}

static void set_slot(reviser *v, const site *s, dci_slot slot)
{
    change_to(v, s, (dci_slot_change){.slot = slot, .is_slot = true});
}

static void set_plain_bytes(reviser *v, const site *s)
{
    change_to(v, s, (dci_slot_change){0});
}

/* Whether the walk read the tag of a union there, and so would have noted a pointer. */
static bool is_switched_off(const dci_findings *findings, const site *s)
{
    if (s->note || !findings || !(*s->old & DCI_SLOT_IN_UNION))
        return false;
    size_t next = DCI_LOWER_BOUND(&findings->unions, s->offset + 1);
    return next && s->offset < findings->unions.data[next - 1].to;
}

/* ---- Sending ---- */

/* Gives a bit for the role of each empty extent at this address, or 0 if an extent with bytes
 * starts there. */
static unsigned empty_roles_at(const dci_extents *extents, uintptr_t address)
{
    unsigned roles = 0;
    for (size_t i = DCI_LOWER_BOUND(extents, address);
         i < extents->count && extents->data[i].start == address; i++) {
        if (dci_extent_bytes(extents->data[i]))
            return 0;
        roles |= 1u << dci_extent_form(extents->data[i]);
    }
    return roles;
}

/* A vector may have grown into its spare capacity, for which the copy has no room. That is a fault
 * of its data pointer. */
static void send_vector_end(reviser *v, const site *s)
{
    const dci_layout *layout = v->r->layout;
    const size_t behind = dci_vector_offset(s->note->vector_word);
    const void *vector = (const void *)(s->host - behind);
    const dci_slot data = dci_translate(layout, dci_load_address(vector), 0);
    const uint64_t start = (uint64_t)dci_slot_target(data), bytes = dci_vector_bytes(vector);
    const dci_piece *piece = data ? dci_piece_at(layout, start) : NULL;
    if (s->note->kind == DCI_NOTE_FOLLOWED && bytes &&
        (!piece || dci_bytes_in_block(layout, piece, start, bytes) < bytes))
        v->fault = dci_min(v->fault, s->offset - behind);
    set_slot(v, s, dci_slot_for_note(*s->note) | dci_vector_end(layout, data, bytes));
}

static void send_noted(reviser *v, const site *s)
{
    const dci_layout *layout = v->r->layout;
    int64_t shift = s->note->shift;
    dci_slot slot = dci_slot_for_note(*s->note);
    if (slot & DCI_SLOT_STAYS) {
        /* The old slot knows its scratch buffer. One that is left behind has only a size, which the
         * note gives anew. */
        const bool keeps_old = s->old && *s->old & DCI_SLOT_STAYS && !dci_is_left_behind(slot) &&
                               !dci_is_left_behind(*s->old);
        set_slot(v, s, keeps_old ? *s->old : slot);
        return;
    }
    if (s->note->vector_word > DCI_VECTOR_DATA) {
        send_vector_end(v, s);
        return;
    }
    slot |= dci_translate(layout, s->value, shift);
    if (s->value && !(slot & DCI_SLOT_POINTS)) {
        /* It may have moved to the end of a block that nothing pointed past before. */
        uintptr_t address = s->value + (uint64_t)shift;
        unsigned roles = empty_roles_at(&v->r->findings->extents, address);
        if (roles & (1u << DCI_ROLE_REF | 1u << DCI_ROLE_EMPTY) && !s->note->vector_word &&
            dci_piece_of(layout, address - 1, NULL))
            slot |= dci_translate(layout, s->value, shift - 1);
        else if (s->note->kind == DCI_NOTE_FOLLOWED &&
                 !(roles & (1u << DCI_ROLE_EMPTY | 1u << DCI_ROLE_UNFOLLOWED)))
            v->fault = dci_min(v->fault, s->offset);
    }
    set_slot(v, s, slot);
}

static void send(reviser *v, const site *s)
{
    if (s->note && s->note->kind != DCI_NOTE_UNKNOWN) {
        send_noted(v, s);
    } else if (s->note || is_switched_off(v->r->findings, s)) {
        set_plain_bytes(v, s);
    } else if (!(*s->old & DCI_SLOT_STAYS)) {
        dci_slot slot = dci_retarget(*s->old, dci_translate(v->r->layout, s->value, 0));
        /* It may be shifted; and outside the mirror it is an error only if it is followed. */
        v->needs_walk |= s->value && (!(slot & DCI_SLOT_POINTS) || slot & DCI_SLOT_KIND);
        set_slot(v, s, slot);
    }
}

/* ---- The way back ---- */

bool dci_aim_scratch_slot(const dci_layout *layout, uintptr_t base, uintptr_t value, dci_slot *slot)
{
    uint64_t slack = layout->largest_scratch_shift;
    if (value && value - (base + layout->scratch_start - slack) >
                     layout->bytes - layout->scratch_start + 2 * slack)
        return false;
    *slot = dci_retarget(*slot, value ? dci_slot_to((int64_t)(value - base)) : 0);
    return true;
}

/* The change for a pointer `shift` bytes before its extent. False if the host has no such address.
 */
static bool translate_back(const dci_slot_revision *r, const site *s, dci_slot slot, int64_t shift,
                           dci_slot_change *change)
{
    *change = (dci_slot_change){.slot = dci_retarget(slot, 0), .is_slot = true, .host = s->host};
    if (!s->value)
        return true;
    const dci_placement *p = &r->placement;
    uintptr_t address = s->value + (uint64_t)shift;
    uint64_t offset = address - p->base;
    uintptr_t host = dci_source_at(r->layout, offset);
    if (!host && p->variable && address - p->variable <= p->root.to - p->root.from) {
        /* The variable may be further off than a slot can say. Such a slot is never sent. */
        offset = p->root.from + (address - p->variable);
        host = dci_source_at(r->layout, offset);
    }
    change->value = host - (uint64_t)shift;
    change->slot |= dci_slot_to((int64_t)offset - shift);
    return host;
}

static void return_by_value(reviser *v, const site *s, dci_slot slot)
{
    const dci_slot_revision *r = v->r;
    dci_slot_change change;
    if (dci_is_scratch_slot(slot))
        (void)dci_aim_scratch_slot(r->layout, r->placement.base, s->value, &slot);
    if (slot & DCI_SLOT_STAYS || s->value == dci_slot_value(slot, r->placement.base)) {
        set_slot(v, s, slot);
        return;
    }
    /* Only a walk knows how far a DC_SECTION is shifted now. */
    bool shifted = s->value && (slot & DCI_SLOT_KIND) == DCI_SLOT_SECTION;
    v->needs_walk |= shifted;
    if (!shifted && translate_back(r, s, slot, 0, &change))
        change_to(v, s, change);
    else
        v->fault = dci_min(v->fault, s->offset);
}

static void return_noted(reviser *v, const site *s)
{
    dci_slot slot = dci_slot_for_note(*s->note);
    dci_note_kind kind = s->note->kind;
    bool same_kind = s->old && !((*s->old ^ slot) & DCI_SLOT_STAYS);
    bool shifted = same_kind && ((*s->old | slot) & DCI_SLOT_KIND) == DCI_SLOT_SECTION;
    dci_slot_change change;
    if (dci_is_left_behind(slot))
        set_slot(v, s, slot);
    else if (same_kind && (!shifted || s->value == dci_slot_value(*s->old, v->r->placement.base)))
        return_by_value(v, s, *s->old);
    else if (kind == DCI_NOTE_SCRATCH)
        return_by_value(v, s, slot);
    else if ((kind != DCI_NOTE_HOST || !s->value) &&
             translate_back(v->r, s, slot, s->note->shift, &change))
        change_to(v, s, change);
    else if (s->old ||
             kind != DCI_NOTE_UNFOLLOWED) /* a new one that is not followed may be garbage */
        v->fault = dci_min(v->fault, s->offset);
}

static void bring_back(reviser *v, const site *s)
{
    const dci_slot_revision *r = v->r;
    if (s->note && dci_has_flipped(s->note->raw_answer, s->old)) {
        v->flipped = dci_min(v->flipped, s->offset);
        return;
    }
    if (s->note && s->note->raw_answer >= DCI_SAID_RAW) {
        set_plain_bytes(v, s);
        return;
    }
    if (s->note && s->note->kind != DCI_NOTE_UNKNOWN) {
        return_noted(v, s);
        return;
    }
    if (!s->old)
        return;
    /* Without a tag to go by, bytes stay a slot as long as they hold a pointer of ours. */
    bool is_data = s->note && !(*s->old & DCI_SLOT_KIND) &&
                   s->value != dci_slot_value(*s->old, r->placement.base) &&
                   !translate_back(r, s, *s->old, 0, &(dci_slot_change){0});
    if (is_data || is_switched_off(r->findings, s))
        set_plain_bytes(v, s);
    else
        return_by_value(v, s, *s->old);
}

/* ---- Either way ---- */

static void revise_site(reviser *v, site *s, const dci_piece *piece)
{
    const dci_slot_revision *r = v->r;
    const char *view = (const char *)(s->host = dci_source_in(piece, s->offset));
    if (r->copy && !(dci_piece_flags(piece) & r->returning))
        return;
    const bool is_noted = s->note && s->note->kind != DCI_NOTE_UNKNOWN;
    const size_t bytes = dci_slot_bytes(s->note ? dci_slot_for_note(*s->note) : *s->old);
    if (r->copy && r->copy->see(r->copy, r->placement.base + s->offset, bytes, &view) != DCI_YES) {
        v->status = r->copy->refusal;
        return;
    }
    s->tag_mask =
        is_noted ? dci_noted_tag_mask(r->catalog, s->note) : dci_tag_mask_at(r->table, s->offset);
    s->value = bytes == sizeof(void *) ? dci_load_address(view) & ~s->tag_mask : 0;
    (r->copy ? bring_back : send)(v, s);
}

/* Parts start on tiles, which keeps the changes to a tile together. */
static void revise_part(void *state, size_t part, int thread)
{
    reviser *v = (reviser *)state + thread;
    const dci_slot_revision *r = v->r;
    uint64_t start = (r->range.from / PART_BYTES + part) * PART_BYTES;
    uint64_t from = dci_max(start, r->range.from);
    uint64_t to = dci_min(start + PART_BYTES, r->range.to - (sizeof(void *) - 1));
    const dci_notes *notes = r->findings ? &r->findings->notes : NULL;
    size_t next = notes ? DCI_LOWER_BOUND(notes, from) : 0;
    size_t end = notes ? DCI_LOWER_BOUND(notes, to) : 0;
    dci_slot_cursor old = dci_slots_from(r->table, from, to);
    const dci_piece *piece = dci_piece_from(r->layout, from);
    for (bool has_old = dci_next_slot(&old); (has_old || next < end) && !v->status;) {
        site s = {.offset = old.offset};
        if (next < end && (!has_old || notes->data[next].at <= old.offset)) {
            s.note = &notes->data[next++];
            s.offset = s.note->at;
        }
        if (!s.note || (has_old && old.offset == s.offset)) {
            s.old = old.slot;
            has_old = dci_next_slot(&old);
        }
        while (dci_piece_end(piece) <= s.offset)
            piece++;
        revise_site(v, &s, piece);
    }
}

dc_status dci_revise_slots(dci_slot_revision *r)
{
    dci_range range = r->range;
    r->changes.count = 0;
    r->fault = r->flipped = DCI_NO_FAULT;
    r->needs_walk = false;
    if (range.to - range.from < sizeof(void *))
        return DC_OK;
    int threads = r->copy && !r->copy->concurrent
                      ? 1
                      : dci_threads_for(r->options->threads, range.to - range.from, PARALLEL_BYTES);
    reviser revisers[threads];
    for (int i = 0; i < threads; i++)
        revisers[i] = (reviser){.r = r, .fault = DCI_NO_FAULT, .flipped = DCI_NO_FAULT};
    dci_parallel(threads, dci_divide_up(range.to, PART_BYTES) - range.from / PART_BYTES,
                 revise_part, revisers);
    dc_status status = DC_OK;
    for (reviser *v = revisers; v < revisers + threads; v++) {
        r->flipped = dci_min(r->flipped, v->flipped);
        r->fault = dci_min(r->fault, dci_min(v->fault, v->flipped));
        r->needs_walk |= v->needs_walk;
        if (!status)
            status = DCI_APPEND(&r->changes, v->changes.data, v->changes.count) ? v->status
                                                                                : DC_ERR_MEMORY;
        DCI_FREE(&v->changes);
    }
    if (status == DC_ERR_MEMORY)
        return DCI_NO_MEMORY();
    return status ? DCI_FAIL(status, "a pointer's bytes %s", r->copy->reason) : DC_OK;
}
