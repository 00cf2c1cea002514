#include "compare.h"

#include "report.h"

#include <stdio.h>

enum { LARGE = 1024, LARGE_ALIGN = 256, KEPT_ALIGN = 16 };

static const uint8_t *view(const copy *c, uintptr_t address, size_t size)
{
    return c->arena ? space_at(c->arena, address, size) : (const uint8_t *)address;
}

static uintptr_t pointer_in(const copy *c, uintptr_t address)
{
    uintptr_t value = 0;
    memcpy(&value, view(c, address, POINTER), POINTER);
    return value;
}

/* Lasts for two more calls. */
static const char *describe(const extent *e)
{
    static char texts[3][160];
    static unsigned next;
    char *text = texts[next++ % 3];
    snprintf(text, sizeof *texts, "%s level %d (%zu bytes of %s at %#zx, copied to %#zx)",
             e->member ? e->member->name : "root",
             e->member ? (int)(e->level - e->member->levels) : 0, e->size,
             e->type ? e->type->name : "-", (size_t)e->address, (size_t)e->copy);
    return text;
}

uintptr_t copy_address(const survey *s, uintptr_t address)
{
    const block *b = block_holding(s, address);
    REQUIRE(b, "no block holds %#zx", (size_t)address);
    return address + b->delta;
}

/* ---- Where things lie ---- */

static void locate_extents(survey *s, const copy *c)
{
    EACH (extent, e, s->extents) {
        if (!e->address && !c->arena)
            continue;
        if (e->parent == NO_EXTENT) {
            e->copy = c->roots[e - s->extents.at];
        } else {
            uintptr_t pointer = pointer_in(c, s->extents.at[e->parent].copy + e->offset);
            REQUIRE(pointer, "the pointer to %s is NULL", describe(e));
            e->copy = pointer + e->bias;
        }
        REQUIRE(c->arena ? space_find(c->arena, e->copy, e->size) != NULL
                         : !space_find(s->memory, e->copy, 1),
                "%s is not in the copy", describe(e));
        REQUIRE(e->copy % larger(e->align, e->asked_align) == 0, "%s is misaligned", describe(e));
    }
}

static void locate_block(const survey *s, block *b)
{
    const extent *first = s->by_address.at[b->first];
    b->delta = first->copy - first->address;
    for (size_t i = 1; i < b->count; i++) {
        const extent *e = s->by_address.at[b->first + i];
        REQUIRE(e->copy - e->address == b->delta, "%s and %s were parted", describe(first),
                describe(e));
    }
}

static bool touches(const survey *s, const block *b, int side)
{
    size_t other = (size_t)(b - s->blocks.at + side);
    return other < s->blocks.count && s->blocks.at[other].run == b->run;
}

static void check_block_start(const survey *s, const block *b)
{
    size_t spanning = 0;
    for (size_t i = 0; i < b->count; i++)
        spanning += s->by_address.at[b->first + i]->size == b->end - b->start;
    const extent *e = s->by_address.at[b->first];
    bool large = spanning && b->end - b->start >= LARGE;
    bool on_boundary = (b->start + b->delta) % LARGE_ALIGN == 0;
    if (large && spanning == b->count && !touches(s, b, -1) && !touches(s, b, 1))
        REQUIRE(on_boundary, "%s is large, and not on 256 bytes", describe(e));
    else if (!b->asked_align && !(large && on_boundary))
        REQUIRE(b->delta % KEPT_ALIGN == 0, "%s lost its address modulo 16", describe(e));
}

static void check_seam(const survey *s, const block *b)
{
    if (touches(s, b, -1) && !b->strained && b->direction && b->direction == b[-1].direction)
        REQUIRE(b->delta == b[-1].delta, "%s no longer touches what precedes it",
                describe(s->by_address.at[b->first]));
}

typedef struct {
    uintptr_t start, end;
    const extent *extent;
} span;

static int compare_spans(const void *a, const void *b)
{
    return order_of(((const span *)a)->start, ((const span *)b)->start);
}

