/* The manual, applied to the model.
 *
 * A call moves words by their directions, and then works the directions out again from what the
 * TRAVELLED side reaches. Where the manual allows a word to move or not, both values are accepted
 * if it is plain data. If it is a pointer or a count, all that follows would depend on the answer,
 * so the call is UNDECIDED. */
#include "foretell.h"

#include "moves.h"
#include "resident.h"
#include "room.h"
#include "scratch.h"

/* The rows in a range are judged by their owner's counts as the host has them. */
static bool has_unsent_counts(const model *m)
{
    EACH_WORD (w, m) {
        const word *x = &m->words[w];
        if (role_of(m, w) == COUNT && x->mirrored && x->on[HOST] != x->on[TRAVELLED])
            return true;
    }
    return false;
}

/* ---- To the device ---- */

static outcome judge_scratch_for_layout(const model *m, const request *q, const reach *host,
                                        const reach *before)
{
    outcome worst = SUCCEEDS;
    EACH_WORD (w, m) {
        if (host->marks[w] && owns_scratch(m, w) && object_of(m, w)->lingers)
            return UNDECIDED;
        if (!host->marks[w] || !owns_scratch(m, w) || !m->words[w].mirrored)
            continue;
        fit now = scratch_fit(m, w, DEVICE, HOST);
        /* Placed one by one, a pointer whose counts change may get new buffers wherever it led. */
        if (m->has_parted && scratch_moved(m, w) && scratch_fit(m, w, TRAVELLED, HOST) != EXACT)
            return UNDECIDED;
        /* And one whose counts have come back lower may keep those that it has. */
        if (m->has_parted && scratch_fit(m, w, TRAVELLED, TRAVELLED) != EXACT)
            return UNDECIDED;
        if (now == EXACT || !scratch_moved(m, w))
            continue;
        bool parted = now == TOO_SMALL && scratch_fit(m, w, TRAVELLED, HOST) == EXACT;
        bool noticed = !q->async && !m->scratch_unknown && before->marks[w] & COUNTED;
        /* A pointer that is NULL now may simply stay so. */
        bool cleared = !m->words[w].on[DEVICE] || rows_moved(m, w, true);
        noticed &= !(m->has_parted && rows_moved(m, w, false));
        worst = larger(worst, parted && noticed && !cleared ? REFUSED : UNDECIDED);
    }
    return worst;
}

/* A DC_OUT word in a new layout keeps its contents if its extent is as before, and else is zero. */
static void renew_output(model *m, size_t w, usage now)
{
    word *x = &m->words[w];
    const object *o = object_of(m, w);
    usage was = o->laid_out;
    bool single = is_one_extent(was) && is_one_extent(now);
    bool is_other = o->steady && (!was.output || (single && was.longest != now.longest));
    if ((!x->mirrored && !o->lingers) || (is_other && !m->has_parted))
        x->on[DEVICE] = 0;
    else if (!x->mirrored)
        allow(m, w, DEVICE, ANY_NUMBER);
    else if (is_other || !o->steady || !single || was.directions != BACK)
        allow(m, w, DEVICE, 0);
}

/* Gives each object the room that the host needs. What a kernel cut off may have been resident,
 * and may then stay. */
static void lay_out(model *m, const reach *host, const reach *before)
{
    bool has_residents = can_reach(m->objects[ROOT].type, SIM);
    EACH_OBJECT (id, m) {
        object *o = &m->objects[id];
        usage now = host->objects[id];
        bool had_room = m->words[o->first].mirrored;
        o->may_move |= !had_room || !is_same_extent(o->laid_out, now);
        o->lingers = has_residents && !now.longest && may_be_mirrored(m, o->first) &&
                     (o->lingers || !before->objects[id].longest || !o->steady);
        o->laid_out = now;
        o->steady = true;
        o->apart = m->piecemeal && (o->apart || o->may_move);
        for (size_t w = o->first; w < o->first + o->words && !is_scratch(o); w++) {
            word *x = &m->words[w];
            x->must = x->may = host->directions[w];
            x->mirrored = x->must;
        }
    }
    m->may_lay_out = true;
    m->has_lone_counts &= has_residents;
    m->has_lone_uses = m->checks_unsent = false;
    m->piecemeal |= has_residents || can_reach(m->objects[ROOT].type, TALLY);
    m->has_parted |= m->piecemeal;
}

