/* An audit is two traces of the host. The first lists the extents and the slots. The second knows
 * the whole source by then, and has each member's path at hand to warn of it. */
#include "auditor.h"

#include "base/error.h"
#include "source/check.h"
#include "walk/trace.h"

#include <ctype.h>
#include <inttypes.h>

/* A member gets one warning for all elements of an array. So after a finding, only so many more
 * elements are searched for other members. */
enum { ELEMENTS_AFTER_A_FINDING = 64 };

typedef struct {
    dci_observer observer;
    dci_checked_host host;
    const dci_history *history; /* may be NULL */
    dci_occupants occupants;
    dci_ranges source, slots;
    dci_table suspects;
} auditor;

/* ---- The history ---- */

void dci_note_travel(dci_history *history, dci_range addresses, bool was_sent)
{
    if (!history)
        return;
    dci_shadow_set(&history->travelled, addresses, (const void *)addresses.from);
    if (was_sent)
        (void)dci_add_range(&history->sent, addresses.from, addresses.to);
}

void dci_note_segments(dci_history *history, const dci_segment *segments, size_t count,
                       bool were_sent)
{
    for (const dci_segment *s = segments; history && count && s < segments + count; s++)
        for (uintptr_t run = 0, at = s->host; run < s->count; run++, at += s->stride)
            dci_note_travel(history, (dci_range){at, at + s->run}, were_sent);
}

void dci_end_history_of_call(dci_history *history)
{
    DCI_FREE(&history->sent);
    dci_shadow_free(&history->on_device);
    history->is_update = false;
}

void dci_history_free(dci_history *history)
{
    dci_end_history_of_call(history);
    dci_shadow_free(&history->travelled);
}

/* ---- What a trace meets ---- */

static const dci_level *level_of(const dci_path *path)
{
    return path->frame ? &path->field->member->levels[path->depth] : NULL;
}

/* False if the observation leads to no elements, as a pointer that is not followed does. */
static bool find_elements(const dci_observation *seen, dci_elements *e)
{
    if (seen->kind != DCI_NOTE_FOLLOWED || !seen->form || !seen->bytes)
        return false;
    const dci_path *path = seen->path;
    const dci_level *level = level_of(path);
    *e = (dci_elements){.path = path,
                        .form = seen->form,
                        .type = seen->form->type,
                        .addresses = {seen->start, seen->start + seen->bytes},
                        .size = seen->form->size * seen->form->scale,
                        .are_pointers =
                            path->frame && !dci_is_last_pointer(path->field->member, path->depth)};
    /* A flexible array is observed as its whole struct. The struct's head has been observed by
     * itself, so only the array is taken here. */
    if (level && level->word == DC_WORD_FLEXIBLE) {
        e->addresses.from = (uintptr_t)path->frame->base.address + path->field->offset;
        e->type = e->are_pointers ? NULL : path->field->member->type;
        e->size = level->size;
    }
    e->used_end = e->addresses.to;
    int64_t count;
    if (level && (level->capacity || level->reserve) && dci_ask_trace(seen, level->count, &count))
        e->used_end = dci_min(e->used_end, e->addresses.from + (uint64_t)count * e->size);
    if (level && level->first)
        (void)dci_ask_trace(seen, level->first, &e->first_index);
    return e->size && e->addresses.from < e->addresses.to;
}

static dc_status list(dci_observer *observer, const dci_observation *seen)
{
    auditor *a = (auditor *)observer;
    dci_elements e;
    bool fits = !seen->slot || dci_add_range(&a->slots, seen->slot, seen->slot + sizeof(void *));
    if (fits && find_elements(seen, &e))
        fits = DCI_PUSH(&a->occupants, dci_occupant_of(&e)) &&
               dci_add_range(&a->source, e.addresses.from, e.addresses.to);
    return fits ? DC_OK : DCI_NO_MEMORY();
}

/* ---- The warnings ---- */

static bool was_sent(const auditor *a, dci_range addresses)
{
    return !a->history || dci_set_overlaps(&a->history->sent, addresses);
}

/* It goes by the text: a name that is followed by a parenthesis. */
static bool calls_a_function(const dci_expression *expression)
{
    for (const char *c = expression->text; *c; c++)
        if (c[1] == '(' && (isalnum((unsigned char)*c) || *c == '_'))
            return !(expression->traits & DC_TRAIT_LOCAL);
    return false;
}

