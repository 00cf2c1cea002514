/* Gives each stored extent its place in the draft. What overlapped must still overlap, and what
 * touched must still touch; all else gets a gap, so that the walk takes it for separate.
 *
 * The extents of a span are taken in order, the larger first. Each *guest* then joins a home that
 * is open at its offset: as more of the same elements, as a member of one of them, or as bytes
 * among bytes that don't change. If none can take it, it starts a home, and clashes with the
 * others. */
#include "conversion.h"

#include "base/error.h"
#include "base/parallel.h"
#include "layout/blocks.h"

#include <inttypes.h>
#include <stdlib.h>

enum { PARALLEL_ROWS = 1 << 14, TASK_BYTES = 1 << 20 };
/* More homes at one offset would let a small image take much time and memory. */
enum { MOST_OPEN_HOMES = 32 };

typedef struct {
    uint64_t from;
    dci_stored_run run;
    dci_place *place;
    size_t home;
    uint64_t at;              /* in its home */
    const dci_plan *taken_as; /* the plan by which the home aims its slots, or NULL */
    size_t rival;             /* a home that it clashes with, or SIZE_MAX */
} guest;

typedef struct {
    const dci_conversion *c;
    dci_batch *batch;
    const dci_plan *bytes; /* for a home of extents that agree only in that they don't change */
    uint64_t old_end;      /* of what was placed last, if the next may touch it; else UINT64_MAX */
    uint64_t kept_align;   /* if no byte of the block changes, it keeps its offset modulo this */
    bool is_large;         /* the block is, so it is aligned as in a graph */
    DCI_ARRAY_OF(guest) guests;
    size_t open[MOST_OPEN_HOMES], open_count;
    dci_table aimed; /* by home, plan and phase: how far guests have been listed */
} placer;

static void check_memory(placer *p, bool has_memory)
{
    if (!has_memory)
        p->batch->status = DC_ERR_MEMORY;
}

static dci_place make_place(uint64_t area, uint64_t offset)
{
    return area << DCI_AREA_SHIFT | offset;
}

static inline dci_place take_room(placer *p, const dci_home *home)
{
    dci_batch *b = p->batch;
    const uint64_t bytes = dci_converted_bytes(home->plan, home->to - home->from);
    const uint64_t least =
        p->is_large || bytes >= DCI_LARGE_BLOCK ? DCI_ARENA_ALIGN : DCI_LEAST_ALIGN;
    uint64_t at = b->bytes;
    if (p->kept_align && home->from != p->old_end)
        at += 1 + ((home->from - at - 1) & (p->kept_align - 1));
    else if (!p->kept_align &&
             (home->from != p->old_end || (at & (home->align - 1u)) != home->skew))
        at = dci_round_up(at + 1, dci_max(home->align, least)) + home->skew;
    b->bytes = dci_min(at + bytes, DCI_TOO_MANY_BYTES);
    b->payload += bytes;
    p->old_end = home->to;
    return make_place(DCI_FIRST_BATCH_AREA + (uint64_t)(b - p->c->batches), at);
}

static uint16_t align_of(const dci_plan *plan)
{
    return (uint16_t)dci_min(dci_max(plan->align, 1), DCI_MAX_ALIGN);
}

static void add_tasks(placer *p, dci_fill_tasks *tasks, dci_fill_task all)
{
    if (all.plan->is_flexible) {
        const dci_plan *head = all.plan;
        check_memory(p, DCI_PUSH(tasks, all));
        if (!head->tail || all.bytes < head->old_size)
            return;
        all = (dci_fill_task){head->tail->plan, all.from + head->old_size,
                              all.bytes - head->old_size, all.place + head->new_size};
    }
    const dci_plan *plan = all.plan;
    const uint64_t count = dci_elements_in(plan, all.bytes);
    const uint64_t step = TASK_BYTES / dci_max(plan->old_size, 1) + 1;
    for (uint64_t i = 0; i < count; i += step)
        check_memory(p, DCI_PUSH(tasks, (dci_fill_task){plan, all.from + i * plan->old_size,
                                                        dci_min(step, count - i) * plan->old_size,
                                                        all.place + i * plan->new_size}));
}

