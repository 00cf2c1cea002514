/* A revision has two halves, and a call pays only for those that it needs.
 *
 * The reach: a walk from the roots, over the returned arena or the copy as it last travelled, finds
 * the extents as they are now, and the layout is cut anew by them. The whole way back does this if
 * a pointer or a count has changed. A range leaves it for later, and marks the record stale.
 *
 * The slots: each pointer in the range is translated, by the first of three means that is enough.
 *
 *   1. Its value alone.
 *   2. A walk of just the elements in the range, which the record's runs give. It says which
 *      members of a union are active, how far a DC_SECTION is shifted, and which pointers are
 *      followed.
 *   3. A walk from the roots. The second may take elements for live that no longer are, so it can
 *      accept a pointer, but only the third refuses one. */
#include "revision.h"

#include "base/error.h"
#include "base/phase.h"
#include "scratch.h"
#include "source/host_source.h"

/* Where the copy as it last travelled is taken to lie: below the bits that may be a tag, and where
 * Linux maps nothing unless it is asked to. */
#define TRAVELLED_BASE ((uintptr_t)1 << 47)

/* One walk of the revision's side. */
typedef struct {
    dci_host_source host;
    dci_copy_source travelled;
    dci_side side;
    dci_request request;
    dci_starts starts;
    dci_findings findings;
} side_walk;

static void restore_counts(const void *record, dci_range range, char *bytes)
{
    dci_counts counts =
        dci_counts_of(record, DCI_NAMED_SENDS | DCI_NAMED_RETURNS, DCI_RESTORE_COUNTS);
    (void)dci_match_counts(&counts, range, bytes);
}

void dci_open_travelled(dci_copy_source *source, const dci_record *record,
                        const dci_catalog *catalog)
{
    *source = (dci_copy_source){.layout = &record->layout,
                                .table = &record->slots,
                                .base = TRAVELLED_BASE,
                                .restore_counts = restore_counts,
                                .state = record,
                                .stops_at_seams = true,
                                .has_host_slots = catalog->has_host,
                                .outside = DC_ERR_SHAPE};
    dci_open_copy_source(source);
}

/* Close the walk whatever the result. */
static dc_status open_walk(side_walk *w, const dci_revision *r, bool as_travelled)
{
    dci_open_travelled(&w->travelled, r->record, r->host.catalog);
    w->starts = (dci_starts){0};
    w->findings = (dci_findings){0};
    w->side = (dci_side){r->is_recut ? &r->layout : &r->record->layout, 0, &w->host.source};
    if (r->copy) {
        w->side.base = r->copy->base;
        w->side.source = &r->copy->source;
        (void)dci_share_copy_source(r->copy, (dci_range){0});
    } else if (as_travelled) {
        w->side = (dci_side){w->side.layout, TRAVELLED_BASE, &w->travelled.source};
    } else {
        dci_open_host_source(&w->host, w->side.layout, r->host.catalog);
    }
    return dci_request_for(r, w->side, &w->starts.pool, &w->request) ? DC_OK : DCI_NO_MEMORY();
}

static void close_walk(side_walk *w)
{
    dci_close_copy_source(&w->travelled);
    dci_starts_free(&w->starts);
    dci_findings_free(&w->findings);
}

/* ---- The reach ---- */

/* Gives the extents offsets in place of addresses, drops those that move no byte, and sorts them.
 */
static bool place_extents(side_walk *w, dci_reach_map *map)
{
    dci_extents *extents = &w->findings.extents;
    const dci_piece *piece = NULL;
    size_t kept = 0;
    DCI_EACH (extent, extents) {
        dci_extent placed = {extent->start - w->side.base, extent->bytes_and_form};
        const dci_form *form = w->request.catalog->forms.data[dci_extent_form(placed)];
        if (form->role == DCI_ROLE_EMPTY || form->role == DCI_ROLE_UNFOLLOWED)
            map->has_unfollowed =
                map->has_unfollowed || dci_locate(w->side, extent->start, piece, &placed.start);
        if (!form->travel)
            continue;
        if (w->side.base || (piece = dci_locate(w->side, extent->start, piece, &placed.start)))
            extents->data[kept++] = placed;
    }
    extents->count = kept;
    return DCI_SORT(extents, w->request.options);
}

