/* The levels of one member. */
#ifndef DCGEN_LEVELS_H
#define DCGEN_LEVELS_H

#include "model.h"

/* Sets the levels, the modifiers and the target table of the member. */
void build_member(Model *model, Member *member);
/* Gives an optional's value its DC_WHEN, once it is known whether the value holds pointers. */
void guard_optional(Member *member);

#endif
