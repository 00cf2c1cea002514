/* Says which members of a struct matter to some bytes of it: those that lie there, and those whose
 * expressions read there. An expression that is one plain member says where it reads. Any other is
 * taken to read each member whose name is in its text. */
#include "walker.h"

static bool is_name_character(char c)
{
    return c == '_' || (c >= '0' && c <= '9') || ((c | 32) >= 'a' && (c | 32) <= 'z');
}

bool dci_mentions(const char *text, const char *name)
{
    size_t length = strlen(name);
    for (const char *at = strstr(text, name); at; at = strstr(at + 1, name))
        if ((at == text || !is_name_character(at[-1])) && !is_name_character(at[length]))
            return true;
    return false;
}

static bool mentions_member(const char *text, const dci_type *type, uintptr_t at,
                            const dci_ranges *bytes)
{
    for (const dci_member *m = type->members; m < type->members + type->member_count; m++) {
        uintptr_t start = at + m->offset;
        if (!dci_set_overlaps(bytes, (dci_range){start, start + dci_member_bytes(m)}))
            continue;
        if (*m->name ? dci_mentions(text, m->name) || dci_mentions(text, "dc_self")
                     : m->type && !m->level_count && mentions_member(text, m->type, start, bytes))
            return true;
    }
    return false;
}

static bool may_read(const dci_expression *e, const dci_frame *frame, const dci_ranges *bytes)
{
    if (!e)
        return false;
    uintptr_t member = (uintptr_t)frame->base.address + e->offset;
    if (e->traits & DC_TRAIT_MEMBER)
        return dci_set_overlaps(bytes, (dci_range){member, member + e->size});
    for (; frame; frame = dci_outer(frame))
        if (mentions_member(e->text, frame->shape->type, (uintptr_t)frame->base.address, bytes))
            return true;
    return false;
}

static bool levels_may_read(const dci_member *member, unsigned level, const dci_frame *frame,
                            const dci_ranges *bytes)
{
    for (const dci_level *l = member->levels + level; l < member->levels + member->level_count; l++)
        if (may_read(l->count, frame, bytes) || may_read(l->first, frame, bytes) ||
            may_read(l->capacity, frame, bytes) || may_read(l->reserve, frame, bytes))
            return true;
    return false;
}

bool dci_rows_may_read(const dci_path *path, const dci_ranges *addresses)
{
    return levels_may_read(path->field->member, path->depth + 1, path->frame, addresses);
}

static dci_frame inner_frame(const dci_frame *outer, const dci_field *field, uintptr_t at)
{
    return (dci_frame){.base = {(const void *)at, &outer->base}, .shape = field->inner};
}

/* Of an array of structs only the first is asked, since all read the same outside themselves. */
static bool field_may_read(const dci_frame *frame, const dci_field *field, const dci_ranges *bytes)
{
    const dci_member *member = field->member;
    if (may_read(member->when, frame, bytes) || may_read(member->raw_if, frame, bytes) ||
        levels_may_read(member, 0, frame, bytes))
        return true;
    for (size_t i = 0; i < member->choice_count; i++)
        if (may_read(member->choices[i].test, frame, bytes))
            return true;
    if (!field->inner || !field->inner->reads_outward)
        return false;
    dci_frame inner = inner_frame(frame, field, (uintptr_t)frame->base.address + field->offset);
    for (size_t i = 0; i < inner.shape->field_count; i++)
        if (field_may_read(&inner, &inner.shape->fields[i], bytes))
            return true;
    return false;
}

static dci_range range_of(const dci_frame *frame, const dci_field *field)
{
    uintptr_t at = (uintptr_t)frame->base.address + field->offset;
    bool is_open = dci_is_flexible(field->member) || (field->inner && field->inner->whole);
    size_t size = field->member->is_vector_data ? field->owner->type->size : field->member->size;
    return (dci_range){at, is_open ? UINT64_MAX : at + size};
}

dci_range dci_window_on(const dci_guide *guide, const dci_frame *frame, const dci_field *field)
{
    if (guide->changed && field_may_read(frame, field, guide->changed))
        return (dci_range){0, UINT64_MAX};
    bool matters = !guide->changed || field->inner;
    return matters && dci_overlap(range_of(frame, field), guide->opening->window)
               ? guide->opening->window
               : (dci_range){0};
}

