/* Finds the extent that a pointer leads to. */
#include "walker.h"

#include <inttypes.h>

static const dc_level *level_at(const dci_place *place)
{
    return &place->step->member->levels[place->depth];
}

static bool count_of(dci_walker *w, const dci_place *place, const dc_expression *expression,
                     const char *what, int64_t *count)
{
    if (!dci_evaluate(w, place, expression, count))
        return false;
    return *count >= 0 ||
           dci_walk_fail(w, place, DC_ERR_DATA, "%s %" PRId64 " is negative", what, *count);
}

static bool set_shift(dci_walker *w, const dci_place *place, dci_target *t, size_t size)
{
    if (__builtin_mul_overflow(t->first, size, &t->shift))
        return dci_walk_fail(w, place, DC_ERR_DATA,
                             "first subscript %" PRId64 " overflows with elements of %zu bytes",
                             t->first, size);
    if (t->shift > (int64_t)DCI_MAX_BYTES || t->shift < -(int64_t)DCI_MAX_BYTES)
        return dci_walk_fail(w, place, DC_ERR_LIMIT,
                             "first subscript %" PRId64 " shifts the pointer by more than 16 TiB",
                             t->first);
    return true;
}

bool dci_count(dci_walker *w, const dci_place *place, dci_target *t)
{
    const dc_level *l = level_at(place);
    t->count = t->capacity = 1;
    if (l->first &&
        !(dci_evaluate(w, place, l->first, &t->first) && set_shift(w, place, t, l->size)))
        return false;
    if (!l->count || l->word == DC_WORD_UNTIL)
        return true;
    if (!count_of(w, place, l->count, "count", &t->count))
        return false;
    t->capacity = t->count;
    if (l->capacity && !count_of(w, place, l->capacity, "capacity", &t->capacity))
        return false;
    return t->count <= t->capacity ||
           dci_walk_fail(w, place, DC_ERR_DATA, "count %" PRId64 " is above its capacity, %" PRId64,
                         t->count, t->capacity);
}

static bool too_large(dci_walker *w, const dci_place *place, const char *how, uint64_t bytes)
{
    return dci_walk_fail(w, place, DC_ERR_LIMIT, "%s%" PRIu64 " bytes exceed max_bytes, %" PRIu64,
                         how, bytes, w->max_bytes);
}

bool dci_size(dci_walker *w, const dci_place *place, dci_target *t)
{
    const dci_form *form = t->form;
    size_t size = form->size * form->scale;
    int64_t bytes;
    if (__builtin_mul_overflow(t->capacity, size, &bytes))
        return dci_walk_fail(w, place, DC_ERR_DATA,
                             "count %" PRId64 " overflows with elements of %zu bytes", t->capacity,
                             size);
    if (form->flexible && t->capacity > 1)
        return dci_walk_fail(w, place, DC_ERR_DATA,
                             "count is %" PRId64 ", but %s ends in a flexible array, so there can "
                             "only be one",
                             t->capacity, form->shape->type->name);
    t->bytes = (uint64_t)bytes;
    return t->bytes <= w->max_bytes || too_large(w, place, "its ", t->bytes);
}

bool dci_admit(dci_walker *w, const dci_place *place, uintptr_t start, uint64_t bytes)
{
    if (start + bytes < start)
        return dci_walk_fail(w, place, DC_ERR_DATA,
                             "its %" PRIu64 " bytes at %p run past the end of memory", bytes,
                             (void *)start);
    if (!bytes || !w->source || !w->source->admit)
        return true;
    return dci_accept(w, place, w->source->admit(w->source, start, bytes), start, bytes);
}

static bool choose_form(dci_walker *w, const dci_place *place, uintptr_t slot, dci_target *t)
{
    const dci_step *step = place->step;
    for (size_t i = 0; place->depth == step->last && i < step->member->choice_count; i++) {
        bool holds;
        if (!dci_test(w, place, step->member->choices[i].test, slot, &holds))
            return false;
        if (holds) {
            t->form = step->choice_forms[i];
            return !t->first || set_shift(w, place, t, t->form->size);
        }
    }
    t->form = step->forms[place->depth];
    return t->form ||
           dci_walk_fail(w, place, DC_ERR_DATA, "no DC_AS_IF holds, and there is no DC_AS");
}

static bool is_zero(dci_walker *w, const dci_place *place, uintptr_t at, size_t size, bool *zero)
{
    const char *view;
    if (!dci_see(w, place, at, size, &view))
        return false;
    *zero = true;
    for (size_t i = 0; i < size; i++)
        *zero &= !view[i];
    return true;
}

