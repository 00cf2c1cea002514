/* Cuts a layout's pieces anew, after pointers have changed.
 *
 * One sweep in order of offset goes over the old pieces and the extents that are reached now. It
 * takes each block a *group* at a time: the bytes from one seam to the next, whose extents
 * overlapped when the copy was made.
 *
 *   - Bytes that an extent covers travel as the extents there say.
 *   - Other bytes of a group that is reached go every way that the rest of it does, since a lower
 *     count shrinks no extent. But if the walk stopped at each DC_IN, something below one may
 *     cover the input bytes of a mixed group. The caller must then add those extents, and
 *     cut again. The room of a DC_RESERVE is the exception: it goes by its count.
 *   - A group that nothing reaches is unlinked. */
#include "base/error.h"
#include "blocks.h"

typedef struct {
    const dci_reach_map *map;
    const dci_layout *old;
    dci_layout *next;
    DCI_ARRAY_OF(dci_piece) pieces;
    size_t extent, seam; /* the first of each that the sweep has not passed */
    uint64_t block_end, group_end;
    uint64_t unmeasured_end; /* how far an input of unknown length may reach */
    unsigned group_travel;   /* of all extents that reach it, ored */
    bool group_was_alike;

    uint64_t reach[DCI_TRAVEL + 1]; /* by travel: how far extents that travel so cover the block */
    uint64_t room_reach[DCI_TRAVEL + 1]; /* the same for the room of a DC_RESERVE */
} sweep;

static const dci_form *form_of(const sweep *s, dci_extent extent)
{
    return s->map->catalog->forms.data[dci_extent_form(extent)];
}

static uint64_t next_start(const sweep *s)
{
    const dci_extents *extents = s->map->extents;
    return s->extent < extents->count ? extents->data[s->extent].start : UINT64_MAX;
}

static void start_block(sweep *s, const dci_piece *piece)
{
    s->block_end = piece->offset + dci_bytes_in_block(s->old, piece, piece->offset, UINT64_MAX);
    /* A kernel may leave a pointer anywhere, also between blocks. */
    while (next_start(s) < piece->offset)
        s->extent++;
}

static void start_group(sweep *s, const dci_piece *piece, uint64_t at)
{
    const dci_layout *old = s->old;
    while (s->seam < old->seam_count && old->seams[s->seam] <= at)
        s->seam++;
    s->group_end =
        s->seam < old->seam_count ? dci_min(old->seams[s->seam], s->block_end) : s->block_end;

    s->group_was_alike = dci_piece_end(piece) >= s->group_end;
    s->group_travel = 0;
    const dci_extents *extents = s->map->extents;
    for (size_t i = s->extent; i < extents->count && extents->data[i].start < s->group_end; i++)
        s->group_travel |= dci_flags_of(form_of(s, extents->data[i])) & DCI_TRAVEL;
    for (unsigned travel = 1; travel <= DCI_TRAVEL; travel++)
        s->group_travel |= s->reach[travel] > at ? travel : 0;
}

/* How the extents at this offset travel, or 0. Lowers `*until` to where that may change. */
static unsigned travel_at(sweep *s, uint64_t at, uint64_t *until)
{
    while (next_start(s) <= at) {
        dci_extent extent = s->map->extents->data[s->extent++];
        const dci_form *form = form_of(s, extent);
        uint64_t end = dci_min(dci_extent_end(extent), s->block_end);
        if (dci_goes_unmeasured(form))
            s->unmeasured_end = s->group_end;
        uint64_t *reach = &(form->reserved ? s->room_reach : s->reach)[form->travel];
        *reach = dci_max(*reach, end);
    }
    *until = dci_min(*until, next_start(s));
    unsigned all = 0;
    for (unsigned travel = 1; travel <= DCI_TRAVEL; travel++) {
        if (s->reach[travel] <= at)
            continue;
        s->next->counts_can_redirect |=
            dci_direction_of(s->group_travel) != dci_direction_of(travel);
        all |= travel;
        *until = dci_min(*until, s->reach[travel]);
    }
    return all;
}

/* The same for the counted elements of the rooms there. */
static unsigned room_travel_at(const sweep *s, uint64_t at, uint64_t *until)
{
    unsigned all = 0;
    for (unsigned travel = 1; s->map->catalog->has_reserve && travel <= DCI_TRAVEL; travel++) {
        if (s->room_reach[travel] <= at)
            continue;
        all |= travel;
        *until = dci_min(*until, s->room_reach[travel]);
    }
    return all;
}

static unsigned with_care(unsigned travel, unsigned before)
{
    return dci_settle_flags(before & DCI_BACK ? travel : dci_travel_if_read_only(travel));
}