bool dci_names_pointer(const dci_guide *guide)
{
    const dci_opening *opening = guide->opening;
    const uint64_t bytes = opening ? opening->named_bytes : 0;
    if (!bytes)
        return false;
    /* An optional is named along with the container in it. */
    for (const dci_frame *frame = guide->path->frame; frame && frame->shape->type->container;
         frame = dci_outer(frame))
        if (frame->shape->type->size == bytes &&
            ((uintptr_t)frame->base.address - opening->window.from) % bytes == 0)
            return true;
    return bytes == sizeof(void *);
}

static bool frame_needs_visit(const dci_frame *frame, dci_range range)
{
    const dci_ranges bytes = {&range, 1, 0};
    const dci_shape *shape = frame->shape;
    for (const dci_field *field = shape->fields; field < shape->fields + shape->field_count;
         field++) {
        if (field_may_read(frame, field, &bytes))
            return true;
        dci_range member = range_of(frame, field);
        if (!dci_overlap(member, range) ||
            (dci_is_flexible(field->member) && field->forms[0]->plain))
            continue;
        uint64_t size = field->inner ? field->inner->type->size : 0;
        if (!size || field->inner->whole || range.from < member.from)
            return true;
        uintptr_t at = range.from - (range.from - member.from) % size;
        dci_frame inner = inner_frame(frame, field, at);
        if (range.to > at + size || frame_needs_visit(&inner, range))
            return true;
    }
    return false;
}

bool dci_needs_visit(const dci_form *form, dci_range within)
{
    if (!form->shape)
        return form->leads_on;
    return (within.to > form->size && !form->flexible) ||
           frame_needs_visit(&(dci_frame){.shape = form->shape}, within);
}

static bool add_visited_members(dci_ranges *addresses, const dci_shape *shape, uintptr_t at)
{
    const dci_type *type = shape->type;
    for (const dci_member *m = type->members; m < type->members + type->member_count; m++) {
        dci_range member = {m->offset, dci_min(m->offset + dci_member_bytes(m), type->head_bytes)};
        if (frame_needs_visit(&(dci_frame){.shape = shape}, member) &&
            !dci_add_range(addresses, at + member.from, at + member.to))
            return false;
    }
    return true;
}

bool dci_add_visited_bytes(dci_ranges *addresses, const dci_shape *shape, dci_range elements)
{
    if (!dci_is_seen_in_part(shape))
        return dci_add_range(addresses, elements.from, elements.to);
    for (uintptr_t at = elements.from; at < elements.to; at += shape->type->head_bytes)
        if (!add_visited_members(addresses, shape, at))
            return false;
    return true;
}

dci_answer dci_see_for_visit(dci_source *source, dci_pool *pool, const dci_shape *shape,
                             dci_range elements, const char **view)
{
    if (!dci_is_seen_in_part(shape))
        return source->see(source, elements.from, elements.to - elements.from, view);
    dci_ranges members = {0};
    char *out = dci_pool_take(pool, elements.to - elements.from);
    dci_answer answer = out && dci_add_visited_bytes(&members, shape, elements)
                            ? DCI_YES
                            : dci_refuse_for_memory(source);
    DCI_EACH (member, &members) {
        if (answer == DCI_YES)
            answer = source->see(source, member->from, member->to - member->from, view);
        if (answer == DCI_YES)
            dci_copy_overlap(out, elements, *view, *member);
    }
    DCI_FREE(&members);
    *view = out;
    return answer;
}

bool dci_add_counts_beside(dci_ranges *addresses, const dci_path *path)
{
    const dci_member *member = path->field->member;
    if (path->depth != member->leading)
        return true;
    for (const dci_level *l = member->levels + path->depth;
         l < member->levels + member->level_count; l++) {
        const dci_expression *all[] = {l->count, l->first, l->capacity, l->reserve};
        for (size_t i = 0; i < sizeof all / sizeof *all && l->word != DC_WORD_UNTIL; i++) {
            if (!all[i] || !(all[i]->traits & DC_TRAIT_MEMBER))
                continue;
            uintptr_t at = (uintptr_t)path->frame->base.address + all[i]->offset;
            if (!dci_add_range(addresses, at, at + all[i]->size))
                return false;
        }
    }
    return true;
}
