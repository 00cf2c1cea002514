/* Memory starts as random bytes, so whatever is not filled in here is garbage. */
#include "grow.h"

/* RESERVE is kept for the lengths that queued structs must have. */
enum { RESERVE = 4 << 20, SHELVES = 64, SMALL_LIMIT = 6 };

/* Elements that a later pointer may share. */
typedef struct {
    const void *key; /* their struct type, their level, or NULL for scalars */
    uintptr_t address, owner;
    int64_t count, inner_count;
} stock;

typedef struct {
    const type *type;
    uintptr_t address, owner;
} pending;

typedef struct {
    dice *dice;
    const style *style;
    const family *family;
    space *memory;
    int64_t budget;
    int region;
    LIST(pending) queue;
    size_t queue_head;
    LIST(stock) shelves[SHELVES];
} grower;

static void fill_struct(grower *g, const type *t, uintptr_t address, uintptr_t owner);
static void fill_level(grower *g, const member *m, int k, uintptr_t address, scope s);

style choose_style(dice *d, bool big)
{
    style s = {.budget = big ? 25000 + below(d, 30000) : (size_t)3 << below(d, 7)};
    s.nulls = ONE_OF(d, unsigned, 0, 3, 10, 25);
    s.sharing = ONE_OF(d, unsigned, 0, 5, 15, 30, 50);
    s.touching = ONE_OF(d, unsigned, 0, 20, 50, 90, 100);
    s.scattering = ONE_OF(d, unsigned, 0, 0, 2, 50);
    s.faults = chance(d, 10) ? 5 : 0;
    s.trespass = chance(d, 25) ? 40 : 0;
    s.misalign = chance(d, big ? 15 : 40) && !s.trespass ? 70 : 0;
    s.depth_first = chance(d, 50);
    return s;
}

/* ---- Memory ---- */

static void extend_region(grower *g, region *r, size_t size)
{
    if (size <= r->size)
        return;
    roll_bytes(g->dice, r->bytes + r->size, size - r->size);
    r->size = size;
}

/* 0 if there is no room. */
static uintptr_t cut(grower *g, size_t size, size_t align, bool needed)
{
    if (chance(g->dice, g->style->scattering))
        g->region = (int)below(g->dice, REGIONS);
    region *r = &g->memory->regions[g->region];
    size_t gap = chance(g->dice, g->style->touching) ? 0 : 1 + below(g->dice, 40);
    size_t start = round_up(r->size + gap, align);
    if (!needed && (g->budget <= 0 || start + size > REGION_BYTES - RESERVE))
        return 0;
    if (start + size > REGION_BYTES)
        abort();
    g->budget--;
    extend_region(g, r, start + size);
    return r->address + start;
}

/* Not by the key's address, which changes from run to run. */
static size_t shelf_of(const member *m, int k)
{
    return MAX_STRUCTS + 1 +
           (m->offset / POINTER * MAX_LEVELS + (size_t)k) % (SHELVES - MAX_STRUCTS - 1);
}

static uintptr_t owner_of(const grower *g, const type *t, uintptr_t owner)
{
    return t == g->family->owner || t->plain ? 0 : owner;
}

static void shelve(grower *g, size_t shelf, stock s)
{
    PUSH(g->shelves[shelf], s); // NOLINT(clang-analyzer-unix.Malloc): finish() frees all shelves
}

static void stock_scalars(grower *g, uintptr_t address, size_t bytes)
{
    shelve(g, MAX_STRUCTS, (stock){.address = address, .count = (int64_t)bytes});
}

static void stock_structs(grower *g, const type *t, uintptr_t address, int64_t count,
                          uintptr_t owner)
{
    if (count && address % t->align == 0)
        shelve(g, t->key, (stock){t, address, owner_of(g, t, owner), count, 0});
}