/* The walk asks no count of a NULL pointer, so a function in the count may not expect one. */
static void check_null(const auditor *a, const dci_observation *seen)
{
    if (seen->kind != DCI_NOTE_FOLLOWED || !seen->slot || seen->start)
        return;
    const dci_level *level = level_of(seen->path);
    int64_t count;
    if (level->count && level->word != DC_WORD_UNTIL && !calls_a_function(level->count) &&
        was_sent(a, (dci_range){seen->slot, seen->slot + 1}) &&
        dci_ask_trace(seen, level->count, &count) && count > 0)
        dci_warn(seen->path, NULL,
                 "it is NULL, but its count is %" PRId64 ". If it is optional, say so with DC_WHEN",
                 count);
}

/* Narrower integers and floating-point numbers can't hold an address, but a pair of them may look
 * like one. */
static bool may_hold_addresses(const dci_type *type)
{
    if (type->kind == DC_KIND_SCALAR)
        return type->size == 1 || (dci_is_integer(type) && type->size >= sizeof(void *));
    for (const dci_member *m = type->members; m < type->members + type->member_count; m++)
        if (dci_is_by_value(m) && m->type && m->size >= sizeof(void *) &&
            may_hold_addresses(m->type))
            return true;
    return false;
}

/* The distance between the places where an address may start; 0 if there are none. */
static uint64_t stride_for_addresses(const dci_elements *e)
{
    if (e->are_pointers || (e->type && !may_hold_addresses(e->type)))
        return 0;
    if (e->type && e->type->kind != DC_KIND_SCALAR)
        return dci_min(e->type->align, sizeof(int32_t));
    return e->type || e->size == 1 || e->size >= sizeof(void *) ? sizeof(void *) : 0;
}

static bool starts_a_word(const dci_leaf *leaf, uintptr_t at)
{
    if (leaf->is_pointer || leaf->stays || leaf->may_be_stale ||
        (leaf->type && !may_hold_addresses(leaf->type)))
        return false;
    const bool is_aligned =
        at % sizeof(void *) == 0 || (at - leaf->array_start) % sizeof(void *) == 0;
    return is_aligned && at + sizeof(void *) <= leaf->array_end;
}

/* Behind the text in a `char name[64]` lies whatever was on the stack. */
static bool is_behind_text(const dci_elements *e, const dci_leaf *leaf, uintptr_t at)
{
    if (!leaf->type || leaf->type == e->type || strcmp(leaf->type->name, "char") != 0)
        return false;
    const unsigned char *first = (const unsigned char *)leaf->array_start, *c = first;
    while ((uintptr_t)c < at && *c >= ' ')
        c++;
    return c > first && (uintptr_t)c < at && !*c;
}

static void check_addresses(const auditor *a, const dci_elements *e, dci_range range)
{
    const uint64_t stride = stride_for_addresses(e);
    /* The static data of a program that is not position-independent lies among everyday numbers. */
    const uintptr_t lowest = dci_max(a->source.data->from, (uint64_t)1 << 32);
    const uintptr_t end = DCI_LAST(&a->source)->to;
    if (!stride)
        return;
    for (uintptr_t at = dci_round_up(range.from, stride); at + sizeof(void *) <= range.to;
         at += stride) {
        const uintptr_t value = dci_load_address((const void *)at);
        dci_leaf leaf;
        if (value < lowest || value >= end ||
            dci_set_overlaps(&a->slots, (dci_range){at, at + sizeof(void *)}) ||
            !dci_set_overlaps(&a->source, (dci_range){value, value + 1}) ||
            !dci_find_leaf(e, at, &leaf) || !starts_a_word(&leaf, at) ||
            is_behind_text(e, &leaf, at))
            continue;
        dci_warn(e->path, &leaf,
                 "it holds %p, an address within the copy's source, which the copy gets "
                 "untranslated. If it is a pointer, annotate it as one",
                 (void *)value);
        range.to = dci_min(range.to, at + ELEMENTS_AFTER_A_FINDING * e->size);
    }
}

