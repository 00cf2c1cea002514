/* An object is *affected* if a pointer that is sent, or that leaves, led to it or leads to it now.
 * It then has just the room that the followed pointers need, which may be none. Any other object
 * keeps its room, even if a count that travels alone has changed. */
#include "room.h"

#include "moves.h"

typedef struct {
    model *m;
    const change *c;
    bool affected[MAX_OBJECTS];
    bool surely[MAX_OBJECTS]; /* the pointer was a followed one */
} survey;

static void drop_word(model *m, size_t w)
{
    m->words[w].mirrored = false;
    m->words[w].must = m->words[w].may = 0;
}

static void affect(survey *s, size_t target, bool surely)
{
    model *m = s->m;
    size_t id = m->words[target].object;
    s->surely[id] |= surely;
    if (!id || s->affected[id])
        return;
    s->affected[id] = true;
    const object *o = &m->objects[id];
    const size_t end = o->first + s->c->after->objects[id].longest;
    /* A table that stays for another owner keeps only as much of each row as that one reads. */
    for (size_t w = o->first; o->type == TABLE && w < end; w++)
        if (!s->c->sent[w] && s->c->after->extents[w] < larger(s->c->before->extents[w], 1))
            affect(s, target_of(s->c->old, TRAVELLED, w), false);
    for (size_t w = end; w < o->first + o->words; w++) {
        if (!m->words[w].mirrored)
            continue;
        drop_word(m, w);
        affect(s, target_of(s->c->old, TRAVELLED, w), s->c->before->marks[w] & FOLLOWED);
    }
}

static bool is_as_before(const survey *s, size_t id)
{
    const object *was = &s->c->old->objects[id];
    usage now = s->c->after->objects[id];
    return !s->affected[id] || is_same_extent(was->laid_out, now);
}

static void keep(const survey *s, size_t id, bool *kept)
{
    const model *m = s->m;
    if (!id || kept[id])
        return;
    kept[id] = true;
    EACH_WORD_OF (w, &m->objects[id]) {
        size_t target =
            m->words[w].mirrored ? target_of(m, s->c->sent[w] ? TRAVELLED : DEVICE, w) : 0;
        bool is_end = target && !m->words[target].mirrored;
        if (target && !(s->c->sent[w] && (is_end || !(s->c->after->marks[w] & FOLLOWED))))
            keep(s, m->words[target - is_end].object, kept);
    }
}

/* A new layout may drop what is unlinked, unless a pointer on the device leads to it. */
static void forget_unlinked(survey *s)
{
    static bool kept[MAX_OBJECTS];
    model *m = s->m;
    memset(kept, 0, sizeof kept);
    EACH_OBJECT (id, m)
        if (s->c->after->objects[id].longest)
            keep(s, id, kept);
    EACH_OBJECT (id, m) {
        object *o = &m->objects[id];
        if (kept[id] || is_scratch(o) || !m->words[o->first].mirrored)
            continue;
        o->lingers = true;
        EACH_WORD_OF (w, o)
            drop_word(m, w);
    }
}

static outcome judge_ref(const survey *s, size_t w)
{
    const model *m = s->m;
    size_t target = target_of(m, TRAVELLED, w);
    if (!target || s->c->after->directions[target])
        return SUCCEEDS;
    if (!s->c->sent[w] && is_as_before(s, m->words[target].object))
        return MAY_BE_REFUSED;
    if (may_be_mirrored(m, target) || may_be_mirrored(m, target - 1) || !s->c->after->marks[w])
        return UNDECIDED;
    /* One that equals a pointer that is not followed is no error. */
    EACH_WORD (other, m)
        if (role_of(m, other) == POINTER && m->words[other].mirrored &&
            m->words[other].on[HOST] == address_of(target))
            return UNDECIDED;
    return s->c->sent[w] || s->c->before->directions[target] ? REFUSED : UNDECIDED;
}

/* Word `w` stays as it is, and on one side leads to `target`. A send is sure to look after it only
 * if it has travelled like that, and is followed or a DC_REF. */
static bool is_stranded(const survey *s, size_t w, size_t target)
{
    const model *m = s->m, *old = s->c->old;
    size_t id = m->words[target].object;
    if (!m->words[target].mirrored &&
        (object_of(m, target)->lingers || object_of(m, target - 1)->lingers))
        return true;
    if (!old->words[target].mirrored)
        return m->words[target].mirrored || !is_as_before(s, id) ||
               !is_as_before(s, m->words[target - 1].object);
    if (is_as_before(s, id))
        return false;
    if (target != target_of(m, TRAVELLED, w) || !m->words[target].mirrored)
        return true;
    if (role_of(m, w) == REF)
        return false;
    /* Its extent may be longer than its count says. */
    bool shrinks = s->c->after->objects[id].longest < old->objects[id].laid_out.longest;
    bool exact = old->objects[id].steady && s->c->before->extents[w] == s->c->after->extents[w];
    return !(s->c->after->marks[w] & FOLLOWED) || (shrinks && !exact);
}

