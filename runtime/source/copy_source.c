#include "copy_source.h"

#include "base/error.h"

enum { PAGE_BYTES = 1 << 20 };

static dci_answer no_memory(dci_copy_source *copy)
{
    return dci_refuse(&copy->source, DC_ERR_MEMORY, "can't be read: out of host memory");
}

static dci_answer fetch_pages(dci_copy_source *copy, uint64_t from, uint64_t to)
{
    uint64_t bytes = copy->plan->scratch_start;
    if (!copy->fetched)
        copy->fetched = dci_allocate(bytes);
    if (!copy->has_page)
        copy->has_page = dci_allocate_zeroed(bytes / PAGE_BYTES + 1);
    if (!copy->fetched || !copy->has_page)
        return no_memory(copy);
    for (uint64_t at = from - from % PAGE_BYTES; at < to; at += PAGE_BYTES) {
        if (copy->has_page[at / PAGE_BYTES])
            continue;
        uint64_t end = dci_min(at + PAGE_BYTES, bytes);
        dc_status status = dci_device_copy(copy->device, copy->fetched + at,
                                           (const char *)copy->base + at, end - at, DCI_TO_HOST);
        if (status || dci_device_wait(copy->device))
            return dci_refuse(&copy->source, DC_ERR_CUDA, "can't be read: CUDA failed");
        copy->has_page[at / PAGE_BYTES] = true;
        /* A kernel may have run since dc_to_host_async took the bytes that count. */
        uint64_t start = dci_max(at, copy->known_from), stop = dci_min(end, copy->known_to);
        if (start < stop)
            memcpy(copy->fetched + start, copy->known + (start - copy->known_from), stop - start);
    }
    return DCI_YES;
}

static dci_answer view_of(dci_copy_source *copy, uint64_t from, uint64_t to, const char **view)
{
    if (from >= copy->known_from && to <= copy->known_to) {
        *view = copy->known + (from - copy->known_from);
        return DCI_YES;
    }
    dci_answer answer = fetch_pages(copy, from, to);
    *view = answer == DCI_YES ? copy->fetched + from : NULL;
    return answer;
}

static const dci_piece *find(const dci_copy_source *copy, uintptr_t at, size_t bytes)
{
    const dci_plan *plan = copy->plan;
    uint64_t offset = at - copy->base;
    const dci_piece *piece = dci_piece_from(plan, offset);
    bool inside = piece < plan->pieces + plan->piece_count && piece->offset <= offset;
    return inside && dci_in_one_block(plan, piece, offset, bytes) ? piece : NULL;
}

static dci_answer outside(dci_copy_source *copy)
{
    return dci_refuse(&copy->source, copy->outside,
                      "do not lie in one extent of the copy: the count has outgrown it, or the "
                      "pointer is wild");
}

/* With DC_CHECK the plan knows where extents end, also those that touch the next. */
static dci_answer admit(dci_source *source, uintptr_t at, size_t bytes)
{
    dci_copy_source *copy = (dci_copy_source *)source;
    const dci_piece *piece = find(copy, at, bytes);
    const dci_vector *clusters = &copy->plan->clusters;
    if (!piece)
        return outside(copy);
    if (!clusters->count)
        return DCI_YES;
    uintptr_t start = dci_source_in(piece, at - copy->base);
    uintptr_t end = ((const dci_pair *)clusters->data)[dci_lower_bound(clusters, start + 1)].key;
    return bytes <= end - start ? DCI_YES : outside(copy);
}

static dci_answer see(dci_source *source, uintptr_t at, size_t bytes, const char **view)
{
    dci_copy_source *copy = (dci_copy_source *)source;
    if (!find(copy, at, bytes))
        return outside(copy);
    return view_of(copy, at - copy->base, at - copy->base + bytes, view);
}

static const char *on_host(dci_copy_source *copy, uintptr_t at, size_t bytes)
{
    return dci_host_holds(&copy->host, at, bytes) ? (const char *)at : NULL;
}

