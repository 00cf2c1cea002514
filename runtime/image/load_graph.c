/* Reads an image's data straight into a graph, and relocates it there. */
#include "base/error.h"
#include "graph/loaded.h"
#include "load.h"

typedef struct {
    dc_graph *graph;
    uint64_t data_bytes;
    dci_layout layout; /* if the graph is to be walked: a piece for each span */
} filling;

static void relocate(void *state, const dci_image_row *rows, uint64_t first, size_t count)
{
    (void)first;
    const filling *f = state;
    char *data = f->graph->data;
    for (const dci_image_row *row = rows; row < rows + count; row++) {
        uint64_t offset = dci_row_offset(*row);
        if (offset >= f->data_bytes)
            continue;
        /* The slot holds the bits of its DC_TAGGED, if any. */
        uintptr_t value = dci_row_flags(*row) & DCI_ROW_SCRATCH
                              ? 0
                              : dci_load_address(data + offset) | ((uintptr_t)data + row->value);
        memcpy(data + offset, &value, sizeof value);
    }
}

/* Rows come in any order, so one that is no span leaves an empty piece for now. */
static void keep_spans(void *state, const dci_image_row *rows, uint64_t first, size_t count)
{
    const filling *f = state;
    for (size_t i = 0; i < count; i++) {
        uint64_t offset = dci_row_offset(rows[i]);
        f->layout.pieces[first + i] =
            dci_make_piece((uintptr_t)f->graph->data + offset, offset,
                           dci_is_span(rows[i]) ? dci_row_bytes(rows[i]) : 0,
                           dci_row_flags(rows[i]) & DCI_ROW_JOINED ? DCI_JOINED : 0);
    }
}

static void drop_empty_pieces(dci_layout *layout)
{
    size_t kept = 0;
    for (size_t i = 0; i < layout->piece_count; i++)
        if (dci_piece_bytes(&layout->pieces[i]))
            layout->pieces[kept++] = layout->pieces[i];
    layout->piece_count = kept;
}

static bool make_room_for_spans(filling *f, size_t count)
{
    f->layout = (dci_layout){.pieces = dci_allocate(count * sizeof(dci_piece)),
                             .piece_count = count,
                             .bytes = f->data_bytes,
                             .scratch_start = f->data_bytes};
    return f->layout.pieces;
}

static dc_status fill(const dci_loading *l, filling *f)
{
    const dci_image_header *h = &l->image.header;
    bool is_walked = dci_walks_loaded_graph(&l->options);
    DCI_TRY(dci_new_graph(h->data_bytes, h->align, &f->graph));
    if (is_walked && !make_room_for_spans(f, h->extent_rows))
        return DCI_NO_MEMORY();
    f->graph->root = h->data_bytes ? f->graph->data + h->root_offset : NULL;
    f->graph->count = h->root_count;
    dci_scan scan = dci_scan_for(l);
    scan.data = f->graph->data;
    scan.take_extents = is_walked ? keep_spans : NULL;
    scan.take_slots = relocate;
    scan.state = f;
    DCI_TRY(dci_scan_image(&l->image, &scan));
    drop_empty_pieces(&f->layout);
    dci_request request = {.catalog = &l->catalog, .roots = &l->root, .options = &l->options};
    return is_walked ? dci_walk_loaded_graph(&f->graph, &f->layout, request) : DC_OK;
}

dc_status dci_load_graph(const dci_loading *loading, dc_graph **graph)
{
    filling f = {.data_bytes = loading->image.header.data_bytes};
    dc_status status = fill(loading, &f);
    dci_layout_free(&f.layout);
    if (status)
        dc_graph_free(f.graph);
    else
        *graph = f.graph;
    return status;
}
