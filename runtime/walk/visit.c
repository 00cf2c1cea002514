/* Goes through an element's members, down to each slot. The recursion follows the types, never
 * the data: what a pointer leads to becomes a task. */
#include "walker.h"

static void visit_struct(dci_walker *w, const dci_frame *frame, unsigned state);

/* If the source has asked for time, the same visit is made again after the next fetch. */
static bool put_aside(dci_walker *w, const dci_place *place, uintptr_t at, const char *view,
                      unsigned state)
{
    if (!w->missed)
        return false;
    dci_retry retry = {dci_keep_place(&w->pool, place), at, view, state, w->tested};
    w->missed = false;
    w->tested = 0;
    if (!retry.place || !dci_vector_append(&w->retries, &retry, 1, sizeof retry))
        (void)dci_walk_no_memory(w);
    return true;
}

static void record_slot(dci_walker *w, const dci_place *place, uintptr_t slot, dci_note_kind kind,
                        unsigned state, const dci_target *target)
{
    const dc_member *member = place->step->member;
    bool noted =
        kind != DCI_NOTE_DORMANT && (state & DCI_IN_UNION || dci_needs_note(member, place->depth));
    if (noted || w->walk->request->note_all) {
        /* Where no DC_WHEN has a say, as in a union of DC_HOST pointers, no kernel has either. */
        bool switchable = (state & (DCI_IN_UNION | DCI_UNDECIDED)) == DCI_IN_UNION;
        unsigned bits = kind | (switchable ? DCI_NOTE_IN_UNION : 0) |
                        (member->levels[place->depth].first ? DCI_NOTE_SECTION : 0);
        dci_pair note = dci_note(slot, bits, target->shift);
        if (!dci_push_pair(&w->notes, note.key, note.value))
            (void)dci_walk_no_memory(w);
    }
    w->saw_idle |= kind == DCI_NOTE_IDLE;
    if (w->walk->request->observer)
        dci_sight(w,
                  &(dci_sighting){place, kind, slot, target->start, target->bytes, target->form});
}

static void mark(dci_walker *w, dci_target *target, dci_role role)
{
    target->form = w->walk->request->catalog->forms[role];
    dci_add_extent(w, target->start, 0, role);
}

static void defer_scratch(dci_walker *w, const dci_place *place, uintptr_t slot)
{
    const dci_place *kept = dci_keep_place(&w->pool, place);
    if (!kept || !dci_push_pair(&w->scratch_slots, slot, (uintptr_t)kept))
        (void)dci_walk_no_memory(w);
}

static void visit_pointer(dci_walker *w, dci_place *place, uintptr_t slot, const char *view,
                          unsigned state)
{
    const dc_member *member = place->step->member;
    dc_word word = member->levels[place->depth].word;
    dci_target target = {0};
    dci_note_kind kind = state & DCI_IDLE ? DCI_NOTE_IDLE : DCI_NOTE_LIVE;
    bool followed = false;
    if (state & DCI_DORMANT) {
        kind = DCI_NOTE_DORMANT;
    } else if (word == DC_WORD_HOST) {
        kind = DCI_NOTE_HOST;
    } else if (member->flags & DC_MEMBER_SCRATCH) {
        if (kind == DCI_NOTE_LIVE && w->walk->request->build_scratch)
            defer_scratch(w, place, slot);
        kind = DCI_NOTE_SCRATCH;
    } else if ((target.start = dci_load_address(view)) == 0) {
        /* NULL stays NULL. */
    } else if (kind == DCI_NOTE_IDLE || word == DC_WORD_REF) {
        mark(w, &target, kind == DCI_NOTE_IDLE ? DCI_ROLE_IDLE : DCI_ROLE_REF);
    } else if (!dci_aim(w, place, slot, &target)) {
        if (put_aside(w, place, slot, view, state))
            return;
    } else if (!target.form) {
        kind = DCI_NOTE_IDLE;
        mark(w, &target, DCI_ROLE_EMPTY);
    } else {
        followed = true;
    }
    record_slot(w, place, slot, kind, state, &target);
    if (followed)
        dci_reach(w, place, &target);
}

