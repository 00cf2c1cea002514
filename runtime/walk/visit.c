/* Goes through an element's members, down to each slot. The recursion follows the types, never
 * the data: what a pointer leads to becomes a task. */
#include "walker.h"

static void visit_struct(dci_walker *w, const dci_frame *frame, unsigned state);

/* If the source has asked for time, the same visit is made again after the next fetch. */
static bool put_aside(dci_walker *w, const dci_path *path, uintptr_t at, const char *view,
                      unsigned state)
{
    if (!w->missed)
        return false;
    dci_retry retry = {dci_keep_path(&w->own.pool, path), at, view, state, w->tested};
    w->missed = false;
    w->tested = 0;
    if (!retry.path || !DCI_PUSH(&w->retries, retry))
        (void)dci_walk_no_memory(w);
    return true;
}

/* The layout must know where the pointer points, though nothing is copied for it. */
static void add_empty_extent(dci_walker *w, dci_target *target, dci_role role)
{
    target->form = w->request->catalog->forms.data[role];
    dci_add_extent(w, target->start, 0, role);
}

static void defer_scratch(dci_walker *w, const dci_path *path, uintptr_t slot)
{
    dci_path *kept = dci_keep_path(&w->own.pool, path);
    if (!kept || !DCI_PUSH(&w->scratch_members, (dci_scratch_member){slot, kept}))
        (void)dci_walk_no_memory(w);
}

static uintptr_t load_pointer(const dci_path *path, const char *view)
{
    return dci_load_address(view) & ~dci_tag_mask_of(path->field->member, path->depth);
}

/* For a locked pointer that is NULL. 0 unless its counts are safe to evaluate. */
static uint64_t bytes_asked_of_null(dci_walker *w, const dci_path *path)
{
    const dci_level *l = &path->field->member->levels[path->depth];
    const dci_expression *count = l->capacity ? l->capacity : l->count;
    int64_t value = 0;
    if (dci_is_locked(path->field, path->depth) && count && count->traits & DC_TRAIT_LOCAL &&
        l->word != DC_WORD_UNTIL && dci_evaluate(w, path, count, &value) && value > 0)
        return dci_min((uint64_t)value, DCI_MAX_BYTES / dci_max(l->size, 1)) * l->size;
    return 0;
}

static void visit_pointer(dci_walker *w, dci_path *path, uintptr_t slot, const char *view,
                          unsigned state)
{
    const dci_member *member = path->field->member;
    dc_word word = member->levels[path->depth].word;
    dci_target target = {0};
    dci_note_kind kind = state & DCI_UNFOLLOWED ? DCI_NOTE_UNFOLLOWED : DCI_NOTE_FOLLOWED;
    bool followed = false;
    if (state & DCI_TAG_UNKNOWN) {
        kind = DCI_NOTE_UNKNOWN;
    } else if (word == DC_WORD_HOST) {
        kind = DCI_NOTE_HOST;
    } else if (member->flags & DC_MEMBER_SCRATCH) {
        if (kind == DCI_NOTE_FOLLOWED && w->request->scratch_limit)
            defer_scratch(w, path, slot);
        kind = DCI_NOTE_SCRATCH;
    } else if ((target.start = load_pointer(path, view)) == 0) {
        /* NULL stays NULL. */
        if (w->request->shows_sizes && w->request->observer && kind == DCI_NOTE_FOLLOWED)
            target.bytes = bytes_asked_of_null(w, path);
    } else if (kind == DCI_NOTE_UNFOLLOWED || word == DC_WORD_REF) {
        add_empty_extent(w, &target,
                         kind == DCI_NOTE_UNFOLLOWED ? DCI_ROLE_UNFOLLOWED : DCI_ROLE_REF);
    } else if (!dci_aim(w, path, slot, &target)) {
        if (put_aside(w, path, slot, view, state))
            return;
    } else if (!target.form) {
        kind = DCI_NOTE_UNFOLLOWED;
        add_empty_extent(w, &target, DCI_ROLE_EMPTY);
    } else {
        followed = true;
    }
    dci_record_slot(w, path, (dci_note){.at = slot, .kind = kind}, state, &target, view);
    if (followed)
        dci_reach(w, path, &target);
}

