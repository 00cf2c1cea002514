/* Direct transfers for the calls that go by the record: whole ones, and ranges.
 *
 * Without DC_PIN, a call first looks for large pieces that the program has pinned. With it, the two
 * whole transfers are listed once and kept, so that a call costs the host nothing. Those also get
 * guards on the host's side, for when a graph captures them. */
#include "pinned.h"
#include "transfer/route.h"

typedef struct {
    const dci_selection *selection;
    dci_direct *direct;
    bool guards_host;
} lister;

/* ---- Listing ---- */

static bool add_run(const lister *l, const dci_piece *piece, uint64_t from, uint64_t to)
{
    const dci_selection *s = l->selection;
    const dci_segment run = {.device = (uintptr_t)s->data + from,
                             .host = dci_source_in(piece, from),
                             .run = to - from,
                             .count = 1,
                             .if_changed =
                                 s->way == DCI_TO_HOST && !(dci_piece_travel(piece) & DCI_BACK)};
    return from >= to || dci_route_segment(l->direct, &run);
}

/* A way back leaves out every slot, and a send those that stay. */
static bool add_runs(const lister *l, const dci_piece *piece, dci_range rest)
{
    const dci_selection *s = l->selection;
    const dci_ranges *staying = s->staying;
    for (size_t i = staying ? dci_range_from(staying, rest.from) : 0;
         staying && i < staying->count && staying->data[i].from < rest.to; i++) {
        if (!add_run(l, piece, rest.from, staying->data[i].from))
            return false;
        rest.from = staying->data[i].to;
    }
    if (s->way == DCI_TO_HOST && dci_overlap(rest, s->record->layout.with_slots)) {
        for (dci_slot_cursor at = dci_slots_over(&s->record->slots, rest.from, rest.to);
             dci_next_slot(&at); rest.from = dci_slot_end(&at))
            if (!add_run(l, piece, rest.from, at.offset))
                return false;
    }
    return add_run(l, piece, rest.from, rest.to);
}

static bool has_guards(const lister *l)
{
    return l->selection->way == DCI_TO_HOST || l->guards_host;
}

static bool add_slot(const lister *l, const dci_piece *piece, uint64_t offset, dci_slot word)
{
    const dci_selection *s = l->selection;
    const dci_record *record = s->record;
    dci_direct *d = l->direct;
    dci_listed_slot slot = {.host = dci_source_in(piece, offset),
                            .device = (uintptr_t)s->data + offset,
                            .word = word,
                            .value = dci_slot_value(word, (uintptr_t)s->data),
                            .tag_mask = dci_tag_mask_at(&record->slots, offset)};
    slot.tag_is_read =
        slot.tag_mask && has_guards(l) &&
        dci_holds_counts(&record->contents, &record->layout, dci_slot_addresses(offset));
    if (l->guards_host && !dci_guard_host_slot(d, slot))
        return false;
    if (s->way == DCI_TO_HOST)
        return dci_guard_slot(d, slot) && dci_return_tag(d, slot);
    return (s->staying && dci_set_overlaps(s->staying, dci_slot_addresses(offset))) ||
           DCI_PUSH(&d->writes, (dci_word){slot.device, slot.value, dci_slot_bytes(word),
                                           DCI_WORD_POINTER, slot.tag_mask});
}

static bool add_count(void *state, dci_range offsets, char *values)
{
    const lister *l = state;
    const dci_selection *s = l->selection;
    const uint64_t bytes = offsets.to - offsets.from;
    dci_words *guards = &l->direct->guards;
    return (s->way != DCI_TO_HOST || dci_add_words(guards, (uintptr_t)s->data + offsets.from,
                                                   values, bytes, DCI_WORD_COUNT)) &&
           (!l->guards_host ||
            dci_add_words(guards, dci_source_at(&s->record->layout, offsets.from), values, bytes,
                          DCI_WORD_COUNT | DCI_WORD_ON_HOST));
}

