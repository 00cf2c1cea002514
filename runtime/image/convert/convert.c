/* Runs the steps that conversion.h lists. */
#include "convert.h"

#include "graph/malloc_graph.h"
#include "layout/blocks.h"
#include "mirror/mirror.h"
#include "vetting.h"

static dc_status find_root(const dci_conversion *c, const dci_image_header *h, dc_root *root)
{
    const dci_branch *branch = &c->plans.root;
    const dci_image_row *row = dci_find_extent(
        &c->stored, &(dci_stored_pointer){.target = h->root_offset}, 0, branch->form, false);
    dci_place place =
        row ? *dci_place_of(c, (size_t)(row - c->stored.extents), branch->variant) : 0;
    uint64_t count = place ? dci_elements_in(branch->plan, dci_row_bytes(*row)) : 0;
    if (h->root_size != branch->plan->old_size || (h->data_bytes && count != h->root_count))
        return DCI_FAIL(DC_ERR_FORMAT, "%s is damaged: its root does not fit its schema", c->image);
    root->first = place ? dci_address_of(c, place) : NULL;
    root->count = count;
    return DC_OK;
}

/* The catalog is an image's, so the record sends every extent, whatever its direction. */
static dc_status send(dci_request request, dc_mirror **mirror)
{
    DCI_TRY(dci_new_mirror(request.roots, 1, request.options, mirror));
    (*mirror)->has_no_host = true;
    request.scratch_limit = UINT64_MAX;
    dci_record record;
    dc_status status = dci_make_record(&record, request, NULL, NULL);
    if (!status) {
        /* The counted elements of a DC_RESERVE are pieces of their own, and its room is a hole. */
        DCI_FREE(&record.counted);
        record.layout.has_holes = request.catalog->has_reserve;
        status = dci_send_first(*mirror, &record, DCI_WAIT);
    }
    if (status) {
        dc_release(*mirror);
        *mirror = NULL;
    }
    return status;
}

/* Whether the draft holds just what the walk has reached, and all of it as a graph would. */
static bool is_finished(const dci_conversion *c, const dci_layout *layout,
                        const dci_catalog *catalog)
{
    uint64_t payload = 0;
    bool is_usual = !c->lets_blocks_stay && !catalog->has_reserve;
    for (size_t i = 0; i < c->batch_count; i++)
        payload += c->batches[i].payload;
    for (int thread = 0; thread < c->options->threads; thread++)
        is_usual &= !c->notes[thread].has_loose_pointers;
    DCI_EACH (form, &catalog->forms)
        is_usual &= (*form)->align <= DCI_LEAST_ALIGN && !(*form)->forced_align;
    /* A count that has changed may have stopped following a pointer. */
    is_usual &= payload == layout->payload && !c->keeps_promises;
    for (const dci_piece *p = layout->pieces; is_usual && p < dci_pieces_end(layout); p++) {
        bool starts_large_block =
            !(dci_piece_flags(p) & DCI_JOINED) &&
            dci_bytes_in_block(layout, p, p->offset, DCI_LARGE_BLOCK) == DCI_LARGE_BLOCK;
        is_usual =
            (p->source ^ p->offset) % (starts_large_block ? DCI_ARENA_ALIGN : DCI_LEAST_ALIGN) == 0;
    }
    return is_usual;
}

/* Mostly the draft itself can be the graph, which saves a copy and a third of the memory. */
static dc_status make_graph(dci_conversion *c, dci_request request, dc_graph **graph)
{
    if (dci_mallocs(request.options))
        return dci_make_malloc_graph(request, NULL, NULL, graph);
    dci_record record;
    DCI_TRY(dci_make_record(&record, request, NULL, NULL));
    if (!is_finished(c, &record.layout, request.catalog))
        return dci_pack_graph(&record, request, graph);
    dci_record_free(&record);
    *graph = dci_allocate(sizeof **graph);
    if (!*graph)
        return DCI_NO_MEMORY();
    **graph =
        (dc_graph){.data = c->draft, .root = request.roots->first, .count = request.roots->count};
    c->draft = NULL;
    return DC_OK;
}

/* The copy can use this memory again, which costs far less than new pages do. */
static void drop_what_is_converted(dci_conversion *c)
{
    dci_drop_stored_tables(&c->stored);
    if (!c->lets_blocks_stay)
        dci_drop_stored_data(&c->stored);
    dci_free(c->places);
    c->places = NULL;
}

static dc_status copy_draft(dci_conversion *c, const dci_loading *l, dc_graph **graph,
                            dc_mirror **mirror)
{
    dc_root root = l->root;
    DCI_TRY(find_root(c, &l->image.header, &root));
    drop_what_is_converted(c);
    dci_request request = {
        .catalog = &l->catalog, .roots = &root, .root_count = 1, .options = &l->options};
    dci_vetting vetting;
    dc_status status = dci_open_vetting(&vetting, c, &request);
    if (!status)
        status = dci_vetted_status(&vetting, request,
                                   graph ? make_graph(c, request, graph) : send(request, mirror));
    dci_close_vetting(&vetting);
    return status;
}

static dc_status make_draft(dci_conversion *c, const dci_loading *l)
{
    DCI_TRY(dci_read_stored_schema(&c->stored, &l->image));
    if (!c->stored.types.root)
        return DCI_FAIL(DC_ERR_SCHEMA, "%s holds a DC_ARRAY, which has no members to convert",
                        c->image);
    DCI_TRY(dci_make_plans(&c->plans, &c->stored.types, l->catalog.root_forms[0]->type, c->image));
    c->keeps_promises = c->plans.may_drift || l->options.flags & DC_CHECK;
    DCI_TRY(dci_read_stored_data(&c->stored, &l->image, l->options.threads));
    DCI_TRY(dci_place_extents(c));
    return dci_fill_draft(c);
}

static void free_conversion(dci_conversion *c)
{
    for (dci_batch *b = c->batches; b && b < c->batches + c->batch_count; b++) {
        DCI_FREE(&b->homes);
        DCI_FREE(&b->tasks);
        DCI_FREE(&b->guests);
        DCI_FREE(&b->clashes);
    }
    for (int thread = 0; c->notes && thread < c->options->threads; thread++) {
        DCI_FREE(&c->notes[thread].misfits);
        DCI_FREE(&c->notes[thread].promises);
        DCI_FREE(&c->notes[thread].lists);
    }
    dci_free(c->notes);
    dci_free(c->draft);
    dci_free(c->areas);
    dci_free(c->batches);
    dci_free(c->places);
    dci_plans_free(&c->plans);
    dci_stored_free(&c->stored);
}

dc_status dci_convert(const dci_loading *loading, dc_graph **graph, dc_mirror **mirror)
{
    dci_conversion c = {.image = loading->image.name, .options = &loading->options};
    dc_status status = make_draft(&c, loading);
    if (!status)
        status = copy_draft(&c, loading, graph, mirror);
    free_conversion(&c);
    return status;
}
