/* Prints a tree from the top down, as C that uses the helpers of deepcopy/generated.h. It changes
 * four things.
 *
 * The data may be in another address space, such as a GPU's. So each load from it goes through
 * DC_READ, and each pointer into it that a function gets goes through DC_PASS. Globals and the
 * context are read directly.
 *
 * A pointer goes through DC_FOLLOW before it is dereferenced, which turns NULL into an error.
 *
 * A tagged pointer loses its tag when it is loaded. It keeps it where the tag may be what is asked
 * for: in a cast to an integer, and as a function's argument. A tagged integer loses it in a cast
 * to a pointer.
 *
 * In a count, integer arithmetic is widened to int64_t and checked for overflow. A test stays plain
 * C, except that a division by zero is an error and not a trap. */
#include "rewrite_node.h"

#include <inttypes.h>

/* ---- Which values are in the source ---- */

static bool is_lvalue(const Node *node)
{
    return node->kind == NODE_MEMBER || node->kind == NODE_SUBSCRIPT ||
           is_operator(node, NODE_UNARY, "*");
}

/* The operand of a subscript or a sum that is the pointer. */
static const Node *pointer_in(const Node *node)
{
    return operand(node, node->operands.count > 1 && !is_dimension(operand(node, 0)->type) &&
                             is_dimension(operand(node, 1)->type));
}

bool from_source(const Rewriter *rewriter, const Node *node)
{
    const Lookup *lookup = lookup_of(rewriter->expression, node);
    if (node->kind == NODE_BOUND)
        return lookup ? lookup->is_up : index_of(node) < 0;
    if (node->kind == NODE_CALL || node->kind == NODE_NULL || !node->operands.count)
        return false;
    if (is_operator(node, NODE_BINARY, ","))
        return from_source(rewriter, operand(node, 1));
    if (node->kind == NODE_CONDITIONAL) {
        const Node *a = operand(node, 1), *b = operand(node, 2);
        bool a_in = from_source(rewriter, a), b_in = from_source(rewriter, b);
        /* If the other branch points to a global, both must be host pointers, so the source's
         * pointer goes through DC_PASS. */
        if (a_in != b_in && is_dimension((a_in ? b : a)->type) && (a_in ? b : a)->kind != NODE_NULL)
            return false;
        return a_in || b_in;
    }
    if (is_lvalue(node) || is_dimension(node->type))
        return from_source(rewriter, pointer_in(node));
    return from_source(rewriter, operand(node, 0)) ||
           (node->operands.count > 1 && from_source(rewriter, operand(node, 1)));
}

bool lies_in_source(const Rewriter *rewriter, const Node *node)
{
    if (!is_lvalue(node))
        return false;
    const Node *base = pointer_in(node);
    return base->type->kind == TYPE_POINTER ? from_source(rewriter, base)
                                            : lies_in_source(rewriter, base);
}

/* ---- Checked arithmetic ---- */

static bool is_u64(const Node *node)
{
    return node->type->kind == TYPE_INTEGER && node->type->size == 8 && !node->type->is_signed;
}

static bool on_integers(const Node *node)
{
    foreach (const Node, each, node->operands)
        if (each->type->kind != TYPE_INTEGER)
            return false;
    return node->type->kind == TYPE_INTEGER;
}

/* Is its rewritten form an int64_t, whatever its type in C? */
static bool is_widened(const Rewriter *rewriter, const Node *node)
{
    if (!rewriter->checked || node->type->kind != TYPE_INTEGER)
        return false;
    if (node->kind == NODE_CONDITIONAL)
        return is_widened(rewriter, operand(node, 1)) || is_widened(rewriter, operand(node, 2));
    if (is_operator(node, NODE_BINARY, ","))
        return is_widened(rewriter, operand(node, 1));
    if (!on_integers(node))
        return false;
    if (is_operator(node, NODE_BINARY, "+ - * <<") || is_operator(node, NODE_UNARY, "-"))
        return true;
    if (is_operator(node, NODE_BINARY, ">>") || is_operator(node, NODE_UNARY, "+ ~"))
        return is_widened(rewriter, operand(node, 0));
    if (!is_operator(node, NODE_BINARY, "/ % & | ^"))
        return false;
    bool left = is_widened(rewriter, operand(node, 0)),
         right = is_widened(rewriter, operand(node, 1));
    if (is_operator(node, NODE_BINARY, "/ %") || left == right)
        return left || right;
    return !is_u64(operand(node, left));
}