static dc_status recut(dci_revision *r, side_walk *w, dci_reach_map *map)
{
    return place_extents(w, map) ? dci_recut(&r->layout, &r->record->layout, map) : DCI_NO_MEMORY();
}

/* Cuts again, with the extents below each DC_IN too. The walk keeps nothing else, since a kernel's
 * changes to those bytes never reach the host. */
static dc_status recut_with_inputs(dci_revision *r, side_walk *w, dci_reach_map *map)
{
    dci_end_recut(&r->record->layout, &r->layout, false);
    dci_request request = w->request;
    request.skip_inputs = false;
    request.runs = DCI_NO_RUNS;
    request.scratch_limit = 0;
    if (r->copy)
        (void)dci_share_copy_source(r->copy, (dci_range){0});
    dci_findings all;
    DCI_TRY(dci_walk(&request, &all));
    DCI_FREE(&w->findings.extents);
    w->findings.extents = all.extents;
    all.extents = (dci_extents){0};
    dci_findings_free(&all);
    map->added_inputs = true;
    return recut(r, w, map);
}

/* A source that threads share reads nothing more from the device. A string that it lacks can't be
 * measured then, and would be taken to reach over its neighbours. */
static bool lacks_strings(const dci_copy_source *copy, const side_walk *w)
{
    if (!copy->source.concurrent)
        return false;
    DCI_EACH (extent, &w->findings.extents) {
        const uint64_t from = extent->start - copy->base;
        if (from >= copy->known_range.from &&
            from + dci_extent_bytes(*extent) <= copy->known_range.to)
            continue;
        const dci_form *form = w->request.catalog->forms.data[dci_extent_form(*extent)];
        if (form->terminated && form->travel & DCI_ANY_BACK)
            return true;
    }
    return false;
}

static dc_status revise_reach(dci_revision *r, side_walk *w)
{
    dci_record *record = r->record;
    const dci_catalog *catalog = r->host.catalog;
    if (!dci_index_reads(&record->contents, &record->layout, r->host.options))
        return DCI_NO_MEMORY();
    w->request.goal = DCI_FIND_REACH;
    w->request.scratch_limit = dci_max(record->layout.bytes - record->layout.scratch_start, 1);
    if (r->copy && !catalog->has_remote_counts)
        (void)dci_share_copy_source(r->copy, record->layout.with_slots);
    w->side.source->trusted_bytes = SIZE_MAX;
    dc_status status = dci_walk(&w->request, &w->findings);
    if (!status && r->copy && lacks_strings(r->copy, w)) {
        dci_findings_free(&w->findings);
        (void)dci_share_copy_source(r->copy, (dci_range){0});
        status = dci_walk(&w->request, &w->findings);
    }
    w->side.source->trusted_bytes = 0;
    DCI_TRY(status);
    r->skipped_inputs = w->request.skip_inputs && catalog->has_nested_inputs;
    dci_reach_map map = {.catalog = catalog,
                         .options = r->host.options,
                         .extents = &w->findings.extents,
                         .skipped_inputs = r->skipped_inputs,
                         .reports_cuts = r->copy};
    DCI_TRY(recut(r, w, &map));
    if (r->layout.needs_inputs)
        DCI_TRY(recut_with_inputs(r, w, &map));
    r->is_recut = true;
    if (r->copy)
        r->range = (dci_range){r->layout.back_start, r->layout.back_end};
    r->needs = w->findings.scratch;
    r->counted = w->findings.counted;
    w->findings.counted = (dci_extents){0};
    r->needs_base = w->side.base;
    w->findings.scratch = (dci_scratches){0};
    w->side.layout = &r->layout;
    if (!dci_revise_contents(&r->contents, &record->contents, &w->request, &w->findings, w->side))
        return DCI_NO_MEMORY();
    r->contents.has_guessed_reads =
        !r->copy && record->stale.counts &&
        (record->contents.has_guessed_reads ||
         dci_has_new_reads(&r->contents, &record->contents, w->side, &record->slots));
    return DC_OK;
}

