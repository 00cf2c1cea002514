/* The record is made as for any graph, so the same sources are refused and the same bytes travel.
 * A census watches that walk, and the allocations are planned from it. Then all cores copy the
 * record's pieces into them, and move each pointer as far as its target has moved. That keeps a
 * DC_SECTION's shift, a DC_INSIDE's offset and a DC_TAGGED's bits. */
#include "malloc_graph.h"

#include "allocations.h"
#include "base/error.h"
#include "base/log.h"
#include "base/parallel.h"
#include "base/phase.h"
#include "destructors.h"

#include <assert.h>

enum { PART_BYTES = 256 << 10, PARALLEL_BYTES = 4 * PART_BYTES };
enum { GROUP_SLOTS = 4096, PARALLEL_SLOTS = 4 * GROUP_SLOTS };

typedef struct {
    dci_request request;
    dci_layout_hook *fetch;
    void *fetch_state;
    const char *packed; /* what `fetch` has brought, or NULL */
    dci_census census;
    dci_record record;
    dci_allocations allocations;
    dc_graph *graph;
} maker;

static dc_status fetch_and_keep(void *state, dci_layout *layout, const char **packed)
{
    maker *m = state;
    DCI_TRY(m->fetch(m->fetch_state, layout, &m->packed));
    *packed = m->packed;
    return DC_OK;
}

static dc_status allocate(maker *m)
{
    const dci_allocations *all = &m->allocations;
    dc_graph *graph = m->graph = dci_allocate_zeroed(sizeof *graph);
    if (!graph || !DCI_RESERVE(&graph->given, all->sources.count))
        return DCI_NO_MEMORY();
    for (size_t i = 0; i < all->sources.count; i++) {
        dci_allocation_needs needs = all->needs.data[i];
        size_t bytes = all->sources.data[i].to - all->sources.data[i].from;
        char *memory =
            dci_malloc_aligned(bytes + needs.padding, dci_max(needs.align, needs.first_align));
        if (!memory)
            return DCI_FAIL(DC_ERR_MEMORY, "out of host memory for an extent of %zu bytes", bytes);
        memset(memory + bytes, 0, needs.padding);
        graph->given.data[graph->given.count++] = memory;
    }
    return DC_OK;
}

/* As dci_allocation_of. Addresses mostly come in order, so it first tries `*last` and the next. */
static size_t allocation_near(const maker *m, uintptr_t address, size_t *last)
{
    const dci_ranges *sources = &m->allocations.sources;
    for (size_t i = *last; i < sources->count && i <= *last + 1; i++)
        if (sources->data[i].from <= address && address < sources->data[i].to)
            return *last = i;
    return *last = dci_allocation_of(&m->allocations, address);
}

/* Where a source address lies in the graph, or NULL. */
static char *moved_near(const maker *m, uintptr_t address, size_t *last)
{
    size_t i = allocation_near(m, address, last);
    return i == SIZE_MAX
               ? NULL
               : m->graph->given.data[i] + (address - m->allocations.sources.data[i].from);
}

static char *moved(const maker *m, uintptr_t address)
{
    return moved_near(m, address, &(size_t){0});
}

/* The offsets lie in the piece, which may be spread over several allocations. */
static void copy_piece(const maker *m, const dci_piece *piece, dci_range offsets, size_t *last)
{
    size_t i = allocation_near(m, dci_source_in(piece, offsets.from), last);
    for (uint64_t at = offsets.from, bytes; at < offsets.to; at += bytes, i++) {
        assert(i < m->allocations.sources.count);
        dci_range source = m->allocations.sources.data[i];
        uintptr_t address = dci_source_in(piece, at);
        char *to = m->graph->given.data[i] + (address - source.from);
        bytes = dci_min(offsets.to - at, source.to - address);
        if (dci_piece_flags(piece) & DCI_SEND)
            memcpy(to, m->packed ? m->packed + at : (const char *)address, bytes);
        else
            memset(to, 0, bytes); /* the spare room of a DC_RESERVE */
    }
}

static void copy_part(void *state, size_t part, int thread)
{
    (void)thread;
    const maker *m = state;
    const dci_layout *layout = &m->record.layout;
    uint64_t from = part * PART_BYTES, to = from + PART_BYTES;
    size_t last = 0;
    for (const dci_piece *p = dci_piece_from(layout, from);
         p < dci_pieces_end(layout) && p->offset < to; p++)
        copy_piece(m, p, (dci_range){dci_max(p->offset, from), dci_min(dci_piece_end(p), to)},
                   &last);
}

static uint64_t offset_of(const maker *m, uintptr_t address)
{
    return dci_offset_in(dci_piece_of(&m->record.layout, address, NULL), address);
}

/* The pointer as the source has it. The graph's own slot may have been written already. */
static uintptr_t old_value(const maker *m, uintptr_t slot)
{
    return dci_load_address(m->packed ? m->packed + offset_of(m, slot) : (const char *)slot);
}

/* A slot that is not followed may also lie in an extent without pointers. Its bytes are then that
 * extent's data, which must stay. The record has no slot in such a place. */