/* A stock at least as large as `wanted`, if the dice want one shared and find one. */
static const stock *find_stock(grower *g, size_t shelf, stock wanted)
{
    size_t count = g->shelves[shelf].count;
    if (!count || !chance(g->dice, g->budget > 0 ? g->style->sharing : 2 * g->style->sharing))
        return NULL;
    for (int tries = 0; tries < 4; tries++) {
        size_t back = below(g->dice, tries % 2 || count < 4 ? count : 4);
        const stock *s = &g->shelves[shelf].at[count - 1 - back];
        if (s->key == wanted.key && s->owner == wanted.owner && s->count >= wanted.count &&
            s->inner_count >= wanted.inner_count)
            return s;
    }
    return NULL;
}

static uintptr_t share_elements(grower *g, size_t shelf, stock wanted, size_t step)
{
    const stock *s = find_stock(g, shelf, wanted);
    /* Sharing takes no memory, but the oracle goes through a shared array again. */
    if (!s || (g->budget <= 0 && wanted.count > 2))
        return 0;
    g->budget -= wanted.count / 2;
    size_t spare = chance(g->dice, 40) ? 0 : (size_t)(s->count - wanted.count);
    return s->address + below(g->dice, spare + 1) * step;
}

/* Starts in earlier scalars, and may end past them. */
static uintptr_t overlap_scalars(grower *g, size_t bytes, size_t align)
{
    const stock *s = find_stock(g, MAX_STRUCTS, (stock){0});
    if (!s)
        return 0;
    uintptr_t end = s->address + (size_t)s->count;
    size_t skip = chance(g->dice, 30) ? 0 : below(g->dice, (size_t)s->count);
    uintptr_t start = round_up(s->address + skip, align);
    region *r = &g->memory->regions[g->region];
    if (end == r->address + r->size && r->size + bytes < REGION_BYTES - RESERVE)
        extend_region(g, r, start + bytes - r->address);
    else if (start + bytes > end && !chance(g->dice, g->style->trespass))
        return 0;
    return space_find(g->memory, start, bytes) ? start : 0;
}

/* ---- Extents ---- */

/* What one pointer is to be given. */
typedef struct {
    const member *member;
    int k;
    const type *type;
    demand demand;
    size_t step, align;
    bool shareable; /* others may lead into it without spoiling its DC_ALIGN */
    scope scope;
} order;

static void queue_structs(grower *g, const type *t, uintptr_t first, int64_t count, uintptr_t owner)
{
    g->budget -= count > 1 && !t->plain ? count - 1 : 0;
    for (int64_t i = 0; i < count; i++)
        PUSH(g->queue, ((pending){t, first + (size_t)i * t->size, owner}));
}

static uintptr_t cut_structs(grower *g, const type *t, int64_t count, size_t align, bool needed)
{
    if (!t->flexible)
        return cut(g, (size_t)count * t->size, align, needed);
    const member *last = &t->members[t->member_count - 1], *tail = last - 2;
    size_t length = below(g->dice, SMALL_LIMIT);
    uintptr_t address = cut(g, t->size + length * size_at(last, 1, last->type), align, needed);
    if (address)
        space_write(g->memory, address + tail->offset, tail->type->size, length);
    return address;
}

static uintptr_t provide_structs(grower *g, const order *o)
{
    const type *t = o->type;
    stock wanted = {t, 0, owner_of(g, t, o->scope.owner), o->demand.capacity, 0};
    uintptr_t first = share_elements(g, (size_t)t->key, wanted, t->size);
    if (first && first % larger(o->align, o->member->align) == 0)
        return first;
    if (!(first = cut_structs(g, t, o->demand.capacity, o->align, false)))
        return 0;
    queue_structs(g, t, first, o->demand.count, o->scope.owner);
    if (o->shareable)
        stock_structs(g, t, first, o->demand.count, o->scope.owner);
    return first;
}

