/* dc_clone and dc_from_device: the one walk and layout, with a graph as their destination. */
#include "graph.h"

#include "base/error.h"
#include "base/log.h"
#include "base/options.h"
#include "base/parallel.h"
#include "base/phase.h"
#include "excerpts.h"
#include "malloc_graph.h"
#include "source/device_source.h"
#include "transfer/pack.h"

#include <assert.h>

dc_status dci_new_graph(uint64_t bytes, uint64_t align, dc_graph **graph)
{
    *graph = dci_allocate_zeroed(sizeof **graph);
    if (*graph)
        (*graph)->data = dci_allocate_aligned(bytes, align);
    if (*graph && (*graph)->data)
        return DC_OK;
    dci_free(*graph);
    *graph = NULL;
    return DCI_FAIL(DC_ERR_MEMORY, "out of host memory for a graph of %zu bytes", (size_t)bytes);
}

void *dc_graph_root(const dc_graph *graph)
{
    return graph ? graph->root : NULL;
}

size_t dc_graph_count(const dc_graph *graph)
{
    return graph ? graph->count : 0;
}

void dc_graph_free(dc_graph *graph)
{
    if (!graph)
        return;
    dci_free(graph->data);
    DCI_FREE(&graph->given);
    dci_free(graph);
}

typedef struct {
    dc_root root;
    dci_catalog catalog;
    dci_record record;
    dci_fetcher *fetcher;
    dc_graph *graph;
    /* If there is one, `graph` at most holds the bytes on their way there. */
    dc_graph *malloc_graph;
} copying;

static dc_status begin(copying *c, dc_root root, dc_graph **graph)
{
    *c = (copying){.root = root};
    if (!graph)
        return DCI_FAIL(DC_ERR_ARGUMENT, "the place for the new graph is NULL");
    *graph = NULL;
    DCI_TRY(dci_resolve_root(&c->root));
    return dci_catalog_build(&c->catalog, &c->root, 1, DCI_UNDIRECTED);
}

static dci_request request_for(const copying *c, const dci_options *options, dci_source *source)
{
    return (dci_request){.catalog = &c->catalog,
                         .roots = &c->root,
                         .root_count = 1,
                         .options = options,
                         .source = source};
}

static dc_status end(copying *c, dc_status status, dc_graph **graph)
{
    if (status || c->malloc_graph) {
        dc_graph_free(c->graph);
        *graph = c->malloc_graph;
    } else {
        uintptr_t root = (uintptr_t)c->root.first;
        const dci_piece *piece = dci_piece_of(&c->record.layout, root, NULL);
        c->graph->root = piece ? c->graph->data + dci_offset_in(piece, root) : NULL;
        c->graph->count = c->root.count;
        *graph = c->graph;
    }
    dci_record_free(&c->record);
    dci_catalog_free(&c->catalog);
    return status;
}

static dc_status pack(copying *c, dci_request request)
{
    DCI_TRY(dci_new_graph(c->record.layout.bytes, c->record.layout.align, &c->graph));
    /* A DC_HOST pointer means something only in a copy of this program's own memory. */
    dci_packing packing = {&c->record.layout,
                           &c->record.slots,
                           DCI_SEND,
                           request.options->threads,
                           request.source ? DCI_SLOTS_RELOCATED : DCI_SLOTS_CLONED,
                           (uintptr_t)c->graph->data};
    dci_log_bytes(c->record.layout.bytes);
    dci_pack(&packing, (dci_range){0, c->record.layout.bytes}, c->graph->data);
    return DC_OK;
}

dc_status dci_pack_graph(dci_record *record, dci_request request, dc_graph **graph)
{
    copying c = {.root = *request.roots, .record = *record};
    *record = (dci_record){0};
    return end(&c, pack(&c, request), graph);
}

static dc_status copy_host(copying *c, const dc_options *given)
{
    dci_options options;
    DCI_TRY(dci_resolve_options(given, &options));
    dci_request request = request_for(c, &options, NULL);
    if (dci_mallocs(&options))
        return dci_make_malloc_graph(request, NULL, NULL, &c->malloc_graph);
    DCI_TRY(dci_make_record(&c->record, request, NULL, NULL));
    return pack(c, request);
}

static dc_status clone_host(dc_root root, const dc_options *options, dc_graph **graph)
{
    copying c;
    DCI_TRY(begin(&c, root, graph));
    return end(&c, copy_host(&c, options), graph);
}

dc_status dc_clone(dc_root root, const dc_options *options, dc_graph **graph)
{
    return DCI_LOGGED(root.type, "host", clone_host(root, options, graph));
}

enum { GROUP_PIECES = 8192 };

typedef struct {
    const dci_layout *layout;
    const dci_excerpts *excerpts;
    dci_move *moves; /* one for each piece; it is empty if the piece is spare room */
} move_listing;

