/* Gives each block its offset, on all cores.
 *
 * The sorted extents are cut into batches, between blocks. A first pass finds how much of each zone
 * each batch takes. Running sums turn these sizes into offsets, and a second pass, by the same
 * code, writes the pieces. The result depends on the set of extents alone, never on the threads. */
#include "base/error.h"
#include "base/parallel.h"
#include "blocks.h"
#include "walk/series.h"

enum { PARALLEL_EXTENTS = 8192 };

/* After the first pass, how much a batch takes of a zone. In the second, where its next block goes.
 */
typedef struct {
    uint64_t pieces, bytes, seams;
} share;

typedef struct {
    size_t from, to;
    share zones[DCI_ZONES];
    uint64_t payload, blocks;
    const dci_extent *fault; /* the first DC_REF to nothing, or DC_ALIGN that can't be met */
    bool root_shared, has_covered_slots, counts_can_redirect;
} batch;

typedef struct {
    dci_block_reader reader;
    const dci_series_places *series;
    size_t unlisted; /* their rows that are not among the extents */
    dci_layout *layout;
    const dci_request *request;
    dci_listener *listener;
    batch *batches;
    size_t batch_count;
    bool is_used[DCI_ZONES]; /* few are, and a small copy should not pay for the others */
} placer;

static unsigned zone_of(dci_direction direction, unsigned flags, uint64_t align)
{
    unsigned kind = 2 * direction + !(flags & DCI_HOLDS_SLOTS);
    return kind * DCI_ALIGNMENTS + dci_log2(DCI_MAX_ALIGN) - dci_log2(align);
}

/* A byte is left free after an array, so that one past its end is never the start of a block. */
static inline uint64_t footprint(uint64_t lead, uint64_t bytes, bool array, uint64_t align)
{
    return dci_round_up(lead + bytes + (array || bytes >= DCI_LARGE_BLOCK), align);
}

static void tell(const placer *p, const batch *b, const dci_form *form, const dci_piece *pieces,
                 size_t count)
{
    if (p->listener && !form->plain && (form->shape || form->leads_on))
        p->listener->hear(p->listener, (size_t)(b - p->batches), form, pieces, count);
}

static void write_extents(const placer *p, const batch *b, const dci_block *block, uint64_t offset,
                          size_t seam)
{
    uintptr_t reach = 0;
    for (size_t i = block->from; i < block->to; i++) {
        dci_extent extent = p->reader.extents[i];
        dci_piece piece = dci_make_piece(extent.start, offset + (extent.start - block->start),
                                         dci_extent_bytes(extent), 0);
        if (!dci_extent_bytes(extent))
            continue;
        if (extent.start == reach)
            p->layout->seams[seam++] = piece.offset;
        reach = dci_max(reach, dci_extent_end(extent));
        tell(p, b, dci_form_at(&p->reader, i), &piece, 1);
    }
}

static void place_block(const placer *p, batch *b, const dci_block *block, bool write)
{
    uint64_t bytes = block->end - block->start;
    dci_alignment wanted = dci_wanted_alignment(block);
    uint64_t align = (wanted.mask | (DCI_LEAST_ALIGN - 1)) + 1;
    uint64_t lead = (block->start + wanted.delta) & (align - 1);
    dci_direction direction = block->mixed ? DCI_GOES_MIXED : dci_direction_of(block->any);
    share *zone = &b->zones[zone_of(direction, block->any, align)];
    bool pointed = block->at_end & (1u << DCI_ROLE_REF | 1u << DCI_ROLE_EMPTY);
    uint64_t offset = zone->bytes + lead;
    dci_piece *pieces = write ? p->layout->pieces + zone->pieces : NULL;
    size_t count = block->any == block->all ? 1 : dci_cut_pieces(&p->reader, block, offset, pieces);
    if (write) {
        if (block->any == block->all)
            *pieces = dci_make_piece(block->start, offset, bytes, dci_settle_flags(block->any));
        pieces[count - 1].bytes_and_flags |= pointed ? DCI_END_POINTED : 0;
        write_extents(p, b, block, offset, zone->seams);
    }
    zone->pieces += count;
    zone->seams += block->seams;
    zone->bytes += footprint(lead, bytes, block->array || pointed, align);
    b->payload += bytes;
    b->blocks++;
    b->root_shared |= block->root_shared;
    b->has_covered_slots |= block->has_covered_slots;
    b->counts_can_redirect |= block->counts_can_redirect;
}

