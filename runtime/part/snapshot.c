/* A walk that strays beyond the gathered bytes gets them page by page. Counts outside the part are
 * not read: they are shown as they last travelled, and so are the structs that have left. */
#include "snapshot.h"

#include "source/check.h"

/* A walk that strays once mostly strays again, so each read takes more than the last. */
enum { LEAST_PAGE = 4096, LARGEST_PAGE = 4 << 20 };

uint64_t dci_offset_of(const dci_site *site, uintptr_t device)
{
    const dci_placement *p = &site->placement;
    bool is_in_variable = p->variable && device - p->variable <= p->root.to - p->root.from &&
                          device - p->base >= site->inventory->space.bytes;
    return is_in_variable ? p->root.from + (device - p->variable) : device - p->base;
}

uintptr_t dci_on_host(const dci_snapshot *s, uintptr_t device, bool or_end)
{
    return dci_held_address(s->site->inventory, s->filter, dci_offset_of(s->site, device), or_end);
}

const char *dci_view_from(const dci_snapshot *s, uint64_t offset, uint64_t *bytes)
{
    const dci_entry *view = offset < DCI_MAX_BYTES ? dci_ordered_floor(&s->views, offset) : NULL;
    *bytes = view && offset - view->key < view->tie ? view->tie - (offset - view->key) : 0;
    return *bytes ? (const char *)view->object + (offset - view->key) : NULL;
}

bool dci_add_view(dci_snapshot *s, dci_range offsets, const char *bytes)
{
    uint64_t known;
    if (dci_view_from(s, offsets.from, &known) && known >= offsets.to - offsets.from)
        return true;
    for (;;) {
        dci_ordered_cursor cursor = dci_ordered_from(&s->views, offsets.from, 0);
        const dci_entry *next = dci_ordered_next(&cursor, offsets.to);
        if (!next || next->key + next->tie > offsets.to)
            break;
        dci_ordered_remove(&s->views, *next);
    }
    return dci_ordered_add(&s->views,
                           (dci_entry){offsets.from, offsets.to - offsets.from, {(void *)bytes}});
}

static const char *view_of(const dci_snapshot *s, uintptr_t at, size_t bytes)
{
    uint64_t known;
    const char *view = dci_view_from(s, dci_offset_of(s->site, at), &known);
    return known >= bytes ? view : NULL;
}

static uint64_t room(dci_source *source, uintptr_t at, uint64_t bytes)
{
    const dci_snapshot *s = (dci_snapshot *)source;
    uintptr_t host = dci_on_host(s, at, false);
    return host ? dci_room_at(s->site->inventory, s->filter, host, bytes) : 0;
}

static dci_answer read_device(dci_snapshot *s, uint64_t offset, size_t bytes)
{
    const dci_site *site = s->site;
    dci_range page = {
        offset - offset % s->page_bytes,
        dci_min(dci_round_up(offset + bytes, s->page_bytes), site->inventory->space.scratch_start)};
    s->page_bytes = dci_min(2 * s->page_bytes, LARGEST_PAGE);
    char *out = dci_pool_take(&s->pool, page.to - page.from);
    dc_status status =
        !out ? DC_ERR_MEMORY
             : dci_device_copy(site->device, out, (const char *)site->placement.base + page.from,
                               page.to - page.from, DCI_TO_HOST);
    if (!status && (status = dci_device_wait(site->device)))
        dci_device_drain(site->device);
    if (status && status != DC_ERR_MEMORY)
        return dci_refuse(&s->source, status, "can't be read: CUDA failed");
    return !status && dci_add_view(s, page, out) ? DCI_YES : dci_refuse_for_memory(&s->source);
}

static dci_answer see(dci_source *source, uintptr_t at, size_t bytes, const char **view)
{
    dci_snapshot *s = (dci_snapshot *)source;
    bytes = dci_max(bytes, 1);
    if ((*view = view_of(s, at, bytes)))
        return DCI_YES;
    uint64_t offset = dci_offset_of(s->site, at);
    if (!room(source, at, 1) || bytes > s->site->inventory->space.scratch_start - offset)
        return dci_refuse(source, DC_ERR_SHAPE, "do not lie in the mirror");
    s->was_refused |= s->is_closed;
    dci_answer answer = s->is_closed ? dci_refuse(source, DC_ERR_SHAPE, "are not at hand")
                                     : read_device(s, offset, bytes);
    *view = view_of(s, at, bytes);
    return answer;
}

dc_status dci_read_into_snapshot(dci_snapshot *s, dci_range addresses)
{
    dci_range stretch;
    for (const dci_held_extent *extent;
         (extent = dci_next_stretch(s->site->inventory, s->filter, &addresses, &stretch));) {
        uintptr_t at = s->site->placement.base + dci_held_offset(extent, stretch.from);
        const char *view;
        if (see(&s->source, at, stretch.to - stretch.from, &view) != DCI_YES && !s->was_refused)
            return DCI_FAIL(s->source.refusal, "the counts of the part %s", s->source.reason);
    }
    return DC_OK;
}

static const char *on_host(dci_snapshot *s, uintptr_t at, size_t bytes)
{
    if (!s->prober)
        s->prober = dci_pool_take_zeroed(&s->pool, sizeof *s->prober);
    return dci_host_holds(s->prober ? s->prober : &(dci_prober){0}, at, bytes) ? (const char *)at
                                                                               : NULL;
}

static bool is_outside(const dci_snapshot *s, uintptr_t at)
{
    return dci_offset_of(s->site, at) >= s->site->inventory->space.bytes;
}

