/* The layout gives the spans in order of offset, and the walk its extents in order of address.
 * Within a zone the two orders agree, so one pass over the spans finds each one's extents close to
 * those of the last. Most spans are a single extent, and then a single row says both.
 *
 * A reader finds a pointer's extent by its target and its form. Where that would give a wrong one,
 * the pointer gets an arrow. The walk always has them for pointers that are shifted or not
 * followed. Anything else that calls for them is rare, and takes a second walk that keeps all. */
#include "extent_table.h"

#include "base/error.h"

#include <assert.h>
#include <stdlib.h>

/* What it means if an extent of some form is not alone. */
enum {
    FLEXIBLE = 1,    /* of two at one address, the shorter is just the head */
    RESERVED = 2,    /* two at one address may have different counts */
    ALTERNATIVE = 4, /* one pointer may lead to this form or to another */
    DISPUTED = 8,    /* a pointer in it may be followed for one owner, and not for another */
};

static dc_status take_findings(dci_vetter *vetter, dci_findings *findings, const dci_layout *layout)
{
    (void)layout;
    dci_extent_table *t = (dci_extent_table *)vetter;
    t->extents = findings->extents;
    t->arrows = findings->arrows;
    findings->extents = (dci_extents){0};
    findings->arrows = (dci_arrows){0};
    return DC_OK;
}

void dci_open_extent_table(dci_extent_table *table, dci_request *request, dci_image_rows *rows)
{
    *table =
        (dci_extent_table){.vetter = {take_findings}, .catalog = request->catalog, .rows = rows};
    request->vetter = &table->vetter;
    request->arrows = DCI_UNUSUAL_ARROWS;
}

void dci_close_extent_table(dci_extent_table *table)
{
    DCI_FREE(&table->extents);
    DCI_FREE(&table->arrows);
    dci_free(table->forms);
    dci_free(table->traits);
}

static void map_form(dci_extent_table *t, const dci_form *form, uint32_t number, unsigned traits)
{
    t->forms[form->id] = number;
    if (form->counted)
        t->forms[form->counted->id] = number;
    bool has_spare = form->field && form->field->member->levels[form->level].capacity;
    bool is_disputed = !form->plain && (form->leads_on || form->terminated || has_spare);
    t->traits[number] |= traits | (form->flexible ? FLEXIBLE : 0) |
                         (form->reserved ? RESERVED : 0) | (is_disputed ? DISPUTED : 0);
}

static void map_field(dci_extent_table *t, const dci_form_numbers *numbers, const dci_field *field,
                      bool has_unions)
{
    const dci_member *member = field->member;
    unsigned traits = has_unions || member->choice_count ? ALTERNATIVE : 0;
    for (unsigned level = 0; level < member->level_count; level++)
        if (field->forms[level] && dci_has_extent(member->levels[level].word))
            map_form(t, field->forms[level], dci_form_of_level(numbers, member, level, NULL),
                     traits);
    for (size_t i = 0; i < member->choice_count; i++)
        map_form(t, field->choice_forms[i],
                 dci_form_of_level(numbers, member, field->last, &member->choices[i]), traits);
}

static bool map_forms(dci_extent_table *t, const dci_form_numbers *numbers)
{
    const dci_catalog *catalog = t->catalog;
    t->forms = dci_allocate_zeroed(catalog->forms.count * sizeof *t->forms);
    t->traits = dci_allocate_zeroed(dci_max(numbers->count, DCI_FIRST_FORM));
    if (!t->forms || !t->traits)
        return false;
    bool has_unions = false;
    DCI_EACH (shape, &catalog->shapes)
        has_unions |= (*shape)->type->kind == DC_KIND_UNION;
    const dci_form *root = catalog->root_forms[0];
    map_form(t, root, dci_form_of_root(numbers, root->type), 0);
    DCI_EACH (entry, &catalog->shapes) {
        const dci_shape *shape = *entry;
        if (shape->whole)
            map_form(t, shape->whole, dci_form_of_one(numbers, shape->type), FLEXIBLE);
        for (size_t i = 0; i < shape->field_count; i++)
            map_field(t, numbers, &shape->fields[i], has_unions);
    }
    return true;
}