/* Places the block at `index`, or passes over the empty extents there. Gives the next index. */
static size_t place_any(const placer *p, batch *b, size_t index, bool write)
{
    const dci_block_reader *r = &p->reader;
    size_t next = index;
    unsigned roles = dci_roles_at(r, &next, r->extents[index].start);
    if (!(roles & 1u << DCI_ROLE_EXTENT)) {
        /* A DC_REF may equal a pointer that is not followed, as `end` equals an empty `begin`. */
        if (roles == 1u << DCI_ROLE_REF && !b->fault)
            b->fault = &r->extents[index];
        return next;
    }
    dci_block block = dci_read_block(r, index);
    for (size_t i = block.from; block.conflict && i < block.to && !b->fault; i++)
        if (dci_form_at(r, i)->forced_align)
            b->fault = &r->extents[i];
    place_block(p, b, &block, write);
    return block.to;
}

/* The fast path. Most blocks are one extent that touches nothing and asks for no more than malloc's
 * alignment. Places those from `index` up to `limit` that have one form and one zone, and gives
 * the next index. */
static inline __attribute__((always_inline)) size_t
place_alike(const placer *p, batch *b, size_t index, size_t limit, bool write)
{
    const dci_block_reader *r = &p->reader;
    const dci_extent *first = r->extents + index, *last = r->extents + dci_min(limit, r->count - 1);
    const dci_form *form = dci_form_at(r, index);
    if (form->role != DCI_ROLE_EXTENT || form->forced_align || form->align > DCI_LEAST_ALIGN)
        return index;
    const bool large = dci_extent_bytes(*first) >= DCI_LARGE_BLOCK, array = dci_needs_gap(form);
    const uint64_t align = large ? DCI_ARENA_ALIGN : DCI_LEAST_ALIGN, misaligned = form->align - 1;
    const uint64_t kept = large ? 0 : DCI_LEAST_ALIGN - 1;
    const unsigned flags = dci_flags_of(form);
    const uint32_t id = form->id;
    share *zone = &b->zones[zone_of(dci_direction_of(flags), flags, align)];
    dci_piece *piece = write ? p->layout->pieces + zone->pieces : NULL;
    uint64_t offset = zone->bytes, payload = 0;
    const dci_extent *e = first;
    for (; e < last; e++) {
        dci_read_ahead(e);
        uint64_t start = e->start, bytes = dci_extent_bytes(*e), lead = start & kept;
        if (dci_extent_form(*e) != id || (bytes >= DCI_LARGE_BLOCK) != large ||
            start & misaligned || e[1].start <= start + bytes)
            break;
        if (write) {
            dci_read_ahead(piece);
            *piece++ = dci_make_piece(start, offset + lead, bytes, flags);
        }
        offset += footprint(lead, bytes, array, align);
        payload += bytes;
    }
    size_t count = (size_t)(e - first);
    if (write)
        tell(p, b, form, piece - count, count);
    zone->bytes = offset;
    zone->pieces += count;
    b->payload += write ? 0 : payload;
    b->blocks += count;
    return index + count;
}

_Static_assert((int)DCI_GRANULE == DCI_LEAST_ALIGN && (int)DCI_SHORT_ROW <= DCI_LARGE_BLOCK,
               "the granules of a series must be the footprint of its rows");

