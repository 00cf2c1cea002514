/* Invents families of annotated structs, within what the annotation language allows. */
#include "model.h"

#include <stdio.h>

#define INTEGER(spelling, bytes, sign)                                                             \
    {                                                                                              \
        .name = {spelling}, .size = (bytes), .align = (bytes), .is_signed = (sign),                \
        .integer = true, .plain = true                                                             \
    }

enum { KEY_TYPE, CHAR_TYPE, VOID_TYPE, FIRST_INTEGER, INTEGERS = 7 };

static const type scalars[] = {
    INTEGER("signed char", 1, true),
    {.name = "char", .size = 1, .align = 1, .plain = true},
    {.name = "void", .size = 1, .align = 1, .plain = true},
    INTEGER("uint8_t", 1, false),
    INTEGER("short", 2, true),
    INTEGER("uint16_t", 2, false),
    INTEGER("int", 4, true),
    INTEGER("unsigned", 4, false),
    INTEGER("int64_t", 8, true),
    INTEGER("size_t", 8, false),
    {.name = "float", .size = 4, .align = 4, .plain = true},
    {.name = "double", .size = 8, .align = 8, .plain = true},
    {.name = "double _Complex", .size = 16, .align = 8, .plain = true},
};

/* The members that every struct starts with. */
enum { KEY_MEMBER, FIRST_SMALL, SECOND_SMALL, WIDE_MEMBER };

typedef struct {
    dice *dice;
    family *family;
    type *holder;          /* the struct whose members expressions name */
    const member *lengths; /* its ROLE_LENGTHS member, if it has one yet */
    bool in_union;
} inventor;

static void *owned(inventor *v, size_t bytes)
{
    void *memory = zeroed(bytes);
    PUSH(v->family->allocations, memory);
    return memory;
}

/* ---- Expressions ---- */

static const expression *node(inventor *v, expression value)
{
    expression *e = owned(v, sizeof *e);
    *e = value;
    return e;
}

static const expression *leaf(inventor *v, operation operation, int64_t value)
{
    return node(v, (expression){.operation = operation, .value = value});
}

static const expression *named(inventor *v, const member *m)
{
    return node(v, (expression){.operation = OP_MEMBER, .member = m});
}

static const expression *join(inventor *v, const expression *a, operation op, const expression *b)
{
    return node(v, (expression){.operation = op, .left = a, .right = b});
}

static const expression *with(inventor *v, const expression *a, operation op, int64_t constant)
{
    return join(v, a, op, leaf(v, OP_CONSTANT, constant));
}

/* Never negative, and at most a few. */
static const expression *small_term(inventor *v)
{
    const type *owner = v->family->owner;
    int which = FIRST_SMALL + (int)below(v->dice, 2);
    if (owner && owner != v->holder && chance(v->dice, 35))
        return node(v, (expression){OP_UP, .type = owner, .member = &owner->members[which]});
    if (chance(v->dice, 12))
        return leaf(v, OP_CONSTANT, 1 + (int64_t)below(v->dice, 3));
    if (chance(v->dice, 5))
        return leaf(v, OP_CONTEXT, CONTEXT_VALUE);
    if (!v->in_union && chance(v->dice, 10))
        return node(v, (expression){OP_SELF, .member = &v->holder->members[which]});
    return named(v, &v->holder->members[which]);
}

static bool counts_like_lengths(const inventor *v, const level *l)
{
    return l->word == COUNT && l->count->operation == OP_MEMBER &&
           l->count->member == &v->holder->members[FIRST_SMALL];
}

