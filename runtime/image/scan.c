/* Each part of an image is read, summed, checked and handed on while it is in the cache. */
#include "base/error.h"
#include "base/memory.h"
#include "base/parallel.h"
#include "reader.h"

#include <inttypes.h>

/* A thread takes several parts at once, so that two seldom fault in the same huge page. */
enum { GROUP_BYTES = 16 * DCI_IMAGE_PART_BYTES, PARALLEL_BYTES = 2 * GROUP_BYTES };

/* What one group of parts comes to. */
typedef struct {
    uint64_t checksum, blocks, payload;
    int error;
    dci_image_row first; /* of its spans or slots */
    uint64_t first_number;
    bool has_first;
    uint64_t end; /* of the latest of them */
    const char *fault;
    uint64_t faulty_row;
} tally;

typedef struct {
    const dci_image *image;
    dci_scan *scan;
    int threads;
    char *buffers; /* one for each thread */
    size_t buffer_bytes;
    dci_section_name name;
    dci_section section;
    tally *tallies;
    tally total;
    const char *faulty_table;
} scanner;

/* These two say what is wrong with a row, if anything, given where the one before it ends. */
static inline const char *extent_fault(const scanner *s, dci_image_row row, uint64_t end)
{
    const dci_image_header *h = &s->image->header;
    unsigned flags = dci_row_flags(row);
    if (flags > DCI_ROW_JOINED &&
        (h->version == 1 ||
         ((flags & ~(unsigned)DCI_ROW_COUNTED) != DCI_ROW_INNER && flags != DCI_ROW_ARROW)))
        return "has unknown flags";
    uint64_t offset = dci_row_offset(row);
    uint64_t bytes = flags == DCI_ROW_ARROW ? sizeof(void *)
                     : h->version == 1      ? row.value
                                            : dci_row_bytes(row);
    if (offset >= h->data_bytes || !bytes || bytes > h->data_bytes - offset)
        return "does not lie in the data";
    if (dci_is_span(row) && (offset < end || (flags & DCI_ROW_JOINED && (offset != end || !end))))
        return "is out of order";
    return NULL;
}

static inline const char *slot_fault(const scanner *s, dci_image_row row, uint64_t end)
{
    const dci_image_header *h = &s->image->header;
    uint64_t offset = dci_row_offset(row), data = h->data_bytes, all = data + h->scratch_bytes;
    unsigned flags = dci_row_flags(row);
    bool scratch = flags & DCI_ROW_SCRATCH;
    if (flags & ~(unsigned)(DCI_ROW_SCRATCH | (s->scan->refuse_shifts ? 0 : DCI_ROW_SHIFTED)))
        return "has flags that don't fit";
    if (offset + sizeof(void *) > (scratch && offset >= data ? all : data))
        return "does not lie in the data";
    if (offset < end)
        return "is out of order";
    uint64_t slack = flags & DCI_ROW_SHIFTED ? DCI_IMAGE_MAX_BYTES : 0;
    uint64_t least = scratch ? data : 0, most = scratch ? all : data;
    /* Unsigned, so that a target below the least is above the most. */
    if (row.value - (least - slack) > most - least + 2 * slack || least == most)
        return "points out of the copy";
    return NULL;
}

static inline bool check_row(const scanner *s, tally *t, dci_image_row row, uint64_t number)
{
    t->fault = s->name == DCI_EXTENTS ? extent_fault(s, row, t->end) : slot_fault(s, row, t->end);
    t->faulty_row = number;
    return !t->fault;
}

/* A group's first span or slot is checked against the group before when both are done. */
static void find_first(tally *t, const dci_image_row *rows, uint64_t first, size_t count,
                       bool extents)
{
    for (size_t i = 0; i < count && !t->has_first; i++) {
        t->has_first = !extents || dci_is_span(rows[i]);
        t->first = rows[i];
        t->first_number = first + i;
        t->end = dci_row_offset(rows[i]);
    }
}

static void take_rows(const scanner *s, tally *out, const dci_image_row *rows, uint64_t first,
                      size_t count)
{
    tally t = *out;
    bool extents = s->name == DCI_EXTENTS;
    if (!t.has_first)
        find_first(&t, rows, first, count, extents);
    for (size_t i = 0; i < count && check_row(s, &t, rows[i], first + i); i++) {
        if (!extents) {
            t.end = dci_row_offset(rows[i]) + sizeof(void *);
        } else if (dci_is_span(rows[i])) {
            t.end = dci_row_end(rows[i]);
            t.blocks += !(dci_row_flags(rows[i]) & DCI_ROW_JOINED);
            t.payload += dci_row_bytes(rows[i]);
        }
    }
    *out = t;
    dci_row_taker *take = extents ? s->scan->take_extents : s->scan->take_slots;
    if (take && !t.fault)
        take(s->scan->state, rows, first, count);
}