static void check_apart(const survey *s, const copy *c)
{
    LIST(span) spans = {0};
    EACH (const block, b, s->blocks)
        PUSH(spans, ((span){b->start + b->delta, b->end + b->delta, s->by_address.at[b->first]}));
    EACH (const extent, e, s->extents)
        if (!e->address && c->arena)
            PUSH(spans, ((span){e->copy, e->copy + e->size, e}));
    if (spans.count)
        qsort(spans.at, spans.count, sizeof *spans.at, compare_spans);
    for (size_t i = 1; i < spans.count; i++)
        REQUIRE(spans.at[i - 1].end <= spans.at[i].start, "%s runs into %s",
                describe(spans.at[i - 1].extent), describe(spans.at[i].extent));
    free(spans.at);
}

/* ---- Data ---- */

static bool was_output_too(const copy *c, const extent *e)
{
    const survey *old = c->old_survey;
    const block *b = block_holding(old, e->address);
    for (size_t i = 0; b && i < b->count; i++) {
        const extent *other = old->by_address.at[b->first + i];
        if (other->address == e->address && other->size == e->size && other->marks == e->marks)
            return true;
    }
    return false;
}

/* Bytes that are not sent are zeros, or what an update found in the same extent. */
static void check_output(const survey *s, const copy *c, const extent *e)
{
    const survey *old = c->old_survey;
    bool same = old && was_output_too(c, e);
    const uint8_t *marks = space_at(&s->marks, e->address, e->size);
    const uint8_t *bytes = view(c, e->copy, e->size);
    for (size_t i = 0; i < e->size; i++) {
        if (marks[i] & SENT ||
            (c->sends_output && bytes[i] == *space_at(s->memory, e->address + i, 1)))
            continue;
        bool mirrored = old && block_holding(old, e->address + i);
        uint8_t before =
            mirrored ? *space_at(c->old_arena, copy_address(old, e->address + i), 1) : 0;
        bool must_keep =
            same &&
            !((any_marks(old, e->address + i, 1) | any_doubts(old, e->address + i, 1)) & SENT);
        REQUIRE(bytes[i] == before || (bytes[i] == 0 && !must_keep),
                "byte %zu of %s is %#x, not %#x", i, describe(e), bytes[i], before);
    }
}

/* With the shape kept, what is DC_OUT or unlinked stays as the device had it. */
static void check_unsent(const survey *s, const copy *c, const block *b)
{
    size_t size = b->end - b->start;
    const uint8_t *source = space_at(s->memory, b->start, size);
    const uint8_t *marks = space_at(&s->marks, b->start, size);
    const uint8_t *doubts = space_at(&s->doubts, b->start, size);
    const uint8_t *bytes = view(c, b->start + b->delta, size);
    const uint8_t *before = space_at(c->old_arena, b->start + b->delta, size);
    for (size_t i = 0; i < size; i++) {
        bool may_be_sent =
            doubts[i] & SENT && (bytes[i] == source[i] || marks[i] & (IN_SLOT | UNSURE));
        REQUIRE(marks[i] & SENT || bytes[i] == before[i] || may_be_sent,
                "byte %zu of the block of %s was overwritten with %#x (marks %#x)", i,
                describe(s->by_address.at[b->first]), bytes[i], marks[i]);
    }
}

static void check_data(const survey *s, const copy *c, const block *b)
{
    size_t size = b->end - b->start;
    const uint8_t *source = space_at(s->memory, b->start, size);
    const uint8_t *marks = space_at(&s->marks, b->start, size);
    const uint8_t *bytes = view(c, b->start + b->delta, size);
    uint8_t needed = c->omits_output ? SENT : 0;
    for (size_t i = 0; i < size; i++)
        REQUIRE(bytes[i] == source[i] || marks[i] & (IN_SLOT | UNSURE) ||
                    (marks[i] & needed) != needed,
                "byte %zu of the block of %s is %#x, not %#x (marks %#x)", i,
                describe(s->by_address.at[b->first]), bytes[i], source[i], marks[i]);
}

/* ---- Scratch ---- */

static bool same_scratch(const survey *s, const slot *now, const survey *old, const slot *then)
{
    if (then->kind != SLOT_SCRATCH || then->member != now->member ||
        then->target_count != now->target_count)
        return false;
    for (size_t i = 0; i < now->target_count; i++)
        if (s->extents.at[now->target + i].size != old->extents.at[then->target + i].size)
            return false;
    return true;
}