/* Visits elements `from` to `to` of an array at `at`, whose dimension is `level`. */
static void visit_array(dci_walker *w, dci_place *place, unsigned level, uintptr_t at,
                        const char *view, size_t from, size_t to, unsigned state)
{
    size_t size = place->step->member->levels[level].size;
    for (size_t i = from; i < to && !dci_stopped(w); i++) {
        dci_set_index(place, level, (int64_t)i);
        dci_visit_level(w, place, level + 1, at + i * size, view + i * size, state);
    }
}

/* Only now is it known where the struct that holds the array ends. */
static bool visit_flexible(dci_walker *w, dci_place *place, uintptr_t at, unsigned state)
{
    const dci_frame *top = place->frame;
    while (dci_outer(top))
        top = dci_outer(top);
    uintptr_t start = (uintptr_t)top->base.address;
    dci_target array = {.start = at, .form = place->step->forms[0]};
    w->insist = top->shape->revisable;
    bool known = dci_count(w, place, &array) && dci_size(w, place, &array);
    uint64_t bytes = dci_max(at - start + array.bytes, top->shape->head_bytes);
    const char *view = NULL;
    bool has_slots = array.form->leads_on && array.bytes;
    known = known && dci_admit(w, place, start, bytes) &&
            (!has_slots || dci_see(w, place, at, array.bytes, &view));
    w->insist = false;
    if (!known)
        return false;
    if (bytes)
        dci_add_extent(w, start, bytes, top->shape->whole->id);
    if (array.bytes && !(state & DCI_IN_UNION))
        dci_add_extent(w, at, array.bytes, array.form->id);
    if (w->walk->request->observer)
        dci_sight(w, &(dci_sighting){place, DCI_NOTE_LIVE, 0, start, bytes, top->shape->whole});
    if (has_slots) {
        size_t count = (size_t)array.count;
        visit_array(w, place, 0, at, view, 0, count, state);
        visit_array(w, place, 0, at, view, count, (size_t)array.capacity, state | DCI_IDLE);
    }
    return true;
}

/* Applies the member's DC_WHEN to `state`. False if there is nothing to visit for now. */
static bool pass_gate(dci_walker *w, const dci_place *place, uintptr_t at, const char *view,
                      unsigned *state)
{
    const dc_member *member = place->step->member;
    bool undecided = *state & DCI_UNDECIDED, holds = false;
    bool null = place->depth < member->level_count && !(member->flags & DC_MEMBER_SCRATCH) &&
                !dci_load_address(view);
    /* A NULL pointer's test is not run, unless that is harmless and tells a slot from a 0. */
    if (*state & (DCI_IDLE | DCI_DORMANT) ||
        (null && !(undecided && member->when->traits & DC_TRAIT_LOCAL))) {
        *state |= undecided ? DCI_DORMANT : DCI_IDLE;
        return true;
    }
    w->insist = undecided;
    bool tested = dci_test(w, place, member->when, at, &holds);
    w->insist = false;
    if (!tested && put_aside(w, place, at, view, *state))
        return false;
    *state = holds ? *state & ~(unsigned)DCI_UNDECIDED : *state | DCI_IDLE;
    return holds || !undecided;
}

void dci_visit_level(dci_walker *w, dci_place *place, unsigned level, uintptr_t at,
                     const char *view, unsigned state)
{
    const dci_step *step = place->step;
    const dc_member *member = step->member;
    place->depth = level;
    if (level == step->leading && member->when && !pass_gate(w, place, at, view, &state))
        return;
    if (level == member->level_count) {
        const dci_frame *outer = place->frame;
        dci_frame frame = {{(const void *)at, &outer->base},
                           step->inner,
                           view,
                           outer->ancestors,
                           place,
                           DCI_UNNUMBERED};
        visit_struct(w, &frame, state);
        return;
    }
    const dc_level *l = &member->levels[level];
    if (l->word == DC_WORD_ARRAY)
        visit_array(w, place, level, at, view, 0, l->length, state);
    else if (l->word != DC_WORD_FLEXIBLE)
        visit_pointer(w, place, at, view, state);
    else if (!(state & (DCI_IDLE | DCI_DORMANT)) && !visit_flexible(w, place, at, state))
        (void)put_aside(w, place, at, view, state);
}