const char *grouped(Rewriter *rewriter, const Node *node)
{
    const char *text = value_of(rewriter, node);
    bool is_call = is_widened(rewriter, node) && is_operator(node, NODE_BINARY, "+ - * << / %");
    return node->kind >= NODE_UNARY && node->kind <= NODE_CAST && !is_call && !is_lvalue(node)
               ? format("(%s)", text)
               : text;
}

const char *as_int64(Rewriter *rewriter, const Node *node)
{
    if (node->kind == NODE_CONDITIONAL)
        return format("%s ? %s : %s", grouped(rewriter, operand(node, 0)),
                      as_int64(rewriter, operand(node, 1)), as_int64(rewriter, operand(node, 2)));
    if (is_widened(rewriter, node))
        return is_operator(node, NODE_BINARY, ",") ? grouped(rewriter, node)
                                                   : value_of(rewriter, node);
    if (is_u64(node))
        return format("dc_narrow(dc_here, (uint64_t)%s)", grouped(rewriter, node));
    return format("(int64_t)%s", grouped(rewriter, node));
}

static const char *call_checked(Rewriter *rewriter, const Node *node)
{
    static const char *const functions[][2] = {{"+", "add"},      {"-", "subtract"},
                                               {"*", "multiply"}, {"<<", "shift"},
                                               {"/", "divide"},   {"%", "remainder"}};
    size_t i = 0;
    while (i + 1 < COUNT_OF(functions) && !equal(functions[i][0], node->text))
        i++;
    const char *left = node->operands.count == 1 ? "0" : as_int64(rewriter, operand(node, 0));
    return format("dc_%s(dc_here, %s, %s)", functions[i][1], left,
                  as_int64(rewriter, last(&node->operands)));
}

/* Even in a test, a division must not trap. */
static const char *plain_division(Rewriter *rewriter, const Node *node)
{
    const char *type = node->type->spelling, *left = grouped(rewriter, operand(node, 0)),
               *right = grouped(rewriter, operand(node, 1));
    if (node->type->is_signed)
        return format("(%s)dc_%s(dc_here, %s, %s)", type,
                      *node->text == '/' ? "divide" : "remainder", left, right);
    return format("(%s)%s %s (%s)dc_divisor(dc_here, (%s)%s)", type, left, node->text, type, type,
                  right);
}

/* ---- Lvalues ---- */

/* In `p + i` or a cast, the check for NULL goes on `p`. */
const char *followed(Rewriter *rewriter, const Node *node)
{
    if (node->type->kind != TYPE_POINTER || node->kind == NODE_BOUND)
        return grouped(rewriter, node);
    if (is_operator(node, NODE_BINARY, "+ -")) {
        const Node *pointer = pointer_in(node),
                   *distance = operand(node, pointer == operand(node, 0));
        return format("(%s %s %s)", followed(rewriter, pointer), node->text,
                      grouped(rewriter, distance));
    }
    if (node->kind == NODE_CAST && is_dimension(operand(node, 0)->type))
        return format("((%s)%s)", spell_type(node->type), followed(rewriter, operand(node, 0)));
    if (is_operator(node, NODE_UNARY, "&"))
        return format("(&%s)", lvalue_of(rewriter, operand(node, 0), true));
    return format("DC_FOLLOW(%s)", grouped(rewriter, node));
}

static const char *base_of(Rewriter *rewriter, const Node *base, bool used)
{
    if (base->type->kind != TYPE_POINTER && is_lvalue(base))
        return lvalue_of(rewriter, base, used);
    return used ? followed(rewriter, base) : grouped(rewriter, base);
}

