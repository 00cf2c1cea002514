/* The part of the check pass that looks at the expressions in annotations. */
#ifndef DCGEN_CHECK_EXPRESSION_H
#define DCGEN_CHECK_EXPRESSION_H

#include "model.h"

/* Reports an expression that does not compile, or whose type or value does not suit its word. */
void check_expression(const Program *program, const Expression *expression);
/* Reports each expression that reads a member which DC_HOST leaves behind whole. Expressions are
 * evaluated on copies too, where such a member is all zeros. */
void check_reads_of_left_behind(const Model *model);

#endif