static void list_moves(void *state, size_t group, int thread)
{
    (void)thread;
    const move_listing *l = state;
    const dci_excerpt *s = NULL;
    const size_t end = dci_min((group + 1) * GROUP_PIECES, l->layout->piece_count);
    for (size_t i = group * GROUP_PIECES; i < end; i++) {
        const dci_piece *piece = &l->layout->pieces[i];
        l->moves[i] = (dci_move){0};
        if (!(dci_piece_flags(piece) & DCI_SEND))
            continue;
        s = s ? s + (piece->offset >= s->offset + s->bytes)
              : dci_excerpt_after(l->excerpts, piece->offset);
        assert(s->offset <= piece->offset && dci_piece_end(piece) <= s->offset + s->bytes);
        l->moves[i] = (dci_move){piece->source, s->position + (piece->offset - s->offset),
                                 dci_piece_bytes(piece)};
    }
}

/* Brings the excerpts to the start of the graph, and then spreads them to their offsets. */
static dc_status fetch_excerpts(const copying *c, const dci_layout *layout,
                                const dci_excerpts *excerpts)
{
    dci_moves moves = {0};
    if (!DCI_RESERVE(&moves, layout->piece_count))
        return DCI_NO_MEMORY();
    moves.count = layout->piece_count;
    dci_parallel(dci_threads_for(c->fetcher->device.options.threads, moves.count, 2 * GROUP_PIECES),
                 dci_divide_up(moves.count, GROUP_PIECES), list_moves,
                 &(move_listing){layout, excerpts, moves.data});
    char *data = c->graph->data;
    dc_status status = dci_fetch(c->fetcher, &moves, data, dci_excerpts_bytes(excerpts));
    DCI_FREE(&moves);
    DCI_TRY(status);
    for (size_t i = excerpts->count; i-- && excerpts->data[i].offset;) {
        const dci_excerpt *s = &excerpts->data[i];
        memmove(data + s->offset, data + s->position, s->bytes);
    }
    dci_zero_holes(excerpts, data, layout->bytes, c->fetcher->device.options.threads);
    return DC_OK;
}

static dc_status collect(void *state, dci_layout *layout, const char **packed)
{
    copying *c = state;
    DCI_TRY(dci_new_graph(layout->bytes, layout->align, &c->graph));
    *packed = c->graph->data;
    dci_excerpts excerpts = {0};
    bool listed = dci_list_excerpts(&excerpts, layout, &c->catalog);
    /* Spreading takes one thread, so a little spare room is quicker to bring along as zeros. */
    if (listed && dci_excerpts_bytes(&excerpts) > layout->bytes / 2) {
        excerpts.count = 0;
        listed = dci_add_excerpt(&excerpts, 0, layout->bytes);
    }
    dc_status status;
    DCI_IN_PHASE(DCI_PHASE_PACK,
                 status = listed ? fetch_excerpts(c, layout, &excerpts) : DCI_NO_MEMORY());
    DCI_FREE(&excerpts);
    return status;
}

static dc_status copy_device(copying *c, dci_device_source *source)
{
    const dci_options *options = &source->fetcher.device.options;
    source->catalog = &c->catalog;
    c->fetcher = &source->fetcher;
    dci_request request = request_for(c, options, &source->source);
    dc_status status = dci_mallocs(options)
                           ? dci_make_malloc_graph(request, collect, c, &c->malloc_graph)
                           : dci_make_record(&c->record, request, collect, c);
    if (status == DC_ERR_CUDA)
        return DCI_FAIL(status,
                        "%s: %s. An illegal access means that a pointer or count on the device is "
                        "wild, and leaves the CUDA context unusable",
                        dci_root_name(&c->root), dc_last_error());
    if (status || c->malloc_graph)
        return status;
    const dci_slot_table *table = &c->record.slots;
    const bool has_tags = table->tag_masks.count;
    if (has_tags)
        dci_write_slots(&(dci_packing){.table = table, .filling = DCI_SLOTS_ZEROED},
                        (dci_range){0, c->record.layout.bytes}, c->graph->data);
    dci_relocation relocation = {c->graph->data, table->tiles, table->slots, table->tile_count,
                                 has_tags};
    DCI_IN_PHASE(DCI_PHASE_RELOCATE, dci_relocate_on_host(relocation, options->threads));
    return DC_OK;
}

static dc_status from_device(dc_root root, const dc_options *options, dc_graph **graph)
{
    copying c;
    DCI_TRY(begin(&c, root, graph));
    dci_device_source source;
    dc_status status = dci_open_device_source(&source, options, root.first);
    if (!status)
        status = copy_device(&c, &source);
    dci_close_device_source(&source);
    return end(&c, status, graph);
}

dc_status dc_from_device(dc_root root, const dc_options *options, dc_graph **graph)
{
    return DCI_LOGGED(root.type, NULL, from_device(root, options, graph));
}
