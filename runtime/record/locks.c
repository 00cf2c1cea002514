/* A way back writes to the memory that a container had when it travelled, and writes the container
 * itself. Both are wrong if either side has changed it since.
 *
 * Only a trace knows which slots are locked, and can check an owner before it reads what the owner
 * may have freed. That is slow. So a quick pass first compares all slots and counts with the
 * host's, on all cores, and the trace runs only if it has found some difference, or the device has
 * one. */
#include "locks.h"

#include "base/error.h"
#include "base/parallel.h"

enum { PART_BYTES = 16 * DCI_TILE_BYTES, PARALLEL_BYTES = 4 * PART_BYTES };

/* ---- The quick pass ---- */

typedef struct {
    const dci_revision *revision;
    dci_range range;
    unsigned moving;
    dci_prober *probers; /* by thread */
    atomic_bool differs;
} sweep;

/* The pointer that the host had when the slot last travelled. `*hint` is a piece that the slot may
 * point into, or the one before that. */
static inline uintptr_t host_value_of(const dci_layout *layout, dci_slot slot,
                                      const dci_piece **hint)
{
    const uint64_t target = (uint64_t)dci_slot_target(slot);
    const dci_piece *next = *hint + 1;
    if (!(slot & DCI_SLOT_POINTS))
        return 0;
    dci_read_ahead(next);
    if (next < dci_pieces_end(layout) && target - next->offset < dci_piece_bytes(next))
        return dci_source_in(*hint = next, target);
    if (next <= dci_pieces_end(layout) && target - (*hint)->offset < dci_piece_bytes(*hint))
        return dci_source_in(*hint, target);
    *hint = dci_piece_from(layout, target);
    return dci_source_at(layout, target);
}

/* A vector's end and capacity are shifted slots, as a DC_SECTION's is. So if the catalog has a
 * DC_SECTION, the slot alone can't tell, and the trace must decide. */
static bool is_vector_end(const dci_catalog *catalog, const dci_slot *slot)
{
    return slot && (*slot & DCI_SLOT_KIND) == DCI_SLOT_SECTION && !catalog->has_section;
}

/* An empty vector may have any address, since nothing is written there. */
static inline bool is_same_vector(const dci_layout *layout, dci_slot data, dci_slot end,
                                  const void *host, const dci_piece **hint)
{
    const uint64_t bytes = (uint64_t)(dci_slot_target(end) - dci_slot_target(data));
    return dci_vector_bytes(host) == bytes &&
           (!bytes || dci_load_address(host) == host_value_of(layout, data, hint));
}

/* Moves the cursor past the vectors that come next in its tile, as long as they are the same. */
static void skip_same_vectors(const dci_revision *r, dci_slot_cursor *at, uintptr_t host,
                              const dci_piece **hint)
{
    const dci_piece *piece = *hint;
    dci_slot *slot = at->next;
    for (; at->end - slot >= 3; slot += 3) {
        const void *vector = (const void *)(host + at->tile_start + (*slot & DCI_SLOT_POSITION));
        dci_read_ahead(slot);
        dci_read_ahead(vector);
        if (*slot & DCI_SLOT_KIND || !is_vector_end(r->host.catalog, slot + 1) ||
            !is_vector_end(r->host.catalog, slot + 2) ||
            !is_same_vector(&r->record->layout, slot[0], slot[1], vector, &piece))
            break;
    }
    at->next = slot;
    *hint = piece;
}

static bool are_same_slots(const dci_revision *r, dci_range offsets, uintptr_t host,
                           const dci_piece **hint)
{
    const dci_record *record = r->record;
    const dci_catalog *catalog = r->host.catalog;
    for (dci_slot_cursor at = dci_slots_from(&record->slots, offsets.from, offsets.to);
         dci_next_slot(&at); skip_same_vectors(r, &at, host, hint)) {
        if (*at.slot & DCI_SLOT_STAYS || is_vector_end(catalog, at.slot))
            continue;
        const void *word = (const void *)(host + at.offset);
        const dci_slot *next =
            at.next < at.end ? at.next : dci_slot_at(&record->slots, at.offset + sizeof(void *));
        const bool is_same =
            is_vector_end(catalog, next)
                ? is_same_vector(&record->layout, *at.slot, *next, word, hint)
                : (dci_load_address(word) & ~dci_tag_mask_at(&record->slots, at.offset)) ==
                      host_value_of(&record->layout, *at.slot, hint);
        if (!is_same)
            return false;
    }
    return true;
}

