/* Finds the extent that a pointer leads to: first its counts, then the type of its elements, then
 * its size, and last whether the source can hold it. */
#include "walker.h"

#include <inttypes.h>

static const dci_level *level_at(const dci_path *path)
{
    return &path->field->member->levels[path->depth];
}

static bool count_of(dci_walker *w, const dci_path *path, const dci_expression *expression,
                     const char *what, int64_t *count)
{
    if (!dci_evaluate(w, path, expression, count))
        return false;
    return *count >= 0 ||
           dci_walk_fail(w, path, DC_ERR_DATA, "%s %" PRId64 " is negative", what, *count);
}

static bool set_shift(dci_walker *w, const dci_path *path, dci_target *t, size_t size)
{
    if (__builtin_mul_overflow(t->first, size, &t->shift))
        return dci_walk_fail(w, path, DC_ERR_DATA,
                             "first subscript %" PRId64 " overflows with elements of %zu bytes",
                             t->first, size);
    if (t->shift > (int64_t)DCI_MAX_BYTES || t->shift < -(int64_t)DCI_MAX_BYTES)
        return dci_walk_fail(w, path, DC_ERR_LIMIT,
                             "first subscript %" PRId64 " shifts the pointer by more than 16 TiB",
                             t->first);
    return true;
}

/* Kernels may leave any other count, but this one says how many elements come back. */
static bool count_reserved(dci_walker *w, const dci_path *path, dci_target *t)
{
    const dci_level *l = level_at(path);
    if (!dci_evaluate(w, path, l->count, &t->count) ||
        !count_of(w, path, l->reserve, "DC_RESERVE", &t->capacity))
        return false;
    if (t->count >= 0 && t->count <= t->capacity)
        return true;
    dci_goal goal = w->request->goal;
    w->strict = goal == DCI_FIND_REACH;
    (void)dci_walk_fail(w, path, goal == DCI_FIND_ALL ? DC_ERR_DATA : DC_ERR_SHAPE,
                        "count %" PRId64 " is %s its DC_RESERVE, 0 to %" PRId64, t->count,
                        t->count < 0 ? "negative, and outside" : "above", t->capacity);
    w->strict = false;
    return false;
}

bool dci_count(dci_walker *w, const dci_path *path, dci_target *t)
{
    const dci_level *l = level_at(path);
    t->count = t->capacity = 1;
    if (l->first && !(dci_evaluate(w, path, l->first, &t->first) && set_shift(w, path, t, l->size)))
        return false;
    if (!l->count || l->word == DC_WORD_UNTIL)
        return true;
    if (l->reserve)
        return count_reserved(w, path, t);
    if (!count_of(w, path, l->count, "count", &t->count))
        return false;
    t->capacity = t->count;
    if (l->capacity && !count_of(w, path, l->capacity, "capacity", &t->capacity))
        return false;
    if (w->request->goal == DCI_FIND_REACH && t->count > t->capacity)
        t->count = t->capacity;
    return t->count <= t->capacity ||
           dci_walk_fail(w, path, DC_ERR_DATA, "count %" PRId64 " is above its capacity, %" PRId64,
                         t->count, t->capacity);
}

bool dci_size(dci_walker *w, const dci_path *path, dci_target *t)
{
    const dci_form *form = t->form;
    size_t size = form->size * form->scale;
    int64_t bytes;
    if (__builtin_mul_overflow(t->capacity, size, &bytes))
        return dci_walk_fail(w, path, DC_ERR_DATA,
                             "count %" PRId64 " overflows with elements of %zu bytes", t->capacity,
                             size);
    if (form->flexible && t->capacity > 1)
        return dci_walk_fail(w, path, DC_ERR_DATA,
                             "count is %" PRId64 ", but %s ends in a flexible array, so there can "
                             "only be one",
                             t->capacity, form->shape->type->name);
    t->bytes = (uint64_t)bytes;
    return t->bytes <= w->max_bytes ||
           dci_walk_fail(w, path, DC_ERR_LIMIT, "its %" PRIu64 " bytes exceed max_bytes, %" PRIu64,
                         t->bytes, w->max_bytes);
}

bool dci_admit(dci_walker *w, const dci_path *path, uintptr_t start, uint64_t bytes)
{
    if (start + bytes < start)
        return dci_walk_fail(w, path, DC_ERR_DATA,
                             "its %" PRIu64 " bytes at %p run past the end of memory", bytes,
                             (void *)start);
    if (!bytes || !w->source || !w->source->admit || w->request->goal == DCI_FIND_REACH)
        return true;
    return dci_accept(w, path, w->source->admit(w->source, start, bytes), start, bytes);
}

static bool choose_form(dci_walker *w, const dci_path *path, uintptr_t slot, dci_target *t)
{
    const dci_field *field = path->field;
    for (size_t i = 0; path->depth == field->last && i < field->member->choice_count; i++) {
        bool holds;
        if (!dci_test(w, path, field->member->choices[i].test, slot, &holds))
            return false;
        if (holds) {
            t->form = field->choice_forms[i];
            return !t->first || set_shift(w, path, t, t->form->size);
        }
    }
    t->form = field->forms[path->depth];
    return t->form ||
           dci_walk_fail(w, path, DC_ERR_DATA, "no DC_AS_IF holds, and there is no DC_AS");
}

static bool is_spared(dci_walker *w, const dci_path *path, uintptr_t slot, const dci_target *t)
{
    dci_guide *guide = w->request->guide;
    const dci_edge edge = {.slot = slot,
                           .start = t->start,
                           .bytes = t->bytes,
                           .form = t->form,
                           .says_resident = dci_says_resident(path->field, path->depth)};
    if (!guide || !guide->spares)
        return false;
    guide->path = path;
    return guide->spares(guide, &edge);
}

