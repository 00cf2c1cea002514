#include "loaded.h"

#include "base/error.h"
#include "malloc_graph.h"
#include "source/copy_source.h"

static dc_status check_absent_pointers(const dci_record *record, dci_request request)
{
    for (dci_slot_cursor c = dci_slots_from(&record->slots, 0, UINT64_MAX); dci_next_slot(&c);) {
        uintptr_t slot = *c.slot & DCI_SLOT_STAYS ? dci_source_at(&record->layout, c.offset) : 0;
        uintptr_t value = 0;
        if (slot)
            memcpy(&value, (const void *)slot, dci_slot_end(&c) - c.offset);
        if (!value)
            continue;
        char path[DCI_NAME_BYTES] = "a pointer";
        (void)dci_find_name(request, dci_is_slot, slot, path);
        return DCI_FAIL(DC_ERR_DATA, "%s is DC_HOST or DC_SCRATCH, but not NULL in the image",
                        path);
    }
    return DC_OK;
}

/* Lays out a copy of the graph, which fails as it would for any source. */
static dc_status check(dci_request request)
{
    dci_record record;
    dc_status status = dci_make_record(&record, request, NULL, NULL);
    if (!status)
        status = check_absent_pointers(&record, request);
    dci_record_free(&record);
    return status;
}

/* A malloc flag copies what the annotations reach now. That must be all that the image holds. */
typedef struct {
    dci_vetter vetter;
    const dci_copy_source *loaded;
    dci_request request;
    const dci_layout *reached;
} coverage;

/* Whether the span goes on where the extent ends, with bytes that nothing reaches. */
static bool falls_short(const dci_observation *seen, uintptr_t state)
{
    const coverage *c = (const coverage *)state;
    const uint64_t offset = seen->start - c->loaded->base;
    const dci_piece *span = seen->start ? dci_piece_at(c->loaded->layout, offset) : NULL;
    return span && offset + seen->bytes < dci_piece_end(span) &&
           !dci_piece_of(c->reached, seen->start + seen->bytes, NULL);
}

static dc_status check_coverage(dci_vetter *vetter, dci_findings *findings,
                                const dci_layout *reached)
{
    (void)findings;
    coverage *c = (coverage *)vetter;
    const dci_layout *spans = c->loaded->layout;
    uint64_t stored = 0;
    for (const dci_piece *span = spans->pieces; span < dci_pieces_end(spans); span++)
        stored += dci_piece_bytes(span);
    if (reached->payload >= stored)
        return DC_OK;
    c->reached = reached;
    char name[DCI_NAME_BYTES] = "a pointer";
    (void)dci_find_name(c->request, falls_short, (uintptr_t)c, name);
    return DCI_FAIL(DC_ERR_DATA, "%s " DCI_FEWER_ELEMENTS_REASON, name);
}

static dc_status walk(dc_graph **graph, const dci_copy_source *loaded, dci_request request)
{
    if (request.options->flags & DC_CHECK)
        DCI_TRY(check(request));
    if (!dci_mallocs(request.options))
        return DC_OK;
    coverage all = {{check_coverage}, loaded, request, NULL};
    request.vetter = &all.vetter;
    dc_graph *made;
    DCI_TRY(dci_make_malloc_graph(request, NULL, NULL, &made));
    made->count = (*graph)->count;
    dc_graph_free(*graph);
    *graph = made;
    return DC_OK;
}

dc_status dci_walk_loaded_graph(dc_graph **graph, const dci_layout *spans, dci_request request)
{
    DCI_ARRAY_OF(uint64_t) seams = {0};
    for (const dci_piece *span = spans->pieces; span < dci_pieces_end(spans); span++) {
        if (dci_piece_flags(span) & DCI_JOINED && !DCI_PUSH(&seams, span->offset)) {
            DCI_FREE(&seams);
            return DCI_NO_MEMORY();
        }
    }
    dci_layout layout = *spans;
    layout.seams = seams.data;
    layout.seam_count = seams.count;
    dci_copy_source copy = {.layout = &layout,
                            .base = (uintptr_t)(*graph)->data,
                            .known = (*graph)->data,
                            .known_range = {0, layout.bytes},
                            .stops_at_seams = true,
                            .outside = DC_ERR_DATA};
    dci_open_copy_source(&copy);
    dc_root root = *request.roots;
    root.first = (*graph)->root;
    root.count = root.first ? (*graph)->count : 0;
    request.roots = &root;
    request.root_count = 1;
    request.source = &copy.source;
    dc_status status = walk(graph, &copy, request);
    dci_close_copy_source(&copy);
    DCI_FREE(&seams);
    return status;
}