/* Whether a pointer that stands leads, on the device, to an object whose room changes. */
static bool is_stranded(const model *m, size_t w, const reach *host)
{
    for (side where = DEVICE; where <= TRAVELLED; where++) {
        size_t target = target_of(m, where, w);
        if (target &&
            !(m->words[target].mirrored && is_same_extent(object_of(m, target)->laid_out,
                                                          host->objects[m->words[target].object])))
            return true;
    }
    return false;
}

outcome foretell_layout(model *m, const request *q)
{
    static reach host, before, device;
    static uint8_t stands[MAX_WORDS];
    find_reach(&host, m, HOST);
    find_reach(&before, m, TRAVELLED);
    EACH_WORD (w, m)
        if (hinders_layout(m, &host, w))
            return UNDECIDED;
    outcome verdict = judge_residence(m, &host, NULL, stands);
    verdict = larger(verdict, judge_scratch_for_layout(m, q, &host, &before));
    if (verdict >= UNDECIDED)
        return verdict;

    EACH_WORD (w, m) {
        if (stands[w] != GOES && is_stranded(m, w, &host))
            return UNDECIDED;
        usage now = host.objects[m->words[w].object];
        if (!host.directions[w] || host.directions[w] & SEND)
            continue;
        if (object_of(m, w)->type == ENTRIES &&
            (now.directions | object_of(m, w)->laid_out.directions) & SEND)
            leave_room(m, w, now);
        else
            renew_output(m, w, now);
    }
    renew_scratch(m, &host, &before);
    lay_out(m, &host, &before);
    EACH_WORD (w, m) {
        if (role_of(m, w) == SCRATCH)
            m->words[w].on[TRAVELLED] = m->words[w].on[DEVICE];
        else if (m->words[w].must & SEND && stands[w] != STANDS &&
                 !(stands[w] == GOES ? send_word : perhaps_send_word)(m, w, &host))
            return UNDECIDED;
    }
    /* What stands may not suit the counts that were sent. */
    find_reach(&device, m, DEVICE);
    m->shape_unsent = false;
    return device.faults ? UNDECIDED : succeed(m, verdict);
}

/* Whether a range names a word that is cut off, or past its count. The manual does not say how
 * that travels. */
static bool names_cut_off(const model *m, const request *q, size_t w)
{
    return w >= q->first && w < q->end && (!m->words[w].must || m->words[w].must & ROOM);
}

/* Sends a word if it has that direction, and nothing is laid out. Returns false if undecided. */
static bool send_in_place(model *m, const request *q, size_t w, const reach *host, bool surely)
{
    word *x = &m->words[w];
    if (role_of(m, w) == SCRATCH || !(x->may & SEND || names_cut_off(m, q, w)))
        return true;
    surely &= x->must & SEND;
    /* A pointer that is not followed may be aimed anew. */
    bool is_loose = role_of(m, w) == POINTER && x->on[HOST] && !(host->marks[w] & FOLLOWED) &&
                    !m->words[target_of(m, HOST, w)].must;
    if (!m->fixed_shape || !is_pointer(m, w) || is_loose)
        return (surely ? send_word : perhaps_send_word)(m, w, host);
    surely |= x->on[DEVICE] == x->on[TRAVELLED];
    x->on[DEVICE] = x->on[TRAVELLED];
    return surely;
}

/* Whether the runtime may take the word's scratch for too small, though it is not. */
static bool is_in_doubt(const model *m, const request *q, size_t w)
{
    bool by_unsent_count = scratch_fit(m, w, DEVICE, HOST) == TOO_SMALL;
    bool by_unseen_rows =
        rows_moved(m, w, false) && m->words[w].on[DEVICE] != m->words[w].on[TRAVELLED];
    bool by_old_buffer =
        (q->async || m->has_parted) && scratch_fit(m, w, TRAVELLED, DEVICE) == TOO_SMALL;
    return by_unsent_count || by_unseen_rows || by_old_buffer;
}

