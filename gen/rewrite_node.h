/* The part of the rewrite pass that turns one node, with its operands, into C. */
#ifndef DCGEN_REWRITE_NODE_H
#define DCGEN_REWRITE_NODE_H

#include "tags.h"

typedef struct {
    const Tags *tags;
    Expression *expression;
    bool checked; /* its integer arithmetic is widened, and checked for overflow */
    Map declared; /* the names that the expression's statements declare so far */
} Rewriter;

/* Was the value read from the source, or is it an address in the source? A function only gets
 * pointers that the host can read, so its result never is. */
bool from_source(const Rewriter *rewriter, const Node *node);
/* Is it an lvalue whose own bytes are in the source? */
bool lies_in_source(const Rewriter *rewriter, const Node *node);

const char *value_of(Rewriter *rewriter, const Node *node);
/* The value, in parentheses if it needs them to be an operand. */
const char *grouped(Rewriter *rewriter, const Node *node);
const char *as_int64(Rewriter *rewriter, const Node *node);
/* A pointer that is about to be dereferenced, so that NULL is an error. */
const char *followed(Rewriter *rewriter, const Node *node);
/* An lvalue, without loading from it. `used` is false under &, where NULL is no error. */
const char *lvalue_of(Rewriter *rewriter, const Node *node, bool used);
/* The address of the struct that a member is taken from. */
const char *holder_address(Rewriter *rewriter, const Node *member, bool used);

#endif