static bool list_runs(const lister *l)
{
    const dci_selection *s = l->selection;
    const dci_layout *layout = &s->record->layout;
    for (const dci_piece *piece = dci_piece_from(layout, s->range.from);
         piece < dci_pieces_end(layout) && piece->offset < s->range.to; piece++)
        if (dci_piece_flags(piece) & s->moving &&
            !add_runs(l, piece,
                      (dci_range){dci_max(piece->offset, s->range.from),
                                  dci_min(dci_piece_end(piece), s->range.to)}))
            return false;
    return true;
}

static bool list_words(lister *l)
{
    const dci_selection *s = l->selection;
    dci_record *record = s->record;
    if (has_guards(l) &&
        !dci_index_reads(&record->contents, &record->layout, &l->direct->device->options))
        return false;
    const dci_piece *piece = dci_piece_from(&record->layout, s->range.from);
    const uint64_t end = dci_min(s->range.to, record->layout.with_slots.to);
    for (dci_slot_cursor at = dci_slots_from(&record->slots, s->range.from, end);
         dci_next_slot(&at);) {
        while (dci_piece_end(piece) <= at.offset)
            piece++;
        if (dci_piece_flags(piece) & s->moving && !add_slot(l, piece, at.offset, *at.slot))
            return false;
    }
    const dci_counts counts = dci_counts_of(record, s->moving, DCI_COMPARE_COUNTS);
    return !has_guards(l) || dci_visit_counts(&counts, s->range, add_count, l);
}

/* ---- Choosing ---- */

/* At most how many runs and slots the range has. */
static uint64_t entries_in(const dci_record *record, dci_range range)
{
    const dci_layout *layout = &record->layout;
    const uint64_t pieces =
        (uint64_t)(dci_piece_from(layout, range.to) - dci_piece_from(layout, range.from)) + 1;
    const bool has_slots = dci_overlap(range, layout->with_slots);
    return pieces + (has_slots ? dci_min(record->slots.count, (range.to - range.from) / 8) : 0);
}

/* Every piece that is worth asking about holds one of the offsets that this looks at. */
static bool find_pinned(dci_direct *d, const dci_layout *layout, dci_range range)
{
    for (uint64_t offset = range.from; offset < range.to; offset += DCI_WORTH_ASKING) {
        const dci_piece *piece = dci_piece_at(layout, offset);
        if (!piece || dci_piece_bytes(piece) < DCI_WORTH_ASKING)
            continue;
        const uint64_t end = dci_min(dci_piece_end(piece), range.to);
        if (!dci_add_if_pinned(&d->own_pinned, d->device,
                               (dci_range){dci_source_in(piece, dci_max(piece->offset, range.from)),
                                           dci_source_in(piece, end)}))
            return false;
        offset = end - 1;
    }
    return dci_join_ranges(&d->own_pinned.addresses, &d->device->options);
}

/* Gives an empty transfer if enough of the range is pinned to be worth listing it. */
static dc_status start(dc_mirror *mirror, const dci_selection *s, dci_timing timing, bool pins,
                       dci_direct **direct)
{
    const dci_options *options = &mirror->device.options;
    const dci_layout *layout = &s->record->layout;
    const uint64_t bytes = s->range.to - dci_min(s->range.from, s->range.to);
    *direct = NULL;
    if (!dci_may_go_direct(mirror, timing, bytes))
        return DC_OK;
    const uint64_t entries = mirror->pin ? 0 : entries_in(s->record, s->range);
    if (!mirror->pin && !dci_is_worth_going_direct(options, bytes, entries))
        return DC_OK;
    dci_direct *d = dci_start_direct(mirror, s->way, bytes, mirror->device.is_capturing);
    if (d && mirror->pin) {
        *direct = d;
        return DC_OK;
    }
    const bool found =
        d &&
        (pins ? dci_pin_blocks(&d->own_pinned, d->device, layout, s->range.to, DCI_WORTH_PINNING)
              : true) &&
        find_pinned(d, layout, s->range);
    uint64_t pinned = 0;
    for (size_t i = 0; found && i < d->own_pinned.addresses.count; i++)
        pinned += d->own_pinned.addresses.data[i].to - d->own_pinned.addresses.data[i].from;
    if (dci_is_worth_going_direct(options, pinned, entries))
        *direct = d;
    else
        dci_free_direct(d);
    return found ? DC_OK : DCI_NO_MEMORY();
}