/* Judges the structs that have been sent a word from `first` to `end`. */
static outcome judge_scratch_in_place(const model *m, const request *q, size_t first, size_t end,
                                      const reach *host, const reach *before)
{
    outcome worst = SUCCEEDS;
    EACH_WORD (w, m) {
        if (!m->words[w].may || !owns_scratch(m, w))
            continue;
        const member *p = m->words[w].member;
        size_t start = element_of(m, w), count = w + p->count, width = w + p->width;
        if (start >= end || start + types[object_of(m, w)->type].words <= first)
            continue;
        bool counts_sent = count >= first && count < end;
        counts_sent &= !p->width || (width >= first && width < end);
        bool live = host->marks[w] & before->marks[w] & COUNTED;
        if (scratch_fit(m, w, DEVICE, DEVICE) == TOO_SMALL)
            worst = larger(worst, counts_sent && live && !q->async && !rows_moved(m, w, false)
                                      ? REFUSED
                                      : UNDECIDED);
        else if (is_in_doubt(m, q, w))
            worst = larger(worst, UNDECIDED);
    }
    return worst;
}

outcome foretell_fixed_update(model *m, const request *q)
{
    static reach host, device;
    static uint8_t stands[MAX_WORDS];
    find_reach(&host, m, HOST);
    if (host.faults & OUTSIDE || judge_residence(m, &host, NULL, stands) != SUCCEEDS)
        return UNDECIDED;
    EACH_WORD (w, m) {
        /* Nothing says whether the end of a resident extent stands, if no count reaches it. */
        bool surely = stands[w] == GOES && (host.directions[w] || !m->piecemeal);
        if (object_of(m, w)->type == ENTRIES) {
            if (host.directions[w] & SEND)
                send_word(m, w, &host);
        } else if (stands[w] != STANDS && !send_in_place(m, q, w, &host, surely)) {
            return UNDECIDED;
        }
    }
    find_reach(&device, m, DEVICE);
    if (device.faults)
        return UNDECIDED;
    /* Only the counts of a DC_RESERVE can have been unsent. */
    m->shape_unsent = false;
    if (m->piecemeal)
        doubt_ends(m, &host);
    redirect(m, &host, &host);
    EACH_WORD (w, m)
        if (m->words[w].may && !(m->words[w].must & SEND) && !m->words[w].unsure &&
            object_of(m, w)->type == NUMBERS && !object_of(m, w)->steady)
            allow(m, w, DEVICE, 0);
    outcome verdict = judge_scratch_in_place(m, q, 0, m->word_count, &host, &host);
    return verdict == SUCCEEDS ? succeed(m, verdict) : verdict;
}

/* Whether the range holds a whole element with a followed pointer that is clear of the mirror. */
static bool points_outside(const model *m, const request *q, const reach *host, const reach *before)
{
    for (size_t w = q->first; w < q->end; w++) {
        size_t start = element_of(m, w);
        if (!(host->marks[w] & FOLLOWED) || !(before->marks[w] & COUNTED) || start < q->first ||
            start + types[object_of(m, w)->type].words > q->end)
            continue;
        size_t target = word_at(m->words[w].on[HOST]);
        /* A row's count lies elsewhere, and may not have travelled. */
        bool counted = object_of(m, w)->type != TABLE ||
                       (before->marks[w] & FOLLOWED && !has_unsent_counts(m));
        bool clear = !may_be_mirrored(m, target) && !may_be_mirrored(m, target - 1);
        if (counted && clear && m->words[w].must)
            return true;
    }
    return false;
}

static bool holds_shape(const model *m, const request *q)
{
    for (size_t w = q->first; w < q->end; w++)
        if (role_of(m, w) != DATA)
            return true;
    return false;
}