static dci_stored_run run_of(const dci_home *home)
{
    return (dci_stored_run){home->plan, home->to - home->from};
}

static bool joins_as_elements(dci_home *home, guest *g)
{
    const dci_plan *plan = home->plan;
    uint64_t at = g->from - home->from;
    if (plan->layout != g->run.plan->layout ||
        (at && (plan->is_flexible || !plan->old_size || at % plan->old_size)))
        return false;
    g->at = at ? dci_converted_bytes(plan, at) : 0;
    g->taken_as = plan;
    return true;
}

static dci_whereabouts join(placer *p, dci_home *home, guest *g)
{
    const uint64_t end = g->from + g->run.bytes;
    if (joins_as_elements(home, g))
        return DCI_LOCATED;
    if (g->from == home->to)
        return DCI_DROPPED;
    const bool are_verbatim = home->plan->is_verbatim && g->run.plan->is_verbatim;
    if (end <= home->to) {
        dci_location found = dci_locate_extent(run_of(home), g->from - home->from, g->run);
        g->at = found.at;
        g->taken_as = found.plan;
        /* Only a forged schema could have it stick out. */
        bool fits = found.at + dci_converted_bytes(g->run.plan, g->run.bytes) <=
                    dci_converted_bytes(home->plan, home->to - home->from);
        if ((found.whereabouts == DCI_DROPPED && !are_verbatim) ||
            (found.whereabouts == DCI_LOCATED && fits))
            return found.whereabouts;
    }
    if (!are_verbatim)
        return DCI_CLASHING;
    home->plan = p->bytes;
    g->at = g->from - home->from;
    g->taken_as = NULL;
    return DCI_LOCATED;
}

static void close_homes(placer *p, uint64_t offset)
{
    size_t kept = 0;
    for (size_t i = 0; i < p->open_count; i++)
        if (p->batch->homes.data[p->open[i]].to >= offset)
            p->open[kept++] = p->open[i];
    p->open_count = kept;
}

static void find_home(placer *p, guest *g)
{
    dci_batch *b = p->batch;
    const uint16_t align = align_of(g->run.plan);
    close_homes(p, g->from);
    /* The homes that it overlaps come first, and then those that it only touches. */
    for (size_t i = 0; i < 2 * p->open_count; i++) {
        dci_home *home =
            &b->homes.data[g->home = p->open[i < p->open_count ? i : i - p->open_count]];
        if ((home->to == g->from) != (i >= p->open_count))
            continue;
        dci_whereabouts whereabouts = join(p, home, g);
        g->rival = whereabouts == DCI_CLASHING ? g->home : g->rival;
        if (whereabouts != DCI_LOCATED)
            continue;
        home->to = dci_max(home->to, g->from + g->run.bytes);
        if (align > home->align) {
            home->align = align;
            home->skew = (uint16_t)(-g->at & (align - 1u));
        }
        return;
    }
    g->home = b->homes.count;
    g->at = 0;
    g->taken_as = g->run.plan;
    uint32_t outer = p->open_count ? (uint32_t)(g->home - p->open[p->open_count - 1]) : 0;
    if (p->open_count == MOST_OPEN_HOMES)
        b->status = DC_ERR_SCHEMA;
    else if (DCI_PUSH(&b->homes,
                      (dci_home){g->from, g->from + g->run.bytes, g->run.plan, 0, outer, align, 0}))
        p->open[p->open_count++] = g->home;
    else
        b->status = DC_ERR_MEMORY;
}

/* A struct comes before its first member, even if that is all of it. */
static int compare_guests(const void *first, const void *second)
{
    const guest *a = first, *b = second;
    if (a->run.bytes != b->run.bytes)
        return a->run.bytes < b->run.bytes ? 1 : -1;
    if (a->run.plan->height != b->run.plan->height)
        return a->run.plan->height < b->run.plan->height ? 1 : -1;
    return (a->place > b->place) - (a->place < b->place);
}