static void sweep_part(void *state, size_t part, int thread)
{
    sweep *s = state;
    const dci_record *record = s->revision->record;
    const dci_layout *layout = &record->layout;
    const dci_counts counts = dci_counts_of(record, s->moving, DCI_COMPARE_COUNTS);
    const uint64_t from = s->range.from + part * PART_BYTES,
                   to = dci_min(from + PART_BYTES, s->range.to);
    const dci_piece *hint = layout->pieces;
    for (const dci_piece *piece = dci_piece_from(layout, from);
         piece < dci_pieces_end(layout) && piece->offset < to && !s->differs; piece++) {
        const unsigned flags = dci_piece_flags(piece);
        if (!(flags & DCI_HOLDS_SLOTS) || !(flags & s->moving))
            continue;
        const dci_range offsets = {dci_max(piece->offset, from), dci_min(dci_piece_end(piece), to)};
        const uintptr_t start = dci_source_in(piece, offsets.from);
        /* The last slot may be a vector's data, whose end is read too. */
        const uint64_t bytes =
            dci_min(dci_piece_end(piece), to + 2 * sizeof(void *)) - offsets.from;
        if (!dci_host_holds(&s->probers[thread], start, bytes) ||
            !are_same_slots(s->revision, offsets, start - offsets.from, &hint) ||
            dci_match_counts(&counts, offsets, (const char *)start))
            s->differs = true;
    }
}

/* A const container does not come back, but its elements may. So a whole way back also looks at the
 * structs that are only sent, if any are const. */
static dc_status sweep_host(const dci_revision *r, bool *differs)
{
    const dci_range with_slots = r->record->layout.with_slots;
    const bool with_const = r->is_whole && r->host.catalog->has_const_structs;
    sweep s = {r, with_slots, r->is_whole ? DCI_ANY_BACK : DCI_NAMED_RETURNS, NULL, false};
    s.moving |= with_const ? DCI_SEND : 0;
    if (!with_const)
        s.range = (dci_range){dci_max(r->range.from, with_slots.from),
                              dci_min(r->range.to, with_slots.to)};
    if (s.range.from >= s.range.to)
        return DC_OK;
    const uint64_t bytes = s.range.to - s.range.from;
    const int threads = dci_threads_for(r->host.options->threads, bytes, PARALLEL_BYTES);
    s.probers = dci_allocate_zeroed((size_t)threads * sizeof *s.probers);
    if (!s.probers)
        return DCI_NO_MEMORY();
    dci_parallel(threads, dci_divide_up(bytes, PART_BYTES), sweep_part, &s);
    dci_free(s.probers);
    *differs = s.differs;
    return DC_OK;
}

/* ---- The trace, of the copy as it last travelled ---- */

typedef struct {
    dci_observer observer;
    const dci_revision *revision;
    uintptr_t base;
    bool on_device_too;
    dci_prober prober;
    dci_range compared;             /* the latest struct whose counts were compared */
    char recounted[DCI_NAME_BYTES]; /* a locked pointer beside a changed count, or "" */
} inspector;

static bool comes_back(const dci_revision *r, uint64_t offset)
{
    const dci_piece *piece = dci_piece_at(&r->record->layout, offset);
    return piece && dci_piece_flags(piece) & DCI_ANY_BACK && offset >= r->range.from &&
           offset < r->range.to;
}

static dc_status refuse(const dci_observation *seen, const char *reason)
{
    char name[DCI_NAME_BYTES];
    dci_spell_path(seen->path, name);
    return DCI_FAIL(DC_ERR_SHAPE, "%s: %s", name, reason);
}

