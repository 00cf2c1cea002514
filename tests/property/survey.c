/* The oracle's walk. */
#include "survey.h"

#include "report.h"

/* How the pointers at some place are treated. */
typedef enum { LIVE, DEAD, HOSTED } treatment;

typedef struct {
    scope scope;
    size_t extent; /* that holds the place */
    treatment treatment;
    bool in;
} cursor;

typedef struct {
    uintptr_t address;
    const type *type;
    cursor cursor;
} object;

typedef struct {
    survey *survey;
    const family *family;
    LIST(object) queue;
    uint64_t *seen; /* hashes of what was visited, by open addressing */
    size_t seen_count, seen_room;
} walker;

static void walk_struct(walker *w, const type *t, uintptr_t address, cursor c);
static void walk_level(walker *w, const member *m, int k, uintptr_t address, const type *t,
                       cursor c);

static bool add_hash(uint64_t *table, size_t room, uint64_t hash)
{
    size_t i = hash % room;
    while (table[i] && table[i] != hash)
        i = (i + 1) % room;
    bool added = !table[i];
    table[i] = hash;
    return added;
}

static bool first_visit(walker *w, uintptr_t address, uint64_t way)
{
    if (2 * w->seen_count >= w->seen_room) {
        size_t room = larger(64, 4 * w->seen_room);
        uint64_t *table = zeroed(room * sizeof *table);
        for (size_t i = 0; i < w->seen_room; i++)
            if (w->seen[i])
                add_hash(table, room, w->seen[i]);
        free(w->seen);
        w->seen = table;
        w->seen_room = room;
    }
    bool added = add_hash(w->seen, w->seen_room, scramble(scramble(address) + way) | 1);
    w->seen_count += added;
    return added;
}

static void enqueue(walker *w, const type *t, uintptr_t address, cursor c)
{
    if (t->plain)
        return;
    if (t == w->family->owner)
        c.scope.owner = address;
    uint64_t way = scramble(c.scope.owner) + ((uint64_t)t->key << 3 | c.treatment << 1 | c.in);
    if (first_visit(w, address, way))
        PUSH(w->queue, ((object){address, t, c}));
}

static void add_slot(walker *w, slot s)
{
    add_marks(w->survey, s.address, POINTER, IN_SLOT);
    PUSH(w->survey->slots, s);
}

static size_t add_extent(walker *w, extent e)
{
    if (e.address)
        add_marks(w->survey, e.address, e.size, e.marks);
    return PUSH(w->survey->extents, e);
}

static size_t struct_size(const type *t, uintptr_t address, scope s)
{
    if (!t->flexible)
        return t->size;
    const member *last = &t->members[t->member_count - 1];
    s.holder = address;
    return last->offset + (size_t)evaluate_length(&s, last->levels) * size_at(last, 1, last->type);
}

/* Adds the extents that the pointer at `offset` in extent c.extent is given. */
static void build_scratch(walker *w, const member *m, int k, size_t offset, cursor c)
{
    if (k > innermost(m))
        return;
    const level *l = &m->levels[k];
    size_t step = size_at(m, k + 1, m->type);
    int64_t count = is_array(l) ? l->length : evaluate(&c.scope, l->count);
    if (!is_array(l) && count) {
        bool last = k == innermost(m);
        extent e = {.size = (size_t)count * step,
                    .align = align_at(m, k + 1, m->type),
                    .asked_align = last ? m->align : 0,
                    .parent = c.extent,
                    .offset = offset,
                    .member = m,
                    .level = l};
        c.extent = add_extent(w, e);
        offset = 0;
    }
    for (int64_t i = 0; i < count; i++)
        build_scratch(w, m, k + 1, offset + (size_t)i * step, c);
}

static void walk_scratch(walker *w, slot s, int k, cursor c)
{
    survey *v = w->survey;
    s.kind = c.treatment == LIVE ? SLOT_SCRATCH : SLOT_NO_SCRATCH;
    s.target = v->extents.count;
    if (s.kind == SLOT_SCRATCH && !first_visit(w, s.address, UINT64_MAX))
        return;
    if (s.kind == SLOT_SCRATCH)
        build_scratch(w, s.member, k, s.address - v->extents.at[c.extent].address, c);
    s.target_count = v->extents.count - s.target;
    add_slot(w, s);
}

