/* Passes on what the walk has found of a slot: as an edge to a guide, or else as a note, and as an
 * observation. Most slots need no note, since the form of their extent says all.
 *
 * Two kinds of member are several slots. A vector has two ends behind its data, and a member that
 * is left behind has a slot for each word. An observer sees only the first of them. */
#include "walker.h"

static void pass_on(dci_walker *w, const dci_path *path, dci_note note, bool is_needed,
                    dci_target *target, uintptr_t value)
{
    note.shift = target->shift;
    if (w->request->guide) {
        const uint64_t tag_mask = dci_noted_tag_mask(w->request->catalog, &note);
        dci_ask_guide(w, path,
                      (dci_edge){.slot = note.at,
                                 .value = value & ~tag_mask,
                                 .tag_mask = tag_mask,
                                 .kind = note.kind,
                                 .in_union = note.in_union,
                                 .section = note.section,
                                 .raw_answer = note.raw_answer,
                                 .vector_word = note.vector_word},
                      target);
    } else if (is_needed || w->request->note_all) {
        DCI_WALK_PUSH(w, &w->own.notes, note);
    }
}

/* Passes on a vector's end and capacity. Both are shifted from the data by the vector's size, as a
 * DC_SECTION is by its first subscript. */
static void pass_on_ends(dci_walker *w, const dci_path *path, dci_note data, bool is_needed,
                         unsigned state, const char *view)
{
    const dci_role role = state & DCI_UNFOLLOWED ? DCI_ROLE_UNFOLLOWED : DCI_ROLE_EMPTY;
    const uintptr_t start = dci_load_address(view);
    const uint64_t bytes =
        start && dci_vector_bytes(view) < DCI_MAX_BYTES ? dci_vector_bytes(view) : 0;
    for (dci_vector_word word = DCI_VECTOR_END; word <= DCI_VECTOR_CAPACITY; word++) {
        dci_note end = data;
        end.at += dci_vector_offset(word);
        end.vector_word = word;
        end.section = true;
        dci_target target = {.start = start,
                             .shift = -(int64_t)bytes,
                             .form = start && data.kind != DCI_NOTE_SCRATCH
                                         ? w->request->catalog->forms.data[role]
                                         : NULL};
        /* A copy has no spare capacity, unless a kernel has changed that. */
        const bool is_copy = w->request->goal != DCI_FIND_ALL;
        pass_on(w, path, end, is_needed, &target,
                is_copy ? dci_load_address(view + dci_vector_offset(word)) : start + bytes);
    }
}

/* Covers the member with slots, whose `shift` is their size. The last may be less than a word. */
static void pass_on_left_behind(dci_walker *w, const dci_path *path, dci_note note)
{
    const uintptr_t end = note.at + path->field->member->size;
    for (; note.at < end && note.kind == DCI_NOTE_HOST; note.at += sizeof(void *))
        pass_on(w, path, note, true,
                &(dci_target){.shift = (int64_t)dci_min(end - note.at, sizeof(void *))}, 0);
}

void dci_keep_arrow(dci_walker *w, uintptr_t slot, const dci_target *t)
{
    const dci_form *form = t->form;
    bool is_usual = form->role >= DCI_ROLE_EXTENT && !t->shift;
    if (form->role == DCI_ROLE_REF || (is_usual && w->request->arrows != DCI_ALL_ARROWS))
        return;
    DCI_WALK_PUSH(w, &w->own.arrows,
                  (dci_arrow){slot, t->shift, dci_make_extent(t->start, t->bytes, form->id)});
    uint64_t used = form->counted ? (uint64_t)t->count * form->scale * form->size : 0;
    if (used)
        DCI_WALK_PUSH(
            w, &w->own.arrows,
            (dci_arrow){slot, t->shift, dci_make_extent(t->start, used, form->counted->id)});
}

void dci_record_slot(dci_walker *w, const dci_path *path, dci_note slot, unsigned state,
                     dci_target *target, const char *view)
{
    const dci_field *field = path->field;
    const dci_member *member = field->member;
    const bool is_outermost = path->depth == member->leading;
    const bool is_needed = slot.kind != DCI_NOTE_UNKNOWN &&
                           (state & DCI_IN_UNION || dci_needs_note(member, path->depth));
    const dci_request *request = w->request;
    w->own.saw_unfollowed |= slot.kind == DCI_NOTE_UNFOLLOWED;
    if (!is_needed && !field->tag_number && !request->note_all && !request->guide &&
        !request->arrows && !request->observer)
        return;
    /* A union without any DC_WHEN, such as one of DC_HOST pointers, has no tag to change. */
    slot.in_union = (state & (DCI_IN_UNION | DCI_UNDECIDED)) == DCI_IN_UNION ||
                    (is_outermost && member->raw_if);
    slot.section = member->levels[path->depth].first != NULL;
    slot.tag_number = is_outermost ? field->tag_number : 0;
    slot.vector_word = is_outermost && member->is_vector_data ? DCI_VECTOR_DATA : DCI_NO_VECTOR;
    if ((state & (DCI_NOT_RAW | DCI_IN_UNION)) == DCI_NOT_RAW)
        slot.raw_answer = DCI_SAID_POINTER;
    /* A send asks whether the host has changed a resident pointer, which includes its tag. */
    if (slot.tag_number && dci_says_resident(field, path->depth))
        dci_keep_read(w, slot.at, view, sizeof(void *), 1, 0);
    if (member->flags & DC_MEMBER_LEFT_BEHIND) {
        pass_on_left_behind(w, path, slot);
    } else {
        /* The host's scratch pointer is never read. */
        const bool is_read = w->request->guide && (slot.kind != DCI_NOTE_SCRATCH || w->source);
        pass_on(w, path, slot, is_needed, target, is_read ? dci_load_address(view) : 0);
    }
    if (slot.vector_word)
        pass_on_ends(w, path, slot, is_needed, state, view);
    if (w->request->arrows && target->form)
        dci_keep_arrow(w, slot.at, target);
    if (w->request->observer)
        dci_observe(w, &(dci_observation){path, slot.kind, slot.at, target->start, target->bytes,
                                          target->form});
}

/* The size is kept as a count even where no pointer has asked for it. A long string keeps its
 * capacity in the word behind its size, and the host's destructor trusts that too. */
void dci_record_size(dci_walker *w, const dci_frame *frame)
{
    const dci_type *type = frame->shape->type;
    const dci_member *size = type->size_member;
    const uintptr_t at = (uintptr_t)frame->base.address + size->offset;
    const char *view = frame->view + size->offset;
    const bool has_capacity =
        type->container == DC_CONTAINER_STRING && dci_load_address(frame->view) != at + size->size;
    const size_t bytes = has_capacity ? 2 * size->size : size->size;
    const dci_path path = {.frame = frame, .field = frame->shape->fields};
    dci_keep_read(w, at, view, bytes, 1, 0);
    if (w->request->shows_sizes && w->request->guide)
        dci_ask_guide(w, &path, (dci_edge){.slot = at, .size_view = view},
                      &(dci_target){.bytes = bytes});
    else if (w->request->shows_sizes)
        dci_observe(w, &(dci_observation){&path, DCI_NOTE_UNKNOWN, at, 0, bytes, NULL});
}
