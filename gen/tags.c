/* A tag may use the bits that are 0 in every address of its target, on the host and in the copy:
 * the low ones that the target's alignment leaves free, and the 16 highest.
 *
 * An expression may reach a member through casts, so its tree doesn't say which table describes
 * that member. The member is found by its declaration instead, in all the tables that have it. */
#include "tags.h"

#include <inttypes.h>

#define HIGH_BITS (UINT64_MAX << 48)

/* A DC_REF needs no element type. Without one, its target is taken to be aligned as malloc's are.
 */
enum { UNKNOWN_TARGET_ALIGN = 16 };

static uint64_t mask_of(const Member *member)
{
    return member->tagged ? (uint64_t)member->tagged->probe.value : 0;
}

static uint64_t smaller(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

static uint64_t element_align(const Member *member, const Level *level)
{
    if (level != last(&member->levels) || !member->choices.count)
        return level->element->align;
    uint64_t align = member->table ? level->element->align : UINT64_MAX;
    foreach (const Choice, choice, member->choices)
        align = smaller(align, choice->type->align);
    return align;
}

/* What the address in the pointer at this level is a multiple of. */
static uint64_t target_align(const Member *member, const Level *level)
{
    uint64_t align = element_align(member, level);
    if (is_unfollowed(level->kind))
        return !align || level->element->kind == TYPE_VOID ? UNKNOWN_TARGET_ALIGN : align;
    /* The pointer of a DC_SECTION need not be the start of its extent, which DC_ALIGN is about. */
    if (member->align && level == innermost_extent(member) && level->kind != WORD_SECTION &&
        (uint64_t)member->align->probe.value > align)
        align = (uint64_t)member->align->probe.value;
    if (level->kind == WORD_INSIDE && level->length)
        align = smaller(align, level->length & -level->length);
    return align;
}

static uint64_t free_bits(const Member *member, const Level *level)
{
    if (level->kind == WORD_HOST || level->kind == WORD_RAW)
        return UINT64_MAX;
    return HIGH_BITS | (target_align(member, level) - 1);
}

void check_tag_mask(Member *member, Location where)
{
    const Level *level = level_at(member, leading_arrays(member));
    uint64_t needed = level ? mask_of(member) & ~free_bits(member, level) : 0;
    if (!needed)
        return;
    uint64_t align = target_align(member, level);
    member_error(member, where,
                 "the bits %#" PRIx64 " of DC_TAGGED belong to the address, since its target is "
                 "aligned to %" PRIu64 " byte%s; use %sbits 48 to 63%s",
                 needed, align, align == 1 ? "" : "s",
                 align > 1 ? format("%#" PRIx64 " and ", align - 1) : "",
                 level->kind == WORD_REF ? ", or give the target's type with DC_AS"
                                         : ", or state a larger alignment with DC_ALIGN");
}

uint64_t tag_mask_in_table(const Member *member)
{
    const Level *level = level_at(member, leading_arrays(member));
    return level && level->kind != WORD_HOST && level->kind != WORD_RAW ? mask_of(member) : 0;
}

Tags find_tags(const Model *model)
{
    Tags tags = {0};
    bool any = false;
    foreach (const Table, table, model->tables)
        foreach (const Member, member, table->members)
            any |= mask_of(member) != 0;
    if (!any)
        return tags;
    foreach (const Table, table, model->tables)
        foreach (const Member, member, table->members)
            push(list_at(&tags.members, declaration_key(member->field->name, member->field->where)),
                 member);
    return tags;
}

typedef struct {
    uint64_t mask, free_bits;
} Bits;

/* Of the pointer that lies `depth` subscripts into the member. */
static Bits bits_at(const Member *member, size_t depth)
{
    while (depth >= member->levels.count && member->table && member->table->is_alias) {
        depth -= member->levels.count;
        member = member->table->members.items[0];
    }
    const Level *level = level_at(member, depth);
    if (!level || !is_pointer_level(level))
        return (Bits){0, UINT64_MAX};
    return (Bits){depth == leading_arrays(member) ? mask_of(member) : 0, free_bits(member, level)};
}

/* The array or pointer that a subscript, a `*` or a sum starts from. NULL for other nodes. */
static const Node *start_of(const Node *node)
{
    if (node->kind != NODE_SUBSCRIPT && !is_operator(node, NODE_UNARY, "*") &&
        !(is_operator(node, NODE_BINARY, "+ -") && is_dimension(node->type)))
        return NULL;
    return is_dimension(operand(node, 0)->type) ? operand(node, 0) : last(&node->operands);
}

uint64_t tag_mask_read(const Tags *tags, const Expression *expression, const Node *lvalue)
{
    if (!tags->members.tree)
        return 0;
    size_t depth = 0;
    const Node *node = lvalue;
    for (; start_of(node); node = start_of(node))
        depth += node->kind != NODE_BINARY;
    /* dc_it is bound as a pointer to the element, which is the first of those steps. */
    if (node->kind == NODE_BOUND && equal(node->name, "dc_it") && depth)
        return bits_at(expression->member, expression->indices + depth - 1).mask;
    const List *members = node->kind == NODE_MEMBER
                              ? map_get(&tags->members, declaration_key(node->name, node->declared))
                              : NULL;
    if (!members)
        return 0;
    /* Embeddings may differ in their masks. To take all of them off is right if no address needs
     * any of those bits. */
    Bits all = {0, UINT64_MAX};
    foreach (const Member, member, *members) {
        Bits bits = bits_at(member, depth);
        all = (Bits){all.mask | bits.mask, all.free_bits & bits.free_bits};
    }
    if ((all.mask & ~all.free_bits) && !expression->member->broken)
        member_error(
            expression->member, expression->scoped.word->where,
            "'%s' is tagged in one place and holds an address in the same bits in another, "
            "so %s can't read it; call an inline function with dc_self",
            node->name, word_name(expression->scoped.word->kind));
    return all.mask;
}