static void list_guests(placer *p, size_t first_row, size_t end_row)
{
    const dci_conversion *c = p->c;
    p->guests.count = 0;
    for (size_t row = first_row; row < end_row; row++) {
        dci_image_row r = c->stored.extents[row];
        const dci_variants *variants = &c->plans.variants[dci_row_form(r)];
        for (size_t v = 0; v < variants->count && !(dci_row_flags(r) & DCI_ROW_COUNTED); v++)
            if (dci_elements_in(variants->data[v], dci_row_bytes(r)))
                check_memory(p, DCI_PUSH(&p->guests, (guest){dci_row_offset(r),
                                                             {variants->data[v], dci_row_bytes(r)},
                                                             dci_place_of(c, row, v),
                                                             .rival = SIZE_MAX}));
    }
    for (size_t from = 0, to = 0; from < p->guests.count; from = to) {
        while (to < p->guests.count && p->guests.data[to].from == p->guests.data[from].from)
            to++;
        if (to - from > 1)
            qsort(p->guests.data + from, to - from, sizeof(guest), compare_guests);
    }
}

/* The guest's pointers may have other forms than the home's plan looks for. Of many windows on one
 * array, each adds only what the earlier ones lacked. */
static void aim_guest(placer *p, const guest *g)
{
    const dci_plan *plan = g->run.plan;
    uint64_t skipped = 0;
    if (!plan->is_flexible) {
        uint64_t *aimed =
            dci_table_place(&p->aimed, DCI_KEY(g->home, (uintptr_t)plan, g->from % plan->old_size));
        check_memory(p, aimed);
        if (!aimed || *aimed >= g->from + g->run.bytes)
            return;
        skipped = (dci_max(*aimed, g->from) - g->from) / plan->old_size;
        *aimed = g->from + g->run.bytes;
    }
    add_tasks(p, &p->batch->guests,
              (dci_fill_task){plan, g->from + skipped * plan->old_size,
                              g->run.bytes - skipped * plan->old_size,
                              *g->place + skipped * plan->new_size});
}

static void add_clash(placer *p, const guest *g)
{
    const dci_home *rival = &p->batch->homes.data[g->rival];
    const dci_plan *plan = rival->plan;
    uint64_t end = dci_min(g->from + g->run.bytes + plan->old_size - 1, rival->to);
    uint64_t from = plan->is_flexible ? 0 : dci_converted_bytes(plan, g->from - rival->from);
    uint64_t to = dci_converted_bytes(plan, end - rival->from);
    check_memory(
        p, DCI_PUSH(&p->batch->clashes, (dci_clash){{*g->place, rival->place + from},
                                                    {dci_converted_bytes(g->run.plan, g->run.bytes),
                                                     to - dci_min(from, to)}}));
}

static void place_shared_span(placer *p, size_t first_row, size_t end_row)
{
    dci_batch *b = p->batch;
    const size_t first_home = b->homes.count;
    list_guests(p, first_row, end_row);
    p->open_count = 0;
    for (size_t i = 0; i < p->guests.count && !b->status; i++)
        find_home(p, &p->guests.data[i]);
    for (size_t i = first_home; i < b->homes.count && !b->status; i++) {
        dci_home *home = &b->homes.data[i];
        home->place = take_room(p, home);
        add_tasks(p, &b->tasks,
                  (dci_fill_task){home->plan, home->from, home->to - home->from, home->place});
    }
    for (size_t i = 0; i < p->guests.count && !b->status; i++) {
        const guest *g = &p->guests.data[i];
        const dci_home *home = &b->homes.data[g->home];
        const dci_plan *plan = g->run.plan;
        *g->place = home->place + g->at;
        bool is_aimed = g->taken_as == plan && home->plan != p->bytes;
        if (plan->is_flexible ? !is_aimed || home->plan != plan : plan->has_slots && !is_aimed)
            aim_guest(p, g);
        if (g->rival != SIZE_MAX)
            add_clash(p, g);
    }
}