static uintptr_t provide_scalars(grower *g, const order *o, size_t bytes)
{
    uintptr_t first = o->shareable ? overlap_scalars(g, bytes, o->align) : 0;
    if (!first)
        first = cut(g, bytes, o->align, false);
    if (first && o->shareable)
        stock_scalars(g, first, bytes);
    return first;
}

/* How many elements each row of this table has, if that alone says what the rows are, or -1. A
 * table is shared with smaller counts too, so that its rows are reached with two lengths. */
static int64_t row_length(const order *o)
{
    const member *m = o->member;
    const level *row = &m->levels[o->k + 1];
    if (o->k + 2 != m->depth || m->choice_count || row->first || row->capacity)
        return -1;
    if (row->word != COUNT)
        return row->word == BYTES ? -1 : 0;
    return row->count->left ? -1 : evaluate(&o->scope, row->count);
}

static void fill_table(grower *g, const order *o, uintptr_t first, int64_t count)
{
    scope s = o->scope;
    for (int64_t i = 0; i < count; i++) {
        s.index[o->k] = o->demand.first + i;
        fill_level(g, o->member, o->k + 1, first + (size_t)i * o->step, s);
    }
}

static uintptr_t provide_table(grower *g, const order *o)
{
    size_t shelf = shelf_of(o->member, o->k);
    stock table = {&o->member->levels[o->k], 0, o->scope.owner, o->demand.capacity, row_length(o)};
    uintptr_t shared = table.inner_count < 0 ? 0 : share_elements(g, shelf, table, o->step);
    if (shared)
        return shared;
    if (!(table.address = cut(g, (size_t)table.count * o->step, o->align, false)))
        return 0;
    g->budget -= table.count / 4;
    table.count = o->demand.count;
    fill_table(g, o, table.address, table.count);
    if (table.inner_count >= 0)
        shelve(g, shelf, table);
    return table.address;
}

/* A DC_STRING or a DC_UNTIL, or the end of an earlier one. */
static uintptr_t provide_sequence(grower *g, const order *o)
{
    const level *l = &o->member->levels[o->k];
    bool table = o->k < innermost(o->member);
    bool shareable = !o->member->align && (!table || (row_length(o) == 0 && l[1].word != COUNT));
    size_t shelf = shelf_of(o->member, o->k);
    stock made = {l, 0, o->scope.owner, 1, 0};
    uintptr_t shared = shareable ? share_elements(g, shelf, made, o->step) : 0;
    if (shared)
        return shared;
    int64_t count = (int64_t)below(
        g->dice, l->word == STRING ? ONE_OF(g->dice, size_t, 8, 30, 30, 1500) : SMALL_LIMIT);
    made.count = count + 1;
    if (!(made.address = cut(g, (size_t)made.count * o->step, o->align, false)))
        return 0;
    uintptr_t last = made.address + (size_t)count * o->step;
    if (table) {
        space_write(g->memory, last, POINTER, 0);
        fill_table(g, o, made.address, count);
    } else if (o->type->kind == STRUCT) {
        space_write(g->memory, last, 1, (uint8_t)END_KEY);
        queue_structs(g, o->type, made.address, count, o->scope.owner);
        stock_structs(g, o->type, made.address, o->shareable ? count : 0, o->scope.owner);
    } else {
        for (uintptr_t at = made.address; at < last; at += o->step)
            *space_at(g->memory, at + below(g->dice, o->step), 1) |= 1;
        space_write(g->memory, last, o->step, 0);
        if (o->shareable)
            stock_scalars(g, made.address, (size_t)made.count * o->step);
    }
    shelve(g, shelf, made);
    return made.address;
}

