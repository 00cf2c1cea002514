/* Keeps the typed runs of a mirror, and turns them into tasks for a walk of either side.
 *
 * The first copy only keeps what its walk found, in no order. The first call that looks for the
 * runs in a range sorts them by offset. It then searches from as far back as the longest run is
 * long. */
#include "contents.h"

const dci_piece *dci_locate(dci_side side, uintptr_t address, const dci_piece *hint,
                            uint64_t *offset)
{
    const dci_piece *piece;
    if (side.base) {
        *offset = address - side.base;
        piece = hint && *offset - hint->offset < dci_piece_bytes(hint)
                    ? hint
                    : dci_piece_at(side.layout, *offset);
    } else {
        piece = dci_piece_of(side.layout, address, hint);
        *offset = piece ? dci_offset_in(piece, address) : 0;
    }
    return piece;
}

static const dci_form *form_of(const dci_request *request, uint32_t id)
{
    return request->catalog->forms.data[id];
}

bool dci_has_output(const dci_contents *contents, dci_range addresses)
{
    const dci_ranges *all = &contents->outputs;
    for (size_t i = DCI_LOWER_BOUND(all, addresses.from);
         i < all->count && all->data[i].from == addresses.from; i++)
        if (all->data[i].to == addresses.to)
            return true;
    return false;
}

/* Outputs come in order of their starts. */
static bool add_output(dci_contents *contents, dci_range addresses)
{
    bool may_repeat =
        contents->outputs.count && DCI_LAST(&contents->outputs)->from == addresses.from;
    return (may_repeat && dci_has_output(contents, addresses)) ||
           DCI_PUSH(&contents->outputs, addresses);
}

static void take_runs_and_reads(dci_contents *contents, const dci_request *request,
                                dci_findings *findings)
{
    *contents = (dci_contents){.found = {.runs = findings->runs,
                                         .contexts = findings->contexts,
                                         .reads = findings->reads,
                                         .pool = findings->pool,
                                         .values = findings->values},
                               .has_all_runs = request->runs == DCI_ALL_RUNS};
    *findings = (dci_findings){.extents = findings->extents,
                               .counted = findings->counted,
                               .notes = findings->notes,
                               .arrows = findings->arrows,
                               .scratch = findings->scratch,
                               .unions = findings->unions};
}

bool dci_take_contents(dci_contents *contents, const dci_request *request, dci_findings *findings)
{
    take_runs_and_reads(contents, request, findings);
    for (size_t i = 0; request->catalog->has_out && i < findings->extents.count; i++) {
        dci_extent e = findings->extents.data[i];
        if (form_of(request, dci_extent_form(e))->travel == DCI_BACK &&
            !add_output(contents, (dci_range){e.start, dci_extent_end(e)}))
            return false;
    }
    return true;
}

/* A run that ends in a flexible array is as long as that, which at most reaches the next seam. */
static uint64_t run_bytes(const dci_run *run, const dci_request *request, const dci_layout *layout)
{
    const dci_form *form = form_of(request, run->form);
    if (!form->flexible)
        return run->count * form->size;
    return dci_bytes_in_block(layout, dci_piece_from(layout, run->at), run->at,
                              dci_next_seam(layout, run->at) - run->at);
}

static bool index_runs(dci_contents *contents, const dci_request *request, const dci_layout *layout)
{
    dci_runs *runs = &contents->found.runs;
    if (contents->runs_are_indexed)
        return true;
    /* In a new array, so that a failure leaves the old one good. */
    dci_runs placed = {0};
    const dci_piece *piece = NULL;
    bool done = true;
    DCI_EACH (run, runs) {
        dci_run moved = *run;
        piece = dci_locate((dci_side){layout, contents->base, NULL}, run->at, piece, &moved.at);
        if (piece && done) {
            contents->longest_run =
                dci_max(contents->longest_run, run_bytes(&moved, request, layout));
            done = DCI_PUSH(&placed, moved);
        }
    }
    contents->runs_are_indexed = done && DCI_SORT(&placed, request->options);
    DCI_FREE(contents->runs_are_indexed ? runs : &placed);
    if (contents->runs_are_indexed)
        *runs = placed;
    return contents->runs_are_indexed;
}

/* An old output keeps its contents through updates until it is sent, even if its count was lowered
 * meanwhile. */
static bool revise_outputs(dci_contents *contents, const dci_contents *old,
                           const dci_request *request, const dci_extents *extents,
                           const dci_layout *layout)
{
    dci_ranges all = {0};
    bool listed = true;
    DCI_EACH (output, &old->outputs) {
        const dci_piece *piece = dci_piece_of(layout, output->from, NULL);
        bool is_sent = dci_piece_travel(piece) == DCI_SEND;
        listed = listed && (is_sent || DCI_PUSH(&all, *output));
    }
    DCI_EACH (e, extents) {
        uintptr_t start = form_of(request, dci_extent_form(*e))->travel == DCI_BACK
                              ? dci_source_at(layout, e->start)
                              : 0;
        dci_range output = {start, start + dci_extent_bytes(*e)};
        const dci_piece *piece = start ? dci_piece_at(layout, e->start) : NULL;
        bool is_new = piece && dci_piece_flags(piece) & DCI_BACK_IF_CHANGED &&
                      dci_bytes_in_block(layout, piece, e->start, dci_extent_bytes(*e)) ==
                          dci_extent_bytes(*e);
        listed = listed && (!is_new || DCI_PUSH(&all, output));
    }
    listed = listed && DCI_SORT(&all, request->options);
    DCI_EACH (output, &all)
        listed = listed && add_output(contents, *output);
    DCI_FREE(&all);
    return listed;
}