dc_status dci_revise_reach(dci_revision *r, bool with_inputs, dci_run_keeping runs)
{
    side_walk w;
    dc_status status = open_walk(&w, r, true);
    w.request.skip_inputs = !with_inputs;
    w.request.runs = r->record->contents.has_all_runs ? DCI_ALL_RUNS : runs;
    if (!status)
        DCI_IN_PHASE(DCI_PHASE_WALK, status = revise_reach(r, &w));
    close_walk(&w);
    return status;
}

dc_status dci_refresh(dci_record *record, dci_request host, bool with_inputs, dci_run_keeping runs)
{
    dci_revision r = {.record = record, .host = host};
    dc_status status = dci_revise_reach(&r, with_inputs, runs);
    if (!status)
        dci_commit(&r);
    dci_close_revision(&r);
    return status;
}

/* ---- The slots ---- */

/* Leaves the unions at offsets, in order, and joined where one holds another. */
static bool place_unions(side_walk *w)
{
    dci_ranges *unions = &w->findings.unions;
    const dci_piece *piece = NULL;
    DCI_EACH (u, unions) {
        uint64_t bytes = u->to - u->from;
        piece = dci_locate(w->side, u->from, piece, &u->from);
        u->to = u->from + (piece ? bytes : 0);
    }
    if (!DCI_SORT(unions, w->request.options))
        return false;
    for (size_t i = 1; i < unions->count; i++)
        unions->data[i].to = dci_max(unions->data[i].to, unions->data[i - 1].to);
    return true;
}

static dc_status translate(dci_revision *r, const dci_findings *findings, dci_slot_revision *result)
{
    *result = (dci_slot_revision){.catalog = r->host.catalog,
                                  .layout = r->is_recut ? &r->layout : &r->record->layout,
                                  .table = &r->record->slots,
                                  .options = r->host.options,
                                  .range = r->range,
                                  .findings = findings,
                                  .copy = r->copy ? &r->copy->source : NULL,
                                  .placement = r->placement,
                                  .returning = r->is_whole ? DCI_WHOLE_RETURNS : DCI_NAMED_RETURNS,
                                  .changes = r->changes};
    if (r->copy)
        (void)dci_share_copy_source(r->copy, r->range);
    dc_status status = dci_revise_slots(result);
    r->changes = result->changes;
    return status;
}

/* Walks for the notes of the slots, and translates by them. */
static dc_status translate_by_notes(dci_revision *r, side_walk *w, dci_slot_revision *result)
{
    const dci_layout *layout = w->side.layout;
    dci_findings *findings = &w->findings;
    /* A send must also know which pointers are followed, and how much scratch their counts need. */
    w->request.goal = r->copy ? DCI_FIND_SLOTS : DCI_FIND_REACH;
    w->request.scratch_limit = r->copy ? 0 : dci_max(layout->bytes - layout->scratch_start, 1);
    w->request.skip_inputs = r->copy;
    w->request.note_all = true;
    w->request.starts = &w->starts.tasks;
    dc_status status = dci_walk(&w->request, findings);
    DCI_TRY(dci_blame_change(status));
    if (r->copy)
        DCI_FREE(&findings->extents);
    if (!dci_settle_notes(&findings->notes, layout, w->side.base, r->host.options) ||
        !place_unions(w) || !DCI_SORT(&findings->extents, r->host.options))
        return DCI_NO_MEMORY();
    DCI_TRY(translate(r, findings, result));
    /* A scratch pointer may lie beside the range, in a struct whose counts are in it. */
    dci_range members =
        r->sends_counts && w->request.window.to ? (dci_range){0, UINT64_MAX} : r->range;
    dc_status fit = dci_check_scratch(
        r->record, &(dci_scratch_needs){&findings->scratch, w->side, members, &r->host, false});
    r->lacks_scratch = fit != DC_OK;
    return fit;
}