/* The elements up to and with the one that ends a DC_STRING or a DC_UNTIL. */
static int64_t measure(walker *w, const level *l, uintptr_t first, size_t step, scope s)
{
    int64_t count = 1;
    for (s.it = first;; s.it += step, count++) {
        bool last = l->word == STRING ? !space_read(s.memory, s.it, 1) : evaluate(&s, l->count);
        if (l->word == STRING)
            add_marks(w->survey, s.it, 1, last ? CONTROL : TEXT);
        if (last)
            return count;
    }
}

static uint8_t marks_of(const member *m, int k, const type *t, cursor c)
{
    bool last = k == innermost(m);
    uint8_t plain = last && t->plain ? IN_PLAIN : 0;
    if (c.in || m->levels[k].constant)
        return plain | SENT | (m->levels[k].constant ? CONSTANT : 0);
    return plain | (last && m->out ? RETURNS : SENT | RETURNS);
}

/* Fills in the slot, and walks what it leads to. */
static void follow(walker *w, slot *s, int k, const type *t, cursor c)
{
    const member *m = s->member;
    const level *l = s->level;
    uintptr_t pointer = c.scope.it = space_read(c.scope.memory, s->address, POINTER);
    demand d = evaluate_level(&c.scope, l);
    if (k == m->depth - 1 && d.capacity)
        t = evaluate_type(&c.scope, m);
    if (!d.valid || !t) {
        w->survey->refusal = d.valid ? "no DC_AS_IF holds" : "a count is out of range";
        return;
    }
    if (l->word == SECTION)
        s->bias = (uintptr_t)d.first * size_at(m, k + 1, t);
    if (l->word == INSIDE)
        s->bias = -l->inside->offset;
    s->kind = d.capacity ? SLOT_FOLLOWED : SLOT_EMPTY;
    if (!d.capacity)
        return;

    uintptr_t first = pointer + s->bias;
    size_t step = k == m->depth - 1 ? struct_size(t, first, c.scope) : size_at(m, k + 1, t);
    if (l->word == STRING || l->word == UNTIL) {
        d.capacity = measure(w, l, first, step, c.scope);
        d.count = d.capacity - 1;
    }
    extent e = {.address = first,
                .size = (size_t)d.capacity * (l->word == BYTES ? 1 : step),
                .align = align_at(m, k + 1, t),
                .asked_align = k == innermost(m) ? m->align : 0,
                .marks = marks_of(m, k, t, c),
                .array = l->word != ONE && l->word != INSIDE,
                .parent = c.extent,
                .offset = s->address - w->survey->extents.at[c.extent].address,
                .bias = s->bias,
                .member = m,
                .level = l,
                .type = t,
                .count = d.count,
                .owner = c.scope.owner,
                .holder = c.scope.holder};
    c.extent = s->target = add_extent(w, e);
    if (k == innermost(m) && t->plain)
        return;
    for (int64_t i = 0; i < d.capacity; i++) {
        c.scope.index[k] = d.first + i;
        c.treatment = i < d.count ? LIVE : DEAD;
        walk_level(w, m, k + 1, first + (size_t)i * step, t, c);
    }
}

static void walk_pointer(walker *w, const member *m, int k, uintptr_t address, cursor c)
{
    const level *l = &m->levels[k];
    slot s = {.address = address, .member = m, .level = l};
    if (l->word == RAW) {
        add_marks(w->survey, address, POINTER, c.treatment == HOSTED ? UNSURE : 0);
        return;
    }
    if (l->word == HOST || c.treatment == HOSTED) {
        s.kind = SLOT_HOST;
    } else if (m->scratch) {
        walk_scratch(w, s, k, c);
        return;
    } else if (c.treatment == DEAD) {
        s.kind = l->word == SECTION ? SLOT_UNSURE : SLOT_LOOSE;
    } else if (l->word == REF) {
        s.kind = SLOT_REF;
    } else if (!space_read(c.scope.memory, address, POINTER)) {
        s.kind = SLOT_NULL;
    } else {
        follow(w, &s, k, m->type, c);
    }
    add_slot(w, s);
}

