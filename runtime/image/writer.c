/* An image is drafted first: the walk gives its header and its tables. Then all cores write its
 * parts, each packed, summed and handed to the sink while it is in the cache. */
#include "writer.h"

#include "base/error.h"
#include "base/log.h"
#include "base/options.h"
#include "base/parallel.h"
#include "describe.h"
#include "extent_table.h"
#include "transfer/pack.h"

#include <assert.h>
#include <errno.h>
#include <stdlib.h>

enum { PARALLEL_BYTES = 4 * DCI_IMAGE_PART_BYTES, PARALLEL_BLOCKS = 16384 };

static bool list_excerpts(dci_draft *draft, const dci_catalog *catalog)
{
    const dci_layout *layout = &draft->record.layout;
    dci_excerpts *excerpts = &draft->excerpts;
    if (!dci_list_excerpts(excerpts, layout, catalog))
        return false;
    if (dci_excerpts_bytes(excerpts) == layout->scratch_start)
        return true;
    if (!DCI_PUSH(&draft->table, dci_make_row(0, 0, excerpts->count)))
        return false;
    DCI_EACH (s, excerpts)
        if (!DCI_PUSH(&draft->table, dci_make_row(s->offset, 0, s->bytes)))
            return false;
    return true;
}

/* The tables of extents and of slots, which two threads can make side by side. */
typedef struct {
    dci_draft *draft;
    const dci_catalog *catalog;
    dci_form_numbers forms;
    dci_extent_table extents;
    bool has_extents, has_slots;
    uint64_t overlap; /* the offset of a slot that shares bytes with the one before it, or 0 */
} tabulation;

static unsigned flags_of(const tabulation *t, dci_slot slot)
{
    const dci_layout *layout = &t->draft->record.layout;
    /* The end of a vector is such a slot too, though it is never shifted. */
    bool is_section = (slot & DCI_SLOT_KIND) == DCI_SLOT_SECTION && t->catalog->has_section;
    if ((slot & DCI_SLOT_KIND) != DCI_SLOT_SCRATCH)
        return is_section ? DCI_ROW_SHIFTED : 0;
    uint64_t target = (uint64_t)dci_slot_target(slot);
    bool inside = target >= layout->scratch_start && target <= layout->bytes;
    return DCI_ROW_SCRATCH | (inside ? 0 : DCI_ROW_SHIFTED);
}

/* A NULL needs no row: it is in the data already. False if there is no memory. */
static bool list_slots(tabulation *t)
{
    const dci_record *record = &t->draft->record;
    dci_image_rows rows = {0};
    if (!DCI_RESERVE(&rows, record->slots.pointers))
        return false;
    uint64_t end = 0;
    for (dci_slot_cursor c = dci_slots_from(&record->slots, 0, record->layout.bytes);
         dci_next_slot(&c);) {
        if (!(*c.slot & DCI_SLOT_POINTS))
            continue;
        assert(rows.count < rows.capacity && rows.data);
        if (c.offset < end) {
            t->overlap = c.offset;
            break;
        }
        end = c.offset + sizeof(void *);
        rows.data[rows.count++] =
            dci_make_row(c.offset, flags_of(t, *c.slot), (uint64_t)dci_slot_target(*c.slot));
    }
    t->draft->slots = rows;
    return true;
}

static void list_table(void *state, size_t table, int thread)
{
    (void)thread;
    tabulation *t = state;
    if (table == 0)
        t->has_extents = dci_list_extents(&t->extents, &t->draft->record.layout, &t->forms);
    else
        t->has_slots = list_slots(t);
}

static dc_status refuse_overlap(const dci_layout *layout, dci_request request, uint64_t offset)
{
    char path[DCI_NAME_BYTES] = "a pointer";
    (void)dci_find_name(request, dci_is_slot, dci_source_at(layout, offset), path);
    return DCI_FAIL(DC_ERR_DATA, "%s shares some of its bytes with another pointer", path);
}

static dc_status list_tables(tabulation *t, dci_request request)
{
    const dci_layout *layout = &t->draft->record.layout;
    dci_parallel(dci_threads_for(t->draft->threads, layout->blocks, PARALLEL_BLOCKS), 2, list_table,
                 t);
    if (!t->has_extents || !t->has_slots || !list_excerpts(t->draft, t->catalog))
        return DCI_NO_MEMORY();
    return t->overlap ? refuse_overlap(layout, request, t->overlap)
                      : dci_list_arrows(&t->extents, request);
}