static dc_status find_starts(dci_revision *r, side_walk *w)
{
    dci_record *record = r->record;
    if (!dci_starts_in(&w->starts, &record->contents, &w->request, w->side, r->range))
        return DCI_NO_MEMORY();
    bool may_lack_runs =
        !record->contents.has_all_runs || record->stale.reach || (record->stale.inputs && !r->copy);
    if (!(w->starts.has_gap && may_lack_runs) && !(w->starts.has_context && record->stale.contexts))
        return DC_OK;
    DCI_TRY(dci_refresh(record, r->host, !r->copy, DCI_ALL_RUNS));
    w->starts.tasks.count = 0;
    w->starts.has_gap = w->starts.has_choice = false;
    return dci_starts_in(&w->starts, &record->contents, &w->request, w->side, r->range)
               ? DC_OK
               : DCI_NO_MEMORY();
}

/* DC_ERR_SHAPE, with no message yet, leaves the decision to a walk from the roots. */
static dc_status translate_locally(dci_revision *r, side_walk *w, dci_slot_revision *result)
{
    DCI_TRY(find_starts(r, w));
    if (w->starts.has_gap || w->starts.has_choice)
        return DC_ERR_SHAPE;
    uintptr_t start = dci_address_on(w->side, r->range.from);
    w->request.window = (dci_range){start, start + (r->range.to - r->range.from)};
    w->request.root_count = 0;
    DCI_TRY(translate_by_notes(r, w, result));
    r->local_fault = result->fault + 1;
    return result->fault == DCI_NO_FAULT ? DC_OK : DC_ERR_SHAPE;
}

/* On the way back it also starts from the runs: what a kernel has unlinked comes back once more. */
static dc_status translate_from_roots(dci_revision *r, side_walk *w, dci_slot_revision *result)
{
    if (r->copy && !dci_variable_starts(&w->starts, &r->record->contents, &w->request, w->side))
        return DCI_NO_MEMORY();
    DCI_TRY(translate_by_notes(r, w, result));
    /* The host may reach the slot only through memory that is not in the mirror yet. */
    const dci_notes *notes = &w->findings.notes;
    uint64_t fault = r->local_fault - 1;
    if (!r->copy && r->local_fault &&
        DCI_LOWER_BOUND(notes, fault) == DCI_LOWER_BOUND(notes, fault + 1))
        result->fault = dci_min(result->fault, fault);
    return DC_OK;
}

static dc_status by_walk(dci_revision *r, dci_slot_revision *result,
                         dc_status (*translate_so)(dci_revision *, side_walk *,
                                                   dci_slot_revision *))
{
    side_walk w;
    dc_status status = open_walk(&w, r, false);
    if (!status)
        status = translate_so(r, &w, result);
    close_walk(&w);
    return status;
}

static dc_status revise_range(dci_revision *r)
{
    dci_record *record = r->record;
    dci_ranges scratch = {0};
    if (!r->copy && r->host.catalog->has_scratch &&
        !dci_list_scratch_slots(record, r->range, &scratch))
        return DCI_NO_MEMORY();
    dci_slot_revision result = {.needs_walk = record->has_variants || scratch.count ||
                                              (r->sends_counts && r->host.catalog->has_scratch)};
    if (!result.needs_walk)
        DCI_TRY(translate(r, NULL, &result));
    if (result.needs_walk) {
        dc_status status = r->is_whole ? DC_ERR_SHAPE : by_walk(r, &result, translate_locally);
        DCI_TRY(status == DC_ERR_SHAPE && !r->lacks_scratch
                    ? by_walk(r, &result, translate_from_roots)
                    : status);
    }
    if (result.fault != DCI_NO_FAULT)
        return dci_refuse_slot(r, result.fault, result.fault == result.flipped);
    return dci_reserve_slots(&record->slots, &r->changes) ? DC_OK : DCI_NO_MEMORY();
}

dc_status dci_revise_range(dci_revision *r)
{
    dc_status status;
    DCI_IN_PHASE(DCI_PHASE_VERIFY, status = revise_range(r));
    return status;
}

