/* A NODE_LITERAL that is made here holds finished code, and its operand tells where that points. */
#include "rewrite_methods.h"

#include "containers.h"

static Node *new_node(NodeKind kind, const Type *type, const char *text, const Node *from)
{
    Node *node = NEW(Node);
    *node = (Node){.kind = kind, .type = type, .converted = type, .text = text};
    if (from)
        push(&node->operands, from);
    return node;
}

static const char *address_of(Rewriter *rewriter, const Node *object)
{
    if (object->type->kind == TYPE_POINTER)
        return followed(rewriter, object);
    if (object->by_offset)
        return format("((char *)%s + %zu)", holder_address(rewriter, object, true),
                      object->bit_offset / 8);
    return format("&%s", lvalue_of(rewriter, object, true));
}

static const Node *load_data(const Record *container, const Node *object, const char *address)
{
    const Type *pointer = ((const Field *)container->described.items[0])->type;
    Type *slot = NEW(Type);
    *slot = *pointer;
    slot->element = (Type *)pointer;
    const char *text = format("((%s)%s)", spell_type(slot), address);
    return new_node(NODE_UNARY, pointer, "*", new_node(NODE_LITERAL, slot, text, object));
}

/* Of the element that front(), back(), at() or [] gives. */
static const Node *checked_index(Rewriter *rewriter, const Node *call, const char *size)
{
    static const Type int64 = {.kind = TYPE_INTEGER, .size = sizeof(int64_t), .is_signed = true};
    const char *name = operand(call, 0)->name;
    const char *index = equal(name, "front")  ? "0"
                        : equal(name, "back") ? format("(int64_t)%s - 1", size)
                                              : as_int64(rewriter, operand(call, 1));
    return new_node(NODE_LITERAL, &int64, format("dc_index_below(dc_here, %s, %s)", index, size),
                    NULL);
}

/* NULL if the call has to stay one. */
static const Node *as_load(Rewriter *rewriter, const Node *call)
{
    const Node *method = operand(call, 0), *object = operand(method, 0);
    bool by_pointer = object->type->kind == TYPE_POINTER;
    const Record *record = (by_pointer ? object->type->element : object->type)->record;
    if (!record || !record->described.count || record->container == CONTAINER_OPTIONAL ||
        !(by_pointer ? from_source(rewriter, object) : lies_in_source(rewriter, object)))
        return NULL;
    if (!among(method->name,
               "size length empty data get front back at operator[] operator-> operator*"))
        return NULL;
    const char *address = address_of(rewriter, object), *size = size_code(record, address);
    if (size && among(method->name, "size length empty"))
        return new_node(NODE_LITERAL, call->type,
                        format(equal(method->name, "empty") ? "(%s == 0)" : "((size_t)%s)", size),
                        NULL);
    const Type *element = record->elements.items[0];
    if (!spell_type(element))
        return NULL;
    const Node *data = load_data(record, object, address);
    if (among(method->name, "data get operator->"))
        return data;
    if (equal(method->name, "operator*"))
        return new_node(NODE_UNARY, element, "*", data);
    Node *subscript = new_node(NODE_SUBSCRIPT, element, NULL, data);
    push(&subscript->operands, size ? checked_index(rewriter, call, size) : operand(call, 1));
    return subscript;
}

const Node *with_methods_as_loads(Rewriter *rewriter, const Node *node)
{
    Node *copy = NEW(Node);
    *copy = *node;
    copy->operands = (List){0};
    foreach (const Node, each, node->operands)
        push(&copy->operands, with_methods_as_loads(rewriter, each));
    bool is_method = copy->kind == NODE_CALL && operand(copy, 0)->kind == NODE_METHOD;
    const Node *load = is_method ? as_load(rewriter, copy) : NULL;
    return load ? load : copy;
}