const char *holder_address(Rewriter *rewriter, const Node *member, bool used)
{
    const Node *base = operand(member, 0);
    /* A private member's type may be private too, so its address is computed as a char *. */
    if (base->by_offset && base->type->record)
        return format("((char *)%s + %zu)", holder_address(rewriter, base, used),
                      base->bit_offset / 8);
    return format("%s%s", is_dimension(base->type) ? "" : "&", base_of(rewriter, base, used));
}

const char *lvalue_of(Rewriter *rewriter, const Node *node, bool used)
{
    if (!is_lvalue(node))
        return grouped(rewriter, node);
    const Node *base = pointer_in(node);
    if (node->kind == NODE_SUBSCRIPT)
        return format("%s[%s]", base_of(rewriter, base, used),
                      value_of(rewriter, operand(node, base == operand(node, 0))));
    if (node->kind == NODE_UNARY)
        return format("(*%s)", base_of(rewriter, base, used));
    if (node->by_offset && spell_type(node->type))
        return format("(*(%s *)((char *)%s + %zu))", spell_type(node->type),
                      holder_address(rewriter, node, used), node->bit_offset / 8);
    return format("%s%s%s", base_of(rewriter, base, used), is_dimension(base->type) ? "->" : ".",
                  node->name);
}

static const char *load(Rewriter *rewriter, const Node *node)
{
    bool in_source = lies_in_source(rewriter, node);
    if (node->bits && in_source) {
        /* A narrow bit-field is promoted to int, even if it is unsigned. */
        bool promoted = node->bits < 32 && !node->type->is_enum;
        return format("((%s)dc_read_bits(dc_here, %s, %zu, %u, %d))",
                      promoted ? "int" : node->type->spelling, holder_address(rewriter, node, true),
                      node->bit_offset, node->bits, node->type->is_signed);
    }
    if (node->bits)
        return format("%s%s%s", base_of(rewriter, operand(node, 0), true),
                      is_dimension(operand(node, 0)->type) ? "->" : ".", node->name);
    const char *lvalue = lvalue_of(rewriter, node, true);
    if (!in_source || node->type->kind == TYPE_ARRAY || node->type->kind == TYPE_FUNCTION)
        return lvalue;
    return format("DC_READ(%s)", lvalue);
}

/* ---- Tags ---- */

/* What is under any casts between pointers and integers of their size. */
static const Node *without_casts(const Node *node)
{
    while (node->kind == NODE_CAST && node->type->size == sizeof(void *) &&
           (node->type->kind == TYPE_POINTER || node->type->kind == TYPE_INTEGER))
        node = operand(node, 0);
    return node;
}

static uint64_t tag_mask_of(const Rewriter *rewriter, const Node *node)
{
    node = without_casts(node);
    return is_lvalue(node) ? tag_mask_read(rewriter->tags, rewriter->expression, node) : 0;
}

static const char *cast(const Node *node, const char *value)
{
    return format("(%s)%s", spell_type(node->type) ? spell_type(node->type) : "void", value);
}

/* The value of a node for which tag_mask_of is not 0, as it is stored. */
static const char *with_tag(Rewriter *rewriter, const Node *node)
{
    return is_lvalue(node) ? load(rewriter, node)
                           : cast(node, with_tag(rewriter, operand(node, 0)));
}

static const char *without_tag(Rewriter *rewriter, const Node *node, uint64_t mask)
{
    return format("(%s)", cast(node, format("((uintptr_t)%s & ~UINT64_C(%#" PRIx64 "))",
                                            with_tag(rewriter, node), mask)));
}

/* ---- Values ---- */

/* A function reads memory directly, so a pointer into the source must go through DC_PASS. */
static const char *as_argument(Rewriter *rewriter, const Node *node)
{
    if (is_dimension(node->type) && !is_function_pointer(node->type) && from_source(rewriter, node))
        return format("DC_PASS(%s)", grouped(rewriter, node));
    /* A class is passed in place, since to load it would run its constructors. */
    if (node->type->record && (holds_pointer(node->type) || !is_plain(node->type)) &&
        lies_in_source(rewriter, node))
        return format("(*DC_PASS(&%s))", lvalue_of(rewriter, node, true));
    if (is_widened(rewriter, node) && node->converted->spelling)
        return format("(%s)%s", node->converted->spelling, grouped(rewriter, node));
    return grouped(rewriter, node);
}