/* Where the part's bytes are now, or NULL. */
static const char *read_part(const scanner *s, tally *t, uint64_t at, size_t bytes, int thread)
{
    const dci_image *image = s->image;
    char *out = s->buffers + (size_t)thread * s->buffer_bytes;
    if (s->name == DCI_DATA && s->scan->stored)
        out = s->scan->stored + at;
    else if (s->name == DCI_DATA && s->scan->data && !image->table_bytes)
        out = s->scan->data + at;
    else if (s->name == DCI_DATA && image->memory)
        return image->memory + s->section.start + at;
    t->error = dci_read_image(image, s->section.start + at, bytes, out);
    return t->error ? NULL : out;
}

/* Puts what a part of abridged data holds of the excerpts at their offsets. */
static void spread(const scanner *s, const char *part, uint64_t start, size_t bytes)
{
    uint64_t table = s->image->table_bytes, end = start + bytes;
    for (uint64_t at = dci_max(start, table); at < end;) {
        dci_excerpt excerpt = dci_excerpt_from(&s->image->excerpts, at - table, end - at);
        memcpy(s->scan->data + excerpt.offset, part + (at - start), excerpt.bytes);
        at += excerpt.bytes;
    }
}

static void scan_group(void *state, size_t group, int thread)
{
    const scanner *s = state;
    tally t = {0};
    uint64_t end = dci_min(s->section.bytes, (group + 1) * GROUP_BYTES);
    for (uint64_t at = group * GROUP_BYTES; at < end; at += DCI_IMAGE_PART_BYTES) {
        size_t bytes = dci_min(end - at, DCI_IMAGE_PART_BYTES);
        const void *part = read_part(s, &t, at, bytes, thread);
        if (!part)
            break;
        t.checksum += dci_part_checksum(part, bytes, s->section.start + at);
        if (s->name == DCI_DATA && s->scan->data && s->image->table_bytes)
            spread(s, part, at, bytes);
        if (s->name != DCI_DATA && !t.fault)
            take_rows(s, &t, part, at / sizeof(dci_image_row), bytes / sizeof(dci_image_row));
    }
    s->tallies[group] = t;
}

static void add_tally(scanner *s, size_t group)
{
    const tally *t = &s->tallies[group];
    tally *total = &s->total;
    total->checksum += t->checksum;
    total->blocks += t->blocks;
    total->payload += t->payload;
    if (s->name == DCI_DATA || total->fault)
        return;
    s->faulty_table = s->name == DCI_EXTENTS ? "extent" : "slot";
    if (!t->has_first || check_row(s, total, t->first, t->first_number)) {
        total->fault = t->fault;
        total->faulty_row = t->faulty_row;
    }
    total->end = t->has_first ? t->end : total->end;
}

static dc_status scan_sections(scanner *s)
{
    const dci_image *image = s->image;
    if (s->scan->data)
        dci_zero_holes(&image->excerpts, s->scan->data, image->header.data_bytes, s->scan->team);
    for (s->name = DCI_DATA; s->name <= DCI_SLOTS; s->name++) {
        s->section = dci_image_section(&image->header, s->name);
        size_t groups = dci_divide_up(s->section.bytes, GROUP_BYTES);
        dci_parallel(s->threads, groups, scan_group, s);
        s->total.end = 0;
        for (size_t group = 0; group < groups; group++) {
            DCI_TRY(dci_check_read(image, s->tallies[group].error));
            add_tally(s, group);
        }
    }
    s->scan->checksum_holds = s->total.checksum == image->header.checksum;
    if (!s->scan->checksum_holds)
        return DCI_FAIL(DC_ERR_FORMAT, "%s is damaged: its contents fail the checksum",
                        image->name);
    if (s->total.fault)
        return DCI_FAIL(DC_ERR_FORMAT, "%s is damaged: %s %" PRIu64 " %s", image->name,
                        s->faulty_table, s->total.faulty_row, s->total.fault);
    s->scan->blocks = s->total.blocks;
    s->scan->payload = s->total.payload;
    return DC_OK;
}

dc_status dci_scan_image(const dci_image *image, dci_scan *scan)
{
    uint64_t bytes = image->header.image_bytes;
    scanner s = {.image = image,
                 .scan = scan,
                 .threads = dci_threads_for(scan->team, bytes, PARALLEL_BYTES),
                 .buffer_bytes = dci_min(bytes, DCI_IMAGE_PART_BYTES)};
    s.buffers = dci_allocate((size_t)s.threads * s.buffer_bytes);
    s.tallies = dci_allocate(dci_divide_up(bytes, GROUP_BYTES) * sizeof *s.tallies);
    dc_status status = s.buffers && s.tallies ? scan_sections(&s) : DCI_NO_MEMORY();
    dci_free(s.buffers);
    dci_free(s.tallies);
    return status;
}