/* Tests one element after another, since a byte past the last may not be read. */
static bool find_terminator(dci_walker *w, const dci_place *place, dci_target *t, uint64_t *count)
{
    const dc_level *l = level_at(place);
    size_t size = t->form->size * t->form->scale;
    dci_place element = *place;
    bool found = false;
    for (*count = w->tested; !found && ++*count * size <= w->max_bytes;) {
        uintptr_t at = t->start + (*count - 1) * size;
        dci_set_index(&element, place->depth, (int64_t)*count - 1);
        if (l->word == DC_WORD_STRING ? !is_zero(w, place, at, size, &found)
                                      : !dci_test(w, &element, l->count, at, &found)) {
            w->tested = w->missed ? *count - 1 : 0;
            return false;
        }
    }
    w->tested = 0;
    return true;
}

/* As strnlen up to max_bytes. Many pointers into one long string cost one pass over it. */
static uint64_t string_length(dci_walker *w, uintptr_t start)
{
    enum { PAGE = 4096 };
    uint64_t length = strnlen((const char *)start, dci_min(w->max_bytes, PAGE));
    if (length < PAGE)
        return length;
    uintptr_t first = dci_round_up(start, PAGE), limit = start + w->max_bytes, page = first, end;
    for (; !(end = dci_table_get(&w->string_ends, DCI_KEY(page))); page += PAGE) {
        end = page + strnlen((const char *)page, dci_min(limit - page, PAGE));
        if (end == limit)
            return w->max_bytes;
        if (end < page + PAGE)
            break;
    }
    for (; first < page; first += PAGE) {
        uint64_t *known = dci_table_place(&w->string_ends, DCI_KEY(first));
        if (!known)
            return dci_walk_no_memory(w);
        *known = end;
    }
    return end - start;
}

static bool measure(dci_walker *w, const dci_place *place, dci_target *t)
{
    size_t size = t->form->size * t->form->scale;
    bool string = level_at(place)->word == DC_WORD_STRING;
    uint64_t count = 0;
    if (string && size == 1 && !w->source)
        count = string_length(w, t->start) + 1;
    else if (string && w->source && w->source->measure) {
        dci_answer answer = w->source->measure(w->source, t->start, size, &count);
        if (!dci_accept(w, place, answer, t->start, size))
            return false;
    } else if (!find_terminator(w, place, t, &count))
        return false;
    if (count * size > w->max_bytes)
        return too_large(w, place, "no terminator is in sight, and its first ", count * size);
    t->capacity = (int64_t)count;
    t->count = t->capacity - 1;
    return true;
}

bool dci_aim(dci_walker *w, const dci_place *place, uintptr_t slot, dci_target *t)
{
    const dc_level *l = level_at(place);
    /* The count comes first: beside 0 the pointer may be garbage, which DC_AS_IF would read. */
    if (!dci_count(w, place, t) || (t->capacity && !choose_form(w, place, slot, t)))
        return false;
    t->start += (uint64_t)t->shift - (l->word == DC_WORD_INSIDE ? l->length : 0);
    if (!t->capacity)
        return true;
    if (w->walk->request->skim && (t->form->plain || t->form->input))
        return false;
    bool terminated = l->word == DC_WORD_STRING || l->word == DC_WORD_UNTIL;
    if (terminated && !measure(w, place, t))
        return false;
    if (!dci_size(w, place, t) || !dci_admit(w, place, t->start, t->bytes))
        return false;
    if (!t->bytes && !t->form->flexible)
        t->form = NULL;
    return true;
}

/* A short array of pointers is visited here and now. That recursion is as deep as the member has
 * levels, whatever the data. */
static void schedule(dci_walker *w, dci_place *place, dci_task task)
{
    if (!task.count)
        return;
    const dci_form *form = task.form;
    if (form->leads_on && task.count <= DCI_SHORT_ARRAY && !w->source) {
        task.place = place;
        task.view = (const char *)task.at;
        dci_visit_elements(w, &task);
        return;
    }
    if (form->leads_on || w->walk->tracing) {
        task.place = dci_keep_place(&w->pool, place);
        if (!task.place) {
            (void)dci_walk_no_memory(w);
            return;
        }
    }
    if (dci_ancestors_for(w, place->frame, form->shape, &task.ancestors))
        dci_add_task(w, &w->tasks, task);
}

void dci_reach(dci_walker *w, dci_place *place, const dci_target *t)
{
    const dci_form *form = t->form;
    if (t->bytes)
        dci_add_extent(w, t->start, t->bytes, form->id);
    if (form->shape || form->leads_on) {
        uint64_t live = (uint64_t)t->count * form->scale;
        uint64_t idle = (uint64_t)(t->capacity - t->count) * form->scale;
        dci_task task = {.at = t->start, .count = live, .form = form, .index = t->first};
        schedule(w, place, task);
        task.at += live * form->size;
        task.index += (int64_t)live;
        task.count = idle;
        task.idle = true;
        schedule(w, place, task);
    }
    w->last_count = (uint64_t)t->count;
}
