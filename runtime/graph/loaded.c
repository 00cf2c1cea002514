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

static dc_status walk(dc_graph **graph, dci_request request)
{
    if (request.options->flags & DC_CHECK)
        DCI_TRY(check(request));
    if (!dci_mallocs(request.options))
        return DC_OK;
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
    dc_status status = walk(graph, request);
    dci_close_copy_source(&copy);
    DCI_FREE(&seams);
    return status;
}
