/* To call a container's method, the container would have to be in host memory. So the simplest
 * methods, such as size(), are rewritten as loads, which work on every source. */
#ifndef DCGEN_REWRITE_METHODS_H
#define DCGEN_REWRITE_METHODS_H

#include "rewrite_node.h"

/* A copy of the tree, with those calls replaced. */
const Node *with_methods_as_loads(Rewriter *rewriter, const Node *node);

#endif
