#include "census.h"

#include "base/error.h"

static uintptr_t address_of(const dci_frame *frame, const dci_field *field)
{
    return (uintptr_t)frame->base.address + field->offset;
}

/* The address in a field that is one pointer, without its tag. */
static uintptr_t value_of(const dci_frame *frame, const dci_field *field)
{
    return dci_load_address(frame->view + field->offset) & ~field->member->tag_mask;
}

/* Lists the extent as a row, if its pointer lies in an array of pointers. */
static bool add_row(dci_census *census, const dci_observation *seen)
{
    const dci_path *path = seen->path;
    const dci_member *member = path->field->member;
    dci_row row = {.addresses = {seen->start, seen->start + seen->bytes},
                   .array = address_of(path->frame, path->field),
                   .level = path->depth,
                   .is_flexible = seen->form->flexible};
    /* The elements of a root that is a typedef of a pointer are an array of pointers too. */
    if (path->frame->shape->type->kind == DC_KIND_ALIAS)
        return DCI_PUSH(&census->rows, row);
    if (!path->depth)
        return true;
    row.array_is_member = member->leading;
    if (!member->leading)
        row.array =
            value_of(path->frame, path->field) + (uint64_t)path->index[0] * member->levels[0].size;
    return DCI_PUSH(&census->rows, row);
}

static bool names_both(const dci_expression *e, const dci_member *a, const dci_member *b)
{
    return e && !(e->traits & DC_TRAIT_MEMBER) && *a->name && *b->name &&
           dci_mentions(e->text, a->name) && dci_mentions(e->text, b->name);
}

static bool is_end_of(const dci_member *end, const dci_member *begin)
{
    const dci_level *l = begin->levels;
    return end->level_count && end->levels[0].word == DC_WORD_REF &&
           (names_both(l->count, begin, end) || names_both(l->capacity, begin, end) ||
            names_both(l->reserve, begin, end));
}

/* Lists the members beside `seen` that are its ends; see census.h. `seen` is a member that is one
 * pointer, and whose count has been worked out. */
static bool add_ends(dci_census *census, const dci_observation *seen)
{
    const dci_frame *frame = seen->path->frame;
    const dci_shape *shape = frame->shape;
    for (const dci_field *end = shape->fields; end < shape->fields + shape->field_count; end++) {
        if (!is_end_of(end->member, seen->path->field->member) ||
            value_of(frame, end) != seen->start + seen->bytes)
            continue;
        uintptr_t slot = address_of(frame, end);
        if (seen->bytes
                ? !DCI_PUSH(&census->ends, (dci_live_slot){slot, seen->start})
                : !DCI_PUSH(&census->null_ends, (dci_null_slot){slot, end->member->tag_mask}))
            return false;
    }
    return true;
}

static bool add_slot(dci_census *census, const dci_observation *seen)
{
    const dci_member *member = seen->path->field->member;
    if (seen->kind == DCI_NOTE_UNKNOWN || member->flags & DC_MEMBER_LEFT_BEHIND ||
        (seen->kind == DCI_NOTE_HOST && census->keeps_host_pointers))
        return true;
    bool is_counted = seen->bytes || (seen->form && seen->form->role == DCI_ROLE_EMPTY);
    if (is_counted && !seen->path->depth && !add_ends(census, seen))
        return false;
    if (seen->kind != DCI_NOTE_FOLLOWED)
        return DCI_PUSH(&census->nulls,
                        (dci_null_slot){seen->slot, dci_tag_mask_of(member, seen->path->depth)});
    if (seen->bytes && census->lists_rows && !add_row(census, seen))
        return false;
    return !seen->form || DCI_PUSH(&census->pointers, (dci_live_slot){seen->slot, seen->start});
}

static dc_status observe(dci_observer *observer, const dci_observation *seen)
{
    dci_census *census = (dci_census *)observer;
    if (seen->bytes &&
        !DCI_PUSH(&census->extents, dci_make_extent(seen->start, seen->bytes, seen->form->id)))
        return DCI_NO_MEMORY();
    /* What has no slot is a root or, if it has a frame, a whole struct with a flexible array. */
    bool added = true;
    if (seen->slot)
        added = add_slot(census, seen);
    else if (seen->path->frame && census->lists_rows)
        added = dci_add_range(&census->flexible_structs, seen->start, seen->start + seen->bytes);
    return added ? DC_OK : DCI_NO_MEMORY();
}

void dci_open_census(dci_census *census, dci_request *request)
{
    /* A DC_HOST pointer means something only in a copy of this program's own memory. */
    *census = (dci_census){.observer = {observe},
                           .keeps_host_pointers = !request->source,
                           .lists_rows = request->options->flags & DC_MALLOC_BLOCKS};
    request->observer = &census->observer;
}

void dci_close_census(dci_census *census)
{
    DCI_FREE(&census->extents);
    DCI_FREE(&census->rows);
    DCI_FREE(&census->flexible_structs);
    DCI_FREE(&census->nulls);
    DCI_FREE(&census->pointers);
    DCI_FREE(&census->null_ends);
    DCI_FREE(&census->ends);
}