static const char *as_tagged_argument(Rewriter *rewriter, const Node *node)
{
    uint64_t mask = node->type->kind == TYPE_POINTER ? tag_mask_of(rewriter, node) : 0;
    if (!mask)
        return as_argument(rewriter, node);
    if (!from_source(rewriter, node))
        return with_tag(rewriter, node);
    return format("DC_PASS_TAGGED(UINT64_C(%#" PRIx64 "), %s)", mask, with_tag(rewriter, node));
}

/* The members of a private class are read by their offsets, but a call needs the class's name. */
static void check_object(const Rewriter *rewriter, const Node *method)
{
    const Expression *expression = rewriter->expression;
    const Node *object = operand(method, 0);
    const Word *word = expression->scoped.word;
    if (object->kind == NODE_BOUND
            ? map_get(&expression->probe.private_structs, object->name) != NULL
            : object->by_offset && !spell_type(object->type))
        member_error(expression->member, word->where,
                     "in %s: generated code can't name the class of '%s'; make that class and its "
                     "template arguments public, "
                     "or name the members that the function reads",
                     word_name(word->kind), method->name);
}

static const char *call(Rewriter *rewriter, const Node *node)
{
    const Node *function = operand(node, 0);
    Text text = {0};
    if (function->kind == NODE_METHOD)
        check_object(rewriter, function);
    if (function->kind != NODE_METHOD)
        append(&text, "%s(", followed(rewriter, function));
    else if (operand(function, 0)->type->kind == TYPE_POINTER)
        append(&text, "DC_FOLLOW(%s)->%s(", as_argument(rewriter, operand(function, 0)),
               function->name);
    else
        append(&text, "%s.%s(", as_argument(rewriter, operand(function, 0)), function->name);
    for (size_t i = 1; i < node->operands.count; i++)
        append(&text, "%s%s", i > 1 ? ", " : "", as_tagged_argument(rewriter, operand(node, i)));
    return format("%s)", text.bytes);
}

static const char *declare(Rewriter *rewriter, const Node *node, const char *address)
{
    const char *type = frame_of(node) < 0
                           ? spell_type(rewriter->expression->it)
                           : frame_at(rewriter->expression->member->owner, (unsigned)frame_of(node))
                                 ->record->spelling;
    type = type ? type : "char"; /* a private struct, whose members are read by their offsets */
    if (first_time(&rewriter->declared, node->name))
        push(&rewriter->expression->statements,
             format("%s *%s = (%s *)%s;", type, node->name, type, address));
    return node->name;
}

static const char *address_found_by(const Lookup *lookup)
{
    return lookup ? format("dc_here->up(dc_here, %u, 0, \"%s\")", lookup->up_id,
                           describe_type(lookup->type))
                  : "dc_frame_at(dc_here, 0)";
}

/* Only the member's first level can be a pointer. */
static const char *outer_index(const OuterIndex *index)
{
    const Member *member = index->member;
    const Level *level = level_at(member, index->level);
    const char *start = format("((const char *)%s + %zu)", address_found_by(index->holder),
                               member->field->bit_offset / 8);
    if (is_pointer_level(level_at(member, 0)))
        start = format("DC_READ(*(const char *const *)%s)", start);
    const char *steps = format("((const char *)%s - %s) / %zu", address_found_by(index->container),
                               start, level->element->size);
    return index->level ? format("(%s %% %zu)", steps, level->length) : format("(%s)", steps);
}

