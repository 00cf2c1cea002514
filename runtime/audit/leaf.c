/* From an address in some elements down to the number or pointer that it lies in. The walk knows
 * only the members that hold pointers, so this goes by the types. */
#include "auditor.h"

#include <ctype.h>
#include <inttypes.h>

bool dci_is_integer(const dci_type *type)
{
    return type && type->kind == DC_KIND_SCALAR && (*type->name == 'i' || *type->name == 'u') &&
           isdigit((unsigned char)type->name[1]);
}

/* Whether it has a pointer at any depth, even one that is DC_RAW. */
static bool holds_pointers(const dci_type *type)
{
    for (const dci_member *m = type->members; m < type->members + type->member_count; m++)
        if (!dci_is_by_value(m) || (m->type && holds_pointers(m->type)))
            return true;
    return false;
}

static bool may_have_stale_bytes(const dci_type *type)
{
    return type->container == DC_CONTAINER_STRING || type->container == DC_CONTAINER_OPTIONAL ||
           (type->kind == DC_KIND_UNION && holds_pointers(type));
}

/* Of a union's members, the first that has the byte. */
static const dci_member *member_at(const dci_type *type, uint64_t offset)
{
    for (const dci_member *m = type->members; m < type->members + type->member_count; m++)
        if (offset - m->offset < dci_member_bytes(m))
            return m;
    return NULL;
}

/* Moves the leaf from the start of an array to its element at `at`. */
static void enter_element(dci_leaf *leaf, uintptr_t at, uint64_t size)
{
    const uint64_t index = (at - leaf->start) / size;
    dci_append_text(leaf->name, "[%" PRIu64 "]", index);
    leaf->start += index * size;
}

static void enter_member(dci_leaf *leaf, uintptr_t at, const dci_member *member)
{
    leaf->may_be_stale |= may_have_stale_bytes(leaf->type);
    leaf->array_start = leaf->start += member->offset;
    leaf->array_end = leaf->start + dci_member_bytes(member);
    if (*member->name && !dci_hides_members(leaf->type))
        dci_append_text(leaf->name, ".%s", member->name);
    for (unsigned level = 0; level < member->leading; level++)
        enter_element(leaf, at, member->levels[level].size);
    leaf->is_pointer = !dci_is_by_value(member);
    leaf->type = leaf->is_pointer ? NULL : member->type;
    leaf->is_resident |= (member->flags & DC_MEMBER_RESIDENT) != 0;
    leaf->stays |= member->flags & (DC_MEMBER_SCRATCH | DC_MEMBER_LEFT_BEHIND) ||
                   (leaf->is_pointer && member->levels[member->leading].word == DC_WORD_HOST);
}

bool dci_find_leaf(const dci_elements *e, uintptr_t at, dci_leaf *leaf)
{
    const uint64_t index = (at - e->addresses.from) / e->size;
    *leaf = (dci_leaf){.type = e->type,
                       .node = e->form->shape && !e->form->shape->is_finite ? e->type : NULL,
                       .start = e->addresses.from + index * e->size,
                       .array_start = e->addresses.from,
                       .array_end = e->addresses.to,
                       .is_pointer = e->are_pointers};
    if (e->addresses.to - e->addresses.from > e->size || (e->path->frame && e->form->array))
        dci_append_text(leaf->name, "[%" PRId64 "]", e->first_index + (int64_t)index);
    if (e->type && e->type->size && e->type->size < e->size)
        enter_element(leaf, at, e->type->size);
    while (leaf->type && leaf->type->kind != DC_KIND_SCALAR) {
        const dci_member *member = member_at(leaf->type, at - leaf->start);
        if (!member)
            return false;
        enter_member(leaf, at, member);
    }
    leaf->is_resident &= leaf->is_pointer;
    return true;
}