static const expression *count_for(inventor *v, const member *m, int k)
{
    bool data = k == innermost(m) && !m->choice_count && m->type->plain;
    if (m->scratch)
        return small_term(v);
    if (v->lengths && k > 0 && counts_like_lengths(v, &m->levels[0]))
        return node(v,
                    (expression){OP_ELEMENT, .member = v->lengths, .left = leaf(v, OP_INDEX, 0)});
    if (v->lengths && chance(v->dice, 40)) {
        const expression *last = named(v, &v->holder->members[FIRST_SMALL]);
        return k < innermost(m)
                   ? last
                   : node(v, (expression){OP_ELEMENT, .member = v->lengths, .left = last});
    }
    if (chance(v->dice, data ? 35 : 6))
        return named(v, &v->holder->members[WIDE_MEMBER]);
    const expression *term = small_term(v);
    if (k > 0 && chance(v->dice, 35)) {
        const expression *index = leaf(v, OP_INDEX, (int64_t)below(v->dice, (size_t)k));
        return join(v, term, OP_ADD, with(v, index, OP_AND, 3));
    }
    if (data && chance(v->dice, 25))
        return join(v, term, OP_MULTIPLY, small_term(v));
    if (chance(v->dice, 20))
        return with(v, term, chance(v->dice, 50) ? OP_ADD : OP_SUBTRACT, 1);
    return term;
}

static const expression *when_for(inventor *v, const member *m)
{
    const expression *term = small_term(v);
    int arrays = leading_arrays(m);
    if (arrays && chance(v->dice, 70))
        return join(v, leaf(v, OP_INDEX, (int64_t)below(v->dice, (size_t)arrays)), OP_BELOW, term);
    return with(v, term, OP_AND, chance(v->dice, 50) ? 1 : 3);
}

/* ---- What pointers lead to ---- */

static const type *any_integer(inventor *v)
{
    return &scalars[FIRST_INTEGER + below(v->dice, INTEGERS)];
}

static const type *any_scalar(inventor *v)
{
    size_t index = below(v->dice, sizeof scalars / sizeof *scalars);
    return &scalars[index == VOID_TYPE ? CHAR_TYPE : index];
}

/* One of the first `among` structs that can be an array's element, or NULL. */
static const type *any_element(inventor *v, int among)
{
    const type *t = among ? &v->family->structs[below(v->dice, (size_t)among)] : NULL;
    return t && !t->flexible ? t : NULL;
}

static const type *any_complete(inventor *v)
{
    return any_element(v, (int)(v->holder - v->family->structs));
}

static void add_choices(inventor *v, member *m, bool by_key)
{
    const expression *tested = by_key ? leaf(v, OP_KEY_AT_IT, 0) : small_term(v);
    for (int i = 0; i < MAX_CHOICES; i++) {
        const type *t = any_element(v, v->family->count);
        if (!by_key && (!t || chance(v->dice, 30)))
            t = any_scalar(v);
        if (!t || (by_key && t->plain))
            continue;
        const expression *test =
            by_key ? with(v, tested, OP_EQUAL, t->key) : with(v, tested, OP_BELOW, 2 + i);
        m->choices[m->choice_count++] = (choice){test, t};
    }
    m->cast = true;
    m->must_choose = m->choice_count && (by_key || chance(v->dice, 40));
}

static void aim_inside(inventor *v, member *m, level *last)
{
    const type *whole = any_complete(v);
    const member *part =
        whole ? &whole->members[below(v->dice, (size_t)whole->member_count)] : NULL;
    if (!part || part->depth || part->type->kind == UNION) {
        last->word = ONE;
        return;
    }
    m->type = whole;
    last->inside = part;
}

/* Chooses the type behind the last level, which is a pointer. */
static void choose_target(inventor *v, member *m, level *last)
{
    const type *t = &v->family->structs[below(v->dice, (size_t)v->family->count)];
    bool fits = (last->word == ONE || !t->flexible) && (last->word != BYTES || t->plain);
    m->type = fits && chance(v->dice, last->word == ONE ? 90 : 50) ? t : any_scalar(v);
    if (last->word == STRING)
        m->type = &scalars[CHAR_TYPE];
    else if (last->word == UNTIL && m->type->kind == SCALAR)
        m->type = any_integer(v);
    else if (last->word == INSIDE)
        aim_inside(v, m, last);
    else if (last->word != ONE && last->word != SECTION && last->word != UNTIL &&
             chance(v->dice, 12))
        m->type = &scalars[VOID_TYPE];
    else if ((last->word == ONE || last->word == COUNT) && chance(v->dice, 15))
        add_choices(v, m, last->word == ONE && chance(v->dice, 50));
    else if (last->word == ONE || last->word == COUNT)
        m->cast = chance(v->dice, 10);
}

