/* The one spelling of an expression. Images hold it, so it must never change. */
#ifndef DCGEN_CANONICAL_H
#define DCGEN_CANONICAL_H

#include "model.h"

/* Constants are folded, casts name what they give, and only needed parentheses are kept. */
const char *canonical_text(const Expression *expression);

void find_traits(Expression *expression);

/* What a NODE_BOUND stands for: -1, -1 and NULL for other nodes. */
int frame_of(const Node *node);
int index_of(const Node *node);
const Lookup *lookup_of(const Expression *expression, const Node *node);
bool is_operator(const Node *node, NodeKind kind, const char *operators);

#endif