/* Visits elements `from` to `to` of an array at `at`, whose dimension is `level`. */
static void visit_array(dci_walker *w, dci_path *path, unsigned level, uintptr_t at,
                        const char *view, size_t from, size_t to, unsigned state)
{
    size_t size = path->field->member->levels[level].size;
    dci_range window = w->window;
    if (window.to && size) {
        from = dci_max(from, (dci_max(window.from, at) - at) / size);
        to = dci_min(to, dci_divide_up(dci_max(window.to, at) - at, size));
    }
    for (size_t i = from; i < to && !dci_stopped(w); i++) {
        dci_set_index(path, level, (int64_t)i);
        dci_visit_level(w, path, level + 1, at + i * size, view + i * size, state);
    }
}

/* The extent of the whole struct is made here, since only the count says where it ends. */
static bool visit_flexible(dci_walker *w, dci_path *path, uintptr_t at, unsigned state)
{
    const dci_frame *top = path->frame;
    while (dci_outer(top))
        top = dci_outer(top);
    uintptr_t start = (uintptr_t)top->base.address;
    dci_target array = {.start = at, .form = path->field->forms[0]};
    w->strict = top->shape->type->has_variable_slots && w->request->goal == DCI_FIND_SLOTS;
    bool known = dci_count(w, path, &array) && dci_size(w, path, &array);
    uint64_t bytes = dci_max(at - start + array.bytes, top->shape->type->head_bytes);
    const char *view = NULL;
    bool has_slots = array.form->leads_on && array.bytes;
    known = known && dci_admit(w, path, start, bytes) &&
            (!has_slots || dci_see(w, path, at, array.bytes, &view));
    w->strict = false;
    if (!known)
        return false;
    if (bytes)
        dci_add_extent(w, start, bytes, top->shape->whole->id);
    if (bytes && w->request->arrows)
        dci_keep_arrow(w, 0,
                       &(dci_target){.start = start, .bytes = bytes, .form = top->shape->whole});
    if (array.bytes && !(state & DCI_IN_UNION))
        dci_add_extent(w, at, array.bytes, array.form->id);
    if (w->request->observer)
        dci_observe(
            w, &(dci_observation){path, DCI_NOTE_FOLLOWED, 0, start, bytes, top->shape->whole});
    if (w->request->guide)
        dci_ask_guide(w, path, (dci_edge){.value = start, .kind = DCI_NOTE_FOLLOWED},
                      &(dci_target){.start = start, .bytes = bytes, .form = top->shape->whole});
    if (has_slots) {
        size_t count = (size_t)array.count;
        visit_array(w, path, 0, at, view, 0, count, state);
        visit_array(w, path, 0, at, view, count, (size_t)array.capacity, state | DCI_UNFOLLOWED);
    }
    return true;
}

/* Applies the member's DC_WHEN to `state`. False if there is nothing to visit for now. */
static bool apply_when(dci_walker *w, const dci_path *path, uintptr_t at, const char *view,
                       unsigned *state)
{
    const dci_member *member = path->field->member;
    bool undecided = *state & DCI_UNDECIDED, holds = false;
    bool null = path->depth < member->level_count &&
                !(member->flags & (DC_MEMBER_SCRATCH | DC_MEMBER_LEFT_BEHIND)) &&
                !load_pointer(path, view);
    /* The test of a NULL pointer may read what isn't there, so it is not run. The exception is a
     * harmless test in a union, which says whether the zeros are a slot or some other member. */
    if (*state & (DCI_UNFOLLOWED | DCI_TAG_UNKNOWN) ||
        (null && !(undecided && member->when->traits & DC_TRAIT_LOCAL))) {
        *state |= undecided ? DCI_TAG_UNKNOWN : DCI_UNFOLLOWED;
        return true;
    }
    w->strict = undecided && w->request->goal == DCI_FIND_SLOTS;
    bool tested = dci_test(w, path, member->when, at, &holds);
    w->strict = false;
    if (!tested && put_aside(w, path, at, view, *state))
        return false;
    *state = holds ? *state & ~(unsigned)DCI_UNDECIDED : *state | DCI_UNFOLLOWED;
    return holds || !undecided;
}

/* Applies the member's DC_RAW_IF, which reads like a union of a pointer and plain bytes. `outer` is
 * the state before its DC_WHEN. False if there is no slot to visit for now. */