outcome foretell_range_to_device(model *m, const request *q)
{
    static reach host, before, after, device;
    if (freed_too_early(m))
        return UNDECIDED;
    find_reach(&host, m, HOST);
    find_reach(&before, m, TRAVELLED);
    bool shape = holds_shape(m, q);
    if (host.faults && (shape || m->checked))
        return points_outside(m, q, &host, &before) && !m->fixed_shape ? REFUSED : UNDECIDED;
    for (size_t w = q->first; w < q->end; w++) {
        uint64_t value = m->words[w].on[HOST];
        if (role_of(m, w) == REF && value && !m->words[word_at(value)].must && !m->fixed_shape)
            return UNDECIDED;
        /* Of a pointer that the host has cut off since, nothing says whether it is followed. */
        bool outside = !is_address(value) || !m->words[word_at(value)].mirrored;
        if ((is_pointer(m, w) || role_of(m, w) == UNION) && value && outside && !host.directions[w])
            return UNDECIDED;
        if (role_of(m, w) != DATA && !m->words[w].may)
            return UNDECIDED;
        /* Nothing says whether a range keeps a resident pointer that a kernel has changed. */
        const word *x = &m->words[w];
        if (x->member->resident && x->on[DEVICE] != x->on[TRAVELLED])
            return UNDECIDED;
    }
    for (size_t w = q->first; w < q->end; w++) {
        /* The mirror has not watched the counts of a pointer that was not followed. */
        if (host.marks[w] & ~before.marks[w] & FOLLOWED)
            m->objects[m->words[target_of(m, HOST, w)].object].steady = false;
        if (!send_in_place(m, q, w, &host, true))
            return UNDECIDED;
    }
    outcome verdict = judge_scratch_in_place(m, q, q->first, q->end, &host, &before);
    if (verdict != SUCCEEDS || !shape)
        return verdict == SUCCEEDS ? succeed(m, verdict) : verdict;

    find_reach(&after, m, TRAVELLED);
    find_reach(&device, m, DEVICE);
    if (after.faults || device.faults || lacks_scratch(m, &device))
        return UNDECIDED;
    for (size_t w = q->first; w < q->end; w++)
        if ((host.marks[w] ^ after.marks[w]) & FOLLOWED)
            return UNDECIDED;
    m->shape_unsent = host.shape != after.shape;
    for (size_t w = q->first; w < q->end; w++)
        learn_scratch(m, w);
    redirect(m, &after, &host);
    return succeed(m, SUCCEEDS);
}

/* ---- To the host ---- */

/* The host must now have the shape that travelled, and `expected` too if there is one. */
static outcome finish_way_back(model *m, const reach *expected)
{
    static reach host, after;
    find_reach(&host, m, HOST);
    find_reach(&after, m, TRAVELLED);
    if (host.faults || host.shape != after.shape || (expected && expected->shape != after.shape))
        return UNDECIDED;
    redirect(m, &after, &after);
    return succeed(m, m->checks_unsent ? MAY_BE_REFUSED : SUCCEEDS);
}

outcome foretell_way_back(model *m, const request *q)
{
    (void)q;
    static reach device;
    find_reach(&device, m, DEVICE);
    if (m->shape_unsent || freed_too_early(m) || device.faults)
        return UNDECIDED;
    EACH_WORD (w, m) {
        const word *x = &m->words[w];
        if (!x->mirrored || !((x->may | device.objects[x->object].directions) & BACK))
            continue;
        if (owns_scratch(m, w) && x->on[DEVICE] != x->on[TRAVELLED] && rows_moved(m, w, false))
            return UNDECIDED;
        bool surely = (x->must | device.directions[w]) & BACK;
        if (object_of(m, w)->type == ENTRIES) {
            if (!(device.directions[w] & BOTH_WAYS))
                continue;
            surely = device.directions[w] & BACK;
        }
        if (!fetch_word(m, w, surely))
            return UNDECIDED;
        if (surely)
            learn_scratch(m, w);
    }
    return finish_way_back(m, &device);
}

outcome foretell_range_to_host(model *m, const request *q)
{
    if (m->shape_unsent || freed_too_early(m))
        return UNDECIDED;
    for (size_t w = q->first; w < q->end; w++) {
        const word *x = &m->words[w];
        if ((x->may & BACK || names_cut_off(m, q, w)) && !fetch_word(m, w, x->must & BACK))
            return UNDECIDED;
        if (x->must & BACK)
            learn_scratch(m, w);
    }
    return holds_shape(m, q) ? finish_way_back(m, NULL) : succeed(m, SUCCEEDS);
}