/* Each row is a block, just as place_alike would place it. */
static inline __attribute__((always_inline)) void
write_rows(const dci_column *column, dci_piece *piece, uint64_t offset, size_t member_size)
{
    const dci_column c = *column;
    const size_t size = c.form->size;
    const unsigned flags = dci_flags_of(c.form);
    for (const char *view = c.view; view != c.view + c.count * c.stride; view += c.stride) {
        dci_read_ahead(view);
        const uintptr_t start = dci_load_address(view + c.offset);
        if (!start)
            continue;
        const uint64_t bytes = dci_row_bytes(&c, view, size, member_size);
        offset += start % DCI_LEAST_ALIGN;
        dci_read_ahead(piece);
        *piece++ = dci_make_piece(start, offset, bytes, flags);
        offset = footprint(offset, bytes, true, DCI_LEAST_ALIGN);
    }
}

static void place_series(const placer *p, batch *b, const dci_series *series, bool write)
{
    const dci_column *c = &series->column;
    const unsigned flags = dci_flags_of(c->form);
    share *zone = &b->zones[zone_of(dci_direction_of(flags), flags, DCI_LEAST_ALIGN)];
    if (write && c->member.size == sizeof(uint32_t))
        write_rows(c, p->layout->pieces + zone->pieces, zone->bytes, sizeof(uint32_t));
    else if (write && c->member.size == DCI_TO_END)
        write_rows(c, p->layout->pieces + zone->pieces, zone->bytes, DCI_TO_END);
    else if (write)
        write_rows(c, p->layout->pieces + zone->pieces, zone->bytes, c->member.size);
    zone->bytes += series->granules * DCI_GRANULE;
    zone->pieces += series->rows;
    b->payload += series->bytes;
    b->blocks += series->rows;
}

/* The index of the extent that stands for the series of this number, or the end of the extents. */
static size_t series_index(const placer *p, size_t number)
{
    return number < p->series->count ? p->series->data[number].at : p->reader.count;
}

/* Gives where the batch's last block ends, which may be past where the batch was meant to. */
static inline __attribute__((always_inline)) size_t place_batch(const placer *p, batch *b,
                                                                bool write)
{
    const bool fast = p->request->options->fast_paths & DCI_FAST_BLOCKS;
    size_t index = b->from, series = DCI_LOWER_BOUND(p->series, index);
    for (size_t next; index < b->to; index = next) {
        const size_t limit = dci_min(b->to, series_index(p, series));
        if (index == limit) {
            place_series(p, b, p->series->data[series++].series, write);
            next = index + 1;
            continue;
        }
        next = fast ? place_alike(p, b, index, limit, write) : index;
        if (next == index)
            next = place_any(p, b, index, write);
    }
    return index;
}

static void size_batch(void *state, size_t index, int thread)
{
    (void)thread;
    const placer *p = state;
    p->batches[index].to = place_batch(p, &p->batches[index], false);
}

static void write_batch(void *state, size_t index, int thread)
{
    (void)thread;
    const placer *p = state;
    (void)place_batch(p, &p->batches[index], true);
}

/* Cuts where an extent neither overlaps nor touches the one before. A longer, earlier one may
 * still reach past the cut; then the batch after it is sized again. */
static void size_batches(placer *p, int threads)
{
    const dci_extent *extents = p->reader.extents;
    const size_t count = p->reader.count;
    size_t series = 0, unlisted = 0; /* those before the cut, and their rows but for the first */
    for (size_t i = 0, cut = 0; i < p->batch_count; i++) {
        p->batches[i].from = cut;
        const size_t work = dci_part_start(count + p->unlisted, p->batch_count, i + 1);
        for (; series < p->series->count && series_index(p, series) + unlisted < work; series++) {
            cut = dci_max(cut, series_index(p, series) + 1);
            unlisted += p->series->data[series].series->rows - 1;
        }
        cut = dci_max(cut, work - dci_min(work, unlisted));
        while (cut && cut < count && extents[cut].start <= dci_extent_end(extents[cut - 1]))
            cut++;
        p->batches[i].to = cut;
    }
    dci_parallel(threads, p->batch_count, size_batch, p);
    for (size_t i = 1; i < p->batch_count; i++) {
        batch *b = &p->batches[i];
        if (b->from == b[-1].to)
            continue;
        *b = (batch){.from = b[-1].to, .to = b->to};
        size_batch(p, i, 0);
    }
}