/* The new flags for the bytes of `piece` from `at` on. Lowers `*until` to where they may change. */
static unsigned flags_for(sweep *s, const dci_piece *piece, uint64_t at, uint64_t *until)
{
    unsigned travel = travel_at(s, at, until), room_travel = room_travel_at(s, at, until);
    unsigned old = dci_piece_flags(piece), before = dci_piece_travel(piece);
    unsigned flags = old & (DCI_HOLDS_SLOTS | DCI_HOLDS_PLAIN);
    /* Such an input is taken to cover only bytes that were sent before. */
    if (at < s->unmeasured_end)
        travel |= before & DCI_SEND;
    bool may_be_input = s->map->skipped_inputs && !(old & DCI_ANY_BACK);
    s->next->needs_inputs |= !travel && s->group_travel & DCI_ANY_BACK && may_be_input &&
                             !s->group_was_alike && !s->map->added_inputs;
    travel = travel || room_travel ? travel : s->group_travel;
    if (travel || room_travel)
        flags |= with_care(travel, before) | with_care(room_travel, before) << DCI_UNLINKED_SHIFT;
    else if (may_be_input)
        flags = old & ~(unsigned)(DCI_JOINED | DCI_END_POINTED);
    else
        flags |= before << DCI_UNLINKED_SHIFT;
    bool stops = old & DCI_ANY_BACK && !(flags & DCI_ANY_BACK);
    return flags | (stops && s->map->reports_cuts ? DCI_BACK_ONCE : 0);
}

static bool add_piece(sweep *s, const dci_piece *old, uint64_t from, uint64_t to, unsigned flags)
{
    dci_layout *next = s->next;
    if (flags & DCI_SEND)
        next->send_end = dci_max(next->send_end, to);
    if (flags & DCI_ANY_BACK) {
        next->back_start = next->back_end ? dci_min(next->back_start, from) : from;
        next->back_end = dci_max(next->back_end, to);
    }
    bool joined = from > old->offset || dci_piece_flags(old) & DCI_JOINED;
    unsigned end = to == dci_piece_end(old) ? dci_piece_flags(old) & DCI_END_POINTED : 0;
    if (joined && (dci_piece_flags(DCI_LAST(&s->pieces)) & ~(unsigned)DCI_JOINED) == flags) {
        DCI_LAST(&s->pieces)->bytes_and_flags += (to - from) << DCI_FLAG_BITS | end;
        return true;
    }
    return DCI_PUSH(&s->pieces, dci_make_piece(dci_source_in(old, from), from, to - from,
                                               flags | end | (joined ? DCI_JOINED : 0)));
}

static bool cut(sweep *s)
{
    for (const dci_piece *piece = s->old->pieces; piece < dci_pieces_end(s->old); piece++) {
        if (!(dci_piece_flags(piece) & DCI_JOINED))
            start_block(s, piece);
        for (uint64_t at = piece->offset, until; at < dci_piece_end(piece); at = until) {
            if (at >= s->group_end)
                start_group(s, piece, at);
            until = dci_min(dci_piece_end(piece), s->group_end);
            unsigned flags = flags_for(s, piece, at, &until);
            /* An input that was skipped may still reach bytes that now come back. */
            s->next->counts_can_redirect |= s->map->skipped_inputs && flags & DCI_ANY_BACK &&
                                            dci_piece_travel(piece) == DCI_SEND;
            if (!add_piece(s, piece, at, until, flags))
                return false;
        }
    }
    return true;
}

static bool index_pieces(dci_layout *next, const dci_options *options)
{
    for (dci_zone *zone = next->zones; zone < next->zones + next->zone_count; zone++) {
        const dci_piece *first = dci_piece_from(next, zone->pieces->offset);
        const dci_piece *end = dci_piece_from(next, dci_piece_end(&zone->pieces[zone->count - 1]));
        *zone = (dci_zone){first, (size_t)(end - first)};
    }
    for (const dci_piece *p = next->pieces; p < dci_pieces_end(next) && p->offset < next->send_end;
         p++)
        next->has_holes |= !(dci_piece_flags(p) & DCI_SEND);
    return dci_index_zones(next, options);
}

/* The stretches that travel only ever grow, so that a copy back which is queued ahead of time
 * already holds the bytes that a kernel links in again. */
dc_status dci_recut(dci_layout *next, const dci_layout *layout, const dci_reach_map *map)
{
    *next = *layout;
    next->index = (dci_zone_index){0};
    next->has_holes = next->needs_inputs = false;
    next->counts_can_redirect =
        map->has_unfollowed || (map->skipped_inputs && layout->counts_can_redirect);
    sweep s = {.map = map, .old = layout, .next = next};
    bool done = DCI_RESERVE(&s.pieces, layout->piece_count) && cut(&s);
    next->pieces = s.pieces.data;
    next->piece_count = s.pieces.count;
    if (done && index_pieces(next, map->options))
        return DC_OK;
    DCI_FREE(&s.pieces);
    return DCI_NO_MEMORY();
}

void dci_end_recut(dci_layout *layout, dci_layout *next, bool adopt)
{
    const dci_layout *dropped = adopt ? layout : next;
    dci_free(dropped->pieces);
    dci_free(dropped->index.samples);
    if (adopt)
        *layout = *next;
}

void dci_forget_cuts(dci_layout *layout)
{
    for (size_t i = 0; i < layout->piece_count; i++)
        layout->pieces[i].bytes_and_flags &= ~(uint64_t)DCI_BACK_ONCE;
}