dc_status dci_check_raw_ifs(const dci_revision *r)
{
    /* A flag may govern any pointer, so this translates them all, and keeps none of the changes. */
    dci_revision all = {.record = r->record,
                        .host = r->host,
                        .copy = r->copy,
                        .placement = r->placement,
                        .range = r->record->layout.with_slots,
                        .is_whole = true};
    dci_slot_revision result;
    dc_status status = by_walk(&all, &result, translate_from_roots);
    if (!status && result.flipped != DCI_NO_FAULT)
        status = dci_refuse_slot(&all, result.flipped, true);
    dci_close_revision(&all);
    return status;
}

/* ---- Committing ---- */

static const dci_piece *target_of(const dci_layout *layout, const dci_slot *slot)
{
    return slot && *slot & DCI_SLOT_POINTS ? dci_piece_at(layout, (uint64_t)dci_slot_target(*slot))
                                           : NULL;
}

static unsigned ways_of(const dci_piece *piece)
{
    unsigned travel = dci_piece_travel(piece);
    return (travel & DCI_SEND) | (travel & DCI_ANY_BACK ? DCI_BACK : 0);
}

/* Marks what a slot's change may outdate. Most changes lead from one extent to another of the same
 * direction, which keeps all directions as they are. */
static void mark_stale(dci_record *record, const dci_slot_change *change)
{
    const dci_layout *layout = &record->layout;
    const dci_slot *old = dci_slot_at(&record->slots, change->offset),
                   *now = change->is_slot ? &change->slot : NULL;
    if (old && now && *old & *now & DCI_SLOT_STAYS) {
        record->stale.scratch = true;
        return;
    }
    const dci_piece *from = target_of(layout, old), *to = target_of(layout, now);
    bool shifted = now && (*now & DCI_SLOT_KIND) == DCI_SLOT_SECTION;
    bool leads_on = shifted || (to && dci_piece_flags(to) & DCI_HOLDS_SLOTS);
    bool same_ways =
        !to || (from && ways_of(from) == ways_of(to) && !(leads_on && ways_of(to) == DCI_SEND));
    record->stale.reach = record->stale.scratch = true;
    record->stale.contexts |= leads_on;
    record->stale.counts |= to && !from;
    record->stale.directions |= shifted || !same_ways || layout->counts_can_redirect;
}

static void adopt_reach(dci_revision *r)
{
    dci_record *record = r->record;
    const dci_layout *old = &record->layout;
    bool differs = old->piece_count != r->layout.piece_count ||
                   (old->piece_count && memcmp(old->pieces, r->layout.pieces,
                                               old->piece_count * sizeof *old->pieces) != 0);
    /* Counts that the record lacked came from the host, which may not have sent them. So the next
     * way back looks for itself.
     */
    record->stale.device = !r->copy && (differs || record->stale.device);
    record->stale.reach = record->stale.directions = record->stale.contexts = false;
    record->stale.inputs = r->skipped_inputs;
    record->stale.counts &= !r->copy || r->skipped_inputs;
    record->stale.scratch |= r->copy != NULL;
    dci_end_recut(&record->layout, &r->layout, true);
    r->is_recut = false;
    dci_contents_free(&record->contents);
    record->contents = r->contents;
    r->contents = (dci_contents){0};
}

void dci_commit(dci_revision *r)
{
    dci_record *record = r->record;
    DCI_EACH (change, &r->changes) {
        if (!r->is_recut)
            mark_stale(record, change);
        /* This clears the pointer's tag, which the caller then unpacks along with the data. */
        if (change->host)
            memcpy((void *)change->host, &change->value, sizeof change->value);
    }
    record->stale.reach |= r->counts_may_differ;
    record->stale.scratch |= r->counts_may_differ;
    record->stale.counts |= r->counts_may_differ;
    record->stale.directions |= r->counts_may_differ && record->layout.counts_can_redirect;
    record->has_scratch_slots &= !record->has_variants || !r->changes.count;
    dci_exchange_slots(&record->slots, &r->changes);
    record->revisions += r->is_recut;
    if (r->is_recut)
        adopt_reach(r);
}

void dci_close_revision(dci_revision *r)
{
    if (r->is_recut)
        dci_end_recut(&r->record->layout, &r->layout, false);
    dci_contents_free(&r->contents);
    DCI_FREE(&r->changes);
    DCI_FREE(&r->needs);
    DCI_FREE(&r->counted);
}