/* NULL if the host has freed them. That leaves no container to harm, if its owner is unchanged. */
static const char *view_host(inspector *i, uint64_t offset, size_t bytes)
{
    const uintptr_t host = dci_source_at(&i->revision->record->layout, offset);
    return dci_host_holds(&i->prober, host, bytes) ? (const char *)host : NULL;
}

static dc_status view_device(const inspector *i, uint64_t offset, size_t bytes, const char **view)
{
    dci_copy_source *copy = i->revision->copy;
    (void)dci_share_copy_source(copy, (dci_range){0});
    return dci_view_copy(copy, (dci_range){offset, offset + bytes}, view) == DCI_YES
               ? DC_OK
               : DCI_FAIL(copy->source.refusal, "a container's bytes %s", copy->source.reason);
}

static dc_status inspect_size(inspector *i, const dci_observation *seen, uint64_t offset)
{
    const dci_frame *frame = seen->path->frame;
    const char *travelled = frame->view + (seen->slot - (uintptr_t)frame->base.address);
    const char *now = view_host(i, offset, seen->bytes);
    if (now && memcmp(now, travelled, seen->bytes) != 0)
        return refuse(seen, DCI_HOST_LOCK_REASON);
    if (!i->on_device_too || !comes_back(i->revision, offset))
        return DC_OK;
    DCI_TRY(view_device(i, offset, seen->bytes, &now));
    return memcmp(now, travelled, seen->bytes) == 0 ? DC_OK : refuse(seen, DCI_KERNEL_LOCK_REASON);
}

static bool has_host_changed(inspector *i, const dci_observation *seen, uint64_t offset,
                             dci_slot slot)
{
    const dci_record *record = i->revision->record;
    const bool is_vector = seen->path->field->member->is_vector_data && !seen->path->depth;
    const char *host = view_host(i, offset, is_vector ? 2 * sizeof(void *) : sizeof(void *));
    const dci_piece *hint = record->layout.pieces;
    if (!host || (slot & DCI_SLOT_KIND) == DCI_SLOT_SECTION)
        return false;
    if (is_vector)
        return !is_same_vector(&record->layout, slot,
                               *dci_slot_at(&record->slots, offset + sizeof(void *)), host, &hint);
    /* A pointer whose count was 0 has travelled as NULL, whatever its value. */
    const bool has_count = seen->path->field->member->levels[seen->path->depth].count;
    return (seen->bytes || !has_count) &&
           (dci_load_address(host) & ~dci_tag_mask_at(&record->slots, offset)) !=
               host_value_of(&record->layout, slot, &hint);
}

/* The way back would undo a count that the host has changed, and a destructor trusts that too. The
 * record doesn't say which pointer read which count, so all counts of its struct are compared. */
static void compare_counts_beside(inspector *i, const dci_path *path)
{
    const dci_member *member = path->field->member;
    const dci_level *l = &member->levels[path->depth];
    const dci_frame *frame = path->frame;
    const dci_type *holder = frame->shape->type;
    const bool is_own_size = !path->depth && (member->is_vector_data || holder->size_member);
    if (!l->count || l->reserve || is_own_size || *i->recounted)
        return;
    while (dci_outer(frame) && (frame->shape->type->container || !*frame->shape->type->name))
        frame = dci_outer(frame);
    const uint64_t offset = (uintptr_t)frame->base.address - i->base,
                   bytes = frame->shape->type->size;
    if (offset == i->compared.from && offset + bytes == i->compared.to)
        return;
    i->compared = (dci_range){offset, offset + bytes};
    const dci_counts counts = dci_counts_of(i->revision->record, DCI_ANY_BACK, DCI_COMPARE_COUNTS);
    const char *host = view_host(i, offset, bytes);
    if (host && dci_match_counts(&counts, i->compared, host))
        dci_spell_path(path, i->recounted);
}