static void place_span(placer *p, size_t first_row, size_t end_row)
{
    const dci_plan *plan = dci_lone_plan(p->c, first_row);
    if (!plan) {
        place_shared_span(p, first_row, end_row);
        return;
    }
    dci_image_row row = p->c->stored.extents[first_row];
    dci_place place = take_room(
        p, &(dci_home){dci_row_offset(row), dci_row_end(row), plan, .align = align_of(plan)});
    *dci_place_of(p->c, first_row, 0) = place;
    if (dci_row_bytes(row) > DCI_SMALL_EXTENT)
        add_tasks(p, &p->batch->tasks,
                  (dci_fill_task){plan, dci_row_offset(row), dci_row_bytes(row), place});
}

static bool starts_block(dci_image_row row)
{
    return !dci_row_flags(row);
}

/* Whether a type now asks for an alignment that this offset lacks. */
static bool needs_realigning(const dci_plan *plan, uint64_t offset)
{
    return plan->from && plan->align > plan->from->align && offset & (align_of(plan) - 1u);
}

static bool can_stay(const dci_plan *plan)
{
    return plan->is_verbatim && !plan->has_slots && !plan->is_flexible;
}

/* Sets `kept_align`, and says whether the block can stay where it was read. One that touches the
 * next in the image, but did not in the program, has to be moved away from it. */
static bool survey_block(placer *p, size_t first_row, size_t end_row)
{
    const dci_conversion *c = p->c;
    const dci_image_row *rows = c->stored.extents;
    uint64_t end = 0, align = DCI_LEAST_ALIGN;
    bool is_plain = c->lets_blocks_stay;
    p->kept_align = 0;
    p->is_large =
        dci_row_end(rows[end_row - 1]) - dci_row_offset(rows[first_row]) >= DCI_LARGE_BLOCK ||
        dci_row_bytes(rows[first_row]) >= DCI_LARGE_BLOCK;
    for (const dci_image_row *row = rows + first_row; row < rows + end_row; row++) {
        end = dci_max(end, dci_row_end(*row));
        DCI_EACH (plan, &c->plans.variants[dci_row_form(*row)]) {
            if (!(*plan)->is_verbatim || needs_realigning(*plan, dci_row_offset(*row)))
                return false;
            align = dci_max(align, align_of(*plan));
            is_plain &= can_stay(*plan);
        }
    }
    p->kept_align = dci_max(align, p->is_large ? DCI_ARENA_ALIGN : 1);
    return is_plain && (uintptr_t)c->stored.data % align == 0 &&
           (end_row == c->stored.extent_count || end < dci_row_offset(rows[end_row]));
}

static void leave_span(placer *p, size_t first_row, size_t end_row)
{
    const dci_conversion *c = p->c;
    const dci_image_row *rows = c->stored.extents;
    for (size_t row = first_row; row < end_row; row++)
        for (size_t v = 0; v < c->plans.most_variants; v++)
            *dci_place_of(c, row, v) = make_place(DCI_STORED_AREA, dci_row_offset(rows[row]));
    if (!dci_lone_plan(c, first_row))
        check_memory(
            p, DCI_PUSH(&p->batch->homes,
                        (dci_home){dci_row_offset(rows[first_row]), dci_row_end(rows[first_row]),
                                   p->bytes, .place = *dci_place_of(c, first_row, 0)}));
}

static void place_block(placer *p, size_t first_row, size_t end_row)
{
    const dci_image_row *rows = p->c->stored.extents;
    const bool stays = survey_block(p, first_row, end_row);
    p->old_end = UINT64_MAX;
    for (size_t row = first_row, next; row < end_row && !p->batch->status; row = next) {
        for (next = row + 1; next < end_row && !dci_is_span(rows[next]);)
            next++;
        (stays ? leave_span : place_span)(p, row, next);
    }
}

static void place_batch(void *state, size_t index, int thread)
{
    (void)thread;
    static const dci_plan bytes = {.old_size = 1, .new_size = 1, .align = 1, .is_verbatim = true};
    const dci_conversion *c = state;
    dci_batch *b = &c->batches[index];
    placer p = {.c = c, .batch = b, .bytes = &bytes};
    memset(dci_place_of(c, b->first_row, 0), 0,
           (b->end_row - b->first_row) * c->plans.most_variants * sizeof *c->places);
    for (size_t row = b->first_row, next; row < b->end_row && !b->status; row = next) {
        for (next = row + 1; next < b->end_row && !starts_block(c->stored.extents[next]);)
            next++;
        place_block(&p, row, next);
    }
    DCI_FREE(&p.guests);
    dci_table_free(&p.aimed);
}