static dci_image_row inner_row(const dci_extent_table *t, dci_extent extent, uint64_t offset)
{
    const dci_form *form = t->catalog->forms.data[dci_extent_form(extent)];
    bool is_counted = form->role == DCI_ROLE_PORTION && !form->flexible;
    return dci_make_extent_row(offset, DCI_ROW_INNER | (is_counted ? DCI_ROW_COUNTED : 0),
                               dci_extent_bytes(extent), t->forms[form->id]);
}

static int compare_rows(const void *a, const void *b)
{
    return dci_compare_extents(*(const dci_image_row *)a, *(const dci_image_row *)b);
}

static bool are_alike(dci_image_row a, dci_image_row b)
{
    return a.offset_and_flags == b.offset_and_flags && dci_row_form(a) == dci_row_form(b);
}

/* The rows from `first` on have one offset. Sorts them, and drops those that say nothing new. */
static void settle_rows(dci_extent_table *t, size_t first)
{
    dci_image_row *rows = t->rows->data;
    size_t kept = first, alternatives = 0;
    if (t->rows->count - first < 2)
        return;
    qsort(rows + first, t->rows->count - first, sizeof *rows, compare_rows);
    for (size_t i = first; i < t->rows->count; i++) {
        unsigned traits = t->traits[dci_row_form(rows[i])];
        if (kept > first && are_alike(rows[i], rows[kept - 1])) {
            bool is_repeat = rows[i].value == rows[kept - 1].value || traits & FLEXIBLE;
            t->is_ambiguous |= !is_repeat || traits & RESERVED;
            if (is_repeat)
                continue;
        }
        alternatives += traits & ALTERNATIVE && !(dci_row_flags(rows[i]) & DCI_ROW_COUNTED);
        rows[kept++] = rows[i];
    }
    t->rows->count = kept;
    t->is_ambiguous |= alternatives > 1;
}

/* Lists the span, whose source is `start`, and the extents in it from number `*next` on. */
static bool list_shared_span(dci_extent_table *t, dci_image_row span, uintptr_t start, size_t *next)
{
    dci_image_rows *rows = t->rows;
    const size_t first = rows->count;
    size_t run = first, extents = 0;
    unsigned traits = 0;
    for (; *next < t->extents.count && t->extents.data[*next].start - start < span.value; ++*next) {
        dci_extent extent = t->extents.data[*next];
        dci_image_row row = inner_row(t, extent, dci_row_offset(span) + (extent.start - start));
        if (dci_row_form(row) == DCI_NO_FORM)
            continue;
        extents++;
        traits |= t->traits[dci_row_form(row)];
        if (rows->count > first && dci_row_offset(row) != dci_row_offset(*DCI_LAST(rows))) {
            settle_rows(t, run);
            run = rows->count;
        }
        /* Very many pointers may lead to one extent, and that needs no sorting. */
        bool is_repeat = rows->count > first && dci_compare_extents(row, *DCI_LAST(rows)) == 0;
        if ((!is_repeat || t->traits[dci_row_form(row)] & RESERVED) && !DCI_PUSH(rows, row))
            return false;
    }
    settle_rows(t, run);
    t->is_ambiguous |= extents > 1 && traits & DISPUTED && t->arrows.count;
    assert(rows->count > first && dci_row_offset(rows->data[first]) == dci_row_offset(span));
    if (dci_row_bytes(rows->data[first]) == span.value) {
        rows->data[first].offset_and_flags = span.offset_and_flags;
        return true;
    }
    if (!DCI_PUSH(rows, span))
        return false;
    memmove(rows->data + first + 1, rows->data + first, (rows->count - 1 - first) * sizeof span);
    rows->data[first] = span;
    return true;
}