static bool starts_there(const dci_observation *seen, uintptr_t fault)
{
    const dci_extent *extent = (const dci_extent *)fault;
    return seen->form && seen->form->id == dci_extent_form(*extent) && seen->start == extent->start;
}

static dc_status report(const placer *p, const dci_extent *fault)
{
    const dci_form *form = p->reader.forms[dci_extent_form(*fault)];
    char name[DCI_NAME_BYTES];
    if (!dci_find_name(*p->request, starts_there, (uintptr_t)fault, name))
        dci_spell_form(form, name);
    if (form->role == DCI_ROLE_REF)
        return DCI_FAIL(DC_ERR_DATA, "%s: this DC_REF points to %p, which nothing else copies",
                        name, (void *)fault->start);
    return DCI_FAIL(DC_ERR_DATA,
                    "%s: DC_ALIGN(%zu) can't be met, since the extent must keep its distance "
                    "to others that need another alignment",
                    name, form->forced_align);
}

static dc_status add_up_batches(placer *p)
{
    dci_layout *layout = p->layout;
    for (const batch *b = p->batches; b < p->batches + p->batch_count; b++) {
        if (b->fault)
            return report(p, b->fault);
        layout->payload += b->payload;
        layout->blocks += b->blocks;
        layout->root_shared |= b->root_shared;
        layout->has_covered_slots |= b->has_covered_slots;
        layout->counts_can_redirect |= b->counts_can_redirect;
        for (size_t zone = 0; zone < DCI_ZONES; zone++) {
            if (!b->zones[zone].pieces)
                continue;
            p->is_used[zone] = true;
            layout->piece_count += b->zones[zone].pieces;
            layout->seam_count += b->zones[zone].seams;
        }
    }
    return DC_OK;
}

/* Turns the batches' sizes into places. `firsts` gets the first piece of each direction. */
static dc_status place_zones(const placer *p, size_t firsts[DCI_DIRECTIONS])
{
    dci_layout *layout = p->layout;
    dci_range with_slots[DCI_ZONES / 2];
    size_t ranges = 0;
    share next = {0};
    memset(firsts, 0, DCI_DIRECTIONS * sizeof *firsts);
    for (size_t zone = 0; zone < DCI_ZONES; zone++) {
        if (!p->is_used[zone])
            continue;
        uint64_t align = DCI_MAX_ALIGN >> zone % DCI_ALIGNMENTS;
        next.bytes = layout->bytes ? dci_round_up(layout->bytes + 1, align) : 0;
        const share first = next;
        size_t kind = zone / DCI_ALIGNMENTS;

        for (batch *b = p->batches; b < p->batches + p->batch_count; b++) {
            share size = b->zones[zone];
            b->zones[zone] = next;
            next = (share){next.pieces + size.pieces, next.bytes + size.bytes,
                           next.seams + size.seams};
        }
        for (size_t later = kind / 2 + 1; later < DCI_DIRECTIONS; later++)
            firsts[later] = next.pieces;

        layout->zones[layout->zone_count++] =
            (dci_zone){layout->pieces + first.pieces, next.pieces - first.pieces};
        if (kind % 2 == 0)
            with_slots[ranges++] = (dci_range){first.bytes, next.bytes};
        layout->bytes = next.bytes;
        layout->align = dci_max(layout->align, align);
    }
    if (ranges)
        layout->with_slots = (dci_range){with_slots[0].from, with_slots[ranges - 1].to};
    return p->listener ? p->listener->start(p->listener, with_slots, ranges, p->batch_count)
                       : DC_OK;
}

