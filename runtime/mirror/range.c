/* The two calls that move only some of a mirror's bytes. */
#include "source/check.h"
#include "verify.h"

typedef struct {
    uintptr_t host;
    size_t bytes;
    uint64_t from, to; /* its offsets */
    unsigned flags;    /* of the pieces that it covers, ored */
} range;

static dc_status refuse_cut(const dc_mirror *mirror, const range *r, uint64_t offset)
{
    char path[DCI_PATH_BYTES] = "a pointer";
    dci_find_host_path(dci_host_request(mirror), dci_is_slot, r->host + (offset - r->from), path);
    return DCI_FAIL(DC_ERR_ARGUMENT, "the %zu bytes at %p cut %s in two", r->bytes, (void *)r->host,
                    path);
}

static dc_status locate(dc_mirror *mirror, range *r)
{
    DCI_TRY(dci_need_host(mirror));
    DCI_TRY(dci_finish_returning(mirror));
    const dci_plan *plan = &mirror->layout.plan;
    if (!r->bytes)
        return DC_OK;
    const dci_piece *piece = dci_piece_of(plan, r->host, NULL);
    if (!piece)
        return DCI_FAIL(DC_ERR_ARGUMENT, "the range at %p is outside the mirror", (void *)r->host);
    r->from = dci_offset_in(piece, r->host);
    if (!dci_in_one_block(plan, piece, r->from, r->bytes))
        return DCI_FAIL(DC_ERR_ARGUMENT,
                        "the %zu bytes at %p run past the end of their block in the mirror",
                        r->bytes, (void *)r->host);
    r->to = r->from + r->bytes;
    for (; piece < plan->pieces + plan->piece_count && piece->offset < r->to; piece++)
        r->flags |= dci_piece_flags(piece);
    const uint64_t edges[] = {r->from, r->to};
    for (size_t i = 0; i < 2; i++) {
        dci_slot_cursor cut = dci_slots_over(&plan->table, edges[i], edges[i]);
        if (dci_next_slot(&cut))
            return refuse_cut(mirror, r, cut.offset);
    }
    return DC_OK;
}

static dc_status receive_range(dc_mirror *mirror, const void *argument)
{
    range r = *(const range *)argument;
    DCI_TRY(locate(mirror, &r));
    return r.flags & DCI_ANY_BACK ? dci_receive(mirror, r.from, r.to) : dci_settle(mirror);
}

dc_status dc_to_host_range(dc_mirror *mirror, void *host, size_t bytes)
{
    return dci_on_device(mirror, __func__, receive_range,
                         &(range){.host = (uintptr_t)host, .bytes = bytes});
}

static uintptr_t host_value(const range *r, uint64_t offset)
{
    return dci_load_address((const char *)r->host + (offset - r->from));
}

/* Lists the range's slots as the host has them now. `*sure` turns false if a pointer's value
 * does not say enough: it may be shifted, or garbage that nothing follows. */
static bool translate_by_value(const dci_plan *plan, const range *r, dci_vector *slots, bool *sure)
{
    dci_slot_cursor at = dci_slots_from(&plan->table, r->from, r->to);
    while (dci_next_slot(&at)) {
        dci_slot slot = *at.slot;
        if (!(slot & DCI_SLOT_STAYS)) {
            uintptr_t value = host_value(r, at.offset);
            slot = (slot & (DCI_SLOT_POINTS - 1)) | dci_translate(plan, value, 0);
            *sure &= !value || (slot & DCI_SLOT_POINTS && !(slot & DCI_SLOT_KIND));
        }
        if (!dci_push_pair(slots, at.offset, slot))
            return false;
    }
    return true;
}

/* A bit for the role of each marker at this address, or none if an extent starts there. */
static unsigned markers_at(const dci_vector *extents, uintptr_t address)
{
    const dci_pair *extent = extents->data;
    unsigned markers = 0;
    for (size_t i = dci_lower_bound(extents, address);
         i < extents->count && extent[i].key == address; i++) {
        if (dci_extent_bytes(extent[i]))
            return 0;
        markers |= 1u << dci_extent_form(extent[i]);
    }
    return markers;
}

/* Ors the note's target into `*slot`. False if it must have one, and the mirror has none. */
static bool find_target(const dci_plan *plan, const dci_survey *survey, dci_pair note,
                        dci_slot *slot)
{
    uintptr_t value = dci_load_address((const char *)note.key);
    int64_t shift = dci_shift_of(note);
    *slot |= dci_translate(plan, value, shift);
    if (!value || *slot & DCI_SLOT_POINTS)
        return true;
    /* It may have moved to the end of a block that nothing pointed past when the plan was made. */
    unsigned markers = markers_at(&survey->extents, value + (uint64_t)shift);
    bool at_an_end = dci_piece_of(plan, value + (uint64_t)shift - 1, NULL);
    if (at_an_end && markers & (1u << DCI_ROLE_REF | 1u << DCI_ROLE_EMPTY))
        *slot |= dci_translate(plan, value, shift - 1);
    return *slot & DCI_SLOT_POINTS || dci_kind_of(note) != DCI_NOTE_LIVE ||
           markers & (1u << DCI_ROLE_EMPTY | 1u << DCI_ROLE_IDLE);
}

