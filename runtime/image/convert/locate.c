/* All three go down from the elements through their matches, to the one that holds the position. */
#include "locate.h"

/* A flexible struct is a head, and then the elements of its tail. Gives the run that holds `at`. */
static dci_match run_around(dci_stored_run host, uint64_t at)
{
    const dci_plan *plan = host.plan;
    if (!plan->tail || at < plan->old_size)
        return (dci_match){.count = dci_elements_in(plan, host.bytes), .plan = plan};
    return (dci_match){plan->old_size, plan->new_size, dci_tail_elements_in(plan, host.bytes),
                       .plan = plan->tail->plan};
}

static uint64_t old_end(const dci_match *match)
{
    return match->old_at + match->count * match->plan->old_size;
}

static bool holds(const dci_match *match, uint64_t at)
{
    return at >= match->old_at && at < old_end(match);
}

static dci_location locate_in(const dci_match *run, uint64_t at, dci_stored_run guest)
{
    const dci_plan *plan = run->plan;
    if (at >= old_end(run) || at + guest.bytes <= run->old_at)
        return (dci_location){.whereabouts = DCI_DROPPED};
    if (at < run->old_at || at + guest.bytes > old_end(run))
        return (dci_location){.whereabouts = DCI_CLASHING};
    const uint64_t index = (at - run->old_at) / plan->old_size;
    const uint64_t within = (at - run->old_at) % plan->old_size;
    const uint64_t element = run->new_at + index * plan->new_size;
    if (plan->layout == guest.plan->layout && !within)
        return (dci_location){DCI_LOCATED, element, plan};
    bool may_be_dropped = plan->kind == DCI_PLAN_RECORD && within + guest.bytes <= plan->old_size;
    dci_whereabouts whereabouts = may_be_dropped ? DCI_DROPPED : DCI_CLASHING;
    for (size_t i = 0; i < plan->matches.count && may_be_dropped; i++) {
        dci_location found = locate_in(&plan->matches.data[i], within, guest);
        if (found.whereabouts == DCI_LOCATED)
            return (dci_location){DCI_LOCATED, element + found.at, found.plan};
        whereabouts = found.whereabouts == DCI_CLASHING ? DCI_CLASHING : whereabouts;
    }
    if (plan->is_verbatim && guest.plan->is_verbatim)
        return (dci_location){DCI_LOCATED, element + within, NULL};
    return (dci_location){.whereabouts = whereabouts};
}

/* A `float *` may span the members x, y and z, or all those of an array. That holds if they are
 * still side by side. Once a whole element has passed, the rest is a repeat. */
static dci_location locate_view(dci_stored_run host, uint64_t at, dci_stored_run guest)
{
    const dci_location clash = {.whereabouts = DCI_CLASHING};
    const dci_plan *plan = guest.plan;
    uint64_t count = dci_elements_in(plan, guest.bytes);
    if (count < 2 || host.plan->kind != DCI_PLAN_RECORD ||
        (guest.bytes > host.plan->old_size &&
         (host.plan->tail || host.plan->old_size % plan->old_size)))
        return clash;
    dci_location first = {0};
    for (uint64_t i = 0; i < dci_min(count, host.plan->old_size / plan->old_size + 2); i++) {
        uint64_t position = at + i * plan->old_size;
        dci_match run = run_around(host, position);
        dci_location found = locate_in(&run, position, (dci_stored_run){plan, plan->old_size});
        first = i ? first : found;
        if (found.whereabouts != DCI_LOCATED || found.at != first.at + i * plan->new_size)
            return clash;
    }
    return (dci_location){DCI_LOCATED, first.at, NULL};
}

dci_location dci_locate_extent(dci_stored_run host, uint64_t at, dci_stored_run guest)
{
    dci_match run = run_around(host, at);
    dci_stored_run head = {guest.plan,
                           guest.plan->is_flexible ? guest.plan->old_size : guest.bytes};
    dci_location found = locate_in(&run, at, head);
    return found.whereabouts == DCI_CLASHING ? locate_view(host, at, guest) : found;
}

static dci_certainty find_address(const dci_match *run, uint64_t at, dci_pointee pointee,
                                  uint64_t *new_at);