static bool apply_raw_if(dci_walker *w, const dci_path *path, uintptr_t at, const char *view,
                         unsigned outer, unsigned *state)
{
    const dci_expression *test = path->field->member->raw_if;
    const bool is_harmless = test->traits & DC_TRAIT_LOCAL;
    bool holds = false;
    if (*state & (DCI_TAG_UNKNOWN | DCI_NOT_RAW) ||
        (!is_harmless && (outer & DCI_UNFOLLOWED || !dci_load_address(view))))
        return true;
    w->strict = w->request->goal == DCI_FIND_SLOTS;
    bool tested = dci_test(w, path, test, at, &holds);
    w->strict = false;
    if (!tested && put_aside(w, path, at, view, outer))
        return false;
    if (!holds) {
        *state |= DCI_NOT_RAW;
        return true;
    }
    /* In a real union the bytes are as those of a member that is not active. */
    const dci_note raw = {.at = at, .raw_answer = is_harmless ? DCI_SAID_RAW : DCI_SAID_RAW_IF_SET};
    if (!(*state & DCI_IN_UNION))
        dci_record_slot(w, path, raw, *state, &(dci_target){0}, view);
    return false;
}

static bool apply_tests(dci_walker *w, const dci_path *path, uintptr_t at, const char *view,
                        unsigned *state)
{
    const dci_member *member = path->field->member;
    const unsigned outer = *state;
    return (!member->when || apply_when(w, path, at, view, state)) &&
           (!member->raw_if || apply_raw_if(w, path, at, view, outer, state));
}

static void visit_after_tests(dci_walker *w, dci_path *path, unsigned level, uintptr_t at,
                              const char *view, unsigned state)
{
    const dci_field *field = path->field;
    const dci_member *member = field->member;
    if (level == member->level_count) {
        const dci_frame *outer = path->frame;
        dci_frame frame = {{(const void *)at, &outer->base},
                           field->inner,
                           view,
                           outer->ancestors,
                           path,
                           DCI_UNNUMBERED};
        visit_struct(w, &frame, state);
        return;
    }
    const dci_level *l = &member->levels[level];
    if (l->word == DC_WORD_ARRAY)
        visit_array(w, path, level, at, view, 0, l->length, state);
    else if (l->word != DC_WORD_FLEXIBLE)
        visit_pointer(w, path, at, view, state);
    else if (!(state & (DCI_UNFOLLOWED | DCI_TAG_UNKNOWN)) && !visit_flexible(w, path, at, state))
        (void)put_aside(w, path, at, view, state);
}

void dci_visit_level(dci_walker *w, dci_path *path, unsigned level, uintptr_t at, const char *view,
                     unsigned state)
{
    dci_guide *guide = w->request->guide;
    const size_t earlier_reads = guide ? guide->pending_reads : 0;
    path->depth = level;
    if (level != path->field->member->leading || apply_tests(w, path, at, view, &state))
        visit_after_tests(w, path, level, at, view, state);
    /* A test may lead to no edge, as in a union's inactive member. What it has read must not pass
     * for a count of whichever pointer comes next. */
    if (guide && guide->pending_reads > earlier_reads) {
        guide->disown(guide, guide->pending_reads - earlier_reads);
        guide->pending_reads = earlier_reads;
    }
}

/* False if the walk has met this struct before, so that it must start again with every_path. */
static bool is_reached_once(dci_walker *w, const dci_frame *frame)
{
    dci_shared_walk *walk = w->walk;
    uintptr_t at = (uintptr_t)frame->base.address;
    dci_bits *word = dci_word_of(&walk->visited, frame->shape->struct_id, at);
    if (!word)
        return dci_walk_no_memory(w);
    if (!dci_set_bits(word, dci_bit_of(at), walk->shared))
        return true;
    if (!atomic_exchange(&walk->stop, true))
        walk->restart = true;
    return false;
}

static void visit_member(dci_walker *w, const dci_frame *frame, const dci_field *field,
                         unsigned state)
{
    dci_path path = {.frame = frame, .field = field};
    dci_visit_level(w, &path, 0, (uintptr_t)frame->base.address + field->offset,
                    frame->view + field->offset, state);
}