/* ---- Members ---- */

static void add_array(inventor *v, member *m)
{
    m->levels[m->depth++] = (level){ARRAY, .length = 1 + (int)below(v->dice, 3)};
}

static void add_pointer(member *m, word word)
{
    m->levels[m->depth++] = (level){.word = word};
}

static void choose_levels(inventor *v, member *m)
{
    while (m->depth < 2 && chance(v->dice, 18))
        add_array(v, m);
    while (m->depth < MAX_LEVELS - 1 && chance(v->dice, 27)) {
        word outer = ONE_OF(v->dice, word, COUNT, COUNT, COUNT, COUNT, ONE, SECTION, UNTIL);
        add_pointer(m, m->scratch ? COUNT : outer);
        if (outer != UNTIL && m->depth < MAX_LEVELS - 1 && chance(v->dice, 10))
            add_array(v, m);
    }
    word last = ONE_OF(v->dice, word, ONE, ONE, ONE, ONE, ONE, COUNT, COUNT, COUNT, COUNT, COUNT,
                       COUNT, BYTES, SECTION, STRING, UNTIL, INSIDE, REF, REF, HOST, RAW);
    if (m->scratch || (v->in_union && last == HOST))
        last = COUNT;
    add_pointer(m, last);
    choose_target(v, m, &m->levels[m->depth - 1]);
    if (m->scratch) {
        m->type = any_scalar(v);
        m->choice_count = 0;
        m->must_choose = false;
    }
    if (m->depth < MAX_LEVELS && (last == COUNT || last == ONE) && !m->cast &&
        m->type->kind == SCALAR && m->type != &scalars[VOID_TYPE] && chance(v->dice, 15))
        add_array(v, m);
}

static void give_expressions(inventor *v, member *m, int k)
{
    level *l = &m->levels[k];
    bool last = k == m->depth - 1;
    if (l->word == COUNT || l->word == BYTES || l->word == SECTION)
        l->count = count_for(v, m, k);
    if (l->word == UNTIL && last && m->type->kind == STRUCT)
        l->count = with(v, leaf(v, OP_IT_KEY, 0), OP_EQUAL, END_KEY);
    else if (l->word == UNTIL)
        l->count = with(v, leaf(v, OP_IT, (int64_t)size_at(m, k + 1, m->type)), OP_EQUAL, 0);
    if (l->word == SECTION)
        l->first =
            chance(v->dice, 50) ? leaf(v, OP_CONSTANT, 1) : with(v, small_term(v), OP_SUBTRACT, 2);
    if (l->word == COUNT && !m->scratch && chance(v->dice, 15))
        l->capacity = chance(v->dice, 25) ? with(v, small_term(v), OP_ADD, 2)
                                          : join(v, l->count, OP_ADD, small_term(v));
    if (!is_array(l) && l->word < INSIDE && !m->scratch)
        l->constant = chance(v->dice, 12);
}

static void choose_modifiers(inventor *v, member *m)
{
    const level *last = &m->levels[innermost(m)];
    if (last->word >= HOST || m->levels[leading_arrays(m)].word == REF)
        return;
    if (!v->in_union && chance(v->dice, 15))
        m->when = when_for(v, m);
    if (last->word < INSIDE && chance(v->dice, 10))
        m->align = ONE_OF(v->dice, size_t, 16, 32, 64, 64, 128, 256, 512, 4096);
    if (m->scratch)
        return;
    m->in = chance(v->dice, 10);
    m->out = !m->in && last->word <= SECTION && !last->constant && !m->choice_count &&
             m->type->plain && chance(v->dice, 30);
}