/* The first extent at `start` or later. `near` is often that one, or just before it. */
static size_t seek_extent(const dci_extents *extents, size_t near, uintptr_t start)
{
    if (near && extents->data[near - 1].start >= start)
        return DCI_LOWER_BOUND(extents, start);
    size_t step = 1;
    for (; near + step < extents->count && extents->data[near + step - 1].start < start; step *= 2)
        near += step;
    return step == 1 && extents->data[near].start >= start
               ? near
               : near + dci_lower_bound((const dci_sort_item *)extents->data + near,
                                        dci_min(step, extents->count - near), start);
}

static bool list_span(dci_extent_table *t, dci_image_row span, uintptr_t start, size_t *next)
{
    *next = seek_extent(&t->extents, *next, start);
    const dci_extent *e = &t->extents.data[*next];
    dci_read_ahead(e);
    if (*next + 1 < t->extents.count && e[1].start - start < span.value)
        return list_shared_span(t, span, start, next);
    ++*next;
    return DCI_PUSH(t->rows, dci_make_extent_row(dci_row_offset(span), dci_row_flags(span),
                                                 span.value, t->forms[dci_extent_form(*e)]));
}

/* The fast path: blocks of one piece, each of which is the next extent and nothing more. `end` is
 * the offset of the next seam. Gives the first piece that is otherwise. */
static const dci_piece *list_lone_blocks(dci_extent_table *t, const dci_piece *p, uint64_t end,
                                         size_t *next)
{
    const dci_extent *e = t->extents.data + *next;
    const uint32_t *forms = t->forms;
    dci_image_row *row = t->rows->data + t->rows->count;
    const size_t pieces = (size_t)(dci_pieces_end(t->layout) - p),
                 extents = t->extents.count - *next;
    for (size_t left = dci_min(dci_min(pieces, extents), t->rows->capacity - t->rows->count);
         left > 1; left--, p++, e++) {
        const uint64_t bytes = dci_piece_bytes(p);
        dci_read_ahead(p);
        dci_read_ahead(e);
        if (e->start != p->source || e[1].start - p->source < bytes ||
            dci_piece_flags(p + 1) & DCI_JOINED || p->offset + bytes > end)
            break;
        *row++ = dci_make_extent_row(p->offset, 0, bytes, forms[dci_extent_form(*e)]);
    }
    *next = (size_t)(e - t->extents.data);
    t->rows->count = (size_t)(row - t->rows->data);
    return p;
}

/* A span is a block, or a part of one from seam to seam. */
bool dci_list_extents(dci_extent_table *table, const dci_layout *layout,
                      const dci_form_numbers *numbers)
{
    table->layout = layout;
    if (!map_forms(table, numbers) ||
        !DCI_RESERVE(table->rows, layout->blocks + layout->seam_count))
        return false;
    const uint64_t *seam = layout->seams, *seams_end = seam + layout->seam_count;
    const dci_piece *last = dci_pieces_end(layout);
    size_t next_extent = 0;
    for (const dci_piece *p = layout->pieces, *block; p < last;) {
        p = list_lone_blocks(table, p, seam < seams_end ? *seam : UINT64_MAX, &next_extent);
        for (block = p++; p < last && dci_piece_flags(p) & DCI_JOINED;)
            p++;
        for (uint64_t at = block->offset, end = dci_piece_end(p - 1), to; at < end; at = to) {
            to = seam < seams_end && *seam < end ? *seam++ : end;
            dci_image_row span = dci_make_row(at, at > block->offset ? DCI_ROW_JOINED : 0, to - at);
            if (!list_span(table, span, dci_source_in(block, at), &next_extent))
                return false;
        }
    }
    return true;
}

/* Arrows mostly lead on from where the last one led, and these remember that. */
typedef struct {
    const dci_piece *slot_piece, *target_piece;
    size_t row;
} hints;