/* Finds the stretch of bytes that travels each way. Only mixed blocks need a look. */
static void find_stretches(dci_layout *layout, const size_t firsts[DCI_DIRECTIONS])
{
    const dci_piece *pieces = layout->pieces;
    size_t sent = firsts[DCI_GOES_OUT], back = firsts[DCI_GOES_MIXED], end = layout->piece_count;
    while (sent && !(dci_piece_flags(&pieces[sent - 1]) & DCI_SEND))
        sent--;
    while (back < end && !(dci_piece_flags(&pieces[back]) & DCI_ANY_BACK))
        back++;
    while (back < end && !(dci_piece_flags(&pieces[end - 1]) & DCI_ANY_BACK))
        end--;
    layout->send_end = sent ? dci_piece_end(&pieces[sent - 1]) : 0;
    layout->back_start = back < end ? pieces[back].offset : 0;
    layout->back_end = back < end ? dci_piece_end(&pieces[end - 1]) : 0;
    for (size_t i = firsts[DCI_GOES_MIXED]; i < dci_min(firsts[DCI_GOES_BOTH_WAYS], sent); i++)
        layout->has_holes |= !(dci_piece_flags(&pieces[i]) & DCI_SEND);
}

uint64_t dci_place_buffer(dci_scratch *s, uint64_t end)
{
    uint64_t least = s->bytes >= DCI_LARGE_BLOCK ? DCI_ARENA_ALIGN : DCI_LEAST_ALIGN;
    s->offset = dci_round_up(end + 1, dci_max(s->align, least));
    return s->offset + s->bytes + 1;
}

/* Gives the bytes of all buffers. */
static uint64_t place_scratch(dci_layout *layout)
{
    uint64_t total = 0;
    layout->scratch_start = layout->bytes;
    DCI_EACH (s, &layout->scratch) {
        layout->bytes = dci_place_buffer(s, layout->bytes);
        layout->align = dci_max(layout->align, s->align);
        layout->largest_scratch_shift =
            dci_max(layout->largest_scratch_shift, (uint64_t)(s->shift < 0 ? -s->shift : s->shift));
        total += s->bytes;
    }
    return total;
}

static dc_status place(placer *p, const dci_extents *extents, int threads)
{
    dci_layout *layout = p->layout;
    size_batches(p, threads);
    DCI_TRY(add_up_batches(p));
    DCI_TRY(dci_check_limit(p->request, extents, layout->payload));
    layout->pieces = dci_allocate(layout->piece_count * sizeof *layout->pieces);
    layout->seams = dci_allocate(layout->seam_count * sizeof *layout->seams);
    if (!layout->pieces || !layout->seams)
        return DCI_NO_MEMORY();
    size_t firsts[DCI_DIRECTIONS];
    DCI_TRY(place_zones(p, firsts));
    dci_parallel(threads, p->batch_count, write_batch, p);
    find_stretches(layout, firsts);
    DCI_TRY(dci_check_limit(p->request, extents, layout->payload + place_scratch(layout)));
    return dci_index_zones(layout, p->request->options) ? DC_OK : DCI_NO_MEMORY();
}

dc_status dci_lay_out(dci_layout *layout, const dci_request *request, dci_findings *findings,
                      dci_listener *listener)
{
    const dci_extents *extents = &findings->extents;
    *layout = (dci_layout){.align = DCI_ARENA_ALIGN, .scratch = findings->scratch};
    findings->scratch = (dci_scratches){0};
    size_t unlisted = 0;
    DCI_EACH (place, &findings->series_order)
        unlisted += place->series->rows - 1;
    int threads =
        dci_threads_for(request->options->threads, extents->count + unlisted, PARALLEL_EXTENTS);
    placer p = {.reader = {extents->data, extents->count, request->catalog->forms.data,
                           (uintptr_t)request->roots->first},
                .series = &findings->series_order,
                .unlisted = unlisted,
                .layout = layout,
                .request = request,
                .listener = listener,
                .batch_count = threads > 1 ? 2 * (size_t)threads : 1};
    p.batches = dci_allocate_zeroed(p.batch_count * sizeof *p.batches);
    dc_status status = p.batches ? place(&p, extents, threads) : DCI_NO_MEMORY();
    dci_free(p.batches);
    return status;
}

void dci_layout_free(dci_layout *layout)
{
    dci_free(layout->pieces);
    dci_free(layout->index.samples);
    dci_free(layout->seams);
    DCI_FREE(&layout->scratch);
    DCI_FREE(&layout->block_starts);
    *layout = (dci_layout){0};
}
