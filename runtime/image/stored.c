#include "stored.h"

#include "base/error.h"
#include "base/parallel.h"

enum { GROUP_ROWS = 1 << 16 };

dc_status dci_read_stored_schema(dci_stored *stored, const dci_image *image)
{
    *stored = (dci_stored){0};
    DCI_TRY(
        dci_read_listing(&stored->listing, image->schema, image->header.schema_bytes, image->name));
    return dci_read_stored_types(&stored->types, &stored->listing, image->name);
}

static void keep_extents(void *state, const dci_image_row *rows, uint64_t first, size_t count)
{
    memcpy(((dci_stored *)state)->extents + first, rows, count * sizeof *rows);
}

static void keep_slots(void *state, const dci_image_row *rows, uint64_t first, size_t count)
{
    memcpy(((dci_stored *)state)->slots + first, rows, count * sizeof *rows);
}

typedef struct {
    dci_stored *stored;
    atomic_bool is_damaged;
} indexing;

static bool is_sound_extent(const dci_stored *s, size_t number, dci_image_row span)
{
    dci_image_row row = s->extents[number];
    if (dci_row_flags(row) & DCI_ROW_ARROW || dci_row_form(row) >= s->types.forms.count)
        return false;
    if (dci_is_span(row))
        return true;
    return number && dci_compare_extents(s->extents[number - 1], row) < 0 &&
           dci_row_end(row) <= dci_row_end(span);
}

static void check_group(void *state, size_t group, int thread)
{
    (void)thread;
    indexing *x = state;
    const dci_stored *s = x->stored;
    const size_t end = dci_min((group + 1) * GROUP_ROWS, s->extent_count);
    size_t i = group * GROUP_ROWS;
    /* The inner extents of a span belong to the group in which it starts. */
    while (group && i < end && dci_row_flags(s->extents[i]) & DCI_ROW_INNER)
        i++;
    if (i == end)
        return;
    for (dci_image_row span = {0};
         i < end || (i < s->extent_count && dci_row_flags(s->extents[i]) & DCI_ROW_INNER); i++) {
        span = dci_is_span(s->extents[i]) ? s->extents[i] : span;
        if (!is_sound_extent(s, i, span))
            x->is_damaged = true;
    }
}

static void index_group(void *state, size_t group, int thread)
{
    (void)thread;
    const dci_stored *s = ((indexing *)state)->stored;
    const size_t first = group * GROUP_ROWS, end = dci_min(first + GROUP_ROWS, s->extent_count + 1);
    size_t stretch = first ? (dci_row_offset(s->extents[first - 1]) >> s->stretch_bits) + 1 : 0;
    for (size_t i = first; i < end; i++) {
        size_t last = i < s->extent_count ? dci_row_offset(s->extents[i]) >> s->stretch_bits
                                          : (s->data_bytes >> s->stretch_bits) + 1;
        while (stretch <= last)
            s->first_rows[stretch++] = i;
    }
}

static bool are_sound_arrows(const dci_stored *s)
{
    for (size_t i = 0; i < s->arrow_count; i++)
        if (s->arrows[i].value > s->extent_count ||
            (i && dci_row_offset(s->arrows[i]) < dci_row_offset(s->arrows[i - 1])))
            return false;
    return true;
}

static dc_status index_extents(dci_stored *s, const dci_image *image, int team)
{
    while (s->extent_count && dci_row_flags(s->extents[s->extent_count - 1]) & DCI_ROW_ARROW) {
        s->extent_count--;
        s->arrow_count++;
    }
    s->arrows = s->extents + s->extent_count;
    indexing x = {.stored = s};
    int threads = dci_threads_for(team, s->extent_count, 2 * GROUP_ROWS);
    dci_parallel(threads, dci_divide_up(s->extent_count, GROUP_ROWS), check_group, &x);
    if (x.is_damaged || !are_sound_arrows(s))
        return DCI_FAIL(DC_ERR_FORMAT, "%s is damaged: its extents contradict each other",
                        image->name);
    s->stretch_bits = dci_log2(s->data_bytes / (s->extent_count + 1) + 1) + 1;
    s->first_rows = dci_allocate(((s->data_bytes >> s->stretch_bits) + 2) * sizeof *s->first_rows);
    if (!s->first_rows)
        return DCI_NO_MEMORY();
    dci_parallel(threads, dci_divide_up(s->extent_count + 1, GROUP_ROWS), index_group, &x);
    return DC_OK;
}

static void *section_in_memory(const dci_image *image, dci_section_name name)
{
    return (char *)image->memory + dci_image_section(&image->header, name).start;
}

