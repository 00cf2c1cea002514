/* The typed syntax tree of an expression. Parentheses and implicit conversions are left out. */
#ifndef DCGEN_NODES_H
#define DCGEN_NODES_H

#include "program.h"

typedef enum {
    NODE_CONSTANT, /* an integer: a literal, an enumerator, a sizeof, a constant variable */
    NODE_LITERAL,  /* a floating or string literal, or a compound one of constants */
    NODE_NULL,
    NODE_VARIABLE, /* of the header */
    NODE_FUNCTION,
    NODE_BOUND,  /* a name that the bind pass put in: dc_0, dc_i, dc_it, dc_up_0 */
    NODE_MEMBER, /* of its operand, or of what that points to */
    NODE_METHOD, /* likewise */
    NODE_SUBSCRIPT,
    NODE_UNARY,
    NODE_BINARY,
    NODE_CONDITIONAL,
    NODE_CAST,
    NODE_CALL /* the function, then the arguments */
} NodeKind;

typedef struct Node {
    NodeKind kind;
    const Type *type;
    const Type *converted; /* the type that its context turns it into */
    const char *text;      /* the operator, name or literal; NULL for a constant without one */
    const char *name;      /* of a member, variable or function, without its scope */
    Location declared;     /* where a member is declared */
    int64_t value;
    bool is_enumerator;
    List operands;
    /* A bit-field has no address, and generated code can't name a private member. So these are read
     * by their offset. */
    bool by_offset;
    size_t bit_offset;
    unsigned bits;
} Node;

/* An expression for libclang to check, and the result. */
typedef struct {
    const char *parameters; /* declare the names that are bound */
    const char *text;
    Map private_structs; /* the parameters whose type only the parser may name */
    /* The answer: a tree, or else a problem. */
    const Node *tree;
    bool is_constant;
    int64_t value;
    const char *problem;
    const char *culprit; /* the name that the problem is with, if any */
    bool undeclared;     /* nothing has that name */
} Probe;

static inline const Node *operand(const Node *node, size_t index)
{
    return item_at(&node->operands, index);
}

#endif