static void cut_batches(dci_conversion *c, size_t most)
{
    const size_t count = c->stored.extent_count;
    for (size_t row = 0, end; row < count; row = end) {
        end = dci_min(row + count / most + 1, count);
        while (end < count && !starts_block(c->stored.extents[end]))
            end++;
        c->batches[c->batch_count++] = (dci_batch){.first_row = row, .end_row = end};
    }
}

static uint64_t room_of(const dci_batch *b)
{
    return b->bytes ? dci_round_up(b->bytes + 1, DCI_MAX_ALIGN) : 0;
}

static dc_status allocate_draft(dci_conversion *c)
{
    uint64_t bytes = 0;
    for (const dci_batch *b = c->batches; b < c->batches + c->batch_count; b++) {
        if (b->status == DC_ERR_SCHEMA)
            return DCI_FAIL(
                DC_ERR_SCHEMA,
                "%s can't be converted: more than %d extents of different types overlap", c->image,
                MOST_OPEN_HOMES);
        if (b->status)
            return DCI_NO_MEMORY();
        bytes += b->bytes;
        c->draft_bytes += room_of(b);
    }
    if (bytes > dci_min(c->options->max_bytes, DCI_MAX_BYTES))
        return DCI_FAIL(DC_ERR_LIMIT,
                        "%s converts to %" PRIu64 " bytes or more, which exceeds max_bytes, %zu",
                        c->image, bytes, c->options->max_bytes);
    char *next = c->draft = dci_allocate_aligned(c->draft_bytes, DCI_MAX_ALIGN);
    if (!c->draft)
        return DCI_NO_MEMORY();
    c->areas[DCI_STORED_AREA] = c->stored.data;
    for (size_t i = 0; i < c->batch_count; next += room_of(&c->batches[i++]))
        c->areas[DCI_FIRST_BATCH_AREA + i] = next;
    return DC_OK;
}

typedef struct {
    const dci_conversion *c;
    _Atomic uint64_t bytes;
} staying;

static void count_staying(void *state, size_t index, int thread)
{
    (void)thread;
    staying *s = state;
    const dci_batch *b = &s->c->batches[index];
    uint64_t bytes = 0;
    for (size_t i = b->first_row; i < b->end_row; i++) {
        const dci_image_row row = s->c->stored.extents[i];
        const dci_variants *variants = &s->c->plans.variants[dci_row_form(row)];
        bytes += variants->count && can_stay(variants->data[0]) ? dci_row_bytes(row) : 0;
    }
    s->bytes += bytes;
}

/* If little could stay, it is better copied: the stored data is then not needed for long. */
static bool is_worth_staying(const dci_conversion *c, int threads)
{
    staying s = {.c = c};
    dci_parallel(threads, c->batch_count, count_staying, &s);
    return s.bytes > c->stored.data_bytes / 2;
}

dc_status dci_place_extents(dci_conversion *c)
{
    const size_t rows = c->stored.extent_count;
    const int threads = dci_threads_for(c->options->threads, rows, PARALLEL_ROWS);
    const size_t most = threads > 1 ? 4 * (size_t)threads : 1;
    c->places = dci_allocate(rows * c->plans.most_variants * sizeof *c->places);
    c->batches = dci_allocate_aligned(most * sizeof *c->batches, _Alignof(dci_batch));
    c->areas = dci_allocate_zeroed((DCI_FIRST_BATCH_AREA + most) * sizeof *c->areas);
    if (!c->places || !c->batches || !c->areas)
        return DCI_NO_MEMORY();
    cut_batches(c, most);
    c->lets_blocks_stay = is_worth_staying(c, threads);
    dci_parallel(threads, c->batch_count, place_batch, c);
    return allocate_draft(c);
}