/* False if an inexact walk has met this struct before, so that it has to start again. */
static bool is_reached_once(dci_walker *w, const dci_frame *frame)
{
    dci_shared_walk *walk = w->walk;
    uintptr_t at = (uintptr_t)frame->base.address;
    dci_marks *marks = dci_marks_of(&walk->visited, frame->shape->kin, at);
    if (!marks)
        return dci_walk_no_memory(w);
    if (!dci_set_marks(marks, dci_mark_bit(at), walk->shared))
        return true;
    if (!atomic_exchange(&walk->stop, true))
        walk->restart = true;
    return false;
}

static void visit_member(dci_walker *w, const dci_frame *frame, const dci_step *step,
                         unsigned state)
{
    dci_place place = {.frame = frame, .step = step};
    dci_visit_level(w, &place, 0, (uintptr_t)frame->base.address + step->offset,
                    frame->view + step->offset, state);
}

/* A skim has a source, and so one thread. */
static void record_union(dci_walker *w, const dci_frame *frame)
{
    uintptr_t at = (uintptr_t)frame->base.address;
    if (!dci_push_pair(&w->walk->survey->unions, at, at + frame->shape->type->size))
        (void)dci_walk_no_memory(w);
}

static void visit_struct(dci_walker *w, const dci_frame *frame, unsigned state)
{
    const dci_shape *shape = frame->shape;
    if (dci_needs_ancestors(shape) && !w->walk->exact && !(state & DCI_IDLE) &&
        !is_reached_once(w, frame))
        return;
    if (shape->type->kind == DC_KIND_UNION) {
        state |= DCI_IN_UNION | DCI_UNDECIDED;
        if (w->walk->request->skim && !(state & (DCI_IDLE | DCI_DORMANT)))
            record_union(w, frame);
    }
    for (const dci_step *step = shape->steps; step < shape->steps + shape->step_count; step++)
        if (!(w->quick && !state && step->direct && dci_follow_member(w, step, frame->view, 0, 1)))
            visit_member(w, frame, step, state);
}

static inline dci_frame frame_of(const dci_task *task, uint64_t element)
{
    const dci_form *form = task->form;
    const dci_place *via = task->place;
    bool numbered = via && form->array && (via->frame || via->root->count > 1);
    return (dci_frame){{(const void *)(task->at + element * form->size), NULL},
                       form->shape,
                       task->view + element * form->size,
                       task->ancestors,
                       via,
                       numbered ? task->index + (int64_t)element : DCI_UNNUMBERED};
}

void dci_visit_step(dci_walker *w, const dci_task *task, uint64_t element, const dci_step *step)
{
    dci_frame frame = frame_of(task, element);
    visit_member(w, &frame, step, 0);
}

static void visit_structs(dci_walker *w, const dci_task *task)
{
    const dci_shape *shape = task->form->shape;
    size_t size = task->form->size;
    if (!w->quick || !shape->all_direct || task->idle) {
        for (uint64_t i = 0; i < task->count; i++) {
            dci_frame frame = frame_of(task, i);
            visit_struct(w, &frame, task->idle ? DCI_IDLE : 0);
        }
        return;
    }
    for (const dci_step *step = shape->steps; step < shape->steps + shape->step_count; step++) {
        for (uint64_t i = 0; i < task->count; i++) {
            i += dci_follow_member(w, step, task->view + i * size, size, task->count - i);
            if (i < task->count)
                dci_visit_step(w, task, i, step);
        }
    }
}

static void visit_pointers(dci_walker *w, const dci_task *task)
{
    const dci_form *form = task->form;
    bool uniform = form->uniform && w->quick && !task->idle;
    dci_place place = *task->place;
    for (uint64_t i = 0; i < task->count && !dci_stopped(w); i++) {
        w->last_count = 0;
        dci_set_index(&place, form->level, task->index + (int64_t)i);
        dci_visit_level(w, &place, form->level + 1, task->at + i * form->size,
                        task->view + i * form->size, task->idle ? DCI_IDLE : 0);
        /* One row has shown the count of all. */
        if (uniform && w->last_count)
            i += dci_follow_rows(w, task->view + (i + 1) * form->size, task->count - i - 1,
                                 w->last_count, form->step->forms[form->level + 1]);
    }
}

void dci_visit_elements(dci_walker *w, const dci_task *task)
{
    const dci_task *outer = w->run;
    w->run = task;
    if (task->form->leads_on)
        visit_pointers(w, task);
    else
        visit_structs(w, task);
    w->run = outer;
}