static void visit_in_opening(dci_walker *w, const dci_frame *frame, const dci_field *field,
                             unsigned state)
{
    dci_range outer = w->window;
    w->window = dci_window_on(w->request->guide, frame, field);
    if (w->window.to)
        visit_member(w, frame, field, state);
    w->window = outer;
}

static void visit_struct(dci_walker *w, const dci_frame *frame, unsigned state)
{
    const dci_shape *shape = frame->shape;
    uintptr_t at = (uintptr_t)frame->base.address;
    if (dci_needs_ancestors(shape) && !w->walk->every_path && !(state & DCI_UNFOLLOWED) &&
        !is_reached_once(w, frame))
        return;
    if (shape->type->kind == DC_KIND_UNION) {
        state |= DCI_IN_UNION | DCI_UNDECIDED;
        if (w->request->note_all && w->request->goal != DCI_FIND_ALL &&
            !(state & (DCI_UNFOLLOWED | DCI_TAG_UNKNOWN)))
            DCI_WALK_PUSH(w, &w->own.unions, (dci_range){at, at + shape->type->size});
    }
    if (shape->type->size_member && !(state & (DCI_UNFOLLOWED | DCI_TAG_UNKNOWN)))
        dci_record_size(w, frame);
    for (const dci_field *field = shape->fields; field < shape->fields + shape->field_count;
         field++)
        if (w->window.to && w->request->guide)
            visit_in_opening(w, frame, field, state);
        else if (!(w->fast && !state && field->direct &&
                   dci_follow_member(w, field, at, frame->view, 0, 1)))
            visit_member(w, frame, field, state);
}

static inline dci_frame frame_of(const dci_task *task, uint64_t element)
{
    const dci_form *form = task->form;
    const dci_path *via = task->path;
    bool numbered =
        via && form->array && (via->frame || via->root->count > 1 || dci_is_nested(via->root));
    return (dci_frame){{(const void *)(task->at + element * form->size), NULL},
                       form->shape,
                       task->view + element * form->size,
                       task->ancestors,
                       via,
                       numbered ? task->index + (int64_t)element : DCI_UNNUMBERED};
}

void dci_visit_field(dci_walker *w, const dci_task *task, uint64_t element, const dci_field *field)
{
    dci_frame frame = frame_of(task, element);
    visit_member(w, &frame, field, 0);
}

static void visit_structs(dci_walker *w, const dci_task *task)
{
    const dci_shape *shape = task->form->shape;
    size_t size = task->form->size;
    if (!w->fast || !shape->all_direct || task->unfollowed) {
        for (uint64_t i = 0; i < task->count; i++) {
            dci_frame frame = frame_of(task, i);
            visit_struct(w, &frame, task->unfollowed ? DCI_UNFOLLOWED : 0);
        }
        return;
    }
    for (const dci_field *field = shape->fields; field < shape->fields + shape->field_count;
         field++) {
        for (uint64_t i = 0; i < task->count; i++) {
            i += dci_follow_member(w, field, task->at + i * size, task->view + i * size, size,
                                   task->count - i);
            if (i < task->count)
                dci_visit_field(w, task, i, field);
        }
    }
}

static void visit_pointers(dci_walker *w, const dci_task *task)
{
    const dci_form *form = task->form;
    bool uniform = form->uniform && w->fast && !task->unfollowed;
    dci_path path = *task->path;
    for (uint64_t i = 0; i < task->count && !dci_stopped(w); i++) {
        w->last_count = 0;
        dci_set_index(&path, form->level, task->index + (int64_t)i);
        dci_visit_level(w, &path, form->level + 1, task->at + i * form->size,
                        task->view + i * form->size, task->unfollowed ? DCI_UNFOLLOWED : 0);
        /* All rows have the same count, so the first one that is followed gives it. */
        if (uniform && w->last_count)
            i += dci_follow_rows(w, task->view + (i + 1) * form->size, task->count - i - 1,
                                 w->last_count, form->field->forms[form->level + 1]);
    }
}

void dci_visit_elements(dci_walker *w, const dci_task *task)
{
    const dci_task *outer = w->task;
    w->task = task;
    if (task->form->leads_on)
        visit_pointers(w, task);
    else
        visit_structs(w, task);
    w->task = outer;
}