static void fill_header(dci_draft *draft, const dc_root *root, const dci_form *form)
{
    const dci_layout *layout = &draft->record.layout;
    uintptr_t first = (uintptr_t)root->first;
    const dci_piece *piece = dci_piece_of(layout, first, NULL);
    dci_image_header *h = &draft->header;
    *h =
        (dci_image_header){.version = DCI_IMAGE_VERSION,
                           .byte_order = DCI_IMAGE_BYTE_ORDER,
                           .pointer_bytes = sizeof(void *),
                           .flags = (layout->root_shared ? DCI_IMAGE_ROOT_SHARED : 0) |
                                    (draft->table.count ? DCI_IMAGE_ABRIDGED : 0),
                           .schema_bytes = draft->schema.count,
                           .data_bytes = layout->scratch_start,
                           .extent_rows = draft->extents.count,
                           .slot_count = draft->slots.count,
                           .scratch_bytes = layout->bytes - layout->scratch_start,
                           .align = layout->align,
                           .root_offset = piece ? dci_offset_in(piece, first) : 0,
                           .root_count = root->count,
                           .root_size = form->size,
                           .fingerprint = dci_fingerprint(draft->schema.data, draft->schema.count)};
    memcpy(h->magic, DCI_IMAGE_MAGIC, sizeof h->magic);
    h->image_bytes = sizeof *h + h->schema_bytes + dci_excerpts_bytes(&draft->excerpts) +
                     (draft->table.count + h->extent_rows + h->slot_count) * sizeof(dci_image_row);
}

static dc_status fill_draft(tabulation *t, dci_request request)
{
    dci_draft *draft = t->draft;
    DCI_TRY(dci_make_record(&draft->record, request, NULL, NULL));
    if (draft->record.layout.bytes > DCI_IMAGE_MAX_BYTES ||
        draft->record.layout.align > DCI_IMAGE_MAX_ALIGN)
        return DCI_FAIL(DC_ERR_LIMIT, "an image holds at most 16 TiB, aligned to at most 4096");
    DCI_TRY(dci_describe(request.catalog->root_forms[0]->type, &draft->schema, &t->forms));
    DCI_TRY(list_tables(t, request));
    fill_header(draft, request.roots, request.catalog->root_forms[0]);
    return DC_OK;
}

static dc_status draft_from(dci_draft *draft, dci_request request)
{
    tabulation t = {.draft = draft, .catalog = request.catalog};
    dci_open_extent_table(&t.extents, &request, &draft->extents);
    dc_status status = fill_draft(&t, request);
    dci_close_extent_table(&t.extents);
    dci_table_free(&t.forms.firsts);
    return status;
}

dc_status dci_draft_image(dci_draft *draft, dc_root root, const dc_options *options)
{
    *draft = (dci_draft){0};
    dci_options resolved;
    dci_catalog catalog;
    DCI_TRY(dci_resolve_root(&root));
    if (dci_is_nested(&root))
        return DCI_FAIL(DC_ERR_ARGUMENT,
                        "DC_NESTED has no type that a load could name, so it makes no image: put "
                        "the pointer and its counts in a struct, and annotate that");
    DCI_TRY(dci_resolve_options(options, &resolved));
    DCI_TRY(dci_catalog_build(&catalog, &root, 1, DCI_UNDIRECTED));
    draft->threads = resolved.threads;
    dc_status status = draft_from(draft, (dci_request){.catalog = &catalog,
                                                       .roots = &root,
                                                       .root_count = 1,
                                                       .options = &resolved,
                                                       .scratch_limit = UINT64_MAX});
    dci_catalog_free(&catalog);
    return status;
}

void dci_draft_free(dci_draft *draft)
{
    dci_record_free(&draft->record);
    DCI_FREE(&draft->schema);
    DCI_FREE(&draft->excerpts);
    DCI_FREE(&draft->table);
    DCI_FREE(&draft->extents);
    DCI_FREE(&draft->slots);
}

typedef struct {
    const dci_draft *draft;
    dci_image_sink *sink;
    void *state;
    char *buffers; /* one for each thread */
    size_t buffer_bytes;
    dci_section_name name;
    _Atomic uint64_t checksum;
    atomic_int error;
} writing;