static uintptr_t provide(grower *g, order *o)
{
    const member *m = o->member;
    const level *l = &m->levels[o->k];
    bool last = o->k == innermost(m);
    o->step = size_at(m, o->k + 1, o->type);
    o->align = align_at(m, o->k + 1, o->type);
    o->shareable = !last || !m->align || !chance(g->dice, g->style->misalign);
    if (last && o->shareable)
        o->align = larger(o->align, m->align);
    o->shareable |= chance(g->dice, 5 * g->style->faults);
    if (l->word == STRING || l->word == UNTIL)
        return provide_sequence(g, o);
    if (!last)
        return provide_table(g, o);
    if (o->type->kind == STRUCT && l->word != BYTES)
        return provide_structs(g, o);
    return provide_scalars(g, o, (size_t)o->demand.capacity * (l->word == BYTES ? 1 : o->step));
}

/* ---- Members ---- */

static const type *choose_type(grower *g, const member *m, const scope *s)
{
    if (m->choice_count && m->choices->test->left->operation == OP_KEY_AT_IT)
        return m->choices[below(g->dice, (size_t)m->choice_count)].type;
    return evaluate_type(s, m);
}

static uintptr_t pointer_for(grower *g, const member *m, int k, scope s)
{
    const level *l = &m->levels[k];
    if (l->word == REF || chance(g->dice, g->style->nulls))
        return 0;
    order o = {m, k, m->type, evaluate_level(&s, l), .scope = s};
    if (k == m->depth - 1)
        o.type = choose_type(g, m, &s);
    if (!o.demand.valid || !o.type)
        return o.demand.capacity && chance(g->dice, g->style->faults) ? roll(g->dice) : 0;
    if (!o.demand.capacity)
        return roll(g->dice);
    uintptr_t first = provide(g, &o);
    if (first && l->word == INSIDE)
        return first + l->inside->offset;
    return first ? first - (uintptr_t)o.demand.first * o.step : 0;
}

static void fill_level(grower *g, const member *m, int k, uintptr_t address, scope s)
{
    if (k == leading_arrays(m) && m->when && !evaluate(&s, m->when))
        return;
    if (k == m->depth) {
        fill_struct(g, m->type, address, s.owner);
        stock_structs(g, m->type, address, 1, s.owner);
    } else if (is_array(&m->levels[k])) {
        int64_t length = evaluate_length(&s, &m->levels[k]);
        for (s.index[k] = 0; s.index[k] < length; s.index[k]++)
            fill_level(g, m, k + 1, address + (size_t)s.index[k] * size_at(m, k + 1, m->type), s);
    } else if (m->scratch) {
        g->budget -= 1 + 8 * (innermost(m) - k);
    } else if (m->levels[k].word < HOST) {
        space_write(g->memory, address, POINTER, pointer_for(g, m, k, s));
    }
}

static uintptr_t provide_lengths(grower *g, const member *m, const scope *s)
{
    size_t count = (size_t)evaluate(s, m->levels->count), size = m->type->size;
    uintptr_t first = cut(g, count * size, size, true);
    for (size_t i = 0; i < count; i++)
        space_write(g->memory, first + i * size, size, below(g->dice, SMALL_LIMIT));
    stock_scalars(g, first, count * size);
    return first;
}

static uint64_t control_value(grower *g, const type *holder, const member *m)
{
    if (m->role == ROLE_KEY)
        return (uint64_t)holder->key;
    if (m->role == ROLE_TAG)
        return below(g->dice, (size_t)m[1].type->member_count + 1);
    if (m->role == ROLE_WIDE)
        return below(g->dice, ONE_OF(g->dice, size_t, 10, 10, 40, 40, 40, 40, 300, 1400));
    return below(g->dice, SMALL_LIMIT);
}

static void fill_member(grower *g, const member *m, uintptr_t address, scope s)
{
    if (m->role == ROLE_LENGTHS) {
        space_write(g->memory, address, POINTER, provide_lengths(g, m, &s));
    } else if (m->type->kind == UNION) {
        int64_t active = evaluate(&s, &(expression){OP_MEMBER, .member = m - 1});
        if (active < m->type->member_count)
            fill_member(g, &m->type->members[active], address, s);
    } else if (innermost(m) < 0 && m->type->kind == SCALAR) {
        if (m->depth && m->levels->word == ARRAY)
            stock_scalars(g, address, size_at(m, 0, m->type));
    } else if (!m->all_host && !m->all_raw) {
        fill_level(g, m, 0, address, s);
    }
}