bool dci_revise_contents(dci_contents *contents, dci_contents *old, const dci_request *request,
                         dci_findings *findings, dci_side side)
{
    const dci_catalog *catalog = request->catalog;
    take_runs_and_reads(contents, request, findings);
    contents->base = side.base;
    if (catalog->has_out &&
        !revise_outputs(contents, old, request, &findings->extents, side.layout))
        return false;
    if (!dci_inherit_reads(contents, old, side, request->skip_inputs && catalog->has_nested_inputs,
                           request->options))
        return false;
    if (!catalog->has_variants && !catalog->has_section)
        return true;
    /* A program may send an unlinked struct before it links it in again, and its unions must still
     * be read then. */
    if (!index_runs(old, request, side.layout))
        return false;
    DCI_EACH (run, &old->found.runs) {
        dci_run kept = *run;
        kept.at = dci_address_on(side, run->at);
        bool is_unlinked = !(dci_piece_flags(dci_piece_from(side.layout, run->at)) & DCI_TRAVEL);
        if (is_unlinked && !run->context && !DCI_PUSH(&contents->found.runs, kept))
            return false;
    }
    return true;
}

void dci_contents_free(dci_contents *contents)
{
    dci_findings_free(&contents->found);
    DCI_FREE(&contents->placed_reads);
    DCI_FREE(&contents->outputs);
    *contents = (dci_contents){0};
}

typedef struct {
    dci_mover mover;
    dci_starts *starts;
    const dci_contents *contents;
    const dci_request *request;
    dci_side side;
} starter;

/* To the starter's side. An address that is not in the mirror becomes 0. */
static bool move(dci_mover *mover, uintptr_t *address, const dci_shape *shape, const char **view)
{
    const starter *s = (const starter *)mover;
    uint64_t offset;
    bool found =
        dci_locate((dci_side){s->side.layout, s->contents->base, NULL}, *address, NULL, &offset);
    *address = found ? dci_address_on(s->side, offset) : 0;
    return !view ||
           s->side.source->see(s->side.source, *address, shape->type->head_bytes, view) == DCI_YES;
}

/* Adds the task for the run's elements that lie at these offsets. */
static bool add_start(starter *s, const dci_run *run, dci_range range)
{
    const dci_form *form = form_of(s->request, run->form);
    uint64_t first = 0, end = run->count;
    if (!form->flexible) {
        first = (dci_max(range.from, run->at) - run->at) / form->size;
        end = dci_min(end, dci_divide_up(range.to - run->at, form->size));
    }
    dci_context context =
        run->context ? s->contents->found.contexts.data[run->context - 1] : (dci_context){0};
    if (!dci_move_context(&context, &s->starts->pool, &s->mover))
        return false;
    s->starts->has_context |= run->context != 0;
    s->starts->has_choice |= form->field && form->field->member->choice_count && !form->leads_on;
    return DCI_PUSH(&s->starts->tasks,
                    (dci_task){.at = dci_address_on(s->side, run->at) + first * form->size,
                               .count = end - first,
                               .form = form,
                               .ancestors = context.ancestors,
                               .path = context.path,
                               .index = context.index + (int64_t)first});
}

bool dci_starts_in(dci_starts *starts, dci_contents *contents, const dci_request *request,
                   dci_side side, dci_range range)
{
    const dci_layout *layout = side.layout;
    if (!index_runs(contents, request, layout))
        return false;
    uint64_t earliest = dci_back_in_block(layout, range.from, contents->longest_run),
             covered = range.from;
    starter s = {{move}, starts, contents, request, side};
    dci_runs *runs = &contents->found.runs;
    for (size_t i = DCI_LOWER_BOUND(runs, earliest); i < runs->count && runs->data[i].at < range.to;
         i++) {
        const dci_run *run = &runs->data[i];
        uint64_t end = run->at + run_bytes(run, request, layout);
        if (end <= range.from)
            continue;
        starts->has_gap |= dci_flags_in(layout, (dci_range){covered, run->at}) & DCI_HOLDS_SLOTS;
        covered = dci_max(covered, end);
        if (!add_start(&s, run, range))
            return false;
    }
    starts->has_gap |= dci_flags_in(layout, (dci_range){covered, range.to}) & DCI_HOLDS_SLOTS;
    return true;
}

bool dci_variable_starts(dci_starts *starts, dci_contents *contents, const dci_request *request,
                         dci_side side)
{
    if (!index_runs(contents, request, side.layout))
        return false;
    starter s = {{move}, starts, contents, request, side};
    DCI_EACH (run, &contents->found.runs) {
        const dci_form *form = form_of(request, run->form);
        bool varies =
            form->shape && (form->type->has_variable_slots ||
                            (form->type->has_conditions && request->catalog->has_variants));
        /* A const struct does not come back itself, but what it points to does. */
        bool matters = (form->travel == DCI_SEND && !form->input) ||
                       dci_piece_flags(dci_piece_from(side.layout, run->at)) & DCI_WHOLE_RETURNS;
        if (varies && matters && !add_start(&s, run, (dci_range){0, DCI_MAX_BYTES}))
            return false;
    }
    return true;
}

void dci_starts_free(dci_starts *starts)
{
    DCI_FREE(&starts->tasks);
    dci_pool_free(&starts->pool);
    *starts = (dci_starts){0};
}