static void invent_pointer(inventor *v, member *m)
{
    m->scratch = !v->in_union && chance(v->dice, 4);
    choose_levels(v, m);
    for (int k = 0; k < m->depth; k++)
        give_expressions(v, m, k);
    choose_modifiers(v, m);
    m->outside = !v->in_union && chance(v->dice, 15);
    m->terse = chance(v->dice, 50);
}

static void invent_value(inventor *v, member *m)
{
    const type *t = chance(v->dice, 65) ? any_complete(v) : NULL;
    m->type = t && (t->plain || !v->holder->plain) ? t : any_scalar(v);
    if (m->type->align > POINTER && v->holder->packed)
        m->type = any_scalar(v);
    while (m->depth < (m->type->plain ? 2 : 1) && chance(v->dice, 30))
        add_array(v, m);
    if (m->type->plain || v->in_union)
        return;
    if (chance(v->dice, 15))
        m->when = when_for(v, m);
    else if (chance(v->dice, 20))
        *ONE_OF(v->dice, bool *, &m->in, &m->in, &m->all_host, &m->all_raw) = true;
}

static member *add_member(type *t, role role, const type *of)
{
    static const char *const stems[] = {"m", "key", "n", "wide", "tag", "tail", "lengths"};
    member *m = &t->members[t->member_count];
    *m = (member){.role = role, .type = of};
    const char *prefix = t->kind == UNION ? t->name : "";
    if (role == ROLE_KEY)
        strcpy(m->name, stems[role]);
    else
        snprintf(m->name, sizeof m->name, "%.4s%s%d", prefix, stems[role], t->member_count);
    t->member_count++;
    return m;
}

/* ---- Structs and unions ---- */

static void lay_out(type *t)
{
    size_t end = 0;
    t->align = larger(t->align, 1);
    for (member *m = t->members; m < t->members + t->member_count; m++) {
        size_t align = t->packed ? 1 : align_at(m, 0, m->type);
        m->offset = t->kind == UNION ? 0 : round_up(end, align);
        end = larger(end, m->offset + size_at(m, 0, m->type));
        t->align = larger(t->align, align);
    }
    t->size = round_up(end, t->align);
}

/* Member i of the union is active when the tag is i. */
static void add_union(inventor *v)
{
    const member *tag = add_member(v->holder, ROLE_TAG, any_integer(v));
    type *u = owned(v, sizeof *u);
    *u = (type){UNION, .members = owned(v, MAX_MEMBERS * sizeof *u->members)};
    snprintf(u->name, sizeof u->name, "u%d", v->holder->member_count);
    v->in_union = true;
    for (size_t left = 2 + below(v->dice, 3); left; left--) {
        member *m = add_member(u, ROLE_DATA, NULL);
        if (chance(v->dice, 60))
            invent_pointer(v, m);
        else
            invent_value(v, m);
        bool raw = m->depth && innermost(m) >= 0 && m->levels[leading_arrays(m)].word == RAW;
        if (!raw && (innermost(m) >= 0 || !m->type->plain))
            m->when = with(v, named(v, tag), OP_EQUAL, u->member_count - 1);
    }
    v->in_union = false;
    lay_out(u);
    add_member(v->holder, ROLE_DATA, u)->terse = chance(v->dice, 50);
}

static void add_lengths(inventor *v)
{
    member *m = add_member(v->holder, ROLE_LENGTHS, any_integer(v));
    add_pointer(m, COUNT);
    m->levels[0].count = with(v, named(v, &v->holder->members[FIRST_SMALL]), OP_ADD, 1);
    m->levels[0].constant = chance(v->dice, 30);
    v->lengths = m;
}

