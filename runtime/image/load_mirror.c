/* Makes a record from an image, with a piece for each excerpt of its data, and sends that. */
#include "load.h"
#include "mirror/mirror.h"

/* Leaves each tile's number of slots where the next tile's start belongs. */
static void list_slots(void *state, const dci_image_row *rows, uint64_t first, size_t count)
{
    const dci_slot_table *table = state;
    for (size_t i = 0, run = 1; i < count; i++, run++) {
        uint64_t offset = dci_row_offset(rows[i]), tile = offset >> DCI_TILE_BITS;
        unsigned flags = dci_row_flags(rows[i]);
        dci_slot kind = flags & DCI_ROW_SCRATCH   ? DCI_SLOT_SCRATCH
                        : flags & DCI_ROW_SHIFTED ? DCI_SLOT_SECTION
                                                  : DCI_SLOT_PLAIN;
        table->slots[first + i] =
            dci_slot_to((int64_t)rows[i].value) | kind | (offset & DCI_SLOT_POSITION);
        if (i + 1 == count || dci_row_offset(rows[i + 1]) >> DCI_TILE_BITS != tile) {
            __atomic_fetch_add(&table->tiles[tile + 1], run, __ATOMIC_RELAXED);
            run = 0;
        }
    }
}

static dc_status read_record(const dci_loading *l, dci_scan scan, const char *data,
                             dci_record *record)
{
    const dci_image_header *h = &l->image.header;
    const dci_excerpts *excerpts = &l->image.excerpts;
    dci_layout *layout = &record->layout;
    *record = (dci_record){0};
    *layout = (dci_layout){.pieces = dci_allocate(excerpts->count * sizeof(dci_piece)),
                           .piece_count = excerpts->count,
                           .zone_count = h->data_bytes != 0,
                           .bytes = h->data_bytes + h->scratch_bytes,
                           .align = h->align,
                           .send_end = h->data_bytes,
                           .scratch_start = h->data_bytes,
                           .root_shared = h->flags & DCI_IMAGE_ROOT_SHARED};
    dci_slot_table *table = &record->slots;
    if (!layout->pieces || !dci_slot_table_init(table, layout->bytes, h->slot_count))
        return DCI_NO_MEMORY();
    DCI_EACH (s, excerpts)
        layout->pieces[s - excerpts->data] =
            dci_make_piece((uintptr_t)data + s->position, s->offset, s->bytes, DCI_SEND);
    *layout->zones = (dci_zone){layout->pieces, layout->piece_count};
    memset(table->tiles, 0, (table->tile_count + 1) * sizeof *table->tiles);
    scan.take_slots = list_slots;
    scan.state = table;
    DCI_TRY(dci_scan_image(&l->image, &scan));
    for (size_t tile = 0; tile < table->tile_count; tile++)
        table->tiles[tile + 1] += table->tiles[tile];
    table->pointers = h->slot_count;
    table->has_bare_tags = l->catalog.tag_masks.count;
    layout->blocks = scan.blocks;
    layout->payload = scan.payload;
    return DC_OK;
}

/* Only the walk can tell whether the counts fit, and it needs a graph. */
static dc_status check_as_graph(const dci_loading *l)
{
    dc_graph *graph;
    DCI_TRY(dci_load_graph(l, &graph));
    dc_graph_free(graph);
    return DC_OK;
}

/* `buffer` gets the data section, unless the image is in memory already. */
static dc_status send(const dci_loading *l, char *buffer, dc_mirror **mirror)
{
    const dci_image *image = &l->image;
    const dci_image_header *h = &image->header;
    const char *section =
        image->memory ? image->memory + dci_image_section(h, DCI_DATA).start : buffer;
    const char *data = section + image->table_bytes;
    const dci_excerpt *s = dci_excerpt_after(&image->excerpts, h->root_offset);
    dc_root root = l->root;
    root.first = (void *)(data + (s ? s->position + (h->root_offset - s->offset) : h->root_offset));
    DCI_TRY(dci_new_mirror(&root, 1, &l->options, mirror));
    (*mirror)->has_no_host = true;
    dci_scan scan = dci_scan_for(l);
    scan.stored = buffer;
    dci_record record;
    dc_status status = read_record(l, scan, data, &record);
    if (!status && l->options.flags & DC_CHECK)
        status = check_as_graph(l);
    if (!status)
        return dci_send_first(*mirror, &record, DCI_WAIT);
    dci_record_free(&record);
    return status;
}

dc_status dci_load_mirror(const dci_loading *loading, dc_mirror **mirror)
{
    const dci_image *image = &loading->image;
    size_t bytes = dci_image_section(&image->header, DCI_DATA).bytes;
    char *buffer = image->memory ? NULL : dci_allocate(bytes);
    dc_status status = image->memory || buffer ? send(loading, buffer, mirror) : DCI_NO_MEMORY();
    dci_free(buffer);
    if (status) {
        dc_release(*mirror);
        *mirror = NULL;
    }
    return status;
}