dc_status dci_read_stored_data(dci_stored *stored, const dci_image *image, int team)
{
    const dci_image_header *h = &image->header;
    dci_scan scan = {.team = team};
    stored->is_borrowed =
        image->memory && !image->table_bytes && (uintptr_t)image->memory % DCI_IMAGE_DATA_UNIT == 0;
    if (stored->is_borrowed) {
        stored->data = section_in_memory(image, DCI_DATA);
        stored->extents = section_in_memory(image, DCI_EXTENTS);
        stored->slots = section_in_memory(image, DCI_SLOTS);
    } else {
        stored->data = scan.data = dci_allocate_aligned(h->data_bytes, h->align);
        stored->extents = dci_allocate(h->extent_rows * sizeof *stored->extents);
        stored->slots = dci_allocate(h->slot_count * sizeof *stored->slots);
        scan.take_extents = keep_extents;
        scan.take_slots = keep_slots;
        scan.state = stored;
    }
    if (!stored->data || !stored->extents || !stored->slots)
        return DCI_NO_MEMORY();
    stored->data_bytes = h->data_bytes;
    stored->extent_count = h->extent_rows;
    stored->slot_count = h->slot_count;
    DCI_TRY(dci_scan_image(image, &scan));
    return index_extents(stored, image, team);
}

void dci_drop_stored_tables(dci_stored *stored)
{
    dci_free(stored->is_borrowed ? NULL : stored->extents);
    dci_free(stored->is_borrowed ? NULL : stored->slots);
    dci_free(stored->first_rows);
    stored->extents = stored->slots = NULL;
    stored->first_rows = NULL;
}

void dci_drop_stored_data(dci_stored *stored)
{
    dci_free(stored->is_borrowed ? NULL : stored->data);
    stored->data = NULL;
    stored->data_bytes = 0;
}

void dci_stored_free(dci_stored *stored)
{
    dci_drop_stored_tables(stored);
    dci_drop_stored_data(stored);
    dci_stored_types_free(&stored->types);
    dci_listing_free(&stored->listing);
}

bool dci_find_pointer(const dci_stored *stored, dci_stored_cursor *cursor, uint64_t slot,
                      dci_stored_pointer *pointer)
{
    size_t i = cursor->slot;
    if (i == stored->slot_count || dci_row_offset(stored->slots[i]) != slot)
        i = cursor->slot = dci_seek_row(stored->slots, stored->slot_count, i, slot);
    if (i == stored->slot_count || dci_row_offset(stored->slots[i]) != slot ||
        dci_row_flags(stored->slots[i]) & DCI_ROW_SCRATCH)
        return false;
    cursor->slot++;
    *pointer = (dci_stored_pointer){.target = stored->slots[i].value};
    if (stored->arrow_count) {
        size_t first = dci_seek_row(stored->arrows, stored->arrow_count, cursor->arrow, slot);
        cursor->arrow = dci_seek_row(stored->arrows, stored->arrow_count, first, slot + 1);
        pointer->arrows = stored->arrows + first;
        pointer->arrow_count = cursor->arrow - first;
    }
    return true;
}

size_t dci_first_extent_from(const dci_stored *stored, uint64_t offset)
{
    if (offset >= stored->data_bytes)
        return stored->extent_count;
    const size_t *first = &stored->first_rows[offset >> stored->stretch_bits];
    return first[0] + dci_seek_row(stored->extents + first[0], first[1] - first[0], 0, offset);
}

static bool is_such(dci_image_row row, uint32_t form, bool counted)
{
    return dci_row_form(row) == form && !(dci_row_flags(row) & DCI_ROW_COUNTED) == !counted;
}

const dci_image_row *dci_find_extent(const dci_stored *stored, const dci_stored_pointer *pointer,
                                     uint64_t inside, uint32_t form, bool counted)
{
    const dci_image_row *rows = stored->extents;
    for (size_t i = 0; i < pointer->arrow_count; i++)
        if (pointer->arrows[i].value && is_such(rows[pointer->arrows[i].value - 1], form, counted))
            return &rows[pointer->arrows[i].value - 1];
    uint64_t start = pointer->target - inside;
    size_t i = pointer->arrow_count ? stored->extent_count : dci_first_extent_from(stored, start);
    if (i < stored->extent_count && !is_such(rows[i], form, counted))
        i = dci_seek_extent(
            rows, stored->extent_count, i,
            dci_make_extent_row(start, counted ? DCI_ROW_COUNTED : 0, DCI_ROW_BYTES_MASK, form));
    bool found = i < stored->extent_count && dci_row_offset(rows[i]) == start &&
                 is_such(rows[i], form, counted);
    return found ? &rows[i] : NULL;
}
