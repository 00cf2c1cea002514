#include "scratch.h"

bool owns_scratch(const model *m, size_t w)
{
    return role_of(m, w) == SCRATCH && !is_scratch(object_of(m, w));
}

/* NULL gives object 0, which has no words. */
static const object *buffer_of(const model *m, size_t w, side where)
{
    uint64_t pointer = m->words[w].on[where];
    return pointer ? object_of(m, word_at(pointer)) : m->objects;
}

static fit size_fit(const object *buffer, uint64_t count)
{
    return buffer->words == count ? EXACT : buffer->words > count ? ROOMY : TOO_SMALL;
}

fit scratch_fit(const model *m, size_t w, side pointers, side counts)
{
    const member *p = m->words[w].member;
    const object *outer = buffer_of(m, w, pointers);
    uint64_t count = m->words[w + p->count].on[counts];
    fit worst = size_fit(outer, count);
    for (size_t i = 0; p->width && i < outer->words && i < count; i++) {
        const object *row = buffer_of(m, outer->first + i, pointers);
        worst = larger(worst, size_fit(row, m->words[w + p->width].on[counts]));
    }
    return worst;
}

bool scratch_moved(const model *m, size_t w)
{
    bool moved = m->words[w].on[DEVICE] != m->words[w].on[TRAVELLED];
    if (m->words[w].member->target == BUFFER_TABLE)
        EACH_WORD_OF (inner, buffer_of(m, w, DEVICE))
            moved |= scratch_moved(m, inner);
    return moved;
}

bool rows_moved(const model *m, size_t w, bool to_null)
{
    uint64_t table = m->words[w].on[DEVICE];
    bool moved = false;
    if (table && m->words[w].member->target == BUFFER_TABLE)
        EACH_WORD_OF (row, object_of(m, word_at(table)))
            moved |= scratch_moved(m, row) && !(to_null && m->words[row].on[DEVICE]);
    return moved;
}

void learn_scratch(model *m, size_t w)
{
    if (owns_scratch(m, w))
        m->words[w].on[TRAVELLED] = m->words[w].on[DEVICE];
}

bool lacks_scratch(const model *m, const reach *r)
{
    EACH_WORD (w, m)
        if (r->marks[w] & COUNTED && owns_scratch(m, w) &&
            scratch_fit(m, w, DEVICE, DEVICE) == TOO_SMALL)
            return true;
    return false;
}

/* Gives word `w` a buffer of `count` words, its own if that suits. In a `doubtful` case the
 * contents may be either kept or zeroed. */
static void renew(model *m, size_t w, uint64_t count, uint64_t width, bool doubtful)
{
    word *pointer = &m->words[w];
    type_id type = pointer->member->target;
    size_t had = buffer_of(m, w, DEVICE)->words;
    if (had != count)
        pointer->on[DEVICE] = count ? address_of(add_object(m, type, count, 1)) : 0;
    if (count)
        m->objects[m->words[word_at(pointer->on[DEVICE])].object].may_move = true;
    EACH_WORD_OF (inner, buffer_of(m, w, DEVICE)) {
        m->words[inner].mirrored = true;
        /* The manual does not say whether rows outlive their table. */
        if (type == BUFFER_TABLE)
            renew(m, inner, width, 0, doubtful || (had && had != count));
        else if (doubtful)
            allow(m, inner, DEVICE, had == count ? 0 : ANY_NUMBER);
    }
}

void renew_scratch(model *m, const reach *host, const reach *before)
{
    size_t words = m->word_count;
    EACH_WORD (w, m)
        m->words[w].mirrored &= !is_scratch(object_of(m, w));
    for (size_t w = 0; w < words; w++) {
        if (!host->marks[w] || !owns_scratch(m, w))
            continue;
        word *pointer = &m->words[w];
        const member *p = pointer->member;
        if (!pointer->mirrored)
            pointer->on[DEVICE] = 0;
        bool was_cut_off = pointer->mirrored && !(before->marks[w] & COUNTED);
        was_cut_off |= pointer->mirrored && m->has_parted && !object_of(m, w)->steady;
        renew(m, w, m->words[w + p->count].on[HOST], m->words[w + p->width].on[HOST], was_cut_off);
    }
}

static void drop_buffers(model *m, size_t w)
{
    EACH_WORD_OF (inner, buffer_of(m, w, DEVICE)) {
        m->words[inner].mirrored = false;
        if (role_of(m, inner) == SCRATCH)
            drop_buffers(m, inner);
    }
}

outcome send_scratch(model *m, const model *old, size_t w, const bool *sent)
{
    word *pointer = &m->words[w];
    size_t count = w + pointer->member->count, width = w + pointer->member->width;
    bool is_new = !old->words[w].mirrored;
    if (!pointer->mirrored) {
        if (is_new)
            return SUCCEEDS;
        drop_buffers(m, w);
        /* Another struct may have the buffer that the mirror takes for this one's. */
        return scratch_moved(m, w) ? UNDECIDED : SUCCEEDS;
    }
    if (!is_new && !sent[count] && !sent[width])
        return SUCCEEDS;
    /* What was cut off may have lost its scratch. */
    if (!is_new && !old->words[w].must)
        return UNDECIDED;
    bool recounted = m->words[count].on[TRAVELLED] != old->words[count].on[TRAVELLED] ||
                     m->words[width].on[TRAVELLED] != old->words[width].on[TRAVELLED];
    if (!is_new && (!sent[w] || !recounted)) {
        fit now = scratch_fit(m, w, DEVICE, TRAVELLED);
        if (scratch_moved(m, w))
            return now == EXACT && scratch_fit(m, w, TRAVELLED, TRAVELLED) == EXACT ? SUCCEEDS
                                                                                    : UNDECIDED;
        if (now == TOO_SMALL)
            return recounted && pointer->must ? REFUSED : UNDECIDED;
        return now == ROOMY && sent[w] ? UNDECIDED : SUCCEEDS;
    }
    if (!is_new && (scratch_moved(m, w) || scratch_fit(old, w, DEVICE, TRAVELLED) != EXACT))
        return UNDECIDED;
    if (!is_new)
        drop_buffers(m, w);
    pointer->on[DEVICE] = 0;
    renew(m, w, m->words[count].on[HOST], m->words[width].on[HOST], false);
    pointer->on[TRAVELLED] = pointer->on[DEVICE];
    return SUCCEEDS;
}