static void check_scratch(const survey *s, const copy *c, const slot *p)
{
    const slot *then = c->old_survey ? slot_at(c->old_survey, p->address) : NULL;
    if (then && !same_scratch(s, p, c->old_survey, then))
        return;
    for (size_t i = 0; i < p->target_count; i++) {
        const extent *e = &s->extents.at[p->target + i];
        if (e->level != &e->member->levels[innermost(e->member)])
            continue;
        const uint8_t *bytes = view(c, e->copy, e->size);
        const uint8_t *before =
            then ? space_at(c->old_arena, c->old_survey->extents.at[then->target + i].copy, e->size)
                 : NULL;
        for (size_t j = 0; j < e->size; j++)
            REQUIRE(bytes[j] == (before ? before[j] : 0), "byte %zu of scratch %s is %#x", j,
                    describe(e), bytes[j]);
    }
}

/* ---- Slots ---- */

static bool is_right_translation(const survey *s, const copy *c, const slot *p, uintptr_t value,
                                 uintptr_t found)
{
    const block *holding = value ? block_holding(s, value + p->bias) : NULL;
    const block *ending = value ? block_ending_at(s, value + p->bias) : NULL;
    if (holding && found == value + holding->delta)
        return true;
    if (ending && found == value + ending->delta)
        return p->kind != SLOT_FOLLOWED &&
               (!holding || (!c->mallocs && p->kind != SLOT_LOOSE) || c->in_place);
    return !found && !holding && (!ending || p->kind == SLOT_LOOSE);
}

static bool is_right_pointer(const survey *s, const copy *c, const slot *p, uintptr_t value,
                             uintptr_t found)
{
    bool may_stay = any_marks(s, p->address, POINTER) & (IN_PLAIN | UNSURE);
    bool must_stay = all_marks(s, p->address, POINTER) & IN_PLAIN;
    switch (p->kind) {
    case SLOT_UNSURE:
        return true;
    case SLOT_LOOSE:
    case SLOT_EMPTY:
        if (may_stay && found == value)
            return true;
        if (c->mallocs)
            return !found && !must_stay;
        return is_right_translation(s, c, p, value, found) && (found || !must_stay);
    case SLOT_HOST:
        return found == (c->keeps_host ? value : 0) || (may_stay && found == value);
    case SLOT_NO_SCRATCH:
        return !found || (may_stay && found == value);
    case SLOT_SCRATCH:
        return c->arena || !found;
    default:
        return is_right_translation(s, c, p, value, found);
    }
}

static void check_slot(const survey *s, const copy *c, const slot *p)
{
    uintptr_t value = space_read(s->memory, p->address, POINTER);
    uintptr_t found = pointer_in(c, copy_address(s, p->address));
    REQUIRE(is_right_pointer(s, c, p, value, found),
            "%s level %d at %#zx (kind %d, marks %#x) held %#zx, and its copy holds %#zx",
            p->member->name, (int)(p->level - p->member->levels), (size_t)p->address, p->kind,
            any_marks(s, p->address, POINTER), (size_t)value, (size_t)found);
    if (p->kind == SLOT_SCRATCH && c->arena)
        check_scratch(s, c, p);
}

void compare_copy(survey *s, const copy *c)
{
    if (!c->in_place)
        locate_extents(s, c);
    EACH (block, b, s->blocks) {
        locate_block(s, b);
        if (c->mallocs)
            continue;
        /* A send leaves bytes where they are, even if what had them placed there has gone. */
        if (!c->piecemeal || !block_holding(c->old_survey, b->start))
            check_block_start(s, b);
        if (!c->piecemeal)
            check_seam(s, b);
    }
    check_apart(s, c);
    EACH (const block, b, s->blocks) {
        check_data(s, c, b);
        if (c->in_place)
            check_unsent(s, c, b);
    }
    EACH (const extent, e, s->extents)
        if (c->omits_output && !c->in_place && e->address && !(e->marks & SENT))
            check_output(s, c, e);
    EACH (const slot, p, s->slots)
        if (!c->in_place || all_marks(s, p->address, POINTER) & SENT)
            check_slot(s, c, p);
}