/* Where the host keeps the value of a DC_HOST slot, which the arena has as NULL. */
static const char *host_slot(dci_copy_source *copy, const dci_slot_cursor *at)
{
    if ((*at->slot & (DCI_SLOT_KIND | DCI_SLOT_IN_UNION)) != DCI_SLOT_HOST)
        return NULL;
    return on_host(copy, dci_source_at(copy->plan, at->offset), sizeof(void *));
}

/* A count or a tag may be read through a DC_HOST or DC_RAW pointer, as it was on the way out. */
static const char *see_behind(dci_source *source, uintptr_t at, size_t bytes)
{
    dci_copy_source *copy = (dci_copy_source *)source;
    uint64_t offset = at - copy->base;
    if (offset >= copy->plan->bytes)
        return on_host(copy, at, bytes);
    if (!copy->has_host_slots || bytes != sizeof(void *))
        return NULL;
    dci_slot_cursor slot = dci_slots_from(&copy->plan->table, offset, offset + 1);
    return dci_next_slot(&slot) ? host_slot(copy, &slot) : NULL;
}

/* All of the copy, in memory of its own. */
static dci_answer take_snapshot(dci_copy_source *copy, char **snapshot)
{
    uint64_t bytes = copy->plan->scratch_start;
    const char *view;
    dci_answer answer = view_of(copy, 0, bytes, &view);
    if (answer != DCI_YES)
        return answer;
    *snapshot = dci_allocate_aligned(bytes, copy->plan->align);
    if (!*snapshot)
        return no_memory(copy);
    memcpy(*snapshot, view, bytes);
    return DCI_YES;
}

/* A user's function follows pointers by itself, so it gets a snapshot that they lead into. */
static dci_answer rebase(dci_copy_source *copy)
{
    uint64_t bytes = copy->plan->scratch_start;
    dci_answer answer = take_snapshot(copy, &copy->rebased);
    dci_slot_cursor slots = dci_slots_from(&copy->plan->table, 0, bytes);
    while (answer == DCI_YES && dci_next_slot(&slots)) {
        uintptr_t value = dci_load_address(copy->rebased + slots.offset);
        if (value &&
            ((*slots.slot & DCI_SLOT_KIND) == DCI_SLOT_SECTION || value - copy->base < bytes))
            value += (uintptr_t)copy->rebased - copy->base;
        const void *stayed = host_slot(copy, &slots);
        memcpy(copy->rebased + slots.offset, stayed ? stayed : &value, sizeof value);
    }
    return answer;
}

static dci_answer pass(dci_source *source, uintptr_t at, const char **view)
{
    dci_copy_source *copy = (dci_copy_source *)source;
    *view = (const char *)at;
    if (copy->device && see_behind(source, at, 1))
        return DCI_YES;
    if (at - copy->base >= copy->plan->scratch_start)
        return dci_refuse(source, copy->outside, "which is not in the copy");
    if (!copy->device)
        return DCI_YES;
    dci_answer answer = copy->rebased ? DCI_YES : rebase(copy);
    if (answer == DCI_YES)
        *view = copy->rebased + (at - copy->base);
    return answer;
}

void dci_open_copy_source(dci_copy_source *copy)
{
    copy->source = (dci_source){
        .see = see, .pass = pass, .admit = admit, .see_behind = copy->device ? see_behind : NULL};
}

bool dci_rewind_copy_source(dci_copy_source *copy)
{
    char *snapshot;
    if (take_snapshot(copy, &snapshot) != DCI_YES)
        return false;
    dci_close_copy_source(copy);
    copy->known = copy->fetched = snapshot;
    copy->known_from = 0;
    copy->known_to = copy->plan->scratch_start;
    dci_slot_cursor slots = dci_slots_from(&copy->plan->table, 0, copy->known_to);
    while (dci_next_slot(&slots)) {
        uint64_t value = dci_slot_value(*slots.slot, copy->base);
        memcpy(snapshot + slots.offset, &value, sizeof value);
    }
    return true;
}

void dci_close_copy_source(dci_copy_source *copy)
{
    dci_free(copy->fetched);
    dci_free(copy->has_page);
    dci_free(copy->rebased);
    copy->fetched = copy->rebased = NULL;
    copy->has_page = NULL;
}