static const char *bound_value(Rewriter *rewriter, const Node *node)
{
    foreach (const OuterIndex, index, rewriter->expression->outer_indices)
        if (equal(index->name, node->name))
            return outer_index(index);
    const Lookup *lookup = lookup_of(rewriter->expression, node);
    if (index_of(node) >= 0)
        return format("dc_here->index[%d]", index_of(node));
    if (!lookup)
        return declare(rewriter, node,
                       frame_of(node) < 0 ? "dc_here->it"
                                          : format("dc_frame_at(dc_here, %d)", frame_of(node)));
    const char *type = spell_type(lookup->type) ? spell_type(lookup->type) : "char";
    if (!lookup->is_up)
        return format("((%s%s *)dc_context(dc_here))", type,
                      lookup->type->constant ? "" : " const");
    return format("((%s *)dc_here->up(dc_here, %u, %u, \"%s\"))", type, lookup->up_id,
                  rewriter->expression->self, describe_type(lookup->type));
}

static const char *conditional(Rewriter *rewriter, const Node *node)
{
    if (is_widened(rewriter, node))
        return as_int64(rewriter, node);
    const char *(*branch)(Rewriter *, const Node *) =
        is_dimension(node->type) && !from_source(rewriter, node) ? as_argument : grouped;
    const char *test = grouped(rewriter, operand(node, 0)),
               *yes = branch(rewriter, operand(node, 1));
    return format("%s ? %s : %s", test, yes, branch(rewriter, operand(node, 2)));
}

static bool is_constant(const Node *node)
{
    foreach (const Node, each, node->operands)
        if (!is_constant(each))
            return false;
    return node->kind == NODE_CONSTANT || node->operands.count;
}

/* A constant in a comparison is not widened. So -1 still equals an unsigned with all bits set, and
 * ULONG_MAX, which is defined as a sum, does not overflow. */
static const char *compared(Rewriter *rewriter, const Node *node)
{
    if (!is_constant(node) || !(is_u64(node) || (is_operator(node, NODE_UNARY, "-") &&
                                                 operand(node, 0)->kind == NODE_CONSTANT)))
        return grouped(rewriter, node);
    return grouped(&(Rewriter){.tags = rewriter->tags, .expression = rewriter->expression}, node);
}

static const char *operation(Rewriter *rewriter, const Node *node)
{
    if (is_operator(node, NODE_BINARY, "== != < > <= >=")) {
        const char *left = compared(rewriter, operand(node, 0));
        return format("%s %s %s", left, node->text, compared(rewriter, operand(node, 1)));
    }
    if (is_widened(rewriter, node) &&
        among(node->text, node->kind == NODE_UNARY ? "-" : "+ - * << / %"))
        return call_checked(rewriter, node);
    if (is_operator(node, NODE_BINARY, "/ %") && on_integers(node))
        return plain_division(rewriter, node);
    if (is_operator(node, NODE_UNARY, "&"))
        return format("&%s", lvalue_of(rewriter, operand(node, 0), false));
    const char *first = grouped(rewriter, operand(node, 0));
    if (node->kind == NODE_UNARY)
        return format("%s%s", node->text, first);
    return format("%s%s %s %s", equal(node->text, ",") ? "(void)" : "", first, node->text,
                  grouped(rewriter, operand(node, 1)));
}

const char *value_of(Rewriter *rewriter, const Node *node)
{
    uint64_t mask = tag_mask_of(rewriter, node);
    if (mask)
        return node->type->kind == TYPE_POINTER ? without_tag(rewriter, node, mask)
                                                : with_tag(rewriter, node);
    if (is_lvalue(node))
        return load(rewriter, node);
    switch (node->kind) {
    case NODE_CONSTANT:
        return node->text ? node->text
                          : format("((%s)%" PRId64 ")", node->type->spelling, node->value);
    case NODE_NULL:
        return "NULL";
    case NODE_BOUND:
        return bound_value(rewriter, node);
    case NODE_UNARY:
    case NODE_BINARY:
        return operation(rewriter, node);
    case NODE_CONDITIONAL:
        return conditional(rewriter, node);
    case NODE_CAST:
        return cast(node, grouped(rewriter, operand(node, 0)));
    case NODE_CALL:
        return call(rewriter, node);
    default:
        return node->text;
    }
}