/* Writes these bytes of the data section at `out`. */
static void pack_data(const dci_draft *draft, uint64_t start, uint64_t end, char *out)
{
    const dci_packing packing = {
        &draft->record.layout, &draft->record.slots, DCI_SEND, 1, DCI_SLOTS_ZEROED, 0};
    uint64_t table = draft->table.count * sizeof *draft->table.data;
    if (start < table)
        memcpy(out, (const char *)draft->table.data + start, dci_min(table, end) - start);
    for (uint64_t at = dci_max(start, table); at < end;) {
        dci_excerpt s = dci_excerpt_from(&draft->excerpts, at - table, end - at);
        dci_pack(&packing, (dci_range){s.offset, s.offset + s.bytes}, out + (at - start));
        at += s.bytes;
    }
}

static void write_part(void *state, size_t part, int thread)
{
    writing *w = state;
    const dci_draft *draft = w->draft;
    dci_section section = dci_image_section(&draft->header, w->name);
    uint64_t at = part * DCI_IMAGE_PART_BYTES;
    size_t count = dci_min(section.bytes - at, DCI_IMAGE_PART_BYTES);
    if (w->error)
        return;
    char *bytes = w->buffers + (size_t)thread * w->buffer_bytes;
    if (w->name == DCI_DATA)
        pack_data(draft, at, at + count, bytes);
    else
        bytes = (char *)(w->name == DCI_EXTENTS ? draft->extents.data : draft->slots.data) + at;
    w->checksum += dci_part_checksum(bytes, count, section.start + at);
    int error = w->sink(w->state, section.start + at, bytes, count);
    if (error)
        w->error = error;
}

int dci_write_image(dci_draft *draft, dci_image_sink *sink, void *state)
{
    dci_image_header *h = &draft->header;
    dci_log_bytes(h->image_bytes);
    int threads = dci_threads_for(draft->threads, h->image_bytes, PARALLEL_BYTES);
    writing w = {.draft = draft,
                 .sink = sink,
                 .state = state,
                 .buffer_bytes =
                     dci_min(dci_image_section(h, DCI_DATA).bytes, DCI_IMAGE_PART_BYTES)};
    w.buffers = dci_allocate((size_t)threads * w.buffer_bytes);
    if (!w.buffers)
        return ENOMEM;
    w.error = sink(state, sizeof *h, draft->schema.data, draft->schema.count);
    for (w.name = DCI_DATA; w.name <= DCI_SLOTS; w.name++) {
        size_t parts = dci_divide_up(dci_image_section(h, w.name).bytes, DCI_IMAGE_PART_BYTES);
        dci_parallel(threads, parts, write_part, &w);
    }
    dci_free(w.buffers);
    h->checksum = w.checksum;
    h->header_checksum = dci_header_checksum(h);
    return w.error ? w.error : sink(state, 0, h, sizeof *h);
}

static int put_in_memory(void *image, uint64_t start, const void *bytes, size_t count)
{
    memcpy((char *)image + start, bytes, count);
    return 0;
}

static dc_status write_to_memory(dci_draft *draft, void **image, size_t *bytes)
{
    size_t size = draft->header.image_bytes;
    void *memory = dci_malloc(size);
    if (!memory || dci_write_image(draft, put_in_memory, memory) != 0) {
        free(memory);
        return DCI_FAIL(DC_ERR_MEMORY, "out of host memory for an image of %zu bytes", size);
    }
    *image = memory;
    *bytes = size;
    return DC_OK;
}

static dc_status serialize(dc_root root, const dc_options *options, void **image, size_t *bytes)
{
    if (image)
        *image = NULL;
    if (bytes)
        *bytes = 0;
    if (!image || !bytes)
        return DCI_FAIL(DC_ERR_ARGUMENT, "the place for the image%s is NULL",
                        image ? "'s size" : "");
    dci_draft draft;
    dc_status status = dci_draft_image(&draft, root, options);
    if (!status)
        status = write_to_memory(&draft, image, bytes);
    dci_draft_free(&draft);
    return status;
}

dc_status dc_serialize(dc_root root, const dc_options *options, void **image, size_t *bytes)
{
    return DCI_LOGGED(root.type, "image", serialize(root, options, image, bytes));
}
