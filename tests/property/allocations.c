#include "allocations.h"

#include "report.h"

#include <malloc.h>

static bool is_aligned_from(const survey *s, const block *b, uintptr_t start)
{
    for (size_t i = 0; i < b->count; i++) {
        const extent *e = s->by_address.at[b->first + i];
        if ((e->address - start) % larger(e->align, e->asked_align))
            return false;
    }
    return true;
}

survey survey_allocations(const survey *s)
{
    survey cut = *s;
    memset(&cut.blocks, 0, sizeof cut.blocks);
    block *b = NULL;
    for (size_t i = 0; i < s->by_address.count; i++) {
        const extent *e = s->by_address.at[i];
        if (!b || e->address >= b->end) {
            bool strained = block_holding(s, e->address)->strained;
            size_t added =
                PUSH(cut.blocks, ((block){e->address, .first = i, .strained = strained}));
            b = &cut.blocks.at[added];
        }
        b->end = larger(b->end, e->address + e->size);
        b->count++;
    }
    EACH (const block, each, cut.blocks)
        if (!cut.refusal && !is_aligned_from(&cut, each, each->start))
            cut.refusal = "an allocation can't start at its lowest address and be aligned";
    return cut;
}

static int level_of(const extent *e)
{
    return e->member ? (int)(e->level - e->member->levels) : 0;
}

/* The table that the member itself points to, of which `row` is a row at some depth. */
static const block *outermost_table(const survey *s, const extent *row)
{
    while (level_of(row))
        row = &s->extents.at[row->parent];
    return block_holding(s, row->address);
}

static bool hang_from_one_array(const survey *s, const extent *a, const extent *b)
{
    if (!level_of(a) || level_of(a) != level_of(b))
        return false;
    if (leading_arrays(a->member) || leading_arrays(b->member))
        return a->member == b->member && a->holder == b->holder;
    return outermost_table(s, a) == outermost_table(s, b);
}

static bool rows_meet(const survey *s, const block *before, const block *after)
{
    for (size_t i = 0; i < before->count && before->end == after->start; i++) {
        const extent *a = s->by_address.at[before->first + i];
        for (size_t j = 0; j < after->count && a->address + a->size == before->end; j++) {
            const extent *b = s->by_address.at[after->first + j];
            if (b->address == after->start && hang_from_one_array(s, a, b))
                return true;
        }
    }
    return false;
}

/* malloc leaves a gap between its allocations, so blocks that still touch are in the same one. */
static bool is_joined(const survey *s, const block *b, const block *first, bool joins_rows)
{
    bool joined = b->start == b[-1].end && b->delta == b[-1].delta;
    bool may_join = joins_rows && rows_meet(s, b - 1, b);
    bool must_join = may_join && !b->strained && is_aligned_from(s, b, first->start);
    REQUIRE(joined ? may_join : !must_join, "the extents that meet at %#zx %s one allocation",
            (size_t)b->start, joined ? "share" : "don't share");
    return joined;
}

size_t free_allocations(const survey *s, bool joins_rows)
{
    size_t joins = 0;
    const block *end = s->blocks.at + s->blocks.count;
    for (const block *first = s->blocks.at, *next; first < end; first = next) {
        for (next = first + 1; next < end && is_joined(s, next, first, joins_rows); next++)
            joins++;
        void *memory = (void *)(first->start + first->delta);
        REQUIRE(malloc_usable_size(memory) >= next[-1].end - first->start,
                "the allocation for %#zx is too small", (size_t)first->start);
        free(memory);
    }
    return joins;
}