static dc_status inspect_on_device(const inspector *i, const dci_observation *seen, uint64_t offset)
{
    const dci_revision *r = i->revision;
    const bool is_vector = seen->path->field->member->is_vector_data && !seen->path->depth;
    const uint64_t end = offset + (is_vector ? 3 : 1) * sizeof(void *);
    for (dci_slot_cursor at = dci_slots_from(&r->record->slots, offset, end); dci_next_slot(&at);) {
        const char *view;
        if (!comes_back(r, at.offset))
            continue;
        DCI_TRY(view_device(i, at.offset, sizeof(void *), &view));
        if ((dci_load_address(view) & ~dci_tag_mask_at(&r->record->slots, at.offset)) !=
            dci_slot_value(*at.slot, r->placement.base))
            return refuse(seen, DCI_KERNEL_LOCK_REASON);
    }
    return DC_OK;
}

/* Whether the way back writes the slot, or what it leads to. */
static bool matters(const inspector *i, const dci_observation *seen, uint64_t offset)
{
    return comes_back(i->revision, offset) ||
           (seen->start && seen->bytes && comes_back(i->revision, seen->start - i->base));
}

static dc_status inspect(dci_observer *observer, const dci_observation *seen)
{
    inspector *i = (inspector *)observer;
    const uint64_t offset = seen->slot - i->base;
    if (!seen->slot)
        return DC_OK;
    if (seen->kind == DCI_NOTE_UNKNOWN)
        return seen->bytes && comes_back(i->revision, offset) ? inspect_size(i, seen, offset)
                                                              : DC_OK;
    const dci_field *field = seen->path->field;
    const dci_slot *slot = dci_slot_at(&i->revision->record->slots, offset);
    const bool is_locked = dci_is_locked(field, seen->path->depth);
    const bool is_span = field->owner->type->container == DC_CONTAINER_SPAN && !seen->path->depth;
    if (!slot || !(is_locked || is_span))
        return DC_OK;
    /* What is not followed, as in an optional that is not engaged, may be anything on the host. */
    if (seen->kind == DCI_NOTE_FOLLOWED && matters(i, seen, offset)) {
        if (has_host_changed(i, seen, offset, *slot))
            return refuse(seen, DCI_HOST_LOCK_REASON);
        if (is_locked)
            compare_counts_beside(i, seen->path);
    }
    return i->on_device_too && is_locked ? inspect_on_device(i, seen, offset) : DC_OK;
}

static dc_status trace(const dci_revision *r, bool on_device_too)
{
    dci_copy_source travelled;
    dci_open_travelled(&travelled, r->record, r->host.catalog);
    inspector i = {{inspect}, r, travelled.base, on_device_too, {0}, {0}, ""};
    dci_pool pool = {0};
    dci_request request;
    dci_findings findings = {0};
    const bool is_open = dci_request_for(
        r, (dci_side){&r->record->layout, i.base, &travelled.source}, &pool, &request);
    request.observer = &i.observer;
    request.goal = DCI_FIND_REACH;
    request.skip_inputs = request.shows_sizes = true;
    dc_status status = is_open ? dci_walk(&request, &findings) : DCI_NO_MEMORY();
    /* This comes last, since that count may be a container's, which the walk names better. */
    if (!status && *i.recounted)
        status = DCI_FAIL(DC_ERR_SHAPE,
                          "%s: the host has changed its count, or another beside it, since it last "
                          "travelled. Send it first",
                          i.recounted);
    dci_findings_free(&findings);
    dci_pool_free(&pool);
    dci_close_copy_source(&travelled);
    return status;
}

dc_status dci_check_locks(const dci_revision *r, bool on_device_too)
{
    if (!r->host.catalog->has_locks)
        return DC_OK;
    if (!dci_index_reads(&r->record->contents, &r->record->layout, r->host.options))
        return DCI_NO_MEMORY();
    bool differs = on_device_too;
    if (!differs)
        DCI_TRY(sweep_host(r, &differs));
    return differs ? trace(r, on_device_too) : DC_OK;
}