/* What the arrow's row holds: the number of its extent's row plus one, or 0 if it has no extent.
 * False if a reader needs no such row. */
static bool find_target(const dci_extent_table *t, const dci_arrow *arrow, hints *h,
                        uint64_t *target)
{
    const dci_image_rows *rows = t->rows;
    uintptr_t start = arrow->extent.start;
    const dci_piece *piece = dci_piece_of(t->layout, start, h->target_piece);
    *target = 0;
    if (!piece)
        return arrow->shift;
    h->target_piece = piece;
    uint64_t offset = dci_offset_in(piece, start);
    h->row = dci_seek_row(rows->data, rows->count, h->row, offset);
    if (t->forms[dci_extent_form(arrow->extent)] == DCI_NO_FORM)
        return arrow->shift ||
               (h->row < rows->count && dci_row_offset(rows->data[h->row]) == offset);
    dci_image_row sought = inner_row(t, arrow->extent, offset);
    /* The walk has a pointer lead to the head of such a struct, and the row is for all of it. */
    if (t->traits[dci_row_form(sought)] & FLEXIBLE)
        sought.value |= DCI_ROW_BYTES_MASK;
    size_t found = dci_seek_extent(rows->data, rows->count, h->row, sought);
    *target = found < rows->count && dci_row_offset(rows->data[found]) == offset ? found + 1 : 0;
    return true;
}

static bool translate_arrows(const dci_extent_table *t, dci_image_rows *out)
{
    hints h = {0};
    DCI_EACH (arrow, &t->arrows) {
        uint64_t target;
        if (!arrow->slot || !find_target(t, arrow, &h, &target))
            continue;
        h.slot_piece = dci_piece_of(t->layout, arrow->slot, h.slot_piece);
        uint64_t slot = dci_offset_in(h.slot_piece, arrow->slot);
        if (!DCI_PUSH(out, dci_make_row(slot, DCI_ROW_ARROW, target)))
            return false;
    }
    return true;
}

static int compare_targets(const void *a, const void *b)
{
    uint64_t first = ((const dci_image_row *)a)->value, second = ((const dci_image_row *)b)->value;
    return (first > second) - (first < second);
}

/* The arrows are in order of slot. Each is listed once, and one to nothing only if it is alone. */
static bool append_arrows(dci_image_rows *rows, dci_image_row *arrows, size_t count)
{
    if (!DCI_RESERVE(rows, rows->count + count))
        return false;
    for (size_t from = 0, to = 0; from < count; from = to) {
        while (to < count && arrows[to].offset_and_flags == arrows[from].offset_and_flags)
            to++;
        if (to - from > 1)
            qsort(arrows + from, to - from, sizeof *arrows, compare_targets);
        for (size_t i = from; i < to; i++)
            if (i + 1 == to || (arrows[i].value && arrows[i].value != arrows[i + 1].value))
                rows->data[rows->count++] = arrows[i];
    }
    return true;
}

static dc_status find_all_arrows(dci_extent_table *t, dci_request request)
{
    dci_findings findings;
    request.arrows = DCI_ALL_ARROWS;
    request.scratch_limit = 0;
    DCI_FREE(&t->arrows);
    DCI_TRY(dci_walk(&request, &findings));
    t->arrows = findings.arrows;
    findings.arrows = (dci_arrows){0};
    dci_findings_free(&findings);
    return DC_OK;
}

dc_status dci_list_arrows(dci_extent_table *table, dci_request request)
{
    DCI_FREE(&table->extents);
    if (table->is_ambiguous)
        DCI_TRY(find_all_arrows(table, request));
    dci_image_rows arrows = {0};
    bool listed = translate_arrows(table, &arrows) && DCI_SORT(&arrows, request.options) &&
                  append_arrows(table->rows, arrows.data, arrows.count);
    DCI_FREE(&arrows);
    return listed ? DC_OK : DCI_NO_MEMORY();
}