static bool aim(dci_walker *w, const dci_path *path, uintptr_t slot, dci_target *t)
{
    const dci_level *l = level_at(path);
    dci_goal goal = w->request->goal;
    /* The count comes first: beside 0 the pointer may be garbage, which DC_AS_IF would read. */
    if (!dci_count(w, path, t) || (t->capacity && !choose_form(w, path, slot, t)))
        return false;
    t->start += (uint64_t)t->shift - (l->word == DC_WORD_INSIDE ? l->length : 0);
    if (!t->capacity)
        return true;
    const dci_form *form = t->form;
    bool is_visited =
        !form->plain && !(form->input && w->request->skip_inputs) && !w->request->window.to;
    if (goal == DCI_FIND_SLOTS && !is_visited)
        return false;
    bool needs_length = goal == DCI_FIND_ALL || is_visited ||
                        (form->plain && !dci_goes_unmeasured(form) && !w->request->window.to);
    if (form->terminated && needs_length && !is_spared(w, path, slot, t) &&
        !dci_measure(w, path, t))
        return false;
    if (!dci_size(w, path, t))
        return false;
    bool is_left_alone = w->source && w->source->admit && is_spared(w, path, slot, t);
    if (!is_left_alone && !dci_admit(w, path, t->start, t->bytes))
        return false;
    if (!t->bytes && !form->flexible)
        t->form = NULL;
    return true;
}

bool dci_aim(dci_walker *w, const dci_path *path, uintptr_t slot, dci_target *t)
{
    if (aim(w, path, slot, t))
        return true;
    const dci_form *form = t->form ? t->form : path->field->forms[path->depth];
    if (w->request->goal != DCI_FIND_REACH || !form || !form->size || !form->scale)
        return false;
    uint64_t count =
        w->source->room(w->source, t->start, w->max_bytes) / (form->size * form->scale);
    t->form = form;
    t->count = t->capacity = (int64_t)(form->flexible || !form->array ? dci_min(count, 1) : count);
    return count && dci_size(w, path, t);
}

/* A short array of pointers is visited here and now. That recursion is as deep as the member has
 * levels, whatever the data. */
static void schedule(dci_walker *w, dci_path *path, dci_task task, dci_tasks *tasks)
{
    const dci_form *form = task.form;
    if (!task.count || w->request->window.to || (form->input && w->request->skip_inputs))
        return;
    if (form->leads_on && task.count <= DCI_SHORT_ARRAY && !w->source && !w->request->guide) {
        task.path = path;
        task.view = (const char *)task.at;
        dci_visit_elements(w, &task);
        return;
    }
    if (form->leads_on || w->walk->tracing) {
        task.path = dci_keep_path(&w->own.pool, path);
        if (!task.path) {
            (void)dci_walk_no_memory(w);
            return;
        }
    }
    if (dci_ancestors_for(w, path->frame, form->shape, &task.ancestors))
        DCI_WALK_PUSH(w, tasks, task);
}

static uint64_t used_bytes(const dci_target *t)
{
    return t->bytes && t->form
               ? dci_min((uint64_t)t->count * t->form->scale * t->form->size, t->bytes)
               : 0;
}

void dci_ask_guide(dci_walker *w, const dci_path *path, dci_edge edge, dci_target *t)
{
    dci_guide *guide = w->request->guide;
    edge.start = t->start;
    edge.bytes = t->bytes;
    edge.used = used_bytes(t);
    edge.shift = t->shift;
    edge.form = t->form;
    edge.field = path->field;
    edge.says_resident = edge.slot && path->field && dci_says_resident(path->field, path->depth);
    edge.is_locked = edge.slot && path->field && dci_is_locked(path->field, path->depth);
    edge.context =
        (dci_context){.path = t->form && t->form->leads_on ? path : NULL, .index = t->first};
    if (t->form && !dci_ancestors_for(w, path->frame, t->form->shape, &edge.context.ancestors))
        return;
    guide->path = path;
    t->verdict = dci_stopped(w) ? DCI_PASS : guide->meet(guide, &edge);
    guide->pending_reads = 0;
    if (t->verdict == DCI_GIVE_UP)
        (void)dci_walk_no_memory(w);
}

void dci_reach(dci_walker *w, dci_path *path, const dci_target *t)
{
    const dci_form *form = t->form;
    if (t->bytes)
        dci_add_extent(w, t->start, t->bytes, form->id);
    if (form->reserved && t->count && !w->request->guide) {
        DCI_WALK_PUSH(w, &w->own.counted, dci_make_extent(t->start, used_bytes(t), form->id));
        if (form->counted)
            dci_add_extent(w, t->start, used_bytes(t), form->counted->id);
    }
    if (dci_is_walked(form) && t->verdict < DCI_PASS) {
        dci_tasks *tasks = t->verdict == DCI_ENTER_LAST ? &w->last_tasks : &w->tasks;
        uint64_t followed = (uint64_t)t->count * form->scale;
        uint64_t spare = (uint64_t)(t->capacity - t->count) * form->scale;
        dci_task task = {.at = t->start, .count = followed, .form = form, .index = t->first};
        schedule(w, path, task, tasks);
        task.at += followed * form->size;
        task.index += (int64_t)followed;
        task.count = spare;
        task.unfollowed = true;
        schedule(w, path, task, tasks);
    }
    w->last_count = (uint64_t)t->count;
}
