/* Decides which annotation applies to each dimension of a member. */
#ifndef DCGEN_RESOLVE_H
#define DCGEN_RESOLVE_H

#include "dimensions.h"

Resolved resolve_member(const Model *model, Member *member);
/* The complete type that a word names. NULL after an error. */
const Type *type_named_by(const Model *model, Member *member, const Word *word);

#endif
