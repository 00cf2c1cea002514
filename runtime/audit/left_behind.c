/* Finds counts that are too short. The extents in one allocation are its *occupants*. If together
 * they leave more than half of it behind, the *suspect* is the one with the most room after it.
 *
 * Some allocations are meant to be used in part, and get no warning:
 *
 *   a container's  its length is no count that could be mistaken
 *   a window       a DC_SECTION, unless it starts the allocation with another subscript than 0
 *   a buffer       of a string or a DC_UNTIL, unless data lies behind the end and a member fits
 *   a pool         of single elements, unless they divide it evenly, as rows would
 *   an arena       many occupants lie packed, and the rest is yet to be handed out
 *   a graph's      the library has allocated it */
#include "auditor.h"

#include "base/sanitizer.h"

#include <inttypes.h>

enum { IS_WINDOW = 1, IS_SINGLE = 2, IS_ROOT = 4, HAS_LOWER_BOUND = 8 };
enum { OCCUPANTS_OF_AN_ARENA = 8 };

static unsigned traits_of(const dci_elements *e)
{
    const dci_path *path = e->path;
    if (!path->frame)
        return IS_ROOT | (path->root->count == 1 ? IS_SINGLE : 0);
    const dci_level *level = &path->field->member->levels[path->depth];
    const dc_container container = path->frame->shape->type->container;
    if (container && container != DC_CONTAINER_UNIQUE && !path->depth)
        return IS_WINDOW;
    if (level->first)
        return e->first_index ? HAS_LOWER_BOUND : IS_WINDOW;
    return level->word == DC_WORD_ONE || level->word == DC_WORD_INSIDE ? IS_SINGLE : 0;
}

dci_occupant dci_occupant_of(const dci_elements *e)
{
    return (dci_occupant){e->addresses.from, e->addresses.to - e->addresses.from, traits_of(e)};
}

typedef struct {
    dci_range allocation;
    unsigned any_traits, all_traits;
    uint64_t starts; /* the different ones */
    uint64_t covered;
    dci_range hull;
    const dci_occupant *suspect;
    uint64_t room_after; /* the suspect */
} occupancy;

/* Adds the occupants from `first` on that lie in the allocation. Gives the next after them. */
static const dci_occupant *tally(occupancy *o, const dci_occupant *first, const dci_occupant *end)
{
    const dci_occupant *next = first, *furthest = first;
    o->hull = (dci_range){first->start, first->start};
    while (next < end && next->start < o->allocation.to) {
        const dci_occupant *one = next++;
        const uintptr_t to = dci_min(one->start + one->bytes, o->allocation.to);
        o->any_traits |= one->traits;
        o->all_traits &= one->traits;
        o->starts += one == first || one->start != one[-1].start;
        if (to > o->hull.to) {
            o->covered += to - dci_max(one->start, o->hull.to);
            o->hull.to = to;
            furthest = one;
        }
        const uintptr_t limit =
            next < end ? dci_min(next->start, o->allocation.to) : o->allocation.to;
        if (!o->suspect || limit > o->hull.to + o->room_after) {
            o->suspect = furthest;
            o->room_after = limit - dci_min(limit, o->hull.to);
        }
    }
    return next;
}

static bool is_meant_to_be_partial(const occupancy *o)
{
    const bool is_inside = o->hull.from != o->allocation.from;
    const uint64_t allocated = o->allocation.to - o->allocation.from;
    const bool is_even = !is_inside && o->starts * (o->suspect->bytes + o->room_after) == allocated;
    const bool is_pool = o->all_traits & IS_SINGLE && (!is_even || o->any_traits & IS_ROOT);
    const bool is_arena =
        o->starts >= OCCUPANTS_OF_AN_ARENA && 2 * o->covered > o->hull.to - o->hull.from;
    return o->any_traits & IS_WINDOW || (is_inside && o->any_traits & HAS_LOWER_BOUND) || is_pool ||
           is_arena || (is_inside && o->all_traits & IS_ROOT) ||
           dci_is_aligned_buffer((const void *)o->allocation.from, allocated);
}

/* A suspect has these entries in the table, each plus one. */
enum { ALLOCATED, COVERED, ROOM_AFTER, FACTS };

bool dci_find_suspects(dci_table *suspects, const dci_occupants *occupants)
{
    const dci_occupant *end = occupants->data + occupants->count;
    for (const dci_occupant *next = occupants->data; next < end;) {
        occupancy o = {.all_traits = ~0u};
        if (!dci_is_poisoned(next->start, 1))
            o.allocation = dci_allocation_around(next->start);
        const uint64_t allocated = o.allocation.to - o.allocation.from;
        next = allocated ? tally(&o, next, end) : next + 1;
        if (!o.suspect || 2 * o.covered >= allocated || is_meant_to_be_partial(&o))
            continue;
        const uint64_t facts[FACTS] = {allocated, o.covered, o.room_after};
        for (uint64_t i = 0; i < FACTS; i++) {
            uint64_t *entry =
                dci_table_place(suspects, DCI_KEY(o.suspect->start, o.suspect->bytes, i));
            if (!entry)
                return false;
            *entry = facts[i] + 1;
        }
    }
    return true;
}

static bool has_data(uintptr_t from, uint64_t bytes)
{
    for (const char *c = (const char *)from; bytes; bytes--)
        if (*c++)
            return true;
    return false;
}

void dci_warn_if_suspect(const dci_table *suspects, const dci_elements *e)
{
    const uint64_t bytes = e->addresses.to - e->addresses.from;
    uint64_t facts[FACTS];
    for (uint64_t i = 0; i < FACTS; i++) {
        const uint64_t entry = dci_table_get(suspects, DCI_KEY(e->addresses.from, bytes, i));
        if (!entry)
            return;
        facts[i] = entry - 1;
    }
    static const char format[] =
        "the copy leaves %" PRIu64 " of its allocation's %" PRIu64 " bytes behind%s";
    if (dci_has_warned(e->path, format) ||
        (e->form->terminated && !has_data(e->addresses.to, facts[ROOM_AFTER])))
        return;
    const uint64_t count = bytes / e->size, room = (bytes + facts[ROOM_AFTER]) / e->size;
    char advice[DCI_NAME_BYTES] = "", fitting[DCI_NAME_BYTES] = "";
    if (room > count) {
        dci_spell_fitting_counts(e->path, room, e->size == 1, fitting);
        dci_append_text(advice, ". It has %" PRIu64 " %s, with room for %" PRIu64 "%s%s", count,
                        count == 1 ? "element" : "elements", room, *fitting ? ", which is " : "",
                        fitting);
    }
    if (*fitting || !e->form->terminated)
        dci_warn(e->path, NULL, format, facts[ALLOCATED] - facts[COVERED], facts[ALLOCATED],
                 advice);
}
