#include "copy_source.h"

#include "base/error.h"
#include "transfer/pack.h"

enum { PAGE_BYTES = 1 << 20 };

static dci_answer fetch_pages(dci_copy_source *copy, uint64_t from, uint64_t to)
{
    uint64_t bytes = copy->layout->scratch_start;
    if (!copy->fetched)
        copy->fetched = dci_allocate(bytes);
    if (!copy->has_page)
        copy->has_page = dci_allocate_zeroed(bytes / PAGE_BYTES + 1);
    if (!copy->fetched || !copy->has_page)
        return dci_refuse_for_memory(&copy->source);
    for (uint64_t at = from - from % PAGE_BYTES; at < to; at += PAGE_BYTES) {
        if (copy->has_page[at / PAGE_BYTES])
            continue;
        uint64_t end = dci_min(at + PAGE_BYTES, bytes);
        dc_status status = dci_device_copy(copy->device, copy->fetched + at,
                                           (const char *)copy->base + at, end - at, DCI_TO_HOST);
        if (status == DC_ERR_MEMORY)
            return dci_refuse_for_memory(&copy->source);
        if (status || dci_device_wait(copy->device))
            return dci_refuse(&copy->source, DC_ERR_CUDA, "can't be read: CUDA failed");
        copy->has_page[at / PAGE_BYTES] = true;
        /* The known bytes win: a kernel may have run since dc_to_host_async copied them. */
        dci_copy_overlap(copy->fetched + at, (dci_range){at, end}, copy->known, copy->known_range);
    }
    return DCI_YES;
}

static const char *on_host(dci_copy_source *copy, uintptr_t at, size_t bytes)
{
    dci_prober *prober = copy->source.concurrent ? &(dci_prober){0} : &copy->prober;
    return dci_host_holds(prober, at, bytes) ? (const char *)at : NULL;
}

/* Exactly these bytes are packed, since the host may have freed their neighbours. If it has freed
 * these too, the record's pointers and counts are all that there is. */
static dci_answer pack_from_host(dci_copy_source *copy, dci_range range)
{
    if (!copy->fetched && !(copy->fetched = dci_allocate(copy->layout->scratch_start)))
        return dci_refuse_for_memory(&copy->source);
    dci_packing packing = {copy->layout,        copy->table, DCI_NAMED_SENDS | DCI_NAMED_RETURNS, 1,
                           DCI_SLOTS_RELOCATED, copy->base};
    if (!on_host(copy, dci_source_at(copy->layout, range.from), range.to - range.from))
        packing.moving = 0;
    dci_pack_part(&packing, dci_copiers_for(0), range, copy->fetched + range.from);
    copy->restore_counts(copy->state, range, copy->fetched + range.from);
    return DCI_YES;
}

static bool is_known(const dci_copy_source *copy, dci_range range)
{
    return range.from >= copy->known_range.from && range.to <= copy->known_range.to;
}

dci_answer dci_view_copy(dci_copy_source *copy, dci_range range, const char **view)
{
    if (is_known(copy, range)) {
        *view = copy->known + (range.from - copy->known_range.from);
        return DCI_YES;
    }
    dci_answer answer = copy->source.concurrent ? DCI_NO
                        : copy->restore_counts  ? pack_from_host(copy, range)
                                                : fetch_pages(copy, range.from, range.to);
    *view = answer == DCI_YES ? copy->fetched + range.from : NULL;
    return answer;
}

bool dci_share_copy_source(dci_copy_source *copy, dci_range range)
{
    return copy->source.concurrent = range.from < range.to && is_known(copy, range);
}

static uint64_t room(dci_source *source, uintptr_t at, uint64_t bytes)
{
    const dci_copy_source *copy = (dci_copy_source *)source;
    const dci_piece *piece = dci_piece_at(copy->layout, at - copy->base);
    return piece ? dci_bytes_in_block(copy->layout, piece, at - copy->base, bytes) : 0;
}

static dci_answer outside(dci_copy_source *copy)
{
    return dci_refuse(&copy->source, copy->outside,
                      "do not lie in one extent of the copy: the count has outgrown it, or the "
                      "pointer is wild");
}

static dci_answer admit(dci_source *source, uintptr_t at, size_t bytes)
{
    dci_copy_source *copy = (dci_copy_source *)source;
    uint64_t offset = at - copy->base;
    bool crosses_seam =
        copy->stops_at_seams && bytes > dci_next_seam(copy->layout, offset) - offset;
    return room(source, at, bytes) == bytes && !crosses_seam ? DCI_YES : outside(copy);
}

static dci_answer see(dci_source *source, uintptr_t at, size_t bytes, const char **view)
{
    dci_copy_source *copy = (dci_copy_source *)source;
    if (room(source, at, dci_max(bytes, 1)) < dci_max(bytes, 1))
        return outside(copy);
    return dci_view_copy(copy, (dci_range){at - copy->base, at - copy->base + bytes}, view);
}

