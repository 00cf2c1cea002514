#include "verify.h"

#include "base/parallel.h"
#include "base/phase.h"

enum { PART_BYTES = 16 * DCI_TILE_BYTES, PARALLEL_SLOTS = 16384 };

dc_status dci_open_verdict(dci_verdict *verdict, dc_mirror *mirror, uint64_t from, uint64_t to,
                           const char *known)
{
    *verdict = (dci_verdict){.mirror = mirror,
                             .from = from,
                             .to = to,
                             .copy = {.plan = &mirror->layout.plan,
                                      .base = (uintptr_t)mirror->layout.arena.data,
                                      .known = known,
                                      .known_from = from,
                                      .known_to = known ? to : from,
                                      .device = &mirror->device,
                                      .has_host_slots = mirror->catalog.has_host,
                                      .outside = DC_ERR_SHAPE},
                             .fault = DCI_NO_FAULT};
    dci_open_copy_source(&verdict->copy);
    verdict->changes =
        dci_allocate_zeroed((size_t)mirror->device.options.threads * sizeof *verdict->changes);
    return verdict->changes ? DC_OK : DCI_NO_MEMORY();
}

void dci_forget_changes(dci_verdict *verdict)
{
    for (int i = 0; verdict->changes && i < verdict->mirror->device.options.threads; i++)
        dci_vector_free(&verdict->changes[i]);
    verdict->fault = DCI_NO_FAULT;
}

void dci_free_verdict(dci_verdict *verdict)
{
    dci_forget_changes(verdict);
    dci_free(verdict->changes);
    dci_slot_table_free(&verdict->revised);
    dci_close_copy_source(&verdict->copy);
}

bool dci_translate_back(const dc_mirror *mirror, uintptr_t value, int64_t shift, dci_change *change)
{
    change->value = 0;
    if (!value)
        return true;
    uintptr_t address = value + (uint64_t)shift;
    uint64_t offset = address - (uintptr_t)mirror->layout.arena.data;
    uintptr_t host = dci_source_at(&mirror->layout.plan, offset);
    uintptr_t in_home = address - (uintptr_t)mirror->home;
    if (!host && mirror->home && in_home <= dci_root_bytes(mirror)) {
        host = (uintptr_t)mirror->roots->first + in_home;
        /* The variable may be further off than a slot can say. Such a slot is never sent. */
        offset = dci_root_offset(mirror) + in_home;
    }
    change->value = host - (uint64_t)shift;
    change->slot |= dci_slot_to((int64_t)offset - shift);
    return host;
}

bool dci_comes_back(const dci_plan *plan, uint64_t offset)
{
    return dci_piece_flags(dci_piece_from(plan, offset)) & DCI_ANY_BACK;
}

typedef struct {
    dci_verdict *verdict;
    const dci_slot_table *table;
    uint64_t from, to;
    const char *bytes;
} pass;

static void judge_change(dci_verdict *verdict, const dci_slot_cursor *at, uintptr_t value,
                         int thread)
{
    const dc_mirror *mirror = verdict->mirror;
    if (!dci_comes_back(&mirror->layout.plan, at->offset))
        return;
    dci_change change = {at->offset, at->index - 1, 0, *at->slot & (DCI_SLOT_POINTS - 1)};
    /* Only a review knows how far a DC_SECTION is shifted now. */
    bool shifted = value && (change.slot & DCI_SLOT_KIND) == DCI_SLOT_SECTION;
    if (shifted || !dci_translate_back(mirror, value, 0, &change)) {
        uint64_t first = verdict->fault;
        while (at->offset < first &&
               !atomic_compare_exchange_weak(&verdict->fault, &first, at->offset)) {
        }
    } else if (!dci_vector_append(&verdict->changes[thread], &change, 1, sizeof change)) {
        verdict->no_memory = true;
    }
}

static void verify_part(void *state, size_t part, int thread)
{
    const pass *p = state;
    uint64_t from = p->from + part * PART_BYTES, base = p->verdict->copy.base;
    dci_slot_cursor at = dci_slots_from(p->table, from, dci_min(from + PART_BYTES, p->to));
    while (dci_next_slot(&at) && at.offset + sizeof(void *) <= p->verdict->to) {
        uintptr_t value = dci_load_address(p->bytes + (at.offset - p->from));
        if (value != dci_slot_value(*at.slot, base) && !(*at.slot & DCI_SLOT_STAYS))
            judge_change(p->verdict, &at, value, thread);
    }
}

void dci_verify(dci_verdict *verdict, uint64_t from, uint64_t to, const char *bytes)
{
    const dc_mirror *mirror = verdict->mirror;
    pass p = {verdict, verdict->revised.tiles ? &verdict->revised : &mirror->layout.plan.table,
              from, to, bytes};
    dci_slot_cursor all = dci_slots_from(p.table, from, to);
    int threads =
        dci_threads_for(mirror->device.options.threads, all.end - all.index, PARALLEL_SLOTS);
    DCI_IN_PHASE(DCI_PHASE_VERIFY,
                 dci_parallel(threads, dci_divide_up(to - from, PART_BYTES), verify_part, &p));
}

void dci_adopt_revision(dci_verdict *verdict)
{
    dci_slot_table *table = &verdict->mirror->layout.plan.table;
    if (!verdict->revised.tiles)
        return;
    dci_slot_table_free(table);
    *table = verdict->revised;
    verdict->revised = (dci_slot_table){0};
}

typedef struct {
    const dci_verdict *verdict;
    _Atomic uint64_t pointers;
} application;

static void apply_list(void *state, size_t list, int thread)
{
    (void)thread;
    application *a = state;
    const dci_plan *plan = &a->verdict->mirror->layout.plan;
    const dci_vector *changes = &a->verdict->changes[list];
    uint64_t gained = 0;
    for (size_t i = 0; i < changes->count; i++) {
        const dci_change *change = (const dci_change *)changes->data + i;
        uintptr_t slot = dci_source_in(dci_piece_from(plan, change->offset), change->offset);
        memcpy((void *)slot, &change->value, sizeof change->value);
        gained += (uint64_t)((change->slot & DCI_SLOT_POINTS) != 0) -
                  ((plan->table.slots[change->index] & DCI_SLOT_POINTS) != 0);
        plan->table.slots[change->index] = change->slot;
    }
    a->pointers += gained;
}

void dci_apply_changes(const dci_verdict *verdict)
{
    dci_slot_table *table = &verdict->mirror->layout.plan.table;
    int team = verdict->mirror->device.options.threads;
    size_t count = 0;
    for (int i = 0; i < team; i++)
        count += verdict->changes[i].count;
    application a = {verdict, table->pointers};
    dci_parallel(dci_threads_for(team, count, PARALLEL_SLOTS), (size_t)team, apply_list, &a);
    table->pointers = a.pointers;
}
