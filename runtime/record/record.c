/* From roots to a record: walk, sort the extents, lay them out, list the slots. */
#include "record.h"

#include "audit/audit.h"
#include "base/cache.h"
#include "base/error.h"
#include "base/phase.h"
#include "source/check.h"
#include "walk/series.h"

typedef struct {
    dci_record *record;
    dci_request request;
    dci_findings findings;
    dci_slot_bitmap bitmap;
} maker;

static dc_status lay_out(maker *m)
{
    dci_listener *listener = m->request.note_all ? NULL : &m->bitmap.listener;
    DCI_TRY(dci_lay_out(&m->record->layout, &m->request, &m->findings, listener));
    DCI_FREE(&m->findings.series);
    DCI_FREE(&m->findings.series_order);
    return dci_finish_bitmap(&m->bitmap, &m->findings.notes);
}

static dc_status walk_and_lay_out(maker *m)
{
    dc_status status;
    bool sorted;
    DCI_IN_PHASE(DCI_PHASE_WALK, status = dci_walk(&m->request, &m->findings));
    DCI_TRY(status);
    DCI_IN_PHASE(DCI_PHASE_SORT, sorted = dci_sort_findings(&m->findings, m->request.options));
    if (!sorted)
        return DCI_NO_MEMORY();
    DCI_IN_PHASE(DCI_PHASE_PLAN, status = lay_out(m));
    return status;
}

static bool list_slots(maker *m, const char *packed)
{
    dci_record *record = m->record;
    dci_notes *notes = &m->findings.notes;
    if (!dci_settle_notes(notes, &record->layout, 0, m->request.options))
        return false;
    record->has_variants = m->request.catalog->has_variants;
    DCI_EACH (note, notes)
        record->has_variants |= note->kind == DCI_NOTE_UNKNOWN;
    return dci_list_slots(&record->slots, &record->layout, &m->bitmap, notes, packed);
}

/* Refuses a tagged pointer whose address in the copy would have bits of its mask set. That can
 * happen only if its target is misaligned in the source. */
static dc_status check_tags(const maker *m)
{
    const dci_record *record = m->record;
    dci_ordered_cursor cursor = {&record->slots.tag_masks, 0, 0};
    for (const dci_entry *tagged; (tagged = dci_ordered_next(&cursor, UINT64_MAX));) {
        if (!dci_collides(*dci_slot_at(&record->slots, tagged->key), tagged->number))
            continue;
        char name[DCI_NAME_BYTES] = "a pointer";
        (void)dci_find_name(m->request, dci_is_slot, dci_source_at(&record->layout, tagged->key),
                            name);
        return DCI_FAIL(DC_ERR_DATA, "%s: " DCI_COLLISION_REASON, name);
    }
    return DC_OK;
}

static void clear(maker *m)
{
    dci_findings_free(&m->findings);
    dci_close_bitmap(&m->bitmap);
}

static dc_status make(maker *m, dci_layout_hook *hook, void *state)
{
    dci_record *record = m->record;
    DCI_TRY(walk_and_lay_out(m));
    /* A pointer that is not followed is no slot if plain bytes cover it. The bitmap doesn't say
     * which pointers are followed, so that rare case takes a second walk, which notes them all. */
    if (record->layout.has_covered_slots && m->findings.saw_unfollowed && !m->request.note_all) {
        clear(m);
        dci_layout_free(&record->layout);
        m->request.note_all = true;
        DCI_TRY(walk_and_lay_out(m));
    }
    dci_note_copy(record->layout.bytes, dci_max(m->findings.extents.count, record->layout.blocks));
    if (!dci_take_contents(&record->contents, &m->request, &m->findings))
        return DCI_NO_MEMORY();
    dci_vetter *vetter = m->request.vetter;
    if (vetter)
        DCI_TRY(vetter->vet(vetter, &m->findings, &record->layout));
    DCI_FREE(&m->findings.extents);
    record->counted = m->findings.counted;
    m->findings.counted = (dci_extents){0};
    const char *packed = NULL;
    if (hook)
        DCI_TRY(hook(state, &record->layout, &packed));
    bool listed;
    DCI_IN_PHASE(DCI_PHASE_SLOTS, listed = list_slots(m, packed));
    return listed ? check_tags(m) : DCI_NO_MEMORY();
}

dc_status dci_make_record(dci_record *record, dci_request request, dci_layout_hook *hook,
                          void *state)
{
    const bool is_audited = request.options->is_audited && !request.source;
    dci_checked_host host;
    dci_check_host(&request, &host);
    request.note_all = !(request.options->fast_paths & DCI_FAST_BITMAP);
    request.takes_series = !request.vetter; /* which wants every extent */
    maker m = {.record = record, .request = request};
    dci_open_bitmap(&m.bitmap, &m.request);
    *record = (dci_record){0};
    dc_status status = make(&m, hook, state);
    clear(&m);
    if (status)
        dci_record_free(record);
    if (is_audited)
        dci_audit(request, status, NULL);
    return status;
}

void dci_record_free(dci_record *record)
{
    dci_contents_free(&record->contents);
    dci_layout_free(&record->layout);
    dci_slot_table_free(&record->slots);
    DCI_FREE(&record->scratch_slots);
    DCI_FREE(&record->counted);
    *record = (dci_record){0};
}