/* An address may mean a struct, its first member, or the end of the array before it. What the
 * pointer is declared to point to decides. */
static dci_certainty find_in_record(const dci_plan *plan, uint64_t at, dci_pointee pointee,
                                    uint64_t *new_at)
{
    const uint64_t size = pointee.size;
    dci_certainty best = DCI_GONE;
    DCI_EACH (m, &plan->matches) {
        uint64_t found;
        dci_certainty c =
            best != DCI_SURE && holds(m, at) ? find_address(m, at, pointee, &found) : DCI_GONE;
        if (c > best)
            *new_at = found;
        best = c > best ? c : best;
    }
    DCI_EACH (m, &plan->matches) {
        if (best < DCI_AT_AN_END && m->to->leading && at == old_end(m) &&
            m->plan->new_size == size) {
            *new_at = m->new_at + m->count * size;
            best = DCI_AT_AN_END;
        }
    }
    if (at || (best >= DCI_AT_AN_END && pointee.kind != DC_TARGET_VOID))
        return best;
    /* A pointer to bytes means the struct. For any other, that is safe only if the two still
     * coincide. */
    bool coincide = best == DCI_GUESSED && *new_at == 0;
    *new_at = 0;
    return size == 1 || coincide ? DCI_GUESSED : DCI_GONE;
}

static bool can_point_to(dci_pointee pointee, const dci_plan *plan, uint64_t count)
{
    if (pointee.kind == DC_TARGET_VOID ||
        (pointee.kind == DC_TARGET_SCALAR && plan->kind == DCI_PLAN_RECORD))
        return false;
    const uint64_t size = plan->to ? plan->to->size : plan->new_size;
    return size == pointee.size || count * size == pointee.size;
}

static dci_certainty find_address(const dci_match *run, uint64_t at, dci_pointee pointee,
                                  uint64_t *new_at)
{
    const dci_plan *plan = run->plan;
    const uint64_t within = (at - run->old_at) % plan->old_size;
    const uint64_t element = run->new_at + (at - run->old_at) / plan->old_size * plan->new_size;
    *new_at = element + within;
    if (!within && can_point_to(pointee, plan, at == run->old_at ? run->count : 1))
        return DCI_SURE;
    if (plan->is_verbatim)
        return within || plan->kind == DCI_PLAN_RECORD ? DCI_SURE : DCI_GUESSED;
    if (plan->kind != DCI_PLAN_RECORD)
        return within ? DCI_GONE : DCI_GUESSED;
    uint64_t inner = 0;
    dci_certainty c = find_in_record(plan, within, pointee, &inner);
    *new_at = element + inner;
    return c;
}

dci_certainty dci_locate_address(dci_stored_run host, uint64_t at, dci_pointee pointee,
                                 uint64_t *new_at)
{
    const dci_match run = run_around(host, at);
    const dci_plan *plan = run.plan;
    if (holds(&run, at))
        return find_address(&run, at, pointee, new_at);
    if (at != old_end(&run))
        return DCI_GONE;
    /* The end of the last member's array is not the end of a struct that has grown. */
    uint64_t inner;
    bool ends_member = run.count && plan->to && pointee.size != plan->to->size &&
                       find_in_record(plan, plan->old_size, pointee, &inner) == DCI_AT_AN_END;
    *new_at = run.new_at +
              (ends_member ? (run.count - 1) * plan->new_size + inner : run.count * plan->new_size);
    return DCI_AT_AN_END;
}

bool dci_moves_member(const dci_plan *plan, uint64_t old_at, uint64_t new_at)
{
    if (plan->is_verbatim)
        return old_at == new_at;
    DCI_EACH (m, &plan->matches) {
        if (m->old_at == old_at && m->new_at == new_at)
            return true;
        if (!holds(m, old_at))
            continue;
        uint64_t index = (old_at - m->old_at) / m->plan->old_size;
        uint64_t old_within = old_at - m->old_at - index * m->plan->old_size;
        uint64_t new_within = new_at - m->new_at - index * m->plan->new_size;
        if ((!old_within && !new_within) || dci_moves_member(m->plan, old_within, new_within))
            return true;
    }
    return false;
}