/* What may linger may also hold on to what it points to. */
static void hold_on(survey *s, size_t w)
{
    size_t target = target_of(s->c->old, TRAVELLED, w), id = s->m->words[target].object;
    object *o = &s->m->objects[id];
    if (!id || !s->affected[id] || o->lingers || s->m->words[o->first].mirrored)
        return;
    o->lingers = true;
    EACH_WORD_OF (inner, o)
        hold_on(s, inner);
}

/* A width that travels without the pointer in word `w` leaves that its rows. */
static void keep_rows(survey *s, size_t w)
{
    const member *p = s->m->words[w].member;
    if (role_of(s->m, w) != POINTER || p->target != TABLE || !p->width || s->c->sent[w] ||
        !(s->c->after->marks[w] & FOLLOWED))
        return;
    const size_t first = target_of(s->m, TRAVELLED, w);
    for (size_t i = 0; i < s->c->after->extents[w]; i++)
        if (row_width(s->c->old, TRAVELLED, w, i) > 0 && !row_width(s->m, TRAVELLED, w, i))
            hold_on(s, first + i);
}

static outcome give_room(survey *s, size_t id)
{
    object *o = &s->m->objects[id];
    usage was = o->laid_out, now = s->c->after->objects[id];
    bool had_room = s->c->old->words[o->first].mirrored;
    bool simple = had_room && is_one_extent(was);
    /* The mirror still has the extents that the counts gave before they travelled alone. */
    if (had_room && s->m->has_lone_counts && !o->steady)
        return UNDECIDED;
    if (!now.longest) {
        o->lingers |= had_room && !(s->surely[id] && o->steady);
        return SUCCEEDS;
    }
    /* The model can't describe an object in several blocks, nor one with an unlinked end. */
    if (now.shift >= now.head || o->lingers ||
        (had_room && now.longest < was.longest && !simple && !o->steady))
        return UNDECIDED;
    bool fits = simple && is_one_extent(now) && now.longest <= was.longest;
    /* Resized extents that touch get room together. */
    o->may_move |= !fits || (s->m->touching && !is_same_extent(was, now));
    o->apart |= !had_room || !same_usage(was, now) || !is_one_extent(now);
    o->steady |= !had_room;
    o->laid_out = now;
    return SUCCEEDS;
}

outcome change_room(model *m, const change *c)
{
    static survey s;
    s = (survey){.m = m, .c = c};
    EACH_WORD (w, m) {
        if (c->sent[w] && c->old->words[w].mirrored)
            affect(&s, target_of(c->old, TRAVELLED, w), c->before->marks[w] & FOLLOWED);
        if (c->sent[w] && c->after->marks[w] & FOLLOWED)
            affect(&s, target_of(m, TRAVELLED, w), true);
    }
    forget_unlinked(&s);
    outcome worst = SUCCEEDS;
    EACH_OBJECT (id, m)
        if (s.affected[id])
            worst = larger(worst, give_room(&s, id));
    EACH_WORD (w, m) {
        keep_rows(&s, w);
        if (object_of(m, w)->lingers)
            hold_on(&s, w);
    }
    outcome refs = SUCCEEDS;
    EACH_WORD (w, m) {
        if (!m->words[w].mirrored)
            continue;
        if (role_of(m, w) == REF)
            refs = larger(refs, judge_ref(&s, w));
        for (side where = DEVICE; where <= TRAVELLED && !c->sent[w]; where++) {
            size_t target = target_of(m, where, w);
            bool judged = role_of(m, w) == REF && target == target_of(m, TRAVELLED, w) &&
                          c->old->words[target].mirrored;
            if (target && !judged && is_stranded(&s, w, target))
                worst = UNDECIDED;
        }
    }
    return worst == UNDECIDED ? worst : refs;
}

void doubt_ends(model *m, const reach *after)
{
    EACH_OBJECT (id, m) {
        usage *room = &m->objects[id].laid_out, now = after->objects[id];
        if (now.longest && now.shortest < room->shortest)
            room->shortest = now.shortest;
        room->shift = larger(room->shift, now.shift);
    }
}