/* Padding makes the array start where the struct ends, so that one size is right for the whole. */
static void add_flexible_array(inventor *v)
{
    type *t = v->holder;
    const member *length = add_member(t, ROLE_TAIL, any_integer(v));
    member *pad = add_member(t, ROLE_DATA, &scalars[CHAR_TYPE]);
    pad->levels[pad->depth++] = (level){ARRAY, .length = 1};
    member *m = add_member(t, ROLE_DATA, NULL);
    m->levels[m->depth++] = (level){FLEXIBLE, .length = -1, .count = named(v, length)};
    if (chance(v->dice, 50))
        invent_pointer(v, m);
    else if (!(m->type = any_complete(v)) || m->type->align > POINTER)
        m->type = any_scalar(v);
    lay_out(t);
    pad->levels[0].length = (int)(t->size - pad->offset);
    if (size_at(m, 1, m->type) % t->align == 0 && chance(v->dice, 30)) {
        m->levels[0].length = 1;
        m->levels[0].count = with(v, m->levels[0].count, OP_ADD, 1);
    }
}

static void start_struct(inventor *v, type *t, int family_index)
{
    t->kind = STRUCT;
    t->key = (int)(t - v->family->structs);
    snprintf(t->name, sizeof t->name, "F%dS%d", family_index, t->key);
    t->members = owned(v, MAX_MEMBERS * sizeof *t->members);
    t->plain = t->key == 0 && v->family->count > 1 && chance(v->dice, 50);
    t->flexible = !t->plain && chance(v->dice, 15);
    t->packed = chance(v->dice, 20);
    t->aligned = !t->packed && chance(v->dice, 8);
    t->align = t->aligned ? ONE_OF(v->dice, size_t, 16, 32, 64) : 1;
    add_member(t, ROLE_KEY, &scalars[KEY_TYPE]);
    if (t->plain)
        return;
    add_member(t, ROLE_SMALL, any_integer(v));
    add_member(t, ROLE_SMALL, any_integer(v));
    add_member(t, ROLE_WIDE,
               ONE_OF(v->dice, const type *, &scalars[FIRST_INTEGER + 1],
                      &scalars[FIRST_INTEGER + 4], &scalars[FIRST_INTEGER + 6]));
}

static void finish_struct(inventor *v, type *t)
{
    v->holder = t;
    v->lengths = NULL;
    if (!t->plain && chance(v->dice, 20))
        add_lengths(v);
    if (!t->plain)
        invent_pointer(v, add_member(t, ROLE_DATA, NULL));
    for (size_t left = 1 + below(v->dice, 5); left; left--) {
        if (t->plain || chance(v->dice, 28))
            invent_value(v, add_member(t, ROLE_DATA, NULL));
        else if (chance(v->dice, 15))
            add_union(v);
        else
            invent_pointer(v, add_member(t, ROLE_DATA, NULL));
    }
    /* As a last member, `[1]` would take the DC_COUNT for its length. */
    level *last = t->members[t->member_count - 1].levels;
    if (last->word == ARRAY && last->length == 1)
        last->length = 2;
    if (t->flexible)
        add_flexible_array(v);
    lay_out(t);
}

void invent_family(family *f, uint64_t header_seed, int index)
{
    dice d = {scramble(scramble(header_seed) + (uint64_t)index)};
    inventor v = {.dice = &d, .family = f};
    *f = (family){.count = 1 + (int)below(&d, MAX_STRUCTS)};
    if (f->count > 1 && chance(&d, 30))
        f->owner = &f->structs[f->count - 1];
    for (int i = 0; i < f->count; i++)
        start_struct(&v, &f->structs[i], index);
    for (int i = 0; i < f->count; i++)
        finish_struct(&v, &f->structs[i]);
}

void free_family(family *f)
{
    EACH (void *, memory, f->allocations)
        free(*memory);
    free(f->allocations.at);
}