static void fill_struct(grower *g, const type *t, uintptr_t address, uintptr_t owner)
{
    scope s = {g->memory, .holder = address, .owner = t == g->family->owner ? address : owner};
    for (const member *m = t->members; m < t->members + t->member_count; m++) {
        if (m->role == ROLE_DATA || m->role == ROLE_LENGTHS)
            fill_member(g, m, address + m->offset, s);
        else if (m->role != ROLE_TAIL)
            space_write(g->memory, address + m->offset, m->type->size, control_value(g, t, m));
    }
}

/* ---- Graphs ---- */

static void fill_queue(grower *g)
{
    while (g->queue_head < g->queue.count) {
        pending next = g->queue.at[g->style->depth_first ? --g->queue.count : g->queue_head++];
        fill_struct(g, next.type, next.address, next.owner);
    }
}

static void finish(grower *g)
{
    fill_queue(g);
    free(g->queue.at);
    for (int i = 0; i < SHELVES; i++)
        free(g->shelves[i].at);
}

static const type *choose_root_type(dice *d, const family *f)
{
    const type *t = &f->structs[below(d, (size_t)f->count)];
    return f->owner || t->plain ? &f->structs[f->count - 1] : t;
}

static root grow_root(grower *g, bool first)
{
    root r = {.in = chance(g->dice, 8)};
    if (!first && chance(g->dice, 30)) {
        r.count = 1 + below(g->dice, 100);
        r.address = overlap_scalars(g, r.count, 1);
        r.address = r.address ? r.address : cut(g, r.count, 1, true);
        return r;
    }
    r.type = choose_root_type(g->dice, g->family);
    bool several = !r.type->flexible && chance(g->dice, is_big(g->style) ? 85 : 30);
    size_t most = (size_t)(g->budget > 0 ? g->budget : 0) / (4 + r.type->size / 64);
    r.count = several ? 1 + below(g->dice, most + 2) : 1;
    stock wanted = {r.type, .count = (int64_t)r.count};
    if ((r.address = share_elements(g, (size_t)r.type->key, wanted, r.type->size)))
        return r;
    r.address = cut_structs(g, r.type, (int64_t)r.count, r.type->align, true);
    queue_structs(g, r.type, r.address, (int64_t)r.count, 0);
    stock_structs(g, r.type, r.address, (int64_t)r.count, 0);
    return r;
}

graph grow_graph(dice *d, const style *how, const family *f, space *memory)
{
    grower g = {d, how, f, memory, .budget = (int64_t)how->budget};
    for (int i = 0; i < REGIONS; i++) {
        memory->regions[i].size = 0;
        extend_region(&g, &memory->regions[i], below(d, 5000));
    }
    graph made = {f, .root_count = chance(d, 20) ? 2 + below(d, MAX_ROOTS - 1) : 1};
    for (size_t i = 0; i < made.root_count; i++) {
        made.roots[i] = grow_root(&g, i == 0);
        fill_queue(&g);
        g.budget += 4;
    }
    finish(&g);
    return made;
}

void regrow_graph(dice *d, const style *how, const graph *graph, space *memory)
{
    grower g = {d, how, graph->family, memory, .budget = (int64_t)how->budget / 4 + 2};
    const root *r = &graph->roots[0];
    const type *t = r->type;
    for (size_t left = 1 + below(d, 3); left; left--) {
        const member *m = &t->members[below(d, (size_t)t->member_count)];
        scope s = {memory, .holder = r->address + below(d, r->count) * t->size};
        s.owner = t == graph->family->owner ? s.holder : 0;
        if (m->role == ROLE_DATA && innermost(m) >= 0)
            fill_member(&g, m, s.holder + m->offset, s);
    }
    finish(&g);
}