/* A kernel may still be reading the old transfer's table, and a capture can't wait for that. The
 * new one inherits its device memory, since freeing that would wait for every stream. */
static dc_status replace_kept(dc_mirror *mirror, dci_kept_direct *kept, dci_direct *heir)
{
    dci_direct *old = kept->direct;
    if (old && !old->is_captured)
        DCI_TRY(mirror->device.is_capturing ? dci_keep_until_release(mirror, old)
                                            : dci_device_wait(&mirror->device));
    if (old && !old->is_captured) {
        heir->room = old->room;
        heir->room_bytes = old->room_bytes;
        old->room = NULL;
    }
    *kept = (dci_kept_direct){0};
    dci_drop_direct(mirror, old);
    return DC_OK;
}

/* A guard on a tag holds the value that it had at the listing. That may change while the record
 * stays as it is, so such a transfer serves only the capture that it was listed for. */
static bool is_reusable(const dci_direct *direct)
{
    return direct && !direct->has_tags;
}

static dc_status plan_whole(dc_mirror *mirror, const dci_selection *s, dci_direct **direct)
{
    dci_kept_direct *kept = &mirror->pin->kept[s->way];
    const dci_kept_direct wanted = {NULL, true, s->staying && s->staying->count,
                                    mirror->record_changes + mirror->record.revisions};
    if (!kept->is_made || kept->spares_scratch != wanted.spares_scratch ||
        kept->record_changes != wanted.record_changes ||
        (!is_reusable(kept->direct) && mirror->device.is_capturing)) {
        lister l = {s, dci_start_direct(mirror, s->way, s->range.to - s->range.from, true), true};
        dc_status status = l.direct ? replace_kept(mirror, kept, l.direct) : DCI_NO_MEMORY();
        if (status) {
            dci_free_direct(l.direct);
            return status;
        }
        DCI_TRY(dci_end_listing(&l.direct, list_runs(&l) && list_words(&l), DCI_USED_OFTEN));
        *kept = wanted;
        kept->direct = l.direct;
    }
    *direct = is_reusable(kept->direct) || mirror->device.is_capturing ? kept->direct : NULL;
    return DC_OK;
}

dc_status dci_plan_direct(dc_mirror *mirror, const dci_selection *s, dci_timing timing,
                          dci_direct **direct)
{
    *direct = NULL;
    const bool is_whole =
        s->moving == (s->way == DCI_TO_HOST ? DCI_WHOLE_RETURNS : DCI_WHOLE_SENDS);
    if (mirror->pin && is_whole && dci_may_go_direct(mirror, timing, 0))
        return plan_whole(mirror, s, direct);
    DCI_TRY(start(mirror, s, timing, false, direct));
    lister l = {s, *direct, false};
    return *direct ? dci_end_listing(direct, list_runs(&l) && list_words(&l), DCI_USED_NOW) : DC_OK;
}

dc_status dci_start_first_direct(dc_mirror *mirror, const dci_selection *s, dci_timing timing,
                                 dci_direct **direct)
{
    const bool pins = !mirror->arena.memory && dci_is_worth_pinning_once(&mirror->device.options);
    *direct = NULL;
    /* Relocation needs each tagged slot to hold its tag alone, which only packing sees to. */
    return mirror->catalog.tag_masks.count ? DC_OK : start(mirror, s, timing, pins, direct);
}

dc_status dci_list_first_direct(dci_direct **direct, const dci_selection *s, char *table,
                                dci_timing timing)
{
    const dci_slot_table *slots = &s->record->slots;
    const dci_segment for_relocation = {.device = (uintptr_t)table,
                                        .host = (uintptr_t)slots->tiles,
                                        .run = dci_table_bytes(slots),
                                        .count = 1};
    const bool is_listed = list_runs(&(lister){s, *direct, false}) &&
                           (!slots->count || DCI_PUSH(&(*direct)->staged.segments, for_relocation));
    return dci_end_listing(direct, is_listed, timing == DCI_WAIT ? DCI_USED_NOW : DCI_USED_LATER);
}