static dc_status translate_note(const dc_mirror *mirror, const range *r, const dci_survey *survey,
                                dci_pair note, dci_vector *slots)
{
    const dci_plan *plan = &mirror->layout.plan;
    uint64_t offset = r->from + (note.key - r->host);
    dci_slot slot = dci_slot_for_note(note);
    if (!dci_note_is_slot(plan, dci_piece_from(plan, offset), note))
        return DC_OK;
    dci_slot_cursor old = dci_slots_from(&plan->table, offset, offset + 1);
    if (slot & DCI_SLOT_STAYS) {
        slot = dci_next_slot(&old) && *old.slot & DCI_SLOT_STAYS ? *old.slot : slot;
    } else if (!find_target(plan, survey, note, &slot)) {
        char path[DCI_PATH_BYTES] = "a pointer";
        dci_find_host_path(dci_host_request(mirror), dci_is_slot, note.key, path);
        return DCI_FAIL(DC_ERR_SHAPE,
                        "%s: it now points to %p, outside the mirror; dc_update_device copies that",
                        path, (void *)host_value(r, offset));
    }
    return dci_push_pair(slots, offset, slot) ? DC_OK : DCI_NO_MEMORY();
}

/* `by_value` serves for the slots that the walk no longer reaches. */
static dc_status merge(const dc_mirror *mirror, const range *r, const dci_survey *survey,
                       const dci_vector *by_value, dci_vector *slots)
{
    const dci_vector *notes = &survey->notes;
    const dci_pair *note = notes->data, *old = by_value->data;
    size_t next = dci_lower_bound(notes, r->host), kept = 0;
    size_t end = dci_lower_bound(notes, r->host + r->bytes - (sizeof(void *) - 1));
    while (next < end || kept < by_value->count) {
        uint64_t noted = next < end ? r->from + (note[next].key - r->host) : UINT64_MAX;
        if (kept < by_value->count && old[kept].key <= noted) {
            bool stays = old[kept].key < noted && !(old[kept].value & DCI_SLOT_IN_UNION);
            if (stays && !dci_push_pair(slots, old[kept].key, old[kept].value))
                return DCI_NO_MEMORY();
            kept++;
        } else {
            DCI_TRY(translate_note(mirror, r, survey, note[next++], slots));
        }
    }
    return DC_OK;
}

static dc_status translate_by_walk(const dc_mirror *mirror, const range *r, dci_vector *slots)
{
    dci_request request = dci_host_request(mirror);
    request.note_all = true;
    request.build_scratch = request.keep_seeds = false;
    dci_checked_host host;
    dci_suspect_host(&request, &host);
    dci_survey survey;
    DCI_TRY(dci_walk(&request, &survey));
    dci_vector by_value = *slots;
    *slots = (dci_vector){0};
    int team = request.options->threads;
    dc_status status = dci_settle_notes(&survey.notes, team) && dci_sort(&survey.extents, team)
                           ? merge(mirror, r, &survey, &by_value, slots)
                           : DCI_NO_MEMORY();
    dci_vector_free(&by_value);
    dci_survey_free(&survey);
    return status;
}

static bool is_unchanged(const dci_slot_table *table, const range *r, const dci_vector *slots)
{
    dci_slot_cursor at = dci_slots_from(table, r->from, r->to);
    const dci_pair *pair = slots->data;
    if (at.end - at.index != slots->count)
        return false;
    for (size_t i = 0; i < slots->count && dci_next_slot(&at); i++)
        if (pair[i].key != at.offset || (pair[i].value ^ *at.slot) >> DCI_TILE_BITS)
            return false;
    return true;
}

static dc_status send_with_slots(dc_mirror *mirror, const range *r, dci_vector *slots)
{
    dci_plan *plan = &mirror->layout.plan;
    bool sure = !plan->has_variants;
    if (!translate_by_value(plan, r, slots, &sure))
        return DCI_NO_MEMORY();
    if (!sure)
        DCI_TRY(translate_by_walk(mirror, r, slots));
    if (is_unchanged(&plan->table, r, slots))
        return dci_send_in_place(mirror, plan, r->from, r->to, DCI_WAIT);
    dci_plan revised = *plan;
    if (!dci_slot_table_splice(&revised.table, &plan->table, r->from, r->to, slots))
        return DCI_NO_MEMORY();
    dc_status status = dci_send_in_place(mirror, &revised, r->from, r->to, DCI_WAIT);
    dci_slot_table_free(status ? &revised.table : &plan->table);
    if (!status)
        plan->table = revised.table;
    return status;
}

static dc_status send_range(dc_mirror *mirror, const void *argument)
{
    range r = *(const range *)argument;
    DCI_TRY(locate(mirror, &r));
    bool fixed = mirror->device.options.flags & DC_FIXED_SHAPE;
    if (fixed)
        DCI_TRY(dci_check_host_shape(mirror));
    if (fixed || !(r.flags & DCI_HOLDS_SLOTS))
        return dci_send_in_place(mirror, &mirror->layout.plan, r.from, r.to, DCI_WAIT);
    DCI_TRY(dci_check_host_fits(mirror));
    dci_vector slots = {0};
    dc_status status = send_with_slots(mirror, &r, &slots);
    dci_vector_free(&slots);
    if (!status)
        dci_record_host_shape(mirror);
    return status;
}

dc_status dc_update_device_range(dc_mirror *mirror, const void *host, size_t bytes)
{
    return dci_on_device(mirror, __func__, send_range,
                         &(range){.host = (uintptr_t)host, .bytes = bytes});
}