/* Walks what stands at `address`, which is level k of the member, or a `t` behind its last. */
static void walk_level(walker *w, const member *m, int k, uintptr_t address, const type *t,
                       cursor c)
{
    if (k == m->depth && innermost(m) >= 0) {
        enqueue(w, t, address, c);
    } else if (k == m->depth) {
        walk_struct(w, t, address, c);
    } else if (!is_array(&m->levels[k])) {
        walk_pointer(w, m, k, address, c);
    } else {
        for (int i = 0; i < m->levels[k].length; i++) {
            c.scope.index[k] = i;
            walk_level(w, m, k + 1, address + (size_t)i * size_at(m, k + 1, t), t, c);
        }
    }
}

/* Goes through the member's leading arrays, since DC_WHEN holds for each element on its own. */
static void walk_member(walker *w, const member *m, int k, uintptr_t address, cursor c,
                        bool overlaid)
{
    if (k < leading_arrays(m)) {
        int64_t length = evaluate_length(&c.scope, &m->levels[k]);
        for (int64_t i = 0; i < length; i++) {
            c.scope.index[k] = i;
            walk_member(w, m, k + 1, address + (size_t)i * size_at(m, k + 1, m->type), c, overlaid);
        }
        return;
    }
    if (c.treatment == LIVE && m->when && !evaluate(&c.scope, m->when))
        c.treatment = DEAD;
    if (overlaid && c.treatment != LIVE)
        return;
    c.in |= m->in;
    c.treatment = m->all_host ? HOSTED : c.treatment;
    walk_level(w, m, k, address, m->type, c);
}

static void walk_union(walker *w, const member *m, uintptr_t address, cursor c)
{
    const member *tag = m - 1;
    /* Under a DC_HOST the tag still says which bytes are pointers, so to change it is a switch. */
    if (c.treatment == HOSTED)
        add_marks(w->survey, c.scope.holder + tag->offset, tag->type->size, CONTROL);
    if (c.treatment != LIVE) {
        add_marks(w->survey, address, m->type->size, UNSURE);
        return;
    }
    int64_t active = evaluate(&c.scope, &(expression){OP_MEMBER, .member = tag});
    PUSH(w->survey->unions, ((tagged_union){address, c.scope.holder + tag->offset, m, active}));
    if (active < m->type->member_count)
        walk_member(w, &m->type->members[active], 0, address, c, true);
}

static void walk_struct(walker *w, const type *t, uintptr_t address, cursor c)
{
    if (t->plain)
        return;
    c.scope.holder = address;
    for (const member *m = t->members; m < t->members + t->member_count; m++) {
        if (m->role != ROLE_DATA && m->role != ROLE_LENGTHS && c.treatment == LIVE)
            add_marks(w->survey, address + m->offset, m->type->size, CONTROL);
        if (m->type->kind == UNION)
            walk_union(w, m, address + m->offset, c);
        else if (!m->all_raw)
            walk_member(w, m, 0, address + m->offset, c, false);
        else if (c.treatment == HOSTED)
            add_marks(w->survey, address + m->offset, size_at(m, 0, m->type), UNSURE);
    }
}

static void add_root(walker *w, const root *r)
{
    cursor c = {{w->survey->memory, &w->survey->marks, .mark = CONTROL}, .in = r->in};
    size_t step = r->type ? struct_size(r->type, r->address, c.scope) : 1;
    extent e = {.address = r->address,
                .size = r->count * step,
                .parent = NO_EXTENT,
                .align = r->type ? r->type->align : 1,
                .array = r->count > 1,
                .marks = (r->in ? SENT : SENT | RETURNS) | (r->type ? 0 : IN_PLAIN)};
    c.extent = add_extent(w, e);
    for (size_t i = 0; r->type && i < r->count; i++)
        enqueue(w, r->type, r->address + i * step, c);
}

void take_survey(survey *s, const space *memory, const graph *g)
{
    *s = (survey){
        .memory = memory, .marks = space_of_zeros(memory), .doubts = space_of_zeros(memory)};
    walker w = {.survey = s, .family = g->family};
    for (size_t i = 0; i < g->root_count; i++)
        add_root(&w, &g->roots[i]);
    for (size_t i = 0; i < w.queue.count; i++)
        walk_struct(&w, w.queue.at[i].type, w.queue.at[i].address, w.queue.at[i].cursor);
    free(w.queue.at);
    free(w.seen);
    find_blocks(s);
}

void free_survey(survey *s)
{
    space_free(&s->marks);
    space_free(&s->doubts);
    free(s->extents.at);
    free(s->by_address.at);
    free(s->slots.at);
    free(s->blocks.at);
    free(s->unions.at);
    *s = (survey){0};
}