/* An expression may read what stayed on the host. It may also read counts outside the part, which
 * are taken to be as they last travelled, since the host keeps those. */
static const char *see_behind(dci_source *source, uintptr_t at, size_t bytes)
{
    dci_snapshot *s = (dci_snapshot *)source;
    const dci_inventory *inventory = s->site->inventory;
    if (is_outside(s, at))
        return on_host(s, at, bytes);
    bool is_at_hand = view_of(s, at, bytes);
    uintptr_t host = is_at_hand && !inventory->catalog->has_host ? 0 : dci_on_host(s, at, false);
    const dci_held_slot *slot =
        host && bytes == sizeof(void *) ? dci_held_slot_at(inventory, host) : NULL;
    if (slot && (slot->word & (DCI_SLOT_KIND | DCI_SLOT_IN_UNION)) == DCI_SLOT_HOST)
        return on_host(s, host, bytes);
    char *out = is_at_hand || !host ? NULL : dci_pool_take_zeroed(&s->pool, bytes);
    if (out && slot && slot->tag_mask)
        (void)dci_write_counts(inventory, dci_slot_addresses(host), out);
    if (out && slot)
        dci_write_held_slots(inventory, s->site->placement.base, dci_slot_addresses(host), out);
    bool is_known =
        out && (slot || dci_write_counts(inventory, (dci_range){host, host + bytes}, out) == bytes);
    return is_known && dci_add_range(&s->assumed, host, host + bytes) ? out : NULL;
}

static const char *see_nulled(dci_source *source, uintptr_t at)
{
    dci_snapshot *s = (dci_snapshot *)source;
    const char *view = view_of(s, at, sizeof(void *));
    uintptr_t host = view && !dci_load_address(view) ? dci_on_host(s, at, false) : 0;
    const dci_held_slot *slot = host ? dci_held_slot_at(s->site->inventory, host) : NULL;
    return slot && !(slot->word & (DCI_SLOT_POINTS | DCI_SLOT_STAYS))
               ? on_host(s, host, sizeof(void *))
               : NULL;
}

/* A user's function follows pointers by itself. So it gets the device's bytes where they are at
 * hand, but with the host's pointers in them. Their tags are data, and so stay the device's. */
static dci_answer pass(dci_source *source, uintptr_t at, const char **view)
{
    dci_snapshot *s = (dci_snapshot *)source;
    const dci_inventory *inventory = s->site->inventory;
    uintptr_t host = is_outside(s, at) ? at : dci_on_host(s, at, false);
    *view = (const char *)host;
    if (!host)
        return dci_refuse(source, DC_ERR_SHAPE, "which is not in the mirror");
    const dci_held_extent *extent =
        is_outside(s, at) ? NULL : dci_extent_at(inventory, s->filter, host);
    if (!extent)
        return DCI_YES;
    const dci_form *form = extent->form;
    uint64_t bytes = dci_addresses_of(extent).to - host;
    if (form->shape && !form->flexible)
        bytes = form->size - (host - extent->start) % form->size;
    const char *known = view_of(s, at, bytes);
    if (!known || !extent->has_slots) {
        *view = known && ((uintptr_t)known ^ host) % form->align == 0 ? known : *view;
        return DCI_YES;
    }
    char *out = dci_pool_copy(&s->pool, known, bytes);
    if (!out)
        return dci_refuse_for_memory(&s->source);
    const dci_range addresses = {host, host + bytes};
    dci_ordered_cursor cursor = dci_slots_touching(inventory, addresses);
    for (const dci_held_slot *slot; (slot = dci_next_held_slot(&cursor, addresses.to));) {
        if (slot->tag_mask)
            dci_write_word(out, addresses, dci_held_addresses(slot), dci_host_pointer(slot),
                           slot->tag_mask);
        else
            dci_copy_overlap(out, addresses, (const void *)slot->at, dci_held_addresses(slot));
    }
    *view = out;
    return DCI_YES;
}

/* A struct that has left the mirror stays where the host has it. */
static bool to_device(dci_mover *mover, uintptr_t *address, const dci_shape *shape,
                      const char **view)
{
    dci_snapshot *s = DCI_OWNER(mover, dci_snapshot, to_device);
    const dci_held_extent *extent = dci_extent_at(s->site->inventory, s->filter, *address);
    if (extent)
        *address = s->site->placement.base + dci_held_offset(extent, *address);
    if (view)
        *view = (const char *)*address;
    return !view || !extent ||
           dci_see_for_visit(&s->source, &s->pool, shape,
                             (dci_range){*address, *address + shape->type->head_bytes},
                             view) == DCI_YES;
}

static bool to_host(dci_mover *mover, uintptr_t *address, const dci_shape *shape, const char **view)
{
    (void)shape;
    (void)view;
    const dci_snapshot *s = DCI_OWNER(mover, dci_snapshot, to_host);
    *address = is_outside(s, *address) ? *address : dci_on_host(s, *address, false);
    return true;
}

void dci_open_snapshot(dci_snapshot *s, const dci_site *site, dci_filter *filter)
{
    *s = (dci_snapshot){.source = {.see = see,
                                   .pass = pass,
                                   .see_behind = see_behind,
                                   .see_nulled = see_nulled,
                                   .room = room},
                        .to_device = {to_device},
                        .to_host = {to_host},
                        .site = site,
                        .filter = filter,
                        .page_bytes = LEAST_PAGE};
}

void dci_close_snapshot(dci_snapshot *s)
{
    dci_ordered_free(&s->views);
    DCI_FREE(&s->assumed);
    dci_pool_free(&s->pool);
}