/* Warns of the leaves in which the host differs from one of the history's two shadows. */
static void check_changes(const auditor *a, const dci_elements *e, dci_range range,
                          const dci_shadow *shadow)
{
    const bool is_by_kernel = shadow == &a->history->on_device;
    while (range.from < range.to) {
        const dci_range changed = dci_shadow_difference(shadow, range, (const void *)range.from);
        dci_leaf leaf;
        if (changed.from == changed.to)
            return;
        range.from = changed.from + 1;
        if (!dci_find_leaf(e, changed.from, &leaf))
            continue;
        range.from = leaf.type || leaf.is_pointer ? leaf.array_end : range.from;
        if (leaf.stays || (is_by_kernel && leaf.is_resident))
            continue;
        if (is_by_kernel)
            dci_warn(e->path, &leaf,
                     "an update overwrites what a kernel wrote there. Bring it back first, or make "
                     "it DC_RESIDENT");
        else
            dci_warn(e->path, &leaf,
                     "the host has changed it, but it is DC_RESIDENT, so an update skips it. To "
                     "send it, name it in dc_send");
        range.to = dci_min(range.to, range.from + ELEMENTS_AFTER_A_FINDING * e->size);
    }
}

static void check_contents(const auditor *a, const dci_elements *e)
{
    const dci_history *history = a->history;
    const dci_range used = {e->addresses.from, e->used_end};
    if (!history) {
        check_addresses(a, e, used);
        return;
    }
    const dci_ranges *sent = &history->sent;
    for (size_t i = dci_range_from(sent, used.from);
         i < sent->count && sent->data[i].from < used.to; i++) {
        const dci_range both = {dci_max(used.from, sent->data[i].from),
                                dci_min(used.to, sent->data[i].to)};
        check_addresses(a, e, both);
        if (history->is_update)
            check_changes(a, e, both, &history->on_device);
    }
}

static dc_status check(dci_observer *observer, const dci_observation *seen)
{
    auditor *a = (auditor *)observer;
    dci_elements e;
    check_null(a, seen);
    if (!find_elements(seen, &e))
        return DC_OK;
    if (was_sent(a, e.addresses) || was_sent(a, (dci_range){seen->slot, seen->slot + 1}))
        dci_warn_if_suspect(&a->suspects, &e);
    const dci_range used = {e.addresses.from, e.used_end};
    if (!(e.form->travel & DCI_SEND) || used.from == used.to)
        return DC_OK;
    check_contents(a, &e);
    /* The program may have freed what is resident. */
    if (a->history && a->history->is_update && e.form->residence &&
        dci_host_holds(&a->host.prober, used.from, used.to - used.from))
        check_changes(a, &e, used, &a->history->travelled);
    return DC_OK;
}

/* ---- The traces ---- */

static dc_status trace(const dci_request *request)
{
    dci_findings findings;
    dc_status status = dci_walk(request, &findings);
    dci_findings_free(&findings);
    return status;
}

/* A wild count exceeds max_bytes before its memory is looked at. Without that limit, a trace tells
 * it from a copy that is merely large. */
static void look_for_wild_count(dci_request request)
{
    dci_options unlimited = *request.options;
    unlimited.max_bytes = SIZE_MAX;
    request.options = &unlimited;
    const dc_status status = trace(&request);
    if (status == DC_ERR_DATA || status == DC_ERR_LIMIT)
        dci_report_status(DC_ERR_DATA);
}

/* A trace that fails has met what the call did not send. The warnings before that are still right,
 * but for those that need all extents. */
static void look_for_warnings(auditor *a, dci_request request)
{
    /* Plain elements that are not sent need not be there. */
    a->host.source.admit = NULL;
    request.observer = &a->observer;
    a->observer.observe = list;
    const dc_status status = trace(&request);
    if (status == DC_ERR_MEMORY || !a->source.count ||
        !dci_join_ranges(&a->source, request.options) ||
        !dci_join_ranges(&a->slots, request.options) || !DCI_SORT(&a->occupants, request.options) ||
        (!status && !dci_find_suspects(&a->suspects, &a->occupants)))
        return;
    a->observer.observe = check;
    (void)trace(&request);
}

void dci_audit(dci_request request, dc_status status, dci_history *history)
{
    auditor a = {.history = history};
    request.source = NULL;
    request.observer = NULL;
    request.scratch_limit = 0;
    request.runs = DCI_NO_RUNS;
    dci_check_host(&request, &a.host);
    if (status == DC_ERR_LIMIT)
        DCI_QUIETLY(look_for_wild_count(request));
    const bool has_work = !history || history->sent.count || history->is_update;
    if (!status && has_work && (!history || dci_join_ranges(&history->sent, request.options)))
        DCI_QUIETLY(look_for_warnings(&a, request));
    DCI_FREE(&a.occupants);
    DCI_FREE(&a.source);
    DCI_FREE(&a.slots);
    dci_table_free(&a.suspects);
}