static void write_nulls(const maker *m, const dci_null_slots *nulls)
{
    const dci_record *record = &m->record;
    size_t last = 0;
    DCI_EACH (null, nulls) {
        if (record->layout.has_covered_slots &&
            !dci_slot_at(&record->slots, offset_of(m, null->slot)))
            continue;
        uintptr_t tag = null->tag_mask ? old_value(m, null->slot) & null->tag_mask : 0;
        memcpy(moved_near(m, null->slot, &last), &tag, sizeof tag);
    }
}

typedef struct {
    const maker *maker;
    const dci_live_slots *slots;
} relocation;

/* The slots are in order. A slot that is listed twice belongs to the group of its first entry. */
static void relocate_group(void *state, size_t group, int thread)
{
    (void)thread;
    const relocation *r = state;
    const dci_live_slot *slots = r->slots->data;
    size_t end = dci_min((group + 1) * GROUP_SLOTS, r->slots->count);
    size_t last_slot = 0, last_target = 0;
    for (size_t i = group * GROUP_SLOTS; i < end; i++) {
        if (i && slots[i].slot == slots[i - 1].slot)
            continue;
        uintptr_t old = old_value(r->maker, slots[i].slot);
        uintptr_t target = (uintptr_t)moved_near(r->maker, slots[i].target, &last_target);
        /* Only a DC_REF can lead nowhere, by being equal to a pointer that is not followed. */
        uintptr_t value = old - slots[i].target + target;
        memcpy(moved_near(r->maker, slots[i].slot, &last_slot), &value, sizeof value);
    }
}

static bool relocate(const maker *m, dci_live_slots *slots)
{
    const dci_options *options = m->request.options;
    if (!DCI_SORT(slots, options))
        return false;
    dci_parallel(dci_threads_for(options->threads, slots->count, PARALLEL_SLOTS),
                 dci_divide_up(slots->count, GROUP_SLOTS), relocate_group, &(relocation){m, slots});
    return true;
}

static void zero_left_behind(const maker *m)
{
    const dci_record *record = &m->record;
    for (dci_slot_cursor c = dci_slots_from(&record->slots, 0, UINT64_MAX); dci_next_slot(&c);)
        if (dci_is_left_behind(*c.slot))
            memset(moved(m, dci_source_at(&record->layout, c.offset)), 0, dci_slot_bytes(*c.slot));
}

static bool write_slots(maker *m)
{
    dci_census *census = &m->census;
    zero_left_behind(m);
    write_nulls(m, &census->nulls);
    if (!relocate(m, &census->pointers))
        return false;
    write_nulls(m, &census->null_ends);
    return relocate(m, &census->ends);
}

/* An allocation starts on malloc's boundary, so an address in it may have other low bits than it
 * had in the source. */
static dc_status check_tags(const maker *m)
{
    dci_ordered_cursor cursor = {&m->record.slots.tag_masks, 0, 0};
    for (const dci_entry *tagged; (tagged = dci_ordered_next(&cursor, UINT64_MAX));) {
        uintptr_t slot = dci_source_at(&m->record.layout, tagged->key);
        if (!((dci_load_address(moved(m, slot)) ^ old_value(m, slot)) & tagged->number))
            continue;
        char name[DCI_NAME_BYTES] = "a pointer";
        (void)dci_find_name(m->request, dci_is_slot, slot, name);
        return DCI_FAIL(DC_ERR_DATA, "%s: " DCI_COLLISION_REASON, name);
    }
    return DC_OK;
}

static dc_status make(maker *m)
{
    const dci_request *request = &m->request;
    DCI_TRY(dci_make_record(&m->record, *request, m->fetch ? fetch_and_keep : NULL, m));
    DCI_TRY(dci_plan_allocations(&m->allocations, &m->census, request));
    DCI_TRY(allocate(m));
    uint64_t bytes = m->record.layout.bytes;
    if (!m->fetch)
        dci_log_bytes(bytes);
    DCI_IN_PHASE(DCI_PHASE_PACK,
                 dci_parallel(dci_threads_for(request->options->threads, bytes, PARALLEL_BYTES),
                              dci_divide_up(bytes, PART_BYTES), copy_part, m));
    bool written;
    DCI_IN_PHASE(DCI_PHASE_RELOCATE, written = write_slots(m));
    m->graph->root = moved(m, (uintptr_t)request->roots->first);
    m->graph->count = request->roots->count;
    return written ? check_tags(m) : DCI_NO_MEMORY();
}

dc_status dci_make_malloc_graph(dci_request request, dci_layout_hook *fetch, void *state,
                                dc_graph **graph)
{
    DCI_TRY(dci_refuse_destructors(request.catalog->root_forms[0]->type));
    maker m = {.request = request, .fetch = fetch, .fetch_state = state};
    dci_open_census(&m.census, &m.request);
    dc_status status = make(&m);
    dci_close_census(&m.census);
    dci_record_free(&m.record);
    dci_allocations_free(&m.allocations);
    if (status)
        dci_discard_graph(m.graph);
    else
        *graph = m.graph;
    return status;
}
