/* Finds the new address for a pointer that has no extent of its own, such as a DC_REF. */
#include "conversion.h"

/* Only a forged image has a longer chain of homes around one offset. */
enum { MOST_HOMES = 64 };

typedef struct {
    const dci_conversion *c;
    uint64_t offset;
    dci_pointee pointee;
    uintptr_t address;
    dci_certainty certainty;
    bool is_held;
} search;

/* Of homes that are equally certain, the one that is asked last wins. */
static void ask(search *s, const dci_home *home, uint64_t held)
{
    if (held >= home->to)
        return;
    uint64_t at;
    dci_certainty certainty =
        dci_locate_address((dci_stored_run){home->plan, home->to - home->from},
                           s->offset - home->from, s->pointee, &at);
    s->is_held = true;
    if (certainty == DCI_GONE || certainty < s->certainty)
        return;
    s->certainty = certainty;
    s->address = (uintptr_t)dci_address_of(s->c, home->place) + at;
}

static size_t homes_up_to(const dci_batch *b, uint64_t offset)
{
    size_t low = 0;
    for (size_t high = b->homes.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (b->homes.data[middle].from <= offset)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* Asks each home that holds the stored byte at `held`, from the innermost outward. */
static void ask_homes(search *s, uint64_t held)
{
    const dci_conversion *c = s->c;
    const size_t next =
        held < c->stored.data_bytes ? dci_first_extent_from(&c->stored, held + 1) : 0;
    if (!next)
        return;
    const dci_image_row row = c->stored.extents[next - 1];
    const dci_plan *plan = dci_lone_plan(c, next - 1);
    if (plan) {
        ask(s,
            &(dci_home){dci_row_offset(row), dci_row_end(row), plan,
                        .place = *dci_place_of(c, next - 1, 0)},
            held);
        return;
    }
    const dci_batch *b = c->batches;
    while (b->end_row < next)
        b++;
    for (size_t count = homes_up_to(b, held), steps = 0; count && steps < MOST_HOMES; steps++) {
        const dci_home *home = &b->homes.data[count - 1];
        ask(s, home, held);
        count = home->outer ? count - home->outer : 0;
    }
}

uintptr_t dci_converted_address(const dci_conversion *c, uint64_t offset, dci_pointee pointee)
{
    search s = {.c = c, .offset = offset, .pointee = pointee};
    ask_homes(&s, offset);
    /* It may be one past the end of an extent. */
    if (!s.is_held)
        ask_homes(&s, offset - 1);
    return s.address;
}