/* Where the host keeps the value of a DC_HOST slot, which the arena has as NULL. */
static const char *host_slot(dci_copy_source *copy, const dci_slot_cursor *at)
{
    if ((*at->slot & (DCI_SLOT_KIND | DCI_SLOT_IN_UNION)) != DCI_SLOT_HOST)
        return NULL;
    return on_host(copy, dci_source_at(copy->layout, at->offset), dci_slot_bytes(*at->slot));
}

/* A count or a tag may be read through a DC_HOST or DC_RAW pointer, as it was on the way out. */
static const char *see_behind(dci_source *source, uintptr_t at, size_t bytes)
{
    dci_copy_source *copy = (dci_copy_source *)source;
    uint64_t offset = at - copy->base;
    if (offset >= copy->layout->bytes)
        return on_host(copy, at, bytes);
    if (!copy->has_host_slots || bytes != sizeof(void *))
        return NULL;
    dci_slot_cursor slot = dci_slots_from(copy->table, offset, offset + 1);
    return dci_next_slot(&slot) ? host_slot(copy, &slot) : NULL;
}

static const char *see_nulled(dci_source *source, uintptr_t at)
{
    dci_copy_source *copy = (dci_copy_source *)source;
    uint64_t offset = at - copy->base;
    const dci_slot *slot = dci_slot_at(copy->table, offset);
    const char *view;
    if (!slot || *slot & (DCI_SLOT_POINTS | DCI_SLOT_STAYS) ||
        see(source, at, sizeof(void *), &view) != DCI_YES || dci_load_address(view))
        return NULL;
    /* Only pieces that are on their way back are sure to be there on the host. */
    const dci_piece *piece = dci_piece_at(copy->layout, offset);
    uintptr_t host = dci_source_in(piece, offset);
    return copy->device && dci_piece_flags(piece) & DCI_ANY_BACK
               ? (const char *)host
               : on_host(copy, host, sizeof(void *));
}

/* All of the copy, in memory of its own. */
static dci_answer take_snapshot(dci_copy_source *copy, char **snapshot)
{
    uint64_t bytes = copy->layout->scratch_start;
    const char *view;
    dci_answer answer = dci_view_copy(copy, (dci_range){0, bytes}, &view);
    if (answer != DCI_YES)
        return answer;
    *snapshot = dci_allocate_aligned(bytes, copy->layout->align);
    if (!*snapshot)
        return dci_refuse_for_memory(&copy->source);
    memcpy(*snapshot, view, bytes);
    return DCI_YES;
}

/* A user's function follows pointers by itself. So it gets a snapshot on the host, whose pointers
 * lead into that snapshot. */
static dci_answer rebase(dci_copy_source *copy)
{
    uint64_t bytes = copy->layout->scratch_start;
    dci_answer answer = take_snapshot(copy, &copy->rebased);
    dci_slot_cursor slots = dci_slots_from(copy->table, 0, bytes);
    while (answer == DCI_YES && dci_next_slot(&slots)) {
        if (dci_is_left_behind(*slots.slot))
            continue;
        uintptr_t value = dci_load_address(copy->rebased + slots.offset);
        const uintptr_t address = value & ~dci_tag_mask_at(copy->table, slots.offset);
        if (address &&
            ((*slots.slot & DCI_SLOT_KIND) == DCI_SLOT_SECTION || address - copy->base < bytes))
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
    if (source->see_behind && see_behind(source, at, 1))
        return DCI_YES;
    if (at - copy->base >= copy->layout->scratch_start)
        return dci_refuse(source, copy->outside, "which is not in the copy");
    if (copy->restore_counts)
        *view = on_host(copy, dci_source_at(copy->layout, at - copy->base), 1);
    if (!copy->device)
        return *view ? DCI_YES : outside(copy);
    dci_answer answer = copy->rebased ? DCI_YES : rebase(copy);
    if (answer == DCI_YES)
        *view = copy->rebased + (at - copy->base);
    return answer;
}

void dci_open_copy_source(dci_copy_source *copy)
{
    copy->source =
        (dci_source){.see = see,
                     .pass = pass,
                     .admit = admit,
                     .see_behind = copy->device || copy->restore_counts ? see_behind : NULL,
                     .see_nulled = copy->device || copy->restore_counts ? see_nulled : NULL,
                     .room = room,
                     .refusal = copy->outside,
                     .reason = "are not at hand"};
}

bool dci_rewind_copy_source(dci_copy_source *copy)
{
    char *snapshot;
    if (take_snapshot(copy, &snapshot) != DCI_YES)
        return false;
    dci_close_copy_source(copy);
    copy->known = copy->fetched = snapshot;
    copy->known_range = (dci_range){0, copy->layout->scratch_start};
    dci_write_slots(
        &(dci_packing){.table = copy->table, .filling = DCI_SLOTS_RELOCATED, .base = copy->base},
        copy->known_range, snapshot);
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
